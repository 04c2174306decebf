//! Signing in as someone whom a provider vouches for. The provider says who; only an invitation lets them in.

use baton_domain::{
    Refusal,
    ids::UserId,
    members::{Account, Identity, Joiner, Workspace},
};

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
    /// The first time, their address finds their account or else the invitations that name it. Later only the subject
    /// counts. `proven` is the account that their browser is signed in to.
    pub async fn sign_in_as(
        &self,
        identity: &Identity,
        link: Option<&str>,
        proven: Option<UserId>,
    ) -> Result<Admission> {
        let (mut joiner, is_linked) = self.joiner(identity).await?;
        if let Joiner::Account(user) = joiner
            && !is_linked
            && proven != Some(user)
        {
            return self.existing_account(user).await.map(Admission::Unproven);
        }
        let invitations = match (link, &joiner) {
            (Some(secret), _) => vec![self.invitation(secret).await?],
            (None, Joiner::New(new)) => self.invitations_to(&new.email).await?,
            (None, Joiner::Account(_)) => Vec::new(),
        };
        let mut joined = None;
        for invitation in invitations {
            let (account, workspace) = self.take_up(invitation, joiner, true).await?;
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
    async fn joiner(&self, identity: &Identity) -> Result<(Joiner, bool)> {
        let Identity { issuer, subject, .. } = identity;
        let mut db = self.pools().read().await?;
        let known = sql!("SELECT user_id FROM identities WHERE issuer = ? AND subject = ?", issuer, subject);
        if let Some(user) = db.first(known).await? {
            return Ok((Joiner::Account(user), true));
        }
        // Nobody learns the password, so the provider is the only way in.
        let new = identity.account(random_secret())?;
        let Some(user) = db.first::<UserId>(sql!("SELECT id FROM users WHERE email = ?", new.email)).await? else {
            return Ok((Joiner::New(new), false));
        };
        if db.exists(sql!("identities WHERE user_id = ? AND issuer = ?", user, issuer)).await? {
            let detail = format!("The account of {} belongs to another person at your provider.", new.email);
            return Err(Refusal::forbidden(detail).into());
        }
        Ok((Joiner::Account(user), false))
    }
}
