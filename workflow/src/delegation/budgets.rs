//! Reads how budgets stand, sets them, and reserves from them.

use baton_domain::agents::Agent;
use baton_domain::assignments::Chain;
use baton_domain::audit::{Change, Field};
use baton_domain::delegation::{Funds, Meter, SetTicketBudget, month_of};
use baton_domain::ids::{PrincipalId, ProjectId, TicketId, TicketRef};
use baton_domain::inbox::InboxKind;
use baton_domain::limits;
use baton_domain::members::{Actor, PrincipalKind};
use baton_domain::scope::HIDDEN_TICKET;
use baton_domain::tickets::Ticket;
use uuid::Uuid;

use crate::command::{Handle, Reader, Writer};
use crate::store::Sql;
use crate::{Baton, Result};

/// The period of a ticket's or a plan's account, which never starts afresh.
pub(super) const FOR_EVER: &str = "";

impl Baton {
    /// How each agent stands this month.
    pub async fn agent_meters(&self, actor: &Actor) -> Result<Vec<(PrincipalId, Meter)>> {
        let mut reader = self.reader(actor).await?;
        reader.refuse_guests("budgets")?;
        let agents = reader.agents_where(sql!("p.kind = ?", PrincipalKind::Agent)).await?;
        let accounts: Vec<_> = agents.iter().map(|agent| (agent.id.into(), agent.profile.budget_cents)).collect();
        let meters = reader.meters(&accounts, &month_of(reader.now), &[]).await?;
        Ok(agents.iter().map(|agent| agent.id).zip(meters).collect())
    }

    /// How a ticket's whole tree stands.
    pub async fn ticket_meter(&self, actor: &Actor, ticket: &TicketRef) -> Result<Meter> {
        let mut reader = self.reader(actor).await?;
        reader.refuse_guests("budgets")?;
        let ticket = reader.ticket(ticket).await?;
        reader.tree_meter(&ticket).await
    }
}

impl Reader {
    pub async fn tree_meter(&mut self, ticket: &Ticket) -> Result<Meter> {
        self.lasting_meter(ticket.id.into(), ticket.budget_cents).await
    }

    /// For a tree or a plan.
    pub async fn lasting_meter(&mut self, account: Uuid, budget_cents: Option<i64>) -> Result<Meter> {
        Ok(self.meters(&[(account, budget_cents)], FOR_EVER, &[]).await?.pop().unwrap_or_default())
    }

    /// Whether the agent has spent all of its own budget.
    pub async fn is_out_of_budget(&mut self, agent: &Agent) -> Result<bool> {
        let Some(budget) = agent.profile.budget_cents else { return Ok(false) };
        let meters = self.meters(&[(agent.id.into(), Some(budget))], &month_of(self.now), &[]).await?;
        Ok(meters.iter().any(|meter| meter.spent_cents.unwrap_or(0) >= budget))
    }

    /// Each budget that work in this chain bills, by its account. What is reserved for the chain itself counts as left.
    pub(super) async fn funds(&mut self, chain: &Chain) -> Result<Vec<(Uuid, Funds)>> {
        let ids: Vec<_> = chain.agents.iter().map(|agent| agent.id).collect();
        let agents = self.agents_where(sql!("p.id IN ?", ids.as_slice())).await?;
        let agents =
            agents.into_iter().filter_map(|it| Some((it.id.into(), it.name, it.profile.budget_cents?))).collect();
        let mut trees = self.budgeted(&chain.trees).await?;
        if !chain.plans.is_empty() {
            let plans = sql!(
                "SELECT id, ?, budget_cents FROM @all_plans WHERE budget_cents IS NOT NULL AND id IN ?",
                "its plan",
                chain.plans.as_slice()
            );
            trees.extend(self.db.all::<(Uuid, String, i64)>(plans).await?);
        }

        let mut funds = Vec::new();
        for (budgets, period) in [(agents, month_of(self.now)), (trees, FOR_EVER.into())] {
            let accounts: Vec<_> = budgets.iter().map(|&(id, _, budget)| (id, Some(budget))).collect();
            let meters = self.meters(&accounts, &period, &chain.trees).await?;
            funds.extend(budgets.into_iter().zip(meters).map(|((id, of, _), meter)| (id, Funds { of, meter })));
        }
        Ok(funds)
    }

    /// Those of these tickets that have a budget, each with its name. That is repeated wherever the budget stops work,
    /// so a private ticket goes by its key only if all of them are in its project.
    async fn budgeted(&mut self, tickets: &[TicketId]) -> Result<Vec<(Uuid, String, i64)>> {
        if tickets.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql!(
            "SELECT t.id, t.key, t.budget_cents, hidden.project_id FROM ? AS wanted CROSS JOIN @all_tickets t
             LEFT JOIN @private_projects hidden ON hidden.project_id = t.project_id WHERE t.id = wanted.column1 ORDER BY t.id",
Sql::table(tickets));
        let rows: Vec<(Uuid, String, Option<i64>, Option<ProjectId>)> = self.db.all(query).await?;
        let may_be_named = |home: Option<ProjectId>| home.is_none() || rows.iter().all(|other| other.3 == home);
        let named = |(id, key, cents, home): &(Uuid, String, Option<i64>, _)| {
            Some((*id, if may_be_named(*home) { key } else { HIDDEN_TICKET }.to_owned(), (*cents)?))
        };
        Ok(rows.iter().filter_map(named).collect())
    }

    /// A meter for each account with its budget, in their order, leaving out the reservations of the tickets in `inside`.
    async fn meters(
        &mut self,
        accounts: &[(Uuid, Option<i64>)],
        period: &str,
        inside: &[TicketId],
    ) -> Result<Vec<Meter>> {
        if accounts.is_empty() {
            return Ok(Vec::new());
        }
        let ids: Vec<_> = accounts.iter().map(|&(id, _)| id).collect();
        let spent = sql!(
            "SELECT account_id, cents, reports, unreported_runs FROM @spending WHERE account_id IN ? AND period = ?",
            ids.as_slice(),
            period
        );
        let reserved = sql!(
            "SELECT r.account_id, r.ticket_id, r.cents - COALESCE(s.cents, 0) FROM @reservations r
             LEFT JOIN @spending s ON s.account_id = r.ticket_id
             WHERE r.account_id IN ?",
            ids.as_slice()
        );
        let reader = self;
        let (spent, reserved) = at_once!(
            reader: reader.db.all::<(Uuid, i64, i64, i64)>(spent).await,
            reader.db.all::<(Uuid, TicketId, i64)>(reserved).await,
        )?;
        let meter = |&(account, budget_cents): &(Uuid, Option<i64>)| {
            let (_, cents, reports, unreported_runs) =
                spent.iter().find(|row| row.0 == account).copied().unwrap_or_default();
            let held = reserved.iter().filter(|(of, ticket, _)| *of == account && !inside.contains(ticket));
            let reserved_cents = held.map(|&(.., unspent)| unspent.max(0)).sum();
            Meter {
                budget_cents,
                spent_cents: (reports > 0).then_some(cents),
                reserved_cents,
                unreported_runs: unreported_runs.max(0),
            }
        };
        Ok(accounts.iter().map(meter).collect())
    }
}

impl Writer {
    /// Sets a delegated ticket's budget aside in each account above its delegate, unless the money comes out of an
    /// enclosing reservation that is held there already.
    pub(super) async fn reserve(&mut self, ticket: TicketId, cents: i64, chain: &Chain) -> Result<()> {
        let workspace = self.workspace;
        let covered = sql!("SELECT account_id FROM @reservations WHERE ticket_id IN ?", chain.trees.as_slice());
        let covered: Vec<Uuid> = self.db.all(covered).await?;
        let delegators = chain.agents.iter().rev().skip(1).map(|agent| Uuid::from(agent.id));
        let accounts: Vec<_> = delegators.chain(chain.trees.iter().map(|&tree| tree.into())).collect();
        for account in accounts.iter().filter(|account| !covered.contains(account)) {
            let row = columns! { workspace_id: workspace, account_id: account, ticket_id: ticket, cents: cents };
            self.db.execute(row.insert_into("reservations")).await?;
        }
        Ok(())
    }

    /// An account's budget has changed. Whether it is now overdrawn is seen at the end of the command.
    pub async fn rebudget(&mut self, account: Uuid, cents: Option<i64>) -> Result<()> {
        self.settle(account, &[InboxKind::BudgetStop]).await?;
        self.trace.accounts.insert(account);
        self.trace.stirred.insert(self.workspace.into());
        // What is set aside for a ticket never exceeds what it may spend.
        let shrink = sql!(
            "UPDATE reservations SET cents = ? WHERE workspace_id = ? AND ticket_id = ? AND cents > ?",
            cents,
            self.workspace,
            account,
            cents
        );
        self.db.execute(shrink).await.map(drop)
    }

    /// What is still reserved out of the ticket's budget is from now on held in the accounts that held the ticket's.
    pub async fn release(&mut self, ticket: TicketId) -> Result<()> {
        let pass_up = sql!(
            "INSERT INTO reservations (workspace_id, account_id, ticket_id, cents)
             SELECT own.workspace_id, own.account_id, part.ticket_id, part.cents FROM reservations own
             JOIN reservations part ON part.workspace_id = own.workspace_id AND part.account_id = own.ticket_id
             WHERE own.workspace_id = ? AND own.ticket_id = ? ON CONFLICT DO NOTHING",
            self.workspace,
            ticket
        );
        self.db.execute(pass_up).await?;
        let delete = sql!("DELETE FROM reservations WHERE workspace_id = ? AND ticket_id = ?", self.workspace, ticket);
        self.db.execute(delete).await.map(drop)
    }
}

impl Handle for SetTicketBudget {
    async fn handle(self, writer: &mut Writer) -> Result<Ticket> {
        let before = writer.ticket(&self.ticket).await?;
        let budget_cents = self.budget_cents.map(|cents| limits::amount("budget_cents", cents)).transpose()?;
        let change = Change::between(Field::Budget, &before.budget_cents, &budget_cents);
        before.check_version(change.as_slice(), self.expected_version, &writer.actor)?;
        writer.edit_ticket(&before, |ticket| ticket.budget_cents = budget_cents).await
    }
}
