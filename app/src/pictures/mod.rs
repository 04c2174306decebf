//! Dependency graphs, burn-ups and agents' figures. The server draws them, and the client only shows the result.

#[cfg(feature = "ssr")]
mod draw;
mod pages;
mod picture;
mod show;

pub use pages::{AgentFiguresPage, BurnUpTab, ProjectGraphTab, TicketGraphPage};
