//! Signing in and out.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Card, continue_with, entry_page, leaving_action};
use crate::Failure;
use crate::ui::{ActionError, Field, Icon, Toasts, effect, typed, use_query};

#[derive(Clone, Serialize, Deserialize)]
pub struct Ways {
    /// Whether the server has yet to be set up.
    empty: bool,
    /// The name of its OpenID Connect provider.
    provider: Option<String>,
    /// The address of the account that the visitor must prove to be theirs before that provider signs them in to it.
    unproven: Option<String>,
    has_passwords: bool,
    sends_mail: bool,
}

#[server(prefix = "/fn", endpoint = "ways_in")]
async fn ways_in() -> Result<Ways, Failure> {
    let visitor = crate::host::Visitor::current()?;
    let host = &visitor.host;
    Ok(Ways {
        empty: host.baton.is_empty().await?,
        provider: host.provider_name.as_deref().map(Into::into),
        unproven: visitor.unproven().await?,
        has_passwords: host.has_passwords,
        sends_mail: host.baton.sends_mail(),
    })
}

#[server(prefix = "/fn", endpoint = "sign_in")]
async fn sign_in(email: String, password: String, #[server(default)] next: String) -> Result<String, Failure> {
    let visitor = crate::host::Visitor::current()?;
    if visitor.unproven().await?.is_none_or(|awaited| !awaited.eq_ignore_ascii_case(email.trim())) {
        visitor.host.check_has_passwords()?;
    }
    let account = visitor.throttled(&email, visitor.host.baton.verify_password(&email, &password)).await?;
    visitor.sign_in(&account).await?;
    Ok(crate::host::proceed_to(crate::host::local_or_home(next)))
}

#[server(prefix = "/fn", endpoint = "sign_out")]
async fn sign_out() -> Result<String, Failure> {
    crate::host::Visitor::current()?.sign_out().await?;
    Ok(crate::host::proceed_to("/login".to_owned()))
}

#[component]
pub fn SignInPage() -> impl IntoView {
    let action = leaving_action::<SignIn>();
    let next = untrack(|| use_query().text::<String>("next"));
    entry_page(ways_in(), move |Ways { empty, provider, unproven, has_passwords, sends_mail }| {
        if empty {
            return view! {
                <Card title="Baton is not set up yet" text="Nobody has an account on this server.">
                    <p>"Open the one-time set-up link that " <code>"baton serve"</code> " printed when it started."</p>
                </Card>
            }
            .into_any();
        }
        let proof = provider.as_ref().zip(unproven.as_ref()).map(|(name, email)| {
            let text = format!(
                "{email} has an account with a password. Give that once, and {name} signs you in from then on. \
                 If you never set one, ask whoever runs this server to reset it."
            );
            view! { <p class="notice warning">{text}</p> }
        });
        let provider = provider.map(|name| continue_with(&name, "next", next.clone().unwrap_or_default()));
        let form = (has_passwords || unproven.is_some()).then(|| {
            view! {
                <ActionForm action attr:class="form">
                    <input type="hidden" name="next" value=next />
                    <Field label="Email">
                        <input
                            class="input"
                            type="email"
                            name="email"
                            autocomplete="username"
                            required
                            autofocus
                            value=typed("email").or(unproven)
                        />
                    </Field>
                    <Field label="Password">
                        <input class="input" type="password" name="password" autocomplete="current-password" required />
                    </Field>
                    <ActionError action />
                    <button class="button primary" disabled=super::is_busy(action)>
                        "Sign in"
                    </button>
                </ActionForm>
            }
        });
        view! {
            <Card title="Sign in" text="Welcome back to Baton.">
                {provider}
                {proof}
                {form}
                {(has_passwords && sends_mail)
                    .then(|| {
                        view! {
                            <p class="meta">
                                <a class="link" href="/forgot-password">
                                    "Forgot your password?"
                                </a>
                            </p>
                        }
                    })}
                <p class="meta">"No account? Ask an admin of your workspace for an invitation."</p>
            </Card>
        }
        .into_any()
    })
}

#[component]
pub fn SignOutButton(
    /// Whether it shows its name, for a page with no sidebar.
    #[prop(optional)]
    in_words: bool,
) -> impl IntoView {
    let (action, toasts) = (leaving_action::<SignOut>(), use_context::<Toasts>());
    effect(move || match (action.value().get(), toasts) {
        (Some(Ok(_)), _) => crate::writing::discard_all_drafts(),
        (Some(Err(failure)), Some(toasts)) => toasts.failed(failure),
        _ => {}
    });
    view! {
        <ActionForm action attr:class="cluster sign-out">
            <button class=if in_words { "button quiet" } else { "icon-button" } aria-label="Sign out" title="Sign out">
                {Icon::SignOut.view()}
                {in_words.then_some("Sign out")}
            </button>
            {toasts.is_none().then(|| view! { <ActionError action /> })}
        </ActionForm>
    }
}
