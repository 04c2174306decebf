//! Views: their tickets in groups, their counts, and saving them.

mod counts;
mod groups;
mod listing;
mod saved;
