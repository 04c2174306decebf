//! Runs a command in a process group of its own, and leaves nothing of that group behind.

use std::io;
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use baton_domain::limits::TEXT_BYTES;
use futures::future::{join, join3, maybe_done};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

/// Between asking a group to end and killing it.
const GRACE: Duration = Duration::from_secs(5);
/// How long after the command's exit its children may still write to its pipes.
const LINGER: Duration = Duration::from_secs(1);
/// A longer line is taken in pieces.
const LINE_BYTES: u64 = 4096;

pub struct Exit {
    pub status: ExitStatus,
    /// Its start: enough to tell whether it is over the limit of a result.
    pub stdout: String,
}

/// `None` if it was stopped.
pub async fn run(
    mut command: Command,
    input: &str,
    on_stderr_line: impl FnMut(&str),
    stop: &CancellationToken,
) -> io::Result<Option<Exit>> {
    let mut group = Group::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let Child { stdin, stdout, stderr, .. } = &mut group.leader;
    let (Some(mut stdin), Some(stdout), Some(stderr)) = (stdin.take(), stdout.take(), stderr.take()) else {
        return Err(io::Error::other("its pipes were not opened"));
    };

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

async fn lines(pipe: impl AsyncRead + Unpin, mut on_line: impl FnMut(&str)) -> io::Result<()> {
    let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
    while (&mut pipe).take(LINE_BYTES).read_until(b'\n', &mut line).await? > 0 {
        on_line(&String::from_utf8_lossy(&line));
        line.clear();
    }
    Ok(())
}

/// Dropping it kills all that is left of it. On Windows it is the one process.
struct Group {
    leader: Child,
    #[cfg(unix)]
    id: Option<rustix::process::Pid>,
}

#[cfg(unix)]
impl Group {
    fn spawn(command: &mut Command) -> io::Result<Self> {
        let leader = command.process_group(0).spawn()?;
        let id = leader.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed()));
        Ok(Self { leader, id })
    }

    fn ask_to_end(&mut self) {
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
    fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { leader: command.kill_on_drop(true).spawn()? })
    }

    fn ask_to_end(&mut self) {
        _ = self.leader.start_kill();
    }
}
