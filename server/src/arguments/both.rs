//! Two sets of arguments in one JSON object.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use utoipa::openapi::{Object, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

/// Unlike `#[serde(flatten)]`, it keeps an argument's name in its error. `B` is given whatever `A` does not know.
pub struct Both<A, B>(pub A, pub B);

fn object_of<T: PartialSchema>() -> Object {
    match T::schema() {
        RefOr::T(Schema::Object(object)) => object,
        _ => Object::new(),
    }
}

impl<A: ToSchema, B: ToSchema> PartialSchema for Both<A, B> {
    fn schema() -> RefOr<Schema> {
        let (mut both, second) = (object_of::<A>(), object_of::<B>());
        both.properties.extend(second.properties);
        both.required.extend(second.required);
        both.description = None;
        both.into()
    }
}

impl<A: ToSchema, B: ToSchema> ToSchema for Both<A, B> {
    fn schemas(named: &mut Vec<(String, RefOr<Schema>)>) {
        A::schemas(named);
        B::schemas(named);
    }
}

impl<'de, A: ToSchema + DeserializeOwned, B: DeserializeOwned> Deserialize<'de> for Both<A, B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let firsts = object_of::<A>().properties;
        let (first, second) =
            Map::deserialize(deserializer)?.into_iter().partition(|(name, _)| firsts.contains_key(name));
        Ok(Self(
            serde_path_to_error::deserialize(Value::Object(first)).map_err(D::Error::custom)?,
            serde_path_to_error::deserialize(Value::Object(second)).map_err(D::Error::custom)?,
        ))
    }
}
