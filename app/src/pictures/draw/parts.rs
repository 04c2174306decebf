//! What every picture is made of, beside its drawing.

use jiff::civil::Date;
use leptos::prelude::*;

use crate::pictures::picture::Picture;
use crate::ui::{Empty, Icon};

/// Stands in for a picture that has nothing to show.
pub fn empty(icon: Icon, title: &'static str, text: &'static str) -> Picture {
    Picture { drawing: view! { <Empty icon title text /> }.to_html(), ..Picture::default() }
}

/// Each entry is the class of a swatch, and what it stands for.
pub fn legend(entries: impl IntoIterator<Item = (&'static str, &'static str)>) -> AnyView {
    let entry = |(class, meaning): (&str, &'static str)| {
        view! {
            <li>
                <span class=format!("swatch {class}")></span>
                {meaning}
            </li>
        }
    };
    view! {
        <ul class="legend" aria-label="Legend">
            {entries.into_iter().map(entry).collect_view()}
        </ul>
    }
    .into_any()
}

pub fn table<const N: usize>(columns: [&'static str; N], rows: impl Iterator<Item = [AnyView; N]>) -> String {
    let row = |cells: [AnyView; N]| view! { <tr>{cells.map(|cell| view! { <td>{cell}</td> })}</tr> };
    view! {
        <table class="table">
            <thead>
                <tr>{columns.map(|column| view! { <th scope="col">{column}</th> })}</tr>
            </thead>
            <tbody>{rows.map(row).collect_view()}</tbody>
        </table>
    }
    .to_html()
}

/// "Mar 2".
pub fn short_day(date: Date) -> String {
    date.strftime("%b %-d").to_string()
}

/// "900 ms", "12 min 5 s".
pub fn duration(milliseconds: i64) -> String {
    match milliseconds / 1000 {
        0 => format!("{milliseconds} ms"),
        1..60 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// A coordinate as a share of the drawing, which can then take any width while its text keeps its size.
pub fn percent(share: f64) -> String {
    format!("{share:.2}%")
}
