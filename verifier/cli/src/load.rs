//! From a path to a module, and from a place in its text to a message.

use crate::{arguments::Reading, tools};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, Result, anyhow, bail};
use lockstep_ir::{MAX_TEXT_LEN, Module};
use std::{fmt, fs::File, io::Read, ops::Range, path::Path, process::Command};

const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

pub struct Source {
    /// How messages name it.
    pub name: String,
    pub text: String,
}

/// An error at a place in a file.
#[derive(Debug)]
pub struct Located {
    one_line: String,
    with_excerpt: String,
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.one_line)
    }
}

impl std::error::Error for Located {}

/// An error as the user reads it, with the line that it is about.
pub fn explain(error: &anyhow::Error) -> String {
    match error.downcast_ref::<Located>() {
        Some(located) => located.with_excerpt.clone(),
        None => Renderer::styled()
            .render(&[annotate_snippets::Group::with_title(Level::ERROR.secondary_title(format!("{error:#}")))]),
    }
}

pub fn display_path(path: &Path) -> String {
    if path == "-" { "<stdin>".into() } else { path.display().to_string() }
}

/// LLVM takes any byte in a name or a string. Written as an escape, one that is not UTF-8 keeps its value.
fn escape_stray_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:02X}")));
    }
    text
}

impl Source {
    pub fn open(path: &Path, reading: &Reading) -> Result<Self> {
        let name = display_path(path);
        let mut bytes = Vec::new();
        let limit = MAX_TEXT_LEN as u64;
        let read = if path == "-" {
            std::io::stdin().take(limit + 1).read_to_end(&mut bytes)
        } else if path.metadata().is_ok_and(|metadata| metadata.len() > limit) {
            bail!("{name} is larger than the limit of {limit} bytes");
        } else {
            File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        };
        read.with_context(|| format!("cannot read {name}"))?;
        Self::decode(name, &bytes, reading)
    }

    pub fn decode(name: String, bytes: &[u8], reading: &Reading) -> Result<Self> {
        if BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
            let program = reading
                .llvm_dis
                .clone()
                .or_else(|| tools::newest_versioned("llvm-dis"))
                .unwrap_or_else(|| "llvm-dis".into());
            let output = tools::output_of(Command::new(program).args(["-", "-o", "-"]), bytes);
            return Self::decode(name.clone(), &output.with_context(|| format!("{name} is bitcode"))?.stdout, reading);
        }
        let text = match encoding_rs::Encoding::for_bom(bytes) {
            Some((encoding, _)) => encoding.decode(bytes).0.into_owned(),
            None => escape_stray_bytes(bytes),
        };
        Ok(Self { name, text })
    }

    pub fn parse(&self) -> Result<Module> {
        lockstep_ir::read(&self.text).map_err(|error| {
            if self.text.contains('\0') {
                anyhow!("{} is binary, but not LLVM bitcode", self.name)
            } else {
                self.locate(error.span, &error.message).into()
            }
        })
    }

    /// `file:line:column` of a byte.
    pub fn position(&self, offset: usize) -> String {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
        format!("{}:{}:{}", self.name, before.matches('\n').count() + 1, column + 1)
    }

    pub fn locate(&self, span: Range<usize>, message: &str) -> Located {
        let start = self.text.floor_char_boundary(span.start);
        let line_end = self.text[start..].find(['\r', '\n']).map_or(self.text.len(), |len| start + len);
        let span = start..self.text.floor_char_boundary(span.end.clamp(start, line_end));
        let snippet = Snippet::source(&self.text).path(&self.name).annotation(AnnotationKind::Primary.span(span));
        Located {
            one_line: format!("{}: {message}", self.position(start)),
            with_excerpt: Renderer::styled().render(&[Level::ERROR.primary_title(message).element(snippet)]),
        }
    }
}
