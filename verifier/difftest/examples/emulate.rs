//! Compiles each function of the given IR files for each sample target, and runs it against the interpreter.
//! A number in place of a file stands for that many generated functions.

use lockstep_codegen::Compiler;
use lockstep_difftest::{
    Generator,
    emulated::{Trial, try_module},
};
use lockstep_ir::Module;
use lockstep_targets::Target;
use std::{collections::BTreeMap, error::Error};

const RUNS: usize = 32;

fn main() -> Result<(), Box<dyn Error>> {
    let mut modules: Vec<(String, Module)> = Vec::new();
    for argument in std::env::args().skip(1) {
        let Ok(count) = argument.parse() else {
            modules.push((argument.clone(), lockstep_ir::read(&std::fs::read_to_string(argument)?)?));
            continue;
        };
        let generator = Generator::default().for_back_end();
        modules.extend((0..count).map(|seed| (format!("seed {seed}"), generator.batch(seed, 0, 1).module)));
    }
    for target in Target::samples() {
        let (compiler, mut counts) = (Compiler::new(target.backend()), BTreeMap::<String, usize>::new());
        for (name, module) in &modules {
            let trials = match try_module(module, target, &compiler, RUNS, 0) {
                Ok(trials) => trials.functions,
                Err(error) => {
                    *counts.entry(format!("not compiled: {error}")).or_default() += module.definitions().count();
                    continue;
                }
            };
            for (function, trial) in trials {
                let outcome = match trial {
                    Trial::Agreed => "agreed".into(),
                    Trial::NotRun(reason) => format!("not run: {reason}"),
                    Trial::Wrong(how) => format!("WRONG: @{function} of {name}: {how}"),
                };
                *counts.entry(outcome).or_default() += 1;
            }
        }
        println!("{target}");
        counts.iter().for_each(|(outcome, count)| println!("{count:>8} {outcome}"));
    }
    Ok(())
}
