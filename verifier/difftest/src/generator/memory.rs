//! Pointers, and accesses that mostly stay inside their objects.

use super::{Builder, Features, constants::number};
use crate::Dice;
use lockstep_bits::Bits;
use lockstep_ir::{
    Access, ArrayType, Attachment, AttributeValue, Attributes, BinaryOp, CastOp, Constant, ConstantKind, GlobalKind,
    Instruction, Metadata, Opcode, Operand, Type, Variable,
};

pub(super) const POINTER: Type = Type::Ptr(0);
pub(super) const OFFSET: Type = Type::Int(64);
/// The size of every stack object and global.
pub(super) const OBJECT_BYTES: u64 = 16;

pub(super) fn object_type() -> Type {
    Type::Array(ArrayType { element: Type::Int(8), len: OBJECT_BYTES }.into())
}

impl Builder<'_, '_> {
    pub fn load(&mut self, ty: &Type) -> Option<Operand> {
        let (address, mut access) = self.place(ty, false)?;
        let flags = self.order(&mut access, ty, "acquire");
        let mut load = Instruction { flags, ..Instruction::new(Opcode::Load(access), ty.clone(), vec![address]) };
        if matches!(ty, Type::Int(_)) && self.has(Features::PROMISES) && self.dice.one_in(2) {
            let (low, high) = self.range(ty);
            let ends = [low, high].map(|end| Metadata::Constant(ConstantKind::Bits(end).of(ty)));
            let attach = |kind: &str, items: &[Metadata]| Attachment {
                kind: kind.into(),
                node: Metadata::Tuple { distinct: false, items: items.into() },
            };
            // Until LLVM 17, a value outside the range was undefined behaviour even without `!noundef`.
            let strict = !self.speaks(crate::Dialect::FloatClasses) || self.dice.one_in(2);
            load.metadata =
                [attach("range", &ends)].into_iter().chain(strict.then(|| attach("noundef", &[]))).collect();
        }
        Some(self.emit(load))
    }

    pub fn write_memory(&mut self) {
        let ty = self.any_type();
        let odds = if self.has(Features::VARIABLE_LENGTHS) { 3 } else { 8 };
        if self.dice.one_in(odds) {
            return self.write_many();
        }
        let Some((address, mut access)) = self.place(&ty, true) else { return };
        let (value, flags) = (self.value_or_constant(&ty), self.order(&mut access, &ty, "release"));
        self.emit(Instruction { flags, ..Instruction::new(Opcode::Store(access), Type::Void, vec![value, address]) });
    }

    fn write_many(&mut self) {
        let most = self.dice.pick(&[4, 1, 2, 3, 8, 12]);
        let (to, _) = self.address(most, true);
        let is_exact = !self.has(Features::VARIABLE_LENGTHS);
        let len = if is_exact { number(&OFFSET, most as i64) } else { self.length(most) };
        if self.dice.one_in(2) {
            let byte = self.value_or_constant(&Type::Int(8));
            return self.fill(to, byte, len);
        }
        let operands = vec![to, self.address(most, false).0, len, number(&Type::BOOL, 0)];
        let name = self.dice.pick(&["memmove", "memcpy"]);
        let call = self.intrinsic(name, &[&POINTER, &POINTER, &OFFSET], &Type::Void, operands);
        self.emit(call);
    }

    /// A number of bytes up to `most`.
    pub fn length(&mut self, most: u64) -> Operand {
        if !self.has(Features::VARIABLE_LENGTHS) || self.dice.one_in(4) {
            return number(&OFFSET, self.dice.within(0..=most as u32).into());
        }
        let operands = vec![self.leaf(&OFFSET), number(&OFFSET, (1 << (most + 1).ilog2()) - 1)];
        self.push(Opcode::Binary(BinaryOp::And), &OFFSET, operands)
    }

    fn fill(&mut self, to: Operand, byte: Operand, len: Operand) {
        let call =
            self.intrinsic("memset", &[&POINTER, &OFFSET], &Type::Void, vec![to, byte, len, number(&Type::BOOL, 0)]);
        self.emit(call);
    }

    /// Fills a new object, unless the function may have undef.
    pub fn initialise(&mut self, object: Operand) {
        if !self.has(Features::UNDEF) {
            let byte = ConstantKind::Bits(self.bits(&Type::Int(8))).of(&Type::Int(8));
            self.fill(object, byte.into(), number(&OFFSET, OBJECT_BYTES as i64));
        }
    }

    pub fn addresses_to_compare(&mut self) -> Vec<Operand> {
        let first = self.address(0, false).0;
        vec![first, if self.dice.one_in(4) { ConstantKind::Zero.of(&POINTER).into() } else { self.address(0, false).0 }]
    }

    pub fn address_as_integer(&mut self, ty: &Type) -> Option<Operand> {
        let Type::Int(_) = ty else { return None };
        let (address, _) = self.address(0, false);
        Some(self.push(Opcode::Cast(CastOp::PtrToInt), ty, vec![address]))
    }

    /// `None` for a type that does not fill whole bytes, or does not fit.
    fn place(&mut self, ty: &Type, is_written: bool) -> Option<(Operand, Access)> {
        let size = self.batch.module.layout.store_size(ty).filter(|&size| size <= OBJECT_BYTES)?;
        ty.scalar().number_width().filter(|width| width.is_multiple_of(8))?;
        let (address, align) = self.address(size, is_written);
        Some((address, Access { align: Some(if self.dice.one_in(2) { align } else { 1 }), atomic: None }))
    }

    /// A pointer with room for `size` bytes, and its alignment.
    pub fn address(&mut self, size: u64, is_written: bool) -> (Operand, u64) {
        let mut base = self.object(is_written);
        if self.has(Features::SELECTS) && self.dice.one_in(6) {
            let operands = vec![self.condition(&Type::BOOL), base, self.object(is_written)];
            base = self.push(Opcode::Select, &POINTER, operands);
        }
        if self.has(Features::INTEGER_ADDRESSES) && self.dice.one_in(3) {
            let mut address = self.push(Opcode::Cast(CastOp::PtrToInt), &OFFSET, vec![base]);
            if size <= OBJECT_BYTES / 2 && self.dice.one_in(2) {
                let operands = vec![address, number(&OFFSET, OBJECT_BYTES as i64 / 2)];
                address = self.push(Opcode::Binary(BinaryOp::Add), &OFFSET, operands);
            }
            return (self.push(Opcode::Cast(CastOp::IntToPtr), &POINTER, vec![address]), size.next_power_of_two());
        }
        let stride = if self.dice.one_in(4) { 1 } else { size.next_power_of_two() };
        let places = (OBJECT_BYTES - size) / stride + 1;
        let index = match self.dice.below(6) {
            1.. if places >= 4 && self.index.is_some() => self.index.clone().expect("a counter"),
            0..3 => return (base, size.next_power_of_two()),
            3 | 4 => number(&OFFSET, self.dice.within(0..=places.min(4) as u32 - 1).into()),
            _ => {
                let ty = self.integer_type();
                let operands = vec![self.value(&ty), number(&ty, (1 << places.ilog2().min(2)) - 1)];
                self.push(Opcode::Binary(BinaryOp::And), &ty, operands)
            }
        };
        let element = Type::Array(ArrayType { element: Type::Int(8), len: stride }.into());
        let element = if stride <= 8 { Type::Int(8 * stride as u32) } else { element };
        (self.push(Opcode::GetElementPtr(element), &POINTER, vec![base, index]), stride)
    }

    /// The start of an object: mostly one that was used before.
    pub fn object(&mut self, is_written: bool) -> Operand {
        if let Some(newest) = self.temporaries.last().filter(|_| !self.dice.one_in(4)) {
            return newest.clone();
        }
        let is_object = |value: &&_| {
            let instruction = &self.body.values[**value];
            instruction.ty == POINTER
                && matches!(instruction.opcode, Opcode::Param | Opcode::Alloca { .. })
                && self.typed.iter().all(|(typed, _)| *typed != Operand::Local(**value))
        };
        let known: Vec<_> = self.body.params.iter().chain(&self.scope).filter(is_object).copied().collect();
        if !known.is_empty() && !self.dice.one_in(3) {
            return self.dice.pick(&known).into();
        }
        match self.dice.below(4) {
            kind if (kind == 0 || (kind < 3 && self.has(Features::STACK))) && self.block == self.body.entry() => {
                self.stack_object()
            }
            1 | 2 if self.has(Features::GLOBALS) => self.global(is_written),
            _ if self.has(Features::CALL_ATTRIBUTES) && self.dice.one_in(2) => {
                let copy = Attributes::default().with("byval", AttributeValue::Type(object_type()));
                let copy = copy.with("align", AttributeValue::Int(OBJECT_BYTES));
                let attributes = self.dice.pick(&[super::calls::keywords(&["noalias"]), copy]);
                self.parameter_with(&POINTER, attributes)
            }
            _ if self.has(Features::PROMISES) => {
                let readable = Attributes::default().with("dereferenceable", AttributeValue::Int(OBJECT_BYTES));
                self.parameter_with(&POINTER, readable.with("align", AttributeValue::Int(OBJECT_BYTES)))
            }
            _ => self.parameter_with(&POINTER, Attributes::default()),
        }
    }

    fn stack_object(&mut self) -> Operand {
        let object = self.push(Opcode::Alloca { element: object_type(), align: Some(OBJECT_BYTES) }, &POINTER, vec![]);
        self.initialise(object.clone());
        object
    }

    /// The functions of a batch share a few variables and constant tables.
    fn global(&mut self, is_written: bool) -> Operand {
        let constant = !is_written && self.dice.one_in(2);
        let name =
            format!("{}{}", if constant { "table" } else { "variable" }, self.dice.below(if constant { 8 } else { 2 }));
        self.variable(&name, constant, OBJECT_BYTES, |dice| {
            ConstantKind::Bytes((0..OBJECT_BYTES).map(|_| Bits::low_u64(&dice.integer(8)) as u8).collect())
                .of(&object_type())
        })
    }

    /// It is defined if it is new.
    pub fn variable(
        &mut self,
        name: &str,
        constant: bool,
        align: u64,
        contents: impl FnOnce(&mut Dice<'_>) -> Constant,
    ) -> Operand {
        let dice = &mut *self.dice;
        let id = self.batch.module.declare(name, || {
            let contents = contents(dice);
            let (ty, initializer) = (contents.ty.clone(), Some(contents));
            GlobalKind::Variable(Variable {
                ty,
                constant,
                thread_local: false,
                externally_initialized: false,
                initializer,
            })
        });
        self.batch.module.globals[id].align = Some(align);
        self.batch.module.address_of(id)
    }
}
