//! Finds the few rules that may match an instruction, by its operation and the outlines of its operands.

use crate::{
    Kind, Literal, NodeId, Rule,
    matcher::{Match, Site, match_rule},
    matcher_view::{Head, number},
};
use lockstep_ir::{ConstantKind, Operand, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// What a pattern asks of an operand, as far as one look tells.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Outline {
    Anything,
    Number,
    Zero,
    One,
    AllOnes,
    Undef,
    Poison,
    Result(Head),
}

/// A trie. The path to a rule is the outline of its root, then that of each operand.
pub struct RuleIndex {
    rules: Vec<Rule>,
    edges: FxHashMap<(usize, Outline), usize>,
    /// For each node of the trie, the positions in `rules` of those that end there.
    ends: Vec<Vec<usize>>,
}

impl RuleIndex {
    /// Of several rules that match, the earliest wins.
    pub fn new(rules: Vec<Rule>) -> Self {
        let mut index = Self { rules: Vec::new(), edges: FxHashMap::default(), ends: vec![Vec::new()] };
        for (position, rule) in rules.iter().enumerate() {
            let Outline::Result(head) = outline(rule, rule.pattern) else { continue };
            let operands = || rule[rule.pattern].operands.iter().map(|&operand| outline(rule, operand));
            index.insert(position, head, operands());
            if let Some(mirrored) = head.mirrored() {
                index.insert(position, mirrored, operands().rev());
            }
        }
        Self { rules, ..index }
    }

    fn insert(&mut self, position: usize, head: Head, operands: impl Iterator<Item = Outline>) {
        let mut node = 0;
        for step in [Outline::Result(head)].into_iter().chain(operands) {
            node = *self.edges.entry((node, step)).or_insert_with(|| {
                self.ends.push(Vec::new());
                self.ends.len() - 1
            });
        }
        self.ends[node].push(position);
    }

    /// The first rule that applies to a reachable instruction.
    pub fn find(&self, site: &impl Site, root: Value) -> Option<Match<'_>> {
        let (head, operands) = Head::of(site.module(), &site.body().values[root])?;
        let mut nodes: SmallVec<[usize; 16]> = smallvec![*self.edges.get(&(0, Outline::Result(head)))?];
        for operand in operands {
            let outlines = outlines(site, operand);
            let steps = nodes.iter().flat_map(|&node| outlines.iter().map(move |&outline| (node, outline)));
            nodes = steps.filter_map(|step| self.edges.get(&step).copied()).collect();
        }
        let mut candidates: SmallVec<[usize; 32]> = nodes.iter().flat_map(|&node| &self.ends[node]).copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates.into_iter().find_map(|position| match_rule(&self.rules[position], site, root))
    }
}

fn outline(rule: &Rule, id: NodeId) -> Outline {
    match &rule[id].kind {
        Kind::Literal(Literal::Number(text)) if &**text == "0" => Outline::Zero,
        Kind::Literal(Literal::Number(text)) if &**text == "1" => Outline::One,
        Kind::Literal(Literal::Number(text)) if &**text == "-1" => Outline::AllOnes,
        _ if rule[id].is_constant => Outline::Number,
        Kind::Undef => Outline::Undef,
        Kind::Poison => Outline::Poison,
        Kind::Apply(operation) => Head::of_operation(operation).map_or(Outline::Anything, Outline::Result),
        _ => Outline::Anything,
    }
}

/// Every outline that the operand fits.
fn outlines(site: &impl Site, operand: &Operand) -> SmallVec<[Outline; 4]> {
    let mut fits = smallvec![Outline::Anything];
    match operand {
        Operand::Local(value) => {
            if let Some((head, _)) = Head::of(site.module(), &site.body().values[*value]) {
                fits.push(Outline::Result(head));
                fits.extend(head.mirrored().filter(|&mirrored| mirrored != head).map(Outline::Result));
            }
        }
        Operand::Constant(constant) if constant.kind == ConstantKind::Undef => fits.push(Outline::Undef),
        Operand::Constant(constant) if constant.kind == ConstantKind::Poison => fits.push(Outline::Poison),
        _ => {
            if let Some(bits) = number(site.module(), operand) {
                fits.push(Outline::Number);
                fits.extend(bits.is_zero().then_some(Outline::Zero));
                fits.extend(bits.is_one().then_some(Outline::One));
                fits.extend(bits.is_ones().then_some(Outline::AllOnes));
            }
        }
    }
    fits
}
