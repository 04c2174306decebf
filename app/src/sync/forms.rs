//! Adding and changing a connection. A credential is typed in, and never shown again.

use baton_domain::members::Secret;
use baton_domain::sync::{Connection, ConnectionPatch, CreateConnection, EditConnection, Provider};
use leptos::prelude::*;

use crate::ui::{Field, Fields, FormDialog, options};
use crate::workspace::use_workspace;

pub fn add_button() -> AnyView {
    let workspace = use_workspace();
    let submit = move |fields: Fields| {
        let ConnectionPatch { base_url, token, webhook_secret, read_only, sync_issues, merges } = settings(&fields);
        let (provider, target) = (fields.chosen("provider").unwrap_or(Provider::GitHub), fields.text("target"));
        let read_only = read_only == Some(true);
        workspace.perform(CreateConnection {
            provider,
            base_url,
            target,
            token,
            webhook_secret,
            read_only,
            sync_issues,
            merges,
        })
    };
    let providers =
        || Provider::ALL.iter().map(|it| (it, if *it == Provider::Gitea { "Gitea or Forgejo" } else { it.label() }));
    view! {
        <FormDialog button="Add connection" class="button primary" title="Add a connection" verb="Connect" submit>
            <Field label="Tracker">
                <select class="input" name="provider">
                    {options(providers(), Provider::GitHub)}
                </select>
            </Field>
            <Field label="Repository or team" hint="owner/repo, or a Linear team's key such as ENG.">
                <input class="input" name="target" autocomplete="off" required />
            </Field>
            {fields(Signal::stored(None), "Leave it empty to use the one from the server's environment.")}
        </FormDialog>
    }
    .into_any()
}

pub fn edit_button(connection: Memo<Connection>) -> AnyView {
    let (workspace, id) = (use_workspace(), connection.read_untracked().id);
    let submit = move |fields: Fields| {
        // What was left alone is not sent, so that someone else's change to it stays.
        let (mut patch, seen) = (settings(&fields), connection.get_untracked());
        patch.read_only.take_if(|it| *it == seen.read_only);
        patch.sync_issues.take_if(|it| *it == seen.sync_issues);
        patch.merges.take_if(|it| *it == seen.merges);
        patch.base_url.take_if(|it| *it == seen.base_url);
        workspace.perform(EditConnection { connection: id, patch })
    };
    view! {
        <FormDialog button="Edit" class="button quiet" title="Edit the connection" verb="Save" submit>
            {fields(Signal::derive(move || Some(connection.get())), "Leave it empty to keep the stored one.")}
        </FormDialog>
    }
    .into_any()
}

fn fields(connection: Signal<Option<Connection>>, without_token: &'static str) -> AnyView {
    view! {
        <Field label="Address" hint="Only for Gitea, Forgejo (the site) and GitHub Enterprise (https://HOST/api/v3).">
            <input class="input" type="url" name="base_url" value=move || connection.get().map(|it| it.base_url) />
        </Field>
        <Field label="Token" hint=without_token>
            <input class="input" type="password" name="token" autocomplete="new-password" />
        </Field>
        <Field
            label="Webhook secret"
            hint="Optional. With a webhook, changes arrive in seconds and not within a minute."
        >
            <input class="input" type="password" name="webhook_secret" autocomplete="new-password" />
        </Field>
        <label class="cluster">
            <input type="checkbox" name="read_only" checked=move || connection.get().is_some_and(|it| it.read_only) />
            "Read-only: push nothing"
        </label>
        <label class="cluster">
            <input
                type="checkbox"
                name="only_pulls"
                checked=move || connection.get().is_some_and(|it| !it.sync_issues)
            />
            "Only pull requests: sync no issues"
        </label>
        <label class="cluster">
            <input type="checkbox" name="merges" checked=move || connection.get().is_some_and(|it| it.merges) />
            "Approving an agent’s change merges its pull request"
        </label>
    }
    .into_any()
}

fn settings(fields: &Fields) -> ConnectionPatch {
    ConnectionPatch {
        base_url: fields.chosen("base_url"),
        token: fields.chosen("token").map(Secret),
        webhook_secret: fields.chosen("webhook_secret").map(Secret),
        read_only: Some(fields.is_ticked("read_only")),
        sync_issues: Some(!fields.is_ticked("only_pulls")),
        merges: Some(fields.is_ticked("merges")),
    }
}
