//! The objects that the two functions name: globals, matched by name, and stack objects, matched by name or order.

use super::pointers::PointerUses;
use crate::{Side, Verdict};
use lockstep_ir::{
    Constant, ConstantKind, Global, GlobalId, GlobalKind, Linkage, Module, Opcode, Operand, Type, Value,
    semantics::{FIRST_OBJECT, Plan},
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) const OBJECT_WIDTH: u32 = 16;
/// Leaves most numbers to the objects that only the caller knows.
const MAX_OBJECTS: usize = 4000;

/// Who else may hold a pointer to an object. It is the top two bits of the object's number.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Caller = 0,
    /// A stack object that escapes.
    Callees = 1,
    /// A stack object that does not escape, or something that nobody can write. An outside pointer to the latter is
    /// modelled as one to another object, which may lie at the same address.
    Nobody = 2,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ObjectKind {
    Variable,
    /// A constant or a function.
    ReadOnly,
    Stack,
}

pub(crate) struct Object {
    /// With its sigil.
    pub name: String,
    pub kind: ObjectKind,
    pub reach: Reach,
    pub space: u32,
    pub size: u64,
    /// Its definition is elsewhere, and may be larger.
    pub may_be_larger: bool,
    pub align: u64,
    /// No other object shares an address with it while the function runs.
    pub stands_apart: bool,
    pub on_both_sides: bool,
    /// On each side, the constant whose initialiser is its contents.
    pub initialized_by: [Option<GlobalId>; 2],
}

#[derive(Default)]
pub(crate) struct Objects {
    list: Vec<Object>,
    globals: FxHashMap<(Side, GlobalId), usize>,
    allocas: FxHashMap<(Side, Value), usize>,
}

impl Objects {
    pub fn new(plans: &[Plan<'_>; 2]) -> Result<Self, Verdict> {
        let mut objects = Self::default();
        objects.add_globals(plans)?;
        objects.add_allocas(plans)?;
        if objects.list.len() > MAX_OBJECTS {
            return Err(Verdict::Unsupported(format!("more than {MAX_OBJECTS} globals and allocas in one function")));
        }
        Ok(objects)
    }

    /// Each object with its number.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &Object)> {
        (0..self.list.len()).map(|index| self.at(index))
    }

    fn at(&self, index: usize) -> (u64, &Object) {
        let object = &self.list[index];
        ((object.reach as u64) << (OBJECT_WIDTH - 2) | (FIRST_OBJECT + index as u64), object)
    }

    pub fn numbered(&self, number: u64) -> Option<&Object> {
        let index = (number & ((1 << (OBJECT_WIDTH - 2)) - 1)).checked_sub(FIRST_OBJECT)? as usize;
        (index < self.list.len() && self.at(index).0 == number).then(|| &self.list[index])
    }

    pub fn global(&self, side: Side, id: GlobalId) -> Option<(u64, &Object)> {
        self.globals.get(&(side, id)).map(|&index| self.at(index))
    }

    pub fn alloca(&self, side: Side, value: Value) -> Option<(u64, &Object)> {
        self.allocas.get(&(side, value)).map(|&index| self.at(index))
    }

    pub fn any_reach(&self, reach: Reach) -> bool {
        self.list.iter().any(|object| object.reach == reach)
    }

    fn add_globals(&mut self, plans: &[Plan<'_>; 2]) -> Result<(), Verdict> {
        let mut by_name = FxHashMap::default();
        for side in Side::BOTH {
            let module = plans[side as usize].module;
            for id in mentioned_globals(&plans[side as usize]) {
                let name = &module.globals[id].name;
                if !by_name.contains_key(name) {
                    by_name.insert(name, self.list.len());
                    self.list.push(global_object(name, plans.each_ref().map(|plan| plan.module))?);
                }
                let index = by_name[name];
                self.globals.insert((side, id), index);
                self.list[index].initialized_by[side as usize] = fixed_contents(&module.globals[id]).map(|_| id);
            }
        }
        Ok(())
    }

    fn add_allocas(&mut self, plans: &[Plan<'_>; 2]) -> Result<(), Verdict> {
        let first = self.list.len();
        for side in Side::BOTH {
            let mut allocas = stack_objects(&plans[side as usize])?;
            // The target's alignment is one that the source's object could have had.
            for by_name in [true, false].into_iter().filter(|_| side == Side::Target) {
                allocas.retain(|(value, new)| {
                    let fits = |old: &Object| {
                        !old.on_both_sides && (old.size, old.space) == (new.size, new.space) && old.align <= new.align
                    };
                    let alike = |old: &Object| if by_name { old.name == new.name } else { old.reach == new.reach };
                    let Some(index) =
                        (first..self.list.len()).find(|&index| fits(&self.list[index]) && alike(&self.list[index]))
                    else {
                        return true;
                    };
                    let old = &mut self.list[index];
                    (old.on_both_sides, old.align, old.stands_apart) =
                        (true, new.align, old.stands_apart && new.stands_apart);
                    old.reach = if new.reach == Reach::Callees { new.reach } else { old.reach };
                    self.allocas.insert((side, *value), index);
                    false
                });
            }
            for (value, object) in allocas {
                self.allocas.insert((side, value), self.list.len());
                self.list.push(object);
            }
        }
        Ok(())
    }
}

/// The initialiser of a constant, if nothing can replace it.
fn fixed_contents(global: &Global) -> Option<&Constant> {
    let variable = global.variable().filter(|variable| variable.constant && !variable.externally_initialized)?;
    variable.initializer.as_ref().filter(|_| !global.linkage.is_interposable())
}

/// The variables and functions that the body names, directly or through aliases and the contents of constants.
fn mentioned_globals(plan: &Plan<'_>) -> Vec<GlobalId> {
    let operands = plan.body.instructions().flat_map(|(_, instruction)| &instruction.operands);
    let mut stack: Vec<_> = operands
        .filter_map(|operand| if let Operand::Constant(constant) = operand { Some(constant) } else { None })
        .collect();
    stack.reverse();
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(constant) = stack.pop() {
        match &constant.kind {
            ConstantKind::Global(id) if seen.insert(*id) => match &plan.module.globals[*id].kind {
                GlobalKind::Alias { aliasee, .. } => stack.push(aliasee),
                _ => {
                    found.push(*id);
                    stack.extend(fixed_contents(&plan.module.globals[*id]));
                }
            },
            ConstantKind::Aggregate(members) => stack.extend(members.iter()),
            ConstantKind::Splat(element) => stack.push(element),
            ConstantKind::Expr(expr) => stack.extend(&expr.operands),
            _ => {}
        }
    }
    found
}

fn global_object(name: &str, modules: [&Module; 2]) -> Result<Object, Verdict> {
    let describe = |module: &Module| {
        let global = &module.globals[module.global(name)?];
        let (layout, variable) = (&module.layout, global.variable());
        let size = variable.and_then(|variable| layout.alloc_size(&variable.ty));
        let natural_align = variable.filter(|_| size.is_some()).map_or(1, |variable| layout.abi_align(&variable.ty));
        let defined =
            variable.is_some_and(|variable| variable.initializer.is_some()) && !global.linkage.is_interposable();
        let writable = variable.is_some_and(|variable| !variable.constant);
        let object = Object {
            name: format!("@{}", lockstep_ir::display_name(name)),
            kind: if writable { ObjectKind::Variable } else { ObjectKind::ReadOnly },
            reach: if writable { Reach::Caller } else { Reach::Nobody },
            space: global.address_space,
            // A function has a byte, so that two of them differ in address.
            size: if variable.is_some() { size.unwrap_or(0) } else { 1 },
            may_be_larger: variable.is_some() && !defined,
            align: global.align.unwrap_or(natural_align),
            stands_apart: !global.unnamed_addr && !global.linkage.is_interposable(),
            on_both_sides: false,
            initialized_by: [None; 2],
        };
        Some((object, global.linkage))
    };
    match modules.map(describe) {
        sides if sides.iter().flatten().any(|(_, linkage)| *linkage == Linkage::ExternWeak) => {
            Err(Verdict::Unsupported(format!("extern_weak symbol @{name}")))
        }
        [Some((old, _)), Some((new, _))] => {
            let layout = |object: &Object| (object.kind, object.space, object.size, object.may_be_larger);
            // Only the module that defines a global can align it better.
            if layout(&old) != layout(&new) || new.align < old.align || (new.align > old.align && new.may_be_larger) {
                return Err(Verdict::Unknown(format!("the declaration of @{name} changed")));
            }
            Ok(Object { on_both_sides: true, stands_apart: old.stands_apart && new.stands_apart, ..new })
        }
        [old, new] => Ok(old.or(new).expect("a side mentions it").0),
    }
}

fn stack_objects(plan: &Plan<'_>) -> Result<Vec<(Value, Object)>, Verdict> {
    let (body, layout) = (plan.body, &plan.module.layout);
    if !body.instructions().any(|(_, instruction)| matches!(instruction.opcode, Opcode::Alloca { .. })) {
        return Ok(Vec::new());
    }
    let uses = PointerUses::new(plan);
    let has_lifetimes = body
        .instructions()
        .any(|(_, i)| plan.module.called_intrinsic(i).is_some_and(|name| name.starts_with("lifetime.")));
    let mut objects = Vec::new();
    for (block, value) in plan
        .loops
        .order
        .iter()
        .flat_map(|&block| body.blocks[block].instructions.iter().map(move |&value| (block, value)))
    {
        let instruction = &body.values[value];
        let (Opcode::Alloca { element, align }, Type::Ptr(space)) = (&instruction.opcode, &instruction.ty) else {
            continue;
        };
        let count = match instruction.operands.first() {
            None => Some(1),
            Some(Operand::Constant(Constant { kind: ConstantKind::Bits(count), .. })) => count.to_u64(),
            Some(_) => None,
        };
        let size = count.zip(layout.alloc_size(element)).and_then(|(count, size)| count.checked_mul(size));
        let Some(size) = size.filter(|_| plan.loops.innermost(block).is_none()) else {
            return Err(Verdict::Unsupported("alloca of variable size or in a loop".into()));
        };
        let object = Object {
            name: format!("%{}", instruction.name.as_deref().unwrap_or("alloca")),
            kind: ObjectKind::Stack,
            reach: if uses.escaping.contains(&value) { Reach::Callees } else { Reach::Nobody },
            space: *space,
            size,
            may_be_larger: false,
            align: align.unwrap_or_else(|| layout.preferred_align(element)),
            stands_apart: !has_lifetimes,
            on_both_sides: false,
            initialized_by: [None; 2],
        };
        objects.push((value, object));
    }
    Ok(objects)
}
