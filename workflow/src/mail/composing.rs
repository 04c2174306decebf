//! Writes a mail at the moment of sending, from what its reader may see then.

use baton_domain::mail::{Mail, MailKind};
use baton_domain::members::Via;

use super::ClaimedMail;
use crate::{Baton, Result};

impl Baton {
    /// With the address that it goes to. Nothing if all that it was about is settled, read, hidden or no longer wanted.
    pub async fn compose(&self, claimed: &ClaimedMail) -> Result<Option<(String, Mail)>> {
        let (kind, to) = (claimed.entry.kind, &claimed.entry.to);
        let mail = match (kind, claimed.about) {
            (MailKind::Decision | MailKind::Notices | MailKind::Test, _) => {
                return self.compose_for_member(claimed).await;
            }
            (MailKind::Invitation, Some(invitation)) => self
                .invitation_to_mail(invitation.into())
                .await?
                .map(|(preview, secret)| Mail::invitation(&preview, &secret)),
            (MailKind::PasswordReset, _) => self.reset_link(to).await?.as_ref().map(Mail::password_reset),
            (MailKind::Confirmation, Some(user)) => {
                Some(Mail::confirmation(&self.make_link(kind, user.into(), to).await?))
            }
            (MailKind::AddressChanged, _) => Some(Mail::address_changed()),
            (MailKind::Invitation | MailKind::Confirmation, None) => None,
        };
        Ok(mail.map(|mail| (to.clone(), mail)))
    }

    async fn compose_for_member(
        &self,
        ClaimedMail { entry, about, items }: &ClaimedMail,
    ) -> Result<Option<(String, Mail)>> {
        let Some(person) = about.map(Into::into) else { return Ok(None) };
        let Some(actor) = self.actor_for_person(person, Via::Timer).await? else { return Ok(None) };
        let settings = self.mail_settings(&actor).await?;
        if entry.kind == MailKind::Test {
            return Ok(Some((settings.address, Mail::test(&actor.workspace))));
        }
        let mut reader = self.reader(&actor).await?;
        let (ids, is_awake) = (reader.db.dialect().ids(items), reader.is_awake());
        let still = sql!("i.id IN ? AND ? AND (i.decision = 1 OR i.read = 0) ORDER BY i.seq, i.id", ids, is_awake);
        let items = reader.own_items(still).await?.into_iter().map(|(_, item)| item);
        let items: Vec<_> = items.filter(|item| settings.choice.wants(item.decision)).collect();
        Ok(Mail::of_items(&items, &actor.workspace, person).map(|mail| (settings.address, mail)))
    }
}
