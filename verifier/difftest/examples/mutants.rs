//! Flips one bit of one instruction of compiled functions, and counts the verdicts on the mutants that QEMU shows wrong.
//! For a target that QEMU lacks, the emulator shows it.
//!
//! `cargo run --release --example mutants COUNT TRIPLE FILE...` takes turns with the sets of features of each target whose
//! name starts so, and with llc and our back end.

use lockstep_difftest::{
    Dice, MachineCode, Qemu, draws,
    emulated::{Driven, Trial},
};
use lockstep_refine::{Checker, Options, Verdict};
use lockstep_targets::Target;
use std::{collections::BTreeMap, error::Error, fs, process::Command, time::Duration};

const RUNS: usize = 16;

fn compile(file: &str, target: Target, is_ours: bool) -> Result<MachineCode, Box<dyn Error>> {
    let module = lockstep_ir::read(&fs::read_to_string(file)?)?;
    if is_ours {
        return Ok(MachineCode::compile(&module, target, &lockstep_codegen::Compiler::new(target.backend()))?);
    }
    let (driven, input) = (Driven::new(&module, target)?, tempfile::NamedTempFile::new()?);
    fs::write(&input, driven.module.to_string())?;
    let mut llc = Command::new("llc-22");
    llc.arg(input.path()).args([format!("-mtriple={}", target.name()), format!("-mattr={}", target.feature_list())]);
    let kind = if target.has_outside_tools() { "-filetype=obj" } else { "-filetype=asm" };
    Ok(MachineCode::from_outside(driven, target, llc.args(["-O2", kind, "-o", "-"]).output()?.stdout)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [count, triple, files @ ..] = &arguments[..] else {
        return Err("give a count, a triple and some files".into());
    };
    let targets: Vec<_> = Target::samples().filter(|target| target.name().starts_with(triple)).collect();
    let (count, mut functions): (usize, _) = (count.parse()?, Vec::new());
    for (number, (file, &target)) in files.iter().zip(targets.iter().cycle()).enumerate() {
        let code = std::rc::Rc::new(compile(file, target, number / targets.len() % 2 == 1)?);
        functions.extend(code.driven.functions().map(|name| (code.clone(), name.clone())));
    }
    let mut checker = Checker::new(Options { time_limit: Duration::from_secs(2), ..Options::default() });
    let mut verdicts = BTreeMap::<_, usize>::new();
    for bytes in draws(0, 0).take(if functions.is_empty() { 0 } else { 100 * count }) {
        let mut dice = Dice::new(&bytes);
        let (code, name) = &functions[dice.below(functions.len())];
        let qemu = Qemu { program: code.target.qemu_program().into(), linker: "ld.lld-22".into() };
        // The emulator is quicker, and so goes first.
        let Some(mutant) =
            code.mutant(name, &mut dice).filter(|it| matches!(it.emulate(name, RUNS, 0), Trial::Wrong(_)))
        else {
            continue;
        };
        let run = |code: &MachineCode| match code.target.has_outside_tools() {
            true => code.run_under(&qemu, name, RUNS, 0),
            false => code.emulate(name, RUNS, 0),
        };
        if let Trial::Wrong(how) = run(&mutant)
            && run(code) == Trial::Agreed
        {
            let verdict = mutant.validate(&mut checker, name);
            if matches!(verdict, Verdict::Proved | Verdict::Error(_)) {
                println!("{} @{name} on {}: {how} {}", verdict.name(), code.target, verdict.reason());
            }
            *verdicts.entry(verdict.name()).or_default() += 1;
        }
        if verdicts.values().sum::<usize>() == count {
            break;
        }
    }
    println!("{verdicts:?}");
    if verdicts.contains_key("proved") { Err("a wrong mutant was proved".into()) } else { Ok(()) }
}
