//! The objects that the two functions name: globals, matched by name, and what they allocate, matched by name or order.

use super::locals::local_objects;
use crate::{Anchor, Anchored, Side, Verdict, module::Privacy};
use lockstep_ir::{
    Constant, ConstantKind, Global, GlobalId, GlobalKind, Linkage, Module, Operand, Value,
    semantics::{FIRST_OBJECT, Plan},
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) const OBJECT_WIDTH: u32 = 16;
/// Leaves most numbers to the objects that only the caller knows.
const MAX_OBJECTS: usize = 4000;
/// Only the number of a [hidden](Privacy) variable has this bit.
pub(crate) const HIDDEN_BIT: u32 = OBJECT_WIDTH - 3;

/// Who else may hold a pointer to an object. It is the top two bits of the object's number, which are 3 for a
/// local object that nobody else reaches.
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
    /// From a call of an allocator, outside any loop.
    Heap,
    /// The `noalias` result of any other such call. Only a precise run tells it from the caller's objects.
    Fresh,
}

pub(crate) struct Object {
    /// With its sigil.
    pub name: String,
    pub kind: ObjectKind,
    pub reach: Reach,
    pub space: u32,
    pub size: u64,
    /// Its definition is elsewhere, or its size is computed, so it may be larger.
    pub may_be_larger: bool,
    pub align: u64,
    /// No other object shares an address with it while the function runs.
    pub stands_apart: bool,
    pub on_both_sides: bool,
    /// On each side, the constant whose initialiser is its contents.
    pub initialized_by: [Option<GlobalId>; 2],
    /// Of a local object: the parameter whose `byval` copy it is, or the family or callee that allocates it.
    pub maker: Maker,
    /// The side that a local object was first found on.
    pub side: Side,
    /// Machine code puts it this far from the object of this number.
    pub anchor: Option<(u64, i64)>,
    pub privacy: Option<Privacy>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Maker {
    Other,
    Param(usize),
    Callee(String),
}

impl Object {
    pub fn can_be_freed(&self) -> bool {
        matches!(self.kind, ObjectKind::Heap | ObjectKind::Fresh)
    }

    /// The source may then put it wherever there is room.
    pub fn is_only_in_source(&self) -> bool {
        matches!(self.kind, ObjectKind::Stack | ObjectKind::Heap) && self.side == Side::Source && !self.on_both_sides
    }
}

/// Why two local objects of the same shape are taken for one. The likeliest reason comes first.
#[derive(Clone, Copy)]
enum Likeness {
    Name,
    Reach,
    Shape,
}

#[derive(Default)]
pub(crate) struct Objects {
    list: Vec<Object>,
    globals: FxHashMap<(Side, GlobalId), usize>,
    locals: FxHashMap<(Side, Value), usize>,
}

impl Objects {
    pub fn new(plans: &[Plan<'_>; 2]) -> Result<Self, Verdict> {
        Self::matched_by(plans, &[Likeness::Name, Likeness::Reach, Likeness::Shape])
    }

    /// Machine code has an `alloca` of the source where it is anchored. Callees are taken to see it from the start.
    pub fn anchored(plans: &[Plan<'_>; 2], anchors: &[Anchor]) -> Result<Self, Verdict> {
        let mut objects = Self::matched_by(plans, &[])?;
        let index = |objects: &Self, object: Anchored| match object {
            Anchored::Global(id) => Side::BOTH.iter().find_map(|&side| objects.globals.get(&(side, id)).copied()),
            Anchored::SourceAlloca(value) => objects.locals.get(&(Side::Source, value)).copied(),
            Anchored::TargetAlloca(value) => objects.locals.get(&(Side::Target, value)).copied(),
        };
        objects.list.iter_mut().filter(|it| it.side == Side::Target).for_each(|it| it.reach = Reach::Nobody);
        for anchor in anchors {
            let (Some(object), Some(base)) = (index(&objects, anchor.object), index(&objects, anchor.base)) else {
                continue;
            };
            objects.list[object].anchor = Some((objects.at(base).0, anchor.offset));
            if let Anchored::SourceAlloca(_) = anchor.object {
                (objects.list[object].reach, objects.list[object].on_both_sides) = (Reach::Callees, true);
            }
        }
        Ok(objects)
    }

    fn matched_by(plans: &[Plan<'_>; 2], likenesses: &[Likeness]) -> Result<Self, Verdict> {
        let mut objects = Self::default();
        objects.add_globals(plans)?;
        objects.add_locals(plans, likenesses)?;
        if objects.list.len() > MAX_OBJECTS {
            return Err(Verdict::Unsupported(format!(
                "more than {MAX_OBJECTS} globals and allocations in one function"
            )));
        }
        Ok(objects)
    }

    /// Each object with its number.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &Object)> {
        (0..self.list.len()).map(|index| self.at(index))
    }

    fn at(&self, index: usize) -> (u64, &Object) {
        let object = &self.list[index];
        let is_private = object.reach == Reach::Nobody && object.kind != ObjectKind::ReadOnly;
        let class = (object.reach as u64 + u64::from(is_private)) << (OBJECT_WIDTH - 2);
        (class | u64::from(object.privacy.is_some()) << HIDDEN_BIT | (FIRST_OBJECT + index as u64), object)
    }

    pub fn numbered(&self, number: u64) -> Option<&Object> {
        let index = (number & ((1 << HIDDEN_BIT) - 1)).checked_sub(FIRST_OBJECT)? as usize;
        (index < self.list.len() && self.at(index).0 == number).then(|| &self.list[index])
    }

    pub fn global(&self, side: Side, id: GlobalId) -> Option<(u64, &Object)> {
        self.globals.get(&(side, id)).map(|&index| self.at(index))
    }

    /// The globals that a side names.
    pub fn globals(&self, side: Side) -> impl Iterator<Item = GlobalId> {
        self.globals.keys().filter(move |key| key.0 == side).map(|key| key.1)
    }

    pub fn local(&self, side: Side, value: Value) -> Option<(u64, &Object)> {
        self.locals.get(&(side, value)).map(|&index| self.at(index))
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

    fn add_locals(&mut self, plans: &[Plan<'_>; 2], likenesses: &[Likeness]) -> Result<(), Verdict> {
        let first = self.list.len();
        for side in Side::BOTH {
            let mut locals = local_objects(&plans[side as usize], side)?;
            // The target's alignment is one that the source's object could have had.
            for likeness in likenesses.iter().filter(|_| side == Side::Target) {
                locals.retain(|(value, new)| {
                    let fits = |old: &Object| {
                        let shape = |it: &Object| (it.kind, it.size, it.may_be_larger, it.space, it.maker.clone());
                        !old.on_both_sides && shape(old) == shape(new) && old.align <= new.align
                    };
                    let alike = |old: &Object| match likeness {
                        Likeness::Name => {
                            old.name == new.name && !new.name[1..].bytes().all(|byte| byte.is_ascii_digit())
                        }
                        Likeness::Reach => old.reach == new.reach,
                        Likeness::Shape => new.reach == Reach::Callees || new.maker != Maker::Other,
                    };
                    let Some(index) =
                        (first..self.list.len()).find(|&index| fits(&self.list[index]) && alike(&self.list[index]))
                    else {
                        return true;
                    };
                    let old = &mut self.list[index];
                    (old.on_both_sides, old.align, old.stands_apart) =
                        (true, new.align, old.stands_apart && new.stands_apart);
                    old.reach = if new.reach == Reach::Callees { new.reach } else { old.reach };
                    self.locals.insert((side, *value), index);
                    false
                });
            }
            for (value, object) in locals {
                self.locals.insert((side, value), self.list.len());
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
    stack.extend(plan.body.instructions().filter_map(|(_, call)| plan.module.listed_callees(call)).flatten());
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
            maker: Maker::Other,
            side: Side::Source,
            anchor: None,
            privacy: Privacy::of(global),
        };
        Some((object, global.linkage))
    };
    match modules.map(describe) {
        sides if sides.iter().flatten().any(|(_, linkage)| *linkage == Linkage::ExternWeak) => {
            Err(Verdict::Unsupported(format!("extern_weak symbol @{name}")))
        }
        [Some((old, _)), Some((new, _))] => {
            let layout =
                |object: &Object| (object.kind, object.space, object.size, object.may_be_larger, object.privacy);
            // Only the module that defines a global can align it better.
            if layout(&old) != layout(&new) || new.align < old.align || (new.align > old.align && new.may_be_larger) {
                return Err(Verdict::Unknown(format!("the declaration of @{name} changed")));
            }
            Ok(Object { on_both_sides: true, stands_apart: old.stands_apart && new.stands_apart, ..new })
        }
        [old, new] => Ok(old.or(new).expect("a side mentions it").0),
    }
}
