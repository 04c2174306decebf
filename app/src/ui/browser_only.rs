//! What only the browser does. The compiler leaves out all that is reached only under [`IN_BROWSER`], so the server
//! neither carries it nor prepares it for each page.

use std::sync::Arc;

use leptos::children::ToChildren;
use leptos::prelude::*;

use super::use_hydrated;

pub const IN_BROWSER: bool = cfg!(not(feature = "ssr"));

/// Children that the server never draws, such as a dialog's.
#[derive(Clone)]
pub struct BrowserChildren(ChildrenFn);

impl BrowserChildren {
    pub fn draw(&self) -> AnyView {
        (self.0)()
    }
}

impl<Draw, View> ToChildren<Draw> for BrowserChildren
where
    Draw: Fn() -> View + Send + Sync + 'static,
    View: RenderHtml + Send + 'static,
{
    fn to_children(draw: Draw) -> Self {
        Self(if IN_BROWSER { ToChildren::to_children(draw) } else { Arc::new(nothing) })
    }
}

/// What a view that is `None` in the browser can hydrate. An erased `()` has one marker more.
pub fn nothing() -> AnyView {
    None::<()>.into_any()
}

/// Draws its children once the client has taken over.
#[component]
pub fn OnceHydrated(children: BrowserChildren) -> impl IntoView {
    let hydrated = use_hydrated();
    move || hydrated.get().then(|| untrack(|| children.draw()))
}
