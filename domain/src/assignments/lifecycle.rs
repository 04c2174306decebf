//! The steps of an assignment's life, and who may take each.

use jiff::{SignedDuration, Timestamp};

use super::AssignmentStatus::*;
use super::{Assignment, AssignmentStatus, Escalation, FollowUpState, Trigger, UNATTENDED, Update};
use crate::members::{Actor, Principal};
use crate::{Code, Refusal, limits};

/// How long work may stay queued before its responsible person hears of it.
const QUEUE_PATIENCE: SignedDuration = SignedDuration::from_hours(1);
/// Updates renew the run limit up to this long after the acknowledgement.
const LONGEST_RENEWAL: SignedDuration = SignedDuration::from_hours(8);
/// Several times the longest pause that the runner and the SDK make between two tries.
const TO_RECONNECT: SignedDuration = SignedDuration::from_secs(30);

/// Open on one assignment, so that it cannot bury an inbox.
const MOST_ESCALATIONS: usize = 20;

/// What a report of completion amounts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    Ends,
    /// It was reported before, in the same words.
    Repeat,
    /// The assignment has timed out or been cancelled. The report is refused, and its result kept.
    Late,
}

fn seconds(count: u32) -> SignedDuration {
    SignedDuration::from_secs(count.into())
}

impl Assignment {
    /// Starts the wait in its agent's queue.
    pub fn enqueue(&mut self, now: Timestamp) {
        self.deadline = Some(match &self.handoff {
            _ if self.is_waiting() => now + UNATTENDED,
            Some(terms) => terms.acknowledge_by,
            None => now + QUEUE_PATIENCE,
        });
    }

    /// Whether its deadline only tells a person, and does not end it.
    pub fn may_wait(&self) -> bool {
        self.status == Queued && self.handoff.is_none() || self.is_waiting()
    }

    /// What a person is told of it, when the agent's queue holds this many `others`.
    pub fn waiting_notice(&self, others: i64) -> String {
        let rest = if others > 0 { format!(" Its queue holds {others} more.") } else { String::new() };
        format!("{} has not taken this up in an hour.{rest}", self.agent)
    }

    /// Gives back the time since `outage` began, in which no server could have heard from its agent, and leaves it time
    /// to connect again. False if it has lost none.
    pub fn make_up_for(&mut self, outage: Timestamp, now: Timestamp) -> bool {
        let Some(deadline) = self.deadline.filter(|&deadline| deadline > outage && !self.may_wait()) else {
            return false;
        };
        let began = self.accepted_at.or(self.dispatched_at).unwrap_or(self.created_at);
        let lost = now.duration_since(outage.max(began));
        let later = |limit: Timestamp| (limit + lost).max(now + TO_RECONNECT);
        self.deadline = Some(later(deadline));
        match &mut self.handoff {
            _ if self.accepted_at.is_some() => self.limits.outage_seconds += lost.as_secs().max(0),
            Some(terms) => terms.acknowledge_by = later(terms.acknowledge_by),
            None => {}
        }
        true
    }

    pub fn dispatch(&mut self, now: Timestamp) {
        self.status = Dispatched;
        self.dispatched_at = Some(now);
        self.move_follow_ups(FollowUpState::Waiting, FollowUpState::Briefed);
        let own = now + seconds(self.limits.ack_timeout_seconds);
        self.deadline = Some(self.handoff.as_ref().map_or(own, |terms| terms.acknowledge_by));
    }

    /// Whether it has been acknowledged already, so that doing so again is a harmless success.
    pub fn is_acknowledged(&self) -> Result<bool, Refusal> {
        match self.status {
            Queued | Dispatched => Ok(false),
            Accepted | Running | Completed | Failed if self.accepted_at.is_some() => Ok(true),
            _ => Err(self.ended()),
        }
    }

    /// Whether it may leave the queue beside its agent's other active work on the same ticket. A claim is made by
    /// whatever is at work already.
    pub fn check_turn(&self, others: &[Self]) -> Result<(), Refusal> {
        self.check_wait_is_over()?;
        if self.trigger == Trigger::Claim || others.iter().all(|other| other.status == Queued) {
            return Ok(());
        }
        let detail = format!("{} has other work on {}. Finish that first.", self.agent, self.channel);
        Err(Refusal::new(Code::AgentBusy, detail))
    }

    pub fn accept(&mut self, now: Timestamp) {
        if self.status == Queued {
            self.move_follow_ups(FollowUpState::Waiting, FollowUpState::Briefed);
        }
        self.move_follow_ups(FollowUpState::Briefed, FollowUpState::Delivered);
        (self.status, self.held) = (Accepted, false);
        self.accepted_at = Some(now);
        self.start_run_limit(now);
    }

    /// A handoff's deadline has moved.
    pub fn set_due(&mut self, due: Timestamp, now: Timestamp) {
        self.handoff.iter_mut().for_each(|terms| terms.due = due);
        if self.status.is_under_way() {
            self.start_run_limit(now);
        }
    }

    fn start_run_limit(&mut self, now: Timestamp) {
        let from = self.handoff.as_ref().map_or(now, |terms| terms.due.max(now));
        self.end_limit_at(Some(from + seconds(self.limits.run_timeout_seconds)), now);
    }

    pub fn progress(&mut self, message: String, now: Timestamp) -> Result<(), Refusal> {
        self.check_under_way()?;
        self.status = Running;
        self.last_update = Some(Update { message, at: now });
        if self.limits.renew_on_progress && self.handoff.is_none() {
            let cap = self.accepted_at.unwrap_or(now)
                + LONGEST_RENEWAL
                + SignedDuration::from_secs(self.limits.outage_seconds);
            let renewed = cap.min(now + seconds(self.limits.run_timeout_seconds));
            self.end_limit_at(self.limit_ends(now).max(Some(renewed)), now);
        }
        Ok(())
    }

    pub fn extend(&mut self, by_seconds: u32, now: Timestamp) -> Result<(), Refusal> {
        self.check_active()?;
        if self.status == Queued {
            return Err(Refusal::new(Code::NotAcknowledged, "It is still queued, so no limit is running yet."));
        }
        limits::time_limit("seconds", Some(by_seconds))?;
        let (end, latest) = (self.limit_ends(now), now + seconds(limits::LONGEST_SECONDS));
        self.end_limit_at(end.max(Some(latest.min(end.unwrap_or(now).max(now) + seconds(by_seconds)))), now);
        Ok(())
    }

    /// False if one with this reason is open already.
    pub fn escalate(&mut self, reason: String, by: Option<Principal>, now: Timestamp) -> Result<bool, Refusal> {
        self.check_under_way()?;
        if self.escalations().any(|open| open.reason == reason) {
            return Ok(false);
        }
        if self.escalations().count() >= MOST_ESCALATIONS {
            let detail =
                format!("{MOST_ESCALATIONS} escalations are open here already. Wait for a person, or post a message.");
            return Err(Refusal::over_limit(detail));
        }
        self.earlier_escalations.extend(self.escalation.replace(Escalation { reason, by, at: now }));
        Ok(true)
    }

    /// Resolves the escalation with this reason or, with none, all. Gives those that it resolved.
    pub fn resolve(&mut self, reason: Option<&str>) -> Vec<Escalation> {
        let open = &mut self.earlier_escalations;
        open.extend(self.escalation.take());
        let resolved = open.extract_if(.., |it| reason.is_none_or(|reason| it.reason == reason)).collect();
        self.escalation = open.pop();
        resolved
    }

    /// Takes back work that was sent and not acknowledged.
    pub fn requeue(&mut self, now: Timestamp) {
        (self.status, self.dispatched_at) = (Queued, None);
        self.enqueue(now);
    }

    pub fn judge_completion(&self, status: AssignmentStatus, summary: &str) -> Result<Completion, Refusal> {
        match self.status {
            Cancelled | TimedOut => Ok(Completion::Late),
            ended if ended == status && self.result.as_deref() == Some(summary) => Ok(Completion::Repeat),
            _ => self.check_under_way().map(|()| Completion::Ends),
        }
    }

    pub fn end(&mut self, status: AssignmentStatus, result: String, now: Timestamp) {
        (self.status, self.result, self.finished_at, self.deadline) = (status, Some(result), Some(now), None);
        self.permission.take_if(|it| it.answer.is_none());
    }

    /// Why it times out, if it does so now.
    pub fn time_out_reason(&self) -> String {
        match self.status {
            Queued | Dispatched if self.handoff.is_some() => "The handoff was not acknowledged in time.".into(),
            Dispatched => format!("It was not acknowledged within {}.", limits::span(self.limits.ack_timeout_seconds)),
            _ => "It was not finished in time.".into(),
        }
    }

    pub fn add_usage(&mut self, cost_cents: Option<i64>, tokens: Option<i64>) -> Result<(), Refusal> {
        if cost_cents.or(tokens).is_none() {
            return Err(Refusal::invalid("A usage report needs `cost_cents`, `tokens` or both."));
        }
        let cost_cents = cost_cents.filter(|&cents| cents != 0 || tokens.unwrap_or(0) == 0);
        for (name, more, total) in
            [("cost_cents", cost_cents, &mut self.cost_cents), ("tokens", tokens, &mut self.tokens)]
        {
            if let Some(more) = more {
                *total = Some(total.unwrap_or(0).saturating_add(limits::amount(name, more)?));
            }
        }
        Ok(())
    }

    pub fn check_worker(&self, actor: &Actor) -> Result<(), Refusal> {
        if actor.id() == Some(self.agent_id) {
            return actor.check_reaches(self.id);
        }
        Err(Refusal::forbidden(format!("This assignment is {}'s. Only that agent can report on it.", self.agent)))
    }

    pub fn check_canceller(&self, actor: &Actor) -> Result<(), Refusal> {
        let giver =
            if self.trigger == Trigger::Claim { Some(self.agent_id) } else { self.chain.delegator().map(|it| it.id) };
        if actor.is_automation() && actor.id() != giver {
            return Err(Refusal::forbidden("Only a person, or the agent that delegated it, can cancel an assignment."));
        }
        self.check_active()
    }

    pub fn check_active(&self) -> Result<(), Refusal> {
        if self.status.is_active() { Ok(()) } else { Err(self.ended()) }
    }

    pub(crate) fn check_under_way(&self) -> Result<(), Refusal> {
        self.check_active()?;
        if !self.status.is_under_way() {
            let detail = format!("Assignment {} is {}. Its agent must acknowledge it first.", self.id, self.status);
            return Err(Refusal::new(Code::NotAcknowledged, detail));
        }
        Ok(())
    }

    /// The refusal of a write that comes after the end.
    pub fn ended(&self) -> Refusal {
        let why = self.result.as_deref().filter(|_| matches!(self.status, Cancelled | TimedOut)).unwrap_or_default();
        let detail = format!("Assignment {} has ended as `{}`. Stop working on it. {why:.500}", self.id, self.status);
        Refusal::new(Code::AssignmentFinished, detail.trim_end())
    }
}

/// Resolving what is resolved does nothing, and so would lose its note.
pub fn check_note_lands(note: Option<&str>, resolved: &[Escalation]) -> Result<(), Refusal> {
    match note.is_some() && resolved.is_empty() {
        true => Err(Refusal::new(
            Code::VersionConflict,
            "That escalation is resolved already. Post your note as a message.",
        )),
        false => Ok(()),
    }
}
