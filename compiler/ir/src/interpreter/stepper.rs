//! The driver that follows one path.

use super::Concrete;
use crate::{
    Block,
    semantics::{Activation, Flow, Lanes, Machine, Plan, Unsupported},
};

/// Runs a function. `admit` is asked before each block, and ends the run by refusing it.
///
/// Gives the result, or `None` if the machine halted or a block was refused.
pub fn step_through<M: Machine<Word = Concrete>>(
    plan: &Plan<'_>,
    machine: &mut M,
    arguments: Vec<Lanes<Concrete>>,
    mut admit: impl FnMut(&mut M, Block) -> bool,
) -> Result<Option<Lanes<Concrete>>, Unsupported> {
    let mut activation = Activation::enter(plan, machine, arguments)?;
    let (mut block, mut incoming) = (plan.body.entry(), Vec::new());
    while !machine.halted() && admit(machine, block) {
        let edges = match activation.run(machine, block, incoming)? {
            Some(Flow::Return(result)) => return Ok(Some(result)),
            Some(Flow::Branch(edges)) => edges,
            None => break,
        };
        let Some(&(_, next)) = edges.iter().find(|(condition, _)| condition.value.is_one()) else { break };
        incoming = activation.cross(machine, block, next)?;
        block = next;
    }
    Ok(None)
}
