//! One event stream for all of a browser's windows on a workspace. Over HTTP/1.1 it has only six connections to a host.
//!
//! A visible window starts by leading: it opens the stream, and passes on what it hears. When it hears of a senior
//! leader it follows instead, until that one leaves or falls silent. Web Locks would elect one, but only under HTTPS.

use std::cell::Cell;
use std::pin::pin;
use std::time::Duration;

use baton_domain::live::Topic;
use futures::channel::mpsc;
use futures::future::{Either, ready, select};
use futures::{FutureExt, StreamExt, select_biased, stream};
use gloo_net::eventsource::futures::EventSource;
use leptos::prelude::set_timeout;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{BroadcastChannel, MessageEvent};

/// A burst of events, such as an import, causes one cue in each such interval.
const QUIET: Duration = Duration::from_millis(150);
const RECONNECT: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_secs(3);
const BEAT: Duration = Duration::from_secs(1);
const SILENCE: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub enum News {
    Opened,
    Refused,
    Touched(Vec<Topic>),
}

impl News {
    fn of_stream(is_down: bool) -> Self {
        if is_down { Self::Refused } else { Self::Opened }
    }
}

#[derive(Serialize, Deserialize)]
enum Word {
    /// With when it began to lead, and whether its stream is down.
    Leading(u64, bool),
    Leaving,
    News(News),
}

/// All that a page takes from an event.
#[derive(Deserialize)]
struct Touches {
    topics: Vec<Topic>,
}

/// This window's end of the channel between them.
struct Windows {
    channel: BroadcastChannel,
    is_leading: Cell<bool>,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl Drop for Windows {
    fn drop(&mut self) {
        if self.is_leading.get() {
            self.say(&Word::Leaving);
        }
        self.channel.close();
    }
}

impl Windows {
    fn join(name: &str) -> Option<(Self, mpsc::UnboundedReceiver<Word>)> {
        let (channel, (heard, words)) = (BroadcastChannel::new(name).ok()?, mpsc::unbounded());
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
            _ = parse(&message).map(|word| heard.unbounded_send(word));
        });
        channel.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        Some((Self { channel, is_leading: Cell::new(false), _listener: listener }, words))
    }

    fn say(&self, word: &Word) {
        _ = self.channel.post_message(&serde_json::to_string(word).unwrap_or_default().into());
    }
}

fn parse<T: serde::de::DeserializeOwned>(message: &MessageEvent) -> Option<T> {
    serde_json::from_slice(message.data().as_string()?.as_bytes()).ok()
}

/// Runs until it is dropped.
pub async fn share(url: String, hear: impl Fn(&News)) {
    let Some((windows, mut words)) = Windows::join(&url) else { return stay_connected(&url, |news| hear(&news)).await };
    loop {
        // As with any opening of the stream, what happened before is unknown.
        let mut is_down = lead(&url, &windows, &mut words, &hear).await;
        hear(&News::of_stream(is_down));
        while let Either::Left((Some(word), _)) = select(words.next(), pin!(sleep(SILENCE))).await {
            match word {
                // The last news may have come from a window that led for a moment.
                Word::Leading(_, leaders) if leaders != is_down => {
                    is_down = leaders;
                    hear(&News::of_stream(is_down));
                }
                Word::Leading(..) => {}
                Word::Leaving => break,
                Word::News(news) => {
                    is_down = matches!(news, News::Refused);
                    hear(&news);
                }
            }
        }
    }
}

/// Ends when a senior leader is heard of, with whether its stream is down.
async fn lead(url: &str, windows: &Windows, words: &mut mpsc::UnboundedReceiver<Word>, hear: impl Fn(&News)) -> bool {
    // The digits below a millisecond settle ties.
    let (rank, is_down) = (((js_sys::Date::now() + js_sys::Math::random()) * 1000.0) as u64, Cell::new(false));
    let pass_on = |news| {
        is_down.set(matches!(news, News::Refused));
        hear(&news);
        windows.say(&Word::News(news));
    };
    let mut connected = pin!(stay_connected(url, pass_on).fuse());
    windows.is_leading.set(true);
    loop {
        // That also answers a junior leader at once.
        windows.say(&Word::Leading(rank, is_down.get()));
        select_biased! {
            word = words.next() => if let Some(Word::Leading(other, is_down)) = word && other < rank {
                windows.is_leading.set(false);
                return is_down;
            },
            () = sleep(BEAT).fuse() => {}
            () = connected => {}
        }
    }
}

/// The browser would reconnect by itself, but not after an error status, and it would not say how that went.
async fn stay_connected(url: &str, hear: impl Fn(News)) {
    loop {
        // Proxies cut long streams, so one that ends is no outage unless the next fails to open.
        if listen(url, &hear).await.is_some() {
            sleep(RECONNECT).await;
        } else {
            hear(News::Refused);
            sleep(RETRY).await;
        }
    }
}

/// Follows the stream to its end. Gives nothing if it never opened.
async fn listen(url: &str, hear: impl Fn(News)) -> Option<()> {
    let mut source = EventSource::new(url).ok()?;
    let [open, message, error] = ["open", "message", "error"].map(|kind| source.subscribe(kind).ok());
    let mut bursts = stream::select(stream::select(open?, message?), error?)
        .take_while(|cue| ready(cue.as_ref().is_ok_and(|(kind, _)| kind != "error")))
        .ready_chunks(4096);
    bursts.next().await?;
    hear(News::Opened);
    loop {
        sleep(QUIET).await;
        let Some(burst) = bursts.next().await else { return Some(()) };
        let topics = burst
            .iter()
            .flatten()
            .flat_map(|(_, message)| parse(message).map_or(vec![Topic::Everything], |Touches { topics }| topics));
        hear(News::Touched(topics.collect()));
    }
}

/// Counts from the call, and not from the first poll.
pub fn sleep(duration: Duration) -> impl Future<Output = ()> {
    let (wake, woken) = futures::channel::oneshot::channel();
    set_timeout(move || _ = wake.send(()), duration);
    woken.map(drop)
}
