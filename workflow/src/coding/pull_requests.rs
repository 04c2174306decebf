//! Keeps what forges say of pull requests, links them to the tickets that they name, and acts on their end.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use baton_domain::assignments::Assignment;
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::coding::{
    Checks, CodeChange, KnownPullRequest, Landing, LinkedPullRequest, NotePullRequest, PullState, RemotePullRequest,
    latest_change, pull_request_address, unmerged_change,
};
use baton_domain::ids::{AssignmentId, TicketId, TicketRef};
use baton_domain::inbox::InboxKind;
use baton_domain::limits;
use baton_domain::members::{Actor, Via};
use baton_domain::sync::Connection;
use baton_domain::tickets::{LinkPullRequest, Status, Ticket};

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::inbox::NewInboxItem;
use crate::store::{Json, Sql};
use crate::tickets::Grounds;
use crate::{Baton, Error, Lease, Result};

/// A change that waits for a connection.
pub struct Landable {
    pub run: Assignment,
    pub change: CodeChange,
    pub ticket: Ticket,
}

impl Baton {
    pub async fn pull_requests(&self, actor: &Actor, ticket: &TicketRef) -> Result<Vec<LinkedPullRequest>> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket_even_in_trash(ticket).await?;
        reader.pull_requests_of(&ticket).await
    }

    pub async fn landable(&self, Lease { actor, connection, .. }: &Lease) -> Result<Vec<Landable>> {
        let (mut reader, mut found) = (self.reader(actor).await?, Vec::new());
        let connections = reader.connections().await?;
        for run in reader.landing_where(sql!("TRUE")).await? {
            let Some((change, ticket)) = run.change.clone().zip(run.ticket_id) else { continue };
            let serving = change.branch.repository.as_ref().and_then(|it| Connection::serving(&connections, it));
            if serving.is_some_and(|serving| serving.id == connection.id) {
                found.push(Landable { ticket: reader.ticket_even_in_trash(&ticket.into()).await?, run, change });
            }
        }
        Ok(found)
    }

    /// The numbers of the repository's linked pull requests, each with whether to ask for it even if it is not listed as
    /// changed: it is new to Baton, or its checks may have moved on.
    pub async fn linked_pull_requests(
        &self,
        Lease { actor, connection, is_sweep, .. }: &Lease,
    ) -> Result<BTreeMap<u64, bool>> {
        let mut reader = self.reader(actor).await?;
        let query = sql!("SELECT status, linked_prs FROM ?", linking(&connection.target));
        let (mut unfinished, mut all) = (BTreeSet::new(), Vec::new());
        for (status, urls) in reader.db.all::<(Status, Vec<String>)>(query).await? {
            for address in urls.iter().filter_map(|url| pull_request_address(url)) {
                unfinished.extend((!status.is_terminal()).then(|| address.clone()));
                all.push(address);
            }
        }
        let known = reader.known_pull_requests(&all).await?;
        let number = |address: &String| {
            let (repository, number) = address.split_once('#')?;
            let is_due = match (connection.likeness(repository)?, known.get(address)) {
                (_, Some(known)) => known.state.is_open() && (*is_sweep || known.checks != Some(Checks::Passing)),
                (true, None) => unfinished.contains(address),
                (false, None) => return None,
            };
            Some((number.parse().ok()?, is_due))
        };
        Ok(all.iter().filter_map(number).collect())
    }
}

/// The tickets with a link that has these words in it, in any case.
fn linking(words: &str) -> Sql {
    sql!(
        "@tickets[by_pull_requests] WHERE linked_prs <> '[]' AND deleted_at IS NULL AND LOWER(linked_prs) LIKE ?",
        format!("%{words}%")
    )
}

impl Reader {
    pub async fn pull_requests_of(&mut self, ticket: &Ticket) -> Result<Vec<LinkedPullRequest>> {
        let addresses: Vec<_> = ticket.linked_prs.iter().filter_map(|url| pull_request_address(url)).collect();
        let known = self.known_pull_requests(&addresses).await?;
        let linked = |url: &String| {
            LinkedPullRequest::new(url.clone(), pull_request_address(url).and_then(|it| known.get(&it)), ticket.number)
        };
        Ok(ticket.linked_prs.iter().map(linked).collect())
    }

    async fn known_pull_requests(&mut self, addresses: &[String]) -> Result<HashMap<String, KnownPullRequest>> {
        let mut known = HashMap::new();
        for addresses in addresses.chunks(Sql::MOST_VALUES) {
            let query = sql!("SELECT address, record FROM @pull_requests WHERE address IN ?", addresses);
            known.extend(self.db.all(query).await?.into_iter().map(|(address, Json(record))| (address, record)));
        }
        Ok(known)
    }

    async fn tickets_linking(&mut self, address: &str) -> Result<Vec<Ticket>> {
        let query = sql!("SELECT id, linked_prs FROM ?", linking(&address.replace('#', "/pull%/")));
        let mut candidates: Vec<(TicketId, Vec<String>)> = self.db.all(query).await?;
        candidates.retain(|(_, urls)| urls.iter().any(|url| leads_to(url, address)));
        self.tickets_with(&candidates.into_iter().map(|(id, _)| id).collect::<Vec<_>>()).await
    }
}

fn leads_to(url: &str, address: &str) -> bool {
    pull_request_address(url).is_some_and(|it| it == address)
}

impl Handle for NotePullRequest {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let Self { found, since, opened_for } = self;
        let Some(address) = pull_request_address(&found.url) else { return Ok(()) };
        let before = writer.known_pull_requests(std::slice::from_ref(&address)).await?.remove(&address);
        let (mut known, has_ended) =
            (found.known(before.as_ref(), &writer.actor.workspace), found.has_just_ended(before.as_ref(), since));

        if let Some(run) = opened_for {
            known.is_a_runs = true;
            writer.tie_to_run(run, &found, &address).await?;
        }
        if found.state.is_open() || has_ended && found.state == PullState::Merged {
            for number in
                known.named.iter().filter(|it| before.as_ref().is_none_or(|before| !before.named.contains(it)))
            {
                let key = writer.actor.workspace.ticket_key(*number);
                writer.link_once(key.into(), &found.url, &address).await?;
            }
        }
        let tickets = writer.tickets_linking(&address).await?;
        if before.as_ref() == Some(&known) || before.is_none() && tickets.is_empty() {
            return Ok(());
        }
        let key = columns! { workspace_id: writer.workspace, address: address };
        writer.db.execute(key.upsert_into("pull_requests", columns! { record: Json(&known) })).await?;
        for ticket in tickets {
            let name = Change::added(Field::PullRequest, format!("#{}", found.number));
            let state = Change::between(Field::State, &before.as_ref().map(|it| it.state), &Some(known.state));
            let checks = Change::between(Field::Checks, &before.as_ref().and_then(|it| it.checks), &known.checks);
            let kind = if state.is_some() { EventKind::PullRequestUpdated } else { EventKind::ChecksChanged };
            if state.is_some() && known.state != PullState::Closed {
                writer.settle_on_ticket(ticket.id, &[InboxKind::Unmerged]).await?;
            }
            if state.is_some() || checks.is_some() {
                writer
                    .record(Entry::on_ticket(kind, &ticket).changes([name].into_iter().chain(state).chain(checks)))
                    .await?;
            }
            if has_ended {
                let mut baton = writer.as_baton();
                baton.actor.via = Via::Merge;
                baton.follow_end(ticket, &found, &address).await?;
            }
        }
        Ok(())
    }
}

impl Writer {
    async fn tie_to_run(&mut self, run: AssignmentId, found: &RemotePullRequest, address: &str) -> Result<()> {
        let run = self.assignment(run).await?;
        let Some((change, ticket)) = run.change.clone().zip(run.ticket_id) else { return Ok(()) };
        self.store_change(run, CodeChange { pull_request: Some(found.url.clone()), ..change }).await?;
        self.link_once(ticket.into(), &found.url, address).await
    }

    /// A key that names no ticket, or one that has all the links that it may, is passed over.
    async fn link_once(&mut self, ticket: TicketRef, url: &str, address: &str) -> Result<()> {
        let found = Error::unless_refused(self.ticket(&ticket).await)?;
        if found.is_some_and(|it| !it.linked_prs.iter().any(|url| leads_to(url, address))) {
            Error::unless_refused(LinkPullRequest { ticket, url: url.to_owned() }.handle(self).await)?;
        }
        Ok(())
    }

    async fn follow_end(&mut self, ticket: Ticket, ended: &RemotePullRequest, address: &str) -> Result<()> {
        let (runs, is_merged) = (self.runs_on(ticket.id).await?, ended.state == PullState::Merged);
        let is_its_own = |change: &CodeChange| match &change.pull_request {
            Some(url) => leads_to(url, address),
            None => change.branch.commit == ended.commit,
        };
        let own = latest_change(&runs).filter(|(_, change)| is_its_own(change));
        let is_approved = own.is_some_and(|(_, change)| change.landing == Landing::Approved);
        match own.map(|(run, change)| (run.clone(), change.clone())) {
            Some((run, change)) if is_merged => _ = self.mark_merged(run, change).await?,
            Some((run, mut change)) => {
                change.shelve(Some("Its pull request was closed without being merged. Approving opens another."));
                self.store_change(run, CodeChange { pull_request: None, ..change }).await?;
            }
            None => {}
        }
        let links = self.pull_requests_of(&ticket).await?;
        let closes = own.is_some() || links.iter().any(|it| it.closes && leads_to(&it.url, address));
        if ticket.status.is_terminal() || !closes || is_merged && links.iter().any(LinkedPullRequest::keeps_ticket_open)
        {
            return Ok(());
        }
        if is_merged {
            self.finish(ticket, is_approved).await
        } else {
            self.report_unmerged(&ticket, &runs, ended).await
        }
    }

    /// A handoff is left to its receipt. With a reviewer, or with code that is still on its way, the ticket goes to review.
    async fn finish(&mut self, ticket: Ticket, is_approved: bool) -> Result<()> {
        if self.open_handoff_on(ticket.id).await?.is_some() {
            return Ok(());
        }
        let has_more =
            unmerged_change(&self.runs_on(ticket.id).await?).is_some_and(|(_, it)| it.landing != Landing::Shelved);
        let is_held = has_more || !is_approved && self.collaborators(&ticket).await?.iter().any(|it| it.is_reviewer());
        let mut ticket = ticket;
        for status in ticket.status.path_to(if is_held { Status::InReview } else { Status::Done }).unwrap_or_default() {
            let mut next = ticket.clone();
            next.enter(status, None, self.now);
            let grounds = Grounds { reason: Some("Its pull request was merged.".into()), ..Grounds::default() };
            ticket = self.update_ticket_on(grounds, &ticket, next).await?;
        }
        Ok(())
    }

    async fn report_unmerged(
        &mut self,
        ticket: &Ticket,
        runs: &[Assignment],
        closed: &RemotePullRequest,
    ) -> Result<()> {
        let starter = runs.first().and_then(|run| run.chain.started_by.as_ref());
        let mut person = None;
        for candidate in [starter, ticket.assignee.as_ref(), ticket.created_by.as_ref()] {
            person = person.or(self.decider(candidate).await?);
        }
        let person = match person {
            Some(person) => person,
            None => self.coordinator().await?,
        };
        let text = format!("{} was closed without being merged.", limits::clipped(&closed.url, limits::TITLE_CHARS));
        self.ask_person(&person, NewInboxItem::on_ticket(InboxKind::Unmerged, ticket, &text)).await.map(drop)
    }

    /// Closing a ticket decides what is to become of its unmerged work.
    pub async fn settle_unmerged(&mut self, before: &Ticket, after: &Ticket) -> Result<()> {
        if after.status.is_terminal() && !before.status.is_terminal() && !after.linked_prs.is_empty() {
            self.settle_on_ticket(after.id, &[InboxKind::Unmerged]).await?;
        }
        Ok(())
    }
}
