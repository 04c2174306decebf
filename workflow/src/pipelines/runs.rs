//! Starting, finding, retrying and cancelling runs.

use baton_domain::Refusal;
use baton_domain::assignments::{Chain, TimerKind};
use baton_domain::audit::{Change, Event, EventKind, Field};
use baton_domain::ids::RunId;
use baton_domain::inbox::InboxKind;
use baton_domain::members::{Actor, Role};
use baton_domain::page::{Page, Paging};
use baton_domain::pipelines::{CancelRun, Cause, Pipeline, RetryRun, Run, RunFilter, RunStatus, check_keeper};

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::secrets::new_id;
use crate::store::{Json, Sql};
use crate::{Baton, Result};

impl Baton {
    pub async fn pipeline_run(&self, actor: &Actor, id: RunId) -> Result<Run> {
        self.reader(actor).await?.run(id).await
    }

    /// Newest first.
    pub async fn pipeline_runs(&self, actor: &Actor, filter: &RunFilter, paging: &Paging) -> Result<Page<Run>> {
        let (mut reader, mut conditions, size) = (self.reader(actor).await?, sql!("TRUE"), paging.size()?);
        if let Some(pipeline) = filter.pipeline {
            conditions.and(sql!("pipeline_id = ?", pipeline));
        }
        if let Some(ticket) = &filter.ticket {
            let id = reader.ticket_even_in_trash(ticket).await?.id;
            conditions.and(sql!("ticket_id = ?", id));
        }
        if let Some(status) = filter.status {
            conditions.and(sql!("status = ?", status));
        }
        if let Some(last) = paging.position::<RunId>()? {
            conditions.and(sql!("id < ?", last));
        }
        Ok(Page::cut(reader.runs_where(conditions, size + 1).await?, size, |run| run.id))
    }
}

impl Reader {
    pub async fn run(&mut self, id: RunId) -> Result<Run> {
        Ok(self.runs_where(sql!("id = ?", id), 1).await?.pop().ok_or_else(|| Refusal::not_found("run", id))?)
    }

    pub(super) async fn runs_where(&mut self, condition: Sql, most: usize) -> Result<Vec<Run>> {
        let query = sql!("SELECT record FROM @pipeline_runs WHERE ? ORDER BY id DESC LIMIT ?", condition, most);
        self.db.records(query).await
    }
}

impl Entry {
    pub(super) fn on_run(kind: EventKind, run: &Run) -> Self {
        Self::in_channel(kind, &run.channel()).changes([Change::added(Field::Pipeline, run.tag())])
    }
}

impl Writer {
    /// Starts a run, if the event is one that the pipeline waits for.
    pub async fn trigger(&mut self, pipeline: &Pipeline, event: &Event) -> Result<()> {
        let Some(id) = event.ticket_id.filter(|_| pipeline.hears(event)) else { return Ok(()) };
        let ticket = self.ticket_even_in_trash(&id.into()).await?;
        let owners = self.scope_of(pipeline.owner.id).await?;
        if !pipeline.starts_for(event, &ticket, &owners) {
            return Ok(());
        }
        let own = Chain { started_by: Some(pipeline.owner.clone()), ..self.fresh_chain() };
        let chain = self.chain_behind(event).await?.unwrap_or(own);
        let mut run = Run::new(new_id(), pipeline, event, ticket.tag(), chain, self.now);
        run.by_guest = owners.is_guests()
            || match event.actor.id {
                Some(id) => self.scope_of(id).await?.is_guests(),
                None => false,
            };
        self.store_run(&run).await?;
        self.record(Entry::on_run(EventKind::PipelineRunStarted, &run)).await.map(drop)
    }

    /// The chain in which an agent caused the event, itself or by a step of its work.
    async fn chain_behind(&mut self, event: &Event) -> Result<Option<Chain>> {
        match Cause::of(event) {
            Cause::Person => Ok(None),
            Cause::Work(id) => Ok(Some(Chain { parent: Some(id), ..self.assignment(id).await?.chain })),
            Cause::Agent(agent) => {
                let agent = Actor { principal: Some(agent), role: Role::Member, via: event.via, ..self.actor.clone() };
                self.acting_as(agent).caller_chain(event.channel(), None).await.map(Some)
            }
        }
    }

    /// Stores the run, with a timer for as long as it has a step to start.
    pub(super) async fn store_run(&mut self, run: &Run) -> Result<()> {
        let row = columns! {
            workspace_id: self.workspace,
            pipeline_id: run.pipeline_id,
            seq: run.seq,
            ticket_id: run.ticket.id,
            status: run.status,
            record: Json(run),
        };
        self.db.execute(columns! { id: run.id }.upsert_into("pipeline_runs", row)).await?;
        self.set_timer(TimerKind::PipelineStep, run.id, run.is_at(RunStatus::Pending).then_some(self.now)).await
    }

    pub(super) async fn cancel_run(&mut self, mut run: Run, reason: &str) -> Result<Run> {
        let work = run.steps.get(run.position()).and_then(|step| step.assignment_id);
        run.cancel(reason, self.now)?;
        self.withdraw_call(&run).await?;
        self.store_run(&run).await?;
        self.settle(run.id, &[InboxKind::PipelineApproval, InboxKind::PipelineFailed]).await?;
        self.record(Entry::on_run(EventKind::PipelineRunCancelled, &run).note(Some(reason.into()))).await?;
        if let Some(work) = work {
            let work = self.assignment(work).await?;
            self.cancel_each(vec![work], reason).await?;
        }
        Ok(run)
    }

    /// A run is also in the hands of whoever has been asked about it, such as the coordinator once its owner has left.
    async fn own_run(&mut self, id: RunId) -> Result<Run> {
        let run = self.run(id).await?;
        if !self.is_asked_about(id).await? {
            check_keeper(&self.actor, &run.owner)?;
        }
        Ok(run)
    }
}

impl Handle for RetryRun {
    async fn handle(self, writer: &mut Writer) -> Result<Run> {
        let mut run = writer.own_run(self.run).await?;
        run.rewind(&writer.pipeline(run.pipeline_id).await?)?;
        // A person has taken it up, so it is theirs and no longer the triggering agent's.
        run.chain = writer.fresh_chain();
        writer.store_run(&run).await?;
        writer.settle(run.id, &[InboxKind::PipelineFailed]).await?;
        writer.record(Entry::on_run(EventKind::PipelineRunRetried, &run)).await.map(|_| run)
    }
}

impl Handle for CancelRun {
    async fn handle(self, writer: &mut Writer) -> Result<Run> {
        let (run, reason) = (writer.own_run(self.run).await?, format!("Cancelled by {}.", writer.actor.name()));
        writer.cancel_run(run, &reason).await
    }
}
