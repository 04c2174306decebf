//! Reads the plan of a parent or a project, or the one that the address names.

use baton_domain::live::Topic;
use baton_domain::plans::{PlanPreview, PlanSubject};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::preview::Preview;
use super::running::{Running, RunningPlan};
use crate::Failure;
use crate::pictures::{Picture, picture_parts};
use crate::ui::{Each, When, live_title, use_path_part};
use crate::workspace::{Breadcrumbs, Loaded};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanView {
    subject: PlanSubject,
    /// The subject's page, and its name.
    home: (String, String),
    /// The live one, or else the last.
    plan: Option<Running>,
    /// Unless one is live.
    preview: Option<PlanPreview>,
    graph: Option<Picture>,
}

#[server(prefix = "/fn", endpoint = "plan", input = Json)]
async fn read_plan(slug: String, subject: PlanSubject, id: Option<String>) -> Result<PlanView, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let (subject, plan) = match id {
        Some(id) => {
            let plan = baton.plan(&actor, id.parse()?).await?;
            let (ticket, project) =
                (plan.ticket.as_ref().map(|it| it.id.into()), plan.project.as_ref().map(|it| it.id.into()));
            (PlanSubject { ticket, project }, Some(plan))
        }
        None => {
            let latest = baton.plans(&actor, &subject, &baton_domain::page::Paging::first(1)).await?.items.pop();
            (subject, latest)
        }
    };
    let home = match (&subject.ticket, &subject.project) {
        (Some(ticket), _) => baton
            .ticket(&actor, ticket)
            .await
            .map(|it| (format!("tickets/{}", it.key), format!("{} {}", it.key, it.title)))?,
        (_, Some(project)) => {
            baton.project(&actor, project).await.map(|it| (format!("projects/{}", it.id), it.name))?
        }
        (None, None) => return Err(baton_domain::Refusal::not_found("project of", "this plan").into()),
    };
    let preview = match &plan {
        Some(plan) if plan.status.is_live() => None,
        _ => Some(baton.preview_plan(&actor, &subject).await?),
    };
    let mut tickets: Vec<_> = preview.iter().flat_map(|it| &it.steps).map(|step| step.ticket.id).collect();
    tickets.extend(plan.iter().flat_map(|it| &it.steps).map(|step| step.ticket.id));
    let graph = crate::pictures::graph_if_any(baton.dependencies_of(&actor, &tickets).await?, &slug).await?;
    Ok(PlanView { subject, home, plan: plan.as_ref().map(Running::from), preview, graph })
}

#[component]
pub fn PlanPage() -> impl IntoView {
    let part = |name| {
        let part = use_path_part(name);
        move || Some(part.get()).filter(|part| !part.is_empty())
    };
    let (ticket, project, id) = (part("key"), part("project"), part("plan"));
    let key = move || (PlanSubject { ticket: ticket().map(Into::into), project: project().map(Into::into) }, id());
    view! {
        <Loaded
            follows=|_| vec![Topic::Rows, Topic::Work]
            key
            read=|slug, (subject, id)| read_plan(slug, subject, id)
            children=content
        />
    }
}

fn content(view: Signal<PlanView>) -> AnyView {
    let PlanView { subject, home: (page, name), .. } = view.get_untracked();
    let title = format!("Plan for {name}");
    let plan = move |first: Running| {
        let plan = Memo::new(move |last| view.read().plan.as_ref().or(last).unwrap_or(&first).clone());
        view! { <RunningPlan plan /> }
    };
    // After a plan that has done all, there is no need to say that nothing is left.
    let offers = move || {
        view.with(|it| it.preview.as_ref().is_some_and(|preview| it.plan.is_none() || !preview.steps.is_empty()))
    };
    let (subject, preview) = (StoredValue::new(subject), Memo::new(move |_| view.read().preview.clone()));
    view! {
        {live_title(move || title.clone())}
        <header class="page-header">
            <Breadcrumbs page name>
                <span aria-current="page">"Plan"</span>
            </Breadcrumbs>
        </header>
        <div class="plan">
            <When is=offers>
                <Preview subject=subject.get_value() preview />
            </When>
            <Each each=move || view.read().plan.clone() key=|plan| plan.id children=plan />
        </div>
        <When is=move || {
            view.read().graph.is_some()
        }>{picture_parts(Signal::derive(move || view.read().graph.clone().unwrap_or_default()))}</When>
    }
    .into_any()
}
