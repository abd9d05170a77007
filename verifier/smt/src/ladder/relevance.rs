//! Ruling out a case of a large query with the few assumptions and definitions that lie near it.
//!
//! Leaving out a conjunct, or treating a term as a variable, only adds models. So this can show that a case is
//! impossible, and says nothing otherwise.

use super::{Answer, Context, Effort, Solver, ground::MAX_GLANCE_TERMS};
use crate::{Declaration, Level, SolverError, Term, cone, substitute};
use lockstep_bits::{Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Of the assumptions that a model breaks, this many are added at a time.
const ADDED_PER_ROUND: usize = 6;
/// How many assumptions about one term are looked at.
const MAX_NEIGHBOURS: usize = 48;

/// How far a question is followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// No assumption is sought, and no term unfolded.
    Surface,
    Near,
    Far,
}

/// A question as far as it has been unfolded.
struct Question<'g> {
    facts: Vec<Term<'g>>,
    /// The opaque terms that are looked into.
    opened: FxHashSet<Term<'g>>,
    abstracted: FxHashMap<Term<'g>, Term<'g>>,
}

impl<'g> Solver<'g, '_> {
    /// Whether a case that compares `old` with `new` is impossible whatever the terms that they share stand for.
    pub fn excludes_by_difference(&mut self, case: Term<'g>, old: &[Term<'g>], new: &[Term<'g>]) -> bool {
        // The sides that reach each term. Terms order after their operands, so all of a term's users come first.
        let mut pending = BTreeMap::<Term<'g>, u8>::new();
        for (terms, side) in [(old, 1), (new, 2)] {
            terms.iter().for_each(|&term| *pending.entry(term).or_default() |= side);
        }
        let (mut shared, mut own) = (FxHashMap::default(), 0);
        while let Some((term, sides)) = pending.pop_last() {
            // A sum or a conjunction may have been merged into a longer one, of which it is then no operand.
            let is_merged =
                matches!(term.as_op(), Some((Op::Add | Op::Mul | Op::Not | Op::Concat | Op::Extract { .. }, _)));
            if sides == 3 && !term.args.is_empty() && !is_merged {
                shared.insert(term, self.stand_in(term));
                continue;
            }
            own += 1;
            if own > MAX_GLANCE_TERMS {
                return false;
            }
            term.args.iter().for_each(|&arg| *pending.entry(arg).or_default() |= sides);
        }
        let mut rebuilt = shared.clone();
        for term in cone(&[case], |term| !shared.contains_key(&term)) {
            let args: Vec<_> = term.args.iter().map(|arg| rebuilt[arg]).collect();
            rebuilt.insert(term, term.rebuild(&args));
        }
        matches!(self.by_shape(rebuilt[&case]), Answer::Unsat)
    }

    /// Whether the case is shown to contradict the context.
    pub fn excludes(&mut self, context: &mut Context<'g>, case: Term<'g>, reach: Reach) -> Result<bool, SolverError> {
        if case.is_false() || context.has_case(case) {
            return Ok(true);
        }
        let given = context.conjuncts_of(case);
        let mut core: Vec<_> = given.iter().copied().filter(|&part| !context.is_on_path(part)).collect();
        if context.rules_out(case.graph().all(&core), &given)
            || given.iter().rev().any(|&it| context.rules_out(it, &given))
        {
            return Ok(true);
        }
        // The path often decides the choices that earlier joins left in the values.
        if self.is_plainly_false(context.whole.filter(|_| reach != Reach::Near).map_or(case, |whole| case.and(&whole)))
        {
            return Ok(true);
        } else if reach == Reach::Surface {
            return Ok(false);
        }
        // That the source's value is not poison is a long list of conditions, of which few matter.
        let is_telling = |part: Term<'g>| !context.is_familiar(part) || context.is_excluded_somewhere(part);
        if core.iter().any(|&part| is_telling(part)) {
            core.retain(|&part| is_telling(part));
        } else if core.is_empty() {
            core.extend(given.iter().filter(|&&part| !context.is_familiar(part)));
        }
        let Some(focus) = core.pop().or(given.last().copied()) else { return Ok(false) };
        for alternative in focus.disjuncts() {
            let facts = core.iter().rev().take(2).copied().chain([alternative]).collect();
            if !context.rules_out(alternative, &given) && !self.unfold(context, facts, &given, reach)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Adds what the last model breaks, and looks into opaque terms when that runs out.
    fn unfold(
        &mut self,
        context: &mut Context<'g>,
        facts: Vec<Term<'g>>,
        given: &[Term<'g>],
        reach: Reach,
    ) -> Result<bool, SolverError> {
        let (graph, (opened, abstracted)) = (facts[0].graph(), Default::default());
        let mut question = Question { facts, opened, abstracted };
        for round in 0..if reach == Reach::Far { 14 } else { 4 } {
            let parts = Vec::from_iter(
                question.facts.clone().into_iter().map(|it| self.abstracted(context, &mut question, it)),
            );
            let formula = graph.all(&parts);
            let model = match self.by_shape(formula) {
                Answer::Unknown(_) if reach == Reach::Far && cone(&[formula], |_| true).len() <= MAX_GLANCE_TERMS => {
                    self.ground(formula, Effort::Quick)?
                }
                answer => answer,
            };
            let Answer::Sat(model) = model else { return Ok(matches!(model, Answer::Unsat)) };

            let roots = question.facts.iter().chain(question.opened.iter().flat_map(|term| &term.args));
            let mut leaves: Vec<_> = roots.flat_map(|&root| context.leaves_of(root).to_vec()).collect();
            leaves.sort_unstable();
            leaves.dedup();
            let neighbours = neighbours(context, &leaves, given);
            let stated = Vec::from_iter(neighbours.iter().map(|&(_, it)| self.abstracted(context, &mut question, it)));
            let values = model.eval_all(&stated);
            let broken = neighbours.into_iter().zip(&stated).filter(|(_, stated)| values[*stated].is_zero());
            let broken: Vec<_> = broken.map(|(ranked, _)| ranked).take(ADDED_PER_ROUND).collect();
            question.facts.extend(broken.iter().map(|(_, fact)| fact));
            if broken.first().is_none_or(|&(novelty, _)| novelty > 0 && round % 2 == 1) {
                leaves.retain(|leaf| context.is_opaque(*leaf) && !question.opened.contains(leaf));
                // What the other side lacks is likelier to matter, and a choice between values more than a function.
                let rank = |leaf: Term<'g>| (context.is_familiar(leaf), leaf.is_application());
                let best = leaves.iter().map(|&leaf| rank(leaf)).min();
                if best.is_none() && broken.is_empty() {
                    break;
                }
                let heads: Vec<_> =
                    leaves.iter().filter(|&&leaf| Some(rank(leaf)) == best).map(|leaf| &leaf.head).collect();
                let is_due = |leaf: &&Term<'g>| {
                    Some(rank(**leaf)) == best || (leaf.is_application() && heads.contains(&&leaf.head))
                };
                question.opened.extend(leaves.iter().filter(is_due));
                question.abstracted.clear();
            }
        }
        Ok(false)
    }

    fn abstracted(&mut self, context: &Context<'g>, question: &mut Question<'g>, root: Term<'g>) -> Term<'g> {
        let is_closed = |term: Term<'g>| context.is_opaque(term) && !question.opened.contains(&term);
        for term in cone(&[root], |term| !is_closed(term) && !question.abstracted.contains_key(&term)) {
            let new = |arg: &Term<'g>| if is_closed(*arg) { self.stand_in(*arg) } else { question.abstracted[arg] };
            let rebuilt = term.rebuild(&term.args.iter().map(new).collect::<Vec<_>>());
            question.abstracted.insert(term, rebuilt);
        }
        if is_closed(root) { self.stand_in(root) } else { question.abstracted[&root] }
    }

    fn stand_in(&mut self, term: Term<'g>) -> Term<'g> {
        let new = || term.graph().variable(Declaration::new("opaque", term.width(), Level::Input));
        *self.stand_ins.entry(term).or_insert_with(new)
    }

    /// A glance that remembers its answers, and those that differ only in their variables if they are unsatisfiable.
    fn by_shape(&mut self, formula: Term<'g>) -> Answer {
        if let Some(answer) = self.glanced.get(&formula) {
            return answer.clone();
        }
        let (mut shape, mut count) = ([formula], 0);
        substitute(
            &mut shape,
            |_| true,
            |term, _| {
                term.as_variable()?;
                count += 1;
                let new = || term.graph().variable(Declaration::new("nth", term.width(), Level::Input));
                Some(*self.numbered.entry((count, term.width())).or_insert_with(new))
            },
        );
        let answer = if self.unsatisfiable.contains(&shape[0]) { Answer::Unsat } else { self.glance(formula) };
        self.unsatisfiable.extend(matches!(answer, Answer::Unsat).then_some(shape[0]));
        self.glanced.insert(formula, answer.clone());
        answer
    }
}

/// What holds and is about any of the sorted `leaves`, each with how much else it is about, the least first.
fn neighbours<'g>(context: &mut Context<'g>, leaves: &[Term<'g>], given: &[Term<'g>]) -> Vec<(usize, Term<'g>)> {
    let novelty = |context: &mut Context<'g>, term: Term<'g>| {
        let own = context.leaves_of(term);
        let new = own.iter().filter(|leaf| leaves.binary_search(leaf).is_err()).count();
        (new < own.len()).then_some(new)
    };
    let mut found: Vec<_> = given.iter().filter_map(|&part| Some((novelty(context, part)?, part))).collect();
    let mut seen = FxHashSet::default();
    for &leaf in leaves {
        let mut taken = 0;
        for excluded in context.about(leaf).to_vec().into_iter().filter(|&it| seen.insert(it)) {
            let guard = context.conjuncts_of(excluded.guard);
            let mut open: Vec<_> =
                guard.iter().rev().copied().filter(|part| given.binary_search(part).is_err()).take(4).collect();
            if taken == MAX_NEIGHBOURS
                || open.len() == 4
                || open.iter().any(|part| given.binary_search(&part.not()).is_ok())
            {
                continue;
            }
            let rank = novelty(context, excluded.condition).unwrap_or(0) + 4 * open.len();
            open.push(excluded.condition);
            found.push((rank, leaf.graph().all(&open).not()));
            taken += 1;
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
