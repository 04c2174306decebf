//! The outbox holds whom a mail is for and what it is about. Its words, and any secret, are made when it is sent.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::ids::MailId;
use crate::{Refusal, limits};

/// How long a node has a mail to itself. It is well over the time that sending may take.
pub const MAIL_CLAIM: SignedDuration = SignedDuration::from_mins(2);
pub const MAILS_KEPT: SignedDuration = SignedDuration::from_hours(24 * 7);
/// An address gets one mail with a link of one kind in this time, however often someone asks.
pub const BETWEEN_LINKS: SignedDuration = SignedDuration::from_mins(2);
const FIRST_RETRY: SignedDuration = SignedDuration::from_secs(5);
const LONGEST_RETRY: SignedDuration = SignedDuration::from_mins(10);
const TRIED_FOR: SignedDuration = SignedDuration::from_hours(72);

vocabulary! {
    pub enum MailKind("kind of mail") {
        Decision = "decision",
        Notices = "notices",
        Invitation = "invitation",
        Test = "test",
        PasswordReset = "password_reset",
        /// To an address that is to be an account's, or is and has yet to be confirmed.
        Confirmation = "confirmation",
        /// To the address that an account had before.
        AddressChanged = "address_changed",
    }
}

impl MailKind {
    pub const fn label(self) -> &'static str {
        match self {
            Self::Decision => "Decision",
            Self::Notices => "Notices",
            Self::Invitation => "Invitation",
            Self::Test => "Test",
            Self::PasswordReset => "Password",
            Self::Confirmation | Self::AddressChanged => "Address",
        }
    }

    /// How long a link to an account lasts.
    pub const fn link_lifetime(self) -> SignedDuration {
        SignedDuration::from_hours(if matches!(self, Self::PasswordReset) { 1 } else { 24 })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct OutboxEntry {
    pub id: MailId,
    pub kind: MailKind,
    pub to: String,
    pub created_at: Timestamp,
    pub tries: i64,
    /// Null once it is sent or given up.
    pub next_try_at: Option<Timestamp>,
    /// When the mail server took it.
    pub sent_at: Option<Timestamp>,
    /// Why the last try failed.
    pub error: Option<String>,
}

/// Why a try has failed.
pub struct Bounce {
    pub reason: String,
    /// Whether the mail itself was refused, so that trying again would not help.
    pub is_final: bool,
}

impl OutboxEntry {
    pub fn settle(&mut self, outcome: Result<(), Bounce>, now: Timestamp) {
        self.tries += 1;
        let pause = (FIRST_RETRY * (1 << (self.tries - 1).min(10))).min(LONGEST_RETRY);
        (self.sent_at, self.next_try_at, self.error) = match outcome {
            Ok(()) => (Some(now), None, None),
            Err(Bounce { reason, is_final }) => {
                let is_over = is_final || self.kind == MailKind::Test || now > self.created_at + TRIED_FOR;
                (None, (!is_over).then(|| now + pause), Some(limits::clipped(&reason, limits::TITLE_CHARS)))
            }
        };
    }
}

/// Sends the caller a mail, which is tried once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SendTestMail {}

pub fn check_mail_is_set_up(is_set_up: bool) -> Result<(), Refusal> {
    let detail = "This server sends no mail. Whoever runs it can turn that on with --smtp-url and --mail-from.";
    if is_set_up { Ok(()) } else { Err(Refusal::invalid(detail)) }
}
