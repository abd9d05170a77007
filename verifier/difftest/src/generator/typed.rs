//! Accesses with `!tbaa` that tell the truth: each goes through a parameter that is used with one type only.

use super::{
    Builder,
    constants::number,
    memory::{OFFSET, POINTER},
};
use lockstep_bits::Bits;
use lockstep_ir::{Access, Attachment, Attributes, ConstantKind, Instruction, Metadata, Opcode, Operand, Type};

impl Builder<'_, '_> {
    /// Two loads of one place with a store between them, which is what the types may allow to be merged.
    pub fn typed_accesses(&mut self, ty: &Type) -> Option<Operand> {
        let Type::Int(8 | 16 | 32 | 64) = ty else { return None };
        let (read, written) = (self.typed_place(ty), self.typed_place(ty));
        let first = self.typed_access(&read, ty, None);
        let value = if self.dice.one_in(2) { first.clone() } else { self.value_or_constant(ty) };
        self.typed_access(&written, ty, Some(value));
        self.unused.push(first);
        Some(self.typed_access(&read, ty, None))
    }

    /// An address and the name of its type. Two source types may have one size, as `int` and `float` do.
    fn typed_place(&mut self, ty: &Type) -> (Operand, String) {
        let name = format!("{ty}.{}", self.dice.below(2));
        let known = self.typed.iter().find(|(_, known)| *known == name).filter(|_| !self.dice.one_in(3)).cloned();
        let base = known.map(|(base, _)| base).unwrap_or_else(|| {
            let base = self.parameter_with(&POINTER, Attributes::default());
            self.typed.push((base.clone(), name.clone()));
            base
        });
        match self.dice.one_in(3) {
            true => (self.push(Opcode::GetElementPtr(ty.clone()), &POINTER, vec![base, number(&OFFSET, 1)]), name),
            false => (base, name),
        }
    }

    fn typed_access(&mut self, (address, name): &(Operand, String), ty: &Type, stored: Option<Operand>) -> Operand {
        let tuple = |items: &[Metadata]| Metadata::Tuple { distinct: false, items: items.into() };
        let zero = Metadata::Constant(ConstantKind::Bits(Bits::zero(64)).of(&OFFSET));
        let scalar =
            tuple(&[Metadata::String(name.as_str().into()), tuple(&[Metadata::String("types".into())]), zero.clone()]);
        let tag = Attachment { kind: "tbaa".into(), node: tuple(&[scalar.clone(), scalar, zero]) };
        let access = Access { align: Some(1), atomic: None };
        let instruction = match stored {
            Some(value) => Instruction::new(Opcode::Store(access), Type::Void, vec![value, address.clone()]),
            None => Instruction::new(Opcode::Load(access), ty.clone(), vec![address.clone()]),
        };
        self.emit(Instruction { metadata: [tag].into(), ..instruction })
    }
}
