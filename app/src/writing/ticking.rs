//! A rendered text whose tasks can be ticked where they stand.

use std::sync::Arc;

use baton_domain::ids::PrincipalId;
use futures::lock::Mutex;
use leptos::html;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;

use super::Subject;
use crate::Failure;
use crate::markdown::Html;
use crate::ui::effect;
use crate::workspace::use_workspace;

/// Changes one mark of the text as it is now, so that nobody else's change is lost.
#[server(prefix = "/fn", endpoint = "tick", input = Json)]
async fn tick(
    slug: String,
    author: Option<PrincipalId>,
    subject: Subject,
    task: String,
    done: bool,
) -> Result<(), Failure> {
    use baton_domain::{Code, Refusal};

    // Each round that is lost was won by another edit.
    const ROUNDS: usize = 20;
    let (baton, actor) = crate::host::enter_as(&slug, author).await?;
    actor.authorize(baton_domain::members::Access::Participant)?;
    for _ in 0..ROUNDS {
        let (text, version) = subject.read(&baton, &actor).await?;
        let Some(ticked) = crate::markdown::tasks::ticked(&text, &task, done) else { break };
        match baton.run(&actor, subject.replace(ticked, version).command()?, None).await.map_err(Failure::from) {
            Err(failure) if failure.code() == Code::VersionConflict => {}
            outcome => return outcome.map(drop),
        }
    }
    let detail = "The text has just changed, so your tick was not saved. Look at the task again.";
    Err(Refusal::new(Code::VersionConflict, detail).into())
}

/// With no subject, the boxes only show. When nothing but ticks has changed the markup stays, and so do the focus, the
/// selection and the scroll position.
pub fn prose_with_tasks(html: Memo<Html>, subject: Option<Subject>) -> AnyView {
    let (workspace, root, first) = (use_workspace(), NodeRef::<html::Div>::new(), html.get_untracked());
    let markup = first.as_str().to_owned();
    let shown = StoredValue::new(first);
    effect(move || {
        let (Some(root), html) = (root.get(), html.get()) else { return };
        if !html.is_same_but_for_ticks(&shown.read_value()) {
            root.set_inner_html(html.as_str());
            shown.set_value(html.clone());
        }
        let Ok(boxes) = root.query_selector_all("input") else { return };
        for (checkbox, done) in (0..).map_while(|index| boxes.get(index)).zip(html.ticks()) {
            let checkbox: HtmlInputElement = checkbox.unchecked_into();
            checkbox.set_checked(done);
            checkbox.set_disabled(subject.is_none());
        }
    });

    // Two clicks on one box must arrive in their order.
    let turn = Arc::new(Mutex::new(()));
    let on_change = move |event: web_sys::Event| {
        let checkbox = event_target::<HtmlInputElement>(&event);
        let Some((subject, task)) = subject.zip(checkbox.get_attribute("data-task")) else { return };
        workspace.shield.raise();
        let (slug, turn, done) = (workspace.slug(), turn.clone(), checkbox.checked());
        spawn_local(workspace.live.writing(async move {
            let _turn = turn.lock().await;
            if let Err(failure) = tick(slug, workspace.author(), subject, task, done).await {
                checkbox.set_checked(!done);
                workspace.toasts.failed(failure);
            }
        }));
    };
    view! { <div class="prose" node_ref=root on:change=on_change inner_html=markup></div> }.into_any()
}
