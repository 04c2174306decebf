//! A description as its page gets it: rendered, without its Markdown, and not again while it stays the same.

use serde::{Deserialize, Serialize};

use crate::markdown::Html;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rendered {
    /// Absent if this is only the opening of a long text.
    pub digest: Option<String>,
    /// Empty if the page said that it holds this description already.
    pub html: Html,
    /// A task of one line is both the title and the description of its handoff's ticket.
    pub repeats_title: bool,
}

/// How much of a description a page asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Wanted {
    #[default]
    Whole,
    /// Enough to fill the screen, so that a long text does not hold up its page.
    Opening,
    /// Nothing, if it still has this digest.
    IfChanged(String),
}

#[cfg(feature = "ssr")]
impl Rendered {
    const OPENING_LINES: usize = 80;
    /// A shorter text is not worth a second read.
    const LONG_LINES: usize = 300;

    /// Takes the description out of the ticket.
    pub fn take(
        ticket: &mut baton_domain::tickets::Ticket,
        wanted: &Wanted,
        workspace: &baton_domain::members::Workspace,
        glossary: &baton_domain::prose::Glossary,
    ) -> Self {
        let markdown = std::mem::take(&mut ticket.description);
        let repeats_title = markdown == ticket.title;
        if *wanted == Wanted::Opening && markdown.lines().nth(Self::LONG_LINES).is_some() {
            let opening: String = markdown.split_inclusive('\n').take(Self::OPENING_LINES).collect();
            return Self { digest: None, html: Html::with_glossary(&opening, workspace, glossary), repeats_title };
        }
        let digest = crate::markdown::digest(&markdown);
        let html = match wanted {
            Wanted::IfChanged(held) if *held == digest => Html::default(),
            _ => Html::with_glossary(&markdown, workspace, glossary),
        };
        Self { digest: Some(digest), html, repeats_title }
    }
}
