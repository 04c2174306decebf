//! A coding agent's work: its transcript, what it asks leave to do, and the review of its changes.

mod comments;
mod files;
#[cfg(feature = "ssr")]
mod passages;
#[cfg(feature = "ssr")]
mod patch;
mod permission;
mod review;
#[cfg(feature = "ssr")]
pub mod summary;
mod transcript;

pub use permission::{Asked, question};
pub use review::ChangesPage;
pub use transcript::Transcript;
