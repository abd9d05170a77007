//! `lockstep check` on machine code: an object, assembly, or the output of a compiler.

use super::{Input, Session, report::Row};
use crate::{
    arguments::{Machine, Reading},
    assemble::{assemble, read},
    compiler::Compiler,
    load::{Source, display_path},
    output::Evidence,
};
use anyhow::{Context, Error, Result, anyhow, ensure};
use lockstep_codegen::assembly::elf_architecture;
use lockstep_ir::{GlobalId, Module};
use lockstep_machine::Program;
use lockstep_targets::{Target, text::llvm_mc};
use rayon::iter::{ParallelBridge, ParallelIterator};
use std::{io::Read, path::Path, time::Instant};

const EXTENSIONS: [&str; 4] = ["s", "S", "asm", "o"];

/// A module, and the object that is said to implement it.
pub struct Loaded {
    pub module: Module,
    object: Vec<u8>,
    /// How messages name the object.
    name: String,
    target: Target,
}

fn is_machine_code(path: &Path) -> bool {
    let mut start = [0; 4];
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
        || (path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && elf_architecture(&start).is_some())
}

impl Session<'_> {
    fn has_llc(&self) -> bool {
        self.arguments.outside.machine.llc.is_some()
    }

    pub(super) fn has_machine_code(&self, input: &Input) -> bool {
        self.has_llc()
            || self.arguments.outside.machine.mtriple.is_some()
            || input.target.as_deref().is_some_and(is_machine_code)
    }

    pub(super) fn check_machine_code(&self, file: usize) -> Result<()> {
        let loaded = match self.load_machine_code(&self.inputs[file]) {
            Ok(loaded) => loaded,
            Err(error) => return self.report().fail(file, error),
        };
        let (module, arguments) = (&loaded.module, self.arguments);
        let program = match loaded.program() {
            Ok(program) => program,
            Err(error) => return self.report().fail(file, error),
        };
        let name = |id: GlobalId| &*module.globals[id].name;
        let is_wanted =
            |&id: &GlobalId| arguments.functions.is_empty() || arguments.functions.iter().any(|it| it == name(id));
        let functions: Vec<_> = program.functions().filter(is_wanted).collect();
        self.report().note_found(functions.iter().map(|&id| name(id)));
        let ours = functions.into_iter().enumerate().filter(|(index, _)| arguments.shard.has(file + index));
        let functions: Vec<_> = ours.map(|(_, id)| id).collect();
        let has_findings = arguments.functions.is_empty() && arguments.shard.has(file);
        let findings = if has_findings { program.variable_findings() } else { &[] };

        self.report().expect(file, functions.len() + findings.len())?;
        for (index, (id, verdict)) in findings.iter().enumerate() {
            self.report().add(file, functions.len() + index, Row::new(name(*id), verdict.clone()))?;
        }
        functions.iter().enumerate().par_bridge().try_for_each(|(index, &id)| {
            let (mut checker, start) = (self.workers.checker(), Instant::now());
            let verdict = program.check(&mut checker, id);
            self.write_scripts((file, None), (id, name(id)), checker.take_scripts())?;
            let evidence =
                Evidence::of_texts(&verdict, || [module.display_global(id).to_string(), program.listing(id)]);
            self.report().add(file, index, Row { evidence, time: start.elapsed(), ..Row::new(name(id), verdict) })
        })
    }

    fn load_machine_code(&self, input: &Input) -> Result<Loaded> {
        let arguments = self.arguments;
        let is_for_ir = arguments.bidirectional || arguments.src_fn.is_some() || arguments.tgt_fn.is_some();
        ensure!(!is_for_ir, "--bidirectional, --src-fn and --tgt-fn do not apply to machine code");
        Loaded::new(input, &arguments.reading, &arguments.outside.machine, self.compiler.as_ref())
    }
}

impl Loaded {
    pub fn program(&self) -> Result<Program<'_>> {
        Program::new(&self.module, &self.object, self.target).map_err(|message| anyhow!("{}: {message}", self.name))
    }

    pub fn new(input: &Input, reading: &Reading, flags: &Machine, compiler: Option<&Compiler>) -> Result<Self> {
        let text = Source::open(&input.source, reading)?;
        let mut module = text.parse()?;
        let (name, code) = match (&input.target, compiler) {
            (Some(path), _) => (display_path(path), read(path)?),
            (_, Some(compiler)) => (format!("<output for {}>", text.name), compiler.run(&text)?),
            _ => anyhow::bail!("{}: --mtriple needs machine code; give a second file, --llc or --transform", text.name),
        };
        let machine = elf_architecture(&code).transpose().with_context(|| format!("{name} is not a valid ELF file"))?;
        let of_object = |machine| {
            Target::triple_of(machine).with_context(|| format!("{name} is for {machine:?}, which is not a target"))
        };
        let triple = match (&flags.mtriple, machine) {
            (Some(triple), _) => triple,
            (None, Some(machine)) => of_object(machine)?,
            (None, None) => module.triple.as_deref().unwrap_or(Target::HOST),
        };
        // Any instruction of the table is decoded, since directives and attributes can add to the features.
        let target = Target::new(triple, "").map_err(Error::msg)?.with_all_features();
        let object =
            if machine.is_some() { code } else { assemble_by_any(&name, code, triple, &flags.mattr.join(","))? };
        // llc puts the target's layout in the place of the module's.
        if flags.llc.is_some() {
            module.layout = Default::default();
        }
        lockstep_codegen::adopt_layout(target.backend(), &mut module)
            .map_err(|error| anyhow!("{}: {error}", text.name))?;
        Ok(Loaded { module, object, name, target })
    }
}

/// What Lockstep's assembler does not know, such as a floating-point instruction, may be in a function of no interest.
fn assemble_by_any(name: &str, text: Vec<u8>, triple: &str, features: &str) -> Result<Vec<u8>> {
    assemble(name, text.clone(), triple, features)
        .or_else(|error| llvm_mc(triple, features, &String::from_utf8_lossy(&text)).map_err(|_| error))
}
