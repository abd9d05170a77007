//! Looking for the plainest input that still shows the difference.

use lockstep_bits::{Bits, Word};
use lockstep_smt::{Answer, Bias, Head, Level, Model, Query, Solver, SolverError, Symbol, cone, within_budget};

/// Terms evaluated while trying other values.
const MAX_WORK: usize = 400_000;

/// A plainer input is nice to have, so running out of time for it loses nothing. `is_rare` names the
/// symbols that are best left zero. Small numbers are sought only if the input with few oddities `is_worth_it`.
pub(crate) fn simplest<'g>(
    solver: &mut Solver<'g, '_>,
    is_rare: &dyn Fn(Symbol) -> bool,
    is_worth_it: &dyn Fn(&mut Solver<'g, '_>, &Model) -> bool,
    query: Query<'g>,
    model: &Model,
) -> Model {
    let mut best = model.clone();
    within_budget(|| improve(solver, is_rare, is_worth_it, query, &mut best)).ok();
    best
}

fn improve<'g>(
    solver: &mut Solver<'g, '_>,
    is_rare: &dyn Fn(Symbol) -> bool,
    is_worth_it: &dyn Fn(&mut Solver<'g, '_>, &Model) -> bool,
    query: Query<'g>,
    model: &mut Model,
) -> Result<(), SolverError> {
    let (graph, terms) = (query.goal.graph(), cone(&[query.assumption, query.goal], |_| true));
    // Poison, a freed object, a callee that does not return, and the like.
    let is_flag = |symbol| graph.symbols.get(symbol).bias == Bias::MostlyZero;
    let mut assumption = query.assumption;
    for is_oddity in [is_rare, &is_flag] {
        let oddities = terms.iter().filter(|term| {
            matches!(term.head, Head::Symbol(symbol) if is_oddity(symbol)) && !term.mentions(&[Level::Probe])
        });
        let without = assumption.and(&graph.all(&oddities.map(Word::equals_zero).collect::<Vec<_>>()));
        if !model.entries().any(|(symbol, _, value)| is_oddity(symbol) && !value.is_zero()) {
            assumption = without;
        } else if let Answer::Sat(ordinary) = solver.solve_quickly(&Query { assumption: without, ..query })? {
            (*model, assumption) = (ordinary, without);
        }
    }

    let (both, mut attempts) = (query.assumption.and(&query.goal), MAX_WORK / terms.len());
    // Flags first, since a value is easier to read than undef or poison. Each pass may open up the next.
    for flags_only in [true, false, false] {
        if !flags_only && !is_worth_it(solver, model) {
            break;
        }
        let entries: Vec<_> =
            model.entries().map(|(symbol, point, value)| (symbol, point.to_vec(), value.clone())).collect();
        for (symbol, point, value) in entries.into_iter().filter(|(.., value)| !flags_only || value.width() == 1) {
            for simpler in simpler_than(&value) {
                let Some(left) = attempts.checked_sub(1) else { return Ok(()) };
                attempts = left;
                let mut candidate = model.clone();
                candidate.set(symbol, point.clone(), simpler);
                if candidate.eval(both).is_one()
                    && let Some(confirmed) = solver.confirm(&query, &candidate)?
                {
                    *model = confirmed;
                    break;
                }
            }
        }
    }
    Ok(())
}

/// Small numbers, then the extremes, then the value with fewer bits set.
fn simpler_than(value: &Bits) -> Vec<Bits> {
    let width = value.width();
    let small = [0, 1, -1, 2, -2, 3, 4, 8, 16].map(|number| value.number(number));
    let mut plain: Vec<_> = small.into_iter().chain([Bits::signed_min(width), Bits::signed_max(width)]).collect();
    match plain.iter().position(|candidate| candidate == value) {
        Some(position) => plain.truncate(position),
        None => {
            plain.push(Bits::power_of_two(width, value.significant_bits() - 1));
            plain.extend(
                [8, 16, width / 2].into_iter().filter(|&low| low > 0).map(|low| value.resize(low).resize(width)),
            );
            plain.retain(|candidate| candidate != value);
        }
    }
    plain
}
