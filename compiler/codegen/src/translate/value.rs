//! Types, constants and the instructions without effects.

use super::{Leaves, Translator};
use crate::{
    Fallible,
    dag::{Extension, Kind, Operands, as_number, constant, number},
    rule_sets::{MAX_STORAGE_WIDTH, MAX_WIDTH},
};
use lockstep_bits::Bits;
use lockstep_ir::{
    BinaryOp::{self, *},
    CastOp, Constant, ConstantKind, Flags, GlobalId, IntPredicate, Opcode, Operand, Type,
};
use lockstep_rules::{Head, NodeOp};
use smallvec::{SmallVec, smallvec};

/// The most parts of an aggregate that is held in registers.
const MAX_PARTS: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub width: u32,
    /// In bytes, from the start of its aggregate.
    pub offset: u64,
}

impl Translator<'_> {
    pub(super) fn scalars(&self, ty: &Type) -> Fallible<SmallVec<[Scalar; 1]>> {
        let (mut scalars, mut pending, mut parts): (_, SmallVec<[_; 1]>, _) = (SmallVec::new(), smallvec![(ty, 0)], 0);
        while let Some((ty, offset)) = pending.pop() {
            match ty {
                Type::Void => {}
                &Type::Int(width @ ..=MAX_STORAGE_WIDTH) => scalars.push(Scalar { width, offset }),
                &Type::Ptr(space) if self.is_flat_or_segment(space) => {
                    scalars.push(Scalar { width: self.word_bits, offset })
                }
                Type::Array(_) | Type::Struct(_) => {
                    let count = ty.member_count().unwrap_or_default();
                    parts = count.saturating_add(parts);
                    if parts > MAX_PARTS as u64 {
                        return Err(format!("an aggregate value of more than {MAX_PARTS} parts"));
                    }
                    for index in (0..count).rev() {
                        let (member, start) = crate::data::member(&self.context.module.layout, ty, index as i64)?;
                        pending.push((member, offset.wrapping_add(start)));
                    }
                }
                Type::Vector(_) => return Err(format!("the vector type `{ty}`")),
                _ if ty.is_floating_point() => return Err(format!("the floating-point type `{ty}`")),
                _ => return Err(format!("the type `{ty}`")),
            }
        }
        Ok(scalars)
    }

    pub(super) fn leaves(&mut self, operand: &Operand) -> Fallible<Leaves> {
        match operand {
            Operand::Local(value) => Ok(self.values[*value].clone()),
            Operand::Constant(constant) => self.constant(constant),
            Operand::Metadata(_) => Err("a metadata operand".into()),
            Operand::InlineAsm(_) => Err("inline assembly".into()),
        }
    }

    pub(super) fn scalar(&mut self, operand: &Operand) -> Fallible<Operand> {
        self.leaves(operand)?.into_inner().map(|[only]| only).map_err(|_| "an intrinsic of this type".into())
    }

    fn constant(&mut self, value: &Constant) -> Fallible<Leaves> {
        let scalars = self.scalars(&value.ty)?;
        Ok(match &value.kind {
            ConstantKind::Bits(bits) => smallvec![constant(bits.clone())],
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {
                scalars.iter().map(|scalar| number(scalar.width, 0)).collect()
            }
            ConstantKind::Global(id) => smallvec![self.address_of(*id)?],
            ConstantKind::Aggregate(members) => members
                .iter()
                .map(|member| self.constant(member))
                .collect::<Fallible<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
            ConstantKind::Bytes(bytes) => bytes.iter().map(|&byte| number(8, byte.into())).collect(),
            ConstantKind::Expr(expr) => {
                let operands: Vec<_> = expr.operands.iter().cloned().map(Operand::from).collect();
                self.operation(&expr.opcode, expr.flags, &value.ty, &operands)?
            }
            ConstantKind::Splat(_) | ConstantKind::Other(_) => return Err("this kind of constant".into()),
        })
    }

    fn address_of(&mut self, id: GlobalId) -> Fallible<Operand> {
        let address = self.symbol(self.context.symbols.node(self.context.module, id)?);
        if self.context.module.globals[id].details.thread_local.is_none() {
            return Ok(address);
        }
        let thread = match self.context.backend.platform().thread_function {
            Some(name) => self.call_named(name, &[], &Type::Ptr(0))?.remove(0),
            None => self.thread_pointer(),
        };
        if self.context.backend.platform().thread_copies.is_none() {
            return Ok(self.binary(Add, &thread, &address));
        }
        let module = self.context.module;
        let variable = module.globals[id].variable().ok_or("a thread-local alias")?;
        let offset = self.with_number(Mul, &thread, crate::data::size_of(&module.layout, &variable.ty)? as i64);
        Ok(self.binary(Add, &address, &offset))
    }

    pub(super) fn symbol(&mut self, global: Kind) -> Operand {
        let operands = [self.dag.word(global, []).into(), number(self.word_bits, 0)];
        self.dag.word(Kind::node(NodeOp::Symbol), operands).into()
    }

    pub(super) fn operation(
        &mut self,
        opcode: &Opcode,
        flags: Flags,
        ty: &Type,
        operands: &[Operand],
    ) -> Fallible<Leaves> {
        let mut values = operands.iter().map(|operand| self.leaves(operand)).collect::<Fallible<SmallVec<[_; 3]>>>()?;
        let width = self.scalars(ty)?.first().map_or(0, |scalar| scalar.width);
        Ok(match opcode {
            Opcode::Binary(op @ (UDiv | SDiv | URem | SRem)) if width > MAX_WIDTH => {
                return Err(format!("`{}` of i{width}", op.keyword()));
            }
            Opcode::Binary(Shl | LShr | AShr) if width > MAX_WIDTH && as_number(&values[1][0]).is_none() => {
                return Err(format!("a shift of i{width} by a variable"));
            }
            &Opcode::Binary(op @ (UDiv | SDiv | URem | SRem)) if self.needs_wide_division(width) => {
                smallvec![self.wide_division(op, &values[0][0], &values[1][0])?]
            }
            Opcode::Binary(_) | Opcode::ICmp(_) | Opcode::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => {
                let operands: Operands = values.into_iter().flatten().collect();
                smallvec![self.dag.compute(Head::of_opcode(opcode).expect("it has rules"), width, flags, &operands)]
            }
            Opcode::Cast(_) => smallvec![self.resize(&values[0][0], width, Extension::Zero(0))],
            Opcode::Select => values[1].iter().zip(&values[2]).map(|(a, b)| self.select(&values[0][0], a, b)).collect(),
            Opcode::Freeze => {
                values[0].iter().map(|leaf| self.pure(Head::Freeze, self.dag.width(leaf), &[leaf])).collect()
            }
            Opcode::ExtractValue(path) => values[0][self.leaves_at(self.body.type_of(&operands[0]), path)?].into(),
            Opcode::InsertValue(path) => {
                let (member, range) = (values.remove(1), self.leaves_at(ty, path)?);
                values[0][range].clone_from_slice(&member);
                values.remove(0)
            }
            Opcode::GetElementPtr(element) => smallvec![self.element_address(element, &values)?],
            _ => return Err(format!("`{}`", opcode.mnemonic())),
        })
    }

    fn leaves_at(&self, mut ty: &Type, path: &[u32]) -> Fallible<std::ops::Range<usize>> {
        let mut start = 0;
        for &index in path {
            let member = |index: u32| ty.member(index.into()).expect("the verifier checked the path");
            start += (0..index)
                .map(|earlier| self.scalars(member(earlier)).map(|all| all.len()))
                .sum::<Fallible<usize>>()?;
            ty = member(index);
        }
        Ok(start..start + self.scalars(ty)?.len())
    }

    /// The constant part is added last, where an access can take it.
    fn element_address(&mut self, mut ty: &Type, values: &[Leaves]) -> Fallible<Operand> {
        let (layout, mut address, mut offset) = (&self.context.module.layout, values[0][0].clone(), 0u64);
        for (position, index) in values[1..].iter().enumerate() {
            let index = self.resize(&index[0], self.word_bits, Extension::Sign(0));
            let known = as_number(&index).map(Bits::low_u64);
            let (member, step) = match position {
                0 => (ty, crate::data::size_of(layout, ty)?.wrapping_mul(known.unwrap_or(1))),
                _ => crate::data::member(layout, ty, known.unwrap_or(1) as i64)?,
            };
            ty = member;
            if known.is_some() {
                offset = offset.wrapping_add(step);
            } else {
                let scaled = if step == 1 { index } else { self.with_number(Mul, &index, step as i64) };
                address = self.binary(Add, &address, &scaled);
            }
        }
        Ok(self.offset(&address, offset as i64))
    }

    pub(super) fn pure(&mut self, head: Head, width: u32, operands: &[&Operand]) -> Operand {
        self.dag.compute(head, width, Flags::empty(), &operands.iter().copied().cloned().collect::<Operands>())
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: &Operand, b: &Operand) -> Operand {
        self.pure(Head::Binary(op), self.dag.width(a), &[a, b])
    }

    pub(super) fn with_number(&mut self, op: BinaryOp, a: &Operand, b: i64) -> Operand {
        self.binary(op, a, &number(self.dag.width(a), b))
    }

    pub(super) fn offset(&mut self, address: &Operand, offset: i64) -> Operand {
        if offset == 0 { address.clone() } else { self.with_number(Add, address, offset) }
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, a: &Operand, b: &Operand) -> Operand {
        self.pure(Head::ICmp(predicate), 1, &[a, b])
    }

    pub(super) fn select(&mut self, condition: &Operand, a: &Operand, b: &Operand) -> Operand {
        self.pure(Head::Select, self.dag.width(a), &[condition, a, b])
    }

    /// Truncates, or extends in this way.
    pub(super) fn resize(&mut self, value: &Operand, width: u32, how: Extension) -> Operand {
        let head = match how {
            _ if width == self.dag.width(value) => return value.clone(),
            _ if width < self.dag.width(value) => Head::Cast(CastOp::Trunc),
            Extension::Any => Head::Node(NodeOp::AnyExtend),
            Extension::Zero(_) => Head::Cast(CastOp::ZExt),
            Extension::Sign(_) => Head::Cast(CastOp::SExt),
        };
        self.pure(head, width, &[value])
    }

    pub(super) fn word_count(&self, width: u32) -> usize {
        (self.dag.promoted(width) / self.word_bits) as usize
    }

    /// The registers of a scalar, the least significant first.
    pub(super) fn split(&mut self, value: &Operand, how: Extension) -> Operands {
        let width = self.dag.promoted(self.dag.width(value));
        let value = self.resize(value, width, how);
        if width == self.word_bits {
            return smallvec![value];
        }
        let halves =
            [Head::Cast(CastOp::Trunc), Head::Node(NodeOp::High)].map(|half| self.pure(half, width / 2, &[&value]));
        halves.iter().flat_map(|half| self.split(half, how)).collect()
    }

    /// The inverse of [`Translator::split`].
    pub(super) fn join(&mut self, words: &[Operand], width: u32) -> Operand {
        let whole = match (words, words.len() as u32 * self.word_bits) {
            ([only], _) => only.clone(),
            (_, full) => {
                let (low, high) = words.split_at(words.len() / 2);
                let [low, high] = [low, high].map(|half| self.join(half, full / 2));
                self.pure(Head::Node(NodeOp::Pair), full, &[&low, &high])
            }
        };
        self.resize(&whole, width, Extension::Any)
    }
}
