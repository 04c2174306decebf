//! Everything random or hashed: ids, secrets and passwords.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use baton_domain::ids::Id;
use baton_domain::members::NewSecret;
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;
use uuid::Uuid;

use crate::{Error, Result};

/// Ids rise with time, which keeps the indexes on them compact.
pub(crate) fn new_id<T: Id>() -> T {
    Uuid::now_v7().into()
}

/// 192 random bits in hex.
pub fn random_secret() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

/// A new secret, whose prefix tells people and scanners what it is, and the hash to store for it.
pub(crate) fn issue(prefix: &str) -> (NewSecret, String) {
    let secret = format!("{prefix}_{}", random_secret());
    let hash = sha256(&secret);
    (NewSecret(secret), hash)
}

/// Enough for a secret that is random. Passwords are not, and get Argon2id.
pub(crate) fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub(crate) async fn hash_password(password: &str) -> Result<String> {
    let password = password.to_owned();
    let hash = off_the_runtime(move || Argon2::default().hash_password(password.as_bytes())).await?;
    hash.map(|hash| hash.to_string()).map_err(Error::fault)
}

pub(crate) async fn password_matches(password: &str, hash: &str) -> Result<bool> {
    let (password, hash) = (password.to_owned(), PasswordHash::new(hash).map_err(Error::fault)?);
    off_the_runtime(move || Argon2::default().verify_password(password.as_bytes(), &hash).is_ok()).await
}

/// Each hash takes 19 MB and a whole core, so only a few run at once.
async fn off_the_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    static HASHERS: Semaphore = Semaphore::const_new(4);
    let permit = HASHERS.acquire().await.map_err(Error::fault)?;
    let task = tokio::task::spawn_blocking(move || {
        let _held_until_done = permit;
        work()
    });
    task.await.map_err(Error::fault)
}

/// Stands for a value: two that differ never have the same one.
pub(crate) fn fingerprint(value: &impl serde::Serialize) -> crate::Result<String> {
    Ok(sha256(&serde_json::to_string(value).map_err(crate::Error::fault)?))
}
