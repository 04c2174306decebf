//! Dependency graphs, burn-ups and agents' figures. The server draws them, and the client only shows the result.

#[cfg(feature = "ssr")]
mod draw;
mod pages;
mod picture;
mod show;

#[cfg(feature = "ssr")]
pub use draw::graph_if_any;
pub use pages::{AgentFiguresPage, BurnUpTab, ProjectGraphTab, TicketGraphPage};
pub use picture::Picture;
pub use show::parts as picture_parts;
