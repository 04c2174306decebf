//! What is said to an agent about work that it has already. It reaches that run or the next, or its author is told.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::width::json_width;
use super::{Assignment, AssignmentStatus, Escalation};
use crate::agents::Agent;
use crate::ids::{AssignmentId, FollowUpId};
use crate::members::{Actor, Principal, PrincipalKind};
use crate::tickets::{Status, Ticket};
use crate::{Refusal, limits};

/// A run keeps no more than a briefing can hold uncut. Those that it has taken make room, and stay on the timeline.
const MOST_FOLLOW_UPS: usize = 20;
const FOLLOW_UP_BYTES: usize = 16_000;
const QUESTION_CHARS: usize = 500;
/// For this long after a run has begun, its own task is taken for a request that was sent twice.
const REPEAT: SignedDuration = SignedDuration::from_mins(1);

vocabulary! {
    pub enum FollowUpKind("kind of follow-up") {
        /// A second dispatch, `/assign` or mention.
        Instruction = "instruction",
        /// To an escalation.
        Answer = "answer",
        /// What a review asks for.
        Changes = "changes",
    }
}

vocabulary! {
    pub enum FollowUpState("state of a follow-up") {
        /// The run may take it. If it does not, the next run has it.
        Waiting = "waiting",
        /// It is in the briefing, which the agent has yet to acknowledge.
        Briefed = "briefed",
        Delivered = "delivered",
        /// A later run has it, under the same id.
        PassedOn = "passed_on",
        /// The run ended without it and no other followed. Its author has been told.
        Undelivered = "undelivered",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FollowUp {
    pub id: FollowUpId,
    pub kind: FollowUpKind,
    pub text: String,
    /// What an answer is to.
    pub question: Option<String>,
    pub by: Option<Principal>,
    pub at: Timestamp,
    pub state: FollowUpState,
}

/// An agent's word that its run has these follow-ups, so that no next run is started for them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TakeFollowUps {
    pub assignment: AssignmentId,
    pub follow_ups: Vec<FollowUpId>,
}

impl FollowUp {
    pub fn new(id: FollowUpId, kind: FollowUpKind, text: String, by: &Actor, at: Timestamp) -> Self {
        Self { id, kind, text, question: None, by: by.principal.clone(), at, state: FollowUpState::Waiting }
    }

    #[must_use]
    pub fn answering(self, escalations: &[Escalation]) -> Self {
        let questions: Vec<_> = escalations.iter().map(|it| limits::clipped(&it.reason, QUESTION_CHARS)).collect();
        Self { question: Some(questions.join("\n")), ..self }
    }

    /// "Answer from Ada".
    pub fn heading(&self) -> String {
        let what = match self.kind {
            FollowUpKind::Instruction => "Follow-up from",
            FollowUpKind::Answer => "Answer from",
            FollowUpKind::Changes => "Changes requested by",
        };
        format!("{what} {}", self.by.as_ref().map_or("Baton", |by| &by.name))
    }

    /// Its text, under the question that it answers.
    pub fn in_words(&self) -> String {
        let quoted: String = self.question.iter().flat_map(|it| it.lines()).map(|line| format!("> {line}\n")).collect();
        format!("{quoted}\n{}", self.text).trim_start_matches('\n').to_owned()
    }

    fn person(&self) -> Option<&Principal> {
        self.by.as_ref().filter(|by| by.kind == PrincipalKind::Human)
    }

    fn is_on_its_way(&self) -> bool {
        matches!(self.state, FollowUpState::Waiting | FollowUpState::Briefed)
    }
}

fn fit(follow_ups: &[FollowUp]) -> bool {
    let width: usize = follow_ups.iter().map(|it| json_width(&it.in_words())).sum();
    follow_ups.len() <= MOST_FOLLOW_UPS && width <= FOLLOW_UP_BYTES
}

impl Assignment {
    /// Whether it has just been told this, or has yet to hear it, so that saying it again adds nothing.
    pub fn is_about_to_hear(&self, text: &str, now: Timestamp) -> bool {
        let is_fresh = self.accepted_at.is_none_or(|accepted| now < accepted + REPEAT);
        is_fresh && self.description.trim() == text.trim()
            || self.follow_ups.iter().any(|it| it.is_on_its_way() && it.text == text)
    }

    /// What any other agent has for it is work of its own, in that agent's chain and under that agent's budgets.
    pub fn takes_follow_ups_from(&self, actor: &Actor) -> bool {
        let is_a_persons = actor.principal().is_some_and(|by| by.kind == PrincipalKind::Human) && actor.run.is_none();
        actor.is_human() || is_a_persons || self.chain.delegator().is_some_and(|by| Some(by.id) == actor.id())
    }

    pub fn has_follow_ups_to_take(&self) -> bool {
        self.follow_ups.iter().any(FollowUp::is_on_its_way)
    }

    pub fn add_follow_up(&mut self, follow_up: FollowUp) -> Result<(), Refusal> {
        self.follow_ups.push(follow_up);
        while !fit(&self.follow_ups) {
            let is_spent = |it: &FollowUp| matches!(it.state, FollowUpState::Delivered | FollowUpState::PassedOn);
            let Some(oldest) = self.follow_ups.iter().position(is_spent) else {
                return Err(Refusal::over_limit(format!(
                    "At most {MOST_FOLLOW_UPS} follow-ups, of {FOLLOW_UP_BYTES} bytes in all, can wait for {}. \
                     Put a long text in the ticket or in a file, and point to it.",
                    self.agent
                )));
            };
            self.follow_ups.remove(oldest);
        }
        Ok(())
    }

    pub fn follow_ups_in(&self, state: FollowUpState) -> impl Iterator<Item = &FollowUp> {
        self.follow_ups.iter().filter(move |it| it.state == state)
    }

    /// Those that its briefing has. Once that has been sent it stays as it is, until the agent has acknowledged it.
    pub fn briefed_follow_ups(&self) -> impl Iterator<Item = &FollowUp> {
        let is_sent = self.status == AssignmentStatus::Dispatched;
        self.follow_ups.iter().filter(move |it| !is_sent || it.state == FollowUpState::Briefed)
    }

    pub(super) fn move_follow_ups(&mut self, from: FollowUpState, to: FollowUpState) {
        self.follow_ups.iter_mut().filter(|it| it.state == from).for_each(|it| it.state = to);
    }

    /// False if it had them all already.
    pub fn take_follow_ups(&mut self, ids: &[FollowUpId]) -> Result<bool, Refusal> {
        if let Some(unknown) = ids.iter().find(|&&id| self.follow_ups.iter().all(|it| it.id != id)) {
            return Err(Refusal::not_found("follow-up", unknown));
        }
        let is_new = |it: &FollowUp| it.state != FollowUpState::Delivered && ids.contains(&it.id);
        if !self.follow_ups.iter().any(is_new) {
            return Ok(false);
        }
        self.check_under_way()?;
        self.follow_ups.iter_mut().filter(|it| is_new(it)).for_each(|it| it.state = FollowUpState::Delivered);
        Ok(true)
    }

    /// Takes over what an ended run did not get and, if that run left the work undone, what it did get too. Words stay
    /// behind if `agent`, whose run this is, takes no work from their author.
    pub fn inherit_follow_ups(&mut self, ended: &mut Self, agent: &Agent) {
        let was_done = ended.status == AssignmentStatus::Completed;
        for theirs in &mut ended.follow_ups {
            let is_spent =
                theirs.state == FollowUpState::PassedOn || theirs.state == FollowUpState::Delivered && was_done;
            let is_welcome = theirs.person().is_none_or(|by| agent.check_takes_work_from(Some(by)).is_ok());
            if !is_spent && is_welcome {
                self.follow_ups.push(FollowUp { state: FollowUpState::Waiting, ..theirs.clone() });
                theirs.state = FollowUpState::PassedOn;
            }
        }
        self.follow_ups.sort_by_key(|it| it.at);
    }

    /// Whether its agent gets another run for what waits, now that it has ended. `ticket` is the status of its ticket.
    pub fn calls_for_next_run(&self, ticket: Option<Status>) -> bool {
        let was_heard_from = match self.status {
            AssignmentStatus::Completed => true,
            AssignmentStatus::Failed => self.handoff.is_none(),
            _ => false,
        };
        was_heard_from
            && !matches!(ticket, Some(Status::Failed | Status::Cancelled))
            && self.follow_ups_in(FollowUpState::Waiting).next().is_some()
    }

    /// No run follows it. Gives those that are left with nobody to take them.
    pub fn strand_follow_ups(&mut self) -> Vec<FollowUp> {
        let left = self.follow_ups.iter_mut().filter(|it| it.is_on_its_way());
        left.map(|it| {
            it.state = FollowUpState::Undelivered;
            it.clone()
        })
        .collect()
    }

    /// Whether it was completed without something that was said to it.
    pub fn is_stranded(&self) -> bool {
        self.status == AssignmentStatus::Completed && self.follow_ups_in(FollowUpState::Undelivered).next().is_some()
    }

    /// The people whose words another agent would be given with this work.
    pub fn follow_up_authors(&self) -> impl Iterator<Item = Principal> {
        self.follow_ups.iter().filter_map(FollowUp::person).cloned()
    }

    /// Whether `other`, in its channel, is where this work goes on.
    pub fn goes_on_in(&self, other: &Self) -> bool {
        let is_same_job = other.chain.root == self.chain.root && other.description == self.description;
        other.ticket_id == self.ticket_id
            && (is_same_job || self.ticket_id.is_some() && other.agent_id == self.agent_id)
    }

    /// A person who claims a ticket reads its timeline. Their own question, though, is from a program with their token.
    pub fn is_told_answers_to(&self, resolved: &[Escalation]) -> bool {
        let is_own = |it: &Escalation| it.by.as_ref().is_some_and(|by| by.id == self.agent_id);
        self.is_an_agents() || self.status.is_active() && resolved.iter().any(is_own)
    }

    /// Whether something said after its end can start the next run.
    pub fn check_can_go_on(&self, ticket: Option<&Ticket>) -> Result<(), Refusal> {
        let obstacle = match (ticket, &self.handoff) {
            (Some(ticket), _) if ticket.status.is_terminal() || ticket.deleted_at.is_some() => {
                format!("{} is closed. Reopen it first, or resolve this without an answer.", ticket.key)
            }
            (_, Some(terms)) => format!(
                "Handoff {} has no attempt under way. Say it when you reject its receipt or assign it again.",
                terms.task_id
            ),
            _ => return Ok(()),
        };
        Err(Refusal::invalid(format!("That would not reach {}. {obstacle}", self.agent)))
    }
}

/// An agent does not call a ticket finished while something that was said about it waits.
pub fn check_nothing_waits(active: &[Assignment]) -> Result<(), Refusal> {
    match active.iter().find(|run| run.has_follow_ups_to_take()) {
        Some(run) => Err(Refusal::invalid(format!(
            "A follow-up waits for {} on {}. Completing the assignment starts a run for it, and then moves the ticket.",
            run.agent, run.channel
        ))),
        None => Ok(()),
    }
}
