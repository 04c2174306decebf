//! Nodes that share a database must share their secret key and their files. The first to start leaves a mark of each.

use anyhow::{Context, Result, ensure};
use baton_domain::members::Secret;
use baton_workflow::{Baton, random_secret};
use object_store::path::Path;
use object_store::{ObjectStoreExt, PutPayload};
use ring::hmac;

use crate::artifacts::Store;

const KEY: &str = "mark of the secret key";
const STORE: &str = "mark of the file store";
/// How the name of the empty file begins that tells one store from another.
pub const STORE_MARK: &str = "store-";
const WAY_OUT: &str = "If it has changed for good, stop every node and run `baton admin adopt-settings`";

pub async fn check(baton: &Baton, key: &Secret, store: &Store) -> Result<()> {
    let own = hex::encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key.0.as_bytes()), KEY.as_bytes()));
    ensure!(
        baton.agree_on(KEY, &own).await? == own,
        "this database is served with another secret key. Give every node the same BATON_SECRET_KEY, or the same \
         secret.key in its data folder. {WAY_OUT}"
    );

    // The mark is in the store before the database names it, so a node that starts meanwhile finds it.
    let own = format!("{STORE_MARK}{}", random_secret());
    store.put(&Path::from(own.as_str()), PutPayload::new()).await.context("cannot write to the store of files")?;
    let agreed = baton.agree_on(STORE, &own).await?;
    if agreed != own {
        store.delete(&own.into()).await?;
    }
    let mark = store.head(&agreed.into()).await;
    ensure!(
        !matches!(mark, Err(object_store::Error::NotFound { .. })),
        "this database keeps its files in another store. Give every node the same BATON_ARTIFACTS_URL \
         (--artifacts-url), or the same folder `artifacts` in its data folder. {WAY_OUT}"
    );
    Ok(mark.map(drop)?)
}

/// Makes these the ones that every node must have.
pub async fn adopt(baton: &Baton, key: &Secret, store: &Store) -> Result<()> {
    baton.forget_agreement(KEY).await?;
    forget_store(baton).await?;
    check(baton, key, store).await
}

pub async fn forget_store(baton: &Baton) -> Result<()> {
    Ok(baton.forget_agreement(STORE).await?)
}
