//! Turns a credential into an actor, and checks that it still holds.

use baton_domain::{
    Code, Refusal,
    ids::{PrincipalId, TokenId, UserId},
    members::{Actor, Role, StatedRun, Via},
};

use super::{PRINCIPAL, WORKSPACE};
use crate::{Baton, Result, assignments::RUN_TOKEN, command::Reader, secrets::sha256, store::Sql};

impl Baton {
    /// A signed-in person in one workspace. For anyone else the workspace is not found.
    pub async fn actor_for_user(&self, user: UserId, slug: &str, via: Via) -> Result<Actor> {
        let found = self.actors_where(sql!("u.id = ? AND w.slug = ?", user, slug), via).await?.pop();
        Ok(found.ok_or_else(|| Refusal::not_found("workspace", slug))?)
    }

    /// A person in each of their workspaces, in the order of joining. None if their password has changed since `epoch`.
    pub async fn actors_for_session(&self, user: UserId, epoch: i64) -> Result<Vec<Actor>> {
        self.actors_where(sql!("u.id = ? AND u.session_epoch = ?", user, epoch), Via::Page).await
    }

    /// For what is done in a person's name without their being there, unless they have left.
    pub(crate) async fn actor_for_person(&self, person: PrincipalId, via: Via) -> Result<Option<Actor>> {
        Ok(self.actors_where(sql!("p.id = ?", person), via).await?.pop())
    }

    async fn actors_where(&self, condition: Sql, via: Via) -> Result<Vec<Actor>> {
        let query = sql!(
            "SELECT {WORKSPACE}, {PRINCIPAL}, p.role FROM users u
             JOIN principals p ON p.user_id = u.id JOIN workspaces w ON w.id = p.workspace_id
             WHERE ? AND p.removed_at IS NULL ORDER BY p.id",
            condition
        );
        let actor = |(workspace, principal, role)| Actor { workspace, principal, role, via, token: None, run: None };
        Ok(self.pools().read().await?.all(query).await?.into_iter().map(actor).collect())
    }

    pub async fn actor_for_token(&self, token: &str, via: Via) -> Result<Actor> {
        if token.starts_with(RUN_TOKEN) {
            let query = sql!("SELECT token_id, assignment_id FROM run_tokens WHERE secret_hash = ?", sha256(token));
            let ended =
                || Refusal::new(Code::Unauthenticated, "This token was for a run that has ended. Stop working.");
            let (token, id) = self.pools().read().await?.first(query).await?.ok_or_else(ended)?;
            let run = Some(StatedRun { id, by_token: true });
            return Ok(Actor { run, ..self.actor_for_token_id(token, via).await? });
        }
        self.token_holder(sql!("k.secret_hash = ?", sha256(token)), via).await
    }

    /// For a credential that the server has signed, and that stands for this token.
    pub async fn actor_for_token_id(&self, token: TokenId, via: Via) -> Result<Actor> {
        self.token_holder(sql!("k.id = ?", token), via).await
    }

    async fn token_holder(&self, token: Sql, via: Via) -> Result<Actor> {
        let query = sql!(
            "SELECT {WORKSPACE}, {PRINCIPAL}, p.role, k.id FROM tokens k
             JOIN principals p ON p.id = k.principal_id JOIN workspaces w ON w.id = k.workspace_id
             WHERE ? AND p.removed_at IS NULL",
            token
        );
        let found = self.pools().read().await?.first(query).await?;
        let (workspace, principal, role, token) =
            found.ok_or_else(|| Refusal::new(Code::Unauthenticated, "This token is unknown or has been revoked."))?;
        Ok(Actor { workspace, principal, role, via, token, run: None })
    }

    /// Baton itself, or the operator, who has the database and so needs no credential.
    pub async fn system_actor(&self, slug: &str, via: Via) -> Result<Actor> {
        let query = sql!("SELECT {WORKSPACE} FROM workspaces w WHERE w.slug = ?", slug.to_ascii_lowercase());
        let found = self.pools().read().await?.first(query).await?;
        Ok(Actor::system(found.ok_or_else(|| Refusal::not_found("workspace", slug))?, via))
    }

    /// False once the member has been removed, or the token revoked.
    pub async fn is_current(&self, actor: &Actor) -> Result<bool> {
        Ok(self.reader(actor).await?.current_role().await?.is_some())
    }
}

impl Reader {
    /// Brings the actor's role and scope up to date, or refuses an actor who has lost access.
    pub async fn refresh_actor(&mut self) -> Result<()> {
        let ended = || Refusal::new(Code::Unauthenticated, "Your access to this workspace has ended.");
        let (before, reader) = (self.actor.role, &mut *self);
        let (role, scope) = at_once!(reader: reader.current_role().await, reader.own_scope().await)?;
        self.actor.role = role.ok_or_else(ended)?;
        if self.actor.role != before {
            return self.look().await;
        }
        self.set_scope(scope);
        Ok(())
    }

    async fn current_role(&mut self) -> Result<Option<Role>> {
        let Some(id) = self.actor.id() else { return Ok(Some(self.actor.role)) };
        let mut query = sql!("SELECT role FROM @all_principals WHERE id = ? AND removed_at IS NULL", id);
        if let Some(token) = self.actor.token {
            query.and(sql!("EXISTS (SELECT 1 FROM tokens WHERE id = ?)", token));
        }
        if let Some(run) = self.actor.run.filter(|run| run.by_token) {
            query.and(sql!("EXISTS (SELECT 1 FROM run_tokens WHERE assignment_id = ?)", run.id));
        }
        self.db.first(query).await
    }
}
