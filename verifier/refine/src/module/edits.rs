//! Changes to the private copy of a module. Those to bodies wait, so that places found before them stay valid.

use lockstep_ir::{Body, Global, GlobalId, Instruction, Module, Name, Opcode, Operand, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// An instruction of a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Site {
    pub function: GlobalId,
    pub value: Value,
}

impl Site {
    pub fn of(self, module: &Module) -> &Instruction {
        &body(module, self.function).values[self.value]
    }

    pub fn of_mut(self, module: &mut Module) -> &mut Instruction {
        &mut body_mut(module, self.function).values[self.value]
    }
}

pub(super) fn body(module: &Module, function: GlobalId) -> &Body {
    module.globals[function].function().and_then(|it| it.body.as_ref()).expect("a definition")
}

pub(super) fn body_mut(module: &mut Module, function: GlobalId) -> &mut Body {
    module.globals[function].function_mut().and_then(|it| it.body.as_mut()).expect("a definition")
}

#[derive(Default)]
pub(super) struct Edits(FxHashMap<GlobalId, Pending>);

#[derive(Default)]
struct Pending {
    inserted: FxHashMap<Value, Vec<Value>>,
    removed: FxHashSet<Value>,
    replaced: FxHashMap<Value, Operand>,
    /// They have lost a use.
    released: Vec<Value>,
}

impl Edits {
    fn at(&mut self, site: Site) -> &mut Pending {
        self.0.entry(site.function).or_default()
    }

    pub fn insert_before(&mut self, module: &mut Module, site: Site, instruction: Instruction) -> Value {
        let value = body_mut(module, site.function).values.push(instruction);
        self.at(site).inserted.entry(site.value).or_default().push(value);
        value
    }

    pub fn remove(&mut self, site: Site) {
        self.at(site).removed.insert(site.value);
    }

    /// Removes it, and gives its users this instead.
    pub fn replace(&mut self, site: Site, new: Operand) {
        self.remove(site);
        self.forward(site, new);
    }

    /// Gives its users this instead, but leaves it in its place.
    pub fn forward(&mut self, site: Site, new: Operand) {
        self.at(site).replaced.insert(site.value, new);
    }

    pub fn set_operand(&mut self, module: &mut Module, site: Site, index: usize, new: Operand) {
        if let Operand::Local(old) = std::mem::replace(&mut site.of_mut(module).operands[index], new) {
            self.at(site).released.push(old);
        }
    }

    /// Also removes the arithmetic that is no longer used, since it may name a global.
    pub fn apply(self, module: &mut Module) {
        for (function, Pending { inserted, mut removed, replaced, mut released }) in self.0 {
            let body = body_mut(module, function);
            for operand in body.values.values_mut().flat_map(|instruction| &mut instruction.operands) {
                while let Operand::Local(value) = operand
                    && let Some(new) = replaced.get(value)
                {
                    *operand = new.clone();
                }
            }
            for block in body.blocks.values_mut() {
                let with_new = |value: &Value| inserted.get(value).into_iter().flatten().copied().chain([*value]);
                block.instructions = block.instructions.iter().flat_map(with_new).collect();
            }
            let mut uses = body.use_counts();
            let mut lost: Vec<_> = removed.iter().flat_map(|&value| body.values[value].locals()).collect();
            loop {
                for value in lost.drain(..) {
                    uses[value] -= 1;
                    released.push(value);
                }
                let Some(value) = released.pop() else { break };
                let instruction = &body.values[value];
                let is_pure = matches!(instruction.opcode, Opcode::GetElementPtr(_) | Opcode::Select | Opcode::Cast(_));
                if uses[value] == 0
                    && is_pure
                    && instruction.metadata.iter().all(|it| &*it.kind == "dbg")
                    && removed.insert(value)
                {
                    lost.extend(instruction.locals());
                }
            }
            body.blocks.values_mut().for_each(|block| block.instructions.retain(|value| !removed.contains(value)));
        }
    }
}

pub(super) fn rename(module: &mut Module, id: GlobalId, name: Name) {
    let old = std::mem::replace(&mut module.globals[id].name, name.clone());
    module.by_name.remove(&old);
    module.by_name.insert(name, id);
}

/// A name like this one that neither module has.
pub(super) fn fresh_name(modules: [&Module; 2], mut name: String) -> Name {
    while modules.iter().any(|module| module.global(&name).is_some()) {
        name.push('\'');
    }
    name.into()
}

/// The global of the other module that has its name.
pub(super) fn namesake<'m>(global: &Global, other: &'m Module) -> Option<&'m Global> {
    other.global(&global.name).map(|id| &other.globals[id])
}
