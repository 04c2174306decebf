//! What the picker of each property offers, in a row and on the ticket page alike.

use baton_domain::iterations::IterationTag;
use baton_domain::labels::{is_same_label, without_twins};
use baton_domain::schedule::{add_days, typed_day};
use baton_domain::tickets::{Priority, Status, TicketRow};
use jiff::civil::Date;
use leptos::prelude::*;

use super::branches::{OpenBranches, move_under};
use super::editor::{Edit, Editor};
use super::marks::{label_dot, points, priority_icon, status_icon};
use super::search::{search, ticket_choice};
use crate::members;
use crate::ui::{Choice, Choices, Icon, Listing, day, ranked, use_clock};
use crate::workspace::use_frame;

pub use super::project_picker::projects;

pub fn statuses(editor: Editor) -> Choices {
    Choices::among("Change status", move || {
        let choice = |status: Status| {
            Choice::new(status.label(), move || editor.apply(Edit::Status(status)))
                .lead(move || status_icon(status))
                .selected(editor.all(|ticket| ticket.status == status))
        };
        Status::PICKABLE.map(choice).into()
    })
}

pub fn priorities(editor: Editor) -> Choices {
    Choices::among("Set priority", move || {
        let choice = |&priority: &Priority| {
            Choice::new(priority.label(), move || editor.apply(Edit::Priority(priority)))
                .lead(move || priority_icon(priority))
                .selected(editor.all(|ticket| ticket.priority == priority))
        };
        Priority::ALL.iter().map(choice).collect()
    })
}

pub fn assignees(editor: Editor) -> Choices {
    Choices::among("Assign to", move || {
        let frame = use_frame().read();
        let current = |id| editor.all(|ticket| ticket.assignee.as_ref().map(|assignee| assignee.id) == id);
        let nobody =
            Choice::new("Unassigned", move || editor.apply(Edit::Assignee(None))).lead(|| members::avatar(None));
        let members = frame.members.iter().map(|member| {
            members::choice(member, move |assignee| editor.apply(Edit::Assignee(Some(assignee))))
                .selected(current(Some(member.id)))
        });
        let me = frame.me.clone().map(|me| {
            let shown = me.clone();
            Choice::new("Me", move || editor.apply(Edit::Assignee(Some(me.clone()))))
                .lead(move || members::avatar(Some(&shown)))
        });
        [nobody.clearing().selected(current(None))].into_iter().chain(me).chain(members).collect()
    })
}

pub fn labels(editor: Editor) -> Choices {
    let toggle = move |label: String| {
        move || {
            let remove = untrack(|| editor.all(|ticket| ticket.labels.contains(&label)));
            let label = label.clone();
            editor.apply_each(move |ticket| {
                let mut labels = ticket.labels.clone();
                if remove {
                    labels.retain(|other| *other != label);
                } else if !labels.contains(&label) {
                    labels.push(label.clone());
                }
                Edit::Labels(labels)
            });
        }
    };
    Choices::searched("Add or remove labels", move |typed| {
        let frame = use_frame();
        Signal::derive(move || {
            let (tickets, typed) = (editor.tickets(), typed.read().trim().to_owned());
            let current = tickets.iter().flat_map(|ticket| &ticket.labels);
            let mut known: Vec<_> = frame.read().labels.iter().map(|label| label.name.clone()).collect();
            known = without_twins([known, current.cloned().collect()].concat());
            let choice = |label: &String| {
                let name = label.clone();
                Choice::toggle(label, toggle(label.clone()))
                    .lead(move || label_dot(&name))
                    .selected(tickets.iter().all(|ticket| ticket.labels.contains(label)))
            };
            let new = (!typed.is_empty() && !known.iter().any(|label| is_same_label(label, &typed))).then(|| {
                Choice::toggle(format!("Create label “{typed}”"), toggle(typed.clone())).lead(|| Icon::Plus.view())
            });
            Listing::Ready(ranked(known.iter().map(choice).collect(), &typed).into_iter().chain(new).collect())
        })
    })
}

pub fn due_dates(editor: Editor) -> Choices {
    dates(editor, Edit::DueDate, "No due date")
}

pub fn start_dates(editor: Editor) -> Choices {
    dates(editor, Edit::StartDate, "No start date")
}

/// The next days by name, or any day that is typed.
fn dates(editor: Editor, edit: fn(Option<Date>) -> Edit, none: &'static str) -> Choices {
    let clock = use_clock();
    let choice = move |label: String, date| Choice::new(label, move || editor.apply(edit(date)));
    Choices::searched("Pick a day, or type one like friday or jan 4", move |typed| {
        Signal::derive(move || {
            if let Some(date) = typed_day(&typed.read(), clock.today()) {
                return Listing::Ready(vec![choice(day(date), Some(date))]);
            }
            let soon = [("Today", 0), ("Tomorrow", 1), ("In a week", 7), ("In two weeks", 14), ("In 30 days", 30)];
            let soon = soon.into_iter().map(|(name, days)| {
                let date = add_days(clock.today(), days);
                choice(format!("{name} · {}", day(date)), Some(date))
            });
            let clear = (!editor.all(|ticket| edit(None).back_to(ticket) == edit(None)))
                .then(|| choice(none.to_owned(), None).clearing());
            Listing::Ready(ranked(soon.chain(clear).collect(), &typed.read()))
        })
    })
}

/// The usual sizes, or any that is typed.
pub fn estimates(editor: Editor) -> Choices {
    let choice = move |estimate: Option<u32>| {
        Choice::new(estimate.map_or("No estimate".into(), points), move || editor.apply(Edit::Estimate(estimate)))
            .selected(editor.all(|ticket| ticket.estimate == estimate))
    };
    Choices::searched("Pick or type a number of points", move |typed| {
        Signal::derive(move || {
            if let Ok(typed) = typed.read().trim().parse() {
                return Listing::Ready(vec![choice(Some(typed))]);
            }
            let usual = [None, Some(1), Some(2), Some(3), Some(5), Some(8), Some(13)];
            Listing::Ready(ranked(usual.map(choice).into(), &typed.read()))
        })
    })
}

pub fn iterations(editor: Editor) -> Choices {
    Choices::among("Plan for an iteration", move || {
        let choice = |iteration: Option<IterationTag>| {
            let (name, is_set) =
                (iteration.as_ref().map(|it| it.name.clone()), editor.all(|it| it.iteration == iteration));
            Choice::new(name.unwrap_or("No iteration".into()), move || editor.apply(Edit::Iteration(iteration.clone())))
                .selected(is_set)
        };
        use_frame().read().iterations.iter().cloned().map(Some).map(choice).chain([choice(None).clearing()]).collect()
    })
}

pub fn parents(editor: Editor) -> Choices {
    let branches: OpenBranches = expect_context();
    let none = move || {
        let none = Choice::new("No parent", move || editor.apply(Edit::Parent(None))).lead(|| Icon::Close.view());
        (!editor.all(|ticket| ticket.parent.is_none())).then_some(none)
    };
    let is_other = move |found: &TicketRow| editor.all(|ticket| ticket.id != found.id);
    tickets("Set parent", is_other, none, move |parent| move_under(editor, branches, parent))
}

/// The tickets that `allow` lets through, searched for on the server. `first` is offered until something is typed.
pub fn tickets(
    prompt: &'static str,
    allow: impl Fn(&TicketRow) -> bool + Copy + Send + Sync + 'static,
    first: impl Fn() -> Option<Choice> + Copy + Send + Sync + 'static,
    pick: impl Fn(&TicketRow) + Copy + Send + Sync + 'static,
) -> Choices {
    Choices::searched(prompt, move |typed| {
        let offer = move |found: Vec<TicketRow>| {
            let found = found.into_iter().filter(allow).map(|ticket| ticket_choice(ticket, pick));
            first().filter(|_| typed.read().trim().is_empty()).into_iter().chain(found).collect()
        };
        search(typed, Callback::new(offer))
    })
}
