//! What is known of the C library: its names, the attributes of its functions, and bodies for the simple ones.

mod names;

pub(crate) use names::as_intrinsic;
pub use names::is_library_function;

use lockstep_ir::{
    AttributeValue, Attributes, Function, Global, Instruction, Metadata, Module, Opcode, Type,
    semantics::{Plan, intrinsic_name},
};
use std::sync::LazyLock;

static DECLARATIONS: LazyLock<Module> =
    LazyLock::new(|| lockstep_ir::read(include_str!("declarations.ll")).expect("well-formed declarations"));

/// Whether `caller` lets a compiler take a function of this name for the library's.
pub(crate) fn is_hosted(caller: &Function, name: &str) -> bool {
    let forbids = |attribute: &str| attribute == "no-builtins" || attribute.strip_prefix("no-builtin-") == Some(name);
    !caller.attributes.iter().any(|attribute| forbids(&attribute.name))
}

/// The name of the library function that an instruction calls.
pub(crate) fn called<'a>(plan: &Plan<'a>, instruction: &Instruction) -> Option<&'a str> {
    let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else { return None };
    let global = &plan.module.globals[plan.callee(instruction)?.0];
    let function = global.function().filter(|function| function.body.is_none())?;
    let is_replaced = function.attributes.has("nobuiltin") || call.attributes.has("nobuiltin");
    let is_builtin = call.attributes.has("builtin") || (!is_replaced && is_hosted(plan.function, &global.name));
    // What is known of the library's floats holds only in the default environment.
    let has_floats = call.signature.params.iter().chain([&call.signature.result]).any(Type::is_floating_point);
    let is_default = !has_floats || lockstep_ir::semantics::float_environment(plan.function).is_none();
    (is_builtin && is_default).then_some(&*global.name)
}

/// A declaration with what else is known of the function, if anything is.
pub(crate) fn completed(caller: &Function, global: &Global) -> Option<Function> {
    let declared = global.function().filter(|function| function.body.is_none())?;
    let name = match intrinsic_name(&global.name) {
        Some(name @ ("trap" | "ubsantrap" | "sideeffect" | "invariant.start" | "invariant.end")) => format!(".{name}"),
        // Only a `builtin` call treats `new` and `delete` by what is added to them.
        _ if declared.attributes.has("nobuiltin") && !global.name.starts_with("_Z") => return None,
        _ if is_library_function(&global.name) && is_hosted(caller, &global.name) => {
            global.name.trim_end_matches("_unlocked").into()
        }
        _ => return None,
    };
    let math = || DECLARATIONS.global(names::math_family(&name, declared.signature.params.len())?);
    let known = DECLARATIONS.globals[DECLARATIONS.global(&name).or_else(math)?].function()?;
    // The widths of numbers depend on the target.
    let shape = |function: &Function| {
        let types = function.signature.params.iter().chain([&function.signature.result]);
        let kind = |ty: &Type| (matches!(ty, Type::Ptr(_)), matches!(ty, Type::Int(_)), ty.is_floating_point());
        (types.map(kind).collect::<Vec<_>>(), function.signature.variadic)
    };
    (shape(declared) == shape(known)).then(|| Function {
        attributes: united(&declared.attributes, &known.attributes),
        result_attributes: united(&declared.result_attributes, &known.result_attributes),
        param_attributes: declared
            .param_attributes
            .iter()
            .zip(&known.param_attributes)
            .map(|(a, b)| united(a, b))
            .collect(),
        ..declared.clone()
    })
}

fn united(declared: &Attributes, known: &Attributes) -> Attributes {
    known.iter().fold(declared.clone(), |all, attribute| match attribute.value {
        AttributeValue::Memory(effects) => all.with("memory", AttributeValue::Memory(effects.within(all.memory()))),
        _ if all.iter().any(|other| other.name == attribute.name) => all,
        _ => all.with(&attribute.name, attribute.value.clone()),
    })
}

/// Library functions written in IR, at the widths of this module's target.
pub(crate) fn bodies(module: &Module) -> Module {
    let flags = module.named_metadata.iter().filter(|(name, _)| &**name == "llvm.module.flags");
    let wchar_bytes = flags.flat_map(|(_, flags)| flags).find_map(|flag| match module.resolve(flag) {
        Metadata::Tuple { items, .. } => match &items[..] {
            [_, Metadata::String(name), Metadata::Constant(size)] if &**name == "wchar_size" => {
                module.display_constant(size).to_string().parse::<u32>().ok().filter(|bytes| matches!(bytes, 2 | 4))
            }
            _ => None,
        },
        _ => None,
    });
    let text = include_str!("bodies.ll").replace("size_t", &format!("i{}", module.layout.index_width(0)));
    let text = match wchar_bytes {
        Some(bytes) => text.replace("wchar_t", &format!("i{}", 8 * bytes)),
        None => text.replace("wchar_t", "i32").replace("@wcslen", "@.unknown"),
    };
    lockstep_ir::read(&text).expect("well-formed bodies")
}
