//! Pipelines: steps that start by themselves when something happens to a ticket. No step changes a ticket.

mod pipeline;
mod run;
#[cfg(feature = "templates")]
mod template;

pub use pipeline::*;
pub use run::*;
#[cfg(feature = "templates")]
pub use template::*;
