//! Lockstep's own optimiser, as a compiler under test.

use crate::{Compiled, Compiler, Failure, Fault, Identity, Stage, report::Kind};
use lockstep_ir::Module;
use lockstep_opt::{Obligation, Outcome, Pass, PassError, Settings, Transform};
use lockstep_refine::{Checker, Options, Subject, Verdict};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Rules that need the built-in ones to come to an end are not at fault for that.
const REWRITES_ALONE: usize = 64;

pub struct Own {
    /// Each with the most rewrites that it may make to a function.
    passes: Vec<(&'static str, Box<dyn Transform>, usize)>,
    profile: &'static str,
    flags: Vec<String>,
}

/// Decides the rewrites that are not rules. Its limits count work, so the output does not depend on the machine.
pub fn validator() -> impl FnMut(&Obligation) -> bool {
    let mut checker = Checker::new(Options::reproducible());
    move |obligation| {
        let side = |name| Subject::named(&obligation.module, name).expect("an obligation defines both sides");
        matches!(checker.check(side(Obligation::BEFORE), side(Obligation::AFTER)), Verdict::Proved)
    }
}

impl Own {
    /// `rule_flags` say, on a command line, where the user's rules come from. They are not proved first.
    pub fn new<'a>(passes: impl IntoIterator<Item = &'a Pass>, settings: &Settings, rule_flags: Vec<String>) -> Self {
        let chosen: Vec<_> = passes.into_iter().collect();
        let flags = chosen.iter().map(|pass| format!("--pass={}", pass.name));
        // The user's rules run alone first, since a built-in rule may take their match or undo their fault.
        let takes_rules = chosen.iter().find(|pass| !settings.user_rules.is_empty() && !(pass.rules)().is_empty());
        let alone = takes_rules.map(|pass| {
            (pass.name, pass.prepare(&Settings { user_rules_only: true, ..settings.clone() }), REWRITES_ALONE)
        });
        let passes = alone
            .into_iter()
            .chain(chosen.iter().map(|pass| (pass.name, pass.prepare(settings), usize::MAX)))
            .collect();
        let flags = flags.chain([format!("--profile={}", settings.profile.name)]).chain(rule_flags).collect();
        Self { passes, profile: settings.profile.name, flags }
    }

    fn each_step(&self, mut input: Module) -> Box<dyn Iterator<Item = Stage> + '_> {
        let (mut passes, mut rewrites, mut before) = (&self.passes[..], 0_usize, Outcome::default());
        Box::new(std::iter::from_fn(move || {
            loop {
                let (pass, transform, most) = passes.first()?;
                rewrites += 1;
                let (module, after) = run(pass, &**transform, rewrites.min(*most), &input).ok()?;
                let rule = after.firings.iter().find(|(rule, count)| before.firings.get(*rule) != Some(count));
                if let Some(rule) = rule.map(|(rule, _)| rule.to_string()) {
                    before = after;
                    return Some(Stage { rule, ..Stage::new(pass, module) });
                }
                (input, passes, rewrites, before) = (module, &passes[1..], 0, Outcome::default());
            }
        }))
    }
}

/// The output is printed and read again, so that what is judged is what a user would get.
fn run(pass: &str, transform: &dyn Transform, rewrites: usize, input: &Module) -> Result<(Module, Outcome), Failure> {
    let fault = |kind, symptom: &str| Fault { pass: pass.into(), ..Fault::symptom(kind, symptom) };
    let mut module = input.clone();
    let rewrite =
        || transform.run_up_to(rewrites, &mut module, &mut validator()).map(|done| (module.to_string(), done));
    match catch_unwind(AssertUnwindSafe(rewrite)) {
        Ok(Ok((text, outcome))) => match lockstep_ir::read(&text) {
            Ok(output) => Ok((output, outcome)),
            Err(error) => Err(Fault { output: text, ..fault(Kind::IllFormed, &error.message) }.into()),
        },
        Ok(Err(PassError::Cycle { rules, .. })) => {
            let rule = rules.join(" ");
            Err(Fault { summary: format!("these rules keep firing: {rule}"), rule, ..fault(Kind::Hang, "a cycle") }
                .into())
        }
        Err(panic) => Err(fault(Kind::Crash, lockstep_refine::panic_message(&*panic)).into()),
    }
}

impl Compiler for Own {
    fn identity(&self) -> Identity {
        let (name, version) = ("lockstep".into(), env!("CARGO_PKG_VERSION").into());
        Identity { name, version, target: self.profile.into(), flags: self.flags.clone() }
    }

    fn compile(&self, module: &Module, _: bool) -> Result<Compiled, Failure> {
        let mut compiled = Compiled::default();
        for (pass, transform, most) in &self.passes {
            let input = compiled.stages.last().map_or(module, |stage| &stage.module);
            let (module, outcome) = run(pass, &**transform, *most, input)?;
            outcome.firings.into_iter().for_each(|(rule, count)| *compiled.firings.entry(rule).or_default() += count);
            compiled.stages.push(Stage { origins: outcome.origins, ..Stage::new(pass, module) });
        }
        Ok(compiled)
    }

    fn steps<'a>(&'a self, module: &'a Module, function: &'a str) -> Box<dyn Iterator<Item = Stage> + 'a> {
        // With the other functions left alone, each further rewrite is one of this function's.
        let mut input = module.clone();
        for id in module.definitions().filter(|&id| &*module.globals[id].name != function) {
            let other = input.globals[id].function_mut().expect("a definition");
            other.attributes = other.attributes.with("optnone", lockstep_ir::AttributeValue::None);
        }
        self.each_step(input)
    }

    fn module_steps<'a>(&'a self, module: &'a Module) -> Box<dyn Iterator<Item = Stage> + 'a> {
        self.each_step(module.clone())
    }

    fn is_a_process(&self) -> bool {
        false
    }
}
