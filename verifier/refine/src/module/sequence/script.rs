//! What the outside does to a module, and random choices of that.

use super::super::{
    edits::namesake,
    mentions,
    symbols::{is_exported, resolved},
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{Constant, ConstantKind, GlobalId, Linkage, Module, Name, Opcode, Operand, Type, display_name};
use rand::{RngExt, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};
use std::{collections::BTreeSet, fmt};

pub(super) const BUFFERS: usize = 2;
const MAX_ACTIONS: usize = 6;
const MAX_WATCHED: usize = 64;

#[derive(Clone, PartialEq)]
pub(super) enum Argument {
    Constant(Constant),
    Buffer(usize),
    Callback,
}

#[derive(Clone, PartialEq)]
pub(super) enum Action {
    /// During its call out of this number, the outside may act again.
    Call { entry: Name, arguments: Vec<Argument>, inside: Option<(usize, Box<Action>)> },
    /// To the start of an exported variable.
    Store { variable: Name, value: Bits },
    /// The destructors and exit handlers run.
    Exit,
}

#[derive(Clone, PartialEq)]
pub(super) struct Script {
    pub actions: Vec<Action>,
    /// What the calls out return, in turn.
    pub answers: Vec<Bits>,
}

struct Entry {
    name: Name,
    params: Vec<Type>,
    /// Which parameters it calls.
    called: Vec<bool>,
    is_suspect: bool,
}

/// What two modules offer the outside.
pub(super) struct Surface {
    entries: Vec<Entry>,
    /// The exported variables that are looked at.
    pub watched: Vec<Name>,
    writable: Vec<(Name, u32)>,
    numbers: Vec<Bits>,
}

/// The function that runs when this global is called.
pub(super) fn function_of(module: &Module, name: &str) -> Option<GlobalId> {
    let id = module.global(name)?;
    let id = if let Some(ConstantKind::Global(base)) = resolved(module, id).map(|it| it.kind) { base } else { id };
    module.globals[id].function()?.body.as_ref().map(|_| id)
}

impl Surface {
    /// `suspects` are the globals that are not proved. `numbers` are worth trying.
    pub fn of(modules @ [source, target]: [&Module; 2], suspects: &[Name], mut numbers: Vec<Bits>) -> Self {
        let calls = super::super::calls::Calls::of(source);
        let leading = calls.with_callers(suspects.iter().filter_map(|name| source.global(name)));
        let entry = |&id: &GlobalId| {
            let (global, callee) = (&source.globals[id], function_of(source, &source.globals[id].name)?);
            let function = source.globals[callee].function()?;
            let is_shared =
                || Some(target.globals[function_of(target, &global.name)?].function()?.signature == function.signature);
            let is_entry = match is_exported(global) {
                true => global.linkage != Linkage::AvailableExternally && is_shared()?,
                false => !calls.are_all_known(source, id),
            };
            let is_called = |&param: &_| {
                let mut code = mentions::code(&source.globals[callee]);
                code.any(|(_, it)| matches!(it.opcode, Opcode::Call(_)) && it.operands[0] == Operand::Local(param))
            };
            let (params, called) =
                (function.signature.params.clone(), function.body.as_ref()?.params.iter().map(is_called).collect());
            is_entry.then(|| Entry { name: global.name.clone(), params, called, is_suspect: leading.contains(&callee) })
        };
        let (mut named, mut literals) = (BTreeSet::from_iter(suspects.iter().cloned()), BTreeSet::new());
        for module in modules {
            let code = module.order.iter().flat_map(|&id| mentions::code(&module.globals[id]));
            for operand in code.flat_map(|(_, instruction)| &instruction.operands) {
                let Operand::Constant(constant) = operand else { continue };
                named.extend(module.globals_in(constant).iter().map(|&id| module.globals[id].name.clone()));
                literals.extend(if let ConstantKind::Bits(bits) = &constant.kind { Some(bits.clone()) } else { None });
            }
        }
        numbers = std::iter::repeat_n(numbers, 1 + literals.len() / 4).flatten().chain(literals).collect();
        let shared = named.iter().filter_map(|name| source.global(name)).map(|id| &source.globals[id]).filter(|old| {
            let is_variable = |it: &lockstep_ir::Global| {
                is_exported(it) && it.variable().is_some() && it.linkage != Linkage::Appending
            };
            is_variable(old) && namesake(old, target).is_some_and(is_variable)
        });
        let shared: Vec<_> = shared.take(MAX_WATCHED).collect();
        let writable = |global: &&lockstep_ir::Global| match global.variable().filter(|it| !it.constant)?.ty {
            Type::Int(width @ (8 | 16 | 32 | 64)) => Some((global.name.clone(), width)),
            _ => None,
        };
        Self {
            entries: source.order.iter().filter_map(entry).collect(),
            watched: shared.iter().map(|global| global.name.clone()).collect(),
            writable: shared.iter().filter_map(writable).collect(),
            numbers,
        }
    }

    pub fn script(&self, random: &mut Xoshiro256PlusPlus) -> Script {
        let len = random.random_range(1..=MAX_ACTIONS);
        let mut actions: Vec<_> = (0..len).filter_map(|_| self.action(random, true)).collect();
        actions.extend(random.random_bool(0.2).then_some(Action::Exit));
        Script { actions, answers: (0..4).map(|_| self.number(random, 64)).collect() }
    }

    fn action(&self, random: &mut Xoshiro256PlusPlus, may_nest: bool) -> Option<Action> {
        if let Some((variable, width)) = self.writable.choose(random).filter(|_| random.random_bool(0.15)) {
            return Some(Action::Store { variable: variable.clone(), value: self.number(random, *width) });
        }
        let suspects: Vec<_> = self.entries.iter().filter(|entry| entry.is_suspect).collect();
        let suspect = suspects.choose(random).copied().filter(|_| random.random_bool(0.4));
        let entry = suspect.or_else(|| self.entries.choose(random))?;
        let argument = |(ty, &is_called): (&Type, _)| match ty {
            Type::Ptr(0) if is_called => Some(Argument::Callback),
            Type::Ptr(0) if random.random_bool(0.9) => Some(Argument::Buffer(random.random_range(0..BUFFERS))),
            _ => constant(ty, &mut |width| self.number(random, width)).map(Argument::Constant),
        };
        let arguments = entry.params.iter().zip(&entry.called).map(argument).collect::<Option<_>>()?;
        let inside = (may_nest && random.random_bool(0.5)).then(|| self.action(random, false)).flatten();
        let inside = inside.map(|action| (random.random_range(0..5_usize) / 2, Box::new(action)));
        Some(Action::Call { entry: entry.name.clone(), arguments, inside })
    }

    fn number(&self, random: &mut Xoshiro256PlusPlus, width: u32) -> Bits {
        match (random.random_range(0..10), self.numbers.choose(random)) {
            (0..4, Some(known)) => known.resize_signed(width),
            (4, Some(known)) => known.resize_signed(width).add(&Bits::from_i64(width, random.random_range(-1..=1))),
            (5, _) => {
                [Bits::signed_min(width), Bits::signed_max(width), Bits::ones(width)][random.random_range(0..3)].clone()
            }
            (6, _) => Bits::from_i64(width, random.random()),
            _ => Bits::from_i64(width, random.random_range(0..5)),
        }
    }
}

/// A value of any type that has one, with null for each pointer.
pub(super) fn constant(ty: &Type, number: &mut dyn FnMut(u32) -> Bits) -> Option<Constant> {
    let kind = match ty {
        Type::Ptr(_) => ConstantKind::Zero,
        Type::Int(_) | Type::Float(_) => ConstantKind::Bits(number(ty.number_width()?)),
        _ => {
            let count =
                ty.member_count().filter(|&count| count <= 64 && !matches!(ty.vector_shape(), Some((_, true))))?;
            ConstantKind::Aggregate((0..count).map(|index| constant(ty.member(index)?, number)).collect::<Option<_>>()?)
        }
    };
    Some(kind.of(ty))
}

impl Script {
    /// Each script that lacks one thing of this one.
    pub fn simpler(&self) -> impl Iterator<Item = Script> {
        (0..self.actions.len()).flat_map(move |index| {
            let (mut shorter, mut flatter) = (self.clone(), self.clone());
            shorter.actions.remove(index);
            let was_nested = matches!(&mut flatter.actions[index], Action::Call { inside, .. } if inside.is_some());
            if let Action::Call { inside, .. } = &mut flatter.actions[index] {
                *inside = None;
            }
            [shorter].into_iter().chain(was_nested.then_some(flatter))
        })
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |argument: &Argument| match argument {
            Argument::Constant(constant) => format!("{} {}", constant.ty, Module::default().display_constant(constant)),
            Argument::Buffer(index) => format!("ptr buffer #{}", index + 1),
            Argument::Callback => "ptr @outside".into(),
        };
        match self {
            Action::Call { entry, arguments, .. } => {
                write!(f, "@{}({})", display_name(entry), arguments.iter().map(show).collect::<Vec<_>>().join(", "))
            }
            Action::Store { variable, value } => write!(f, "@{} = {value}", display_name(variable)),
            Action::Exit => f.write_str("exit"),
        }
    }
}
