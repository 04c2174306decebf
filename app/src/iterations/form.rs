//! The dialog that makes or edits an iteration.

use baton_domain::iterations::{CreateIteration, EditIteration, Iteration, IterationPatch};
use baton_domain::limits::NAME_CHARS;
use jiff::civil::Date;
use leptos::prelude::*;

use crate::ui::{Field, Fields, Submit, action_button};
use crate::writing::{EditDialog, Editing};

pub fn button(saved: Option<Memo<Iteration>>) -> AnyView {
    let (open, id) = (RwSignal::new(false), saved.map(|it| it.read_untracked().id));
    let order = move |fields: &Fields| {
        let (name, repeats) = (fields.chosen("name"), Some(fields.is_ticked("repeats")));
        let (start_date, end_date) = (fields.chosen("start_date"), fields.chosen("end_date"));
        let patch = IterationPatch { expected_version: None, name: name.clone(), start_date, end_date, repeats };
        Ok(match id {
            Some(id) => EditIteration { iteration: id.into(), patch }.into(),
            None => CreateIteration { name, start_date, end_date, repeats }.into(),
        })
    };
    let place = id.map_or("new.iteration".to_owned(), |id| format!("iteration.{id}"));
    let editing = Editing::new(place, Signal::derive(move || Some(saved?.read().version)), order);
    let (button, class, title) = match id {
        Some(_) => ("Edit", "button", "Edit the iteration"),
        None => ("New iteration", "button primary push", "New iteration"),
    };
    view! {
        {action_button(class, button.into(), move || open.set(true))}
        <EditDialog title open editing>
            {fields(saved.map(|it| it.get()))}
        </EditDialog>
    }
    .into_any()
}

fn fields(saved: Option<Iteration>) -> AnyView {
    let (is_new, has_ended) = (saved.is_none(), saved.as_ref().is_some_and(|it| it.closed_at.is_some()));
    let date = |name: &'static str, label, hint: &'static str, value: Option<Date>| {
        view! {
            <Field label hint=if is_new { hint } else { "" }>
                <input
                    class="input"
                    type="date"
                    name=name
                    max="9000-12-31"
                    required=!is_new
                    readonly=has_ended
                    value=value.map(|it| it.to_string())
                />
            </Field>
        }
    };
    let start = date(
        "start_date",
        "First day",
        "By default, after the last one, or today.",
        saved.as_ref().map(|it| it.start_date),
    );
    let end = date(
        "end_date",
        "Last day",
        "By default, as long as the last one, or two weeks.",
        saved.as_ref().map(|it| it.end_date),
    );
    let (repeats, name) = (saved.as_ref().is_none_or(|it| it.repeats), saved.map(|it| it.name));
    view! {
        <Field label="Name">
            <input
                class="input"
                name="name"
                value=name
                placeholder="Numbered on from the last one"
                autocomplete="off"
                maxlength=NAME_CHARS
                required=!is_new
                autofocus
            />
        </Field>
        <div class="form-row">{start} {end}</div>
        <label class="cluster">
            <input type="checkbox" name="repeats" checked=repeats />
            "Repeat: when it begins and none follows, add another"
        </label>
        <div class="form-actions">
            <Submit>"Save iteration"</Submit>
        </div>
    }
    .into_any()
}
