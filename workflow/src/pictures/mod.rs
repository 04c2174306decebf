//! The reads behind the pictures. Each starts from one ticket, project or agent, and follows indexes from there.

mod burn_up;
mod dependencies;
mod figures;
