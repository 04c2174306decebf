//! How to connect an agent: text to copy, and the workspace's join token.

use baton_domain::agents::RotateJoinToken;
use futures::TryFutureExt;
use leptos::prelude::*;

use crate::ui::{FormDialog, Section, ShownOnce, Snippet};
use crate::workspace::use_workspace;

#[component]
pub fn Connecting(
    /// The server's public address.
    url: String,
    /// That of an agent just made, which the text then holds.
    token: RwSignal<Option<String>>,
    manages: bool,
) -> impl IntoView {
    let bridge = format!("{}/bridge/ws", url.replacen("http", "ws", 1));
    let filled = move |template: &'static str| {
        let text = template.replace("{url}", &url);
        Signal::derive(move || text.replace("{token}", token.read().as_deref().unwrap_or("TOKEN")))
    };
    let [claude, codex, cursor, command, python] = [CLAUDE_CODE, CODEX, CURSOR, COMMAND, PYTHON].map(filled);
    view! {
        <Section title="Connect over MCP" text="Create an agent above, and give its token to your coding agent.">
            <Snippet title="Claude Code." hint="Run this in a terminal." text=claude />
            <Snippet
                title="Codex."
                hint="Run this in a terminal. Codex reads the variable each time it starts."
                text=codex
            />
            <Snippet title="Cursor." hint="Put this in ~/.cursor/mcp.json." text=cursor />
        </Section>
        <Section title="Connect an agent" text="To have work pushed to an agent, give its token to one of these.">
            <Snippet title="Any command." hint="The work is on stdin, and stdout is the result." text=command />
            <Snippet title="Python." hint="From a checkout of Baton: pip install ./sdk/python" text=python />
            <Snippet title="A bridge client." hint="Point it at this WebSocket." text=bridge />
        </Section>
        {manages.then(join_token)}
    }
    .into_any()
}

const CLAUDE_CODE: &str = r#"claude mcp add --transport http baton {url}/mcp --header "Authorization: Bearer {token}""#;

const CODEX: &str = "export BATON_TOKEN={token}
codex mcp add baton --url {url}/mcp --bearer-token-env-var BATON_TOKEN";

const CURSOR: &str = r#"{
  "mcpServers": {
    "baton": { "url": "{url}/mcp", "headers": { "Authorization": "Bearer {token}" } }
  }
}"#;

const COMMAND: &str = "baton agent run --url {url} --token {token} -- COMMAND";

const PYTHON: &str = r#"from baton_agent import AssignmentContext, Bridge

bridge = Bridge("{url}", token="{token}")

@bridge.on_assignment
async def count_words(work: AssignmentContext) -> str:
    return f"{len(work.description.split())} words"

bridge.run()"#;

fn join_token() -> AnyView {
    let (workspace, secret) = (use_workspace(), RwSignal::new(None));
    let submit = move |_| {
        workspace.run(RotateJoinToken {}).map_ok(move |made| _ = secret.try_set(made.token.map(|secret| secret.0)))
    };
    view! {
        <Section title="Joining" text="An agent with the join token can ask to be let in, and waits for approval.">
            <div>
                <FormDialog button="New join token" title="Make a join token" verb="Make token" submit>
                    <p>"Any earlier join token stops working. Agents that have joined are not affected."</p>
                </FormDialog>
            </div>
            <ShownOnce label="New join token" secret />
        </Section>
    }
    .into_any()
}
