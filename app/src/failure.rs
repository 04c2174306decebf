//! The one error of every server function, and the page that shows it.

use std::fmt;

use baton_domain::{Code, Refusal};
use leptos::prelude::*;
use leptos::server_fn::codec::JsonEncoding;
use leptos_meta::Title;
use leptos_router::hooks::use_location;
use leptos_router::location::Url;
use serde::{Deserialize, Serialize};

use crate::ui::{Empty, Icon};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure(pub Refusal);

impl Failure {
    pub fn code(&self) -> Code {
        self.0.code
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

#[cfg(feature = "ssr")]
impl From<baton_workflow::Error> for Failure {
    fn from(error: baton_workflow::Error) -> Self {
        Self(error.into_refusal())
    }
}

impl FromServerFnError for Failure {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        Self(match error {
            ServerFnErrorErr::Request(_) => {
                Refusal::new(Code::Unavailable, "The server cannot be reached. Check your connection and try again.")
            }
            ServerFnErrorErr::Deserialization(_) if !cfg!(feature = "ssr") => {
                Refusal::new(Code::Unavailable, "The server's answer could not be read. Try again, or reload the page.")
            }
            error => Refusal::new(Code::BadRequest, format!("The request could not be read: {error}")),
        })
    }
}

/// Stands in for a page that could not be read, and gives the response its status. A stranger is sent to sign in.
#[component]
pub fn FailurePage(failure: Failure) -> impl IntoView {
    if failure.code() == Code::Unauthenticated {
        leave_for(&untrack(sign_in_url));
        return ().into_any();
    }
    #[cfg(feature = "ssr")]
    crate::host::set_status(failure.code().http_status());

    let (icon, title) = match failure.code() {
        Code::NotFound => (Icon::Search, "Not found"),
        Code::Forbidden => (Icon::Audit, "Not allowed"),
        _ => (Icon::Alert, "This could not be shown"),
    };
    view! {
        <Title text=title />
        <Empty icon title text=failure.to_string()>
            <a class="button" href="/" rel="external">"Back to tickets"</a>
        </Empty>
    }
    .into_any()
}

/// The sign-in page, set to come back to this one.
pub fn sign_in_url() -> String {
    let location = use_location();
    let here = format!("{}?{}", location.pathname.read(), location.search.read());
    format!("/login?next={}", Url::escape(here.trim_end_matches('?')))
}

/// Loads another page afresh, which leaves nothing of one account or workspace in the next.
pub fn leave_for(url: &str) {
    #[cfg(feature = "ssr")]
    crate::host::see_other(url);
    #[cfg(not(feature = "ssr"))]
    let _ = location().assign(url);
}
