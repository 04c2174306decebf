//! Draws one file of a diff.

use baton_domain::coding::{DiffLine, FileDiff, visible};
use leptos::prelude::*;

use super::summary::lines_changed;
use crate::ui::{Icon, Markup};

/// The browser lays out only those stretches that are in sight.
const STRETCH: usize = 100;

pub fn heading(file: &FileDiff) -> Markup {
    let renamed =
        file.old_path.as_ref().map(|old| view! { <span class="muted">{format!("{} → ", visible(old))}</span> });
    let size = match file.binary {
        true => view! { <span class="badge">"Binary"</span> }.into_any(),
        false => lines_changed(file.additions, file.deletions),
    };
    Markup::of(
        view! {
            {Icon::ChevronRight.view()}
            <code>{renamed} {visible(&file.path)}</code>
            {size}
        }
        .into_any(),
    )
}

pub fn lines(file: &FileDiff) -> Markup {
    let rows: Vec<_> = file.lines().collect();
    let remark = match file.patch {
        None => Some("Its changes are too large to show here. Read them on the branch."),
        _ if file.binary => Some("It is not text, so its changes are not shown."),
        _ if rows.is_empty() => Some("No line has changed."),
        _ => None,
    };
    let stretches: Vec<_> = rows
        .chunks(STRETCH)
        .map(|rows| view! { <div class="diff-stretch">{rows.iter().map(row).collect_view()}</div> })
        .collect();
    Markup::of(
        view! {
            {remark.map(|remark| view! { <p class="diff-summary">{remark}</p> })}
            {stretches}
        }
        .into_any(),
    )
}

fn row(line: &DiffLine) -> AnyView {
    match *line {
        DiffLine::Remark(text) => view! { <p class="diff-summary">{visible(text)}</p> }.into_any(),
        DiffLine::Kept(number, text) => view! {
            <div class="diff-line" data-line=number>
                {visible(text)}
            </div>
        }
        .into_any(),
        DiffLine::Added(number, text) => view! {
            <ins class="diff-line" data-line=number>
                {visible(text)}
            </ins>
        }
        .into_any(),
        DiffLine::Removed(number, text) => view! {
            <del class="diff-line" data-line=number>
                {visible(text)}
            </del>
        }
        .into_any(),
    }
}
