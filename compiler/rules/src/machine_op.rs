//! A target's instructions, and the parts of them, as rules see them.

const MAX_OPERANDS: usize = 6;

/// Its meaning is its target's to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MachineOp {
    pub mnemonic: &'static str,
    /// The target's own number for it.
    pub row: u16,
    pub gives: Gives,
    pub accesses_memory: bool,
    /// Rules of lowering go on rewriting it while its operands are not yet selected. It is poison if one of them is.
    pub is_open: bool,
    arity: u8,
    takes: [Takes; MAX_OPERANDS],
}

/// In a proof each of these is a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gives {
    Register,
    /// The condition flags, packed as the target likes. They are computed anew just before each reader.
    Flags,
    /// One if some flags pass a test, and zero if not. It is a part of its user, and no instruction.
    Condition,
    /// The address of an access. It too is a part of its user.
    Address,
    /// A part of the address of a symbol, for an immediate.
    Relocation,
    /// One if it is taken, and zero if not. Its label is no operand.
    Branch,
    /// It is a store.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Takes {
    Register,
    /// The number 0 needs no register of its own here.
    RegisterOrZero,
    /// A constant or a relocation.
    Immediate,
    Flags,
    Condition,
    Address,
    /// The base of a segment, or the number 0 for none.
    Segment,
}

impl MachineOp {
    /// At most one operand may be flags or a condition.
    pub const fn new(mnemonic: &'static str, row: u16, gives: Gives, operands: &[Takes]) -> Self {
        let mut takes = [Takes::Register; MAX_OPERANDS];
        takes.split_at_mut(operands.len()).0.copy_from_slice(operands);
        let accesses_memory = matches!(gives, Gives::Nothing);
        Self { mnemonic, row, gives, accesses_memory, is_open: false, arity: operands.len() as u8, takes }
    }

    pub const fn loading(self) -> Self {
        Self { accesses_memory: true, ..self }
    }

    pub const fn open(self) -> Self {
        Self { is_open: true, ..self }
    }

    /// Without its result.
    pub fn takes(&self) -> &[Takes] {
        &self.takes[..self.arity.into()]
    }
}

impl Takes {
    /// Whether an operand that gives this may stand here. A constant may also stand for a register.
    pub fn accepts(self, gives: Gives) -> bool {
        gives
            == match self {
                Self::Register | Self::RegisterOrZero => Gives::Register,
                Self::Immediate => Gives::Relocation,
                Self::Flags => Gives::Flags,
                Self::Condition => Gives::Condition,
                Self::Address => Gives::Address,
                Self::Segment => return false,
            }
    }
}
