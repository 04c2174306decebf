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
use crate::workspace::framed_workspace;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure(pub Refusal);

impl Failure {
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// The request got no answer at all.
    pub(crate) fn unreachable() -> Self {
        Self(Refusal::new(Code::Unavailable, "The server cannot be reached. Check your connection and try again."))
    }

    /// Whether asking again would be in vain.
    pub(crate) fn is_answer<T>(outcome: &Result<T, Self>) -> bool {
        !outcome.as_ref().is_err_and(|failure| failure.code() == Code::Unavailable)
    }

    pub(crate) fn heading(&self) -> (Icon, &'static str) {
        match self.code() {
            Code::NotFound => (Icon::Search, "Not found"),
            Code::Forbidden | Code::Unauthenticated => (Icon::Audit, "Not allowed"),
            Code::Unavailable => (Icon::Offline, "No answer"),
            Code::Internal => (Icon::Alert, "Something went wrong"),
            _ => (Icon::Alert, "That did not work"),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&baton_domain::error::in_plain_words(&self.0.detail))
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
            ServerFnErrorErr::Request(_) => return Self::unreachable(),
            ServerFnErrorErr::Deserialization(_) if !cfg!(feature = "ssr") => {
                Refusal::new(Code::Unavailable, "The server's answer could not be read. Try again, or reload the page.")
            }
            error => Refusal::new(Code::BadRequest, format!("The request could not be read: {error}")),
        })
    }
}

/// Makes a failure of a panic. Leptos reads in a task of its own, and the page would wait for it for ever.
#[cfg(feature = "ssr")]
pub fn caught<T>(read: impl Future<Output = Result<T, Failure>>) -> impl Future<Output = Result<T, Failure>> {
    use futures::FutureExt;

    // Boxed, because each layer around a read would copy it on the stack.
    let read = std::panic::AssertUnwindSafe(crate::host::Visit::bound(Box::pin(read)));
    read.catch_unwind().map(|outcome| outcome.unwrap_or_else(|_| Err(crate::host::fault("a read panicked"))))
}

#[cfg(not(feature = "ssr"))]
pub use std::convert::identity as caught;

/// Stands in for a page that could not be read, and gives the response its status. A stranger is sent to sign in.
#[component]
pub fn FailurePage(failure: Failure) -> impl IntoView {
    if failure.code() == Code::Unauthenticated {
        leave_for(&untrack(sign_in_url));
        return ().into_any();
    }
    #[cfg(feature = "ssr")]
    crate::host::set_status(failure.code().http_status());

    let (icon, title) = failure.heading();
    view! {
        <Title text=title />
        <Empty icon title text=failure.to_string()>
            <div class="cluster">{ways_on(failure.code())}</div>
        </Empty>
    }
    .into_any()
}

#[component]
pub fn NotFoundPage() -> impl IntoView {
    view! { <FailurePage failure=Refusal::new(Code::NotFound, "There is no page at this address.").into() /> }
}

fn ways_on(code: Code) -> AnyView {
    let workspace = framed_workspace();
    // Loading afresh while offline would give the page up for the browser's own error.
    let read_again = move |event: leptos::ev::MouseEvent| {
        if let Some(workspace) = workspace {
            event.prevent_default();
            workspace.live.refresh();
        }
    };
    let again = (code.http_status() >= 500).then(|| {
        view! {
            <a class="button" href="" rel="external" on:click=read_again>
                "Try again"
            </a>
        }
    });
    let (text, url, rel) = match workspace {
        Some(workspace) => ("Back to tickets", workspace.url("tickets"), None),
        None => ("Go to Baton", "/".to_owned(), Some("external")),
    };
    view! {
        {again}
        <a class="button" href=url rel=rel>
            {text}
        </a>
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

#[cfg(all(test, feature = "ssr"))]
mod tests {
    use super::*;

    #[test]
    fn a_read_that_panics_fails_without_telling_why() {
        let failure = futures::executor::block_on(caught::<()>(async { panic!("a secret") })).unwrap_err();
        assert_eq!(failure.code(), Code::Internal);
        assert!(!failure.to_string().contains("secret"));
    }
}
