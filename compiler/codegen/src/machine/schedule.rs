//! Putting the nodes of each block in the order of the IR, each after its operands.

use super::{Action, Code, CodeBlock, PREDICATES, Source, Step, physical, predicates};
use crate::{
    Arg, Backend, InlineOperand, Need,
    assembly::{Binding, Unit},
    dag::{Callee, Dag, Exit, Kind, as_node, as_number},
    translate::{InlineAssembly, Outline},
};
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{BinaryOp, Value};
use lockstep_rules::{Gives, Head, MachineOp, NodeOp, Takes};
use regalloc2::{Block, Inst, InstRange, Operand, OperandConstraint, OperandKind, OperandPos, PRegSet, RegClass, VReg};

type Input = lockstep_ir::Operand;

struct Scheduler<'a> {
    backend: &'a dyn Backend,
    dag: &'a Dag,
    unit: &'a mut Unit,
    assemblies: &'a [InlineAssembly],
    code: Code,
    registers: SecondaryMap<Value, Option<VReg>>,
    placed: EntitySet<Value>,
    /// The block parameters whose values reach something other than parameters.
    needed: EntitySet<Value>,
    /// The node whose flags the processor holds.
    flags: Option<Value>,
}

pub(super) fn schedule(backend: &dyn Backend, dag: &Dag, outline: &Outline, unit: &mut Unit) -> Code {
    let mut members = vec![Vec::new(); outline.blocks.len()];
    dag.values().filter(|&value| dag.is_live(value)).for_each(|value| members[dag[value].place.block].push(value));
    let mut numbers = vec![Block::new(0); outline.blocks.len()];
    outline.order.iter().enumerate().for_each(|(number, &block)| numbers[block] = Block::new(number));

    let (code, registers, placed, needed) = Default::default();
    let mut scheduler =
        Scheduler { backend, dag, unit, assemblies: &outline.assemblies, code, registers, placed, needed, flags: None };
    scheduler.find_needed(outline);
    let mut query = 0;
    for &block in &outline.order {
        let (start, mut params) = (scheduler.code.steps.len(), Vec::new());
        for &(param, _) in &outline.blocks[block].params {
            if scheduler.needed.contains(param) {
                params.push(scheduler.register(param));
                scheduler.code.queries.push((params[params.len() - 1], Inst::new(start), Inst::new(start + 1), query));
            }
            query += 1;
        }
        scheduler.flags = None;
        if start == 0 {
            scheduler.enter(&outline.arguments);
        }
        members[block].sort_by_key(|&value| (matches!(dag[value].kind, Kind::Exit(_)), dag[value].place.position));
        let (&exit, body) = members[block].split_last().expect("a block has an exit");
        for &value in body.iter().filter(|&&value| !is_part_of_its_user(dag, value)) {
            scheduler.place(value);
        }
        let successors = &outline.blocks[block].successors;
        let mut arguments = Vec::new();
        if dag[exit].kind == Kind::Exit(Exit::Jump) {
            for (operand, &(param, _)) in dag[exit].operands.iter().zip(&outline.blocks[successors[0]].params) {
                arguments.extend(scheduler.needed.contains(param).then(|| scheduler.value(operand)));
            }
        }
        scheduler.place(exit);
        let (steps, successors) =
            (InstRange::new(Inst::new(start), Inst::new(scheduler.code.steps.len())), successors.iter());
        let successors = successors.map(|&successor| numbers[successor]).collect();
        scheduler.code.blocks.push(CodeBlock { steps, params, predecessors: Vec::new(), successors, arguments });
    }
    let mut code = scheduler.code;
    for number in 0..code.blocks.len() {
        for successor in code.blocks[number].successors.clone() {
            code.blocks[successor.index()].predecessors.push(Block::new(number));
        }
    }
    code
}

fn machine_op(dag: &Dag, value: Value) -> Option<MachineOp> {
    if let Kind::Op(Head::Node(NodeOp::Machine(op))) = dag[value].kind { Some(op) } else { None }
}

fn is_part_of_its_user(dag: &Dag, value: Value) -> bool {
    machine_op(dag, value).is_some_and(|op| !matches!(op.gives, Gives::Register | Gives::Nothing))
}

pub(crate) fn runtime_name(prefix: &str, op: BinaryOp, width: u32) -> String {
    let mode = [(32, "si"), (64, "di")].iter().find(|(bits, _)| *bits == width).map_or("ti", |(_, mode)| mode);
    let names = [(BinaryOp::SDiv, "div"), (BinaryOp::SRem, "mod"), (BinaryOp::URem, "umod")];
    format!("{prefix}{}{mode}3", names.iter().find(|(known, _)| *known == op).map_or(op.keyword(), |(_, name)| name))
}

impl Step {
    fn new(action: Action) -> Self {
        Self {
            action,
            args: Default::default(),
            operands: Default::default(),
            clobbers: PRegSet::empty(),
            keeps_flags: !matches!(action, Action::Enter | Action::Call),
            flags: None,
        }
    }

    fn allocated(&mut self, operand: Operand) {
        self.args.push(Source::Allocated(self.operands.len()));
        self.operands.push(operand);
    }
}

impl Scheduler<'_> {
    /// Marks each node that an effect depends on, through the parameters of blocks.
    fn find_needed(&mut self, outline: &Outline) {
        let (dag, mut incoming) = (self.dag, SecondaryMap::<Value, Vec<Value>>::new());
        let mut pending = Vec::new();
        for root in dag.values().filter(|&value| dag[value].is_root) {
            if dag[root].kind != Kind::Exit(Exit::Jump) {
                pending.push(root);
                continue;
            }
            self.needed.insert(root);
            let params = &outline.blocks[outline.blocks[dag[root].place.block].successors[0]].params;
            dag[root].inputs().zip(params).for_each(|(argument, &(param, _))| incoming[param].push(argument));
        }
        while let Some(value) = pending.pop() {
            if self.needed.insert(value) {
                pending.extend(dag[value].inputs().chain(incoming[value].iter().copied()));
            }
        }
    }

    fn has_predicates(&self) -> bool {
        !self.backend.predicates().is_empty()
    }

    fn fresh(&mut self) -> VReg {
        self.code.register_count += 1;
        VReg::new(self.code.register_count - 1, RegClass::Int)
    }

    fn register(&mut self, value: Value) -> VReg {
        let register = self.registers[value].unwrap_or_else(|| self.fresh());
        *self.registers[value].insert(register)
    }

    /// The register of an operand. The address of a slot is computed anew for each use.
    fn value(&mut self, operand: &Input) -> VReg {
        let value = as_node(operand).expect("selection put each number in a register");
        let Kind::Slot(slot) = self.dag[value].kind else {
            crate::with_stack(|| self.place(value));
            return self.register(value);
        };
        let (mut step, address) = (Step::new(Action::Address(slot)), self.fresh());
        step.allocated(Operand::reg_def(address));
        self.code.steps.push(step);
        address
    }

    fn read(&mut self, step: &mut Step, operand: &Input, need: Need) {
        if let Some(zero) = self.backend.registers().zero.filter(|_| as_number(operand).is_some()) {
            return step.args.push(Source::Fixed(Arg::Reg(zero)));
        }
        let register = self.value(operand);
        step.allocated(match need {
            Need::Any | Need::Tied => Operand::reg_use(register),
            Need::Fixed(number) => Operand::reg_fixed_use(register, physical(number)),
            Need::Apart => Operand::new(register, OperandConstraint::Reg, OperandKind::Use, OperandPos::Late),
        });
    }

    fn instruction(&mut self, value: Value) -> Step {
        let op = machine_op(self.dag, value).expect("each operation is selected");
        let (mut step, constraints) = (Step::new(Action::Machine(op.row)), self.backend.constraints(op));
        step.clobbers = constraints.clobbers.iter().copied().map(physical).collect();
        step.keeps_flags = constraints.keeps_flags;
        let result = match op.gives {
            Gives::Register => Some(self.register(value)),
            Gives::Flags if self.has_predicates() => {
                let predicate = VReg::new(self.fresh().vreg(), PREDICATES);
                Some(*self.registers[value].insert(predicate))
            }
            _ => (constraints.result != Need::Any).then(|| self.fresh()),
        };
        if let Some(result) = result {
            step.allocated(match constraints.result {
                Need::Any => Operand::reg_def(result),
                Need::Fixed(number) => Operand::reg_fixed_def(result, physical(number)),
                Need::Tied => Operand::reg_reuse_def(result, 1),
                Need::Apart => Operand::reg_def_at_start(result),
            });
        }
        self.read_all(&mut step, value);
        step
    }

    /// Adds the operands of an instruction, or of a part of one.
    fn read_all(&mut self, step: &mut Step, instruction: Value) {
        let (dag, op) = (self.dag, machine_op(self.dag, instruction).expect("an instruction"));
        let (operands, needs) = (&dag[instruction].operands, self.backend.constraints(op).operands);
        let row = if let Action::Machine(row) = step.action { row } else { op.row };
        for (position, (operand, takes)) in operands.iter().zip(op.takes()).enumerate() {
            // With the slot's own offset added, it must still have 32 bits.
            let is_small = |offset: &Bits| offset.resize(31).resize_signed(offset.width()) == *offset;
            let has_offset = self.backend.is_base(row, step.args.len())
                && operands.get(position + 1).and_then(as_number).is_some_and(is_small);
            match (takes, as_node(operand)) {
                (Takes::Immediate, _) => step.args.push(Source::Fixed(self.immediate(operand))),
                (Takes::Flags, Some(setter)) if !self.has_predicates() => {
                    step.flags = Some((setter, crate::with_stack(|| self.instruction(setter)).into()))
                }
                (Takes::Condition | Takes::Address, Some(part)) => self.read_part(step, part),
                (_, Some(value)) if let Kind::Segment(number) = dag[value].kind => {
                    step.args.push(Source::Fixed(Arg::Reg(number)))
                }
                (_, Some(value)) if has_offset && let Kind::Slot(slot) = dag[value].kind => {
                    step.args.push(Source::Slot(slot))
                }
                _ => self.read(step, operand, needs.get(position).copied().unwrap_or(Need::Any)),
            }
        }
    }

    /// The text may write its result and what it clobbers before it has read its operands.
    fn inline_assembly(&mut self, index: usize, value: Value) -> Step {
        let (dag, assembly) = (self.dag, &self.assemblies[index]);
        let mut step = Step { keeps_flags: false, ..Step::new(Action::InlineAssembly(index)) };
        step.clobbers = assembly.clobbers.iter().copied().map(physical).collect();
        if assembly.has_result {
            step.allocated(Operand::reg_def(self.register(value)));
        }
        let kinds = &assembly.operands[usize::from(assembly.has_result)..];
        for (position, (operand, kind)) in dag[value].operands.iter().zip(kinds).enumerate() {
            let first = step.operands.len();
            match (kind, as_node(operand)) {
                (InlineOperand::Memory, Some(address)) => self.read_part(&mut step, address),
                _ => self.read(&mut step, operand, Need::Any),
            }
            if assembly.tied == Some(position) {
                step.operands[0] = Operand::reg_reuse_def(self.register(value), first);
                continue;
            }
            for operand in &mut step.operands[first..] {
                *operand = Operand::new(operand.vreg(), OperandConstraint::Reg, OperandKind::Use, OperandPos::Late);
            }
        }
        step
    }

    fn read_part(&mut self, step: &mut Step, part: Value) {
        let row = machine_op(self.dag, part).expect("each operation is selected").row;
        step.args.push(Source::Fixed(Arg::Imm(row.into())));
        self.read_all(step, part);
    }

    fn immediate(&self, operand: &Input) -> Arg {
        let signed = |operand| as_number(operand).expect("a number").resize_signed(64).low_u64() as i64;
        let Some(operator) = as_node(operand) else { return Arg::Imm(signed(operand)) };
        let (op, operands) =
            (machine_op(self.dag, operator).expect("a relocation operator"), &self.dag[operator].operands);
        let Some(Kind::Global { symbol, is_thread_local, .. }) =
            as_node(&operands[0]).map(|global| self.dag[global].kind)
        else {
            unreachable!("only a symbol is linkable")
        };
        let addend = signed(&operands[1]);
        // No offset is merged into a symbol that may be undefined.
        let may_be_null = self.unit.symbols[symbol].binding == Binding::Weak && addend == 0 && !is_thread_local;
        let weak = self.backend.weak_operator(op).filter(|_| may_be_null);
        Arg::Symbol { symbol, addend, operator: weak.unwrap_or_else(|| self.backend.operator(op, is_thread_local)) }
    }

    fn enter(&mut self, arguments: &[(Value, u8)]) {
        let mut step = Step::new(Action::Enter);
        for &(argument, number) in arguments {
            if self.needed.contains(argument) {
                step.operands.push(Operand::reg_fixed_def(self.register(argument), physical(number)));
            }
        }
        self.code.steps.push(step);
    }

    fn pass(&mut self, step: &mut Step, words: &[Input], registers: &[u8]) {
        for (word, &number) in words.iter().zip(registers) {
            step.operands.push(Operand::reg_fixed_use(self.value(word), physical(number)));
        }
    }

    fn call(&mut self, action: Action, (callee, other): (Callee, Option<u8>), mut words: &[Input]) -> Step {
        let (mut step, registers) = (Step::new(action), self.backend.registers());
        match callee {
            Callee::Symbol(symbol) => step.args.push(Source::Fixed(Arg::label(symbol))),
            Callee::Runtime(op, width) => step.args.push(Source::Fixed(Arg::label(self.unit.symbol(&runtime_name(
                self.backend.runtime_prefix(),
                op,
                width,
            ))))),
            Callee::Indirect => {
                let address = self.value(words.split_off_last().expect("the callee comes last"));
                step.allocated(Operand::reg_fixed_use(address, physical(registers.tail_callee)));
            }
        }
        let (plain, last) = words.split_at(words.len() - usize::from(other.is_some()));
        self.pass(&mut step, plain, registers.arguments);
        self.pass(&mut step, last, other.as_slice());
        step
    }

    fn pseudo(&mut self, value: Value, row: u16, results: u8, immediate: Option<u8>) -> Step {
        let (dag, mut step) = (self.dag, Step::new(Action::Machine(row)));
        for position in 0..results {
            let user =
                dag[value].users.iter().find(|&&it| matches!(dag[it].kind, Kind::Result(at, _) if at == position));
            let result = if let Some(&user) = user { self.register(user) } else { self.fresh() };
            let is_pointer = position + 1 == results;
            step.allocated(if is_pointer {
                Operand::reg_reuse_def(result, results.into())
            } else {
                Operand::reg_def(result)
            });
        }
        for (operand, position) in dag[value].operands.iter().zip(0..) {
            match immediate == Some(position) {
                true => step.args.push(Source::Fixed(self.immediate(operand))),
                false => self.read(&mut step, operand, Need::Any),
            }
        }
        step
    }

    fn place(&mut self, value: Value) {
        if !self.needed.contains(value) || !self.placed.insert(value) {
            return;
        }
        let (dag, registers) = (self.dag, self.backend.registers());
        let operands = &dag[value].operands[..];
        let branch =
            || as_node(&operands[0]).and_then(|branch| Some((branch, machine_op(dag, branch)?.row))).expect("a branch");
        let mut step = Step::new(Action::Copy);
        match dag[value].kind {
            Kind::Global { .. } | Kind::Slot(_) | Kind::Segment(_) | Kind::Input(_) => return,
            Kind::Result(..) => return self.place(as_node(&operands[0]).expect("a call")),
            Kind::Op(_) => step = self.instruction(value),
            Kind::ReadRegister(number) => {
                step.allocated(Operand::reg_def(self.register(value)));
                step.args.push(Source::Fixed(Arg::Reg(number)));
            }
            Kind::WriteRegister(number) => {
                step.args.push(Source::Fixed(Arg::Reg(number)));
                self.read(&mut step, &operands[0], Need::Any);
            }
            Kind::StackTop => {
                step.action = Action::StackTop;
                step.allocated(Operand::reg_def(self.register(value)));
            }
            Kind::Choose => {
                step.action = Action::Choose(branch().1);
                step.allocated(Operand::reg_reuse_def(self.register(value), 1));
                step.operands.push(Operand::reg_use(self.value(&operands[1])));
                self.read(&mut step, &operands[2], Need::Any);
                self.read_all(&mut step, branch().0);
            }
            Kind::Call(callee, other) => {
                step = self.call(Action::Call, (callee, other), operands);
                step.clobbers = registers.temporaries.iter().copied().map(physical).collect();
                step.clobbers.union_from(predicates(self.backend));
                for &user in &dag[value].users {
                    let Kind::Result(position, _) = dag[user].kind else { unreachable!("only its results use a call") };
                    let register = physical(registers.results[usize::from(position)]);
                    step.operands.push(Operand::reg_fixed_def(self.register(user), register));
                    step.clobbers.remove(register);
                }
            }
            Kind::Pseudo { row, results, immediate } => step = self.pseudo(value, row, results, immediate),
            Kind::InlineAssembly(index) => step = self.inline_assembly(index, value),
            Kind::Trap => step.action = Action::Trap,
            Kind::Exit(Exit::Jump) => step.action = Action::Jump,
            Kind::Exit(Exit::Unreachable) => step.action = Action::Unreachable,
            Kind::Exit(Exit::TailCall(callee, other)) => step = self.call(Action::TailCall, (callee, other), operands),
            Kind::Exit(Exit::Branch) => {
                step.action = Action::Branch(branch().1);
                self.read_all(&mut step, branch().0);
            }
            Kind::Exit(Exit::Indirect) => {
                step.action = Action::Indirect;
                self.read(&mut step, &operands[0], Need::Any);
            }
            Kind::Exit(Exit::Return) => {
                step.action = Action::Return;
                self.pass(&mut step, operands, registers.results);
            }
        }
        self.push(step);
    }

    /// Nothing that changes the flags can come between them and their reader, since all operands of both are placed by now.
    fn push(&mut self, mut step: Step) {
        if let Some((node, setter)) = step.flags.take()
            && self.flags != Some(node)
        {
            self.push(*setter);
            self.flags = Some(node);
        }
        self.flags = self.flags.filter(|_| step.keeps_flags);
        self.code.steps.push(step);
    }
}
