//! A list of things to tick, of which a form reads back those that are.

use leptos::prelude::*;

use super::Fields;

/// Nothing, if there is nothing to choose.
#[component]
pub fn Ticks(
    legend: &'static str,
    name: &'static str,
    /// Pairs of a value and its label.
    among: Vec<(String, String)>,
    #[prop(optional)] ticked: Vec<String>,
    hint: &'static str,
) -> impl IntoView {
    let tick = |(value, label): (String, String)| {
        view! {
            <label class="cluster">
                <input type="checkbox" name=format!("{name}.{value}") checked=ticked.contains(&value) />
                <span class="truncate">{label}</span>
            </label>
        }
    };
    let ticks: Vec<_> = among.into_iter().map(tick).collect();
    (!ticks.is_empty()).then(|| {
        view! {
            <fieldset class="choices">
                <legend>{legend}</legend>
                <div>{ticks}</div>
                <span class="meta">{hint}</span>
            </fieldset>
        }
    })
}

impl Fields {
    /// The values that are ticked in the [`Ticks`] of this name.
    pub fn ticked<T: From<String>>(&self, name: &str) -> Vec<T> {
        let value = |(field, _): (String, _)| Some(field.strip_prefix(name)?.strip_prefix('.')?.to_owned().into());
        self.entries().into_iter().filter_map(value).collect()
    }
}
