//! The handle by which a page addresses its workspace and sends it commands.

use std::sync::Arc;

use baton_domain::channels::ChannelTag;
use baton_domain::ids::AssignmentId;
use baton_domain::{Action, Code, Command, Refusal, Reply};
use futures::future::LocalBoxFuture;
use futures::lock::Mutex;
use futures::{StreamExt, stream};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use leptos_router::hooks::use_navigate;

use super::live::Live;
use crate::Failure;
use crate::ui::{Toasts, use_toasts};

/// How many commands of one turn are on their way at a time.
const MOST_AT_ONCE: usize = 16;

/// Every write from the client.
#[server(prefix = "/fn", endpoint = "run", input = Json)]
async fn run(slug: String, command: Command) -> Result<Reply, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.run(&actor, command, None).await?)
}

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

    pub fn go_to(self, page: &str) {
        if let Some(slug) = self.slug.try_get_value() {
            self.navigate.run(format!("/w/{slug}/{page}"));
        }
    }

    /// Sends edits one at a time, in order. Each is made when its turn comes, so it can build on the one before.
    ///
    /// An edit waits out a lost connection and is then sent again, so it must be harmless to repeat.
    pub fn run_in_turn<Make: FnOnce() -> Command>(
        self,
        command: Make,
    ) -> impl Future<Output = Result<Reply, Failure>> + use<Make> {
        let (slug, turn, connection) = (self.slug(), self.turn.get_value(), self.live.connection);
        self.live.writing(connection.awaiting(async move {
            let _turn = turn.lock().await;
            let command = command();
            connection.insist(|| run(slug.clone(), command.clone())).await
        }))
    }

    /// Sends a command once, after the edits that came before. Without a connection it fails, and a form keeps its text.
    fn run_once(self, command: Command) -> impl Future<Output = Result<Reply, Failure>> + use<> {
        let (slug, turn, connection) = (self.slug(), self.turn.get_value(), self.live.connection);
        self.live.writing(async move {
            if connection.is_stalled() {
                return Err(Failure::unreachable());
            }
            let _turn = turn.lock().await;
            run(slug, command).await
        })
    }

    /// Sends commands that do not depend on each other in one turn, side by side. The answers are in their order.
    pub fn run_all(
        self,
        commands: Box<dyn FnOnce() -> Vec<Command>>,
    ) -> LocalBoxFuture<'static, Vec<Result<Reply, Failure>>> {
        let (slug, turn) = (self.slug(), self.turn.get_value());
        Box::pin(self.live.writing(async move {
            let _turn = turn.lock().await;
            stream::iter(commands()).map(|command| run(slug.clone(), command)).buffered(MOST_AT_ONCE).collect().await
        }))
    }

    pub fn run<A: Action>(self, action: A) -> impl Future<Output = Result<A::Reply, Failure>> + use<A> {
        let reply = self.run_once(action.into());
        let mismatch = || Refusal::new(Code::Internal, "The server answered another command. Reload the page.").into();
        async move { A::reply(reply.await?).ok_or_else(mismatch) }
    }

    /// Runs a command, and shows the reason if it is refused.
    pub fn send<A: Action + 'static>(self, action: A) {
        self.send_then(action, drop);
    }

    /// `then` may run after the component that asked is gone.
    pub fn send_then<A: Action + 'static>(self, action: A, then: impl FnOnce(A::Reply) + 'static) {
        let reply = self.run(action);
        spawn_local(async move { reply.await.map_or_else(|failure| self.toasts.failed(failure), then) });
    }
}
