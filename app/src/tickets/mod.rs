//! Tickets: the tree, list and board, a ticket's own page, creating one, and the trash.

mod browser;
mod create;
mod editor;
mod marks;
mod page;
mod pickers;
mod row;
mod row_picker;
mod trash;
mod tree;

pub use browser::{Scrolled, TicketBrowser, TicketsPage};
pub use create::{NewTicketButton, NewTicketPage};
pub use editor::Edits;
pub use marks::status_icon;
pub use page::TicketPage;
pub use pickers::read_tickets;
pub use row_picker::{OpenRowPicker, RowPicker};
pub use trash::TrashPage;
pub use tree::OpenBranches;
