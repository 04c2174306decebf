//! Finding members, admitting them, changing their names and roles, and removing them.

use baton_domain::{
    Code, Refusal,
    audit::{Change, EventKind, Field},
    ids::{PrincipalId, PrincipalRef, UserId},
    limits,
    members::{Account, Actor, Member, Principal, PrincipalKind, RemoveMember, RenameSelf, Role, SetRole, Via},
    search::fold,
};

use crate::{
    Baton, Error, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    secrets::new_id,
    store::Sql,
};

load_fields!(Member { id, name, kind, role, email, created_at });

impl Baton {
    pub async fn member(&self, actor: &Actor, reference: &PrincipalRef) -> Result<Member> {
        self.reader(actor).await?.member(reference).await
    }

    /// The workspace's people and then its agents, each by name.
    pub async fn members(&self, actor: &Actor) -> Result<Vec<Member>> {
        self.reader(actor).await?.members().await
    }
}

impl Reader {
    /// Those who have left or were removed, by name. The audit trail still has what they did.
    pub async fn former_members(&mut self) -> Result<Vec<Principal>> {
        let query =
            sql!("SELECT id, name, kind FROM @principals WHERE removed_at IS NOT NULL ORDER BY folded_name, id");
        self.db.all(query).await
    }

    pub async fn members(&mut self) -> Result<Vec<Member>> {
        let mut members = self.members_where(sql!("TRUE")).await?;
        members.sort_by_cached_key(|member| (member.kind, fold(&member.name), member.id));
        Ok(members)
    }

    pub async fn members_where(&mut self, condition: Sql) -> Result<Vec<Member>> {
        let query = sql!(
            "SELECT p.id, p.name, p.kind, p.role, u.email, p.created_at
             FROM @principals p LEFT JOIN users u ON u.id = p.user_id
             WHERE p.removed_at IS NULL AND ?",
            condition
        );
        self.db.all(query).await
    }

    pub async fn member(&mut self, reference: &PrincipalRef) -> Result<Member> {
        let text = reference.as_str().trim_start_matches('@');
        let condition = match reference.id() {
            Some(id) => sql!("p.id = ?", id),
            None if text == "me" => sql!("p.id = ?", self.actor.id()),
            None if text.contains('@') => sql!("u.email = ?", text.to_lowercase()),
            None => sql!("p.folded_name = ?", fold(text)),
        };
        let mut found = self.members_where(condition).await?;
        // An agent's name is unique among agents, and comes before a person's.
        found.sort_by_key(|member| member.kind);
        match found.pop() {
            Some(member) if member.kind == PrincipalKind::Agent || found.is_empty() => Ok(member),
            Some(_) => {
                Err(Refusal::invalid(format!("Several people are called {text}. Use an e-mail address.")).into())
            }
            None => Err(Refusal::not_found("member or agent", reference).into()),
        }
    }

    pub async fn principal(&mut self, reference: &PrincipalRef) -> Result<Principal> {
        Ok(self.member(reference).await?.principal())
    }

    /// Like [`Self::member`], but it also finds someone who has left: by id, or by a name that no member has.
    pub async fn principal_past_or_present(&mut self, reference: &PrincipalRef) -> Result<PrincipalId> {
        let named = match reference.id() {
            Some(id) => sql!("id = ?", id),
            None => match self.member(reference).await {
                Err(Error::Refused(refusal)) if refusal.code == Code::NotFound => {
                    sql!("folded_name = ? ORDER BY removed_at DESC", fold(reference.as_str().trim_start_matches('@')))
                }
                member => return Ok(member?.id),
            },
        };
        let query = sql!("SELECT id FROM @principals WHERE ?", named);
        Ok(self.db.first(query).await?.ok_or_else(|| Refusal::not_found("member or agent", reference))?)
    }

    async fn owners(&mut self) -> Result<i64> {
        Ok(self.members_where(sql!("p.role = ?", Role::Owner)).await?.len() as i64)
    }
}

impl Writer {
    /// Makes the account a member. Someone who comes back is the same principal as before.
    pub(super) async fn admit(&mut self, account: &Account, role: Role) -> Result<Member> {
        if !self.members_where(sql!("p.user_id = ?", account.id)).await?.is_empty() {
            let detail = format!("{} is in this workspace already.", account.email);
            return Err(Refusal::new(Code::AlreadyExists, detail).into());
        }
        let member = self.add_principal(new_id(), &account.name, Some(account.id), role).await?;
        if self.actor.via == Via::Page {
            self.actor.principal = Some(member.principal());
        }
        self.record(Entry::new(EventKind::MemberJoined, &member.name).changes([Change::added(Field::Role, role)]))
            .await?;
        self.welcome_awaited(&member).await?;
        Ok(member)
    }

    pub async fn add_principal(
        &mut self,
        id: PrincipalId,
        name: &str,
        user: Option<UserId>,
        role: Role,
    ) -> Result<Member> {
        let row = columns! {
            id: id,
            workspace_id: self.workspace,
            user_id: user,
            kind: if user.is_some() { PrincipalKind::Human } else { PrincipalKind::Agent },
            name: name,
            folded_name: fold(name),
            role: role,
            created_at: self.now,
        };
        let upsert = sql!(
            "? ON CONFLICT (user_id, workspace_id) DO UPDATE SET role = excluded.role, removed_at = NULL RETURNING id",
            row.insert_into("principals")
        );
        let id: PrincipalId = self.db.one(upsert).await?;
        self.member(&id.into()).await
    }
}

impl Handle for RenameSelf {
    async fn handle(self, writer: &mut Writer) -> Result<Member> {
        let name = limits::line("name", &self.name, limits::NAME_CHARS)?;
        let member = writer.member(&"me".into()).await?;
        if let Some(change) = Change::between(Field::Name, &member.name, &name) {
            let names = columns! { name: name, folded_name: fold(&name) }.assignments();
            writer.db.execute(sql!("UPDATE principals SET ? WHERE id = ?", names, member.id)).await?;
            writer.record(Entry::new(EventKind::MemberRenamed, &name).changes([change])).await?;
        }
        Ok(Member { name, ..member })
    }
}

impl Handle for SetRole {
    async fn handle(self, writer: &mut Writer) -> Result<Member> {
        let member = writer.member(&self.member).await?;
        let owners = writer.owners().await?;
        member.check_change(&writer.actor, Some(self.role), owners)?;
        if let Some(change) = Change::between(Field::Role, &member.role, &self.role) {
            writer.db.execute(sql!("UPDATE principals SET role = ? WHERE id = ?", self.role, member.id)).await?;
            writer.record(Entry::new(EventKind::MemberRoleChanged, &member.name).changes([change])).await?;
        }
        if self.role < member.role {
            writer.revoke_invitations_from(member.id).await?;
        }
        let member = Member { role: self.role, ..member };
        if !member.can_decide() {
            writer.pass_on_decisions(member.id).await?;
        }
        Ok(member)
    }
}

impl Handle for RemoveMember {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let member = writer.member(&self.member).await?;
        let mut writer = writer.seeing_all();
        let owners = writer.owners().await?;
        member.check_change(&writer.actor, None, owners)?;
        let (workspace, now) = (writer.workspace, writer.now);
        writer.db.execute(sql!("UPDATE principals SET removed_at = ? WHERE id = ?", now, member.id)).await?;
        writer
            .db
            .execute(sql!("DELETE FROM tokens WHERE workspace_id = ? AND principal_id = ?", workspace, member.id))
            .await?;
        let places = columns! { workspace_id: workspace, principal_id: member.id };
        writer.db.execute(sql!("DELETE FROM project_members WHERE ?", places.conditions())).await?;
        writer.revoke_invitations_from(member.id).await?;
        writer.interrupt_all_of(member.id, &format!("{} was removed from the workspace.", member.name)).await?;
        writer.pass_on_decisions(member.id).await?;
        let removed = Entry::new(EventKind::MemberRemoved, &member.name);
        writer.record(removed.changes([Change::removed(Field::Role, member.role)])).await.map(drop)
    }
}
