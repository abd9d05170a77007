//! What each row of the table does, on any kind of words. A flag that the manuals leave undefined gets any value.

mod arithmetic;
mod bits;
mod flags;
mod operands;
mod shifts;
mod vector;

use super::{
    registers::{RAX, RBP, RCX, RDI, RDX, RSI, RSP, sized},
    table::Operation,
};
use iced_x86::{Instruction, OpKind};
use lockstep_bits::{Op, Word};
use lockstep_codegen::{Control, Processor, Run, Stop};

/// One instruction, as it runs.
pub(super) struct Step<'a, P: Processor> {
    pub processor: &'a mut P,
    /// As if it were at address zero.
    pub instruction: Instruction,
    /// The address of the next instruction.
    pub next: P::Word,
    /// These take the place of the instruction's own, and are extended to a word. A jump's distance is an immediate.
    pub displacement: Option<P::Word>,
    pub immediate: Option<P::Word>,
}

impl<P: Processor> Step<'_, P> {
    pub fn run(&mut self) -> Result<Control<P::Word>, Stop> {
        use Operation::*;
        match Operation::of(&self.instruction).ok_or(Stop::Illegal)? {
            Nothing => {}
            Trap => return Err(Stop::Trap),
            SystemCall => return Err(Stop::SystemCall),
            Jump => return Ok(Control::Jump(self.read(0))),
            JumpIf => return Ok(Control::Branch { condition: self.condition(), target: self.read(0) }),
            Call => {
                let target = self.read(0);
                self.push(&self.next.clone());
                return Ok(Control::Call(target));
            }
            Return => return Ok(Control::Return(self.pop())),
            Move => self.load_constant().unwrap_or_else(|| self.convert(Word::resize)),
            MoveSigned => self.convert(Word::resize_signed),
            MoveSwapped => self.convert(|value, _| bits::swapped(value)),
            MoveIf => {
                let chosen = self.condition().ite(&self.read(1), &self.read(0));
                self.write(0, &chosen);
            }
            SetIf => {
                let holds = self.condition().resize(8);
                self.write(0, &holds);
            }
            LoadAddress => {
                let offset = self.offset().resize(self.width(0));
                self.write(0, &offset);
            }
            Exchange => {
                let (first, second) = (self.read(0), self.read(1));
                self.write(0, &second);
                self.write(1, &first);
            }
            Push => {
                let value = self.read(0);
                self.push(&value);
            }
            Pop => {
                let value = self.pop();
                self.write(0, &value);
            }
            Leave => {
                let frame = self.processor.register(RBP);
                self.processor.set_register(RSP, frame);
                let saved = self.pop();
                self.processor.set_register(RBP, saved);
            }
            Widen(width) => {
                let wide = self.get(sized(RAX, width)).resize_signed(2 * width);
                self.set(sized(RAX, 2 * width), &wide);
            }
            Spread(width) => {
                let signs = self.get(sized(RAX, width)).sign().resize_signed(width);
                self.set(sized(RDX, width), &signs);
            }
            CopyString | FillString => self.string(),
            SetFlag(flag, value) => {
                let flipped = self.processor.register(flag).not();
                self.processor.set_register(flag, value.map_or(flipped.clone(), |value| flipped.truth(value)));
            }
            Add { with_carry } => self.add(with_carry),
            Subtract { with_borrow } => self.subtract(with_borrow, true),
            Compare => self.subtract(false, false),
            Step(distance) => self.step(distance),
            Negate => self.negate(),
            Not => {
                let flipped = self.read(0).not();
                self.write(0, &flipped);
            }
            Logic(op) => self.logic(op, true),
            Test => self.logic(Op::And, false),
            Multiply { is_signed } => self.multiply(is_signed),
            MultiplyQuietly => self.multiply_quietly(),
            Divide { is_signed } => self.divide(is_signed),
            Shift(op) => self.shift(op),
            ShiftQuietly(op) => self.shift_quietly(op),
            Rotate { is_left } => self.rotate(is_left),
            RotateQuietly => self.rotate_quietly(),
            Funnel { is_left } => self.funnel(is_left),
            TestBit(change) => self.test_bit(change),
            Scan { is_forward } => self.scan(is_forward),
            Count(op) => self.count(op),
            SwapBytes => {
                let swapped = bits::swapped(&self.read(0));
                self.write(0, &swapped);
            }
            AndNot => self.and_not(),
            LowestBit(what) => self.lowest_bit(what),
            ExtractField => self.extract_field(),
            ClearFrom => self.clear_from(),
            Deposit => self.permute(true),
            Gather => self.permute(false),
            Vector(operation) => self.vector(operation),
        }
        Ok(Control::Next)
    }

    fn convert(&mut self, to_width: impl Fn(&P::Word, u32) -> P::Word) {
        let value = to_width(&self.read(1), self.width(0));
        self.write(0, &value);
    }

    fn push(&mut self, value: &P::Word) {
        let top = self.processor.register(RSP).add(&self.next.number(-8));
        self.processor.set_register(RSP, top.clone());
        self.processor.store(&top, value);
    }

    fn pop(&mut self) -> P::Word {
        let top = self.processor.register(RSP);
        let value = self.processor.load(&top, 8);
        self.processor.set_register(RSP, top.add(&top.number(8)));
        value
    }

    /// Addresses go up: the ABI has the direction flag clear, and no row sets it.
    fn string(&mut self) {
        let (unit, to) = ((self.width(0) / 8) as u8, self.processor.register(RDI));
        let from = (self.instruction.op1_kind() != OpKind::Register).then(|| self.processor.register(RSI));
        let mut count = to.number(1);
        if self.instruction.has_rep_prefix() {
            count = self.processor.register(RCX);
            let run = from.clone().map_or_else(|| Run::Fill(self.read(1)), |from| Run::Copy { from, unit });
            self.processor.repeat(&to, run, &count);
            self.processor.set_register(RCX, to.number(0));
        } else {
            let value = if let Some(from) = &from { self.processor.load(from, unit) } else { self.read(1) };
            self.processor.store(&to, &value);
        }
        let len = count.mul(&count.number(unit.into()));
        from.iter().for_each(|from| self.processor.set_register(RSI, from.add(&len)));
        self.processor.set_register(RDI, to.add(&len));
    }
}
