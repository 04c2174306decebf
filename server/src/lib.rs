//! Baton's server and command line. They parse, call `baton_workflow` and render; they hold no rules.

#![recursion_limit = "256"]

mod agent;
mod arguments;
mod artifacts;
mod backup;
mod bearer;
mod bridge;
mod cli;
mod export;
mod health;
mod layers;
mod live;
mod mail;
mod mcp;
mod metrics;
mod oidc;
mod origin;
mod pages;
mod problem;
mod rate_limit;
mod rest;
mod scratch;
mod server;
mod shared_settings;
mod signing;
mod state;
mod sync;
mod tls;
mod webhooks;

pub use artifacts::Place;
pub use cli::Cli;
pub use mail::Smtp;
pub use oidc::Registration;
pub use server::{Server, Settings};
pub use state::Entry;
pub use tls::install_tls_provider;
