//! The shape of constants.

use super::operation::{Input, check_flags, check_type};
use super::{Checked, Verifier, require};
use crate::{Constant, ConstantKind, Type};
use smallvec::SmallVec;

impl Verifier<'_> {
    pub(super) fn constant(&mut self, Constant { ty, kind }: &Constant) -> Checked {
        let check_count = |count: usize| match ty.member_count() {
            _ if matches!(ty.vector_shape(), Some((_, true))) => Err(format!("the lanes of `{ty}` cannot be listed")),
            Some(expected) if expected == count as u64 => Ok(()),
            Some(expected) => Err(format!("a constant of type `{ty}` needs {expected} members, but has {count}")),
            None => Err(format!("`{ty}` has no members")),
        };
        let member = |index: usize| ty.member(index as u64).unwrap_or(&Type::Void);
        match kind {
            ConstantKind::Bits(bits) => {
                require!(
                    ty.number_width() == Some(bits.width()),
                    "a constant of {} bits has type `{ty}`",
                    bits.width()
                );
            }
            ConstantKind::Global(id) => {
                let global = self.module.globals.get(*id).ok_or("this refers to a global of another module")?;
                check_type("a global", ty, &Type::Ptr(global.address_space))?;
            }
            ConstantKind::Aggregate(members) => {
                check_count(members.len())?;
                for (index, constant) in members.iter().enumerate() {
                    check_type("a member of this constant", &constant.ty, member(index))?;
                    self.constant(constant)?;
                }
            }
            ConstantKind::Splat(lane) => {
                require!(ty.vector_shape().is_some(), "a `splat` must be a vector, not `{ty}`");
                check_type("the lane of this `splat`", &lane.ty, ty.scalar())?;
                self.constant(lane)?;
            }
            ConstantKind::Bytes(bytes) => {
                require!(
                    matches!(ty, Type::Array(_)) && *member(0) == Type::Int(8),
                    "a string cannot have type `{ty}`"
                );
                check_count(bytes.len())?;
            }
            ConstantKind::Expr(expr) => {
                expr.operands.iter().try_for_each(|operand| self.constant(operand))?;
                let inputs = expr.operands.iter().map(|operand| Input { ty: &operand.ty, constant: Some(operand) });
                self.operation(&expr.opcode, &inputs.collect::<SmallVec<[_; 4]>>(), ty)?;
                check_flags(&expr.opcode, expr.flags, ty)?;
            }
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison | ConstantKind::Other(_) => {}
        }
        Ok(())
    }
}
