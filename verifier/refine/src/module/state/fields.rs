//! An array of structs on the heap, as an array for each field.
//!
//! Each pointer to the block's start stands for a pointer to each array. The arrays are allocated together or not at
//! all, which the source is free to choose, so they are null together.

use super::{
    Draft, Private, Round,
    heap::{ALLOCATOR_ALIGN, Allocation},
    offsets::Offsets,
    usage::{Kind, access, is_null_test, is_zero},
};
use crate::module::{
    contents::byte_array,
    edits::{Site, body, fresh_name},
    mentions,
};
use lockstep_bits::Bits;
use lockstep_ir::{
    Access, BinaryOp, ConstantKind, Flags, Function, Global, Instruction, IntPredicate, Module, Opcode, Operand, Type,
    semantics::called_global,
};
use rustc_hash::FxHashMap;

const POINTER: Type = Type::Ptr(0);
const MAX_FIELDS: usize = 64;

/// The offset and the size of each field of an element.
struct Element {
    fields: Vec<(i128, i128)>,
    size: i128,
}

/// A pointer, as a start of the block plus a constant and multiples of indices.
#[derive(Clone)]
struct Sum {
    start: Site,
    constant: i128,
    terms: Vec<(Operand, i128)>,
}

/// A load or store of the block, by where it lies in its field's array.
struct Moved {
    site: Site,
    operand: usize,
    field: usize,
    address: Sum,
}

fn number(ty: &Type, value: i128) -> Operand {
    ConstantKind::Bits(Bits::from_i64(ty.number_width().expect("an integer"), value as i64)).of(ty).into()
}

fn null() -> Operand {
    ConstantKind::Zero.of(&POINTER).into()
}

fn operand_site(module: &Module, user: Site, operand: usize) -> Option<Site> {
    if let Operand::Local(value) = user.of(module).operands[operand] { Some(Site { value, ..user }) } else { None }
}

fn is_start(module: &Module, pointer: Site) -> bool {
    matches!(pointer.of(module).opcode, Opcode::Load(_) | Opcode::Call(_) | Opcode::Phi)
}

impl Element {
    fn of(module: &Module, pointers: &[Site]) -> Option<Self> {
        let (ty, structure) = pointers.iter().find_map(|pointer| match &pointer.of(module).opcode {
            Opcode::GetElementPtr(ty @ Type::Struct(structure)) => Some((ty, structure)),
            _ => None,
        })?;
        let sizes = structure.fields.iter().map(|field| module.layout.alloc_size(field));
        let fields = module
            .layout
            .field_offsets(structure)?
            .into_iter()
            .zip(sizes)
            .map(|(at, size)| Some((at.into(), size?.into())));
        let size = module
            .layout
            .alloc_size(ty)
            .filter(|size| (1..1 << 31).contains(size) && structure.fields.len() <= MAX_FIELDS)?;
        Some(Self { fields: fields.collect::<Option<_>>()?, size: size.into() })
    }

    /// `None` unless the access stays in one field.
    fn place(&self, module: &Module, site: Site, operand: usize) -> Option<Moved> {
        let (mut offsets, instruction) = (Offsets::new(module, site.function), site.of(module));
        let (kind, is_atomic) = access(module, instruction, operand)?;
        let ty = if kind == Kind::Store {
            body(module, site.function).type_of(&instruction.operands[0])
        } else {
            &instruction.ty
        };
        let len = module.layout.store_size(ty).filter(|_| !is_atomic && matches!(kind, Kind::Load | Kind::Store))?;
        let Sum { start, constant, terms } = sum(module, operand_site(module, site, operand)?, &mut offsets, 0)?;
        let (outer, inner): (Vec<_>, Vec<_>) = terms.into_iter().partition(|(_, scale)| scale % self.size == 0);
        let within = constant.rem_euclid(self.size);
        let [first, last] = inner.iter().try_fold([within; 2], |[first, last], (index, scale)| {
            let [least, greatest] = offsets.bounds(index)?;
            Some([first + least * scale, last + greatest * scale])
        })?;
        let field = self.fields.iter().position(|&(at, size)| at <= first && last + i128::from(len) <= at + size)?;
        let (at, size) = self.fields[field];
        let terms = outer.into_iter().map(|(index, scale)| (index, scale / self.size * size)).chain(inner).collect();
        Some(Moved {
            site,
            operand,
            field,
            address: Sum { start, constant: constant.div_euclid(self.size) * size + within - at, terms },
        })
    }
}

/// `None` unless it is computed without wrapping around, or is poison.
fn sum(module: &Module, pointer: Site, offsets: &mut Offsets<'_>, depth: usize) -> Option<Sum> {
    let Instruction { opcode: Opcode::GetElementPtr(stepped), flags, operands, .. } = pointer.of(module) else {
        return is_start(module, pointer).then(|| Sum { start: pointer, constant: 0, terms: Vec::new() });
    };
    let mut found = sum(module, operand_site(module, pointer, 0).filter(|_| depth < 32)?, offsets, depth + 1)?;
    let is_exact = flags.intersects(Flags::INBOUNDS | Flags::NUSW) && module.layout.index_width(0) == 64;
    for (index, step) in operands[1..].iter().zip(offsets.steps(stepped, &operands[1..])?) {
        let (scale, bounds) = (step.scale, offsets.bounds(index));
        let is_small = bounds.is_some_and(|it| it.iter().all(|end| (end * scale).abs() < 1 << 24));
        (scale < 1 << 31 && (is_exact || is_small)).then_some(())?;
        found.constant += step.field_offset;
        match bounds {
            Some([least, greatest]) if least == greatest => found.constant += least * scale,
            _ => found.terms.push((index.clone(), scale)),
        }
    }
    Some(found)
}

impl Round<'_> {
    pub(super) fn split_fields(&mut self, old: Private<'_>) -> Option<()> {
        let module = &*self.source.module;
        let allocation = Allocation::of(module, old)?;
        let allocator = &*module.globals[called_global(allocation.call.of(module))?].name;
        let is_free_the_librarys = module.global("free").is_none_or(|id| {
            module.globals[id].function().is_some_and(|it| {
                it.body.is_none()
                    && it.convention.is_none()
                    && it.signature == Function::new(Type::Void, [POINTER]).signature
            })
        });
        (allocator == "malloc" && is_free_the_librarys && self.compare_calls(allocation.call).is_gt()).then_some(())?;
        let mut pointers = Vec::from_iter(allocation.pointers.iter().copied());
        pointers.sort();
        let element = Element::of(module, &pointers)?;
        let starts: Vec<_> = pointers.iter().copied().filter(|&pointer| is_start(module, pointer)).collect();
        let (mut moved, mut tests) = (Vec::new(), Vec::new());
        for function in pointers.chunk_by(|a, b| a.function == b.function).map(|it| it[0].function) {
            for (value, user) in mentions::code(&module.globals[function]) {
                let site = Site { function, value };
                for operand in 0..user.operands.len() {
                    let pointer = operand_site(module, site, operand).filter(|it| allocation.pointers.contains(it));
                    let is_whole = pointer.is_some_and(|it| is_start(module, it));
                    match user.opcode {
                        Opcode::Phi if starts.contains(&site) => {
                            (is_whole || is_zero(&user.operands[operand])).then_some(())?
                        }
                        _ if pointer.is_none() => {}
                        Opcode::GetElementPtr(_) => {}
                        _ if is_null_test(user) => {
                            tests.push((site, operand, pointer.filter(|_| is_whole)?));
                        }
                        _ if site == allocation.store => is_whole.then_some(())?,
                        _ => moved.push(element.place(module, site, operand)?),
                    }
                }
            }
        }
        let whole = module.globals[old.id].clone();
        let variables = (0..element.fields.len()).map(|field| {
            let name = fresh_name([self.source.module; 2], format!("{}.f{field}", whole.name));
            let id = self.source.module.add(Global { name, ..whole.clone() });
            self.source.module.address_of(id)
        });
        let variables: Vec<_> = variables.collect();
        let parts = self.source.split_starts(&starts, &variables, &allocation, &element);
        for store in old.usage.writes().map(|store| store.site) {
            for (field, variable) in variables.iter().enumerate() {
                let part =
                    operand_site(self.source.module, store, 0).map_or_else(null, |start| parts[&start][field].clone());
                let copy = Instruction {
                    operands: vec![part, variable.clone()],
                    metadata: Box::default(),
                    ..store.of(self.source.module).clone()
                };
                self.source.edits.insert_before(self.source.module, store, copy);
            }
            self.source.edits.remove(store);
        }
        for (test, operand, start) in tests {
            self.source.edits.set_operand(self.source.module, test, operand, parts[&start][0].clone());
        }
        moved.into_iter().for_each(|it| self.source.move_to_field(parts[&it.address.start][it.field].clone(), it));
        pointers.into_iter().for_each(|pointer| self.source.edits.remove(pointer));
        Some(())
    }
}

impl Draft<'_> {
    fn emit(&mut self, before: Site, opcode: Opcode, ty: &Type, operands: Vec<Operand>) -> Operand {
        self.edits.insert_before(self.module, before, Instruction::new(opcode, ty.clone(), operands)).into()
    }

    /// For each start of the block, the start of each array.
    fn split_starts(
        &mut self,
        starts: &[Site],
        variables: &[Operand],
        allocation: &Allocation,
        element: &Element,
    ) -> FxHashMap<Site, Vec<Operand>> {
        let mut parts = FxHashMap::from_iter([(allocation.call, self.allocate_fields(allocation, element))]);
        for &start in starts.iter().filter(|&&start| start != allocation.call) {
            let old = Instruction { name: None, metadata: Box::default(), ..start.of(self.module).clone() };
            let copy = |variable: &Operand| {
                let operands = if old.opcode == Opcode::Phi { old.operands.clone() } else { vec![variable.clone()] };
                self.edits.insert_before(self.module, start, Instruction { operands, ..old.clone() }).into()
            };
            parts.insert(start, variables.iter().map(copy).collect::<Vec<Operand>>());
        }
        for &phi in starts.iter().filter(|start| start.of(self.module).opcode == Opcode::Phi).collect::<Vec<_>>() {
            for (field, copy) in parts[&phi].iter().enumerate() {
                let &Operand::Local(value) = copy else { continue };
                for operand in &mut (Site { value, ..phi }).of_mut(self.module).operands {
                    if let Operand::Local(value) = *operand {
                        *operand = parts[&Site { value, ..phi }][field].clone();
                    }
                }
            }
        }
        parts
    }

    fn allocate_fields(&mut self, Allocation { call, factors, .. }: &Allocation, element: &Element) -> Vec<Operand> {
        let (call, ty) = (*call, body(self.module, call.function).type_of(&factors[0]).clone());
        let known = Offsets::new(self.module, call.function).number(&factors[0]).map(i128::from);
        let mut failures = Vec::new();
        let count = known.map(|size| (size + element.size - 1) / element.size).ok_or_else(|| {
            let size = self.emit(call, Opcode::Freeze, &ty, factors.clone());
            failures.push(self.emit(
                call,
                Opcode::ICmp(IntPredicate::Slt),
                &Type::BOOL,
                vec![size.clone(), number(&ty, 0)],
            ));
            let rounded =
                self.emit(call, Opcode::Binary(BinaryOp::Add), &ty, vec![size, number(&ty, element.size - 1)]);
            self.emit(call, Opcode::Binary(BinaryOp::UDiv), &ty, vec![rounded, number(&ty, element.size)])
        });
        let mut blocks = Vec::new();
        for &(_, size) in &element.fields {
            let size = match &count {
                Ok(count) => number(&ty, count * size),
                Err(count) => {
                    self.emit(call, Opcode::Binary(BinaryOp::Mul), &ty, vec![count.clone(), number(&ty, size)])
                }
            };
            let Instruction { opcode: Opcode::Call(details), operands, .. } = call.of(self.module).clone() else {
                unreachable!("a call")
            };
            let opcode =
                Opcode::Call(lockstep_ir::Call { result_attributes: Default::default(), ..(*details).clone() }.into());
            let block = self.emit(call, opcode, &POINTER, vec![operands[0].clone(), size]);
            failures.push(self.emit(call, Opcode::ICmp(IntPredicate::Eq), &Type::BOOL, vec![block.clone(), null()]));
            blocks.push(block);
        }
        let either = |a, b| self.emit(call, Opcode::Binary(BinaryOp::Or), &Type::BOOL, vec![a, b]);
        let failed = failures.into_iter().reduce(either).expect("a field");
        let keep_or_free = |block: Operand| {
            let lost = self.emit(call, Opcode::Select, &POINTER, vec![failed.clone(), block.clone(), null()]);
            let free = self.module.call(&body(self.module, call.function).clone(), "free", Type::Void, vec![lost]);
            self.edits.insert_before(self.module, call, free);
            self.emit(call, Opcode::Select, &POINTER, vec![failed.clone(), null(), block])
        };
        blocks.into_iter().map(keep_or_free).collect()
    }

    fn move_to_field(
        &mut self,
        array: Operand,
        Moved { site, operand, address: Sum { constant, mut terms, .. }, .. }: Moved,
    ) {
        let multiples = terms.iter().map(|&(_, scale)| scale).chain([constant, ALLOCATOR_ALIGN.into()]);
        let known = 1 << multiples.fold(0, |all, it| all | it).trailing_zeros();
        terms.extend((constant != 0).then(|| (number(&Type::Int(64), constant), 1)));
        let step = |pointer, (index, scale)| {
            self.emit(site, Opcode::GetElementPtr(byte_array(scale as u64)), &POINTER, vec![pointer, index])
        };
        let address = terms.into_iter().fold(array, step);
        self.edits.set_operand(self.module, site, operand, address);
        let instruction = site.of(self.module);
        let ty = if operand == 0 {
            &instruction.ty
        } else {
            body(self.module, site.function).type_of(&instruction.operands[0])
        };
        let natural = self.module.layout.abi_align(ty);
        if let Opcode::Load(Access { align, .. }) | Opcode::Store(Access { align, .. }) =
            &mut site.of_mut(self.module).opcode
        {
            *align = Some(align.unwrap_or(natural).min(known));
        }
    }
}
