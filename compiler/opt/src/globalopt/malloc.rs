//! `glob.malloc`: a small block that is allocated once becomes a variable.

use super::{
    address::integer,
    data::is_modelled,
    flag::truth,
    heap::{Allocation, MALLOC_ALIGN, null_test, on_heap},
    program::{Program, Site},
    usage::{Kind, Usage, Use},
};
use crate::{Form, Origin};
use lockstep_ir::{BinaryOp, ConstantKind, Instruction, IntPredicate, Opcode, StructType, Type};
use std::collections::BTreeMap;

pub const MALLOC: &str = "glob.malloc";

const MAX_BYTES: u64 = 2047;

pub fn make_static(program: &mut Program<'_>, usage: &Usage) -> bool {
    let Some(Allocation { call, size: Some(size @ 1..=MAX_BYTES), result, loads }) = Allocation::of(program, usage)
    else {
        return false;
    };
    // Each load, and the comparisons of its result. One of a computed pointer has no flag to read.
    let mut tests: Vec<(Site, Vec<(Site, IntPredicate)>)> = Vec::new();
    for (load, trace) in &loads {
        let compared = trace.uses.iter().filter(|it| it.kind == Kind::Compare).map(|it| {
            (program.operand_site(it.site, it.position) == Some(*load)).then_some(())?;
            Some((it.site, null_test(program, it)?))
        });
        let Some(compared) = compared.collect() else { return false };
        tests.push((*load, compared));
    }
    if !program.take_step(MALLOC) {
        return false;
    }
    let uses = loads.iter().flat_map(|(_, trace)| &trace.uses).chain(&result.uses);
    let (origin, contents) = (program.origin(usage.id), ConstantKind::Undef.of(&type_of_block(program, uses, size)));
    let body = program.add_part(usage.id, "body", contents, on_heap(&origin, 0, Form::HeapBytes));
    let promised =
        if let Opcode::Call(it) = &program.instruction(call).opcode { it.result_attributes.int("align") } else { None };
    let global = &mut program.module.globals[body];
    (global.align, global.address_space, global.unnamed_addr) = (promised.max(Some(MALLOC_ALIGN)), 0, false);
    global.details.section = None;
    let flag = program.add_part(usage.id, "init", integer(&Type::BOOL, 0), Origin { form: Form::Flag, ..origin });

    for store in usage.writes().map(|store| store.site) {
        program.store_flag(flag, truth(program.operand_site(store, 0) == Some(call)), store);
        program.remove(store);
    }
    for (load, compared) in tests {
        let mut loaded = None;
        for (test, predicate) in compared {
            let mut is_set = || loaded.get_or_insert_with(|| program.load_flag(flag, load)).clone();
            let answer = match predicate {
                IntPredicate::Ult | IntPredicate::Uge => truth(predicate == IntPredicate::Uge),
                IntPredicate::Ne | IntPredicate::Ugt => is_set(),
                _ => {
                    let negation =
                        Instruction::new(Opcode::Binary(BinaryOp::Xor), Type::BOOL, vec![is_set(), truth(true)]);
                    program.insert(negation, test).into()
                }
            };
            program.replace(test, answer);
        }
        program.replace(load, program.module.address_of(body));
    }
    program.replace(call, program.module.address_of(body));
    true
}

/// A type of this size with a member for each load and store at a known offset, as far as they agree, so that the
/// other rows can take it apart.
fn type_of_block<'u>(program: &Program<'_>, uses: impl Iterator<Item = &'u Use>, size: u64) -> Type {
    let typed = |it: &Use| Some((u64::try_from(it.constant_offset()?).ok()?, program.accessed_type(it)?));
    let (mut fields, mut end) = (Vec::new(), 0);
    let gap = |from: u64, to: u64| (from < to).then(|| Type::array(Type::Int(8), to - from));
    for (offset, ty) in uses.filter_map(typed).collect::<BTreeMap<_, _>>() {
        let next = program.module.layout.alloc_size(ty).and_then(|len| len.checked_add(offset));
        if let Some(next) = next.filter(|&next| end <= offset && next <= size && is_modelled(ty)) {
            fields.extend(gap(end, offset).into_iter().chain([ty.clone()]));
            end = next;
        }
    }
    fields.extend(gap(end, size));
    match <[Type; 1]>::try_from(fields) {
        Ok([only]) => only,
        Err(fields) => Type::Struct(StructType { name: None, fields, packed: true, opaque: false }.into()),
    }
}
