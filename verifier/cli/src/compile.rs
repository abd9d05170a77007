//! `lockstep compile`.

use crate::{Status, arguments::Reading, assemble::write_output, load::Source};
use anyhow::{Context, Error, Result, anyhow};
use clap::{Args, value_parser};
use lockstep_codegen::{Compiler, assembly::Image};
use lockstep_ir::Module;
use lockstep_opt::{PIPELINES, Settings};
use lockstep_targets::Target;
use std::{collections::BTreeMap, io::Write, path::PathBuf};

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep compile a.ll --mtriple=riscv64 --mattr=+m,+c -O2 -o a.o
  lockstep compile a.ll --mtriple=riscv32 -S")]
pub struct Compile {
    /// An IR or bitcode file, or - for standard input
    file: PathBuf,
    /// The target, such as riscv32 or riscv64-linux-gnu [default: the module's]
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// Features to add or remove, such as +m,+c,-zba
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// How much to optimise: 0, 1 or 2
    #[arg(short = 'O', default_value_t = 2, value_parser = value_parser!(u8).range(..PIPELINES.len() as i64))]
    level: u8,
    /// Write assembly, and not an ELF object
    #[arg(short = 'S')]
    assembly: bool,
    /// Where the code goes; - is standard output, which is the default for assembly
    #[arg(short, long, value_name = "PATH", required_unless_present = "assembly")]
    output: Option<PathBuf>,
    /// Print how often each rule of the back end fired
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn compile(arguments: &Compile) -> Result<Status> {
    let source = Source::open(&arguments.file, &arguments.reading)?;
    let mut module = source.parse()?;
    let triple = arguments
        .mtriple
        .as_deref()
        .or(module.triple.as_deref())
        .context("the module has no triple; give --mtriple")?;
    let target = Target::for_module(triple, &module, &arguments.mattr.join(",")).map_err(Error::msg)?;
    let (backend, mut compiler) = (target.backend(), Compiler::new(target.backend()));
    compiler.optimises = arguments.level > 0;
    compiler.adopt(&mut module).map_err(|error| anyhow!("{}: {error}", source.name))?;
    optimise(&mut module, arguments.level)?;

    let compiled = compiler.compile(&module).map_err(|error| source.mistake(error))?;
    let code = match arguments.assembly {
        true => Ok(compiled.unit.text(backend).into_bytes()),
        false => Image::new(&compiled.unit, backend).and_then(|image| image.elf(backend)),
    };
    write_output(&code.map_err(|error| source.mistake(error))?, arguments.output.as_deref())?;
    for (name, count) in compiled.firings.iter().filter(|_| arguments.stats) {
        writeln!(anstream::stderr(), "{count:>8} {name}")?;
    }
    Ok(Status::Success)
}

/// The rewrites that need the solver at each application are left out.
fn optimise(module: &mut Module, level: u8) -> Result<()> {
    let mut prepared = BTreeMap::new();
    for pass in PIPELINES[usize::from(level)] {
        let transform = prepared.entry(pass.name).or_insert_with(|| pass.prepare(&Settings::default()));
        transform.run(module, &mut |_| false).with_context(|| pass.name)?;
    }
    Ok(())
}

impl Source {
    pub fn mistake(&self, error: lockstep_codegen::Error) -> Error {
        self.locate(error.offset..self.text.len(), &error.message).into()
    }
}
