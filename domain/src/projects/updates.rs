//! Updates on a project, and the draft that one starts from.

use std::fmt::Write;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::Refusal;
use crate::ids::{PrincipalId, ProjectId, ProjectRef, ProjectUpdateId};
use crate::members::{Access, Role};
use crate::schedule::{Forecast, Health};
use crate::tickets::{Readiness, Status, TicketTag};

/// Of each list in a draft. The rest are counted.
const MOST_NAMED: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ProjectUpdate {
    pub id: ProjectUpdateId,
    pub project_id: ProjectId,
    /// Null for one that was imported.
    pub author_id: Option<PrincipalId>,
    pub author_name: String,
    pub health: Health,
    /// Markdown.
    pub text: String,
    pub created_at: Timestamp,
}

impl ProjectUpdate {
    pub fn check_deleter(&self, person: Option<PrincipalId>, role: Role) -> Result<(), Refusal> {
        match role.allows(Access::Admin) || person == self.author_id && role.allows(Access::Contributor) {
            true => Ok(()),
            false => Err(Refusal::forbidden(format!(
                "Only its author, {}, or an admin deletes an update.",
                self.author_name
            ))),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewProjectUpdate {
    pub health: Health,
    /// Markdown.
    pub text: String,
}

/// The project's followers are told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PostProjectUpdate {
    pub project: ProjectRef,
    pub update: NewProjectUpdate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteProjectUpdate {
    pub project: ProjectRef,
    pub update: ProjectUpdateId,
}

/// One of a project's tickets, with what has happened to it since the last update.
#[derive(Clone, Debug)]
pub struct Development {
    pub ticket: TicketTag,
    pub due_date: Option<Date>,
    pub has_blocker: bool,
    pub was_added: bool,
    /// Whether its status has changed.
    pub was_moved: bool,
    pub was_linked: bool,
    /// The due date that it had then, if that has changed.
    pub was_due: Option<Date>,
}

impl Development {
    fn is_left(&self) -> bool {
        !Readiness::CLEARED.contains(&self.ticket.status)
    }

    fn was_finished(&self) -> bool {
        self.was_moved && self.ticket.status == Status::Done
    }

    fn slip(&self, since: Date, today: Date) -> Option<String> {
        match (self.was_due, self.due_date.filter(|_| self.is_left())?) {
            (Some(before), now) if before < now => Some(format!(" (due {}, was {})", day(now), day(before))),
            (_, due) => (since..today).contains(&due).then(|| format!(" (was due {})", day(due))),
        }
    }

    fn is_newly_blocked(&self) -> bool {
        self.ticket.status == Status::Blocked && (self.was_moved || self.was_added)
            || self.is_left() && self.has_blocker && (self.was_linked || self.was_added)
    }
}

/// What a list says after a ticket's title, if the ticket is in it.
type Remark<'a> = &'a dyn Fn(&Development) -> Option<String>;

impl NewProjectUpdate {
    /// `since` is the day of the last update, or the project's first.
    pub fn draft(tickets: &[Development], forecast: &Forecast, since: Date, today: Date) -> Self {
        let plain = |holds: bool| holds.then(String::new);
        let lists: [(_, Remark); 4] = [
            ("Finished", &|it| plain(it.was_finished())),
            ("Added", &|it| plain(it.was_added && it.ticket.status != Status::Cancelled && !it.was_finished())),
            ("Slipped", &|it| it.slip(since, today)),
            ("Blocked", &|it| plain(it.is_newly_blocked())),
        ];
        let mut text = String::new();
        for (heading, remark) in lists {
            let line =
                |it: &Development| Some(format!("- {} {}{}\n", it.ticket.key, as_text(&it.ticket.title), remark(it)?));
            let lines: Vec<_> = tickets.iter().filter_map(line).collect();
            let (named, more) = lines.split_at(lines.len().min(MOST_NAMED));
            let more = if more.is_empty() { String::new() } else { format!("- and {} more\n", more.len()) };
            if !named.is_empty() {
                _ = write!(text, "**{heading}**\n\n{}{more}\n", named.concat());
            }
        }
        if text.is_empty() {
            text = format!("Nothing was finished, added, delayed or blocked since {}.\n\n", day(since));
        }
        text.extend(forecast.p85.map(|date| format!("At this pace, it is 85% likely to be done by {}.", day(date))));
        Self { health: forecast.health.unwrap_or(Health::OnTrack), text: text.trim_end().to_owned() }
    }
}

fn day(date: Date) -> String {
    date.strftime("%b %-d, %Y").to_string()
}

/// A title is not Markdown.
fn as_text(title: &str) -> String {
    title.chars().flat_map(|it| r"\`*_[]<>&~|@".contains(it).then_some('\\').into_iter().chain([it])).collect()
}
