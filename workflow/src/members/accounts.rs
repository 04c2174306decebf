//! Accounts and their passwords. An account spans workspaces, so no workspace's lock guards it.

use baton_domain::{
    Code, Refusal,
    audit::EventKind,
    ids::UserId,
    members::{Account, Actor, NewAccount, Via, check_password},
};
use jiff::Timestamp;

use crate::{
    Baton, Result,
    audit::Entry,
    secrets::{hash_password, new_id, password_matches},
    store::Connection,
};

const ACCOUNT: &str = "id, email, name, session_epoch";

load_fields!(Account { id, email, name, session_epoch });

/// An account that is ready to store. The slow hashing is done before any transaction begins.
pub(super) struct Registration {
    pub account: Account,
    password_hash: String,
}

impl Registration {
    pub async fn new(new: &NewAccount) -> Result<Self> {
        Ok(Self { account: new.build(new_id())?, password_hash: hash_password(&new.password).await? })
    }

    pub async fn store(self, db: &mut Connection, now: Timestamp) -> Result<Account> {
        let Self { account, password_hash } = self;
        let row = columns! {
            id: account.id,
            email: account.email,
            name: account.name,
            password_hash: password_hash,
            session_epoch: account.session_epoch,
            created_at: now,
        };
        let insert = sql!("? ON CONFLICT (email) DO NOTHING", row.insert_into("users"));
        if db.execute(insert).await? == 0 {
            let detail = format!("{} already has an account. Sign in with it first.", account.email);
            return Err(Refusal::new(Code::AlreadyExists, detail).into());
        }
        Ok(account)
    }
}

impl Baton {
    /// Whether the server has yet to get its first account.
    pub async fn is_empty(&self) -> Result<bool> {
        Ok(!self.pools().read().await?.exists(sql!("users")).await?)
    }

    pub async fn account(&self, user: UserId) -> Result<Option<Account>> {
        let query = sql!("SELECT {ACCOUNT} FROM users WHERE id = ?", user);
        self.pools().read().await?.first(query).await
    }

    /// Takes as long, and answers the same, for an unknown address as for a wrong password.
    pub async fn verify_password(&self, email: &str, password: &str) -> Result<Account> {
        match self.credentials(email).await? {
            Some((account, hash)) if password_matches(password, &hash).await? => return Ok(account),
            Some(_) => {}
            None => drop(hash_password(password).await?),
        }
        Err(Refusal::new(Code::Unauthenticated, "The e-mail address or the password is wrong.").into())
    }

    /// Returns the account in its new epoch, which ends every earlier session.
    pub async fn change_password(&self, user: UserId, current: &str, new: &str) -> Result<Account> {
        self.check_own_password(user, current).await?;
        self.set_password(user, new, Via::Page).await
    }

    pub(crate) async fn check_own_password(&self, user: UserId, password: &str) -> Result<()> {
        match self.credentials(&self.existing_account(user).await?.email).await? {
            Some((_, hash)) if password_matches(password, &hash).await? => Ok(()),
            _ => Err(Refusal::forbidden("The current password is wrong.").into()),
        }
    }

    /// The operator's way to replace a lost password.
    pub async fn reset_password(&self, email: &str, new: &str) -> Result<Account> {
        let (account, _) = self.credentials(email).await?.ok_or_else(|| Refusal::not_found("account", email))?;
        self.set_password(account.id, new, Via::CommandLine).await
    }

    pub(crate) async fn existing_account(&self, user: UserId) -> Result<Account> {
        Ok(self.account(user).await?.ok_or_else(|| Refusal::not_found("account", user))?)
    }

    pub(super) async fn credentials(&self, email: &str) -> Result<Option<(Account, String)>> {
        let query = sql!("SELECT {ACCOUNT}, password_hash FROM users WHERE email = ?", email.trim().to_lowercase());
        self.pools().read().await?.first(query).await
    }

    pub(crate) async fn set_password(&self, user: UserId, password: &str, via: Via) -> Result<Account> {
        check_password(password)?;
        let hash = hash_password(password).await?;
        let update = sql!(
            "UPDATE users SET password_hash = ?, session_epoch = session_epoch + 1 WHERE id = ? RETURNING {ACCOUNT}",
            hash,
            user
        );
        let mut db = self.pools().begin().await?;
        let account: Account = db.one(update).await?;
        crate::mail::end_links(&mut db, user).await?;
        db.commit().await?;
        self.record_for_account(user, EventKind::PasswordChanged, via).await.map(|()| account)
    }

    /// Records a change to the account in each of its workspaces.
    pub(crate) async fn record_for_account(&self, user: UserId, kind: EventKind, via: Via) -> Result<()> {
        let account = self.existing_account(user).await?;
        for workspace in self.workspaces_of(user).await? {
            let actor = match via {
                Via::CommandLine => Actor::system(workspace, via),
                _ => self.actor_for_user(user, &workspace.slug, via).await?,
            };
            let mut writer = self.writer(&actor).await?;
            writer.record(Entry::new(kind, &account.name)).await?;
            writer.commit().await?;
        }
        Ok(())
    }
}
