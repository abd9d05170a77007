//! The relocations of the small code model.

use lockstep_bits::Word;
use lockstep_codegen::{Fixup, Referent};
use object::elf::*;

/// The code model keeps each object this far below 2 GiB, so that an offset of less can be folded.
pub(super) const SLACK: i64 = 1 << 24;

/// What the `operator` of a symbol stands for, by its position here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reference {
    /// The target of a jump or a call.
    Label,
    /// A displacement from `rip`.
    Relative,
    /// These two are the displacement of the memory operand if there is one, and else the immediate.
    Absolute,
    ThreadOffset,
    /// An immediate that is extended with zeros.
    Unsigned,
}

impl Reference {
    pub fn numbered(operator: u8) -> Self {
        [Self::Label, Self::Relative, Self::Absolute, Self::ThreadOffset, Self::Unsigned][usize::from(operator)]
    }

    pub fn ty(self) -> RelocationType {
        match self {
            Self::Label => R_X86_64_PLT32,
            Self::Relative => R_X86_64_PC32,
            Self::Absolute => R_X86_64_32S,
            Self::ThreadOffset => R_X86_64_TPOFF32,
            Self::Unsigned => R_X86_64_32,
        }
    }
}

pub(super) fn fixup(ty: RelocationType) -> Option<Fixup> {
    let field =
        |referent, is_relative, below| Fixup::Field { referent, is_relative, len: 4, slack: [below, SLACK - 1] };
    Some(match ty {
        R_X86_64_NONE => Fixup::Hint,
        R_X86_64_64 => Fixup::Datum { len: 8 },
        R_X86_64_32 => field(Referent::Symbol, false, 0),
        R_X86_64_32S => field(Referent::Symbol, false, 1 << 31),
        R_X86_64_PC32 | R_X86_64_PLT32 => field(Referent::Symbol, true, SLACK),
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => field(Referent::Slot, true, 0),
        R_X86_64_TPOFF32 => field(Referent::ThreadOffset, false, SLACK),
        R_X86_64_GOTTPOFF => field(Referent::ThreadSlot, true, 0),
        _ => return None,
    })
}

/// Whether 32 bits with a sign hold it.
pub(super) fn fits<W: Word>(value: &W) -> W {
    value.resize(32).resize_signed(value.width()).equals(value)
}

pub(super) fn name(ty: RelocationType) -> String {
    macro_rules! names {
        ($($known:ident)*) => { [$(($known, stringify!($known))),*] };
    }
    let names = names!(
        R_X86_64_64 R_X86_64_32 R_X86_64_32S R_X86_64_PC32 R_X86_64_PC64 R_X86_64_PLT32 R_X86_64_GOTPCREL R_X86_64_GOTPCRELX
        R_X86_64_REX_GOTPCRELX R_X86_64_TPOFF32 R_X86_64_GOTTPOFF R_X86_64_TLSGD R_X86_64_TLSLD R_X86_64_DTPOFF32
        R_X86_64_GOTOFF64 R_X86_64_GOTPC32 R_X86_64_GOTPC64
    );
    names
        .iter()
        .find(|(known, _)| *known == ty)
        .map_or_else(|| format!("relocation {}", ty.0), |(_, name)| (*name).into())
}
