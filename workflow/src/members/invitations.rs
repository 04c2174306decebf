//! Invitations: the only way into a workspace, short of the operator.

use std::collections::BTreeSet;

use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::ids::{InvitationId, PrincipalId};
use baton_domain::mail::MailKind;
use baton_domain::members::{
    Access, Account, Actor, INVITATION_LIFETIME, Invitation, InvitationPreview, Invite, Issued, Joiner,
    RevokeInvitation, Secret, Via, Workspace, email_address,
};
use baton_domain::{Code, Refusal};

use super::WORKSPACE;
use super::accounts::Registration;
use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::mail::NewMail;
use crate::secrets::{issue, new_id, sha256};
use crate::store::{Json, Sql};
use crate::{Baton, Error, Result};

const INVITATION: &str = "i.id, i.email, i.role, i.projects, COALESCE(p.name, 'Baton'), i.created_at, i.expires_at";

load_fields!(Invitation { id, email, role, projects, invited_by, created_at, expires_at });
load_fields!(InvitationPreview { workspace, invitation });

fn spent() -> Refusal {
    Refusal::new(Code::NotFound, "This invitation has been used, was revoked or has expired. Ask for a new one.")
}

impl Baton {
    /// Those that can still be used, oldest first.
    pub async fn invitations(&self, actor: &Actor) -> Result<Vec<Invitation>> {
        actor.authorize(Access::Admin)?;
        self.reader(actor).await?.invitations_where(sql!("TRUE")).await
    }

    pub async fn invitation(&self, secret: &str) -> Result<InvitationPreview> {
        let either = sql!("(i.secret_hash = ? OR i.mailed_hash = ?)", sha256(secret), sha256(secret));
        Ok(self.previews(either).await?.pop().ok_or_else(spent)?)
    }

    /// With a secret for the mail's link, since that of the first link is not kept. Nothing if it can no longer be used.
    pub(crate) async fn invitation_to_mail(&self, id: InvitationId) -> Result<Option<(InvitationPreview, Secret)>> {
        let (secret, hash) = issue("invite");
        self.pools().write(sql!("UPDATE invitations SET mailed_hash = ? WHERE id = ?", hash, id)).await?;
        Ok(self.previews(sql!("i.id = ?", id)).await?.pop().map(|preview| (preview, secret.reveal())))
    }

    /// The latest from each workspace.
    pub(super) async fn invitations_to(&self, email: &str) -> Result<Vec<InvitationPreview>> {
        let mut found = self.previews(sql!("i.email = ?", email)).await?;
        found.dedup_by_key(|preview| preview.workspace.id);
        Ok(found)
    }

    async fn previews(&self, condition: Sql) -> Result<Vec<InvitationPreview>> {
        let query = sql!(
            "SELECT {WORKSPACE}, {INVITATION} FROM invitations i LEFT JOIN principals p ON p.id = i.invited_by
             JOIN workspaces w ON w.id = i.workspace_id
             WHERE ? AND i.expires_at > ? ORDER BY w.id, i.id DESC",
            condition,
            self.now()
        );
        self.pools().read().await?.all(query).await
    }

    pub async fn accept_invitation(&self, secret: &str, joiner: Joiner) -> Result<(Account, Workspace)> {
        let preview = self.invitation(secret).await?;
        let is_self_typed = preview.invitation.email.is_none() && matches!(joiner, Joiner::New(_));
        self.take_up(preview, joiner, !is_self_typed).await
    }

    /// `is_vouched` is whether anyone but the joiner has said that the address is theirs.
    pub(super) async fn take_up(
        &self,
        preview: InvitationPreview,
        joiner: Joiner,
        is_vouched: bool,
    ) -> Result<(Account, Workspace)> {
        let InvitationPreview { workspace, invitation } = preview;
        let (account, registration) = match joiner {
            Joiner::Account(user) => (self.existing_account(user).await?, None),
            Joiner::New(new) => Registration::new(&new).await.map(|it| (it.account.clone(), Some(it)))?,
        };
        invitation.admits(&account.email)?;

        let mut writer = self.writer(&Actor::system(workspace.clone(), Via::Page)).await?;
        if writer.db.execute(sql!("DELETE FROM invitations WHERE id = ?", invitation.id)).await? == 0 {
            return Err(spent().into());
        }
        if let Some(registration) = registration {
            registration.store(&mut writer.db, self.now()).await?;
        }
        if !is_vouched {
            writer.db.execute(sql!("UPDATE users SET unconfirmed = 1 WHERE id = ?", account.id)).await?;
            if self.sends_mail() {
                writer.queue_mail(NewMail::new(MailKind::Confirmation, &account.email, account.id)).await?;
            }
        }
        let member = writer.admit(&account, invitation.role).await?;
        for project in invitation.projects {
            if let Some(project) = Error::unless_refused(writer.project(&project.into()).await)? {
                writer.add_to_project(&project, &member.principal()).await?;
            }
        }
        writer.commit().await?;
        Ok((account, workspace))
    }
}

impl Reader {
    async fn invitations_where(&mut self, condition: Sql) -> Result<Vec<Invitation>> {
        let query = sql!(
            "SELECT {INVITATION} FROM @invitations i LEFT JOIN @all_principals p ON p.id = i.invited_by
             WHERE i.expires_at > ? AND ? ORDER BY i.id",
            self.now,
            condition
        );
        self.db.all(query).await
    }
}

impl Writer {
    /// An invitation must not outlast its sender's right to send it, or it would be their way back in.
    pub(super) async fn revoke_invitations_from(&mut self, sender: PrincipalId) -> Result<()> {
        for invitation in self.invitations_where(sql!("i.invited_by = ?", sender)).await? {
            self.revoke_invitation(&invitation).await?;
        }
        Ok(())
    }

    async fn revoke_invitation(&mut self, invitation: &Invitation) -> Result<()> {
        self.db.execute(sql!("DELETE FROM invitations WHERE id = ?", invitation.id)).await?;
        self.record(entry(EventKind::InvitationRevoked, invitation)).await.map(drop)
    }
}

fn entry(kind: EventKind, invitation: &Invitation) -> Entry {
    Entry::new(kind, invitation.email.as_deref().unwrap_or("someone with a link"))
}

impl Handle for Invite {
    async fn handle(self, writer: &mut Writer) -> Result<Issued<Invitation>> {
        self.check(&writer.actor)?;
        let mut projects = BTreeSet::new();
        for project in &self.projects {
            projects.insert(writer.project_tag(project).await?.id);
        }
        let invitation = Invitation {
            id: new_id(),
            email: self.email.as_deref().filter(|email| !email.trim().is_empty()).map(email_address).transpose()?,
            role: self.role,
            projects: projects.into_iter().collect(),
            invited_by: writer.actor.name().to_owned(),
            created_at: writer.now,
            expires_at: writer.now + INVITATION_LIFETIME,
        };
        if let Some(member) = writer.members_where(sql!("u.email = ?", invitation.email)).await?.pop() {
            let detail = format!("{} is a member already. Change their role in the list of members.", member.name);
            return Err(Refusal::new(Code::AlreadyExists, detail).into());
        }
        let (secret, secret_hash) = issue("invite");
        let row = columns! {
            id: invitation.id,
            workspace_id: writer.workspace,
            email: invitation.email,
            role: invitation.role, projects: Json(&invitation.projects),
            invited_by: writer.actor.id(),
            secret_hash: secret_hash,
            created_at: invitation.created_at,
            expires_at: invitation.expires_at,
        };
        writer.db.execute(row.insert_into("invitations")).await?;
        if let Some(email) = invitation.email.as_ref().filter(|_| writer.baton.sends_mail()) {
            writer.queue_mail(NewMail::new(MailKind::Invitation, email, invitation.id)).await?;
        }
        let created = entry(EventKind::InvitationCreated, &invitation);
        writer.record(created.changes([Change::added(Field::Role, self.role)])).await?;
        Ok(Issued { item: invitation, token: Some(secret) })
    }
}

impl Handle for RevokeInvitation {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let found = writer.invitations_where(sql!("i.id = ?", self.invitation)).await?.pop();
        writer.revoke_invitation(&found.ok_or_else(|| Refusal::not_found("invitation", self.invitation))?).await
    }
}
