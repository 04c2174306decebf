//! A project's Updates tab.

use baton_domain::ids::{ProjectId, ProjectRef, ProjectUpdateId};
use baton_domain::page::{Page, Paging};
use baton_domain::projects::{DeleteProjectUpdate, NewProjectUpdate, PostProjectUpdate};
use baton_domain::schedule::Health;
use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use super::health_badge;
use crate::Failure;
use crate::markdown::{Html, Prose};
use crate::ui::{
    Confirm, Each, Empty, Field, Fields, Icon, Pager, Submit, Time, When, action_button, first_text, options,
    use_path_part, use_query,
};
use crate::workspace::{Answer, Framed, Loaded, may_contribute, use_workspace};
use crate::writing::{EditForm, Editing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posted {
    id: ProjectUpdateId,
    author: String,
    health: Health,
    html: Html,
    at: Timestamp,
    may_delete: bool,
}

#[server(prefix = "/fn", endpoint = "project_updates", input = Json)]
async fn read_updates(slug: String, project: ProjectRef, paging: Paging) -> Result<Page<Posted>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let updates = baton.project_updates(&actor, &project, &paging).await?;
    crate::host::aside(move || {
        updates.map(|it| Posted {
            may_delete: it.check_deleter(actor.id(), actor.role).is_ok(),
            html: Html::from_markdown(&it.text, &actor.workspace),
            id: it.id,
            author: it.author_name,
            health: it.health,
            at: it.created_at,
        })
    })
    .await
}

#[server(prefix = "/fn", endpoint = "project_update_draft", input = Json)]
async fn read_draft(slug: String, project: ProjectRef) -> Result<(ProjectId, NewProjectUpdate), Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let project = baton.project(&actor, &project).await?.id;
    Ok((project, baton.draft_project_update(&actor, &project.into()).await?))
}

#[component]
pub fn UpdatesTab() -> impl IntoView {
    let (name, query) = (use_path_part("project"), use_query());
    let project = Memo::new(move |_| ProjectRef::from(name.get()));
    let empty = || {
        let text =
            "An update tells the project’s followers how it stands. It starts from a draft of what has happened.";
        view! { <Empty icon=Icon::Flag title="No updates yet" text /> }
    };
    let content = move |page: Signal<Page<Posted>>| {
        view! {
            <When is=move || !page.read().items.is_empty() otherwise=empty>
                <Each each=move || page.get().items key=|it| it.id children=move |it| posted(project, it) />
            </When>
            <Pager next=Signal::derive(move || page.read().next_cursor.clone()) />
        }
    };
    view! {
        <div class="project-updates">
            <Framed>{may_contribute().then(|| new_update(project))}</Framed>
            <Loaded
                follows=|_| vec![]
                key=move || (project.get(), query.paging())
                read=|slug, (project, paging)| read_updates(slug, project, paging)
                children=content
            />
        </div>
    }
}

fn posted(project: Memo<ProjectRef>, Posted { id, author, health, html, at, may_delete }: Posted) -> AnyView {
    let workspace = use_workspace();
    let confirmed = move || workspace.send(DeleteProjectUpdate { project: project.get_untracked(), update: id });
    let consequence = "It will leave this page and its followers’ inboxes. The audit trail keeps it.";
    view! {
        <article class="comment" aria-label=format!("Update by {author}")>
            <div class="cluster">
                {health_badge(health)} <b class="truncate">{author.clone()}</b> <span class="meta">
                    <Time at />
                </span>
                <span class="push">
                    {may_delete.then(|| view! { <Confirm verb="Delete" object="update" consequence confirmed /> })}
                </span>
            </div>
            <Prose html />
        </article>
    }
    .into_any()
}

fn new_update(project: Memo<ProjectRef>) -> AnyView {
    let (workspace, draft) = (use_workspace(), RwSignal::new(None));
    let form = move |(project, NewProjectUpdate { health, text }): (ProjectId, _)| {
        let editing = Editing::new(format!("update.{project}"), None.into(), move |fields: &Fields| {
            let update = NewProjectUpdate { health: fields.text("health").parse()?, text: fields.text("text") };
            Ok(PostProjectUpdate { project: project.into(), update }.into())
        });
        let done = move |_: Option<Answer>| draft.set(None);
        view! {
            <EditForm label="New update" editing done>
                <Field label="Health">
                    <select class="input" name="health">
                        {options(Health::ALL.iter().map(|it| (it, it.label())), health)}
                    </select>
                </Field>
                <Field label="Update" hint="It starts from what has happened since the last one. Markdown works here.">
                    <textarea class="input tall" name="text" required autofocus inner_html=first_text(&text)></textarea>
                </Field>
                <div class="form-actions">
                    {action_button("button quiet", "Close".into(), move || draft.set(None))}
                    <Submit>"Post update"</Submit>
                </div>
            </EditForm>
        }
    };
    let open = move || {
        let answer = read_draft(workspace.slug(), project.get_untracked());
        spawn_local(async move {
            match answer.await {
                Ok(read) => _ = draft.try_maybe_update(|draft| (draft.is_none(), _ = draft.get_or_insert(read))),
                Err(failure) => workspace.toasts.failed(failure),
            }
        });
    };
    let shown = move || match draft.get() {
        Some(draft) => untrack(|| form(draft).into_any()),
        None => view! { <div>{action_button("button primary", "New update".into(), open)}</div> }.into_any(),
    };
    shown.into_any()
}
