//! `baton backup` and `baton restore`.

use std::fs;

use baton_workflow::testing::Backend;
use serde_json::json;

use crate::browser::Browser;
use crate::client::{Client, http, send};
use crate::site::{Site, on_each_database};

#[tokio::test]
async fn a_backup_made_under_writes_restores_whole_into_either_database() {
    on_each_database(async |site| {
        let user = site.create_owner().await;
        let (_server, ready) = site.serve("serve --rate-limit 0").await;
        let url = ready["url"].as_str().unwrap();
        let (ada, cookie) = (Client::new(url, user["token"].as_str()), Browser::signed_in(url, "ada").await.cookie);
        ada.create_tickets(&["Zeppelin"]).await;
        let file =
            json!({ "channel_id": "ACME-1", "filename": "a.txt", "content_type": "text/plain", "size_bytes": 5 });
        let file = ada.post("/artifacts", file).await.expect(201);
        let artifact = format!("/artifacts/{}", file["id"].as_str().unwrap());
        send(http().put(file["upload_url"].as_str().unwrap()).body("hello")).await.expect(200);
        ada.post(&format!("{artifact}/complete"), json!({})).await.expect(200);
        ada.post("/webhooks", json!({ "url": "https://example.com", "kinds": [] })).await.expect(201);

        let write_on = async {
            loop {
                ada.create_tickets(&["Meanwhile"]).await;
            }
        };
        let saved = tokio::select! { saved = site.succeed("backup saved", "") => saved, never = write_on => never };
        assert_eq!((&saved["workspaces"], &saved["files"]), (&json!(1), &json!(1)));

        for backend in Backend::all() {
            let other = Site::new(backend).await;
            // It has made keys of its own by then.
            drop(other.serve("serve").await);
            fs::copy(site.path("saved"), other.path("saved")).unwrap();
            assert_eq!(other.succeed("restore saved", "").await, saved);
            assert_eq!(other.succeed("audit verify --workspace acme", "").await["head"]["seq"], saved["events"]);
            let key = |site: &Site| fs::read(site.path("data/secret.key")).unwrap();
            assert!(key(&other) == key(&site));

            let (_server, ready) = other.serve("serve").await;
            let url = ready["url"].as_str().unwrap();
            let (ada, mut browser) = (Client::new(url, user["token"].as_str()), Browser::new(url));
            browser.cookie.clone_from(&cookie);
            assert!(browser.open("/w/acme/tickets/ACME-1").await.text.contains("Zeppelin"));
            assert_eq!(ada.list("/tickets?q=zeppelin", "key").await, json!(["ACME-1"]));
            assert_eq!(ada.get(&format!("{artifact}/content")).await.text, "hello");
            let next = ada.post("/tickets", json!({ "title": "Next" })).await.expect(201);
            assert_eq!(next["number"], saved["tickets"].as_i64().unwrap() + 1);
            other.fail("restore saved", "in use").await;
            fs::remove_dir_all(other.path("data/artifacts")).unwrap();
            fs::create_dir(other.path("data/artifacts")).unwrap();
            other.write("data/artifacts/another", "is no stand-in");
            other.fail("backup saved", "uploaded files are missing: 1").await;
            other.succeed("backup saved --allow-missing-files", "").await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_damaged_backup_restores_nothing() {
    let site = Site::new(Backend::Sqlite).await;
    site.fail("backup saved", "no data").await;
    site.create_owner().await;
    site.fail("backup data", "a folder").await;
    site.succeed("backup saved", "").await;
    let whole = fs::read(site.path("saved")).unwrap();
    let mut flipped = whole.clone();
    // One bit may only point at another copy of the same bytes.
    flipped[whole.len() / 2..][..16].iter_mut().for_each(|byte| *byte = !*byte);

    let other = Site::new(Backend::Sqlite).await;
    for damaged in [&whole[..whole.len() / 2], &whole[..whole.len() - 4], &flipped, b"text", b""] {
        fs::write(other.path("saved"), damaged).unwrap();
        other.fail("restore saved", "not a whole backup").await;
    }
    fs::write(other.path("saved"), whole).unwrap();
    assert_eq!(other.succeed("restore saved", "").await["workspaces"], 1);
}

#[cfg(unix)]
#[tokio::test]
async fn an_interrupted_backup_is_private_and_is_cleared() {
    use std::os::unix::fs::PermissionsExt;

    use rustix::process::{Pid, Signal, kill_process};

    let site = Site::new(Backend::Sqlite).await;
    site.create_owner().await;
    // It takes far longer to copy than the signal takes to come.
    fs::create_dir_all(site.path("data/artifacts")).unwrap();
    fs::File::create(site.path("data/artifacts/large")).unwrap().set_len(1 << 30).unwrap();
    let left = || {
        site.folder
            .path()
            .read_dir()
            .unwrap()
            .flatten()
            .find(|it| it.file_name().to_string_lossy().starts_with(".baton"))
    };
    for signal in [Signal::TERM, Signal::KILL] {
        let mut backup = site.command("backup saved").spawn().unwrap();
        while !left().is_some_and(|it| it.path().join("files/backup/baton.db").exists()) {
            tokio::task::yield_now().await;
        }
        assert_eq!(left().unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
        kill_process(Pid::from_raw(backup.id().unwrap().cast_signed()).unwrap(), signal).unwrap();
        assert!(!backup.wait().await.unwrap().success());
        assert_eq!(left().is_some(), signal == Signal::KILL);
    }
    fs::remove_file(site.path("data/artifacts/large")).unwrap();
    site.succeed("backup saved", "").await;
    assert!(left().is_none());
}
