//! The data behind the pictures: what blocks what, how a project has grown, and how agents have done.

mod burn_up;
mod chain;
mod dependencies;
mod figures;
mod runs;

pub use burn_up::{BurnUp, BurnUpPoint, History, Standing, Step};
pub use dependencies::{Dependency, DependencyGraph, GraphNode, MOST_LINKS, MOST_NODES, NodeWork, WorkState};
pub use figures::{AgentFigures, DayFigures, Figures, MOST_RUNS, Period};
pub use runs::{NamedTotals, RunContext, RunLine, RunReport, RunTotals, RunsFilter};
