//! `lockstep compile`.

use crate::{
    Status,
    arguments::{Reading, Solving},
    assemble::write_output,
    load::Source,
    validation::Validation,
};
use anyhow::{Context, Error, Result, anyhow};
use clap::{Args, value_parser};
use lockstep_codegen::{Compiler, assembly::Image};
use lockstep_ir::Module;
use lockstep_machine::Program;
use lockstep_opt::{PIPELINES, Settings};
use lockstep_targets::Target;
use std::{collections::BTreeMap, io::Write, path::PathBuf};

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep compile a.ll --mtriple=riscv64 --mattr=+m,+c -O2 -o a.o
  lockstep compile a.ll --mtriple=riscv32 -S --validate

Verdicts go to standard error. With --validate, the exit status is that of `check`.")]
pub struct Compile {
    /// An IR or bitcode file, or - for standard input
    file: PathBuf,
    /// The target, such as riscv32 or riscv64-linux-gnu [default: the module's, or else the host's]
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
    /// Check each pass as it runs, and then the encoded bytes against the optimised IR
    #[arg(long)]
    validate: bool,
    /// Print how often each rule of the back end fired
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    solving: Solving,
}

pub fn compile(arguments: &Compile) -> Result<Status> {
    let source = Source::open(&arguments.file, &arguments.reading)?;
    let mut module = source.parse()?;
    let triple = arguments.mtriple.as_deref().or(module.triple.as_deref()).unwrap_or(Target::HOST);
    let target = Target::for_module(triple, &module, &arguments.mattr.join(",")).map_err(Error::msg)?;
    let (backend, mut compiler) = (target.backend(), Compiler::new(target.backend()));
    compiler.optimises = arguments.level > 0;
    compiler.adopt(&mut module).map_err(|error| anyhow!("{}: {error}", source.name))?;
    let mut validation = arguments.validate.then(|| Validation::new(&arguments.solving)).transpose()?;
    optimise(&mut module, arguments.level, validation.as_mut())?;

    let compiled = compiler.compile(&module).map_err(|error| source.mistake(error))?;
    let encode = || match compiled.unit.has_text() {
        true => {
            target.assemble(&compiled.unit.text(backend)).with_context(|| format!("{}: inline assembly", source.name))
        }
        false => Image::new(&compiled.unit, backend).and_then(|it| it.elf(backend)).map_err(|it| source.mistake(it)),
    };
    let code = if arguments.assembly { compiled.unit.text(backend).into_bytes() } else { encode()? };
    write_output(&code, arguments.output.as_deref())?;
    for (name, count) in compiled.firings.iter().filter(|_| arguments.stats) {
        writeln!(anstream::stderr(), "{count:>8} {name}")?;
    }
    let Some(validation) = validation else { return Ok(Status::Success) };
    let object = if arguments.assembly { encode()? } else { code };
    validation.finish(&Program::new(&module, &object, target).map_err(Error::msg)?.with_hints(compiled.hints), &module)
}

/// The rewrites that need the solver at each application are left out.
fn optimise(module: &mut Module, level: u8, mut validation: Option<&mut Validation>) -> Result<()> {
    let mut prepared = BTreeMap::new();
    for pass in PIPELINES[usize::from(level)] {
        let transform = prepared.entry(pass.name).or_insert_with(|| pass.prepare(&Settings::default()));
        let before = validation.is_some().then(|| module.clone());
        let outcome = transform.run(module, &mut |_| false).with_context(|| pass.name)?;
        if let Some((validation, before)) = validation.as_mut().zip(before) {
            validation.check_pass(pass.name, [&before, module], &outcome);
        }
    }
    Ok(())
}

impl Source {
    pub fn mistake(&self, error: lockstep_codegen::Error) -> Error {
        self.locate(error.offset..self.text.len(), &error.message).into()
    }
}
