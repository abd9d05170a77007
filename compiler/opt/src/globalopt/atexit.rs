//! `glob.atexit`: an exit handler that does nothing need not be registered.

use super::{History, address::integer};
use crate::{
    analysis::effects::{is_debug_information, is_plainly_removable},
    editor::Editor,
    steps::may_change,
};
use lockstep_ir::{
    Constant, ConstantKind, Flags, GlobalId, Linkage, Module, Opcode, Operand, Type, Value, semantics::called_global,
};
use rustc_hash::FxHashMap;

pub const ATEXIT: &str = "glob.atexit";

const REGISTER: &str = "__cxa_atexit";
const MAX_CALL_DEPTH: usize = 32;

pub fn remove_empty_handlers(module: &mut Module, history: &mut History) {
    if module.global(REGISTER).is_none() {
        return;
    }
    let mut known = FxHashMap::default();
    for id in module.definitions().filter(|&id| may_change(&module.globals[id])).collect::<Vec<_>>() {
        let mut calls = registrations(module, id);
        calls.retain(|&(_, handler)| is_empty(module, handler, &mut known, 0) && history.steps.take(ATEXIT));
        if !calls.is_empty() {
            let mut editor = Editor::new(module, id);
            for (call, _) in calls {
                let success = integer(&editor.body.values[call].ty, 0);
                editor.replace(call, &success.into());
            }
            editor.finish();
            history.changed.insert(id);
        }
    }
}

/// Each call in a function that registers a handler, and the handler.
fn registrations(module: &Module, id: GlobalId) -> Vec<(Value, GlobalId)> {
    let function = module.globals[id].function().expect("a function");
    let instructions = function.body.iter().flat_map(|body| body.instructions());
    let calls = instructions
        .filter(|(_, it)| module.library_callee(function, it) == Some(REGISTER) && !it.flags.contains(Flags::MUSTTAIL));
    let handler = calls.filter_map(|(value, call)| match (&call.ty, &call.operands[..]) {
        (Type::Int(_), [_, Operand::Constant(Constant { kind: ConstantKind::Global(handler), .. }), _, _]) => {
            Some((value, *handler))
        }
        _ => None,
    });
    handler.collect()
}

fn is_empty(module: &mut Module, id: GlobalId, known: &mut FxHashMap<GlobalId, bool>, depth: usize) -> bool {
    if let Some(&answer) = known.get(&id) {
        return answer;
    }
    // This is the answer if it turns out to call itself.
    known.insert(id, false);
    let callees = sole_effects(module, id).filter(|_| depth < MAX_CALL_DEPTH);
    let answer =
        callees.is_some_and(|callees| callees.into_iter().all(|callee| is_empty(module, callee, known, depth + 1)));
    known.insert(id, answer);
    answer
}

/// The functions that it calls, if it is one block that does nothing else, whatever it is linked with.
fn sole_effects(module: &mut Module, id: GlobalId) -> Option<Vec<GlobalId>> {
    let global = &module.globals[id];
    let is_final = !module.is_replaceable(id) && global.linkage != Linkage::AvailableExternally;
    global.function()?.body.as_ref().filter(|body| is_final && body.order.len() == 1)?;
    let editor = Editor::new(module, id);
    let effects = editor.body.instructions().map(|(_, instruction)| instruction).filter(|it| {
        it.opcode != Opcode::Ret && !is_debug_information(editor.module, it) && !is_plainly_removable(&editor, it)
    });
    let callees = effects
        .map(|it| called_global(it).filter(|_| matches!(&it.opcode, Opcode::Call(call) if call.bundles.is_empty())));
    let callees = callees.collect();
    editor.finish();
    callees
}
