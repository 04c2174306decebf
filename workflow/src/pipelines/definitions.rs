//! Making, changing and deleting pipelines.

use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::ids::PipelineId;
use baton_domain::members::Actor;
use baton_domain::pipelines::{
    CreatePipeline, DeletePipeline, EditPipeline, MOST_PIPELINES, Pipeline, PipelineFilter, PipelinePatch, RunStatus,
    Step, check_approver, check_keeper, check_steps, in_step,
};
use baton_domain::{Refusal, limits};

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::secrets::new_id;
use crate::store::Columns;
use crate::subscribers::Subscriber;
use crate::{Baton, Error, Result};

impl Subscriber for Pipeline {
    const TABLE: &str = "pipelines";

    fn is_enabled(&self) -> bool {
        self.enabled
    }

    fn more_columns(&self) -> Columns {
        columns! { project_id: self.project() }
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
                check_approver(&member)?;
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

fn entry(kind: EventKind, pipeline: &Pipeline) -> Entry {
    Entry::new(kind, &pipeline.name).or_project(pipeline.project())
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
        let created = entry(EventKind::PipelineCreated, &pipeline);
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
            writer
                .record(entry(EventKind::PipelineUpdated, &after).or_project(before.project()).changes([change]))
                .await?;
        }
        Ok(after)
    }
}

impl Handle for DeletePipeline {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let pipeline = writer.pipeline(self.pipeline).await?;
        check_keeper(&writer.actor, &pipeline.owner)?;
        let open = sql!("pipeline_id = ? AND status IN (?, ?)", pipeline.id, RunStatus::Running, RunStatus::Failed);
        let mut writer = writer.seeing_all();
        for run in writer.runs_where(open, usize::MAX).await? {
            writer.cancel_run(run, "Its pipeline was deleted.").await?;
        }
        writer.db.execute(sql!("DELETE FROM pipelines WHERE id = ?", pipeline.id)).await?;
        writer.forget_versions(pipeline.id).await?;
        writer.record(entry(EventKind::PipelineDeleted, &pipeline)).await.map(drop)
    }
}
