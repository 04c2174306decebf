//! `baton agent run`, as a real process that runs real shell scripts.
#![cfg(unix)]

use std::process::Stdio;
use std::time::Duration;

use baton_domain::limits::TEXT_BYTES;
use jiff::SignedDuration;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::app::{App, on_each_database};
use crate::client::{Client, text, until};

/// Has a child that holds the pipe `alive` open for writing, so reading that to its end waits for the child's death.
const LINGERER: &str = "mkfifo alive; (exec 3>alive; sleep 60) & echo started >&2; wait";

/// The agent `bot`, with a folder to work in and a channel to be given work in.
struct Bot {
    owner: Client,
    token: String,
    channel: String,
    folder: TempDir,
    data: TempDir,
    parallel: &'static str,
}

impl Bot {
    async fn of(app: &App) -> Self {
        let channel = app.owner.post("/channels", json!({ "name": "work" })).await.expect(201);
        let (token, channel) = (app.agent("bot").await.token.unwrap(), text(&channel["id"]).to_owned());
        Self {
            owner: app.owner.clone(),
            token,
            channel,
            folder: TempDir::new().unwrap(),
            data: TempDir::new().unwrap(),
            parallel: "1",
        }
    }

    fn run(&self, url: &str, command: &[&str]) -> Child {
        let mut runner = Command::new(env!("CARGO_BIN_EXE_baton"));
        runner.args(["agent", "run", "--url", url, "--token", &self.token, "--"]).args(command);
        runner.current_dir(&self.folder).env("TMPDIR", self.folder.path()).env("BATON_LOG", "baton=info");
        runner
            .env("BATON_DATA", self.data.path())
            .env("BATON_TOKEN", &self.token)
            .env("BATON_SECRET_KEY", "the server's key")
            .env("BATON_PARALLEL", self.parallel);
        runner.stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap()
    }

    fn script(&self, url: &str, script: &str) -> Child {
        self.run(url, &["sh", "-c", script])
    }

    /// Gives the assignment's route.
    async fn assign(&self, description: &str) -> String {
        let work = json!({ "agent": "bot", "channel_id": self.channel, "description": description });
        format!("/assignments/{}", text(&self.owner.post("/assignments", work).await.expect(201)["id"]))
    }

    async fn once(&self, status: &str, assignment: &str) -> Value {
        until(&self.owner, assignment, |it| it["status"] == status).await
    }

    /// The end of one assignment that `script` is run on.
    async fn outcome(app: &App, script: &str) -> Value {
        let bot = Self::of(app).await;
        let _runner = bot.script(&app.url, script);
        until(&bot.owner, &bot.assign("Go").await, |it| !it["finished_at"].is_null()).await
    }

    /// Starts [`LINGERER`] on an assignment, and gives a future that completes once its child is dead.
    async fn start_lingerer(&self) -> (String, impl Future<Output = ()>) {
        let assignment = self.assign("Wait").await;
        self.once("running", &assignment).await;
        let mut pipe = tokio::fs::File::open(self.folder.path().join("alive")).await.unwrap();
        (assignment, async move { _ = soon(tokio::io::copy(&mut pipe, &mut tokio::io::sink())).await.unwrap() })
    }
}

async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(30), future).await.unwrap()
}

async fn logged(runner: &mut Child, words: &str) {
    let mut lines = BufReader::new(runner.stderr.as_mut().unwrap()).lines();
    while !soon(lines.next_line()).await.unwrap().expect(words).contains(words) {}
}

/// A way to the server that drops its connections, and takes no new ones, while it is switched off.
async fn relay(app: &App) -> (String, watch::Sender<bool>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, server) = (format!("http://{}", listener.local_addr().unwrap()), app.url.replace("http://", ""));
    let (switch, mut on) = watch::channel(true);
    tokio::spawn(async move {
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                Ok(()) = on.changed() => connections.abort_all(),
                Ok((mut near, _)) = listener.accept() => if *on.borrow() {
                    let mut far = TcpStream::connect(&server).await.unwrap();
                    connections.spawn(async move { tokio::io::copy_bidirectional(&mut near, &mut far).await });
                },
            }
        }
    });
    (url, switch)
}

#[tokio::test]
async fn a_command_declines_a_handoff_with_a_line_of_its_output() {
    on_each_database(async |app| {
        let bot = Bot::of(&app).await;
        let script =
            r#"id=$(sed -n 's/^## Handoff \([^ ]*\) .*/\1/p'); echo Sorry.; echo "❌ Cannot accept $id: no access""#;
        let _runner = bot.script(&app.url, script);
        let contract = json!({
            "agent": "bot", "task_id": "T-1", "task": "Go", "acceptance_criteria": "Gone", "deadline": "2h",
            "priority": "low",
        });
        app.owner.post("/handoffs", contract).await.expect(201);
        let declined = bot.once("failed", "/handoffs/T-1").await;
        assert_eq!((text(&declined["failure"]), &declined["receipt"]), ("bot: Declined: no access", &Value::Null));
    })
    .await;
}

#[tokio::test]
async fn the_command_gets_the_prompt_and_the_environment_and_its_stdout_is_the_result() {
    on_each_database(async |app| {
        let bot = Bot::of(&app).await;
        let said = json!({ "content": "The key is under the mat." });
        app.owner.post(&format!("/channels/{}/messages", bot.channel), said).await.expect(201);
        let script = r#"cat; echo "$BATON_URL $BATON_WORKSPACE $BATON_CHANNEL_ID /assignments/$BATON_ASSIGNMENT_ID"
            printf %s "$BATON_TOKEN" >token"#;
        let _runner = bot.script(&app.url, script);
        let assignment = bot.assign("Open $(the) door").await;

        let prompt = "# Earlier in the channel\n\nAda: The key is under the mat.\n\n# Assignment\n\nOpen $(the) door";
        let expected = format!("{prompt}\n{} acme {} {assignment}", app.url, bot.channel);
        assert_eq!(bot.once("completed", &assignment).await["result"], expected);
        let token = std::fs::read_to_string(bot.folder.path().join("token")).unwrap();
        Client::new(&app.url, Some(&token)).get("/me").await.expect_problem(
            401,
            "unauthenticated",
            "run that has ended",
        );
    })
    .await;
}

#[tokio::test]
async fn a_failing_command_fails_the_assignment_with_the_tail_of_its_stderr() {
    on_each_database(async |app| {
        let ended = Bot::outcome(&app, "seq 1001 9000 >&2; echo half done; exit 3").await;
        let reason = text(&ended["result"]);
        assert_eq!(ended["status"], "failed");
        assert!(["status: 3", "9000", "half done"].iter().all(|words| reason.contains(words)), "{reason}");
        assert!(!reason.contains("1001"), "{reason}");
    })
    .await;
}

#[tokio::test]
async fn a_command_that_cannot_start_fails_the_assignment_with_the_cause() {
    on_each_database(async |app| {
        let bot = Bot::of(&app).await;
        let _runner = bot.run(&app.url, &["./absent"]);
        let ended = bot.once("failed", &bot.assign("Go").await).await;
        assert!(text(&ended["result"]).contains("`./absent` could not be run: No such file"), "{ended}");
    })
    .await;
}

#[tokio::test]
async fn output_that_the_server_would_refuse_is_made_to_fit_and_says_so() {
    on_each_database(async |app| {
        let ended = Bot::outcome(&app, r"printf 'start\377'; head -c 3000000 /dev/zero").await;
        let result = text(&ended["result"]);
        assert_eq!(ended["status"], "completed");
        assert!(result.starts_with("start") && result.contains("[Cut here") && result.len() <= TEXT_BYTES);
    })
    .await;
}

#[tokio::test]
async fn a_script_reports_progress_escalates_and_shares_files() {
    on_each_database(async |app| {
        let bot = Bot::of(&app).await;
        let script = r#"echo Reading >&2; echo '/escalate @ops has the key' >&2; cd "$BATON_ARTIFACTS"
            echo notes >notes.txt; mkdir tree; echo Done"#;
        let _runner = bot.script(&app.url, script);
        let ended = bot.once("completed", &bot.assign("Go").await).await;
        assert_eq!(ended["last_update"]["message"], "Reading");
        assert_eq!(ended["escalation"]["reason"], "@ops has the key");
        assert!(text(&ended["result"]).starts_with("Done\n\n`tree` was not uploaded"), "{ended}");

        let published = app.owner.get("/audit?kind=artifact_published").await.expect(200);
        assert!(published["items"].to_string().contains("notes.txt"), "{published}");
    })
    .await;
}

#[tokio::test]
async fn a_cancellation_ends_the_whole_process_group_even_if_it_ignores_the_request() {
    on_each_database(async |app| {
        let bot = Bot::of(&app).await;
        let _runner = bot.script(&app.url, &format!("trap '' TERM; {LINGERER}"));
        let (assignment, death) = bot.start_lingerer().await;
        app.owner.post(&format!("{assignment}/cancel"), json!({})).await.expect(200);
        death.await;
    })
    .await;
}

#[tokio::test]
async fn a_time_out_ends_the_process_group() {
    on_each_database(async |app| {
        let bot = Bot::of(&app).await;
        let _runner = bot.script(&app.url, LINGERER);
        let (assignment, death) = bot.start_lingerer().await;
        app.clock.advance(SignedDuration::from_mins(31));
        bot.once("timed_out", &assignment).await;
        death.await;
    })
    .await;
}

#[tokio::test]
async fn stopping_the_runner_ends_the_process_group_and_fails_the_assignment() {
    on_each_database(async |app| {
        let bot = Bot::of(&app).await;
        let mut runner = bot.script(&app.url, LINGERER);
        let (assignment, death) = bot.start_lingerer().await;
        kill_process(Pid::from_raw(runner.id().unwrap().cast_signed()).unwrap(), Signal::TERM).unwrap();
        death.await;
        assert!(soon(runner.wait()).await.unwrap().success());
        assert!(text(&bot.once("failed", &assignment).await["result"]).contains("stopped"));
    })
    .await;
}

#[tokio::test]
async fn a_result_is_kept_until_the_server_can_be_reached() {
    on_each_database(async |app| {
        let (bot, (url, switch)) = (Bot::of(&app).await, relay(&app).await);
        let mut runner = bot.script(&url, "mkfifo go; echo started >&2; cat go");
        let assignment = bot.assign("Go").await;
        bot.once("running", &assignment).await;

        switch.send_replace(false);
        logged(&mut runner, "no connection").await;
        tokio::fs::write(bot.folder.path().join("go"), "Made offline").await.unwrap();
        logged(&mut runner, "no connection").await;
        assert_eq!(app.owner.get(&assignment).await.expect(200)["status"], "running");
        switch.send_replace(true);
        assert_eq!(bot.once("completed", &assignment).await["result"], "Made offline");
    })
    .await;
}

#[tokio::test]
async fn a_runner_gives_way_to_a_newer_one() {
    on_each_database(async |app| {
        let bot = Bot::of(&app).await;
        let mut older = bot.script(&app.url, "echo older");
        logged(&mut older, "is connected").await;
        let _newer = bot.script(&app.url, "echo newer");
        assert_eq!(soon(older.wait()).await.unwrap().code(), Some(1));
        assert_eq!(bot.once("completed", &bot.assign("Go").await).await["result"], "newer");
    })
    .await;
}

#[tokio::test]
async fn a_token_that_is_not_an_agents_ends_the_runner_with_the_reason() {
    on_each_database(async |app| {
        let mut bot = Bot::of(&app).await;
        for token in ["wrong".to_owned(), app.owner.token.clone().unwrap()] {
            bot.token = token;
            let output = soon(bot.script(&app.url, "true").wait_with_output()).await.unwrap();
            let printed = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.code() == Some(1) && printed.contains("token"), "{printed}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_command_has_its_runs_token_and_none_of_the_runners_secrets() {
    on_each_database(async |app| {
        let bot = Bot { parallel: "2", ..Bot::of(&app).await };
        let _runner = bot.script(&app.url, r#"env >"$BATON_ASSIGNMENT_ID"; echo "With $BATON_TOKEN" >&2; sleep 60"#);
        let (first, second) = (bot.assign("One").await, bot.assign("Two").await);
        bot.once("running", &second).await;
        let running = bot.once("running", &first).await;
        assert_eq!(running["last_update"]["message"], "With [masked]");
        let environment = std::fs::read_to_string(bot.folder.path().join(text(&running["id"]))).unwrap();
        assert!(!environment.contains(&bot.token) && !environment.contains("BATON_SECRET_KEY"));
        let token = environment.lines().find_map(|setting| setting.strip_prefix("BATON_TOKEN="));
        Client::new(&app.url, token).create_tickets(&["By the first run"]).await;
        let filed = app.owner.list("/audit?kind=TicketCreated", "assignment_id").await;
        assert!(first.ends_with(text(&filed[0])), "{filed}");
    })
    .await;
}

#[tokio::test]
async fn runs_take_their_turns_and_those_that_wait_do_not_time_out() {
    on_each_database(async |app| {
        let bot = Bot::of(&app).await;
        let (first, second) = (bot.assign("One").await, bot.assign("Two").await);
        let _runner = bot.script(&app.url, "test -p go && exit; mkfifo go; echo started >&2; cat go");
        bot.once("running", &first).await;
        app.clock.advance(SignedDuration::from_secs(60));
        app.baton.fire_due_timers().await.unwrap();
        bot.once("queued", &second).await;
        tokio::fs::write(bot.folder.path().join("go"), "Done").await.unwrap();
        bot.once("completed", &second).await;
    })
    .await;
}

#[tokio::test]
async fn an_escalation_and_files_wait_out_a_pause() {
    on_each_database(async |app| {
        let bot = Bot::of(&app).await;
        let script = r#"mkfifo go; echo started >&2; cat go; echo '/escalate Which key?' >&2; echo Paused >&2; echo a >"$BATON_ARTIFACTS/a.txt""#;
        let (mut runner, assignment) = (bot.script(&app.url, script), bot.assign("Go").await);
        bot.once("running", &assignment).await;
        app.owner.post("/agents/bot/pause", json!({})).await;
        tokio::fs::write(bot.folder.path().join("go"), "Done").await.unwrap();
        logged(&mut runner, "is paused").await;
        app.owner.post("/agents/bot/resume", json!({})).await;

        let ended = bot.once("completed", &assignment).await;
        assert_eq!((text(&ended["escalation"]["reason"]), text(&ended["result"])), ("Which key?", "Done"));
        assert_eq!(app.owner.list("/audit?kind=ArtifactPublished", "kind").await, json!(["ArtifactPublished"]));
    })
    .await;
}

#[tokio::test]
async fn a_run_starts_only_when_the_cancelled_one_before_it_is_gone() {
    on_each_database(async |app| {
        let bot = Bot { parallel: "2", ..Bot::of(&app).await };
        let script = "if mkdir busy; then [ -e once ] && exit; touch once; trap 'sleep 0.5; rmdir busy; exit' TERM; \
            echo started >&2; sleep 60 & wait; else exit 1; fi";
        let _runner = bot.script(&app.url, script);
        let first = bot.assign("One").await;
        bot.once("running", &first).await;
        app.owner.post(&format!("{first}/cancel"), json!({})).await.expect(200);
        let ended = until(&bot.owner, &bot.assign("Two").await, |it| !it["finished_at"].is_null()).await;
        assert_eq!(ended["status"], "completed", "{ended}");
    })
    .await;
}
