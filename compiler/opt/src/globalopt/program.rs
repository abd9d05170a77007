//! A module with all its bodies out for editing. It knows who refers to each global, and which to look at next.

use super::{History, control::Control};
use crate::{
    Form, Origin,
    analysis::stack::moves_pointer,
    editor::{Code, Editor},
    fold::fold,
    steps::may_change,
};
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_ir::{
    CastOp, Constant, Function, Global, GlobalId, GlobalKind, Instruction, Mention, Mentions, Module, Name, Opcode,
    Operand, Value, Variable,
};
use rustc_hash::FxHashMap;
use std::{cmp::Reverse, collections::BinaryHeap};

/// An instruction of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub function: GlobalId,
    pub value: Value,
}

#[derive(Clone, Default)]
struct References {
    /// Each instruction and the position of its operand. Uses that have gone or changed may linger.
    uses: Vec<(Site, usize)>,
    /// How many there are now.
    use_count: usize,
    /// Initialisers, aliases, and functions that may not be changed.
    holders: usize,
    /// Metadata names it, so it cannot be deleted.
    is_noted: bool,
}

pub struct Program<'m> {
    pub module: &'m mut Module,
    pub control: Control,
    history: &'m mut History,
    bodies: FxHashMap<GlobalId, Code>,
    references: SecondaryMap<GlobalId, References>,
    /// The least used first, so that a much used global waits until the changes around it are over.
    queue: BinaryHeap<Reverse<(usize, GlobalId)>>,
    queued: EntitySet<GlobalId>,
}

impl Site {
    /// Another value of the same function.
    pub fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }
}

impl<'m> Program<'m> {
    pub fn open(module: &'m mut Module, history: &'m mut History) -> Self {
        let mut references = SecondaryMap::<GlobalId, References>::new();
        super::unused::noted(module).into_iter().for_each(|id| references[id].is_noted = true);
        let control = Control::new(module);
        let (bodies, queue, queued) = Default::default();
        let mut program = Self { module, control, history, bodies, references, queue, queued };
        for id in program.module.order.clone() {
            let global = &program.module.globals[id];
            if global.function().is_some_and(|function| function.body.is_some()) && may_change(global) {
                let code = Code::take(program.module, id);
                let values: Vec<_> = code.body.instructions().map(|(value, _)| value).collect();
                program.bodies.insert(id, code);
                values.into_iter().for_each(|value| program.note_uses(Site { function: id, value }));
            }
            program.held_by(id).into_iter().for_each(|held| program.references[held].holders += 1);
        }
        program.module.order.clone().into_iter().for_each(|id| program.revisit(id));
        program
    }

    pub fn close(self) {
        self.bodies.into_iter().for_each(|(id, code)| Editor::resume(self.module, id, code).finish());
        self.module.tidy_order();
    }

    pub fn take_step(&mut self, name: &'static str) -> bool {
        self.history.steps.take(name)
    }

    pub fn revisit(&mut self, id: GlobalId) {
        if self.module.globals[id].linkage.is_discardable() && self.queued.insert(id) {
            self.queue.push(Reverse((self.references[id].use_count, id)));
        }
    }

    pub fn next(&mut self) -> Option<GlobalId> {
        let Reverse((_, id)) = self.queue.pop()?;
        self.queued.remove(id);
        Some(id)
    }

    pub fn code(&self, function: GlobalId) -> &Code {
        &self.bodies[&function]
    }

    pub fn function(&self, id: GlobalId) -> &Function {
        self.module.globals[id].function().expect("a function")
    }

    pub fn variable(&self, id: GlobalId) -> &Variable {
        self.module.globals[id].variable().expect("a variable")
    }

    pub fn instruction(&self, site: Site) -> &Instruction {
        &self.code(site.function).body.values[site.value]
    }

    /// The instruction or parameter that an operand of `site` is.
    pub fn operand_site(&self, site: Site, position: usize) -> Option<Site> {
        let &Operand::Local(value) = &self.instruction(site).operands[position] else { return None };
        Some(site.with(value))
    }

    /// Each user of a result, and the position of its operand.
    pub fn users(&self, site: Site) -> impl Iterator<Item = (Site, usize)> {
        self.code(site.function).uses(site.value).map(move |(user, position)| (site.with(user), position))
    }

    pub fn library_callee(&self, site: Site) -> Option<&str> {
        self.module.library_callee(self.function(site.function), self.instruction(site))
    }

    /// Each operand that has the global's address in it; `None` if something else has it too.
    pub fn uses(&self, id: GlobalId) -> Option<Vec<(Site, usize, &Constant)>> {
        let References { uses, holders: 0, .. } = &self.references[id] else { return None };
        let current = |&(site, position): &(Site, usize)| {
            let code = self.bodies.get(&site.function)?;
            let Operand::Constant(constant) = code.body.values[site.value].operands.get(position)? else { return None };
            self.module.globals_in(constant).contains(&id).then_some((site, position, constant))
        };
        let mut uses: Vec<_> = uses.iter().filter_map(current).collect();
        uses.sort_by_key(|&(site, position, _)| (site, position));
        uses.dedup_by_key(|&mut (site, position, _)| (site, position));
        Some(uses)
    }

    pub fn is_unused(&self, id: GlobalId) -> bool {
        matches!(self.references[id], References { use_count: 0, holders: 0, is_noted: false, .. })
    }

    /// What it refers to, other than from a body that is out.
    fn held_by(&self, id: GlobalId) -> Vec<GlobalId> {
        let mut held = Vec::new();
        let found = |mention| held.extend(if let Mention::Use(id) = mention { Some(id) } else { None });
        Mentions { module: self.module, found }.global(&self.module.globals[id]);
        held
    }

    /// The globals in an operand.
    fn named_by(&self, site: Site, position: usize) -> impl Iterator<Item = GlobalId> + use<> {
        let instruction = self.instruction(site);
        match &instruction.operands[position] {
            Operand::Constant(it) if !instruction.opcode.is_debug_record() => self.module.globals_in(it),
            _ => Default::default(),
        }
        .into_iter()
    }

    fn note_use(&mut self, site: Site, position: usize) {
        for id in self.named_by(site, position) {
            self.references[id].uses.push((site, position));
            self.references[id].use_count += 1;
        }
    }

    fn note_uses(&mut self, site: Site) {
        (0..self.instruction(site).operands.len()).for_each(|position| self.note_use(site, position));
    }

    fn forget_use(&mut self, site: Site, position: usize) {
        for id in self.named_by(site, position) {
            self.references[id].use_count -= 1;
            self.revisit(id);
        }
    }

    fn forget_uses(&mut self, site: Site) {
        (0..self.instruction(site).operands.len()).for_each(|position| self.forget_use(site, position));
    }

    fn code_mut(&mut self, function: GlobalId) -> &mut Code {
        self.history.changed.insert(function);
        self.bodies.get_mut(&function).expect("a body that is out")
    }

    /// For a change to anything but its operands.
    pub fn instruction_mut(&mut self, site: Site) -> &mut Instruction {
        &mut self.code_mut(site.function).body.values[site.value]
    }

    /// It gets the debug location of the instruction that it stands before.
    pub fn insert(&mut self, mut instruction: Instruction, before: Site) -> Value {
        let location = self.instruction(before).metadata.iter().filter(|it| &*it.kind == "dbg");
        instruction.metadata = location.cloned().collect();
        let site = before.with(self.code_mut(before.function).insert(instruction, before.value));
        self.control.note_insertion(site, before);
        self.note_uses(site);
        site.value
    }

    /// Puts an instruction before all others of a function.
    pub fn prepend(&mut self, instruction: Instruction, function: GlobalId) -> Value {
        let value = self.code_mut(function).prepend(instruction);
        self.note_uses(Site { function, value });
        value
    }

    /// A call of a function that is declared if need be.
    pub fn call(&mut self, function: GlobalId, name: &str, operands: Vec<Operand>) -> Instruction {
        self.module.call(&self.bodies[&function].body, name, lockstep_ir::Type::Void, operands)
    }

    pub fn set_operand(&mut self, site: Site, position: usize, new: Operand) {
        self.forget_use(site, position);
        self.code_mut(site.function).set_operand(site.value, position, new);
        self.note_use(site, position);
        self.named_by(site, position).for_each(|id| self.revisit(id));
    }

    /// Has every use of `old` take `new`, removes `old`, and folds what becomes constant.
    pub fn replace(&mut self, old: Site, new: Operand) {
        let mut pending = vec![(old, new)];
        while let Some((old, new)) = pending.pop() {
            if self.code(old.function).home(old.value).is_none() {
                continue;
            }
            let users: Vec<_> = self.users(old).filter(|&(user, _)| user != old).collect();
            if let Operand::Constant(constant) = &new
                && !self.code(old.function).mentions(old.value).is_empty()
                && !self.module.globals_in(constant).is_empty()
            {
                // Debug information must not keep a global from being deleted.
                users.iter().for_each(|&(user, position)| self.set_operand(user, position, new.clone()));
                self.remove(old);
                continue;
            }
            self.forget_uses(old);
            self.code_mut(old.function).replace(old.value, &new);
            for (user, position) in users.into_iter().filter(|_| matches!(new, Operand::Constant(_))) {
                self.note_use(user, position);
                self.revisit_operands(user, position);
                pending.extend(self.folded(user).map(|constant| (user, constant.into())));
            }
        }
    }

    /// The global of a new operand, and the one that the instruction indexes or stores to.
    fn revisit_operands(&mut self, site: Site, position: usize) {
        let address = usize::from(matches!(self.instruction(site).opcode, Opcode::Store(_)));
        self.named_by(site, position).chain(self.named_by(site, address)).for_each(|id| self.revisit(id));
    }

    fn folded(&mut self, site: Site) -> Option<Constant> {
        let may_fold = matches!(self.instruction(site).opcode, Opcode::Binary(_) | Opcode::Cast(_) | Opcode::ICmp(_));
        let code = may_fold.then(|| self.bodies.remove(&site.function))??;
        let editor = Editor::resume(self.module, site.function, code);
        let folded = fold(&editor, &editor.body.values[site.value]);
        self.bodies.insert(site.function, editor.code);
        folded
    }

    /// Removes an instruction whose result nothing needs.
    pub fn remove(&mut self, site: Site) {
        self.forget_uses(site);
        self.code_mut(site.function).remove(site.value);
    }

    /// Each must come after those that it is computed from.
    pub fn remove_if_unused(&mut self, pointers: &[Site]) {
        for &site in pointers.iter().rev() {
            let code = self.code(site.function);
            if code.home(site.value).is_some() && code.use_count(site.value) == 0 {
                self.remove(site);
            }
        }
    }

    /// Whether it gives a pointer into the object that this operand points into, or perhaps into another.
    pub fn passes_pointer(&self, site: Site, position: usize) -> bool {
        let instruction = self.instruction(site);
        match instruction.opcode {
            Opcode::Phi | Opcode::Select | Opcode::Cast(CastOp::AddrSpaceCast) => {
                matches!(instruction.ty, lockstep_ir::Type::Ptr(_))
            }
            Opcode::Call(_) => self.module.called_intrinsic(instruction) == Some("threadlocal.address"),
            _ => position == 0 && moves_pointer(instruction),
        }
    }

    pub fn delete(&mut self, id: GlobalId) {
        self.release_held(id);
        let values = self.bodies.get(&id).map(|code| code.live_values()).unwrap_or_default();
        values.into_iter().for_each(|value| self.forget_uses(Site { function: id, value }));
        self.bodies.remove(&id);
        self.module.remove(id);
    }

    fn release_held(&mut self, id: GlobalId) {
        for held in self.held_by(id) {
            self.references[held].holders -= 1;
            self.revisit(held);
        }
    }

    fn hold(&mut self, id: GlobalId) {
        self.held_by(id).into_iter().for_each(|held| self.references[held].holders += 1);
    }

    /// Also gives the variable the constant's type.
    pub fn set_initializer(&mut self, id: GlobalId, initializer: Constant) {
        self.release_held(id);
        let variable = self.module.globals[id].variable_mut().expect("a variable");
        (variable.ty, variable.initializer) = (initializer.ty.clone(), Some(initializer));
        self.hold(id);
    }

    pub fn origin(&self, id: GlobalId) -> Origin {
        self.history.origins.get(&id).cloned().unwrap_or_else(|| {
            let name = &self.module.globals[id].name;
            Origin { global: name.clone(), source: name.clone(), offset: 0, pointer_offset: 0, form: Form::Bytes }
        })
    }

    pub fn set_origin(&mut self, id: GlobalId, origin: Origin) {
        self.history.origins.insert(id, Origin { global: self.module.globals[id].name.clone(), ..origin });
    }

    /// A variable that is like `parent`, and is named after it. The parent's debug information would not fit it.
    pub fn add_part(&mut self, parent: GlobalId, suffix: &str, initializer: Constant, origin: Origin) -> GlobalId {
        let wanted = format!("{}.{suffix}", self.module.globals[parent].name);
        let mut names = [wanted.clone()].into_iter().chain((1..).map(|number| format!("{wanted}.{number}")));
        let name: Name = names.find(|name| self.module.global(name).is_none()).expect("endless names").into();
        let (ty, initializer) = (initializer.ty.clone(), Some(initializer));
        let kind = GlobalKind::Variable(Variable { ty, initializer, ..*self.variable(parent) });
        let global =
            Global { name, kind, align: None, metadata: Box::default(), ..self.module.globals[parent].clone() };
        let id = self.module.add(global);
        let place = self.history.places.get(&parent).copied().unwrap_or(parent);
        self.history.places.insert(id, place);
        self.set_origin(id, origin);
        self.hold(id);
        self.revisit(id);
        id
    }
}
