//! What each release stored opens, whole, in this one. `scripts/freeze` makes a release's files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use baton_workflow::testing::Backend;
use flate2::read::GzDecoder;
use serde_json::Value;

use crate::client::Client;
use crate::site::Site;

fn releases() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases");
    let found: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!found.is_empty());
    found
}

fn unzipped(release: &Path, name: &str) -> GzDecoder<File> {
    GzDecoder::new(File::open(release.join(name)).unwrap())
}

/// A later release may add fields and list items, and may take none away.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(name, then)| now.get(name).is_some_and(|now| holds(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => then.iter().all(|then| now.iter().any(|now| holds(now, then))),
        _ => now == then,
    }
}

/// Asks what the release was asked, and expects its answers.
async fn check(site: &Site, release: &Path) {
    let frozen: Value = serde_json::from_reader(unzipped(release, "answers.json.gz")).unwrap();
    let (_server, ready) = site.serve("serve --rate-limit 0").await;
    let owner = Client::new(ready["url"].as_str().unwrap(), frozen["token"].as_str()).in_workspace("demo");
    for (route, then) in frozen["answers"].as_object().unwrap() {
        let now = owner.get(route).await.expect(200);
        assert!(holds(&now, then), "{route} in {release:?} was {then:#}, and is {now:#}");
    }
    owner.create_tickets(&["After the upgrade"]).await;
    site.succeed(&format!("audit verify --workspace demo --head {}", frozen["head"].as_str().unwrap()), "").await;
}

#[tokio::test]
async fn a_database_opens_where_it_lies() {
    for release in releases() {
        for backend in Backend::all() {
            let site = Site::new(backend).await;
            tar::Archive::new(unzipped(&release, "backup.tar.gz")).unpack(site.path("data")).unwrap();
            if backend == Backend::Postgres {
                site.database.raw(&io::read_to_string(unzipped(&release, "postgres.sql.gz")).unwrap()).await;
            }
            check(&site, &release).await;
        }
    }
}

#[tokio::test]
async fn a_backup_restores_into_either_database() {
    for release in releases() {
        for backend in Backend::all() {
            let site = Site::new(backend).await;
            fs::copy(release.join("backup.tar.gz"), site.path("saved")).unwrap();
            site.succeed("restore saved", "").await;
            check(&site, &release).await;
        }
    }
}
