//! The prover of Hexagon's expansions, on wrong ones. The gate proves the right ones.

use lockstep_refine::{Checker, Options, Verdict, claim_names};
use lockstep_targets::hexagon::Expansions;

#[test]
fn each_trap_is_refuted() {
    let text = include_str!("../../../corpora/machine/traps/hexagon.expansions");
    let (traps, mut checker) = (Expansions::read(text).unwrap(), Checker::new(Options::reproducible()));
    let names = claim_names(&traps);
    assert_eq!(names.len(), text.matches("=>").count());
    for name in names {
        let verdict = checker.prove_claims(&traps, name);
        assert!(matches!(verdict, Verdict::Refuted(_)), "{name}: {verdict:?}");
    }
}

/// The trap `hex.brev!shared`, with the one condition that it lacks.
#[test]
fn an_expansion_into_other_instructions_is_proved() {
    let text = "plain: Rd = memw(Rx++Rm:brev) => { r10 = brev(Rx) } { r10 = combine(Rx.h,r10.h) } { Rd = memw(r10+#0) } \
                { Rx = add(Rx,Rm) } when dead r10, Rd apart from Rx, Rd apart from Rm";
    let verdict = Checker::new(Options::reproducible()).prove_claims(&Expansions::read(text).unwrap(), "plain");
    assert!(matches!(verdict, Verdict::Proved), "{verdict:?}");
}
