//! Fills a workspace for benchmarks: trees, links, projects, comments and history.

use baton_domain::{
    Command,
    channels::PostComment,
    ids::{PrincipalRef, ProjectRef, TicketRef},
    links::{AddRelation, RelationKind},
    members::Actor,
    projects::{Color, CreateProject},
    tickets::{CreateTicket, Priority, SetStatus, Status, StatusChange, Ticket},
};
use futures::future::try_join_all;
use jiff::civil::date;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{Baton, Result, import::PAUSE};

const ROUND: usize = 128;
const VERBS: &[&str] = &["Fix", "Add", "Remove", "Speed up", "Document", "Refactor", "Test", "Monitor", "Migrate"];
const AREAS: &[&str] = &["billing", "search", "login", "export", "webhook", "upload", "report", "email", "cache"];
const THINGS: &[&str] = &["retry", "timeout", "error", "queue", "index", "worker", "schema", "limit", "page", "job"];
const LABELS: &[&str] = &["bug", "feature", "chore", "backend", "frontend", "security", "performance", "docs"];

struct Dice {
    rng: StdRng,
    projects: Vec<ProjectRef>,
    people: Vec<PrincipalRef>,
    /// The tickets of the round before. Parents and blockers come only from there, so there is no cycle.
    earlier: Vec<TicketRef>,
}

impl Baton {
    /// Adds `tickets` made-up tickets, the same ones each time, among its members and projects. `progress` hears how many are done, and of how many.
    pub async fn seed(&self, actor: &Actor, tickets: usize, mut progress: impl FnMut(usize, usize)) -> Result<()> {
        let existing = self.projects(actor).await?;
        for (area, &color) in AREAS.iter().zip(Color::ALL) {
            let name = format!("Seeded {area}");
            if existing.iter().all(|project| project.name != name) {
                self.execute(actor, CreateProject { color: Some(color), ..CreateProject::named(&name) }).await?;
            }
        }
        let projects = self.projects(actor).await?.into_iter().filter(|project| !project.is_private());
        let projects = projects.map(|project| project.id.into()).collect();
        let people = self.members(actor).await?.into_iter().filter(|member| member.role.sees_beyond_projects());
        let people = people.map(|member| member.id.into()).collect();
        let mut dice = Dice { rng: StdRng::seed_from_u64(1), projects, people, earlier: Vec::new() };

        for start in (0..tickets).step_by(ROUND) {
            let drafts: Vec<_> = (start..tickets.min(start + ROUND)).map(|_| dice.ticket()).collect();
            let made = try_join_all(drafts.into_iter().map(|draft| self.execute(actor, draft))).await?;
            let history: Vec<_> = made.iter().flat_map(|ticket| dice.history(ticket)).collect();
            try_join_all(history.into_iter().map(|command| self.run(actor, command, None))).await?;
            // A few parents with many children each make shallow, bushy trees, as real projects have.
            dice.earlier = made.iter().take(ROUND / 8).map(|ticket| ticket.id.into()).collect();
            progress(start + made.len(), tickets);
            tokio::time::sleep(PAUSE).await;
        }
        Ok(())
    }
}

/// One of `items`, with this probability.
fn maybe<T: Clone>(rng: &mut StdRng, probability: f64, items: &[T]) -> Option<T> {
    (!items.is_empty() && rng.random_bool(probability)).then(|| items[rng.random_range(0..items.len())].clone())
}

impl Dice {
    fn sentence(&mut self) -> String {
        let [verb, area, thing] = [VERBS, AREAS, THINGS].map(|words| words[self.rng.random_range(0..words.len())]);
        format!("{verb} the {area} {thing} in case {}", self.rng.random_range(1..10_000))
    }

    fn ticket(&mut self) -> CreateTicket {
        let steps: Vec<_> = (0..3).map(|_| format!("- {}.", self.sentence())).collect();
        CreateTicket {
            description: Some(format!("Made-up data for benchmarks.\n\n{}", steps.join("\n"))),
            status: maybe(&mut self.rng, 0.15, &[Status::Backlog]),
            priority: maybe(&mut self.rng, 0.8, Priority::ALL),
            labels: Some((0..2).filter_map(|_| maybe(&mut self.rng, 0.5, LABELS)).map(String::from).collect()),
            due_date: maybe(&mut self.rng, 0.2, &[1, 5, 12, 20, 28])
                .map(|day| date(2027, self.rng.random_range(1..=12), day)),
            assignee: maybe(&mut self.rng, 0.5, &self.people),
            project: maybe(&mut self.rng, 0.6, &self.projects),
            parent: maybe(&mut self.rng, 0.4, &self.earlier),
            ..CreateTicket::titled(self.sentence())
        }
    }

    fn history(&mut self, ticket: &Ticket) -> Vec<Command> {
        let this = || TicketRef::from(ticket.id);
        let mut commands: Vec<Command> = Vec::new();
        if let Some(target) = maybe(&mut self.rng, 0.15, &self.earlier) {
            commands.push(AddRelation { ticket: this(), kind: RelationKind::BlockedBy, target }.into());
        }
        if self.rng.random_bool(0.2) {
            commands.push(PostComment { ticket: this(), content: format!("{}?", self.sentence()) }.into());
        }
        let mut status = ticket.status;
        while let Some(next) = maybe(&mut self.rng, 0.5, status.successors()) {
            commands.push(SetStatus { ticket: this(), change: StatusChange::to(next) }.into());
            status = next;
        }
        commands
    }
}
