//! Handoffs. Each has a ticket, and each attempt at one is an assignment.

mod attempts;
mod receiver;
mod records;
mod sender;
mod verification;
