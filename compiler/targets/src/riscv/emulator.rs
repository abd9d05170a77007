//! Running instructions: one step on any kind of words, and a machine of numbers.

use super::{Op, RiscV, Row};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{Arg, Effect, Inst, Isa};
use rustc_hash::FxHashMap;

/// Registers and memory, whose contents are numbers or terms.
pub trait Hart {
    type Word: Word;

    /// Never asked for `x0`.
    fn register(&mut self, number: u8) -> Self::Word;
    fn set_register(&mut self, number: u8, value: Self::Word);
    fn load(&mut self, address: &Self::Word, len: u8) -> Self::Word;
    fn store(&mut self, address: &Self::Word, value: &Self::Word);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    SystemCall,
    Trap,
    /// The bytes are no instruction of this target.
    Illegal,
}

impl RiscV {
    /// Runs the instruction at `pc`, whose relocations are applied, and gives the address of the next.
    pub fn step<H: Hart>(hart: &mut H, pc: &H::Word, inst: &Inst) -> Result<H::Word, Stop> {
        let next = pc.add(&pc.number(Row::at(inst.row).size() as i64));
        let inst = Self::expand(inst);
        let (op, writes) = (Op::at(inst.row).expect("an expansion has full size"), Row::at(inst.row).format.writes);
        let source = |arg: &Arg| match *arg {
            Arg::Reg(0) => Ok(pc.number(0)),
            Arg::Reg(number) => Ok(hart.register(number)),
            Arg::Imm(value) => Ok(pc.number(value)),
            Arg::Symbol { .. } => Err(Stop::Illegal),
        };
        let sources = inst.args[usize::from(writes)..].iter().map(source).collect::<Result<Vec<_>, _>>()?;
        let (result, next) = match op.meaning(pc, &sources) {
            Effect::Write(value) => (value, next),
            Effect::Load { address, len, signed: true } => (hart.load(&address, len).resize_signed(pc.width()), next),
            Effect::Load { address, len, signed: false } => (hart.load(&address, len).resize(pc.width()), next),
            Effect::Jump { target } => (next, target),
            Effect::Store { address, value } => {
                hart.store(&address, &value);
                return Ok(next);
            }
            Effect::Branch { condition, target } => return Ok(condition.ite(&target, &next)),
            Effect::Nothing => return Ok(next),
            Effect::SystemCall => return Err(Stop::SystemCall),
            Effect::Trap => return Err(Stop::Trap),
        };
        if let Arg::Reg(number @ 1..) = inst.args[0] {
            hart.set_register(number, result);
        }
        Ok(next)
    }
}

/// All memory can be read and written, and is zero at first.
pub struct Emulator {
    pub target: RiscV,
    pub pc: u64,
    pub registers: [u64; 32],
    memory: FxHashMap<u64, u8>,
}

impl Emulator {
    pub fn new(target: RiscV) -> Self {
        Self { target, pc: 0, registers: [0; 32], memory: FxHashMap::default() }
    }

    fn addresses(&self, start: u64) -> impl Iterator<Item = u64> + use<> {
        let mask = u64::MAX >> (64 - self.target.xlen);
        (0..).map(move |offset| start.wrapping_add(offset) & mask)
    }

    pub fn read(&self, address: u64, len: usize) -> Vec<u8> {
        self.addresses(address).take(len).map(|address| self.memory.get(&address).copied().unwrap_or(0)).collect()
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) {
        self.memory.extend(self.addresses(address).zip(bytes.iter().copied()));
    }

    /// After a stop, `pc` is still that of the instruction.
    pub fn step(&mut self) -> Result<(), Stop> {
        let inst = self.target.decode(&self.read(self.pc, 4)).0.ok_or(Stop::Illegal)?;
        self.pc = RiscV::step(self, &Bits::new(self.target.xlen, self.pc), &inst)?.low_u64();
        Ok(())
    }
}

impl Hart for Emulator {
    type Word = Bits;

    fn register(&mut self, number: u8) -> Bits {
        Bits::new(self.target.xlen, self.registers[usize::from(number)])
    }

    fn set_register(&mut self, number: u8, value: Bits) {
        self.registers[usize::from(number)] = value.low_u64();
    }

    fn load(&mut self, address: &Bits, len: u8) -> Bits {
        let bytes = self.read(address.low_u64(), len.into());
        Bits::new(8 * u32::from(len), bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    fn store(&mut self, address: &Bits, value: &Bits) {
        self.write(address.low_u64(), &value.low_u64().to_le_bytes()[..value.width() as usize / 8]);
    }
}
