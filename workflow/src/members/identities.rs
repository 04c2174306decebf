//! Signing in as someone whom a provider vouches for. The provider says who; only an invitation lets them in.

use baton_domain::{
    Refusal,
    ids::UserId,
    members::{Account, Identity, Joiner, Workspace},
};
use futures::future::OptionFuture;

use crate::{Baton, Result, random_secret};

/// What comes of a provider's word.
#[derive(Debug)]
pub enum Admission {
    /// Their account, and the workspace that they have just joined, if any.
    Admitted(Account, Option<Workspace>),
    /// This account has their address. Anyone may have made it, so it is theirs only once they have signed in to it.
    Unproven(Account),
}

impl Baton {
    /// The first time, a verified address finds their account or else the invitations that name it. Any other finds
    /// nothing. Later only the subject counts. `proven` is the account that their browser is signed in to.
    pub async fn sign_in_as(
        &self,
        identity: &Identity,
        link: Option<&str>,
        proven: Option<UserId>,
    ) -> Result<Admission> {
        let linked = OptionFuture::from(link.map(|secret| self.invitation(secret))).await.transpose()?;
        let (mut joiner, is_linked) = self.joiner(identity, link.is_some(), proven).await?;
        if let Joiner::Account(user) = joiner
            && !is_linked
            && proven != Some(user)
        {
            return self.existing_account(user).await.map(Admission::Unproven);
        }
        let invitations = match (linked, &joiner) {
            (Some(invitation), _) => vec![invitation],
            (None, Joiner::New(new)) => self.invitations_to(&new.email).await?,
            (None, Joiner::Account(_)) => Vec::new(),
        };
        let mut joined = None;
        for invitation in invitations {
            let is_named = invitation.invitation.email.is_some();
            let is_vouched = identity.email_verified || is_named || matches!(joiner, Joiner::Account(_));
            let (account, workspace) = self.take_up(invitation, joiner, is_vouched).await?;
            (joiner, joined) = (Joiner::Account(account.id), Some(workspace));
        }
        let user = match joiner {
            Joiner::Account(user) => user,
            Joiner::New(new) => {
                let detail = format!("{} has not been invited. Ask an admin of your workspace.", new.email);
                return Err(Refusal::forbidden(detail).into());
            }
        };
        let row = columns! { issuer: identity.issuer, subject: identity.subject, user_id: user };
        self.pools().write(sql!("? ON CONFLICT DO NOTHING", row.insert_into("identities"))).await?;
        Ok(Admission::Admitted(self.existing_account(user).await?, joined))
    }

    /// With whether the identity is linked to that account already.
    async fn joiner(&self, identity: &Identity, has_link: bool, proven: Option<UserId>) -> Result<(Joiner, bool)> {
        let Identity { issuer, subject, .. } = identity;
        let mut db = self.pools().read().await?;
        let known = sql!("SELECT user_id FROM identities WHERE issuer = ? AND subject = ?", issuer, subject);
        if let Some(user) = db.first(known).await? {
            return Ok((Joiner::Account(user), true));
        }
        // In a shared browser, the session may be another person's.
        let own = sql!("SELECT email FROM users WHERE id = ?", proven);
        let is_theirs = db.first::<String>(own).await?.is_some_and(|own| identity.could_have(&own));
        let user = match proven.filter(|_| !identity.email_verified && is_theirs) {
            Some(user) => user,
            None => {
                // Nobody learns the password, so the provider is the only way in.
                let new = identity.account(random_secret(), has_link)?;
                match db.first(sql!("SELECT id FROM users WHERE email = ?", new.email)).await? {
                    None => return Ok((Joiner::New(new), false)),
                    Some(user) if identity.email_verified => user,
                    Some(_) => return Err(Identity::unverified().into()),
                }
            }
        };
        if db.exists(sql!("identities WHERE user_id = ? AND issuer = ?", user, issuer)).await? {
            let detail = "That account belongs to another person at your provider.";
            return Err(Refusal::forbidden(detail).into());
        }
        Ok((Joiner::Account(user), false))
    }
}
