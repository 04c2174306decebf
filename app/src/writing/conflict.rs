//! Two people's texts for one place: both are shown, and the writer decides.

use crate::ui::dom;
use crate::workspace::use_frame;
use baton_domain::versions::Clash;
use leptos::html;
use leptos::prelude::*;
use serde_json::Value;

use crate::ui::Submit;

#[derive(Clone)]
pub struct Conflict {
    pub noun: String,
    pub theirs: String,
    pub yours: String,
}

/// A value of the API's, for a person to compare with another.
fn in_words(value: &Value) -> String {
    let all = |parts: Vec<String>, between| {
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(between)
    };
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => all(items.iter().map(in_words).collect(), "\n"),
        Value::Object(fields) => {
            fields.get("name").map_or_else(|| all(fields.values().map(in_words).collect(), " · "), in_words)
        }
        other => other.to_string(),
    }
}

impl Conflict {
    pub fn of(clash: &Clash) -> Self {
        Self { noun: clash.label(), theirs: in_words(&clash.theirs), yours: in_words(&clash.yours) }
    }
    pub fn view(self) -> AnyView {
        let Self { noun, theirs, yours } = self;
        let frame = use_frame().read_untracked();
        let named =
            |text| frame.members.iter().fold(text, |text: String, it| text.replace(&it.id.to_string(), &it.name));
        let (theirs, yours, notice) = (named(theirs), named(yours), NodeRef::<html::Div>::new());
        // The button that was pressed may be far below.
        notice.on_load(|notice| dom::reveal(&notice));
        view! {
            <div class="notice warning stacked" role="alert" node_ref=notice>
                <p>
                    <b>{format!("Someone else changed the {noun} while you were editing.")}</b>
                    " Your text is still below: merge what you need, then save."
                </p>
                <div class="conflict-sides">
                    <div role="group" aria-label="Their version">
                        <span class="meta">"Their version"</span>
                        <pre tabindex="0">{theirs}</pre>
                    </div>
                    <div role="group" aria-label="Your version">
                        <span class="meta">"Your version"</span>
                        <pre tabindex="0">{yours}</pre>
                    </div>
                </div>
            </div>
        }
        .into_any()
    }
}

/// The buttons that end an edit, whose words change once it has met a conflict.
pub fn editor_actions(conflict: RwSignal<Option<Conflict>>, cancel: Callback<()>) -> AnyView {
    let in_conflict = move || conflict.read().is_some();
    view! {
        <div class="form-actions">
            <button type="button" class="button quiet" on:click=move |_| cancel.run(())>
                {move || if in_conflict() { "Keep theirs" } else { "Cancel" }}
            </button>
            <Submit>{move || if in_conflict() { "Save mine" } else { "Save" }}</Submit>
        </div>
    }
    .into_any()
}
