//! Finding plans, and what one would be made of.

mod running;

use baton_domain::Refusal;
use baton_domain::delegation::Meter;
use baton_domain::ids::{PlanId, ProjectId, TicketId};
use baton_domain::members::{Actor, PrincipalKind};
use baton_domain::page::{Page, Paging};
use baton_domain::plans::{Leaf, Plan, PlanPreview, PlanStatus, PlanStep, PlanSubject};
use baton_domain::tickets::Status;
use uuid::Uuid;

use crate::command::Reader;
use crate::members::PRINCIPAL;
use crate::store::{Json, Load, Row, Sql};
use crate::tickets::TAG;
use crate::{Baton, Result};

/// A preview looks at no more, those of agents first.
const MOST_LEAVES: usize = 1000;
/// Each comes with all of its steps.
const PLANS_ON_A_PAGE: usize = 10;

/// What a plan is for.
#[derive(Clone, Copy)]
enum Subject {
    Ticket(TicketId),
    Project(ProjectId),
}

impl Subject {
    /// On `plans`.
    fn condition(self) -> Sql {
        match self {
            Self::Ticket(id) => sql!("plans.ticket_id = ?", id),
            Self::Project(id) => sql!("plans.project_id = ?", id),
        }
    }
}

load_fields!(Leaf { ticket, priority, assignee, has_active_work, has_handoff });

/// Without its steps and its spending.
impl Load for Plan {
    fn load(row: &mut Row) -> Result<Self> {
        Ok(Self {
            id: row.take()?,
            status: row.take()?,
            ticket: row.take()?,
            project: row.take()?,
            started_by: row.take()?,
            max_parallel: row.take()?,
            meter: Meter { budget_cents: row.take()?, ..Meter::default() },
            created_at: row.take()?,
            finished_at: row.take()?,
            steps: Vec::new(),
        })
    }
}

impl Baton {
    pub async fn plan(&self, actor: &Actor, id: PlanId) -> Result<Plan> {
        self.reader(actor).await?.plan(id).await
    }

    /// Newest first: all, or those of one subject.
    pub async fn plans(&self, actor: &Actor, subject: &PlanSubject, paging: &Paging) -> Result<Page<Plan>> {
        let (mut reader, size) = (self.reader(actor).await?, paging.size()?.min(PLANS_ON_A_PAGE));
        let mut wanted = paging.position::<PlanId>()?.map_or(sql!("TRUE"), |last| sql!("plans.id < ?", last));
        if *subject != PlanSubject::default() {
            wanted.and(reader.subject(subject).await?.condition());
        }
        let plans = reader.plans_where(sql!("? ORDER BY plans.id DESC LIMIT ?", wanted, size + 1)).await?;
        Ok(Page::cut(plans, size, |plan| plan.id))
    }

    pub async fn has_live_plan(&self, actor: &Actor, project: ProjectId) -> Result<bool> {
        self.reader(actor).await?.has_live_plan(project.into()).await
    }

    pub async fn preview_plan(&self, actor: &Actor, subject: &PlanSubject) -> Result<PlanPreview> {
        let mut reader = self.reader(actor).await?;
        reader.refuse_guests("plans")?;
        let subject = reader.subject(subject).await?;
        reader.preview_plan(subject).await
    }
}

impl Reader {
    /// Whether this ticket or project has one that is running or paused.
    pub async fn has_live_plan(&mut self, subject: Uuid) -> Result<bool> {
        let live = PlanStatus::LIVE.as_slice();
        self.db
            .exists(sql!("@plans WHERE (ticket_id = ? OR project_id = ?) AND status IN ?", subject, subject, live))
            .await
    }

    async fn plan(&mut self, id: PlanId) -> Result<Plan> {
        Ok(self.plans_where(sql!("plans.id = ?", id)).await?.pop().ok_or_else(|| Refusal::not_found("plan", id))?)
    }

    async fn plans_where(&mut self, rest: Sql) -> Result<Vec<Plan>> {
        let query = sql!(
            "SELECT plans.id, plans.status, {TAG}, home.id, home.name, home.color, {PRINCIPAL},
                 plans.max_parallel, plans.budget_cents, plans.created_at, plans.finished_at
             FROM @plans JOIN @all_principals p ON p.id = plans.started_by LEFT JOIN @tickets t ON t.id = plans.ticket_id
             LEFT JOIN @projects home ON home.id = plans.project_id WHERE ?",
            rest
        );
        let mut plans: Vec<Plan> = self.db.all(query).await?;
        for plan in &mut plans {
            plan.meter = self.lasting_meter(plan.id.into(), plan.meter.budget_cents).await?;
            let steps = sql!(
                "SELECT {TAG}, (SELECT record FROM @all_assignments[by_ticket] WHERE ticket_id = t.id ORDER BY seq DESC LIMIT 1)
                 FROM @plan_steps s CROSS JOIN @tickets t
                 WHERE s.plan_id = ? AND t.id = s.ticket_id AND t.deleted_at IS NULL ORDER BY s.position",
                plan.id
            );
            let steps = self.db.all(steps).await?.into_iter();
            plan.steps = steps.map(|(ticket, Json(assignment))| PlanStep { ticket, assignment }).collect();
        }
        self.shown(plans).await
    }

    async fn subject(&mut self, subject: &PlanSubject) -> Result<Subject> {
        match (&subject.ticket, &subject.project) {
            (Some(ticket), None) => Ok(Subject::Ticket(self.ticket(ticket).await?.id)),
            (None, Some(project)) => Ok(Subject::Project(self.project_tag(project).await?.id)),
            _ => Err(Refusal::invalid("Say what the plan is for: give either `ticket` or `project`.").into()),
        }
    }

    async fn preview_plan(&mut self, subject: Subject) -> Result<PlanPreview> {
        let among = match subject {
            Subject::Ticket(parent) => {
                let below: Vec<_> = self.subtree(parent).await?.into_iter().skip(1).map(|(id, _)| id).collect();
                sql!("SELECT column1 AS id FROM ? it", self.db.dialect().ids(&below))
            }
            Subject::Project(project) => sql!("SELECT id FROM @tickets[by_project] WHERE project_id = ?", project),
        };
        let query = sql!(
            "SELECT {TAG}, t.priority, {PRINCIPAL},
                 (SELECT COUNT(*) FROM @all_assignments[by_ticket] WHERE ticket_id = t.id AND finished_at IS NULL),
                 (SELECT COUNT(*) FROM @all_handoffs WHERE ticket_id = t.id)
             FROM (?) among CROSS JOIN @tickets t LEFT JOIN @all_principals p ON p.id = t.assignee_id
             WHERE t.id = among.id AND t.deleted_at IS NULL AND t.children_total = 0 AND t.status NOT IN ?
             ORDER BY CASE WHEN p.kind = ? THEN 0 ELSE 1 END, t.place LIMIT ?",
            among,
            Status::TERMINAL.as_slice(),
            PrincipalKind::Agent,
            MOST_LEAVES
        );
        let (leaves, policy) = (self.db.all(query).await?, self.policy().await?);
        let agents = self.agents_where(sql!("p.kind = ?", PrincipalKind::Agent)).await?;
        Ok(PlanPreview::of(leaves, &agents, &policy, &self.actor))
    }
}
