//! `glob.undef-init` and `glob.null-trap`: a variable that is of no use until one constant is stored in it.

use super::{
    address::displaced,
    data::is_data,
    program::{Program, Site},
    usage::{Kind, Trace, Usage, Written},
};
use lockstep_ir::{Constant, ConstantKind, GlobalId, Opcode, Type};

pub const UNDEF_INIT: &str = "glob.undef-init";
pub const NULL_TRAP: &str = "glob.null-trap";

impl Usage {
    /// The one constant that is stored besides the initialiser, if it is the same in all threads.
    pub fn stored_constant(&self, program: &Program<'_>) -> Option<&Constant> {
        let Written::Constant(value) = &self.written else { return None };
        let is_shared = |&id: &GlobalId| program.module.globals[id].details.thread_local.is_none();
        program.module.globals_in(value).iter().all(is_shared).then_some(value)
    }

    pub fn starts_null(&self) -> bool {
        self.initializer == ConstantKind::Zero.of(&Type::Ptr(0))
    }
}

impl Program<'_> {
    pub fn null_is_valid(&self, function: GlobalId) -> bool {
        self.function(function).attributes.has("null_pointer_is_valid")
    }
}

pub fn initialise(program: &mut Program<'_>, usage: &Usage) -> bool {
    let Some(value) = usage.stored_constant(program) else { return false };
    // Poison would be worse than the undef that a load before the store gives.
    let fits = matches!(usage.initializer.kind, ConstantKind::Undef | ConstantKind::Poison)
        && is_data(program.module, value)
        && is_never_poison(value);
    if !fits || !program.take_step(UNDEF_INIT) {
        return false;
    }
    program.set_initializer(usage.id, value.clone());
    true
}

fn is_never_poison(constant: &Constant) -> bool {
    crate::fold::all_parts(constant, &|kind| match kind {
        ConstantKind::Expr(expr) => expr.flags.is_empty() && expr.operands.iter().all(is_never_poison),
        _ => *kind != ConstantKind::Poison,
    })
}

pub fn assume_stored(program: &mut Program<'_>, usage: &Usage) -> bool {
    let Some(value) = usage.stored_constant(program).filter(|_| usage.starts_null()) else { return false };
    let loads = usage.of_kind(Kind::Load).filter(|load| usage.is_whole(program, load)).map(|load| load.site);
    let loads = loads.filter(|load| !program.null_is_valid(load.function));
    let plan = |load| {
        let trace = program.trace(load);
        (load, trapping_operands(program, &trace), trace.pointers)
    };
    let plans: Vec<_> = loads.map(plan).filter(|(_, operands, _)| !operands.is_empty()).collect();
    if plans.is_empty() || !program.take_step(NULL_TRAP) {
        return false;
    }
    for (load, operands, pointers) in plans {
        for (site, position, offset) in operands {
            program.set_operand(site, position, displaced(value.clone(), offset).into());
        }
        program.remove_if_unused(&pointers);
        if !program.is_atomic(load) {
            program.remove_if_unused(&[load]);
        }
    }
    true
}

/// The operands whose instruction is undefined if the pointer is null, each with its offset from the pointer.
fn trapping_operands(program: &Program<'_>, trace: &Trace) -> Vec<(Site, usize, i64)> {
    let traps = trace.uses.iter().filter(|it| match it.kind {
        Kind::Load | Kind::Store | Kind::Callee => true,
        Kind::Other => {
            let call = program.instruction(it.site);
            matches!(call.opcode, Opcode::Call(_) | Opcode::Invoke(_)) && call.operands[0] == call.operands[it.position]
        }
        _ => false,
    });
    traps.filter_map(|it| Some((it.site, it.position, it.constant_offset()?))).collect()
}
