//! Links between tickets, and the relations that they and the tree add up to.

mod cycles;

use std::collections::BTreeSet;

use baton_domain::Refusal;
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
use crate::{Baton, Result};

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
            Edge::Link(link) => Ok(self.add_links(&[(link, ends)]).await?.into_iter().collect::<Result<(), _>>()?),
        }
    }

    /// Stores those that are new and may be, each with its two tickets. Gives the verdict on each.
    pub async fn add_links(&mut self, links: &[(Link<'_>, [&Ticket; 2])]) -> Result<Vec<Result<(), Refusal>>> {
        let sources =
            self.db.dialect().ids(&Vec::from_iter(BTreeSet::from_iter(links.iter().map(|it| it.0.source.id))));
        let stored =
            sql!("SELECT source_id, type, target_id FROM ? it CROSS JOIN @links WHERE source_id = column1", sources);
        let mut known: BTreeSet<(TicketId, LinkType, TicketId)> = self.db.all(stored).await?.into_iter().collect();
        let (mut verdicts, mut new) = (vec![Ok(()); links.len()], Vec::new());
        for (place, (link, _)) in links.iter().enumerate() {
            new.extend(known.insert((link.source.id, link.kind, link.target.id)).then_some((place, *link)));
        }
        let (places, new): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        let mut rows = Vec::new();
        for (place, verdict) in places.into_iter().zip(self.check_links(&new).await?) {
            let (link, ends) = links[place];
            if verdict.is_ok() {
                rows.push(self.link_row(link));
                self.record_link(EventKind::LinkAdded, link, ends)?;
            }
            verdicts[place] = verdict;
        }
        self.db.insert_all("links", rows, "").await.map(|()| verdicts)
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
                    _ => {
                        self.note_unlinked(link);
                        self.record_link(EventKind::LinkRemoved, link, ends)
                    }
                }
            }
        }
    }

    /// A link changes both of its tickets, so each gets an event.
    fn record_link(&mut self, kind: EventKind, link: Link<'_>, ends: [&Ticket; 2]) -> Result<()> {
        let Link { source, target, .. } = link;
        for (near, relation, far) in [(source, link.kind.outward(), target), (target, link.kind.inward(), source)] {
            let relation = json!({ "kind": relation, "key": far.key, "id": far.id });
            let change = match kind {
                EventKind::LinkAdded => Change::added(Field::Relation, relation),
                _ => Change::removed(Field::Relation, relation),
            };
            self.record_all(vec![Entry::on_ticket(kind, end(ends, near)).changes([change])])?;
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
