//! The rows that the server has written lately. Everyone's lists start with the same ones, and writing them is half the
//! work of a page.
//!
//! The tickets are read and authorized afresh for every request. A row is used again only if all that it is drawn from
//! is equal, so none can be stale, and nothing has to tell this memory of a change.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use baton_domain::ids::TicketId;
use baton_domain::tickets::TicketRow;
use jiff::civil::Date;
use leptos::prelude::*;
use leptos::tachys::html::InertElement;

use super::row::Place;

/// About 6 MB. It starts over when it is full.
const MOST_ROWS: usize = 2_000;

static WRITTEN: LazyLock<Mutex<HashMap<TicketId, (Facts, String)>>> = LazyLock::new(Mutex::default);

/// All that a row's HTML depends on.
#[derive(PartialEq)]
pub struct Facts {
    pub ticket: TicketRow,
    pub place: Place,
    pub slug: String,
    pub editable: bool,
    pub age: String,
    pub today: Date,
}

pub fn row(facts: Facts, draw: impl FnOnce(TicketRow) -> AnyView) -> AnyView {
    let written = || WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
    let known = written().get(&facts.ticket.id).filter(|(from, _)| *from == facts).map(|(_, html)| html.clone());
    let html = known.unwrap_or_else(|| {
        let html = draw(facts.ticket.clone()).to_html();
        let mut written = written();
        if written.len() >= MOST_ROWS {
            written.clear();
        }
        written.insert(facts.ticket.id, (facts, html.clone()));
        html
    });
    InertElement::new(html).into_any()
}
