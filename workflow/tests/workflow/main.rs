//! The rules, through the command path, on both databases.

#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod audit;
mod edits;
mod feed;
mod import;
mod links;
mod members;
mod projects;
mod random_commands;
mod search;
mod shorthand;
mod status;
mod storage;
mod trash;
