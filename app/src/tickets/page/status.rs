//! The status control of the ticket page: a picker, or a plain form until the client is there.

use baton_domain::tickets::{Status, TicketRow};
use leptos::prelude::*;

use crate::Failure;
use crate::tickets::editor::Editor;
use crate::tickets::{pickers, status_icon};
use crate::ui::{ActionError, Picker, When, use_hydrated};
use crate::workspace::may_edit;
use crate::writing::plain_form_fields;

#[server(prefix = "/fn", endpoint = "set_status")]
async fn submit_status(
    slug: String,
    author: Option<baton_domain::ids::PrincipalId>,
    ticket: String,
    status: String,
    force: bool,
    expected_version: i64,
) -> Result<String, Failure> {
    use baton_domain::tickets::{SetStatus, StatusChange};

    let (baton, actor) = crate::host::enter_as(&slug, author).await?;
    let change = StatusChange { force, expected_version: Some(expected_version), ..StatusChange::to(status.parse()?) };
    let outcome = baton.execute(&actor, SetStatus { ticket: ticket.into(), change }).await;
    // A plain form's failure travels in a URL, which has no room for the ticket.
    let outcome = outcome.map_err(|error| baton_domain::Refusal { current: None, ..error.into_refusal() })?;
    Ok(crate::host::proceed_to(format!("/w/{}/tickets/{}", actor.workspace.slug, outcome.ticket.key)))
}

#[component]
pub fn StatusControl(editor: Editor, row: Memo<TicketRow>) -> impl IntoView {
    let (hydrated, read_only, action) = (use_hydrated(), !may_edit(), ServerAction::<SubmitStatus>::new());
    let status = move || row.read().status;
    let label = Signal::derive(move || format!("Status: {}", status().label()));
    let value = move || {
        view! {
            {status_icon(status())}
            {status().label()}
        }
    };

    let plain_form = move || {
        let ticket = row.get_untracked();
        let button = |status: Status| {
            view! {
                <button class="menu-item" name="status" value=status.as_str()>
                    {status_icon(status)}
                    {status.label()}
                </button>
            }
        };
        view! {
            <details class="menu">
                <summary class="property" aria-label=label>
                    {value}
                </summary>
                <form class="menu-list" method="post" action="/fn/set_status">
                    {plain_form_fields()}
                    <input type="hidden" name="ticket" value=ticket.key />
                    <input type="hidden" name="force" value="true" />
                    <input type="hidden" name="expected_version" value=ticket.version />
                    {Status::PICKABLE.map(button).collect_view()}
                </form>
            </details>
        }
    };
    view! {
        <When is=move || read_only || hydrated.get() otherwise=plain_form>
            <Picker class="property" read_only label choices=pickers::statuses(editor)>
                {value}
            </Picker>
        </When>
        <ActionError action />
    }
}
