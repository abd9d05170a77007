//! `glob.heap-sra`: an array of structs that is allocated once becomes an array for each field.
//!
//! Each pointer to the start of the block gets one counterpart for each field, defined where it is.

use super::{
    address::{Offset, Term, integer},
    data::Members,
    heap::{Allocation, MALLOC_ALIGN, null, null_test, on_heap},
    program::{Program, Site},
    usage::{Kind, Usage, Use},
};
use crate::Form;
use lockstep_ir::{Access, BinaryOp, Function, GlobalId, Instruction, IntPredicate, Opcode, Operand, Type};
use rustc_hash::{FxHashMap, FxHashSet};

pub const HEAP_SRA: &str = "glob.heap-sra";

const MAX_FIELDS: usize = 16;

struct Plan {
    /// The allocation, the loads of the variable, and the phis of those.
    starts: Vec<Site>,
    /// The `getelementptr`s, each after the one that it is computed from.
    pointers: Vec<Site>,
    stride: u64,
    /// The offset and the size of each.
    fields: Vec<(u64, u64)>,
    accesses: Vec<Moved>,
    /// Each comparison with null, and its operand.
    tests: Vec<(Site, usize)>,
}

struct Moved {
    access: Use,
    start: Site,
    field: usize,
    offset: Offset,
    align: u64,
}

pub fn split(program: &mut Program<'_>, usage: &Usage) -> bool {
    let Some(allocation) = Allocation::of(program, usage).filter(|_| may_call_free(program)) else { return false };
    let Some(plan) = Plan::of(program, &allocation).filter(|_| program.take_step(HEAP_SRA)) else { return false };
    let origin = program.origin(usage.id);
    let add_variable = |(index, &(offset, _))| {
        let origin = on_heap(&origin, offset, Form::HeapField { stride: plan.stride });
        program.add_part(usage.id, &format!("f{index}"), usage.initializer.clone(), origin)
    };
    let variables: Vec<GlobalId> = plan.fields.iter().enumerate().map(add_variable).collect();
    let access = Access { align: None, atomic: None };

    let mut parts = FxHashMap::<Site, Vec<Operand>>::default();
    parts.insert(allocation.call, allocate_fields(program, &allocation, &plan));
    for &start in &plan.starts[1..] {
        let mut copy = |&variable| {
            let part = match program.instruction(start) {
                phi @ Instruction { opcode: Opcode::Phi, .. } => Instruction { name: None, ..phi.clone() },
                _ => Instruction::new(
                    Opcode::Load(access.clone()),
                    Type::Ptr(0),
                    vec![program.module.address_of(variable)],
                ),
            };
            program.insert(part, start).into()
        };
        parts.insert(start, variables.iter().map(&mut copy).collect());
    }
    let part = |program: &Program<'_>, site, position, field: usize| {
        program.operand_site(site, position).map_or_else(null, |start| parts[&start][field].clone())
    };
    for &phi in &plan.starts {
        let inputs =
            if program.instruction(phi).opcode == Opcode::Phi { program.instruction(phi).operands.len() } else { 0 };
        for (field, copy) in parts[&phi].iter().enumerate() {
            let &Operand::Local(copy) = copy else { continue };
            (0..inputs).for_each(|position| {
                program.set_operand(phi.with(copy), position, part(program, phi, position, field))
            });
        }
    }
    for store in usage.writes().map(|store| store.site) {
        for (field, &variable) in variables.iter().enumerate() {
            let operands = vec![part(program, store, 0, field), program.module.address_of(variable)];
            program.insert(Instruction::new(Opcode::Store(access.clone()), Type::Void, operands), store);
        }
        program.remove(store);
    }
    plan.tests
        .iter()
        .for_each(|&(test, position)| program.set_operand(test, position, part(program, test, position, 0)));
    for Moved { access, start, field, offset, align } in &plan.accesses {
        let address = program.address(parts[start][*field].clone(), offset, access.site);
        program.set_operand(access.site, access.position, address);
        program.set_alignment(access.site, *align);
    }
    plan.pointers.iter().chain(&plan.starts).for_each(|&site| program.remove(site));
    for start in &plan.starts[1..] {
        let copies = parts[start]
            .iter()
            .filter_map(|part| if let &Operand::Local(it) = part { Some(start.with(it)) } else { None });
        program.remove_if_unused(&copies.collect::<Vec<_>>());
    }
    true
}

fn may_call_free(program: &Program<'_>) -> bool {
    program.module.global("free").is_none_or(|id| {
        let expected = Function::new(Type::Void, [Type::Ptr(0)]);
        let function = program.module.globals[id].function().filter(|_| !program.module.globals[id].linkage.is_local());
        function.is_some_and(|it| it.signature == expected.signature && it.convention.is_none())
    })
}

impl Plan {
    fn of(program: &Program<'_>, allocation: &Allocation) -> Option<Self> {
        let module = &*program.module;
        let traces = || [&allocation.result].into_iter().chain(allocation.loads.iter().map(|(_, trace)| trace));
        let mut seen = FxHashSet::default();
        let derived = traces().flat_map(|trace| &trace.pointers).copied().filter(|&site| seen.insert(site));
        let (phis, pointers): (Vec<_>, Vec<_>) =
            derived.partition(|&site| program.instruction(site).opcode == Opcode::Phi);
        let starts: Vec<_> = [allocation.call]
            .into_iter()
            .chain(allocation.loads.iter().map(|&(load, _)| load))
            .chain(phis.iter().copied())
            .collect();
        // For each pointer, the start that it is computed from and its offset.
        let mut places: FxHashMap<_, _> = starts.iter().map(|&start| (start, (start, Offset::default()))).collect();
        let is_start =
            |site: Site, position| program.operand_site(site, position).is_some_and(|it| places.contains_key(&it));
        phis.iter()
            .all(|&phi| (0..program.instruction(phi).operands.len()).all(|at| is_start(phi, at)))
            .then_some(())?;
        let mut element = None;
        for &site in &pointers {
            let Instruction { opcode: opcode @ Opcode::GetElementPtr(ty), flags, operands, .. } =
                program.instruction(site)
            else {
                return None;
            };
            let (start, offset) = places.get(&program.operand_site(site, 0)?)?;
            places.insert(site, (*start, offset.after(module, opcode, *flags, &operands[1..])?));
            element = element.or(matches!(ty, Type::Struct(_)).then_some(ty));
        }
        let element @ Type::Struct(structure) = element? else { return None };
        let stride = module.layout.alloc_size(element).filter(|&stride| (1..1 << 31).contains(&stride))?;
        let sizes = structure.fields.iter().map(|field| module.layout.alloc_size(field).filter(|&size| size > 0));
        let fields = module.layout.field_offsets(structure)?.into_iter().zip(sizes).map(|(at, size)| Some((at, size?)));
        let fields: Vec<_> = fields.collect::<Option<_>>()?;
        let size_width = program
            .code(allocation.call.function)
            .body
            .type_of(&program.instruction(allocation.call).operands[1])
            .number_width();
        let is_whole_elements = allocation.size.is_none_or(|size| size > 0 && size.is_multiple_of(stride));
        (fields.len() <= MAX_FIELDS && is_whole_elements && size_width >= Some(32)).then_some(())?;

        let (mut members, mut accesses, mut tests) = (Members::default(), Vec::new(), Vec::new());
        let mut seen = FxHashSet::default();
        for access in traces().flat_map(|trace| &trace.uses).filter(|it| seen.insert((it.site, it.position))) {
            let pointer = program.operand_site(access.site, access.position)?;
            let (start, offset) = &places[&pointer];
            if access.kind == Kind::Stored {
                continue;
            } else if access.kind == Kind::Compare {
                null_test(program, access).filter(|_| pointer == *start)?;
                tests.push((access.site, access.position));
                continue;
            }
            let size = module.layout.store_size(program.accessed_type(access)?)?;
            let function = access.site.function;
            let (outer, inner): (Vec<Term>, _) =
                offset.terms.iter().partition(|term| term.scale.is_multiple_of(stride));
            let is_small = |term: &Term| {
                program.greatest(function, term.index)?.checked_mul(term.scale).filter(|&it| it < 1 << 28)
            };
            let is_exact = |term: &Term| term.is_exact || is_small(term).is_some();
            (outer.iter().all(is_exact) && !program.is_atomic(access.site)).then_some(())?;
            let within = Offset { bytes: offset.bytes.rem_euclid(stride as i64), terms: inner };
            let member = members.around(module, element, &program.reach(function, &within, size)?)?;
            let (field, (at, field_size)) = (member.index as usize, fields[member.index as usize]);
            let scaled = outer.iter().map(|&term| Term { scale: term.scale / stride * field_size, ..term });
            let bytes = offset.bytes.div_euclid(stride as i64) * field_size as i64 + within.bytes - at as i64;
            let offset = Offset { bytes, terms: scaled.chain(within.terms).collect() };
            let known = offset.alignment(module.layout.abi_align(member.ty).min(MALLOC_ALIGN));
            let align = program.alignment(access).min(known);
            accesses.push(Moved { access: access.clone(), start: *start, field, offset, align });
        }
        Some(Self { starts, pointers, stride, fields, accesses, tests })
    }
}

/// An array for each field. If the size is negative or one of them fails, all are freed and all are null.
fn allocate_fields(program: &mut Program<'_>, allocation: &Allocation, plan: &Plan) -> Vec<Operand> {
    let call = allocation.call;
    let (callee, size) = (program.instruction(call).operands[0].clone(), program.instruction(call).operands[1].clone());
    let ty = program.code(call.function).body.type_of(&size).clone();
    let number = |value: u64| Operand::from(integer(&ty, value as i64));
    let emit = |program: &mut Program<'_>, opcode, ty: &Type, operands| {
        Operand::from(program.insert(Instruction::new(opcode, ty.clone(), operands), call))
    };
    let mut failures = Vec::new();
    let sizes: Vec<_> = match allocation.size {
        Some(size) if size >> (ty.number_width().expect("an integer") - 1) == 0 => {
            plan.fields.iter().map(|&(_, field)| number(size / plan.stride * field)).collect()
        }
        _ => {
            let size = emit(program, Opcode::Freeze, &ty, vec![size]);
            failures.push(emit(program, Opcode::ICmp(IntPredicate::Slt), &Type::BOOL, vec![size.clone(), number(0)]));
            // Rounded up, for the fields of a last element that is cut short.
            let rounded = emit(program, Opcode::Binary(BinaryOp::Add), &ty, vec![size, number(plan.stride - 1)]);
            let count = emit(program, Opcode::Binary(BinaryOp::UDiv), &ty, vec![rounded, number(plan.stride)]);
            let size_of =
                |&(_, field)| emit(program, Opcode::Binary(BinaryOp::Mul), &ty, vec![count.clone(), number(field)]);
            plan.fields.iter().map(size_of).collect()
        }
    };
    // The call's attributes may promise the size of the whole.
    let Opcode::Call(original) = &program.instruction(call).opcode else { unreachable!("`malloc` is called") };
    let malloc =
        Opcode::Call(lockstep_ir::Call { result_attributes: Default::default(), ..(**original).clone() }.into());
    let mut blocks = Vec::new();
    for size in sizes {
        let block = emit(program, malloc.clone(), &Type::Ptr(0), vec![callee.clone(), size]);
        failures.push(emit(program, Opcode::ICmp(IntPredicate::Eq), &Type::BOOL, vec![block.clone(), null()]));
        blocks.push(block);
    }
    let either = |a, b| emit(program, Opcode::Binary(BinaryOp::Or), &Type::BOOL, vec![a, b]);
    let failed = failures.into_iter().reduce(either).expect("a field");
    let keep_or_free = |block: Operand| {
        let doomed = emit(program, Opcode::Select, &Type::Ptr(0), vec![failed.clone(), block.clone(), null()]);
        let free = program.call(call.function, "free", vec![doomed]);
        program.insert(free, call);
        emit(program, Opcode::Select, &Type::Ptr(0), vec![failed.clone(), null(), block])
    };
    blocks.into_iter().map(keep_or_free).collect()
}
