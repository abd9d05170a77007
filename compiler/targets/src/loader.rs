//! Running compiled code without a linker or an operating system.

use crate::{Emulator, Failure, InstructionSet, emulator::MAX_INSTRUCTION_LEN, runtime::Helper};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{
    Fixup, Processor, Referent,
    relocatable::{Definition, Object, Relocation, Section},
};

const RETURN_ADDRESS: u64 = 0x0fff_0000;
/// Each symbol that is not defined gets some bytes from here on, where a call reaches them.
const UNDEFINED: u64 = RETURN_ADDRESS + 16;
const SECTIONS: u64 = 0x1000_0000;
/// The global offset table, with a word for each symbol.
const SLOTS: u64 = 0x6000_0000;
const BUFFER: u64 = 0x7000_0000;
const STACK: u64 = 0x7800_0000;
const MAX_LIBRARY_LEN: u64 = 1 << 20;
/// What a register holds when nothing says what it should.
const JUNK: u64 = 0x9e37_79b9_7f4a_7c15;

impl<T: InstructionSet> Emulator<T> {
    pub(crate) fn run(
        mut self,
        object: &Object,
        function: &str,
        buffer: &mut [u8],
        max_steps: u64,
    ) -> Result<(), Failure> {
        if object.sections.iter().any(|section| section.holds_addends) {
            let object = object.clone().with_addends(&self.target).map_err(Failure::Unresolved)?;
            return self.run(&object, function, buffer, max_steps);
        }
        self.spoil(0..=u8::MAX);
        let (addresses, registers) = (self.link(object)?, self.target.registers());
        let tag = self.target.platform().code_tag;
        let entry = object.symbols.iter().position(|symbol| symbol.name == function);
        self.pc = addresses[entry.ok_or_else(|| Failure::Unresolved(function.into()))?] & !tag;
        self.target.platform().mode.into_iter().for_each(|number| self.registers[usize::from(number)] = 0);
        self.write(BUFFER, buffer);
        // With a thread pointer of zero, a thread-local symbol's offset is its address.
        for (number, value) in [(registers.stack, STACK), (registers.thread, 0), (registers.arguments[0], BUFFER)] {
            self.registers[usize::from(number)] = value;
        }
        let preserved = |emulator: &Self| {
            let numbers = registers.saved.iter().chain(registers.fixed).chain([&registers.stack]);
            numbers.map(|&number| emulator.registers[usize::from(number)]).collect::<Vec<_>>()
        };
        let before = preserved(&self);
        self.give_return_address();
        for _ in 0..max_steps {
            if self.pc == RETURN_ADDRESS {
                buffer.copy_from_slice(&self.read(BUFFER, buffer.len()));
                let changed = || Failure::Fault("a saved register changed".into());
                return (preserved(&self) == before).then_some(()).ok_or_else(changed);
            } else if self.pc < SECTIONS
                && let Some(index) = addresses.iter().position(|&address| address == self.pc + tag)
            {
                self.call_library(&object.symbols[index].name)?;
            } else if !(SECTIONS..SLOTS).contains(&self.pc) {
                // Zeros may be an instruction, and would then run until the steps are used up.
                return Err(Failure::Fault(format!("a jump out of the code, to {:#x}", self.pc)));
            } else {
                self.step().map_err(|stop| match stop {
                    lockstep_codegen::Stop::Illegal => Failure::Unlisted(self.pc),
                    _ => Failure::Fault(format!("{stop:?} at {:#x}", self.pc)),
                })?;
            }
        }
        Err(Failure::Fault(format!("no return within {max_steps} instructions")))
    }

    fn word_len(&self) -> u8 {
        (self.target.word_bits() / 8) as u8
    }

    fn give_return_address(&mut self) {
        let (registers, address) =
            (self.target.registers(), self.word(RETURN_ADDRESS + self.target.platform().code_tag));
        let Some(link) = registers.link else {
            let top = self.word(STACK - u64::from(self.word_len()));
            self.store(&top, &address);
            return self.set_register(registers.stack, top);
        };
        self.set_register(link, address);
    }

    fn take_return_address(&mut self) -> Bits {
        let registers = self.target.registers();
        let Some(link) = registers.link else {
            let top = self.register(registers.stack);
            self.set_register(registers.stack, top.add(&top.number(self.word_len().into())));
            return self.load(&top, self.word_len());
        };
        self.register(link)
    }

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
                Definition::At(place) => starts[place.section].wrapping_add(place.offset + symbol.tag),
                Definition::Common { align } => reserve(symbol.size, align),
                Definition::Elsewhere | Definition::Other => UNDEFINED + 4 * index + self.target.platform().code_tag,
            })
            .collect();
        if end > SLOTS {
            return Err(Failure::Unresolved("more memory".into()));
        }
        for (section, start) in object.sections.iter().zip(starts) {
            self.write(start, &section.bytes);
            for (offset, relocations) in &section.relocations {
                for relocation in relocations {
                    let unknown = Failure::Unresolved(self.target.relocation_name(relocation.ty));
                    self.relocate(&addresses, (section, start), start + offset, relocation).ok_or(unknown)?;
                }
            }
        }
        Ok(addresses)
    }

    fn relocate(&mut self, addresses: &[u64], home: (&Section, u64), place: u64, it: &Relocation) -> Option<()> {
        let (value, at) = (self.value(addresses, home, place, it)?, self.word(place));
        match self.target.fixup(it.ty) {
            Some(Fixup::Hint) => {}
            Some(Fixup::Datum { len }) => self.store(&at, &Bits::new(64, value).resize(8 * u32::from(len))),
            Some(Fixup::Literal { .. }) => self.store(&at, &self.word(value)),
            Some(Fixup::Term { len, is_subtracted }) => {
                let (old, term) = (self.load(&at, len), Bits::new(64, value).resize(8 * u32::from(len)));
                self.store(&at, &if is_subtracted { old.sub(&term) } else { old.add(&term) });
            }
            _ => {
                let mut bytes = self.read(place, MAX_INSTRUCTION_LEN);
                self.target.relocate(it.ty, &mut bytes, place, value)?;
                self.write(place, &bytes);
            }
        }
        Some(())
    }

    /// `home` is the relocation's section, with its address.
    fn value(&mut self, addresses: &[u64], home: (&Section, u64), place: u64, it: &Relocation) -> Option<u64> {
        let address = addresses[it.symbol];
        let (referent, is_relative) = match self.target.fixup(it.ty) {
            Some(
                Fixup::Operand { referent, is_relative, .. }
                | Fixup::Field { referent, is_relative, .. }
                | Fixup::Literal { referent, is_relative },
            ) => (referent, is_relative),
            Some(Fixup::Paired(types)) => {
                let at_label = home.0.relocations.get(&address.wrapping_sub(home.1))?;
                return self.value(addresses, home, address, at_label.iter().find(|it| types.contains(&it.ty))?);
            }
            _ => (Referent::Symbol, false),
        };
        let start = match referent {
            Referent::Symbol | Referent::ThreadOffset => address,
            Referent::OffsetFrom(register) => {
                self.registers[usize::from(register)] = SECTIONS;
                address.wrapping_sub(SECTIONS)
            }
            Referent::Slot | Referent::ThreadSlot => {
                let slot = SLOTS + u64::from(self.word_len()) * it.symbol as u64;
                self.store(&self.word(slot), &self.word(address));
                slot
            }
        };
        Some(start.wrapping_add_signed(it.addend).wrapping_sub(if is_relative { place } else { 0 }))
    }

    fn spoil(&mut self, numbers: impl IntoIterator<Item = u8>) {
        for number in numbers {
            self.registers[usize::from(number)] =
                JUNK.wrapping_mul(u64::from(number) + 1) >> (64 - self.target.word_bits());
        }
    }

    /// Does what the runtime library's function of this name means, and returns.
    fn call_library(&mut self, name: &str) -> Result<(), Failure> {
        let (registers, word_bits) = (self.target.registers(), self.target.word_bits());
        let arguments: Vec<_> = registers.arguments.iter().map(|&number| self.register(number)).collect();
        let ([to, from, len], mut result) = ([0, 1, 2].map(|at| arguments[at].low_u64()), arguments[0].clone());
        match name {
            _ if self.target.platform().thread_function == Some(name) => {
                self.registers[usize::from(registers.results[0])] = self.registers[usize::from(registers.thread)];
                self.pc = self.take_return_address().low_u64() & !self.target.platform().code_tag;
                return Ok(());
            }
            "memcpy" | "memmove" if len <= MAX_LIBRARY_LEN => self.write(to, &self.read(from, len as usize)),
            "memset" if len <= MAX_LIBRARY_LEN => self.write(to, &vec![from as u8; len as usize]),
            _ if let Some(helper) = Helper::named(name).filter(|it| it.width > word_bits && it.divides())
                && self.target.platform().wide_in_memory =>
            {
                let operands = [1, 2].map(|at| self.load(&arguments[at], (helper.width / 8) as u8));
                self.store(&arguments[0], &helper.apply(&operands));
            }
            _ => {
                let helper = Helper::named(&name.replacen(self.target.runtime_prefix(), "__", 1));
                let helper = helper.filter(|helper| helper.width <= 2 * word_bits);
                let (helper, mut words) =
                    (helper.ok_or_else(|| Failure::Unresolved(name.into()))?, arguments.into_iter());
                let mut take =
                    |width: u32| Bits::join(&Vec::from_iter(words.by_ref().take(width.div_ceil(word_bits) as usize)));
                let operands: Vec<_> = helper.operand_widths().into_iter().map(|it| take(it).resize(it)).collect();
                result = helper.apply(&operands);
                result = result.resize_signed(result.width().next_multiple_of(word_bits));
            }
        }
        self.pc = self.take_return_address().low_u64() & !self.target.platform().code_tag;
        self.spoil(registers.temporaries.iter().copied());
        for (low, &number) in (0..result.width()).step_by(word_bits as usize).zip(registers.results) {
            self.set_register(number, result.extract(low, word_bits));
        }
        Ok(())
    }
}
