//! The connections, each with how its last run went.

use std::time::Duration;

use baton_domain::ids::ConnectionId;
use baton_domain::sync::{Connection, DeleteConnection, RefusedPush};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use super::forms::{add_button, edit_button};
use crate::Failure;
use crate::settings::SettingsPage;
use crate::ui::{Confirm, Icon, Section, Time, every, listed, until_hydrated};
use crate::workspace::{Loaded, may_manage, use_workspace};

/// A run that changes nothing leaves no event to tell of it.
const REREAD: Duration = Duration::from_secs(5);
const REFUSALS_SHOWN: usize = 5;

/// With the server's public address.
type Connections = (String, Vec<Connection>, Vec<RefusedPush>);

#[server(prefix = "/fn", endpoint = "connections", input = Json)]
async fn read_connections(slug: String) -> Result<Connections, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let public_url = crate::host::Host::current()?.public_url.to_string();
    Ok((public_url, baton.connections(&actor).await?, baton.refused_pushes(&actor).await?))
}

/// These two answer with what to tell the admin.
#[server(prefix = "/fn", endpoint = "test_connection", input = Json)]
async fn test_connection(slug: String, connection: ConnectionId) -> Result<String, Failure> {
    let (_, actor) = crate::host::enter_beyond_projects(&slug).await?;
    crate::host::Host::current()?.remotes.test(&actor, connection).await?;
    Ok("The connection works.".to_owned())
}

#[server(prefix = "/fn", endpoint = "sync_now", input = Json)]
async fn sync_now(slug: String, connection: ConnectionId) -> Result<String, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let synced = crate::host::Host::current()?.remotes.sync_now(&actor, connection).await?;
    Ok(match baton.waiting_tickets(connection).await?.len() as i64 {
        _ if synced.last_error.is_some() => "The sync did not finish.".to_owned(),
        0 => "Everything is in step.".to_owned(),
        waiting => format!("Changes to {} have not been pushed.", crate::ui::counted(waiting, "ticket")),
    })
}

#[component]
pub fn ConnectionsPage() -> impl IntoView {
    let live = use_workspace().live;
    every(REREAD, move || live.refresh());
    view! {
        <SettingsPage>
            <Loaded follows=|_| vec![] key=|| () read=|slug, ()| read_connections(slug) children=section />
        </SettingsPage>
    }
}

fn section(data: Signal<Connections>) -> AnyView {
    let (all, public_url) = (Signal::derive(move || data.read().1.clone()), StoredValue::new(data.get_untracked().0));
    let is_admin = may_manage();
    let list = listed(
        ("cards connections", "Nothing is connected."),
        all,
        |it| it.id,
        move |it| row(it, public_url, Signal::derive(move || data.read().2.clone()), is_admin),
    );
    view! {
        <Section
            title="Connections"
            text="Keep a GitHub or Gitea repository, or a Linear team, as the source of truth. Its issues become \
            tickets, and edits here are pushed back. Assignees, parents, projects and agents’ work stay in Baton. \
            Pull requests are linked to the tickets that they name, and close them when they are merged."
        >
            {list}
            {is_admin.then(|| view! { <div>{add_button()}</div> })}
        </Section>
    }
    .into_any()
}

fn row(
    connection: Memo<Connection>,
    public_url: StoredValue<String>,
    refused: Signal<Vec<RefusedPush>>,
    is_admin: bool,
) -> AnyView {
    let (id, name) = connection.with_untracked(|it| (it.id, it.name()));
    let state = move || {
        let Connection {
            base_url, read_only, sync_issues, merges, has_webhook_secret, last_run_at, last_error, ..
        } = connection.get();
        let webhook = format!("{}/hooks/{id}", public_url.read_value());
        let last_run = match last_run_at {
            Some(at) => view! {
                "Last run "
                <Time at />
            }
            .into_any(),
            None => "Not run yet".into_any(),
        };
        view! {
            <p class="meta">
                {base_url} {read_only.then_some(" · Read-only")} {(!sync_issues).then_some(" · Only pull requests")}
                {merges.then_some(" · Merges on approval")} " · " {last_run}
            </p>
            {has_webhook_secret.then(|| view! { <p class="meta">"Webhook address: " <code>{webhook}</code></p> })}
            {last_error.map(|error| view! { <p class="notice error">{Icon::Alert.view()} <span>{error}</span></p> })}
        }
    };
    let workspace = use_workspace();
    let refusal = move |RefusedPush { key, reason, .. }| {
        view! {
            <p class="notice warning">
                <a class="link key" href=workspace.ticket_url(&key)>
                    {key.clone()}
                </a>
                <span>{reason}</span>
            </p>
        }
    };
    let refusals = move || {
        refused.get().into_iter().filter(|it| it.connection == id).take(REFUSALS_SHOWN).map(refusal).collect_view()
    };
    view! {
        <li class="card" aria-label=name.clone()>
            <h3>{name.clone()}</h3>
            <div class="connection-state">{state} {refusals}</div>
            {is_admin.then(|| actions(connection, name.clone()))}
        </li>
    }
    .into_any()
}

fn actions(connection: Memo<Connection>, name: String) -> AnyView {
    let (workspace, id, asleep) = (use_workspace(), connection.read_untracked().id, until_hydrated());
    let button = move |[idle, busy]: [&'static str; 2], syncs: bool| {
        let waiting = RwSignal::new(false);
        let on_click = move |_| {
            let slug = workspace.slug();
            waiting.set(true);
            spawn_local(async move {
                let answer = if syncs { sync_now(slug, id).await } else { test_connection(slug, id).await };
                answer.map_or_else(|failure| workspace.toasts.failed(failure), |said| workspace.toasts.done(said));
                waiting.try_set(false);
                workspace.live.refresh();
            });
        };
        view! {
            <button type="button" class="button" disabled=move || asleep() || waiting.get() on:click=on_click>
                {move || if waiting.get() { busy } else { idle }}
            </button>
        }
    };
    view! {
        <div class="cluster">
            {button(["Test", "Testing…"], false)} {button(["Sync now", "Syncing…"], true)} {edit_button(connection)}
            <Confirm
                verb="Remove"
                object=name
                consequence="Its tickets stay, and are no longer synced. Edits that wait to be pushed are not sent."
                confirmed=move || workspace.send(DeleteConnection { connection: id })
            />
        </div>
    }
    .into_any()
}
