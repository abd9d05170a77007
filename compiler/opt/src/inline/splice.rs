//! Putting one body in the place of one call. The attributes of the call and of the callee only make values poison or
//! executions undefined, so all but `byval` are dropped.

use super::candidates::{copied_type, is_fixed_alloca};
use crate::analysis::effects::is_debug_information;
use cranelift_entity::SecondaryMap;
use lockstep_bits::Bits;
use lockstep_ir::{
    Attachment, Attributes, Block, Body, ConstantKind, Flags, Function, Instruction, Module, Opcode, Operand, Type,
    Value, semantics::called_global,
};

/// Metadata that holds wherever its instruction stands. Alias scopes, for one, hold only within one call.
const KEPT_METADATA: [&str; 9] = [
    "tbaa",
    "tbaa.struct",
    "range",
    "nonnull",
    "noundef",
    "align",
    "dereferenceable",
    "dereferenceable_or_null",
    "fpmath",
];

struct Splice<'a> {
    module: &'a mut Module,
    body: &'a mut Body,
    /// Where the call stood in the source, which all new instructions share.
    location: Option<Attachment>,
    /// The block before the callee's, and the one after them.
    head: Block,
    tail: Block,
    new_blocks: Vec<Block>,
    new_objects: Vec<Value>,
    calls: Vec<Value>,
}

/// Gives the calls among the new instructions.
pub(super) fn inline(module: &mut Module, body: &mut Body, site: Value, callee: &Function) -> Vec<Value> {
    let call = body.values[site].clone();
    let (head, tail) = split_at(body, site);
    let location = call.metadata.iter().find(|it| &*it.kind == "dbg").cloned();
    let (new_blocks, new_objects, calls) = Default::default();
    let mut splice = Splice { module, body, location, head, tail, new_blocks, new_objects, calls };
    let (Opcode::Call(details) | Opcode::Invoke(details)) = &call.opcode else { unreachable!("a call") };
    let attributes = details.argument_attributes.iter().zip(&callee.param_attributes);
    let arguments = call.operands[1..]
        .iter()
        .zip(attributes)
        .map(|(argument, (given, taken))| splice.pass(argument, [given, taken]));
    let arguments = arguments.collect();
    let (entry, results) = splice.copy_body(callee.body.as_ref().expect("a definition"), arguments);
    splice.give_result(site, results);
    splice.bound_lifetimes();
    splice.push(head, jump(entry));
    if let [normal, pad] = *call.blocks {
        splice.push(tail, jump(normal));
        let throwers = splice.lead_exceptions_to(pad);
        replace_predecessor(splice.body, normal, head, &[tail]);
        replace_predecessor(splice.body, pad, head, &throwers);
    }
    let Splice { body, new_blocks, new_objects, calls, .. } = splice;
    let (place, entry) = (1 + body.order.iter().position(|&block| block == head).expect("a block"), body.entry());
    body.order.splice(place..place, new_blocks.into_iter().chain([tail]));
    body.blocks[entry].instructions.splice(..0, new_objects);
    calls
}

impl Splice<'_> {
    fn add(&mut self, mut instruction: Instruction) -> Value {
        let kept = instruction.metadata.iter().filter(|it| KEPT_METADATA.contains(&&*it.kind));
        let location = self.location.iter().filter(|_| !is_fixed_alloca(&instruction));
        instruction.metadata = location.chain(kept).cloned().collect();
        self.body.values.push(instruction)
    }

    fn push(&mut self, block: Block, instruction: Instruction) {
        let value = self.add(instruction);
        self.body.blocks[block].instructions.push(value);
    }

    /// What the callee gets for an argument: itself, or a copy of what it points to.
    fn pass(&mut self, argument: &Operand, attributes: [&Attributes; 2]) -> Operand {
        let Some(element) = copied_type(attributes[0]).cloned() else { return argument.clone() };
        let layout = &self.module.layout;
        let size = layout.alloc_size(&element).expect("a candidate's copies have a size");
        let align = attributes.iter().filter_map(|it| it.int("align")).chain([layout.preferred_align(&element)]).max();
        let copy = self.add(Instruction::new(Opcode::Alloca { element, align }, Type::Ptr(0), Vec::new()));
        self.new_objects.push(copy);
        let operands = vec![copy.into(), argument.clone(), number(64, size), number(1, 0)];
        let memcpy = self.module.call(self.body, "llvm.memcpy.p0.p0.i64", Type::Void, operands);
        let start = self.marker("start", copy);
        [start, memcpy].into_iter().for_each(|instruction| self.push(self.head, instruction));
        copy.into()
    }

    /// Gives the copy of the entry block, and each value that is returned with its block.
    fn copy_body(&mut self, callee: &Body, arguments: Vec<Operand>) -> (Block, Vec<(Operand, Block)>) {
        let (mut values, mut blocks) =
            (SecondaryMap::<Value, Option<Operand>>::new(), SecondaryMap::<Block, Option<Block>>::new());
        callee.params.iter().zip(arguments).for_each(|(&param, argument)| values[param] = Some(argument));
        let mut copies = Vec::new();
        for &original in &callee.order {
            let block = self.body.blocks.push(Default::default());
            blocks[original] = Some(block);
            self.new_blocks.push(block);
            for &value in &callee.blocks[original].instructions {
                let instruction = &callee.values[value];
                let declares_a_scope =
                    self.module.called_intrinsic(instruction) == Some("experimental.noalias.scope.decl");
                if declares_a_scope || is_debug_information(self.module, instruction) {
                    continue;
                }
                // `tail` promised only that the callee's stack objects are left alone.
                let copy =
                    self.add(Instruction { flags: instruction.flags - Flags::TAIL, name: None, ..instruction.clone() });
                values[value] = Some(copy.into());
                copies.push((copy, block));
                match is_fixed_alloca(instruction) {
                    true => self.new_objects.push(copy),
                    false => self.body.blocks[block].instructions.push(copy),
                }
            }
        }
        let mut results = Vec::new();
        for (copy, block) in copies {
            let instruction = &mut self.body.values[copy];
            for operand in &mut instruction.operands {
                if let Operand::Local(value) = *operand {
                    *operand = values[value].clone().expect("a value of the callee");
                }
            }
            instruction.blocks.iter_mut().for_each(|block| *block = blocks[*block].expect("a block of the callee"));
            match instruction.opcode {
                Opcode::Call(_) | Opcode::Invoke(_) => self.calls.push(copy),
                Opcode::Ret => {
                    results.extend(instruction.operands.pop().map(|result| (result, block)));
                    (instruction.opcode, instruction.blocks) = (Opcode::Br, [self.tail].into());
                }
                _ => {}
            }
        }
        (self.new_blocks[0], results)
    }

    /// The call's own value becomes the result, so that its uses need no change.
    fn give_result(&mut self, site: Value, results: Vec<(Operand, Block)>) {
        let Instruction { ty, name, .. } = self.body.values[site].clone();
        let (operands, blocks): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        self.body.values[site] =
            Instruction { name, blocks: blocks.into(), ..Instruction::new(Opcode::Phi, ty.clone(), operands) };
        if ty != Type::Void {
            fill_empty_phi(&mut self.body.values[site]);
            self.body.blocks[self.tail].instructions.insert(0, site);
        }
    }

    /// Each call has fresh stack objects. Without this, one in a loop would find what the last call left.
    fn bound_lifetimes(&mut self) {
        let first_free = self.body.blocks[self.tail]
            .instructions
            .iter()
            .take_while(|&&it| self.body.values[it].opcode == Opcode::Phi)
            .count();
        for object in self.new_objects.clone() {
            let starts_it = |&call: &Value| {
                let call = &self.body.values[call];
                self.module.called_intrinsic(call) == Some("lifetime.start")
                    && call.operands.last() == Some(&object.into())
            };
            if !self.calls.iter().chain(&self.body.blocks[self.head].instructions).any(starts_it) {
                let start = self.marker("start", object);
                self.push(self.head, start);
            }
            let end = self.marker("end", object);
            let end = self.add(end);
            self.body.blocks[self.tail].instructions.insert(first_free, end);
        }
    }

    /// Before LLVM 22 a size came first, and a module that has such markers gets more of them.
    fn marker(&mut self, kind: &str, object: Value) -> Instruction {
        let name = format!("llvm.lifetime.{kind}.{}", self.body.values[object].ty.suffix());
        let declared = self.module.global(&name).and_then(|id| self.module.globals[id].function());
        let size = declared.filter(|function| function.signature.params.len() == 2).map(|_| number(64, u64::MAX));
        self.module.call(self.body, &name, Type::Void, size.into_iter().chain([object.into()]).collect())
    }

    /// Makes an `invoke` of each new call that may unwind, and gives their blocks.
    fn lead_exceptions_to(&mut self, pad: Block) -> Vec<Block> {
        let mut throwers = Vec::new();
        let mut position = 0;
        while let Some(&block) = self.new_blocks.get(position) {
            position += 1;
            let may_unwind = |&value: &Value| {
                let instruction = &self.body.values[value];
                let Opcode::Call(call) = &instruction.opcode else { return None };
                let declared = called_global(instruction).and_then(|id| self.module.globals[id].function());
                let is_safe = call.attributes.has("nounwind")
                    || declared.is_some_and(|function| function.attributes.has("nounwind"))
                    || self.module.called_intrinsic(instruction).is_some();
                (!is_safe).then(|| (value, call.clone()))
            };
            let Some((value, call)) = self.body.blocks[block].instructions.iter().find_map(may_unwind) else {
                continue;
            };
            let rest = split_block(self.body, block, value);
            self.body.blocks[block].instructions.push(value);
            let invoke = &mut self.body.values[value];
            (invoke.opcode, invoke.flags, invoke.blocks) = (Opcode::Invoke(call), Flags::empty(), [rest, pad].into());
            self.new_blocks.insert(position, rest);
            throwers.push(block);
        }
        throwers
    }
}

/// Takes an instruction out of the function. Gives its block, and a new one with what followed it.
fn split_at(body: &mut Body, site: Value) -> (Block, Block) {
    let head = *body.order.iter().find(|&&block| body.blocks[block].instructions.contains(&site)).expect("a call");
    let tail = split_block(body, head, site);
    if head == body.entry() {
        // Only there are they part of the frame.
        let objects = body.blocks[tail].instructions.extract_if(.., |value| is_fixed_alloca(&body.values[*value]));
        let objects: Vec<_> = objects.collect();
        body.blocks[head].instructions.extend(objects);
    }
    (head, tail)
}

fn split_block(body: &mut Body, block: Block, at: Value) -> Block {
    let list = &mut body.blocks[block].instructions;
    let instructions =
        list.split_off(1 + list.iter().position(|&value| value == at).expect("an instruction of the block"));
    list.pop();
    let rest = body.blocks.push(lockstep_ir::BlockData { name: None, instructions });
    for successor in body.successors(rest).to_vec() {
        replace_predecessor(body, successor, block, &[rest]);
    }
    rest
}

/// In the phis of `block`.
fn replace_predecessor(body: &mut Body, block: Block, old: Block, new: &[Block]) {
    let (list, values) = (&mut body.blocks[block].instructions, &mut body.values);
    let phis = list.iter().take_while(|&&value| values[value].opcode == Opcode::Phi).count();
    for &phi in &list[..phis] {
        let phi = &mut values[phi];
        let entries = phi.operands.iter().zip(&phi.blocks).flat_map(|(operand, from)| {
            let sources = if *from == old { new } else { std::slice::from_ref(from) };
            sources.iter().map(|&from| (operand.clone(), from))
        });
        let (operands, blocks): (Vec<_>, Vec<_>) = entries.unzip();
        (phi.operands, phi.blocks) = (operands, blocks.into());
        fill_empty_phi(phi);
    }
    // A landing pad must stay the first of its block after the phis.
    if phis > 0 && values[list[0]].opcode != Opcode::Phi {
        list[..=phis].rotate_right(1);
    }
}

/// Its block cannot be reached, and a phi needs an entry.
fn fill_empty_phi(phi: &mut Instruction) {
    if phi.operands.is_empty() {
        (phi.opcode, phi.flags, phi.operands) =
            (Opcode::Freeze, Flags::empty(), vec![ConstantKind::Poison.of(&phi.ty).into()]);
    }
}

fn jump(to: Block) -> Instruction {
    Instruction { blocks: [to].into(), ..Instruction::new(Opcode::Br, Type::Void, Vec::new()) }
}

fn number(width: u32, value: u64) -> Operand {
    ConstantKind::Bits(Bits::new(width, value)).of(&Type::Int(width)).into()
}
