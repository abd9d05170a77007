//! Writers that are killed, that run out of room, and that run at once. Each is this test program, started again.

use super::*;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use std::{
    env,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    time::Duration,
};
use tempfile::tempdir;

const RECORDED: &str = "recorded ";

#[test]
#[ignore = "the other tests start it as a process"]
fn writer() {
    let Ok(job) = env::var("REPORT_WRITER") else { return };
    let (name, count) = job.split_once(' ').unwrap();
    let mut report = Report::create(Path::new(".")).unwrap();
    for number in 0..count.parse().unwrap() {
        let name = format!("{name}-{number}");
        report.record(vec![sighting(&name), sighting("shared")]).unwrap();
        println!("\n{RECORDED}{name}");
    }
}

/// `setup` is shell code that runs first.
fn writer_in(folder: &Path, name: usize, count: usize, setup: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{setup} exec \"$0\" --exact durability::writer --ignored --nocapture")]);
    command.arg(env::current_exe().unwrap()).env("REPORT_WRITER", format!("{name} {count}"));
    command.current_dir(folder).stdout(Stdio::piped());
    command
}

fn recorded_names(output: impl BufRead) -> impl Iterator<Item = String> {
    output.lines().filter_map(|line| line.unwrap().strip_prefix(RECORDED).map(String::from))
}

#[track_caller]
fn assert_whole(folder: &Path, names: &[String]) {
    let report = Report::open(folder).unwrap();
    for name in names {
        assert!(report.bugs().iter().any(|bug| bug.summary == *name), "{name} is lost");
    }
    for bug in report.bugs() {
        assert_eq!(report.read_file(&bug.reproducer).unwrap(), bug.summary.as_bytes());
    }
    let shared = report.bugs().iter().find(|bug| bug.summary == "shared").unwrap();
    assert_eq!(shared.seen, report.bugs().len() as u64 - 1, "a change was made in part");
}

#[test]
fn a_kill_at_any_moment_loses_no_reported_row() {
    let (folder, mut random, mut names) = (tempdir().unwrap(), SmallRng::seed_from_u64(1), Vec::new());
    for round in 0..30 {
        let mut child = writer_in(folder.path(), round, 10_000, "").spawn().unwrap();
        let mut reported = recorded_names(BufReader::new(child.stdout.take().unwrap()));
        names.push(reported.next().expect("a writer can follow a killed one"));
        std::thread::sleep(Duration::from_micros(random.random_range(0..5_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        names.extend(reported);
        assert_whole(folder.path(), &names);
    }
    report_of(folder.path(), &["last"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2, "kills leave litter");
}

#[test]
fn writers_at_once_lose_nothing_of_each_other() {
    let folder = tempdir().unwrap();
    let children = [0, 1, 2, 3].map(|name| writer_in(folder.path(), name, 15, "").spawn().unwrap());
    let outputs = children.map(|child| child.wait_with_output().unwrap().stdout);
    let names: Vec<_> = outputs.iter().flat_map(|output| recorded_names(&output[..])).collect();
    assert_eq!(names.len(), 60);
    assert_whole(folder.path(), &names);
}

#[test]
fn a_write_that_runs_out_of_room_spoils_nothing() {
    let folder = tempdir().unwrap();
    let output = writer_in(folder.path(), 0, 1_000, "trap '' XFSZ; ulimit -f 2;").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("FileTooLarge"), "{output:?}");
    assert_whole(folder.path(), &recorded_names(&output.stdout[..]).collect::<Vec<_>>());
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}
