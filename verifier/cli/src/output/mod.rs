//! What the commands share in reporting verdicts: text, CSV, a progress bar, and the exit status.

mod evidence;
pub mod render;
mod table;
mod tally;

pub use evidence::{Evidence, fit_cell};
pub use table::Table;
pub use tally::Tally;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::{
    io::{IsTerminal, Write},
    path::Path,
    time::Duration,
};

/// A run that is over sooner shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// The terminal and the CSV of one run.
pub struct Output {
    table: Option<Table>,
    /// False when standard output carries the CSV.
    prints_text: bool,
    progress: ProgressBar,
}

impl Output {
    /// `unit` is what the progress bar counts. The CSV never replaces one of the `inputs`.
    pub fn new(csv: Option<&Path>, columns: &[&str], inputs: &[&Path], unit: &'static str) -> Result<Self> {
        let table = csv.map(|path| Table::create(path, columns, inputs)).transpose()?;
        let prints_text = csv.is_none_or(|path| path != "-");
        Ok(Self { table, prints_text, progress: delayed_progress_bar(unit) })
    }

    pub fn expect(&self, more: usize) {
        self.progress.set_length(self.progress.length().unwrap_or(0) + more as u64);
    }

    pub fn advance(&self) {
        self.progress.inc(1);
    }

    pub fn record(&mut self, cells: &[&str]) -> Result<()> {
        self.table.as_mut().map_or(Ok(()), |table| self.progress.suspend(|| table.write(cells)))
    }

    pub fn print(&self, text: &str) -> Result<()> {
        if self.prints_text {
            self.progress.suspend(|| anstream::stdout().write_all(text.as_bytes()))?;
        }
        Ok(())
    }

    pub fn complain(&self, error: &anyhow::Error) -> Result<()> {
        Ok(self.progress.suspend(|| writeln!(anstream::stderr(), "{}", crate::load::explain(error)))?)
    }

    pub fn finish(&self, summary: &str) -> Result<()> {
        self.progress.finish_and_clear();
        self.print(&format!("{summary}\n"))
    }
}

/// A timer reveals it, so that it appears even while the first check is still running.
fn delayed_progress_bar(unit: &'static str) -> ProgressBar {
    let bar = ProgressBar::hidden();
    if std::io::stderr().is_terminal() {
        let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {msg}, {elapsed}");
        let shown = bar.clone().with_style(style.expect("a valid template")).with_message(unit);
        std::thread::spawn(move || {
            std::thread::sleep(PROGRESS_DELAY);
            shown.set_draw_target(ProgressDrawTarget::stderr());
            shown.enable_steady_tick(PROGRESS_DELAY / 4);
        });
    }
    bar
}

/// A run that ends in an error must clear the bar too.
impl Drop for Output {
    fn drop(&mut self) {
        self.progress.finish_and_clear();
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn seconds(time: Duration) -> String {
    format!("{:.6}", time.as_secs_f64())
}
