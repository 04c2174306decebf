//! An import's report, before and after.

use baton_domain::import::{ImportOptions, ImportReport, Note, StatusMapping};
use baton_domain::tickets::Status;
use leptos::prelude::*;

use crate::ui::options;

pub fn summary(report: &ImportReport, is_preview: bool) -> AnyView {
    let (heading, [created, updated]) = match is_preview {
        true => (format!("Preview of this {}. Nothing has changed yet.", report.format), ["To create", "To update"]),
        false => ("The import is done.".to_owned(), ["Created", "Updated"]),
    };
    let counts = [
        (created, report.created),
        (updated, report.updated),
        ("Unchanged", report.unchanged),
        ("Skipped", report.skipped),
    ];
    let count = |(name, count): (&'static str, usize)| {
        view! {
            <div>
                <dt>{name}</dt>
                <dd>{count}</dd>
            </div>
        }
    };
    view! {
        <h3>{heading}</h3>
        <dl class="facts">{counts.map(count).collect_view()}</dl>
    }
    .into_any()
}

/// A choice of Baton's status for each of the file's.
pub fn mapping(
    report: &ImportReport,
    chosen: RwSignal<ImportOptions>,
    changed: impl Fn() + Copy + 'static,
) -> Option<AnyView> {
    let row = |(index, StatusMapping { name, status, tickets })| {
        let (label, text) = (format!("Status for {name}"), name.clone());
        let choose = move |event| {
            chosen
                .write()
                .statuses
                .extend(event_target_value(&event).parse::<Status>().ok().map(|to| (name.clone(), to)));
            changed();
        };
        let offered = Status::ALL.iter().filter(|&&it| it == status || Status::PICKABLE.contains(&it));
        view! {
            <tr>
                <td class="grow truncate">{text}</td>
                <td class="muted">{tickets}</td>
                <td>
                    <select class="input" id=format!("status-{index}") aria-label=label on:change=choose>
                        {options(offered.map(|it| (it, it.label())), status)}
                    </select>
                </td>
            </tr>
        }
    };
    let rows: Vec<_> = report.statuses.iter().cloned().enumerate().map(row).collect();
    (!rows.is_empty()).then(|| {
        view! {
            <div class="card status-mapping">
                <table class="table">
                    <thead>
                        <tr>
                            <th>"Status in the file"</th>
                            <th>"Tickets"</th>
                            <th>"In Baton"</th>
                        </tr>
                    </thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        }
        .into_any()
    })
}

/// One text each, since there may be many thousands.
pub fn notes(report: &ImportReport) -> AnyView {
    let lines = |notes: &[Note]| notes.iter().map(|note| format!("Row {}: {}", note.row, note.reason)).collect();
    let changed = report.changed.iter().map(|it| format!("{} {}: {}", it.key, it.title, it.summary())).collect();
    let list = |title: &str, text: Vec<String>| {
        let (title, short) = (format!("{title} ({})", text.len()), text.len() <= 10);
        (!text.is_empty()).then(|| {
            view! {
                <details class="import-notes" open=short>
                    <summary>{title}</summary>
                    <pre tabindex="0">{text.join("\n")}</pre>
                </details>
            }
        })
    };
    view! {
        {list("Changed tickets", changed)}
        {list("Skipped rows", lines(&report.skipped_rows))}
        {list("Warnings", lines(&report.warnings))}
    }
    .into_any()
}
