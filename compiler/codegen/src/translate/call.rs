//! Parameters, calls and returns. The target says where each scalar goes.

use super::{Leaves, Translator, memory::Pointer};
use crate::{
    Assignment, Fallible, Home, Passed, Placement,
    dag::{Callee, Exit, Extension, Kind, Operands, Slot, number},
    machine::runtime_name,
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
    passed: Passed,
    /// What is known of the alignment of a `byval` pointer.
    align: u64,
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

/// `fastcc` is taken as C's convention. LLVM's may go on with more registers once those run out, which matters only if code of
/// LLVM's can be on the other side.
fn check_convention(convention: Option<&Name>, is_private: bool, assignment: &Assignment) -> Fallible<()> {
    let is_on_stack = |placement: &Placement| match placement {
        Placement::Words(homes) => homes.iter().any(|home| matches!(home, Home::Stack(_))),
        Placement::Reference(home) => matches!(home, Home::Stack(_)),
        Placement::Copy(_) | Placement::Split(..) => true,
    };
    match convention.map(|name| &**name) {
        _ if let Some(obstacle) = assignment.obstacle => Err(obstacle.into()),
        None | Some("ccc" | "coldcc") => Ok(()),
        Some("fastcc") if is_private || !assignment.placements.iter().any(is_on_stack) => Ok(()),
        Some(other) => Err(format!("the calling convention `{other}`")),
    }
}

impl<'a> Translator<'a> {
    /// What the target needs to know of each scalar of a parameter or an argument, with its width.
    fn describe(&self, ty: &Type, attributes: &[&Attributes]) -> Fallible<Vec<(Passed, u32)>> {
        attributes.iter().copied().try_for_each(check_attributes)?;
        let (layout, scalars) = (&self.context.module.layout, self.scalars(ty)?);
        let copy = match attributes.iter().find_map(|attributes| attributes.get("byval")) {
            Some(_) if self.segment_of(ty).is_some() => return Err("`byval` from a segment".into()),
            Some(AttributeValue::Type(ty)) => {
                let stated = attributes.iter().find_map(|attributes| attributes.int("align"));
                Some((crate::data::size_of(layout, ty)?, stated.unwrap_or(layout.abi_align(ty))))
            }
            _ => None,
        };
        let is_result_address = attributes.iter().any(|attributes| attributes.has("sret"));
        let widths: Vec<_> = scalars.iter().map(|scalar| scalar.width).collect();
        let describe = |(index, &width): (usize, &u32)| {
            let array = Passed::array_of(ty, &widths).filter(|_| index == 0);
            (Passed { words: self.word_count(width), width, is_variadic: false, is_result_address, array, copy }, width)
        };
        Ok(widths.iter().enumerate().map(describe).collect())
    }

    /// What may be assumed of a register that holds a value of this width. Only an extension to all of it is of use.
    fn trusted(&self, extension: Extension, width: u32, is_result: bool) -> Extension {
        let specified = (self.context.backend.platform().extended_bits)(width, is_result);
        if width < self.word_bits && specified.is_none_or(|bits| bits >= self.word_bits) {
            extension
        } else {
            Extension::Any
        }
    }

    /// How a value must be extended when it is passed or returned.
    fn owed(&self, stated: Extension, width: u32) -> Extension {
        let is_implied = width == 1 && stated == Extension::Any && self.context.backend.platform().extends_booleans;
        if is_implied { Extension::Zero(1) } else { stated }
    }

    /// How many words of a result find no register.
    fn excess_words(&self, ty: &Type) -> Fallible<usize> {
        let words: usize = self.scalars(ty)?.iter().map(|scalar| self.word_count(scalar.width)).sum();
        Ok(words.saturating_sub(self.context.backend.registers().results.len()))
    }

    fn returns_in_memory(&self, ty: &Type, is_variadic: bool) -> Fallible<bool> {
        let (backend, widths) = (self.context.backend, Vec::from_iter(self.scalars(ty)?.iter().map(|it| it.width)));
        let is_large = backend.returns_in_memory(&widths, widths.iter().map(|&width| self.word_count(width)).sum());
        Ok(is_large && (is_variadic || !backend.platform().returns_on_stack))
    }

    /// The word of a result at this position, if it finds no register. `start` is where the arguments in the area end.
    fn excess_word(&mut self, area: Slot, start: u64, position: usize) -> Option<Pointer> {
        let index = position.checked_sub(self.context.backend.registers().results.len())?;
        Some(self.stack_argument(area, (start + index as u64 * self.word_len()) as i64))
    }

    pub(super) fn stack_argument(&mut self, area: Slot, offset: i64) -> Pointer {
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
        if self.returns_in_memory(&function.signature.result, function.signature.variadic)? {
            scalars.push((None, (Passed::RESULT_ADDRESS, word_bits), Extension::Any));
        }
        for (&param, attributes) in self.body.params.iter().zip(&function.param_attributes) {
            let described = self.describe(&self.body.values[param].ty, &[attributes])?.into_iter();
            scalars.extend(described.map(|it| (Some(param), it, extension([attributes].into_iter(), it.1))));
        }
        let assignment =
            self.context.backend.assign(&Vec::from_iter(scalars.iter().map(|(_, (passed, _), _)| *passed)));
        let is_private = is_private || self.context.backend.registers().fast_arguments.is_empty();
        check_convention(function.convention.as_ref(), is_private, &assignment)?;
        let mut rests = Vec::new();
        for ((param, (passed, width), extension), placement) in scalars.into_iter().zip(&assignment.placements) {
            let extension = self.trusted(extension, width, false);
            let mut leaf = match placement {
                Placement::Words(homes) => {
                    let words: Operands = homes.iter().map(|&home| self.receive(home, extension)).collect();
                    self.join(&words, width)
                }
                &Placement::Reference(home) => {
                    let copy = Pointer::plain(self.receive(home, Extension::Any), self.word_len());
                    let bytes = self.advanced(&copy, self.context.backend.offset_in_copy(width));
                    self.load(&bytes, width, false)
                }
                &Placement::Copy(offset) => self.stack_argument(Slot::Incoming, offset as i64).address,
                Placement::Split(positions, offset) => {
                    let (size, align) = passed.copy.expect("only a copy is split");
                    let copy = self.new_copy(size, align);
                    for (index, position) in (0..).zip(positions.clone()) {
                        let word = self.receive(Home::Register(position), Extension::Any);
                        let pointer = self.advanced(&copy, index * self.word_len());
                        self.store(&pointer, &word);
                    }
                    let (rest, len) = self.rest_of_copy(&copy, size, positions.len());
                    rests.push((rest, self.stack_argument(Slot::Incoming, *offset as i64), len));
                    copy.address
                }
            };
            if let Some((size, align)) = passed.copy.filter(|_| self.context.backend.platform().callee_copies) {
                let copy = self.new_object(size, align, None);
                self.copy_memory("memcpy", &copy, &Pointer::plain(leaf, align), &number(word_bits, size as i64))?;
                leaf = copy.address;
            }
            if passed.is_result_address && self.context.backend.platform().returns_result_address {
                self.returned_address = Some(leaf.clone());
            }
            match param {
                Some(param) => self.values[param].push(leaf),
                None => self.result_address = Some(leaf),
            }
        }
        self.named = assignment;
        if function.signature.variadic {
            self.save_variadic_registers();
        }
        rests.iter().try_for_each(|(to, from, len)| self.copy_memory("memcpy", to, from, len))
    }

    /// An object of whole words, for a `byval` argument that is split.
    fn new_copy(&mut self, size: u64, align: u64) -> Pointer {
        self.new_object(size.next_multiple_of(self.word_len()), align.max(self.word_len()), None)
    }

    /// What follows its first words, and how long that is.
    fn rest_of_copy(&mut self, copy: &Pointer, size: u64, words: usize) -> (Pointer, Operand) {
        let start = words as u64 * self.word_len();
        (self.advanced(copy, start), number(self.word_bits, size.saturating_sub(start) as i64))
    }

    pub(super) fn receive(&mut self, home: Home, extension: Extension) -> Operand {
        match home {
            Home::Stack(offset) => {
                let pointer = self.stack_argument(Slot::Incoming, offset as i64);
                self.load(&pointer, self.word_bits, true)
            }
            Home::Register(position) => {
                let input = self.dag.word(Kind::Input(extension), []);
                self.outline.arguments.push((input, self.context.backend.registers().argument(position)));
                input.into()
            }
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
                    let width = self.dag.width(&leaf);
                    let stated = extension([&self.function.result_attributes].into_iter(), width);
                    words.extend(self.split(&leaf, self.owed(stated, width)));
                }
            }
            (None, _) => {}
        }
        while let Some(pointer) = self.excess_word(Slot::Incoming, self.named.stack_len, words.len().saturating_sub(1))
        {
            self.store(&pointer, &words.pop().expect("a word"));
        }
        if words.is_empty() {
            words.extend(self.returned_address.clone());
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

    /// The callee, its address if it is indirect, and the arguments.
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
            let attributes = Vec::from_iter([&call.argument_attributes[position]].into_iter().chain(declared));
            let described = self.describe(self.body.type_of(operand), &attributes)?;
            let align = attributes.iter().find_map(|attributes| attributes.int("align")).unwrap_or(1);
            for (value, (passed, width)) in self.leaves(operand)?.into_iter().zip(described) {
                let extension = self.owed(extension(attributes.iter().copied(), width), width);
                let passed = Passed { is_variadic: position >= call.signature.params.len(), ..passed };
                arguments.push(Argument { value, extension, passed, align });
            }
        }
        let direct = called_global(instruction).filter(|&id| module.globals[id].variable().is_none());
        let is_private = direct.is_some_and(|id| module.globals[id].linkage.is_local());
        let is_private = is_private || self.context.backend.registers().fast_arguments.is_empty();
        check_convention(call.convention.as_ref(), is_private, &self.assign_arguments(&arguments))?;
        Ok(match direct {
            Some(id) => (Callee::Symbol(self.context.symbols.of(id)), None, arguments),
            None => (Callee::Indirect, Some(self.scalar(&instruction.operands[0])?), arguments),
        })
    }

    fn assign_arguments(&self, arguments: &[Argument]) -> Assignment {
        self.context.backend.assign(&Vec::from_iter(arguments.iter().map(|argument| argument.passed)))
    }

    fn plain_argument(&self, value: &Operand, passed: Passed) -> Argument {
        let passed = Passed { words: self.word_count(self.dag.width(value)), ..passed };
        Argument { value: value.clone(), extension: Extension::Any, passed, align: 1 }
    }

    /// Stores what goes on the stack. Gives the contents of the argument registers and then of another, with its number.
    fn pass(&mut self, arguments: &[Argument], is_variadic: bool) -> Fallible<(Operands, Option<u8>)> {
        let (assignment, backend) = (self.assign_arguments(arguments), self.context.backend);
        let mut registers = Operands::from_elem(number(self.word_bits, 0), assignment.registers);
        // No argument is in a vector register.
        let counter = backend.platform().variadic_bound.filter(|_| is_variadic);
        let mut other = counter.map(|(register, _)| (number(self.word_bits, 0), register));
        self.outline.outgoing_len = self.outline.outgoing_len.max(assignment.stack_len);
        for (Argument { value, extension, passed, align }, placement) in arguments.iter().zip(&assignment.placements) {
            let mut value = value;
            let copy = passed.copy.map(|(size, needed)| match *placement {
                Placement::Copy(offset) => (self.stack_argument(Slot::Outgoing, offset as i64), size),
                Placement::Split(..) => (self.new_copy(size, needed), size),
                _ => (self.new_object(size, needed, None), size),
            });
            if let Some((copy, size)) = &copy {
                let (original, size) = (Pointer::plain(value.clone(), *align), number(self.word_bits, *size as i64));
                self.copy_memory("memcpy", copy, &original, &size)?;
                value = &copy.address;
            }
            let (words, homes) = match placement {
                Placement::Words(homes) => (self.split(value, *extension), &homes[..]),
                Placement::Copy(_) => continue,
                Placement::Split(positions, offset) => {
                    let (copy, size) = copy.as_ref().expect("only a copy is split");
                    let (rest, len) = self.rest_of_copy(copy, *size, positions.len());
                    let outgoing = self.stack_argument(Slot::Outgoing, *offset as i64);
                    self.copy_memory("memcpy", &outgoing, &rest, &len)?;
                    for (index, position) in (0..).zip(positions.clone()) {
                        let pointer = self.advanced(copy, index * self.word_len());
                        registers[position] = self.load(&pointer, self.word_bits, false);
                    }
                    continue;
                }
                Placement::Reference(home) => {
                    let size = u64::from(self.dag.promoted(self.dag.width(value)) / 8);
                    let copy = self.new_object(size, size.min(backend.stack_alignment()), None);
                    let bytes = self.advanced(&copy, backend.offset_in_copy(self.dag.width(value)));
                    self.store(&bytes, value);
                    (Operands::from_elem(copy.address, 1), std::slice::from_ref(home))
                }
            };
            for (word, home) in words.into_iter().zip(homes) {
                match *home {
                    Home::Register(position) if position < registers.len() => registers[position] = word,
                    Home::Register(position) => other = Some((word, backend.registers().argument(position))),
                    Home::Stack(offset) => {
                        let pointer = self.stack_argument(Slot::Outgoing, offset as i64);
                        self.store(&pointer, &word);
                    }
                }
            }
        }
        let (word, other) = other.unzip();
        Ok((registers.into_iter().chain(word).collect(), other))
    }

    fn call(
        &mut self,
        (callee, address, mut arguments): (Callee, Option<Operand>, Vec<Argument>),
        (ty, extension): (&Type, Extension),
        is_variadic: bool,
    ) -> Fallible<Leaves> {
        let layout = &self.context.module.layout;
        let mut memory = None;
        if self.returns_in_memory(ty, is_variadic)? {
            let object =
                memory.insert(self.new_object(crate::data::size_of(layout, ty)?, layout.preferred_align(ty), None));
            arguments.insert(0, self.plain_argument(&object.address, Passed::RESULT_ADDRESS));
        }
        let (registers, other) = self.pass(&arguments, is_variadic)?;
        let call = self.effect(Kind::Call(callee, other), registers.into_iter().chain(address));
        self.dag.place.region += 1;
        if let Some(memory) = memory {
            return self.load_all(&memory, ty, |_| false);
        }
        let (mut leaves, mut positions, end) = (Leaves::new(), 0.., self.assign_arguments(&arguments).stack_len);
        let excess_len = self.excess_words(ty)? as u64 * self.word_len();
        self.outline.outgoing_len = self.outline.outgoing_len.max(end + excess_len);
        for scalar in self.scalars(ty)? {
            let extension = self.trusted(extension, scalar.width, true);
            let positions = positions.by_ref().take(self.word_count(scalar.width));
            let word = |position| match self.excess_word(Slot::Outgoing, end, position) {
                Some(pointer) => self.load(&pointer, self.word_bits, true),
                None => self.dag.word(Kind::Result(position as u8, extension), [call.into()]).into(),
            };
            let words: Operands = positions.map(word).collect();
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
        self.call(parts, (&instruction.ty, self.result_extension(instruction, call)), call.signature.variadic)
    }

    pub(super) fn call_named(&mut self, name: &str, operands: &[&Operand], ty: &Type) -> Fallible<Leaves> {
        let arguments = operands.iter().map(|value| self.plain_argument(value, Passed::default())).collect();
        let callee = Callee::Symbol(self.context.unit.symbol(name));
        self.call((callee, None, arguments), (ty, Extension::Any), false)
    }

    /// Otherwise rules divide it, or call the runtime library with registers.
    pub(super) fn needs_wide_division(&self, width: u32) -> bool {
        width > if self.context.backend.platform().wide_in_memory { self.word_bits } else { 2 * self.word_bits }
    }

    pub(super) fn wide_division(&mut self, op: BinaryOp, a: &Operand, b: &Operand) -> Fallible<Operand> {
        let how = if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) { Extension::Sign(0) } else { Extension::Zero(0) };
        let [wide_a, wide_b] = [a, b].map(|operand| self.resize(operand, MAX_WIDTH, how));
        let name = match 2 * self.word_bits {
            MAX_WIDTH => runtime_name(self.context.backend.runtime_prefix(), op, MAX_WIDTH),
            _ => format!("{WIDE_DIVISION_PREFIX}{}", op.keyword()),
        };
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
            || matches!(instruction.operands[0], Operand::InlineAsm(_))
            || self.context.module.called_intrinsic(instruction).is_some()
            || ![Extension::Any, self.result_extension(instruction, call)].contains(&returned)
            || self.function.signature.variadic
            || self.returned_address.is_some()
            || self.returns_in_memory(&instruction.ty, true)?
        {
            return Ok(false);
        }
        let declared = self.declaration(instruction, call).into_iter().flat_map(|callee| &callee.param_attributes);
        if declared.chain(&call.argument_attributes).any(|attributes| attributes.has("byval")) {
            return Ok(false);
        }
        let (callee, address, arguments) = self.call_parts(instruction, call)?;
        let (assignment, registers) = (self.assign_arguments(&arguments), self.context.backend.registers());
        if assignment.stack_len > self.context.backend.platform().save_area
            || registers.arguments.iter().take(assignment.registers).any(|number| registers.saved.contains(number))
            || assignment.placements.iter().any(|placement| matches!(placement, Placement::Reference(_)))
        {
            return Ok(false);
        }
        let (registers, other) = self.pass(&arguments, call.signature.variadic)?;
        self.exit(Exit::TailCall(callee, other), registers.into_iter().chain(address), &[]);
        Ok(true)
    }
}
