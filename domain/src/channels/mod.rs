//! Channels: timelines of messages, artifacts and assignment events. Each ticket's comments are a channel too.

mod artifacts;
mod channel;
mod edits;
mod mentions;
mod message;
mod slash;

pub use artifacts::*;
pub use channel::*;
pub use edits::*;
pub use mentions::*;
pub use message::*;
pub use slash::*;
