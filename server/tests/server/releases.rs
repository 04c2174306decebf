//! What each release stored opens, whole, in this one. `scripts/freeze` makes a release's files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use baton_workflow::testing::Backend;
use flate2::read::GzDecoder;
use serde_json::{Value, json};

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

/// An installation with the release's data in its place.
async fn installed(release: &Path, backend: Backend) -> Site {
    let site = Site::new(backend).await;
    tar::Archive::new(unzipped(release, "backup.tar.gz")).unpack(site.path("data")).unwrap();
    if backend == Backend::Postgres {
        site.database.raw(&io::read_to_string(unzipped(release, "postgres.sql.gz")).unwrap()).await;
    }
    site
}

#[tokio::test]
async fn a_database_opens_where_it_lies() {
    for release in releases() {
        for backend in Backend::all() {
            check(&installed(&release, backend).await, &release).await;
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

/// `scripts/freeze-work` says what is in the data.
#[tokio::test]
async fn work_that_was_unfinished_in_format_1_goes_on() {
    let release = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/unfinished/0.1.0");
    let read = |name| fs::read_to_string(release.join(name)).unwrap();
    let facts: Value = serde_json::from_str(&read("facts.json")).unwrap();
    for backend in Backend::all() {
        let site = installed(&release, backend).await;
        site.write("plan.csv", &read("plan.csv").replace("Low", "High"));
        site.write("other.jsonl", &read("other.jsonl"));
        let (plan, export) = (
            site.succeed("import plan.csv --workspace acme", "").await,
            site.succeed("import other.jsonl --workspace acme", "").await,
        );
        assert_eq!([&plan["created"], &plan["updated"], &export["unchanged"]], [0, 2, 2]);

        let (_server, ready) = site.serve("serve").await;
        let owner = Client::new(ready["url"].as_str().unwrap(), facts["token"].as_str());
        let approve = format!("/approvals/{}/approve", facts["approval"].as_str().unwrap());
        assert_eq!(owner.post(&approve, json!({})).await.expect(200)["status"], "approved");
        let ticket = owner.get("/tickets/ACME-1").await.expect(200);
        assert_eq!(
            json!([ticket["title"], ticket["priority"], ticket["labels"]]),
            json!(["Paint twice", "high", ["asked"]])
        );

        owner.post("/undo", json!({ "agent": "free", "since": "2020-01-01T00:00:00Z" })).await.expect(200);
        let (moved, moves) =
            (owner.get("/tickets/ACME-3").await.expect(200), owner.list("/audit?kind=TicketStatusChanged", "at").await);
        assert_eq!((&moved["status"], &moved["blocked_at"]), (&json!("blocked"), &moves[0]));
    }
}
