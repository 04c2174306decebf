//! What a command has done that followers hear of. They are told at its end, unless it has told them otherwise.

use std::collections::BTreeSet;

use baton_domain::channels::{ChannelTag, Message};
use baton_domain::ids::{AssignmentId, PrincipalId, TicketId};
use baton_domain::inbox::InboxKind;
use baton_domain::links::{Link, LinkType};
use baton_domain::members::PrincipalKind;
use baton_domain::tickets::{Readiness, Status, Ticket};

use crate::Result;
use crate::command::Writer;
use crate::inbox::NewInboxItem;
use crate::tickets::{Grounds, is_blocked};

#[derive(Default)]
pub(crate) struct Tidings {
    notices: Vec<Notice>,
    /// The tickets that block no longer.
    cleared: BTreeSet<TicketId>,
    /// The tickets that have lost a link to a blocker.
    unlinked: BTreeSet<TicketId>,
    /// Who has had an item of their own about which ticket.
    pub told: BTreeSet<(PrincipalId, TicketId)>,
}

struct Notice {
    ticket: TicketId,
    item: NewInboxItem,
    by: Option<PrincipalId>,
    /// The run that it is a step or the result of. Whoever gave that hears of its outcome instead.
    run: Option<AssignmentId>,
}

fn blocks(status: Status) -> bool {
    !Readiness::CLEARED.contains(&status)
}

impl Writer {
    pub(super) fn note_for_followers(&mut self, ticket: TicketId, item: NewInboxItem, run: Option<AssignmentId>) {
        if self.actor.makes_news() {
            let notice = Notice {
                ticket,
                item: item.caused_by(self.actor.name(), self.counters.head.seq),
                by: self.actor.id(),
                run,
            };
            self.trace.tidings.notices.push(notice);
        }
    }

    pub fn note_comment(&mut self, channel: &ChannelTag, message: &Message) {
        if let Some(ticket) = channel.ticket_id {
            let item = NewInboxItem::on_message(InboxKind::Comment, channel, message);
            self.note_for_followers(ticket, item, message.assignment_id);
        }
    }

    pub fn note_move(&mut self, before: &Ticket, after: &Ticket, grounds: &Grounds) {
        if before.status == after.status {
            return;
        }
        let text = format!("Moved to {}. {}", after.status.label(), grounds.reason.as_deref().unwrap_or_default());
        let item = NewInboxItem::on_ticket(InboxKind::StatusChanged, after, text.trim_end());
        self.trace.tidings.notices.retain(|it| it.ticket != after.id || it.item.kind != item.kind);
        self.note_for_followers(after.id, item, grounds.assignment);
        if !blocks(after.status) {
            self.note_gone(before);
        }
    }

    /// The ticket, which was like this, is cleared or deleted.
    pub fn note_gone(&mut self, ticket: &Ticket) {
        self.trace.tidings.cleared.extend(blocks(ticket.status).then_some(ticket.id));
    }

    pub fn note_unlinked(&mut self, Link { kind, source, target }: Link<'_>) {
        self.trace.tidings.unlinked.extend((kind == LinkType::Blocks && blocks(source.status)).then_some(target.id));
    }

    /// Tells the people whom a description names and did not before. An agent hears nothing, as of an edited message.
    pub async fn tell_newly_described(&mut self, before: Option<&Ticket>, after: &Ticket) -> Result<()> {
        let earlier = before.map_or("", |before| &before.description);
        if earlier == after.description || self.actor.is_system() || !self.actor.makes_news() {
            return Ok(());
        }
        let (known, mut named) = (self.mentioned(earlier).await?, self.mentioned(&after.description).await?);
        named.retain(|it| it.kind == PrincipalKind::Human && !known.contains(it));
        for person in &named {
            self.notify(person.id, NewInboxItem::on_ticket(InboxKind::Mention, after, &after.description)).await?;
        }
        self.follow_for(after.id, named).await
    }

    pub async fn tell_followers(&mut self) -> Result<()> {
        self.note_unblocked().await?;
        let Tidings { notices, told, .. } = std::mem::take(&mut self.trace.tidings);
        for Notice { ticket, item, by, run } in notices {
            let mut followers = self.followers_of(ticket).await?;
            followers.retain(|&it| ![by, self.actor.id()].contains(&Some(it)) && !told.contains(&(it, ticket)));
            if let Some(run) = run.filter(|_| !followers.is_empty()) {
                let giver = self.assignment(run).await?.chain.started_by;
                followers.retain(|&it| giver.as_ref().is_none_or(|giver| giver.id != it));
            }
            self.deliver_to_each(&followers, item).await?;
        }
        Ok(())
    }

    async fn note_unblocked(&mut self) -> Result<()> {
        let Tidings { cleared, unlinked, .. } = &self.trace.tidings;
        if cleared.is_empty() && unlinked.is_empty() || !self.actor.makes_news() {
            return Ok(());
        }
        let [cleared, unlinked] = [cleared, unlinked].map(|ids| self.db.dialect().ids(&Vec::from_iter(ids)));
        let freed = sql!(
            "SELECT t.id FROM (
                 SELECT target_id AS id FROM ? it CROSS JOIN @links WHERE source_id = column1 AND type = ?
                 UNION SELECT column1 FROM ? it
             ) freed CROSS JOIN @tickets t WHERE t.id = freed.id AND t.deleted_at IS NULL AND t.status NOT IN ? AND NOT ?",
            cleared,
            LinkType::Blocks,
            unlinked,
            Status::TERMINAL.as_slice(),
            is_blocked()
        );
        let freed = self.db.all(freed).await?;
        for ticket in self.tickets_with(&freed).await? {
            let item = NewInboxItem::on_ticket(InboxKind::Unblocked, &ticket, "Its last blocker is cleared.");
            self.note_for_followers(ticket.id, item, None);
        }
        Ok(())
    }
}
