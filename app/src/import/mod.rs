//! Moving tickets in and out: a file's preview, its import, and the exports.

mod mapping;
mod report;
mod upload;

use crate::ui::dom;
use baton_domain::import::{DateOrder, ImportOptions, ImportReport};
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::settings::SettingsPage;
use crate::ui::dom::files_of;
use crate::ui::{Field, Icon, Notice, Section, options, time_zone, until_hydrated};
use crate::workspace::{Framed, may_manage, use_frame, use_workspace};
use mapping::Choosing;
use upload::Outcome;

const ENCODINGS: [(&str, &str); 9] = [
    ("utf-8", "UTF-8"),
    ("windows-1252", "Western (Windows)"),
    ("macintosh", "Western (Mac)"),
    ("windows-1250", "Central European"),
    ("windows-1251", "Cyrillic"),
    ("shift_jis", "Japanese"),
    ("gb18030", "Chinese"),
    ("euc-kr", "Korean"),
    ("utf-16le", "UTF-16"),
];

#[derive(Clone, PartialEq)]
enum Stage {
    Choosing,
    Reading,
    Untitled(Vec<String>),
    Previewed(Box<ImportReport>),
    Importing,
    Imported(Box<ImportReport>),
    Refused(String),
}

#[component]
pub fn ImportPage() -> impl IntoView {
    let import = || match may_manage() {
        true => importer(),
        false => view! { <p class="muted">"Only an admin or an owner can import."</p> }.into_any(),
    };
    view! {
        <SettingsPage>
            <Framed>
                <Section
                    title="Import"
                    text="An export from Jira, Linear, GitHub, GitLab, Azure DevOps, Asana, Trello, Redmine, Plane, Beads or Baton, \
                    or any CSV or Excel workbook. \
                    You see what would happen first, and importing a file again makes no copies."
                >
                    {import()}
                </Section>
                {exports()}
            </Framed>
        </SettingsPage>
    }
}

fn importer() -> AnyView {
    let (workspace, picker) = (use_workspace(), NodeRef::<html::Input>::new());
    let (stage, share, chosen) =
        (RwSignal::new(Stage::Choosing), RwSignal::new(0_u64), RwSignal::new(ImportOptions::default()));
    let send = move |dry_run: bool| {
        let Some(file) = picker.get_untracked().and_then(|picker| files_of(picker.files()).pop()) else {
            return stage.set(Stage::Choosing);
        };
        let asker = dom::find(".import-mapping :focus").map(|select| select.id());
        stage.set(if dry_run { Stage::Reading } else { Stage::Importing });
        share.set(0);
        let (route, chosen) = (
            workspace.url("import"),
            ImportOptions { local_zone: time_zone(), file_name: Some(file.name()), ..chosen.get_untracked() },
        );
        spawn_local(async move {
            let progress = |done: usize, total: usize| _ = share.try_set(100 * (done as u64) / total.max(1) as u64);
            stage.try_set(match upload::send(&route, &file, &chosen, dry_run, progress).await {
                Ok(Outcome::Report(report)) if dry_run => Stage::Previewed(report),
                Ok(Outcome::Report(report)) => Stage::Imported(report),
                Ok(Outcome::Untitled(headings)) => Stage::Untitled(headings),
                Err(reason) => Stage::Refused(reason),
            });
            // The new preview has a new select in the place of the one that asked for it.
            leptos::task::tick().await;
            let asker = asker.filter(|_| dom::find(":is(input, select, button, a):focus").is_none());
            asker.and_then(|id| document().get_element_by_id(&id)).iter().for_each(dom::focus);
        });
    };
    let choosing = Choosing { chosen, frame: use_frame(), changed: Callback::new(move |()| send(true)) };
    let asleep = until_hydrated();
    let busy = move || asleep() || matches!(*stage.read(), Stage::Reading | Stage::Importing);
    let orders = [
        ("", "As the file shows"),
        (DateOrder::DayFirst.as_str(), "Day first"),
        (DateOrder::MonthFirst.as_str(), "Month first"),
    ];
    let outcome = move || match stage.get() {
        Stage::Choosing => ().into_any(),
        Stage::Reading => view! { <p class="muted">"Reading the file…"</p> }.into_any(),
        Stage::Importing => {
            view! { <progress class="import-progress" aria-label="Importing" max="100" value=share></progress> }
                .into_any()
        }
        Stage::Refused(reason) => view! { <Notice>{reason}</Notice> }.into_any(),
        Stage::Untitled(headings) => choosing.title_column(headings),
        Stage::Previewed(preview) => view! {
            {report::summary(&preview, true)}
            {report::sample(&preview)}
            {report::notes(&preview)}
            {choosing.all(&preview)}
            <div>
                <button type="button" class="button primary" on:click=move |_| send(false)>
                    "Import"
                </button>
            </div>
        }
        .into_any(),
        Stage::Imported(done) => view! {
            {report::summary(&done, false)}
            {report::notes(&done)}
            <div>
                <a class="button primary" href=workspace.url("tickets")>
                    "See the tickets"
                </a>
            </div>
        }
        .into_any(),
    };
    view! {
        <div class="inline-form">
            <Field label="File">
                <input
                    class="input"
                    type="file"
                    disabled=busy
                    node_ref=picker
                    on:change=move |_| {
                        let ImportOptions { source, date_order, encoding, .. } = chosen.get_untracked();
                        chosen
                            .set(ImportOptions {
                                source,
                                date_order,
                                encoding,
                                ..ImportOptions::default()
                            });
                        send(true);
                    }
                />
            </Field>
            <Field label="Dates like 01/02/2026">
                <select
                    class="input"
                    disabled=busy
                    on:change=move |event| {
                        chosen.write().date_order = event_target_value(&event).parse().ok();
                        send(true);
                    }
                >
                    {options(orders, "")}
                </select>
            </Field>
            <Field label="Encoding">
                <select
                    class="input"
                    disabled=busy
                    on:change=move |event| {
                        chosen.write().encoding = Some(event_target_value(&event));
                        send(true);
                    }
                >
                    {options(ENCODINGS, "utf-8")}
                </select>
            </Field>
            <Field label="Source">
                <input
                    class="input"
                    placeholder="Its tracker or name"
                    disabled=busy
                    on:change=move |event| {
                        chosen.write().source = Some(event_target_value(&event)).filter(|name| !name.trim().is_empty());
                        send(true);
                    }
                />
            </Field>
        </div>
        <div class="import-outcome" aria-live="polite">
            {outcome}
        </div>
    }
    .into_any()
}

fn exports() -> AnyView {
    let link = |format: &str, label: &'static str| {
        let url = use_workspace().url(&format!("export?format={format}"));
        view! {
            <a class="button" href=url rel="external" download="">
                {Icon::Download.view()}
                {label}
            </a>
        }
    };
    view! {
        <Section
            title="Export"
            text="JSON Lines has every ticket, project, link, collaborator and comment, and imports into another \
            workspace. For a filtered CSV, use the button on the Tickets page."
        >
            <div class="cluster">{link("jsonl", "JSON Lines")} {link("csv", "CSV")}</div>
        </Section>
    }
    .into_any()
}
