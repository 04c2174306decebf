//! The rules, through the command path, on both databases.

#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod assignments;
mod audit;
mod autonomy;
mod budgets;
mod burn_up;
mod channels;
mod connections;
mod copy;
mod delegation;
mod dependencies;
mod edits;
mod feed;
mod figures;
mod fuzz;
mod handoffs;
mod history;
mod identities;
mod import;
mod inbox;
mod links;
mod listing;
mod members;
mod message_edits;
mod pipelines;
mod projects;
mod random_commands;
mod receipts;
mod redaction;
mod round_trip;
mod search;
mod shorthand;
mod similar;
mod simulation;
mod status;
mod storage;
mod sync;
mod teams;
mod ticket_work;
mod timers;
mod trash;
mod undo;
mod views;
mod webhooks;
