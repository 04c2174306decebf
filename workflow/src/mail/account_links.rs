//! A forgotten password, and a new or unconfirmed address. No answer tells whether an address has an account.

use baton_domain::audit::EventKind;
use baton_domain::ids::UserId;
use baton_domain::mail::{BETWEEN_LINKS, MailKind, check_mail_is_set_up};
use baton_domain::members::{Account, Secret, Via, check_password, email_address};
use baton_domain::{Code, Refusal};

use super::NewMail;
use crate::secrets::{issue, sha256};
use crate::store::{Connection, Sql};
use crate::{Baton, Result};

fn spent() -> Refusal {
    Refusal::new(Code::NotFound, "This link has been used or has expired. Ask for a new one.")
}

/// Those that wait in the outbox too, which would otherwise be made afterwards.
pub(crate) async fn end_links(db: &mut Connection, user: UserId) -> Result<()> {
    let unsent = columns! { kind: MailKind::Confirmation, about_id: user }.conditions();
    db.execute(sql!("DELETE FROM mails WHERE due_at IS NOT NULL AND ?", unsent)).await?;
    db.execute(sql!("DELETE FROM account_links WHERE user_id = ?", user)).await.map(drop)
}

impl Baton {
    /// Whether there is such an account is looked up only when the mail is sent.
    pub async fn ask_for_password_reset(&self, email: &str) -> Result<()> {
        let to = &email_address(email)?;
        self.queue_link(NewMail { kind: MailKind::PasswordReset, to, workspace: None, about: None, items: &[] }).await
    }

    /// The account keeps its address until the link is used. To confirm that address, give it again.
    pub async fn ask_for_address(&self, user: UserId, password: &str, email: &str) -> Result<()> {
        let email = email_address(email)?;
        if self.existing_account(user).await?.email != email {
            self.check_own_password(user, password).await?;
        }
        self.queue_link(NewMail::new(MailKind::Confirmation, &email, user)).await
    }

    async fn queue_link(&self, mail: NewMail<'_>) -> Result<()> {
        check_mail_is_set_up(self.sends_mail())?;
        let mut db = self.pools().begin().await?;
        let alike = columns! { address: mail.to, kind: mail.kind }.conditions();
        let mut recent =
            sql!("mails WHERE ? AND (created_at > ? OR due_at IS NOT NULL)", alike, self.now() - BETWEEN_LINKS);
        mail.about.into_iter().for_each(|user| recent.and(sql!("about_id = ?", user)));
        if !db.exists(recent).await? {
            mail.queue(&mut db, self.now()).await?;
        }
        db.commit().await
    }

    /// An address that nobody has confirmed may be a stranger's, and so is no way into its account. Nor is there a way
    /// round an OpenID provider, which may ask for more than a password or have shut the person out.
    pub(super) async fn reset_link(&self, email: &str) -> Result<Option<Secret>> {
        let holder = sql!(
            "SELECT id FROM users WHERE email = ? AND unconfirmed = 0 AND id NOT IN (SELECT user_id FROM identities)",
            email
        );
        let Some(user) = self.pools().read().await?.first(holder).await? else { return Ok(None) };
        self.make_link(MailKind::PasswordReset, user, email).await.map(Some)
    }

    pub(super) async fn make_link(&self, kind: MailKind, user: UserId, address: &str) -> Result<Secret> {
        let ((secret, secret_hash), now) = (issue("link"), self.now());
        let row = columns! {
            secret_hash: secret_hash,
            user_id: user,
            kind: kind,
            address: address,
            session_epoch: sql!("(SELECT session_epoch FROM users WHERE id = ?)", user),
            expires_at: now + kind.link_lifetime(),
        };
        let mut db = self.pools().begin().await?;
        db.execute(sql!("DELETE FROM account_links WHERE expires_at <= ?", now)).await?;
        db.execute(row.insert_into("account_links")).await?;
        db.commit().await.map(|()| secret.reveal())
    }

    fn is_link(&self, kind: MailKind, secret: &str) -> Sql {
        sql!(
            "secret_hash = ? AND kind = ? AND expires_at > ?
             AND session_epoch = (SELECT session_epoch FROM users WHERE id = user_id)",
            sha256(secret),
            kind,
            self.now()
        )
    }

    /// The address that a link was sent to, if it can still be used.
    pub async fn link_address(&self, kind: MailKind, secret: &str) -> Result<String> {
        let query = sql!("SELECT address FROM account_links WHERE ?", self.is_link(kind, secret));
        Ok(self.pools().read().await?.first(query).await?.ok_or_else(spent)?)
    }

    /// Using one link ends all of its account's.
    async fn use_link(&self, db: &mut Connection, kind: MailKind, secret: &str) -> Result<(UserId, String)> {
        let take = sql!("DELETE FROM account_links WHERE ? RETURNING user_id, address", self.is_link(kind, secret));
        let (user, address): (UserId, _) = db.first(take).await?.ok_or_else(spent)?;
        end_links(db, user).await.map(|()| (user, address))
    }

    /// Returns the account in its new epoch, which ends every earlier session.
    pub async fn reset_password_by_link(&self, secret: &str, new: &str) -> Result<Account> {
        check_password(new)?;
        let mut db = self.pools().begin().await?;
        let (user, _) = self.use_link(&mut db, MailKind::PasswordReset, secret).await?;
        db.commit().await?;
        self.set_password(user, new, Via::Page).await
    }

    /// The link alone is not enough, or whoever has a mistyped address could take the account.
    /// Only whoever reads the address's mail learns that another account has it.
    pub async fn confirm_address(&self, signed_in: UserId, secret: &str) -> Result<()> {
        let mut db = self.pools().begin().await?;
        let (user, address) = self.use_link(&mut db, MailKind::Confirmation, secret).await?;
        if user != signed_in {
            return Err(Refusal::forbidden("This link is for another account. Sign in to that one first.").into());
        }
        if db.exists(sql!("users WHERE email = ? AND id <> ?", address, user)).await? {
            return Err(Refusal::new(Code::AlreadyExists, format!("{address} belongs to another account.")).into());
        }
        let (before, was_unconfirmed): (String, bool) =
            db.one(sql!("SELECT email, unconfirmed FROM users WHERE id = ?", user)).await?;
        db.execute(sql!("UPDATE users SET email = ?, unconfirmed = 0 WHERE id = ?", address, user)).await?;
        if before != address && !was_unconfirmed {
            NewMail::new(MailKind::AddressChanged, &before, user).queue(&mut db, self.now()).await?;
        }
        db.commit().await?;
        if before == address { Ok(()) } else { self.record_for_account(user, EventKind::EmailChanged, Via::Page).await }
    }
}
