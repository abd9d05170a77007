//! Starting, asking and stopping the Z3 program.

use crate::{Budget, Exhausted};
use std::{
    io::{self, BufRead, BufReader, Read, Write},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

const MEMORY_LIMIT_MB: u32 = 4096;
/// A process that has printed this many bytes is replaced, which bounds the memory for a reply.
const MAX_OUTPUT: u64 = 1 << 30;
const END_OF_REPLY: &str = "lockstep-end-of-reply";

#[derive(Debug, thiserror::Error)]
pub enum SolverError {
    #[error("cannot start Z3 at {0}: {1}")]
    Start(PathBuf, io::Error),
    #[error("Z3 died ({0})")]
    Died(String),
    #[error("Z3 answered: {0}")]
    Reply(String),
}

/// A handle for one thread. The process starts at the first query, and again after it was lost.
pub struct Z3 {
    program: PathBuf,
    running: Option<Running>,
}

struct Running {
    child: Child,
    requests: Sender<String>,
    replies: Receiver<String>,
}

/// The Z3 in `LOCKSTEP_Z3_DIR` if that is set, else the one that the build installed.
impl Default for Z3 {
    fn default() -> Self {
        let folder = std::env::var_os("LOCKSTEP_Z3_DIR");
        Self::at(
            folder.map_or_else(|| env!("LOCKSTEP_Z3_PROGRAM").into(), |folder| PathBuf::from(folder).join("bin/z3")),
        )
    }
}

impl Z3 {
    pub fn at(program: PathBuf) -> Self {
        Self { program, running: None }
    }

    pub fn program(&self) -> &std::path::Path {
        &self.program
    }

    /// What Z3 prints in answer to the commands. When the budget ends first, Z3 is killed.
    pub(super) fn ask(&mut self, commands: String, budget: Budget) -> Result<String, SolverError> {
        let mut running = match self.running.take() {
            Some(running) => running,
            None => self.start().map_err(|error| SolverError::Start(self.program.clone(), error))?,
        };
        // If the process is gone, the reply says so.
        running.requests.send(commands).ok();
        match running.replies.recv_timeout(budget.time_left().unwrap_or(Duration::MAX)) {
            Ok(reply) => {
                self.running = Some(running);
                Ok(reply)
            }
            Err(RecvTimeoutError::Timeout) => Exhausted::Time.raise(),
            Err(RecvTimeoutError::Disconnected) => Err(SolverError::Died(running.stop())),
        }
    }

    /// Stops a process whose reply made no sense, so that it cannot spoil later queries.
    pub(super) fn distrust(&mut self, reply: &str) -> SolverError {
        self.running = None;
        SolverError::Reply(reply.lines().next().unwrap_or_default().into())
    }

    fn start(&self) -> io::Result<Running> {
        let mut command = Command::new(&self.program);
        command.args(["-in", "-smt2", &format!("-memory:{MEMORY_LIMIT_MB}")]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((requests, pending), (answered, replies)) = (mpsc::channel::<String>(), mpsc::channel());
        let running = Running { child, requests, replies };
        // Each direction has its own thread, so that a full pipe never blocks the one that keeps the time.
        thread::Builder::new().spawn(move || {
            pending.iter().try_for_each(|commands| writeln!(input, "{commands}(echo \"{END_OF_REPLY}\")"))
        })?;
        thread::Builder::new().spawn(move || {
            let mut reply = String::new();
            for line in BufReader::new(output.take(MAX_OUTPUT)).lines().map_while(Result::ok) {
                if line != END_OF_REPLY {
                    reply.extend([&line, "\n"]);
                } else if answered.send(std::mem::take(&mut reply)).is_err() {
                    break;
                }
            }
        })?;
        Ok(running)
    }
}

impl Running {
    /// How the process ended.
    fn stop(&mut self) -> String {
        // Z3's own code for reaching its memory limit.
        const OUT_OF_MEMORY: i32 = 101;
        self.child.kill().ok();
        match self.child.wait() {
            Ok(status) if status.code() == Some(OUT_OF_MEMORY) => "out of memory".into(),
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
    }
}
