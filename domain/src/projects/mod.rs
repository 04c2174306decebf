//! Projects, which group tickets toward a goal, and who sees each.

mod privacy;
mod project;
mod updates;

pub use privacy::*;
pub use project::*;
pub use updates::*;
