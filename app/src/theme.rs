//! Light or dark. The choice is a cookie, so the server's first byte already has the right colours.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::Failure;
use crate::ui::Icon;

#[cfg(feature = "ssr")]
const COOKIE: &str = "baton_theme";
const ATTRIBUTE: &str = "data-theme";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

impl Theme {
    pub const ALL: [Self; 3] = [Self::System, Self::Light, Self::Dark];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::System => "System theme",
            Self::Light => "Light theme",
            Self::Dark => "Dark theme",
        }
    }

    pub fn icon(self) -> Icon {
        match self {
            Self::System => Icon::Screen,
            Self::Light => Icon::Sun,
            Self::Dark => Icon::Moon,
        }
    }

    fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|theme| theme.as_str() == word)
    }

    #[cfg(feature = "ssr")]
    pub(crate) fn of_request(headers: &axum::http::HeaderMap) -> Self {
        crate::host::cookie(headers, COOKIE).and_then(|word| Self::named(&word)).unwrap_or_default()
    }

    /// The theme that this page was served in.
    pub(crate) fn served() -> Self {
        #[cfg(feature = "ssr")]
        let theme = with_context(|request: &axum::http::request::Parts| Self::of_request(&request.headers));
        #[cfg(not(feature = "ssr"))]
        let theme = document().document_element().and_then(|root| Self::named(&root.get_attribute(ATTRIBUTE)?));
        theme.unwrap_or_default()
    }
}

/// The server sets the cookie, because Safari forgets one from a script within a week.
#[server(prefix = "/fn", endpoint = "set_theme")]
async fn remember_theme(theme: String) -> Result<(), Failure> {
    let unknown = || baton_domain::Refusal::invalid("The theme is one of system, light and dark.");
    crate::host::set_preference(COOKIE, Theme::named(&theme).ok_or_else(unknown)?.as_str())
}

#[derive(Clone, Copy)]
pub struct ChosenTheme(RwSignal<Theme>);

pub fn provide_theme() {
    provide_context(ChosenTheme(RwSignal::new(Theme::served())));
}

impl ChosenTheme {
    /// Offline, the theme holds for this visit only.
    pub fn set(self, theme: Theme) {
        self.0.set(theme);
        if let Some(root) = document().document_element() {
            _ = root.set_attribute(ATTRIBUTE, theme.as_str());
        }
        spawn_local(async move { _ = remember_theme(theme.as_str().to_owned()).await });
    }
}

/// A plain form until the client is there.
pub fn theme_switch() -> AnyView {
    let chosen = expect_context::<ChosenTheme>();
    let button = move |theme: Theme| {
        let choose = move |event: MouseEvent| {
            event.prevent_default();
            chosen.set(theme);
        };
        view! {
            <button
                class="icon-button"
                name="theme"
                value=theme.as_str()
                title=theme.label()
                aria-label=theme.label()
                aria-pressed=move || if chosen.0.get() == theme { "true" } else { "false" }
                on:click=choose
            >
                {theme.icon().view()}
            </button>
        }
    };
    view! {
        <form class="theme-switch" method="post" action="/fn/set_theme">
            {Theme::ALL.into_iter().map(button).collect_view()}
        </form>
    }
    .into_any()
}
