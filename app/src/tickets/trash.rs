//! Deleting tickets, and bringing them back.

use baton_domain::ids::TicketId;
use baton_domain::live::Topic;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::{DeleteTicket, RestoreTicket, TicketRow};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::status_icon;
use crate::Failure;
use crate::ui::{Each, Empty, Icon, Pager, Time, When, until_hydrated, use_query};
use crate::workspace::{Loaded, OpenWorkspace, PageHeader, may_contribute, use_workspace};

#[server(prefix = "/fn", endpoint = "trash", input = Json)]
async fn read_trash(slug: String, paging: Paging) -> Result<Page<TicketRow>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.trash(&actor, &paging).await?)
}

pub fn delete(workspace: OpenWorkspace, ticket: TicketId) {
    workspace.send_undoable(DeleteTicket { ticket: ticket.into() }, move |deleted| {
        workspace.go_to("tickets");
        format!("Moved {} to the trash.", with_descendants(&deleted.key, deleted.count))
    });
}

pub fn restore(workspace: OpenWorkspace, ticket: TicketId) {
    workspace.send_then(RestoreTicket { ticket: ticket.into() }, move |restored| {
        workspace.toasts.done(format!("Restored {}.", with_descendants(&restored.ticket.key, restored.count)));
        restored.dropped.into_iter().for_each(|loss| workspace.toasts.failed(loss));
    });
}

fn with_descendants(key: &str, count: i64) -> String {
    match count - 1 {
        ..=0 => key.to_owned(),
        1 => format!("{key} and its sub-ticket"),
        descendants => format!("{key} and its {descendants} sub-tickets"),
    }
}

#[component]
pub fn TrashPage() -> impl IntoView {
    let query = use_query();
    let empty = || {
        view! {
            <Empty
                icon=Icon::Trash
                title="The trash is empty"
                text="Deleted tickets wait here, with their sub-tickets, until someone restores them."
            />
        }
    };
    let content = move |page: Signal<Page<TicketRow>>| {
        view! {
            <When is=move || !page.read().items.is_empty() otherwise=empty>
                <table class="table">
                    <thead>
                        <tr>
                            <th>"Ticket"</th>
                            <th>"Deleted"</th>
                            <th>
                                <span class="visually-hidden">"Actions"</span>
                            </th>
                        </tr>
                    </thead>
                    <tbody>
                        <Each each=move || page.get().items key=|ticket| ticket.id children=deleted_ticket />
                    </tbody>
                </table>
            </When>
            <Pager next=Signal::derive(move || page.read().next_cursor.clone()) />
        }
    };
    view! {
        <PageHeader title="Trash" />
        <Loaded follows=|_| vec![Topic::Rows] key=move || query.paging() read=read_trash children=content />
    }
}

fn deleted_ticket(ticket: TicketRow) -> impl IntoView {
    let (workspace, id) = (use_workspace(), ticket.id);
    let url = workspace.ticket_url(&ticket.key);
    let button = may_contribute().then(|| {
        view! {
            <button
                type="button"
                class="button"
                aria-label=format!("Restore {}", ticket.key)
                disabled=until_hydrated()
                on:click=move |_| restore(workspace, id)
            >
                "Restore"
            </button>
        }
    });
    view! {
        <tr>
            <td class="grow">
                <span class="cluster">
                    <span class="key">{ticket.key}</span>
                    {status_icon(ticket.status)}
                    <a class="truncate trashed-title" href=url>
                        {ticket.title}
                    </a>
                </span>
            </td>
            <td class="meta">{ticket.deleted_at.map(|at| view! { <Time at /> })}</td>
            <td>{button}</td>
        </tr>
    }
}
