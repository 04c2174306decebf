//! Brings in what has changed remotely. The cursor moves only past what is stored.

use std::collections::HashSet;

use baton_connectors::remote::{Batch, Found, RemoteError};
use baton_domain::ids::TicketId;
use baton_domain::sync::{MarkGone, RefreshComments, RefreshTickets, RemoteComment, RemoteTicket};
use jiff::{SignedDuration, Timestamp};

use super::run::{Halt, Run};

/// A change can show in a list a little after its time. Storing one twice does nothing.
pub(super) const OVERLAP: SignedDuration = SignedDuration::from_mins(1);
/// Trackers count in seconds, and do not all say whether "since" includes its own.
const TICK: SignedDuration = SignedDuration::from_secs(1);
/// Trackers list the newest first. So many are gathered before they are stored, so that keys here rise with age.
const GATHERED: usize = 10_000;
/// How many are stored under one hold of the write lock.
const STEP: usize = 25;

/// The page to ask for next. It refuses to go round in a circle.
#[derive(Default)]
struct Pages(HashSet<String>);

impl Pages {
    fn after(&mut self, next: Option<String>) -> Result<Option<String>, RemoteError> {
        match &next {
            Some(page) if !self.0.insert(page.clone()) => {
                Err(RemoteError::Stopped("The tracker's pages repeat.".into()))
            }
            _ => Ok(next),
        }
    }
}

impl Run<'_> {
    pub async fn pull(&self) -> Result<(), Halt> {
        let since = self.lease.since.and_then(|since| since.checked_sub(OVERLAP).ok());
        // Taken first: a ticket that is tied meanwhile may be missing from the list without having gone.
        let tied = if since.is_none() { self.baton.tied(self.lease.connection.id).await? } else { Vec::new() };
        let (listed, until) = self.pull_tickets(since).await?;
        for (ticket, id, handle) in tied.iter().filter(|(_, id, _)| !listed.contains(id)) {
            self.look_up(*ticket, id, handle).await?;
        }
        self.pull_comments(since, until).await?;
        Ok(self.baton.advance(self.lease, until).await?)
    }

    /// Refreshes one ticket, or marks it as gone.
    pub async fn look_up(&self, ticket: TicketId, id: &str, handle: &str) -> Result<(), Halt> {
        match self.tracker.ticket(id, handle).await? {
            Found::Here(remote) => self.store(vec![*remote]).await,
            Found::Gone(fate) => Ok(self.execute(MarkGone { ticket, fate }).await?),
        }
    }

    pub async fn store(&self, mut tickets: Vec<RemoteTicket>) -> Result<(), Halt> {
        tickets.reverse();
        tickets.sort_by_key(|ticket| ticket.created_at);
        for step in tickets.chunks(STEP) {
            self.execute(RefreshTickets { connection: self.lease.connection.id, tickets: step.to_vec() }).await?;
        }
        Ok(())
    }

    /// Gives their ids, and the latest change on the first page: a later page may hold one made since that was read.
    async fn pull_tickets(&self, since: Option<Timestamp>) -> Result<(HashSet<String>, Option<Timestamp>), Halt> {
        let (mut listed, mut until, mut gathered) = (HashSet::new(), None, Vec::new());
        let (mut pages, mut page) = (Pages::default(), None);
        loop {
            let next = self.tracker.tickets(since, page).await.and_then(|Batch { items, next, reached }| {
                until = until.or(reached);
                listed.extend(items.iter().map(|ticket| ticket.name.id.clone()));
                gathered.extend(items);
                pages.after(next)
            });
            // What came before a failure is stored too.
            if gathered.len() >= GATHERED || !matches!(next, Ok(Some(_))) {
                self.store(std::mem::take(&mut gathered)).await?;
            }
            page = next?;
            if page.is_none() {
                return Ok((listed, until));
            }
        }
    }

    /// GitHub ends a list at about 30,000 comments, with a refusal or without a word. So one of several pages is asked
    /// for again from where it ended. The tickets are stored up to `until`.
    async fn pull_comments(&self, mut since: Option<Timestamp>, until: Option<Timestamp>) -> Result<(), Halt> {
        let (mut gathered, mut pages, mut page, mut stored) = (Vec::new(), Pages::default(), None, since);
        loop {
            let is_first = page.is_none();
            let Batch { items, next, reached } = match self.tracker.comments(since, page).await {
                Err(RemoteError::Refused(_)) if stored > since => {
                    Batch { items: Vec::new(), next: None, reached: None }
                }
                batch => batch?,
            };
            gathered.extend(items);
            page = pages.after(next)?;
            // A timeline is in the order of storing, so nothing is stored until all that is older has come.
            if reached.is_some() || page.is_none() {
                self.store_comments(std::mem::take(&mut gathered)).await?;
            }
            stored = stored.max(reached.and_then(|at| at.checked_sub(TICK).ok()));
            match (&page, stored > since) {
                (Some(_), true) => self.baton.advance(self.lease, stored.min(until)).await?,
                (Some(_), false) => {}
                (None, true) if !is_first => (since, pages) = (stored, Pages::default()),
                (None, _) => return Ok(()),
            }
        }
    }

    async fn store_comments(&self, mut comments: Vec<RemoteComment>) -> Result<(), Halt> {
        comments.sort_by_key(|it| (it.comment.created_at, it.comment.external_id.parse::<u64>().ok()));
        for step in comments.chunks(STEP) {
            self.execute(RefreshComments { connection: self.lease.connection.id, comments: step.to_vec() }).await?;
        }
        Ok(())
    }
}
