//! Looks up the links that new ones could close a cycle with, once for any number of them.

use std::collections::HashSet;

use baton_domain::Refusal;
use baton_domain::ids::TicketId;
use baton_domain::links::{Link, LinkType, check_links};
use baton_domain::tickets::TicketTag;

use crate::Result;
use crate::command::{Reader, Writer};
use crate::tickets::TAG;

const ACYCLIC: [LinkType; 2] = [LinkType::Blocks, LinkType::DuplicateOf];

impl Reader {
    /// Refuses each link that would close a cycle or be a second `duplicateOf`, whether or not it is stored yet.
    pub(super) async fn check_links(&mut self, links: &[Link<'_>]) -> Result<Vec<Result<(), Refusal>>> {
        let mut verdicts = vec![Ok(()); links.len()];
        for kind in ACYCLIC {
            let (places, of_kind): (Vec<_>, Vec<_>) =
                links.iter().copied().enumerate().filter(|(_, link)| link.kind == kind).unzip();
            if !of_kind.is_empty() {
                let stored = self.onward_from(kind, &of_kind).await?;
                places.into_iter().zip(check_links(&of_kind, &stored)).for_each(|(place, it)| verdicts[place] = it);
            }
        }
        Ok(verdicts)
    }

    /// The other links of their type that can be reached from these, by key.
    async fn onward_from(&mut self, kind: LinkType, links: &[Link<'_>]) -> Result<Vec<(String, String)>> {
        let dialect = self.db.dialect();
        let (sources, mut starts): (Vec<_>, Vec<_>) = links.iter().map(|it| (it.source.id, it.target.id)).unzip();
        if kind == LinkType::DuplicateOf {
            starts.extend(sources);
        } else {
            let way_back = sql!(
                "? it CROSS JOIN @links[by_target] WHERE target_id = column1 AND type = ?",
                dialect.ids(&sources),
                kind
            );
            if !self.db.exists(way_back).await? {
                return Ok(Vec::new());
            }
        }
        let step = sql!(
            "@links l CROSS JOIN @all_tickets t
             WHERE l.source_id = reached.id AND l.type = ? AND t.id = l.target_id AND t.deleted_at IS NULL",
            kind
        );
        let query = sql!(
            "WITH RECURSIVE reached (id, key) AS (
                 SELECT id, key FROM ? it CROSS JOIN @all_tickets WHERE id = column1
                 UNION SELECT t.id, t.key FROM reached CROSS JOIN ?
             )
             SELECT reached.key, t.key FROM reached CROSS JOIN ?",
            dialect.ids(&starts),
            step,
            step
        );
        let own: HashSet<_> = links.iter().map(Link::keys).collect();
        let mut onward: Vec<(String, String)> = self.db.all(query).await?;
        onward.retain(|(source, target)| !own.contains(&(source.as_str(), target.as_str())));
        Ok(onward)
    }
}

impl Writer {
    /// Checks the links of tickets that have just left the trash. Drops those that no longer hold, and gives the two ends
    /// of each with the reason.
    pub async fn revive_links(&mut self, tickets: &[TicketId]) -> Result<Vec<([TicketId; 2], String)>> {
        let at = |end: &str| {
            let ids = self.db.dialect().ids(tickets);
            sql!("SELECT source_id, type, target_id FROM ? it CROSS JOIN @links WHERE {end} = column1", ids)
        };
        // PostgreSQL's statistics have these tickets in the trash. Asked for those outside it, it would expect none, and
        // try each pair of them.
        let query = sql!(
            "SELECT l.type, s.id, s.key, s.title, s.status, {TAG}
             FROM (? UNION ?) l CROSS JOIN @all_tickets s CROSS JOIN @all_tickets t
             WHERE l.type IN ? AND s.id = l.source_id AND t.id = l.target_id
               AND COALESCE(s.deleted_at, t.deleted_at) IS NULL
             ORDER BY s.number, t.number",
            at("source_id"),
            at("target_id"),
            ACYCLIC.as_slice()
        );
        let rows: Vec<(LinkType, TicketTag, TicketTag)> = self.db.all(query).await?;
        let links: Vec<_> = rows.iter().map(|(kind, source, target)| Link { kind: *kind, source, target }).collect();
        let mut dropped = Vec::new();
        for (&Link { kind, source, target }, verdict) in links.iter().zip(self.check_links(&links).await?) {
            if let Err(refusal) = verdict {
                let why = format!("The link \"{} {kind} {}\" was dropped. {refusal}", source.key, target.key);
                dropped.push(([source.id, target.id], why));
                let (source, target) = (self.ticket(&source.id.into()).await?, self.ticket(&target.id.into()).await?);
                self.unrelate(&source, kind.outward(), &target).await?;
            }
        }
        Ok(dropped)
    }
}
