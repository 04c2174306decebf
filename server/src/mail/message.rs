//! A mail's headers, around its text and its HTML.

use anyhow::{Context, Result};
use baton_domain::ids::MailId;
use baton_domain::mail::Mail;
use lettre::Message;
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart};

use super::Mailer;

fn header(name: &'static str, value: String) -> HeaderValue {
    HeaderValue::new(HeaderName::new_from_ascii_str(name), value)
}

impl Mailer {
    /// Each try has the same id, so that a reader who gets a mail twice sees it once.
    pub(super) fn message(&self, id: MailId, to: &str, mail: &Mail, way_out: Option<String>) -> Result<Message> {
        let (origin, domain) = (self.public_url.origin().ascii_serialization(), self.smtp.from.email.domain());
        let way_out = way_out.map(|path| format!("{origin}{path}"));
        let mut message = Message::builder()
            .from(self.smtp.from.clone())
            .to(Mailbox::new(None, to.parse().context("mail cannot be sent to this address")?))
            .subject(mail.subject.replace(char::is_control, " "))
            .message_id(Some(format!("<{id}@{domain}>")))
            .raw_header(header("Auto-Submitted", "auto-generated".into()));
        if let Some(ticket) = mail.thread {
            let thread = format!("<ticket.{ticket}@{domain}>");
            message = message.in_reply_to(thread.clone()).references(thread);
        }
        if let Some(url) = &way_out {
            message = message
                .raw_header(header("List-Unsubscribe", format!("<{url}>")))
                .raw_header(header("List-Unsubscribe-Post", "List-Unsubscribe=One-Click".into()));
        }
        let layout = baton_app::MailLayout { mail, origin: &origin, way_out: way_out.as_deref() };
        Ok(message.multipart(MultiPart::alternative_plain_html(layout.text(), layout.html()))?)
    }
}
