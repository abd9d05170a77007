//! Simplifying a conjunction with what its own conjuncts say. The result is satisfiable exactly when the original is.

use crate::{Model, Term, cone, substitute};
use lockstep_bits::{Op, Word};
use rustc_hash::FxHashMap;

const MAX_ROUNDS: usize = 6;

pub(super) struct Simplified<'g> {
    pub formula: Term<'g>,
    /// Variables that were replaced, in order.
    definitions: Vec<(Term<'g>, Term<'g>)>,
}

impl<'g> Simplified<'g> {
    pub fn new(formula: Term<'g>) -> Self {
        let mut simplified = Self { formula, definitions: Vec::new() };
        for _ in 0..MAX_ROUNDS {
            let before = simplified.formula;
            simplified.merge_free_arms();
            simplified.propagate();
            if simplified.formula == before || simplified.formula.known().is_some() {
                break;
            }
        }
        simplified
    }

    /// Turns a model of the simplified formula into one of the original.
    pub fn restore(&self, mut model: Model) -> Model {
        for (variable, definition) in self.definitions.iter().rev() {
            let value = model.eval(*definition);
            model.set(variable.as_variable().expect("only variables are defined"), Vec::new(), value);
        }
        model
    }

    fn define(&mut self, definitions: Vec<(Term<'g>, Term<'g>)>) {
        if !definitions.is_empty() {
            let (map, mut roots): (FxHashMap<_, _>, _) = (definitions.iter().copied().collect(), [self.formula]);
            substitute(&mut roots, |_| true, |term, _| map.get(&term).copied());
            self.formula = roots[0];
            self.definitions.extend(definitions);
        }
    }

    /// In `ite(c, u, x)`, where `u` matters only if `c` and `x` only if not, `u` may as well be `x`.
    fn merge_free_arms(&mut self) {
        let terms = cone(&[self.formula], |_| true);
        // For each variable, its number of uses, and the condition if it is always the else-arm under the same one.
        let mut uses: FxHashMap<Term<'g>, (usize, Option<Term<'g>>)> = FxHashMap::default();
        for term in &terms {
            for (position, arg) in term.args.iter().enumerate().filter(|(_, arg)| arg.as_variable().is_some()) {
                let guard = term.args_of(Op::Ite).filter(|_| position == 2).map(|args| args[0]);
                let (count, common) = uses.entry(*arg).or_insert((0, guard));
                (*count, *common) = (*count + 1, common.filter(|_| *common == guard));
            }
        }
        let mut definitions = Vec::new();
        for term in terms {
            if let Some(&[condition, free, other]) = term.args_of(Op::Ite)
                && uses.get(&free).is_some_and(|&(count, _)| count == 1)
                && uses.get(&other).is_some_and(|&(_, guard)| guard == Some(condition))
            {
                uses.remove(&other);
                definitions.push((free, other));
            }
        }
        self.define(definitions);
    }

    /// Inside the other conjuncts, a conjunct is true, and a term that one of them fixes is that constant.
    fn propagate(&mut self) {
        let graph = self.formula.graph();
        let conjuncts = self.formula.conjuncts();
        let mut facts: FxHashMap<Term<'g>, Term<'g>> = FxHashMap::default();
        let mut rest = Vec::new();
        for conjunct in conjuncts {
            let (term, value) = match conjunct.as_op() {
                Some((Op::Not, [inner])) => (*inner, graph.truth(false)),
                Some((Op::Eq, [constant, term])) if constant.known().is_some() => (*term, *constant),
                _ => (conjunct, graph.truth(true)),
            };
            match facts.entry(term) {
                std::collections::hash_map::Entry::Vacant(fact) => {
                    fact.insert(value);
                    rest.push((term, value));
                }
                std::collections::hash_map::Entry::Occupied(fact) if *fact.get() == value => {}
                std::collections::hash_map::Entry::Occupied(_) => return self.formula = graph.truth(false),
            }
        }
        // A fact is itself rewritten only below its top, so each relies on smaller ones alone.
        let mut stated = FxHashMap::default();
        substitute(
            &mut rest.iter().map(|fact| fact.0).collect::<Vec<_>>(),
            |_| true,
            |term, args| {
                let value = *facts.get(&term)?;
                stated.insert(term, term.rebuild(args));
                Some(value)
            },
        );
        let (variables, others): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|(term, _)| term.as_variable().is_some());
        self.definitions.extend(variables);
        let conjuncts: Vec<_> = others.iter().map(|(term, value)| stated[term].equals(value)).collect();
        self.formula = graph.all(&conjuncts);

        let mut mentioned = rustc_hash::FxHashSet::default();
        // A variable that equals another, or a sum of others.
        let equation = |conjunct: &Term<'g>| {
            let &[older, newer] = conjunct.args_of(Op::Eq)? else { return None };
            let (variable, value) = if newer.as_variable().is_some() { (newer, older) } else { (older, newer) };
            let parts = value
                .args_of(Op::Add)
                .unwrap_or(std::slice::from_ref(&value))
                .iter()
                .filter(|part| part.known().is_none());
            let is_new_variable = |term: &Term<'g>| term.as_variable().is_some() && mentioned.insert(*term);
            parts.chain([&variable]).all(is_new_variable).then_some((variable, value))
        };
        self.define(conjuncts.iter().filter_map(equation).collect());
    }
}
