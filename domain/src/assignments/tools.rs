//! The five tools of an assignment, ready to pass to a model.

use serde_json::{Value, json};

pub fn assignment_tools() -> Vec<Value> {
    let text = |description: &str| json!({ "type": "string", "description": description });
    vec![
        tool(
            "post_message",
            "Post a message in the assignment's channel, to report progress or ask something. Write @name to call on someone.",
            json!({ "text": text("The message, in Markdown.") }),
            &["text"],
        ),
        tool(
            "upload_artifact",
            "Share a file of up to 100 MB in the assignment's channel.",
            json!({
                "filename": text("The file's name, with its extension."),
                "content_type": text("Its media type, such as text/markdown."),
                "file_size": { "type": "integer", "description": "Its exact size in bytes." },
                "description": text("What the file is."),
            }),
            &["filename", "content_type", "file_size"],
        ),
        tool(
            "complete_assignment",
            "End the assignment. Call it exactly once: an assignment that is never ended times out and goes to someone else.",
            json!({
                "status": { "type": "string", "enum": ["completed", "failed"], "description": "Whether the work is done." },
                "summary": text("The result or, if it failed, the reason and what was tried."),
            }),
            &["status", "summary"],
        ),
        tool(
            "escalate_assignment",
            "Flag the assignment for the responsible person when you need a decision or access. It keeps running.",
            json!({ "reason": text("What is in the way, and what you need.") }),
            &["reason"],
        ),
        tool(
            "assign_task",
            "Give another agent an independent task in this channel. Neither task's end affects the other.",
            json!({ "agent_name": text("The other agent's name."), "description": text("What it should do.") }),
            &["agent_name", "description"],
        ),
    ]
}

fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> Value {
    let parameters = json!({ "type": "object", "properties": properties, "required": required });
    json!({ "type": "function", "function": { "name": name, "description": description, "parameters": parameters } })
}
