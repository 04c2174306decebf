//! Mail, up to the point where it is handed to a mail server.

mod account_links;
mod composing;
mod gathering;
mod outbox;

use std::sync::atomic::Ordering::Relaxed;

use baton_domain::Refusal;
use baton_domain::ids::PrincipalId;
use baton_domain::mail::{ChooseMail, MailChoice, MailSettings};
use baton_domain::members::{Actor, Via};
use jiff::Timestamp;

pub(crate) use self::account_links::end_links;
pub use self::outbox::ClaimedMail;
pub(crate) use self::outbox::NewMail;
use crate::command::{Handle, Reader, Writer};
use crate::{Baton, Result};

impl Baton {
    /// Until this is called nothing is put in the outbox, so that no old mail goes out on the day when it is.
    pub fn turn_mail_on(&self) {
        self.0.sends_mail.store(true, Relaxed);
    }

    pub fn sends_mail(&self) -> bool {
        self.0.sends_mail.load(Relaxed)
    }

    pub async fn mail_settings(&self, actor: &Actor) -> Result<MailSettings> {
        let own = self.reader(actor).await?.mail_settings_of(actor.id()).await?;
        let own = own.ok_or_else(|| Refusal::not_found("address of", actor.name()))?;
        Ok(MailSettings { available: self.sends_mail(), ..own })
    }

    /// On the word of a link in a mail to them, which can only lessen what they get. Gives their workspace's name.
    pub async fn unsubscribe(&self, person: PrincipalId, at_most: MailChoice) -> Result<String> {
        let actor =
            self.actor_for_person(person, Via::Page).await?.ok_or_else(|| Refusal::not_found("member", person))?;
        let choice = self.mail_settings(&actor).await?.choice.max(at_most);
        self.execute(&actor, ChooseMail { choice }).await.map(|()| actor.workspace.name)
    }
}

impl Reader {
    /// Nothing for an agent, or for someone who has left.
    async fn mail_settings_of(&mut self, principal: Option<PrincipalId>) -> Result<Option<MailSettings>> {
        let query = sql!(
            "SELECT u.email, u.unconfirmed, p.mail_choice FROM @principals p JOIN users u ON u.id = p.user_id
             WHERE p.id = ? AND p.removed_at IS NULL",
            principal
        );
        let settings = |(address, unconfirmed, choice): (_, bool, _)| MailSettings {
            address,
            confirmed: !unconfirmed,
            choice,
            available: true,
        };
        Ok(self.db.first(query).await?.map(settings))
    }
}

impl Writer {
    /// For an inbox item's `mail_at`.
    pub fn if_mailed(&self, at: Timestamp) -> Option<Timestamp> {
        self.baton.sends_mail().then_some(at)
    }
}

impl Handle for ChooseMail {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let update = sql!("UPDATE principals SET mail_choice = ? WHERE id = ?", self.choice, writer.actor.id());
        writer.db.execute(update).await.map(drop)
    }
}
