//! The workspace that a page is in: its frame, how pages read from it and write to it, and how they stay live.

mod connection;
mod first_read;
mod frame;
mod further;
mod header;
mod keys;
mod layout;
mod live;
mod loaded;
mod named;
mod open;
mod order;
mod send;
mod shield;
mod stream;
mod turns;
mod undo;
mod watcher;

pub use frame::{
    Frame, Framed, Locked, color_of_label, framed_workspace, has_left, may, may_contribute, may_edit, may_manage,
    sees_beyond_projects, use_frame,
};
pub use further::further;
pub use header::{Breadcrumbs, PageHeader, tabs};
pub use layout::{Unread, WorkspaceLayout};
pub use loaded::Loaded;
pub use named::Named;
pub use open::{OpenWorkspace, use_workspace};
pub use order::{Answer, Order};
pub use send::Batch;
pub use stream::sleep;
