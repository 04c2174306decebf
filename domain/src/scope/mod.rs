//! What each reader sees of a workspace, and what is taken out of the things that they do see.

mod concealment;
mod sight;
mod veil;

pub use concealment::*;
pub use sight::*;
pub use veil::*;
