//! `glob.local`: a variable that carries nothing from one call to the next becomes a stack slot.

use super::{
    dead::is_root,
    program::{Program, Site},
    usage::{Kind, Usage},
};
use lockstep_ir::{Access, Block, ConstantKind, Instruction, Opcode, Operand, Type};
use rustc_hash::FxHashMap;

pub const LOCAL: &str = "glob.local";

/// How far up the dominator tree a store is looked for.
const MAX_ANCESTORS: usize = 64;

pub fn localise(program: &mut Program<'_>, usage: &Usage) -> bool {
    let (global, ty) = (&program.module.globals[usage.id], &usage.initializer.ty);
    let function = usage.accesses[0].site.function;
    let sites = || usage.accesses.iter().map(|access| access.site).chain(usage.pointers.iter().copied());
    let may_hold_allocation = || usage.writes().any(|store| program.operand_site(store.site, 0).is_some());
    let fits = !matches!(ty, Type::Array(_) | Type::Struct(_))
        && !(usage.is_in_expression || usage.is_compared || usage.is_atomic)
        && (global.address_space, program.module.layout.named_space("A")) == (0, Some(0))
        && global.details.thread_local.is_none()
        && usage.writes().next().is_some()
        && usage.accesses.iter().all(|access| matches!(access.kind, Kind::Load | Kind::Store))
        && sites().all(|site| site.function == function)
        && !(is_root(global) && may_hold_allocation())
        && program.is_never_reentered(function)
        && (program.control.is_called_once(function) || is_written_first(program, usage));
    let align = Some(global.align.unwrap_or_else(|| program.module.layout.preferred_align(ty)));
    if !fits || !program.take_step(LOCAL) {
        return false;
    }
    // Each goes to the front, so the store is made first, and given its address afterwards.
    let operands = vec![usage.initializer.clone().into(), program.module.address_of(usage.id)];
    if usage.initializer.kind != ConstantKind::Undef {
        program
            .prepend(Instruction::new(Opcode::Store(Access { align, atomic: None }), Type::Void, operands), function);
    }
    let slot = Instruction::new(Opcode::Alloca { element: ty.clone(), align }, Type::Ptr(0), Vec::new());
    let slot = Operand::Local(program.prepend(slot, function));
    let uses: Vec<_> =
        program.uses(usage.id).into_iter().flatten().map(|(site, position, _)| (site, position)).collect();
    uses.into_iter().for_each(|(site, position)| program.set_operand(site, position, slot.clone()));
    true
}

/// Whether a store of the whole variable comes before each load on every path.
fn is_written_first(program: &Program<'_>, usage: &Usage) -> bool {
    let code = program.code(usage.accesses[0].site.function);
    let home = |site: Site| code.home(site.value).expect("an instruction of the function");
    let mut first_stores = FxHashMap::<Block, u32>::default();
    for store in usage.writes().filter(|store| usage.is_whole(program, store)) {
        let first = first_stores.entry(home(store.site)).or_insert(u32::MAX);
        *first = program.position(store.site).min(*first);
    }
    usage.of_kind(Kind::Load).all(|load| {
        let above = |&block: &Block| code.dominators.immediate(block);
        let mut ancestors = std::iter::successors(Some(home(load.site)), above).skip(1).take(MAX_ANCESTORS);
        first_stores.get(&home(load.site)).is_some_and(|&first| first < program.position(load.site))
            || first_stores.contains_key(&code.body.entry()) && home(load.site) != code.body.entry()
            || ancestors.any(|block| first_stores.contains_key(&block))
    })
}
