//! The shape of the metadata that has a meaning.

use super::{Checked, Verifier, check_align, require};
use crate::{Attachment, CastOp, Constant, ConstantKind, Instruction, Metadata, Opcode, Type};
use lockstep_bits::Bits;

impl Verifier<'_> {
    pub(super) fn attachment(&self, Attachment { kind, node }: &Attachment, instruction: &Instruction) -> Checked {
        let Instruction { opcode, ty, .. } = instruction;
        let is_load = matches!(opcode, Opcode::Load(_));
        let gives_pointer = matches!(ty, Type::Ptr(_));
        let (applies, item_type) = match &**kind {
            "range" => {
                let is_call = matches!(opcode, Opcode::Call(_) | Opcode::Invoke(_));
                ((is_load || is_call) && matches!(ty.scalar(), Type::Int(_)), ty.scalar())
            }
            "nonnull" | "align" => (is_load && gives_pointer, &Type::Int(64)),
            "dereferenceable" | "dereferenceable_or_null" => {
                ((is_load || *opcode == Opcode::Cast(CastOp::IntToPtr)) && gives_pointer, &Type::Int(64))
            }
            _ => return Ok(()),
        };
        require!(applies, "`!{kind}` does not apply to `{}` of type `{ty}`", opcode.mnemonic());
        match (&**kind, self.integers(node, item_type).as_deref()) {
            ("range", Some(bounds)) if !bounds.is_empty() && bounds.len() % 2 == 0 => {
                require!(bounds.chunks(2).all(|pair| pair[0] != pair[1]), "the bounds of a `!range` must differ");
                Ok(())
            }
            ("range", _) => Err(format!("`!range` takes pairs of `{item_type}` constants")),
            ("nonnull", Some([])) => Ok(()),
            ("nonnull", _) => Err("`!nonnull` takes an empty node".into()),
            ("align", Some([align])) => check_align(align.to_u64()),
            (_, Some([_])) => Ok(()),
            _ => Err(format!("`!{kind}` takes one `{item_type}` constant")),
        }
    }

    /// The items of a tuple, if all are numbers of this type.
    fn integers<'a>(&'a self, node: &'a Metadata, expected: &Type) -> Option<Vec<&'a Bits>> {
        let Metadata::Tuple { items, .. } = self.module.resolve(node) else { return None };
        let number = |item: &'a Metadata| match item {
            Metadata::Constant(Constant { ty, kind: ConstantKind::Bits(bits) }) if ty == expected => Some(bits),
            _ => None,
        };
        items.iter().map(number).collect()
    }
}
