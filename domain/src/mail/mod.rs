//! Mail: who wants which, what each says, and the outbox through which it leaves.

mod choice;
mod outbox;
mod wording;

pub use choice::*;
pub use outbox::*;
pub use wording::*;
