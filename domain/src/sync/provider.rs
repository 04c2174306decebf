//! The kinds of tracker, and what each can express.

use crate::{audit::Field, tickets::Status};

vocabulary! {
    pub enum Provider("provider") {
        GitHub = "github",
        Gitea = "gitea" | "forgejo",
        Linear = "linear",
    }
}

impl Provider {
    pub const fn label(self) -> &'static str {
        match self {
            Self::GitHub => "GitHub",
            Self::Gitea => "Gitea",
            Self::Linear => "Linear",
        }
    }

    /// The address of its makers' own service.
    pub const fn usual_url(self) -> Option<&'static str> {
        match self {
            Self::GitHub => Some("https://api.github.com"),
            Self::Gitea => None,
            Self::Linear => Some("https://api.linear.app"),
        }
    }

    /// The mirror fields that it has. The others stay local.
    pub const fn fields(self) -> &'static [Field] {
        use Field::*;
        match self {
            Self::GitHub => &[Title, Description, Status, Labels],
            Self::Gitea => &[Title, Description, Status, Labels, DueDate],
            Self::Linear => &[Title, Description, Status, Labels, DueDate, Priority],
        }
    }

    /// The status that stands for all those which it files under the same state. Failed work is still to be done.
    pub const fn state_of(self, status: Status) -> Status {
        use Status::*;
        match (self, status) {
            (Self::Gitea, Cancelled) | (_, Done) => Done,
            (_, Cancelled) => Cancelled,
            (Self::Linear, Backlog | Open) => status,
            (Self::Linear, InProgress | Blocked | InReview | Failed) => InProgress,
            (Self::GitHub | Self::Gitea, _) => Open,
        }
    }

    /// The length of the longest label that it takes, where that is known.
    pub const fn label_chars(self) -> Option<usize> {
        match self {
            Self::GitHub => Some(50),
            Self::Gitea | Self::Linear => None,
        }
    }

    /// Whether a team can have several states of one kind, such as In Progress and In Review.
    pub const fn has_finer_states(self) -> bool {
        matches!(self, Self::Linear)
    }
}
