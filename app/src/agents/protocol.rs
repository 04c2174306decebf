//! The handoff protocol, for an agent's prompt or its configuration.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::ui::{Icon, Section, Snippet};

/// Written by the server, so that the client need not carry it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Protocol {
    prompt: String,
    json: String,
}

impl Protocol {
    #[cfg(feature = "ssr")]
    pub fn current() -> Self {
        use baton_domain::handoffs::{protocol_json, protocol_text};
        Self { prompt: protocol_text(), json: format!("{:#}", protocol_json()) }
    }

    pub fn view(self) -> AnyView {
        let Self { prompt, json } = self;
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
}
