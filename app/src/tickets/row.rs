//! A ticket on one line, with its priority, status and assignee open to change.
//!
//! A page has a hundred rows, so a row is a plain view of a value, with no signals of its own.

use std::sync::Arc;

use baton_domain::tickets::TicketRow;
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::editor::{Edits, use_edits};
use super::marks::{blocked_sign, label_chip, points, priority_icon, progress_chip, sign, status_icon};
use super::pickers;
use super::row_picker::{Offer, RowPicker};
use super::selection::{Selection, use_selection};
use crate::members::{assignee_of, avatar};
use crate::projects::project_icon;
use crate::ui::{Clock, Icon, day, use_clock, use_hydrated};
use crate::workspace::{OpenWorkspace, may_edit, use_workspace};

const LABELS_SHOWN: usize = 2;

/// Where a row stands in its list.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Flat,
    InTree {
        /// It is there only because something below it matches.
        context: bool,
        /// Nothing for a leaf.
        open: Option<bool>,
    },
}

/// What the rows of a list share.
#[derive(Clone, Copy)]
pub struct Rows {
    workspace: OpenWorkspace,
    edits: Edits,
    /// Absent for those who may only look.
    picker: Option<RowPicker>,
    selection: Selection,
    clock: Clock,
    hydrated: ReadSignal<bool>,
}

pub fn use_rows() -> Rows {
    Rows {
        workspace: use_workspace(),
        edits: use_edits(),
        picker: may_edit().then(expect_context),
        selection: use_selection(),
        clock: use_clock(),
        hydrated: use_hydrated(),
    }
}

impl Rows {
    /// The ticket with the edits that are under way. Whatever draws a ticket asks here, which is how keys know of it.
    pub fn shown(self, saved: &TicketRow) -> TicketRow {
        self.selection.register(saved);
        self.edits.over(saved)
    }

    /// Whether buttons would do nothing, for lack of the client.
    pub fn asleep(self) -> bool {
        !self.hydrated.get()
    }

    /// Selects the row or card that it is in. X does the same, so it is no stop for Tab.
    pub fn checkbox(self, key: &str) -> Option<AnyView> {
        self.picker?;
        let (label, key) = (format!("Select {key}"), key.to_owned());
        let checkbox = view! {
            <input
                type="checkbox"
                class="row-check"
                tabindex="-1"
                aria-label=label
                disabled=self.asleep()
                prop:checked=move || self.selection.has(&key)
            />
        };
        Some(checkbox.into_any())
    }

    fn arrow(self, key: &str, place: Place, toggle: Box<dyn Fn()>) -> AnyView {
        match place {
            Place::Flat => ().into_any(),
            Place::InTree { open: None, .. } => view! { <span class="row-slot"></span> }.into_any(),
            Place::InTree { open: Some(open), .. } => view! {
                <button
                    type="button"
                    class="icon-button disclosure"
                    aria-label=format!("Sub-tickets of {key}")
                    aria-expanded=if open { "true" } else { "false" }
                    disabled=self.asleep()
                    on:click=move |_| toggle()
                >
                    {Icon::ChevronRight.view()}
                </button>
            }
            .into_any(),
        }
    }

    /// `toggle` opens or closes its branch.
    pub fn row(self, ticket: TicketRow, place: Place, toggle: Box<dyn Fn()>) -> AnyView {
        let class = match place {
            Place::InTree { context: true, .. } => "row context",
            _ if ticket.status.is_terminal() => "row finished",
            _ => "row",
        };
        let (ticket, asleep) = (Arc::new(ticket), self.asleep());
        let property = |name: &str, value: &str, mark: AnyView, offer: Offer| {
            let (label, ticket) = (format!("{name}: {value}"), ticket.clone());
            let Some(picker) = self.picker else {
                return view! {
                    <span class="row-slot" role="img" title=label>
                        {mark}
                    </span>
                }
                .into_any();
            };
            let open = move |event: MouseEvent| {
                if let Some(button) = event.current_target() {
                    picker.open(button.unchecked_into(), vec![(*ticket).clone()], offer);
                }
            };
            view! {
                <button
                    type="button"
                    class="icon-button"
                    title=label.clone()
                    aria-label=label
                    aria-haspopup="dialog"
                    disabled=asleep
                    on:click=open
                >
                    {mark}
                </button>
            }
            .into_any()
        };
        let (assignee, assignee_name) = (ticket.assignee.as_ref(), assignee_of(&ticket));
        view! {
            <div class=class data-key=ticket.key.clone()>
                {self.checkbox(&ticket.key)}
                {self.arrow(&ticket.key, place, toggle)}
                {property("Priority", ticket.priority.label(), priority_icon(ticket.priority), pickers::priorities)}
                <span class="key">{ticket.key.clone()}</span>
                {property("Status", ticket.status.label(), status_icon(ticket.status), pickers::statuses)}
                <a class="row-title truncate" href=self.workspace.ticket_url(&ticket.key)>
                    {ticket.title.clone()}
                </a>
                {blocked_sign(&ticket)}
                {ticket.at_work.as_ref().map(|agent| sign("sign at-work", Icon::Agent, format!("{agent} is at work")))}
                {progress_chip(ticket.children)}
                <span class="chips">{self.chips(&ticket)}</span>
                {property("Assignee", &assignee_name, avatar(assignee), pickers::assignees)}
                {self.clock.age(ticket.created_at)}
            </div>
        }
        .into_any()
    }

    pub fn chips(self, ticket: &TicketRow) -> Vec<AnyView> {
        let labels = ticket.labels.iter().take(LABELS_SHOWN).map(|label| label_chip(label));
        let hidden = ticket.labels.len().saturating_sub(LABELS_SHOWN);
        let more = (hidden > 0).then(|| view! { <span class="chip">{format!("+{hidden}")}</span> }.into_any());
        let due = ticket.due_date.filter(|_| !ticket.status.is_terminal()).map(|date| {
            let class = if date < self.clock.today() { "chip overdue" } else { "chip" };
            chip(class, Icon::Calendar, day(date))
        });
        let estimate = ticket.estimate.map(|estimate| chip("chip", Icon::Size, points(estimate)));
        let iteration = ticket.iteration.as_ref().map(|it| chip("chip", Icon::Iteration, it.name.clone()));
        let project = ticket.project.as_ref().map(|project| {
            view! { <span class="chip">{project_icon(project.color)} <span class="truncate">{project.name.clone()}</span></span> }
            .into_any()
        });
        let shared = (!ticket.co_assignees.is_empty()).then(|| {
            let names = ticket.co_assignees.join(", ");
            view! {
                <span class="chip" title=format!("Also assigned to {names}")>
                    {Icon::People.view()}
                    <span class="truncate">{names.clone()}</span>
                </span>
            }
            .into_any()
        });
        let outsider = ticket.external_assignee.clone().map(|name| chip("chip", Icon::Person, name));
        labels.chain([more, estimate, due, iteration, project, shared, outsider].into_iter().flatten()).collect()
    }
}

fn chip(class: &'static str, icon: Icon, text: String) -> AnyView {
    view! { <span class=class>{icon.view()} <span class="truncate">{text}</span></span> }.into_any()
}
