//! The one way in which a page writes. Each command goes in its turn, under an idempotency key and in the name of the
//! person that the page was made for. One that changes tickets can be undone by that key.

use baton_domain::{Action, Code};
use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt, TryFutureExt, stream};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::order::{Answer, Order, has_arrived, run};
use super::{OpenWorkspace, keys};
use crate::Failure;
use crate::ui::ToastId;

/// How many commands of one turn are on their way at a time.
const MOST_AT_ONCE: usize = 16;
const SECRET_LOST: &str = "That was done at the first try, whose answer was lost with the secret that it shows only once. \
    Revoke or replace it to get another.";

type Sent<T> = LocalBoxFuture<'static, Result<T, Failure>>;

/// Edits that are sent as one change, and undone as one.
pub struct Batch {
    pub answers: LocalBoxFuture<'static, Vec<Result<Answer, Failure>>>,
    pub undo: ToastId,
}

impl OpenWorkspace {
    /// Sends edits one at a time, in order. Each is made when its turn comes, so it can build on the one before.
    /// An edit waits out a lost connection and is then sent again.
    pub fn run_in_turn(self, command: impl FnOnce() -> Order + 'static) -> Sent<Answer> {
        self.first_of(self.run_all(1, Box::new(|| vec![command()])))
    }

    fn first_of(self, Batch { answers, undo }: Batch) -> Sent<Answer> {
        let first = answers.map(|mut answers| answers.pop().unwrap_or_else(|| Err(Failure::unreachable())));
        first.inspect_err(move |_| _ = self.toasts.withdraw(undo)).boxed_local()
    }

    /// As [`Self::run_in_turn`], for `count` edits that do not depend on each other. The answers are in their order.
    pub fn run_all(self, count: usize, commands: Box<dyn FnOnce() -> Vec<Order>>) -> Batch {
        let keys: Vec<_> = (0..count).map(|_| keys::fresh()).collect();
        // The offer does not wait for the answer, or a quick Z would undo the change before this one.
        let (undo, toasts) = (self.offer_undo(keys.clone()), self.toasts);
        let commands = move || {
            let commands = commands();
            if !commands.iter().any(Order::is_undoable) {
                toasts.withdraw(undo);
            }
            commands.into_iter().zip(keys).collect()
        };
        Batch { answers: self.insist(Box::new(commands)), undo }
    }

    pub(super) fn insist(
        self,
        commands: Box<dyn FnOnce() -> Vec<(Order, String)>>,
    ) -> LocalBoxFuture<'static, Vec<Result<Answer, Failure>>> {
        let (slug, author, turn, connection) =
            (self.slug(), self.author(), self.turn.get_value(), self.live.connection);
        self.shield.raise();
        Box::pin(self.live.writing(connection.awaiting(async move {
            let (_turn, slug) = (turn.take().await, &slug);
            let send = |(command, key): (Order, String)| {
                connection.insist(move || run(slug.clone(), author, Some(key.clone()), command.clone()))
            };
            stream::iter(commands()).map(send).buffered(MOST_AT_ONCE).collect().await
        })))
    }

    /// Sends a command once, after the edits before it. Without a connection it fails, and a form keeps its text.
    /// The toast's id is that of its undo.
    fn run_once(self, command: Order) -> (Sent<Answer>, Option<ToastId>) {
        let (slug, author, turn, connection) =
            (self.slug(), self.author(), self.turn.get_value(), self.live.connection);
        let (is_second_try, key) = (keys::unanswered(&command).is_some(), keys::of(&command));
        let undo = command.is_undoable().then(|| self.offer_undo(vec![key.clone()]));
        self.shield.raise();
        let sent = async move {
            if connection.is_stalled() {
                return Err(Failure::unreachable());
            }
            let _turn = turn.take().await;
            // The first try was only slow, and has shown its answer meanwhile.
            let is_answered = is_second_try && keys::unanswered(&command).is_none();
            keys::keep(&command, &key);
            let answer = run(slug, author, Some(key), command.clone()).await;
            match &answer {
                Ok(answer) => {
                    keys::forget_all();
                    if answer.lacks_secret && !is_answered {
                        self.toasts.failed(SECRET_LOST);
                    } else if answer.is_repeat {
                        self.toasts.done("That was done at the first try, and has not been done again.");
                    }
                }
                // It may have been done.
                Err(failure) if matches!(failure.code(), Code::Unavailable | Code::Internal) => {}
                Err(_) => keys::refused(&command),
            }
            answer
        };
        (
            self.live.writing(sent).inspect_err(move |_| _ = undo.map(|undo| self.toasts.withdraw(undo))).boxed_local(),
            undo,
        )
    }

    pub fn order(self, command: Order) -> Sent<Answer> {
        self.run_once(command).0
    }

    pub fn run<A: Action>(self, action: A) -> impl Future<Output = Result<A::Reply, Failure>> + use<A> {
        let answer = self.order(Order::from(action));
        async move { answer.await?.read() }
    }

    /// As [`Self::run`], for a caller that needs only to know that it was done.
    pub fn perform(self, action: impl Into<Order>) -> Sent<()> {
        self.order(action.into()).map_ok(drop).boxed_local()
    }

    /// Runs a command, and shows the reason if it is refused.
    pub fn send(self, action: impl Into<Order>) {
        self.report(self.perform(action));
    }

    /// `then` may run after the component that asked is gone.
    pub fn send_then<A: Action + 'static>(self, action: A, then: impl FnOnce(A::Reply) + 'static) {
        self.report(self.run(action).map_ok(then).boxed_local());
    }

    /// As [`Self::send_then`], with a toast that says what `then` returns and offers to undo it.
    pub fn send_undoable<A: Action + 'static>(self, action: A, then: impl FnOnce(A::Reply) -> String + 'static) {
        let (answer, undo) = self.run_once(Order::from(action));
        self.report(Box::pin(async move {
            let text = then(answer.await?.read()?);
            undo.into_iter().for_each(|undo| self.toasts.announce(undo, &text));
            Ok(())
        }));
    }

    fn report(self, done: Sent<()>) {
        spawn_local(async move { done.await.unwrap_or_else(|failure| self.toasts.failed(failure)) });
    }

    /// The key under which the command is sent until it has an answer.
    pub fn key_of(command: &Order) -> String {
        keys::of(command)
    }

    /// Whether a request that was not seen answered was carried out.
    pub fn has_arrived(self, key: String) -> impl Future<Output = Result<bool, Failure>> {
        let (slug, turn) = (self.slug(), self.turn.get_value());
        async move {
            let _turn = turn.take().await;
            let arrived = has_arrived(slug, key.clone()).await?;
            arrived.then(|| keys::forget(&key));
            Ok(arrived)
        }
    }
}
