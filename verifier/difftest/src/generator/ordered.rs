//! Volatile and atomic accesses, and fences.

use super::{Builder, Features};
use lockstep_ir::{Access, Flags, Instruction, Opcode, Operand, OtherOp, Piece, Type};

/// An instruction without a model. Each `{}` of the text is the next operand.
pub(super) fn unmodelled(mnemonic: &str, text: &str, ty: &Type, operands: Vec<Operand>) -> Instruction {
    let parts = text.split("{}").enumerate().flat_map(|(position, part)| {
        position
            .checked_sub(1)
            .map(Piece::Operand)
            .into_iter()
            .chain((!part.is_empty()).then(|| Piece::Text(part.into())))
    });
    let other = OtherOp { mnemonic: mnemonic.into(), terminator: mnemonic == "resume", pieces: parts.collect() };
    Instruction::new(Opcode::Other(other.into()), ty.clone(), operands)
}

fn atomic_size(ty: &Type) -> Option<u64> {
    if let Type::Int(width @ (8 | 16 | 32 | 64)) = ty { Some(u64::from(width / 8)) } else { None }
}

impl Builder<'_, '_> {
    /// At times makes an access volatile, or atomic with `ordering` or one that fits loads and stores.
    pub fn order(&mut self, access: &mut Access, ty: &Type, ordering: &str) -> Flags {
        if !self.has(Features::ORDERED) || self.dice.one_in(2) {
            return Flags::empty();
        } else if self.dice.one_in(2) || access.align != atomic_size(ty) {
            return Flags::VOLATILE;
        }
        access.atomic = Some(self.dice.pick(&["unordered", "monotonic", "seq_cst", ordering]).to_string().into());
        Flags::empty()
    }

    pub fn atomic_update(&mut self, ty: &Type) -> Option<Operand> {
        let size = atomic_size(ty)?;
        let (address, align) = self.address(size, true);
        let ordering = self.dice.pick(&["seq_cst", "monotonic", "acquire", "release"]);
        let operands = vec![address, self.value_or_constant(ty)];
        if align < size {
            None
        } else if self.dice.one_in(3) {
            let pair = lockstep_ir::StructType {
                name: None,
                fields: vec![ty.clone(), Type::BOOL],
                packed: false,
                opaque: false,
            };
            let operands = [operands, vec![self.value_or_constant(ty)]].concat();
            let text = format!(" ptr {{}}, {ty} {{}}, {ty} {{}} {ordering} monotonic, align {size}");
            let both = self.emit(unmodelled("cmpxchg", &text, &Type::Struct(pair.into()), operands));
            Some(self.push(Opcode::ExtractValue([0].into()), ty, vec![both]))
        } else {
            let operation = self.dice.pick(&["add", "sub", "and", "or", "xor", "xchg"]);
            let text = format!(" {operation} ptr {{}}, {ty} {{}} {ordering}, align {size}");
            Some(self.emit(unmodelled("atomicrmw", &text, ty, operands)))
        }
    }

    pub fn fence(&mut self) {
        let ordering = self.dice.pick(&[" seq_cst", " acquire", " release"]);
        self.emit(unmodelled("fence", ordering, &Type::Void, Vec::new()));
    }
}
