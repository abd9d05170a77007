//! Reading and writing operands: parts of registers, memory and numbers.

use super::{
    super::registers::{FS, GS, XMM, locate},
    Step,
};
use iced_x86::{Code, OpKind, Register};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::Processor;

impl<P: Processor> Step<'_, P> {
    pub(super) fn width(&self, position: u32) -> u32 {
        match self.instruction.op_kind(position) {
            OpKind::Register => 8 * self.instruction.op_register(position).size() as u32,
            OpKind::Immediate8 => 8,
            OpKind::Immediate16 | OpKind::Immediate8to16 => 16,
            OpKind::Immediate32 | OpKind::Immediate8to32 => 32,
            OpKind::Memory | OpKind::MemorySegRSI | OpKind::MemoryESRDI => {
                8 * self.instruction.memory_size().size() as u32
            }
            _ => 64,
        }
    }

    pub(super) fn is_memory(&self, position: u32) -> bool {
        self.instruction.op_kind(position) == OpKind::Memory
    }

    pub(super) fn number(&self, width: u32, value: i64) -> P::Word {
        self.next.constant(Bits::from_i64(width, value))
    }

    pub(super) fn read(&mut self, position: u32) -> P::Word {
        let (instruction, width) = (self.instruction, self.width(position));
        match instruction.op_kind(position) {
            OpKind::Register => self.get(instruction.op_register(position)),
            OpKind::Memory => {
                let address = self.address();
                self.processor.load(&address, (width / 8) as u8)
            }
            OpKind::NearBranch64 => {
                let own = || self.number(64, instruction.near_branch64().wrapping_sub(instruction.next_ip()) as i64);
                self.next.add(&self.immediate.clone().unwrap_or_else(own))
            }
            _ => {
                let own = || self.number(64, instruction.immediate(position) as i64);
                self.immediate.clone().unwrap_or_else(own).resize(width)
            }
        }
    }

    pub(super) fn write(&mut self, position: u32, value: &P::Word) {
        if self.is_memory(position) {
            let address = self.address();
            self.processor.store(&address, value);
        } else {
            self.set(self.instruction.op_register(position), value);
        }
    }

    /// `mov` of a given immediate to 32 bits. That is extended with zeros already, and so stays one symbol's address.
    pub(super) fn load_constant(&mut self) -> Option<()> {
        let value = self.immediate.clone().filter(|_| self.instruction.code() == Code::Mov_r32_imm32)?;
        self.processor.set_register(locate(self.instruction.op0_register()).0, value);
        Some(())
    }

    pub(super) fn get(&mut self, register: Register) -> P::Word {
        if register.is_xmm() {
            return Word::join(&halves(register).map(|number| self.processor.register(number)));
        }
        let (number, low) = locate(register);
        self.processor.register(number).extract(low, 8 * register.size() as u32)
    }

    /// Writing 32 bits clears the upper half. Writing fewer leaves the others.
    pub(super) fn set(&mut self, register: Register, value: &P::Word) {
        if register.is_xmm() {
            let parts = halves(register).into_iter().zip([0, 64]);
            return parts.for_each(|(number, low)| self.processor.set_register(number, value.extract(low, 64)));
        }
        let (number, low) = locate(register);
        let whole =
            if value.width() >= 32 { value.resize(64) } else { inserted(&self.processor.register(number), low, value) };
        self.processor.set_register(number, whole);
    }

    /// The width at which the parts of the memory operand are added.
    pub(super) fn address_width(&self) -> u32 {
        let (base, index) = (self.instruction.memory_base(), self.instruction.memory_index());
        let is_bare = base == Register::None && index == Register::None;
        if base.is_gpr32() || index.is_gpr32() || (is_bare && self.instruction.memory_displ_size() == 4) {
            32
        } else {
            64
        }
    }

    /// The address of the memory operand within its segment.
    pub(super) fn offset(&mut self) -> P::Word {
        let (instruction, width) = (self.instruction, self.address_width());
        let (base, index) = (instruction.memory_base(), instruction.memory_index());
        let start = if base == Register::RIP { instruction.next_ip() } else { 0 };
        let own = || self.number(64, instruction.memory_displacement64().wrapping_sub(start) as i64);
        let displacement = self.displacement.clone().unwrap_or_else(own).resize(width);
        let mut sum = match base {
            Register::None => self.number(width, 0),
            Register::RIP => self.next.clone(),
            _ => self.get(base),
        };
        if index != Register::None {
            sum = sum.add(&self.get(index).mul(&sum.number(instruction.memory_index_scale().into())));
        }
        sum.add(&displacement).resize(64)
    }

    pub(super) fn address(&mut self) -> P::Word {
        let offset = self.offset();
        self.in_segment(offset)
    }

    pub(super) fn in_segment(&mut self, offset: P::Word) -> P::Word {
        match self.instruction.memory_segment() {
            Register::FS => self.processor.register(FS).add(&offset),
            Register::GS => self.processor.register(GS).add(&offset),
            _ => offset,
        }
    }
}

fn halves(register: Register) -> [u8; 2] {
    [0, 1].map(|half| XMM + 2 * register.number() as u8 + half)
}

/// With `part` in the place of the bits from `low` on.
pub(super) fn inserted<W: Word>(whole: &W, low: u32, part: &W) -> W {
    let end = low + part.width();
    let below = (low > 0).then(|| whole.extract(0, low));
    let above = (end < whole.width()).then(|| whole.extract(end, whole.width() - end));
    W::join(&below.into_iter().chain([part.clone()]).chain(above).collect::<Vec<_>>())
}
