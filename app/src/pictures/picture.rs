//! A picture as it travels to the browser.

use serde::{Deserialize, Serialize};

/// What to draw, in the words of the page's address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    TicketGraph(String),
    ProjectGraph(String),
    BurnUp(String),
    Agents {
        days: Option<String>,
        cursor: Option<String>,
    },
    Iterations {
        cursor: Option<String>,
    },
    /// The timeline of all projects.
    Roadmap,
    /// The page's query.
    Runs(String),
}

/// Finished markup, in which users' text is escaped. It comes in parts so that the elements around them outlast an
/// update, and with them how far the drawing is scrolled and whether the table is open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub caption: String,
    pub drawing: String,
    /// What the drawing shows to be wrong.
    pub findings: String,
    pub table: String,
}
