//! Reads what is left of a project and how fast it has gone, for its timeline and its forecast.

use std::collections::HashSet;

use baton_domain::ids::ProjectRef;
use baton_domain::links::LinkType;
use baton_domain::members::Actor;
use baton_domain::page::Paging;
use baton_domain::pictures::{Dependency, GraphNode};
use baton_domain::projects::{Project, ProjectStatus};
use baton_domain::schedule::{Conflict, Finish, Forecast, Outlook, Pace, Schedule, Timeline, add_days};
use baton_domain::tickets::{AnyOf, Readiness, Sort, Status, Ticket, TicketFilter};
use jiff::SignedDuration;
use jiff::civil::Date;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::command::Reader;
use crate::pictures::node_of;
use crate::{Baton, Error, Result};

load_fields!(Finish { at, started_at });

impl Baton {
    pub async fn project_timeline(&self, actor: &Actor, project: &ProjectRef, paging: &Paging) -> Result<Timeline> {
        let mut reader = self.reader(actor).await?;
        let (project, zone) = (reader.project(project).await?, reader.time_zone(None).await?);
        let filter = TicketFilter {
            project: Some(project.id.into()),
            status: Some(AnyOf(Status::ALL.iter().copied().filter(|&it| it != Status::Cancelled).collect())),
            sort: Some(Sort::Oldest),
            ..TicketFilter::default()
        };
        let mut selection = reader.select(&filter).await?;
        let (today, done) = (zone.to_datetime(reader.now).date(), Status::Done);
        let lately = add_days(today, -Timeline::DAYS_OF_DONE);
        selection.require(sql!("t.status <> ? OR COALESCE(t.due_date, t.start_date) >= ?", done, lately));
        let (tickets, schedule) = (reader.selected(&selection, paging).await?, reader.schedule(project).await?);
        let shown: HashSet<_> = tickets.items.iter().map(|ticket| ticket.number).collect();
        let links = schedule.links.iter().filter(|(_, blocked)| shown.contains(&blocked.number));
        Ok(Timeline {
            today,
            target_date: schedule.project.target_date,
            links: links.map(|(from, to)| Dependency { blocker: from.key.clone(), blocked: to.key.clone() }).collect(),
            conflicts: schedule.conflicts(),
            tickets,
        })
    }

    pub async fn forecast(&self, actor: &Actor, project: &ProjectRef) -> Result<Forecast> {
        Ok(self.outlook(actor, self.project(actor, project).await?).await?.forecast)
    }

    /// Of the active projects that are `wanted`. Each takes its own turn, so that many hold up nobody.
    pub async fn outlooks(&self, actor: &Actor, wanted: fn(&Project) -> bool) -> Result<Vec<Outlook>> {
        let mut outlooks = Vec::new();
        for project in self.projects(actor).await? {
            if project.status == ProjectStatus::Active && wanted(&project) {
                outlooks.push(self.outlook(actor, project).await?);
            }
        }
        Ok(outlooks)
    }

    /// In the workspace's time zone.
    pub async fn today(&self, actor: &Actor) -> Result<Date> {
        self.reader(actor).await?.today().await
    }

    async fn outlook(&self, actor: &Actor, project: Project) -> Result<Outlook> {
        let mut reader = self.reader(actor).await?;
        let (zone, finishes) = (reader.time_zone(None).await?, reader.finishes(&project).await?);
        let (today, schedule) = (zone.to_datetime(reader.now).date(), reader.schedule(project).await?);
        drop(reader);
        let simulate = move || {
            // The same facts give everyone the same forecast.
            let mut dice = Xoshiro256PlusPlus::seed_from_u64(0);
            let pace = Pace::of(&finishes, today, &zone);
            let forecast = schedule.forecast(pace, today, &mut |sides| dice.random_range(0..sides));
            schedule.outlook(forecast)
        };
        tokio::task::spawn_blocking(simulate).await.map_err(Error::fault)
    }
}

impl Reader {
    pub async fn today(&mut self) -> Result<Date> {
        Ok(self.time_zone(None).await?.to_datetime(self.now).date())
    }

    async fn schedule(&mut self, project: Project) -> Result<Schedule> {
        let unfinished = sql!("project_id = ? AND status NOT IN ?", project.id, Readiness::CLEARED.as_slice());
        let (columns, joins) = node_of("t");
        let query = sql!(
            "SELECT ? FROM (SELECT * FROM @tickets[by_project] WHERE deleted_at IS NULL AND ?) t ? ORDER BY t.number",
            columns,
            unfinished,
            joins
        );
        let (tickets, mut links) = (self.db.all(query).await?, self.links_toward(unfinished).await?);
        links.retain(|(blocker, _)| !blocker.cleared);
        links.sort_by_key(|(blocker, blocked)| (blocked.number, blocker.number));
        Ok(Schedule { project, tickets, links })
    }

    /// A ticket that was entered as done records no work.
    async fn finishes(&mut self, project: &Project) -> Result<Vec<Finish>> {
        let query = sql!(
            "SELECT finished_at, CASE WHEN children_total = 0 THEN started_at END FROM @tickets[by_project]
             WHERE project_id = ? AND deleted_at IS NULL AND status || '' = ? AND finished_at > created_at AND finished_at > ?",
            project.id,
            Status::Done,
            self.now - SignedDuration::from_hours(24 * (Pace::DAYS + 2))
        );
        self.db.all(query).await
    }

    /// With the tickets that block it and that it blocks, as far as they are seen.
    pub async fn conflicts_of(&mut self, ticket: &Ticket) -> Result<Vec<Conflict>> {
        let this = GraphNode::from(ticket);
        if this.cleared || ticket.deleted_at.is_some() || this.dates().span().is_none() {
            return Ok(Vec::new());
        }
        let (reader, (columns, joins)) = (self, node_of("t"));
        let linked = |near: &'static str, far: &'static str| {
            sql!(
                "SELECT ? FROM @links l CROSS JOIN @tickets t ?
                 WHERE l.{near} = ? AND l.type = ? AND t.id = l.{far} AND t.deleted_at IS NULL ORDER BY t.number + 0",
                columns,
                joins,
                ticket.id,
                LinkType::Blocks
            )
        };
        let (blockers, blocked) = (linked("target_id", "source_id"), linked("source_id", "target_id"));
        let target = sql!("SELECT target_date FROM @projects WHERE id = ?", ticket.project_id());
        let (blockers, blocked, target) = at_once!(
            reader: reader.db.all::<GraphNode>(blockers).await,
            reader.db.all::<GraphNode>(blocked).await,
            reader.db.first::<Option<Date>>(target).await,
        )?;
        let links = blockers.iter().map(|it| (it, &this)).chain(blocked.iter().map(|it| (&this, it)));
        let of_links = links.filter_map(|(blocker, blocked)| Conflict::of_link(blocker, blocked));
        Ok(of_links.chain(Conflict::of_ticket(&this, target.flatten())).collect())
    }
}
