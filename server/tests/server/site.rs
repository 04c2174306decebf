//! The `baton` binary, with a place to run in.

use std::fs;
use std::path::PathBuf;
use std::process::{Output, Stdio};

use baton_workflow::Location;
use baton_workflow::testing::{Backend, PASSWORD, TestDatabase};
use serde_json::Value;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

/// An installation: a folder to work in, which holds the data unless that is in PostgreSQL.
pub struct Site {
    pub folder: TempDir,
    pub database: TestDatabase,
}

pub async fn on_each_database(test: impl AsyncFn(Site)) {
    for backend in Backend::all() {
        test(Site::new(backend).await).await;
    }
}

impl Site {
    pub async fn new(backend: Backend) -> Self {
        Self { folder: TempDir::new().unwrap(), database: TestDatabase::new(backend).await }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_baton"));
        command.args(arguments.split(' ')).current_dir(&self.folder).kill_on_drop(true);
        command.env_clear().env("BATON_DATA", "data").env("BATON_JSON", "1").env("BATON_LOG", "error");
        if let Location::Postgres(url) = &self.database.location {
            command.env("BATON_DATABASE_URL", url);
        }
        command
    }

    pub fn write(&self, name: &str, content: &str) {
        fs::write(self.path(name), content).unwrap();
    }

    pub async fn run(&self, arguments: &str, input: &str) -> Output {
        self.write("stdin", input);
        let stdin = fs::File::open(self.path("stdin")).unwrap();
        let mut command = self.command(arguments);
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap().wait_with_output().await.unwrap()
    }

    pub async fn succeed(&self, arguments: &str, input: &str) -> Value {
        let output = self.run(arguments, input).await;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Checks that the command exits 1, with `words` in what it prints.
    pub async fn fail(&self, arguments: &str, words: &str) {
        let output = self.run(arguments, "").await;
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(1) && printed.contains(words), "{}: {printed}", output.status);
    }

    pub async fn create_owner(&self) -> Value {
        let arguments = "admin create-user --email ada@example.com --name Ada --workspace acme --password-stdin";
        self.succeed(arguments, &format!("{PASSWORD}\n")).await
    }

    /// Starts a server, and gives what it printed once ready.
    pub async fn serve(&self, arguments: &str) -> (Child, Value) {
        let mut server =
            self.command(arguments).env("BATON_LISTEN", "127.0.0.1:0").stdout(Stdio::piped()).spawn().unwrap();
        let ready = BufReader::new(server.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
        (server, serde_json::from_str(&ready).unwrap())
    }
}
