//! Views: how tickets are filtered, laid out and grouped, and such settings saved under a name.

mod listing;
mod saved;
mod settings;

pub use listing::*;
pub use saved::*;
pub use settings::*;
