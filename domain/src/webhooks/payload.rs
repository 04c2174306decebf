//! What a delivery says.

use serde_json::{Value, json};

use super::WebhookFormat;
use crate::{audit::Event, limits, members::Workspace};

/// An event, with what makes it readable elsewhere.
pub struct Payload {
    pub workspace: Workspace,
    pub event: Event,
    /// The text of the decision that the event asked for, while that is open.
    pub question: Option<String>,
}

impl Payload {
    /// `origin` is where people reach the server, with no trailing slash.
    pub fn body(&self, format: WebhookFormat, origin: &str) -> Value {
        let Self { workspace, event, question } = self;
        let page = match (&event.ticket, event.channel_id) {
            _ if question.is_some() => "inbox".to_owned(),
            (Some(key), _) => format!("tickets/{key}"),
            (None, Some(channel)) => format!("channels/{channel}"),
            (None, None) => "audit".to_owned(),
        };
        let (url, text) = (format!("{origin}/w/{}/{page}", workspace.slug), event.clone().abridged().plain_text());
        match format {
            WebhookFormat::Json => json!({
                "type": event.kind, "timestamp": event.at, "workspace": workspace.slug, "url": url, "text": text,
                "data": event,
            }),
            WebhookFormat::Slack => {
                let title = event.ticket.as_ref().map(|_| &event.subject);
                let quoted = title.into_iter().chain(question).map(|text| limits::clipped(text, 1_000));
                let quoted: String =
                    quoted.map(|text| format!("\n>{}", for_slack(&text).replace('\n', "\n>"))).collect();
                json!({ "text": format!("{}{quoted}\n<{url}|Open in Baton>", for_slack(&text)) })
            }
        }
    }
}

/// Slack reads `<…>` as a link or a mention, such as `<!channel>`.
fn for_slack(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
