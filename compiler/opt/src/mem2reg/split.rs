//! Gives each slice of a stack object an object of its own, and rewrites the accesses.

use super::slices::{Leaf, Slice, Slices, Use, integer_of, len};
use crate::{Profile, analysis::Analysis, editor::Editor, fold::fold};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{Access, BinaryOp, CastOp, ConstantKind, Instruction, Opcode, Operand, Type, Value};
use lockstep_rules::{Site, number, splat};
use std::ops::Range;

pub fn split(editor: &mut Editor<'_>, object: Value, plan: &Slices) {
    let pointer = editor.body.values[object].ty.clone();
    let reserve = |slice: &Slice| {
        let opcode = Opcode::Alloca { element: slice.ty.clone(), align: None };
        editor.insert(Instruction::new(opcode, pointer.clone(), Vec::new()), object)
    };
    let objects: Vec<_> = plan.slices.iter().map(reserve).collect();
    for (access, kind, bytes) in &plan.accesses {
        Rewriter { editor, plan, objects: &objects, access: *access }.rewrite(kind, bytes);
    }
}

struct Rewriter<'a, 'm> {
    editor: &'a mut Editor<'m>,
    plan: &'a Slices,
    /// One for each slice.
    objects: &'a [Value],
    access: Value,
}

const UNALIGNED: Access = Access { align: Some(1), atomic: None };

impl Rewriter<'_, '_> {
    fn rewrite(&mut self, kind: &Use, bytes: &Range<u64>) {
        let Instruction { operands, ty, .. } = self.editor.body.values[self.access].clone();
        let plan = self.plan;
        let slices = plan.within(bytes).map(|index| (index, &plan.slices[index]));
        match kind {
            Use::Load(leaves) => {
                let loaded = self.load_all(&ty, leaves);
                return self.editor.replace(self.access, &loaded);
            }
            Use::Store(leaves) => self.store_all(operands[0].clone(), leaves, slices.len()),
            Use::Fill => {
                let byte = self.settled(operands[2].clone(), slices.len());
                for (index, slice) in slices {
                    let value = self.repeated(&byte, slice);
                    self.store(value, self.objects[index].into());
                }
            }
            Use::CopyIn => slices.for_each(|(index, slice)| {
                let from = self.displaced(&operands[2], slice.bytes.start - bytes.start);
                let value = self.load(&slice.ty, from);
                self.store(value, self.objects[index].into());
            }),
            Use::CopyOut => slices.for_each(|(index, slice)| {
                let value = self.load(&slice.ty, self.objects[index].into());
                let to = self.displaced(&operands[1], slice.bytes.start - bytes.start);
                self.store(value, to);
            }),
            // The old contents may be poison, which cannot stand for the undef of a new lifetime.
            Use::Start => slices.for_each(|(index, slice)| {
                self.store(ConstantKind::Undef.of(&slice.ty).into(), self.objects[index].into())
            }),
            Use::End => {}
        }
        self.editor.remove(self.access);
    }

    fn load_all(&mut self, ty: &Type, leaves: &[Leaf]) -> Operand {
        leaves.iter().fold(ConstantKind::Poison.of(ty).into(), |whole, leaf| {
            let member = self.load_leaf(&leaf.slice);
            if leaf.path.is_empty() {
                return member;
            }
            self.emit(Opcode::InsertValue(leaf.path[..].into()), ty, vec![whole, member])
        })
    }

    fn store_all(&mut self, whole: Operand, leaves: &[Leaf], reads: usize) {
        let whole = self.settled(whole, reads);
        for Leaf { slice, path } in leaves {
            let member = match path.is_empty() {
                true => whole.clone(),
                false => self.emit(Opcode::ExtractValue(path[..].into()), &slice.ty, vec![whole.clone()]),
            };
            self.store_leaf(member, slice);
        }
    }

    fn load_leaf(&mut self, leaf: &Slice) -> Operand {
        let (plan, indices) = (self.plan, self.plan.within(&leaf.bytes));
        if plan.slices[indices.start] == *leaf {
            return self.load(&leaf.ty, self.objects[indices.start].into());
        }
        let (wide, mut joined) = (integer(leaf), None);
        for index in indices {
            let slice = &plan.slices[index];
            let part = self.load(&slice.ty, self.objects[index].into());
            let part = self.cast(CastOp::ZExt, part, &wide);
            let part = self.shifted(BinaryOp::Shl, part, leaf, slice);
            joined = Some(match joined {
                Some(others) => self.emit(Opcode::Binary(BinaryOp::Or), &wide, vec![others, part]),
                None => part,
            });
        }
        self.cast(CastOp::Bitcast, joined.expect("a leaf has bytes"), &leaf.ty)
    }

    fn store_leaf(&mut self, value: Operand, leaf: &Slice) {
        let (plan, indices) = (self.plan, self.plan.within(&leaf.bytes));
        if plan.slices[indices.start] == *leaf {
            return self.store(value, self.objects[indices.start].into());
        }
        let wide = self.cast(CastOp::Bitcast, value, &integer(leaf));
        for index in indices {
            let part = self.shifted(BinaryOp::LShr, wide.clone(), leaf, &plan.slices[index]);
            let part = self.cast(CastOp::Trunc, part, &plan.slices[index].ty);
            self.store(part, self.objects[index].into());
        }
    }

    /// Freezes a value if its reads must agree and may not, or if its poison could spread to other lanes.
    fn settled(&mut self, value: Operand, reads: usize) -> Operand {
        let analysis = Analysis { editor: self.editor, profile: Profile::default() };
        let may_spread = self.plan.mixes_lanes && !analysis.is_not_poison(&value);
        if !may_spread && (reads <= 1 || analysis.is_not_undef(&value)) {
            return value;
        }
        let ty = self.editor.body.type_of(&value).clone();
        self.emit(Opcode::Freeze, &ty, vec![value])
    }

    fn repeated(&mut self, byte: &Operand, slice: &Slice) -> Operand {
        if number(self.editor.module, byte).is_some_and(|byte| byte.is_zero()) {
            let zero = || ConstantKind::Zero.of(&slice.ty);
            return slice.ty.number_width().map_or_else(zero, |width| splat(&slice.ty, Bits::zero(width))).into();
        }
        let (wide, ones) = (integer(slice), vec![Bits::new(8, 1); len(&slice.bytes) as usize]);
        let operands = vec![self.cast(CastOp::ZExt, byte.clone(), &wide), splat(&wide, Bits::join(&ones)).into()];
        let product = self.emit(Opcode::Binary(BinaryOp::Mul), &wide, operands);
        self.cast(CastOp::Bitcast, product, &slice.ty)
    }

    /// Shifts by the place that `part` has in the integer of `whole`.
    fn shifted(&mut self, direction: BinaryOp, value: Operand, whole: &Slice, part: &Slice) -> Operand {
        let below = match self.editor.module.layout.is_big_endian() {
            true => whole.bytes.end - part.bytes.end,
            false => part.bytes.start - whole.bytes.start,
        };
        if below == 0 {
            return value;
        }
        let (ty, amount) = (integer(whole), Bits::new(8 * len(&whole.bytes) as u32, 8 * below));
        self.emit(Opcode::Binary(direction), &ty, vec![value, splat(&ty, amount).into()])
    }

    fn displaced(&mut self, pointer: &Operand, offset: u64) -> Operand {
        if offset == 0 {
            return pointer.clone();
        }
        let ty = self.editor.body.type_of(pointer).clone();
        let offset = splat(&Type::Int(64), Bits::new(64, offset));
        self.emit(Opcode::GetElementPtr(Type::Int(8)), &ty, vec![pointer.clone(), offset.into()])
    }

    fn cast(&mut self, cast: CastOp, value: Operand, ty: &Type) -> Operand {
        if self.editor.body.type_of(&value) == ty { value } else { self.emit(Opcode::Cast(cast), ty, vec![value]) }
    }

    fn load(&mut self, ty: &Type, address: Operand) -> Operand {
        self.editor.insert(Instruction::new(Opcode::Load(UNALIGNED), ty.clone(), vec![address]), self.access).into()
    }

    fn store(&mut self, value: Operand, address: Operand) {
        self.editor.insert(Instruction::new(Opcode::Store(UNALIGNED), Type::Void, vec![value, address]), self.access);
    }

    fn emit(&mut self, opcode: Opcode, ty: &Type, operands: Vec<Operand>) -> Operand {
        let instruction = Instruction::new(opcode, ty.clone(), operands);
        fold(self.editor, &instruction)
            .map_or_else(|| self.editor.insert(instruction, self.access).into(), Operand::from)
    }
}

fn integer(slice: &Slice) -> Type {
    integer_of(&slice.bytes).expect("a slice that is cast is small")
}
