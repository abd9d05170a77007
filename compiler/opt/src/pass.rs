//! The registry of passes, and what each of them is given and gives back.

use crate::{Obligation, Origin, combine, dce, dse, globalopt, gvn, inline, licm, mem2reg, sccp, simplifycfg};
use lockstep_ir::{GlobalId, Module, Name, display_name};
use lockstep_rules::Rule;
use std::collections::BTreeMap;

/// A pass that is listed here is known to `lockstep opt` and to the gate.
pub const PASSES: &[Pass] = &[
    combine::PASS,
    inline::PASS,
    mem2reg::PASS,
    sccp::PASS,
    simplifycfg::PASS,
    gvn::PASS,
    licm::PASS,
    dse::PASS,
    dce::PASS,
    globalopt::PASS,
];

/// The passes of `-O0`, `-O1` and `-O2`.
pub const PIPELINES: [&[Pass]; 3] = [
    &[],
    &[
        mem2reg::PASS,
        inline::PASS,
        mem2reg::PASS,
        sccp::PASS,
        combine::PASS,
        simplifycfg::PASS,
        combine::PASS,
        dce::PASS,
    ],
    &[
        mem2reg::PASS,
        simplifycfg::PASS,
        inline::PASS,
        mem2reg::PASS,
        globalopt::PASS,
        sccp::PASS,
        combine::PASS,
        simplifycfg::PASS,
        gvn::PASS,
        licm::PASS,
        gvn::PASS,
        dse::PASS,
        mem2reg::PASS,
        sccp::PASS,
        combine::PASS,
        dce::PASS,
        simplifycfg::PASS,
        combine::PASS,
    ],
];

/// The first is the default.
pub const PROFILES: &[Profile] = &[
    Profile { name: "scalar", features: &["abs", "rotate", "usubsat", "minmax", "increment"] },
    Profile { name: "simd", features: &["abs", "andnot", "usubsat", "minmax", "mask_true"] },
];

pub struct Pass {
    pub name: &'static str,
    /// Its built-in rules, which are proved once and for all.
    pub rules: fn() -> Vec<Rule>,
    /// The names of its rewrites that are not rules. Each application goes to the [`Validator`].
    pub validated_rewrites: &'static [&'static str],
    /// The names of its rewrites that are trusted as they run. Only validating the pass's output checks them.
    pub steps: &'static [&'static str],
    /// Whether its output can depend on the [`Profile`].
    pub reads_profile: bool,
    /// Whether it works on a module as a whole, and not on one function at a time.
    pub changes_modules: bool,
    pub(crate) prepare: fn(&Settings) -> Box<dyn Transform>,
}

/// What `has(...)` finds in a kind of target.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub name: &'static str,
    pub features: &'static [&'static str],
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Tried before the built-in rules. The output is only as right as they are.
    pub user_rules: Vec<Rule>,
    /// Leaves out the built-in rules.
    pub user_rules_only: bool,
    pub profile: Profile,
}

/// Says whether an obligation is proved.
pub type Validator<'a> = dyn FnMut(&Obligation) -> bool + 'a;

/// A pass that is ready to run on any number of modules.
pub trait Transform: Send + Sync {
    /// The module must be well formed, and stays so even after an error.
    fn run(&self, module: &mut Module, validator: &mut Validator<'_>) -> Result<Outcome, PassError> {
        self.run_up_to(usize::MAX, module, validator)
    }

    /// Makes only the first `rewrites` changes to each function (to the module, for a pass over its globals), so that a fault can be traced to one of them.
    fn run_up_to(
        &self,
        rewrites: usize,
        module: &mut Module,
        validator: &mut Validator<'_>,
    ) -> Result<Outcome, PassError>;
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The functions that differ now, in the order of the text.
    pub changed: Vec<GlobalId>,
    /// The module changed as a whole, whether or not a function did. Checking each function alone then says nothing.
    pub changed_module: bool,
    /// One for each variable that holds the state of another, or its own in another form.
    pub origins: Vec<Origin>,
    /// How often each rule or other rewrite was applied.
    pub firings: BTreeMap<Name, u64>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PassError {
    #[error("rewriting @{} does not end; these rules keep firing: {}", display_name(function), rules.join(", "))]
    Cycle { function: Name, rules: Vec<Name> },
}

impl Outcome {
    pub(crate) fn new<'a>(changed: Vec<GlobalId>, firings: impl IntoIterator<Item = (&'a str, u64)>) -> Self {
        let firings = firings.into_iter().map(|(name, count)| (name.into(), count)).collect();
        Self { changed, firings, ..Self::default() }
    }
}

impl Pass {
    /// A pass without rules.
    pub(crate) const fn of_steps(
        name: &'static str,
        steps: &'static [&'static str],
        prepare: fn(&Settings) -> Box<dyn Transform>,
    ) -> Self {
        Self {
            name,
            rules: Vec::new,
            validated_rewrites: &[],
            steps,
            reads_profile: false,
            changes_modules: false,
            prepare,
        }
    }

    pub fn named(name: &str) -> Option<&'static Pass> {
        PASSES.iter().find(|pass| pass.name == name)
    }

    pub fn prepare(&self, settings: &Settings) -> Box<dyn Transform> {
        (self.prepare)(settings)
    }
}

impl Profile {
    pub fn named(name: &str) -> Option<Profile> {
        PROFILES.iter().copied().find(|profile| profile.name == name)
    }
}

impl Default for Profile {
    fn default() -> Self {
        PROFILES[0]
    }
}
