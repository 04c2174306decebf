//! Writes out what an approval would do, so that it can be judged without opening any ticket.

use std::collections::HashMap;

use baton_domain::audit::{Change, Event, EventKind, Field, Phrase};
use baton_domain::delegation::Approval;
use baton_domain::error::in_plain_words;
use baton_domain::limits::headline;
use baton_domain::members::Actor;
use baton_workflow::Baton;
use leptos::prelude::*;

use super::Preview;
use crate::audit::{Told, compare};
use crate::ui::Markup;

/// Of the tickets that a change only points to.
const MOST_LOOKED_UP: usize = 20;

impl Preview {
    pub async fn of(baton: &Baton, actor: &Actor, Approval { preview, fingerprint, obstacle, .. }: Approval) -> Self {
        let mut titles: HashMap<_, _> =
            preview.iter().rev().filter_map(|event| Some((event.ticket.clone()?, event.subject.clone()))).collect();
        let named = preview.iter().flat_map(Event::sentence).filter_map(|phrase| match phrase {
            Phrase::Ticket(key) if !titles.contains_key(&key) => Some(key),
            _ => None,
        });
        for key in named.take(MOST_LOOKED_UP).collect::<Vec<_>>() {
            // One that is hidden or gone stays a key.
            titles.extend(baton.ticket(actor, &key.as_str().into()).await.map(|it| (key, it.fields.title)));
        }
        let created = preview.iter().filter(|event| event.kind == EventKind::TicketCreated);
        let unborn: Vec<_> = created.filter_map(|event| event.ticket.clone()).collect();
        let steps = preview.iter().map(|event| step(event, &unborn, &mut titles)).collect();
        Self { fingerprint, obstacle: obstacle.map(|why| in_plain_words(&why)), steps }
    }
}

/// `unborn` tickets have no page to link. A ticket's title follows its key the first time.
fn step(event: &Event, unborn: &[String], titles: &mut HashMap<String, String>) -> (Told, Markup) {
    let mut phrases = Vec::new();
    for phrase in event.sentence() {
        match phrase {
            Phrase::Ticket(key) if unborn.contains(&key) => phrases.push(Phrase::Value(key)),
            Phrase::Ticket(key) => {
                let title = titles.remove(&key).map(|title| Phrase::Words(format!("“{}”", headline(&title))));
                phrases.extend([Phrase::Ticket(key)].into_iter().chain(title));
            }
            phrase => phrases.push(phrase),
        }
    }
    let unsaid = |change: &Change| {
        let value = change.shown_after();
        let is_said = change.after.is_null()
            || value.text().is_empty()
            || phrases.iter().any(|phrase| phrase.text() == value.text());
        let value = match event.rewording().filter(|_| matches!(change.field, Field::Description | Field::Content)) {
            Some((before, after)) => view! { <div class="diff">{compare(before, after)}</div> }.into_any(),
            None if is_said => return None,
            None => value.text().to_owned().into_any(),
        };
        Some(view! {
            <dt>{change.field.label()}</dt>
            <dd>{value}</dd>
        })
    };
    let values: Vec<_> = event.changes.iter().filter_map(unsaid).collect();
    let values = Markup::of((!values.is_empty()).then(|| view! { <dl>{values}</dl> }).into_any());
    (Told::new(event, phrases), values)
}
