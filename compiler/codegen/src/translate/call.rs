//! Parameters, calls and returns. The target says where each scalar goes.

use super::{Leaves, Translator, memory::Pointer};
use crate::{
    Assignment, Fallible, Home, Passed, Placement,
    dag::{Callee, Exit, Extension, Kind, Operands, Slot, number},
    rule_sets::MAX_WIDTH,
};
use lockstep_ir::{
    AttributeValue, Attributes, BinaryOp, Call, Flags, Instruction, Name, Opcode, Operand, Type, Value,
    semantics::called_global,
};

/// No runtime library divides numbers of four registers, so a module that does gets these functions.
pub(crate) const WIDE_DIVISION: &str = include_str!("wide_division.ll");
pub(crate) const WIDE_DIVISION_PREFIX: &str = "lockstep.i128.";

/// Attributes that change how an argument is passed, in ways that are not implemented.
const FOREIGN_ATTRIBUTES: [&str; 7] =
    ["inalloca", "preallocated", "nest", "swiftself", "swiftasync", "swifterror", "inreg"];

struct Argument {
    value: Operand,
    extension: Extension,
    is_variadic: bool,
}

fn extension<'a>(mut attributes: impl Iterator<Item = &'a Attributes>, width: u32) -> Extension {
    let stated = |attributes: &Attributes| {
        let ways = [("signext", Extension::Sign(width)), ("zeroext", Extension::Zero(width))];
        ways.into_iter().find(|(name, _)| attributes.has(name)).map(|(_, way)| way)
    };
    attributes.find_map(stated).unwrap_or(Extension::Any)
}

fn check_attributes(attributes: &Attributes) -> Fallible<()> {
    FOREIGN_ATTRIBUTES
        .iter()
        .find(|name| attributes.has(name))
        .map_or(Ok(()), |name| Err(format!("the attribute `{name}`")))
}

/// `fastcc` is taken as C's convention. LLVM's differs once the argument registers run out, which matters only if code of
/// LLVM's can be on the other side.
fn check_convention(convention: Option<&Name>, is_private: bool, assignment: &Assignment) -> Fallible<()> {
    match convention.map(|name| &**name) {
        None | Some("ccc" | "coldcc") => Ok(()),
        Some("fastcc") if is_private || assignment.stack_len == 0 => Ok(()),
        Some(other) => Err(format!("the calling convention `{other}`")),
    }
}

impl<'a> Translator<'a> {
    fn assign(&self, widths: impl Iterator<Item = (u32, bool)>) -> Assignment {
        let passed: Vec<_> =
            widths.map(|(width, is_variadic)| Passed { words: self.word_count(width), is_variadic }).collect();
        self.context.backend.assign(&passed)
    }

    fn returns_in_memory(&self, ty: &Type) -> Fallible<bool> {
        let words: usize = self.scalars(ty)?.iter().map(|scalar| self.word_count(scalar.width)).sum();
        Ok(words > self.context.backend.registers().results.len())
    }

    fn stack_argument(&mut self, area: Slot, offset: i64) -> Pointer {
        let area = self.slot(area);
        Pointer::plain(self.offset(&area, offset), self.word_len())
    }

    pub(super) fn parameters(&mut self, is_private: bool) -> Fallible<()> {
        let (function, word_bits) = (self.function, self.word_bits);
        if function.attributes.has("naked")
            || function.attributes.iter().any(|attribute| &*attribute.name == "interrupt")
        {
            return Err("a function without the usual prologue".into());
        }
        let mut scalars = Vec::new();
        scalars.extend(self.returns_in_memory(&function.signature.result)?.then_some((
            None,
            word_bits,
            Extension::Any,
        )));
        for (&param, attributes) in self.body.params.iter().zip(&function.param_attributes) {
            check_attributes(attributes)?;
            let describe = |width| (Some(param), width, extension([attributes].into_iter(), width));
            scalars.extend(self.scalars(&self.body.values[param].ty)?.iter().map(|scalar| describe(scalar.width)));
        }
        let assignment = self.assign(scalars.iter().map(|&(_, width, _)| (width, false)));
        check_convention(function.convention.as_ref(), is_private, &assignment)?;
        for ((param, width, extension), placement) in scalars.into_iter().zip(&assignment.placements) {
            let extension = if width < word_bits { extension } else { Extension::Any };
            let leaf = match placement {
                Placement::Words(homes) => {
                    let words: Operands = homes.iter().map(|&home| self.receive(home, extension)).collect();
                    self.join(&words, width)
                }
                &Placement::Reference(home) => {
                    let copy = Pointer::plain(self.receive(home, Extension::Any), self.word_len());
                    self.load(&copy, width, false)
                }
            };
            match param {
                Some(param) => self.values[param].push(leaf),
                None => self.result_address = Some(leaf),
            }
        }
        if function.signature.variadic {
            self.save_variadic_registers(&assignment);
        }
        Ok(())
    }

    /// Registers are received in their order.
    fn receive(&mut self, home: Home, extension: Extension) -> Operand {
        if let Home::Stack(offset) = home {
            let pointer = self.stack_argument(Slot::Incoming, offset as i64);
            return self.load(&pointer, self.word_bits, true);
        }
        let input = self.dag.word(Kind::Input(extension), []);
        self.outline.arguments.push(input);
        input.into()
    }

    /// They go just below the arguments on the stack, so that one pointer walks through both.
    fn save_variadic_registers(&mut self, named: &Assignment) {
        let positions = named.registers..self.context.backend.registers().arguments.len();
        self.outline.variadic_len = positions.len() as u64 * self.word_len();
        self.variadic_offset = named.stack_len as i64 - self.outline.variadic_len as i64;
        for (position, offset) in positions.zip((self.variadic_offset..).step_by(self.word_len() as usize)) {
            let (word, pointer) =
                (self.receive(Home::Register(position), Extension::Any), self.stack_argument(Slot::Incoming, offset));
            self.store(&pointer, &word);
        }
    }

    pub(super) fn ret(&mut self, result: Option<&Operand>) -> Fallible<()> {
        let mut words = Operands::new();
        match (result, self.result_address.clone()) {
            (Some(result), Some(address)) => {
                let align = self.context.module.layout.abi_align(&self.function.signature.result);
                self.store_all(&Pointer::plain(address, align), result)?;
            }
            (Some(result), None) => {
                for leaf in self.leaves(result)? {
                    words.extend(self.split(
                        &leaf,
                        extension([&self.function.result_attributes].into_iter(), self.dag.width(&leaf)),
                    ));
                }
            }
            (None, _) => {}
        }
        self.exit(Exit::Return, words, &[]);
        Ok(())
    }

    /// The declaration whose attributes count besides the call's.
    fn declaration(&self, instruction: &Instruction, call: &Call) -> Option<&'a lockstep_ir::Function> {
        self.context.module.globals[called_global(instruction)?]
            .function()
            .filter(|callee| callee.signature == call.signature)
    }

    fn result_extension(&self, instruction: &Instruction, call: &Call) -> Extension {
        let declared = self.declaration(instruction, call).map(|callee| &callee.result_attributes);
        let width = instruction.ty.number_width().filter(|&width| width < self.word_bits);
        width.map_or(Extension::Any, |width| extension([&call.result_attributes].into_iter().chain(declared), width))
    }

    /// The callee, its address if it is indirect, and the arguments, with each `byval` copied.
    fn call_parts(
        &mut self,
        instruction: &Instruction,
        call: &Call,
    ) -> Fallible<(Callee, Option<Operand>, Vec<Argument>)> {
        if let Some(bundle) = call.bundles.first() {
            return Err(format!("the operand bundle `{}`", bundle.tag));
        }
        let (module, declaration, mut arguments) =
            (self.context.module, self.declaration(instruction, call), Vec::new());
        for (position, operand) in call.arguments(&instruction.operands).iter().enumerate() {
            let declared = declaration.and_then(|callee| callee.param_attributes.get(position));
            let attributes = || [&call.argument_attributes[position]].into_iter().chain(declared);
            attributes().try_for_each(check_attributes)?;
            for mut value in self.leaves(operand)? {
                if let Some(AttributeValue::Type(ty)) = attributes().find_map(|attributes| attributes.get("byval")) {
                    let stated = attributes().find_map(|attributes| attributes.int("align"));
                    let (size, align) =
                        (crate::data::size_of(&module.layout, ty)?, stated.unwrap_or(module.layout.abi_align(ty)));
                    let copy = self.new_object(size, align, None);
                    self.copy_memory(
                        "memcpy",
                        &copy,
                        &Pointer::plain(value, stated.unwrap_or(1)),
                        &number(self.word_bits, size as i64),
                    )?;
                    value = copy.address;
                }
                let (extension, is_variadic) =
                    (extension(attributes(), self.dag.width(&value)), position >= call.signature.params.len());
                arguments.push(Argument { value, extension, is_variadic });
            }
        }
        let direct = called_global(instruction).filter(|&id| module.globals[id].variable().is_none());
        let is_private = direct.is_some_and(|id| module.globals[id].linkage.is_local());
        check_convention(call.convention.as_ref(), is_private, &self.assign_arguments(&arguments))?;
        Ok(match direct {
            Some(id) => (Callee::Symbol(self.context.symbols.of(id)), None, arguments),
            None => (Callee::Indirect, Some(self.scalar(&instruction.operands[0])?), arguments),
        })
    }

    fn assign_arguments(&self, arguments: &[Argument]) -> Assignment {
        self.assign(arguments.iter().map(|argument| (self.dag.width(&argument.value), argument.is_variadic)))
    }

    /// Stores what goes on the stack, and gives the contents of the argument registers.
    fn pass(&mut self, arguments: &[Argument]) -> Operands {
        let assignment = self.assign_arguments(arguments);
        let mut registers = Operands::from_elem(number(self.word_bits, 0), assignment.registers);
        self.outline.outgoing_len = self.outline.outgoing_len.max(assignment.stack_len);
        for (Argument { value, extension, .. }, placement) in arguments.iter().zip(&assignment.placements) {
            let (words, homes) = match placement {
                Placement::Words(homes) => (self.split(value, *extension), &homes[..]),
                Placement::Reference(home) => {
                    let size = u64::from(self.dag.promoted(self.dag.width(value)) / 8);
                    let copy = self.new_object(size, size, None);
                    self.store(&copy, value);
                    (Operands::from_elem(copy.address, 1), std::slice::from_ref(home))
                }
            };
            for (word, home) in words.into_iter().zip(homes) {
                match *home {
                    Home::Register(position) => registers[position] = word,
                    Home::Stack(offset) => {
                        let pointer = self.stack_argument(Slot::Outgoing, offset as i64);
                        self.store(&pointer, &word);
                    }
                }
            }
        }
        registers
    }

    fn call(
        &mut self,
        (callee, address, mut arguments): (Callee, Option<Operand>, Vec<Argument>),
        ty: &Type,
        extension: Extension,
    ) -> Fallible<Leaves> {
        let layout = &self.context.module.layout;
        let mut memory = None;
        if self.returns_in_memory(ty)? {
            let object =
                memory.insert(self.new_object(crate::data::size_of(layout, ty)?, layout.preferred_align(ty), None));
            arguments
                .insert(0, Argument { value: object.address.clone(), extension: Extension::Any, is_variadic: false });
        }
        let registers = self.pass(&arguments);
        let call = self.effect(Kind::Call(callee), registers.into_iter().chain(address));
        self.dag.place.region += 1;
        if let Some(memory) = memory {
            return self.load_all(&memory, ty, |_| false);
        }
        let (mut leaves, mut positions) = (Leaves::new(), 0..);
        for scalar in self.scalars(ty)? {
            let positions = positions.by_ref().take(self.word_count(scalar.width));
            let words: Operands = positions
                .map(|position| self.dag.word(Kind::Result(position, extension), [call.into()]).into())
                .collect();
            leaves.push(self.join(&words, scalar.width));
        }
        Ok(leaves)
    }

    pub(super) fn call_instruction(&mut self, instruction: &Instruction, call: &Call) -> Fallible<Leaves> {
        if instruction.flags.contains(Flags::MUSTTAIL) {
            return Err("a `musttail` call that passes anything in memory".into());
        }
        let declared = self.declaration(instruction, call).map(|callee| &callee.attributes);
        if declared.into_iter().chain([&call.attributes]).any(|attributes| attributes.has("returns_twice")) {
            return Err("a call that returns twice".into());
        }
        let parts = self.call_parts(instruction, call)?;
        self.call(parts, &instruction.ty, self.result_extension(instruction, call))
    }

    pub(super) fn call_named(&mut self, name: &str, operands: &[&Operand], ty: &Type) -> Fallible<Leaves> {
        let plain =
            |&value: &&Operand| Argument { value: value.clone(), extension: Extension::Any, is_variadic: false };
        let callee = Callee::Symbol(self.context.unit.symbol(name));
        self.call((callee, None, operands.iter().map(plain).collect()), ty, Extension::Any)
    }

    pub(super) fn wide_division(&mut self, op: BinaryOp, a: &Operand, b: &Operand) -> Fallible<Operand> {
        let how = if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) { Extension::Sign(0) } else { Extension::Zero(0) };
        let [wide_a, wide_b] = [a, b].map(|operand| self.resize(operand, MAX_WIDTH, how));
        let name = format!("{WIDE_DIVISION_PREFIX}{}", op.keyword());
        let result = self.call_named(&name, &[&wide_a, &wide_b], &Type::Int(MAX_WIDTH))?;
        Ok(self.resize(&result[0], self.dag.width(a), how))
    }

    /// Ends the block with a jump to the callee, if this is a `tail` call whose result is returned as it is, and which
    /// needs nothing of this frame.
    pub(super) fn tail_call(&mut self, value: Value, later: &[Value]) -> Fallible<bool> {
        let (body, instruction) = (self.body, &self.body.values[value]);
        let Opcode::Call(call) = &instruction.opcode else { return Ok(false) };
        let next = later.iter().map(|&next| &body.values[next]).find(|next| !next.opcode.is_debug_record());
        let width = instruction.ty.number_width().filter(|&width| width < self.word_bits);
        let returned =
            width.map_or(Extension::Any, |width| extension([&self.function.result_attributes].into_iter(), width));
        let is_returned = |next: &Instruction| {
            next.opcode == Opcode::Ret && next.operands.iter().all(|result| *result == value.into())
        };
        if !instruction.flags.intersects(Flags::TAIL | Flags::MUSTTAIL)
            || !next.is_some_and(is_returned)
            || self.context.module.called_intrinsic(instruction).is_some()
            || ![Extension::Any, self.result_extension(instruction, call)].contains(&returned)
            || self.function.signature.variadic
            || self.returns_in_memory(&instruction.ty)?
        {
            return Ok(false);
        }
        let declared = self.declaration(instruction, call).into_iter().flat_map(|callee| &callee.param_attributes);
        if declared.chain(&call.argument_attributes).any(|attributes| attributes.has("byval")) {
            return Ok(false);
        }
        let (callee, address, arguments) = self.call_parts(instruction, call)?;
        let assignment = self.assign_arguments(&arguments);
        if assignment.stack_len > 0
            || assignment.placements.iter().any(|placement| matches!(placement, Placement::Reference(_)))
        {
            return Ok(false);
        }
        let registers = self.pass(&arguments);
        self.exit(Exit::TailCall(callee), registers.into_iter().chain(address), &[]);
        Ok(true)
    }
}
