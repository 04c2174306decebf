//! A saved text that can be changed in place, and how it is read and replaced.

use baton_domain::channels::EditMessage;
use baton_domain::ids::{MessageId, TicketId};
use baton_domain::tickets::{EditTicket, TicketPatch};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::workspace::Order;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Description(TicketId),
    Message(MessageId),
}

/// The Markdown and its version. A page shows only the rendered text, so it reads this when the editing begins.
#[server(prefix = "/fn", endpoint = "source", input = Json)]
pub async fn read_source(slug: String, subject: Subject) -> Result<(String, i64), Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(subject.read(&baton, &actor).await?)
}

impl Subject {
    /// The command that replaces the text, unless it has changed since version `seen`.
    pub(super) fn replace(self, text: String, seen: i64) -> Order {
        let expected_version = Some(seen);
        match self {
            Self::Description(ticket) => {
                let patch = TicketPatch { description: Some(text), expected_version, ..TicketPatch::default() };
                EditTicket { ticket: ticket.into(), patch }.into()
            }
            Self::Message(message) => EditMessage { message, content: text, expected_version }.into(),
        }
    }

    #[cfg(feature = "ssr")]
    pub(super) async fn read(
        self,
        baton: &baton_workflow::Baton,
        actor: &baton_domain::members::Actor,
    ) -> baton_workflow::Result<(String, i64)> {
        match self {
            Self::Description(id) => {
                baton.ticket(actor, &id.into()).await.map(|it| (it.fields.description, it.version))
            }
            Self::Message(id) => baton.message(actor, id).await.map(|it| (it.content, it.version)),
        }
    }
}
