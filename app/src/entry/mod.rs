//! The ways in: setting a server up, signing in, taking up an invitation, and starting another workspace.
//!
//! All are plain forms, which work without the client. Each server function answers with where to go next.

mod account_links;
mod invitation;
mod new_workspace;
mod set_up;
mod sign_in;

pub use account_links::{ConfirmAddressPage, ForgotPasswordPage, ResetPasswordPage};
use baton_domain::members::PASSWORD_CHARS;
pub use invitation::InvitationPage;
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos_meta::Title;
pub use new_workspace::NewWorkspacePage;
pub use set_up::SetUpPage;
pub use sign_in::{SignInPage, SignOutButton};

use crate::failure::{Failure, FailurePage, caught, leave_for};
use crate::theme::theme_switch;
use crate::ui::{Field, Icon, effect, typed};

#[component]
fn Card(#[prop(into)] title: String, #[prop(into)] text: String, children: Children) -> impl IntoView {
    view! {
        <Title text=title.clone() />
        <div class="entry-card">
            <header>
                <span class="logo">{Icon::Logo.view()}</span>
                <h1 class="title">{title}</h1>
                <p class="muted">{text}</p>
            </header>
            {children()}
        </div>
    }
}

/// A page that shows `card` if `read` succeeds.
fn entry_page<T>(
    read: impl Future<Output = Result<T, Failure>> + Send + 'static,
    card: impl FnOnce(T) -> AnyView + Send + 'static,
) -> impl IntoView
where
    T: Clone + serde::Serialize + serde::de::DeserializeOwned + Send + Sync + 'static,
{
    let read = OnceResource::new(caught(read));
    let content =
        Suspend::new(
            async move { read.await.map_or_else(|failure| view! { <FailurePage failure /> }.into_any(), card) },
        );
    view! {
        <main class="entry">
            <Suspense>{content}</Suspense>
            {theme_switch()}
        </main>
    }
}

/// The button that leads to the OpenID Connect provider, and takes one field along.
fn continue_with(provider: &str, field: &'static str, value: String) -> AnyView {
    view! {
        <form class="form" method="post" action="/oidc/start">
            <input type="hidden" name=field value=value />
            <button class="button">{format!("Continue with {provider}")}</button>
        </form>
    }
    .into_any()
}

/// An action that, once it succeeds, loads the page that it answered with.
fn leaving_action<S>() -> ServerAction<S>
where
    S: ServerFn<Output = String, Error = Failure> + Clone + Send + Sync + 'static,
{
    let action = ServerAction::<S>::new();
    effect(move || {
        if let Some(Ok(url)) = action.value().get() {
            leave_for(&url);
        }
    });
    action
}

/// Whether its form waits, for the answer or for the next page.
fn is_busy<S>(action: ServerAction<S>) -> impl Fn() -> bool + Send + Sync
where
    S: ServerFn<Output = String, Error = Failure> + Clone + Send + Sync + 'static,
{
    move || action.pending().get() || matches!(*action.value().read(), Some(Ok(_)))
}

#[component]
fn NewAccountFields(#[prop(optional_no_strip)] email: Option<String>) -> impl IntoView {
    view! {
        <Field label="Your name">
            <input class="input" name="name" autocomplete="name" required autofocus value=typed("name") />
        </Field>
        <Field label="Email">
            <input
                class="input"
                type="email"
                name="email"
                autocomplete="username"
                required
                value=typed("email").or(email)
            />
        </Field>
        <NewPasswordField label="Password" />
    }
}

#[component]
pub fn NewPasswordField(label: &'static str) -> impl IntoView {
    let shortest = *PASSWORD_CHARS.start();
    view! {
        <Field label hint=format!("At least {shortest} characters.")>
            <input
                class="input"
                type="password"
                name="password"
                autocomplete="new-password"
                required
                minlength=shortest
            />
        </Field>
    }
}
