//! What an edit changed, with each value written out as lines to compare.

use baton_domain::audit::{Change, Field};
use leptos::prelude::*;
use serde_json::Value;

use super::diff;

/// Values of up to so many bytes stand side by side.
const SHORT: usize = 60;

pub fn compare(changes: &[Change]) -> AnyView {
    let each = |change @ Change { field, before, after }: &Change| {
        let [before, after] =
            [(before, change.shown_before()), (after, change.shown_after())].map(|(value, shown)| match value {
                Value::String(_) | Value::Number(_) | Value::Bool(_) => shown.text().to_owned(),
                _ => lines(value, *field == Field::Definition).join("\n"),
            });
        let name = view! { <b class="diff-field">{field.label()}</b> };
        if [&before, &after].iter().all(|text| text.len() <= SHORT && !text.contains('\n')) {
            let [before, after] = [before, after].map(|text| if text.is_empty() { "none".into() } else { text });
            return view! { <p class="diff-value">{name} " " <del>{before}</del> " → " <ins>{after}</ins></p> }
                .into_any();
        }
        let heading = (changes.len() > 1).then(|| view! { <p class="diff-summary">{name}</p> });
        (heading, diff::compare(&before, &after)).into_any()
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
