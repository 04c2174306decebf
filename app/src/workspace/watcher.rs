//! Keeps one read of a page up to date, with one request at a time.

use std::pin::pin;
use std::time::Duration;

use baton_domain::live::Topic;
use futures::channel::mpsc;
use futures::future::{Either, LocalBoxFuture, select};
use futures::{FutureExt, StreamExt};
use js_sys::Date;
use leptos::prelude::untrack;

use super::stream::sleep;

const LONGEST_REST: Duration = Duration::from_secs(5);
const AFTER_FAILURE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum Cue {
    Touched(Vec<Topic>),
    /// The viewer has done something, and waits to see it.
    Wanted,
    /// The viewer has gone on to something else, so the read under way is given up.
    Moved,
}

pub struct Watcher {
    pub cues: mpsc::UnboundedReceiver<Cue>,
    pub follows: Box<dyn Fn() -> Vec<Topic>>,
    /// Reads, and shows the answer. False if it is to be tried again.
    pub read: Box<dyn Fn() -> LocalBoxFuture<'static, bool>>,
}

impl Watcher {
    pub async fn run(mut self) {
        let (mut waiting, mut rest) = (Vec::new(), Duration::ZERO);
        while self.until_stale(std::mem::take(&mut waiting), rest).await.is_some() {
            // This read answers them too.
            while self.cues.next().now_or_never().flatten().is_some() {}
            let (began, mut reading) = (Date::now(), untrack(&self.read));
            let is_answered = loop {
                match select(self.cues.next(), &mut reading).await {
                    Either::Left((Some(Cue::Moved) | None, _)) => {
                        waiting.push(Cue::Moved);
                        break true;
                    }
                    Either::Left((Some(cue), _)) => waiting.push(cue),
                    Either::Right((is_answered, _)) => break is_answered,
                }
            };
            rest = Duration::from_millis((Date::now() - began) as u64).min(LONGEST_REST);
            if !is_answered {
                waiting.insert(0, Cue::Touched(vec![Topic::Everything]));
                rest = AFTER_FAILURE;
            }
        }
    }

    /// Events wait out the `rest`, which is as long as the last read took. So a slow page asks at most half the time.
    async fn until_stale(&mut self, heard: Vec<Cue>, rest: Duration) -> Option<()> {
        let (mut cues, mut resting) = (futures::stream::iter(heard).chain(&mut self.cues), pin!(sleep(rest)));
        loop {
            let Cue::Touched(topics) = cues.next().await? else { return Some(()) };
            let follows = untrack(&self.follows);
            if topics.iter().any(|topic| *topic == Topic::Everything || follows.contains(topic)) {
                break;
            }
        }
        while let Either::Left((Some(Cue::Touched(_)), _)) = select(cues.next(), &mut resting).await {}
        Some(())
    }
}
