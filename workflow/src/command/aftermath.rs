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
    pub async fn pass_on_news(&mut self) -> Result<()> {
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
        self.see_work_through().await?;
        self.seeing_all().tell_followers().await
    }

    /// Does all that follows for work. A handler that answers with a plan calls this before it reads one.
    pub async fn see_work_through(&mut self) -> Result<()> {
        let mut writer = self.seeing_all();
        loop {
            writer.follow_up().await?;
            if !writer.move_waiting_work_on().await? {
                return Ok(());
            }
        }
    }

    async fn follow_up(&mut self) -> Result<()> {
        let moved = std::mem::take(&mut self.trace.moved);
        self.bill_to_new_ancestors(moved).await?;
        self.pass_over_unwatched().await?;
        loop {
            self.pass_on_news().await?;
            if let Some(account) = self.trace.accounts.pop_first() {
                self.enforce_budget(account).await?;
            } else if let Some(ticket) = self.trace.closed.pop_first() {
                self.stop_work_on(ticket).await?;
            } else {
                break;
            }
        }
        if self.actor.is_human() {
            let channels = Vec::from_iter(std::mem::take(&mut self.trace.channels));
            self.resume_loops(&channels).await?;
        }
        if std::mem::take(&mut self.trace.hid_something) {
            self.reroute_decisions().await?;
        }
        while let Some(ticket) = self.trace.tickets.pop_first() {
            self.keep_watch(ticket).await?;
        }
        Ok(())
    }

    /// Most tickets were never dispatched, and of a large subtree that is quicker to learn at once.
    async fn pass_over_unwatched(&mut self) -> Result<()> {
        if self.trace.tickets.len() > 1 {
            let touched = self.db.dialect().ids(&Vec::from_iter(&self.trace.tickets));
            let query = sql!("SELECT ticket_id FROM ? touched CROSS JOIN @watches WHERE ticket_id = column1", touched);
            self.trace.tickets = self.db.all(query).await?.into_iter().collect();
            self.trace.closed = &self.trace.closed & &self.trace.tickets;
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
