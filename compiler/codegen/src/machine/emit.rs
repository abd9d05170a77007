//! The final instructions. Blocks that only jump on are skipped, and no block jumps to the next.

use super::{Action, Code, Source, Step, frame::Frame};
use crate::{
    Arg, Backend, Chore, InlineOperand, Inst,
    assembly::{Item, SymbolId, Unit},
    translate::{InlineAssembly, Piece},
};
use regalloc2::{Allocation, Block, Edit, InstOrEdit, Output};
use smallvec::SmallVec;

/// The most instructions that a step or a move becomes, besides the prologue and epilogues.
const MAX_STEP_LEN: usize = 5;

struct Emitter<'a> {
    backend: &'a dyn Backend,
    frame: &'a Frame,
    assemblies: &'a [InlineAssembly],
    unit: &'a mut Unit,
    is_huge: bool,
}

/// Gives the label of each block.
pub(super) fn emit(
    backend: &dyn Backend,
    (code, assemblies): (&Code, &[InlineAssembly]),
    allocation: &Output,
    frame: &Frame,
    unit: &mut Unit,
) -> Vec<SymbolId> {
    let contents = |block: usize| allocation.block_insts_and_edits(code, Block::new(block));
    // Only blocks that lead forward or to one that stays are skipped, so an empty loop keeps a block.
    let mut destinations: Vec<_> = (0..code.blocks.len()).collect();
    let only_jumps = |block| {
        contents(block)
            .all(|part| matches!(part, InstOrEdit::Inst(step) if code.steps[step.index()].action == Action::Jump))
    };
    for block in (0..code.blocks.len()).rev().filter(|&block| only_jumps(block)) {
        let target = code.blocks[block].successors[0].index();
        if target > block || !only_jumps(target) {
            destinations[block] = destinations[target];
        }
    }
    let kept: Vec<_> = (0..code.blocks.len()).filter(|&block| destinations[block] == block).collect();
    let kept_labels: Vec<_> = kept.iter().map(|_| unit.fresh_label()).collect();
    let labels: Vec<_> =
        destinations.iter().map(|block| kept_labels[kept.partition_point(|known| known < block)]).collect();

    let exits = code.blocks.iter().filter(|block| block.successors.is_empty()).count();
    let steps = code.steps.len() + allocation.edits.len() + (exits + 1) * frame.prologue().count();
    let mut emitter =
        Emitter { backend, frame, assemblies, unit, is_huge: steps * MAX_STEP_LEN > backend.jump_reach() };
    for (position, &block) in kept.iter().enumerate() {
        emitter.unit.push(Item::Label(labels[block]));
        let successors: Vec<_> =
            code.blocks[block].successors.iter().map(|successor| labels[successor.index()]).collect();
        for part in contents(block) {
            match part {
                InstOrEdit::Edit(&Edit::Move { from, to }) => emitter.transfer(from, to),
                InstOrEdit::Inst(step) => {
                    let next = kept_labels.get(position + 1).copied();
                    emitter.step(&code.steps[step.index()], allocation.inst_allocs(step), &successors, next);
                }
            }
        }
    }
    labels
}

fn register(place: Allocation) -> Arg {
    Arg::Reg(place.as_reg().expect("it was asked to be in a register").hw_enc() as u8)
}

impl Emitter<'_> {
    fn chore(&mut self, chore: Chore) {
        self.push(self.expanded([chore]));
    }

    fn frame_code(&mut self, chores: impl IntoIterator<Item = Chore>) {
        let mut code = self.expanded(chores);
        self.backend.shorten_frame_code(&mut code);
        self.push(code);
    }

    fn expanded(&self, chores: impl IntoIterator<Item = Chore>) -> Vec<Inst> {
        let mut all = Vec::new();
        for chore in chores {
            let mut code = Vec::new();
            match chore {
                Chore::Copy { to, from } | Chore::AddOffset { to, base: from, offset: 0 } if to == from => {}
                _ => self.backend.expand(chore, &mut code),
            }
            all.append(&mut code);
        }
        all
    }

    fn push(&mut self, code: Vec<Inst>) {
        for inst in code {
            match self.unit.last_instruction() {
                Some(last) if let Some(both) = self.backend.join(last, &inst) => *last = both,
                _ => self.unit.push(Item::Inst(inst)),
            }
        }
    }

    fn transfer(&mut self, from: Allocation, to: Allocation) {
        let [source, destination] = [from, to].map(|place| place.as_stack().map(|slot| self.frame.spill(slot)));
        self.chore(match (source, destination) {
            (Some((base, offset)), _) => Chore::Reload { to: register(to), base, offset },
            (_, Some((base, offset))) => Chore::Spill { from: register(from), base, offset },
            _ => Chore::Copy { to: register(to), from: register(from) },
        });
    }

    fn jump(&mut self, label: SymbolId, next: Option<SymbolId>) {
        if Some(label) != next {
            self.chore(if self.is_huge { Chore::FarJump } else { Chore::Jump }(Arg::label(label)));
        }
    }

    /// Runs `skipped` only if the branch, or its opposite, is not taken.
    fn unless(&mut self, inst: Inst, is_opposite: bool, skipped: Chore) {
        let end = self.unit.fresh_label();
        self.chore(Chore::Branch { inst, is_opposite, label: Arg::label(end) });
        self.chore(skipped);
        self.unit.push(Item::Label(end));
    }

    fn inline_assembly(&mut self, assembly: &InlineAssembly, args: &[Arg]) {
        let spell = self.backend.inline_syntax().expect("it was translated").operand;
        let (mut rest, mut starts) = (args.iter().copied(), Vec::new());
        for &kind in &assembly.operands {
            starts.push(rest.clone());
            spell(kind, &mut rest, self.unit);
        }
        let text = |piece: &Piece| match *piece {
            Piece::Text(ref text) => text.clone(),
            Piece::Operand(position, width) => {
                let (kind, other) = (assembly.operands[position], width.map(InlineOperand::Register));
                let kind = other.filter(|_| kind != InlineOperand::Memory).unwrap_or(kind);
                spell(kind, &mut starts[position].clone(), self.unit)
            }
        };
        let text = assembly.pieces.iter().map(text).collect();
        self.unit.push(Item::Text(text));
    }

    fn step(&mut self, step: &Step, places: &[Allocation], successors: &[SymbolId], next: Option<SymbolId>) {
        let (frame, mut displacement) = (self.frame, None);
        let resolve = |source: &Source| match *source {
            Source::Allocated(position) => register(places[position]),
            Source::Fixed(Arg::Imm(offset)) => Arg::Imm(offset + displacement.take().unwrap_or(0)),
            Source::Fixed(arg) => arg,
            Source::Slot(slot) => {
                displacement = Some(frame.slot(slot).1);
                frame.slot(slot).0
            }
        };
        let args: SmallVec<[_; 4]> = step.args.iter().map(resolve).collect();
        match step.action {
            Action::Enter => self.frame_code(frame.prologue()),
            Action::Machine(row) => self.chore(Chore::Selected(Inst::new(row, &args))),
            Action::Copy => self.chore(Chore::Copy { to: args[0], from: args[1] }),
            Action::Address(slot) => {
                self.chore(Chore::AddOffset { to: args[0], base: frame.slot(slot).0, offset: frame.slot(slot).1 })
            }
            Action::StackTop => {
                self.chore(Chore::AddOffset { to: args[0], base: frame.stack_pointer(), offset: frame.outgoing_len })
            }
            Action::Choose(row) => {
                self.unless(Inst::new(row, &args[2..]), false, Chore::Copy { to: args[0], from: args[1] })
            }
            Action::InlineAssembly(index) => self.inline_assembly(&self.assemblies[index], &args),
            Action::Call => self.chore(Chore::Call(args[0])),
            Action::Trap | Action::Unreachable => self.chore(Chore::Trap),
            Action::Jump => self.jump(successors[0], next),
            Action::Indirect => self.chore(Chore::Jump(args[0])),
            Action::Return => self.frame_code(frame.epilogue().chain([Chore::Return])),
            Action::TailCall => frame.epilogue().chain([Chore::TailCall(args[0])]).for_each(|chore| self.chore(chore)),
            Action::Branch(row) => {
                let (inst, is_opposite) = (Inst::new(row, &args), Some(successors[0]) == next);
                let (label, other) =
                    (Arg::label(successors[usize::from(is_opposite)]), successors[usize::from(!is_opposite)]);
                if self.is_huge {
                    self.unless(inst, !is_opposite, Chore::FarJump(label));
                } else {
                    self.chore(Chore::Branch { inst, is_opposite, label });
                }
                self.jump(other, next);
            }
        }
    }
}
