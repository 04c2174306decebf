//! A description as its page gets it: rendered, without its Markdown, and not again while it stays the same.

use serde::{Deserialize, Serialize};

use crate::markdown::Html;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rendered {
    pub digest: String,
    /// Empty if the page said that it holds this description already.
    pub html: Html,
    /// A task of one line is both the title and the description of its handoff's ticket.
    pub repeats_title: bool,
}

#[cfg(feature = "ssr")]
impl Rendered {
    /// Takes the description out of the ticket. `held` is the digest of the one that the page has.
    pub fn take(
        ticket: &mut baton_domain::tickets::Ticket,
        held: Option<String>,
        workspace: &baton_domain::members::Workspace,
    ) -> Self {
        let markdown = std::mem::take(&mut ticket.description);
        let digest = crate::markdown::digest(&markdown);
        let html =
            if held.as_ref() == Some(&digest) { Html::default() } else { Html::from_markdown(&markdown, workspace) };
        Self { digest, html, repeats_title: markdown == ticket.title }
    }
}
