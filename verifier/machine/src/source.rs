//! The source with the ABI spelt out: calls pass parts of registers, results are extended, and memory holds whole bytes.
//!
//! All else that changes only takes undefined behaviour away. So a proof for this copy holds for the source, and
//! where a counterexample might not, there is a doubt.

use crate::{
    Fallible, Program,
    abi::{Argument, Extension, Interface, Scalar},
    callees::{Callee, Callees, Part, Site},
};
use lockstep_bits::{Bits, Op};
use lockstep_codegen::Placement;
use lockstep_ir::{
    Attribute, AttributeValue, Attributes, BinaryOp, Body, CastOp, ConstantKind, Flags, Function, FunctionType,
    Instruction, IntPredicate, Module, Opcode, Operand, Type, Value,
    semantics::{Plan, called_global, is_modelled_value_attribute, leaf_types},
};
use rustc_hash::FxHashMap;

/// Attributes of a call whose loss cannot make right code look wrong.
const HARMLESS: [&str; 22] = [
    "builtin",
    "cold",
    "hot",
    "inlinehint",
    "minsize",
    "mustprogress",
    "nobuiltin",
    "nocallback",
    "noinline",
    "nomerge",
    "norecurse",
    "noreturn",
    "noundef",
    "nounwind",
    "optnone",
    "optsize",
    "signext",
    "ssp",
    "sspstrong",
    "uwtable",
    "willreturn",
    "zeroext",
];
/// Attributes of a function that ask for another prologue than the ABI's.
const SPECIAL_PROLOGUES: [&str; 5] = ["naked", "interrupt", "shadowcallstack", "safestack", "split-stack"];

pub(crate) struct Source {
    pub function: Function,
    pub doubts: FxHashMap<Value, String>,
}

struct Rewriter<'r, 'a> {
    program: &'r Program<'a>,
    module: &'r mut Module,
    body: Body,
    /// The instructions of the block so far.
    code: Vec<Value>,
    doubts: FxHashMap<Value, String>,
}

/// Fails on what machine code cannot be compared with.
pub(crate) fn check_support(program: &Program<'_>, function: &Function) -> Fallible<()> {
    let module = program.module;
    if let Some(attribute) = function.attributes.iter().find(|it| SPECIAL_PROLOGUES.contains(&&*it.name)) {
        return Err(format!("the attribute `{}` in machine code", attribute.name));
    }
    let plan = Plan::new(module, function).map_err(|error| error.0)?;
    for (value, instruction) in plan.body.instructions().filter(|(_, it)| !it.opcode.is_debug_record()) {
        let mut types = instruction.operands.iter().map(|it| plan.body.type_of(it)).chain([&instruction.ty]);
        let is_foreign = |ty: &&Type| {
            let is_integer = |leaf: &&Type| matches!(leaf, Type::Int(_) | Type::Ptr(0));
            ty.vector_shape().is_some() || leaf_types(ty).is_ok_and(|leaves| !leaves.iter().all(is_integer))
        };
        let what = match module.called_intrinsic(instruction) {
            _ if let Some(ty) = types.find(|ty| **ty != Type::Metadata && is_foreign(ty)) => format!("the type {ty}"),
            Some(name @ ("va_start" | "va_copy")) if !crate::variadic::has_model(program) => {
                format!("llvm.{name} on a structure")
            }
            Some(_) if crate::pseudo::of(program, plan.body, instruction).is_some() => continue,
            Some("trap" | "va_end" | "va_copy") => continue,
            Some("va_start") if function.signature.variadic => continue,
            Some(name) if plan.is_opaque(value) || name.ends_with("trap") => format!("llvm.{name}"),
            _ if matches!(instruction.operands.first(), Some(Operand::InlineAsm(_))) => "inline assembly".into(),
            _ if matches!(&instruction.opcode, Opcode::Load(it) | Opcode::Store(it) if it.atomic.is_some()) => {
                "an atomic access".into()
            }
            _ if matches!(instruction.opcode, Opcode::Other(_) | Opcode::Invoke(_)) => {
                format!("`{}`", instruction.opcode.mnemonic())
            }
            _ => continue,
        };
        return Err(format!("{what} in machine code"));
    }
    Ok(())
}

/// `module` is the program's outline, and gains the intrinsics that are needed.
pub(crate) fn rewrite<'a>(
    program: &Program<'a>,
    module: &mut Module,
    function: &'a Function,
    interface: &Interface,
    callees: &Callees,
) -> Source {
    let original = function.body.as_ref().expect("a definition");
    let mut rewriter =
        Rewriter { program, module, body: original.clone(), code: Vec::new(), doubts: Default::default() };
    let extended = interface.result.scalars.first().filter(|scalar| scalar.extension != Extension::Any);
    for &block in &original.order {
        for &value in &original.blocks[block].instructions {
            let instruction = &original.values[value];
            match &instruction.opcode {
                _ if program.module.called_intrinsic(instruction).is_some_and(|it| it.starts_with("lifetime.")) => {
                    continue;
                }
                _ if let Some(pseudo) = crate::pseudo::of(program, original, instruction) => {
                    rewriter.code.extend(crate::pseudo::spell_out(program, &pseudo, &mut rewriter.body, value));
                }
                _ if let Some(site) = Site::of(program, instruction) => {
                    rewriter.call(value, &site, &callees[&called_global(instruction)]);
                }
                Opcode::Ret if let Some(scalar) = extended => {
                    rewriter.body.values[value].operands =
                        vec![rewriter.specified_bits(&instruction.operands[0], scalar)];
                }
                Opcode::Load(_) | Opcode::Store(_) => rewriter.access(value),
                Opcode::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) => rewriter.shift(value),
                Opcode::Phi => rewriter.phi(value),
                _ => {}
            }
            rewriter.code.push(value);
        }
        rewriter.body.blocks[block].instructions = std::mem::take(&mut rewriter.code);
    }
    let Rewriter { body, mut doubts, .. } = rewriter;
    let plain = |list: &Attributes| list.without("signext").without("zeroext");
    let mut copy = Function {
        signature: function.signature.clone(),
        convention: None,
        attributes: function.attributes.with("no-builtins", AttributeValue::String(None)),
        result_attributes: plain(&function.result_attributes),
        param_attributes: function.param_attributes.iter().map(plain).collect(),
        body: None,
    };
    if let Some(scalar) = extended {
        let result = Type::Int(scalar.specified_width);
        copy.signature = FunctionType { result, ..(*function.signature).clone() }.into();
        if copy.result_attributes.has("range") || copy.param_attributes.iter().any(|it| it.has("returned")) {
            let returns = original.instructions().filter(|(_, it)| it.opcode == Opcode::Ret);
            doubts.extend(returns.map(|(value, _)| (value, "what is promised of the result is not modelled".into())));
        }
        copy.result_attributes = copy.result_attributes.without("range");
        copy.param_attributes.iter_mut().for_each(|list| *list = list.without("returned"));
    }
    Source { function: Function { body: Some(body), ..copy }, doubts }
}

impl Rewriter<'_, '_> {
    fn push(&mut self, instruction: Instruction) -> Operand {
        let value = self.body.values.push(instruction);
        self.code.push(value);
        value.into()
    }

    fn unary(&mut self, opcode: Opcode, ty: Type, operand: Operand) -> Operand {
        if *self.body.type_of(&operand) == ty {
            operand
        } else {
            self.push(Instruction::new(opcode, ty, vec![operand]))
        }
    }

    fn specified_bits(&mut self, whole: &Operand, scalar: &Scalar) -> Operand {
        let member = self.unary(Opcode::ExtractValue(scalar.path[..].into()), scalar.ty.clone(), whole.clone());
        let bits = self.unary(Opcode::Cast(CastOp::PtrToInt), Type::Int(scalar.width), member);
        let cast = if scalar.extension == Extension::Sign { CastOp::SExt } else { CastOp::ZExt };
        self.unary(Opcode::Cast(cast), Type::Int(scalar.specified_width), bits)
    }

    /// A shift that is too long stays poison, but gets the bits that the processor gives. A register can then match it.
    fn shift(&mut self, value: Value) {
        let shift = self.body.values[value].clone();
        let (Type::Int(width @ (32 | 64)), [shifted, amount @ Operand::Local(_)]) = (&shift.ty, &shift.operands[..])
        else {
            return;
        };
        if *width > self.program.word_bits() {
            return;
        }
        let number = |number: u32| Operand::from(ConstantKind::Bits(Bits::new(*width, number.into())).of(&shift.ty));
        let primitive =
            |op, operands: [Operand; 2]| Instruction::new(Opcode::Primitive(op), shift.ty.clone(), operands.into());
        let mask = self.program.backend().platform().shift_mask.unwrap_or(width - 1);
        let masked = self.push(primitive(Op::And, [amount.clone(), number(mask)]));
        let bits = self.push(Instruction { operands: vec![shifted.clone(), masked], name: None, ..shift.clone() });
        let exact = self.push(Instruction { name: None, flags: Flags::empty(), ..shift.clone() });
        let poison = self.push(primitive(Op::And, [exact, number(0)]));
        self.body.values[value] = Instruction { name: shift.name.clone(), ..primitive(Op::Or, [bits, poison]) };
    }

    /// A loop's register is compared with the bits of a phi, which for undef can be whatever the register holds.
    fn phi(&mut self, value: Value) {
        for operand in &mut self.body.values[value].operands {
            if let Operand::Constant(constant) = operand
                && constant.kind == ConstantKind::Poison
            {
                constant.kind = ConstantKind::Undef;
                self.doubts.insert(value, "a phi of poison is taken for one of undef".into());
            }
        }
    }

    /// Compilers store an integer that is not whole bytes with zeros above it, and rely on that when they load it.
    fn access(&mut self, value: Value) {
        if let Instruction { opcode: Opcode::Load(access) | Opcode::Store(access), flags: Flags::VOLATILE, .. } =
            &mut self.body.values[value]
        {
            access.align = Some(1);
        }
        let instruction = self.body.values[value].clone();
        if instruction.metadata.iter().any(|it| it.kind.starts_with("dereferenceable")) {
            self.doubts.insert(value, "a load may rely on `!dereferenceable`".into());
        }
        let is_load = matches!(instruction.opcode, Opcode::Load(_));
        let ty = if is_load { &instruction.ty } else { self.body.type_of(&instruction.operands[0]) };
        let &Type::Int(width) = ty else { return };
        let (align, whole) = (self.module.layout.abi_align(ty), Type::Int(width.next_multiple_of(8)));
        if width.is_multiple_of(8) {
            return;
        }
        let mut wide = Instruction { name: None, ..instruction.clone() };
        if let Opcode::Load(access) | Opcode::Store(access) = &mut wide.opcode {
            access.align = access.align.or(Some(align));
        }
        if is_load {
            if instruction.metadata.iter().any(|it| &*it.kind == "range") {
                self.doubts.insert(value, "`!range` is not modelled on a load of part of a byte".into());
            }
            wide.metadata = instruction.metadata.iter().filter(|it| &*it.kind != "range").cloned().collect();
            let loaded = self.push(Instruction { ty: whole, ..wide });
            let narrow = Instruction::new(Opcode::Cast(CastOp::Trunc), instruction.ty, vec![loaded]);
            self.body.values[value] = Instruction { flags: Flags::NUW, name: instruction.name, ..narrow };
        } else {
            wide.operands[0] = self.unary(Opcode::Cast(CastOp::ZExt), whole, instruction.operands[0].clone());
            self.body.values[value] = wide;
        }
    }

    fn call(&mut self, value: Value, site: &Site<'_>, callee: &Callee) {
        let instruction = self.body.values[value].clone();
        let interface = &callee.sites.iter().find(|(known, _)| *known == value).expect("a listed call").1;
        let given = site.call.arguments(&instruction.operands);
        let bits: Vec<_> =
            interface.arguments.iter().map(|it| self.specified_bits(&given[it.position], &it.scalar)).collect();
        let (mut call, mut operands) = (callee.call(), vec![instruction.operands[0].clone()]);
        for (&part, attributes) in callee.parts.iter().zip(&mut call.argument_attributes) {
            let (ty, mut arguments) = (Type::Int(part.width()), interface.arguments.iter().zip(&bits));
            operands.push(match arguments.find_map(|(it, bits)| Some((it, bits, self.start_in(it, part)?))) {
                None if part == Part::StackLen => {
                    ConstantKind::Bits(Bits::new(part.width(), interface.stack_len)).of(&ty).into()
                }
                None => ConstantKind::Poison.of(&ty).into(),
                Some((argument, bits, low)) => {
                    if site.argument_attributes(argument.position).iter().any(|list| list.has("noundef")) {
                        *attributes = attributes.with("noundef", AttributeValue::None);
                    }
                    self.unary(Opcode::Primitive(Op::Extract { low, width: part.width() }), ty, bits.clone())
                }
            });
        }
        if site.has("noreturn") {
            call.attributes = call.attributes.with("noreturn", AttributeValue::None);
        }
        let on_result = site.result_attributes().into_iter().flat_map(|list| list.iter());
        for Attribute { name, value } in on_result.filter(|it| is_modelled_value_attribute(&it.name)) {
            call.result_attributes = call.result_attributes.with(name, value.clone());
        }
        if called_global(&instruction).is_none() {
            self.assume_code_address(&instruction.operands[0]);
        }
        self.doubts.extend(self.doubt_about(&instruction, site).map(|doubt| (value, doubt)));
        let metadata = instruction.metadata.iter().filter(|it| &*it.kind == "range").cloned().collect();
        let plain = Instruction::new(Opcode::Call(call.into()), callee.result.ty.clone(), operands);
        self.body.values[value] = Instruction { name: instruction.name, metadata, ..plain };
    }

    /// The bit of the argument at which a part starts, if it is one of the argument's.
    fn start_in(&self, argument: &Argument, part: Part) -> Option<u32> {
        let word_bits = self.program.word_bits();
        match (&argument.placement, part) {
            (Placement::Reference(at), Part::Copy { home, width }) => {
                (*at == home && width == argument.scalar.width).then_some(0)
            }
            (Placement::Words(homes), Part::Bits { home, low, width }) => {
                let start = homes.iter().position(|at| *at == home)? as u32 * word_bits + low;
                (start + width <= argument.scalar.specified_width).then_some(start)
            }
            _ => None,
        }
    }

    /// A call of anything but a function is undefined.
    fn assume_code_address(&mut self, callee: &Operand) {
        let width = self.program.target.with_all_features().backend().code_alignment().trailing_zeros();
        if width > 0 {
            let low = self.unary(Opcode::Cast(CastOp::PtrToInt), Type::Int(width), callee.clone());
            let zero = ConstantKind::Bits(Bits::zero(width)).of(&Type::Int(width)).into();
            let holds = self.push(Instruction::new(Opcode::ICmp(IntPredicate::Eq), Type::BOOL, vec![low, zero]));
            let assumption = self.module.call(&self.body, "llvm.assume", Type::Void, vec![holds]);
            self.push(assumption);
        }
    }

    fn doubt_about(&self, instruction: &Instruction, site: &Site<'_>) -> Option<String> {
        let callee = called_global(instruction).map(|id| &self.program.module.globals[id]);
        let is_known = |global: &&lockstep_ir::Global| {
            global.function().is_none_or(|it| it.body.is_some()) && !global.linkage.is_interposable()
        };
        if let Some(global) = callee.filter(is_known) {
            return Some(format!("the body of @{} is not taken into account", global.name));
        }
        let on_arguments = (0..site.call.argument_attributes.len()).flat_map(|at| site.argument_attributes(at));
        let is_lost =
            |it: &&Attribute| !matches!(it.value, AttributeValue::String(_)) && !HARMLESS.contains(&&*it.name);
        let is_used =
            |it: &&Attribute| !is_modelled_value_attribute(&it.name) || it.name.starts_with("dereferenceable");
        let on_result = site.result_attributes().into_iter().flat_map(|list| list.iter()).filter(is_used);
        let others = site.attributes().into_iter().chain(on_arguments).flat_map(|list| list.iter());
        let lost = others.chain(on_result).find(is_lost).map(ToString::to_string);
        let claim = instruction.metadata.iter().find(|it| matches!(&*it.kind, "noalias" | "alias.scope" | "callees"));
        let lost = lost.or(claim.map(|it| format!("!{}", it.kind)))?;
        Some(format!("a call's {lost} is not modelled in machine code"))
    }
}
