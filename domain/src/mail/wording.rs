//! What each mail says. All of it is plain text, which whoever lays it out must escape.

use super::MailChoice;
use crate::ids::{PrincipalId, TicketId};
use crate::inbox::InboxItem;
use crate::limits;
use crate::members::{InvitationPreview, Secret, Workspace};

/// The rest are counted.
const MOST_TICKETS: usize = 20;
const MOST_OF_A_TICKET: usize = 10;
const SUBJECT_CHARS: usize = 150;

/// It can hold a secret, so it is not `Debug`.
#[derive(Clone, Default)]
pub struct Mail {
    pub subject: String,
    /// The ticket whose other mails it goes with.
    pub thread: Option<TicketId>,
    pub opening: String,
    pub sections: Vec<Section>,
    pub button: Option<Link>,
    pub closing: String,
    /// Its reader, and the choice under which they would not have got it.
    pub way_out: Option<(PrincipalId, MailChoice)>,
}

#[derive(Clone)]
pub struct Link {
    pub text: String,
    /// On this server, from its root.
    pub path: String,
}

/// What has happened on one ticket, or in one channel.
#[derive(Clone)]
pub struct Section {
    pub heading: Link,
    /// Each a line of Baton's, and Markdown that someone wrote.
    pub items: Vec<(String, String)>,
}

fn link(text: &str, path: String) -> Option<Link> {
    Some(Link { text: text.into(), path })
}

fn heading(item: &InboxItem) -> String {
    item.ticket.as_ref().map_or_else(|| item.title().to_owned(), |key| format!("{key} {}", item.title()))
}

impl Mail {
    /// One decision, or notices from oldest to newest. Nothing if there is neither.
    pub fn of_items(items: &[InboxItem], workspace: &Workspace, reader: PrincipalId) -> Option<Self> {
        let (first, page) = (items.first()?, |page: &str| format!("/w/{}/{page}", workspace.slug));
        let mut groups = Vec::<Vec<&InboxItem>>::new();
        for item in items {
            match groups.iter_mut().find(|group| item.channel.is_some() && group[0].channel == item.channel) {
                Some(group) => group.push(item),
                None => groups.push(vec![item]),
            }
        }
        let section = |group: &Vec<&InboxItem>| {
            let line = |item: &&InboxItem| (format!("{} · {}", item.kind.label(), item.from), item.text.clone());
            Section {
                heading: Link { text: heading(group[0]), path: page(&group[0].page()) },
                items: group.iter().take(MOST_OF_A_TICKET).map(line).collect(),
            }
        };
        let sections: Vec<_> = groups.iter().take(MOST_TICKETS).map(section).collect();
        let left_out = items.len() - sections.iter().map(|section| section.items.len()).sum::<usize>();
        let is_about_one = groups.len() == 1;
        let about = if is_about_one { heading(first) } else { format!("{} unread notices", items.len()) };
        let opening = match (first.decision, first.reminders) {
            (true, None) => "This waits for your decision.".into(),
            (true, Some(1)) => "This has waited a day for your decision.".into(),
            (true, Some(_)) => "This has waited two days for someone else, so it comes to you too.".into(),
            (false, _) if left_out > 0 => format!("These are unread in your Inbox, and so are {left_out} more."),
            (false, _) => "This is unread in your Inbox.".into(),
        };
        Some(Self {
            subject: limits::clipped(&format!("[{}] {about}", workspace.name), SUBJECT_CHARS),
            thread: first.channel.as_ref().and_then(|channel| channel.ticket_id).filter(|_| is_about_one),
            opening,
            sections,
            button: link(if first.decision { "Decide in your Inbox" } else { "Open your Inbox" }, page("inbox")),
            closing: format!("You get this as a member of {}. Replies to it are not read.", workspace.name),
            way_out: Some((reader, if first.decision { MailChoice::Never } else { MailChoice::Decisions })),
        })
    }

    pub fn invitation(InvitationPreview { workspace, invitation }: &InvitationPreview, secret: &Secret) -> Self {
        let (by, name, until) = (&invitation.invited_by, &workspace.name, invitation.expires_at.strftime("%B %-d"));
        Self {
            subject: format!("{by} invited you to {name} on Baton"),
            opening: format!("{by} invited you to the workspace {name}, as {}.", invitation.role),
            button: link("Join the workspace", format!("/invite?token={}", secret.0)),
            closing: format!("The link works once, until {until}. If you did not expect it, ignore it."),
            ..Self::default()
        }
    }

    pub fn test(workspace: &Workspace) -> Self {
        Self {
            subject: format!("[{}] A test from Baton", workspace.name),
            opening: "Baton's mail reaches you.".into(),
            button: link("Open Settings", format!("/w/{}/settings/mail", workspace.slug)),
            closing: "If that link does not lead to your server, set its --public-url.".into(),
            ..Self::default()
        }
    }

    pub fn password_reset(secret: &Secret) -> Self {
        Self {
            subject: "Choose a new password for Baton".into(),
            opening: "Someone asked for a new password for your account.".into(),
            button: link("Choose a new password", format!("/reset-password?token={}", secret.0)),
            closing: "The link works once, for an hour. If you did not ask, ignore it: your password stays.".into(),
            ..Self::default()
        }
    }

    pub fn confirmation(secret: &Secret) -> Self {
        Self {
            subject: "Confirm your address for Baton".into(),
            opening: "Someone gave this address for their account on Baton.".into(),
            button: link("Confirm this address", format!("/confirm-address?token={}", secret.0)),
            closing: "The link works once, for a day. If that was not you, ignore it.".into(),
            ..Self::default()
        }
    }

    pub fn address_changed() -> Self {
        Self {
            subject: "Your address for Baton has changed".into(),
            opening: "Your account on Baton has another address now, and this one no longer signs in.".into(),
            closing: "If you did not change it, tell whoever runs your server at once.".into(),
            ..Self::default()
        }
    }
}
