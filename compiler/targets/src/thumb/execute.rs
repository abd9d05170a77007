//! Running one instruction, on any kind of words. The state of an IT block is a register like others.

use super::{
    BLOCK, CARRY, FLAGS, LR, PC, SP,
    field::{Role, members},
    meaning::{Op, passes},
    relocation,
    row::{Indexing, Row},
};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Control, Inst, Patch, Processor, Stop};

/// In an instruction's `row`: it is conditional, and its condition has held.
const PASSED: u16 = 1 << 15;

/// The state of an IT block after one instruction. It has the condition in its upper half, and is zero at the end.
pub(super) fn advanced(state: u8) -> u8 {
    if state & 7 == 0 { 0 } else { state & 0xe0 | state << 1 & 0x1f }
}

struct Step<'a, P: Processor> {
    processor: &'a mut P,
    pc: &'a P::Word,
    row: &'static Row,
    args: &'a [Arg],
    /// The value of its relocation.
    patched: Option<P::Word>,
    /// Registers keep their values unless this holds.
    condition: Option<P::Word>,
}

pub(super) fn run<P: Processor>(
    processor: &mut P,
    pc: &P::Word,
    inst: &Inst,
    patch: Option<&Patch<P::Word>>,
) -> Result<Control<P::Word>, Stop> {
    let row = Row::at(inst.row);
    if inst.symbol().is_some() || patch.is_some_and(|patch| !relocation::suits(patch.ty, row)) {
        return Err(Stop::Illegal);
    }
    let patched = patch.map(|patch| patch.base.add(&pc.number(patch.addend)));
    let mut step = Step { processor, pc, row, args: &inst.args, patched, condition: None };
    if inst.row & PASSED != 0 {
        return step.perform(true);
    }
    let state = step.processor.register(BLOCK).known().ok_or(Stop::Illegal)?.low_u64() as u8;
    let condition = match row.op {
        Op::Branch(Some(condition)) if state == 0 => condition,
        _ if state == 0 => return step.perform(false),
        _ if !row.may_be_in_block() || (row.jumps(&inst.args) && advanced(state) != 0) => return Err(Stop::Illegal),
        _ => {
            step.processor.set_register(BLOCK, pc.number(advanced(state).into()));
            state >> 4
        }
    };
    let condition = passes(condition, &mut |flag| step.processor.register(FLAGS + flag as u8));
    // Only a long branch or one with a relocation is likely to be a tail call.
    if matches!(row.op, Op::Branch(_)) && row.size == 2 && patch.is_none() {
        Ok(Control::Branch { condition, target: step.label() })
    } else if step.only_calculates() {
        Step { condition: Some(condition), ..step }.perform(true)
    } else {
        Ok(Control::Guarded { condition, inst: Inst { row: inst.row | PASSED, ..inst.clone() } })
    }
}

impl<P: Processor> Step<'_, P> {
    fn number(&self, role: Role) -> Option<u8> {
        self.row.operand(role, self.args).map(|number| number as u8)
    }

    fn only_calculates(&self) -> bool {
        self.row.op.calculates() && !matches!(self.number(Role::D), Some(SP | PC))
    }

    fn register(&mut self, number: u8) -> P::Word {
        match number {
            PC if self.row.is_literal() => self.pc.and(&self.pc.number(-4)).add(&self.pc.number(4)),
            PC => self.pc.add(&self.pc.number(4)),
            _ => self.processor.register(number),
        }
    }

    fn read(&mut self, role: Role) -> P::Word {
        match self.row.position(role).map(|position| self.args[position]) {
            Some(Arg::Reg(number)) => self.register(number),
            Some(Arg::Imm(value)) => self.pc.number(value),
            _ => self.processor.register(CARRY),
        }
    }

    fn require_aligned(&mut self, address: &P::Word, otherwise: &str) {
        self.processor.fault_if(&address.and(&address.number(-4)).differs(address), otherwise);
    }

    fn write(&mut self, number: u8, mut value: P::Word) {
        if let Some(condition) = &self.condition {
            value = condition.ite(&value, &self.processor.register(number));
        }
        if number == SP {
            self.require_aligned(&value, "the stack pointer is not a multiple of 4");
        }
        self.processor.set_register(number, value);
    }

    /// A pointer to the code at this distance from the program counter.
    fn ahead(&self, distance: &P::Word) -> P::Word {
        self.pc.add(&self.pc.number(4 + 1)).add(distance)
    }

    /// The value of a relocation has the lowest bit of its function.
    fn label(&mut self) -> P::Word {
        let distance = self.patched.clone().map_or_else(|| self.read(Role::I), |value| value.sub(&value.number(1)));
        self.ahead(&distance)
    }

    fn call(&mut self, target: P::Word) -> Control<P::Word> {
        self.write(LR, self.pc.add(&self.pc.number(self.row.size as i64 + 1)));
        Control::Call(target)
    }

    fn perform(mut self, is_in_block: bool) -> Result<Control<P::Word>, Stop> {
        let row = self.row;
        Ok(match row.op {
            Op::Load { .. } | Op::Store { .. } | Op::Pair { .. } | Op::Multiple { .. } => self.access(),
            Op::Branch(_) => Control::Jump(self.label()),
            Op::BranchOnZero { is_zero } => {
                let test = self.read(Role::N).equals_zero();
                Control::Branch { condition: if is_zero { test } else { test.not() }, target: self.label() }
            }
            Op::Call | Op::Exchange { links: true } => {
                let target = if row.op == Op::Call { self.label() } else { self.read(Role::M) };
                self.call(target)
            }
            Op::Exchange { .. } if self.number(Role::M) == Some(LR) => Control::Return(self.read(Role::M)),
            Op::Exchange { .. } => Control::Jump(self.read(Role::M)),
            Op::Table { len } => {
                let address = self.read(Role::N).add(&row.second(&mut |role| self.read(role)));
                let entry = self.processor.load(&address, len).resize(32);
                Control::Jump(self.ahead(&entry.add(&entry)))
            }
            Op::If => {
                let state = self.read(Role::I);
                self.write(BLOCK, state);
                Control::Next
            }
            Op::Nothing => Control::Next,
            Op::SystemCall => return Err(Stop::SystemCall),
            Op::Trap => return Err(Stop::Trap),
            _ => self.calculate(is_in_block),
        })
    }

    fn calculate(&mut self, is_in_block: bool) -> Control<P::Word> {
        let (row, lower) = (self.row, |value: &P::Word| value.resize(16).resize(32));
        let value = match (row.op, self.patched.clone()) {
            (Op::Address, _) => self.register(PC).add(&self.read(Role::I)),
            (Op::LowerHalf, Some(value)) => lower(&value),
            // As a difference, which lets the two halves of an address cancel without a solver.
            (Op::UpperHalf, Some(value)) => lower(&self.read(Role::D)).add(&value.sub(&lower(&value))),
            _ => {
                let outcome = row.calculate(row.sets_flags(is_in_block), &mut |role| self.read(role));
                (FLAGS..)
                    .zip(outcome.flags)
                    .for_each(|(number, flag)| flag.into_iter().for_each(|it| self.write(number, it)));
                outcome.value
            }
        };
        if let Some(upper) = self.number(Role::A).filter(|_| value.width() == 64) {
            self.write(upper, value.extract(32, 32));
        }
        match self.number(Role::D) {
            Some(PC) => return Control::Jump(value.or(&value.number(1))),
            Some(number) => self.write(number, value.resize(32)),
            None => {}
        }
        Control::Next
    }

    fn access(&mut self) -> Control<P::Word> {
        let (row, base_number) = (self.row, self.number(Role::N).unwrap_or(SP));
        let (loads, len, signed) = match row.op {
            Op::Load { len, signed } => (true, len, signed),
            Op::Store { len } => (false, len, false),
            Op::Pair { loads } | Op::Multiple { loads, .. } => (loads, 4, false),
            _ => unreachable!("it is an access"),
        };
        let base = self.register(base_number);
        let (numbers, offset, is_after): (Vec<_>, _, _) = match row.op {
            Op::Multiple { is_down, .. } => {
                let list = row.operand(Role::I, self.args).expect("a list");
                let len = 4 * i64::from(list.count_ones());
                (members(list).collect(), base.number(if is_down { -len } else { len }), !is_down)
            }
            _ => {
                let numbers = [Role::D, Role::A].into_iter().filter_map(|role| self.number(role)).collect();
                (numbers, row.second(&mut |role| self.read(role)), row.indexing == Indexing::After)
            }
        };
        let moved = base.add(&offset);
        let (start, update) =
            (if is_after { base } else { moved.clone() }, (row.indexing != Indexing::Offset).then_some(moved));
        if !matches!(row.op, Op::Load { .. } | Op::Store { .. }) || numbers == [PC] {
            self.require_aligned(&start, "an access that needs a multiple of 4 is misaligned");
        }
        let addresses = (0..).map(|index| start.add(&start.number(4 * index)));
        // The stack pointer goes down before a store and up after a load, so that neither is seen to lie below it.
        if !loads {
            let values: Vec<_> =
                numbers.iter().map(|&number| self.register(number).resize(8 * u32::from(len))).collect();
            update.into_iter().for_each(|moved| self.write(base_number, moved));
            addresses.zip(&values).for_each(|(address, value)| self.processor.store(&address, value));
            return Control::Next;
        }
        let values: Vec<_> = addresses.take(numbers.len()).map(|address| self.processor.load(&address, len)).collect();
        update.into_iter().for_each(|moved| self.write(base_number, moved));
        for (number, value) in numbers.into_iter().zip(values) {
            match number {
                PC if base_number == SP => return Control::Return(value),
                PC => return Control::Jump(value),
                _ => self.write(number, if signed { value.resize_signed(32) } else { value.resize(32) }),
            }
        }
        Control::Next
    }
}
