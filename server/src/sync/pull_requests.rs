//! Opens the pull requests of pushed changes, follows those that tickets link to, and merges what is approved.

use std::collections::BTreeMap;

use baton_connectors::remote::{PullRequests, RemoteError};
use baton_domain::coding::{
    Landing, MergeOutcome, NotePullRequest, RemotePullRequest, ReportMerge, pull_request_address,
};
use baton_domain::ids::AssignmentId;
use baton_domain::limits;
use baton_workflow::Landable;
use jiff::Timestamp;

use super::pull::OVERLAP;
use super::run::{Halt, Run};

/// How many that are not listed as changed are asked for in one run. Each takes three of GitHub's 83 requests a minute.
const MOST_ASKED: usize = 10;
/// Both forges take a title of about 255 characters, and GitHub a body of 65,536.
const TITLE_CHARS: usize = 200;
const BODY_CHARS: usize = 60_000;

impl Run<'_> {
    pub async fn tend_pull_requests(&self) -> Result<(), Halt> {
        let Some(forge) = self.tracker.pull_requests() else { return Ok(()) };
        let followed = match self.follow(forge).await {
            // A token may be for issues alone, and a repository may take no pull requests.
            Err(Halt::Remote(RemoteError::Refused(_))) if self.lease.connection.sync_issues => Ok(()),
            Err(halt @ Halt::Remote(RemoteError::Refused(_))) => Err(halt),
            followed => Ok(followed?),
        };
        for work in self.baton.landable(self.lease).await? {
            match self.land(forge, &work).await {
                Err(Halt::Remote(RemoteError::Refused(reason))) => {
                    self.execute(ReportMerge { assignment: work.run.id, outcome: MergeOutcome::Blocked { reason } })
                        .await?
                }
                landed => landed?,
            }
        }
        followed
    }

    fn since(&self) -> Option<Timestamp> {
        self.lease.pulls_since.and_then(|since| since.checked_sub(OVERLAP).ok())
    }

    async fn follow(&self, forge: &dyn PullRequests) -> Result<(), Halt> {
        let (began, linked) = (self.baton.now(), self.baton.linked_pull_requests(self.lease).await?);
        let changed = forge.changed(self.since()).await?;
        let until =
            self.lease.pulls_since.map_or(began, |since| changed.iter().map(|it| it.updated_at).fold(since, Ord::max));
        let matters = |it: &RemotePullRequest| {
            linked.contains_key(&it.number) || !it.named(&self.lease.actor.workspace).is_empty()
        };
        let mut found: BTreeMap<_, _> = changed.into_iter().filter(matters).map(|it| (it.number, it)).collect();

        let due: Vec<_> = linked
            .iter()
            .filter(|&(number, &is_due)| is_due && !found.contains_key(number))
            .map(|(&it, _)| it)
            .collect();
        // They take turns, by the minute.
        let first = (began.as_second() / 60).unsigned_abs() as usize * MOST_ASKED % due.len().max(1);
        let count = if self.lease.is_sweep { due.len() } else { due.len().min(MOST_ASKED) };
        for &number in due.iter().cycle().skip(first).take(count) {
            match forge.numbered(number).await {
                Err(RemoteError::Refused(_no_such_number)) => {}
                pull => _ = found.insert(number, pull?),
            }
        }
        // The open ones come first, since each may keep a ticket from closing.
        let (open, ended): (Vec<_>, Vec<_>) = found.into_values().partition(|it| it.state.is_open());
        for pull in open.into_iter().chain(ended) {
            self.note(forge, pull, None).await?;
        }
        Ok(self.baton.advance_pull_requests(self.lease, until).await?)
    }

    /// Gives it with its checks.
    async fn note(
        &self,
        forge: &dyn PullRequests,
        mut found: RemotePullRequest,
        opened_for: Option<AssignmentId>,
    ) -> Result<RemotePullRequest, Halt> {
        if found.state.is_open() {
            found.checks = forge.checks(&found.commit).await?;
        }
        self.execute(NotePullRequest { found: found.clone(), since: self.since(), opened_for }).await?;
        Ok(found)
    }

    async fn land(&self, forge: &dyn PullRequests, work: &Landable) -> Result<(), Halt> {
        let (Landable { run, change, .. }, connection) = (work, &self.lease.connection);
        let may_merge = connection.merges && change.landing == Landing::Approved;
        let number = change
            .pull_request
            .as_deref()
            .and_then(pull_request_address)
            .and_then(|it| it.rsplit('#').next()?.parse().ok());
        match number {
            Some(number) if may_merge => {
                let pull = self.note(forge, forge.numbered(number).await?, None).await?;
                if pull.is_ready_to_merge().map_err(|why| RemoteError::Refused(why.into()))? {
                    forge.merge(number, &change.branch.commit).await?;
                    self.note(forge, forge.numbered(number).await?, None).await?;
                }
            }
            // It is merged no sooner than the next run, by when its checks have begun.
            None if !connection.read_only => _ = self.note(forge, open_once(forge, work).await?, Some(run.id)).await?,
            _ => {}
        }
        Ok(())
    }
}

/// An earlier run's is taken over, as is one whose answer was lost. A forge itself refuses a second for one branch.
async fn open_once(
    forge: &dyn PullRequests,
    Landable { run, change, ticket }: &Landable,
) -> Result<RemotePullRequest, RemoteError> {
    let is_it = |it: &RemotePullRequest| it.branch == change.branch.name && !it.is_from_fork;
    if let Some(open) = forge.changed(None).await?.into_iter().find(is_it) {
        return Ok(open);
    }
    let title = limits::clipped(&format!("{}: {}", ticket.key, ticket.title), TITLE_CHARS);
    let result = limits::clipped(run.achievement().unwrap_or_default(), BODY_CHARS);
    forge
        .open(&change.branch, &title, &format!("{result}\n\n— {}, an agent, for {} in Baton", run.agent, ticket.key))
        .await
}
