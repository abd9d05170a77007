//! Running compiled code without a linker or an operating system.

use super::{
    Emulator, RiscV, Row,
    encoding::aimed,
    relocation::{hi, lo},
};
use crate::{Failure, runtime::Helper};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{
    Arg, Backend, Isa, Processor,
    relocatable::{Definition, Object, Relocation},
};
use object::elf::*;

const RETURN_ADDRESS: u64 = 0x1000;
/// Each symbol that is not defined gets a word from here on.
const UNDEFINED: u64 = 0x2000;
const SECTIONS: u64 = 0x1000_0000;
const BUFFER: u64 = 0x7000_0000;
const STACK: u64 = 0x7800_0000;
const MAX_LIBRARY_LEN: u64 = 1 << 20;
/// What a register holds when nothing says what it should.
const JUNK: u64 = 0x9e37_79b9_7f4a_7c15;

impl RiscV {
    pub(crate) fn run(self, object: &Object, function: &str, buffer: &mut [u8], max_steps: u64) -> Result<(), Failure> {
        let mut emulator = Emulator::new(self);
        let addresses = emulator.link(object)?;
        let entry = object.symbols.iter().position(|symbol| symbol.name == function);
        let entry = entry.ok_or_else(|| Failure::Unresolved(function.into()))?;
        emulator.spoil(1..32);
        emulator.write(BUFFER, buffer);
        // With a thread pointer of zero, a thread-local symbol's offset is its address.
        [(1, RETURN_ADDRESS), (2, STACK), (4, 0), (10, BUFFER)]
            .iter()
            .for_each(|&(number, value)| emulator.registers[number] = value);
        emulator.pc = addresses[entry];
        let preserved = |emulator: &Emulator| {
            self.registers()
                .saved
                .iter()
                .chain(&[2, 3, 4])
                .map(|&number| emulator.registers[usize::from(number)])
                .collect::<Vec<_>>()
        };
        let before = preserved(&emulator);
        for _ in 0..max_steps {
            if emulator.pc == RETURN_ADDRESS {
                buffer.copy_from_slice(&emulator.read(BUFFER, buffer.len()));
                return if preserved(&emulator) == before {
                    Ok(())
                } else {
                    Err(Failure::Fault("a saved register changed".into()))
                };
            } else if emulator.pc < SECTIONS
                && let Some(index) = addresses.iter().position(|&address| address == emulator.pc)
            {
                emulator.call_library(&object.symbols[index].name)?;
            } else {
                emulator.step().map_err(|stop| Failure::Fault(format!("{stop:?} at {:#x}", emulator.pc)))?;
            }
        }
        Err(Failure::Fault(format!("no return within {max_steps} instructions")))
    }
}

impl Emulator {
    /// Gives the address of each symbol.
    fn link(&mut self, object: &Object) -> Result<Vec<u64>, Failure> {
        let mut end = SECTIONS;
        let mut reserve = |len: u64, align: u64| {
            let start = end.checked_next_multiple_of(align.max(1)).unwrap_or(end);
            end = start.saturating_add(len);
            start
        };
        let starts: Vec<_> = object.sections.iter().map(|section| reserve(section.len, section.align)).collect();
        let addresses: Vec<_> = (0..)
            .zip(&object.symbols)
            .map(|(index, symbol)| match symbol.definition {
                Definition::At(place) => starts[place.section].wrapping_add(place.offset),
                Definition::Common { align } => reserve(symbol.size, align),
                Definition::Elsewhere | Definition::Other => UNDEFINED + 4 * index,
            })
            .collect();
        if end > BUFFER {
            return Err(Failure::Unresolved("more memory".into()));
        }
        let value = |relocation: &Relocation| addresses[relocation.symbol].wrapping_add_signed(relocation.addend);
        for (section, start) in object.sections.iter().zip(starts) {
            self.write(start, &section.bytes);
            for (offset, relocation) in
                section.relocations.iter().flat_map(|(at, all)| all.iter().map(move |it| (at, it)))
            {
                // The lower half of a distance is that of the relocation at its label.
                let label = value(relocation);
                let upper = section.relocations.get(&label.wrapping_sub(start)).and_then(|all| all.first());
                let paired = upper.filter(|_| matches!(relocation.ty, R_RISCV_PCREL_LO12_I | R_RISCV_PCREL_LO12_S));
                self.relocate(
                    relocation.ty,
                    start + offset,
                    paired.map_or(label, |upper| value(upper).wrapping_sub(label)),
                )?;
            }
        }
        Ok(addresses)
    }

    fn relocate(&mut self, ty: RelocationType, place: u64, value: u64) -> Result<(), Failure> {
        let unknown = Failure::Unresolved(self.target.relocation_name(ty));
        let mut patch = |place: u64, part: fn(&Bits) -> Bits, value: u64| {
            let inst = self.target.decode(&self.read(place, 4)).0?;
            let word = self.target.word(&aimed(&inst, Arg::Imm(part(&Bits::new(64, value)).low_u64() as i64))).ok()?;
            self.write(place, &word.to_le_bytes()[..Row::at(inst.row).size()]);
            Some(())
        };
        let distance = value.wrapping_sub(place);
        match ty {
            R_RISCV_HI20 | R_RISCV_TPREL_HI20 => patch(place, hi, value),
            R_RISCV_LO12_I | R_RISCV_LO12_S | R_RISCV_TPREL_LO12_I | R_RISCV_TPREL_LO12_S => patch(place, lo, value),
            R_RISCV_PCREL_HI20 => patch(place, hi, distance),
            R_RISCV_PCREL_LO12_I | R_RISCV_PCREL_LO12_S => patch(place, lo, value),
            R_RISCV_BRANCH | R_RISCV_JAL | R_RISCV_RVC_BRANCH | R_RISCV_RVC_JUMP => patch(place, Bits::clone, distance),
            R_RISCV_RELAX | R_RISCV_ALIGN | R_RISCV_TPREL_ADD => Some(()),
            // Unwind tables have these, and nothing that runs reads those.
            R_RISCV_32_PCREL | R_RISCV_SET6 | R_RISCV_SUB6 | R_RISCV_SET8 | R_RISCV_SUB8 | R_RISCV_SET16
            | R_RISCV_SUB16 => Some(()),
            R_RISCV_ADD32 | R_RISCV_SUB32 => {
                let term = if ty == R_RISCV_ADD32 { value } else { value.wrapping_neg() };
                let sum = Processor::load(self, &Bits::new(64, place), 4).low_u64().wrapping_add(term);
                self.write(place, &sum.to_le_bytes()[..4]);
                Some(())
            }
            R_RISCV_CALL | R_RISCV_CALL_PLT => patch(place, hi, distance).and(patch(place + 4, lo, distance)),
            R_RISCV_32 | R_RISCV_64 => {
                self.write(place, &value.to_le_bytes()[..if ty == R_RISCV_32 { 4 } else { 8 }]);
                Some(())
            }
            _ => None,
        }
        .ok_or(unknown)
    }

    fn spoil(&mut self, numbers: impl IntoIterator<Item = u8>) {
        numbers.into_iter().for_each(|number| {
            self.registers[usize::from(number)] = JUNK.wrapping_mul(number.into()) >> (64 - self.target.xlen)
        });
    }

    /// Does what the runtime library's function of this name means, and returns.
    fn call_library(&mut self, name: &str) -> Result<(), Failure> {
        let (xlen, [to, from, len]) = (self.target.xlen, [10, 11, 12].map(|number| self.registers[number]));
        let mut result = Bits::new(xlen, to);
        match name {
            "memcpy" | "memmove" if len <= MAX_LIBRARY_LEN => self.write(to, &self.read(from, len as usize)),
            "memset" if len <= MAX_LIBRARY_LEN => self.write(to, &vec![from as u8; len as usize]),
            _ => {
                let helper = Helper::named(name).filter(|helper| helper.width <= 2 * xlen);
                let helper = helper.ok_or_else(|| Failure::Unresolved(name.into()))?;
                let mut words = (10..).map(|number| Bits::new(xlen, self.registers[number]));
                let mut take =
                    |width: u32| Bits::join(&Vec::from_iter(words.by_ref().take(width.div_ceil(xlen) as usize)));
                let operands: Vec<_> = helper.operand_widths().into_iter().map(|it| take(it).resize(it)).collect();
                result = helper.apply(&operands);
                result = result.resize_signed(result.width().next_multiple_of(xlen));
            }
        }
        self.spoil(self.target.registers().temporaries.iter().copied());
        (0..result.width() / xlen)
            .for_each(|word| self.registers[10 + word as usize] = result.extract(word * xlen, xlen).low_u64());
        self.pc = self.registers[1];
        Ok(())
    }
}
