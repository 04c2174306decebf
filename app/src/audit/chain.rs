//! The state of the hash chain. Checking it reads every event, so that is done on request.

use baton_domain::audit::{ChainHead, ChainReport};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::Failure;
use crate::ui::{Icon, Notice, counted, use_hydrated};
use crate::workspace::use_workspace;

#[server(prefix = "/fn", endpoint = "verify_chain", input = Json)]
async fn verify_chain(slug: String) -> Result<ChainReport, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.verify_chain(&actor, None).await?)
}

#[component]
pub fn Chain(head: Signal<ChainHead>) -> impl IntoView {
    let (workspace, hydrated, verify) = (use_workspace(), use_hydrated(), ServerAction::<VerifyChain>::new());
    let verdict = move || {
        verify.value().get().map(|answer| match answer {
            Ok(ChainReport { problem: None, head, .. }) => {
                let text = format!("The chain is intact: events 1 to {} are as they were written.", head.seq);
                view! {
                    <p class="notice success" role="status">
                        {Icon::Check.view()}
                        {text}
                    </p>
                }
                .into_any()
            }
            Ok(ChainReport { problem: Some(problem), .. }) => {
                view! { <Notice>"The chain is broken. " {problem.detail}</Notice> }.into_any()
            }
            Err(failure) => view! { <Notice>{failure.to_string()}</Notice> }.into_any(),
        })
    };
    view! {
        <section class="chain" aria-label="Hash chain">
            {Icon::Audit.view()}
            <b>{move || format!("{} in a SHA-256 chain", counted(head.read().seq, "event"))}</b>
            <code class="muted truncate" title="The newest hash. Keep it elsewhere to detect a shortened log.">
                {move || head.get().hash}
            </code>
            <button
                type="button"
                class="button push"
                disabled=move || !hydrated.get() || verify.pending().get()
                on:click=move |_| {
                    _ = verify
                        .dispatch(VerifyChain {
                            slug: workspace.slug(),
                        });
                }
            >
                {move || if verify.pending().get() { "Verifying…" } else { "Verify chain" }}
            </button>
            {verdict}
        </section>
    }
}
