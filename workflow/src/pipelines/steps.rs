//! Taking a run's steps. Each starts in a transaction of its own, with the firing of the run's timer.

use baton_domain::assignments::{Chain, Trigger};
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::channels::ChannelTag;
use baton_domain::delegation::check_decider;
use baton_domain::ids::RunId;
use baton_domain::inbox::InboxKind;
use baton_domain::members::{Principal, PrincipalKind, Via};
use baton_domain::pipelines::NOT_PUBLISHED;
use baton_domain::pipelines::{DecideStep, Facts, Run, RunStatus, RunTag, Step};
use baton_domain::tickets::Ticket;
use baton_domain::{Code, Refusal, limits};

use crate::assignments::Work;
use crate::audit::Entry;
use crate::command::{Handle, News, Writer};
use crate::inbox::NewInboxItem;
use crate::{Error, Result};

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
        let (ticket, here) = (self.as_its_owner_sees(run).await?, run.channel());
        let text = Facts::of(run, &ticket).fill(step.text())?;
        match step {
            Step::Dispatch { agent, .. } => {
                let (agent, task) = (self.agent(agent).await?, limits::required_prose("task", &text)?);
                let cleared = self.clear(run.proposal(agent, &here)?).await?;
                let work = Work::in_channel(here, task, Trigger::Pipeline, &self.actor);
                self.start(cleared, Work { pipeline: Some(run.tag()), ..work }).await.map(drop)
            }
            Step::Message { content, channel } => {
                let channel = match channel {
                    Some(channel) => self.channel(channel).await?,
                    None => here,
                };
                if self.would_publish(run, &channel).await? {
                    return self.end_step(run.id, Ok(NOT_PUBLISHED.into())).await;
                }
                // A template can leave a message out by giving nothing.
                if !text.trim().is_empty() {
                    self.check_in_use(&channel).await?;
                    let mut called = self.mentioned(content).await?;
                    for agent in called.extract_if(.., |it| it.kind == PrincipalKind::Agent).collect::<Vec<_>>() {
                        called.extend(self.worker(agent.id).await?.filter(|it| run.may_call_on(it)).map(|_| agent));
                    }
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
                let news = NewInboxItem::on_run(InboxKind::PipelineApproval, run, &text);
                self.ask_about_run(named.as_ref().unwrap_or(&run.owner), news).await
            }
        }
    }

    /// Whether a message there would take a private ticket out of its project, with a pipeline that is not meant for that
    /// project.
    async fn would_publish(&mut self, run: &Run, channel: &ChannelTag) -> Result<bool> {
        let Some(home) = self.private_home_of(Some(run.ticket.id.into())).await? else { return Ok(false) };
        let is_meant = sql!("@all_pipelines WHERE id = ? AND project_id = ?", run.pipeline_id, home);
        Ok(self.private_home_of(Some(channel.id)).await? != Some(home) && !self.db.exists(is_meant).await?)
    }

    async fn as_its_owner_sees(&mut self, run: &Run) -> Result<Ticket> {
        let scope = self.scope_of(run.owner.id).await?;
        let mut owner = self.seeing(scope);
        if !owner.db.exists(sql!("@tickets WHERE id = ?", run.ticket.id)).await? {
            return Err(Refusal::forbidden(format!(
                "{}, who owns the pipeline, no longer sees the ticket.",
                run.owner.name
            ))
            .into());
        }
        let mut ticket = owner.ticket(&run.ticket.id.into()).await?;
        owner.conceal(&mut ticket).await.map(|()| ticket)
    }

    pub async fn pipeline_hears(&mut self, news: &News) -> Result<()> {
        let Some(RunTag { run_id, .. }) = news.assignment().pipeline else { return Ok(()) };
        match news {
            News::Attempt(attempt) => {
                let mut run = self.run(run_id).await?;
                run.note_attempt(attempt.id);
                self.store_run(&run).await
            }
            News::Progress(_) | News::LateResultAccepted(_) => Ok(()),
            News::Concluded(last) => self.end_step(run_id, last.step_outcome()).await,
            News::Superseded(_, result) => self.end_step(run_id, Ok(result.clone())).await,
        }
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
            let project = baton.place_of(Some(run.ticket.id.into())).await?.project;
            baton
                .record(Entry::new(EventKind::PipelineStepCompleted, &run.name).or_project(project).changes(facts))
                .await?;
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
        baton.ask_about_run(&run.owner, NewInboxItem::on_run(InboxKind::PipelineFailed, &run, &why)).await
    }

    /// The coordinator stands in for a person who can no longer decide.
    async fn ask_about_run(&mut self, person: &Principal, news: NewInboxItem) -> Result<()> {
        let theirs = Chain { started_by: Some(person.clone()), ..self.fresh_chain() };
        self.ask(&theirs, news).await.map(drop)
    }
}

impl crate::Baton {
    pub async fn may_decide_step(&self, actor: &baton_domain::members::Actor, run: RunId) -> Result<bool> {
        Ok(check_decider(actor, self.reader(actor).await?.is_asked_about(run).await?).is_ok())
    }
}

impl Handle for DecideStep {
    async fn handle(self, writer: &mut Writer) -> Result<Run> {
        let run = writer.run(self.run).await?;
        run.check_awaits_approval(self.step)?;
        let is_asked = writer.is_asked_about(run.id).await?;
        check_decider(&writer.actor, is_asked)?;
        let said = self.verdict(&writer.actor)?;
        if !self.approve {
            return writer.cancel_run(run, &said).await;
        }
        writer.settle(run.id, &[InboxKind::PipelineApproval]).await?;
        writer
            .record(
                Entry::on_run(EventKind::PipelineStepApproved, &run)
                    .note(limits::optional_prose("reason", self.reason.as_deref())?),
            )
            .await?;
        writer.end_step(run.id, Ok(said)).await?;
        writer.run(run.id).await
    }
}
