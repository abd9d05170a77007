//! The meaning of each instruction, written once for any [`Machine`].
//!
//! On concrete words this is the interpreter; on terms it is the SMT encoding. A driver walks the blocks and
//! calls [`Activation`] for what happens in them. The meaning is that of LLVM 22's Language Reference.
//!
//! A value that depends on `undef` stands for a set. Its word holds choices that [`Domain::reread`] makes afresh at
//! each use. The number of choices that an instruction asks for never depends on its operands' values, so that two
//! drivers can give the same choice the same name.

mod activation;
mod attributes;
mod bulk;
mod bytes;
mod call;
mod cast;
mod constant;
mod constrained;
mod denormal;
mod effect;
mod fixed_point;
mod float;
mod float_environment;
mod float_intrinsic;
mod folder;
mod instruction;
mod integer;
mod intrinsic;
mod lanes;
mod long_double;
mod machine;
mod memory;
mod opaque;
mod pointer;
mod vector;
mod vector_intrinsic;
mod x86;

pub use activation::{Activation, Flow, Plan};
pub use attributes::{PROMISES, is_modelled_value_attribute};
pub use bytes::{Byte, FIRST_OBJECT};
pub use call::{CallSite, called_global};
pub use constrained::UNOBSERVED_EXCEPTIONS;
pub use denormal::Denormals;
pub use float_environment::float_environment;
pub use folder::{Folder, constant_step};
pub use intrinsic::intrinsic_name;
pub use lanes::{Lane, Lanes, MAX_LANES, MAX_WIDTH, leaf_types};
pub use machine::{Access, Bulk, Domain, Extent, Fault, Machine, Place, Purpose, Unsupported};

use crate::Module;
use lockstep_bits::{Bits, Word};

/// The rules of the language, applied to one machine.
pub struct Semantics<'a, M> {
    pub module: &'a Module,
    pub machine: &'a mut M,
}

impl<M: Machine> Semantics<'_, M> {
    fn word(&self, width: u32, value: u64) -> M::Word {
        self.machine.constant(Bits::new(width, value))
    }

    fn truth(&self, value: bool) -> M::Word {
        self.word(1, value.into())
    }

    fn any(&self, conditions: impl IntoIterator<Item = M::Word>) -> M::Word {
        self.truth(false).or_any(conditions)
    }

    /// Undefined behaviour unless the value is neither poison nor undef. Afterwards it is a single value.
    pub fn require_well_defined(&mut self, lanes: &mut [Lane<M::Word>], fault: Fault) {
        self.require_well_defined_if(&self.truth(true), lanes, fault);
    }

    pub fn require_well_defined_if(&mut self, matters: &M::Word, lanes: &mut [Lane<M::Word>], fault: Fault) {
        let value: Lanes<_> = (&*lanes).into();
        match fault {
            Fault::IllDefinedAddress | Fault::Branch | Fault::BadCallee => self.machine.settle_decision(lanes),
            _ => self.machine.settle(lanes),
        }
        let varies = self.machine.varies(&value, lanes);
        let poison = self.any(lanes.iter().map(|lane| lane.poison.clone()));
        self.machine.undefined_if(matters.and(&poison.or(&varies)), fault);
        for lane in lanes {
            lane.poison = self.truth(false);
        }
    }
}
