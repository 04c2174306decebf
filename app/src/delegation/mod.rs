//! What bounds and records delegation: chains, budgets, autonomy and approvals.

mod approval;
mod autonomy;
mod budget;
#[cfg(feature = "ssr")]
pub mod chain;
#[cfg(feature = "ssr")]
mod previewing;

pub use approval::{DecisionButtons, Preview, preview};
pub use autonomy::ChannelLevels;
pub use budget::{MoneyField, TicketBudget, cents, meter};
