//! Random functions that are well formed and mostly well defined.
//!
//! An expression grows from its root. Its leaves reuse earlier values and its constants derive from earlier ones,
//! since rewrites look for repetition. Each function uses a random subset of [`Features`], which makes the few that it
//! has meet far more often than they would among all.

mod builder;
mod calls;
mod constants;
mod control;
mod features;
mod floats;
mod integers;
mod memory;
mod modules;
mod mutate;
mod objects;
mod ordered;
mod plant;
mod strings;
mod typed;
mod vary;
mod vectors;

use crate::{Dialect, Dice, draws};
use builder::Builder;
pub(crate) use constants::uniform;
use features::Features;
use lockstep_ir::{ConstantKind, Function, Global, GlobalKind, Module, Name, Opcode, Type};
use lockstep_rules::Rule;

pub struct Generator {
    dialect: Dialect,
    left_out: Features,
    forced: Features,
    stays_provable: bool,
    builtin_rules: Vec<Rule>,
    user_rules: Vec<Rule>,
}

/// Many functions in one module, so that an outside compiler needs one process for all.
#[derive(Default)]
pub struct Batch {
    pub module: Module,
    /// The functions to test.
    pub functions: Vec<Name>,
    /// The rule of each left side, or near miss of one, that was planted.
    pub planted: Vec<Name>,
    /// Modules to test as wholes, each by itself.
    pub wholes: Vec<Module>,
}

impl Batch {
    fn define(&mut self, name: &str, function: Function) {
        let catches = function
            .body
            .iter()
            .flat_map(|body| body.instructions())
            .any(|(_, instruction)| matches!(instruction.opcode, Opcode::Invoke(_)));
        let mut global = Global::new(name.into(), GlobalKind::Function(function));
        if catches {
            let declare = || GlobalKind::Function(Function::new(Type::Int(32), []));
            let personality = ConstantKind::Global(self.module.declare("__gxx_personality_v0", declare));
            global.details.constants.push(("personality", personality.of(&memory::POINTER)));
        }
        self.module.add(global);
    }
}

impl Default for Generator {
    fn default() -> Self {
        Self::new(Dialect::default(), true, Vec::new())
    }
}

impl Generator {
    /// `undef` says whether constants may be that. The left sides of `user_rules` are planted as often as those of all built-in rules together.
    pub fn new(dialect: Dialect, undef: bool, user_rules: Vec<Rule>) -> Self {
        let mut left_out = Features::empty();
        left_out.set(Features::UNDEF, !undef);
        left_out.set(Features::MEMORY | Features::INDIRECT | Features::EXCEPTIONS, dialect < Dialect::OpaquePointers);
        Self {
            dialect,
            left_out,
            forced: Features::empty(),
            stays_provable: false,
            builtin_rules: lockstep_rules::builtin(),
            user_rules,
        }
    }

    /// Without what often ends in another verdict than `proved`, for a gate that accepts no other.
    pub fn provable(self) -> Self {
        let values = Features::FLOATS | Features::WIDE | Features::UNDEF;
        let pointers = Features::ADDRESSES | Features::INTEGER_ADDRESSES | Features::TYPED;
        let hard = values | pointers | Features::CALL_ATTRIBUTES | Features::STRINGS;
        Self { left_out: self.left_out | hard, stays_provable: true, ..self }
    }

    /// More of what one of Lockstep's passes works on. Few functions would give it anything to do otherwise.
    pub fn suited_to(self, pass: &str) -> Self {
        let forced = match pass {
            "mem2reg" => Features::MEMORY | Features::STACK | Features::SLOTS,
            "gvn" | "dse" => Features::MEMORY | Features::STACK,
            "sccp" | "simplifycfg" | "dce" => Features::BRANCHES,
            "licm" => Features::LOOPS,
            "inline" => Features::DEFINITIONS,
            _ => Features::empty(),
        };
        Self { forced, ..self }
    }

    /// Mostly what the back end compiles, and what runs without other modules.
    pub fn for_back_end(self) -> Self {
        Self { left_out: self.left_out | Features::FLOATS | Features::VECTORS | Features::CALLS, ..self }
    }

    /// The same seed and number give the same batch on any machine.
    pub fn batch(&self, seed: u64, number: u64, functions: usize) -> Batch {
        let mut batch = Batch::default();
        draws(seed, number).take(functions).for_each(|bytes| self.add_function(&mut batch, &mut Dice::new(&bytes)));
        batch
    }

    pub fn add_function(&self, batch: &mut Batch, dice: &mut Dice<'_>) {
        let features = Features::random(dice, self);
        let mut builder = Builder::new(self, batch, dice, features, Function::new(Type::Void, []));
        builder.whole_body();
        let function = builder.finish();
        let name: Name = format!("f{}", batch.functions.len()).into();
        batch.define(&name, function);
        batch.functions.push(name);
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.user_rules.iter().chain(&self.builtin_rules)
    }
}
