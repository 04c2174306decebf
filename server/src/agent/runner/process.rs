//! Runs a command in a process group of its own, and leaves nothing of that group behind.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use baton_domain::coding::code_block;
use baton_domain::limits::TEXT_BYTES;
use futures::future::{join, join3, maybe_done};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

/// Between asking a group to end and killing it.
pub const GRACE: Duration = Duration::from_secs(5);
/// How long after the command's exit its children may still write to its pipes.
pub const LINGER: Duration = Duration::from_secs(1);
/// A longer line is taken in pieces.
const LINE_BYTES: u64 = 64 * 1024;
const TAIL_LINES: usize = 20;
/// These would point git at the repository from whose hook or shell the runner was started.
const GIT_PLACES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

pub struct Exit {
    pub status: ExitStatus,
    /// Its start: enough to tell whether it is over the limit of a result.
    pub stdout: String,
}

/// The last lines that a command printed.
#[derive(Default)]
pub struct Tail(VecDeque<String>);

impl Tail {
    pub fn push(&mut self, line: &str) {
        if self.0.len() == TAIL_LINES {
            self.0.pop_front();
        }
        self.0.extend((!line.trim().is_empty()).then(|| line.to_owned()));
    }

    pub fn as_code(&self) -> String {
        code_block(&self.0.iter().map(String::as_str).collect::<String>())
    }
}

/// Whatever the runner starts, it starts with this.
pub fn command(program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    // The runner's own token is among these, and beside a server so are its key and its database.
    let own = std::env::vars_os().map(|(name, _)| name).filter(|name| name.as_encoded_bytes().starts_with(b"BATON_"));
    for name in own.chain(GIT_PLACES.map(Into::into)) {
        command.env_remove(name);
    }
    command.current_dir(folder).env("PWD", folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// `None` if it was stopped.
pub async fn run(
    mut command: Command,
    input: &str,
    on_stderr_line: impl FnMut(&str),
    stop: &CancellationToken,
) -> io::Result<Option<Exit>> {
    let mut group = Group::spawn(&mut command)?;
    let (mut stdin, stdout, stderr) = group.pipes()?;

    let mut output = Vec::new();
    let status = {
        // A command need not read its input.
        let feed = async move { _ = stdin.write_all(input.as_bytes()).await };
        let mut pipes = pin!(maybe_done(join3(feed, keep_start(stdout, &mut output), lines(stderr, on_stderr_line))));
        let mut open = true;
        let status = loop {
            tokio::select! {
                status = group.leader.wait() => break status?,
                () = &mut pipes, if open => open = false,
                () = stop.cancelled() => {
                    group.ask_to_end();
                    _ = timeout(GRACE, join(group.leader.wait(), pipes)).await;
                    return Ok(None);
                }
            }
        };
        _ = timeout(LINGER, pipes).await;
        status
    };
    Ok(Some(Exit { status, stdout: String::from_utf8_lossy(&output).into_owned() }))
}

/// Reads on to the end, so that the command never waits on a full pipe.
async fn keep_start(mut pipe: impl AsyncRead + Unpin, kept: &mut Vec<u8>) -> io::Result<u64> {
    (&mut pipe).take(TEXT_BYTES as u64 + 1).read_to_end(kept).await?;
    tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await
}

pub async fn lines(pipe: impl AsyncRead + Unpin, mut on_line: impl FnMut(&str)) -> io::Result<()> {
    let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
    while (&mut pipe).take(LINE_BYTES).read_until(b'\n', &mut line).await? > 0 {
        on_line(&String::from_utf8_lossy(&line));
        line.clear();
    }
    Ok(())
}

/// Dropping it kills all that is left of it. On Windows it is the one process.
pub struct Group {
    pub leader: Child,
    #[cfg(unix)]
    id: Option<rustix::process::Pid>,
}

impl Group {
    pub fn pipes(&mut self) -> io::Result<(ChildStdin, ChildStdout, ChildStderr)> {
        match (self.leader.stdin.take(), self.leader.stdout.take(), self.leader.stderr.take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => Ok((stdin, stdout, stderr)),
            _ => Err(io::Error::other("its pipes were not opened")),
        }
    }
}

#[cfg(unix)]
impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let leader = command.process_group(0).spawn()?;
        let id = leader.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed()));
        Ok(Self { leader, id })
    }

    pub fn ask_to_end(&mut self) {
        self.signal(rustix::process::Signal::TERM);
    }

    fn signal(&self, signal: rustix::process::Signal) {
        if let Some(id) = self.id {
            // It fails if the group has ended already.
            _ = rustix::process::kill_process_group(id, signal);
        }
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        self.signal(rustix::process::Signal::KILL);
    }
}

#[cfg(windows)]
impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { leader: command.kill_on_drop(true).spawn()? })
    }

    pub fn ask_to_end(&mut self) {
        _ = self.leader.start_kill();
    }
}
