//! A page's title that follows its data.

use leptos::prelude::*;
use leptos::text_prop::TextProp;
use leptos_meta::Title;

/// The server writes the head last, when the signals of the page's content are gone. So it takes the text at once.
pub fn live_title(text: impl Fn() -> String + Send + Sync + 'static) -> impl IntoView {
    let text = if cfg!(feature = "ssr") { TextProp::from(text()) } else { TextProp::from(text) };
    view! { <Title text /> }
}
