//! Another workspace for someone who has an account.

use baton_domain::members::slug_from;
use leptos::prelude::*;

use super::{Card, SignOutButton, entry_page, leaving_action};
use crate::Failure;
use crate::ui::{ActionError, Field, typed};

#[server(prefix = "/fn", endpoint = "account_email")]
async fn account_email() -> Result<String, Failure> {
    Ok(crate::host::Visitor::current()?.account().await?.email)
}

#[server(prefix = "/fn", endpoint = "create_workspace")]
async fn create_workspace(workspace: String, #[server(default)] slug: String) -> Result<String, Failure> {
    let visitor = crate::host::Visitor::current()?;
    let workspace = baton_domain::members::NewWorkspace { name: workspace, slug };
    let workspace = visitor.host.baton.create_workspace(visitor.account().await?.id, workspace).await?;
    Ok(crate::host::proceed_to(format!("/w/{}/tickets", workspace.slug)))
}

#[component]
pub fn NewWorkspacePage() -> impl IntoView {
    let action = leaving_action::<CreateWorkspace>();
    entry_page(account_email(), move |email| {
        view! {
            <Card
                title="New workspace"
                text=format!("It will have its own tickets and members, and {email} will own it.")
            >
                <ActionForm action attr:class="form">
                    <WorkspaceFields />
                    <ActionError action />
                    <button class="button primary" disabled=super::is_busy(action)>
                        "Create workspace"
                    </button>
                </ActionForm>
                <p class="meta">"To join another team’s workspace, ask one of its admins for an invitation."</p>
                <SignOutButton in_words=true />
            </Card>
        }
        .into_any()
    })
}

#[component]
pub fn WorkspaceFields() -> impl IntoView {
    let (suggested, suggest) = signal(String::new());
    view! {
        <Field label="Workspace name">
            <input
                class="input"
                name="workspace"
                autocomplete="organization"
                required
                value=typed("workspace")
                on:input:target=move |event| suggest.set(slug_from(&event.target().value()))
            />
        </Field>
        <Field label="Slug" hint="Optional. It names the workspace in addresses, and starts its ticket keys.">
            <input class="input" name="slug" autocomplete="off" placeholder=suggested value=typed("slug") />
        </Field>
    }
}
