//! Templates of tickets, and the form that makes one.

use baton_domain::limits::{NAME_CHARS, POINTS, TITLE_CHARS};
use baton_domain::projects::ProjectStatus;
use baton_domain::templates::{CreateTemplate, DeleteTemplate, EditTemplate, Repeat, Template, TemplatePatch};
use baton_domain::tickets::Priority;
use jiff::civil::Date;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::SettingsPage;
use crate::ui::{
    Confirm, Field, Fields, Pairs, Section, Submit, action_button, counted, day, first_text, listed, options, pairs,
};
use crate::workspace::{Loaded, may_contribute, use_frame, use_workspace};
use crate::writing::{EditDialog, Editing};
use crate::{Failure, members, projects};

/// With the day of its next ticket.
type Dated = (Template, Option<Date>);

#[server(prefix = "/fn", endpoint = "templates", input = Json)]
async fn read_templates(slug: String) -> Result<Vec<Dated>, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let (templates, today) = (baton.templates(&actor).await?, baton.today(&actor).await?);
    Ok(templates.into_iter().map(|it| (it.next_date(today), it)).map(|(next, it)| (it, next)).collect())
}

#[component]
pub fn TemplatesPage() -> impl IntoView {
    let section = |all: Signal<Vec<Dated>>| {
        view! {
            <Section
                title="Templates"
                text="A template fills in a new ticket and its sub-tickets. One that repeats makes its ticket by itself."
            >
                {listed(("cards", "There are no templates."), all, |(it, _)| it.id, row)}
                {may_contribute().then(|| view! { <div>{form(None)}</div> })}
            </Section>
        }
    };
    view! {
        <SettingsPage>
            <Loaded
                follows=|_| vec![baton_domain::live::Topic::Rows]
                key=|| ()
                read=|slug, ()| read_templates(slug)
                children=section
            />
        </SettingsPage>
    }
}

fn row(dated: Memo<Dated>) -> AnyView {
    let (workspace, template) = (use_workspace(), Memo::new(move |_| dated.read().0.clone()));
    let (id, name) = (template.read_untracked().id, Memo::new(move |_| template.read().name.clone()));
    let frame = use_frame();
    let facts = move || {
        let (Template { name, title, sub_tickets, repeats, .. }, next) = dated.get();
        let project = template.read().project_id();
        let rests =
            frame.read().projects.iter().any(|(it, status)| Some(it.id) == project && *status != ProjectStatus::Active);
        let parts =
            (!sub_tickets.is_empty()).then(|| format!(", with {}", counted(sub_tickets.len() as i64, "sub-ticket")));
        let schedule = repeats.zip(next).map(|(repeats, next)| match rests {
            true => format!("{}. It rests until its project is active again.", repeats.label()),
            false => format!("{}. The next is made on {}.", repeats.label(), day(next)),
        });
        view! {
            <h3>{name}</h3>
            <p class="muted as-typed">{format!("“{title}”{}", parts.unwrap_or_default())}</p>
            {schedule.map(|text| view! { <p>{text}</p> })}
        }
    };
    let (consequence, confirmed) =
        ("The tickets that were made from it stay.", move || workspace.send(DeleteTemplate { template: id.into() }));
    let delete = move || view! { <Confirm verb="Delete" object=name.get() consequence confirmed /> };
    let controls = may_contribute().then(|| {
        view! {
            <div class="cluster">
                <a class="button" href=workspace.url(&format!("tickets/new?template={id}"))>
                    "Use"
                </a>
                {form(Some(template))}
                {delete}
            </div>
        }
    });
    view! {
        <li class="card" aria-label=name>
            {facts}
            {controls}
        </li>
    }
    .into_any()
}

fn patch_in(fields: &Fields) -> TemplatePatch {
    let list = |name, between| {
        fields.text(name).split(between).map(str::trim).filter(|it| !it.is_empty()).map(Into::into).collect()
    };
    TemplatePatch {
        expected_version: None,
        name: Some(fields.text("name")),
        title: Some(fields.text("title")),
        description: Some(fields.text("description")),
        priority: fields.chosen("priority"),
        labels: Some(list("labels", ',')),
        sub_tickets: Some(list("sub_tickets", '\n')),
        estimate: Some(fields.chosen("estimate")),
        assignee: Some(fields.chosen("assignee")),
        project: Some(fields.chosen("project")),
        due_in_days: Some(fields.chosen("due_in_days")),
        repeats: Some(fields.chosen("repeats")),
        first_date: Some(fields.chosen("first_date")),
    }
}

fn form(saved: Option<Memo<Template>>) -> AnyView {
    let (open, id) = (RwSignal::new(false), saved.map(|it| it.read_untracked().id));
    let order = move |fields: &Fields| {
        Ok(match id {
            Some(id) => EditTemplate { template: id.into(), patch: patch_in(fields) }.into(),
            None => CreateTemplate(patch_in(fields)).into(),
        })
    };
    let place = id.map_or("new.template".to_owned(), |id| format!("template.{id}"));
    let editing = Editing::new(place, Signal::derive(move || Some(saved?.read().version)), order);
    let (button, class, title) = match id {
        Some(_) => ("Edit", "button", "Edit the template"),
        None => ("New template", "button primary", "New template"),
    };
    view! {
        {action_button(class, button.into(), move || open.set(true))}
        <EditDialog title open editing>
            {fields(saved.map(|it| it.get().into_patch()).unwrap_or_default())}
        </EditDialog>
    }
    .into_any()
}

fn fields(saved: TemplatePatch) -> AnyView {
    fn text(value: Option<Option<impl ToString>>) -> String {
        value.flatten().map(|value| value.to_string()).unwrap_or_default()
    }
    let frame = use_frame().get_untracked();
    let select = |name: &'static str, label, among: Pairs, chosen: String| {
        view! {
            <Field label>
                <select class="input" name=name>
                    {options(among, chosen)}
                </select>
            </Field>
        }
        .into_any()
    };
    let number = |name: &'static str, label, value: String| {
        view! {
            <Field label>
                <input class="input" type="number" name=name min="0" max=POINTS value=value />
            </Field>
        }
        .into_any()
    };
    let properties = vec![
        select(
            "priority",
            "Priority",
            pairs(Priority::ALL.iter().map(|it| (it.as_str(), it.label()))),
            text(Some(saved.priority)),
        ),
        select(
            "assignee",
            "Assignee",
            members::select_pairs(&[("", "Unassigned")], &frame.members),
            text(saved.assignee),
        ),
        select(
            "project",
            "Project",
            [pairs([("", "No project")]), projects::select_pairs(&frame)].concat(),
            text(saved.project),
        ),
    ];
    let numbers = vec![
        number("estimate", "Estimate", text(saved.estimate)),
        number("due_in_days", "Due in days", text(saved.due_in_days)),
    ];
    let repeats = pairs([("", "Never")].into_iter().chain(Repeat::ALL.iter().map(|it| (it.as_str(), it.label()))));
    let (repeats, first_date) = (select("repeats", "Repeat", repeats, text(saved.repeats)), text(saved.first_date));
    let (description, parts) =
        (saved.description.unwrap_or_default(), saved.sub_tickets.unwrap_or_default().join("\n"));
    let (name, title, labels) = (saved.name, saved.title, saved.labels.map(|labels| labels.join(", ")));
    view! {
        <Field label="Name">
            <input class="input" name="name" value=name autocomplete="off" maxlength=NAME_CHARS required autofocus />
        </Field>
        <Field
            label="Ticket’s title"
            hint="The name, by default. {date} stands for the day on which the ticket is made."
        >
            <input class="input" name="title" value=title autocomplete="off" maxlength=TITLE_CHARS />
        </Field>
        <Field label="Description">
            <textarea
                class="input short"
                name="description"
                placeholder="Markdown works here."
                inner_html=first_text(&description)
            ></textarea>
        </Field>
        <Field label="Sub-tickets">
            <textarea
                class="input short"
                name="sub_tickets"
                placeholder="A title on each line"
                inner_html=first_text(&parts)
            ></textarea>
        </Field>
        <div class="form-row">{properties}</div>
        <div class="form-row">
            <Field label="Labels">
                <input class="input" name="labels" value=labels placeholder="bug, docs" autocomplete="off" />
            </Field>
            {numbers}
        </div>
        <div class="form-row">
            {repeats} <Field label="Starting on" hint="Today, by default.">
                <input class="input" type="date" name="first_date" max="9999-12-31" value=first_date />
            </Field>
        </div>
        <div class="form-actions">
            <Submit>"Save template"</Submit>
        </div>
    }
    .into_any()
}
