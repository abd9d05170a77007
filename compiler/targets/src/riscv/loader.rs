//! Running compiled code without a linker or an operating system.

use super::{
    Emulator, RiscV,
    encoding::aimed,
    relocation::{hi, lo},
};
use crate::{Failure, runtime::Helper};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{
    Arg, Backend, Isa,
    assembly::{Definition, Image, Relocation},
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
    pub(crate) fn run(
        self,
        image: &Image<'_>,
        function: &str,
        buffer: &mut [u8],
        max_steps: u64,
    ) -> Result<(), Failure> {
        let mut emulator = Emulator::new(self);
        let addresses = emulator.link(image)?;
        let entry = image.unit.find(function).ok_or_else(|| Failure::Unresolved(function.into()))?;
        emulator.spoil(1..32);
        emulator.write(BUFFER, buffer);
        // With a thread pointer of zero, a thread-local symbol's offset is its address.
        [(1, RETURN_ADDRESS), (2, STACK), (4, 0), (10, BUFFER)]
            .iter()
            .for_each(|&(number, value)| emulator.registers[number] = value);
        emulator.pc = addresses[entry.as_u32() as usize];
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
                emulator.call_library(&image.unit.symbols.values().as_slice()[index].name)?;
            } else {
                emulator.step().map_err(|stop| Failure::Fault(format!("{stop:?} at {:#x}", emulator.pc)))?;
            }
        }
        Err(Failure::Fault(format!("no return within {max_steps} instructions")))
    }
}

impl Emulator {
    /// Gives the address of each symbol.
    fn link(&mut self, image: &Image<'_>) -> Result<Vec<u64>, Failure> {
        let mut end = SECTIONS;
        let mut reserve = |len: u64, align: u64| {
            end = end.next_multiple_of(align) + len;
            end - len
        };
        let starts: Vec<_> = image.sections.iter().map(|section| reserve(section.len, section.align)).collect();
        let symbols = image.unit.symbols.iter();
        let addresses: Vec<_> = symbols
            .map(|(id, symbol)| match (image.place(id), symbol.definition) {
                (Some((section, offset)), _) => starts[section].wrapping_add(offset),
                (None, Definition::Common { size, align }) => reserve(size, align),
                (None, _) => UNDEFINED + 4 * u64::from(id.as_u32()),
            })
            .collect();
        for (section, start) in image.sections.iter().zip(starts) {
            self.write(start, &section.bytes);
            for &Relocation { offset, ty, symbol, addend } in &section.relocations {
                self.relocate(ty, start + offset, addresses[symbol.as_u32() as usize].wrapping_add_signed(addend))?;
            }
        }
        Ok(addresses)
    }

    fn relocate(&mut self, ty: RelocationType, place: u64, value: u64) -> Result<(), Failure> {
        let unknown = Failure::Unresolved(self.target.relocation_name(ty));
        let mut patch = |place: u64, part: fn(&Bits) -> Bits, value: u64| {
            let inst = self.target.decode(&self.read(place, 4)).0?;
            let word = self.target.word(&aimed(&inst, Arg::Imm(part(&Bits::new(64, value)).low_u64() as i64))).ok()?;
            self.write(place, &word.to_le_bytes());
            Some(())
        };
        let distance = value.wrapping_sub(place);
        match ty {
            R_RISCV_HI20 | R_RISCV_TPREL_HI20 => patch(place, hi, value),
            R_RISCV_LO12_I | R_RISCV_LO12_S | R_RISCV_TPREL_LO12_I | R_RISCV_TPREL_LO12_S => patch(place, lo, value),
            R_RISCV_CALL_PLT => patch(place, hi, distance).and(patch(place + 4, lo, distance)),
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
