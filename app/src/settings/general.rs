//! The viewer's name and password, and the workspace's name and time zone.

use baton_domain::agents::{EditPolicy, Policy};
use baton_domain::members::{RenameSelf, RenameWorkspace};
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::SettingsPage;
use crate::Failure;
use crate::agents::read_policy;
use crate::entry::NewPasswordField;
use crate::ui::{ClientForm, Field, Fields, Section, Submit};
use crate::workspace::{Framed, Loaded, may_manage, sees_beyond_projects, use_frame, use_workspace};

/// Ends the account's other sessions, and renews this one.
#[server(prefix = "/fn", endpoint = "change_password", input = Json)]
async fn change_password(current: String, new: String) -> Result<(), Failure> {
    let visitor = crate::host::Visitor::current()?;
    let (baton, account) = (&visitor.host.baton, visitor.account().await?);
    visitor.host.check_has_passwords()?;
    baton_domain::members::check_password(&new)?;
    visitor.throttled(&account.email, baton.change_password(account.id, &current, &new)).await?;
    visitor.sign_in(&baton.account(account.id).await?.unwrap_or(account)).await
}

#[component]
pub fn GeneralPage() -> impl IntoView {
    view! {
        <SettingsPage>
            <Framed>
                <OwnName />
                {use_frame().read_untracked().has_passwords.then(Password)}
                <WorkspaceName />
                {sees_beyond_projects()
                    .then(|| {
                        view! {
                            <Loaded follows=|_| vec![] key=|| () read=|slug, ()| read_policy(slug) children=time_zone />
                        }
                    })}
            </Framed>
        </SettingsPage>
    }
}

#[component]
fn OwnName() -> impl IntoView {
    let (workspace, name) = (use_workspace(), use_frame().read_untracked().me.as_ref().map(|me| me.name.clone()));
    let rename = move |fields: Fields| {
        let renamed = workspace.run(RenameSelf { name: fields.text("name") });
        renamed.map_ok(move |_| workspace.toasts.done("Your name is changed."))
    };
    view! {
        <Section title="Profile" text="How you appear in this workspace. Past activity keeps the name that you had.">
            <ClientForm label="Profile" keep=true submit=rename>
                <Field label="Your name">
                    <input class="input" name="name" autocomplete="name" required value=name />
                </Field>
                <div class="form-actions">
                    <Submit class="button">"Change name"</Submit>
                </div>
            </ClientForm>
        </Section>
    }
}

#[component]
fn Password() -> impl IntoView {
    let (workspace, frame) = (use_workspace(), use_frame().read_untracked());
    let email = frame.members.iter().find(|member| frame.is_me(member)).and_then(|me| me.email.clone());
    let text = format!(
        "You sign in as {}. Changing your password signs you out everywhere else.",
        email.as_deref().unwrap_or_default()
    );
    let change = move |fields: Fields| {
        let changed = workspace.live.writing(change_password(fields.text("current"), fields.text("password")));
        changed.map_ok(move |()| workspace.toasts.done("Your password is changed."))
    };
    view! {
        <Section title="Your account" text>
            <ClientForm label="Change password" submit=change>
                // Tells a password manager whose password this is.
                <input hidden autocomplete="username" value=email />
                <Field label="Current password">
                    <input class="input" type="password" name="current" autocomplete="current-password" required />
                </Field>
                <NewPasswordField label="New password" />
                <div class="form-actions">
                    <Submit class="button">"Change password"</Submit>
                </div>
            </ClientForm>
        </Section>
    }
}

#[component]
fn WorkspaceName() -> impl IntoView {
    let (workspace, frame) = (use_workspace(), use_frame().read_untracked());
    let text = format!(
        "Its slug is “{}”, and its tickets have keys like {}.",
        frame.workspace.slug,
        frame.workspace.ticket_key(123)
    );
    let (seen, latest) = (StoredValue::new(frame.workspace.name.clone()), use_frame());
    let rename = move |fields: Fields| {
        let renamed =
            workspace.run(RenameWorkspace { name: fields.text("name"), expected_name: Some(seen.get_value()) });
        async move {
            let renamed = renamed.await;
            let now = match &renamed {
                Ok(renamed) => Some(renamed.name.clone()),
                Err(failure) if failure.code() == baton_domain::Code::VersionConflict => {
                    latest.try_with_untracked(|frame| frame.workspace.name.clone())
                }
                Err(_) => None,
            };
            now.map(|now| seen.try_set_value(now));
            renamed.map(|_| workspace.toasts.done("The workspace is renamed."))
        }
    };
    let name = may_manage().then(|| frame.workspace.name.clone());
    let form = name.map(|name| {
        view! {
            <ClientForm label="Rename workspace" keep=true submit=rename>
                <Field label="Workspace name">
                    <input class="input" name="name" required value=name />
                </Field>
                <div class="form-actions">
                    <Submit class="button">"Rename"</Submit>
                </div>
            </ClientForm>
        }
    });
    view! {
        <Section title="Workspace" text>
            {form}
        </Section>
    }
}

fn time_zone(policy: Signal<Policy>) -> AnyView {
    let (workspace, manages) = (use_workspace(), may_manage());
    let submit = move |fields: Fields| {
        let set = workspace.perform(EditPolicy { time_zone: Some(fields.text("zone")), ..EditPolicy::default() });
        set.map_ok(move |()| workspace.toasts.done("The time zone is changed."))
    };
    view! {
        <Section
            title="Time zone"
            text="The workspace’s days start in it: for due dates, iterations, repeating tickets and filters."
        >
            <ClientForm class="inline-form" label="Time zone" keep=true submit>
                <Field label="Its name, like Europe/Paris">
                    <input class="input" name="zone" required disabled=!manages value=move || policy.get().time_zone />
                </Field>
                {manages.then(|| view! { <Submit class="button">"Change time zone"</Submit> })}
            </ClientForm>
        </Section>
    }
    .into_any()
}
