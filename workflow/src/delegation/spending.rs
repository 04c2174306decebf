//! Bills what agents report to every account in their chain, and stops the work under a budget that it crosses.

use std::collections::BTreeSet;

use baton_domain::{
    assignments::{Assignment, AssignmentStatus, Chain},
    audit::{Change, EventKind, Field},
    delegation::{Funds, month_of},
    ids::TicketId,
    inbox::InboxKind,
};
use jiff::Timestamp;
use uuid::Uuid;

use super::budgets::FOR_EVER;
use crate::{Result, audit::Entry, command::Writer, inbox::NewInboxItem, store::Sql};

/// What to add to an account.
#[derive(Clone, Copy, Default)]
struct Booking {
    cents: i64,
    reports: i64,
    unreported_runs: i64,
}

impl Booking {
    fn so_far(work: &Assignment) -> Self {
        Self {
            cents: work.cost_cents.unwrap_or(0),
            reports: work.cost_cents.is_some().into(),
            unreported_runs: (work.finished_at.is_some() && work.ran_unreported()).into(),
        }
    }
}

fn is_billed_to(assignment: &Assignment, account: Uuid) -> bool {
    let chain = &assignment.chain;
    chain.agents.iter().any(|agent| Uuid::from(agent.id) == account)
        || chain.trees.contains(&account.into())
        || chain.plans.contains(&account.into())
}

impl Writer {
    /// Books a usage report, given the assignment before it and after.
    pub async fn bill(&mut self, before: &Assignment, after: &Assignment) -> Result<()> {
        let unreported_runs = i64::from(after.ran_unreported()) - i64::from(before.ran_unreported());
        if let Some(ended) = after.finished_at.filter(|_| unreported_runs != 0) {
            self.book(&after.chain, ended, Booking { unreported_runs, ..Booking::default() }).await?;
        }
        if after.cost_cents == before.cost_cents {
            return Ok(());
        }
        let cents = after.cost_cents.unwrap_or(0) - before.cost_cents.unwrap_or(0);
        self.book(&after.chain, self.now, Booking { cents, reports: 1, ..Booking::default() }).await?;
        self.trace.plans.extend(&after.chain.plans);
        for (account, funds) in self.funds(&after.chain).await? {
            if cents > 0 && funds.meter.is_overdrawn() {
                self.hard_stop(after, account, funds, cents).await?;
            }
        }
        Ok(())
    }

    /// Work in a tree that has been moved counts against the budgets above it now, with what it has spent so far.
    /// Those that it was under keep counting it, so moving work is no way out of a budget.
    pub async fn bill_to_new_ancestors(&mut self, moved: BTreeSet<TicketId>) -> Result<()> {
        let any_work = sql!("@assignments");
        if moved.is_empty() || !self.db.exists(any_work).await? {
            return Ok(());
        }
        for ticket in moved {
            let lineage = self.lineage(ticket).await?;
            let below: Vec<_> = self.subtree(ticket).await?.into_iter().map(|(id, _)| id).collect();
            for tickets in below.chunks(Sql::MOST_VALUES) {
                for mut work in self.assignments_where(sql!("channel_id IN ?", tickets)).await? {
                    let trees: Vec<_> =
                        lineage.iter().map(|it| it.id).filter(|id| !work.chain.trees.contains(id)).collect();
                    if trees.is_empty() {
                        continue;
                    }
                    self.trace.accounts.extend(trees.iter().map(|&tree| Uuid::from(tree)));
                    let new = Chain { agents: Vec::new(), plans: Vec::new(), trees, ..work.chain.clone() };
                    self.book(&new, self.now, Booking::so_far(&work)).await?;
                    work.chain = work.chain.billing(new.trees);
                    self.store_assignment(&work).await?;
                }
            }
        }
        Ok(())
    }

    /// Stops the work under an account that is past its budget.
    pub async fn enforce_budget(&mut self, account: Uuid) -> Result<()> {
        let Some(work) = self.spending_under(account).await?.pop() else { return Ok(()) };
        match self
            .funds(&work.chain)
            .await?
            .into_iter()
            .find(|(of, funds)| *of == account && funds.meter.is_overdrawn())
        {
            Some((_, funds)) => self.hard_stop(&work, account, funds, 0).await,
            None => Ok(()),
        }
    }

    /// Work that waits spends nothing, and meets the budgets when it is to start.
    async fn spending_under(&mut self, account: Uuid) -> Result<Vec<Assignment>> {
        Ok(self.active_under(account).await?.into_iter().filter(|run| !run.is_waiting()).collect())
    }

    pub async fn active_under(&mut self, account: Uuid) -> Result<Vec<Assignment>> {
        let mut active = self.assignments_where(sql!("status IN ?", AssignmentStatus::ACTIVE.as_slice())).await?;
        active.retain(|assignment| is_billed_to(assignment, account));
        Ok(active)
    }

    /// The assignment has just ended.
    pub async fn count_if_unreported(&mut self, assignment: &Assignment) -> Result<()> {
        if !assignment.ran_unreported() {
            return Ok(());
        }
        self.book(&assignment.chain, self.now, Booking { unreported_runs: 1, ..Booking::default() }).await
    }

    async fn book(&mut self, chain: &Chain, at: Timestamp, booking: Booking) -> Result<()> {
        let (Booking { cents, reports, unreported_runs }, workspace, month) = (booking, self.workspace, month_of(at));
        let agents = chain.agents.iter().map(|agent| (Uuid::from(agent.id), month.as_str()));
        let lasting =
            chain.trees.iter().map(|&tree| Uuid::from(tree)).chain(chain.plans.iter().map(|&plan| plan.into()));
        let accounts = agents.chain(lasting.map(|account| (account, FOR_EVER)));
        let rows = accounts
            .map(|(id, period)| sql!("(?, ?, ?, ?, ?, ?)", workspace, id, period, cents, reports, unreported_runs));
        let upsert = sql!(
            "INSERT INTO spending (workspace_id, account_id, period, cents, reports, unreported_runs) VALUES ?
             ON CONFLICT (workspace_id, account_id, period) DO UPDATE SET cents = spending.cents + excluded.cents,
                 reports = spending.reports + excluded.reports, unreported_runs = spending.unreported_runs + excluded.unreported_runs",
            Sql::join(rows, ", ")
        );
        self.db.execute(upsert).await.map(drop)
    }

    async fn hard_stop(&mut self, reporter: &Assignment, account: Uuid, funds: Funds, just_billed: i64) -> Result<()> {
        let (budget, spent) = (funds.meter.budget_cents.unwrap_or(0), funds.meter.spent_cents.unwrap_or(0));
        let under_it = self.spending_under(account).await?;
        if under_it.is_empty() && spent - just_billed > budget {
            return Ok(());
        }
        let reason = format!("The budget of {} is spent: {spent} of {budget} cents.", funds.of);
        let stopped = Entry::in_channel(EventKind::BudgetStopped, &reporter.channel).under(Some(reporter.id));
        let mut baton = self.as_baton();
        baton.record(stopped.changes([Change::added(Field::Name, funds.of)]).note(Some(reason.clone()))).await?;
        baton.interrupt_each(under_it, &reason).await?;
        baton
            .ask(&reporter.chain, NewInboxItem::on_assignment(InboxKind::BudgetStop, reporter, &reason).about(account))
            .await
            .map(drop)
    }
}
