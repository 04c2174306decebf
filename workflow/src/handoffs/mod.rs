//! Handoffs. Each has a ticket, and each attempt at one is an assignment.

mod attempts;
mod receiver;
mod records;
mod retry;
mod sender;
mod verification;
