//! What a pass may know that a check of one function does not: who calls it, and what happens to internal variables.

use lockstep_difftest::reachable;
use lockstep_ir::{Global, display_name};
use lockstep_refine::{Counterexample, Subject, Verdict};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    Function,
    /// Also which internal variables have their address taken, and which functions touch them.
    Variables,
    Module,
}

impl Sight {
    /// Withdraws a refutation that the rest of the module may rule out.
    pub fn temper(self, verdict: Verdict, subjects: [Subject<'_>; 2]) -> Verdict {
        let doubt = if let Verdict::Refuted(found) = &verdict { self.doubt(found, subjects) } else { None };
        doubt.map_or(verdict, Verdict::Unknown)
    }

    fn doubt(self, found: &Counterexample, subjects @ [source, target]: [Subject<'_>; 2]) -> Option<String> {
        if self == Self::Module && subjects.iter().any(|side| side.module.globals[side.id].linkage.is_local()) {
            return Some("the function is internal, and a pass that sees its callers changed it".into());
        }
        let doubt = |old: &Global| {
            let (name, new) = (format!("@{}", display_name(&old.name)), target.module.global(&old.name));
            let new = new.map(|id| &target.module.globals[id]);
            if !old.linkage.is_local() && !new.is_some_and(|new| new.linkage.is_local()) {
                return None;
            }
            let texts = || found.inputs.iter().map(|(_, value)| value).chain(&found.environment);
            let is_known = match self {
                Self::Function => false,
                Self::Variables => texts().chain([&found.summary]).any(|text| text.contains(&name)),
                Self::Module => true,
            };
            if is_known && old.variable().is_some_and(|variable| !variable.constant) {
                return Some(format!("{name} is internal, and the pass may know all its uses"));
            }
            let (old, new) = old.function().zip(new?.function())?;
            ((&old.signature, &old.convention) != (&new.signature, &new.convention))
                .then(|| format!("the signature of {name} changed"))
        };
        reachable(source.module, source.id).into_iter().find_map(|id| doubt(&source.module.globals[id]))
    }
}
