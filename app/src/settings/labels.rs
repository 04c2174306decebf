//! Labels: colouring, renaming, merging and deleting them.

use baton_domain::labels::{DeleteLabel, EditLabel, Label, LabelPatch, is_same_label};
use baton_domain::limits::NAME_CHARS;
use baton_domain::live::Topic;
use baton_domain::projects::Color;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_router::location::Url;

use super::SettingsPage;
use crate::Failure;
use crate::projects::swatches;
use crate::ui::{Confirm, Field, Fields, FormDialog, Section, Table, counted, hue};
use crate::workspace::{Loaded, may_manage, use_workspace};

/// With how many tickets have it, for those who see them all.
type Counted = (Label, Option<i64>);

#[server(prefix = "/fn", endpoint = "labels", input = Json)]
async fn read_labels(slug: String) -> Result<Vec<Counted>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.counted_labels(&actor).await?)
}

#[component]
pub fn LabelsPage() -> impl IntoView {
    view! {
        <SettingsPage>
            <Loaded follows=|_| vec![Topic::Frame] key=|| () read=|slug, ()| read_labels(slug) children=section />
        </SettingsPage>
    }
}

fn section(items: Signal<Vec<Counted>>) -> impl IntoView {
    view! {
        <Section
            title="Labels"
            text="A label comes to be when a ticket is given it. An admin can colour, rename, merge and delete labels."
        >
            <Table
                columns=&["Label", "Tickets"]
                empty="No labels yet. Press L on a ticket to give it one."
                items
                key={|(label, _): &Counted| (label.name.clone(), label.color)}
                row=move |(label, _)| row(label, items)
            />
        </Section>
    }
}

fn dot(color: Color) -> AnyView {
    view! { <span class=format!("dot hue-{color}")></span> }.into_any()
}

fn row(Label { name, color }: Label, all: Signal<Vec<Counted>>) -> AnyView {
    let (workspace, own, typed) = (use_workspace(), StoredValue::new(name.clone()), RwSignal::new(name.clone()));
    let tickets =
        move || all.read().iter().find(|(it, _)| it.name == *own.read_value())?.1.map(|count| counted(count, "ticket"));
    let submit = move |fields: Fields| {
        // Only what was changed, so that a merge keeps the other label's colour.
        let patch = LabelPatch {
            name: Some(fields.text("name")).filter(|name| *name != *own.read_value()),
            color: Some(fields.chosen("color")).filter(|&chosen| chosen != color),
        };
        workspace.perform(EditLabel { label: own.get_value(), patch })
    };
    let merge = move || {
        let (all, own) = (all.read(), own.read_value());
        let (other, _) = all.iter().find(|(it, _)| it.name != *own && is_same_label(&it.name, typed.read().trim()))?;
        let text = format!("“{}” exists. Saving merges “{}” into it, for good.", other.name, *own);
        Some(view! {
            <p class="notice warning" role="status">
                {text}
            </p>
        })
    };
    let actions = may_manage().then(|| {
        view! {
            <FormDialog button="Edit" class="button quiet" title="Edit the label" verb="Save" submit>
                <Field label="Name" hint="To merge it into another label, give that one’s name.">
                    <input
                        class="input"
                        name="name"
                        value=own.get_value()
                        autocomplete="off"
                        maxlength=NAME_CHARS
                        required
                        autofocus
                        on:input:target=move |event| typed.set(event.target().value())
                    />
                </Field>
                {merge}
                {swatches(color, dot)}
            </FormDialog>
            <Confirm
                verb="Delete"
                object=name.clone()
                consequence="It will be taken off every ticket and template that has it, in a synced tracker too."
                confirmed=move || {
                    workspace
                        .send(DeleteLabel {
                            label: own.get_value(),
                        })
                }
            />
        }
    });
    let class = color.map_or_else(|| format!("dot {}", hue(&name)), |color| format!("dot hue-{color}"));
    view! {
        <tr>
            <td class="grow">
                <a class="cluster cell-link" href=workspace.url(&format!("tickets?label={}", Url::escape(&name)))>
                    <span class=class></span>
                    <span class="truncate">{name.clone()}</span>
                </a>
            </td>
            <td class="muted">{tickets}</td>
            <td class="end">{actions}</td>
        </tr>
    }
    .into_any()
}
