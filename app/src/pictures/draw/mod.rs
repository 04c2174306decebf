//! Draws on the server. All markup is made by Leptos views, which escape what users wrote.
//!
//! The charts use no crate. `poloto` takes its colours from CSS, but writes `style` attributes, which the content
//! security policy forbids, and draws at one size, so its text would shrink on a phone.

mod axes;
mod bars;
mod burn_down;
mod burn_up;
mod figures;
mod forecast;
mod graph;
mod graph_text;
mod iterations;
mod layout;
mod parts;
mod roadmap;
mod runs;
mod sheet;
mod timeline;

use baton_domain::Refusal;
use baton_domain::members::Actor;
use baton_domain::page::Paging;
use baton_domain::pictures::{DependencyGraph, Period};
use baton_workflow::Baton;

pub use self::burn_down::draw as burn_down;
pub use self::timeline::draw as timeline;
use super::picture::{Picture, Subject};
use crate::Failure;

const AGENTS_ON_A_PAGE: u32 = 20;
const ITERATIONS_ON_A_PAGE: u32 = 12;

pub async fn draw(baton: &Baton, actor: &Actor, subject: Subject) -> Result<Picture, Failure> {
    let slug = &actor.workspace.slug;
    match subject {
        Subject::TicketGraph(ticket) => {
            let ticket = baton.ticket(actor, &ticket.into()).await?.tag();
            graph::draw(baton.ticket_dependencies(actor, &ticket.id.into()).await?, Some(ticket), slug).await
        }
        Subject::ProjectGraph(project) => {
            graph::draw(baton.project_dependencies(actor, &project.into()).await?, None, slug).await
        }
        Subject::BurnUp(project) => {
            let project = project.into();
            Ok(burn_up::draw(&baton.burn_up(actor, &project).await?, &baton.forecast(actor, &project).await?, slug))
        }
        Subject::Iterations { cursor } => {
            let paging = Paging { limit: Some(ITERATIONS_ON_A_PAGE), cursor };
            Ok(iterations::draw(&baton.iterations(actor, &paging).await?, slug))
        }
        Subject::Roadmap => Ok(roadmap::draw(&baton.outlooks(actor, |_| true).await?, baton.today(actor).await?, slug)),
        Subject::Runs(query) => {
            let (filter, paging) = runs::asked_in(&query)?;
            Ok(runs::draw(&baton.run_report(actor, &filter).await?.paged(&paging)?, &query, slug))
        }
        Subject::Agents { days, cursor } => {
            let no_number = |text| Refusal::invalid(format!("\"{text:.20}\" is not a number of days."));
            let period = Period { days: days.map(|text| text.parse().map_err(|_| no_number(text))).transpose()? };
            let page = baton.agent_figures(actor, period, &Paging { limit: Some(AGENTS_ON_A_PAGE), cursor }).await?;
            Ok(figures::draw(&page, period, slug))
        }
    }
}

pub async fn graph_if_any(graph: DependencyGraph, slug: &str) -> Result<Option<Picture>, Failure> {
    if graph.links.is_empty() { Ok(None) } else { graph::draw(graph, None, slug).await.map(Some) }
}
