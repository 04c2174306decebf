//! The files of a diff. Those that come folded are read when they are opened.

use baton_domain::ids::AssignmentId;
use leptos::html;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use super::comments::Comments;
use crate::Failure;
use crate::ui::{Markup, When, action_button, effect};
use crate::workspace::{Loaded, use_workspace};

/// The width of the column of line numbers, in which a click begins a comment.
const GUTTER: i32 = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    position: i64,
    path: String,
    heading: Markup,
    lines: Option<Markup>,
}

#[server(prefix = "/fn", endpoint = "changed_files", input = Json)]
async fn read_files(slug: String, assignment: AssignmentId) -> Result<Vec<File>, Failure> {
    /// In bytes of patch: for one file to come open, and for all that do.
    const LARGE: usize = 24 * 1024;
    const OPEN: usize = 100 * 1024;

    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let (mut paging, mut all) = (baton_domain::page::Paging::first(baton_domain::limits::PAGE_SIZE), Vec::new());
    loop {
        let page = baton.diff(&actor, assignment, &paging).await?;
        all.extend(page.items);
        let Some(next) = page.next_cursor else { break };
        paging.cursor = Some(next);
    }
    let mut room = OPEN;
    let file = move |(position, file): (i64, baton_domain::coding::FileDiff)| {
        let bytes = file.patch.as_ref().map(String::len).filter(|&bytes| !file.binary && bytes <= room.min(LARGE));
        room -= bytes.unwrap_or(0);
        File {
            position,
            heading: super::patch::heading(&file),
            lines: bytes.map(|_| super::patch::lines(&file)),
            path: file.path,
        }
    };
    crate::host::aside(move || all.into_iter().map(file).collect()).await
}

#[server(prefix = "/fn", endpoint = "changed_lines", input = Json)]
async fn read_lines(slug: String, assignment: AssignmentId, position: i64) -> Result<Option<Markup>, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let paging = baton_domain::page::Paging { limit: Some(1), cursor: Some(position.saturating_sub(1).to_string()) };
    let file = baton.diff(&actor, assignment, &paging).await?.items.pop();
    crate::host::aside(move || file.map(|(_, file)| super::patch::lines(&file))).await
}

/// They are read again once the run has reported its `commit`.
#[component]
pub fn Files(run: AssignmentId, commit: Memo<Option<String>>, comments: Comments) -> impl IntoView {
    let list = move |files: Signal<Vec<File>>| {
        files.get_untracked().into_iter().map(|it| file(run, it, comments)).collect_view()
    };
    view! { <Loaded follows=|_| vec![] key=move || commit.get() read=move |slug, _| read_files(slug, run) children=list /> }
}

fn file(run: AssignmentId, File { position, path, heading, lines }: File, comments: Comments) -> AnyView {
    let (workspace, is_open, body) = (use_workspace(), lines.is_some(), NodeRef::<html::Div>::new());
    let (lines, path) = (RwSignal::new(lines), StoredValue::new(path));
    let read = move |_| {
        if lines.read_untracked().is_none() {
            spawn_local(async move {
                match read_lines(workspace.slug(), run, position).await {
                    Ok(found) => _ = lines.try_set(found),
                    Err(failure) => workspace.toasts.failed(failure),
                }
            });
        }
    };
    effect(move || {
        lines.track();
        body.get().inspect(|body| comments.show_in(body, &path.read_value()));
    });
    let begin = move |row| _ = body.get_untracked().map(|body| comments.begin(path.get_value(), body.into(), row));
    let on_click = move |event: leptos::ev::MouseEvent| {
        if let Some(row) = crate::ui::dom::hit(&event, ".diff-line").filter(|_| event.offset_x() < GUTTER) {
            begin(Some(row));
        }
    };
    view! {
        <details class="diff changed-file" class:commentable=comments.are_open open=is_open on:toggle=read>
            <summary>{heading.view("change-line")}</summary>
            <div node_ref=body on:click=on_click>
                {move || {
                    lines
                        .get()
                        .map_or_else(|| view! { <p class="diff-summary">"Loading…"</p> }.into_any(), |it| it.view(""))
                }}
            </div>
            <When is=move || {
                comments.are_open.get()
            }>{action_button("button quiet", "Comment on a line".into(), move || begin(None))}</When>
        </details>
    }
    .into_any()
}
