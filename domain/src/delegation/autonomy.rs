//! How much an agent may do without asking.

use serde::{Deserialize, Serialize};

use crate::{
    Code, Command, Refusal,
    ids::{ChannelRef, PrincipalRef},
    members::Principal,
};

vocabulary! {
    /// In rising order of freedom.
    #[derive(Default)]
    pub enum Autonomy("level of autonomy") {
        /// Reads, posts messages, and reports on its own assignments.
        ObserveOnly = "observe_only",
        /// Any other change waits for its responsible person.
        ActWithApproval = "act_with_approval",
        #[default]
        ActFreely = "act_freely",
    }
}

impl Autonomy {
    pub const fn label(self) -> &'static str {
        match self {
            Self::ObserveOnly => "Observe only",
            Self::ActWithApproval => "Act with approval",
            Self::ActFreely => "Act freely",
        }
    }

    /// Whether a change by an agent at this level must wait for approval.
    pub fn needs_approval(self, agent: &str) -> Result<bool, Refusal> {
        if self == Self::ObserveOnly {
            let detail = format!(
                "{agent} is `observe_only` here: it may read, post messages and report on its own assignments. \
                 Describe the change in a message for a person to make."
            );
            return Err(Refusal::new(Code::ObserveOnly, detail));
        }
        Ok(self == Self::ActWithApproval)
    }
}

impl Command {
    /// Whether an agent may do this at any level. A message that is a command counts as the command that it names.
    pub const fn is_report(&self) -> bool {
        use Command::*;
        matches!(
            self,
            PostMessage(_)
                | PostComment(_)
                | EditMessage(_)
                | AnnounceArtifact(_)
                | PublishArtifact(_)
                | Acknowledge(_)
                | IssueRunToken(_)
                | ReportProgress(_)
                | ReportUsage(_)
                | Complete(_)
                | Escalate(_)
                | TakeFollowUps(_)
                | AppendTranscript(_)
                | AskPermission(_)
                | ReportCheck(_)
                | ReportDiff(_)
                | ReportBranch(_)
                | ReportMerge(_)
                | AcknowledgeHandoff(_)
                | DeclineHandoff(_)
                | SubmitReceipt(_)
                | MarkRead(_)
                | Dismiss(_)
                | Snooze(_)
                | Follow(_)
        )
    }
}

/// A channel's own level for an agent. The channels of tickets that came from there inherit it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChannelAutonomy {
    pub agent: Principal,
    pub autonomy: Autonomy,
}

/// Sets a channel's level for an agent or, with none, goes back to the agent's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetChannelAutonomy {
    pub channel: ChannelRef,
    pub agent: PrincipalRef,
    pub autonomy: Option<Autonomy>,
}
