//! Tickets: the tree, list and board, a ticket's own page, creating one, and the trash.

mod branches;
mod browser;
mod create;
pub mod cursor;
mod dragging;
mod edit;
mod editor;
mod edits;
mod linking;
mod marks;
mod new_page;
mod ordering;
mod outcome;
mod outline;
mod page;
pub mod pickers;
mod project_picker;
mod quick_create;
mod row;
mod row_picker;
mod search;
mod selection;
mod trash;
mod tree;

pub use browser::{Scrolled, TicketBrowser, TicketsPage};
pub use editor::{Edit, Editor, Edits, use_edits};
pub use linking::links;
#[cfg(feature = "ssr")]
pub use marks::{blocked_sign, hidden_ticket, sign};
pub use marks::{status_icon, ticket_link};
pub use new_page::NewTicketPage;
pub use outcome::subject;
pub use page::{TicketPage, delete_file_button};
#[cfg(feature = "ssr")]
pub use page::{past_properties, role_label};

pub use branches::OpenBranches;
pub use dragging::RowDragging;
pub use ordering::Ordering;
pub use quick_create::{NewTicketButton, QuickCreate, QuickCreateDialog};
pub use row_picker::{Offer, OpenRowPicker, RowPicker};
pub use search::{Sought, read_tickets, search, ticket_choice};
pub use selection::{Selection, use_selection};
pub use trash::TrashPage;
