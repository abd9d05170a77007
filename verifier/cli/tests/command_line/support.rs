//! A scratch folder in which to run the program, and a few functions to run it on.

use std::{
    fs,
    path::PathBuf,
    process::{Command, Stdio},
};

pub const SAME: &str = "ret i8 %x";
pub const SAME_BY_ARITHMETIC: &str = "%a = add i8 %x, 3\n%r = sub i8 %a, 3\nret i8 %r";
pub const OFF_BY_ONE: &str = "%next = add i8 %x, 1\nret i8 %next";
pub const UNSUPPORTED: &str = "%lanes = freeze <5000 x i8> poison\nret i8 %x";
/// Equal to [`SAME`], but only a solver can tell.
pub const SAME_BY_LOGIC: &str = "%low = and i8 %x, 85\n%high = and i8 %x, -86\n%r = add i8 %low, %high\nret i8 %r";

pub fn define(name: &str, body: &str) -> String {
    format!("define i8 @{name}(i8 noundef %x) {{\n{body}\n}}\n")
}

/// `@src` and `@tgt`, with a suffix.
pub fn pair(suffix: &str, source: &str, target: &str) -> String {
    define(&format!("src{suffix}"), source) + &define(&format!("tgt{suffix}"), target)
}

pub fn llvm_tool(name: &str) -> PathBuf {
    which::which(name).unwrap_or_else(|_| panic!("this test needs {name} on PATH (Debian: apt-get install llvm-22)"))
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// The arguments are split as a shell would. After ` < ` comes a file for standard input.
    pub fn command(&self, line: &str) -> Command {
        let (arguments, input) = match line.split_once(" < ") {
            Some((arguments, name)) => (arguments, fs::File::open(self.path(name)).unwrap().into()),
            None => (line, Stdio::null()),
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_lockstep"));
        command.current_dir(&self.0).args(shlex::split(arguments).unwrap()).stdin(input).env("NO_COLOR", "1");
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// Checks the exit status of `lockstep check`, and each row's function and verdict.
    #[track_caller]
    pub fn expect(&self, arguments: &str, status: i32, verdicts: &[&str]) -> Outcome {
        let outcome = self.run(&format!("check --csv=- {arguments}"));
        assert_eq!(outcome.verdicts(), verdicts, "{outcome:?}");
        outcome.exits(status)
    }
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:?}");
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in {self:?}");
        self
    }

    /// A column of the CSV on standard output.
    pub fn column(&self, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_reader(self.stdout.as_bytes());
        let position = reader.headers().unwrap().iter().position(|header| header == name);
        let position = position.unwrap_or_else(|| panic!("no column {name} in {self:?}"));
        reader.records().map(|record| record.unwrap()[position].into()).collect()
    }

    /// Such as `src proved`.
    pub fn verdicts(&self) -> Vec<String> {
        let rows = self.column("function").into_iter().zip(self.column("verdict"));
        rows.map(|(function, verdict)| format!("{function} {verdict}").trim().into()).collect()
    }
}
