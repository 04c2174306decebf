//! Gathers a run's transcript and sends it in batches, without ever making the agent wait.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use baton_domain::coding::{Call, Passage, PassageKind, TRANSCRIPT_BYTES};
use baton_domain::limits;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::secrets::Secrets;
use super::work::Job;
use crate::bridge::frames::FromAgent;

const INTERVAL: Duration = Duration::from_millis(500);
const PASSAGE_BYTES: usize = 32 * 1024;
/// JSON can take six bytes for one, and a frame holds 1 MB.
const BATCH_BYTES: usize = 128 * 1024;

#[derive(Clone, Default)]
pub struct Transcript {
    draft: Arc<Mutex<Draft>>,
    closed: CancellationToken,
}

#[derive(Default)]
struct Draft {
    secrets: Secrets,
    unsent: VecDeque<Passage>,
    /// Of all passages so far. Once this is past the limit, the server has enough to mark the cut.
    weight: usize,
    /// Streams wait here for the end of a line, so that no secret is cut in two.
    speech: Option<Passage>,
    output: String,
}

impl Transcript {
    pub fn new(secrets: Secrets) -> Self {
        Self { draft: Arc::new(Mutex::new(Draft { secrets, ..Draft::default() })), ..Self::default() }
    }

    fn draft(&self) -> MutexGuard<'_, Draft> {
        self.draft.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note(&self, kind: PassageKind, text: &str) {
        self.draft().add_whole(kind, text, None);
    }

    pub fn call(&self, call: Call, text: &str) {
        self.draft().add_whole(PassageKind::ToolCall, text, Some(call));
    }

    /// A piece of a message or a thought.
    pub fn speak(&self, kind: PassageKind, piece: &str) {
        let mut draft = self.draft();
        if draft.speech.as_ref().is_some_and(|speech| speech.kind != kind) {
            draft.end_speech();
        }
        draft.speech.get_or_insert_with(|| Passage::new(kind, "")).text += piece;
        draft.bound();
    }

    /// A piece of stderr.
    pub fn output(&self, piece: &str) {
        let mut draft = self.draft();
        draft.output += piece;
        draft.bound();
    }

    pub fn close(&self) {
        let mut draft = self.draft();
        draft.end_speech();
        let rest = std::mem::take(&mut draft.output);
        draft.add_stream(PassageKind::Output, &rest);
        self.closed.cancel();
    }

    /// Ends once it is closed, and the server has all of it.
    pub async fn send(&self, job: &Job) {
        let (assignment_id, mut after) = (job.briefing.assignment_id, 0);
        loop {
            let is_last = timeout(INTERVAL, self.closed.cancelled()).await.is_ok();
            self.draft().take_lines();
            while let Some(passages) = self.next_batch() {
                let count = passages.len() as u32;
                match job.client.request(FromAgent::Transcript { assignment_id, after, passages }).await {
                    Ok(_) => after += count,
                    Err(refusal) => tracing::warn!("a part of a transcript was not taken: {refusal}"),
                }
            }
            if is_last {
                return;
            }
        }
    }

    fn next_batch(&self) -> Option<Vec<Passage>> {
        let (mut draft, mut weight) = (self.draft(), 0);
        let fits = |passage: &&Passage| {
            weight += passage.weight();
            weight <= BATCH_BYTES
        };
        let count = draft.unsent.iter().take_while(fits).count();
        (count > 0).then(|| draft.unsent.drain(..count).collect())
    }
}

impl Draft {
    fn bound(&mut self) {
        if self.output.len() + self.speech.as_ref().map_or(0, |it| it.text.len())
            > 2 * PASSAGE_BYTES + self.secrets.longest()
        {
            self.take_lines();
        }
    }

    fn take_lines(&mut self) {
        let lines = whole_lines(&mut self.output, &self.secrets);
        self.add_stream(PassageKind::Output, &lines);
        if let Some((kind, lines)) = self.speech.as_mut().map(|it| (it.kind, whole_lines(&mut it.text, &self.secrets)))
        {
            self.add_stream(kind, &lines);
        }
    }

    fn end_speech(&mut self) {
        self.take_lines();
        if let Some(Passage { kind, text, .. }) = self.speech.take() {
            self.add_stream(kind, &text);
        }
    }

    fn add_stream(&mut self, kind: PassageKind, text: &str) {
        let text = self.clean(text);
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let most = rest.floor_char_boundary(PASSAGE_BYTES);
            let end = rest[..most].rfind('\n').filter(|_| most < rest.len()).map_or(most, |end| end + 1);
            self.add(Passage::new(kind, &rest[..end]));
            rest = &rest[end..];
        }
    }

    /// A long text keeps its start and its end.
    fn add_whole(&mut self, kind: PassageKind, text: &str, call: Option<Call>) {
        self.end_speech();
        let mut text = self.clean(text);
        if text.len() > PASSAGE_BYTES {
            let middle =
                text.floor_char_boundary(PASSAGE_BYTES / 2)..text.ceil_char_boundary(text.len() - PASSAGE_BYTES / 2);
            text.replace_range(middle.clone(), &format!("\n[{} bytes are left out here.]\n", middle.len()));
        }
        let short = |text: &str| limits::clipped(&self.clean(text), limits::TITLE_CHARS);
        let call = call.map(|call| Call { id: short(&call.id), title: short(&call.title), ..call });
        self.add(Passage { kind, text, call });
    }

    fn clean(&self, text: &str) -> String {
        self.secrets.mask(text).replace('\0', "\u{fffd}")
    }

    fn add(&mut self, passage: Passage) {
        if self.weight <= TRANSCRIPT_BYTES {
            self.weight += passage.weight();
            self.unsent.push_back(passage);
        }
    }
}

/// Takes them out of a stream. Of a line that is too long to wait for, only what could begin a secret stays.
fn whole_lines(stream: &mut String, secrets: &Secrets) -> String {
    *stream = secrets.mask(stream);
    let end = match stream.rfind('\n').map_or(0, |end| end + 1) {
        end if stream.len() - end > PASSAGE_BYTES => {
            stream.floor_char_boundary(stream.len().saturating_sub(secrets.longest()))
        }
        end => end,
    };
    stream.drain(..end).collect()
}
