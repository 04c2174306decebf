//! Runs all that Leptos spawns for a page within the page's own task.
//!
//! Each `Suspense` walks its children in a task of its own, and siblings share memos. If two threads are the first to
//! read a memo at the same moment, one of them finds it locked and panics, and the page waits for that task for ever.

use std::pin::pin;

use any_spawner::{CustomExecutor, Executor, PinnedFuture, PinnedLocalFuture};
use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedSender};
use futures::future::{Either, select};

tokio::task_local! {
    static PAGE: UnboundedSender<PinnedFuture<()>>;
}

struct PageExecutor;

impl CustomExecutor for PageExecutor {
    fn spawn(&self, task: PinnedFuture<()>) {
        match PAGE.try_with(Clone::clone) {
            Ok(page) if !page.is_closed() => _ = page.unbounded_send(task),
            _ => _ = tokio::spawn(task),
        }
    }

    fn spawn_local(&self, task: PinnedLocalFuture<()>) {
        tokio::task::spawn_local(task);
    }

    fn poll_local(&self) {}
}

pub fn install() {
    // It fails only if it has been done, as when one process runs several servers.
    _ = Executor::init_custom_executor(PageExecutor);
}

/// What is unfinished when the page is goes on by itself, since the response's body may still wait for it.
pub async fn in_one_task<T>(page: impl Future<Output = T>) -> T {
    let (spawner, spawned) = mpsc::unbounded();
    let tasks = Box::pin(PAGE.scope(spawner.clone(), spawned.for_each_concurrent(None, |task| task)));
    match select(pin!(PAGE.scope(spawner.clone(), page)), tasks).await {
        Either::Left((response, unfinished)) => {
            spawner.close_channel();
            tokio::spawn(unfinished);
            response
        }
        Either::Right(((), page)) => page.await,
    }
}

#[cfg(test)]
mod tests {
    use futures::channel::oneshot;

    use super::*;

    #[tokio::test]
    async fn what_a_page_spawns_shares_its_task_and_outlives_it() {
        install();
        let ((tell, told), (release, released), (finish, finished)) =
            (oneshot::channel(), oneshot::channel(), oneshot::channel());
        let page = async {
            Executor::spawn(async move {
                Executor::spawn(async move { tell.send(tokio::task::id()).unwrap() });
                released.await.unwrap();
                Executor::spawn(async move { finish.send(()).unwrap() });
            });
            assert_eq!(told.await.unwrap(), tokio::task::id());
        };
        tokio::spawn(in_one_task(page)).await.unwrap();
        release.send(()).unwrap();
        finished.await.unwrap();
    }
}
