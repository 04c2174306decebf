//! Channels: finding and making them, their messages and mentions, their artifacts, and their timelines.

mod artifacts;
mod directory;
mod edits;
mod mentions;
mod messages;
mod slash;
mod timeline;

pub(crate) use messages::MESSAGE;
