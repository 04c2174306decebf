//! Draws a transcript's passages. What is long or routine comes folded.

use anstream::adapter::WinconBytes;
use anstyle::{Color, Effects, Style};
use baton_domain::coding::{Call, CallStatus, Passage, PassageKind};
use baton_domain::members::Workspace;
use leptos::prelude::*;

use crate::markdown::Html;
use crate::ui::Icon;

/// In ANSI's order. Black and white are the text's own colour, so that they show in either theme.
const COLOURS: [&str; 8] =
    ["", "color-red", "color-green", "color-orange", "color-blue", "color-purple", "color-teal", ""];

pub fn draw(Passage { kind, text, call }: Passage, workspace: &Workspace) -> AnyView {
    let prose = || {
        view! { <div class="prose" inner_html=Html::from_markdown(&text, workspace).as_str().to_owned()></div> }
            .into_any()
    };
    match (kind, call) {
        (_, Some(call)) => tool_call(call, &text),
        (PassageKind::Message, _) => prose(),
        (PassageKind::Plan, _) => view! {
            <h3 class="meta">"Plan"</h3>
            {prose()}
        }
        .into_any(),
        (PassageKind::Prompt, _) => folded("Prompt".into_any(), prose()),
        (PassageKind::Thought, _) => folded("Thinking".into_any(), prose()),
        (PassageKind::Notice, _) => view! { <p class="meta as-typed">{text}</p> }.into_any(),
        (PassageKind::Cut, _) => view! { <p class="notice warning">{text}</p> }.into_any(),
        (PassageKind::Output | PassageKind::ToolCall, _) => {
            view! { <pre class="terminal">{coloured(&text)}</pre> }.into_any()
        }
    }
}

fn tool_call(Call { title, status, .. }: Call, text: &str) -> AnyView {
    let (class, status) = match status {
        CallStatus::Running => ("badge accent", "Started"),
        CallStatus::Completed => ("badge success", "Done"),
        CallStatus::Failed => ("badge error", "Failed"),
    };
    let heading = view! {
        <code class="truncate">{title}</code>
        <span class=class>{status}</span>
    };
    let text = if text.is_empty() { "No output." } else { text };
    folded(heading.into_any(), view! { <pre class="terminal">{coloured(text)}</pre> }.into_any())
}

fn folded(heading: AnyView, content: AnyView) -> AnyView {
    view! {
        <details class="more">
            <summary>{Icon::ChevronRight.view()} {heading}</summary>
            {content}
        </details>
    }
    .into_any()
}

/// Colours and bold become classes, and every other code is dropped.
fn coloured(text: &str) -> Vec<AnyView> {
    let piece = |(style, text): (Style, String)| {
        let colour = match style.get_fg_color() {
            Some(Color::Ansi(colour)) => COLOURS[colour as usize % COLOURS.len()],
            Some(Color::Ansi256(colour)) => {
                colour.into_ansi().map_or("", |colour| COLOURS[colour as usize % COLOURS.len()])
            }
            _ => "",
        };
        match (colour, style.get_effects().contains(Effects::BOLD)) {
            ("", false) => text.into_any(),
            (class, false) => view! { <span class=class>{text}</span> }.into_any(),
            (class, true) => view! { <b class=class>{text}</b> }.into_any(),
        }
    };
    WinconBytes::new().extract_next(text.as_bytes()).map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_kept_and_markup_and_other_codes_are_not() {
        let html = coloured("\x1b]0;title\x07\x1b[2J<i>\x1b[1;91mno\x1b[0m").to_html().replace("<!>", "");
        assert_eq!(html, r#"&lt;i&gt;<b class="color-red">no</b>"#);
    }
}
