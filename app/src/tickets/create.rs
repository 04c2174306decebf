//! Creating a ticket: one form, in a dialog or, without the client, on a page of its own.

#![allow(clippy::too_many_arguments, reason = "each field of the form is an argument of its server function")]

use crate::workspace::sees_beyond_projects;
use baton_domain::Refusal;
use baton_domain::ids::PrincipalId;
use baton_domain::limits::TITLE_CHARS;
use baton_domain::tickets::{CreateTicket, Priority, Status};
use leptos::prelude::*;

use super::outline::use_outline;
use crate::ui::{ActionError, ClientForm, Empty, Field, Fields, Icon, Submit, options, use_query};
use crate::workspace::{Framed, PageHeader, may_edit, use_frame, use_workspace};
use crate::writing::{MarkdownField, plain_form_fields};
use crate::{Failure, members};

/// The command, from the form's fields by their names.
fn new_ticket(field: impl Fn(&str) -> Option<String>) -> Result<CreateTicket, Refusal> {
    let filled = |name| field(name).filter(|text| !text.is_empty());
    Ok(CreateTicket {
        title: field("title").unwrap_or_default(),
        description: field("description"),
        status: filled("status").map(|status| status.parse()).transpose()?,
        priority: filled("priority").map(|priority| priority.parse()).transpose()?,
        assignee: filled("assignee").map(Into::into),
        project: filled("project").map(Into::into),
        parent: filled("parent").map(Into::into),
        ..Default::default()
    })
}

/// For a browser without the client. Answers with the new ticket's page.
#[server(prefix = "/fn", endpoint = "create_ticket")]
async fn submit_ticket(
    slug: String,
    author: Option<PrincipalId>,
    key: Option<String>,
    title: String,
    description: Option<String>,
    status: Option<String>,
    priority: Option<String>,
    assignee: Option<String>,
    project: Option<String>,
    parent: Option<String>,
) -> Result<String, Failure> {
    let (baton, actor) = crate::host::enter_as(&slug, author).await?;
    let names = ["title", "description", "status", "priority", "assignee", "project", "parent"];
    let fields = [Some(title), description, status, priority, assignee, project, parent];
    let ticket = new_ticket(|name| fields[names.iter().position(|it| *it == name)?].clone())?;
    let key = crate::host::form_key(key, &ticket);
    let ticket = baton.execute_once(&actor, ticket, key).await?;
    Ok(crate::host::proceed_to(format!("/w/{}/tickets/{}", actor.workspace.slug, ticket.key)))
}

#[component]
pub fn NewTicketPage() -> impl IntoView {
    let project = untrack(|| use_query().text("project")).unwrap_or_default();
    let content = move || match may_edit() {
        true => view! {
            <div class="page-column">
                <TicketForm project />
            </div>
        }
        .into_any(),
        false => {
            view! { <Empty icon=Icon::Audit title="Viewers can only read" text="Ask an admin for the member role." /> }
                .into_any()
        }
    };
    view! {
        <PageHeader title="New ticket" />
        <Framed>{content()}</Framed>
    }
}

#[component]
pub(super) fn TicketForm(
    /// The id of the project that the form starts with.
    project: String,
    /// The key of a ticket to offer as the parent.
    #[prop(optional_no_strip)]
    parent: Option<String>,
    /// Takes the key of the new ticket. Without this, the form goes there.
    #[prop(optional)]
    created: Option<Callback<String>>,
) -> impl IntoView {
    let (workspace, outline) = (use_workspace(), use_outline());
    let submit = move |fields: Fields| {
        let sent = new_ticket(|name| Some(fields.text(name))).map(|ticket| outline.send(ticket));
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
    let assignees = options(members::select_pairs(&[("", "Unassigned")], &frame.members), "");
    let projects = options(frame.open_projects().map(|project| (project.id, &project.name)), project);
    let parent = parent.map(|key| {
        let label = format!("Sub-ticket of {key}");
        view! {
            <label class="cluster offered-parent">
                <input type="checkbox" name="parent" value=key checked />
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
                    value=crate::ui::typed("title")
                    node_ref=outline.title
                    on:input=move |_| outline.follow_title()
                />
            </Field>
            <MarkdownField writing=outline.description />
            <div class="form-row">
                <Field label="Status">
                    <select class="input" name="status">
                        {options(Status::PICKABLE.map(|it| (it, it.label())), Status::Open)}
                    </select>
                </Field>
                <Field label="Priority">
                    <select class="input" name="priority">
                        {options(Priority::ALL.iter().map(|it| (it, it.label())), Priority::None)}
                    </select>
                </Field>
                <Field label="Assignee">
                    <select class="input" name="assignee">
                        {assignees}
                    </select>
                </Field>
                <Field label="Project">
                    <select class="input" name="project">
                        {sees_beyond_projects().then(|| view! { <option value="">"No project"</option> })}
                        {projects}
                    </select>
                </Field>
            </div>
            <ActionError action={ServerAction::<SubmitTicket>::new()} />
            <div class="form-actions">{parent} <Submit>"Create ticket"</Submit></div>
            {outline.similar_tickets()}
        </ClientForm>
    }
}
