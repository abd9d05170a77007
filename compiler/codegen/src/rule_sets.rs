//! Which rule files the back end runs, and at which widths. The compiler and the prover both read them from here.

use crate::Backend;
use lockstep_rules::{Dialect, RuleIndex};
use std::sync::OnceLock;

/// The widest integer that has every operation.
pub const MAX_WIDTH: u32 = 128;
/// The widest of all: a whole product, or a run of C's bit-fields.
pub const MAX_STORAGE_WIDTH: u32 = 256;
/// Narrow and odd widths become the next of these.
const PROMOTED: [u32; 4] = [32, 64, 128, 256];
/// These are split in two, where they are wider than a register.
const EXPANDED: [u32; 3] = [64, 128, 256];
/// The files of the combiner that also run on the DAG.
const COMBINED: [&str; 4] = ["sub.rules", "add.rules", "xor.rules", "select.rules"];

#[derive(Clone, Copy, Debug)]
pub struct RuleFile {
    pub name: &'static str,
    pub text: &'static str,
}

/// A file of the calling crate.
#[macro_export]
macro_rules! rule_file {
    ($folder:literal, $name:literal) => {
        $crate::rule_sets::RuleFile {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), $folder, $name)),
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Combine,
    Legalise,
    Lower,
    Merge,
}

#[derive(Clone, Debug)]
pub struct RuleSet {
    pub stage: Stage,
    pub file: RuleFile,
    pub dialect: Dialect,
}

impl RuleSet {
    fn new(stage: Stage, file: RuleFile, widths: impl IntoIterator<Item = u32>, types: &[(&'static str, u32)]) -> Self {
        let dialect = Dialect { widths: widths.into_iter().collect(), types: types.into(), ..Dialect::default() };
        Self { stage, file, dialect }
    }

    fn nodes() -> Self {
        Self::new(Stage::Combine, rule_file!("/rules/", "nodes.rules"), 1..=MAX_WIDTH, &[])
    }

    fn tidy() -> Self {
        Self::new(Stage::Legalise, rule_file!("/rules/", "tidy.rules"), [32, 64, 128], &[])
    }

    fn rewrite() -> Self {
        Self::new(Stage::Legalise, rule_file!("/rules/", "rewrite.rules"), 1..=MAX_WIDTH, &[])
    }

    fn promote(to: u32) -> Self {
        let narrowest = if to >= MAX_WIDTH { to / 2 + 1 } else { 1 };
        Self::new(Stage::Legalise, rule_file!("/rules/", "promote.rules"), narrowest..to, &[("P", to)])
    }

    fn expand(width: u32) -> Self {
        Self::new(
            Stage::Legalise,
            rule_file!("/rules/", "expand.rules"),
            [width],
            &[("H", width / 2), ("Q", width / 4)],
        )
    }

    fn fallback(word_bits: u32) -> Self {
        Self::new(Stage::Lower, rule_file!("/rules/", "fallback.rules"), [word_bits], &[])
    }

    /// A file that may name the target's instructions.
    fn on(backend: &dyn Backend, stage: Stage, file: RuleFile) -> Self {
        let mut set = Self::new(stage, file, [backend.word_bits()], &[]);
        set.dialect.instructions = backend.instructions();
        set
    }

    /// The sets that are the same for all targets.
    pub fn shared() -> Vec<Self> {
        let any_width = [Self::nodes(), Self::tidy(), Self::rewrite()];
        any_width.into_iter().chain(PROMOTED.map(Self::promote)).chain(EXPANDED.map(Self::expand)).collect()
    }

    /// The target's lowering comes first, and its merging last.
    pub fn of(backend: &dyn Backend) -> Vec<Self> {
        let lowering = [backend.lowering()].into_iter().chain(backend.addressing());
        let rest = [Self::fallback(backend.word_bits()), Self::on(backend, Stage::Merge, backend.merging())];
        lowering.map(|file| Self::on(backend, Stage::Lower, file)).chain(rest).collect()
    }

    /// The file, and the widths that it is read for.
    pub fn name(&self) -> String {
        match self.dialect.widths[..] {
            [only] => format!("{}[W={only}]", self.file.name),
            _ if let [(name, width)] = self.dialect.types[..] => format!("{}[{name}={width}]", self.file.name),
            _ => self.file.name.into(),
        }
    }

    /// The rules of these sets, in this order.
    pub fn index(sets: impl IntoIterator<Item = Self>) -> RuleIndex {
        sets.into_iter().fold(RuleIndex::default(), |index, set| index.with_builtin([set.file.text], Some(set.dialect)))
    }
}

/// A target's rules, ready to match.
pub struct Rules {
    pub(crate) combine: RuleIndex,
    pub(crate) lower: RuleIndex,
    pub(crate) merge: RuleIndex,
    pub(crate) tidy: RuleIndex,
    pub(crate) rewrite: RuleIndex,
    promote: [OnceLock<RuleIndex>; 4],
    expand: [OnceLock<RuleIndex>; 3],
}

impl Rules {
    pub(crate) fn new(backend: &dyn Backend) -> Self {
        let sets = RuleSet::of(backend).into_iter().map(|mut set| {
            set.dialect.missing =
                set.dialect.instructions.iter().copied().filter(|&op| !backend.has_instruction(op)).collect();
            set
        });
        let (lowering, merging): (Vec<_>, Vec<_>) = sets.partition(|set| set.stage == Stage::Lower);
        Self {
            combine: Self::combining(),
            lower: RuleSet::index(lowering),
            merge: RuleSet::index(merging),
            tidy: RuleSet::index([RuleSet::tidy()]),
            rewrite: RuleSet::index([RuleSet::rewrite()]),
            promote: Default::default(),
            expand: Default::default(),
        }
    }

    /// The combiner's rules, which are the same for all targets.
    pub fn combining() -> RuleIndex {
        let files = lockstep_rules::builtin_files().into_iter().filter(|(name, _)| COMBINED.contains(name));
        RuleSet::index([RuleSet::nodes()]).with_builtin(files.map(|(_, text)| text), None)
    }

    pub(crate) fn promoting(&self, to: u32) -> Option<&RuleIndex> {
        let cell = &self.promote[PROMOTED.iter().position(|&known| known == to)?];
        Some(cell.get_or_init(|| RuleSet::index([RuleSet::promote(to)])))
    }

    pub(crate) fn expanding(&self, width: u32) -> Option<&RuleIndex> {
        let cell = &self.expand[EXPANDED.iter().position(|&known| known == width)?];
        Some(cell.get_or_init(|| RuleSet::index([RuleSet::expand(width)])))
    }
}
