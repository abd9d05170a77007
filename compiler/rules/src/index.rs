//! Finds the few rules that may match an instruction, by its operation and the outlines of its operands.

use crate::{
    Dialect, Kind, Literal, NodeId, Rule, RuleError,
    expand::{Language, Line, for_each_line, read_line},
    lexer::{Class, tokens},
    matcher::{Match, Site, match_rule},
    matcher_view::{Head, number},
    parser::INFIX,
};
use lockstep_ir::{BinaryOp, ConstantKind, Operand, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::sync::{Arc, OnceLock};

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

/// Of several rules that match, the earliest wins.
#[derive(Default)]
pub struct RuleIndex {
    groups: Vec<Group>,
    by_head: FxHashMap<Head, Bucket>,
}

/// A rule that was given, or the forms of a built-in line. Reading every such line would take longer than compiling a
/// small module, so each waits until an instruction with its root's operation comes along.
struct Group {
    rules: OnceLock<Vec<Rule>>,
    source: Option<(Arc<Language>, Line<'static>)>,
}

#[derive(Default)]
struct Bucket {
    /// Those that may have a rule for this operation.
    groups: Vec<usize>,
    trie: OnceLock<Trie>,
}

/// The path to a rule is the outline of each operand.
struct Trie {
    edges: FxHashMap<(usize, Outline), usize>,
    /// For each node, the group and position of the rules that end there.
    ends: Vec<Vec<(usize, usize)>>,
}

impl RuleIndex {
    pub fn new(rules: Vec<Rule>) -> Self {
        let mut index = Self::default();
        for rule in rules {
            let Outline::Result(head) = outline(&rule, rule.pattern) else { continue };
            index.add([head], Group { rules: vec![rule].into(), source: None });
        }
        index
    }

    /// Adds the rules of files that the tests have read. A mistake in one is a panic, now or in [`RuleIndex::find`].
    pub fn with_builtin(mut self, files: impl IntoIterator<Item = &'static str>, dialect: Option<Dialect>) -> Self {
        let language = Arc::new(Language::new(dialect));
        for text in files {
            let added = for_each_line(text, |line| {
                let heads = possible_roots(line.text, &language)?;
                self.add(heads, Group { rules: OnceLock::new(), source: Some((language.clone(), line)) });
                Ok(())
            });
            added.expect("a built-in file has no mistake");
        }
        self
    }

    fn add(&mut self, heads: impl IntoIterator<Item = Head>, group: Group) {
        for head in heads.into_iter().flat_map(|head| [Some(head), head.mirrored()]).flatten() {
            let groups = &mut self.by_head.entry(head).or_default().groups;
            groups.extend(Some(self.groups.len()).filter(|new| groups.last() != Some(new)));
        }
        self.groups.push(group);
    }

    fn rules(&self, group: usize) -> &[Rule] {
        self.groups[group].rules.get_or_init(|| {
            let (mut rules, (language, line)) =
                (Vec::new(), self.groups[group].source.as_ref().expect("a line to read"));
            read_line(line, language, &mut rules).unwrap_or_else(|error| panic!("{}: {error}", line.text));
            rules
        })
    }

    fn trie(&self, head: Head) -> Option<&Trie> {
        let bucket = self.by_head.get(&head)?;
        Some(bucket.trie.get_or_init(|| {
            let mut trie = Trie { edges: FxHashMap::default(), ends: vec![Vec::new()] };
            for &group in &bucket.groups {
                for (position, rule) in self.rules(group).iter().enumerate() {
                    let Outline::Result(root) = outline(rule, rule.pattern) else { continue };
                    let operands = || rule[rule.pattern].operands.iter().map(|&operand| outline(rule, operand));
                    if root == head {
                        trie.insert((group, position), operands());
                    }
                    if root.mirrored() == Some(head) {
                        trie.insert((group, position), operands().rev());
                    }
                }
            }
            trie
        }))
    }

    /// A rule that [`RuleIndex::find`] would never try, since a glance at its line mistook its root.
    pub fn misfiled(&self) -> Option<&str> {
        let is_filed = |group: usize, rule: &Rule| {
            let Outline::Result(head) = outline(rule, rule.pattern) else { return false };
            self.by_head.get(&head).is_some_and(|bucket| bucket.groups.contains(&group))
        };
        (0..self.groups.len())
            .find_map(|group| self.rules(group).iter().find(|rule| !is_filed(group, rule)))
            .map(|rule| &*rule.name)
    }

    /// The first rule that applies to a reachable instruction.
    pub fn find(&self, site: &impl Site, root: Value) -> Option<Match<'_>> {
        let (head, _, operands) = site.operation(root)?;
        let (trie, mut nodes): (_, SmallVec<[usize; 16]>) = (self.trie(head)?, smallvec![0]);
        for operand in operands {
            let outlines = outlines(site, operand);
            let steps = nodes.iter().flat_map(|&node| outlines.iter().map(move |&outline| (node, outline)));
            nodes = steps.filter_map(|step| trie.edges.get(&step).copied()).collect();
        }
        let mut candidates: SmallVec<[_; 32]> = nodes.iter().flat_map(|&node| &trie.ends[node]).copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates.into_iter().find_map(|(group, position)| match_rule(&self.rules(group)[position], site, root))
    }
}

impl Trie {
    fn insert(&mut self, rule: (usize, usize), operands: impl Iterator<Item = Outline>) {
        let mut node = 0;
        for step in operands {
            node = *self.edges.entry((node, step)).or_insert_with(|| {
                self.ends.push(Vec::new());
                self.ends.len() - 1
            });
        }
        self.ends[node].push(rule);
    }
}

/// The operations that the root of a line's pattern may have, from a glance at its tokens.
fn possible_roots(line: &str, language: &Language) -> Result<Vec<Head>, RuleError> {
    let tokens = tokens(line.split_once(':').map_or(line, |(_, rest)| rest), 0)?;
    let (mut depth, mut heads, mut follows_operand) = (0, Vec::new(), false);
    for token in tokens.iter().take_while(|token| !matches!(token.text, "&&" | "=>")) {
        if depth == 0 && token.class == Class::Sign {
            let signs = INFIX.iter().copied().flatten().filter(|_| follows_operand).chain(&[("~", BinaryOp::Xor)]);
            heads.extend(signs.filter(|(sign, _)| *sign == token.text).map(|&(_, op)| Head::Binary(op)));
        }
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        follows_operand = token.class != Class::Sign || token.text == ")";
    }
    let named = |word: &str| {
        let operation = language.operations.get(word).or_else(|| language.operations.get(word.split_once('.')?.0));
        operation.and_then(Head::of_operation)
    };
    if heads.is_empty() {
        heads.extend(tokens.first().and_then(|first| named(first.text)));
    }
    if heads.is_empty() {
        // The root is a family's name, which stands for one of the words after `for`.
        heads.extend(tokens.iter().skip_while(|token| token.text != "for").filter_map(|token| named(token.text)));
    }
    Ok(heads)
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
            if let Some((head, ..)) = site.operation(*value) {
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

#[test]
fn each_built_in_rule_is_filed_under_its_root() {
    assert_eq!(
        RuleIndex::default().with_builtin(crate::builtin_files().into_iter().map(|(_, text)| text), None).misfiled(),
        None
    );
}
