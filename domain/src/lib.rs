//! Baton's types and rules. Nothing here does I/O or reads a clock, so all of it also runs in the browser.

#[macro_use]
mod vocabulary;

pub mod agents;
pub mod assignments;
pub mod audit;
pub mod channels;
pub mod coding;
pub mod collaborators;
pub mod command;
pub mod delegation;
pub mod error;
pub mod following;
pub mod handoffs;
pub mod ids;
pub mod import;
pub mod inbox;
pub mod iterations;
pub mod labels;
pub mod limits;
pub mod links;
pub mod live;
pub mod mail;
pub mod members;
pub mod page;
mod patch;
pub mod pictures;
pub mod pipelines;
pub mod plans;
pub mod projects;
#[cfg(feature = "prose")]
pub mod prose;
pub mod reply;
pub mod schedule;
pub mod scope;
pub mod search;
pub mod sync;
pub mod teams;
pub mod templates;
pub mod tickets;
pub mod undo;
pub mod versions;
pub mod views;
pub mod webhooks;

pub use command::{Action, Command};
pub use error::{Code, Refusal};
pub use reply::Reply;
