//! What runs at most once, what can be entered again while it runs, and what comes before what.
//!
//! No step adds a call of a function of the module, or changes an edge, so these facts hold for a whole round.

use super::program::{Program, Site};
use crate::analysis::effects::Callee;
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_ir::{
    Function, GlobalId, Instruction, Mention, Mentions, Module, Value, cfg::Loops, semantics::called_global,
};
use rustc_hash::FxHashMap;

pub struct Control {
    functions: FxHashMap<GlobalId, Facts>,
}

#[derive(Default)]
struct Facts {
    /// Positions in the text. A new instruction shares that of the one that it was put before.
    positions: SecondaryMap<Value, u32>,
    /// It calls a function that may call back.
    may_call_back: bool,
    /// It calls one like `setjmp`, so any part of it may run again.
    may_resume: bool,
    /// Its loops, if it is called at most once.
    once: Option<Loops>,
}

impl Control {
    pub fn new(module: &Module) -> Self {
        let mut use_counts = SecondaryMap::<GlobalId, usize>::new();
        let found = |mention| {
            if let Mention::Use(id) = mention {
                use_counts[id] += 1;
            }
        };
        let mut mentions = Mentions { module, found };
        module.order.iter().for_each(|&id| mentions.global(&module.globals[id]));
        let function = |id: GlobalId| module.globals[id].function().expect("a function");
        let mut functions: FxHashMap<_, _> =
            module.definitions().map(|id| (id, Facts::of(module, function(id)))).collect();

        let mut called_once: Vec<_> = module.constructors().iter().filter_map(|it| it.function).collect();
        let mut seen = EntitySet::new();
        while let Some(id) = called_once.pop() {
            let has_no_other_caller = module.globals[id].linkage.is_local() && use_counts[id] == 1 && seen.insert(id);
            let Some(facts) = functions.get_mut(&id).filter(|it| has_no_other_caller && !it.may_resume) else {
                continue;
            };
            let body = function(id).body.as_ref().expect("a definition");
            let loops = facts.once.insert(Loops::new(body));
            let straight = loops.order.iter().filter(|&&block| loops.innermost(block).is_none());
            let values = straight.flat_map(|&block| &body.blocks[block].instructions);
            called_once.extend(values.filter_map(|&value| called_global(&body.values[value])));
        }
        Self { functions }
    }

    pub fn note_insertion(&mut self, site: Site, before: Site) {
        let positions = &mut self.functions.get_mut(&site.function).expect("a definition").positions;
        positions[site.value] = positions[before.value];
    }

    pub fn is_called_once(&self, function: GlobalId) -> bool {
        self.functions[&function].once.is_some()
    }
}

impl Facts {
    fn of(module: &Module, function: &Function) -> Self {
        let mut facts = Self::default();
        for (position, (value, instruction)) in function.body.iter().flat_map(|it| it.instructions()).enumerate() {
            facts.positions[value] = position as u32;
            facts.may_call_back |= may_call_back(module, function, instruction);
            facts.may_resume |= Callee::of(module, instruction).is_some_and(|callee| callee.has("returns_twice"));
        }
        facts
    }
}

pub fn may_call_back(module: &Module, caller: &Function, instruction: &Instruction) -> bool {
    let is_harmless = || match module.called_intrinsic(instruction) {
        Some(name) => !["coro.", "eh.", "experimental.", "objc."].iter().any(|start| name.starts_with(start)),
        None => {
            matches!(module.library_callee(caller, instruction), Some("malloc" | "free"))
                || Callee::of(module, instruction).is_some_and(|it| it.has("nocallback") && it.has("nosync"))
        }
    };
    matches!(instruction.opcode.mnemonic(), "call" | "invoke" | "callbr") && !is_harmless()
}

impl Program<'_> {
    pub fn runs_once(&self, site: Site) -> bool {
        let loops = self.control.functions[&site.function].once.as_ref();
        let block = self.code(site.function).home(site.value);
        loops.zip(block).is_some_and(|(loops, block)| loops.innermost(block).is_none())
    }

    pub fn is_never_reentered(&self, function: GlobalId) -> bool {
        let facts = &self.control.functions[&function];
        let is_promised = self.function(function).attributes.has("norecurse");
        !facts.may_resume && (facts.once.is_some() || is_promised || !facts.may_call_back)
    }

    pub fn position(&self, site: Site) -> u32 {
        self.control.functions[&site.function].positions[site.value]
    }
}
