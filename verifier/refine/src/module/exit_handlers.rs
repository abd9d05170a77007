//! Registering an exit handler that does nothing need not happen.

use super::{
    edits::{Edits, Site},
    mentions,
};
use crate::library;
use lockstep_ir::{ConstantKind, GlobalId, Module, Name, Opcode, Operand, cfg::Loops, semantics::called_global};

/// Longer chains of empty functions are not followed, which also rules out recursion.
const MAX_DEPTH: usize = 8;

pub(super) fn is_registration(name: &str) -> bool {
    matches!(name, "__cxa_atexit" | "atexit")
}

/// Each call that registers a function, with that function.
fn registrations(module: &Module) -> impl Iterator<Item = (Site, GlobalId)> {
    module.definitions().flat_map(move |function| {
        mentions::code(&module.globals[function]).filter_map(move |(value, call)| {
            let callee = &module.globals[called_global(call).filter(|_| matches!(call.opcode, Opcode::Call(_)))?];
            let is_library = is_registration(&callee.name)
                && callee.function()?.body.is_none()
                && library::is_hosted(module.globals[function].function()?, &callee.name);
            match call.operands.get(1).filter(|_| is_library)? {
                Operand::Constant(handler) if let ConstantKind::Global(id) = handler.kind => {
                    Some((Site { function, value }, id))
                }
                _ => None,
            }
        })
    })
}

fn does_nothing(module: &Module, function: GlobalId, depth: usize) -> bool {
    let global = &module.globals[function];
    let is_idle = |(_, instruction): (_, &lockstep_ir::Instruction)| match &instruction.opcode {
        Opcode::Call(_) => called_global(instruction).is_some_and(|callee| {
            let is_note = module
                .called_intrinsic(instruction)
                .is_some_and(|it| it.starts_with("dbg.") || it.starts_with("lifetime."));
            is_note || (depth < MAX_DEPTH && !module.is_replaceable(callee) && does_nothing(module, callee, depth + 1))
        }),
        Opcode::Load(access) => access.atomic.is_none() && !instruction.flags.contains(lockstep_ir::Flags::VOLATILE),
        Opcode::Store(_) | Opcode::Invoke(_) | Opcode::Other(_) => false,
        _ => true,
    };
    global.function().and_then(|it| it.body.as_ref()).is_some_and(|body| Loops::new(body).is_empty())
        && mentions::code(global).all(is_idle)
}

/// Drops the source's, if the target has dropped all of its own. Gives the handlers that only linking keeps from that.
pub(super) fn drop_empty([source, target]: &mut [Module; 2]) -> Vec<(Name, String)> {
    let is_empty = |module: &Module, handler| does_nothing(module, handler, 0) && !module.is_replaceable(handler);
    let (mut edits, mut obstacles) = (Edits::default(), Vec::new());
    if registrations(target).all(|(_, handler)| !is_empty(target, handler)) {
        for (site, handler) in registrations(source) {
            if is_empty(source, handler) {
                edits.replace(site, ConstantKind::Zero.of(&site.of(source).ty).into());
            } else if does_nothing(source, handler, 0) {
                obstacles.push((
                    source.globals[handler].name.clone(),
                    "does nothing here, but linking may replace it".into(),
                ));
            }
        }
    }
    edits.apply(source);
    obstacles
}
