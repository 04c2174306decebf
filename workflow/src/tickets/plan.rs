//! How a selection is read, so that no view costs more than a few passes over an index of tickets.
//!
//! Every index of tickets holds the number, status, priority, assignee and project, so any of them can test those. What
//! else a filter names is looked up once, as [`Numbers`]. A group is read from its own index, so all groups together
//! take one pass.

use std::sync::Arc;

use super::Selection;
use super::numbers::Numbers;
use crate::Result;
use crate::command::Reader;
use crate::store::{Dialect, Sql};

/// Up to this many tickets are fetched by number and sorted, and so is any set of up to one ticket in [`RARE`]. With more,
/// an order's own index meets them soon enough.
const FEW: usize = 256;
const RARE: usize = 100;

/// Where a query starts.
#[derive(Clone, PartialEq)]
pub(crate) enum Lead {
    /// The index `tickets_` and this name.
    Index(&'static str),
    /// The tickets that have the label which this expression gives.
    Label(Sql),
}

/// The pieces of a query for a selection, all but its search. The tickets are `t`.
pub(crate) struct Source {
    pub tables: Sql,
    /// The column by which the first table is in the order of the tickets' numbers.
    pub number: &'static str,
    pub conditions: Sql,
}

impl Selection {
    pub fn is_few(&self) -> bool {
        self.among.as_ref().is_some_and(|among| among.len() <= FEW.max(self.out_of / RARE))
    }

    /// From the narrowest index that has it in the order of the numbers.
    pub fn source(&self, dialect: Dialect) -> Source {
        let lead = match self {
            Self { lead: Some(lead), .. } => lead.clone(),
            Self { parent: Some(_), .. } => Lead::Index("by_parent"),
            Self { iteration: Some(_), .. } => Lead::Index("by_iteration"),
            Self { assignee: Some(Some(id)), .. } if self.co_assignee != Some(*id) => Lead::Index("by_assignee"),
            Self { label: Some(label), .. } => Lead::Label(sql!("?", label)),
            Self { project: Some(Some(_)), .. } => Lead::Index("by_project"),
            Self { statuses: Some(statuses), .. } if statuses.len() <= 1 => Lead::Index("by_status"),
            Self { priorities: Some(priorities), .. } if priorities.len() == 1 => Lead::Index("by_priority"),
            _ => Lead::Index("by_age"),
        };
        self.source_from(&lead, dialect)
    }

    /// A few tickets are fetched by their numbers, whatever the lead.
    pub fn source_from(&self, lead: &Lead, dialect: Dialect) -> Source {
        let listed = self.among.as_ref().filter(|_| self.is_few()).map(|among| among.listed(dialect));
        let mut conditions = self.conditions();
        let unlisted = self.among.as_ref().filter(|_| listed.is_none());
        let is_led_by = |label| listed.is_none() && *lead == Lead::Label(sql!("?", label));
        self.label.iter().filter(|&label| !is_led_by(label)).for_each(|label| conditions.and(has_label(label)));

        // Without the `+ 0`, SQLite carries a cursor's bound over to `t.number`, and scans that range for each row.
        let (tables, number) = match (listed, lead) {
            (Some(listed), _) => {
                conditions.and(sql!("t.number = listed.column1 + 0"));
                (sql!("? listed CROSS JOIN @tickets[by_age] t", listed), "listed.column1")
            }
            (None, Lead::Label(label)) => {
                conditions.and(sql!("l.label = ? AND t.number = l.number + 0", label));
                (sql!("@ticket_labels l CROSS JOIN @tickets[by_age] t"), "l.number")
            }
            (None, Lead::Index(index)) => (sql!("@tickets[{index}] t"), "t.number"),
        };
        // On the first table, so that the other is not read for a number that is ruled out.
        unlisted.iter().for_each(|among| conditions.and(among.hold(number)));
        Source { tables, number, conditions }
    }

    /// Leaves out all but these tickets.
    pub fn keep(&mut self, numbers: Vec<i64>) {
        let kept = match &self.among {
            Some(among) => among.only(numbers),
            None => Numbers::in_tiers(vec![numbers]),
        };
        self.among = Some(Arc::new(kept));
    }
}

pub(crate) fn has_label(label: &str) -> Sql {
    sql!("EXISTS (SELECT 1 FROM @ticket_labels WHERE label = ? AND number = t.number)", label)
}

impl Reader {
    /// Turns the search into the numbers of all its matches.
    pub async fn resolve_search(&mut self, selection: &mut Selection) -> Result<()> {
        if let Some(text) = selection.search.take() {
            selection.among = Some(Arc::new(Numbers::in_tiers(self.matches(&text, selection.is_ranked).await?)));
        }
        Ok(())
    }

    /// Readies a selection to be sorted or parted. Afterwards either it is few, or any index can test it.
    pub async fn narrow(&mut self, selection: &mut Selection) -> Result<()> {
        self.resolve_search(selection).await?;
        if selection.is_few() {
            return Ok(());
        }
        if let Some(parent) = selection.parent.take() {
            let children =
                sql!("SELECT number FROM @tickets[by_parent] WHERE parent_id = ? AND deleted_at IS NULL", parent);
            selection.keep(self.db.numbers(children).await?);
        }
        if let Some(iteration) = selection.iteration.take() {
            let planned = sql!("SELECT number FROM @tickets[by_iteration] WHERE iteration_id = ?", iteration);
            selection.keep(self.db.numbers(planned).await?);
        }
        if let Some(label) = selection.label.take() {
            selection.keep(self.db.numbers(sql!("SELECT number FROM @ticket_labels WHERE label = ?", label)).await?);
        }
        if selection.among.is_some() && selection.out_of == 0 && !selection.is_few() {
            let made: i64 = self.db.one(sql!("SELECT last_number FROM @workspaces")).await?;
            selection.out_of = made as usize;
        }
        if !selection.is_few() {
            let Source { tables, conditions, .. } = selection.source(self.db.dialect());
            let most = FEW + 1;
            let some = self.db.numbers(sql!("SELECT t.number FROM ? WHERE ? LIMIT {most}", tables, conditions)).await?;
            if some.len() <= FEW {
                selection.keep_proven(some);
            }
        }
        Ok(())
    }
}
