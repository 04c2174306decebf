//! One iteration: how it is going, and its tickets.

use baton_domain::iterations::{DeleteIteration, Iteration};
use baton_domain::live::Topic;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::form;
use crate::Failure;
use crate::pictures::{Picture, picture_parts};
use crate::tickets::{NewTicketButton, TicketBrowser};
use crate::ui::{Confirm, live_title};
use crate::workspace::{Breadcrumbs, Loaded, Named, may_contribute, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IterationView {
    iteration: Iteration,
    picture: Picture,
}

#[server(prefix = "/fn", endpoint = "iteration", input = Json)]
async fn read_iteration(slug: String, iteration: String) -> Result<IterationView, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let report = baton.iteration(&actor, &iteration.into()).await?;
    Ok(IterationView {
        picture: crate::pictures::burn_down(&report, &actor.workspace.slug),
        iteration: report.iteration,
    })
}

#[component]
pub fn IterationPage() -> impl IntoView {
    let named = Named::in_path("iteration");
    let read = move |slug, part| read_iteration(slug, named.lasting(part));
    let content = move |view: Signal<IterationView>| {
        let id = view.read_untracked().iteration.id;
        named.follow(id.to_string(), Memo::new(move |_| view.read().iteration.name.clone()));
        content(view)
    };
    view! {
        <div class="project">
            <Loaded follows=|_| vec![Topic::Rows] key=move || named.part.get() read children=content />
        </div>
    }
}

fn content(view: Signal<IterationView>) -> AnyView {
    let (workspace, iteration) = (use_workspace(), Memo::new(move |_| view.read().iteration.clone()));
    let (id, name) = (iteration.read_untracked().id, move || iteration.read().name.clone());
    // Leaving first spares this page from reading an iteration that is gone.
    let confirmed = move || {
        workspace.go_to("iterations");
        workspace.send(DeleteIteration { iteration: id.into() });
    };
    let consequence = "Its tickets stay, in no iteration. If it is the last one, no more will be added.";
    let actions = may_contribute().then(|| {
        view! {
            {form::button(Some(iteration))}
            <Confirm verb="Delete" object="iteration" consequence confirmed />
        }
    });
    let within = Some(("iteration", id.to_string()));
    view! {
        {live_title(name)}
        <header class="page-header">
            <Breadcrumbs page="iterations" name="Iterations">
                <h1 class="truncate" aria-current="page">
                    {name}
                </h1>
            </Breadcrumbs>
            <div class="view-controls">{actions}</div>
            <NewTicketButton within=within.clone() />
        </header>
        <div class="iteration">{picture_parts(Signal::derive(move || view.read().picture.clone()))}</div>
        <TicketBrowser within=Signal::stored(within) />
    }
    .into_any()
}
