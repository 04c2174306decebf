//! Reads how iterations have gone. Each reader's figures are of the tickets that it sees.

use std::ops::Range;

use baton_domain::audit::Field;
use baton_domain::ids::IterationRef;
use baton_domain::iterations::{Iteration, IterationReport, Planned};
use baton_domain::members::Actor;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::TicketTag;

use crate::command::Reader;
use crate::tickets::{TAG, has_own_points};
use crate::{Baton, Result};

impl Baton {
    /// The latest first.
    pub async fn iterations(&self, actor: &Actor, paging: &Paging) -> Result<Page<IterationReport>> {
        let all = self.reader(actor).await?.cadence().await?.all;
        let Page { items: places, next_cursor } =
            paging.slice((0..all.len()).rev().collect(), |&place| all[place].id)?;
        let wanted = places.last().zip(places.first()).map_or(0..0, |(&first, &last)| first..last + 1);
        Ok(Page { items: self.reports(actor, &all, wanted).await?.into_iter().rev().collect(), next_cursor })
    }

    pub async fn iteration(&self, actor: &Actor, reference: &IterationRef) -> Result<IterationReport> {
        let cadence = self.reader(actor).await?.cadence().await?;
        let found = super::find(&cadence, reference)?;
        let place = cadence.all.partition_point(|it| it.start_date < found.start_date);
        Ok(self.reports(actor, &cadence.all, place..place + 1).await?.remove(0))
    }

    /// Each takes its own turn, so that many hold up nobody.
    async fn reports(&self, actor: &Actor, all: &[Iteration], wanted: Range<usize>) -> Result<Vec<IterationReport>> {
        let ended = all[..wanted.start].iter().filter(|it| it.closed_at.is_some());
        let mut past: Vec<_> = ended.rev().take(IterationReport::VELOCITY_OF).collect();
        past.reverse();
        let (mut reports, zone) = (Vec::new(), self.reader(actor).await?.time_zone(None).await?);
        for iteration in [past.clone(), all[wanted].iter().collect()].concat() {
            let tickets = self.reader(actor).await?.planned_for(iteration).await?;
            reports.push(IterationReport::of(iteration.clone(), &tickets, self.now(), &zone));
        }
        IterationReport::add_velocities(&mut reports);
        Ok(reports.split_off(past.len()))
    }
}

impl Reader {
    async fn planned_for(&mut self, iteration: &Iteration) -> Result<Vec<Planned>> {
        let existed = iteration.closed_at.map_or_else(|| sql!("TRUE"), |end| sql!("part.created_at < ?", end));
        let ever = sql!("SELECT ticket_id AS id FROM @iteration_tickets WHERE iteration_id = ?", iteration.id);
        let query = sql!(
            "SELECT t.number, CAST(CASE WHEN t.estimate IS NULL OR ? THEN 1 ELSE 0 END AS BIGINT), {TAG}
             FROM (?) ever CROSS JOIN @tickets t WHERE t.id = ever.id ORDER BY t.number + 0",
            has_own_points(&existed),
            ever
        );
        let tickets: Vec<(i64, bool, TicketTag)> = self.db.all(query).await?;
        let mut histories = self.histories(ever, &[Field::Iteration, Field::Estimate]).await?;
        let planned = |(number, has_own_points, ticket)| {
            Some(Planned { ticket, has_own_points, history: histories.remove(&number)? })
        };
        Ok(tickets.into_iter().filter_map(planned).collect())
    }
}
