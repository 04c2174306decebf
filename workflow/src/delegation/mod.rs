//! Delegation between agents, and what bounds it: the guards, autonomy, approvals and budgets.

mod approvals;
mod autonomy;
mod budgets;
mod delegate;
mod guards;
mod spending;

pub(crate) use approvals::StoredApproval;
