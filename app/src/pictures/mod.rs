//! Dependency graphs, timelines, burn-ups and agents' figures. The server draws them, and the client only shows the result.

mod calendar;
#[cfg(feature = "ssr")]
mod draw;
mod graph_links;
mod graph_view;
mod pages;
mod picture;
mod rescheduling;
mod show;
mod timeline;

#[cfg(feature = "ssr")]
pub use draw::{burn_down, graph_if_any};
pub use pages::{AgentFiguresPage, BurnUpTab, ProjectGraphTab, RoadmapPage, RunReportPage, TicketGraphPage};
pub use picture::{Picture, Subject};
pub use show::{parts as picture_parts, picture};
pub use timeline::TimelineTab;
