//! Starting a plan, steering it, and giving its steps their turns.

use baton_domain::assignments::{Trigger, Wait};
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::channels::ChannelTag;
use baton_domain::ids::{PlanId, PrincipalId, ProjectId, TicketId};
use baton_domain::inbox::InboxKind;
use baton_domain::plans::{
    EditPlan, Plan, PlanPatch, PlanStatus, PlanSubject, RunPlan, SteerPlan, Steering, USUAL_PARALLEL,
};
use baton_domain::{Code, Refusal};

use super::Subject;
use crate::assignments::Work;
use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::inbox::NewInboxItem;
use crate::secrets::new_id;
use crate::{Error, Result};

fn entry(kind: EventKind, plan: &Plan) -> Entry {
    let channel = plan.ticket.as_ref().map(ChannelTag::from);
    Entry::anywhere(kind, channel.as_ref(), plan.name()).or_project(plan.project.as_ref().map(|project| project.id))
}

impl Handle for RunPlan {
    async fn handle(self, writer: &mut Writer) -> Result<Plan> {
        let subject = writer.subject(&PlanSubject { ticket: self.ticket, project: self.project }).await?;
        if writer.live_plan(subject).await?.is_some() {
            return Err(Refusal::new(Code::AlreadyExists, "It has a plan already. Stop that, or let it finish.").into());
        }
        let preview = writer.preview_plan(subject).await?;
        preview.check_runnable(self.preview.as_deref())?;

        let (id, workspace): (PlanId, _) = (new_id(), writer.workspace);
        let row = columns! {
            id: id,
            workspace_id: workspace,
            status: PlanStatus::Running,
            started_by: writer.principal(&"me".into()).await?.id,
            max_parallel: USUAL_PARALLEL,
            created_at: writer.now,
        };
        let row = row.and(match subject {
            Subject::Ticket(ticket) => columns! { ticket_id: ticket },
            Subject::Project(project) => columns! { project_id: project },
        });
        writer.db.execute(row.insert_into("plans")).await?;
        let mut plan = writer.plan(id).await?;
        PlanPatch { max_parallel: self.max_parallel, budget_cents: Some(self.budget_cents) }.apply(&mut plan)?;
        writer.store_plan(&plan).await?;
        let terms =
            [Change::added(Field::MaxParallel, plan.max_parallel), Change::added(Field::Budget, self.budget_cents)];
        writer.record(entry(EventKind::PlanStarted, &plan).changes(terms)).await?;

        let rows = preview.steps.iter().enumerate().map(|(position, step)| {
            columns! { workspace_id: workspace, plan_id: id, position: position, ticket_id: step.ticket.id }
        });
        writer.db.insert_all("plan_steps", rows.collect(), "").await?;
        for step in &preview.steps {
            // The guards are asked again at its turn. A step whose budget is spent then goes to a person, and holds up no other.
            writer.queue_step(id, step.ticket.id, step.agent.id, true).await?;
        }
        writer.plan_now(id).await
    }
}

impl Handle for SteerPlan {
    async fn handle(self, writer: &mut Writer) -> Result<Plan> {
        let mut plan = writer.plan_to_change(self.plan).await?;
        if let Some(status) = plan.steered(self.steering, &writer.actor)? {
            writer.enter(&mut plan, status, None).await?;
            if self.steering == Steering::Resume {
                for run in plan.interrupted() {
                    if let Some((ticket, agent)) = run.ticket_id.zip(writer.worker(run.agent_id).await?) {
                        // One that is refused stays with its person, and holds up no other.
                        Error::unless_refused(writer.queue_step(plan.id, ticket, agent.id, false).await)?;
                        writer.record_refusal(Some(run.id)).await?;
                    }
                }
            }
        }
        writer.plan_now(plan.id).await
    }
}

impl Handle for EditPlan {
    async fn handle(self, writer: &mut Writer) -> Result<Plan> {
        let before = writer.plan_to_change(self.plan).await?;
        let mut after = before.clone();
        self.patch.apply(&mut after)?;
        let budget = Change::between(Field::Budget, &before.meter.budget_cents, &after.meter.budget_cents);
        let parallel = Change::between(Field::MaxParallel, &before.max_parallel, &after.max_parallel);
        if budget.is_some() && after.status == PlanStatus::Running {
            writer.rebudget(after.id.into(), after.meter.budget_cents).await?;
        }
        if after != before {
            writer.store_plan(&after).await?;
            writer.record(entry(EventKind::PlanUpdated, &after).changes(parallel.into_iter().chain(budget))).await?;
        }
        writer.plan_now(after.id).await
    }
}

impl Writer {
    async fn plan_to_change(&mut self, id: PlanId) -> Result<Plan> {
        let (seen, whole) = (self.plan(id).await?, self.seeing_all().plan(id).await?);
        seen.check_is_all_of(&whole, &self.actor)?;
        Ok(seen)
    }

    /// As the command leaves it.
    async fn plan_now(&mut self, id: PlanId) -> Result<Plan> {
        self.see_work_through().await?;
        self.plan(id).await
    }

    async fn live_plan(&mut self, subject: Subject) -> Result<Option<Plan>> {
        Ok(self
            .plans_where(sql!("? AND plans.status IN ?", subject.condition(), PlanStatus::LIVE.as_slice()))
            .await?
            .pop())
    }

    /// Any work on a step is its plan's, whoever gives it.
    pub async fn live_plans_with(&mut self, step: Option<TicketId>) -> Result<Vec<PlanId>> {
        let Some(step) = step else { return Ok(Vec::new()) };
        let query = sql!(
            "SELECT plan_id FROM @plan_steps[by_ticket] CROSS JOIN @plans
             WHERE plan_steps.ticket_id = ? AND plans.id = plan_id AND status IN ?",
            step,
            PlanStatus::LIVE.as_slice()
        );
        self.seeing_all().db.all(query).await
    }

    async fn queue_step(
        &mut self,
        plan: PlanId,
        ticket: TicketId,
        agent: PrincipalId,
        over_budget: bool,
    ) -> Result<()> {
        let (ticket, agent) = (self.ticket(&ticket.into()).await?, self.agent(&agent.into()).await?);
        let cleared = self.clear_in(&(&ticket).into(), agent, over_budget).await?;
        let work =
            Work { wait: Some(Wait::in_plan(Some(plan))), ..Work::on_ticket(&ticket, Trigger::Plan, &self.actor) };
        self.start(cleared, work).await.map(drop)
    }

    /// Baton must be the actor.
    pub async fn move_plan_on(&mut self, id: PlanId) -> Result<()> {
        let mut plan = self.plan(id).await?;
        if plan.status.is_live() && plan.is_complete() {
            // The count is its starter's. Others who read the event may not see every step.
            self.enter(&mut plan, PlanStatus::Finished, None).await?;
            let news = NewInboxItem::on_plan(
                InboxKind::Outcome,
                &plan,
                &format!("The plan has finished. {}", plan.progress()),
            );
            return self.notify(plan.started_by.id, news).await;
        }
        if plan.status != PlanStatus::Running {
            return Ok(());
        }
        if let Some(why) = plan.want_of_money() {
            self.enter(&mut plan, PlanStatus::Paused, Some(why.clone())).await?;
            return self.ask_starter(InboxKind::BudgetStop, &plan, &why).await;
        }
        let tickets: Vec<_> = plan.steps.iter().map(|step| step.ticket.id).collect();
        let mut active = self.active_on_each(&tickets).await?;
        let mut room = plan.room(&active);
        active.sort_by_key(|run| tickets.iter().position(|&it| Some(it) == run.ticket_id));
        for run in active.into_iter().filter(|run| plan.is_next_up(run)).collect::<Vec<_>>() {
            if room > 0 && self.start_if_ready(run, true).await? {
                room -= 1;
            }
        }
        Ok(())
    }

    /// One of its steps has waited a day. Baton must be the actor.
    pub async fn ask_if_paused(&mut self, id: PlanId) -> Result<()> {
        let is_forgotten = sql!(
            "@plans WHERE id = ? AND status = ? AND NOT EXISTS (SELECT 1 FROM @inbox[by_subject] WHERE about_id = ? AND decision = 1)",
            id,
            PlanStatus::Paused,
            id
        );
        if !self.db.exists(is_forgotten).await? {
            return Ok(());
        }
        let plan = self.plan(id).await?;
        let why = plan.want_of_money().unwrap_or_else(|| "The plan is still paused. Resume it, or stop it.".into());
        self.ask_starter(InboxKind::Stalled, &plan, &why).await
    }

    async fn ask_starter(&mut self, kind: InboxKind, plan: &Plan, text: &str) -> Result<()> {
        let news = NewInboxItem::on_plan(kind, plan, text);
        let person = match self.decider(Some(&plan.started_by)).await? {
            Some(starter) => starter,
            None => self.coordinator().await?,
        };
        self.ask_person(&person, news).await.map(drop)
    }

    /// The project is being deleted, and its page with it.
    pub async fn stop_plan_of(&mut self, project: ProjectId) -> Result<()> {
        let Some(mut plan) = self.live_plan(Subject::Project(project)).await? else { return Ok(()) };
        self.enter(&mut plan, PlanStatus::Stopped, Some("Its project was deleted.".into())).await
    }

    async fn enter(&mut self, plan: &mut Plan, status: PlanStatus, why: Option<String>) -> Result<()> {
        (plan.status, plan.finished_at) = (status, (!status.is_live()).then_some(self.now));
        self.store_plan(plan).await?;
        let kind = match status {
            PlanStatus::Running => EventKind::PlanResumed,
            PlanStatus::Paused => EventKind::PlanPaused,
            PlanStatus::Stopped => EventKind::PlanStopped,
            PlanStatus::Finished => EventKind::PlanFinished,
        };
        self.record(entry(kind, plan).note(why)).await?;
        self.settle(plan.id, &[InboxKind::BudgetStop, InboxKind::Stalled]).await?;
        if status == PlanStatus::Paused {
            self.wait_longer_for(plan.id.into()).await?;
        }
        if status == PlanStatus::Stopped {
            let mut writer = self.seeing_all();
            let (work, reason) =
                (writer.active_under(plan.id.into()).await?, format!("{} stopped the plan.", writer.actor.name()));
            writer.cancel_each(work, &reason).await?;
        }
        Ok(())
    }

    async fn store_plan(&mut self, plan: &Plan) -> Result<()> {
        self.trace.plans.insert(plan.id);
        let state = columns! {
            status: plan.status,
            max_parallel: plan.max_parallel,
            budget_cents: plan.meter.budget_cents,
            finished_at: plan.finished_at,
        };
        self.db.execute(sql!("UPDATE plans SET ? WHERE id = ?", state.assignments(), plan.id)).await.map(drop)
    }
}
