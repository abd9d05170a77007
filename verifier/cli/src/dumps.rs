//! What LLVM prints between its passes: banners, each followed by IR or by nothing. It is read as it comes, since a
//! real build prints its module thousands of times.

use crate::load::Source;
use anyhow::{Context, Result, bail};
use lockstep_ir::Module;
use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    sync::Arc,
};

const MODULE_START: &str = "; ModuleID = ";
/// How the last line of a module can start. What follows that line is the compiler's other output.
const LAST_LINES: [&str; 6] = ["!", "attributes #", "}", "declare ", "@", "target "];
/// Parts of the names of passes that only run others.
const RUNNERS: [&str; 4] = ["PassManager", "PassAdaptor", "RepeatedPass", "WrapperPass"];

/// One run of a pass.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Title {
    /// The name of its class, such as `InstCombinePass`.
    pub pass: String,
    /// `None` if it ran on the module or on a part of the call graph.
    pub function: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Banner {
    /// IR follows. Before a pass or at the start, the title is empty.
    Dump(Title),
    /// The pass deleted what it ran on, so its change shows only in the next dump.
    Invalidated(String),
    Other,
}

/// A module between two passes.
#[derive(Clone)]
pub struct Dump {
    /// The passes since the last dump. No two of them ran on one function.
    pub titles: Vec<Title>,
    pub module: Arc<Module>,
}

impl Title {
    pub fn of_module(pass: &str) -> Self {
        Self { pass: pass.into(), function: None }
    }

    /// From `GVNPass on f`, `InlinerPass on (f, g)` or `LICMPass on loop %l in function f`.
    pub fn parse(text: &str) -> Self {
        let (pass, unit) = text.split_once(" on ").unwrap_or((text, ""));
        let unit = unit.rsplit_once(" in function ").map_or(unit, |(_, function)| function);
        let is_function = !unit.is_empty() && !unit.starts_with(['[', '(']);
        Self { pass: pass.into(), function: is_function.then(|| unit.into()) }
    }
}

impl Banner {
    pub fn parse(line: &str) -> Option<Self> {
        let text = line.strip_prefix(['#', ';']).map_or(line, str::trim_start).strip_prefix("*** IR ")?;
        let (text, rest) = text.rsplit_once(" ***")?;
        let invalidated = text.strip_prefix("Pass ").and_then(|text| text.strip_suffix(" invalidated"));
        Some(match (text.strip_prefix("Dump After "), invalidated) {
            _ if line.starts_with('#') || text.ends_with(" no change") || text.ends_with(" filtered out") => {
                Self::Other
            }
            (Some(title), _) => {
                let mut title = Title::parse(title.trim_end_matches(" (invalidated)"));
                // The code generator's passes name their function after the banner.
                let function = rest.trim().strip_prefix("(function: ").and_then(|rest| rest.strip_suffix(')'));
                title.function = function.map(String::from).or(title.function);
                Self::Dump(title)
            }
            (_, Some(pass)) if !RUNNERS.iter().any(|runner| pass.contains(runner)) => Self::Invalidated(pass.into()),
            _ if text.starts_with("Dump ") => Self::Dump(Title::default()),
            _ => Self::Other,
        })
    }
}

/// The lines of a stream, which need not be UTF-8.
pub fn lines(input: impl BufRead) -> impl Iterator<Item = std::io::Result<String>> {
    let text =
        |bytes| String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
    input.split(b'\n').map(move |line| line.map(text))
}

/// The text under one banner.
pub struct Printed {
    pub title: Title,
    /// Its name says where the banner stands.
    pub source: Source,
}

impl Printed {
    /// `None` unless it is a whole module.
    pub fn module_name(&self) -> Option<&str> {
        self.source.text.trim_start().strip_prefix(MODULE_START)?.lines().next()
    }

    pub fn read(&self) -> Result<Dump> {
        Ok(Dump { titles: vec![self.title.clone()], module: self.source.parse()?.into() })
    }
}

/// Each dump of IR in a stream. `name` is for messages.
pub fn printed(input: impl BufRead, name: String) -> impl Iterator<Item = Result<Printed>> {
    let (mut lines, mut unseen_passes) = (lines(input).zip(1_u64..).fuse(), String::new());
    let mut open: Option<(Printed, usize)> = None;
    let close = |(mut printed, end): (Printed, usize)| {
        printed.source.text.truncate(end);
        Ok(printed)
    };
    std::iter::from_fn(move || {
        for (line, number) in lines.by_ref() {
            let line = match line {
                Ok(line) => line,
                Err(error) => return Some(Err(error).with_context(|| format!("cannot read {name}"))),
            };
            let Some(banner) = Banner::parse(&line) else {
                if let Some((Printed { source: Source { text, .. }, .. }, end)) = &mut open {
                    text.extend([&line, "\n"]);
                    if *end == 0 || LAST_LINES.iter().any(|start| line.starts_with(start)) {
                        *end = text.len();
                    }
                }
                continue;
            };
            let finished = open.take();
            match banner {
                Banner::Dump(mut title) => {
                    title.pass.insert_str(0, &std::mem::take(&mut unseen_passes));
                    let source = Source { name: format!("<dump at {name}:{number}>"), text: String::new() };
                    open = Some((Printed { title, source }, 0));
                }
                Banner::Invalidated(pass) if !unseen_passes.contains(&pass) => unseen_passes += &(pass + "+"),
                _ => {}
            }
            if finished.is_some() {
                return finished.map(close);
            }
        }
        open.take().map(close)
    })
}

/// The dumps in a compiler's standard error or in the folder of `-ir-dump-directory`, one module after another.
pub struct Log {
    path: String,
    printed: Box<dyn Iterator<Item = Result<Printed>> + Send>,
    /// The first dump of the next module.
    waiting: Option<Printed>,
    module_names: Vec<String>,
    has_partial_dumps: bool,
}

impl Log {
    pub fn open(path: &Path) -> Result<Self> {
        let open = |path: PathBuf| -> Box<dyn Iterator<Item = _> + Send> {
            let name = crate::load::display_path(&path);
            match File::open(&path) {
                _ if path == Path::new("-") => Box::new(printed(BufReader::new(std::io::stdin()), name)),
                Ok(file) => Box::new(printed(BufReader::new(file), name)),
                Err(error) => Box::new([Err(error).context(format!("cannot read {name}"))].into_iter()),
            }
        };
        let mut files = crate::check::files_under(path)?;
        // A file is named NUMBER-MODULE-KIND-...-PASS-before.ll or -after.ll.
        files.sort_by_cached_key(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let mut parts = name.split('-');
            let (number, module) = (parts.next().and_then(|it| it.parse::<u64>().ok()), parts.next().map(String::from));
            (file.parent().map(Path::to_owned), number.and(module), number, !name.ends_with("-before.ll"))
        });
        let (waiting, module_names, has_partial_dumps) = Default::default();
        let printed = Box::new(files.into_iter().flat_map(open));
        Ok(Self { path: crate::load::display_path(path), printed, waiting, module_names, has_partial_dumps })
    }

    /// The first dump of the next module.
    pub fn next_module(&mut self) -> Result<Option<Printed>> {
        let path = self.path.clone();
        let Some(first) = self.next_whole()? else {
            return match (self.module_names.is_empty(), self.has_partial_dumps) {
                (false, _) => Ok(None),
                (true, true) => bail!("{path} has no dump of a whole module; give LLVM -print-module-scope too"),
                (true, false) => {
                    bail!(
                        "{path} has no dump of IR; give LLVM -print-changed or -print-after-all, and -print-module-scope"
                    )
                }
            };
        };
        let name = first.module_name().unwrap_or_default();
        if self.module_names.iter().any(|seen| seen == name) {
            bail!("{path} mixes the dumps of several modules; compile one at a time (rustc: -C codegen-units=1)");
        }
        self.module_names.push(name.into());
        Ok(Some(first))
    }

    /// The dumps that follow `first` in its module, less those that repeat the one before.
    pub fn rest_of_module(&mut self, first: Printed) -> impl Iterator<Item = Result<Dump>> + Send {
        let mut last = first;
        std::iter::from_fn(move || {
            loop {
                match self.next_whole().transpose()? {
                    Err(error) => return Some(Err(error)),
                    Ok(next) if next.module_name() != last.module_name() => {
                        self.waiting = Some(next);
                        return None;
                    }
                    Ok(next) if next.source.text == last.source.text => {}
                    Ok(next) => {
                        last = next;
                        return Some(last.read());
                    }
                }
            }
        })
        .fuse()
    }

    fn next_whole(&mut self) -> Result<Option<Printed>> {
        while let Some(next) = self.waiting.take().map(Ok).or_else(|| self.printed.next()).transpose()? {
            // Without -print-module-scope, only a pass on the module prints all of it.
            let is_a_part = next.source.text.contains("\ndefine ") || next.source.text.starts_with("define ");
            match next.module_name() {
                Some(_) => return Ok(Some(next)),
                None if is_a_part && !next.title.pass.ends_with(')') => {
                    bail!("{} is not a whole module; give LLVM -print-module-scope too", next.source.name)
                }
                None => self.has_partial_dumps = true,
            }
        }
        Ok(None)
    }
}

#[test]
fn banners_name_the_pass_and_its_function() {
    let dump = |pass: &str, function: Option<&str>| {
        Some(Banner::Dump(Title { pass: pass.into(), function: function.map(String::from) }))
    };
    for (line, expected) in [
        ("*** IR Dump At Start ***", dump("", None)),
        ("; *** IR Dump After GVNPass on f ***", dump("GVNPass", Some("f"))),
        ("*** IR Dump After LICMPass on loop %l in function f ***", dump("LICMPass", Some("f"))),
        ("*** IR Dump After InlinerPass on (f, g) ***", dump("InlinerPass", None)),
        ("*** IR Dump After Prepare (cgp) *** (function: f)", dump("Prepare (cgp)", Some("f"))),
        ("*** IR Pass LoopDeletionPass invalidated ***", Some(Banner::Invalidated("LoopDeletionPass".into()))),
        ("*** IR Dump After GVNPass on f omitted because no change ***", Some(Banner::Other)),
        ("# *** IR Dump After X86 Return Thunks (x86-return-thunks) ***:", Some(Banner::Other)),
        ("  ret void", None),
    ] {
        assert_eq!(Banner::parse(line), expected, "{line}");
    }
}
