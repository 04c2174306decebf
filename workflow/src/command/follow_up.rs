//! What follows a command, whichever it is. A handler notes what happened, and need not know who cares.

use crate::Result;
use baton_domain::assignments::Assignment;

use super::{Residue, Trace, Writer};

/// Something that happened to an assignment, which a handoff or a pipeline may be waiting for.
pub(crate) enum News {
    /// It has started.
    Attempt(Assignment),
    /// It has moved on.
    Progress(Assignment),
    /// It has ended, and no other attempt follows.
    Concluded(Assignment),
    LateResultAccepted(Assignment),
    /// A person has accepted this result of an earlier attempt in its stead.
    Superseded(Assignment, String),
}

impl News {
    pub fn assignment(&self) -> &Assignment {
        let (Self::Attempt(work)
        | Self::Progress(work)
        | Self::Concluded(work)
        | Self::LateResultAccepted(work)
        | Self::Superseded(work, _)) = self;
        work
    }
}

impl Writer {
    pub fn note(&mut self, news: News) {
        let work = news.assignment();
        if work.handoff.is_some() || work.pipeline.is_some() {
            let by = self.actor.clone();
            self.trace.news.push_back((by, news));
        }
    }

    /// Hands on the news so far, in order. A handler that answers with a handoff calls this before it reads one.
    pub async fn follow_up(&mut self) -> Result<()> {
        while let Some((by, news)) = self.trace.news.pop_front() {
            let mut writer = self.acting_as(by);
            let mut writer = writer.seeing_all();
            writer.handoff_hears(&news).await?;
            writer.pipeline_hears(&news).await?;
        }
        Ok(())
    }

    pub async fn finish_command(&mut self) -> Result<()> {
        self.keep_posted_files().await?;
        let mut writer = self.seeing_all();
        let moved = std::mem::take(&mut writer.trace.moved);
        writer.bill_to_new_ancestors(moved).await?;
        loop {
            writer.follow_up().await?;
            if let Some(account) = writer.trace.accounts.pop_first() {
                writer.enforce_budget(account).await?;
            } else if let Some(ticket) = writer.trace.closed.pop_first() {
                writer.stop_work_on(ticket).await?;
            } else {
                break;
            }
        }
        if writer.actor.is_human() {
            for channel in std::mem::take(&mut writer.trace.channels) {
                writer.resume_loops(channel).await?;
            }
        }
        if std::mem::take(&mut writer.trace.hid_something) {
            writer.reroute_decisions().await?;
        }
        while let Some(ticket) = writer.trace.tickets.pop_first() {
            writer.keep_watch(ticket).await?;
        }
        Ok(())
    }

    pub(super) async fn leave(&mut self, residue: Residue) -> Result<()> {
        self.trace = Trace::default();
        self.begin_command().await?;
        let mut writer = self.seeing_all();
        match residue {
            Residue::Event(entry) => writer.record(*entry).await.map(drop)?,
            Residue::Approval(stored) => writer.file_approval(*stored).await?,
            Residue::LateResult(assignment, late) => writer.keep_late_result(assignment, late).await?,
        }
        drop(writer);
        self.finish_command().await
    }
}
