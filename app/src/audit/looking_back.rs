//! What an event offers beyond its sentence: the ticket as it stood then, and what an edit changed.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use super::Told;
use crate::Failure;
use crate::ui::Markup;
use crate::ui::{Icon, until_hydrated};
use crate::workspace::{OpenWorkspace, use_workspace};

#[server(prefix = "/fn", endpoint = "diff", input = Json)]
async fn read_diff(slug: String, seq: i64) -> Result<Markup, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let event = baton.event(&actor, seq).await?;
    if !event.kind.is_edit() {
        return Err(baton_domain::Refusal::invalid(format!("Event {seq} is not an edit.")).into());
    }
    crate::host::aside(move || Markup::of(super::edits::compare(&event.changes))).await
}

pub fn past_url(workspace: OpenWorkspace, key: &str, seq: i64) -> String {
    workspace.ticket_url(&format!("{key}/at/{seq}"))
}

/// A link to the event's ticket as it stood then.
pub fn past_link(event: &Told) -> Option<AnyView> {
    let (url, label) =
        (past_url(use_workspace(), event.ticket.as_ref()?, event.seq), format!("As it stood at event {}", event.seq));
    Some(
        view! {
            <a class="past-link" href=url aria-label=label.clone() title=label>
                {Icon::History.view()}
            </a>
        }
        .into_any(),
    )
}

/// A button for the event's sentence, and the place below it where the button shows the changes.
pub fn changes(event: &Told) -> (Option<AnyView>, Option<AnyView>) {
    if !event.has_changes {
        return (None, None);
    }
    let (workspace, seq, open, diff) = (use_workspace(), event.seq, RwSignal::new(false), RwSignal::new(None));
    let toggle = move |_| {
        diff.set(None);
        open.set(!open.get_untracked());
        if open.get_untracked() {
            let answer = read_diff(workspace.slug(), seq);
            spawn_local(async move {
                match answer.await {
                    Ok(markup) => _ = diff.try_set(Some(markup)),
                    Err(failure) => {
                        open.try_set(false);
                        workspace.toasts.failed(failure);
                    }
                }
            });
        }
    };
    let button = view! {
        <button
            type="button"
            class="link diff-toggle"
            aria-expanded=move || open.get().to_string()
            disabled=until_hydrated()
            on:click=toggle
        >
            {move || if open.get() { "Hide changes" } else { "Show changes" }}
        </button>
    };
    let panel = move || diff.get().filter(|_| open.get()).map(|markup: Markup| markup.view("diff"));
    (Some(button.into_any()), Some(panel.into_any()))
}
