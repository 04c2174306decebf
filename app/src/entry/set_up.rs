//! The first account and workspace of an empty server.

use leptos::prelude::*;

use super::new_workspace::WorkspaceFields;
use super::{Card, NewAccountFields, entry_page, leaving_action};
use crate::Failure;
use crate::ui::{ActionError, use_query};

#[server(prefix = "/fn", endpoint = "check_set_up_link")]
async fn check_set_up_link(#[server(default)] token: String) -> Result<(), Failure> {
    use baton_domain::Refusal;

    let host = crate::host::Host::current()?;
    if !host.baton.is_empty().await? {
        return Err(Refusal::forbidden("This server is already set up. Sign in instead.").into());
    }
    if !host.set_up_secret.is_some_and(|secret| crate::host::is_secret(&secret, &token)) {
        return Err(Refusal::forbidden("This set-up link is not valid. Use the one that the server printed.").into());
    }
    Ok(())
}

#[server(prefix = "/fn", endpoint = "set_up")]
async fn set_up(
    token: String,
    workspace: String,
    #[server(default)] slug: String,
    name: String,
    email: String,
    password: String,
) -> Result<String, Failure> {
    use baton_domain::members::{self, NewAccount, NewWorkspace};

    check_set_up_link(token).await?;
    let visitor = crate::host::Visitor::current()?;
    let (account, workspace) = (NewAccount { email, name, password }, NewWorkspace { name: workspace, slug });
    let (account, workspace) = visitor.host.baton.set_up(members::SetUp { account, workspace }).await?;
    visitor.admit(&account).await?;
    Ok(crate::host::proceed_to(format!("/w/{}/tickets", workspace.slug)))
}

#[component]
pub fn SetUpPage() -> impl IntoView {
    let action = leaving_action::<SetUp>();
    let token: String = untrack(|| use_query().text("token")).unwrap_or_default();
    entry_page(check_set_up_link(token.clone()), move |()| {
        view! {
            <Card title="Set up Baton" text="Create your account and your team's workspace.">
                <ActionForm action attr:class="form">
                    <input type="hidden" name="token" value=token />
                    <NewAccountFields />
                    <WorkspaceFields />
                    <ActionError action />
                    <button class="button primary" disabled=super::is_busy(action)>
                        "Create workspace"
                    </button>
                </ActionForm>
            </Card>
        }
        .into_any()
    })
}
