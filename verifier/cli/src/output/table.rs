//! CSV that a spreadsheet can open safely.

use anyhow::{Context, Result, bail};
use lockstep_difftest::report::cell::defuse;
use std::{fs::File, io::Write, path::Path};

pub struct Table(csv::Writer<Box<dyn Write + Send>>);

impl Table {
    /// `-` is standard output.
    pub fn create(path: &Path, columns: &[&str], inputs: &[&Path]) -> Result<Self> {
        if let Ok(existing) = path.canonicalize()
            && inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing))
        {
            bail!("--csv would overwrite the input {}", path.display());
        }
        let file = || File::create(path).with_context(|| format!("cannot write {}", path.display()));
        let sink: Box<dyn Write + Send> = if path == "-" { Box::new(std::io::stdout()) } else { Box::new(file()?) };
        let mut table = Self(csv::Writer::from_writer(sink));
        table.write(columns).map(|()| table)
    }

    /// Flushes each record, so that a run that is cut short keeps what it found.
    pub fn write(&mut self, cells: &[&str]) -> Result<()> {
        let cells = cells.iter().map(|cell| defuse(cell).into_owned());
        self.0.write_record(cells).context("cannot write the CSV")?;
        self.0.flush().context("cannot write the CSV")
    }
}
