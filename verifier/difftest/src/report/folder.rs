//! The folder of a report: paths that stay inside it, its lock, and writes that happen wholly or not at all.

use super::ReportError;
use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

/// Where a file is written before it gets its name. The lock makes one enough, so kills leave no more than one.
const STAGING_NAME: &str = ".lockstep-staging";

#[derive(Debug)]
pub(super) struct Folder {
    path: PathBuf,
    csv: PathBuf,
}

/// The sole right to write in a folder, until it is dropped or the process dies.
pub(super) struct Writer<'a> {
    pub folder: &'a Folder,
    _lock: File,
}

/// Judges the text alone, and alike on every system, since a report travels.
pub(super) fn stays_inside(relative: &str) -> bool {
    let path = Path::new(relative);
    !relative.contains(['\\', ':', '\0'])
        && path.file_name().is_some()
        && path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Writes a file as a report's CSV is written: wholly or not at all.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), ReportError> {
    let folder = Folder::around(path);
    folder.make()?;
    folder.lock()?.replace_csv(bytes)
}

impl Folder {
    pub fn around(csv: &Path) -> Self {
        let parent = csv.parent().filter(|parent| !parent.as_os_str().is_empty());
        Self { path: parent.unwrap_or(Path::new(".")).into(), csv: csv.into() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn csv(&self) -> &Path {
        &self.csv
    }

    pub fn make(&self) -> Result<(), ReportError> {
        fs::create_dir_all(&self.path).map_err(ReportError::io("make", &self.path))
    }

    /// Waits for other writers. The lock is on the folder itself: the CSV gets replaced, and a lock file would litter.
    pub fn lock(&self) -> Result<Writer<'_>, ReportError> {
        let locked = File::open(&self.path).and_then(|handle| handle.lock().map(|()| handle));
        Ok(Writer { folder: self, _lock: locked.map_err(ReportError::io("lock", &self.path))? })
    }

    pub fn read(&self, relative: &str) -> Result<Vec<u8>, ReportError> {
        let path = self.resolve(relative)?;
        fs::read(&path).map_err(ReportError::io("read", &path))
    }

    /// Follows the links in as much of the path as exists.
    fn resolve(&self, relative: &str) -> Result<PathBuf, ReportError> {
        let root = self.path.canonicalize().map_err(ReportError::io("read", &self.path))?;
        let path = self.path.join(relative);
        let real = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
        if !stays_inside(relative) || !real.is_some_and(|real| real.starts_with(root)) {
            return Err(ReportError::content(&self.csv, format!("`{relative}` leads outside the report's folder")));
        }
        Ok(path)
    }
}

impl Writer<'_> {
    pub fn csv(&self) -> &Path {
        &self.folder.csv
    }

    pub fn replace_csv(&self, bytes: &[u8]) -> Result<(), ReportError> {
        self.replace(self.csv(), bytes)
    }

    pub fn put(&self, relative: &str, bytes: &[u8]) -> Result<(), ReportError> {
        let path = self.folder.resolve(relative)?;
        if path.canonicalize().is_ok_and(|real| self.csv().canonicalize().is_ok_and(|csv| csv == real)) {
            return Err(ReportError::content(self.csv(), "a file of a bug would replace the report itself"));
        }
        self.replace(&path, bytes)
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> Result<(), ReportError> {
        let (staged, parent) = (self.folder.path.join(STAGING_NAME), Folder::around(path).path);
        let write = || -> io::Result<()> {
            fs::create_dir_all(&parent)?;
            // What a killed writer left. If it cannot be removed, creating the new one says why.
            fs::remove_file(&staged).ok();
            let mut file = File::create_new(&staged)?;
            if let Ok(old) = path.metadata() {
                file.set_permissions(old.permissions())?;
            }
            file.write_all(bytes)?;
            file.sync_all()?;
            fs::rename(&staged, path)?;
            // After a power cut too, a row must not be there without its files.
            File::open(&parent)?.sync_all()
        };
        write().inspect_err(|_| drop(fs::remove_file(&staged))).map_err(ReportError::io("write", path))
    }
}
