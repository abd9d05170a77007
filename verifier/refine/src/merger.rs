//! The driver that runs all paths at once, unrolling loops and merging states where paths join.

use crate::{
    induction::{Cuts, Survey},
    model::{Execution, Outcome, State, Symbolic},
};
use cranelift_entity::SecondaryMap;
use lockstep_bits::Word;
use lockstep_ir::{
    Block, Value,
    semantics::{Activation, Fault, Flow, Lane, Lanes, Machine, Unsupported},
};
use lockstep_smt::{Graph, Paths, Term};
use std::{cell::RefCell, ops::Range};

const MAX_FREE_ROUNDS: u32 = 1024;

pub(crate) type Encoder<'w, 'a, 'g> = Execution<'w, 'a, Symbolic<'a, 'g>>;

/// What becomes of loops.
#[derive(Clone, Copy)]
pub(crate) enum Repeats<'c, 'g> {
    /// Each goes round at most this often each time it is entered.
    AtMost(u32),
    /// Each runs once, from any state that it may be in. The run must be tied.
    Cut(&'c Cuts<'c, 'g>),
    /// Each runs twice, and what its phis get is noted.
    Surveyed(&'c Survey<'c, 'g>),
}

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
    repeats: Repeats<'e, 'g>,
    waiting: Vec<Vec<Arrival<'g>>>,
    returned: Vec<Arrival<'g>>,
    /// For a value that is used after its loop, what it was in the last iteration that the path ran.
    latest: SecondaryMap<Value, Lanes<Term<'g>>>,
    cuts: Vec<Term<'g>>,
    visits: Vec<(Block, Term<'g>)>,
    /// In a tied run, so that a path has one spelling on both sides however it was reached.
    paths: Option<&'e RefCell<Paths<'g>>>,
}

pub(crate) fn run_all_paths<'g>(
    execution: &mut Encoder<'_, '_, 'g>,
    arguments: Vec<Lanes<Term<'g>>>,
    repeats: Repeats<'_, 'g>,
    paths: Option<&RefCell<Paths<'g>>>,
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
    let mut merger = Merger { graph, execution, activation, repeats, waiting, returned, latest, cuts, visits, paths };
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
        match self.repeats {
            Repeats::AtMost(repeats) => self.unroll(range, repeats)?,
            Repeats::Surveyed(survey) => self.survey(range, survey)?,
            Repeats::Cut(cuts) => self.run_any_iteration(range, cuts)?,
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

    fn unroll(&mut self, range: Range<usize>, repeats: u32) -> Result<(), Unsupported> {
        let blocks = &self.execution.plan().loops.order[range.clone()];
        let pair = self.execution.world.pair;
        let is_library = pair.library_blocks[self.execution.side as usize].contains(blocks[0]);
        let (mut left, mut paths) =
            (1 + if is_library { repeats.max(pair.longest_string()) } else { repeats }, Vec::new());
        for round in 0.. {
            // In the library, a round that every path makes is free.
            let waiting = self.waiting_at(blocks[0]).iter().map(|it| it.branches.clone()).collect();
            let is_free = std::mem::replace(&mut paths, waiting) == paths && is_library && round < MAX_FREE_ROUNDS;
            if blocks.iter().all(|&block| self.waiting_at(block).is_empty()) || (left == 0 && !is_free) {
                break;
            }
            left -= u32::from(!is_free);
            self.run_block(blocks[0])?;
            self.run_range(range.start + 1..range.end)?;
        }
        for arrival in std::mem::take(self.waiting_at(blocks[0])) {
            self.cuts.push(self.graph.all(&arrival.branches).and(&arrival.state.running));
        }
        Ok(())
    }

    fn survey(&mut self, range: Range<usize>, survey: &Survey<'_, 'g>) -> Result<(), Unsupported> {
        let header = self.execution.plan().loops.order[range.start];
        for round in 0..3 {
            let Some(arrival) = self.resume_at(header) else { break };
            survey.note(self.execution, &self.activation, header, &arrival.values)?;
            if round < 2 {
                self.run_from(header, arrival)?;
                self.run_range(range.start + 1..range.end)?;
            }
        }
        Ok(())
    }

    fn run_any_iteration(&mut self, range: Range<usize>, cuts: &Cuts<'_, 'g>) -> Result<(), Unsupported> {
        let header = self.execution.plan().loops.order[range.start];
        let rotated_to = cuts.rotated_to(self.execution.side, header);
        let Some(entry) = self.reach_cut(header, rotated_to)? else { return Ok(()) };
        let values = cuts.enter(self.execution, &self.activation, header, &entry.values)?;
        let arrival = Arrival { branches: entry.branches, state: self.execution.state.clone(), values };
        match rotated_to {
            None => self.run_from(header, arrival)?,
            // Each arrival has passed the test, so the state of any iteration has too.
            Some(next) => {
                let Some(Flow::Branch(edges)) = self.run_instructions(header, arrival.values)? else { return Ok(()) };
                let leaves = edges.iter().filter(|(_, to)| *to != next).map(|(condition, _)| *condition);
                self.execution.undefined_if(self.graph.any(&leaves.collect::<Vec<_>>()), Fault::Assumption);
                let values = self.activation.cross(self.execution, header, next)?;
                let arrival = Arrival { state: self.execution.state.clone(), values, ..arrival };
                self.waiting_at(next).push(arrival);
            }
        }
        self.run_range(range.start + 1..range.end)?;
        let Some(back) = self.reach_cut(header, rotated_to)? else { return Ok(()) };
        cuts.come_back(self.execution, &self.activation, header, &back.values)
    }

    /// Takes the paths at a header to where its loop is cut. The values stay those of the header's phis.
    fn reach_cut(&mut self, header: Block, rotated_to: Option<Block>) -> Result<Option<Arrival<'g>>, Unsupported> {
        let arrival = self.resume_at(header);
        let (Some(next), Some(values)) = (rotated_to, arrival.as_ref().map(|it| it.values.clone())) else {
            return Ok(arrival);
        };
        self.run_from(header, arrival.expect("it has values"))?;
        Ok(self.resume_at(next).map(|inside| Arrival { values, ..inside }))
    }

    /// Joins the paths that wait at a block, and starts a new visit from there.
    fn resume_at(&mut self, block: Block) -> Option<Arrival<'g>> {
        let arrivals = std::mem::take(self.waiting_at(block));
        let is_join = arrivals.len() > 1;
        let arrival = self.merge(arrivals)?;
        self.visits.push((block, arrival.state.path));
        self.execution.visit = self.visits.len() as u32;
        self.execution.resume(arrival.state.clone());
        if is_join {
            self.execution.watch_state();
        }
        Some(arrival)
    }

    fn run_block(&mut self, block: Block) -> Result<(), Unsupported> {
        self.resume_at(block).map_or(Ok(()), |arrival| self.run_from(block, arrival))
    }

    fn run_instructions(
        &mut self,
        block: Block,
        phis: Vec<Lanes<Term<'g>>>,
    ) -> Result<Option<Flow<Term<'g>>>, Unsupported> {
        let (plan, path) = (self.execution.plan(), self.execution.state.path);
        let flow = self.activation.run(self.execution, block, phis)?;
        let leaving =
            plan.body.blocks[block].instructions.iter().filter(|&&value| flow.is_some() && plan.leaves_loop(value));
        for &value in leaving {
            let (new, old) = (&self.activation.values[value], &self.latest[value]);
            self.latest[value] = if old.is_empty() { new.clone() } else { Lane::select_all(&path, new, old) };
        }
        Ok(flow)
    }

    /// The execution must be in the arrival's state.
    fn run_from(&mut self, block: Block, Arrival { branches, values, .. }: Arrival<'g>) -> Result<(), Unsupported> {
        let flow = self.run_instructions(block, values)?;
        let state = self.execution.state.clone();
        let edges = match flow {
            Some(Flow::Branch(edges)) => edges,
            Some(Flow::Return(result)) => {
                self.returned.push(Arrival { branches, state, values: vec![result] });
                return Ok(());
            }
            None => return Ok(()),
        };
        for (condition, successor) in edges.into_iter().filter(|(condition, _)| !branches.contains(&condition.not())) {
            let is_new = !condition.is_true() && !branches.contains(&condition);
            let branches = branches.iter().copied().chain(is_new.then_some(condition)).collect();
            let Some(branches) = self.respelt(branches) else { continue };
            let values = self.activation.cross(self.execution, block, successor)?;
            self.waiting_at(successor).push(Arrival { branches, state: state.clone(), values });
        }
        Ok(())
    }

    /// `None` if no run takes these branches.
    fn respelt(&self, branches: Vec<Term<'g>>) -> Option<Vec<Term<'g>>> {
        match self.paths {
            Some(paths) => paths.borrow_mut().first_spelling(branches),
            None => Some(branches),
        }
    }

    /// Joins the two paths with the longest common start until one is left, so that conditions stay local.
    fn merge(&mut self, mut arrivals: Vec<Arrival<'g>>) -> Option<Arrival<'g>> {
        let common =
            |a: &Arrival<'g>, b: &Arrival<'g>| a.branches.iter().zip(&b.branches).take_while(|(a, b)| a == b).count();
        if let Some(watcher) = &mut self.execution.path_watcher {
            arrivals.iter_mut().for_each(|arrival| watcher(&mut arrival.branches));
        }
        arrivals.sort_by(|a, b| a.branches.cmp(&b.branches));
        while let Some(index) = (1..arrivals.len()).max_by_key(|&index| common(&arrivals[index - 1], &arrivals[index]))
        {
            let (mut otherwise, then) = (arrivals.remove(index), &mut arrivals[index - 1]);
            let shared = common(then, &otherwise);
            let [condition, alternative] =
                [&mut *then, &mut otherwise].map(|arrival| self.graph.all(&arrival.branches.split_off(shared)));
            then.branches.extend(Some(condition.or(&alternative)).filter(|either| !either.is_true()));
            if let Some(first) = self.respelt(then.branches.clone()) {
                then.branches = first;
            }
            then.state = self.execution.merge(&condition, &then.state, &otherwise.state);
            then.values =
                then.values.iter().zip(&otherwise.values).map(|(a, b)| Lane::select_all(&condition, a, b)).collect();
            if let Some(watcher) = &mut self.execution.path_watcher {
                watcher(&mut then.branches);
                arrivals.sort_by(|a, b| a.branches.cmp(&b.branches));
            }
        }
        let mut merged = arrivals.pop()?;
        merged.state.path = self.graph.truth(true).and_all(merged.branches.iter().copied());
        Some(merged)
    }
}
