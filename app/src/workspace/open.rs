//! The handle by which a page addresses its workspace.

use std::collections::HashSet;

use baton_domain::channels::ChannelTag;
use baton_domain::ids::{AssignmentId, PrincipalId, RunId, TicketId};
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::live::Live;
use super::shield::Shield;
use super::turns::Turns;
use crate::ui::{Toasts, use_toasts};

#[derive(Clone, Copy)]
pub struct OpenWorkspace {
    pub live: Live,
    pub toasts: Toasts,
    slug: StoredValue<String>,
    navigate: Callback<String>,
    /// Whom the page was made for.
    pub(super) author: StoredValue<Option<PrincipalId>>,
    pub(super) turn: StoredValue<Turns>,
    pub shield: Shield,
    /// Whether the viewer has asked to leave the workspace, and so needs no word that it is gone.
    pub is_leaving: StoredValue<bool>,
    pub(super) own_versions: StoredValue<HashSet<(TicketId, i64)>>,
}

pub fn use_workspace() -> OpenWorkspace {
    expect_context()
}

impl OpenWorkspace {
    pub(super) fn new(slug: String) -> Self {
        let navigate = use_navigate();
        Self {
            live: Live::follow(format!("/w/{slug}/events")),
            toasts: use_toasts(),
            slug: StoredValue::new(slug),
            navigate: Callback::new(move |url: String| navigate(&url, Default::default())),
            author: StoredValue::default(),
            turn: StoredValue::default(),
            shield: Shield::default(),
            is_leaving: StoredValue::default(),
            own_versions: StoredValue::default(),
        }
    }

    pub fn slug(self) -> String {
        self.slug.get_value()
    }

    pub fn url(self, page: &str) -> String {
        format!("/w/{}/{page}", self.slug.read_value())
    }

    pub fn ticket_url(self, key: &str) -> String {
        self.url(&format!("tickets/{key}"))
    }

    pub fn channel_url(self, channel: &ChannelTag) -> String {
        match channel.ticket_id {
            Some(_) => self.ticket_url(&channel.name),
            None => self.url(&format!("channels/{}", channel.id)),
        }
    }

    pub fn run_log_url(self, assignment: AssignmentId) -> String {
        self.url(&format!("assignments/{assignment}"))
    }

    pub fn pipeline_run_url(self, run: RunId) -> String {
        self.url(&format!("automation/runs/{run}"))
    }

    pub fn go_to(self, page: &str) {
        if let Some(slug) = self.slug.try_get_value() {
            self.navigate.run(format!("/w/{slug}/{page}"));
        }
    }

    pub fn author(self) -> Option<PrincipalId> {
        self.author.try_get_value().flatten()
    }
}
