//! The function's entry and its returns: what the ABI gives it, and what it must give back.

use super::{
    Lifter,
    emitter::{Base, Datum},
    state::Location,
};
use crate::{
    Fallible,
    abi::{Outcome, Scalar},
};
use lockstep_bits::Word;
use lockstep_codegen::{Home, Placement};
use lockstep_ir::{ArrayType, CastOp, ConstantKind, Instruction, Opcode, Operand, Type, Value};
use lockstep_refine::{Anchor, Anchored};

/// The buffer for a result that does not fit the registers.
const RESULT_AREA: usize = 1;

impl<'g> Lifter<'_, 'g> {
    pub(super) fn enter(&mut self) {
        let (job, emitter, registers) = (self.job, self.emitter, self.job.program.backend().registers());
        for ty in &job.source.signature.params {
            let body = &mut *emitter.body.borrow_mut();
            body.params.push(body.values.push(Instruction::new(Opcode::Param, ty.clone(), Vec::new())));
        }
        let stack = self.set_up_stack();
        let junk = |&number: &u8| (number, emitter.declare_fixed(emitter.junk(self.word_bits)));
        let kept = registers.saved.iter().chain(registers.fixed).chain(self.platform.also_saved);
        self.preserved = kept.map(junk).chain([(registers.stack, stack)]).collect();
        self.state.extend(self.preserved.iter().map(|&(number, datum)| (Location::Register(number), datum)));
        self.state.insert(Location::Released, stack.truth(false));
        self.reset_mode();
        let (return_address, pushed) = (self.base(Base::Return), -self.word_len());
        if let Some(link) = registers.link {
            self.state.insert(Location::Register(link), return_address);
        } else {
            self.move_stack(stack.add(&self.number(pushed)));
            self.state.insert(Location::Cell(0, pushed), return_address);
            self.frame.saves.insert(pushed);
        }

        if let Some(home) = job.interface.result.address {
            let buffer = self.new_area(&job.interface.result.ty);
            self.receive(home, buffer);
        }
        for argument in &job.interface.arguments {
            let param = emitter.body.borrow().params[argument.position];
            let value = self.scalar_of(param, &argument.scalar);
            match &argument.placement {
                Placement::Words(homes) => {
                    self.words(value, &argument.scalar)
                        .into_iter()
                        .zip(homes)
                        .for_each(|(word, &home)| self.receive(home, word));
                }
                Placement::Copy(_) | Placement::Split(..) => unreachable!("`byval` has no model"),
                &Placement::Reference(home) => {
                    let buffer = self.new_area(&argument.scalar.ty);
                    self.store_wide(buffer, job.program.backend().offset_in_copy(value.width()), value);
                    self.receive(home, buffer);
                }
            }
        }
        for &(number, position) in &job.interface.unnamed {
            let word = emitter.opaque(emitter.body.borrow().params[position]);
            self.state.insert(Location::Register(number), word);
            self.unnamed.push((number, word));
        }
        self.result_address = job.interface.returned_address.map(|home| self.read(self.location_on_entry(home)));
    }

    pub(super) fn reset_mode(&mut self) {
        self.state.extend(self.platform.mode.map(|number| (Location::Register(number), self.number(0))));
    }

    /// An empty object marks where the stack pointer is, and the regions lie at their distances from it.
    fn set_up_stack(&mut self) -> Datum<'g> {
        let align = self.job.program.backend().stack_alignment();
        let allocate = |len: i64, align: u64| {
            let element = Type::Array(ArrayType { element: Type::Int(8), len: len as u64 }.into());
            let alloca = Instruction::new(Opcode::Alloca { element, align: Some(align) }, Type::Ptr(0), Vec::new());
            self.emitter.push(Instruction { name: Some(if len == 0 { "stack" } else { "frame" }.into()), ..alloca })
        };
        let top = allocate(0, align);
        for region in self.regions {
            let own = || Anchored::TargetAlloca(allocate(region.bytes.end - region.bytes.start, 1));
            let object = region.object.unwrap_or_else(own);
            self.notes.anchors.push(Anchor { object, base: Anchored::TargetAlloca(top), offset: region.bytes.start });
        }
        let pointer = self.emitter.compute(Opcode::Cast(CastOp::PtrToInt), self.word_bits, vec![top.into()]);
        let pointer = self.emitter.declare_base(Base::Area(0), pointer, align);
        self.bases.insert(Base::Area(0), pointer);
        self.areas.push(i64::MIN..self.job.interface.stack_len as i64);
        pointer
    }

    fn new_area(&mut self, ty: &Type) -> Datum<'g> {
        self.areas.push(0..self.module.layout.alloc_size(ty).unwrap_or(0) as i64);
        self.base(Base::Area(self.areas.len() - 1))
    }

    fn location_on_entry(&self, home: Home) -> Location {
        match home {
            Home::Register(position) => Location::Register(self.job.program.argument_register(position)),
            Home::Stack(offset) => Location::Cell(0, offset as i64),
        }
    }

    fn receive(&mut self, home: Home, word: Datum<'g>) {
        let location = self.location_on_entry(home);
        self.state.insert(location, word);
        if let Some(saved) = self.preserved.iter_mut().find(|it| Location::Register(it.0) == location) {
            saved.1 = word;
        }
        let step = self.show(Some(word));
        self.notes.instructions.insert(step, self.name_of(home).into());
        self.inputs += 1;
    }

    pub(super) fn name_of(&self, home: Home) -> String {
        let backend = self.job.program.backend();
        let name = |number: u8| backend.register_names()[usize::from(number)];
        match home {
            Home::Register(position) => name(self.job.program.argument_register(position)).into(),
            Home::Stack(offset) => format!("[{} + {offset}]", name(backend.registers().stack)),
        }
    }

    /// One scalar of a value of the IR, as an integer.
    pub(super) fn scalar_of(&self, whole: Value, scalar: &Scalar) -> Datum<'g> {
        let unary = |opcode, ty, operand: Value| self.emitter.push(Instruction::new(opcode, ty, vec![operand.into()]));
        let mut value = whole;
        if !scalar.path.is_empty() {
            value = unary(Opcode::ExtractValue(scalar.path[..].into()), scalar.ty.clone(), value);
        }
        if scalar.ty == Type::Ptr(0) {
            value = unary(Opcode::Cast(CastOp::PtrToInt), Type::Int(scalar.width), value);
        }
        self.emitter.opaque(value)
    }

    /// The registers that hold a scalar, the least significant first.
    pub(super) fn words(&self, value: Datum<'g>, scalar: &Scalar) -> Vec<Datum<'g>> {
        self.split(scalar.extend(&value))
    }

    /// The bits above those that are specified hold anything.
    pub(super) fn split(&self, specified: Datum<'g>) -> Vec<Datum<'g>> {
        let word = |low: u32| {
            let part = specified.extract(low, self.word_bits.min(specified.width() - low));
            match self.word_bits - part.width() {
                0 => part,
                rest => self.emitter.junk(rest).concat(&part),
            }
        };
        (0..specified.width()).step_by(self.word_bits as usize).map(word).collect()
    }

    /// A pointer that is only compared or called.
    pub(super) fn bare_pointer(&self, address: Datum<'g>) -> Operand {
        let operands = vec![ConstantKind::Zero.of(&Type::Ptr(0)).into(), address.operand()];
        self.emitter.push(Instruction::new(Opcode::GetElementPtr(Type::Int(8)), Type::Ptr(0), operands)).into()
    }

    /// Where a callee would return to. The stack pointer is left as it was before the call.
    pub(super) fn take_return_address(&mut self) -> Datum<'g> {
        let registers = self.job.program.backend().registers();
        if let Some(link) = registers.link {
            return self.read(Location::Register(link));
        }
        let pointer = self.read(Location::Register(registers.stack));
        let address = self.load_from(pointer, self.word_len() as u64);
        self.move_stack(pointer.add(&self.number(self.word_len())));
        address
    }

    /// What must hold when the function returns to this address, or has a callee do so.
    pub(super) fn require_restored(&mut self, return_address: Datum<'g>) {
        let names = self.job.program.backend().register_names();
        self.require(return_address.equals(&self.bases[&Base::Return]), "the return address is not the caller's", true);
        for (number, on_entry) in self.preserved.clone() {
            let holds = self.read(Location::Register(number)).equals(&on_entry);
            self.require(holds, &format!("{} is not restored", names[usize::from(number)]), true);
        }
    }

    pub(super) fn leave(&mut self, return_address: Datum<'g>) -> Fallible<Vec<u64>> {
        self.require_restored(return_address);
        Ok(self.return_result())
    }

    pub(super) fn return_result(&mut self) -> Vec<u64> {
        if let Some(address) = self.result_address {
            let first = self.read(Location::Register(self.job.program.backend().registers().results[0]));
            self.require(first.equals(&address), "the address of the result is not returned", true);
        }
        let (Outcome { scalars, address, .. }, ty) = (&self.job.interface.result, &self.job.source.signature.result);
        let mut registers = self.job.program.backend().registers().results.iter();
        let mut result = (*ty != Type::Void).then(|| Operand::from(ConstantKind::Zero.of(ty)));
        for scalar in scalars {
            let width = scalar.specified_width;
            let bits = if address.is_some() {
                let stored = self.load_wide(self.bases[&Base::Area(RESULT_AREA)], scalar.offset, scalar.width);
                scalar.extend(&stored)
            } else {
                let numbers = registers.by_ref().take(width.div_ceil(self.word_bits) as usize);
                Datum::join(&numbers.map(|&it| self.read(Location::Register(it))).collect::<Vec<_>>()).resize(width)
            };
            let member = if scalar.ty == Type::Ptr(0) { self.bare_pointer(bits) } else { bits.operand() };
            result = result.map(|whole| match &scalar.path[..] {
                [] => member,
                path => self
                    .emitter
                    .push(Instruction::new(Opcode::InsertValue(path.into()), ty.clone(), vec![whole, member]))
                    .into(),
            });
        }
        self.end_block(Opcode::Ret, Vec::from_iter(result), &[])
    }
}
