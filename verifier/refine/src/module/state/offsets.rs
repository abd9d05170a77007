//! Which bytes of a variable an access may touch.

use super::usage::{carried, is_zero};
use crate::module::edits::body;
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    AttributeValue, BinaryOp, Body, CastOp, ConstantKind, Function, GlobalId, Instruction, Module, Opcode, Operand,
    Type, Value,
    semantics::{Folder, Semantics},
};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The least and the greatest of some numbers.
type Bounds = [i128; 2];

/// An access of `len` bytes that starts between two offsets.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::module) struct Span {
    pub first: u64,
    pub last: u64,
    pub len: u64,
}

impl Span {
    pub fn bytes(self) -> Range<u64> {
        self.first..self.last + self.len
    }
}

pub(in crate::module) struct Step {
    pub field_offset: i128,
    /// What the index is multiplied by.
    pub scale: i128,
}

pub(in crate::module) struct Offsets<'m> {
    module: &'m Module,
    function: &'m Function,
    body: &'m Body,
    /// Of a pointer its offset, and of an integer its signed value. `None` while a value is being worked out.
    known: FxHashMap<Value, Option<Bounds>>,
}

impl<'m> Offsets<'m> {
    pub fn new(module: &'m Module, function: GlobalId) -> Self {
        Self {
            module,
            function: module.globals[function].function().expect("a function"),
            body: body(module, function),
            known: FxHashMap::default(),
        }
    }

    /// The address must come from this variable or from null, and from nothing else.
    pub fn span(&mut self, variable: GlobalId, access: &Instruction, operand: usize) -> Option<Span> {
        let layout = &self.module.layout;
        let len = match access.opcode {
            Opcode::Load(_) => layout.store_size(&access.ty)?,
            Opcode::Store(_) => layout.store_size(self.body.type_of(&access.operands[0]))?,
            _ => self.number(&access.operands[3])?,
        };
        let size = layout.alloc_size(&self.module.globals[variable].variable()?.ty)?;
        let [first, last] = self.bounds(&access.operands[operand])?;
        (len > 0 && first >= 0 && last + i128::from(len) <= size.into()).then_some(Span {
            first: first as u64,
            last: last as u64,
            len,
        })
    }

    /// The one value of an integer, unless it is poison.
    pub fn number(&mut self, operand: &Operand) -> Option<u64> {
        self.bounds(operand).filter(|[least, greatest]| least == greatest).and_then(|[it, _]| it.try_into().ok())
    }

    /// The one offset of a pointer.
    pub fn offset(&mut self, pointer: &Operand) -> Option<i64> {
        self.bounds(pointer).filter(|[least, greatest]| least == greatest).map(|[it, _]| it as i64)
    }

    /// Whether an integer is poison or lies from `low` up to before `high`, which may wrap around.
    pub fn is_in_range(&mut self, operand: &Operand, low: &Bits, high: &Bits) -> bool {
        let distances = self.bounds(operand).map(|it| it.map(|end| Bits::from_i64(low.width(), end as i64).sub(low)));
        distances.is_some_and(|[least, greatest]| least.ule(&greatest).and(&greatest.ult(&high.sub(low))).is_true())
    }

    /// What each index of a `getelementptr` adds.
    pub fn steps(&mut self, stepped: &Type, indices: &[Operand]) -> Option<Vec<Step>> {
        let (layout, mut outer) = (&self.module.layout, None::<&Type>);
        let step = |index| match outer {
            Some(Type::Struct(structure)) => {
                let field = self.number(index)? as usize;
                outer = Some(structure.fields.get(field)?);
                Some(Step { field_offset: layout.field_offset(structure, field)?.into(), scale: 0 })
            }
            Some(Type::Array(_)) | None => {
                let element = outer.map_or(Some(stepped), |array| array.member(0))?;
                outer = Some(element);
                Some(Step { field_offset: 0, scale: layout.alloc_size(element)?.into() })
            }
            _ => None,
        };
        indices.iter().map(step).collect()
    }

    pub fn bounds(&mut self, operand: &Operand) -> Option<Bounds> {
        match operand {
            Operand::Local(value) if let Some(index) = self.body.params.iter().position(|param| param == value) => {
                let AttributeValue::Range(low, high) = self.function.param_attributes[index].get("range")? else {
                    return None;
                };
                let [least, greatest] = [low.clone(), high.sub(&high.number(1))]
                    .map(|it| i128::from(it.resize_signed(64).low_u64() as i64));
                (low.width() <= 64 && low != high && least <= greatest).then_some([least, greatest])
            }
            Operand::Local(value) if let Some(&known) = self.known.get(value) => known,
            &Operand::Local(value) => {
                self.known.insert(value, None);
                let found = stacker::maybe_grow(1 << 16, 1 << 20, || self.of_result(&self.body.values[value]));
                self.known.insert(value, found);
                found
            }
            Operand::Constant(constant) => match (&constant.kind, &constant.ty) {
                (ConstantKind::Global(_), _) => Some([0, 0]),
                (ConstantKind::Expr(expr), Type::Ptr(_)) => {
                    let operands = expr.operands.iter().cloned().map(Operand::from).collect();
                    self.of_result(&Instruction::new(expr.opcode.clone(), constant.ty.clone(), operands))
                }
                (_, Type::Int(..=64)) => {
                    let mut semantics = Semantics { module: self.module, machine: &mut Folder::default() };
                    let lane = semantics.constant(constant).ok()?.remove(0);
                    let value = i128::from(lane.bits.resize_signed(64).low_u64() as i64);
                    (!semantics.machine.has_read_undef).then_some([value; 2])
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn of_result(&mut self, instruction: &Instruction) -> Option<Bounds> {
        let operands = &instruction.operands;
        let width = match instruction.ty {
            Type::Int(width @ ..=64) => width,
            Type::Ptr(_) => return self.of_pointer(instruction),
            _ => return None,
        };
        let natural = |bounds: Option<Bounds>| bounds.filter(|[least, _]| *least >= 0);
        let all_of =
            |operand: &Operand| Some((1_i128 << self.body.type_of(operand).number_width().filter(|&it| it <= 64)?) - 1);
        let found = match instruction.opcode {
            Opcode::Cast(CastOp::ZExt) => {
                let all = all_of(&operands[0])?;
                natural(self.bounds(&operands[0])).unwrap_or([0, all])
            }
            Opcode::Cast(CastOp::SExt) => {
                let greatest = all_of(&operands[0])? / 2;
                self.bounds(&operands[0]).unwrap_or([-greatest - 1, greatest])
            }
            Opcode::Cast(CastOp::Trunc) => self.bounds(&operands[0])?,
            Opcode::Select => self.union(&operands[1..])?,
            Opcode::Phi => self.union(operands)?,
            Opcode::Binary(op) => match (op, self.bounds(&operands[0]), self.bounds(&operands[1])) {
                (BinaryOp::And, a, b) => [0, natural(a).into_iter().chain(natural(b)).map(|it| it[1]).min()?],
                (BinaryOp::URem, _, Some([least, divisor])) if least > 0 => [0, divisor - 1],
                (BinaryOp::LShr, a, Some([least @ 1..64, _])) => {
                    [0, natural(a).map_or((1 << width) - 1, |it| it[1]) >> least]
                }
                (BinaryOp::Add, Some(a), Some(b)) => [a[0] + b[0], a[1] + b[1]],
                (BinaryOp::Mul, Some(a), Some(b)) if a[0].min(b[0]) >= 0 => [a[0] * b[0], a[1] * b[1]],
                (BinaryOp::Shl, Some(a), Some(b)) if a[0].min(b[0]) >= 0 && b[1] < 63 => [a[0] << b[0], a[1] << b[1]],
                _ => return None,
            },
            _ => return None,
        };
        Some(found).filter(|found| found.iter().all(|it| (-(1 << (width - 1))..1 << (width - 1)).contains(it)))
    }

    fn union<'o>(&mut self, operands: impl IntoIterator<Item = &'o Operand>) -> Option<Bounds> {
        let all: Vec<_> = operands.into_iter().map(|operand| self.bounds(operand)).collect::<Option<_>>()?;
        all.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    fn of_pointer(&mut self, instruction: &Instruction) -> Option<Bounds> {
        let Opcode::GetElementPtr(stepped) = &instruction.opcode else {
            // No access through null is defined.
            let pointers = instruction.operands[carried(self.module, instruction)].iter().filter(|it| !is_zero(it));
            let is_in_same_space = instruction.opcode != Opcode::Cast(CastOp::AddrSpaceCast);
            return self.union(pointers).filter(|[least, greatest]| least == greatest && is_in_same_space);
        };
        let (mut sum, indices) = (self.bounds(&instruction.operands[0])?, &instruction.operands[1..]);
        for (index, Step { field_offset, scale }) in indices.iter().zip(self.steps(stepped, indices)?) {
            let moved = |sum: i128, index: i128| sum.checked_add(index.checked_mul(scale)? + field_offset);
            let [least, greatest] = self.bounds(index)?;
            sum = [moved(sum[0], least)?, moved(sum[1], greatest)?];
        }
        Some(sum).filter(|sum| sum.iter().all(|it| it.unsigned_abs() < 1 << 63))
    }
}
