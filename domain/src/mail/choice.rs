//! What of their inbox a person is sent by mail, and when.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::inbox::{InboxKind, MORNING};

/// A notice that is read within this time is not mailed.
const UNREAD_FOR: SignedDuration = SignedDuration::from_mins(5);

vocabulary! {
    /// Decisions are mailed at once under all but the last.
    #[derive(Default)]
    pub enum MailChoice("choice of mail") {
        /// Notices that stay unread for five minutes, together.
        #[default]
        Soon = "soon",
        /// Unread notices, each morning.
        Daily = "daily",
        /// No notices.
        Decisions = "decisions",
        Never = "never",
    }
}

impl InboxKind {
    /// When an item that arrives now may first be mailed.
    pub fn mail_time(self, now: Timestamp) -> Timestamp {
        if self.is_decision() { now } else { now + UNREAD_FOR }
    }
}

impl MailChoice {
    pub const fn label(self) -> &'static str {
        match self {
            Self::Soon => "Decisions at once, and notices that stay unread for five minutes",
            Self::Daily => "Decisions at once, and a digest of unread notices each morning",
            Self::Decisions => "Only decisions",
            Self::Never => "Nothing",
        }
    }

    pub fn wants(self, decision: bool) -> bool {
        self <= if decision { Self::Decisions } else { Self::Daily }
    }

    /// When a notice goes that may be mailed from `earliest`.
    pub fn notice_time(self, earliest: Timestamp, zone: &TimeZone) -> Timestamp {
        let today = zone.to_datetime(earliest).date();
        let mornings = [Ok(today), today.tomorrow()].into_iter().flatten().map(|day| day.to_datetime(MORNING));
        let next = mornings.filter_map(|morning| zone.to_timestamp(morning).ok()).find(|&at| at >= earliest);
        next.filter(|_| self == Self::Daily).unwrap_or(earliest)
    }
}

/// How mail stands for one person in one workspace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MailSettings {
    pub address: String,
    /// False if they typed the address themselves and have yet to confirm it. They are then sent nothing else.
    pub confirmed: bool,
    pub choice: MailChoice,
    /// Whether the server sends mail at all.
    pub available: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ChooseMail {
    pub choice: MailChoice,
}

/// Moves the inbox items whose time has come into the outbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GatherMail;
