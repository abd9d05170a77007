//! A row of the page: what a bug, a checked function and a check of the gate have in common.

use super::{
    input::{Input, Origin},
    shards::is_summary,
};
use crate::output::{fit_cell, render::TRACE_HEADINGS};
use lockstep_difftest::report::{Bug, Report, State, sheet::Row};
use lockstep_refine::Verdict;
use std::borrow::Cow;

/// How much a row needs attention, most first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Fault,
    Undecided,
    #[default]
    Good,
}

#[derive(Default)]
pub struct Entry<'a> {
    pub tone: Tone,
    report: Cow<'a, str>,
    /// Or the kind of a bug.
    verdict: Cow<'a, str>,
    /// Of a bug, or whether the gate passes.
    status: Cow<'a, str>,
    /// Of a check of the gate.
    kind: &'a str,
    pass: &'a str,
    name: &'a str,
    /// The file, or the compiler that has the bug.
    place: Cow<'a, str>,
    summary: &'a str,
    seconds: &'a str,
    /// A line of `title: value` for each column that has no field here.
    facts: String,
    source: Cow<'a, str>,
    target: Cow<'a, str>,
    counterexample: String,
    /// The two executions.
    trace: String,
    command: &'a str,
}

impl<'a> Entry<'a> {
    pub fn all_of(input: &'a Input) -> Vec<Self> {
        let report = input.path().to_string_lossy();
        let named = |entry: Self| Self { report: report.clone(), ..entry };
        match input {
            Input::Bugs(bugs) => bugs.bugs().iter().map(|bug| named(Self::of_bug(bugs, bug))).collect(),
            Input::Results(origin, sheet) => {
                let own = origin.columns();
                let titles = sheet.titles().map(|(_, title)| title);
                let added: Vec<_> =
                    titles.filter(|title| !own.iter().any(|own| own.eq_ignore_ascii_case(title))).collect();
                sheet.rows().map(|row| named(Self::of_result(*origin, row, &added))).collect()
            }
        }
    }

    fn of_bug(report: &'a Report, bug: &'a Bug) -> Self {
        let contents = |relative: &str| match (!relative.is_empty()).then(|| report.read_file(relative)) {
            None => Cow::default(),
            Some(Ok(bytes)) if bytes.contains(&0) => format!("; {relative} is binary").into(),
            Some(Ok(bytes)) => fit_cell(&String::from_utf8_lossy(&bytes)).into(),
            Some(Err(error)) => format!("; {error}").into(),
        };
        let seen = bug.seen.to_string();
        let facts = [
            ("rule", &*bug.rule),
            ("target", &bug.target),
            ("seed", &bug.seed),
            ("times seen", &seen),
            ("reproducer", &bug.reproducer),
        ];
        let results = [("input", &bug.input), ("expected", &bug.expected), ("actual", &bug.actual)];
        let results = results.iter().filter(|(_, text)| !text.is_empty());
        Self {
            tone: if bug.status == State::Fixed { Tone::Good } else { Tone::Fault },
            verdict: bug.kind.to_string().into(),
            status: bug.status.to_string().into(),
            pass: &bug.pass,
            name: &bug.id,
            place: format!("{} {}", bug.compiler, bug.version).into(),
            summary: &bug.summary,
            facts: lines_of(facts.into_iter().chain(report.added_cells(&bug.id))),
            source: contents(&bug.reproducer),
            target: contents(&bug.output),
            counterexample: results.map(|(title, text)| format!("{title}\n{text}")).collect::<Vec<_>>().join("\n\n"),
            command: &bug.command,
            ..Self::default()
        }
    }

    fn of_result(origin: Origin, row: Row<'a>, added: &[&str]) -> Self {
        let verdict = row.one_of("verdict", &Verdict::NAMES).unwrap_or_default();
        let whole = row.text("counterexample").replace("\r\n", "\n");
        let is_trace = |section: &&str| {
            section.lines().next().is_some_and(|first| first.split('|').map(str::trim).eq(TRACE_HEADINGS))
        };
        let (trace, rest): (Vec<_>, Vec<_>) = whole.split("\n\n").partition(is_trace);
        let (name, kind, status) = match origin {
            Origin::Check => (row.text("function"), "", ""),
            Origin::Gate if is_summary(row) => (row.text("pass"), "pass", row.text("gate")),
            Origin::Gate => (row.text("name"), row.text("kind"), row.text("gate")),
        };
        Self {
            tone: match verdict {
                "proved" => Tone::Good,
                "refuted" | "error" => Tone::Fault,
                _ => Tone::Undecided,
            },
            verdict: verdict.into(),
            status: status.into(),
            kind,
            pass: row.text("pass"),
            name,
            place: row.text("file").into(),
            summary: row.text("reason"),
            seconds: row.text("seconds"),
            facts: lines_of(added.iter().map(|title| (*title, row.text(title)))),
            source: row.text("source").into(),
            target: row.text("target").into(),
            counterexample: rest.join("\n\n"),
            trace: trace.concat(),
            ..Self::default()
        }
    }

    /// By the names that the page's script knows. Those that are often empty come last.
    pub fn fields(&self) -> [(&'static str, &str); 16] {
        let tone = match self.tone {
            Tone::Fault => "fault",
            Tone::Undecided => "undecided",
            Tone::Good => "good",
        };
        [
            ("tone", tone),
            ("report", &self.report),
            ("verdict", &self.verdict),
            ("name", self.name),
            ("place", &self.place),
            ("seconds", self.seconds),
            ("pass", self.pass),
            ("status", &self.status),
            ("kind", self.kind),
            ("summary", self.summary),
            ("facts", &self.facts),
            ("source", &self.source),
            ("target", &self.target),
            ("counterexample", &self.counterexample),
            ("trace", &self.trace),
            ("command", self.command),
        ]
    }
}

fn lines_of<'t>(facts: impl Iterator<Item = (&'t str, &'t str)>) -> String {
    let present = facts.filter(|(_, value)| !value.is_empty());
    present.map(|(title, value)| format!("{title}: {value}").replace(['\r', '\n'], " ") + "\n").collect()
}
