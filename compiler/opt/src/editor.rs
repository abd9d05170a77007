//! A function that is being changed. It knows each value's uses, and no edit costs more than the uses it moves.

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use lockstep_ir::{
    Block, BlockData, Body, Constant, ConstantKind, Dominators, Function, GlobalId, Instruction, Module, Opcode,
    Operand, Type, Value, semantics::float_environment,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

/// The body is out of the module until [`Editor::finish`].
pub struct Editor<'m> {
    pub module: &'m mut Module,
    pub id: GlobalId,
    pub has_default_floats: bool,
    pub code: Code,
}

/// A body that is being changed. Its blocks' lists are out of date until it is tidied.
pub struct Code {
    pub body: Body,
    pub dominators: Dominators,
    /// Instructions that an edit may have given a new chance. The user of the editor empties it.
    pub touched: Vec<Value>,
    /// `None` for a parameter, a draft, and what has been removed.
    homes: SecondaryMap<Value, PackedOption<Block>>,
    use_counts: SecondaryMap<Value, u32>,
    /// Each user and the position of its operand. Uses that have been removed or changed may linger.
    uses: SecondaryMap<Value, SmallVec<[(Value, u32); 2]>>,
    /// The debug records and calls that name a value in metadata.
    mentions: FxHashMap<Value, Vec<Value>>,
    inserted_before: FxHashMap<Value, SmallVec<[Value; 4]>>,
    /// For the start of the entry block, the first one last.
    prepended: Vec<Value>,
}

impl<'m> Editor<'m> {
    /// # Panics
    /// If the global is not a function with a body.
    pub fn new(module: &'m mut Module, id: GlobalId) -> Self {
        let code = Code::take(module, id);
        Self::resume(module, id, code)
    }

    /// For a pass that has many bodies out at once.
    pub fn resume(module: &'m mut Module, id: GlobalId, code: Code) -> Self {
        let has_default_floats = float_environment(module.globals[id].function().expect("a function")).is_none();
        Self { module, id, has_default_floats, code }
    }

    pub fn function(&self) -> &Function {
        self.module.globals[self.id].function().expect("a function")
    }

    /// A call of an intrinsic that is overloaded on its result, which is declared if need be.
    pub fn intrinsic_call(&mut self, name: &str, result: Type, operands: Vec<Operand>) -> Instruction {
        self.module.call(&self.code.body, &format!("llvm.{name}.{}", result.suffix()), result, operands)
    }

    pub fn finish(mut self) {
        self.tidy();
        *body_slot(self.module, self.id) = Some(self.code.body);
    }
}

impl Deref for Editor<'_> {
    type Target = Code;

    fn deref(&self) -> &Code {
        &self.code
    }
}

impl DerefMut for Editor<'_> {
    fn deref_mut(&mut self) -> &mut Code {
        &mut self.code
    }
}

impl Code {
    pub fn take(module: &mut Module, id: GlobalId) -> Self {
        let body = body_slot(module, id).take().expect("a definition");
        let (touched, homes, use_counts, uses, mentions, inserted_before, prepended) = Default::default();
        let dominators = Dominators::new(&body);
        let mut code =
            Self { body, dominators, touched, homes, use_counts, uses, mentions, inserted_before, prepended };
        for block in code.body.order.clone() {
            for position in 0..code.body.blocks[block].instructions.len() {
                code.register(code.body.blocks[block].instructions[position], block);
            }
        }
        code
    }

    fn register(&mut self, user: Value, block: Block) {
        self.homes[user] = block.into();
        let instruction = &mut self.body.values[user];
        let is_debug = instruction.opcode.is_debug_record();
        for (position, operand) in instruction.operands.iter_mut().enumerate() {
            match operand {
                Operand::Local(value) if !is_debug => {
                    self.use_counts[*value] += 1;
                    self.uses[*value].push((user, position as u32));
                }
                _ => each_local(operand, &mut |value, _| self.mentions.entry(value).or_default().push(user)),
            }
        }
    }

    pub fn home(&self, value: Value) -> Option<Block> {
        self.homes[value].expand()
    }

    pub fn is_reachable(&self, value: Value) -> bool {
        self.home(value).is_some_and(|block| self.dominators.is_reachable(block))
    }

    pub fn use_count(&self, value: Value) -> u32 {
        self.use_counts[value]
    }

    /// Each user and the position of its operand.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = (Value, usize)> {
        let uses = self.uses[value].iter().map(|&(user, position)| (user, position as usize));
        uses.filter(move |&(user, position)| self.takes(user, position, value))
    }

    /// The debug records and calls that name it in metadata.
    pub fn mentions(&self, value: Value) -> &[Value] {
        self.mentions.get(&value).map_or(&[], Vec::as_slice)
    }

    fn takes(&self, user: Value, position: usize, value: Value) -> bool {
        self.homes[user].is_some() && self.body.values[user].operands.get(position) == Some(&Operand::Local(value))
    }

    /// As of the last tidying, less what has been moved or removed since.
    pub fn instructions(&self, block: Block) -> impl DoubleEndedIterator<Item = Value> {
        self.body.blocks[block].instructions.iter().copied().filter(move |&value| self.home(value) == Some(block))
    }

    pub fn instructions_of(&self, blocks: &[Block]) -> Vec<Value> {
        blocks.iter().flat_map(|&block| self.instructions(block)).collect()
    }

    /// All instructions, in no order, whether or not the body is tidy.
    pub fn live_values(&self) -> Vec<Value> {
        self.body.values.keys().filter(|&value| self.home(value).is_some()).collect()
    }

    pub fn phis(&self, block: Block) -> Vec<Value> {
        self.instructions(block).take_while(|&value| self.body.values[value].opcode == Opcode::Phi).collect()
    }

    pub fn terminator(&self, block: Block) -> Value {
        *self.body.blocks[block].instructions.last().expect("a block of the function")
    }

    pub fn definition(&self, operand: &Operand) -> Option<(Value, &Instruction)> {
        let &Operand::Local(value) = operand else { return None };
        Some((value, &self.body.values[value]))
    }

    /// An instruction that is not in the function, and uses nothing, until it is placed.
    pub fn draft(&mut self, instruction: Instruction) -> Value {
        self.body.values.push(instruction)
    }

    pub fn place(&mut self, draft: Value, before: Value) {
        self.register(draft, self.home(before).expect("an instruction of the function"));
        self.inserted_before.entry(before).or_default().push(draft);
        self.touched.push(draft);
    }

    pub fn insert(&mut self, instruction: Instruction, before: Value) -> Value {
        let draft = self.draft(instruction);
        self.place(draft, before);
        draft
    }

    /// Puts an instruction before all others of the function.
    pub fn prepend(&mut self, instruction: Instruction) -> Value {
        let (value, entry) = (self.draft(instruction), self.body.entry());
        self.register(value, entry);
        self.prepended.push(value);
        value
    }

    /// Moves an instruction to the end of another block.
    pub fn hoist(&mut self, value: Value, to: Block) {
        self.homes[value] = to.into();
        self.inserted_before.entry(self.terminator(to)).or_default().push(value);
    }

    /// A block that only goes on to `successor`. The caller puts it in the order.
    pub fn add_block(&mut self, successor: Block) -> Block {
        let jump = Instruction { blocks: [successor].into(), ..Instruction::new(Opcode::Br, Type::Void, Vec::new()) };
        let jump = self.draft(jump);
        let block = self.body.blocks.push(BlockData { name: None, instructions: vec![jump] });
        self.register(jump, block);
        block
    }

    /// Puts the instructions of `tail` in the place of the terminator of `head`.
    pub fn append_block(&mut self, head: Block, tail: Block) {
        self.remove(self.terminator(head));
        self.tidy_block(tail);
        let moved = std::mem::take(&mut self.body.blocks[tail].instructions);
        moved.iter().for_each(|&value| self.homes[value] = head.into());
        self.body.blocks[head].instructions.extend(moved);
    }

    /// Removes what is left in a block. It leaves the order at the next tidying.
    pub fn remove_block(&mut self, block: Block) {
        self.tidy_block(block);
        for value in std::mem::take(&mut self.body.blocks[block].instructions) {
            self.remove(value);
        }
    }

    pub fn set_operand(&mut self, user: Value, position: usize, new: Operand) {
        if let Operand::Local(value) = new {
            self.use_counts[value] += 1;
            self.uses[value].push((user, position as u32));
        }
        if let Operand::Local(old) = std::mem::replace(&mut self.body.values[user].operands[position], new) {
            self.release(old);
        }
    }

    /// Gives a phi or a terminator other operands and blocks.
    pub fn rewire(&mut self, user: Value, operands: Vec<Operand>, blocks: Vec<Block>) {
        let old: Vec<_> = self.body.values[user].locals().collect();
        let instruction = &mut self.body.values[user];
        (instruction.operands, instruction.blocks) = (operands, blocks.into());
        self.register(user, self.home(user).expect("an instruction of the function"));
        old.into_iter().for_each(|value| self.release(value));
    }

    /// Has every use of `old` take `new`, and removes `old`.
    pub fn replace(&mut self, old: Value, new: &Operand) {
        for (user, position) in std::mem::take(&mut self.uses[old]) {
            if !self.takes(user, position as usize, old) {
                continue;
            }
            self.body.values[user].operands[position as usize] = new.clone();
            self.touched.push(user);
            if let &Operand::Local(value) = new {
                self.use_counts[value] += 1;
                self.uses[value].push((user, position));
            }
        }
        for user in self.mentions.remove(&old).unwrap_or_default() {
            for operand in &mut self.body.values[user].operands {
                each_local(operand, &mut |value, slot| {
                    if value == old {
                        *slot = new.clone();
                    }
                });
            }
            if let &Operand::Local(value) = new {
                self.mentions.entry(value).or_default().push(user);
            }
        }
        self.homes[old] = None.into();
        let is_debug = self.body.values[old].opcode.is_debug_record();
        for operand in std::mem::take(&mut self.body.values[old].operands) {
            if let (Operand::Local(value), false) = (operand, is_debug) {
                self.release(value);
            }
        }
        self.discard(old);
    }

    /// Removes an instruction without uses. Debug information that names it gets poison.
    pub fn remove(&mut self, value: Value) {
        let poison = Constant { ty: self.body.values[value].ty.clone(), kind: ConstantKind::Poison };
        self.replace(value, &Operand::Constant(poison));
    }

    /// Empties the slot of an instruction that is not in the function.
    pub fn discard(&mut self, value: Value) {
        self.body.values[value] = Instruction::new(Opcode::Unreachable, Type::Void, Vec::new());
    }

    fn release(&mut self, value: Value) {
        self.use_counts[value] -= 1;
        match self.use_counts[value] {
            0 => self.touched.push(value),
            1 => {
                self.uses[value].retain(|(user, _)| self.homes[*user].is_some());
                self.touched.extend(self.uses[value].iter().map(|(user, _)| *user));
            }
            _ => {}
        }
    }

    /// Brings the blocks' lists up to date.
    pub fn tidy(&mut self) {
        self.body.order.retain(|&block| !self.body.blocks[block].instructions.is_empty());
        for position in 0..self.body.order.len() {
            self.tidy_block(self.body.order[position]);
        }
    }

    pub fn tidy_block(&mut self, block: Block) {
        let list = &mut self.body.blocks[block].instructions;
        let mut stack: Vec<_> = list.drain(..).rev().collect();
        if self.body.order.first() == Some(&block) {
            stack.append(&mut self.prepended);
        }
        while let Some(value) = stack.pop() {
            match self.inserted_before.remove(&value) {
                Some(earlier) => stack.extend([value].into_iter().chain(earlier.into_iter().rev())),
                None => list.extend((self.homes[value] == block.into()).then_some(value)),
            }
        }
    }

    /// Tidies, and brings the dominators and predecessors up to date.
    pub fn refresh(&mut self) {
        self.tidy();
        self.dominators = Dominators::new(&self.body);
    }
}

fn body_slot(module: &mut Module, id: GlobalId) -> &mut Option<Body> {
    &mut module.globals[id].function_mut().expect("a function").body
}

fn each_local(operand: &mut Operand, visit: &mut impl FnMut(Value, &mut Operand)) {
    match operand {
        Operand::Local(value) => visit(*value, operand),
        Operand::Metadata(template) if !template.operands.is_empty() => {
            Arc::make_mut(template).operands.iter_mut().for_each(|inner| each_local(inner, visit));
        }
        _ => {}
    }
}
