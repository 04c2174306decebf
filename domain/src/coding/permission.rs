//! An agent's request to use a tool. Its run's limit stands still until a person has answered.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{code_block, visible};
use crate::assignments::Assignment;
use crate::ids::{AssignmentId, PermissionId};
use crate::members::Principal;
use crate::{Code, Refusal, limits};

/// A longer one is not asked about, since it could not be shown whole.
pub const COMMAND_BYTES: usize = 64 * 1024;

vocabulary! {
    pub enum Consent("answer to a request for permission") {
        AllowOnce = "allow_once",
        /// The same request is not asked again until the run ends.
        AllowForRun = "allow_for_run",
        Refuse = "refuse",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Permission {
    pub id: PermissionId,
    /// The kind of tool, such as `execute` or `edit`.
    pub tool: String,
    /// Exactly what it would do, with hidden characters written as escapes.
    pub command: String,
    pub asked_at: Timestamp,
    /// What is left of the run's limit.
    pub seconds_left: i64,
    pub answer: Option<Consent>,
    pub by: Option<Principal>,
}

/// It takes the place of the run's earlier request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AskPermission {
    pub assignment: AssignmentId,
    /// The agent's own choice, which makes asking again harmless.
    pub permission: PermissionId,
    pub tool: String,
    pub command: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnswerPermission {
    pub assignment: AssignmentId,
    pub permission: PermissionId,
    pub answer: Consent,
}

impl Consent {
    pub const fn label(self) -> &'static str {
        match self {
            Self::AllowOnce => "Allow once",
            Self::AllowForRun => "Allow for this run",
            Self::Refuse => "Refuse",
        }
    }
}

impl Permission {
    /// "to run this command".
    pub fn purpose(&self) -> String {
        match self.tool.as_str() {
            "execute" => "to run this command".into(),
            "other" => "to use this tool".into(),
            tool => format!("to use this tool ({tool})"),
        }
    }

    /// As Markdown.
    pub fn question(&self, agent: &str) -> String {
        format!("{agent} asks {}:\n\n{}", self.purpose(), code_block(&self.command))
    }
}

impl Assignment {
    pub fn open_permission(&self) -> Option<&Permission> {
        self.permission.as_ref().filter(|it| it.answer.is_none())
    }

    /// Gives the request, unless it was made before.
    pub fn ask_permission(&mut self, asked: &AskPermission, now: Timestamp) -> Result<Option<Permission>, Refusal> {
        self.check_under_way()?;
        if self.permission.as_ref().is_some_and(|it| it.id == asked.permission) {
            return Ok(None);
        }
        let command = limits::short_prose("command", &asked.command, COMMAND_BYTES)?;
        self.permission = Some(Permission {
            id: asked.permission,
            tool: visible(&limits::line("tool", &asked.tool, limits::NAME_CHARS)?),
            command: visible(&limits::required_prose("command", &command)?),
            asked_at: now,
            seconds_left: self.limit_ends(now).map_or(0, |end| end.duration_since(now).as_secs()),
            answer: None,
            by: None,
        });
        self.deadline = None;
        Ok(self.permission.clone())
    }

    /// False if it has this answer already.
    pub fn answer_permission(
        &mut self,
        given: &AnswerPermission,
        by: Option<Principal>,
        now: Timestamp,
    ) -> Result<bool, Refusal> {
        let (end, is_active) = (self.limit_ends(now), self.status.is_active());
        let too_late = |why: String| Err(Refusal::new(Code::AlreadyDecided, why));
        match self.permission.as_mut().filter(|it| it.id == given.permission) {
            Some(Permission { answer: Some(answer), .. }) if *answer == given.answer => Ok(false),
            Some(Permission { answer: Some(answer), by, .. }) => too_late(format!(
                "{} has answered already: {}.",
                by.as_ref().map_or("Baton", |by| &by.name),
                answer.label()
            )),
            Some(open) => {
                (open.answer, open.by, self.deadline) = (Some(given.answer), by, end);
                open.command = limits::clipped(&open.command, limits::TITLE_CHARS);
                self.limits.outage_seconds += now.duration_since(open.asked_at).as_secs().max(0);
                Ok(true)
            }
            None if is_active => {
                too_late(format!("{} no longer waits for that. Look at what it asks now.", self.agent))
            }
            None => too_late("Its run has ended.".into()),
        }
    }

    /// When its limit would run out, if it ran from now on.
    pub(crate) fn limit_ends(&self, now: Timestamp) -> Option<Timestamp> {
        self.open_permission().map(|open| now + SignedDuration::from_secs(open.seconds_left)).or(self.deadline)
    }

    pub(crate) fn end_limit_at(&mut self, end: Option<Timestamp>, now: Timestamp) {
        match self.permission.as_mut().filter(|it| it.answer.is_none()) {
            Some(open) => open.seconds_left = end.map_or(0, |end| end.duration_since(now).as_secs()),
            None => self.deadline = end,
        }
    }
}
