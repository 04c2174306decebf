//! A forgotten password, and an address to confirm. Opening a mail's link only shows a form.

use baton_domain::mail::MailKind;
use leptos::prelude::*;

use super::{Card, NewPasswordField, entry_page, is_busy, leaving_action};
use crate::Failure;
use crate::ui::{ActionError, Field, typed, use_query};

#[server(prefix = "/fn", endpoint = "forgot_password")]
async fn forgot_password(email: String) -> Result<String, Failure> {
    let visitor = crate::host::Visitor::current()?;
    visitor.host.check_has_passwords()?;
    visitor.slow_mail_to(&email)?;
    visitor.host.baton.ask_for_password_reset(&email).await?;
    Ok(crate::host::proceed_to("/forgot-password?sent=1".into()))
}

#[server(prefix = "/fn", endpoint = "link_address")]
async fn link_address(kind: MailKind, #[server(default)] token: String) -> Result<String, Failure> {
    let visitor = crate::host::Visitor::current()?;
    let address = visitor.host.baton.link_address(kind, &token).await?;
    if kind == MailKind::Confirmation {
        visitor.account().await?;
    }
    Ok(address)
}

#[server(prefix = "/fn", endpoint = "reset_password")]
async fn reset_password(token: String, password: String) -> Result<String, Failure> {
    let visitor = crate::host::Visitor::current()?;
    visitor.host.check_has_passwords()?;
    visitor.sign_in(&visitor.host.baton.reset_password_by_link(&token, &password).await?).await?;
    Ok(crate::host::proceed_to("/".into()))
}

#[server(prefix = "/fn", endpoint = "confirm_address")]
async fn confirm_address(token: String) -> Result<String, Failure> {
    let visitor = crate::host::Visitor::current()?;
    visitor.host.baton.confirm_address(visitor.account().await?.id, &token).await?;
    Ok(crate::host::proceed_to("/confirm-address?done=1".into()))
}

fn in_query(name: &str) -> Option<String> {
    untrack(|| use_query().text(name))
}

/// A page that only says what has happened.
fn outcome(title: &'static str, text: &'static str) -> AnyView {
    view! {
        <main class="entry">
            <Card title text>
                <a class="button" href="/" rel="external">
                    "Go to Baton"
                </a>
            </Card>
        </main>
    }
    .into_any()
}

#[component]
pub fn ForgotPasswordPage() -> impl IntoView {
    if in_query("sent").is_some() {
        return outcome("Check your mail", "If that address has an account, a link is on its way. It lasts an hour.");
    }
    let action = leaving_action::<ForgotPassword>();
    view! {
        <main class="entry">
            <Card title="Forgot your password?" text="Baton mails you a link to choose a new one.">
                <ActionForm action attr:class="form">
                    <Field label="Email">
                        <input
                            class="input"
                            type="email"
                            name="email"
                            autocomplete="username"
                            required
                            autofocus
                            value=typed("email")
                        />
                    </Field>
                    <ActionError action />
                    <button class="button primary" disabled=is_busy(action)>
                        "Send the link"
                    </button>
                </ActionForm>
                <p class="meta">
                    <a class="link" href="/login">
                        "Back to signing in"
                    </a>
                </p>
            </Card>
        </main>
    }
    .into_any()
}

#[component]
pub fn ResetPasswordPage() -> impl IntoView {
    let (action, token) = (leaving_action::<ResetPassword>(), in_query("token").unwrap_or_default());
    entry_page(link_address(MailKind::PasswordReset, token.clone()), move |address| {
        view! {
            <Card title="Choose a new password" text=format!("For {address}. It signs you out everywhere else.")>
                <ActionForm action attr:class="form">
                    <input type="hidden" name="token" value=token />
                    // Tells a password manager whose password this is.
                    <input hidden autocomplete="username" value=address />
                    <NewPasswordField label="New password" />
                    <ActionError action />
                    <button class="button primary" disabled=is_busy(action)>
                        "Set password"
                    </button>
                </ActionForm>
            </Card>
        }
        .into_any()
    })
}

#[component]
pub fn ConfirmAddressPage() -> impl IntoView {
    if in_query("done").is_some() {
        return outcome("Address confirmed", "You sign in with it, and Baton's mail goes to it.");
    }
    let (action, token) = (leaving_action::<ConfirmAddress>(), in_query("token").unwrap_or_default());
    let card = move |address| {
        view! {
            <Card title="Confirm your address" text=format!("{address} becomes the address of your account.")>
                <ActionForm action attr:class="form">
                    <input type="hidden" name="token" value=token />
                    <ActionError action />
                    <button class="button primary" disabled=is_busy(action)>
                        "Confirm"
                    </button>
                </ActionForm>
            </Card>
        }
        .into_any()
    };
    entry_page(link_address(MailKind::Confirmation, in_query("token").unwrap_or_default()), card).into_any()
}
