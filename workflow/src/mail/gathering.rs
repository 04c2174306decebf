//! Puts inbox items into mails: each decision into one of its own, and a person's unread notices together.

use baton_domain::ids::{InboxItemId, PrincipalId};
use baton_domain::mail::{GatherMail, MailKind, MailSettings};
use baton_domain::members::{Actor, Via};
use futures::future::join_all;
use jiff::Timestamp;

use super::NewMail;
use crate::command::{Handle, Writer};
use crate::members::WORKSPACE;
use crate::store::Sql;
use crate::{Baton, Result};

/// So much is done under the lock. The rest is due at the next look.
const PEOPLE_AT_ONCE: usize = 50;
const DECISIONS_AT_ONCE: usize = 50;

impl Baton {
    pub async fn gather_mail(&self) -> Result<()> {
        let due = sql!(
            "SELECT {WORKSPACE} FROM workspaces w WHERE w.id IN (SELECT workspace_id FROM inbox WHERE mail_at <= ?)",
            self.now()
        );
        let due = self.pools().read().await?.all(due).await?;
        let gather = async |workspace| self.execute(&Actor::system(workspace, Via::Timer), GatherMail).await;
        join_all(due.into_iter().map(gather)).await.into_iter().collect()
    }
}

impl Handle for GatherMail {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let due = sql!(
            "SELECT recipient_id, decision, MIN(mail_at) FROM @inbox[by_mail_time] WHERE mail_at <= ?
             GROUP BY recipient_id, decision LIMIT ?",
            writer.now,
            PEOPLE_AT_ONCE
        );
        for (person, decision, earliest) in writer.db.all::<(PrincipalId, bool, Timestamp)>(due).await? {
            let theirs = columns! { workspace_id: writer.workspace, recipient_id: person, decision: decision };
            let unmailed = sql!("? AND mail_at IS NOT NULL AND ?", theirs.conditions(), writer.is_awake());
            match writer.mail_settings_of(Some(person)).await?.filter(|it| it.confirmed && it.choice.wants(decision)) {
                Some(settings) if decision => writer.mail_decisions(person, &settings, unmailed).await?,
                Some(settings) => writer.mail_notices(person, &settings, unmailed, earliest).await?,
                None => writer.set_mail_time(unmailed, None).await?,
            }
        }
        Ok(())
    }
}

impl Writer {
    async fn mail_decisions(&mut self, person: PrincipalId, settings: &MailSettings, unmailed: Sql) -> Result<()> {
        let oldest = sql!("SELECT id FROM @inbox WHERE ? ORDER BY seq LIMIT ?", unmailed, DECISIONS_AT_ONCE);
        let items: Vec<InboxItemId> = self.db.all(oldest).await?;
        for items in items.chunks(1) {
            self.queue_mail(NewMail { items, ..NewMail::new(MailKind::Decision, &settings.address, person) }).await?;
        }
        self.set_mail_time(sql!("id IN ?", items.as_slice()), None).await
    }

    async fn mail_notices(
        &mut self,
        person: PrincipalId,
        settings: &MailSettings,
        unmailed: Sql,
        earliest: Timestamp,
    ) -> Result<()> {
        let at = settings.choice.notice_time(earliest, &self.time_zone(None).await?);
        if at > self.now {
            return self.set_mail_time(sql!("? AND mail_at < ?", unmailed, at), Some(at)).await;
        }
        let unread = sql!("SELECT id, mail_at FROM @inbox WHERE ? AND read = 0", unmailed);
        let unread: Vec<(InboxItemId, Timestamp)> = self.db.all(unread).await?;
        // If all that were due have been read, the later ones still get their few minutes.
        if unread.iter().all(|&(_, at)| at > self.now) {
            return self.set_mail_time(sql!("? AND read = 1", unmailed), None).await;
        }
        let items = &Vec::from_iter(unread.into_iter().map(|(id, _)| id));
        self.queue_mail(NewMail { items, ..NewMail::new(MailKind::Notices, &settings.address, person) }).await?;
        self.set_mail_time(unmailed, None).await
    }

    async fn set_mail_time(&mut self, items: Sql, at: Option<Timestamp>) -> Result<()> {
        self.db.execute(sql!("UPDATE inbox SET mail_at = ? WHERE ?", at, items)).await.map(drop)
    }
}
