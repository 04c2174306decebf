//! Walks along `blocks` links. Those of a ticket in the trash are inert, and left out.

use std::collections::HashSet;

use baton_domain::ids::{ProjectId, ProjectRef, TicketId, TicketRef};
use baton_domain::links::LinkType;
use baton_domain::members::Actor;
use baton_domain::pictures::{DependencyGraph, GraphNode};
use baton_domain::scope::Blocking;
use baton_domain::tickets::Readiness;

use crate::command::Reader;
use crate::store::{Load, Row, Sql};
use crate::{Baton, Result};

impl Load for GraphNode {
    fn load(row: &mut Row) -> Result<Self> {
        let node = Self::new(row.take()?, row.take()?, row.take()?, row.take()?, row.take()?);
        Ok(Self { assignee: row.take()?, start_date: row.take()?, due_date: row.take()?, ..node })
    }
}

/// The columns of a [`GraphNode`] for the tickets of this alias, and the joins that they need.
pub(crate) fn node_of(t: &'static str) -> (Sql, Sql) {
    let columns = sql!(
        "{t}.number, {t}.key, {t}.title, {t}.status, {t}_project.id, {t}_project.name, {t}_project.color,
         {t}_assignee.name, {t}.start_date, {t}.due_date"
    );
    let joins = sql!(
        "LEFT JOIN @all_projects {t}_project ON {t}_project.id = {t}.project_id
         LEFT JOIN @all_principals {t}_assignee ON {t}_assignee.id = {t}.assignee_id"
    );
    (columns, joins)
}

impl Baton {
    /// All that blocks the ticket and all that it blocks, directly or not.
    pub async fn ticket_dependencies(&self, actor: &Actor, ticket: &TicketRef) -> Result<DependencyGraph> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket(ticket).await?;
        let start = || sql!("id = ?", ticket.id);
        let mut links = reader.links_into(start(), Walk::ToBlockers, sql!("TRUE")).await?;
        let onward = reader.links_into(start(), Walk::ToBlocked, sql!("TRUE")).await?;

        // What waits for this ticket may also wait for others, which have no bearing on it.
        let (blockers, blocked) = (links.iter().map(|link| &link.0), onward.iter().map(|link| &link.1));
        let related: HashSet<_> = blockers.chain(blocked).map(|node| node.number).chain([ticket.number]).collect();
        links.extend(onward.into_iter().filter(|(blocker, _)| related.contains(&blocker.number)));
        let graph = DependencyGraph::of_ticket(&ticket, reader.shown(Blocking(links)).await?.0);
        reader.with_work(graph).await
    }

    /// The blockers of the project's tickets. Outside the project it follows only those that still block.
    pub async fn project_dependencies(&self, actor: &Actor, project: &ProjectRef) -> Result<DependencyGraph> {
        let mut reader = self.reader(actor).await?;
        let project = reader.project_tag(project).await?.id;
        reader.blockers_of(sql!("project_id = ?", project), Some(project)).await
    }

    /// The blockers of these tickets, as of a project's.
    pub async fn dependencies_of(&self, actor: &Actor, tickets: &[TicketId]) -> Result<DependencyGraph> {
        let mut reader = self.reader(actor).await?;
        let tickets = reader.db.dialect().ids(tickets);
        reader.blockers_of(sql!("id IN ?", tickets), None).await
    }
}

#[derive(Clone, Copy)]
enum Walk {
    ToBlockers,
    ToBlocked,
}

impl Reader {
    async fn blockers_of(&mut self, tickets: Sql, home: Option<ProjectId>) -> Result<DependencyGraph> {
        let graph = DependencyGraph::of_project(home, self.links_toward(tickets).await?);
        self.with_work(graph).await
    }

    /// The blockers of these tickets, and those of each blocker that still blocks.
    pub async fn links_toward(&mut self, tickets: Sql) -> Result<Vec<(GraphNode, GraphNode)>> {
        let still_blocks = sql!("t.status NOT IN ?", Readiness::CLEARED.as_slice());
        let links = self.links_into(tickets, Walk::ToBlockers, still_blocks).await?;
        Ok(self.shown(Blocking(links)).await?.0)
    }

    async fn with_work(&mut self, mut graph: DependencyGraph) -> Result<DependencyGraph> {
        let numbers = self.db.dialect().numbers(&Vec::from_iter(graph.nodes.iter().map(|node| node.number)));
        let ids = self.db.all(sql!("SELECT id FROM ? it CROSS JOIN @tickets WHERE number = column1", numbers)).await?;
        graph.show_work(&self.active_on_each(&ids).await?);
        Ok(graph)
    }

    /// Each blocker, hidden or not, of each ticket that a walk from `start` reaches. The walk steps onto a ticket `t` if it `passes`.
    async fn links_into(&mut self, start: Sql, walk: Walk, passes: Sql) -> Result<Vec<(GraphNode, GraphNode)>> {
        let (near, far) = match walk {
            Walk::ToBlockers => ("target_id", "source_id"),
            Walk::ToBlocked => ("source_id", "target_id"),
        };
        let blocks = sql!("l.type = ?", LinkType::Blocks);
        let [(blocker, blockers_joins), (blocked, blockeds_joins)] = ["s", "t"].map(node_of);
        let query = sql!(
            "WITH RECURSIVE reached (id) AS (
                 SELECT id FROM @tickets WHERE deleted_at IS NULL AND ?
                 UNION SELECT t.id FROM reached CROSS JOIN @links l CROSS JOIN @tickets t
                 WHERE ? AND l.{near} = reached.id AND t.id = l.{far} AND t.deleted_at IS NULL AND ?
             )
             SELECT ?, ? FROM reached CROSS JOIN @links l CROSS JOIN @all_tickets s CROSS JOIN @tickets t ? ?
             WHERE ? AND l.target_id = reached.id AND s.id = l.source_id AND t.id = l.target_id AND s.deleted_at IS NULL",
            start,
            blocks,
            passes,
            blocker,
            blocked,
            blockers_joins,
            blockeds_joins,
            blocks
        );
        self.db.all(query).await
    }
}
