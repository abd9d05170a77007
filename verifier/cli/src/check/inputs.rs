//! Which files the command line means, and reading them.

use crate::{arguments::Reading, compiler::Compiler, load::Source};
use anyhow::{Context, Result, bail};
use lockstep_ir::Module;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};
use walkdir::WalkDir;

pub struct Input {
    pub source: PathBuf,
    pub target: Option<PathBuf>,
}

pub struct Modules {
    /// The text of the source.
    pub text: Source,
    pub source: Arc<Module>,
    /// `None` if both sides are functions of one file.
    pub target: Option<Arc<Module>>,
}

/// Without a compiler, two paths are a source and a target; two folders pair their files by name.
pub fn gather(paths: &[PathBuf], has_compiler: bool) -> Result<Vec<Input>> {
    if paths.iter().filter(|path| *path == "-").count() > 1 {
        bail!("standard input can be read only once");
    }
    match paths {
        [source, target] if !has_compiler && source.is_dir() && target.is_dir() => {
            let paired =
                |file: PathBuf| Ok(Input { target: Some(target.join(file.strip_prefix(source)?)), source: file });
            files_under(source)?.into_iter().map(paired).collect()
        }
        [source, target] if !has_compiler && (source.is_dir() || target.is_dir()) => {
            bail!("a source and a target must be two files or two folders")
        }
        [source, target] if !has_compiler => Ok(vec![Input { source: source.clone(), target: Some(target.clone()) }]),
        _ => {
            let files = paths.iter().map(|path| files_under(path));
            Ok(files
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
                .map(|source| Input { source, target: None })
                .collect())
        }
    }
}

/// The IR files in a folder and below it. Any other path stands for itself.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(vec![folder.into()]);
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.with_context(|| format!("cannot list {}", folder.display()))?.into_path();
        if path.extension().is_some_and(|extension| extension == "ll" || extension == "bc") && !path.is_dir() {
            files.push(path);
        }
    }
    Ok(files)
}

impl Input {
    pub fn load(&self, reading: &Reading, compiler: Option<&Compiler>) -> Result<Modules> {
        let text = Source::open(&self.source, reading)?;
        let mut source = text.parse()?;
        let target = match (&self.target, compiler) {
            (Some(path), _) => Some(Source::open(path, reading)?),
            (None, Some(compiler)) => {
                Some(Source::decode(format!("<output for {}>", text.name), &compiler.run(&text)?, reading)?)
            }
            (None, None) => None,
        };
        let mut target = target.map(|target| target.parse()).transpose()?;
        if let Some(target) = &mut target {
            share_layout(&mut source, target);
        }
        Ok(Modules { text, source: source.into(), target: target.map(Arc::new) })
    }
}

/// LLVM gives a module without a data layout the one of its target triple, and prints that.
fn share_layout(source: &mut Module, target: &mut Module) {
    if !source.layout.is_specified() {
        source.layout = target.layout.clone();
    } else if !target.layout.is_specified() {
        target.layout = source.layout.clone();
    }
}
