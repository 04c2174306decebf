//! How to connect an agent: text to copy, and the workspace's join token.

use baton_domain::agents::{Delivery, RotateJoinToken};
use futures::TryFutureExt;
use leptos::prelude::*;

use crate::ui::{FormDialog, Section, ShownOnce, Snippet};
use crate::workspace::use_workspace;

/// The ways in which an agent connects, each with its word in a form.
pub const WAYS: [(&str, &str); 6] = [
    (MCP, "A coding agent, over MCP"),
    ("acp", "A coding agent in a repository, through the runner"),
    ("command", "Any command, through the runner"),
    ("python", "The Python SDK"),
    (REST, "A job that asks for its work over REST"),
    ("bridge", "A bridge client of your own"),
];
const MCP: &str = "mcp";
const REST: &str = "rest";

/// Over MCP and REST Baton only answers, so work that is pushed to such an agent would only time out.
pub fn delivery_of(way: &str) -> Delivery {
    if [MCP, REST].contains(&way) { Delivery::Pull } else { Delivery::Push }
}

#[component]
pub fn Connecting(
    /// The server's public address.
    url: String,
    /// One of the [`WAYS`].
    way: RwSignal<String>,
    /// That of an agent just made, which the text then holds.
    token: RwSignal<Option<String>>,
) -> impl IntoView {
    let (url, workspace) = (StoredValue::new(url), use_workspace());
    let snippet = move |title: &'static str, hint: &'static str, template: &'static str| {
        let text = template
            .replace("{url}", &url.read_value())
            .replace("{slug}", &workspace.slug())
            .replace("{socket}", &url.read_value().replacen("http", "ws", 1));
        let text = Signal::derive(move || text.replace("{token}", token.read().as_deref().unwrap_or("TOKEN")));
        view! { <Snippet title hint text /> }.into_any()
    };
    let snippets = move || match way.read().as_str() {
        MCP => vec![
            snippet("Claude Code.", "Run this in a terminal.", CLAUDE_CODE),
            snippet("Codex.", "Run this in a terminal. Codex reads the variable each time it starts.", CODEX),
            snippet("Cursor.", "Put this in ~/.cursor/mcp.json.", CURSOR),
        ],
        "acp" => vec![
            snippet(
                "opencode.",
                "Run this in the repository. The setting makes it ask before each command.",
                OPENCODE_ACP,
            ),
            snippet("Claude Code.", "Sign in to it on this machine first.", CLAUDE_CODE_ACP),
            snippet("Codex.", "Sign in to it on this machine first.", CODEX_ACP),
            snippet("Gemini CLI.", "Sign in to it on this machine first.", GEMINI_ACP),
        ],
        "command" => vec![snippet("Any command.", "The work is on stdin, and stdout is the result.", COMMAND)],
        "python" => vec![snippet("Python.", "From a checkout of Baton: pip install ./sdk/python", PYTHON)],
        REST => vec![snippet("REST.", "This lists the work that waits. The manual has the next calls.", POLL)],
        _ => vec![snippet("A bridge client.", "Point it at this WebSocket.", "{socket}/bridge/ws")],
    };
    view! {
        <div class="form" role="group" aria-label="Set-up">
            {snippets}
        </div>
    }
    .into_any()
}

const CLAUDE_CODE: &str =
    r#"claude mcp add --scope user --transport http baton {url}/mcp --header "Authorization: Bearer {token}""#;

const CODEX: &str = "export BATON_TOKEN={token}
codex mcp add baton --url {url}/mcp --bearer-token-env-var BATON_TOKEN";

const CURSOR: &str = r#"{
  "mcpServers": {
    "baton": { "url": "{url}/mcp", "headers": { "Authorization": "Bearer {token}" } }
  }
}"#;

const OPENCODE_ACP: &str = "export BATON_URL={url} BATON_TOKEN={token}
baton agent run --repo . --acp -- opencode acp";

const CLAUDE_CODE_ACP: &str = "export BATON_URL={url} BATON_TOKEN={token}
baton agent run --repo . --acp -- npx -y @agentclientprotocol/claude-agent-acp";

const CODEX_ACP: &str = "export BATON_URL={url} BATON_TOKEN={token}
baton agent run --repo . --acp -- npx -y @agentclientprotocol/codex-acp";

const GEMINI_ACP: &str = "export BATON_URL={url} BATON_TOKEN={token}
baton agent run --repo . --acp -- gemini --acp";

const POLL: &str = "curl -H 'Authorization: Bearer {token}' \\
  '{url}/api/v1/workspaces/{slug}/assignments?agent=me&status=queued&waiting=false'";

const COMMAND: &str = "BATON_TOKEN={token} baton agent run --url {url} -- COMMAND";

const PYTHON: &str = r#"from baton_agent import AssignmentContext, Bridge

bridge = Bridge("{url}", token="{token}")

@bridge.on_assignment
async def count_words(work: AssignmentContext) -> str:
    return f"{len(work.description.split())} words"

bridge.run()"#;

pub fn join_token() -> AnyView {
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
