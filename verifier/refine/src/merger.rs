//! The driver that runs all paths at once, unrolling loops and merging states where paths join.

use crate::model::{Execution, Outcome, State, Symbolic};
use cranelift_entity::SecondaryMap;
use lockstep_bits::Word;
use lockstep_ir::{
    Block, Value,
    semantics::{Activation, Flow, Lane, Lanes, Unsupported},
};
use lockstep_smt::{Graph, Term};
use std::ops::Range;

pub(crate) type Encoder<'w, 'a, 'g> = Execution<'w, 'a, Symbolic<'a, 'g>>;

/// A side after all its paths have run.
pub(crate) struct Merged<'g> {
    /// `None` if no path returns.
    pub outcome: Option<Outcome<Term<'g>>>,
    /// A loop would repeat more often than the bound allows.
    pub cut: Term<'g>,
    /// Each run of a block, with the branches that lead to it. Its position, plus one, is its visit number.
    pub visits: Vec<(Block, Term<'g>)>,
}

/// A path that waits at the start of a block, or that has returned.
struct Arrival<'g> {
    /// The conjuncts of its path, the oldest first, so that paths can be compared by their common start.
    branches: Vec<Term<'g>>,
    state: State<Term<'g>>,
    values: Vec<Lanes<Term<'g>>>,
}

struct Merger<'e, 'w, 'a, 'g> {
    graph: &'g Graph<'g>,
    execution: &'e mut Encoder<'w, 'a, 'g>,
    activation: Activation<'a, Term<'g>>,
    repeats: u32,
    waiting: Vec<Vec<Arrival<'g>>>,
    returned: Vec<Arrival<'g>>,
    /// For a value that is used after its loop, what it was in the last iteration that the path ran.
    latest: SecondaryMap<Value, Lanes<Term<'g>>>,
    cuts: Vec<Term<'g>>,
    visits: Vec<(Block, Term<'g>)>,
}

/// Runs a side, letting each loop go round at most `repeats` times each time it is entered.
pub(crate) fn run_all_paths<'g>(
    execution: &mut Encoder<'_, '_, 'g>,
    arguments: Vec<Lanes<Term<'g>>>,
    repeats: u32,
) -> Result<Merged<'g>, Unsupported> {
    let (plan, graph) = (execution.plan(), execution.world.backend.graph);
    let activation = Activation::enter(plan, execution, arguments)?;
    let mut waiting: Vec<_> = plan.body.blocks.keys().map(|_| Vec::new()).collect();
    waiting[plan.body.entry().as_u32() as usize].push(Arrival {
        branches: Vec::new(),
        state: execution.state.clone(),
        values: Vec::new(),
    });
    let (returned, latest, cuts, visits) = Default::default();
    let mut merger = Merger { graph, execution, activation, repeats, waiting, returned, latest, cuts, visits };
    merger.run_range(0..plan.loops.order.len())?;
    let returned = std::mem::take(&mut merger.returned);
    let outcome = merger.merge(returned).map(|mut all| Outcome { state: all.state, result: all.values.remove(0) });
    Ok(Merged { outcome, cut: graph.any(&merger.cuts), visits: merger.visits })
}

impl<'g> Merger<'_, '_, '_, 'g> {
    fn waiting_at(&mut self, block: Block) -> &mut Vec<Arrival<'g>> {
        &mut self.waiting[block.as_u32() as usize]
    }

    fn run_range(&mut self, positions: Range<usize>) -> Result<(), Unsupported> {
        let loops = &self.execution.plan().loops;
        let mut position = positions.start;
        while position < positions.end {
            match loops.starting_at(position) {
                Some(range) => {
                    position = range.end;
                    stacker::maybe_grow(1 << 20, 4 << 20, || self.run_loop(range))?;
                }
                None => {
                    self.run_block(loops.order[position])?;
                    position += 1;
                }
            }
        }
        Ok(())
    }

    fn run_loop(&mut self, range: Range<usize>) -> Result<(), Unsupported> {
        let plan = self.execution.plan();
        let blocks = &plan.loops.order[range.clone()];
        for _ in 0..=self.repeats {
            if blocks.iter().all(|&block| self.waiting_at(block).is_empty()) {
                break;
            }
            self.run_block(blocks[0])?;
            self.run_range(range.start + 1..range.end)?;
        }
        for arrival in std::mem::take(self.waiting_at(blocks[0])) {
            self.cuts.push(self.graph.all(&arrival.branches).and(&arrival.state.running));
        }
        for &value in blocks
            .iter()
            .flat_map(|&block| &plan.body.blocks[block].instructions)
            .filter(|&&value| plan.leaves_loop(value))
        {
            self.activation.values[value] = self.latest[value].clone();
        }
        Ok(())
    }

    fn run_block(&mut self, block: Block) -> Result<(), Unsupported> {
        let (plan, arrivals) = (self.execution.plan(), std::mem::take(self.waiting_at(block)));
        let Some(Arrival { branches, state, values }) = self.merge(arrivals) else { return Ok(()) };
        let path = state.path;
        self.visits.push((block, path));
        self.execution.visit = self.visits.len() as u32;
        self.execution.resume(state);
        let flow = self.activation.run(self.execution, block, values)?;
        let state = self.execution.state.clone();
        let edges = match flow {
            Some(Flow::Branch(edges)) => edges,
            Some(Flow::Return(result)) => {
                self.returned.push(Arrival { branches, state, values: vec![result] });
                return Ok(());
            }
            None => return Ok(()),
        };
        for &value in plan.body.blocks[block].instructions.iter().filter(|&&value| plan.leaves_loop(value)) {
            let (new, old) = (&self.activation.values[value], &self.latest[value]);
            self.latest[value] = if old.is_empty() { new.clone() } else { Lane::select_all(&path, new, old) };
        }
        for (condition, successor) in edges.into_iter().filter(|(condition, _)| !branches.contains(&condition.not())) {
            let values = self.activation.cross(self.execution, block, successor)?;
            let is_new = !condition.is_true() && !branches.contains(&condition);
            let branches = branches.iter().copied().chain(is_new.then_some(condition)).collect();
            self.waiting_at(successor).push(Arrival { branches, state: state.clone(), values });
        }
        Ok(())
    }

    /// Joins the two paths with the longest common start until one is left, so that conditions stay local.
    fn merge(&mut self, mut arrivals: Vec<Arrival<'g>>) -> Option<Arrival<'g>> {
        let common =
            |a: &Arrival<'g>, b: &Arrival<'g>| a.branches.iter().zip(&b.branches).take_while(|(a, b)| a == b).count();
        arrivals.sort_by(|a, b| a.branches.cmp(&b.branches));
        while let Some(index) = (1..arrivals.len()).max_by_key(|&index| common(&arrivals[index - 1], &arrivals[index]))
        {
            let (mut otherwise, then) = (arrivals.remove(index), &mut arrivals[index - 1]);
            let shared = common(then, &otherwise);
            let [condition, alternative] =
                [&mut *then, &mut otherwise].map(|arrival| self.graph.all(&arrival.branches.split_off(shared)));
            then.branches.extend(Some(condition.or(&alternative)).filter(|either| !either.is_true()));
            then.state = self.execution.merge(&condition, &then.state, &otherwise.state);
            then.values =
                then.values.iter().zip(&otherwise.values).map(|(a, b)| Lane::select_all(&condition, a, b)).collect();
        }
        let mut merged = arrivals.pop()?;
        merged.state.path = self.graph.truth(true).and_all(merged.branches.iter().copied());
        Some(merged)
    }
}
