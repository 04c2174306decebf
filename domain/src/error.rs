//! Refusals: what was refused, why, and a stable code that programs can act on.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::{ids::ApprovalId, versions::Clash};

vocabulary! {
    /// The kind of a refusal. These words never change.
    pub enum Code("code") {
        /// Not a failure: the change is stored until a person decides on it.
        AwaitingApproval = "awaiting_approval",
        BadRequest = "bad_request",
        Unauthenticated = "unauthenticated",
        Forbidden = "forbidden",
        NotFound = "not_found",
        MethodNotAllowed = "method_not_allowed",
        VersionConflict = "version_conflict",
        AlreadyExists = "already_exists",
        ClaimConflict = "claim_conflict",
        AssignmentFinished = "assignment_finished",
        NotAcknowledged = "not_acknowledged",
        AgentBusy = "agent_busy",
        /// A person's dispatch is past a budget, and waits for them to confirm it.
        OverBudget = "over_budget",
        /// It would show a private project's tickets to the workspace, and waits for a person to confirm that.
        WouldMakePublic = "would_make_public",
        AgentPaused = "agent_paused",
        LoopBreaker = "loop_breaker",
        DelegationDepth = "delegation_depth",
        DelegationCycle = "delegation_cycle",
        DelegationAutonomy = "delegation_autonomy",
        DelegationBudget = "delegation_budget",
        NoReceipt = "no_receipt",
        ObserveOnly = "observe_only",
        AlreadyDecided = "already_decided",
        TooLarge = "too_large",
        Invalid = "invalid",
        LimitExceeded = "limit_exceeded",
        Cycle = "cycle",
        VersionRequired = "version_required",
        IdempotencyMismatch = "idempotency_mismatch",
        RateLimited = "rate_limited",
        Internal = "internal",
        Unavailable = "unavailable",
    }
}

impl Code {
    pub const fn http_status(self) -> u16 {
        match self {
            Self::AwaitingApproval => 202,
            Self::BadRequest => 400,
            Self::Unauthenticated => 401,
            Self::Forbidden | Self::AgentPaused | Self::ObserveOnly => 403,
            Self::NotFound => 404,
            Self::MethodNotAllowed => 405,
            Self::VersionConflict
            | Self::AlreadyExists
            | Self::ClaimConflict
            | Self::AssignmentFinished
            | Self::NotAcknowledged
            | Self::NoReceipt
            | Self::AlreadyDecided
            | Self::AgentBusy
            | Self::OverBudget
            | Self::WouldMakePublic => 409,
            Self::TooLarge => 413,
            Self::Invalid
            | Self::LoopBreaker
            | Self::DelegationDepth
            | Self::DelegationCycle
            | Self::DelegationAutonomy
            | Self::DelegationBudget
            | Self::LimitExceeded
            | Self::Cycle
            | Self::VersionRequired
            | Self::IdempotencyMismatch => 422,
            Self::RateLimited => 429,
            Self::Internal => 500,
            Self::Unavailable => 503,
        }
    }
}

/// A request that Baton will not carry out. The detail is safe to show to whoever asked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{detail}")]
pub struct Refusal {
    pub code: Code,
    pub detail: String,
    /// For a version conflict, the thing as it stands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub current: Option<Box<serde_json::Value>>,
    /// For a version conflict, the fields that both edits change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clashes: Vec<Clash>,
    /// For a change that awaits approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<ApprovalId>,
}

impl Refusal {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), current: None, clashes: Vec::new(), approval_id: None }
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(Code::Invalid, detail)
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(Code::Forbidden, detail)
    }

    pub fn over_limit(detail: impl Into<String>) -> Self {
        Self::new(Code::LimitExceeded, detail)
    }

    /// Also the answer for anything that lies in another workspace.
    pub fn not_found(noun: &str, name: impl Display) -> Self {
        Self::new(Code::NotFound, format!("There is no {noun} \"{:.80}\" here.", name.to_string()))
    }
}

/// A refusal as a page says it. Its detail is written for programs too, with the API's names in backticks, and ids.
pub fn in_plain_words(detail: &str) -> String {
    if let Some((noun, name)) =
        detail.strip_prefix("There is no ").and_then(|rest| rest.strip_suffix("\" here.")?.split_once(" \""))
        && uuid::Uuid::try_parse(name).is_ok()
    {
        return format!("That {noun} has been deleted, or is not yours to see.");
    }
    if !detail.matches('`').count().is_multiple_of(2) {
        return detail.to_owned();
    }
    let spaced = |c: char| match c {
        '_' => vec![' '],
        'A'..='Z' => vec![' ', c.to_ascii_lowercase()],
        _ => vec![c],
    };
    let piece = |(place, text): (usize, &str)| match text.bytes().all(|it| it.is_ascii_alphabetic() || it == b'_') {
        _ if place.is_multiple_of(2) => text.to_owned(),
        true => format!("“{}”", text.chars().flat_map(spaced).collect::<String>().trim()),
        false => format!("“{text}”"),
    };
    detail.split('`').enumerate().map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_shows_no_backtick_and_no_id() {
        let gone = Refusal::not_found("project", uuid::Uuid::nil()).detail;
        for (detail, words) in [
            (
                "bot is `act_freely`, so `inReview` or `/assign @bot`",
                "bot is “act freely”, so “in review” or “/assign @bot”",
            ),
            ("There is a label it`s already.", "There is a label it`s already."),
            (&gone, "That project has been deleted, or is not yours to see."),
        ] {
            assert_eq!(in_plain_words(detail), words);
        }
    }
}
