//! An import's report, before and after.

use baton_domain::import::{ImportReport, Note, SampleRow};
use leptos::prelude::*;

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

/// The first rows, as the tickets that they make.
pub fn sample(report: &ImportReport) -> AnyView {
    let row = |SampleRow { title, status, facts }: &SampleRow| {
        view! {
            <li>
                <b>{title.clone()}</b>
                <span class="meta">{[&[status.label().to_owned()], &facts[..]].concat().join(" · ")}</span>
            </li>
        }
    };
    view! {
        <ul class="card import-sample" aria-label="The first tickets">
            {report.sample.iter().map(row).collect_view()}
        </ul>
    }
    .into_any()
}

/// One text each, since there may be many thousands.
pub fn notes(report: &ImportReport) -> AnyView {
    let lines = |notes: &[Note]| {
        notes
            .iter()
            .map(|note| format!("Row {}: {}", note.row, baton_domain::error::in_plain_words(&note.reason)))
            .collect()
    };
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
