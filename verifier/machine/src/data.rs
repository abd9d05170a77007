//! Whether the object defines each variable as the module does: its size, alignment, section and bytes.

use crate::{Program, symbols::Origin};
use lockstep_bits::Bits;
use lockstep_codegen::{
    Fixup,
    relocatable::{Definition, Place, Symbol},
};
use lockstep_ir::{
    Constant, ConstantKind, Global, GlobalId, Variable,
    semantics::{Byte, Domain, FIRST_OBJECT, Fault, Lane, Machine, Semantics, Unsupported},
};
use lockstep_refine::{Counterexample, Difference, Verdict};

/// Gives each global the address zero, so that a pointer's bits are its offset and its provenance is the global.
struct Unlinked {
    pointer_width: u32,
    /// How often an address was asked for.
    addresses: usize,
}

impl Domain for Unlinked {
    type Word = Bits;

    fn constant(&self, bits: Bits) -> Bits {
        bits
    }

    fn choice(&mut self, width: u32) -> Bits {
        Bits::zero(width)
    }

    fn undef(&mut self, width: u32) -> Bits {
        Bits::zero(width)
    }

    fn reread(&mut self, _: &mut [Lane<Bits>]) {}

    fn settle(&mut self, _: &mut [Lane<Bits>]) {}
}

impl Machine for Unlinked {
    const OBJECT_WIDTH: u32 = 32;
    const MAX_INITIALIZER: u64 = 1 << 22;

    fn undefined_if(&mut self, _: Bits, _: Fault) {}

    fn global(&mut self, id: GlobalId) -> Result<Lane<Bits>, Unsupported> {
        self.addresses += 1;
        let object = Bits::new(Self::OBJECT_WIDTH, FIRST_OBJECT + u64::from(id.as_u32()));
        Ok(Lane::pointer(Bits::zero(self.pointer_width), object))
    }
}

fn refuted(summary: String) -> Verdict {
    Verdict::Refuted(Counterexample::summarised(Difference::Memory, summary).into())
}

impl Program<'_> {
    /// A variable that the object leaves to another is taken to be right.
    pub(crate) fn check_variable(&self, id: GlobalId) -> Result<(), Verdict> {
        let global = &self.module.globals[id];
        let (Some(variable), Some(symbol)) = (global.variable(), self.symbols.of(&self.object, id)) else {
            return Ok(());
        };
        let Some(initializer) = variable.initializer.as_ref().filter(|_| symbol.definition != Definition::Elsewhere)
        else {
            return Ok(());
        };
        if variable.thread_local && self.backend().platform().thread_copies.is_some() {
            return Err(Verdict::Unsupported("a thread-local variable on this target".into()));
        }
        let size = self.module.layout.alloc_size(&variable.ty).unwrap_or(0);
        self.check_shape(global, variable, symbol, size)?;
        match symbol.place() {
            Some(place) => self.check_bytes(initializer, place, size),
            None if matches!(initializer.kind, ConstantKind::Zero | ConstantKind::Undef) => Ok(()),
            None if matches!(&initializer.kind, ConstantKind::Bits(bits) if bits.is_zero()) => Ok(()),
            None => Err(Verdict::Unknown("it is a common symbol, but is not seen to start as zero".into())),
        }
    }

    fn check_shape(&self, global: &Global, variable: &Variable, symbol: &Symbol, size: u64) -> Result<(), Verdict> {
        let (room, align, section) = match symbol.definition {
            Definition::Common { align } => (symbol.size, align, None),
            Definition::At(place) => {
                let section = &self.object.sections[place.section];
                let next =
                    self.symbols.within(Place { offset: place.offset + 1, ..place }, size.saturating_sub(1)).next();
                let room = next.map_or(section.len.saturating_sub(place.offset), |(_, distance)| distance + 1);
                let is_shared =
                    self.symbols.at(place).is_some_and(|other| self.module.globals[other].name != global.name);
                if is_shared && size > 0 && !(variable.constant && global.unnamed_addr) {
                    return Err(Verdict::Unknown("it shares its address with another global".into()));
                }
                (room, self.object.alignment(place), Some(section))
            }
            _ => return Err(Verdict::Unknown("the object sets its symbol to a number".into())),
        };
        let wanted = global.align.unwrap_or_else(|| self.module.layout.abi_align(&variable.ty));
        let wanted =
            wanted.max(if global.linkage.is_local() { 1 } else { self.backend().platform().variable_alignment });
        Err(refuted(if room < size {
            format!("it has {size} bytes in the source and {room} in the target")
        } else if align < wanted {
            format!("it is aligned to {wanted} bytes in the source and to {align} in the target")
        } else if section.is_some_and(|it| !it.is_writable) && !variable.constant {
            "it is read-only in the target".into()
        } else if section.is_some_and(|it| it.is_thread_local) != variable.thread_local {
            "it is thread-local on one side only".into()
        } else {
            return Ok(());
        }))
    }

    fn check_bytes(&self, initializer: &Constant, start: Place, size: u64) -> Result<(), Verdict> {
        let section = &self.object.sections[start.section];
        let word_len = u64::from(self.word_bits() / 8);
        let found = |offset: u64| section.bytes.get((start.offset + offset) as usize).copied().unwrap_or(0);
        let mut relocations = self.relocations_over(start, size).peekable();
        let is_blank = section.bytes.is_empty() && relocations.peek().is_none();
        if is_blank && matches!(initializer.kind, ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison) {
            return Ok(());
        }
        let mut machine = Unlinked { pointer_width: self.word_bits(), addresses: 0 };
        let bytes = Semantics { module: self.module, machine: &mut machine }.initializer(initializer)?;
        let global_in = |byte: &Option<Byte<Bits>>| byte.as_ref()?.object.low_u64().checked_sub(FIRST_OBJECT);
        if bytes.iter().filter_map(global_in).count() != machine.addresses * word_len as usize {
            return Err(Verdict::Unsupported("an initialiser that computes with an address".into()));
        }
        let mut offset = 0;
        while offset < size {
            let (byte, patch) = (&bytes[offset as usize], relocations.next_if(|(at, _)| *at <= start.offset + offset));
            match (byte, global_in(byte), patch) {
                (None, _, None) => {}
                (Some(byte), None, None) if byte.poison.is_one() || byte.bits().low_u64() == found(offset).into() => {}
                (Some(byte), None, None) => {
                    let (old, new) = (byte.bits().low_u64(), found(offset));
                    return Err(refuted(format!(
                        "byte {offset} is {old:#04x} in the source and {new:#04x} in the target"
                    )));
                }
                (_, Some(global), Some((at, relocation))) if at == start.offset + offset => {
                    let word: Vec<_> =
                        bytes[offset as usize..][..word_len as usize].iter().flatten().cloned().collect();
                    let addend = Byte::join(&word, self.module.layout.is_big_endian()).to_signed().try_into().ok();
                    let is_whole = self.target.fixup(relocation.ty) == Some(Fixup::Datum { len: word_len as u8 });
                    let pointed = self.resolve(&relocation).ok().filter(|_| is_whole).map(|it| self.as_global(it));
                    let origin = Origin::Global(GlobalId::from_u32(global as u32));
                    if pointed.is_none() || pointed != addend.map(|addend| self.as_global((origin, addend))) {
                        return Err(Verdict::Unknown(format!(
                            "the address at byte {offset} is not seen to be the source's"
                        )));
                    }
                    offset += word_len - 1;
                }
                _ => return Err(Verdict::Unknown(format!("only one side has an address at byte {offset}"))),
            }
            offset += 1;
        }
        relocations.next().map_or(Ok(()), |_| Err(Verdict::Unknown("two of its relocations overlap".into())))
    }
}
