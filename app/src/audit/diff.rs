//! Two versions of a text, compared by line, with the changed words marked and the unchanged stretches folded.

use std::time::{Duration, Instant};

use leptos::prelude::*;
use similar::{ChangeTag, DiffTag, InlineChange, TextDiff};

use crate::ui::{Icon, counted};

/// After this the comparison gets coarser, and stays right.
const PATIENCE: Duration = Duration::from_millis(250);
/// Unchanged lines that show on each side of a change.
const CONTEXT: usize = 3;
const MOST_ROWS: usize = 10_000;

pub fn compare(before: &str, after: &str) -> AnyView {
    // A browser's form and an API call end their lines differently, which no reader cares about.
    let [before, after] = [before, after].map(|text| text.lines().flat_map(|line| [line, "\n"]).collect::<String>());
    let deadline = Instant::now() + PATIENCE;
    let diff = TextDiff::configure().deadline(deadline).diff_lines(before.as_str(), after.as_str());

    let (mut rows, mut added, mut removed) = (Vec::new(), 0, 0);
    for (index, op) in diff.ops().iter().enumerate() {
        let mut lines = diff.iter_inline_changes_deadline(op, Some(deadline));
        if op.tag() == DiffTag::Equal {
            let lead = if index == 0 { 0 } else { CONTEXT };
            let tail = if index + 1 == diff.ops().len() { 0 } else { CONTEXT };
            if let folded @ 2.. = op.new_range().len().saturating_sub(lead + tail) {
                rows.extend(lines.by_ref().take(lead).map(row));
                rows.push(fold(folded, lines.by_ref().take(folded)));
            }
        } else {
            (added, removed) = (added + op.new_range().len(), removed + op.old_range().len());
        }
        rows.extend(lines.take(MOST_ROWS.saturating_sub(rows.len())).map(row));
        if rows.len() >= MOST_ROWS {
            let remark = format!("Only the first {MOST_ROWS} lines of the comparison are shown.");
            return view! {
                <p class="diff-summary">{remark}</p>
                {rows}
            }
            .into_any();
        }
    }
    let summary = match (added, removed) {
        (0, 0) => "No line differs.".to_owned(),
        _ => format!("{} added, {removed} removed", counted(added as i64, "line")),
    };
    view! {
        <p class="diff-summary">{summary}</p>
        {rows}
    }
    .into_any()
}

fn row(line: InlineChange<'_, str>) -> AnyView {
    let piece = |&(changed, text): &(bool, &str)| match (changed, text.trim_end_matches('\n').to_owned()) {
        (_, text) if text.is_empty() => None,
        (true, text) => Some(view! { <mark>{text}</mark> }.into_any()),
        (false, text) => Some(text.into_any()),
    };
    let text: Vec<_> = line.values().iter().filter_map(piece).collect();
    let number = line.new_index().or(line.old_index()).map(|index| index + 1);
    match line.tag() {
        ChangeTag::Equal => view! {
            <div class="diff-line" data-line=number>
                {text}
            </div>
        }
        .into_any(),
        ChangeTag::Delete => view! {
            <del class="diff-line" data-line=number>
                {text}
            </del>
        }
        .into_any(),
        ChangeTag::Insert => view! {
            <ins class="diff-line" data-line=number>
                {text}
            </ins>
        }
        .into_any(),
    }
}

/// One text for all of its lines, so that thousands of them cost the browser one node.
fn fold<'a>(count: usize, lines: impl Iterator<Item = InlineChange<'a, str>>) -> AnyView {
    let text: String = lines.flat_map(|line| line.values().to_vec()).map(|(_, text)| text).collect();
    view! {
        <details class="more diff-fold">
            <summary>{Icon::ChevronRight.view()} {format!("{count} unchanged lines")}</summary>
            <div class="diff-line">{text}</div>
        </details>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn html(before: &str, after: &str) -> String {
        compare(before, after).to_html().replace("<!>", "")
    }

    #[test]
    fn changed_words_are_marked_and_distant_lines_are_folded() {
        let before: String = (1..=100).map(|number| format!("This is line {number}\n")).collect();
        let html = html(&before, &before.replace("is line 50\n", "was line 50\n"));
        for part in
            ["This <mark>is</mark> line 50</del>", "This <mark>was</mark> line 50</ins>", "1 line added, 1 removed"]
        {
            assert!(html.contains(part), "{part} in {html}");
        }
        assert!(html.contains("46 unchanged lines") && html.contains("47 unchanged lines"));
        assert_eq!(html.matches("data-line").count(), 2 + 2 * CONTEXT);
    }

    #[test]
    fn markup_in_a_text_stays_text() {
        let unchanged = "<script>\n".repeat(9);
        let html = html(&format!("{unchanged}a b <b>"), &format!("{unchanged}a b <i>"));
        assert!(
            html.contains("<mark>&lt;i&gt;</mark>") && !html.contains("<script") && !html.contains("<b>"),
            "{html}"
        );
    }

    #[test]
    fn line_endings_are_no_change() {
        assert!(html("one\r\ntwo", "one\ntwo\n").contains("No line differs."));
    }

    #[test]
    fn a_comparison_has_a_largest_size() {
        let html = html("", &"\n".repeat(200_000));
        assert!(html.contains("Only the first"));
        assert_eq!(html.matches("<ins").count(), MOST_ROWS);
    }
}
