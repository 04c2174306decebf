//! Baton's pages. The same components render on the server (`ssr`) and take over in the browser (`hydrate`).
//!
//! Pages hold no rules: they read through thin server functions and write by sending `domain`'s commands.
#![recursion_limit = "256"]

mod agents;
mod assignments;
mod audit;
mod automation;
mod channels;
mod coding;
mod delegation;
mod entry;
mod failure;
mod following;
mod handoffs;
#[cfg(feature = "ssr")]
pub mod host;
mod import;
mod inbox;
mod iterations;
mod keyboard;
#[cfg(feature = "ssr")]
mod mail;
mod markdown;
mod members;
mod parts;
mod pictures;
mod plans;
mod projects;
mod rail;
mod routes;
mod settings;
#[cfg(feature = "ssr")]
mod shell;
mod sync;
mod theme;
mod tickets;
mod ui;
mod views;
mod workspace;
mod writing;

pub use failure::Failure;
#[cfg(feature = "ssr")]
pub use mail::MailLayout;
pub use parts::load_first_part;
pub use routes::App;
#[cfg(feature = "ssr")]
pub use shell::{PlainPage, error_document, shell};
