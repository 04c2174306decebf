//! Baton's server and command line. They parse, call `baton_workflow` and render; they hold no rules.

#![recursion_limit = "256"]

mod cli;
mod health;
mod layers;
mod live;
mod pages;
mod problem;
mod rate_limit;
mod rest;
mod server;
mod state;

pub use cli::Cli;
pub use server::{Server, Settings};
pub use state::Entry;
