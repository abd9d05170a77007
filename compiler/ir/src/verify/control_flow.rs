//! Blocks, the edges between them, and SSA form.

use super::{Checked, Dominators, VerifyError, at, require};
use crate::{Block, Body, Instruction, Opcode, Operand, Value};
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

/// Checks what the other checks rely on: each block's shape, and that every value and block mentioned exists.
pub(super) fn check_blocks(body: &Body, offset: u32) -> Result<(), VerifyError> {
    let fault = |message: &str| Err(at(offset)(message.into()));
    let (mut blocks, mut values) = (EntitySet::new(), EntitySet::new());
    if body.order.is_empty() || !body.order.iter().all(|&block| body.blocks.is_valid(block) && blocks.insert(block)) {
        return fault("a body must list each of its blocks once, and have at least one");
    }
    for &block in &body.order {
        let instructions = &body.blocks[block].instructions;
        if instructions.is_empty() || !instructions.iter().all(|&v| body.values.is_valid(v) && values.insert(v)) {
            return fault("a block must list each of its instructions once, and have at least one");
        }
        let mut among_phis = true;
        for (index, &value) in instructions.iter().enumerate() {
            let instruction = &body.values[value];
            among_phis &= matches!(instruction.opcode, Opcode::Phi);
            check_place(body, &blocks, instruction, among_phis, index + 1 == instructions.len())
                .map_err(at(instruction.offset))?;
        }
    }
    Ok(())
}

fn check_place(
    body: &Body,
    blocks: &EntitySet<Block>,
    instruction: &Instruction,
    among_phis: bool,
    last: bool,
) -> Checked {
    let opcode = &instruction.opcode;
    require!(
        among_phis || !matches!(opcode, Opcode::Phi),
        "a `phi` must stand before the other instructions of its block"
    );
    require!(opcode.is_terminator() == last, "a block must have one terminator, at its end");
    require!(
        instruction.blocks.iter().all(|&block| blocks.contains(block)),
        "this names a block that is not in the function"
    );
    let exists = |operand: &Operand| !matches!(operand, Operand::Local(value) if !body.values.is_valid(*value));
    require!(instruction.operands.iter().all(exists), "this uses a value that is not in the function");
    Ok(())
}

/// Checks the entries of phis, and that each definition dominates its uses.
pub(super) fn check_edges(body: &Body) -> Result<(), VerifyError> {
    let mut places = SecondaryMap::with_capacity(body.values.len());
    for &param in &body.params {
        places[param] = Some((body.entry(), 0));
    }
    for &block in &body.order {
        for (position, &value) in (1..).zip(&body.blocks[block].instructions) {
            places[value] = Some((block, position));
        }
    }
    let graph = Graph { body, dominators: Dominators::new(body), places };
    for &block in &body.order {
        for (position, &value) in (1..).zip(&body.blocks[block].instructions) {
            let instruction = &body.values[value];
            graph.check(instruction, block, position).map_err(at(instruction.offset))?;
        }
    }
    Ok(())
}

struct Graph<'a> {
    body: &'a Body,
    dominators: Dominators,
    /// The block of each value and its position there, counting from 1; a parameter is at 0.
    places: SecondaryMap<Value, Option<(Block, u32)>>,
}

impl Graph<'_> {
    fn check(&self, instruction: &Instruction, block: Block, position: u32) -> Checked {
        let is_phi = matches!(instruction.opcode, Opcode::Phi);
        if is_phi {
            self.check_entries(instruction, block)?;
        } else if instruction.opcode.is_debug_record() {
            return Ok(());
        } else {
            require!(!instruction.blocks.contains(&self.body.entry()), "nothing may branch to the entry block");
        }
        for (index, operand) in instruction.operands.iter().enumerate() {
            let &Operand::Local(value) = operand else { continue };
            let name = self.body.display_value(value);
            let place = self.places[value].ok_or_else(|| format!("`{name}` is used, but is in no block"))?;
            let available = match is_phi {
                true => self.is_available_on_edge(value, place, instruction.blocks[index], block),
                false => self.is_available(value, place, (block, position)),
            };
            require!(available, "`{name}` is not defined on every path to this use");
        }
        Ok(())
    }

    fn is_available(&self, value: Value, (home, defined): (Block, u32), (block, used): (Block, u32)) -> bool {
        let Self { dominators, body, .. } = self;
        match &body.values[value] {
            _ if !dominators.is_reachable(block) => true,
            // The result exists only along the normal edge, so that must be the only way into its destination.
            Instruction { opcode: Opcode::Invoke(_), blocks, .. } => {
                let entering = dominators.predecessors(blocks[0]).iter();
                dominators.dominates(blocks[0], block)
                    && entering.filter(|&&from| !dominators.dominates(blocks[0], from)).eq([&home])
            }
            _ if home == block => defined < used,
            _ => dominators.dominates(home, block),
        }
    }

    fn is_available_on_edge(&self, value: Value, place: (Block, u32), from: Block, to: Block) -> bool {
        let Instruction { opcode, blocks, .. } = &self.body.values[value];
        matches!(opcode, Opcode::Invoke(_)) && (place.0, blocks[0]) == (from, to)
            || self.is_available(value, place, (from, u32::MAX))
    }

    fn check_entries(&self, phi: &Instruction, block: Block) -> Checked {
        let mut entries: SmallVec<[_; 8]> = phi.blocks.iter().copied().zip(&phi.operands).collect();
        let mut edges = SmallVec::<[_; 8]>::from_slice(self.dominators.predecessors(block));
        entries.sort_by_key(|&(from, _)| from);
        edges.sort_unstable();
        let name = |block| self.body.display_block(block);
        for &(from, _) in &entries {
            require!(
                edges.binary_search(&from).is_ok(),
                "this `phi` has an entry for `{}`, which is no predecessor",
                name(from)
            );
        }
        let mut groups = entries.chunk_by(|a, b| a.0 == b.0);
        for edges in edges.chunk_by(|a, b| a == b) {
            let from = name(edges[0]);
            let group = groups.next().filter(|group| group[0].0 == edges[0]);
            let group = group.ok_or_else(|| format!("this `phi` has no entry for the predecessor `{from}`"))?;
            require!(group.len() == edges.len(), "this `phi` needs one entry for each edge from `{from}`");
            require!(
                group[1..].iter().all(|entry| entry.1 == group[0].1),
                "this `phi` has different values for `{from}`"
            );
        }
        Ok(())
    }
}
