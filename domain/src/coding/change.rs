//! The commit that a run has left, its check, and its way into the base branch.

use serde::{Deserialize, Serialize};

use crate::assignments::Assignment;
use crate::ids::AssignmentId;
use crate::members::{Actor, Principal, PrincipalKind};
use crate::tickets::{Status, Ticket};
use crate::{Code, Refusal, limits};

pub const CHECK_OUTPUT_BYTES: usize = 8 * 1024;

/// The runner's own run of a command, whatever the agent says of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Check {
    pub command: String,
    pub passed: bool,
    /// How often it has been run.
    pub tries: u32,
    /// The end of what it printed the last time.
    pub output: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Branch {
    pub name: String,
    /// The branch that it is to be merged into.
    pub base: String,
    pub commit: String,
    /// `host/owner/repo`, if it was pushed there.
    pub repository: Option<String>,
    pub files: u32,
    pub additions: u32,
    pub deletions: u32,
}

vocabulary! {
    pub enum Landing("state of a change") {
        Proposed = "proposed",
        /// It waits to be merged, by its runner or on its forge.
        Approved = "approved",
        /// Nothing more happens to it until it is approved again.
        Shelved = "shelved",
        Merged = "merged",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CodeChange {
    pub branch: Branch,
    pub landing: Landing,
    pub approved_by: Option<Principal>,
    pub pull_request: Option<String>,
    /// Why it was shelved.
    pub obstacle: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportCheck {
    pub assignment: AssignmentId,
    pub check: Check,
}

/// It follows the diff, and closes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportBranch {
    pub assignment: AssignmentId,
    pub branch: Branch,
}

/// What a runner is asked to merge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MergeOrder {
    pub assignment_id: AssignmentId,
    pub branch: String,
    pub base: String,
    pub commit: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum MergeOutcome {
    Merged,
    /// For the agent to resolve.
    Conflict {
        files: Vec<String>,
    },
    /// For a person to clear.
    Blocked {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportMerge {
    pub assignment: AssignmentId,
    pub outcome: MergeOutcome,
}

impl Check {
    pub fn checked(self) -> Result<Self, Refusal> {
        let command = limits::short_prose("check's command", &self.command, CHECK_OUTPUT_BYTES)?;
        Ok(Self { command, output: limits::short_prose("check's output", &self.output, CHECK_OUTPUT_BYTES)?, ..self })
    }
}

impl Branch {
    pub fn short_commit(&self) -> &str {
        self.commit.get(..8).unwrap_or(&self.commit)
    }

    fn check(&self) -> Result<(), Refusal> {
        for name in self.repository.iter().chain([&self.name, &self.base]) {
            limits::line("name of a branch or a repository", name, limits::TITLE_CHARS)?;
        }
        check_commit(&self.commit)
    }
}

pub fn check_commit(commit: &str) -> Result<(), Refusal> {
    match matches!(commit.len(), 40 | 64) && commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        true => Ok(()),
        false => Err(Refusal::invalid("A commit is named by its whole hash.")),
    }
}

impl CodeChange {
    pub fn is_unmerged(&self) -> bool {
        self.branch.files > 0 && self.landing != Landing::Merged
    }

    pub fn wants_pull_request(&self) -> bool {
        let is_live = matches!(self.landing, Landing::Proposed | Landing::Approved);
        is_live && self.branch.files > 0 && self.branch.repository.is_some() && self.pull_request.is_none()
    }

    /// `seen` is the commit that the reviewer was shown.
    pub fn check_seen(&self, seen: Option<&str>) -> Result<(), Refusal> {
        match seen.is_some_and(|seen| seen != self.branch.commit) {
            true => Err(Refusal::new(
                Code::VersionConflict,
                format!("The work is at commit {} now. Read its changes again.", self.branch.short_commit()),
            )),
            false => Ok(()),
        }
    }

    pub fn approve(&mut self, by: Option<Principal>) {
        (self.landing, self.approved_by, self.obstacle) = (Landing::Approved, by, None);
    }

    pub fn shelve(&mut self, obstacle: Option<&str>) {
        (self.landing, self.approved_by) = (Landing::Shelved, None);
        self.obstacle = obstacle.map(|why| limits::clipped(why, limits::SUMMARY_CHARS));
    }

    /// An approval lasts while its ticket is in review, and a closed ticket gets no pull request.
    pub fn follow(&mut self, ticket: &Ticket) {
        if ticket.status.is_terminal() || ticket.deleted_at.is_some() {
            self.shelve(None);
        } else if ticket.status != Status::InReview && self.landing == Landing::Approved {
            (self.landing, self.approved_by) = (Landing::Proposed, None);
        }
    }

    /// What its agent is told when it cannot be merged.
    pub fn conflict(&self, files: &[String]) -> String {
        let files = super::code_block(&limits::clipped(&files.join("\n"), limits::SUMMARY_CHARS));
        format!(
            "The work was approved, but it conflicts with {}. Resolve the conflicts in:\n\n{files}",
            self.branch.base
        )
    }
}

impl Assignment {
    /// Refuses what only a runner can vouch for, from the agent that it runs.
    pub fn check_runner(&self, actor: &Actor) -> Result<(), Refusal> {
        actor.check_own_token()?;
        self.check_under_way()?;
        match self.change {
            Some(_) => Err(Refusal::new(Code::AlreadyExists, "This run has reported its commit already.")),
            None => Ok(()),
        }
    }

    /// A runner that supervises its agent has things to do between the agent's last word and the run's end.
    pub fn check_finisher(&self, actor: &Actor) -> Result<(), Refusal> {
        match self.supervised && actor.check_own_token().is_err() {
            true => Err(Refusal::forbidden(
                "Your runner completes this assignment. End your turn with your result as your last message.",
            )),
            false => Ok(()),
        }
    }

    pub fn take_branch(&mut self, branch: Branch) -> Result<(), Refusal> {
        branch.check()?;
        self.change = Some(CodeChange {
            branch,
            landing: Landing::Proposed,
            approved_by: None,
            pull_request: None,
            obstacle: None,
        });
        Ok(())
    }

    /// Whether a runner or a forge has yet to act on its change.
    pub fn is_landing(&self) -> bool {
        let waits = |change: &CodeChange| change.landing == Landing::Approved || change.wants_pull_request();
        self.ticket_id.is_some() && self.achievement().is_some() && self.change.as_ref().is_some_and(waits)
    }

    pub fn merge_order(&self) -> Option<MergeOrder> {
        let change =
            self.change.as_ref().filter(|it| it.landing == Landing::Approved && it.branch.repository.is_none())?;
        let Branch { name, base, commit, .. } = change.branch.clone();
        Some(MergeOrder { assignment_id: self.id, branch: name, base, commit })
    }
}

/// Among a ticket's runs, newest first, the one whose change stands for the ticket.
pub fn latest_change(runs: &[Assignment]) -> Option<(&Assignment, &CodeChange)> {
    runs.iter().filter(|run| run.achievement().is_some()).find_map(|run| Some((run, run.change.as_ref()?)))
}

pub fn unmerged_change(runs: &[Assignment]) -> Option<(&Assignment, &CodeChange)> {
    latest_change(runs).filter(|(_, change)| change.is_unmerged())
}

/// To have given the work is not enough to have it merged, or two agents could change the base with nobody's leave.
pub fn check_merger(actor: &Actor, is_appointed_reviewer: bool) -> Result<(), Refusal> {
    match actor.is_human()
        || is_appointed_reviewer && actor.principal().is_some_and(|it| it.kind == PrincipalKind::Agent)
    {
        true => Ok(()),
        false => Err(Refusal::forbidden(
            "Code is approved by a person, or by a reviewer whom a person added. One has been asked.",
        )),
    }
}

/// An agent does not call a ticket done while its code is on a branch: what waits for it would start without that.
pub fn check_landed(ticket: &Ticket, runs: &[Assignment]) -> Result<(), Refusal> {
    let obstacle = match unmerged_change(runs) {
        _ if runs.iter().any(|run| run.supervised && run.status.is_active()) => {
            "Its runner has yet to report the work. End your turn"
        }
        Some(_) => "Its code is not merged. Approving it in review merges it",
        None => return Ok(()),
    };
    Err(Refusal::forbidden(format!("{} is not done yet. {obstacle}.", ticket.key)))
}
