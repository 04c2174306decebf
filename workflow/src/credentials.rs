//! Other trackers' tokens, and webhooks' addresses and secrets, encrypted under a key that the database never sees.

use baton_domain::{
    Code, Refusal,
    ids::{ConnectionId, WebhookId, WorkspaceId},
    members::Secret,
    sync::{Connection, Provider, check_credential},
};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sha2::{Digest, Sha256};

use crate::{Baton, Error, Result, command::Writer, store};

pub(crate) struct Vault([u8; 32]);

/// A credential's place in the store. It is bound into the ciphertext, which is worthless anywhere else.
pub(crate) struct Slot(String);

impl Slot {
    /// With its address, so that a token cannot follow a connection to another.
    pub fn token(connection: &Connection) -> Self {
        Self(format!("{} token {}", connection.id, connection.base_url))
    }

    pub fn webhook_secret(connection: ConnectionId) -> Self {
        Self(format!("{connection} webhook"))
    }

    pub fn address(webhook: WebhookId) -> Self {
        Self(format!("{webhook} address"))
    }

    pub fn signing_secret(webhook: WebhookId) -> Self {
        Self(format!("{webhook} signing"))
    }

    pub fn former_signing_secret(webhook: WebhookId) -> Self {
        Self(format!("{webhook} former signing"))
    }

    /// A token from the environment, for connections to the provider's own service.
    pub fn seed(provider: Provider) -> Self {
        Self(provider.to_string())
    }
}

impl Vault {
    fn key(&self) -> Option<LessSafeKey> {
        UnboundKey::new(&CHACHA20_POLY1305, &self.0).ok().map(LessSafeKey::new)
    }

    fn seal(&self, place: &str, Secret(text): Secret) -> Option<String> {
        let (nonce, mut bytes) = (rand::random::<[u8; NONCE_LEN]>(), text.into_bytes());
        self.key()?.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(place), &mut bytes).ok()?;
        Some(hex::encode(nonce) + &hex::encode(bytes))
    }

    fn open(&self, place: &str, sealed: &str) -> Option<Secret> {
        let mut bytes = hex::decode(sealed).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let text = self.key()?.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(place), sealed).ok()?;
        String::from_utf8(text.to_vec()).ok().map(Secret)
    }
}

impl Baton {
    /// Gives this node the key of the credential store: a long random text that every node shares.
    pub fn unlock(&self, key: &Secret) {
        self.0.vault.get_or_init(|| Vault(Sha256::digest(&key.0).into()));
    }

    /// The token as it is now, unless the connection has gone or moved to another address.
    pub async fn token_for(&self, workspace: WorkspaceId, connection: &Connection) -> Result<Secret> {
        let token = self.credential(&mut self.pools().read().await?, workspace, &Slot::token(connection)).await?;
        Ok(token.ok_or_else(|| Refusal::invalid("The connection's address has changed meanwhile."))?)
    }

    /// Puts tokens from the environment into an empty store, for the first workspace. False while there is none.
    pub async fn seed_credentials(&self, seeds: &[(Provider, Secret)]) -> Result<bool> {
        let first = sql!("SELECT id FROM workspaces ORDER BY ordinal LIMIT 1");
        let Some(workspace) = self.pools().read().await?.first(first).await? else { return Ok(false) };
        let mut db = self.pools().begin().await?;
        if !db.exists(sql!("credentials")).await? {
            for (provider, token) in seeds {
                self.keep_credential(&mut db, workspace, &Slot::seed(*provider), check_credential("token", token)?)
                    .await?;
            }
        }
        db.commit().await.map(|()| true)
    }

    fn vault(&self) -> Result<&Vault> {
        self.0.vault.get().ok_or_else(|| Error::fault("the credential store has no key"))
    }

    pub(crate) async fn credential(
        &self,
        db: &mut store::Connection,
        workspace: WorkspaceId,
        Slot(name): &Slot,
    ) -> Result<Option<Secret>> {
        let query = sql!("SELECT sealed FROM credentials WHERE workspace_id = ? AND name = ?", workspace, name);
        let Some(sealed) = db.first::<String>(query).await? else { return Ok(None) };
        let unreadable =
            "A stored credential was encrypted under another key than this server's. Restore that, or give it again.";
        let secret = self.vault()?.open(&format!("{workspace} {name}"), &sealed);
        Ok(Some(secret.ok_or_else(|| Refusal::new(Code::Unavailable, unreadable))?))
    }

    async fn keep_credential(
        &self,
        db: &mut store::Connection,
        workspace: WorkspaceId,
        Slot(name): &Slot,
        secret: Secret,
    ) -> Result<()> {
        let sealed = self.vault()?.seal(&format!("{workspace} {name}"), secret);
        let sealed = sealed.ok_or_else(|| Error::fault("a credential could not be encrypted"))?;
        let upsert =
            columns! { workspace_id: workspace, name: name }.upsert_into("credentials", columns! { sealed: sealed });
        db.execute(upsert).await.map(drop)
    }
}

impl Writer {
    pub(crate) async fn keep_credential(&mut self, what: &str, slot: &Slot, secret: &Secret) -> Result<()> {
        let (baton, workspace) = (self.baton.clone(), self.workspace);
        baton.keep_credential(&mut self.db, workspace, slot, check_credential(what, secret)?).await
    }

    pub(crate) async fn forget_credential(&mut self, Slot(name): &Slot) -> Result<()> {
        let delete = sql!("DELETE FROM credentials WHERE workspace_id = ? AND name = ?", self.workspace, name);
        self.db.execute(delete).await.map(drop)
    }
}
