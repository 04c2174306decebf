//! `baton serve --demo`, as a real process.

use std::process::Stdio;

use baton_workflow::testing::PASSWORD;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::client::{Client, text, until};

#[tokio::test]
async fn the_demos_scripted_agent_does_what_its_welcome_says() {
    let folder = TempDir::new().unwrap();
    let baton = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_baton"));
        command.args(arguments.split(' ')).env_clear().env("TMPDIR", folder.path()).env("BATON_JSON", "1");
        command.env("BATON_LOG", "error").stdout(Stdio::piped()).kill_on_drop(true);
        command
    };
    let first_line = async |child: &mut Child| -> Value {
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next_line().await;
        serde_json::from_str(&line.unwrap().unwrap()).unwrap()
    };
    let mut server = baton("serve --demo --listen 127.0.0.1:0").spawn().unwrap();
    let ready = first_line(&mut server).await;
    let data = folder.path().read_dir().unwrap().next().unwrap().unwrap().path().join("files");
    std::fs::write(data.join("password"), PASSWORD).unwrap();
    let mut create = baton("admin create-user --email ada@example.com --name Ada --workspace demo --password-stdin");
    create.env("BATON_DATA", &data).stdin(std::fs::File::open(data.join("password")).unwrap());
    let user = first_line(&mut create.spawn().unwrap()).await;
    let ada = Client::new(text(&ready["url"]), user["token"].as_str()).in_workspace("demo");

    until(&ada, "/agents/demo-scripted", |agent| agent["online"] == true).await;
    let general = "/channels/general/messages";
    let welcome = ada.list(general, "content").await;
    for content in text(&welcome[0]).split('`').filter(|code| code.starts_with("/assign")).chain(["@demo-scripted hi"])
    {
        ada.post(general, json!({ "content": content })).await.expect(201);
    }
    until(&ada, general, |page| page.to_string().contains("all that I can say")).await;
    let ended = |it: &Value| !it["finished_at"].is_null();
    let page = until(&ada, "/assignments?agent=demo-scripted&channel=general", |page| {
        page["items"].as_array().unwrap().iter().all(ended)
    })
    .await;
    let outcome = |it: &Value| format!("{}: {} {}", it["description"], it["status"], it["escalation"].is_object());
    let mut outcomes: Vec<_> = page["items"].as_array().unwrap().iter().map(outcome).collect();
    outcomes.sort();
    let expected = [
        r#""Please escalate": "completed" true"#,
        r#""Please fail": "failed" false"#,
        r#""Summarize this week": "completed" false"#,
    ];
    assert_eq!(outcomes, expected);

    let status = |plans: &Value, step: usize| plans["items"][0]["steps"][step]["ticket"]["status"].clone();
    let plans = until(&ada, "/plans", |plans| status(plans, 0) == "inReview").await;
    let first = text(&plans["items"][0]["steps"][0]["ticket"]["key"]);
    ada.post(&format!("/tickets/{first}/review"), json!({ "accept": true })).await.expect(200);
    until(&ada, "/plans", |plans| status(plans, 1) == "inReview").await;
}
