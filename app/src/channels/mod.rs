//! Channels: their list, a channel's page, and the timeline and composer that tickets use too.

mod composer;
mod entry;
mod happening;
mod list;
mod page;
mod timeline;

pub use composer::{Composer, Destination};
pub use entry::{Entry, Held};
pub use list::{ChannelsPage, read_channels};
pub use page::ChannelPage;
pub use timeline::{Source, Timeline};
