//! Why a report cannot be read or written.

use std::{
    io,
    path::{Path, PathBuf},
};

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    /// Rows count as in a spreadsheet: the header is row 1, and a cell of several lines is one row.
    #[error("{}: row {row}, column {column}: {cause}", path.display())]
    Cell { path: PathBuf, row: usize, column: String, cause: String },
    #[error("{}: {cause}", path.display())]
    Content { path: PathBuf, cause: String },
}

impl ReportError {
    pub(super) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }

    pub(super) fn content(path: &Path, cause: impl Into<String>) -> Self {
        Self::Content { path: path.into(), cause: cause.into() }
    }
}
