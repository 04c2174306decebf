//! The handoff protocol, for an agent's prompt or its configuration.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::page::Tabbed;
use crate::Failure;
use crate::ui::{Icon, Section, Snippet};
use crate::workspace::Loaded;

/// Written by the server, so that the client need not carry it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Protocol {
    prompt: String,
    json: String,
}

#[server(prefix = "/fn", endpoint = "protocol", input = Json)]
async fn read_protocol(slug: String) -> Result<Protocol, Failure> {
    use baton_domain::handoffs::{protocol_json, protocol_text};

    crate::host::enter_beyond_projects(&slug).await?;
    Ok(Protocol { prompt: protocol_text(), json: format!("{:#}", protocol_json()) })
}

#[component]
pub fn ProtocolPage() -> impl IntoView {
    view! {
        <Tabbed>
            <Loaded follows=|_| vec![] key=|| () read=|slug, ()| read_protocol(slug) children=content />
        </Tabbed>
    }
}

fn content(protocol: Signal<Protocol>) -> AnyView {
    let Protocol { prompt, json } = protocol.get_untracked();
    view! {
        <Section title="Handoff protocol" text="Teach an agent to acknowledge a handoff and return a receipt.">
            <Snippet title="As text." hint="Add it to the agent’s system prompt." text=prompt />
            <details class="more">
                <summary>{Icon::ChevronRight.view()} "Show as JSON"</summary>
                <Snippet title="As JSON." hint="For a program to read." text=json />
            </details>
        </Section>
    }
    .into_any()
}
