//! Joining reports by id. Nothing here depends on the order of the inputs.

use super::{
    Bug, Report, ReportError, State,
    bug::FILES,
    folder::Writer,
    schema::{AddedColumn, Rows},
};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    io::ErrorKind,
    path::PathBuf,
};

/// A bug as one of the inputs has it.
struct Candidate<'a> {
    report: &'a Report,
    bug: &'a Bug,
    files: BTreeSet<String>,
}

impl Report {
    /// Adds the bugs of `inputs`, and gives the files that their rows name but that are missing.
    ///
    /// A report counts once however often it is listed. A bug that is here already keeps its row and files. Its times
    /// seen are added to only if this report is among the inputs, so repeating any other merge changes nothing.
    pub fn merge(&mut self, inputs: &[Report]) -> Result<Vec<PathBuf>, ReportError> {
        let identity = |report: &Report| report.path().canonicalize().map_err(ReportError::io("read", report.path()));
        let others = inputs.iter().map(|input| Ok((identity(input)?, input)));
        let mut others = others.collect::<Result<BTreeMap<_, _>, ReportError>>()?;
        let is_an_input = others.remove(&identity(self)?).is_some();
        let others: Vec<_> = others.into_values().collect();
        let mut missing = Vec::new();
        self.change(|rows, writer| {
            for (id, candidates) in candidates_by_id(&others) {
                let best = candidates.iter().min_by_key(|candidate| candidate.rank()).expect("a report has the id");
                let bugs = || candidates.iter().map(|candidate| candidate.bug);
                let seen = bugs().fold(0, |sum: u64, bug| sum.saturating_add(bug.seen));
                let status = bugs().map(|bug| bug.status).fold(best.bug.status, join);
                if let Some(known) = rows.find(id) {
                    known.seen = if is_an_input { known.seen.saturating_add(seen) } else { known.seen.max(seen) };
                    known.status = join(known.status, status);
                } else {
                    missing.extend(best.copy_files(writer)?);
                    rows.push(Bug { seen, status, ..best.bug.clone() });
                }
            }
            join_added_columns(rows, &others);
            Ok(())
        })?;
        Ok(missing)
    }
}

/// Rows have no dates, so a bug that is fixed in one report and open in another may have come back. A replay tells.
fn join(one: State, other: State) -> State {
    if one == other { one } else { State::Regressed }
}

fn candidates_by_id<'a>(reports: &[&'a Report]) -> BTreeMap<&'a str, Vec<Candidate<'a>>> {
    let mut by_id: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for report in reports {
        let mut beside = files_by_id(report);
        for bug in report.bugs() {
            let mut files = beside.remove(&bug.id).unwrap_or_default();
            files.extend([&bug.reproducer, &bug.output].into_iter().filter(|path| !path.is_empty()).cloned());
            by_id.entry(&*bug.id).or_default().push(Candidate { report, bug, files });
        }
    }
    by_id
}

/// A bug's command may need files that no column names, such as its rules.
fn files_by_id(report: &Report) -> HashMap<String, BTreeSet<String>> {
    let mut files: HashMap<_, BTreeSet<_>> = HashMap::new();
    let entries = report.folder().join(FILES).read_dir().into_iter().flatten().flatten();
    for name in entries.filter(|entry| entry.path().is_file()).filter_map(|entry| entry.file_name().into_string().ok())
    {
        if let Some((id, _)) = name.split_once('.') {
            files.entry(id.to_string()).or_default().insert(format!("{FILES}/{name}"));
        }
    }
    files
}

impl Candidate<'_> {
    /// The smallest reproducer wins. The rest only breaks ties.
    fn rank(&self) -> impl Ord {
        let reproducer = self.report.read_file(&self.bug.reproducer).ok();
        (reproducer.as_ref().map_or(usize::MAX, Vec::len), reproducer, self.bug)
    }

    /// Gives the files that are missing.
    fn copy_files(&self, writer: &Writer<'_>) -> Result<Vec<PathBuf>, ReportError> {
        let mut missing = Vec::new();
        for relative in &self.files {
            let bytes = match self.report.read_file(relative) {
                Err(ReportError::Io { path, cause, .. }) if cause.kind() == ErrorKind::NotFound => {
                    missing.push(path);
                    continue;
                }
                read => read?,
            };
            // What is named after a bug without a row was left by a kill. Any other file belongs to someone.
            let is_leftover = relative.starts_with(&self.bug.file(""));
            if !is_leftover && writer.folder.read(relative).is_ok_and(|existing| existing != bytes) {
                let (id, output) = (&self.bug.id, writer.folder.path().display());
                let cause =
                    format!("bug {id} has the file {relative}, and {output} has another of that name; rename one");
                return Err(ReportError::content(self.report.path(), cause));
            }
            writer.put(relative, &bytes)?;
        }
        Ok(missing)
    }
}

/// Where the reports have different notes on a bug, each gets a line of the cell.
fn join_added_columns(rows: &mut Rows, reports: &[&Report]) {
    let columns = || reports.iter().flat_map(|report| &report.rows.added);
    for title in columns().map(|column| &column.title).collect::<BTreeSet<_>>() {
        if !rows.added.iter().any(|known| known.title.eq_ignore_ascii_case(title)) {
            rows.added.push(AddedColumn { title: title.clone(), cells: HashMap::new() });
        }
    }
    for joined in &mut rows.added {
        let namesakes = columns().filter(|column| column.title.eq_ignore_ascii_case(&joined.title));
        for (id, note) in namesakes.flat_map(|column| &column.cells).collect::<BTreeSet<_>>() {
            let cell = joined.cells.entry(id.clone()).or_insert_with(|| note.clone());
            if !format!("\n{cell}\n").contains(&format!("\n{note}\n")) {
                *cell = format!("{cell}\n{note}");
            }
        }
    }
}
