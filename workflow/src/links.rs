//! Links between tickets, and the relations that they and the tree add up to.

use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::ids::{TicketId, TicketRef};
use baton_domain::links::{AddRelation, Edge, Link, LinkType, Relation, RelationKind, RemoveRelation};
use baton_domain::members::Actor;
use baton_domain::tickets::{Ticket, TicketTag};
use serde_json::json;

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::store::Columns;
use crate::tickets::TAG;
use crate::{Baton, Error, Result};

impl Baton {
    /// The ticket's parent, sub-tickets and links.
    pub async fn relations(&self, actor: &Actor, ticket: &TicketRef) -> Result<Vec<Relation>> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket(ticket).await?;
        let mut relations = Vec::new();
        for (kind, condition) in [
            (RelationKind::SubIssueOf, sql!("t.id = ?", ticket.parent_id)),
            (RelationKind::ParentOf, sql!("t.parent_id = ?", ticket.id)),
        ] {
            let query =
                sql!("SELECT {TAG} FROM @tickets t WHERE t.deleted_at IS NULL AND ? ORDER BY t.number", condition);
            relations.extend(reader.db.all(query).await?.into_iter().map(|other| Relation::new(kind, other)));
        }
        relations.extend(reader.links(ticket.id).await?);
        Ok(relations)
    }
}

impl Reader {
    /// The ticket's links by kind. Those to a ticket in the trash are inert, and left out.
    pub async fn links(&mut self, ticket: TicketId) -> Result<Vec<Relation>> {
        let from = |near: &str, far: &str, outward: bool| {
            sql!(
                "SELECT l.type, ?, {TAG} FROM @links l CROSS JOIN @all_tickets t
                 WHERE l.{near} = ? AND t.id = l.{far} AND t.deleted_at IS NULL",
                outward,
                ticket
            )
        };
        let query = sql!("? UNION ALL ?", from("source_id", "target_id", true), from("target_id", "source_id", false));
        let rows: Vec<(LinkType, bool, TicketTag)> = self.db.all(query).await?;
        let kind = |link: LinkType, outward| if outward { link.outward() } else { link.inward() };
        let mut links: Vec<_> =
            rows.into_iter().map(|(link, outward, other)| Relation::new(kind(link, outward), other)).collect();
        links.sort_by_key(|link| (link.kind, link.id));
        links = self.shown(links).await?;
        links.retain(Relation::is_worth_showing);
        Ok(links)
    }

    /// Refuses a link that would close a cycle or be a second `duplicateOf`, whether or not it is stored yet.
    async fn check_link(&mut self, link: Link<'_>) -> Result<()> {
        if link.kind.is_symmetric() {
            return Ok(());
        }
        let step = sql!(
            "@links l CROSS JOIN @all_tickets t WHERE l.source_id = reached.id AND l.type = ?
             AND t.id = l.target_id AND t.deleted_at IS NULL AND NOT (l.source_id = ? AND l.target_id = ?)",
            link.kind,
            link.source.id,
            link.target.id
        );
        let query = sql!(
            "WITH RECURSIVE reached (id, key) AS (
                 SELECT id, key FROM @all_tickets WHERE id IN (?, ?) UNION SELECT t.id, t.key FROM reached CROSS JOIN ?
             )
             SELECT reached.key, t.key FROM reached CROSS JOIN ?",
            link.source.id,
            link.target.id,
            step,
            step
        );
        Ok(link.check(&self.db.all(query).await?)?)
    }

    fn link_row(&self, Link { kind, source, target }: Link<'_>) -> Columns {
        columns! { workspace_id: self.workspace, source_id: source.id, type: kind, target_id: target.id }
    }
}

impl Writer {
    /// Gives `ticket` this relation to `other`. A refusal comes before any write.
    pub async fn relate(&mut self, ticket: &Ticket, kind: RelationKind, other: &Ticket) -> Result<()> {
        let ends = [ticket, other];
        match kind.edge(&ticket.tag(), &other.tag())? {
            Edge::Parent { child, parent } => {
                let before = end(ends, child);
                let mut after = before.clone();
                self.place_under(&mut after, parent).await?;
                self.update_ticket(before, after).await.map(drop)
            }
            Edge::Link(link) => {
                let row = self.link_row(link);
                if self.db.exists(sql!("@links WHERE ?", row.conditions())).await? {
                    return Ok(());
                }
                self.check_link(link).await?;

                self.db.execute(row.insert_into("links")).await?;
                self.record_link(EventKind::LinkAdded, link, ends).await
            }
        }
    }

    async fn unrelate(&mut self, ticket: &Ticket, kind: RelationKind, other: &Ticket) -> Result<()> {
        let ends = [ticket, other];
        match kind.edge(&ticket.tag(), &other.tag())? {
            Edge::Parent { child, parent } => {
                let before = end(ends, child);
                let mut after = before.clone();
                if before.parent_id == Some(parent.id) {
                    after.set_parent(None);
                }
                self.update_ticket(before, after).await.map(drop)
            }
            Edge::Link(link) => {
                let delete = sql!("DELETE FROM links WHERE ?", self.link_row(link).conditions());
                match self.db.execute(delete).await? {
                    0 => Ok(()),
                    _ => self.record_link(EventKind::LinkRemoved, link, ends).await,
                }
            }
        }
    }

    /// Checks the links of a ticket that has just left the trash. Drops those that no longer hold, and says why.
    pub async fn revive_links(&mut self, ticket: &Ticket) -> Result<Vec<String>> {
        let mut dropped = Vec::new();
        for Relation { kind, id, key, title, status, .. } in self.links(ticket.id).await? {
            let (near, far) = (ticket.tag(), TicketTag { id, key, title, status });
            let Edge::Link(link) = kind.edge(&near, &far)? else { continue };
            match self.check_link(link).await {
                Err(Error::Refused(refusal)) => {
                    let (source, target) = (&link.source.key, &link.target.key);
                    dropped.push(format!("The link \"{source} {} {target}\" was dropped. {refusal}", link.kind));
                    let other = self.ticket(&id.into()).await?;
                    self.unrelate(ticket, kind, &other).await?;
                }
                other => other?,
            }
        }
        Ok(dropped)
    }

    /// A link changes both of its tickets, so each gets an event.
    async fn record_link(&mut self, kind: EventKind, link: Link<'_>, ends: [&Ticket; 2]) -> Result<()> {
        let Link { source, target, .. } = link;
        for (near, relation, far) in [(source, link.kind.outward(), target), (target, link.kind.inward(), source)] {
            let relation = json!({ "kind": relation, "key": far.key, "id": far.id });
            let change = match kind {
                EventKind::LinkAdded => Change::added(Field::Relation, relation),
                _ => Change::removed(Field::Relation, relation),
            };
            self.record(Entry::on_ticket(kind, end(ends, near)).changes([change])).await?;
        }
        Ok(())
    }
}

fn end<'a>([first, second]: [&'a Ticket; 2], tag: &TicketTag) -> &'a Ticket {
    if first.id == tag.id { first } else { second }
}

impl Handle for AddRelation {
    async fn handle(self, writer: &mut Writer) -> Result<Relation> {
        let (ticket, target) = (writer.ticket(&self.ticket).await?, writer.ticket(&self.target).await?);
        writer.relate(&ticket, self.kind, &target).await?;
        Ok(Relation::new(self.kind, target.tag()))
    }
}

impl Handle for RemoveRelation {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let (ticket, target) = (writer.ticket(&self.ticket).await?, writer.ticket(&self.target).await?);
        writer.unrelate(&ticket, self.kind, &target).await
    }
}
