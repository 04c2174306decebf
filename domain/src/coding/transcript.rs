//! What a run said and did, in order. It lies outside the audit chain, and the run's closing event has its digest.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::assignments::Assignment;
use crate::ids::AssignmentId;
use crate::{Refusal, limits};

pub const TRANSCRIPT_BYTES: usize = 4 * 1024 * 1024;
pub const PASSAGE_BYTES: usize = 64 * 1024;

vocabulary! {
    pub enum PassageKind("kind of passage") {
        /// What the runner said to the agent.
        Prompt = "prompt",
        Message = "message",
        Thought = "thought",
        Plan = "plan",
        ToolCall = "tool_call",
        /// Lines of stderr.
        Output = "output",
        /// The runner's own word.
        Notice = "notice",
        /// The last passage of a transcript that has reached its limit.
        Cut = "cut",
    }
}

vocabulary! {
    pub enum CallStatus("status of a tool call") {
        Running = "running",
        Completed = "completed",
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Passage {
    pub kind: PassageKind,
    /// A message goes on in the next passage of its kind. Output may hold a terminal's colour codes.
    pub text: String,
    /// A later passage with the same call's id takes this one's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Call>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Call {
    pub id: String,
    pub title: String,
    pub status: CallStatus,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TranscriptEntry {
    /// From 1, with no gaps.
    pub position: i64,
    pub at: Timestamp,
    /// Part of the digest. A redaction replaces it, so that guesses at the old text cannot be tested.
    pub salt: String,
    #[serde(flatten)]
    pub passage: Passage,
}

/// How far a transcript has come.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TranscriptHead {
    pub entries: i64,
    pub bytes: i64,
    pub digest: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppendTranscript {
    pub assignment: AssignmentId,
    /// How many passages were sent before these, which makes sending them again harmless.
    pub after: u32,
    pub passages: Vec<Passage>,
}

impl Passage {
    pub fn new(kind: PassageKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), call: None }
    }

    /// What it counts towards the limit, with something for its row.
    pub fn weight(&self) -> usize {
        200 + self.text.len() + self.call.as_ref().map_or(0, |call| call.id.len() + call.title.len())
    }

    fn check(&self) -> Result<(), Refusal> {
        let texts = self.call.iter().flat_map(|call| [&call.id, &call.title]).chain([&self.text]);
        texts.into_iter().try_for_each(|text| limits::short_prose("passage", text, PASSAGE_BYTES).map(drop))
    }
}

impl AppendTranscript {
    /// Those that follow `head`. A run's last words may come after its end.
    pub fn news(
        self,
        run: &Assignment,
        head: &TranscriptHead,
    ) -> Result<impl Iterator<Item = Passage> + use<>, Refusal> {
        if run.accepted_at.is_none() {
            run.check_under_way()?;
        }
        self.passages.iter().try_for_each(Passage::check)?;
        let known = usize::try_from(head.entries - i64::from(self.after)).unwrap_or(0);
        Ok(self.passages.into_iter().skip(known))
    }
}

impl TranscriptHead {
    /// Moves on by one entry, which is the mark if the passage would pass the limit. After the mark there is none.
    pub fn append(&mut self, mut passage: Passage, salt: String, at: Timestamp) -> Option<TranscriptEntry> {
        let limit = TRANSCRIPT_BYTES as i64;
        if self.bytes > limit {
            return None;
        }
        self.bytes += passage.weight() as i64;
        if self.bytes > limit {
            passage =
                Passage::new(PassageKind::Cut, "The transcript is cut here, at its limit of 4 MB. The run went on.");
        }
        let (title, status) = passage.call.as_ref().map_or(("", ""), |call| (&call.title, call.status.as_str()));
        let parts = [&self.digest, &salt, passage.kind.as_str(), title, status, &passage.text];
        self.digest = hex::encode(Sha256::digest(parts.join("\0")));
        self.entries += 1;
        Some(TranscriptEntry { position: self.entries, at, salt, passage })
    }
}
