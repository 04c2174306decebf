//! All that the busiest pages read, in as few round trips as it can be had in.

use baton_domain::assignments::Assignment;
use baton_domain::channels::Artifact;
use baton_domain::coding::LinkedPullRequest;
use baton_domain::ids::TicketRef;
use baton_domain::inbox::InboxCounts;
use baton_domain::iterations::IterationTag;
use baton_domain::labels::Label;
use baton_domain::limits::PAGE_SIZE;
use baton_domain::members::{Actor, Member, Principal};
use baton_domain::page::{Page, Paging};
use baton_domain::projects::Project;
use baton_domain::sync::{Connection, SyncState};
use baton_domain::teams::TeamTag;
use baton_domain::tickets::{Company, TicketDetail};
use baton_domain::views::SavedView;

use crate::{Baton, Result};

/// What the frame around every page shows.
pub struct Surroundings {
    pub members: Vec<Member>,
    pub former: Vec<Principal>,
    /// Assignees whom an import has named, and who are no members.
    pub outsiders: Vec<String>,
    /// Without their counts.
    pub projects: Vec<Project>,
    pub labels: Vec<Label>,
    /// Those that have not ended, the earliest first.
    pub iterations: Vec<IterationTag>,
    pub views: Vec<SavedView>,
    pub inbox: InboxCounts,
    /// The seq of the latest redaction. Whatever was read before it may hold text that is gone.
    pub last_redaction: Option<i64>,
}

pub struct TicketPage {
    pub detail: TicketDetail,
    pub files: Vec<Artifact>,
    pub pull_requests: Vec<LinkedPullRequest>,
    /// The work that grew from the same requests as its assignments, newest first.
    pub chain: Page<Assignment>,
    pub sync: Option<SyncState>,
    pub connections: Vec<Connection>,
    pub teams: Vec<TeamTag>,
    pub is_followed: bool,
    /// Whether a plan for it is running or paused.
    pub has_plan: bool,
    pub in_trash: Option<Company>,
}

impl Baton {
    pub async fn surroundings(&self, actor: &Actor) -> Result<Surroundings> {
        let mut reader = self.reader(actor).await?;
        let (members, former, outsiders, projects, labels, iterations, views, inbox, last_redaction) = at_once!(
            reader: reader.members().await,
            reader.former_members().await,
            reader.outsiders().await,
            reader.uncounted_projects().await,
            reader.colored_labels().await,
            reader.open_iterations().await,
            reader.views().await,
            reader.inbox_counts().await,
            reader.last_redaction().await,
        )?;
        Ok(Surroundings { members, former, outsiders, projects, labels, iterations, views, inbox, last_redaction })
    }

    /// Also finds a ticket in the trash, so that its page can offer to restore it.
    pub async fn ticket_page(&self, actor: &Actor, ticket: &TicketRef) -> Result<TicketPage> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket_even_in_trash(ticket).await?;
        let same_roots =
            sql!("root_id IN (SELECT root_id FROM @assignments[by_ticket] WHERE ticket_id = ?)", ticket.id);
        let (detail, files, pull_requests, chain, sync, connections, teams, is_followed, has_plan, in_trash) = at_once!(
            reader: reader.detail_of(ticket.clone()).await,
            reader.files_of(&ticket).await,
            reader.pull_requests_of(&ticket).await,
            reader.latest_assignments(same_roots, &Paging::first(PAGE_SIZE)).await,
            reader.sync_state(&ticket).await,
            reader.connections().await,
            reader.team_tags().await,
            reader.follows_ticket(ticket.id).await,
            if ticket.children.is_empty() { Ok(false) } else { reader.has_live_plan(ticket.id.into()).await },
            reader.company_in_trash(&ticket).await,
        )?;
        Ok(TicketPage {
            detail,
            files,
            pull_requests,
            chain,
            sync,
            connections,
            teams,
            is_followed,
            has_plan,
            in_trash,
        })
    }
}
