//! How many tickets a view holds: from the tallies where they are exact, and otherwise by counting.

use std::collections::BTreeSet;

use baton_domain::{
    ids::{PrincipalId, ProjectId},
    members::Actor,
    tickets::{StatusCounts, TicketFilter},
    views::{Counts, Group, Grouping, Measure},
};

use super::groups::value_of;
use crate::{
    Baton, Result,
    command::Reader,
    store::{Json, Load},
    tickets::{Lead, POINTS, Selection, Source, Tallied, has_points},
};

impl Baton {
    /// This may visit every matching ticket, so no page waits for it.
    pub async fn count_tickets(
        &self,
        actor: &Actor,
        filter: &TicketFilter,
        grouping: Grouping,
        measure: Measure,
    ) -> Result<Counts> {
        let mut reader = self.reader(actor).await?;
        let mut selection = reader.select(filter).await?;
        selection.is_ranked = false;
        if measure == Measure::Points {
            selection.require(has_points());
            selection.lead = Some(Lead::Index("by_estimate"));
        } else if let Some(counts) = reader.tallied(&selection, grouping).await? {
            return Ok(counts);
        }
        reader.resolve_search(&mut selection).await?;
        let what = (&selection, measure);
        match grouping {
            Grouping::None => reader.count_by(what, "t.status", |_: String| vec![String::new()]).await,
            Grouping::Status => reader.count_by(what, "t.status", |status| vec![status]).await,
            Grouping::Priority => reader.count_by(what, "t.priority", |priority| vec![priority]).await,
            Grouping::Assignee => {
                reader.count_by(what, "t.assignee_id", |id: Option<PrincipalId>| vec![value_of(id)]).await
            }
            Grouping::Project => {
                reader.count_by(what, "t.project_id", |id: Option<ProjectId>| vec![value_of(id)]).await
            }
            Grouping::Label => {
                let each =
                    |Json(labels): Json<Vec<String>>| if labels.is_empty() { vec![String::new()] } else { labels };
                reader.count_by(what, "t.labels", each).await
            }
        }
    }
}

fn add(counts: &mut Counts, value: String, tickets: i64) {
    if tickets > 0 {
        *counts.groups.entry(value).or_default() += tickets;
    }
}

/// The counts of groups that have been read whole.
pub(super) fn counts_of(groups: &[Group]) -> Counts {
    let tickets: BTreeSet<_> = groups.iter().flat_map(|group| &group.page.matches.items).map(|row| row.id).collect();
    let mut counts = Counts { total: tickets.len() as i64, ..Counts::default() };
    for group in groups {
        add(&mut counts, group.value.clone(), group.page.matches.items.len() as i64);
    }
    counts
}

impl Reader {
    /// The counts, if the tallies hold exactly these tickets and can part them in this way.
    pub(super) async fn tallied(&mut self, selection: &Selection, grouping: Grouping) -> Result<Option<Counts>> {
        let Some((scope, name)) = selection.tally().filter(|&(tallied, _)| self.has_tallies(tallied)) else {
            return Ok(None);
        };
        if !matches!(
            (grouping, scope),
            (Grouping::None | Grouping::Status, _) | (Grouping::Project, Tallied::Workspace)
        ) {
            return Ok(None);
        }
        let admitted = |tally: StatusCounts| tally.0.into_iter().filter(|&(status, _)| selection.admits_status(status));
        let mut counts = Counts::default();
        for (status, tickets) in self.tallies(scope, Some(name)).await?.into_values().flat_map(admitted) {
            counts.total += tickets;
            add(&mut counts, value_of((grouping == Grouping::Status).then_some(status)), tickets);
        }
        if grouping == Grouping::Project {
            let mut outside = counts.groups.remove("").unwrap_or(0);
            for (project, tally) in self.tallies(Tallied::Project, None).await? {
                let tickets = admitted(tally).map(|(_, tickets)| tickets).sum();
                add(&mut counts, project, tickets);
                outside -= tickets;
            }
            add(&mut counts, String::new(), outside);
        }
        Ok(Some(counts))
    }

    /// `groups` gives the groups of the tickets that have one value in the column.
    async fn count_by<Value: Load>(
        &mut self,
        (selection, measure): (&Selection, Measure),
        column: &'static str,
        groups: fn(Value) -> Vec<String>,
    ) -> Result<Counts> {
        let Source { tables, conditions, .. } = selection.source(self.db.dialect());
        let sum = match measure {
            Measure::Tickets => "count(*)",
            Measure::Points => POINTS,
        };
        let query = sql!("SELECT {column}, {sum} FROM ? WHERE ? GROUP BY {column}", tables, conditions);
        let mut counts = Counts::default();
        for (value, tickets) in self.db.all::<(Value, i64)>(query).await? {
            counts.total += tickets;
            groups(value).into_iter().for_each(|group| add(&mut counts, group, tickets));
        }
        Ok(counts)
    }
}
