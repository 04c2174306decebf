//! Sending a handoff, and extending, reassigning or cancelling it.

use baton_domain::{
    Code, Refusal,
    assignments::{AssignmentStatus, TimerKind, Trigger},
    audit::{Change, EventKind, Field},
    delegation::Delegate,
    handoffs::{
        CancelHandoff, ExtendHandoff, Handoff, HandoffStatus, ReassignHandoff, SendHandoff, check_can_hand_off,
        parse_deadline,
    },
    inbox::InboxKind,
    limits,
    tickets::{SetStatus, Status, StatusChange},
};

use super::records::entry;
use crate::{Result, assignments::Work, command::Handle, command::Writer, random_secret, secrets::sha256, store::Json};

impl Handle for SendHandoff {
    async fn handle(self, writer: &mut Writer) -> Result<Handoff> {
        let request_hash = sha256(&serde_json::json!((writer.actor.id(), &self)).to_string());
        let namesake = writer.seeing_all().find_handoff(self.task_id.as_deref().unwrap_or_default()).await?;
        if let Some(first) = namesake {
            if writer
                .db
                .exists(sql!("@all_handoffs WHERE ticket_id = ? AND request_hash = ?", first.ticket_id, request_hash))
                .await?
            {
                return Ok(first);
            }
            let detail = format!(
                "Another handoff has the task_id {}. Choose a new one, or leave it out.",
                first.contract.task_id
            );
            return Err(Refusal::new(Code::AlreadyExists, detail).into());
        }
        let zone = writer.time_zone(self.time_zone.as_deref()).await?;
        let (request, existing) = match self.ticket.clone() {
            Some(ticket) => {
                let ticket = writer.ticket(&ticket).await?;
                (self.of_ticket(&ticket)?, Some(ticket))
            }
            None => (self, None),
        };
        let wait = request.when.wait(existing.is_some())?;
        let (agent, contract) = request.contract(&format!("task-{:.10}", random_secret()), writer.now, &zone)?;
        let fallback_agent = match &request.fallback_agent {
            Some(fallback) => Some(writer.agent(fallback).await?.principal()),
            None => None,
        };
        let (ticket, cleared) = match existing {
            Some(ticket) => {
                let (earlier, active) = (writer.handoff_on(ticket.id).await?, writer.active_on(ticket.id).await?);
                check_can_hand_off(&ticket, earlier.as_ref(), &active)?;
                let agent = writer.agent(agent).await?;
                let cleared = writer.clear_in(&(&ticket).into(), agent, request.over_budget).await?;
                (ticket, cleared)
            }
            None => {
                let delegate = Delegate {
                    description: Some(contract.task.clone()),
                    parent: request.parent.clone(),
                    priority: Some(contract.priority.into()),
                    budget_cents: request.budget_cents,
                    ..Delegate::to(agent.clone(), limits::headline(&contract.task))
                };
                writer.delegate(delegate).await?
            }
        };
        let work = Work {
            description: contract.task.clone(),
            handoff: Some(contract.terms(writer.now)),
            wait,
            ..Work::on_ticket(&ticket, Trigger::Handoff, &writer.actor)
        };
        let attempt = writer.start(cleared, work).await?;
        writer.set_reminder(&contract, &attempt).await?;

        let handoff = Handoff {
            contract,
            status: HandoffStatus::Pending,
            overdue: false,
            sender: writer.principal(&"me".into()).await?,
            sent_by_person: writer.actor.is_human(),
            sent_at: writer.now,
            agent: attempt.agent,
            assignment_id: attempt.id,
            attempts: 1,
            fallback_agent,
            ticket: ticket.key,
            ticket_id: ticket.id,
            receipt: None,
            rejections: Vec::new(),
            verified_by: None,
            closed_without_receipt: false,
            failure: None,
        };
        let row = columns! {
            ticket_id: ticket.id,
            workspace_id: writer.workspace,
            task_id: handoff.contract.task_id,
            request_hash: request_hash,
            record: Json(&handoff),
        };
        writer.db.execute(row.insert_into("handoffs")).await?;
        writer.set_timer(TimerKind::HandoffDeadline, ticket.id, Some(handoff.contract.deadline)).await?;
        let terms = [
            Change::added(Field::Deadline, handoff.contract.deadline),
            Change::added(Field::Content, handoff.contract.criteria_list()),
        ];
        writer.record(entry(EventKind::HandoffSent, &handoff).changes(terms)).await?;
        Ok(handoff)
    }
}

impl Handle for ExtendHandoff {
    async fn handle(self, writer: &mut Writer) -> Result<Handoff> {
        let mut handoff = writer.handoff(&self.task_id).await?;
        handoff.check_manager(&writer.actor)?;
        let mut writer = writer.seeing_all();
        let zone = writer.time_zone(self.time_zone.as_deref()).await?;
        let deadline = parse_deadline(&self.deadline, writer.now, &zone)?;
        handoff.check_extension(deadline, &zone)?;
        let change =
            Change::new(Field::Deadline, std::mem::replace(&mut handoff.contract.deadline, deadline), deadline);
        writer.store_handoff(&handoff).await?;
        writer.set_timer(TimerKind::HandoffDeadline, handoff.ticket_id, Some(deadline)).await?;
        writer.settle(handoff.ticket_id, &[InboxKind::Deadline]).await?;

        let mut attempt = writer.assignment(handoff.assignment_id).await?;
        attempt.set_due(deadline, writer.now);
        writer.store_assignment(&attempt).await?;
        writer.record(entry(EventKind::HandoffExtended, &handoff).changes([change])).await?;
        Ok(handoff)
    }
}

impl Handle for ReassignHandoff {
    async fn handle(self, writer: &mut Writer) -> Result<Handoff> {
        let (handoff, agent) = (writer.handoff(&self.task_id).await?, writer.agent(&self.agent).await?);
        handoff.check_manager(&writer.actor)?;
        let mut writer = writer.seeing_all();
        let attempt = writer.assignment(handoff.assignment_id).await?;
        attempt.check_active()?;
        if agent.id == attempt.agent_id {
            return Ok(handoff);
        }
        if !attempt.leaves_an_attempt() {
            return Err(
                Refusal::over_limit("This is the handoff's last attempt. Cancel it, and send a new one.").into()
            );
        }
        // The next attempt starts first, so that the end of this one is not taken for the handoff's.
        let (reason, mut as_ended) = (format!("Reassigned to {}.", agent.name), attempt.clone());
        as_ended.end(AssignmentStatus::Cancelled, reason.clone(), writer.now);
        writer.retry(&as_ended, agent, Trigger::Handoff).await?;
        // That has taken over its follow-ups.
        let attempt = writer.assignment(attempt.id).await?;
        writer.end(attempt, AssignmentStatus::Cancelled, reason).await?;
        writer.settle(handoff.ticket_id, &[InboxKind::Deadline]).await?;
        writer.handoff_now(&self.task_id).await
    }
}

impl Handle for CancelHandoff {
    async fn handle(self, writer: &mut Writer) -> Result<Handoff> {
        let handoff = writer.handoff(&self.task_id).await?;
        handoff.check_manager(&writer.actor)?;
        let mut writer = writer.seeing_all();
        let change = StatusChange { reason: self.reason, ..StatusChange::to(Status::Cancelled) };
        writer.perform(SetStatus { ticket: handoff.ticket_id.into(), change }).await?;
        writer.stop_work_on(handoff.ticket_id).await?;
        writer.handoff_now(&self.task_id).await
    }
}
