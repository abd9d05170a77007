//! The generator, the oracles and the reducer, on compilers whose faults are known.

mod generating;
mod modules;
mod oracles;
mod shortcuts;
mod unsound;

use std::path::PathBuf;

fn corpus(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../corpora").join(folder);
    let paths = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    files.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}
