//! Delivering notices and decisions.

use baton_domain::assignments::{Chain, TimerKind};
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::ids::{PrincipalId, ProjectId, TicketId};
use baton_domain::inbox::{DECISION_PATIENCE, InboxItem, InboxKind};
use baton_domain::members::{Principal, Via};
use uuid::Uuid;

use super::NewInboxItem;
use crate::Result;
use crate::audit::Entry;
use crate::command::Writer;
use crate::secrets::new_id;
use crate::store::Json;

/// What an item is filed under, beside its recipient.
#[derive(Clone, Copy)]
pub(super) struct Filing {
    pub about: Uuid,
    pub ticket: Option<TicketId>,
    /// One that it tells of, and with which it is hidden.
    pub project: Option<ProjectId>,
}

load_fields!(Filing { about, ticket, project });

impl Writer {
    /// Sends a notice about the event just recorded. Nobody is told of what they did themselves.
    pub async fn notify(&mut self, recipient: PrincipalId, news: NewInboxItem) -> Result<()> {
        // An undo gives back what they had, and they were told of that before.
        let is_old =
            self.actor.via == Via::Undo && matches!(news.kind, InboxKind::Assigned | InboxKind::ReviewRequested);
        if is_old || self.actor.id() == Some(recipient) { Ok(()) } else { self.deliver(recipient, news).await }
    }

    /// Puts a decision to the person responsible for the chain, and returns who that is.
    pub async fn ask(&mut self, chain: &Chain, news: NewInboxItem) -> Result<PrincipalId> {
        let person = self.seeing_all().responsible_for(chain).await?;
        self.ask_person(&person, news).await
    }

    pub async fn ask_person(&mut self, person: &Principal, news: NewInboxItem) -> Result<PrincipalId> {
        let place = self.place_of(news.channel.as_ref().map(|channel| channel.id)).await?;
        let person = &self.seeing_all().one_who_sees(person, place, &news.projects).await?;
        if news.kind.replaces_its_like() {
            self.settle(news.about, &[news.kind]).await?;
        }
        let (item, filing) = self.make_item(news);
        self.put_to(person, &item, filing).await.map(|()| person.id)
    }

    pub(super) async fn put_to(&mut self, person: &Principal, item: &InboxItem, filing: Filing) -> Result<()> {
        let again = if item.reminders.is_some() { "Reminder: " } else { "" };
        let asked = Entry::anywhere(EventKind::DecisionRequested, item.channel.as_ref(), &item.subject)
            .under(item.assignment_id)
            .or_project(filing.project)
            .changes([Change::added(Field::Recipient, person), Change::added(Field::Decision, item.kind)])
            .note(Some(format!("{again}{}", item.kind.label())));
        let seq = self.as_baton().record(asked).await?;
        self.trace.tickets.extend(filing.ticket);
        self.start_timers(TimerKind::Decision, [(item.id.into(), self.now + DECISION_PATIENCE)])?;
        self.insert_item(person.id, item, filing, seq).await
    }

    pub async fn deliver_to_each(&mut self, recipients: &[PrincipalId], news: NewInboxItem) -> Result<()> {
        if news.kind.replaces_its_like() && !recipients.is_empty() {
            let ids = self.db.dialect().ids(recipients);
            self.remove_items(sql!("about_id = ? AND kind = ? AND recipient_id IN ?", news.about, news.kind, ids))
                .await?;
        }
        for &recipient in recipients {
            self.deliver(recipient, news.clone()).await?;
        }
        Ok(())
    }

    async fn deliver(&mut self, recipient: PrincipalId, news: NewInboxItem) -> Result<()> {
        let seq = news.seq.unwrap_or(self.counters.head.seq);
        let (item, filing) = self.make_item(news);
        self.insert_item(recipient, &item, filing, seq).await
    }

    fn make_item(&self, news: NewInboxItem) -> (InboxItem, Filing) {
        let item = InboxItem {
            id: new_id(),
            kind: news.kind,
            decision: news.kind.is_decision(),
            subject: news.subject,
            text: news.text,
            from: news.from.unwrap_or_else(|| self.actor.name().to_owned()),
            ticket: news.channel.as_ref().filter(|it| it.ticket_id.is_some()).map(|it| it.name.clone()),
            ticket_title: None,
            channel: news.channel,
            message_id: news.message,
            plan_id: news.plan,
            project_id: news.projects.first().copied().filter(|_| news.kind == InboxKind::ProjectUpdate),
            assignment_id: news.assignment,
            approval_id: news.approval,
            task_id: news.task_id,
            run_id: news.run,
            step: news.step,
            created_at: self.now,
            read: false,
            reminders: None,
            snoozed_until: None,
        };
        (item, Filing { about: news.about, ticket: news.ticket, project: news.projects.first().copied() })
    }

    async fn insert_item(&mut self, recipient: PrincipalId, item: &InboxItem, filing: Filing, seq: i64) -> Result<()> {
        self.trace.tidings.told.extend(filing.ticket.map(|ticket| (recipient, ticket)));
        let row = columns! {
            id: item.id,
            workspace_id: self.workspace,
            recipient_id: recipient,
            seq: seq,
            kind: item.kind,
            decision: item.decision,
            about_id: filing.about,
            ticket_id: filing.ticket,
            channel_id: item.channel.as_ref().map(|channel| channel.id),
            project_id: filing.project,
            read: false,
            mail_at: self.if_mailed(item.kind.mail_time(self.now)),
            record: Json(item),
        };
        self.db.execute(row.insert_into("inbox")).await.map(drop)
    }
}
