//! Taking a run's steps. Each starts in a transaction of its own, with the firing of the run's timer.

use baton_domain::{
    Code, Refusal,
    assignments::{Assignment, AssignmentStatus, Chain, Trigger},
    audit::{Change, EventKind, Field},
    ids::RunId,
    inbox::InboxKind,
    limits,
    members::{Access, Principal, Via},
    pipelines::{DecideStep, Facts, Run, RunStatus, Step},
};

use crate::{
    Error, Result, assignments::Work, audit::Entry, delegation::Proposal, execute::Handle, inbox::Letter,
    transaction::Writer,
};

impl Writer {
    pub async fn take_step(&mut self, id: RunId) -> Result<()> {
        self.actor.via = Via::Pipeline;
        let mut run = self.run(id).await?;
        let Some(step) = run.start_step(self.now) else { return Ok(()) };
        self.store_run(&run).await?;
        match self.begin(&mut run, &step).await {
            Err(Error::Refused(refusal)) => {
                self.record_refusal(None).await?;
                self.end_step(id, Err(refusal)).await
            }
            other => other,
        }
    }

    /// A refusal comes before any write.
    async fn begin(&mut self, run: &mut Run, step: &Step) -> Result<()> {
        let (ticket, here) = (self.ticket(&run.ticket.id.into()).await?, run.channel());
        let text = Facts::of(run, &ticket).fill(step.text())?;
        match step {
            Step::Dispatch { agent, .. } => {
                let (agent, task) = (self.agent(agent).await?, limits::required_prose("task", &text)?);
                let chain = run.chain.clone().extended(agent.principal());
                let cleared = self.clear(Proposal::new(agent, chain, &here)).await?;
                let work = Work::in_channel(here, task, Trigger::Pipeline, &self.actor);
                self.start(cleared, Work { pipeline: Some(run.tag()), ..work }).await.map(drop)
            }
            Step::Message { content, channel } => {
                let channel = match channel {
                    Some(channel) => self.channel(channel).await?,
                    None => here,
                };
                // A template can leave a message out by giving nothing.
                if !text.trim().is_empty() {
                    let called = self.mentioned(content).await?;
                    self.announce(&channel, &run.chain, text.clone(), called).await?;
                }
                self.end_step(run.id, Ok(text)).await
            }
            Step::Webhook { webhook, .. } => {
                self.webhook(*webhook).await?.check_enabled()?;
                let (kind, note) = (EventKind::PipelineCalled, Some(text).filter(|text| !text.trim().is_empty()));
                let seq = self.record(Entry::on_run(kind, run).note(note)).await?;
                self.queue_delivery(*webhook, seq, kind, Some(run.id)).await.map(drop)
            }
            Step::Approval { approver, .. } => {
                let named = match approver {
                    Some(approver) => Error::unless_refused(self.principal(approver).await)?,
                    None => None,
                };
                run.note_question(&text);
                self.store_run(run).await?;
                let letter = Letter::on_run(InboxKind::PipelineApproval, run, &text);
                self.ask_about_run(named.as_ref().unwrap_or(&run.owner), letter).await
            }
        }
    }

    /// Notes a step's new attempt.
    pub async fn follow_step(&mut self, attempt: &Assignment) -> Result<()> {
        let Some(tag) = &attempt.pipeline else { return Ok(()) };
        let mut run = self.run(tag.run_id).await?;
        run.note_attempt(attempt.id);
        self.store_run(&run).await
    }

    /// The last attempt at a dispatch step has ended.
    pub async fn conclude_step(&mut self, run: RunId, last: &Assignment) -> Result<()> {
        let result = last.result.clone().unwrap_or_default();
        let failure = || Refusal::invalid(format!("{}: {}. {result}", last.agent, last.status.label()));
        let outcome = if last.status == AssignmentStatus::Completed { Ok(result.clone()) } else { Err(failure()) };
        self.end_step(run, outcome).await
    }

    /// Ends the step under way, if the run still waits for it.
    pub async fn end_step(&mut self, id: RunId, outcome: Result<String, Refusal>) -> Result<()> {
        let mut run = self.run(id).await?;
        if !run.is_at(RunStatus::Running) {
            return Ok(());
        }
        let (number, mut baton) = (run.position() + 1, self.as_baton());
        match &outcome {
            Ok(result) => run.end_step(RunStatus::Completed, result, baton.now),
            Err(refusal) => run.end_step(RunStatus::Failed, &refusal.detail, baton.now),
        }
        baton.store_run(&run).await?;
        let Err(refusal) = outcome else {
            let facts = [Change::added(Field::Pipeline, run.tag()), Change::added(Field::Step, number)];
            baton.record(Entry::new(EventKind::PipelineStepCompleted, &run.name).changes(facts)).await?;
            if run.status == RunStatus::Completed {
                baton.record(Entry::on_run(EventKind::PipelineRunCompleted, &run)).await?;
            }
            return Ok(());
        };
        let why = limits::clipped(&format!("Step {number} failed. {refusal}"), limits::SUMMARY_CHARS);
        baton.record(Entry::on_run(EventKind::PipelineRunFailed, &run).note(Some(why.clone()))).await?;
        // The loop breaker has told a person already.
        if refusal.code == Code::LoopBreaker {
            return Ok(());
        }
        baton.ask_about_run(&run.owner, Letter::on_run(InboxKind::PipelineFailed, &run, &why)).await
    }

    /// The coordinator stands in for a person who can no longer decide.
    async fn ask_about_run(&mut self, person: &Principal, letter: Letter) -> Result<()> {
        let theirs = Chain { started_by: Some(person.clone()), ..self.fresh_chain() };
        self.ask(&theirs, letter).await.map(drop)
    }
}

impl Handle for DecideStep {
    async fn handle(self, writer: &mut Writer) -> Result<Run> {
        let run = writer.run(self.run).await?;
        run.check_awaits_approval(self.step)?;
        if !writer.is_asked_about(run.id).await? {
            let theirs = |_| Refusal::forbidden("This approval is for the person who was asked, or an admin.");
            writer.actor.authorize(Access::Admin).map_err(theirs)?;
        }
        let reason = limits::optional_prose("reason", self.reason.as_deref())?.unwrap_or_default();
        let verdict = if self.approve { "Approved" } else { "Rejected" };
        let said = format!("{verdict} by {}. {reason}", writer.actor.name()).trim_end().to_owned();
        if !self.approve {
            return writer.cancel_run(run, &said).await;
        }
        writer.settle(run.id, &[InboxKind::PipelineApproval]).await?;
        writer
            .record(Entry::on_run(EventKind::PipelineStepApproved, &run).note(Some(reason).filter(|it| !it.is_empty())))
            .await?;
        writer.end_step(run.id, Ok(said)).await?;
        writer.run(run.id).await
    }
}
