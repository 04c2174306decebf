//! A project's tickets as bars.

use std::collections::{HashMap, HashSet};

use baton_domain::members::{Access, Actor};
use baton_domain::pictures::Dependency;
use baton_domain::schedule::{Conflict, Timeline};
use baton_domain::scope::HIDDEN_TICKET;
use baton_domain::tickets::{Status, TicketRow};
use leptos::prelude::*;

use super::parts::{empty, legend, table};
use super::sheet::{ROW, arrow};
use crate::members::avatar;
use crate::pictures::calendar::Calendar;
use crate::pictures::picture::Picture;
use crate::pictures::rescheduling::in_words;
use crate::pictures::timeline::Bars;
use crate::tickets::{blocked_sign, ticket_link};
use crate::ui::{Icon, counted, day};

const DAYS_BACK: i64 = 365;
const CONFLICTS_LISTED: usize = 20;

struct Scene<'a> {
    timeline: &'a Timeline,
    calendar: Calendar,
    slug: &'a str,
    may_edit: bool,
    /// By the key of the ticket whose dates cannot hold.
    conflicts: HashMap<&'a str, Vec<&'a str>>,
}

pub fn draw(timeline: Timeline, actor: &Actor) -> Bars {
    let dates = timeline.tickets.items.iter().flat_map(|it| [it.start_date, it.due_date]).chain([timeline.target_date]);
    let calendar = Calendar::around(dates.flatten(), timeline.today, DAYS_BACK);
    let mut conflicts = HashMap::<_, Vec<_>>::new();
    for Conflict { ticket, sentence, .. } in &timeline.conflicts {
        conflicts.entry(ticket.as_str()).or_default().push(sentence.as_str());
    }
    let may_edit = actor.authorize(Access::Participant).is_ok();
    let scene = Scene { timeline: &timeline, calendar, slug: &actor.workspace.slug, may_edit, conflicts };
    let picture = match timeline.tickets.items.is_empty() {
        true => empty(Icon::Calendar, "Nothing to schedule", "Each unfinished ticket of the project gets a bar here."),
        false => Picture {
            caption: scene.caption(),
            drawing: scene.drawing(),
            findings: scene.conflicts().map(RenderHtml::to_html).unwrap_or_default(),
            table: scene.table(),
        },
    };
    Bars { picture, calendar, tickets: timeline.tickets.items, next_cursor: timeline.tickets.next_cursor }
}

impl Scene<'_> {
    fn caption(&self) -> String {
        let marks = [("bar", "Planned"), ("undated", "No dates yet"), ("blocking", "Blocks"), ("conflict", "Conflict")];
        let help = self.may_edit.then(|| {
            view! {
                <p id="timeline-help" class="meta">
                    "Drag a bar or either end of it. On a focused bar, ← and → move it by a day, and with Shift its end."
                </p>
            }
        });
        let headline = match self.timeline.conflicts.len() {
            0 => "No date conflicts".to_owned(),
            count => counted(count as i64, "date conflict"),
        };
        (view! { <h2>{headline}</h2> }, legend(marks), help).to_html()
    }

    fn drawing(&self) -> String {
        let tickets = &self.timeline.tickets.items;
        let name = |ticket: &TicketRow| {
            let assignee = ticket.assignee.as_ref().map(|it| {
                view! {
                    <span class="push" role="img" title=format!("Assignee: {}", it.name)>
                        {avatar(Some(it))}
                    </span>
                }
            });
            (self.link("name", ticket), blocked_sign(ticket), assignee).into_any()
        };
        let bars = tickets.iter().enumerate().map(|(row, ticket)| self.bar(row, ticket)).collect_view();
        let names = tickets.iter().map(name).collect();
        self.calendar.sheet("Timeline", self.timeline.target_date, names, (self.arrows(), bars).into_any())
    }

    fn arrows(&self) -> Vec<AnyView> {
        let dated = self.timeline.tickets.items.iter().enumerate().filter(|(_, it)| it.dates().span().is_some());
        let bars: HashMap<_, _> = dated.map(|(row, it)| (&it.key, (self.calendar.ends(it.dates()), row))).collect();
        let contradicted: HashSet<_> =
            self.timeline.conflicts.iter().filter_map(|it| Some((it.blocker.as_ref()?, &it.ticket))).collect();
        let draw = |Dependency { blocker, blocked }: &Dependency| {
            let (&((_, from), from_row), &((to, _), to_row)) = (bars.get(blocker)?, bars.get(blocked)?);
            Some(arrow(route((from, from_row), (to, to_row)), contradicted.contains(&(blocker, blocked))))
        };
        self.timeline.links.iter().filter_map(draw).collect()
    }

    /// An SVG of its own, so that two attributes move all of it.
    fn bar(&self, row: usize, ticket: &TicketRow) -> AnyView {
        let ((left, right), words) = (self.calendar.ends(ticket.dates()), in_words(ticket.dates()));
        let conflicts = self.conflicts.get(ticket.key.as_str()).map(|sentences| sentences.join(" "));
        let class = match ticket.dates().span() {
            _ if conflicts.is_some() => "bar conflict",
            None => "bar undated",
            Some(_) if ticket.status == Status::Done => "bar finished",
            Some(_) => "bar",
        };
        let name = format!("{} {}", ticket.key, ticket.title);
        let editable = |value: String| self.may_edit.then_some(value);
        // They lie outside it, or they would cover a bar of one day.
        let ends = self.may_edit.then(|| {
            view! {
                {ticket.dates().span().map(|_| view! { <rect class="bar-start" x="-7" width="8" height="100%" /> })}
                <rect class="bar-end" x="100%" width="8" height="100%" transform="translate(-1)" />
            }
        });
        view! {
            <svg
                id=format!("bar-{}", ticket.key)
                class=class
                x=left
                y=row as i64 * ROW + 8
                width=right - left
                height=ROW - 16
                role=if self.may_edit { "slider" } else { "img" }
                tabindex=editable("0".into())
                aria-label=if self.may_edit { name.clone() } else { format!("{name}: {words}") }
                aria-valuemax=editable(self.calendar.days.to_string())
                aria-valuenow=editable((left / self.calendar.day_width).to_string())
                aria-valuetext=editable(words.clone())
                aria-invalid=conflicts.as_ref().and(editable("true".into()))
                aria-describedby=editable("timeline-help".into())
            >
                <rect class="bar-body" width="100%" height="100%" rx="4" />
                {ends}
                <text x="100%" dx="10" y="14">
                    {words.clone()}
                </text>
            </svg>
        }
        .into_any()
    }

    fn table(&self) -> String {
        let mut blockers = HashMap::<_, Vec<_>>::new();
        for Dependency { blocker, blocked } in &self.timeline.links {
            blockers.entry(blocked).or_default().push(if blocker.starts_with("hidden-") {
                HIDDEN_TICKET
            } else {
                blocker
            });
        }
        let row = |ticket: &TicketRow| {
            [
                self.link("row", ticket),
                ticket.start_date.map(day).into_any(),
                ticket.due_date.map(day).into_any(),
                ticket.estimate.into_any(),
                blockers.get(&ticket.key).map(|keys| keys.join(", ")).into_any(),
                self.conflicts.get(ticket.key.as_str()).map(|sentences| sentences.join(" ")).into_any(),
            ]
        };
        table(
            ["Ticket", "Starts", "Due", "Points", "Blocked by", "Conflicts"],
            self.timeline.tickets.items.iter().map(row),
        )
    }

    /// They follow the bars, which would otherwise move from under the pointer as conflicts come and go.
    fn conflicts(&self) -> Option<AnyView> {
        let all = &self.timeline.conflicts;
        let item = |(place, Conflict { ticket, sentence, .. }): (usize, &Conflict)| {
            let href = format!("/w/{}/tickets/{ticket}", self.slug);
            view! {
                <li>
                    <a id=format!("conflict-{place}") href=href>
                        {sentence.clone()}
                    </a>
                </li>
            }
        };
        let more = all
            .len()
            .checked_sub(CONFLICTS_LISTED + 1)
            .map(|more| view! { <li>{format!("And {} more.", more + 1)}</li> });
        let list = view! {
            <section class="notice error stacked" aria-label="Conflicts">
                <ul>{all.iter().take(CONFLICTS_LISTED).enumerate().map(item).collect_view()} {more}</ul>
            </section>
        };
        (!all.is_empty()).then(|| list.into_any())
    }

    /// `place` makes its id unique in the page.
    fn link(&self, place: &str, TicketRow { key, title, status, .. }: &TicketRow) -> AnyView {
        let link = ticket_link(format!("/w/{}/tickets/{key}", self.slug), key, title, *status);
        link.add_any_attr(leptos::attr::id(format!("{place}-{key}"))).into_any()
    }
}

/// From the end of one row's bar to the start of another's. If that is no further on, it doubles back between rows.
fn route((from, from_row): (i64, usize), (to, to_row): (i64, usize)) -> String {
    let [from_y, to_y] = [from_row, to_row].map(|row| row as i64 * ROW + ROW / 2);
    let between = to_y + if to_y > from_y { -ROW / 2 } else { ROW / 2 };
    match to - from {
        12.. => format!("M{from} {from_y}h4V{to_y}H{to}"),
        _ => format!("M{from} {from_y}h4V{between}H{}V{to_y}H{to}", to - 10),
    }
}
