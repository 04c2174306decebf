//! Dependency graphs, timelines, burn-ups and agents' figures. The server draws them, and the client only shows the result.

mod calendar;
#[cfg(feature = "ssr")]
mod draw;
mod pages;
mod picture;
mod rescheduling;
mod show;
mod timeline;

#[cfg(feature = "ssr")]
pub use draw::graph_if_any;
pub use pages::{AgentFiguresPage, BurnUpTab, ProjectGraphTab, RoadmapPage, RunReportPage, TicketGraphPage};
pub use picture::Picture;
pub use show::parts as picture_parts;
pub use timeline::TimelineTab;
