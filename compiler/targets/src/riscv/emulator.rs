//! Running instructions: one step on any kind of words, and a machine of numbers.

use super::{Op, RA, RiscV, Row, ZERO, relocation::patched};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{Arg, Control, Effect, Inst, Isa, Patch, Processor, Stop};
use rustc_hash::FxHashMap;

impl RiscV {
    /// Runs the instruction at `pc`. A `patch` takes the place of its immediate.
    pub fn execute<P: Processor>(
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patch: Option<&Patch<P::Word>>,
    ) -> Result<Control<P::Word>, Stop> {
        let next = pc.add(&pc.number(Row::at(inst.row).size() as i64));
        let patched = patch.map(|patch| patched(inst.row, patch).ok_or(Stop::Illegal)).transpose()?;
        let inst = Self::expand(inst);
        let (op, writes) = (Op::at(inst.row).expect("an expansion has full size"), Row::at(inst.row).format.writes);
        let source = |arg: &Arg| match *arg {
            Arg::Reg(0) => Ok(pc.number(0)),
            Arg::Reg(number) => Ok(processor.register(number)),
            Arg::Imm(value) => Ok(patched.as_ref().map_or(pc.number(value), |it| it.immediate.clone())),
            Arg::Symbol { .. } => Err(Stop::Illegal),
        };
        let sources = inst.args[usize::from(writes)..].iter().map(source).collect::<Result<Vec<_>, _>>()?;
        let (result, control) = match op.meaning(pc, &sources) {
            Effect::Write(value) => (patched.iter().fold(value, |value, it| value.add(&it.upper)), Control::Next),
            Effect::Load { address, len, signed } => {
                let loaded = processor.load(&address, len);
                (if signed { loaded.resize_signed(pc.width()) } else { loaded.resize(pc.width()) }, Control::Next)
            }
            Effect::Jump { target } => match inst.args[..] {
                [RA, ..] => (next, Control::Call(target)),
                [ZERO, RA, _] => (next, Control::Return(target)),
                _ => (next, Control::Jump(target)),
            },
            Effect::Store { address, value } => {
                processor.store(&address, &value);
                return Ok(Control::Next);
            }
            Effect::Branch { condition, target } => return Ok(Control::Branch { condition, target }),
            Effect::Nothing => return Ok(Control::Next),
            Effect::SystemCall => return Err(Stop::SystemCall),
            Effect::Trap => return Err(Stop::Trap),
        };
        if let Arg::Reg(number @ 1..) = inst.args[0] {
            processor.set_register(number, result);
        }
        Ok(control)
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
        let pc = Bits::new(self.target.xlen, self.pc);
        let next = pc.add(&pc.number(Row::at(inst.row).size() as i64));
        self.pc = RiscV::execute(self, &pc, &inst, None)?.destination(next).low_u64();
        Ok(())
    }
}

impl Processor for Emulator {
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
