//! Starts work when its ticket is ready, and asks a person about what will not clear by itself.
//!
//! An assignment is looked at again when a command touches one of its causes, and once a day in any case.

use std::collections::BTreeMap;

use baton_domain::assignments::{Assignment, Awaited, StartNow, Wait};
use baton_domain::audit::EventKind;
use baton_domain::delegation::Proposal;
use baton_domain::ids::AssignmentId;
use baton_domain::inbox::{InboxItem, InboxKind};
use baton_domain::plans::PlanStatus;
use baton_domain::scope::HIDDEN_TICKET;
use uuid::Uuid;

use super::obstacles::{Cause, Obstacles};
use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::inbox::NewInboxItem;
use crate::{Error, Result};

impl Handle for StartNow {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let run = writer.assignment(self.assignment).await?;
        run.check_starter(&writer.actor)?;
        writer.start_early(run, self.over_budget).await
    }
}

impl Writer {
    /// False if there was nothing to look at. It must see everything.
    pub async fn move_waiting_work_on(&mut self) -> Result<bool> {
        let stirred = Vec::from_iter(std::mem::take(&mut self.trace.stirred));
        if !stirred.is_empty() {
            let stirred = self.db.dialect().ids(&stirred);
            let query = sql!(
                "SELECT assignment_id, ? FROM ? it CROSS JOIN @awaited[by_cause] WHERE cause_id = column1
                 UNION SELECT plan_id, ? FROM ? it CROSS JOIN @plan_steps[by_ticket] CROSS JOIN @plans
                 WHERE plan_steps.ticket_id = column1 AND plans.id = plan_id AND status IN ?",
                false,
                stirred,
                true,
                stirred,
                PlanStatus::LIVE.as_slice()
            );
            for (id, is_plan) in self.db.all::<(Uuid, bool)>(query).await? {
                _ = if is_plan { self.trace.plans.insert(id.into()) } else { self.trace.waiting.insert(id.into()) };
            }
        }
        let any = !self.trace.waiting.is_empty() || !self.trace.plans.is_empty();
        let mut baton = self.as_baton();
        while let Some(run) = baton.trace.waiting.pop_first() {
            baton.reconsider(run).await?;
        }
        while let Some(plan) = baton.trace.plans.pop_first() {
            baton.move_plan_on(plan).await?;
        }
        Ok(any)
    }

    /// Baton must be the actor.
    pub(super) async fn reconsider(&mut self, id: AssignmentId) -> Result<()> {
        let run = self.assignment(id).await?;
        match run.wait().map(|wait| wait.plan) {
            Some(None) => self.start_if_ready(run, true).await.map(drop),
            Some(Some(plan)) => {
                self.trace.plans.insert(plan);
                self.start_if_ready(run, false).await.map(drop)
            }
            None => Ok(()),
        }
    }

    /// Starts it if it has its turn and nothing is in its way, or else brings its wait up to date. Says which.
    pub async fn start_if_ready(&mut self, mut run: Assignment, has_turn: bool) -> Result<bool> {
        let (Some(before), Some(ticket)) = (run.wait().cloned(), run.ticket_id) else { return Ok(false) };
        let Obstacles { awaited, mut causes } = self.obstacles_of(run.id, ticket).await?;
        let mut refusal = before.refusal.clone().filter(|_| awaited.is_empty());
        if awaited.is_empty() && has_turn {
            refusal = self.guards_objection(&run).await?;
            if refusal.is_none() {
                return self.release_wait(run).await.map(|()| true);
            }
            if refusal != before.refusal {
                self.record_refusal(Some(run.id)).await?;
            }
            self.forget_refusal();
        }
        let mut question = refusal.as_ref().map(|why| (run.agent_id.into(), format!("It could not start. {why}")));
        let wider = refusal.iter().flat_map(|_| [self.workspace.into(), run.agent_id.into()]);
        causes.extend(wider.chain(before.plan.map(Uuid::from)).map(|id| (id, Cause::default())));
        if let Some((id, stuck)) = awaited.iter().find(|(_, it)| it.needs_a_person()) {
            let (home, own) =
                (self.private_home_of(Some((*id).into())).await?, self.private_home_of(Some(run.channel_id)).await?);
            let ticket = if home.is_none() || home == own { &stuck.ticket } else { HIDDEN_TICKET };
            question = Some(((*id).into(), Awaited { ticket: ticket.to_owned(), ..stuck.clone() }.trouble()));
        }
        self.keep_asked(&run, question).await?;
        self.store_causes(run.id, causes).await?;
        let wait = Wait { tickets: awaited.into_iter().map(|(_, it)| it).collect(), plan: before.plan, refusal };
        if wait != before {
            run.waits_for = Some(wait);
            self.store_assignment(&run).await?;
        }
        Ok(false)
    }

    /// The guards passed it when it was given, and the budgets may be spent since. A paused agent's queue just waits.
    async fn guards_objection(&mut self, run: &Assignment) -> Result<Option<String>> {
        if let Some(why) = self.ticket_of(run).await?.and_then(|ticket| run.lost_its_step(&ticket)) {
            return Ok(Some(why));
        }
        let (agent, policy) = (self.agent(&run.agent_id.into()).await?, self.policy().await?);
        if agent.is_paused(&policy) {
            return Ok(None);
        }
        match self.clear_again(run, Proposal::new(agent, run.chain.clone(), &run.channel)).await {
            Err(Error::Refused(refusal)) => Ok(Some(refusal.detail)),
            cleared => cleared.map(|_| None),
        }
    }

    /// On the actor's word. One that is not waiting stays as it is.
    pub(super) async fn start_early(&mut self, run: Assignment, over_budget: bool) -> Result<Assignment> {
        let id = run.id;
        if !run.is_waiting() {
            return Ok(run);
        }
        self.clear_more(&run, over_budget).await?;
        self.seeing_all().release_wait(run).await?;
        self.assignment(id).await
    }

    async fn release_wait(&mut self, mut run: Assignment) -> Result<()> {
        self.forget_wait(&run).await?;
        let contract = self.handoff_of(&run).await?.map(|handoff| handoff.contract);
        run.handoff = contract.as_ref().map(|contract| contract.terms(self.now)).or(run.handoff);
        run.end_wait(!self.turns_on(&run.channel, run.agent_id).await?.is_empty(), self.now);
        if let Some(contract) = contract {
            self.set_reminder(&contract, &run).await?;
        }
        self.store_assignment(&run).await?;
        self.record(Entry::on_assignment(EventKind::AssignmentReleased, &run)).await?;
        Box::pin(self.dispatch_queued(run.agent_id)).await
    }

    /// A person knows of the cause. All that waits for it is looked at again in a day.
    pub async fn wait_longer_for(&mut self, cause: Uuid) -> Result<()> {
        let (mut writer, waiting) =
            (self.seeing_all(), sql!("SELECT assignment_id FROM @awaited[by_cause] WHERE cause_id = ?", cause));
        for run in writer.db.all(waiting).await? {
            writer.wait_longer(run).await?;
        }
        Ok(())
    }

    /// It has started or ended.
    pub(super) async fn forget_wait(&mut self, run: &Assignment) -> Result<()> {
        self.keep_asked(run, None).await?;
        self.store_causes(run.id, BTreeMap::new()).await
    }

    /// Keeps the run's decision in step with its `question`, which has a cause. A person has one decision for each cause,
    /// however much waits for it, and when that is settled the next that waits is looked at.
    async fn keep_asked(&mut self, run: &Assignment, question: Option<(Uuid, String)>) -> Result<()> {
        let stalled = sql!(
            "SELECT record FROM @inbox[by_ticket] WHERE ticket_id = ? AND kind = ?",
            run.ticket_id,
            InboxKind::Stalled
        );
        let mut own: Vec<InboxItem> = self.db.records(stalled).await?;
        own.retain(|item| item.assignment_id == Some(run.id));
        if own.iter().any(|item| question.as_ref().is_some_and(|(_, text)| item.text == *text)) {
            return Ok(());
        }
        if !own.is_empty() {
            self.settle_items(&own.iter().map(|item| item.id).collect::<Vec<_>>()).await?;
            let causes = self.causes_of(run.id).await?;
            self.trace.stirred.extend(causes.into_keys());
        }
        let Some((cause, text)) = question else { return Ok(()) };
        let person = self.responsible_for(&run.chain).await?;
        let known = columns! { about_id: cause, kind: InboxKind::Stalled, recipient_id: person.id };
        if !self.db.exists(sql!("@inbox[by_subject] WHERE ?", known.conditions())).await? {
            self.ask_person(&person, NewInboxItem::on_assignment(InboxKind::Stalled, run, &text).about(cause)).await?;
        }
        Ok(())
    }

    async fn causes_of(&mut self, run: AssignmentId) -> Result<BTreeMap<Uuid, Cause>> {
        let query = sql!("SELECT cause_id, holds_up, blocks FROM @awaited WHERE assignment_id = ?", run);
        Ok(self
            .db
            .all(query)
            .await?
            .into_iter()
            .map(|(id, holds_up, blocks)| (id, Cause { holds_up, blocks }))
            .collect())
    }

    async fn store_causes(&mut self, run: AssignmentId, causes: BTreeMap<Uuid, Cause>) -> Result<()> {
        let workspace = self.workspace;
        self.db
            .execute(sql!("DELETE FROM awaited WHERE workspace_id = ? AND assignment_id = ?", workspace, run))
            .await?;
        let row = |(id, Cause { holds_up, blocks }): (Uuid, Cause)| {
            columns! { workspace_id: workspace, assignment_id: run, cause_id: id, holds_up: holds_up, blocks: blocks }
        };
        self.db.insert_all("awaited", causes.into_iter().map(row).collect(), "").await
    }
}
