//! Verdicts and counterexamples as text.

use anstyle::{AnsiColor, Style};
use lockstep_difftest::report::Kind;
use lockstep_refine::{Counterexample, Step, Verdict, WHOLE_MODULE};

/// A longer execution shows its start and its end.
const MAX_STEPS: usize = 60;
/// A longer line pushes the other side to the right.
const MAX_COLUMN: usize = 90;
const BOLD: Style = Style::new().bold();
/// Above the two executions.
pub const TRACE_HEADINGS: [&str; 2] = ["source", "target"];

/// The verdict's name, in colour and padded to a column.
pub fn badge(verdict: &Verdict) -> String {
    let colour = match verdict {
        Verdict::Proved => AnsiColor::Green,
        Verdict::Refuted(_) | Verdict::Error(_) => AnsiColor::Red,
        _ => AnsiColor::Yellow,
    };
    let style = BOLD.fg_color(Some(colour.into()));
    format!("{style}{:<12}{style:#}", verdict.name())
}

/// One line on a bug.
pub fn fault(kind: Kind, pass: &str, rule: &str, summary: &str) -> String {
    let style = BOLD.fg_color(Some(AnsiColor::Red.into()));
    let part = |prefix: &str, name: &str| if name.is_empty() { String::new() } else { format!("{prefix}{name}") };
    format!("{style}{kind}{style:#}{}{}: {summary}\n", part(" in ", pass), part(", rule ", rule))
}

pub fn global(name: &str) -> String {
    if name == WHOLE_MODULE { "the module".into() } else { format!("@{}", lockstep_ir::display_name(name)) }
}

/// `label` says what the verdict is about.
pub fn verdict(label: &str, verdict: &Verdict, quiet: bool) -> String {
    let line = badge(verdict) + label;
    match verdict {
        Verdict::Proved => line + "\n",
        Verdict::Refuted(found) => format!("{line}: {}\n{}", verdict.reason(), counterexample(found, quiet)),
        _ => format!("{line}: {}\n", verdict.reason()),
    }
}

pub fn counterexample(found: &Counterexample, quiet: bool) -> String {
    let indented =
        |lines: Vec<String>| lines.iter().map(|line| format!("    {}\n", line.trim_end())).collect::<String>() + "\n";
    let text: String = sections(found, quiet, BOLD).into_iter().map(indented).collect();
    if text.is_empty() { text } else { format!("\n{text}") }
}

/// Without colour or margin, and with a blank line between sections.
pub fn plain_counterexample(found: &Counterexample) -> String {
    let joined = |lines: Vec<String>| lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n");
    sections(found, false, Style::new()).into_iter().map(joined).collect::<Vec<_>>().join("\n\n")
}

fn sections(found: &Counterexample, quiet: bool, heading: Style) -> Vec<Vec<String>> {
    let mut sections = Vec::new();
    let mut given: Vec<_> = found.inputs.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    given.extend(found.environment.iter().cloned());
    if !given.is_empty() {
        sections.push([format!("{heading}input{heading:#}")].into_iter().chain(given).collect());
    }
    if !quiet && !found.source.is_empty() {
        let [left, right] = [&found.source, &found.target].map(|steps| column(steps));
        let [source, target] = TRACE_HEADINGS;
        let width = left.iter().map(|line| line.chars().count().min(MAX_COLUMN)).fold(source.len(), usize::max);
        let cell = |column: &[String], index: usize| column.get(index).cloned().unwrap_or_default();
        let rows = (0..left.len().max(right.len()))
            .map(|index| format!("{:width$}  |  {}", cell(&left, index), cell(&right, index)));
        sections.push([format!("{heading}{source:width$}  |  {target}{heading:#}")].into_iter().chain(rows).collect());
    }
    sections.extend((!found.notes.is_empty()).then(|| found.notes.clone()));
    sections
}

fn column(steps: &[Step]) -> Vec<String> {
    let width = steps
        .iter()
        .map(|step| step.instruction.chars().count())
        .filter(|&len| len <= MAX_COLUMN * 2 / 3)
        .max()
        .unwrap_or(0);
    let line = |step: &Step| match &step.result {
        Some(result) => format!("{:width$}  ; {result}", step.instruction),
        None => step.instruction.clone(),
    };
    let mut lines: Vec<_> = steps.iter().map(line).collect();
    if lines.len() > MAX_STEPS {
        let middle = MAX_STEPS / 2..lines.len() - MAX_STEPS / 2;
        lines.splice(middle.clone(), [format!("... {} more instructions ...", middle.len())]);
    }
    lines
}
