//! The handoff protocol, as text for a system prompt and as JSON.

use serde_json::{Value, json};

use super::{ACK_MINUTES, HandoffStatus};

const REQUIRED: [&str; 5] = ["task_id", "task", "acceptance_criteria", "deadline", "priority"];

pub fn protocol_json() -> Value {
    json!({
        "bind_type": "task-delegation",
        "version": "1.0",
        "required_fields": REQUIRED,
        "timeouts": { "ack_minutes": ACK_MINUTES, "escalation_minutes": 2 * ACK_MINUTES, "on_overdue": "reassign_or_return" },
        "receipts": { "required": true, "fields": ["task_id", "completed_by", "result", "time_taken_seconds", "on_time"] },
        "statuses": HandoffStatus::ALL,
    })
}

pub fn protocol_text() -> String {
    format!(
        "You take part in handoffs: tasks with a contract, tracked by Baton.

When you send one, give: {required}. The priority is low, normal, high or urgent. The deadline is ISO 8601, \
or like \"2h\" or \"tomorrow 9am\".

When you receive one:
1. Answer within {ACK_MINUTES} minutes. After {lost} it goes to someone else. Use your tools or, if you can only chat, write one \
of these lines:
   ✅ Acknowledged TASK_ID
   ❌ Cannot accept TASK_ID: the reason
   You may still decline after acknowledging.
2. Do the work by its deadline. If you are stuck, escalate rather than fall silent.
3. Finish by completing the assignment with your result, and say how each criterion is met. That is your receipt.
4. Do not close the ticket. The handoff is complete only when its sender, a person or a reviewer verifies the receipt. \
A rejected receipt comes back to you with the reason, for three attempts in all.

When a receipt comes for a handoff that you sent, check it against each criterion, then verify it or reject it with a reason.",
        required = REQUIRED.join(", "),
        lost = 2 * ACK_MINUTES,
    )
}
