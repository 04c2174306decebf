//! Handoffs: sending one, and following it on its ticket to a verified receipt.

mod contract;
mod controls;
mod form;
mod receipt;

pub use contract::{HandoffPanel, HandoffView};
pub use controls::Controls;
pub use form::HandoffButton;
