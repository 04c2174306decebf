//! Delegation between agents, and what bounds it: the guards, autonomy, approvals and budgets.

mod approvals;
mod autonomy;
mod budgets;
mod commands;
mod guards;
mod proposal;
mod trials;

pub use approvals::*;
pub use autonomy::*;
pub use budgets::*;
pub use commands::*;
pub use guards::*;
pub use proposal::*;
pub use trials::*;
