//! What the picker of each property offers, in a row and on the ticket page alike.

use std::time::Duration;

use baton_domain::ids::TicketId;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::{Priority, Status, TicketFilter, TicketRow};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::editor::{Edit, Editor};
use super::marks::{priority_icon, status_icon};
use crate::projects::project_icon;
use crate::ui::{Choice, Choices, Icon, Listing, hue};
use crate::workspace::{sleep, use_frame, use_workspace};
use crate::{Failure, members};

const TYPING_PAUSE: Duration = Duration::from_millis(80);

#[server(prefix = "/fn", endpoint = "tickets", input = Json)]
pub async fn read_tickets(slug: String, filter: TicketFilter, paging: Paging) -> Result<Page<TicketRow>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.tickets(&actor, &filter, &paging).await?)
}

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
        [nobody.selected(current(None))].into_iter().chain(members).collect()
    })
}

pub fn projects(editor: Editor) -> Choices {
    Choices::among("Move to project", move || {
        let frame = use_frame().read();
        let current = |id| editor.all(|ticket| ticket.project.as_ref().map(|project| project.id) == id);
        let none = Choice::new("No project", move || editor.apply(Edit::Project(None))).lead(|| Icon::Close.view());
        let projects = frame.open_projects().map(|project| {
            let (picked, color) = (project.clone(), project.color);
            Choice::new(&project.name, move || editor.apply(Edit::Project(Some(picked.clone()))))
                .lead(move || project_icon(color))
                .selected(current(Some(project.id)))
        });
        [none.selected(current(None))].into_iter().chain(projects).collect()
    })
}

pub fn labels(editor: Editor) -> Choices {
    let toggle = move |label: String| {
        move || {
            let remove = untrack(|| editor.all(|ticket| ticket.labels.contains(&label)));
            editor.apply_each(|ticket| {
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
            let known: std::collections::BTreeSet<_> = frame.read().labels.iter().chain(current).cloned().collect();
            let choice = |label: &String| {
                let class = format!("dot {}", hue(label));
                Choice::toggle(label, toggle(label.clone()))
                    .lead(move || view! { <span class=class.clone()></span> }.into_any())
                    .selected(tickets.iter().all(|ticket| ticket.labels.contains(label)))
            };
            let new = (!typed.is_empty() && !known.contains(&typed)).then(|| {
                Choice::toggle(format!("Create label “{typed}”"), toggle(typed.clone())).lead(|| Icon::Plus.view())
            });
            Listing::Ready(known.iter().map(choice).filter(|choice| choice.matches(&typed)).chain(new).collect())
        })
    })
}

/// Any ticket but `except`, searched for on the server. `first` is offered until something is typed.
pub fn tickets(
    prompt: &'static str,
    except: TicketId,
    first: impl Fn() -> Option<Choice> + Copy + Send + Sync + 'static,
    pick: impl Fn(String) + Copy + Send + Sync + 'static,
) -> Choices {
    let choice = move |TicketRow { key, title, status, .. }| {
        let shown = key.clone();
        Choice::new(title, move || pick(key.clone()))
            .lead(move || view! { {status_icon(status)} <span class="key">{shown.clone()}</span> }.into_any())
    };
    Choices::searched(prompt, move |typed| {
        let (workspace, (listing, list)) = (use_workspace(), signal(Listing::Pending));
        Effect::new(move || {
            let (slug, text) = (workspace.slug(), typed.get());
            // Enter must never pick from the answer to an earlier search.
            list.set(Listing::Pending);
            leptos::task::spawn_local(async move {
                let current = || typed.try_get_untracked().as_ref() == Some(&text);
                let q = Some(text.trim().to_owned()).filter(|q| !q.is_empty());
                if q.is_some() {
                    sleep(TYPING_PAUSE).await;
                }
                if !current() {
                    return;
                }
                let answer =
                    read_tickets(slug, TicketFilter { q: q.clone(), ..Default::default() }, Paging::first(20)).await;
                if current() {
                    list.set(answer.map_or_else(
                        |failure| Listing::Failed(failure.to_string()),
                        |page| {
                            let found = page.items.into_iter().filter(|ticket| ticket.id != except).map(choice);
                            Listing::Ready(untrack(first).filter(|_| q.is_none()).into_iter().chain(found).collect())
                        },
                    ));
                }
            });
        });
        listing.into()
    })
}
