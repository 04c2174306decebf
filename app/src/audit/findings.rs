//! Where a text is stored, as an owner sees it before redacting.

use crate::ui::counted;
use baton_domain::audit::{Findings, Place, Sighting};
use leptos::prelude::*;

pub fn view(findings: Findings, slug: &str) -> AnyView {
    let sighting = |Sighting { ticket, before, after }| {
        let link = ticket.map(|key| {
            view! {
                <a class="link" href=format!("/w/{slug}/tickets/{key}")>
                    {key.clone()}
                </a>
            }
        });
        view! { <li>{link} <span>{before} <mark>"the text"</mark> {after}</span></li> }
    };
    let place = |place: Place| {
        let title = place.summary();
        let sightings = place.sightings.into_iter().map(sighting).collect_view();
        view! {
            <h4>{title.clone()}</h4>
            <ul aria-label=title.clone()>{sightings}</ul>
        }
    };
    let title = format!("Found in {}", counted(findings.records as i64, "record"));
    let places = findings.places.into_iter().map(place).collect_view();
    view! {
        <h3>{title}</h3>
        {places}
    }
    .into_any()
}
