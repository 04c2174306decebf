//! Signing in and out.

use leptos::prelude::*;

use super::{Card, entry_page, leaving_action};
use crate::Failure;
use crate::ui::{ActionError, Field, Icon, typed, use_query};

#[server(prefix = "/fn", endpoint = "awaits_set_up")]
async fn awaits_set_up() -> Result<bool, Failure> {
    Ok(crate::host::Host::current()?.baton.is_empty().await?)
}

#[server(prefix = "/fn", endpoint = "sign_in")]
async fn sign_in(email: String, password: String, #[server(default)] next: String) -> Result<String, Failure> {
    let visitor = crate::host::Visitor::current()?;
    let account = visitor.throttled(&email, visitor.host.baton.verify_password(&email, &password)).await?;
    visitor.sign_in(&account).await?;
    Ok(crate::host::proceed_to(if is_local(&next) { next } else { "/".to_owned() }))
}

/// Whether a browser would take `url` for a path on this server. It reads `//host` and `/\host` as another server,
/// and skips tabs and line breaks in doing so.
#[cfg(feature = "ssr")]
fn is_local(url: &str) -> bool {
    url.starts_with('/') && !url.starts_with("//") && url.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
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
    entry_page(awaits_set_up(), move |empty| {
        if empty {
            return view! {
                <Card title="Baton is not set up yet" text="Nobody has an account on this server.">
                    <p>"Open the one-time set-up link that " <code>"baton serve"</code> " printed when it started."</p>
                </Card>
            }
            .into_any();
        }
        view! {
            <Card title="Sign in" text="Welcome back to Baton.">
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
                            value=typed("email")
                        />
                    </Field>
                    <Field label="Password">
                        <input class="input" type="password" name="password" autocomplete="current-password" required />
                    </Field>
                    <ActionError action />
                    <button class="button primary" disabled=action.pending()>"Sign in"</button>
                </ActionForm>
                <p class="meta">"No account? Ask an admin of your workspace for an invitation."</p>
            </Card>
        }
        .into_any()
    })
}

#[component]
pub fn SignOutButton() -> impl IntoView {
    let (action, toasts) = (leaving_action::<SignOut>(), crate::ui::use_toasts());
    Effect::new(move || match action.value().get() {
        Some(Ok(_)) => crate::writing::discard_all_drafts(),
        Some(Err(failure)) => toasts.failed(failure),
        None => {}
    });
    view! {
        <ActionForm action attr:class="cluster">
            <button class="icon-button" aria-label="Sign out" title="Sign out">{Icon::SignOut.view()}</button>
        </ActionForm>
    }
}

#[cfg(all(test, feature = "ssr"))]
mod tests {
    #[test]
    fn sign_in_leads_only_to_this_server() {
        assert!(super::is_local("/w/acme/tickets?q=a%20b"));
        for url in ["", "https://example.com", "//example.com", "/\\example.com", "/\t/example.com", "javascript:1"] {
            assert!(!super::is_local(url), "{url}");
        }
    }
}
