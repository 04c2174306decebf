//! An unfinished ticket with a due date has a timer, until its followers have heard that the date is past.

use baton_domain::assignments::TimerKind;
use baton_domain::following::{due_news, first_look_at};
use baton_domain::ids::TicketId;
use baton_domain::inbox::InboxKind;
use baton_domain::tickets::Ticket;
use jiff::civil::Date;

use crate::Result;
use crate::command::Writer;
use crate::inbox::NewInboxItem;

fn awaited_date(ticket: &Ticket) -> Option<Date> {
    ticket.due_date.filter(|_| !ticket.status.is_terminal())
}

impl Writer {
    pub fn watch_due_dates(&mut self, new: &[&Ticket]) -> Result<()> {
        let now = self.now;
        let first_look = |ticket: &&Ticket| Some((ticket.id.into(), first_look_at(awaited_date(ticket)?, now)?));
        self.start_timers(TimerKind::DueDate, new.iter().filter_map(first_look))
    }

    pub async fn keep_due_date_watched(&mut self, before: &Ticket, after: &Ticket) -> Result<()> {
        let due = awaited_date(after);
        if due == awaited_date(before) {
            return Ok(());
        }
        self.settle_on_ticket(after.id, &InboxKind::OF_DUE_DATES).await?;
        self.set_timer(TimerKind::DueDate, after.id, due.and_then(|due| first_look_at(due, self.now))).await
    }

    /// One in the trash keeps its timer, for the case that it is restored in time.
    pub async fn remind_of_due_date(&mut self, id: TicketId) -> Result<()> {
        let ticket = self.ticket_even_in_trash(&id.into()).await?;
        let Some(due) = awaited_date(&ticket) else { return Ok(()) };
        let (news, next) = due_news(due, &self.time_zone(None).await?, self.now);
        if let Some((kind, text)) = news.filter(|_| ticket.deleted_at.is_none()) {
            self.settle_on_ticket(id, &InboxKind::OF_DUE_DATES).await?;
            self.note_for_followers(id, NewInboxItem::on_ticket(kind, &ticket, &text), None);
        }
        self.set_timer(TimerKind::DueDate, id, next).await
    }
}
