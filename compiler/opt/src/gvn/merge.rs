//! When one instruction can stand for another, and what it must give up to do so.

use lockstep_ir::{Attributes, Call, Flags, Instruction, Opcode};
use std::sync::Arc;

/// The attributes that only add poison or undefined behaviour. Any other may change how a value is passed.
const PROMISES: [&str; 7] =
    ["noundef", "range", "nonnull", "align", "nofpclass", "dereferenceable", "dereferenceable_or_null"];

/// Whether they differ at most in what [`weaken`] can drop.
pub fn computes_same(first: &Instruction, second: &Instruction) -> bool {
    let same_operation = || match (&first.opcode, &second.opcode) {
        (Opcode::Call(first), Opcode::Call(second)) => without_promises(first) == without_promises(second),
        (first, second) => first == second,
    };
    (&first.ty, &first.operands, &first.blocks) == (&second.ty, &second.operands, &second.blocks) && same_operation()
}

fn value_attributes(call: &mut Call) -> impl Iterator<Item = &mut Attributes> {
    [&mut call.result_attributes].into_iter().chain(&mut call.argument_attributes)
}

fn without_promises(call: &Call) -> Call {
    let mut call = call.clone();
    for attributes in value_attributes(&mut call) {
        *attributes = PROMISES.iter().fold(attributes.clone(), |rest, name| rest.without(name));
    }
    call
}

/// Leaves `leader` only the flags, metadata and attributes that `other` has too.
pub fn weaken(leader: &mut Instruction, other: &Instruction) {
    let implied = |flags: Flags| if flags.contains(Flags::INBOUNDS) { flags | Flags::NUSW } else { flags };
    if leader.flags != other.flags {
        leader.flags = implied(leader.flags) & implied(other.flags);
        if leader.flags.contains(Flags::INBOUNDS) {
            leader.flags.remove(Flags::NUSW);
        }
    }
    let shared = leader.metadata.iter().filter(|it| &*it.kind == "dbg" || other.metadata.contains(it));
    leader.metadata = shared.cloned().collect();
    if let (Opcode::Call(call), Opcode::Call(other)) = (&mut leader.opcode, &other.opcode) {
        let others = [&other.result_attributes].into_iter().chain(&other.argument_attributes);
        for (own, other) in value_attributes(Arc::make_mut(call)).zip(others) {
            *own = Attributes(own.iter().filter(|attribute| other.0.contains(attribute)).cloned().collect());
        }
    }
}
