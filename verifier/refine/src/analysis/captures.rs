//! How much of a pointer is given away, in the terms of the `captures` attribute.

use lockstep_ir::{ConstantKind, Instruction, IntPredicate, Opcode, Operand};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq)]
    pub(super) struct Components: u8 {
        const ADDRESS_IS_NULL = 0b0001;
        const ADDRESS = 0b0011;
        const READ_PROVENANCE = 0b0100;
        const PROVENANCE = 0b1100;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Capture {
    by_result: Components,
    otherwise: Components,
}

impl Capture {
    pub const ALL: Self = Self::uniform(Components::all());

    const fn uniform(components: Components) -> Self {
        Self { by_result: components, otherwise: components }
    }

    /// From the text of the attribute, such as `address_is_null, ret: address, provenance`.
    pub fn stated(text: &str) -> Self {
        let components = |list: &str| {
            let named = list.split(',').map(|name| Components::from_name(&name.trim().to_uppercase()));
            named.flatten().collect::<Components>()
        };
        match text.split_once("ret:") {
            Some((otherwise, by_result)) => Self { by_result: components(by_result), otherwise: components(otherwise) },
            None => Self::uniform(components(text)),
        }
    }

    /// What an instruction that is no event gives away of an operand that is not an address it accesses.
    pub fn by(instruction: &Instruction) -> Self {
        let is_null = |operand: &Operand| matches!(operand, Operand::Constant(it) if it.kind == ConstantKind::Zero);
        match instruction.opcode {
            Opcode::ICmp(IntPredicate::Eq | IntPredicate::Ne) if instruction.operands.iter().any(is_null) => {
                Self::uniform(Components::ADDRESS_IS_NULL)
            }
            Opcode::ICmp(_) => Self::uniform(Components::ADDRESS),
            Opcode::Ret => Self { by_result: Components::all(), otherwise: Components::empty() },
            _ => Self::ALL,
        }
    }

    /// To the caller, who may do anything with the result.
    pub fn of_argument(self) -> Self {
        Self::uniform(self.by_result | self.otherwise)
    }

    /// Whether a pointer computed from another is null tells more of that one than whether it is null.
    pub fn of_base(self) -> Self {
        let widen = |it: Components| if it.intersects(Components::ADDRESS) { it | Components::ADDRESS } else { it };
        Self { by_result: widen(self.by_result), otherwise: widen(self.otherwise) }
    }

    pub fn allows(self, other: Self) -> bool {
        self.otherwise.contains(other.otherwise) && (self.by_result | self.otherwise).contains(other.by_result)
    }
}
