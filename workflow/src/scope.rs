//! Looks up what a reader sees, and the answers that concealing a value takes.

use std::collections::{BTreeSet, HashMap};

use baton_domain::ids::{AssignmentId, ChannelId, PrincipalId, ProjectId, TicketId};
use baton_domain::members::{Principal, PrincipalKind, Role};
use baton_domain::scope::{Answers, Conceal, Place, Questions, Scope, Veil};
use baton_domain::tickets::{Progress, Status};
use jiff::Timestamp;

use crate::Result;
use crate::command::Reader;
use crate::store::{Load, Sql};

impl Reader {
    /// Takes up the actor's scope as it is now.
    pub async fn look(&mut self) -> Result<()> {
        let scope = self.own_scope().await?;
        self.set_scope(scope);
        Ok(())
    }

    pub async fn own_scope(&mut self) -> Result<Scope> {
        Ok(match self.actor.principal.clone().filter(|_| !Scope::is_whole_for(self.actor.role)) {
            Some(Principal { id, kind, .. }) => {
                let only = self.actor.run.filter(|run| run.by_token).map(|run| run.id);
                self.scope_with(id, kind, self.actor.role, only).await?
            }
            None => Scope::Everything,
        })
    }

    pub fn let_into(&mut self, channel: Option<ChannelId>) {
        if channel.is_some() {
            let mut scope = Scope::clone(self.scope());
            scope.let_into(channel);
            self.set_scope(scope);
        }
    }

    /// Someone else's. One who has left is in no project any more, whatever their role was.
    pub async fn scope_of(&mut self, id: PrincipalId) -> Result<Scope> {
        let query = sql!("SELECT kind, role, removed_at FROM @all_principals WHERE id = ?", id);
        let (kind, role, removed_at): (_, Role, Option<Timestamp>) = self.db.one(query).await?;
        self.scope_with(id, kind, if removed_at.is_some() { role.min(Role::Member) } else { role }, None).await
    }

    /// An agent is let in by all its runs, or by `only` the one whose token it has.
    async fn scope_with(
        &mut self,
        id: PrincipalId,
        kind: PrincipalKind,
        role: Role,
        only: Option<AssignmentId>,
    ) -> Result<Scope> {
        let query = sql!(
            "SELECT project_id, ? FROM @private_projects UNION ALL SELECT project_id, ? FROM @all_project_members WHERE principal_id = ?",
            false,
            true,
            id
        );
        let (mut private, mut joined) = (Vec::new(), Vec::new());
        for (project, is_member) in self.db.all::<(ProjectId, bool)>(query).await? {
            if is_member { &mut joined } else { &mut private }.push(project);
        }
        let mut scope = Scope::of(role, private, joined);
        if kind == PrincipalKind::Agent && scope != Scope::Everything {
            let mut runs =
                sql!("SELECT channel_id FROM @all_assignments WHERE agent_id = ? AND finished_at IS NULL", id);
            runs.and(only.map_or(sql!("TRUE"), |run| sql!("id = ?", run)));
            scope.let_into(self.db.all::<ChannelId>(runs).await?);
        }
        Ok(scope)
    }

    pub async fn place_of(&mut self, channel: Option<ChannelId>) -> Result<Place> {
        let Some(channel) = channel else { return Ok(Place::default()) };
        let query = sql!("SELECT project_id, id FROM @all_tickets WHERE id = ?", channel);
        Ok(self.db.first(query).await?.map(|(project, ticket)| Place { project, ticket }).unwrap_or_default())
    }

    /// The project, if it is private.
    pub async fn if_private(&mut self, project: Option<ProjectId>) -> Result<Option<ProjectId>> {
        let Some(project) = project else { return Ok(None) };
        self.db.first(sql!("SELECT project_id FROM @private_projects WHERE project_id = ?", project)).await
    }

    /// The private project that this is the channel of a ticket in.
    pub async fn private_home_of(&mut self, channel: Option<ChannelId>) -> Result<Option<ProjectId>> {
        let place = self.place_of(channel).await?;
        self.if_private(place.project).await
    }

    /// For what has no rows of its own that a scope could leave out.
    pub fn refuse_guests(&self, what: &str) -> Result<()> {
        Ok(self.scope().check_member(what)?)
    }

    /// The rows of a query, as they may be shown.
    pub async fn all_shown<T: Load + Conceal>(&mut self, query: Sql) -> Result<Vec<T>> {
        let rows = self.db.all(query).await?;
        self.shown(rows).await
    }

    pub async fn shown<T: Conceal>(&mut self, mut value: T) -> Result<T> {
        if !self.is_writing {
            self.conceal(&mut value).await?;
        }
        Ok(value)
    }

    pub async fn conceal(&mut self, value: &mut impl Conceal) -> Result<()> {
        let scope = self.scope().clone();
        if *scope == Scope::Everything {
            return Ok(());
        }
        let mut veil = Veil::new(&scope, &self.actor.workspace, None);
        value.conceal(&mut veil);
        let questions = veil.questions;
        let answers = self.answer(questions).await?;
        value.conceal(&mut Veil::new(&scope, &self.actor.workspace, Some(answers)));
        Ok(())
    }

    async fn answer(&mut self, Questions { numbers, parents }: Questions) -> Result<Answers> {
        let (numbers, parents, reader) = (Vec::from_iter(numbers), Vec::from_iter(parents), self);
        let (hidden, children) =
            at_once!(reader: reader.hidden_among(&numbers).await, reader.seen_below(&parents).await)?;
        Ok(Answers { hidden, children })
    }

    async fn hidden_among(&mut self, numbers: &[i64]) -> Result<BTreeSet<i64>> {
        let mut found = BTreeSet::new();
        for numbers in numbers.chunks(Sql::MOST_VALUES) {
            let hidden = sql!(
                "SELECT t.number FROM ? AS wanted CROSS JOIN @all_tickets t
                 WHERE t.number = wanted.column1 AND NOT EXISTS (SELECT 1 FROM @tickets seen WHERE seen.id = t.id)",
                Sql::table(numbers)
            );
            found.extend(self.db.all::<i64>(hidden).await?);
        }
        Ok(found)
    }

    async fn seen_below(&mut self, parents: &[TicketId]) -> Result<HashMap<TicketId, Progress>> {
        let mut found = HashMap::<_, Progress>::new();
        for parents in parents.chunks(Sql::MOST_VALUES) {
            let children = sql!(
                "SELECT wanted.column1, t.status, COUNT(*) FROM ? AS wanted CROSS JOIN @tickets[by_parent] t
                 WHERE t.parent_id = wanted.column1 AND t.deleted_at IS NULL GROUP BY wanted.column1, t.status",
                Sql::table(parents)
            );
            for (parent, status, count) in self.db.all::<(TicketId, Status, i64)>(children).await? {
                found.entry(parent).or_default().add(status, count);
            }
        }
        Ok(found)
    }
}
