//! The values of constants, and the bytes of initialisers.

use super::{Byte, Lane, Lanes, Machine, Semantics, Unsupported, bytes::Padding, lanes::lane_count, leaf_types};
use crate::{Constant, ConstantKind, GlobalId, GlobalKind, Type};
use lockstep_bits::Bits;
use smallvec::smallvec;

/// Well-formed aliases have no cycles, but the reader need not have seen to that.
const MAX_ALIAS_DEPTH: usize = 64;

impl<M: Machine> Semantics<'_, M> {
    pub fn constant(&mut self, constant: &Constant) -> Result<Lanes<M::Word>, Unsupported> {
        self.constant_at_depth(constant, 0)
    }

    fn constant_at_depth(&mut self, constant: &Constant, aliases: usize) -> Result<Lanes<M::Word>, Unsupported> {
        let count = lane_count(&constant.ty)?;
        Ok(match &constant.kind {
            ConstantKind::Bits(bits) => smallvec![Lane::plain(self.machine.constant(bits.clone())); count],
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {
                leaf_types(&constant.ty)?.into_iter().map(|ty| self.uniform(ty, &constant.kind)).collect()
            }
            ConstantKind::Global(id) => self.global(*id, aliases)?,
            ConstantKind::Aggregate(members) => {
                let members = members.iter().map(|member| self.constant_at_depth(member, aliases));
                members.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect()
            }
            ConstantKind::Splat(element) => {
                let elements = (0..count).map(|_| self.constant_at_depth(element, aliases));
                elements.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect()
            }
            ConstantKind::Bytes(bytes) => bytes.iter().map(|&byte| Lane::plain(self.word(8, byte.into()))).collect(),
            ConstantKind::Expr(expr) if expr.in_range.is_some() && !self.machine.may_ignore_promises() => {
                return Err(Unsupported::new("inrange"));
            }
            ConstantKind::Expr(expr) => {
                let operands = expr.operands.iter().map(|operand| self.constant_at_depth(operand, aliases));
                let operands = operands.collect::<Result<Vec<_>, _>>()?;
                let types: Vec<_> = expr.operands.iter().map(|operand| &operand.ty).collect();
                self.compute(&expr.opcode, expr.flags, &constant.ty, &types, &operands)?
            }
            ConstantKind::Other(text) => return Err(Unsupported(format!("constant {text}"))),
        })
    }

    fn uniform(&mut self, scalar: &Type, kind: &ConstantKind) -> Lane<M::Word> {
        let width = self.module.layout.lane_width(scalar);
        Lane {
            bits: if *kind == ConstantKind::Undef { self.machine.undef(width) } else { self.word(width, 0) },
            poison: self.truth(*kind == ConstantKind::Poison),
            object: matches!(scalar, Type::Ptr(_)).then(|| self.word(M::OBJECT_WIDTH, 0)),
        }
    }

    fn global(&mut self, id: GlobalId, aliases: usize) -> Result<Lanes<M::Word>, Unsupported> {
        let global = &self.module.globals[id];
        match &global.kind {
            GlobalKind::Variable(_) | GlobalKind::Function(_) => Ok(smallvec![self.machine.global(id)?]),
            GlobalKind::Alias { aliasee, .. } if !global.linkage.is_interposable() && aliases < MAX_ALIAS_DEPTH => {
                self.constant_at_depth(aliasee, aliases + 1)
            }
            GlobalKind::Alias { .. } => Err(Unsupported(format!("alias @{}, which linking may replace", global.name))),
            GlobalKind::IFunc { .. } => Err(Unsupported(format!("ifunc @{}", global.name))),
        }
    }

    /// The memory of a global with this initialiser. `None` stands for an undef byte; padding is zero, as emitted.
    pub fn initializer(&mut self, constant: &Constant) -> Result<Vec<Option<Byte<M::Word>>>, Unsupported> {
        let size = self.alloc_size(&constant.ty)?;
        if size > M::MAX_INITIALIZER {
            return Err(Unsupported(format!("initialiser of more than {} bytes", M::MAX_INITIALIZER)));
        }
        let mut memory = vec![Some(self.plain_byte(0)); size as usize];
        self.place(constant, &mut memory)?;
        Ok(memory)
    }

    fn plain_byte(&self, value: u8) -> Byte<M::Word> {
        Byte::new(self.machine.constant(Bits::new(8, value.into())), self.truth(false), self.word(M::OBJECT_WIDTH, 0))
    }

    fn place(&mut self, constant: &Constant, memory: &mut [Option<Byte<M::Word>>]) -> Result<(), Unsupported> {
        let size = self.store_size(&constant.ty)? as usize;
        match &constant.kind {
            ConstantKind::Zero => {}
            ConstantKind::Undef => memory[..size].fill(None),
            ConstantKind::Poison => {
                let mut poison = self.plain_byte(0);
                poison.poison = self.truth(true);
                memory[..size].fill(Some(poison));
            }
            ConstantKind::Bytes(bytes) => {
                memory.iter_mut().zip(bytes.iter()).for_each(|(slot, &byte)| *slot = Some(self.plain_byte(byte)));
            }
            ConstantKind::Aggregate(members) if super::bytes::packed_as(&constant.ty).is_none() => {
                for (index, member) in members.iter().enumerate() {
                    let offset = self.member_offset(&constant.ty, index as u64)? as usize;
                    self.place(member, &mut memory[offset..])?;
                }
            }
            _ => {
                let lanes = self.constant(constant)?;
                let bytes = self.encode(&constant.ty, &lanes, Padding::Zero)?;
                memory.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = Some(byte));
            }
        }
        Ok(())
    }
}
