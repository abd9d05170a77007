//! Volatile accesses. Machine code does not mark them, so they are known by their place in a global.

use crate::{Fallible, offsets::constant_offset};
use lockstep_ir::{Body, Constant, ConstantKind, Flags, GlobalId, Module, Opcode, Operand, Type};
use std::collections::BTreeMap;

/// The type that is accessed at each offset of a global, in whole bytes.
pub(crate) type VolatilePlaces = BTreeMap<(GlobalId, i64), Type>;

pub(crate) fn volatile_places(module: &Module, body: &Body) -> Fallible<VolatilePlaces> {
    let mut places = VolatilePlaces::new();
    for (_, access) in body.instructions().filter(|(_, instruction)| instruction.flags.contains(Flags::VOLATILE)) {
        let (ty, address) = match (&access.opcode, &access.operands[..]) {
            (Opcode::Store(_), [value, address]) => (body.type_of(value), address),
            (_, operands) => (&access.ty, &operands[0]),
        };
        let ty = if let Type::Int(width) = ty { Type::Int(width.next_multiple_of(8)) } else { ty.clone() };
        let fits = matches!(ty, Type::Int(_) | Type::Ptr(_))
            && module.layout.lane_width(&ty) <= module.layout.pointer_width(0);
        match constant_offset(module, body, address).map(|found| (found.root, found.offset)) {
            Some((Operand::Constant(Constant { kind: ConstantKind::Global(id), .. }), offset))
                if fits && *places.entry((id, offset)).or_insert_with(|| ty.clone()) == ty => {}
            _ => return Err("a volatile access in machine code, other than of one word at a fixed place".into()),
        }
    }
    Ok(places)
}
