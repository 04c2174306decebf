//! Writing Markdown: the one field for it, with its drafts and attachments, and changing a saved text in place.

mod attachments;
mod completion;
mod conflict;
mod draft;
mod edit_form;
mod field;
mod rewrite;
mod sending;
mod state;
mod subject;
mod suggestions;
mod ticking;

pub use conflict::{Conflict, editor_actions};
pub use draft::{Draft, discard_all_drafts, hand_on_drafts};
pub use edit_form::{EditDialog, EditForm, Editing};
pub use field::MarkdownField;
pub use rewrite::{Rewrite, refocus_after};
pub use sending::{plain_form_fields, rest_of};
pub use state::{Purpose, Writing};
pub use subject::Subject;
pub use ticking::prose_with_tasks;
