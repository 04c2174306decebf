//! A read that the server makes while it renders, and hands to the hydrating client.

use leptos::prelude::*;
use leptos::server::codee::{Decoder, Encoder};
use serde::Serialize;
use serde::de::{DeserializeOwned, Error};

use crate::ui::IN_BROWSER;

pub type FirstRead<T> = OnceResource<T, AsServerFunctions>;

pub fn first_read<T>(read: impl Future<Output = T> + Send + 'static) -> FirstRead<T>
where
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
{
    OnceResource::new_with_options(read, false)
}

/// JSON, parsed from bytes. Leptos's own codec parses from text, which puts a second parser for every type into the
/// client, beside that of the server functions.
pub struct AsServerFunctions;

impl<T: Serialize> Encoder<T> for AsServerFunctions {
    type Error = serde_json::Error;
    type Encoded = String;

    fn encode(value: &T) -> serde_json::Result<String> {
        serde_json::to_string(value)
    }
}

impl<T: DeserializeOwned> Decoder<T> for AsServerFunctions {
    type Error = serde_json::Error;
    type Encoded = str;

    fn decode(json: &str) -> serde_json::Result<T> {
        if IN_BROWSER {
            serde_json::from_slice(json.as_bytes())
        } else {
            Err(Error::custom("the server does not hydrate"))
        }
    }
}
