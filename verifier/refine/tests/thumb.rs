//! Wrong conversions of Thumb's three operands to two. The gate proves the assembler's own.

use lockstep_bits::Word;
use lockstep_codegen::Arg;
use lockstep_refine::{Checker, Options, Verdict};
use lockstep_targets::{
    Claim, Claims, Fresh,
    thumb::{Statement, Thumb, conversion_claims},
};

/// Converts what this does, besides what the assembler converts.
struct Eager(fn(&Statement) -> Option<Statement>);

impl Claims for Eager {
    fn claims<W: Word>(&self, fresh: Fresh<'_, W>) -> Vec<Claim<W>> {
        conversion_claims(&|statement, target: Thumb| statement.converted(target).or_else(|| self.0(statement)), fresh)
    }
}

fn assert_refuted(conversion: Eager, claim: &str, case: &str) {
    let verdict = Checker::new(Options::reproducible()).prove_claims(&conversion, claim);
    assert!(matches!(verdict, Verdict::Refuted(_)) && verdict.reason().contains(case), "{verdict:?}");
}

#[test]
fn thumb_swap_order() {
    let swap = |it: &Statement| {
        let short = || Statement { shape: "R, R".into(), args: it.args[..2].into(), ..it.clone() };
        (it.name == "bic" && it.args[0] == it.args[2]).then(short)
    };
    assert_refuted(Eager(swap), "thumb.swap", "bics r0, r1, r0");
}

#[test]
fn thumb_veto_reg_flags() {
    let drop_flags = |it: &Statement| {
        let short = it.shortened().filter(|_| it.name == "add" && it.args[2] == Arg::Reg(1))?;
        Some(Statement { has_suffix: false, ..short })
    };
    assert_refuted(Eager(drop_flags), "thumb.same", "adds r0, r0, r1");
}

#[test]
fn thumb_gate_2_range() {
    let any_step =
        |it: &Statement| it.shortened().filter(|_| it.args[..] == [Arg::Reg(13), Arg::Reg(13), Arg::Imm(512)]);
    assert_refuted(Eager(any_step), "thumb.gate-2", "add sp, sp, #512");
}
