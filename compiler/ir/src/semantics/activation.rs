//! One run of a function body: its values, and what each block does with them. Drivers choose which block is next.

use super::{
    Fault, Lanes, Machine, Semantics, Unsupported, attributes::Constraints, lanes::lane_count, opaque::is_opaque,
};
use crate::{Block, Body, ConstantKind, Function, GlobalId, Module, Opcode, Operand, Type, Value, cfg::Loops};
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_bits::{Bits, Word};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::cell::OnceCell;

/// What is worked out once about a function, however often it runs.
pub struct Plan<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub body: &'a Body,
    pub loops: Loops,
    pub denormals: Option<super::Denormals>,
    /// What is known of some callees, in the place of what the module says of them.
    pub declarations: FxHashMap<GlobalId, Function>,
    /// Values that are read at most once for each time they are computed, so that the read needs no new choices.
    read_once: EntitySet<Value>,
    /// Values that are read outside the innermost loop that computes them.
    leave_loop: EntitySet<Value>,
    /// Stack objects that are dead until `llvm.lifetime.start`.
    start_dead: EntitySet<Value>,
    opaque: OnceCell<EntitySet<Value>>,
}

impl<'a> Plan<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Result<Self, Unsupported> {
        let body = function.body.as_ref().ok_or_else(|| Unsupported::new("function without a body"))?;
        let denormals = super::float_environment::denormals(module, function, body)?;
        let loops = Loops::new(body);
        let mut home = SecondaryMap::new();
        for &block in &body.order {
            body.blocks[block].instructions.iter().for_each(|&value| home[value] = loops.innermost(block));
        }
        let mut reads: SecondaryMap<Value, u8> = SecondaryMap::new();
        let (mut leave_loop, mut start_dead) = (EntitySet::new(), EntitySet::new());
        for (user, instruction) in body.instructions().filter(|(_, instruction)| !is_annotation(module, instruction)) {
            for (index, operand) in instruction.operands.iter().enumerate() {
                let &Operand::Local(value) = operand else { continue };
                let place = if instruction.opcode == Opcode::Phi {
                    loops.innermost(instruction.blocks[index])
                } else {
                    home[user]
                };
                reads[value] = reads[value].saturating_add(if place == home[value] { 1 } else { 2 });
                if !loops.encloses(home[value], place) {
                    leave_loop.insert(value);
                }
                if module.called_intrinsic(instruction) == Some("lifetime.start") {
                    start_dead.insert(underlying_cast(body, value));
                }
            }
        }
        let mut read_once = EntitySet::new();
        read_once.extend(body.values.keys().filter(|&value| reads[value] == 1));
        let (declarations, opaque) = Default::default();
        Ok(Self { module, function, body, loops, denormals, declarations, read_once, leave_loop, start_dead, opaque })
    }

    /// The function that a call names, if it has the call's type.
    pub fn callee(&self, instruction: &crate::Instruction) -> Option<(GlobalId, &Function)> {
        let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else { return None };
        let id = super::called_global(instruction)?;
        let function = self.declarations.get(&id).or(self.module.globals[id].function())?;
        (function.signature == call.signature).then_some((id, function))
    }

    pub fn leaves_loop(&self, value: Value) -> bool {
        self.leave_loop.contains(value)
    }

    /// Whether an instruction has no model of its effect, but can be compared with another as an event.
    pub fn is_opaque(&self, value: Value) -> bool {
        let find = || {
            let mut opaque = EntitySet::new();
            let code = self.body.instructions().filter(|(_, instruction)| !is_annotation(self.module, instruction));
            opaque.extend(
                code.filter(|(_, instruction)| is_opaque(self.module, self.body, instruction)).map(|(value, _)| value),
            );
            opaque
        };
        self.opaque.get_or_init(find).contains(value)
    }

    pub fn null_is_valid(&self) -> bool {
        self.function.attributes.has("null_pointer_is_valid")
    }
}

/// Whether it only informs: a debug record, or the declaration of an alias scope.
fn is_annotation(module: &Module, instruction: &crate::Instruction) -> bool {
    instruction.opcode.is_debug_record()
        || module
            .called_intrinsic(instruction)
            .is_some_and(|name| name.starts_with("dbg.") || name == "experimental.noalias.scope.decl")
}

/// With typed pointers, a lifetime marker names a cast of the `alloca`.
fn underlying_cast(body: &Body, mut value: Value) -> Value {
    // Unreachable code may define a value by itself.
    for _ in 0..8 {
        match (&body.values[value].opcode, body.values[value].operands.first()) {
            (Opcode::Cast(_) | Opcode::GetElementPtr(_), Some(&Operand::Local(inner))) => value = inner,
            _ => break,
        }
    }
    value
}

/// How a block ends.
pub enum Flow<W> {
    Return(Lanes<W>),
    /// Each successor once, with the condition for going there. None at all for `unreachable`.
    Branch(SmallVec<[(W, Block); 2]>),
}

pub struct Activation<'a, W: Clone> {
    pub plan: &'a Plan<'a>,
    pub values: SecondaryMap<Value, Lanes<W>>,
}

impl<'a, W: Word> Activation<'a, W> {
    /// Binds the parameters and applies their attributes.
    pub fn enter<M: Machine<Word = W>>(
        plan: &'a Plan<'a>,
        machine: &mut M,
        arguments: Vec<Lanes<W>>,
    ) -> Result<Self, Unsupported> {
        let mut activation = Self { plan, values: SecondaryMap::with_capacity(plan.body.values.len()) };
        for ((&param, attributes), mut lanes) in
            plan.body.params.iter().zip(&plan.function.param_attributes).zip(arguments)
        {
            machine.begin(param);
            activation.semantics(machine).apply_attributes(attributes, &plan.body.values[param].ty, &mut lanes)?;
            activation.values[param] = lanes;
        }
        Ok(activation)
    }

    fn semantics<'m, M>(&self, machine: &'m mut M) -> Semantics<'m, M>
    where
        'a: 'm,
    {
        Semantics { module: self.plan.module, machine }
    }

    /// One use of an operand.
    pub fn read<M: Machine<Word = W>>(&self, machine: &mut M, operand: &Operand) -> Result<Lanes<W>, Unsupported> {
        match operand {
            Operand::Local(value) => {
                let mut lanes = self.values[*value].clone();
                if !self.plan.read_once.contains(*value) {
                    machine.reread(&mut lanes);
                }
                Ok(lanes)
            }
            Operand::Constant(constant) => self.semantics(machine).constant(constant),
            Operand::Metadata(_) => Ok(Lanes::new()),
            Operand::InlineAsm(_) if M::HAS_EVENTS => {
                self.semantics(machine).constant(&ConstantKind::Zero.of(&Type::Ptr(0)))
            }
            Operand::InlineAsm(_) => Err(Unsupported::new("inline assembly")),
        }
    }

    fn phis(&self, block: Block) -> impl Iterator<Item = Value> + use<'a, W> {
        let body = self.plan.body;
        body.blocks[block]
            .instructions
            .iter()
            .copied()
            .take_while(move |&value| body.values[value].opcode == Opcode::Phi)
    }

    /// What the phis of `to` take from `from`. It belongs to the run of `from`.
    pub fn cross<M: Machine<Word = W>>(
        &self,
        machine: &mut M,
        from: Block,
        to: Block,
    ) -> Result<Vec<Lanes<W>>, Unsupported> {
        let incoming = |value: Value| {
            let phi = &self.plan.body.values[value];
            lane_count(&phi.ty)?;
            let index = phi.blocks.iter().position(|&block| block == from).expect("an entry for each predecessor");
            machine.begin(value);
            let lanes = self.read(machine, &phi.operands[index])?;
            self.semantics(machine).flagged_value(phi.flags, &phi.ty, lanes)
        };
        self.phis(to).map(incoming).collect()
    }

    /// Runs a block whose phis take the values from [`Activation::cross`]. `None` if the machine halts inside it.
    pub fn run<M: Machine<Word = W>>(
        &mut self,
        machine: &mut M,
        block: Block,
        incoming: Vec<Lanes<W>>,
    ) -> Result<Option<Flow<W>>, Unsupported> {
        let body = self.plan.body;
        let rest = &body.blocks[block].instructions[incoming.len()..];
        for (phi, mut lanes) in self.phis(block).zip(incoming) {
            machine.defined(phi, &mut lanes);
            self.values[phi] = lanes;
        }
        for &value in rest {
            let instruction = &body.values[value];
            let is_opaque = M::HAS_EVENTS && self.plan.is_opaque(value);
            let is_invoke = M::HAS_EVENTS && matches!(instruction.opcode, Opcode::Invoke(_));
            if machine.halted() {
                break;
            } else if is_annotation(self.plan.module, instruction) {
                continue;
            } else if matches!(instruction.opcode, Opcode::Other(_) | Opcode::Invoke(_)) && !is_opaque && !is_invoke {
                machine.begin(value);
                return Err(Unsupported(format!("instruction {}", instruction.opcode.mnemonic())));
            }
            machine.begin(value);
            let mut operands: Vec<_> =
                instruction.operands.iter().map(|operand| self.read(machine, operand)).collect::<Result<_, _>>()?;
            machine.separate(&mut operands);
            if instruction.opcode.is_terminator() && !is_opaque && !is_invoke {
                let flow = self.terminate(machine, value, operands)?;
                return Ok((!machine.halted()).then_some(flow));
            }
            let types: SmallVec<[_; 4]> = instruction.operands.iter().map(|operand| body.type_of(operand)).collect();
            let flushing = self.plan.denormals.filter(|_| super::denormal::is_flushable(self.plan.module, instruction));
            flushing.inspect(|&modes| self.semantics(machine).flush_operands(modes, &types, &mut operands));
            let mut lanes = self.semantics(machine).execute(self.plan, value, &types, operands, is_opaque)?;
            flushing.inspect(|&modes| self.semantics(machine).flush_result(modes, &instruction.ty, &mut lanes));
            if is_invoke {
                let unwinds = machine.catch();
                machine.defined(value, &mut lanes);
                self.values[value] = lanes;
                let edges = [(unwinds.not(), instruction.blocks[0]), (unwinds, instruction.blocks[1])];
                let edges = edges.into_iter().filter(|(condition, _)| !condition.is_false());
                return Ok((!machine.halted()).then(|| Flow::Branch(edges.collect())));
            } else if instruction.opcode.is_terminator() {
                // Only `resume` is opaque and ends a block.
                let is_forbidden = machine.constant(Bits::from_bool(self.plan.function.attributes.has("nounwind")));
                machine.undefined_if(is_forbidden, Fault::NoUnwind);
                break;
            }
            if self.plan.start_dead.contains(value) && matches!(instruction.opcode, Opcode::Alloca { .. }) {
                machine.set_alive(lanes[0].provenance(), false)?;
            }
            if !machine.halted() {
                machine.defined(value, &mut lanes);
            }
            self.values[value] = lanes;
        }
        Ok(None)
    }

    fn terminate<M: Machine<Word = W>>(
        &self,
        machine: &mut M,
        value: Value,
        mut operands: Vec<Lanes<W>>,
    ) -> Result<Flow<W>, Unsupported> {
        let (instruction, function) = (&self.plan.body.values[value], self.plan.function);
        let mut semantics = self.semantics(machine);
        let always = semantics.truth(true);
        if instruction.opcode == Opcode::Ret {
            let mut result = operands.pop().unwrap_or_default();
            let position = function.param_attributes.iter().position(|attributes| attributes.has("returned"));
            if let Some(param) = position.map(|position| self.plan.body.params[position])
                && instruction.operands != [Operand::Local(param)]
                && self.plan.body.values[param].ty == function.signature.result
            {
                for (lane, promised) in result.iter_mut().zip(&self.values[param]) {
                    lane.poison_if(&promised.poison.or(&promised.bits.differs(&lane.bits)));
                }
            }
            let mut constraints = Constraints::default();
            constraints.add_attributes(self.plan.module, &function.result_attributes);
            constraints.leaves_frame = true;
            semantics.constrain(&constraints, &function.signature.result, &mut result)?;
            machine.undefined_if(always.truth(function.attributes.has("noreturn")), Fault::NoReturn);
            return Ok(Flow::Return(result));
        }
        let Some((scrutinee, cases)) = operands.split_first_mut() else {
            machine.undefined_if(always.truth(instruction.blocks.is_empty()), Fault::Unreachable);
            return Ok(Flow::Branch(instruction.blocks.iter().map(|&block| (always.clone(), block)).collect()));
        };
        semantics.require_well_defined(scrutinee, Fault::Branch);
        let scrutinee = &scrutinee[0].bits;
        let mut conditions: Vec<_> = cases.iter().map(|case| scrutinee.equals(&case[0].bits)).collect();
        if instruction.opcode == Opcode::Br {
            conditions = vec![scrutinee.clone(), scrutinee.not()];
        } else {
            conditions.insert(0, semantics.any(conditions.iter().cloned()).not());
        }
        let mut edges: SmallVec<[(W, Block); 2]> = smallvec![];
        for (condition, &block) in
            conditions.into_iter().zip(&instruction.blocks).filter(|(condition, _)| !condition.is_false())
        {
            match edges.iter_mut().find(|(_, known)| *known == block) {
                Some((earlier, _)) => *earlier = earlier.or(&condition),
                None => edges.push((condition, block)),
            }
        }
        Ok(Flow::Branch(edges))
    }
}
