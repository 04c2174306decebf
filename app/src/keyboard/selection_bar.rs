//! The bar that counts the selected tickets, and has a button for each property.

use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::actions::{Action, Deed, actions};
use super::scope::Scope;
use crate::ui::{Icon, When, dom, effect, on_change};

#[component]
pub fn SelectionBar(scope: Scope) -> impl IntoView {
    let (selection, path, redrawn) = (scope.selection, use_location().pathname, Trigger::new());
    on_change(move || path.get(), move || selection.clear());
    dom::after_redraws(move || redrawn.notify());
    let count = Memo::new(move |_| {
        redrawn.track();
        selection.keys().len()
    });
    // As a `:has()` in the styles, this would be tested for every row at every change to the page.
    effect(move || _ = dom::find("html").map(|root| root.class_list().toggle_with_force("selecting", count.get() > 0)));

    let button = move |action: &'static Action| {
        let Deed::Pick(property, _) = action.deed else { return None };
        Some(view! {
            <button
                type="button"
                class="button quiet"
                aria-label=property
                aria-haspopup="dialog"
                title=format!("{} ({})", action.name, action.shortcuts.join(", "))
                on:click=move |_| action.run(scope)
            >
                {action.icon.map(Icon::view)}
                <span>{property}</span>
            </button>
        })
    };
    view! {
        <When is=move || count.get() != 0>
            <section class="selection-bar" aria-label="Selection">
                <b role="status">{move || format!("{} selected", count.get())}</b>
                <button type="button" class="button quiet" on:click=move |_| selection.add_all()>
                    "Select all"
                </button>
                <div>{actions(scope).filter_map(button).collect_view()}</div>
                <button
                    type="button"
                    class="icon-button"
                    aria-label="Clear the selection"
                    title="Clear the selection (Esc)"
                    on:click=move |_| selection.clear()
                >
                    {Icon::Close.view()}
                </button>
            </section>
        </When>
    }
}
