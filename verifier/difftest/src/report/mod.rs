//! Bug reports: a CSV with a row for each distinct bug, and the files beside it. `reports/README.md` has the schema.
//!
//! Each change is made under a lock, to the rows as they then are on disk, and replaces the CSV in one step after the
//! files that it names are in place. So processes can share a report, and a kill loses only the change in progress.

mod bug;
pub mod cell;
mod error;
mod folder;
mod merge;
mod schema;
pub mod sheet;

pub(crate) use bug::digest;
pub use bug::{Bug, Kind, State};
pub use error::ReportError;
pub use folder::replace_file;

use folder::{Folder, Writer};
use schema::Rows;
use sheet::Sheet;
use std::path::{Path, PathBuf};

const CSV_NAME: &str = "bugs.csv";

/// A `bugs.csv` and the files beside it.
#[derive(Debug)]
pub struct Report {
    folder: Folder,
    rows: Rows,
}

#[derive(Clone, Debug)]
pub struct Sighting {
    pub bug: Bug,
    /// Each with its path from the report's folder.
    pub files: Vec<(String, Vec<u8>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recorded {
    New,
    Again,
    /// It was marked as fixed.
    Regressed,
}

impl Report {
    /// `path` is a CSV file, or a folder with a `bugs.csv`.
    pub fn open(path: &Path) -> Result<Self, ReportError> {
        Self::from_sheet(&Sheet::read(&Self::csv_at(path))?)
    }

    pub fn from_sheet(sheet: &Sheet) -> Result<Self, ReportError> {
        Ok(Self { folder: Folder::around(sheet.path()), rows: Rows::parse(sheet)? })
    }

    /// Opens the report, or starts an empty one. A new `path` is a folder unless it ends in `.csv`.
    pub fn create(path: &Path) -> Result<Self, ReportError> {
        let folder = Folder::around(&Self::csv_at(path));
        folder.make()?;
        let writer = folder.lock()?;
        if !folder.csv().exists() {
            writer.replace_csv(&Rows::default().to_csv())?;
        }
        Self::open(folder.csv())
    }

    /// The CSV file that `path` stands for.
    pub fn csv_at(path: &Path) -> PathBuf {
        let is_named_csv = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        if path.is_dir() || !(path.exists() || is_named_csv) { path.join(CSV_NAME) } else { path.into() }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self) -> &Path {
        self.folder.csv()
    }

    pub fn bugs(&self) -> &[Bug] {
        &self.rows.bugs
    }

    /// The title and the text of what the user has written about a bug, in columns of their own.
    pub fn added_cells(&self, id: &str) -> impl Iterator<Item = (&str, &str)> {
        self.rows.added.iter().filter_map(move |column| Some((&*column.title, cell::restore(column.cells.get(id)?))))
    }

    /// Reads a file that a row names, unless a link leads it out of the folder.
    pub fn read_file(&self, relative: &str) -> Result<Vec<u8>, ReportError> {
        self.folder.read(relative)
    }

    /// A known bug keeps its row and its files: it adds the times seen, and regresses if it was fixed.
    pub fn record(&mut self, sightings: Vec<Sighting>) -> Result<Vec<Recorded>, ReportError> {
        if sightings.is_empty() {
            return Ok(Vec::new());
        }
        self.change(|rows, writer| sightings.into_iter().map(|sighting| add(rows, writer, sighting)).collect())
    }

    pub fn mark(&mut self, id: &str, status: State) -> Result<(), ReportError> {
        let path = self.path().to_owned();
        self.change(|rows, _| {
            rows.find(id).ok_or_else(|| ReportError::content(&path, format!("there is no bug {id}")))?.status = status;
            Ok(())
        })
    }

    fn change<T>(
        &mut self,
        edit: impl FnOnce(&mut Rows, &Writer<'_>) -> Result<T, ReportError>,
    ) -> Result<T, ReportError> {
        let writer = self.folder.lock()?;
        let mut rows = Rows::parse(&Sheet::read(self.path())?)?;
        let before = rows.clone();
        let result = edit(&mut rows, &writer)?;
        if rows != before {
            writer.replace_csv(&rows.to_csv())?;
        }
        self.rows = rows;
        Ok(result)
    }
}

fn add(rows: &mut Rows, writer: &Writer<'_>, Sighting { bug, files }: Sighting) -> Result<Recorded, ReportError> {
    if let Some(known) = rows.find(&bug.id) {
        known.seen = known.seen.saturating_add(bug.seen);
        if known.status != State::Fixed {
            return Ok(Recorded::Again);
        }
        known.status = State::Regressed;
        return Ok(Recorded::Regressed);
    }
    // A row that the reader refuses would shut every writer out of the report.
    if let Some((column, cause)) = schema::flaw(&bug) {
        return Err(ReportError::content(writer.csv(), format!("the `{column}` of a new bug: {cause}")));
    }
    for (relative, bytes) in &files {
        writer.put(relative, bytes)?;
    }
    rows.push(bug);
    Ok(Recorded::New)
}
