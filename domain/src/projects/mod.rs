//! Projects, which group tickets toward a goal, and who sees each.

mod privacy;
mod project;

pub use privacy::*;
pub use project::*;
