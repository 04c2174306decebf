//! The reads behind the pictures. Each starts from one ticket, project or agent, and follows indexes from there.

mod burn_up;
mod dependencies;
mod figures;
mod runs;

pub(crate) use dependencies::node_of;
