//! What a runner reports of a run's code: the check, the diff and the commit.

use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::coding::{Checks, DIFF_FILES, FileDiff, ReportBranch, ReportCheck, ReportDiff};
use baton_domain::ids::AssignmentId;
use baton_domain::members::Actor;
use baton_domain::page::{Page, Paging};
use uuid::Uuid;

use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::store::Json;
use crate::{Baton, Result};

impl Baton {
    /// Each file with its position, from 1. A cursor is the position of the last that was read.
    pub async fn diff(&self, actor: &Actor, run: AssignmentId, paging: &Paging) -> Result<Page<(i64, FileDiff)>> {
        let (mut reader, size) = (self.reader(actor).await?, paging.size()?);
        reader.assignment(run).await?;
        let query = sql!(
            "SELECT position, record FROM @diffs[by_position] WHERE assignment_id = ? AND position > ? ORDER BY position LIMIT ?",
            run,
            paging.position::<i64>()?.unwrap_or(0),
            size + 1
        );
        let files = reader.db.all(query).await?.into_iter().map(|(position, Json(file))| (position, file)).collect();
        Ok(Page::cut(files, size, |(position, _)| *position))
    }
}

impl Handle for ReportCheck {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let (mut run, check) = (writer.own_assignment(self.assignment).await?, self.check.checked()?);
        run.check_runner(&writer.actor)?;
        let outcome = Change::added(Field::Checks, if check.passed { Checks::Passing } else { Checks::Failing });
        let entry =
            Entry::on_assignment(EventKind::CheckRun, &run).changes([outcome]).note(Some(check.command.clone()));
        run.check = Some(check);
        writer.store_assignment(&run).await?;
        writer.record(entry).await.map(drop)
    }
}

impl Handle for ReportDiff {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let run = writer.own_assignment(self.assignment).await?;
        run.check_runner(&writer.actor)?;
        let last = sql!(
            "SELECT position, bytes FROM @diffs[by_position] WHERE assignment_id = ? ORDER BY position DESC LIMIT 1",
            run.id
        );
        let (stored, bytes): (u32, u32) = writer.db.first(last).await?.unwrap_or_default();
        let (mut bytes, mut rows) = (bytes as usize, Vec::new());
        let news = self.files.into_iter().skip(stored.saturating_sub(self.after) as usize);
        for (position, file) in (stored as usize + 1..=DIFF_FILES).zip(news) {
            let file = file.fitted(&mut bytes)?;
            rows.push(columns! {
                id: Uuid::now_v7(),
                workspace_id: writer.workspace,
                assignment_id: run.id,
                channel_id: run.channel_id,
                position: position,
                bytes: bytes,
                record: Json(&file),
            });
        }
        writer.db.insert_all("diffs", rows, "").await
    }
}

impl Handle for ReportBranch {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let mut run = writer.own_assignment(self.assignment).await?;
        run.check_runner(&writer.actor)?;
        let facts =
            [Change::added(Field::Branch, &self.branch.name), Change::added(Field::Commit, self.branch.short_commit())];
        run.take_branch(self.branch)?;
        writer.store_assignment(&run).await?;
        writer.record(Entry::on_assignment(EventKind::BranchReported, &run).changes(facts)).await.map(drop)
    }
}
