//! The terminal client, as a real process against a running server.

use std::process::Stdio;

use baton_domain::coding::{AppendTranscript, Passage, PassageKind};
use baton_domain::members::Via;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use crate::app::{App, on_each_database};
use crate::client::text;

/// Sets a window's title, clears the screen in both encodings, and turns the text around.
const HOSTILE: &str = "a\u{1b}]0;owned\u{7}\u{1b}[2J\u{9b}2J\u{202e}z";

struct Terminal(TempDir);

impl Terminal {
    async fn signed_in(app: &App, token: &Option<String>) -> Self {
        let terminal = Self(TempDir::new().unwrap());
        let said = terminal.run(&["login", "--url", &app.url], &format!("{}\n", token.as_ref().unwrap())).await;
        assert!(said.as_ref().unwrap().starts_with("Signed in to"), "{said:?}");
        terminal
    }

    fn start(&self, words: &[&str]) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_baton"));
        command.args(words).env_clear().env("BATON_DATA", self.0.path()).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Its stdout or, if it fails, its stderr. Neither ever holds a control character.
    async fn run(&self, words: &[&str], input: &str) -> Result<String, String> {
        let mut child = self.start(words);
        child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
        let output = child.wait_with_output().await.unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            !format!("{stdout}{stderr}").contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']),
            "{stdout:?} {stderr:?}"
        );
        if output.status.success() { Ok(stdout) } else { Err(stderr) }
    }

    async fn ask(&self, line: &str) -> Result<String, String> {
        self.run(&line.split(' ').collect::<Vec<_>>(), "").await
    }
}

#[tokio::test]
async fn a_person_works_on_tickets_from_a_shell() {
    on_each_database(async |app| {
        let (shell, _bot) = (Terminal::signed_in(&app, &app.owner.token).await, app.agent("bot").await);
        let create = [
            "ticket",
            "create",
            "Fix 語",
            "--description",
            "-",
            "--label",
            "bug",
            "--due",
            "2031-01-31",
            "--assignee",
            "me",
        ];
        assert_eq!(shell.run(&create, "From stdin").await.unwrap(), "Created ACME-1.\n");
        for line in [
            "ticket create Second --priority high",
            "ticket edit ACME-1 --due none --label ui --remove-label bug",
            "ticket link ACME-1 blocked-by ACME-2",
            "ticket comment ACME-1 Hello",
            "ticket status ACME-2 done",
            "ticket dispatch ACME-1 bot --message Quickly",
        ] {
            shell.ask(line).await.unwrap();
        }
        let table = "KEY     STATUS  PRIORITY  ASSIGNEE  TITLE\n\
                     ACME-2  done    high      -         Second\n\
                     ACME-1  open    none      Ada       Fix 語\n";
        assert_eq!(shell.ask("ticket list").await.unwrap(), table);
        assert_eq!(shell.ask("ticket list --status done --label ui").await.unwrap(), "No ticket matches.\n");
        let shown: Value = serde_json::from_str(&shell.ask("ticket show ACME-1 --json").await.unwrap()).unwrap();
        let facts = json!([
            shown["description"],
            shown["labels"],
            shown["due_date"],
            shown["relations"][0]["key"],
            shown["comments"][0]["content"]
        ]);
        assert_eq!(facts, json!(["From stdin", ["ui"], null, "ACME-2", "Hello"]));
        assert_eq!(app.owner.list("/assignments", "description").await, json!(["Quickly"]));
    })
    .await;
}

#[tokio::test]
async fn a_refusal_names_its_cause_and_a_saved_token_goes_to_no_other_server() {
    on_each_database(async |app| {
        let shell = Terminal::signed_in(&app, &app.agent("bot").await.token).await;
        app.owner.create_tickets(&["One"]).await;
        for (line, words) in [
            ("ticket status ACME-1 done".to_owned(), "ACME-1 stays open. From there it can go to: inProgress"),
            ("ticket show ../me".to_owned(), "There is no ticket"),
            ("ticket list --token wrong".to_owned(), "token"),
            (format!("inbox --url {}", app.second_node().await), "there is no token for"),
        ] {
            let refusal = shell.ask(&line).await.unwrap_err();
            assert!(refusal.contains(words), "{line}: {refusal}");
        }
    })
    .await;
}

#[tokio::test]
async fn no_text_from_a_ticket_drives_the_terminal_and_logs_follow_a_run_to_its_end() {
    on_each_database(async |app| {
        let (shell, bot) = (Terminal::signed_in(&app, &app.owner.token).await, app.agent("bot").await);
        app.owner
            .post("/tickets", json!({ "title": HOSTILE, "description": HOSTILE, "labels": [HOSTILE] }))
            .await
            .expect(201);
        let run = app.owner.post("/assignments", json!({ "agent": "bot", "ticket": "ACME-1" })).await.expect(201);
        let (route, assignment) = (format!("/assignments/{}", text(&run["id"])), text(&run["id"]).parse().unwrap());
        bot.post(&format!("{route}/ack"), json!({})).await.expect(200);
        let runner = app.baton.actor_for_token(bot.token.as_ref().unwrap(), Via::Bridge).await.unwrap();
        let say = async |after, words: &str| {
            let passages = vec![Passage::new(PassageKind::Output, words)];
            app.baton.execute(&runner, AppendTranscript { assignment, after, passages }).await.unwrap();
        };

        say(0, "\u{1b}[31mFirst\u{1b}[0m\n").await;
        let mut following = shell.start(&["logs", "--follow", "ACME-1"]);
        let mut lines = BufReader::new(following.stdout.take().unwrap());
        let mut printed = String::new();
        lines.read_line(&mut printed).await.unwrap();
        say(1, "Second\n").await;
        bot.post(&format!("{route}/complete"), json!({ "status": "completed", "summary": "Done" })).await.expect(200);
        lines.read_to_string(&mut printed).await.unwrap();
        assert_eq!(printed, "First\nSecond\n== bot: Completed. Done\n");

        say(2, HOSTILE).await;
        bot.post("/tickets/ACME-1/comments", json!({ "content": format!("@Ada {HOSTILE}") })).await.expect(201);
        for line in ["ticket list", "ticket show ACME-1", "inbox", "logs"] {
            assert!(shell.ask(line).await.unwrap().contains("\\u{202e}z"), "{line}");
            assert!(shell.ask(&format!("{line} --json")).await.unwrap().contains("\\u009b2J"), "{line}");
        }
        shell.ask(&format!("ticket show {HOSTILE}")).await.unwrap_err();
    })
    .await;
}
