//! Outside programs: LLVM's tools and the user's compiler. None is run through a shell.

use crate::interrupt::Interrupt;
use anyhow::{Context, Result, bail, ensure};
pub use lockstep_targets::text::newest_versioned;
use rustix::process::{Pid, Signal, kill_process_group};
use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Seek, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, Output, Stdio},
    sync::mpsc,
    time::{Duration, Instant},
};

/// How many lines of a failed program's complaint are passed on.
const COMPLAINT_LINES: usize = 6;
/// A program that has printed this much is taken to print for ever.
const MAX_OUTPUT: u64 = 1 << 30;
const POLL: Duration = Duration::from_millis(20);

/// Runs a program to its end with `input` as its standard input, and fails unless it succeeds.
pub fn output_of(command: &mut Command, input: &[u8]) -> Result<Output> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(as_file(input)?).output().with_context(|| format!("cannot run {program}"))?;
    if !output.status.success() {
        bail!("{program} failed ({}): {}", output.status, complaint(&output));
    }
    Ok(output)
}

/// The standard error of a program, as it is written. The program is killed when this is dropped.
pub fn errors_of(command: &mut Command, input: &[u8]) -> Result<impl BufRead + Send + use<>> {
    struct Running(Child);
    impl Read for Running {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.stderr.as_mut().expect("a pipe").read(buffer)
        }
    }
    impl Drop for Running {
        fn drop(&mut self) {
            self.0.kill().and_then(|()| self.0.wait()).ok();
        }
    }
    let program = command.get_program().display().to_string();
    let child = command.stdin(as_file(input)?).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    Ok(BufReader::with_capacity(1 << 16, Running(child.with_context(|| format!("cannot run {program}"))?)))
}

pub fn complaint(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).lines().take(COMPLAINT_LINES).collect::<Vec<_>>().join("\n")
}

/// As [`output_of`], but any exit status will do. `None` if the time ran out. Nothing that it started outlives it.
pub fn output_within(
    command: &mut Command,
    input: &[u8],
    limit: Duration,
    interrupt: &Interrupt,
) -> Result<Option<Output>> {
    let program = command.get_program().display().to_string();
    let mut streams = [as_file(&[])?, as_file(&[])?];
    command.stdin(as_file(input)?).stdout(streams[0].try_clone()?).stderr(streams[1].try_clone()?).process_group(0);
    let mut child = command.spawn().with_context(|| format!("cannot run {program}"))?;
    let (group, start, (ended, has_ended)) = (Pid::from_child(&child), Instant::now(), mpsc::channel());
    let status = std::thread::scope(|scope| {
        scope.spawn(move || ended.send(child.wait()));
        let is_flooding = || streams.iter().any(|stream| stream.metadata().is_ok_and(|file| file.len() > MAX_OUTPUT));
        let status = loop {
            match has_ended.recv_timeout(POLL) {
                Err(_) if start.elapsed() < limit && !interrupt.is_raised() && !is_flooding() => {}
                status => break status.ok(),
            }
        };
        // It fails if nothing is left of the group.
        kill_process_group(group, Signal::KILL).ok();
        status
    });
    ensure!(!interrupt.is_raised(), "interrupted");
    let Some(status) = status.transpose()? else { return Ok(None) };
    let [mut stdout, mut stderr] = [Vec::new(), Vec::new()];
    for (stream, bytes) in streams.iter_mut().zip([&mut stdout, &mut stderr]) {
        stream
            .rewind()
            .and_then(|()| stream.take(MAX_OUTPUT).read_to_end(bytes))
            .context("cannot read a temporary file")?;
    }
    Ok(Some(Output { status, stdout, stderr }))
}

fn as_file(bytes: &[u8]) -> Result<File> {
    let mut file = tempfile::tempfile().context("cannot make a temporary file")?;
    file.write_all(bytes).and_then(|()| file.rewind()).context("cannot write a temporary file")?;
    Ok(file)
}
