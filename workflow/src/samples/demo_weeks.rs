//! The demo's past four weeks, played on a clock of their own, so that its charts have something to show.

use baton_domain::{
    assignments::{Acknowledge, Assign, Complete, Outcome, ReportUsage},
    channels::CreateChannel,
    ids::TicketRef,
    inbox::Dismiss,
    limits::PAGE_SIZE,
    members::Actor,
    page::Paging,
    tickets::{CreateTicket, Status},
};
use jiff::SignedDuration;

use super::demo::{PROJECTS, description};
use crate::{Baton, Clock, Result};

pub(super) const DAYS: i64 = 28;
const CHANNEL: &str = "chores";
/// The first tickets reach their statuses one after another, so many days apart.
const PACE: i64 = 3;

/// What the first project turns out to need as well: the day it is added, its title, and the day it is done.
const ADDITIONS: [(i64, &str, Option<i64>); 6] = [
    (2, "Keep the basket when signing in", Some(6)),
    (5, "Work out tax by address", Some(15)),
    (5, "Check postcodes as they are typed", Some(11)),
    (12, "Show delivery dates before payment", Some(19)),
    (17, "Take discount codes", Some(25)),
    (22, "Turn the new checkout on for everyone", None),
];

impl Baton {
    /// Moves `clock`, which is this node's, through the days. On the way each of `moves` is made.
    pub(super) async fn play_weeks(
        &self,
        clock: &Clock,
        [me, coder, tester]: [&Actor; 3],
        moves: &[(&Actor, TicketRef, Status)],
    ) -> Result<()> {
        self.execute(me, CreateChannel { name: CHANNEL.into() }).await?;
        let (start, mut added) = (self.now(), Vec::new());
        self.play_planning(me, 0).await?;
        for day in 1..DAYS {
            clock.advance(self.now().duration_until(start + SignedDuration::from_hours(24 * day)));
            for (_, title, done) in ADDITIONS.into_iter().filter(|&(on, ..)| on == day) {
                let ticket = CreateTicket {
                    description: Some(description(title)),
                    parent: Some(me.workspace.ticket_key(1).into()),
                    project: Some(PROJECTS[0].0.into()),
                    ..CreateTicket::titled(title)
                };
                added.push((TicketRef::from(self.execute(me, ticket).await?.id), done));
            }
            self.play_planning(me, day).await?;
            for (ticket, _) in added.iter().filter(|&&(_, done)| done == Some(day)) {
                self.play_to(me, ticket, Status::Done).await?;
            }
            for (_, (actor, ticket, status)) in
                (0_i64..).zip(moves).filter(|(nth, _)| nth * PACE % (DAYS - 2) + 1 == day)
            {
                self.play_to(actor, ticket, *status).await?;
            }
            for (agent, chore, every) in [(coder, "Update the dependencies", 2), (tester, "Run the slow tests", 3)] {
                if day % every == 0 || day % 5 == 1 {
                    self.play_chore(clock, [me, agent], chore, day + every).await?;
                }
            }
        }
        // All that was settled long ago.
        for item in self.inbox(me, &Paging::first(PAGE_SIZE)).await?.items {
            self.execute(me, Dismiss { item: item.id }).await?;
        }
        Ok(())
    }

    /// `luck` decides how long the agent takes to answer, what the run costs and how it ends.
    async fn play_chore(&self, clock: &Clock, [me, agent]: [&Actor; 2], chore: &str, luck: i64) -> Result<()> {
        let assignment = self.execute(me, Assign::in_channel(agent.name().into(), CHANNEL.into(), chore)).await?.id;
        clock.advance(SignedDuration::from_millis(900 + luck * 3_700 % 8_000));
        self.execute(agent, Acknowledge { assignment }).await?;
        self.execute(agent, ReportUsage { assignment, cost_cents: Some(15 + luck * 17 % 60), tokens: None }).await?;
        let (status, summary) = match luck % 11 {
            2 => {
                clock.advance(SignedDuration::from_hours(1));
                return self.fire_due_timers().await.map(drop);
            }
            7 => (Outcome::Failed, "Demo data: the build machine ran out of memory."),
            _ => (Outcome::Completed, "Demo data: done, and nothing broke."),
        };
        clock.advance(SignedDuration::from_mins(3 + luck % 9));
        self.execute(agent, Complete { assignment, status, summary: summary.into() }).await.map(drop)
    }
}
