//! Copies of a module that the interpreter can run alone.

use crate::{
    analysis::{Role, are_kept, role},
    module::{
        edits::{Edits, Site, body},
        mentions,
        state::null_is_valid,
    },
};
use lockstep_bits::Bits;
use lockstep_ir::{
    Body, CastOp, ConstantKind, Function, GlobalId, Instruction, IntPredicate, Metadata, Module, Opcode, Operand, Type,
    semantics::{Plan, called_global, is_modelled_value_attribute},
};

/// A run of the source shows nothing once it calls this.
pub(super) const DOUBT: &str = "run in doubt";
/// Called on entry to a function that is `norecurse`.
pub(super) const ENTERED: &str = "entered once";
/// Called with two pointers before they are compared.
pub(super) const EQUALITY: &str = "tested for equality";
pub(super) const ORDER: &str = "tested for order";
/// Called before an access with `!tbaa`, with its address, its size, its type, and its field or 0.
pub(super) const TYPED: &str = "accessed by type";
/// Gives the pointer to access in the place of one that may be null, where address 0 can be used.
pub(super) const AT_ZERO: &str = "usable at zero";
/// A function of the outside, for a parameter that is called.
pub(super) const CALLBACK: &str = "outside";

/// Each variable that is defined elsewhere starts as zeros.
pub(in crate::module) fn with_declared_variables(module: &Module) -> Module {
    let mut copy = module.clone();
    for variable in copy.globals.values_mut().filter_map(|global| global.variable_mut()) {
        variable.initializer.get_or_insert(ConstantKind::Zero.of(&variable.ty));
    }
    copy
}

pub(super) fn target(module: &Module) -> Module {
    let (mut copy, mut edits) = (with_declared_variables(module), Edits::default());
    for function in module.definitions().filter(|&id| null_is_valid(module, id)) {
        for (value, instruction) in mentions::code(&module.globals[function]) {
            let (site, body) = (Site { function, value }, body(module, function));
            let address = instruction.operands.last().filter(|it| *body.type_of(it) == Type::Ptr(0));
            if let (Opcode::Load(_) | Opcode::Store(_), Some(address)) = (&instruction.opcode, address) {
                let call = copy.call(body, AT_ZERO, Type::Ptr(0), vec![address.clone()]);
                let usable = edits.insert_before(&mut copy, site, call);
                edits.set_operand(&mut copy, site, instruction.operands.len() - 1, usable.into());
            }
        }
    }
    edits.apply(&mut copy);
    copy.declare(CALLBACK, || lockstep_ir::GlobalKind::Function(Function::new(Type::Void, [])));
    copy
}

/// It tells where it may be undefined without the interpreter noticing, or may depend on where objects lie.
pub(super) fn source(module: &Module) -> Module {
    let (mut copy, mut edits) = (module.clone(), Edits::default());
    for function in module.definitions() {
        let (defined, body) = (module.globals[function].function().expect("a definition"), body(module, function));
        let mut insert = |value, name: &str, operands| {
            let call = copy.call(body, name, Type::Void, operands);
            edits.insert_before(&mut copy, Site { function, value }, call);
        };
        let but_for_recursion = Function { attributes: defined.attributes.without("norecurse"), ..defined.clone() };
        let first = body.blocks[body.entry()].instructions[0];
        // The target may call the copy that is defined elsewhere.
        let is_a_copy = module.globals[function].linkage == lockstep_ir::Linkage::AvailableExternally;
        if is_a_copy || !Plan::new(module, &but_for_recursion).is_ok_and(|plan| are_kept(&plan)) {
            insert(first, DOUBT, Vec::new());
        } else if defined.attributes.has("norecurse") {
            insert(first, ENTERED, Vec::new());
        }
        for (value, instruction) in mentions::code(&module.globals[function]).filter(|(_, it)| it.opcode != Opcode::Phi)
        {
            let compared = instruction.operands.first().map(|first| body.type_of(first));
            match (&instruction.opcode, compared) {
                (Opcode::ICmp(IntPredicate::Eq | IntPredicate::Ne), Some(Type::Ptr(0))) => {
                    insert(value, EQUALITY, instruction.operands.clone())
                }
                (
                    Opcode::ICmp(IntPredicate::Ult | IntPredicate::Ule | IntPredicate::Ugt | IntPredicate::Uge),
                    Some(Type::Ptr(0)),
                ) => insert(value, ORDER, instruction.operands.clone()),
                (Opcode::ICmp(_), Some(ty)) if matches!(ty.scalar(), Type::Ptr(_)) => insert(value, DOUBT, Vec::new()),
                _ if is_in_doubt(module, instruction) => insert(value, DOUBT, Vec::new()),
                _ if instruction.metadata.iter().all(|it| &*it.kind != "tbaa") => {}
                _ => match typed_access(module, body, instruction) {
                    Some(operands) if operands.is_empty() => {}
                    Some(operands) => insert(value, TYPED, operands),
                    None => insert(value, DOUBT, Vec::new()),
                },
            }
        }
    }
    edits.apply(&mut copy);
    target(&copy)
}

/// The arguments of [`TYPED`] for an instruction with `!tbaa`. There are none for `char`, which may alias anything.
fn typed_access(module: &Module, body: &Body, access: &Instruction) -> Option<Vec<Operand>> {
    let ty = match access.opcode {
        Opcode::Load(_) => &access.ty,
        Opcode::Store(_) => body.type_of(&access.operands[0]),
        _ => return None,
    };
    let items = |node| if let Metadata::Tuple { items, .. } = module.resolve(node) { &items[..] } else { &[] };
    let tag @ &Metadata::Reference(field) = &access.metadata.iter().find(|it| &*it.kind == "tbaa")?.node else {
        return None;
    };
    let [base, accessed @ Metadata::Reference(scalar), _] = items(tag) else { return None };
    if base == accessed && matches!(items(accessed), [Metadata::String(name), ..] if &**name == "omnipotent char") {
        return Some(Vec::new());
    }
    let numbers =
        [module.layout.store_size(ty)?, (*scalar).into(), if base == accessed { 0 } else { 1 + u64::from(field) }];
    let numbers = numbers.map(|number| ConstantKind::Bits(Bits::new(64, number)).of(&Type::Int(64)).into());
    Some([access.operands.last()?.clone()].into_iter().chain(numbers).collect())
        .filter(|it: &Vec<_>| *body.type_of(&it[0]) == Type::Ptr(0))
}

fn is_in_doubt(module: &Module, instruction: &Instruction) -> bool {
    let is_harmless = |kind: &str| {
        matches!(kind, "dbg" | "DIAssignID" | "prof" | "tbaa" | "llvm.loop" | "annotation")
            || is_modelled_value_attribute(kind)
    };
    let is_number_of_address = |operand: &Operand| matches!(operand, Operand::Constant(it) if !matches!(it.ty, Type::Ptr(_)) && !module.globals_in(it).is_empty());
    let has_body = |id: GlobalId| module.globals[id].function().is_some_and(|it| it.body.is_some());
    let breaks_promise = match &instruction.opcode {
        Opcode::Cast(cast) => {
            matches!(cast, CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr | CastOp::AddrSpaceCast)
        }
        Opcode::Call(call) | Opcode::Invoke(call) if called_global(instruction).is_none_or(has_body) => {
            let stated = call.argument_attributes.iter().chain([&call.attributes, &call.result_attributes]);
            stated
                .flat_map(|it| it.iter())
                .any(|attribute| matches!(role(attribute), Role::Promise | Role::Unsupported))
        }
        _ => false,
    };
    breaks_promise
        || instruction.operands.iter().any(is_number_of_address)
        || !instruction.metadata.iter().all(|it| is_harmless(&it.kind))
}
