//! Making, changing and deleting pipelines.

use baton_domain::{
    Refusal,
    audit::{Change, EventKind, Field},
    ids::PipelineId,
    limits,
    members::{Actor, PrincipalKind, Role},
    pipelines::{
        CreatePipeline, DeletePipeline, EditPipeline, MOST_PIPELINES, Pipeline, PipelineFilter, PipelinePatch,
        RunStatus, Step, check_keeper, check_steps, in_step,
    },
};

use crate::{
    Baton, Error, Result,
    audit::Entry,
    execute::Handle,
    secrets::new_id,
    subscribers::Subscriber,
    transaction::{Reader, Writer},
};

impl Subscriber for Pipeline {
    const TABLE: &str = "pipelines";

    fn is_enabled(&self) -> bool {
        self.enabled
    }
}

impl Baton {
    /// Oldest first.
    pub async fn pipelines(&self, actor: &Actor) -> Result<Vec<Pipeline>> {
        self.reader(actor).await?.subscribers().await
    }

    pub async fn pipeline(&self, actor: &Actor, id: PipelineId) -> Result<Pipeline> {
        self.reader(actor).await?.pipeline(id).await
    }
}

impl Reader {
    pub(super) async fn pipeline(&mut self, id: PipelineId) -> Result<Pipeline> {
        Ok(self.subscriber(id).await?.ok_or_else(|| Refusal::not_found("pipeline", id))?)
    }

    /// Turns names into ids, which outlast a renaming.
    async fn pin_filter(&mut self, mut filter: PipelineFilter) -> Result<PipelineFilter> {
        if let Some(project) = &mut filter.project {
            *project = self.project_tag(project).await?.id.into();
        }
        if let Some(assignee) = &mut filter.assignee {
            *assignee = self.principal(assignee).await?.id.into();
        }
        filter.label = filter.label.map(|label| limits::line("label", &label, limits::NAME_CHARS)).transpose()?;
        Ok(filter)
    }

    async fn pin_step(&mut self, step: &mut Step) -> Result<()> {
        match step {
            Step::Dispatch { agent, .. } => *agent = self.agent(agent).await?.id.into(),
            Step::Message { channel: Some(channel), .. } => *channel = self.channel(channel).await?.id.into(),
            Step::Webhook { webhook, .. } => drop(self.webhook(*webhook).await?),
            Step::Approval { approver: Some(approver), .. } => {
                let member = self.member(approver).await?;
                if member.kind != PrincipalKind::Human || member.role == Role::Viewer {
                    return Err(Refusal::invalid(format!(
                        "{} cannot approve: that is for a person who is no viewer.",
                        member.name
                    ))
                    .into());
                }
                *approver = member.id.into();
            }
            Step::Message { channel: None, .. } | Step::Approval { approver: None, .. } => {}
        }
        Ok(())
    }
}

impl Writer {
    async fn patch_pipeline(&mut self, mut pipeline: Pipeline, patch: PipelinePatch) -> Result<Pipeline> {
        if let Some(name) = &patch.name {
            pipeline.name = limits::line("name", name, limits::NAME_CHARS)?;
        }
        if let Some(filter) = patch.filter {
            pipeline.filter = self.pin_filter(filter).await?;
        }
        if let Some(steps) = patch.steps {
            check_steps(&steps)?;
            pipeline.steps = steps;
            for (index, step) in pipeline.steps.iter_mut().enumerate() {
                match self.pin_step(step).await {
                    Err(Error::Refused(refusal)) => return Err(in_step(index, refusal).into()),
                    other => other?,
                }
            }
        }
        pipeline.trigger = patch.trigger.unwrap_or(pipeline.trigger);
        pipeline.enabled = patch.enabled.unwrap_or(pipeline.enabled);
        Ok(pipeline)
    }
}

impl Handle for CreatePipeline {
    async fn handle(self, writer: &mut Writer) -> Result<Pipeline> {
        writer.check_room("pipelines", MOST_PIPELINES).await?;
        let blank = Pipeline {
            id: new_id(),
            version: 1,
            name: String::new(),
            owner: writer.principal(&"me".into()).await?,
            enabled: true,
            trigger: self.trigger,
            filter: PipelineFilter::default(),
            steps: Vec::new(),
        };
        let pipeline = writer.patch_pipeline(blank, self.into()).await?;
        writer.store_subscriber(&pipeline).await?;
        let created = Entry::new(EventKind::PipelineCreated, &pipeline.name);
        writer.record(created.changes([Change::added(Field::Definition, &pipeline)])).await.map(|_| pipeline)
    }
}

impl Handle for EditPipeline {
    async fn handle(self, writer: &mut Writer) -> Result<Pipeline> {
        let before = writer.pipeline(self.pipeline).await?;
        check_keeper(&writer.actor, &before.owner)?;
        let expected = self.patch.expected_version;
        let mut after = writer.patch_pipeline(before.clone(), self.patch).await?;
        writer.revise(&before, &mut after, expected).await?;
        writer.store_subscriber(&after).await?;
        if let Some(change) = Change::between(Field::Definition, &before, &after) {
            writer.record(Entry::new(EventKind::PipelineUpdated, &after.name).changes([change])).await?;
        }
        Ok(after)
    }
}

impl Handle for DeletePipeline {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let pipeline = writer.pipeline(self.pipeline).await?;
        check_keeper(&writer.actor, &pipeline.owner)?;
        let open = sql!("pipeline_id = ? AND status IN (?, ?)", pipeline.id, RunStatus::Running, RunStatus::Failed);
        for run in writer.runs_where(open, usize::MAX).await? {
            writer.cancel_run(run, "Its pipeline was deleted.").await?;
        }
        writer.db.execute(sql!("DELETE FROM pipelines WHERE id = ?", pipeline.id)).await?;
        writer.forget_versions(pipeline.id).await?;
        writer.record(Entry::new(EventKind::PipelineDeleted, &pipeline.name)).await.map(drop)
    }
}
