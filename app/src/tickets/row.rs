//! A ticket on one line, with its priority, status and assignee open to change.

use baton_domain::tickets::TicketRow;
use leptos::prelude::*;

use super::editor::Editor;
use super::marks::{label_chip, priority_icon, progress_chip, status_icon};
use super::pickers;
use crate::members::avatar;
use crate::projects::project_icon;
use crate::ui::{Age, Icon, Picker, day, use_clock};
use crate::workspace::{may_contribute, use_workspace};

const LABELS_SHOWN: usize = 2;

#[component]
pub fn Row(
    saved: Signal<TicketRow>,
    /// Whether it is there only because something below it matches.
    context: Signal<bool>,
    /// What comes first: the tree's arrow.
    children: Children,
) -> impl IntoView {
    let (editor, clock, read_only) = (Editor::new(saved), use_clock(), !may_contribute());
    let ticket = editor.ticket;
    let (key, created_at) = ticket.with_untracked(|ticket| (ticket.key.clone(), ticket.created_at));
    let class = if read_only { "row-slot" } else { "icon-button" };
    let label = move |name: &'static str, value: fn(&TicketRow) -> &str| {
        Signal::derive(move || format!("{name}: {}", value(&ticket.read())))
    };

    let chips = move || {
        let ticket = ticket.read();
        let hidden = ticket.labels.len().saturating_sub(LABELS_SHOWN);
        let due = ticket.due_date.filter(|_| !ticket.status.is_terminal()).map(|date| {
            view! { <span class="chip" class:overdue={date < clock.today()}>{Icon::Calendar.view()} {day(date)}</span> }
        });
        let project = ticket.project.as_ref().map(|project| {
            view! {
                <span class="chip">
                    {project_icon(project.color)} <span class="truncate">{project.name.clone()}</span>
                </span>
            }
        });
        view! {
            {ticket.labels.iter().take(LABELS_SHOWN).map(|label| label_chip(label)).collect_view()}
            {(hidden > 0).then(|| view! { <span class="chip">{format!("+{hidden}")}</span> })}
            {due}
            {project}
        }
    };
    view! {
        <div
            class="row"
            class:context=context
            class:finished=move || ticket.read().status.is_terminal()
            data-key=key.clone()
        >
            {children()}
            <Picker
                class
                read_only
                label=label("Priority", |it| it.priority.label())
                choices=pickers::priorities(editor)
            >
                {move || priority_icon(ticket.read().priority)}
            </Picker>
            <span class="key">{key.clone()}</span>
            <Picker class read_only label=label("Status", |it| it.status.label()) choices=pickers::statuses(editor)>
                {move || status_icon(ticket.read().status)}
            </Picker>
            <a class="row-title truncate" href=use_workspace().ticket_url(&key)>
                {move || ticket.read().title.clone()}
            </a>
            {move || progress_chip(ticket.read().children)}
            <span class="chips">{chips}</span>
            <Picker
                class
                read_only
                label=label("Assignee", |it| it.assignee.as_ref().map_or("Unassigned", |assignee| &assignee.name))
                choices=pickers::assignees(editor)
            >
                {move || avatar(ticket.read().assignee.as_ref())}
            </Picker>
            <Age at=created_at />
        </div>
    }
}
