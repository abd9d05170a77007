//! The calls of the source, by callee.
//!
//! Machine code does not say how many arguments a call has. So all calls of one callee get one signature, with a
//! parameter for each part of a register that any of them specifies. The source passes poison for the other parts.

use crate::{
    Fallible, Program,
    abi::{Interface, Outcome},
};
use lockstep_codegen::{Home, Placement};
use lockstep_ir::{
    Attributes, Body, Call, Flags, Function, FunctionType, GlobalId, Instruction, Opcode, Operand, Type, Value,
    semantics::called_global,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// `None` stands for all indirect calls.
pub(crate) type Callees = BTreeMap<Option<GlobalId>, Callee>;

#[derive(Clone)]
pub(crate) struct Callee {
    pub parts: Vec<Part>,
    pub result: Outcome,
    /// As in [`Interface`], if all calls agree.
    pub returned_address: Option<Home>,
    pub stack_len: u64,
    /// Each call is undefined if it returns.
    pub never_returns: bool,
    /// No call may access the caller's stack.
    pub is_always_tail: bool,
    pub sites: Vec<(Value, Interface)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Bits {
        home: Home,
        low: u32,
        width: u32,
    },
    /// A value whose address is passed.
    Copy {
        home: Home,
        width: u32,
    },
    /// How many bytes of the stack hold arguments. The code's is a guess, which must then be the source's.
    StackLen,
}

impl Part {
    pub fn width(self) -> u32 {
        if let Part::Bits { width, .. } | Part::Copy { width, .. } = self { width } else { u32::BITS }
    }
}

impl Callee {
    /// One that the source does not call.
    pub fn without_calls() -> Self {
        let result = Outcome { ty: Type::Void, scalars: Vec::new(), address: None };
        Self {
            parts: Vec::new(),
            result,
            returned_address: None,
            stack_len: 0,
            never_returns: false,
            is_always_tail: true,
            sites: Vec::new(),
        }
    }

    pub fn declaration(&self) -> Function {
        Function::new(self.result.ty.clone(), self.parts.iter().map(|part| Type::Int(part.width())))
    }

    /// Without attributes.
    pub fn call(&self) -> Call {
        let Function { signature, convention, attributes, result_attributes, param_attributes, .. } =
            self.declaration();
        Call {
            signature,
            convention,
            attributes,
            result_attributes,
            argument_attributes: param_attributes,
            bundles: Vec::new(),
        }
    }
}

/// The attributes of a call, and those of the declaration that it names.
pub(crate) struct Site<'a> {
    pub call: &'a Call,
    pub declaration: Option<&'a Function>,
}

impl<'a> Site<'a> {
    pub fn of(program: &Program<'a>, instruction: &'a Instruction) -> Option<Self> {
        let Opcode::Call(call) = &instruction.opcode else { return None };
        let is_typed = |function: &&Function| Arc::<FunctionType>::eq(&function.signature, &call.signature);
        let declaration = called_global(instruction).and_then(|id| program.module.globals[id].function());
        program
            .module
            .called_intrinsic(instruction)
            .is_none()
            .then(|| Self { call, declaration: declaration.filter(is_typed) })
    }

    pub fn attributes(&self) -> Vec<&'a Attributes> {
        [&self.call.attributes].into_iter().chain(self.declaration.map(|it| &it.attributes)).collect()
    }

    pub fn result_attributes(&self) -> Vec<&'a Attributes> {
        [&self.call.result_attributes].into_iter().chain(self.declaration.map(|it| &it.result_attributes)).collect()
    }

    pub fn argument_attributes(&self, position: usize) -> Vec<&'a Attributes> {
        let declared = self.declaration.and_then(|it| it.param_attributes.get(position));
        [&self.call.argument_attributes[position]].into_iter().chain(declared).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.attributes().iter().any(|list| list.has(name))
    }
}

pub(crate) fn callees<'a>(program: &Program<'a>, body: &'a Body) -> Fallible<Callees> {
    let mut all = Callees::new();
    for code in body.order.iter().map(|&block| &body.blocks[block].instructions) {
        for (index, &value) in code.iter().enumerate() {
            let instruction = &body.values[value];
            let Some(site) = Site::of(program, instruction) else { continue };
            if site.has("returns_twice") || !site.call.bundles.is_empty() {
                return Err("a call that returns twice or has an operand bundle, in machine code".into());
            }
            let typed =
                |(position, operand): (usize, &'a Operand)| (body.type_of(operand), site.argument_attributes(position));
            let arguments: Vec<_> = site.call.arguments(&instruction.operands).iter().enumerate().map(typed).collect();
            let (result, fixed_count) = ((&instruction.ty, site.result_attributes()), site.call.signature.params.len());
            let interface = program.interface(site.call.convention.as_ref(), result, &arguments, fixed_count)?;
            let callee = all.entry(called_global(instruction)).or_insert_with(|| Callee {
                result: interface.result.clone(),
                returned_address: interface.returned_address,
                never_returns: true,
                ..Callee::without_calls()
            });
            callee.result = common_result(&callee.result, &interface.result)?;
            callee.returned_address = callee.returned_address.filter(|&home| interface.returned_address == Some(home));
            callee.stack_len = callee.stack_len.max(interface.stack_len);
            callee.never_returns &= site.has("noreturn") || body.values[code[index + 1]].opcode == Opcode::Unreachable;
            callee.is_always_tail &= instruction.flags.intersects(Flags::TAIL | Flags::MUSTTAIL);
            callee.sites.push((value, Interface { is_variadic: site.call.signature.variadic, ..interface }));
        }
    }
    for callee in all.values_mut() {
        callee.parts = parts(&callee.sites, program.word_bits());
        // Code that pushes its arguments has room for no more than those of each call.
        let differ = callee.sites.iter().any(|(_, it)| it.stack_len != callee.stack_len);
        callee.parts.extend((differ && program.backend().registers().link.is_none()).then_some(Part::StackLen));
    }
    Ok(all)
}

/// A call without a result may share that of others, unless that would say something of its registers.
fn common_result(a: &Outcome, b: &Outcome) -> Fallible<Outcome> {
    let is_free =
        |it: &Outcome| it.address.is_none() && it.scalars.iter().all(|it| it.extension == crate::abi::Extension::Any);
    match (a, b) {
        _ if a == b => Ok(a.clone()),
        (Outcome { ty: Type::Void, .. }, other) | (other, Outcome { ty: Type::Void, .. }) if is_free(other) => {
            Ok(other.clone())
        }
        _ => Err("calls with different results that machine code does not tell apart".into()),
    }
}

fn parts(sites: &[(Value, Interface)], word_bits: u32) -> Vec<Part> {
    let (mut ends, mut parts) = (BTreeMap::<Home, BTreeSet<u32>>::new(), BTreeSet::new());
    for argument in sites.iter().flat_map(|(_, interface)| &interface.arguments) {
        match &argument.placement {
            Placement::Copy(_) | Placement::Split(..) => unreachable!("`byval` has no model"),
            &Placement::Reference(home) => drop(parts.insert(Part::Copy { home, width: argument.scalar.width })),
            Placement::Words(homes) => {
                for (&home, low) in homes.iter().zip((0..).step_by(word_bits as usize)) {
                    ends.entry(home).or_default().insert(word_bits.min(argument.scalar.specified_width - low));
                }
            }
        }
    }
    for (home, ends) in ends {
        let starts = [0].into_iter().chain(ends.iter().copied());
        parts.extend(starts.zip(&ends).map(|(low, end)| Part::Bits { home, low, width: end - low }));
    }
    parts.into_iter().collect()
}
