//! API tokens.

use baton_domain::{
    Refusal,
    audit::{Change, EventKind, Field},
    ids::PrincipalId,
    limits,
    members::{Actor, CreateToken, Issued, RevokeToken, Token, check_token_holder},
};

use super::PRINCIPAL;
use crate::{
    Baton, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    secrets::{issue, new_id},
    store::Sql,
};

load_fields!(Token { id, name, created_at, holder });

impl Baton {
    /// The tokens that the actor may manage, oldest first.
    pub async fn tokens(&self, actor: &Actor) -> Result<Vec<Token>> {
        let mut tokens = self.reader(actor).await?.tokens_where(sql!("TRUE")).await?;
        tokens.retain(|token| check_token_holder(actor, &token.holder).is_ok());
        Ok(tokens)
    }
}

impl Reader {
    async fn tokens_where(&mut self, condition: Sql) -> Result<Vec<Token>> {
        let query = sql!(
            "SELECT k.id, k.name, k.created_at, {PRINCIPAL} FROM @tokens k JOIN @all_principals p ON p.id = k.principal_id
             WHERE ? ORDER BY k.id", condition);
        self.db.all(query).await
    }
}

impl Handle for CreateToken {
    async fn handle(self, writer: &mut Writer) -> Result<Issued<Token>> {
        let holder = writer.principal(&self.holder.unwrap_or_else(|| "me".into())).await?;
        check_token_holder(&writer.actor, &holder)?;
        let name = limits::line("token's name", &self.name, limits::NAME_CHARS)?;
        let token = Token { id: new_id(), name, holder, created_at: writer.now };
        let (secret, secret_hash) = issue("baton");
        let row = columns! {
            id: token.id,
            workspace_id: writer.workspace,
            principal_id: token.holder.id,
            name: token.name,
            secret_hash: secret_hash,
            created_at: token.created_at,
        };
        writer.db.execute(row.insert_into("tokens")).await?;
        let created = Entry::new(EventKind::TokenCreated, &token.holder.name);
        writer.record(created.changes([Change::added(Field::Name, &token.name)])).await?;
        Ok(Issued { item: token, token: Some(secret) })
    }
}

impl Handle for RevokeToken {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let found = writer.tokens_where(sql!("k.id = ?", self.token)).await?.pop();
        let token = found.ok_or_else(|| Refusal::not_found("token", self.token))?;
        check_token_holder(&writer.actor, &token.holder)?;
        writer.revoke_token(&token).await
    }
}

impl Writer {
    pub async fn revoke_tokens_of(&mut self, holder: PrincipalId) -> Result<()> {
        for token in self.tokens_where(sql!("k.principal_id = ?", holder)).await? {
            self.revoke_token(&token).await?;
        }
        Ok(())
    }

    async fn revoke_token(&mut self, token: &Token) -> Result<()> {
        self.db.execute(sql!("DELETE FROM tokens WHERE id = ?", token.id)).await?;
        let revoked = Entry::new(EventKind::TokenRevoked, &token.holder.name);
        self.record(revoked.changes([Change::removed(Field::Name, &token.name)])).await.map(drop)
    }
}
