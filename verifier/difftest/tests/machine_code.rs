//! The validator of machine code against execution, and on objects that are damaged.

use lockstep_codegen::Compiler;
use lockstep_difftest::{Dice, MachineCode, Qemu, draws, emulated::Trial};
use lockstep_refine::{Checker, INTERNAL_ERROR, Options, Verdict};
use lockstep_targets::Target;
use std::time::Duration;

const PROGRAMS: &str = include_str!("../../../corpora/machine/validated/programs.ll");
/// It is defined on every input.
const CHECKSUM: &str = "
define zeroext i16 @checksum(ptr %p, i8 %n, i32 %seed) {
entry:
  %last = and i8 %n, 15
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %seed, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr %p, i8 %i
  %word = load i32, ptr %at
  %shifted = lshr i32 %sum, 3
  %more = add i32 %shifted, %word
  store i32 %more, ptr %at
  %next = add i8 %i, 1
  %done = icmp eq i8 %i, %last
  br i1 %done, label %end, label %loop
end:
  %r = trunc i32 %more to i16
  ret i16 %r
}";
const RUNS: usize = 12;

fn compiled(text: &str, triple: &str) -> (MachineCode, Checker) {
    let target = Target::new(triple, if triple.starts_with("riscv") { "+m,+c" } else { "" }).unwrap();
    let code = MachineCode::compile(&lockstep_ir::read(text).unwrap(), target, &Compiler::new(target.backend()));
    (code.unwrap(), Checker::new(Options { time_limit: Duration::from_millis(200), ..Options::default() }))
}

#[test]
fn no_mutant_that_qemu_shows_wrong_is_proved() {
    let function = "checksum";
    for triple in ["riscv32", "riscv64", "aarch64", "x86_64", "s390x"] {
        let ((code, mut checker), mut wrong) = (compiled(CHECKSUM, triple), 0);
        let qemu = Qemu { program: format!("qemu-{triple}").into(), linker: "ld.lld-22".into() };
        assert_eq!(code.run_under(&qemu, function, RUNS, 0), Trial::Agreed, "this test needs qemu-user and lld-22");
        assert!(matches!(code.validate(&mut Checker::new(Options::reproducible()), function), Verdict::Proved));
        for bytes in draws(0, 0).take(7) {
            let Some(mutant) = code.mutant(function, &mut Dice::new(&bytes)) else { continue };
            if matches!(mutant.run_under(&qemu, function, RUNS, 0), Trial::Wrong(_)) {
                let verdict = mutant.validate(&mut checker, function);
                assert!(!matches!(verdict, Verdict::Proved | Verdict::Error(_)), "{function}: {verdict:?}");
                wrong += 1;
            }
        }
        assert!(wrong >= 3, "only {wrong} mutants were wrong");
    }
}

#[test]
fn no_mutant_for_xcore_that_the_emulator_shows_wrong_is_proved() {
    let ((code, mut checker), function) = (compiled(CHECKSUM, "xcore"), "checksum");
    assert_eq!(code.emulate(function, RUNS, 0), Trial::Agreed);
    assert!(matches!(code.validate(&mut Checker::new(Options::reproducible()), function), Verdict::Proved));
    let mut unproved = 0;
    // A mutant may loop for long, so only those that are proved are run.
    for mutant in draws(0, 0).take(12).filter_map(|bytes| code.mutant(function, &mut Dice::new(&bytes))) {
        match mutant.validate(&mut checker, function) {
            Verdict::Proved => assert_eq!(mutant.emulate(function, RUNS, 0), Trial::Agreed),
            Verdict::Error(reason) => panic!("{reason}"),
            _ => unproved += 1,
        }
    }
    assert!(unproved >= 3, "only {unproved} mutants were not proved");
}

#[test]
fn a_damaged_object_gives_a_verdict_or_an_error_of_its_own() {
    let (code, mut checker) = compiled(PROGRAMS, "riscv64");
    for bytes in draws(1, 0).take(600) {
        let (mut damaged, mut dice) = (code.clone(), Dice::new(&bytes));
        // The tables of symbols, relocations and sections come last.
        for _ in 0..8 {
            let at = code.object.len() - 1 - dice.uniform(32).low_u64() as usize % (code.object.len() / 2);
            damaged.object[at] = dice.uniform(8).low_u64() as u8;
        }
        let Ok(program) = damaged.program() else { continue };
        let checked =
            ["globals", "dispatch"].map(|name| program.check(&mut checker, code.driven.module.global(name).unwrap()));
        for verdict in checked.iter().chain(program.variable_findings().iter().map(|(_, verdict)| verdict)) {
            assert!(!verdict.reason().starts_with(INTERNAL_ERROR), "{verdict:?}");
        }
    }
}
