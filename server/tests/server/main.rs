//! The server over real sockets, on SQLite and on PostgreSQL. It is one binary, because linking is slow.
#![cfg(test)]

mod access;
mod app;
mod artifacts;
mod assignments;
mod audit;
mod backup;
mod bridge;
mod browser;
mod browser_safety;
mod client;
mod command_line;
mod delegation;
mod demo;
mod events;
mod guards;
mod idempotency;
mod leaks;
mod limits;
mod mcp;
mod operations;
mod peer;
mod problems;
mod releases;
mod rest;
mod runner;
mod site;
mod snapshots;
mod terminal;
mod tidy;
mod writing;
