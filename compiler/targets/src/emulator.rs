//! A machine of numbers, for any instruction set.

use crate::InstructionSet;
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{Control, Processor, Run, Stop};
use rustc_hash::FxHashMap;

/// No instruction of any target is longer.
pub(crate) const MAX_INSTRUCTION_LEN: usize = 16;
/// A longer [`Run`] faults.
const MAX_RUN: u64 = 1 << 20;
const PAGE_LEN: usize = 256;

/// All memory can be read and written, and is zero at first.
pub struct Emulator<T> {
    pub target: T,
    pub pc: u64,
    /// By their numbers.
    pub registers: [u64; 256],
    /// Gives the bits that the manual leaves undefined.
    pub undefined: u64,
    has_faulted: bool,
    pages: FxHashMap<u64, [u8; PAGE_LEN]>,
}

impl<T: InstructionSet> Emulator<T> {
    pub fn new(target: T) -> Self {
        Self { target, pc: 0, registers: [0; _], undefined: 0, has_faulted: false, pages: FxHashMap::default() }
    }

    /// The page of each byte from an address on, and its offset there.
    fn places(&self, start: u64) -> impl Iterator<Item = (u64, usize)> + use<T> {
        let mask = u64::MAX >> (64 - self.target.word_bits());
        let addresses = (0..).map(move |offset| start.wrapping_add(offset) & mask);
        addresses.map(|address| (address / PAGE_LEN as u64, address as usize % PAGE_LEN))
    }

    pub fn read(&self, address: u64, len: usize) -> Vec<u8> {
        self.places(address).take(len).map(|(page, at)| self.pages.get(&page).map_or(0, |page| page[at])).collect()
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) {
        for ((page, at), &byte) in self.places(address).zip(bytes) {
            self.pages.entry(page).or_insert([0; _])[at] = byte;
        }
    }

    pub(crate) fn word(&self, value: u64) -> Bits {
        Bits::new(self.target.word_bits(), value)
    }

    /// After a stop, `pc` is still that of the instruction.
    pub fn step(&mut self) -> Result<(), Stop> {
        let (target, pc) = (self.target, self.word(self.pc));
        let (inst, len) = target.decode(&self.read(self.pc, MAX_INSTRUCTION_LEN));
        let mut control = target.execute(self, &pc, &inst.ok_or(Stop::Illegal)?, None)?;
        while let Control::Either { condition, insts } = &control {
            control = target.execute(self, &pc, &insts[usize::from(condition.is_zero())], None)?;
        }
        if let Control::Guarded { condition, inst } = &control
            && condition.is_one()
        {
            control = target.execute(self, &pc, inst, None)?;
        }
        if std::mem::take(&mut self.has_faulted) {
            return Err(Stop::Trap);
        }
        let tag = target.platform().code_tag;
        let pointer = control.destination(pc.add(&pc.number(len as i64 + tag as i64))).low_u64();
        self.pc = (pointer & tag == tag).then(|| pointer - tag).ok_or(Stop::Trap)?;
        Ok(())
    }

    /// Between the order in memory and the least significant first.
    fn reorder<B>(&self, mut bytes: Vec<B>) -> Vec<B> {
        if self.target.is_big_endian() {
            bytes.reverse();
        }
        bytes
    }
}

impl<T: InstructionSet> Processor for Emulator<T> {
    type Word = Bits;

    fn register(&mut self, number: u8) -> Bits {
        let width = (self.target.platform().register_bits)(number).unwrap_or(self.target.word_bits());
        self.word(self.registers[usize::from(number)]).resize(width)
    }

    fn set_register(&mut self, number: u8, value: Bits) {
        self.registers[usize::from(number)] = value.low_u64();
    }

    fn load(&mut self, address: &Bits, len: u8) -> Bits {
        let bytes = self.reorder(self.read(address.low_u64(), len.into()));
        Bits::join(&bytes.into_iter().map(|byte| Bits::new(8, byte.into())).collect::<Vec<_>>())
    }

    fn store(&mut self, address: &Bits, value: &Bits) {
        let bytes = (0..value.width()).step_by(8).map(|low| value.extract(low, 8).low_u64() as u8).collect();
        self.write(address.low_u64(), &self.reorder(bytes));
    }

    fn repeat(&mut self, to: &Bits, run: Run<Bits>, count: &Bits) {
        self.has_faulted |= count.low_u64() > MAX_RUN;
        for offset in (0..count.low_u64().min(MAX_RUN)).map(|index| to.number(index as i64 * i64::from(run.unit()))) {
            let value = match &run {
                Run::Fill(value) => value.clone(),
                Run::Copy { from, unit } => self.load(&from.add(&offset), *unit),
            };
            self.store(&to.add(&offset), &value);
        }
    }

    fn arbitrary(&mut self, width: u32) -> Bits {
        Bits::new(64, self.undefined).resize(width)
    }

    fn fault_if(&mut self, condition: &Bits, _: &str) {
        self.has_faulted |= condition.is_one();
    }
}
