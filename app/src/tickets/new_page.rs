//! The page for a new ticket, which its address can fill in: field by field, or from a template.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::create::TicketForm;
use crate::Failure;
use crate::ui::{Empty, Icon, Notice, Pairs, use_query};
use crate::workspace::{Loaded, PageHeader, may_contribute, may_edit, use_workspace};

const PARAMETERS: &[&str] = &[
    "template",
    "title",
    "description",
    "status",
    "priority",
    "assignee",
    "project",
    "labels",
    "estimate",
    "start_date",
    "due_date",
    "parent",
    "iteration",
    "sub_tickets",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    given: Pairs,
    /// Texts that were given have drafts of their own, so that no other draft replaces them or is replaced.
    place: String,
    /// Each one's id and name.
    templates: Pairs,
    /// Why any of what was given is missing from the form.
    left_out: Vec<String>,
}

#[server(prefix = "/fn", endpoint = "new_ticket", input = Json)]
async fn read_start(slug: String, query: String) -> Result<Start, Failure> {
    use baton_domain::tickets::{Priority, Status};

    let (baton, actor) = crate::host::enter(&slug).await?;
    let (mut given, mut of_template, mut left_out) = (Pairs::new(), Pairs::new(), Vec::new());
    for (name, value) in form_urlencoded::parse(query.as_bytes()).into_owned() {
        let understood: Result<_, Failure> = async {
            Ok(Some(match name.as_str() {
                "status" => value.parse::<Status>()?.to_string(),
                "priority" => value.parse::<Priority>()?.to_string(),
                "assignee" => baton.member(&actor, &value.into()).await?.id.to_string(),
                "project" => baton.project(&actor, &value.into()).await?.id.to_string(),
                "iteration" => baton.iteration(&actor, &value.into()).await?.iteration.id.to_string(),
                "template" => {
                    of_template = fields_of(baton.ticket_from(&actor, &value.into()).await?);
                    return Ok(None);
                }
                _ => value,
            }))
        }
        .await;
        match understood {
            Ok(value) => given.extend(value.map(|value| (name, value))),
            Err(failure) => left_out.push(format!("The link’s {name} was left out. {failure}")),
        }
    }
    given.extend(of_template);
    let has_texts = given.iter().any(|(name, _)| name == "title" || name == "description");
    let place = if has_texts { format!("new.{}", crate::markdown::digest(&given)) } else { "new".to_owned() };
    let templates = baton.templates(&actor).await?.into_iter().map(|it| (it.id.to_string(), it.name)).collect();
    Ok(Start { given, place, templates, left_out })
}

#[cfg(feature = "ssr")]
fn fields_of(ticket: baton_domain::tickets::CreateTicket) -> Pairs {
    let fields = [
        ("title", Some(ticket.title)),
        ("description", ticket.description),
        ("priority", ticket.priority.map(|it| it.to_string())),
        ("assignee", ticket.assignee.map(|it| it.to_string())),
        ("project", ticket.project.map(|it| it.to_string())),
        ("labels", ticket.labels.map(|it| it.join(", "))),
        ("estimate", ticket.estimate.map(|it| it.to_string())),
        ("due_date", ticket.due_date.map(|it| it.to_string())),
        ("sub_tickets", Some(ticket.sub_tickets.join("\n"))),
    ];
    fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}

#[component]
pub fn NewTicketPage() -> impl IntoView {
    let query = use_query();
    let content = move |start: Signal<Start>| {
        let Start { given, place, templates, left_out } = start.get_untracked();
        if !may_edit() {
            return view! { <Empty icon=Icon::Audit title="Viewers can only read" text="Ask an admin for the member role." /> }.into_any();
        }
        let link = |(id, name): (String, String)| {
            let current = (query.text("template") == Some(id.clone())).then_some("true");
            view! {
                <a class="nav-item" href=query.with(&[("template", Some(&id))]) aria-current=current>
                    <span class="truncate">{name}</span>
                </a>
            }
        };
        let manage = if templates.is_empty() { "Make a template" } else { "Manage" };
        let templates = may_contribute().then(|| {
            view! {
                <nav class="tabs templates" aria-label="Templates">
                    <span class="meta">"Templates"</span>
                    {templates.into_iter().map(link).collect_view()}
                    <a class="nav-item push" href=use_workspace().url("settings/templates")>
                        {manage}
                    </a>
                </nav>
            }
        });
        let left_out = left_out.into_iter().map(|why| view! { <Notice>{why}</Notice> }).collect_view();
        view! { <div class="page-column">{templates} {left_out} <TicketForm given place /></div> }.into_any()
    };
    view! {
        <PageHeader title="New ticket" />
        <Loaded follows=|_| vec![] key=move || query.only(PARAMETERS) read=read_start children=content />
    }
}
