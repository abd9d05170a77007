//! Which functions may be inlined, and where.

use crate::{analysis::effects::is_debug_information, steps::is_plain};
use lockstep_ir::{
    Attribute, AttributeValue, Attributes, Body, Flags, Function, Global, GlobalId, Instruction, Metadata, Module,
    Opcode, Operand, Type, cfg::Loops, semantics::called_global,
};

/// The most instructions in a callee that is not `alwaysinline`.
const MAX_SIZE: usize = 40;
/// How the names start of intrinsics that depend on the function that they stand in.
const BOUND_TO_A_FRAME: [&str; 13] = [
    "va_start",
    "frameaddress",
    "returnaddress",
    "addressofreturnaddress",
    "sponentry",
    "stack",
    "local",
    "coro.",
    "eh.",
    "seh.",
    "gc",
    "experimental.",
    "icall.",
];
/// How the names start of attributes that change what a function's instructions mean, or how they are compiled.
const MUST_AGREE: [&str; 10] = [
    "null_pointer_is_valid",
    "strictfp",
    "convergent",
    "sanitize_",
    "safestack",
    "shadowcallstack",
    "ssp",
    "speculative_load_hardening",
    "noimplicitfloat",
    "vscale_range",
];
/// Parameters that are more than a value or a copy.
const SPECIAL_PARAMETERS: [&str; 5] = ["inalloca", "preallocated", "swifterror", "swiftasync", "nest"];

pub(super) struct Candidate {
    global: Global,
    pub size: usize,
    has_loops: bool,
    has_landing_pads: bool,
}

impl Candidate {
    pub fn of(module: &Module, id: GlobalId) -> Option<Self> {
        let global = &module.globals[id];
        let function = global.function()?;
        let body = function.body.as_ref()?;
        let code = || body.instructions().map(|(_, it)| it).filter(|it| !is_debug_information(module, it));
        let size = code().count();
        let is_movable = |it: &Instruction| called_global(it) != Some(id) && is_movable(module, it);
        let may_be_inlined = (size <= MAX_SIZE || function.attributes.has("alwaysinline"))
            && is_plain(global)
            && !is_replaceable(module, global)
            && !function.signature.variadic
            && !["noinline", "returns_twice"].iter().any(|name| function.attributes.has(name))
            && !function.param_attributes.iter().any(is_special)
            && global.details.gc.is_none()
            && global.details.constants.iter().all(|(keyword, _)| *keyword == "personality")
            && code().all(is_movable)
            && has_a_fixed_frame(body)
            && function.param_attributes.iter().zip(&function.signature.params).all(|(attributes, ty)| {
                copied_type(attributes).is_none_or(|copied| {
                    *ty == Type::Ptr(0)
                        && lockstep_rules::has_known_layout(module)
                        && module.layout.alloc_size(copied).is_some()
                })
            });
        may_be_inlined.then(|| Self {
            global: global.clone(),
            size,
            has_loops: !Loops::new(body).is_empty(),
            has_landing_pads: code().any(|it| matches!(it.opcode.mnemonic(), "landingpad" | "resume")),
        })
    }

    pub fn function(&self) -> &Function {
        self.global.function().expect("a function")
    }

    pub fn fits(&self, caller: &Global, site: &Instruction) -> bool {
        let (Opcode::Call(call) | Opcode::Invoke(call), Some(host)) = (&site.opcode, caller.function()) else {
            return false;
        };
        let callee = self.function();
        let agrees =
            |(given, taken): (&Attributes, &Attributes)| !is_special(given) && copied_type(given) == copied_type(taken);
        let has_location = |metadata: &[lockstep_ir::Attachment]| metadata.iter().any(|it| &*it.kind == "dbg");
        let must_progress =
            |function: &Function| ["mustprogress", "willreturn"].iter().any(|it| function.attributes.has(it));
        (&call.signature, &call.convention) == (&callee.signature, &callee.convention)
            && call.bundles.is_empty()
            && !call.attributes.has("noinline")
            && !site.flags.contains(Flags::MUSTTAIL)
            && call.argument_attributes.iter().zip(&callee.param_attributes).all(agrees)
            && settings(host).eq(settings(callee))
            && caller.details.gc.is_none()
            // An endless loop would become undefined.
            && !(self.has_loops && host.attributes.has("mustprogress") && !must_progress(callee))
            // The clauses of the caller's pad would have to join the callee's.
            && !(self.has_landing_pads
                && (site.opcode.is_terminator() || caller.details.constants != self.global.details.constants))
            // A call among the new instructions may need a location.
            && (has_location(&site.metadata) || !has_location(&caller.metadata))
    }
}

pub(super) fn copied_type(parameter: &Attributes) -> Option<&Type> {
    if let AttributeValue::Type(ty) = parameter.get("byval")? { Some(ty) } else { None }
}

fn is_special(parameter: &Attributes) -> bool {
    SPECIAL_PARAMETERS.iter().any(|name| parameter.has(name))
}

fn settings(function: &Function) -> impl Iterator<Item = &Attribute> {
    function.attributes.iter().filter(|attribute| {
        matches!(attribute.value, AttributeValue::String(_))
            || MUST_AGREE.iter().any(|start| attribute.name.starts_with(start))
    })
}

/// Whether the linker or the loader may put another body in its place.
fn is_replaceable(module: &Module, global: &Global) -> bool {
    let flags = module.named_metadata.iter().filter(|(name, _)| &**name == "llvm.module.flags").flat_map(|it| &it.1);
    let allows_interposition = |flag| {
        matches!(module.resolve(flag), Metadata::Tuple { items, .. }
            if matches!(items.get(1), Some(Metadata::String(key)) if &**key == "SemanticInterposition"))
    };
    global.linkage.is_interposable()
        || (!global.details.dso_local && !global.linkage.is_local() && flags.into_iter().any(allows_interposition))
}

fn is_movable(module: &Module, instruction: &Instruction) -> bool {
    let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else {
        return !matches!(instruction.opcode.mnemonic(), "indirectbr" | "va_arg");
    };
    let declared = called_global(instruction).and_then(|id| module.globals[id].function());
    let has = |name| call.attributes.has(name) || declared.is_some_and(|function| function.attributes.has(name));
    let is_bound = |name: &str| {
        name != "experimental.noalias.scope.decl" && BOUND_TO_A_FRAME.iter().any(|start| name.starts_with(start))
    };
    let is_plain_operand = |operand: &Operand| match operand {
        Operand::Metadata(template) => template.operands.is_empty(),
        Operand::InlineAsm(_) => false,
        _ => true,
    };
    !instruction.flags.contains(Flags::MUSTTAIL)
        && !has("returns_twice")
        && !has("noduplicate")
        && !module.called_intrinsic(instruction).is_some_and(is_bound)
        && instruction.operands.iter().all(is_plain_operand)
}

/// Other stack objects would pile up if the call is in a loop.
fn has_a_fixed_frame(body: &Body) -> bool {
    let mut allocas = body.instructions().filter(|(_, it)| matches!(it.opcode, Opcode::Alloca { .. }));
    let entry = &body.blocks[body.entry()].instructions;
    allocas.all(|(value, alloca)| is_fixed_alloca(alloca) && entry.contains(&value))
}

pub(super) fn is_fixed_alloca(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::Alloca { .. })
        && instruction.flags.is_empty()
        && instruction.locals().next().is_none()
}
