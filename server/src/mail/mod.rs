//! Sends what is in the outbox, one mail at a time. It has a task of its own, so a dead mail server delays nothing else.

mod message;
mod smtp;
pub mod unsubscribe;

use std::time::Duration;

use baton_domain::mail::Bounce;
use baton_workflow::{Baton, ClaimedMail, Result};
use url::Url;

pub use self::smtp::Smtp;
use crate::signing::Signer;

const TICK: Duration = Duration::from_millis(500);

pub struct Mailer {
    pub baton: Baton,
    pub smtp: Smtp,
    pub signer: Signer,
    /// Where people reach the server.
    pub public_url: Url,
}

impl Mailer {
    /// Until it is dropped.
    pub async fn keep_sending(self) {
        loop {
            match self.send_next().await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(cause) => tracing::error!(%cause, "mail is held up"),
            }
            tokio::time::sleep(TICK).await;
        }
    }

    /// False if none was due.
    async fn send_next(&self) -> Result<bool> {
        self.baton.gather_mail().await?;
        let Some(claimed) = self.baton.claim_mail().await? else { return Ok(false) };
        let Some(outcome) = self.send(&claimed).await? else {
            return self.baton.discard_mail(claimed).await.map(|()| true);
        };
        if let Err(Bounce { reason, .. }) = &outcome {
            tracing::warn!(mail = %claimed.entry.id, kind = %claimed.entry.kind, reason, "a mail was not sent");
        }
        self.baton.settle_mail(claimed, outcome).await.map(|()| true)
    }

    /// Nothing if it has nothing left to say.
    async fn send(&self, claimed: &ClaimedMail) -> Result<Option<Result<(), Bounce>>> {
        let Some((to, mail)) = self.baton.compose(claimed).await? else { return Ok(None) };
        let way_out = mail.way_out.map(|way| unsubscribe::path(&self.signer, way, self.baton.now())).transpose()?;
        Ok(Some(match self.message(claimed.entry.id, &to, &mail, way_out) {
            Ok(message) => self.smtp.send(message).await,
            Err(cause) => Err(Bounce { reason: format!("{cause:#}"), is_final: true }),
        }))
    }
}
