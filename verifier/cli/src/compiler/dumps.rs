//! Getting the module after each pass out of `opt`.
//!
//! The dump of one function cannot be read, since it only numbers its attributes and metadata. But to find a change in
//! the whole module, `opt` prints all of it around every pass on every function. So where it can, a survey first finds
//! the passes that change something, and the module is printed only after those.

use super::{Opt, pipeline};
use crate::{
    dumps::{self, Banner, Dump, Title},
    tools,
};
use anyhow::{Context, Result};
use rayon::iter::Either;
use std::{fs, process::Command};

/// Keeps one argument well below the system's limit.
const NUMBERS_PER_ARGUMENT: usize = 5000;
const MAX_FILTER_BYTES: usize = 50_000;

/// Changes to different functions, which one dump can show.
struct Batch {
    titles: Vec<Title>,
    /// Of the last of them, as `-print-pass-numbers` counts.
    number: u64,
}

impl Opt {
    /// The module after each pass that changed one of `functions`, or any function if there are none. A dump that
    /// cannot be read is left out, which joins two steps.
    pub fn dumps(&self, text: &str, functions: &[String]) -> Result<impl Iterator<Item = Dump> + Send + use<>> {
        let opt = self.with_passes(self.pass_by_pass().into());
        let mut command = opt.command(&["-disable-output", "-print-module-scope"]);
        if self.prints_after_numbers() {
            // LLVM 22 crashes if it has both numbers and a filter.
            return Ok(Either::Left(after_batches(command, text, opt.survey(text, functions)?)?));
        }
        let filter = functions.join(",");
        if filter.split(',').count() == functions.len() && filter.len() < MAX_FILTER_BYTES {
            command.arg(format!("-filter-print-funcs={filter}"));
        }
        let printed = dumps::printed(tools::errors_of(command.arg("-print-changed"), text.as_bytes())?, "opt".into());
        let changes =
            printed.map_while(Result::ok).filter(|it| !it.title.pass.is_empty() && it.module_name().is_some());
        Ok(Either::Right(changes.filter_map(|printed| printed.read().ok())))
    }

    fn survey(&self, text: &str, functions: &[String]) -> Result<Vec<Batch>> {
        let mut command = self.command(&["-disable-output", "-print-changed", "-print-pass-numbers"]);
        let (mut batches, mut running) = (Vec::<Batch>::new(), None);
        for line in dumps::lines(tools::errors_of(&mut command, text.as_bytes())?) {
            let line = line?;
            running = running_pass(&line).or(running);
            let Some(Banner::Dump(Title { pass, .. }) | Banner::Invalidated(pass)) = Banner::parse(&line) else {
                continue;
            };
            let Some((number, title)) = running.take_if(|(_, title)| title.pass == pass) else { continue };
            if title.function.as_ref().is_some_and(|name| !functions.is_empty() && !functions.contains(name)) {
                continue;
            }
            let is_apart =
                |other: &Title| other.function.as_ref().zip(title.function.as_ref()).is_some_and(|(a, b)| a != b);
            match batches.last_mut().filter(|batch| batch.titles.iter().all(is_apart)) {
                Some(batch) => {
                    batch.titles.push(title);
                    batch.number = number;
                }
                None => batches.push(Batch { titles: vec![title], number }),
            }
        }
        Ok(batches)
    }

    fn prints_after_numbers(&self) -> bool {
        let probe = || self.command(&["-disable-output", "-print-after-pass-number=1,2"]);
        *self.learnt.prints_after_numbers.get_or_init(|| tools::output_of(&mut probe(), &[]).is_ok())
    }

    /// The pipeline in an order that needs few dumps. LLVM's standard pipelines depend on theirs.
    fn pass_by_pass(&self) -> &str {
        self.learnt.pass_by_pass.get_or_init(|| {
            let spelt = Some(self).filter(|opt| !opt.is_standard()).and_then(Self::spelt_out);
            spelt.map_or_else(|| self.passes.clone(), |spelt| pipeline::pass_by_pass(&spelt))
        })
    }
}

/// The dumps go to files, since LLVM writes to standard error a word at a time. The numbers that it prints there say
/// when a file is complete, and hold it back while they are not read.
fn after_batches(
    mut command: Command,
    text: &str,
    batches: Vec<Batch>,
) -> Result<impl Iterator<Item = Dump> + Send + use<>> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    command.arg("-print-pass-numbers").arg(format!("-ir-dump-directory={}", folder.path().display()));
    for batches in batches.chunks(NUMBERS_PER_ARGUMENT) {
        let numbers: Vec<_> = batches.iter().map(|batch| batch.number.to_string()).collect();
        command.arg(format!("-print-after-pass-number={}", numbers.join(",")));
    }
    let lines = dumps::lines(tools::errors_of(&mut command, text.as_bytes())?).map_while(Result::ok);
    let mut started = lines.filter_map(|line| Some(running_pass(&line)?.0)).peekable();
    Ok(batches.into_iter().filter_map(move |Batch { titles, number }| {
        while started.next_if(|&started| started <= number).is_some() {}
        let prefix = format!("{number}-");
        let mut files = fs::read_dir(&folder).ok()?.map_while(Result::ok);
        let path = files.find(|file| file.file_name().to_string_lossy().starts_with(&prefix))?.path();
        let text = fs::read(&path).and_then(|bytes| fs::remove_file(&path).map(|()| bytes)).ok()?;
        Some(Dump { titles, module: lockstep_ir::read(&String::from_utf8_lossy(&text)).ok()?.into() })
    }))
}

fn running_pass(line: &str) -> Option<(u64, Title)> {
    let (number, title) = line.strip_prefix(" Running pass ")?.split_once(' ')?;
    Some((number.parse().ok()?, Title::parse(title)))
}
