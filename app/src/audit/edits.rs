//! What an edit changed, with each value written out as lines to compare.

use baton_domain::audit::{Change, Field};
use leptos::prelude::*;
use serde_json::Value;

use super::diff;

pub fn compare(changes: &[Change]) -> AnyView {
    let each = |Change { field, before, after }: &Change| {
        let heading = (changes.len() > 1).then(|| {
            view! {
                <p class="diff-summary">
                    <b>{field.label()}</b>
                </p>
            }
        });
        let [before, after] = [before, after].map(|value| lines(value, *field == Field::Definition).join("\n"));
        (heading, diff::compare(&before, &after))
    };
    changes.iter().map(each).collect_view().into_any()
}

/// Something that has an id is given by its name, unless it `is_whole`: the very thing that was edited.
fn lines(value: &Value, is_whole: bool) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => text.lines().map(str::to_owned).collect(),
        Value::Array(items) => items.iter().flat_map(|item| lines(item, false)).collect(),
        Value::Object(members) if !is_whole && members.contains_key("id") => lines(&value["name"], false),
        Value::Object(members) => {
            let told = members.iter().filter(|(name, _)| !["id", "version"].contains(&name.as_str()));
            let named = |(name, value): (&String, _)| {
                let name = name.replace('_', " ");
                lines(value, false).into_iter().map(move |line| format!("{name}: {line}"))
            };
            told.flat_map(named).collect()
        }
        other => vec![other.to_string()],
    }
}
