//! A command and its answer as JSON. A part of the client then carries a serializer only for the commands that it
//! sends, and a parser only for the answers that it reads.

use baton_domain::ids::PrincipalId;
use baton_domain::{Action, Code, Refusal};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::Failure;

/// The commands whose changes the server can take back.
const UNDOABLE: &str = "CreateTicket EditTicket SetStatus RankTicket LinkPullRequest UnlinkPullRequest DeleteTicket RestoreTicket \
    AddRelation RemoveRelation SetCollaborator RemoveCollaborator SetTicketBudget";

/// The JSON of a `Command`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order(Box<RawValue>);

impl<A: Action> From<A> for Order {
    fn from(action: A) -> Self {
        struct Tagged<A>(A);
        impl<A: Action> Serialize for Tagged<A> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_newtype_variant("Command", 0, A::NAME, &self.0)
            }
        }
        // No command fails to become JSON. If one did, the server would refuse the null.
        Self(to_raw_value(&Tagged(action)).unwrap_or_default())
    }
}

impl Order {
    pub(super) fn json(&self) -> &str {
        self.0.get()
    }

    /// Its variant of `Command`.
    pub(super) fn name(&self) -> &str {
        self.json().split('"').nth(1).unwrap_or_default()
    }

    pub(super) fn is_undoable(&self) -> bool {
        UNDOABLE.split(' ').any(|name| name == self.name())
    }

    /// This edit as of the version `seen`. Its patch, if it has one, keeps only the fields that differ from `untouched`'s.
    pub fn changes_from(&self, untouched: &Self, seen: i64) -> Self {
        let [mut edit, untouched] =
            [self, untouched].map(|it| serde_json::from_slice::<Value>(it.json().as_bytes()).unwrap_or_default());
        let command = &mut edit[self.name()];
        match command.get_mut("patch") {
            Some(Value::Object(patch)) => {
                patch.retain(|field, value| untouched[self.name()]["patch"].get(field) != Some(value));
                patch.insert("expected_version".into(), seen.into());
            }
            _ => command["expected_version"] = seen.into(),
        }
        Self(to_raw_value(&edit).unwrap_or_default())
    }

    #[cfg(feature = "ssr")]
    pub fn command(&self) -> Result<baton_domain::Command, Failure> {
        let unreadable = |why| Refusal::new(Code::BadRequest, format!("The request could not be read: {why}")).into();
        serde_json::from_str(self.0.get()).map_err(unreadable)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    json: String,
    pub(super) is_repeat: bool,
    /// Whether it repeats an answer that was lost, and with it a secret that is shown only once.
    pub(super) lacks_secret: bool,
}

impl Answer {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let unknown =
            |_| Refusal::new(Code::Internal, "The server's answer is not understood. Reload the page.").into();
        serde_json::from_slice(self.json.as_bytes()).map_err(unknown)
    }
}

/// Every write from the client. `author` is whom the page was made for, and `key` makes a repeat harmless.
#[server(prefix = "/fn", endpoint = "run", input = Json)]
pub async fn run(
    slug: String,
    author: Option<PrincipalId>,
    key: Option<String>,
    command: Order,
) -> Result<Answer, Failure> {
    let (baton, actor) = crate::host::enter_as(&slug, author).await?;
    let baton_workflow::Answered { reply, is_repeat } = baton.answer(&actor, command.command()?, key).await?;
    let json = reply.shown().map_err(|cause| baton_workflow::Error::Fault(cause.to_string()))?;
    Ok(Answer { json, is_repeat, lacks_secret: reply.lacks_secret() })
}

/// Whether the viewer's request under this key was carried out.
#[server(prefix = "/fn", endpoint = "arrived", input = Json)]
pub async fn has_arrived(slug: String, key: String) -> Result<bool, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.has_answered(&actor, &key).await?)
}
