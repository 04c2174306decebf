//! Bills what agents report to every account in their chain, and stops the work under a budget that it crosses.

use baton_domain::{
    assignments::{Assignment, AssignmentStatus},
    audit::{Change, EventKind, Field},
    delegation::{Funds, month_of},
    inbox::InboxKind,
};
use jiff::Timestamp;
use uuid::Uuid;

use super::budgets::FOR_EVER;
use crate::{Result, audit::Entry, inbox::Letter, store::Sql, transaction::Writer};

/// What to add to an account.
#[derive(Clone, Copy, Default)]
struct Booking {
    cents: i64,
    reports: i64,
    unreported_runs: i64,
}

fn is_billed_to(assignment: &Assignment, account: Uuid) -> bool {
    let chain = &assignment.chain;
    chain.agents.iter().any(|agent| Uuid::from(agent.id) == account) || chain.trees.contains(&account.into())
}

impl Writer {
    /// `assignment` is as it was before the report.
    pub async fn bill(&mut self, assignment: &Assignment, cents: i64) -> Result<()> {
        if let Some(ended) = assignment.finished_at.filter(|_| assignment.ran_unreported()) {
            self.book(assignment, ended, Booking { unreported_runs: -1, ..Booking::default() }).await?;
        }
        self.book(assignment, self.now, Booking { cents, reports: 1, ..Booking::default() }).await?;
        for (account, funds) in self.funds(&assignment.chain).await? {
            if cents > 0 && funds.meter.is_overdrawn() {
                self.hard_stop(assignment, account, funds, cents).await?;
            }
        }
        Ok(())
    }

    /// The assignment has just ended.
    pub async fn count_if_unreported(&mut self, assignment: &Assignment) -> Result<()> {
        if !assignment.ran_unreported() {
            return Ok(());
        }
        self.book(assignment, self.now, Booking { unreported_runs: 1, ..Booking::default() }).await
    }

    async fn book(&mut self, assignment: &Assignment, at: Timestamp, booking: Booking) -> Result<()> {
        let (Booking { cents, reports, unreported_runs }, workspace, month) = (booking, self.workspace, month_of(at));
        let agents = assignment.chain.agents.iter().map(|agent| (Uuid::from(agent.id), month.as_str()));
        let accounts = agents.chain(assignment.chain.trees.iter().map(|&tree| (tree.into(), FOR_EVER)));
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
        let mut under_it = self.assignments_where(sql!("status IN ?", AssignmentStatus::ACTIVE.as_slice())).await?;
        under_it.retain(|assignment| is_billed_to(assignment, account));
        if under_it.is_empty() && spent - just_billed > budget {
            return Ok(());
        }
        let reason = format!("The budget of {} is spent: {spent} of {budget} cents.", funds.of);
        let stopped = Entry::in_channel(EventKind::BudgetStopped, &reporter.channel).under(Some(reporter.id));
        let mut baton = self.as_baton();
        baton.record(stopped.changes([Change::added(Field::Name, funds.of)]).note(Some(reason.clone()))).await?;
        baton.cancel_each(under_it, &reason).await?;
        baton
            .ask(&reporter.chain, Letter::on_assignment(InboxKind::BudgetStop, reporter, &reason).about(account))
            .await
            .map(drop)
    }
}
