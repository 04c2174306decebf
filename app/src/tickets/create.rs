//! Creating a ticket: one form, in a dialog or, without the client, on a page of its own.

use std::collections::BTreeMap;

use baton_domain::Refusal;
use baton_domain::ids::PrincipalId;
use baton_domain::limits::TITLE_CHARS;
use baton_domain::projects::ProjectTag;
use baton_domain::schedule::typed_day;
use baton_domain::tickets::{CreateTicket, Priority, Status};
use jiff::civil::Date;
use leptos::prelude::*;

use super::outline::use_outline;
use crate::ui::{
    ActionError, ClientForm, Field, Fields, Icon, Pairs, Submit, first_text, options, pairs, typed, use_clock,
};
use crate::workspace::{sees_beyond_projects, use_frame, use_workspace};
use crate::writing::{MarkdownField, plain_form_fields};
use crate::{Failure, members};

/// The name, label and example of each field that is typed, and is folded away until it is wanted.
const MORE: [[&str; 3]; 5] = [
    ["labels", "Labels", "bug, docs"],
    ["estimate", "Estimate", "Points"],
    ["start_date", "Start date", "monday"],
    ["due_date", "Due date", "jan 4"],
    ["parent", "Parent", "Its key"],
];

/// The command, from the form's fields by their names.
fn new_ticket(field: impl Fn(&str) -> String, today: Date) -> Result<CreateTicket, Refusal> {
    let filled = |name| Some(field(name).trim().to_owned()).filter(|text| !text.is_empty());
    let list =
        |name, between| field(name).split(between).map(str::trim).filter(|it| !it.is_empty()).map(Into::into).collect();
    let unread = |text: &str, what: &str| Refusal::invalid(format!("“{text}” is not {what}."));
    let day = |name| {
        let read = |text: String| {
            typed_day(&text, today).ok_or_else(|| unread(&text, "a day like friday, jan 4 or 2027-01-04"))
        };
        filled(name).map(read).transpose()
    };
    Ok(CreateTicket {
        title: field("title"),
        description: Some(field("description")),
        status: filled("status").map(|status| status.parse()).transpose()?,
        priority: filled("priority").map(|priority| priority.parse()).transpose()?,
        labels: Some(list("labels", ',')),
        estimate: filled("estimate")
            .map(|text| text.parse().map_err(|_| unread(&text, "a whole number of points")))
            .transpose()?,
        start_date: day("start_date")?,
        due_date: day("due_date")?,
        iteration: filled("iteration").map(Into::into),
        assignee: filled("assignee").map(Into::into),
        project: filled("project").map(Into::into),
        parent: filled("parent").or(filled("below")).map(Into::into),
        sub_tickets: list("sub_tickets", '\n'),
        ..Default::default()
    })
}

/// For a browser without the client. Answers with the new ticket's page.
#[server(prefix = "/fn", endpoint = "create_ticket")]
async fn submit_ticket(
    slug: String,
    author: Option<PrincipalId>,
    key: Option<String>,
    #[server(flatten)] fields: BTreeMap<String, String>,
) -> Result<String, Failure> {
    let (baton, actor) = crate::host::enter_as(&slug, author).await?;
    let ticket = new_ticket(|name| fields.get(name).cloned().unwrap_or_default(), baton.today(&actor).await?)?;
    let key = crate::host::form_key(key, &ticket);
    let ticket = baton.execute_once(&actor, ticket, key).await?;
    Ok(crate::host::proceed_to(format!("/w/{}/tickets/{}", actor.workspace.slug, ticket.key)))
}

#[component]
pub(super) fn TicketForm(
    /// The fields that the form starts with, by their names. People, projects and iterations are given by id.
    given: Pairs,
    /// Names its drafts.
    #[prop(default = "new".into())]
    place: String,
    /// The key of a ticket to offer as the parent.
    #[prop(optional_no_strip)]
    parent: Option<String>,
    /// Takes the key of the new ticket. Without this, the form goes there.
    #[prop(optional)]
    created: Option<Callback<String>>,
) -> impl IntoView {
    let given = |name: &str| given.iter().find(|it| it.0 == name).map(|it| it.1.clone());
    let start = |name: &str| typed(name).or(given(name));
    let (workspace, clock, outline) = (use_workspace(), use_clock(), use_outline(&place, given("title")));
    outline.description.start_from(given("description").unwrap_or_default());
    let submit = move |fields: Fields| {
        let sent = new_ticket(|name| fields.text(name), clock.today()).map(|ticket| outline.send(ticket));
        async move {
            let key = sent?.await?;
            match created {
                Some(created) => _ = created.try_run(key),
                None if outline.title.try_get_untracked().is_some() => workspace.go_to(&format!("tickets/{key}")),
                None => {}
            }
            Ok(())
        }
    };
    let frame = use_frame().read_untracked();
    let select = |name: &'static str, label, among: Pairs, usual: &str| {
        let among = options(among, start(name).unwrap_or(usual.to_owned()));
        view! {
            <Field label>
                <select class="input" name=name>
                    {among}
                </select>
            </Field>
        }
        .into_any()
    };
    let mut projects = pairs(sees_beyond_projects().then_some(("", "No project")));
    let is_offered =
        |it: &&ProjectTag| frame.open_projects().any(|open| open == *it) || given("project") == Some(it.id.to_string());
    projects.extend(
        frame.projects.iter().map(|(it, _)| it).filter(is_offered).map(|it| (it.id.to_string(), it.name.clone())),
    );
    let selects = vec![
        select("status", "Status", pairs(Status::PICKABLE.map(|it| (it.as_str(), it.label()))), Status::Open.as_str()),
        select("priority", "Priority", pairs(Priority::ALL.iter().map(|it| (it.as_str(), it.label()))), ""),
        select("assignee", "Assignee", members::select_pairs(&[("", "Unassigned")], &frame.members), ""),
        select("project", "Project", projects, ""),
    ];
    let input = |[name, label, example]: [&'static str; 3]| {
        let value = start(name);
        view! {
            <Field label>
                <input class="input" name=name placeholder=example autocomplete="off" value=value />
            </Field>
        }
        .into_any()
    };
    let mut more = Vec::from(MORE.map(input));
    let mut iterations = pairs([("", "No iteration")]);
    iterations.extend(frame.iterations.iter().map(|it| (it.id.to_string(), it.name.clone())));
    more.extend((iterations.len() > 1).then(|| select("iteration", "Iteration", iterations, "")));
    let mut folded = MORE.iter().map(|[name, ..]| *name).chain(["iteration", "sub_tickets"]);
    let is_unfolded = folded.any(|name| start(name).is_some_and(|text| !text.is_empty()));
    let (title, parts) = (start("title"), first_text(&start("sub_tickets").unwrap_or_default()));
    let parent = parent.map(|key| {
        let label = format!("Sub-ticket of {key}");
        view! {
            <label class="cluster offered-parent">
                <input type="checkbox" name="below" value=key checked />
                {label}
            </label>
        }
    });
    view! {
        <ClientForm label="New ticket" action="/fn/create_ticket" keep=true submit>
            {plain_form_fields()}
            <Field label="Title">
                <input
                    class="input"
                    name="title"
                    autocomplete="off"
                    maxlength=TITLE_CHARS
                    required
                    autofocus
                    value=title
                    node_ref=outline.title
                    on:input=move |_| outline.follow_title()
                />
            </Field>
            <MarkdownField writing=outline.description />
            <div class="form-row">{selects}</div>
            <details class="more more-fields" open=is_unfolded>
                <summary>{Icon::ChevronRight.view()} "More fields"</summary>
                <div class="form-row">{more}</div>
                <Field label="Sub-tickets">
                    <textarea
                        class="input short"
                        name="sub_tickets"
                        placeholder="A title on each line"
                        inner_html=parts
                    ></textarea>
                </Field>
            </details>
            <ActionError action={ServerAction::<SubmitTicket>::new()} />
            <div class="form-actions">{parent} <Submit>"Create ticket"</Submit></div>
            {outline.similar_tickets()}
        </ClientForm>
    }
}
