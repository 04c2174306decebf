//! The handle by which a page addresses its workspace and sends it commands.

use std::sync::Arc;

use baton_domain::Action;
use baton_domain::channels::ChannelTag;
use baton_domain::ids::{AssignmentId, RunId};
use futures::future::LocalBoxFuture;
use futures::lock::Mutex;
use futures::{FutureExt, StreamExt, TryFutureExt, stream};
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_navigate;

use super::live::Live;
use super::order::{Answer, Order, run};
use crate::Failure;
use crate::ui::{Toasts, use_toasts};

/// How many commands of one turn are on their way at a time.
const MOST_AT_ONCE: usize = 16;

#[derive(Clone, Copy)]
pub struct OpenWorkspace {
    pub live: Live,
    pub toasts: Toasts,
    slug: StoredValue<String>,
    navigate: Callback<String>,
    turn: StoredValue<Arc<Mutex<()>>>,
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
            turn: StoredValue::default(),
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

    /// Sends edits one at a time, in order. Each is made when its turn comes, so it can build on the one before.
    ///
    /// An edit waits out a lost connection and is then sent again, so it must be harmless to repeat.
    pub fn run_in_turn<Make: FnOnce() -> Order>(
        self,
        command: Make,
    ) -> impl Future<Output = Result<Answer, Failure>> + use<Make> {
        let (slug, turn, connection) = (self.slug(), self.turn.get_value(), self.live.connection);
        self.live.writing(connection.awaiting(async move {
            let _turn = turn.lock().await;
            let command = command();
            connection.insist(|| run(slug.clone(), command.clone())).await
        }))
    }

    /// Sends a command once, after the edits before it. Without a connection it fails, and a form keeps its text.
    fn run_once(self, command: Order) -> LocalBoxFuture<'static, Result<Answer, Failure>> {
        let (slug, turn, connection) = (self.slug(), self.turn.get_value(), self.live.connection);
        Box::pin(self.live.writing(async move {
            if connection.is_stalled() {
                return Err(Failure::unreachable());
            }
            let _turn = turn.lock().await;
            run(slug, command).await
        }))
    }

    /// As [`Self::run_in_turn`], for edits that do not depend on each other. The answers are in their order.
    pub fn run_all(
        self,
        commands: Box<dyn FnOnce() -> Vec<Order>>,
    ) -> LocalBoxFuture<'static, Vec<Result<Answer, Failure>>> {
        let (slug, turn, connection) = (self.slug(), self.turn.get_value(), self.live.connection);
        Box::pin(self.live.writing(connection.awaiting(async move {
            let _turn = turn.lock().await;
            let slug = &slug;
            let send = |command: Order| connection.insist(move || run(slug.clone(), command.clone()));
            stream::iter(commands()).map(send).buffered(MOST_AT_ONCE).collect().await
        })))
    }

    pub fn run<A: Action>(self, action: A) -> impl Future<Output = Result<A::Reply, Failure>> + use<A> {
        let answer = self.run_once(Order::from(action));
        async move { answer.await?.read() }
    }

    /// As [`Self::run`], for a caller that needs only to know that it was done.
    pub fn perform(self, action: impl Into<Order>) -> LocalBoxFuture<'static, Result<(), Failure>> {
        self.run_once(action.into()).map_ok(drop).boxed_local()
    }

    /// Runs a command, and shows the reason if it is refused.
    pub fn send(self, action: impl Into<Order>) {
        self.report(self.perform(action));
    }

    fn report(self, done: LocalBoxFuture<'static, Result<(), Failure>>) {
        spawn_local(async move { done.await.unwrap_or_else(|failure| self.toasts.failed(failure)) });
    }

    /// `then` may run after the component that asked is gone.
    pub fn send_then<A: Action + 'static>(self, action: A, then: impl FnOnce(A::Reply) + 'static) {
        self.report(self.run(action).map_ok(then).boxed_local());
    }
}
