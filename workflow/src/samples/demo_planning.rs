//! The demo's iterations, template and project update.

use baton_domain::ids::TicketRef;
use baton_domain::iterations::CreateIteration;
use baton_domain::members::Actor;
use baton_domain::projects::PostProjectUpdate;
use baton_domain::schedule::add_days;
use baton_domain::templates::{CreateTemplate, Repeat, TemplatePatch};
use baton_domain::tickets::{EditTicket, TicketPatch};

use super::demo::PROJECTS;
use crate::{Baton, Result};

const SPRINT_DAYS: i64 = 10;
/// The day on which tickets are put in the current iteration, and their numbers.
const PLANNED: [(i64, &[i64]); 7] =
    [(0, &[2, 4, 10]), (3, &[19]), (10, &[5, 20, 21, 11]), (13, &[22]), (20, &[6, 7, 23]), (23, &[24]), (26, &[12])];
const DAY_OF_THE_UPDATE: i64 = 21;

impl Baton {
    /// Does what falls on this day of the demo's past.
    pub(super) async fn play_planning(&self, me: &Actor, day: i64) -> Result<()> {
        if day == 0 {
            let today = self.today(me).await?;
            let (name, end_date) = (Some("Sprint 1".into()), Some(add_days(today, SPRINT_DAYS - 1)));
            self.execute(me, CreateIteration { name, start_date: Some(today), end_date, repeats: Some(true) }).await?;
        }
        self.fire_due_timers().await?;
        for &number in PLANNED.iter().filter(|&&(on, _)| on == day).flat_map(|(_, numbers)| *numbers) {
            let ticket = TicketRef::from(me.workspace.ticket_key(number));
            let estimate = self.ticket(me, &ticket).await?.estimate.or(Some(2 + number as u32 % 2));
            let patch = TicketPatch {
                iteration: Some(Some("current".into())),
                estimate: Some(estimate),
                ..TicketPatch::default()
            };
            self.execute(me, EditTicket { ticket, patch }).await?;
        }
        if day == DAY_OF_THE_UPDATE {
            let project = PROJECTS[0].0.into();
            let mut update = self.draft_project_update(me, &project).await?;
            update.text.insert_str(0, "*Demo data.* Paying by card works. The bank's challenge page is next.\n\n");
            self.execute(me, PostProjectUpdate { project, update }).await?;
        }
        Ok(())
    }

    pub(super) async fn add_template(&self, me: &Actor) -> Result<()> {
        let template = TemplatePatch {
            name: Some("Weekly release".into()),
            title: Some("Release the shop, {date}".into()),
            description: Some("*Demo data: a ticket that Baton makes every week.*".into()),
            project: Some(Some(PROJECTS[2].0.into())),
            due_in_days: Some(Some(2)),
            sub_tickets: Some(["Write the release notes", "Run the slow tests", "Deploy"].map(Into::into).into()),
            repeats: Some(Some(Repeat::Weekly)),
            first_date: Some(Some(add_days(self.today(me).await?, 4))),
            ..TemplatePatch::default()
        };
        self.execute(me, CreateTemplate(template)).await.map(drop)
    }
}
