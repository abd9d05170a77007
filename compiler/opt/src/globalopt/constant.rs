//! `glob.const`: a variable that always holds its initialiser.

use super::{
    data::{Members, from_datum, is_modelled, member, uniform},
    program::Program,
    usage::{Kind, Usage, Use, Written},
};
use crate::fold::is_self_contained;
use lockstep_ir::{Constant, ConstantKind, Module, Type, interpreter::Startup};
use lockstep_rules::has_known_layout;

pub const CONST: &str = "glob.const";

pub fn fold(program: &mut Program<'_>, usage: &Usage) -> bool {
    if usage.written != Written::Init {
        return false;
    }
    let (module, mut members) = (&*program.module, Members::default());
    // Other initialisers would have to be laid out too, if this one referred to them.
    let mut memory = None;
    let may_reinterpret =
        || (has_known_layout(module) && is_self_contained(&usage.initializer)).then(|| Startup::new(module, 0));
    let value_of = |load: &Use| {
        let ty = &program.instruction(load.site).ty;
        if usage.is_whole(program, load) {
            return Some(usage.initializer.clone());
        } else if usage.initializer.kind == ConstantKind::Zero && !load.is_merged && is_modelled(ty) {
            return uniform(&ConstantKind::Zero, ty);
        }
        let offset = u64::try_from(load.constant_offset().filter(|_| has_known_layout(module))?).ok()?;
        part_at(module, &mut members, &usage.initializer, offset, ty).or_else(|| {
            from_datum(module, ty, memory.get_or_insert_with(may_reinterpret).as_mut()?.datum(usage.id, offset, ty)?)
        })
    };
    let loads = usage.of_kind(Kind::Load);
    let values: Vec<_> = usage.of_kind(Kind::Load).map(value_of).collect();
    let folds: Vec<_> = loads.zip(values).filter_map(|(load, value)| Some((load.site, value?))).collect();
    // An atomic load may be a compare-and-swap, which needs writable memory.
    let marks = !usage.is_atomic && !program.variable(usage.id).constant;
    drop(memory);
    if !(marks || !folds.is_empty() || usage.writes().next().is_some()) || !program.take_step(CONST) {
        return false;
    }
    program.module.globals[usage.id].variable_mut().expect("a variable").constant |= marks;
    usage.writes().for_each(|store| program.remove(store.site));
    folds.into_iter().for_each(|(load, value)| program.replace(load, value.into()));
    true
}

/// The member of this type at this offset, at any depth.
fn part_at(module: &Module, members: &mut Members, whole: &Constant, offset: u64, ty: &Type) -> Option<Constant> {
    if offset == 0 && whole.ty == *ty {
        return Some(whole.clone());
    }
    let bytes = offset..offset.checked_add(module.layout.store_size(ty)?)?;
    let inner = members.around(module, &whole.ty, &bytes)?;
    part_at(module, members, &member(whole, inner.index)?, offset - inner.bytes.start, ty)
}
