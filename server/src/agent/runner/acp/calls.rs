//! A tool call in words.

use std::time::Duration;

use agent_client_protocol::v1::schema::{Diff, ToolCall, ToolCallContent, ToolCallStatus, ToolKind};
use baton_domain::coding::{Call, CallStatus};
use serde_json::Value;
use similar::TextDiff;

use super::updates::text_of;

/// Beside a command, these say nothing of what it does.
const INCIDENTAL: [&str; 3] = ["command", "description", "timeout"];

/// ACP's word for its kind.
pub fn tool(call: &ToolCall) -> String {
    serde_json::to_value(call.kind).ok().and_then(|kind| kind.as_str().map(str::to_owned)).unwrap_or_default()
}

pub fn heading(call: &ToolCall) -> Call {
    let status = match call.status {
        ToolCallStatus::Completed => CallStatus::Completed,
        ToolCallStatus::Failed => CallStatus::Failed,
        _ => CallStatus::Running,
    };
    Call { id: call.tool_call_id.to_string(), title: call.title.clone(), status }
}

/// The command that it runs, and a line for each further argument, such as the folder.
pub fn command(call: &ToolCall) -> Option<String> {
    let input = call.raw_input.as_ref().filter(|_| call.kind == ToolKind::Execute)?.as_object()?;
    let rest = input.iter().filter(|(name, value)| !INCIDENTAL.contains(&name.as_str()) && !value.is_null());
    Some(plain(input.get("command")?) + &rest.map(|(name, value)| format!("\n# {name:?}: {value}")).collect::<String>())
}

/// Its title and its arguments.
pub fn description(call: &ToolCall) -> String {
    let arguments = match &call.raw_input {
        Some(Value::Object(input)) if !input.is_empty() => {
            input.iter().map(|(name, value)| format!("\n{name}: {}", plain(value))).collect()
        }
        _ => call.content.iter().map(|content| format!("\n{}", content_text(content))).collect::<String>(),
    };
    format!("{}{arguments}", call.title)
}

/// Its command, and what came of it.
pub fn text(call: &ToolCall) -> String {
    let mut parts: Vec<_> = call.content.iter().map(content_text).filter(|text| !text.is_empty()).collect();
    if parts.is_empty() {
        parts.extend(call.raw_output.as_ref().map(plain));
    }
    command(call).map(|command| format!("$ {command}")).into_iter().chain(parts).collect::<Vec<_>>().join("\n")
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn content_text(content: &ToolCallContent) -> String {
    match content {
        ToolCallContent::Content(content) => text_of(&content.content).to_owned(),
        ToolCallContent::Diff(Diff { path, old_text, new_text, .. }) => {
            let (before, after) = (old_text.as_deref().unwrap_or_default(), new_text.as_str());
            let diff = TextDiff::configure().timeout(Duration::from_millis(100)).diff_lines(before, after);
            format!("{}\n{}", path.display(), diff.unified_diff().missing_newline_hint(false))
        }
        _ => String::new(),
    }
}
