//! A command and its answer as JSON. A part of the client then carries a serializer only for the commands that it
//! sends, and a parser only for the answers that it reads.

use baton_domain::{Action, Code, Refusal};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::Failure;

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

#[cfg(feature = "ssr")]
impl Order {
    pub fn command(&self) -> Result<baton_domain::Command, Failure> {
        let unreadable = |why| Refusal::new(Code::BadRequest, format!("The request could not be read: {why}")).into();
        serde_json::from_str(self.0.get()).map_err(unreadable)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer(String);

impl Answer {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let unknown =
            |_| Refusal::new(Code::Internal, "The server's answer is not understood. Reload the page.").into();
        serde_json::from_slice(self.0.as_bytes()).map_err(unknown)
    }
}

/// Every write from the client.
#[server(prefix = "/fn", endpoint = "run", input = Json)]
pub async fn run(slug: String, command: Order) -> Result<Answer, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let reply = baton.run(&actor, command.command()?, None).await?;
    Ok(Answer(reply.to_json().map_err(|cause| baton_workflow::Error::Fault(cause.to_string()))?))
}
