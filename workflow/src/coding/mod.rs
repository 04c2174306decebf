//! What a run does and asks, the change that it makes, and how that lands.

mod changes;
mod landing;
mod permissions;
mod pull_requests;
mod transcripts;

pub use pull_requests::Landable;
