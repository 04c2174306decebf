//! The field of an open picker, and the list that it narrows.

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;

use super::choices::{Choice, Choices, Listing, Outcome};
use crate::ui::{Icon, dom, effect, keycaps, on_change};

#[component]
pub(super) fn Combobox(choices: Choices, choose: Callback<Outcome>) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    let (typed, set_typed) = signal(String::new());
    let listing = (choices.list)(typed);
    let offered = move || std::mem::take(listing.get().choices());
    let active = RwSignal::new(untrack(offered).iter().position(|choice| choice.selected).unwrap_or(0));
    effect(move || {
        if let Some(input) = input.get() {
            _ = input.focus();
        }
    });

    // The picker stays open after a tick, and the next name is typed afresh.
    let take = move |outcome: Outcome, label: &str| {
        let is_tick = matches!(outcome, Outcome::Toggle(_));
        choose.run(outcome);
        if is_tick && !typed.read_untracked().is_empty() {
            input.get_untracked().inspect(|input| input.set_value(""));
            set_typed.set(String::new());
            active.set(untrack(offered).iter().position(|choice| choice.label == label).unwrap_or(0));
        }
    };

    // Someone who types faster than the server searches means the first of what it finds.
    let entered_early = StoredValue::new(false);
    let enter = move || {
        let choice = untrack(offered).into_iter().nth(active.get_untracked());
        entered_early.set_value(choice.is_none() && matches!(listing.get_untracked(), Listing::Pending(_)));
        choice.into_iter().for_each(|choice| take(choice.outcome, &choice.label));
    };
    on_change(move || listing.with(|_| ()), move || _ = entered_early.get_value().then(enter));

    let on_keydown = move |event: KeyboardEvent| {
        let offered = offered();
        let step = match event.key().as_str() {
            _ if dom::composing(&event) => return,
            "ArrowDown" => 1,
            "ArrowUp" => offered.len().saturating_sub(1),
            "Enter" => {
                event.prevent_default();
                return enter();
            }
            _ => return,
        };
        event.prevent_default();
        active.set((active.get() + step) % offered.len().max(1));
        reveal(active.get());
    };
    let option = move |(index, Choice { label, lead, note, shortcut, selected, outcome, .. }): (usize, Choice)| {
        let name = label.clone();
        view! {
            <li
                id=option_id(index)
                role="option"
                class="menu-item"
                class:active=move || active.get() == index
                aria-selected=selected.to_string()
                on:mousemove=move |_| active.set(index)
                on:mousedown=|event| event.prevent_default()
                on:click=move |_| take(outcome.clone(), &name)
            >
                {lead.run()}
                <span class="truncate">{label}</span>
                {note.map(|note| view! { <span class="key">{note}</span> })}
                {shortcut
                    .map(|shortcut| {
                        view! {
                            <span class="push" aria-hidden="true">
                                {keycaps(shortcut)}
                            </span>
                        }
                    })}
                {selected.then(|| view! { <span class="cluster push muted">{Icon::Check.view()}</span> })}
            </li>
        }
    };
    let remark = move || match listing.get() {
        Listing::Pending(_) => Some("Searching…".to_owned()),
        Listing::Failed(_, reason) => Some(reason),
        Listing::Ready(offered) => offered.is_empty().then(|| "No matches".to_owned()),
    };

    view! {
        <div>
            <input
                role="combobox"
                aria-label=choices.prompt
                aria-expanded="true"
                aria-controls="picker-options"
                aria-activedescendant=move || (active.get() < offered().len()).then(|| option_id(active.get()))
                placeholder=format!("{}…", choices.prompt)
                autocomplete="off"
                node_ref=input
                on:input:target=move |event| {
                    set_typed.set(event.target().value());
                    active.set(0);
                    entered_early.set_value(false);
                }
                on:keydown=on_keydown
            />
            <ul id="picker-options" role="listbox" aria-label=choices.prompt>
                {move || offered().into_iter().enumerate().map(option).collect_view()}
            </ul>
            {move || remark().map(|remark| view! { <p role="status">{remark}</p> })}
        </div>
    }
}

fn option_id(index: usize) -> String {
    format!("picker-option-{index}")
}

fn reveal(index: usize) {
    document().get_element_by_id(&option_id(index)).iter().for_each(dom::reveal);
}
