//! A tool's arguments: their schema, taken from the type that REST also documents, and the reading of them.

use std::collections::HashMap;

use baton_domain::Refusal;
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use utoipa::ToSchema;

/// The parts of an object's JSON Schema.
pub struct Shape {
    pub properties: JsonObject,
    pub required: Vec<Value>,
}

pub trait Arguments: Sized {
    fn shape() -> Shape;
    fn read(given: JsonObject) -> Result<Self, Refusal>;
}

impl<T: ToSchema + DeserializeOwned> Arguments for T {
    fn shape() -> Shape {
        let mut named = Vec::new();
        T::schemas(&mut named);
        let named = named.into_iter().map(|(name, schema)| (name, json!(schema))).collect();
        let schema = self_contained(json!(T::schema()), &named);
        Shape {
            properties: schema["properties"].as_object().cloned().unwrap_or_default(),
            required: schema["required"].as_array().cloned().unwrap_or_default(),
        }
    }

    fn read(given: JsonObject) -> Result<Self, Refusal> {
        serde_path_to_error::deserialize(Value::Object(given))
            .map_err(|cause| Refusal::invalid(format!("The arguments are invalid: {:.1000}", cause.to_string())))
    }
}

/// Writes out each `$ref`, and makes each "this or null" just "this", since many model providers take neither.
fn self_contained(schema: Value, named: &HashMap<String, Value>) -> Value {
    let mut fields = match schema {
        Value::Object(fields) => fields,
        Value::Array(items) => return items.into_iter().map(|item| self_contained(item, named)).collect(),
        other => return other,
    };
    let inherit = |schema: Value, fields: &mut JsonObject| {
        let Value::Object(mut inherited) = self_contained(schema, named) else { return };
        inherited.append(fields);
        *fields = inherited;
    };
    if let Some(schema) = fields.remove("$ref").and_then(|path| named.get(path.as_str()?.rsplit('/').next()?)) {
        inherit(schema.clone(), &mut fields);
    }
    for keyword in ["oneOf", "anyOf"] {
        if let Some(schema) = fields.get(keyword).and_then(besides_null).cloned() {
            fields.remove(keyword);
            inherit(schema, &mut fields);
        }
    }
    if let Some(kinds) = fields.get_mut("type")
        && let Some(plain) = kinds.as_array().and_then(|kinds| kinds.iter().find(|kind| *kind != "null"))
    {
        *kinds = plain.clone();
    }
    fields.into_iter().map(|(name, value)| (name, self_contained(value, named))).collect()
}

fn besides_null(alternatives: &Value) -> Option<&Value> {
    match alternatives.as_array()?.as_slice() {
        [null, other] | [other, null] if null["type"] == "null" => Some(other),
        _ => None,
    }
}
