//! The decoders, the back end and the validator of machine code.

use super::Violation;
use crate::{
    Batch, Dice, Generator, MachineCode,
    emulated::{Trial, try_module},
    report::Kind,
};
use lockstep_codegen::{
    Compiler, NO_RULE,
    assembly::{self, Image, Unit},
};
use lockstep_refine::{Checker, Options, Verdict};
use lockstep_targets::Target;
use std::{sync::LazyLock, time::Duration};

const RUNS: usize = 8;
/// A fuzzer needs many runs more than it needs a hard proof.
const TIME_LIMIT: Duration = Duration::from_millis(50);

static TARGETS: LazyLock<Vec<Target>> = LazyLock::new(|| Target::samples().collect());

/// What decodes encodes to the same bytes or to a synonym, and prints as text that assembles to the same instruction.
pub fn decode(bytes: &[u8]) -> Result<(), Violation> {
    for (name, target) in Target::all() {
        let (isa, mut rest) = (target.backend(), bytes);
        // Any bytes may be taken for an object file, and must then give a listing or an error.
        let _ = assembly::disassemble(bytes, isa);
        while !rest.is_empty() {
            let (inst, len) = isa.decode(rest);
            let (encoding, later) = rest.split_at(len.min(rest.len()));
            rest = later;
            let Some(inst) = inst else { continue };
            let text = isa.print(&inst, &Unit::default());
            let wrong = |what: &str| {
                Violation::new(Kind::IllFormed, format!("{name}: {what}"), format!("{encoding:02x?}: {text}"))
            };
            let is_synonym = |bytes: &[u8]| {
                let again = isa.has_synonyms().then(|| isa.decode(bytes).0).flatten();
                again.is_some_and(|again| isa.print(&again, &Unit::default()) == text)
            };
            if !isa.encode(&inst, None, 0).is_ok_and(|it| it.bytes[..] == *encoding || is_synonym(&it.bytes)) {
                return Err(wrong("an instruction does not encode to the bytes that it came from"));
            }
            let row = inst.row;
            let shortest = isa
                .encode(&lockstep_codegen::Inst { may_shrink: true, ..inst }, None, 0)
                .map(|encoded| encoded.bytes.to_vec());
            if !isa.has_assembler() {
                let again = shortest.ok().and_then(|bytes| isa.decode(&bytes).0);
                if again.is_none_or(|again| again.row != row) {
                    return Err(wrong("an instruction is another once it is encoded anew"));
                }
                continue;
            }
            let assembled =
                assembly::read(&text, isa).and_then(|unit| Ok(Image::new(&unit, isa)?.sections.remove(0).bytes));
            if !assembled.as_deref().is_ok_and(is_synonym) && assembled.map_err(|error| error.message) != shortest {
                return Err(wrong("an instruction's text assembles to another"));
            }
        }
    }
    Ok(())
}

/// A generated function does under emulation what it does in the interpreter.
pub fn lower() -> impl Fn(&[u8]) -> Result<(), Violation> + Send + Sync {
    let generator = LazyLock::new(|| Generator::default().for_back_end());
    let compilers = LazyLock::new(compilers);
    move |bytes| {
        let (mut batch, mut dice) = (Batch::default(), Dice::new(bytes));
        let choice = dice.below(TARGETS.len());
        generator.add_function(&mut batch, &mut dice);
        let trials = match try_module(&batch.module, TARGETS[choice], &compilers[choice], RUNS, 0) {
            Ok(trials) => trials,
            Err(error) if error.contains(NO_RULE) => {
                return Err(Violation::new(Kind::Crash, error, batch.module.to_string()));
            }
            Err(_) => return Ok(()),
        };
        trials.functions.into_iter().try_for_each(|(_, trial)| match trial {
            Trial::Wrong(how) => {
                let evidence = format!("; {}: {how}\n{}", TARGETS[choice], batch.module);
                Err(Violation::new(Kind::WrongCode, "compiled code differs from the interpreter", evidence))
            }
            _ => Ok(()),
        })
    }
}

/// The validator refutes no code of the back end's, and proves no mutant of it that the emulator shows wrong.
pub fn validate() -> impl Fn(&[u8]) -> Result<(), Violation> + Send + Sync {
    let (generator, compilers) = (LazyLock::new(|| Generator::default().for_back_end()), LazyLock::new(compilers));
    move |bytes| {
        let (mut batch, mut dice) = (Batch::default(), Dice::new(bytes));
        let choice = dice.below(TARGETS.len());
        generator.add_function(&mut batch, &mut dice);
        let Ok(code) = MachineCode::compile(&batch.module, TARGETS[choice], &compilers[choice]) else { return Ok(()) };
        let mut checker = Checker::new(Options { time_limit: TIME_LIMIT, ..Options::default() });
        let wrong = |kind, what: &str, how: String| {
            Err(Violation::new(kind, what, format!("; {}: {how}\n{}", TARGETS[choice], batch.module)))
        };
        batch.functions.iter().try_for_each(|name| {
            if let verdict @ (Verdict::Refuted(_) | Verdict::Error(_)) = code.validate(&mut checker, name) {
                return wrong(Kind::WrongCode, "compiled code is refuted", verdict.reason());
            }
            let Some(mutant) = code.mutant(name, &mut dice) else { return Ok(()) };
            match (mutant.validate(&mut checker, name), || mutant.emulate(name, RUNS, 0)) {
                (Verdict::Error(reason), _) => wrong(Kind::Validator, "a mutant gives an error", reason),
                (Verdict::Proved, run) if let Trial::Wrong(how) = run() => {
                    wrong(Kind::Validator, "a wrong mutant is proved", how)
                }
                _ => Ok(()),
            }
        })
    }
}

fn compilers() -> Vec<Compiler<'static>> {
    TARGETS.iter().map(|target| Compiler::new(target.backend())).collect()
}
