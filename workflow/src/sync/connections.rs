//! Setting connections up, changing and removing them.

use baton_domain::{
    Code, Refusal,
    audit::{Change, EventKind, Field},
    ids::ConnectionId,
    members::Actor,
    sync::{Connection, CreateConnection, DeleteConnection, EditConnection, MOST_CONNECTIONS, PUSH_DELAY},
};

use crate::{
    Baton, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    credentials::Slot,
    secrets::new_id,
    store::Sql,
};

/// The columns of a [`Connection`], from `connections c`.
pub(super) const CONNECTION: &str = "c.id, c.provider, c.base_url, c.target, c.read_only, c.sync_issues, c.merges,
    c.has_webhook_secret, c.last_run_at, c.last_error";

load_fields!(Connection {
    id,
    provider,
    base_url,
    target,
    read_only,
    sync_issues,
    merges,
    has_webhook_secret,
    last_run_at,
    last_error
});

impl Baton {
    /// Oldest first.
    pub async fn connections(&self, actor: &Actor) -> Result<Vec<Connection>> {
        self.reader(actor).await?.connections().await
    }

    pub async fn connection(&self, actor: &Actor, id: ConnectionId) -> Result<Connection> {
        self.reader(actor).await?.connection(id).await
    }
}

impl Reader {
    pub async fn connections(&mut self) -> Result<Vec<Connection>> {
        self.connections_where(sql!("TRUE")).await
    }

    pub(super) async fn connection(&mut self, id: ConnectionId) -> Result<Connection> {
        Ok(self
            .connections_where(sql!("c.id = ?", id))
            .await?
            .pop()
            .ok_or_else(|| Refusal::not_found("connection", id))?)
    }

    async fn connections_where(&mut self, condition: Sql) -> Result<Vec<Connection>> {
        let query = sql!("SELECT {CONNECTION} FROM @connections c WHERE ? ORDER BY c.id", condition);
        self.db.all(query).await
    }

    async fn check_room_for(&mut self, new: &Connection) -> Result<()> {
        let others = self.connections_where(sql!("c.id <> ?", new.id)).await?;
        if others.iter().any(|other| (&other.base_url, &other.target) == (&new.base_url, &new.target)) {
            return Err(Refusal::new(Code::AlreadyExists, format!("{} is connected already.", new.name())).into());
        }
        if others.len() >= MOST_CONNECTIONS {
            return Err(Refusal::over_limit(format!("A workspace can have {MOST_CONNECTIONS} connections.")).into());
        }
        Ok(())
    }
}

impl Handle for CreateConnection {
    async fn handle(self, writer: &mut Writer) -> Result<Connection> {
        let connection = self.connection(new_id())?;
        writer.check_room_for(&connection).await?;
        let token = match self.token {
            None if self.provider.usual_url() == Some(&connection.base_url) => {
                let (baton, workspace) = (writer.baton.clone(), writer.workspace);
                baton.credential(&mut writer.db, workspace, &Slot::seed(self.provider)).await?
            }
            given => given,
        };
        let token = token.ok_or_else(|| Refusal::invalid(format!("Give a token for {}.", connection.name())))?;
        writer.keep_credential("token", &Slot::token(&connection), &token).await?;
        if let Some(secret) = &self.webhook_secret {
            writer.keep_credential("webhook secret", &Slot::webhook_secret(connection.id), secret).await?;
        }
        let row = columns! {
            id: connection.id,
            workspace_id: writer.workspace,
            provider: connection.provider,
            base_url: connection.base_url,
            target: connection.target,
            read_only: connection.read_only,
            sync_issues: connection.sync_issues,
            merges: connection.merges,
            has_webhook_secret: connection.has_webhook_secret,
            due_at: writer.now + PUSH_DELAY,
        };
        writer.db.execute(row.insert_into("connections")).await?;
        let settings = [
            Change::added(Field::Url, &connection.base_url),
            Change::added(Field::ReadOnly, connection.read_only),
            Change::added(Field::SyncIssues, connection.sync_issues),
            Change::added(Field::Merges, connection.merges),
        ];
        writer.record(Entry::new(EventKind::ConnectionCreated, &connection.name()).changes(settings)).await?;
        Ok(connection)
    }
}

impl Handle for EditConnection {
    async fn handle(self, writer: &mut Writer) -> Result<Connection> {
        let before = writer.connection(self.connection).await?;
        let after = self.patch.applied_to(&before)?;
        writer.check_room_for(&after).await?;
        let mut replaced = Vec::new();
        if let Some(token) = &self.patch.token {
            writer.forget_credential(&Slot::token(&before)).await?;
            writer.keep_credential("token", &Slot::token(&after), token).await?;
            replaced.push("The token was replaced.");
        }
        if let Some(secret) = &self.patch.webhook_secret {
            writer.keep_credential("webhook secret", &Slot::webhook_secret(after.id), secret).await?;
            replaced.push("The webhook secret was replaced.");
        }
        if before == after && replaced.is_empty() {
            return Ok(after);
        }
        // Whatever held it back may be mended now.
        let settings = columns! {
            base_url: after.base_url,
            read_only: after.read_only,
            sync_issues: after.sync_issues,
            merges: after.merges,
            has_webhook_secret: after.has_webhook_secret,
            due_at: writer.now + PUSH_DELAY,
            held_until: 0_i64,
            limited_until: 0_i64,
        };
        writer.db.execute(sql!("UPDATE connections SET ? WHERE id = ?", settings.assignments(), after.id)).await?;
        let changes = [
            Change::between(Field::Url, &before.base_url, &after.base_url),
            Change::between(Field::ReadOnly, &before.read_only, &after.read_only),
            Change::between(Field::SyncIssues, &before.sync_issues, &after.sync_issues),
            Change::between(Field::Merges, &before.merges, &after.merges),
        ];
        let note = Some(replaced.join(" ")).filter(|note| !note.is_empty());
        let entry = Entry::new(EventKind::ConnectionUpdated, &after.name()).changes(changes.into_iter().flatten());
        writer.record(entry.note(note)).await.map(|_| after)
    }
}

impl Handle for DeleteConnection {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let connection = writer.connection(self.connection).await?;
        writer.forget_credential(&Slot::token(&connection)).await?;
        writer.forget_credential(&Slot::webhook_secret(connection.id)).await?;
        for (table, column) in [("ties", "connection_id"), ("deliveries", "connection_id"), ("connections", "id")] {
            writer.db.execute(sql!("DELETE FROM {table} WHERE {column} = ?", connection.id)).await?;
        }
        writer.record(Entry::new(EventKind::ConnectionDeleted, &connection.name())).await.map(drop)
    }
}
