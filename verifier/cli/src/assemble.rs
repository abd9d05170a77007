//! `lockstep asm` and `lockstep disasm`.

use crate::{
    Status,
    load::{Source, display_path},
};
use anyhow::{Context, Error, Result};
use clap::Args;
use lockstep_codegen::assembly;
use lockstep_targets::Target;
use std::{
    io::{Read, Write},
    path::{Path, PathBuf},
};

#[derive(Args)]
#[command(after_help = "Example:\n  lockstep asm a.s --mtriple=riscv64 --mattr=+m,+c -o a.o")]
pub struct Asm {
    /// An assembly file, or - for standard input
    file: PathBuf,
    /// The target, such as riscv32 or aarch64-linux-gnu
    #[arg(long, value_name = "TRIPLE", default_value = Target::HOST)]
    mtriple: String,
    /// Features to add or remove, such as +m,+c. Directives in the file may change them
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// Where the ELF object goes; - is standard output
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep disasm a.o
  printf '\\x82\\x80' | lockstep disasm - --mtriple=riscv32")]
pub struct Disasm {
    /// An ELF file or plain bytes, or - for standard input
    file: PathBuf,
    /// The target [default: that of the ELF file]
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// Decode only the base set and these features [default: all]
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
}

pub fn asm(arguments: &Asm) -> Result<Status> {
    let (name, features) = (display_path(&arguments.file), arguments.mattr.join(","));
    write_output(&assemble(&name, read(&arguments.file)?, &arguments.mtriple, &features)?, Some(&arguments.output))?;
    Ok(Status::Success)
}

/// Gives an ELF object.
pub fn assemble(name: &str, text: Vec<u8>, triple: &str, features: &str) -> Result<Vec<u8>> {
    let target = Target::new(triple, features).map_err(Error::msg)?;
    let text = String::from_utf8(text).with_context(|| format!("{name} is not UTF-8 text"))?;
    let source = Source { name: name.into(), text };
    target.assemble(&source.text).map_err(|error| source.mistake(error))
}

pub fn disasm(arguments: &Disasm) -> Result<Status> {
    let (bytes, name) = (read(&arguments.file)?, display_path(&arguments.file));
    let damaged = || format!("{name} is not a valid ELF file");
    let triple = match (&arguments.mtriple, assembly::elf_architecture(&bytes).transpose().with_context(damaged)?) {
        (Some(triple), _) => triple,
        (None, Some(machine)) => {
            Target::triple_of(machine).with_context(|| format!("{name} is for {machine:?}, which is not a target"))?
        }
        (None, None) => anyhow::bail!("{name} is not an ELF file; give --mtriple to read it as plain bytes"),
    };
    let target = Target::new(triple, &arguments.mattr.join(",")).map_err(Error::msg)?;
    let target = if arguments.mattr.is_empty() { target.with_all_features() } else { target };
    write_output(assembly::disassemble(&bytes, target.backend()).with_context(damaged)?.as_bytes(), None)?;
    Ok(Status::Success)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if path == "-" { std::io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { std::fs::read(path) };
    read.with_context(|| format!("cannot read {}", display_path(path)))
}

pub fn write_output(bytes: &[u8], path: Option<&Path>) -> Result<()> {
    match path.filter(|path| *path != "-") {
        Some(path) => std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display())),
        None => Ok(std::io::stdout().write_all(bytes)?),
    }
}
