//! Joining a workspace by an invitation link, with the account that is signed in or a new one.

use baton_domain::members::InvitationPreview;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Card, NewAccountFields, continue_with, entry_page, leaving_action};
use crate::failure::{Failure, sign_in_url};
use crate::ui::{ActionError, use_query};

#[derive(Clone, Serialize, Deserialize)]
pub struct Welcome {
    preview: InvitationPreview,
    /// The e-mail address of whoever is signed in, if the invitation admits them.
    signed_in: Option<String>,
    provider: Option<String>,
    has_passwords: bool,
}

#[server(prefix = "/fn", endpoint = "invitation")]
async fn read_invitation(#[server(default)] token: String) -> Result<Welcome, Failure> {
    let visitor = crate::host::Visitor::current()?;
    let preview = visitor.host.baton.invitation(&token).await?;
    let email = visitor.signed_in().await?.map(|account| account.email);
    let signed_in = email.filter(|email| preview.invitation.admits(email).is_ok());
    let provider = visitor.host.provider_name.as_deref().map(Into::into);
    Ok(Welcome { preview, signed_in, provider, has_passwords: visitor.host.has_passwords })
}

#[server(prefix = "/fn", endpoint = "accept_invitation")]
async fn accept_invitation(
    token: String,
    #[server(default)] name: String,
    #[server(default)] email: String,
    #[server(default)] password: String,
) -> Result<String, Failure> {
    use baton_domain::members::{Joiner, NewAccount};

    let visitor = crate::host::Visitor::current()?;
    let is_new = !email.is_empty();
    let joiner = if is_new {
        visitor.host.check_has_passwords()?;
        Joiner::New(NewAccount { email, name, password })
    } else {
        Joiner::Account(visitor.account().await?.id)
    };
    let (account, workspace) = visitor.host.baton.accept_invitation(&token, joiner).await?;
    if is_new {
        visitor.sign_in(&account).await?;
    }
    Ok(crate::host::proceed_to(format!("/w/{}/tickets", workspace.slug)))
}

#[component]
pub fn InvitationPage() -> impl IntoView {
    let action = leaving_action::<AcceptInvitation>();
    let token: String = untrack(|| use_query().text("token")).unwrap_or_default();
    let sign_in = untrack(sign_in_url);
    entry_page(read_invitation(token.clone()), move |Welcome { preview, signed_in, provider, has_passwords }| {
        let InvitationPreview { workspace, invitation } = preview;
        let provider =
            provider.filter(|_| signed_in.is_none()).map(|name| continue_with(&name, "invitation", token.clone()));
        let text = format!("{} invited you as {}.", invitation.invited_by, invitation.role);
        if signed_in.is_none() && !has_passwords {
            return view! {
                <Card title=format!("Join {}", workspace.name) text>
                    {provider}
                </Card>
            }
            .into_any();
        }
        let (fields, other_way) = match signed_in {
            Some(email) => {
                (view! { <p class="notice">"You will join as " {email} "."</p> }.into_any(), "Use another account")
            }
            None => (view! { <NewAccountFields email=invitation.email /> }.into_any(), "I already have an account"),
        };
        view! {
            <Card title=format!("Join {}", workspace.name) text>
                {provider}
                <ActionForm action attr:class="form">
                    <input type="hidden" name="token" value=token />
                    {fields}
                    <ActionError action />
                    <button class="button primary" disabled=super::is_busy(action)>
                        "Join workspace"
                    </button>
                </ActionForm>
                <p class="meta">
                    <a class="link" href=sign_in rel="external">
                        {other_way}
                    </a>
                </p>
            </Card>
        }
        .into_any()
    })
}
