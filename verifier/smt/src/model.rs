//! Values for symbols, and evaluation under them.

use crate::{Head, Level, Symbol, Term, cone, substitute};
use lockstep_bits::{Bits, Op, Word};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Whatever it does not list is zero. A variable is a function of no operands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    tables: BTreeMap<Symbol, BTreeMap<Vec<Bits>, Bits>>,
}

pub(crate) fn is_associative(op: Op) -> bool {
    matches!(op, Op::And | Op::Or | Op::Xor | Op::Add | Op::Mul | Op::Concat)
}

/// [`Op::eval`], for any number of operands of an associative operation.
pub(crate) fn apply(op: Op, values: &[&Bits]) -> Bits {
    if is_associative(op) {
        values[1..].iter().fold(values[0].clone(), |all, next| op.eval(&[&all, next]))
    } else {
        op.eval(values)
    }
}

impl Model {
    pub fn get(&self, symbol: Symbol, args: &[Bits]) -> Option<&Bits> {
        self.tables.get(&symbol)?.get(args)
    }

    pub fn set(&mut self, symbol: Symbol, args: Vec<Bits>, value: Bits) {
        self.tables.entry(symbol).or_default().insert(args, value);
    }

    pub fn entries(&self) -> impl Iterator<Item = (Symbol, &[Bits], &Bits)> {
        self.tables
            .iter()
            .flat_map(|(&symbol, table)| table.iter().map(move |(args, value)| (symbol, &args[..], value)))
    }

    /// Takes the other model's entries over its own.
    pub fn extend(&mut self, other: &Model) {
        other.entries().for_each(|(symbol, args, value)| self.set(symbol, args.to_vec(), value.clone()));
    }

    pub fn eval(&self, term: Term<'_>) -> Bits {
        self.eval_all(&[term]).remove(&term).expect("a root has a value")
    }

    /// The value of each term under the roots.
    pub fn eval_all<'g>(&self, roots: &[Term<'g>]) -> FxHashMap<Term<'g>, Bits> {
        evaluate(roots, |term, args| {
            let Head::Symbol(symbol) = term.head else { return None };
            self.get(symbol, &args.iter().copied().cloned().collect::<Vec<_>>()).cloned()
        })
    }

    /// The term with the symbols of `levels` replaced by their values.
    pub(crate) fn specialise<'g>(&self, term: Term<'g>, levels: &[Level]) -> Term<'g> {
        let graph = term.graph();
        let mut roots = [term];
        substitute(
            &mut roots,
            |term| term.mentions(levels),
            |term, args| {
                let Head::Symbol(symbol) = term.head else { return None };
                if !levels.contains(&graph.symbols.get(symbol).level) {
                    return None;
                }
                if let Some(point) = args.iter().map(|arg| arg.known().cloned()).collect::<Option<Vec<_>>>() {
                    return Some(
                        self.get(symbol, &point).map_or(term.number(0), |value| graph.constant(value.clone())),
                    );
                }
                Some(self.tables.get(&symbol).into_iter().flatten().fold(term.number(0), |rest, (point, value)| {
                    let here: Vec<_> =
                        args.iter().zip(point).map(|(arg, value)| arg.equals(&graph.constant(value.clone()))).collect();
                    graph.all(&here).ite(&graph.constant(value.clone()), &rest)
                }))
            },
        );
        roots[0]
    }
}

/// The value of each term under `roots`. `given` may supply one from the operands' values; a symbol without one is zero.
pub(crate) fn evaluate<'g>(
    roots: &[Term<'g>],
    mut given: impl FnMut(Term<'g>, &[&Bits]) -> Option<Bits>,
) -> FxHashMap<Term<'g>, Bits> {
    let mut values = FxHashMap::default();
    for term in cone(roots, |_| true) {
        term.graph().tick();
        let args: SmallVec<[&Bits; 4]> = term.args.iter().map(|arg| &values[arg]).collect();
        let value = given(term, &args).unwrap_or_else(|| match &term.head {
            Head::Constant(bits) => bits.clone(),
            Head::Symbol(_) => Bits::zero(term.width()),
            Head::Op(op) => apply(*op, &args),
        });
        drop(args);
        values.insert(term, value);
    }
    values
}
