//! The `baton` binary, as a real process.

use std::fs;

use baton_workflow::testing::PASSWORD;
use reqwest::Method;
use serde_json::json;
use tokio::process::Command;

use crate::browser::Browser;
use crate::client::{Client, send};
use crate::site::on_each_database;

const EXPORT: &str = r#"{"id":"x-1","title":"Door","status":"open","priority":1,"issue_type":"epic"}
{"id":"x-2","title":"Hinge","status":"closed","dependencies":[{"depends_on_id":"x-1","type":"parent-child"}]}
{"id":"x-3","title":"Gone","status":"tombstone"}
"#;

#[tokio::test]
async fn commands_work_beside_a_running_server() {
    on_each_database(async |site| {
        let (_server, ready) = site.serve("serve").await;
        let (url, user) = (ready["url"].as_str().unwrap(), site.create_owner().await);
        let ada = Client::new(url, user["token"].as_str());
        assert_eq!(ada.get("/me").await.expect(200)["id"], user["id"]);

        site.succeed("admin seed --workspace acme --tickets 30", "").await;
        assert_eq!(ada.list("/tickets", "key").await.as_array().unwrap().len(), 30);

        site.succeed("admin reset-password --email ada@example.com --password-stdin", "a new password\r\n").await;
        assert!(Browser::new(url).sign_in("ada", PASSWORD).await.status >= 400);
        assert!(Browser::new(url).sign_in("ada", "a new password").await.status < 400);
    })
    .await;
}

#[tokio::test]
async fn only_an_empty_server_prints_a_set_up_link() {
    on_each_database(async |site| {
        let (_server, ready) = site.serve("serve").await;
        assert!(ready["entry_link"].as_str().unwrap().starts_with(ready["url"].as_str().unwrap()));
        site.create_owner().await;
        assert_eq!(site.serve("serve").await.1["entry_link"], json!(null));
    })
    .await;
}

#[tokio::test]
async fn the_demo_leaves_the_real_data_alone() {
    on_each_database(async |site| {
        let (_server, ready) = site.serve("serve --demo").await;
        assert!(ready["entry_link"].is_string());
        assert!(!site.folder.path().join("data").exists());
        assert!(site.serve("serve").await.1["entry_link"].is_string(), "the real database is no longer empty");
    })
    .await;
}

#[cfg(unix)]
#[tokio::test]
async fn sigterm_stops_the_server_cleanly() {
    on_each_database(async |site| {
        let (mut server, ready) = site.serve("serve").await;
        assert_eq!(
            send(Client::new(ready["url"].as_str().unwrap(), None).at(Method::GET, "/readyz")).await.status,
            200
        );
        Command::new("sh").args(["-c", &format!("kill {}", server.id().unwrap())]).status().await.unwrap();
        assert!(server.wait().await.unwrap().success());
    })
    .await;
}

#[tokio::test]
async fn only_the_first_real_import_of_a_file_creates_anything() {
    on_each_database(async |site| {
        site.create_owner().await;
        site.write("good", EXPORT);
        site.write("cut", &format!("{EXPORT}{{\"id\":"));
        site.fail("import cut --workspace acme", "line 4").await;
        site.fail("import absent --workspace acme", "absent").await;
        site.fail("import good --workspace nowhere", "nowhere").await;

        for (option, expected) in [(" --dry-run", [2, 0, 0, 1]), ("", [2, 0, 0, 1]), ("", [0, 0, 2, 1])] {
            let report = site.succeed(&format!("import good --workspace acme{option}"), "").await;
            assert_eq!(["created", "updated", "unchanged", "skipped"].map(|count| report[count].clone()), expected);
            assert_eq!(report["warnings"], json!([]));
        }
    })
    .await;
}

#[tokio::test]
async fn an_import_file_over_200_megabytes_is_refused_unread() {
    on_each_database(async |site| {
        fs::File::create(site.folder.path().join("huge")).unwrap().set_len(200 * 1024 * 1024 + 1).unwrap();
        site.fail("import huge --workspace acme", "200 MB").await;
    })
    .await;
}

#[tokio::test]
async fn verifying_an_export_names_the_first_event_that_is_wrong() {
    on_each_database(async |site| {
        site.create_owner().await;
        site.succeed("admin seed --workspace acme --tickets 5", "").await;
        let whole = site.succeed("audit verify --workspace acme", "").await;
        let export = String::from_utf8(site.run("audit export --workspace acme", "").await.stdout).unwrap();
        site.write("log", &export);
        assert_eq!(site.succeed("audit verify --file log", "").await, whole);

        let verify = format!("audit verify --file log --head {}", whole["head"]["hash"].as_str().unwrap());
        let lines: Vec<_> = export.lines().collect();
        for (log, words) in [
            (export.replacen("WorkspaceCreated", "WorkspaceUpdated", 1), "Event 1 was altered"),
            ([&lines[..2], &lines[3..]].concat().join("\n"), "Event 3 was removed"),
            (lines[..lines.len() - 1].join("\n"), "shortened"),
            (format!("{}\nnonsense", lines[0]), "line 2"),
        ] {
            site.write("log", &log);
            site.fail(&verify, words).await;
        }
    })
    .await;
}

#[tokio::test]
async fn completions_are_a_script_that_bash_takes() {
    on_each_database(async |site| {
        site.write("completions", str::from_utf8(&site.run("completions bash", "").await.stdout).unwrap());
        let script = ". ./completions; COMP_WORDS=(baton res) COMP_CWORD=1; _baton baton res baton; echo $COMPREPLY";
        let completed = Command::new("bash").args(["-c", script]).current_dir(&site.folder).output().await.unwrap();
        assert_eq!(completed.stdout, b"restore\n");
    })
    .await;
}
