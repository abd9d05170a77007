//! What the validator proves piece by piece, or by induction, it must not refute when it goes the long way.

use lockstep_difftest::{Compiler, Dialect, Generator, Own};
use lockstep_ir::Module;
use lockstep_opt::{PASSES, Pass, Settings};
use lockstep_refine::{Checker, Options, Subject, Verdict};
use std::time::Duration;

/// Rules that compute the right bits, and are wrong about undef, poison or a freeze.
const SUBTLY_WRONG: &str = "for W in 1..16
    twice: x + y => (x + y) + (y - y)
    thrice: x & y => (x & y) & y cost !const(y)
    split: x ^ y => (x | y) - (x & y)
    thaw: freeze(x) => x
    wrap: x - y => sub.nsw(x, y) cost !const(y)
    carry: x + y => add.nuw(x, y)
    apart: x | y => or.disjoint(x, y)
    arm: sel(c, x, y) => sel(c, x, sel(c, x, y))";

/// Every third choice between two blocks turned round, or every third phi given a zero.
fn with_wrong_edges(module: &Module, seed: u64) -> Module {
    let spoil = |line: &str| {
        if seed.is_multiple_of(2) {
            let [choice, first, second] = line.split(", ").collect::<Vec<_>>()[..] else { return None };
            choice.contains("br i1").then(|| format!("{choice}, {second}, {first}"))
        } else {
            let (phi, rest) = line.split_once("[ %").filter(|(phi, _)| phi.contains("= phi"))?;
            Some(format!("{phi}[ zeroinitializer,{}", rest.split_once(',')?.1))
        }
    };
    let (text, mut turn) = (module.to_string(), (0..3).cycle());
    let lines = text.lines().map(|line| spoil(line).filter(|_| turn.next() == Some(0)).unwrap_or(line.into()));
    lockstep_ir::read(&lines.collect::<Vec<_>>().join("\n")).unwrap()
}

#[test]
fn a_shortcut_proves_nothing_that_the_long_way_refutes() {
    let scale: u64 = std::env::var("LOCKSTEP_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let options = Options { time_limit: Duration::from_millis(60), ..Options::default() };
    let mut short = Checker::new(Options { piecewise_from: Some(0), ..options.clone() });
    let mut long = Checker::new(Options { piecewise_from: None, ..options });
    let rules = lockstep_rules::read(SUBTLY_WRONG).unwrap();
    let (generator, mut counts) = (Generator::new(Dialect::default(), true, rules.clone()), [0, 0]);
    for seed in 0..4 * scale {
        let source = generator.batch(seed, 0, 40).module;
        let mut targets = vec![
            Own::new(PASSES, &Settings::default(), Vec::new())
                .compile(&source, false)
                .unwrap()
                .stages
                .pop()
                .unwrap()
                .module,
        ];
        targets.extend([&source, &targets[0]].map(|module| with_wrong_edges(module, seed)));
        for rule in &rules {
            let mut target = source.clone();
            let settings = Settings { user_rules: vec![rule.clone()], user_rules_only: true, ..Settings::default() };
            Pass::named("combine")
                .unwrap()
                .prepare(&settings)
                .run_up_to(1 + seed as usize % 3, &mut target, &mut |_| false)
                .unwrap();
            targets.push(target);
        }
        for (target, id) in targets.iter().flat_map(|target| source.definitions().map(move |id| (target, id))) {
            let [old, new] = [&source, target].map(|module| Subject::named(module, &source.globals[id].name).unwrap());
            let is_refuted = matches!(long.check(old, new), Verdict::Refuted(_));
            let is_proved = matches!(short.check(old, new), Verdict::Proved | Verdict::Bounded { .. });
            assert!(!(is_refuted && is_proved), "{}{}", source.display_global(id), target.display_global(new.id));
            counts = [counts[0] + u64::from(is_refuted), counts[1] + u64::from(is_proved)];
        }
    }
    assert!(counts[0] > 20 * scale && counts[1] > 500 * scale, "{counts:?} refuted and proved");
}
