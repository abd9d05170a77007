//! Who may call whom in one module.

use super::{
    edits::{Site, body},
    mentions,
};
use crate::library;
use lockstep_ir::{
    Effect, Flags, GlobalId, Instruction, Module, Opcode, Operand, cfg::Loops, semantics::called_global,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Calls {
    /// The calls that name each function, with its own type and convention.
    direct: FxHashMap<GlobalId, Vec<Site>>,
    /// How often each global is named otherwise.
    other_mentions: FxHashMap<GlobalId, usize>,
    /// The functions that call something which may call back.
    calling_out: Vec<GlobalId>,
    constructors: Vec<GlobalId>,
}

/// The functions during which one may start.
pub(super) struct Leading {
    functions: FxHashSet<GlobalId>,
    /// Whether code outside the module may start it.
    includes_outside: bool,
}

impl Calls {
    pub fn of(module: &Module) -> Self {
        let (mut direct, mut others, mut calling_out) = (FxHashMap::<_, Vec<_>>::default(), Vec::new(), Vec::new());
        for &function in &module.order {
            mentions::in_definition(module, &module.globals[function], &mut others);
            for (value, instruction) in mentions::code(&module.globals[function]) {
                let callee = exact_callee(module, instruction);
                callee.into_iter().for_each(|id| direct.entry(id).or_default().push(Site { function, value }));
                mentions::beside_operands(module, instruction, &mut others);
                for operand in &instruction.operands[usize::from(callee.is_some())..] {
                    if let Operand::Constant(constant) = operand {
                        others.extend(module.globals_in(constant));
                    }
                }
                if calling_out.last() != Some(&function) && may_call_back(module, Site { function, value }) {
                    calling_out.push(function);
                }
            }
        }
        let mut other_mentions = FxHashMap::default();
        others.into_iter().for_each(|id| *other_mentions.entry(id).or_default() += 1);
        let constructors = module.constructors().iter().filter_map(|it| it.function).collect();
        Self { direct, other_mentions, calling_out, constructors }
    }

    pub fn sites(&self, function: GlobalId) -> &[Site] {
        self.direct.get(&function).map_or(&[], |sites| sites)
    }

    /// Whether [`Calls::sites`] has all of its calls.
    pub fn are_all_known(&self, module: &Module, function: GlobalId) -> bool {
        module.globals[function].linkage.is_local() && !self.other_mentions.contains_key(&function)
    }

    /// These functions, and those that lead to one by direct calls.
    pub fn with_callers(&self, functions: impl IntoIterator<Item = GlobalId>) -> FxHashSet<GlobalId> {
        let (mut seen, mut pending) = (FxHashSet::default(), Vec::from_iter(functions));
        while let Some(function) = pending.pop() {
            if seen.insert(function) {
                pending.extend(self.sites(function).iter().map(|site| site.function));
            }
        }
        seen
    }

    pub fn leading_to(&self, module: &Module, function: GlobalId) -> Leading {
        let mut functions = self.with_callers([function]);
        let includes_outside =
            functions.iter().any(|&id| !self.are_all_known(module, id) && !self.is_only_a_constructor(module, id));
        if includes_outside {
            functions.extend(self.with_callers(self.calling_out.iter().copied()));
        }
        Leading { functions, includes_outside }
    }

    /// Whether the only way into it, apart from direct calls, is one entry in the list of constructors.
    fn is_only_a_constructor(&self, module: &Module, function: GlobalId) -> bool {
        module.globals[function].linkage.is_local()
            && self.other_mentions.get(&function) == Some(&1)
            && self.constructors.contains(&function)
    }

    /// Whether it starts at most once while the program runs.
    pub fn starts_once(&self, module: &Module, mut function: GlobalId) -> bool {
        for _ in 0..module.order.len() {
            match self.sites(function) {
                [] => return self.is_only_a_constructor(module, function),
                &[site] if self.are_all_known(module, function) && !is_in_loop(module, site) => {
                    function = site.function
                }
                _ => break,
            }
        }
        false
    }
}

impl Leading {
    pub fn includes(&self, module: &Module, site: Site) -> bool {
        called_global(site.of(module)).is_some_and(|callee| self.functions.contains(&callee))
            || (self.includes_outside && may_call_back(module, site))
    }
}

/// A function that returns twice makes a loop that the blocks do not show.
pub(super) fn is_in_loop(module: &Module, site: Site) -> bool {
    let body = body(module, site.function);
    let block = body.order.iter().find(|&&block| body.blocks[block].instructions.contains(&site.value));
    let returns_twice = |(_, instruction): (_, &Instruction)| {
        let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else { return false };
        let callee = called_global(instruction).and_then(|id| module.globals[id].function());
        call.attributes.has("returns_twice") || callee.is_some_and(|it| it.attributes.has("returns_twice"))
    };
    block.is_none_or(|&block| Loops::new(body).innermost(block).is_some()) || body.instructions().any(returns_twice)
}

fn exact_callee(module: &Module, instruction: &Instruction) -> Option<GlobalId> {
    let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else { return None };
    let id = called_global(instruction).filter(|_| !instruction.flags.contains(Flags::MUSTTAIL))?;
    let callee = module.globals[id].function()?;
    (callee.signature == call.signature && callee.convention == call.convention).then_some(id)
}

/// Whether it runs code that the module does not show, and that may touch the module's variables through its functions.
pub(super) fn may_call_back(module: &Module, site: Site) -> bool {
    let instruction = site.of(module);
    let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else {
        return instruction.opcode.mnemonic() == "callbr";
    };
    let Some(callee) = exact_callee(module, instruction).map(|id| &module.globals[id]) else { return true };
    let (caller, declared) = (module.globals[site.function].function(), callee.function().expect("a function"));
    if declared.body.is_some() {
        return callee.linkage.is_interposable();
    }
    let completed = caller.and_then(|caller| library::completed(caller, callee));
    let attributes = [&call.attributes, &completed.as_ref().unwrap_or(declared).attributes];
    let is_plain_intrinsic = module.called_intrinsic(instruction).is_some_and(|name| {
        ["mem", "lifetime.", "dbg.", "assume", "threadlocal."].iter().any(|start| name.starts_with(start))
    });
    !is_plain_intrinsic && !attributes.iter().any(|it| it.has("nocallback") || it.memory().other == Effect::empty())
}
