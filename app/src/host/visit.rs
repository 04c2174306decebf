//! One request for a page, which Leptos reads for in several tasks.

use std::sync::Arc;

use axum::http::request::Parts;
use baton_domain::members::Actor;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use leptos::prelude::with_context;
use tokio::sync::OnceCell;

use super::abandoned;
use crate::Failure;

#[derive(Clone)]
pub struct Visit {
    /// The visitor in each of their workspaces, once a read has looked that up.
    pub(super) actors: Arc<OnceCell<Vec<Actor>>>,
    left: Shared<oneshot::Receiver<()>>,
}

impl Visit {
    /// It lasts for as long as the second value is kept.
    pub fn begin() -> (Self, impl Sized) {
        let (present, left) = oneshot::channel();
        (Self { actors: Arc::default(), left: left.shared() }, present)
    }

    /// Gives a read up if the visitor leaves. Its task would otherwise go on.
    pub(crate) async fn bound<T>(read: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let Some(visit) = with_context(|request: &Parts| request.extensions.get::<Self>().cloned()).flatten() else {
            return read.await;
        };
        tokio::select! {
            outcome = read => outcome,
            _ = visit.left => Err(abandoned()),
        }
    }
}
