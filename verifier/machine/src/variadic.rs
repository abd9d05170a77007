//! Functions that call `va_start`.
//!
//! Such a function saves the argument registers that it does not name. The source gets those as parameters, and saves
//! them too. Where a `va_list` is one pointer they go just below the arguments on the stack, so that it walks through
//! both: into a global that is anchored there and has no known end. Where it is a structure they go into allocas, and
//! that global has only the arguments on the stack.

use crate::{Program, abi::Interface, placement::Region};
use lockstep_bits::Bits;
use lockstep_codegen::{Assignment, VaField, VaList};
use lockstep_ir::{
    Access, ArrayType, Body, ConstantKind, Function, FunctionType, GlobalKind, Instruction, IntPredicate, Module,
    Opcode, Operand, Type, Value, Variable,
};
use lockstep_refine::Anchored;
use std::ops::Range;

/// An alloca in which the source saves registers.
pub(crate) struct SaveArea {
    pub value: Value,
    /// In the layout of a [`VaList`].
    pub bytes: Range<u64>,
    pub align: u64,
    /// One of its registers, and the offset of that in the alloca.
    pub witness: (u8, u64),
}

#[derive(Default)]
pub(crate) struct Variadic {
    pub region: Option<Region>,
    pub areas: Vec<SaveArea>,
}

struct Builder<'a> {
    body: &'a mut Body,
    word_bits: u32,
    /// What has been made, and is not yet in a block.
    code: Vec<Value>,
}

impl Builder<'_> {
    fn push(&mut self, opcode: Opcode, ty: Type, operands: Vec<Operand>) -> Value {
        self.code.push(self.body.values.push(Instruction::new(opcode, ty, operands)));
        self.code[self.code.len() - 1]
    }

    fn offset(&mut self, base: Operand, offset: u64) -> Operand {
        let offset = ConstantKind::Bits(Bits::new(self.word_bits, offset)).of(&Type::Int(self.word_bits));
        self.push(Opcode::GetElementPtr(Type::Int(8)), Type::Ptr(0), vec![base, offset.into()]).into()
    }

    /// The access of a field, which is aligned as far as a word.
    fn access(&self, offset: u64) -> Access {
        Access { align: Some(1 << (offset | u64::from(self.word_bits / 8)).trailing_zeros()), atomic: None }
    }

    fn store(&mut self, value: Operand, base: &Operand, offset: u64) {
        let address = self.offset(base.clone(), offset);
        self.push(Opcode::Store(self.access(offset)), Type::Void, vec![value, address]);
    }

    fn param(&mut self, name: &str) -> Value {
        let param = Instruction::new(Opcode::Param, Type::Int(self.word_bits), Vec::new());
        self.body.params.push(self.body.values.push(Instruction { name: Some(name.into()), ..param }));
        self.body.params[self.body.params.len() - 1]
    }

    /// The address of an offset in the layout of the areas, if one reaches it.
    fn saved(&mut self, areas: &[SaveArea], offset: u64, may_be_end: bool) -> Option<Operand> {
        let area = areas.iter().find(|it| it.bytes.contains(&offset) || (may_be_end && offset == it.bytes.end))?;
        Some(self.offset(area.value.into(), offset - area.bytes.start))
    }
}

/// Whether the registers that a `va_list` reaches are known.
pub(crate) fn has_model(program: &Program<'_>) -> bool {
    program.backend().va_list(&Assignment::default()).is_none()
        || !program.backend().platform().saved_vectors.is_empty()
}

/// Rewrites a function and its interface.
pub(crate) fn expand(
    program: &Program<'_>,
    module: &mut Module,
    function: &mut Function,
    interface: &mut Interface,
) -> Variadic {
    let (backend, word_len) = (program.backend(), u64::from(program.word_bits() / 8));
    let named = Assignment { registers: interface.registers, stack_len: interface.stack_len, ..Assignment::default() };
    let (list, body) = (backend.va_list(&named), function.body.as_mut().expect("a definition"));
    let uses_them = body.instructions().any(|(_, it)| module.called_intrinsic(it) == Some("va_start"));
    let (mut builder, mut variadic) =
        (Builder { body, word_bits: program.word_bits(), code: Vec::new() }, Variadic::default());
    let mut stack = None;
    if uses_them && function.signature.variadic {
        let below = if list.is_some() { 0 } else { (backend.registers().arguments.len() - named.registers) as u64 };
        let (global, end) = (declare_stack(module, program.word_bits(), below), interface.stack_len as i64);
        variadic.region =
            Some(Region { bytes: end - (below * word_len) as i64..end, object: Some(Anchored::Global(global)) });
        variadic.areas = save_registers(program, &mut builder, interface, stack.insert(module.address_of(global)));
        let entry = builder.body.entry();
        builder.body.blocks[entry].instructions.splice(..0, std::mem::take(&mut builder.code));
    }
    let list = list.unwrap_or(VaList { len: word_len, vector_len: 0, fields: vec![(0, VaField::Stack)] });
    for block in builder.body.order.clone() {
        for value in builder.body.blocks[block].instructions.clone() {
            let call = builder.body.values[value].clone();
            match (module.called_intrinsic(&call), &call.operands[..], &stack) {
                (Some("va_end"), ..) => {}
                (Some("va_start"), [_, to], Some(stack)) => {
                    for &(offset, field) in &list.fields {
                        let value = match field {
                            VaField::Stack => stack.clone(),
                            VaField::Number(it) => {
                                ConstantKind::Bits(Bits::from_i64(32, it.into())).of(&Type::Int(32)).into()
                            }
                            // Nothing reads the address of an empty area.
                            VaField::Saved(at) => {
                                let is_empty = variadic.areas.iter().all(|it| it.bytes.start >= at) && at > 0;
                                let address = builder.saved(&variadic.areas, at, true).filter(|_| !is_empty);
                                address.unwrap_or_else(|| ConstantKind::Poison.of(&Type::Ptr(0)).into())
                            }
                        };
                        builder.store(value, to, offset);
                    }
                }
                (Some("va_copy"), [_, to, from], _) => {
                    for &(offset, field) in &list.fields {
                        let ty = if matches!(field, VaField::Number(_)) { Type::Int(32) } else { Type::Ptr(0) };
                        let address = builder.offset(from.clone(), offset);
                        let value = builder.push(Opcode::Load(builder.access(offset)), ty, vec![address]);
                        builder.store(value.into(), to, offset);
                    }
                }
                _ => builder.code.push(value),
            }
        }
        builder.body.blocks[block].instructions = std::mem::take(&mut builder.code);
    }
    let added = interface.unnamed.iter().map(|_| Type::Int(program.word_bits()));
    let params = function.signature.params.iter().cloned().chain(added).collect();
    function.param_attributes.extend(interface.unnamed.iter().map(|_| Default::default()));
    function.signature = FunctionType { params, ..(*function.signature).clone() }.into();
    variadic
}

fn save_registers(
    program: &Program<'_>,
    builder: &mut Builder<'_>,
    interface: &mut Interface,
    stack: &Operand,
) -> Vec<SaveArea> {
    let (backend, platform, word_len) =
        (program.backend(), program.backend().platform(), u64::from(program.word_bits() / 8));
    let (general, first) = (backend.registers().arguments, interface.registers as u64 * word_len);
    let (all, general_len) = ([general, platform.saved_vectors].concat(), general.len() as u64 * word_len);
    let end = all.len() as u64 * word_len;
    let layout = match (platform.saved_vectors, platform.saves_vectors_apart) {
        ([], _) => Vec::new(),
        (_, true) => vec![(first..general_len, word_len), (general_len..end, 2 * word_len)],
        (_, false) => vec![(0..end, 2 * word_len)],
    };
    let area = |(bytes, align): (Range<u64>, u64)| {
        let element = Type::Array(ArrayType { element: Type::Int(8), len: bytes.end - bytes.start }.into());
        let value = builder.push(Opcode::Alloca { element, align: Some(align) }, Type::Ptr(0), Vec::new());
        let witness = bytes.start.max(first);
        SaveArea { value, align, witness: (all[(witness / word_len) as usize], witness - bytes.start), bytes }
    };
    let areas: Vec<_> = layout.into_iter().filter(|(bytes, _)| !bytes.is_empty()).map(area).collect();
    let mut receive = |builder: &mut Builder<'_>, number: u8| {
        interface.unnamed.push((number, builder.body.params.len()));
        Operand::from(builder.param(backend.register_names().get(usize::from(number)).unwrap_or(&"vector")))
    };
    // The vector registers need not be saved if the caller says that it uses none.
    let has_vectors = platform.variadic_bound.map(|(number, _)| {
        let (count, zero) = (receive(builder, number), ConstantKind::Zero.of(&Type::Int(8)).into());
        let count = builder.push(Opcode::Cast(lockstep_ir::CastOp::Trunc), Type::Int(8), vec![count]);
        builder.push(Opcode::ICmp(IntPredicate::Ne), Type::BOOL, vec![count.into(), zero])
    });
    for (&number, offset) in all.iter().zip((0..).step_by(word_len as usize)).filter(|&(_, offset)| offset >= first) {
        let (mut word, ty) = (receive(builder, number), Type::Int(program.word_bits()));
        if let Some(has_vectors) = has_vectors.filter(|_| offset >= general_len) {
            let operands = vec![has_vectors.into(), word, ConstantKind::Poison.of(&ty).into()];
            word = builder.push(Opcode::Select, ty, operands).into();
        }
        match builder.saved(&areas, offset, false) {
            Some(address) => builder.store(word, &address, 0),
            None => builder.store(word, stack, offset - first),
        }
    }
    areas
}

fn declare_stack(module: &mut Module, word_bits: u32, words: u64) -> lockstep_ir::GlobalId {
    let ty = Type::Array(ArrayType { element: Type::Int(word_bits), len: words }.into());
    let variable =
        Variable { ty, constant: false, thread_local: false, externally_initialized: false, initializer: None };
    // No global of a module that was read has a zero byte in its name.
    module.declare("variadic\0arguments", || GlobalKind::Variable(variable))
}
