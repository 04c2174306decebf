//! Which events a filter on the trail lets through.

use baton_domain::Code;
use baton_domain::audit::{ActorKind, AuditFilter, EventKind, Field, Order};
use baton_domain::schedule::instants;
use baton_domain::tickets::{TicketFilter, names_in};

use super::trail::stretch;
use crate::command::Reader;
use crate::store::Sql;
use crate::{Error, Result};

/// Conditions on `events e`.
#[derive(Clone)]
pub(super) struct Matches {
    pub conditions: Sql,
    /// An event must also meet one of these. They have no index in common, so each is read by itself.
    either: Option<[Sql; 2]>,
    order: Order,
}

impl Matches {
    /// The query for the next events after the one with seq `last`.
    pub fn stretch(&self, last: Option<i64>, limit: usize) -> Sql {
        let next = |also: &Sql| stretch(sql!("? AND ?", self.conditions, also), self.order, last, limit);
        let Some([one, other]) = &self.either else { return next(&sql!("TRUE")) };
        let direction = if self.order == Order::Newest { "DESC" } else { "ASC" };
        sql!(
            "SELECT * FROM (?) one UNION ALL SELECT * FROM (?) other ORDER BY seq {direction} LIMIT ?",
            next(one),
            next(other),
            limit
        )
    }
}

/// The condition that `events e` changes one of these fields. In JSON a quote in someone's text is escaped, so only a
/// real change matches.
pub(crate) fn changes_any(fields: &[Field]) -> Sql {
    Sql::join(fields.iter().map(|field| sql!("e.content LIKE ?", format!(r#"%"field":"{field}"%"#))), " OR ")
}

impl Reader {
    pub(super) async fn matches_of(&mut self, filter: &AuditFilter) -> Result<Matches> {
        let (mut conditions, mut either) = (sql!("TRUE"), None);
        if let Some(actors) = &filter.actor {
            conditions.and(self.is_by_any(actors.as_str()).await?);
        }
        if let Some(ticket) = &filter.ticket {
            conditions.and(sql!("e.ticket_id = ?", self.ticket_even_in_trash(ticket).await?.id));
        }
        if let Some(project) = &filter.project {
            // A move to another project is filed under that one.
            let id = self.project_tag(project).await?.id;
            let names_it = format!(r#"%"id":"{id}"%"#);
            let moved_out =
                sql!("e.kind = ? AND e.project_id <> ? AND e.content LIKE ?", EventKind::TicketUpdated, id, names_it);
            either = Some([sql!("e.project_id = ?", id), moved_out]);
        }
        if let Some(kinds) = &filter.kind {
            conditions.and(sql!("e.kind IN ?", kinds.0.as_slice()));
        }
        if filter.progress == Some(false) {
            conditions.and(sql!("e.kind <> ?", EventKind::AssignmentUpdated));
        }
        let [from, to] = match filter.from.or(filter.to) {
            Some(_) => instants(filter.from, filter.to, &self.time_zone(filter.zone.as_deref()).await?)?,
            None => [None; 2],
        };
        for since in filter.since.into_iter().chain(from) {
            conditions.and(sql!("e.at >= ?", since));
        }
        for until in filter.until.into_iter().chain(to) {
            conditions.and(sql!("e.at < ?", until));
        }
        Ok(Matches { conditions, either, order: filter.order.unwrap_or_default() })
    }

    async fn is_by_any(&mut self, list: &str) -> Result<Sql> {
        match self.is_by(list).await {
            Err(Error::Refused(refusal)) if refusal.code == Code::NotFound && list.contains(',') => {}
            whole => return whole,
        }
        let mut each = vec![sql!("FALSE")];
        for name in names_in(list)? {
            each.push(self.is_by(name).await?);
        }
        // The log is then read in its order to the end of a page, where each actor's index would be read whole.
        Ok(sql!("CASE WHEN ? THEN TRUE ELSE FALSE END", Sql::join(each, " OR ")))
    }

    async fn is_by(&mut self, name: &str) -> Result<Sql> {
        Ok(match (name, self.principal_past_or_present(&name.into()).await) {
            (TicketFilter::NONE, _) => sql!("e.actor_id IS NULL"),
            ("people", Err(Error::Refused(_))) => sql!("e.actor_kind = ?", ActorKind::Human.as_str()),
            ("agents", Err(Error::Refused(_))) => sql!("e.actor_kind = ?", ActorKind::Agent.as_str()),
            (_, id) => sql!("e.actor_id = ?", id?),
        })
    }
}
