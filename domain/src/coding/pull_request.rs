//! Pull requests as their forge tells of them, the tickets that they name, and what their end means for those.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::ids::AssignmentId;
use crate::members::Workspace;

/// In one pull request. One that names more is a list of changes, such as a release's.
const MOST_NAMED: usize = 20;
/// Before a key, these say that the pull request does not finish that ticket.
const IN_PASSING: [&str; 7] = ["part of", "ref", "refs", "see", "related to", "towards", "revert"];

vocabulary! {
    pub enum PullState("state of a pull request") {
        Draft = "draft",
        Open = "open",
        Merged = "merged",
        Closed = "closed",
    }
}

vocabulary! {
    /// From the best to the worst.
    pub enum Checks("state of checks") {
        Passing = "passing",
        Pending = "pending",
        Failing = "failing",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemotePullRequest {
    pub url: String,
    pub number: u64,
    pub title: String,
    pub body: String,
    pub branch: String,
    pub commit: String,
    /// Whether its branch is another repository's.
    pub is_from_fork: bool,
    pub is_outsiders: bool,
    pub is_into_default_branch: bool,
    pub state: PullState,
    pub checks: Option<Checks>,
    pub updated_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

/// What is kept of one. Its words are not: they would be one more copy to redact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownPullRequest {
    pub state: PullState,
    pub checks: Option<Checks>,
    /// The numbers of the tickets that it has named. It is linked to each once, so that unlinking it lasts.
    pub named: BTreeSet<i64>,
    /// Those that it does not finish.
    pub in_passing: BTreeSet<i64>,
    pub is_into_default_branch: bool,
    /// Whether it is a run's, and so goes into that runner's base.
    pub is_a_runs: bool,
}

/// A ticket's link.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LinkedPullRequest {
    pub url: String,
    /// Null unless a connection serves its repository.
    pub state: Option<PullState>,
    /// Null if it has none.
    pub checks: Option<Checks>,
    /// Whether its merge finishes the ticket.
    pub closes: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotePullRequest {
    pub found: RemotePullRequest,
    /// When its repository was last looked at. One that had ended by then is history, and moves no ticket.
    pub since: Option<Timestamp>,
    /// The run that it was opened for.
    pub opened_for: Option<AssignmentId>,
}

impl PullState {
    pub const fn is_open(self) -> bool {
        matches!(self, Self::Draft | Self::Open)
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Draft => "Draft",
            Self::Open => "Open",
            Self::Merged => "Merged",
            Self::Closed => "Closed",
        }
    }
}

/// `host/owner/repo#12`, which is the same for every link into one pull request.
pub fn pull_request_address(url: &str) -> Option<String> {
    let path = url.split_once("://")?.1.split(['?', '#']).next()?.to_lowercase();
    let parts: Vec<_> = path.split('/').collect();
    let is_it = |pair: &[&str]| matches!(pair[0], "pull" | "pulls") && pair[1].parse::<u64>().is_ok();
    let at = 3 + parts.get(3..)?.windows(2).position(is_it)?;
    Some(format!("{}#{}", parts[..at].join("/"), parts[at + 1]))
}

/// The number of each of the workspace's keys in a text, with the text before it. `acme-1.2` is a version.
fn keys_in<'a>(text: &'a str, workspace: &'a Workspace) -> impl Iterator<Item = (&'a str, i64)> {
    let opening = format!("{}-", workspace.key_prefix.to_lowercase());
    let starts: Vec<_> = text.match_indices(&opening).map(|(start, _)| start).collect();
    starts.into_iter().filter_map(move |start| {
        let (before, rest) = (&text[..start], &text[start + opening.len()..]);
        let digits = rest.split(|c: char| !c.is_alphanumeric() && c != '.').next()?.trim_end_matches('.');
        Some((before, digits.parse().ok()?)).filter(|_| !before.ends_with(char::is_alphanumeric))
    })
}

fn is_in_passing(before: &str) -> bool {
    let before = before.trim_end_matches([' ', ':', '"']);
    IN_PASSING.iter().any(|words| before.strip_suffix(words).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric)))
}

impl RemotePullRequest {
    /// The numbers of the tickets in its branch and title. An outsider's names none until it is merged.
    pub fn named(&self, workspace: &Workspace) -> BTreeSet<i64> {
        let text = format!("{} {}", self.branch, self.title).to_lowercase();
        let named: BTreeSet<_> = keys_in(&text, workspace).map(|(_, number)| number).collect();
        let counts = (!self.is_outsiders || self.state == PullState::Merged) && named.len() <= MOST_NAMED;
        if counts { named } else { BTreeSet::new() }
    }

    /// Whether to merge it now that it is approved, or else why it is not going to be.
    pub fn is_ready_to_merge(&self) -> Result<bool, &'static str> {
        match self.checks {
            _ if !self.state.is_open() => Ok(false),
            Some(Checks::Failing) => Err(
                "Its pull request's checks are failing. Request changes, approve again once they pass, or merge it there.",
            ),
            checks => Ok(checks != Some(Checks::Pending)),
        }
    }

    /// Whether it has been merged or closed just now, as far as Baton can tell.
    pub fn has_just_ended(&self, before: Option<&KnownPullRequest>, since: Option<Timestamp>) -> bool {
        !self.state.is_open()
            && before.map_or(since.is_some() && self.ended_at >= since, |before| before.state != self.state)
    }

    pub fn known(&self, before: Option<&KnownPullRequest>, workspace: &Workspace) -> KnownPullRequest {
        let text = format!("{}\n{}", self.title, self.body).to_lowercase();
        let in_passing = keys_in(&text, workspace).filter(|(before, _)| is_in_passing(before));
        KnownPullRequest {
            state: self.state,
            checks: self.checks.or(before.and_then(|before| before.checks).filter(|_| !self.state.is_open())),
            named: self
                .named(workspace)
                .into_iter()
                .chain(before.into_iter().flat_map(|it| it.named.clone()))
                .collect(),
            in_passing: in_passing.map(|(_, number)| number).take(MOST_NAMED).collect(),
            is_into_default_branch: self.is_into_default_branch,
            is_a_runs: before.is_some_and(|it| it.is_a_runs),
        }
    }
}

impl LinkedPullRequest {
    pub fn new(url: String, known: Option<&KnownPullRequest>, ticket: i64) -> Self {
        let closes =
            known.is_some_and(|it| (it.is_into_default_branch || it.is_a_runs) && !it.in_passing.contains(&ticket));
        Self { url, state: known.map(|it| it.state), checks: known.and_then(|it| it.checks), closes }
    }

    pub fn keeps_ticket_open(&self) -> bool {
        self.closes && self.state.is_some_and(PullState::is_open)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_in_a_branch_and_not_in_a_version_or_a_longer_word() {
        let acme = Workspace {
            id: uuid::Uuid::nil().into(),
            slug: "acme".into(),
            name: "Acme".into(),
            key_prefix: "ACME".into(),
        };
        let text =
            "ada/acme-12-fix_acme-13_x [acme-14]. part of acme-15. bump acme-1.2 notacme-3 acme-4b oversee acme-16";
        let found: Vec<_> = keys_in(text, &acme).map(|(before, number)| (number, is_in_passing(before))).collect();
        assert_eq!(found, [(12, false), (13, false), (14, false), (15, true), (16, false)]);
    }

    #[test]
    fn every_link_into_a_pull_request_has_one_address() {
        for url in ["https://Git.example/a/Pull/pull/7", "http://git.example/a/pull/pulls/7/files?w=1#top"] {
            assert_eq!(pull_request_address(url).as_deref(), Some("git.example/a/pull#7"));
        }
        assert_eq!(pull_request_address("https://git.example/a/b/issues/7"), None);
    }
}
