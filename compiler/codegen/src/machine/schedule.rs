//! Putting the nodes of each block in the order of the IR, each after its operands.

use super::{Action, Code, CodeBlock, Source, Step, physical};
use crate::{
    Arg, Backend,
    assembly::Unit,
    dag::{Callee, Dag, Exit, Kind, as_node, as_number},
    translate::Outline,
};
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_bits::Word;
use lockstep_ir::{BinaryOp, Value};
use lockstep_rules::{Head, MachineOp, NodeOp};
use regalloc2::{Block, Inst, InstRange, Operand, PRegSet, RegClass, VReg};

type Input = lockstep_ir::Operand;

struct Scheduler<'a> {
    backend: &'a dyn Backend,
    dag: &'a Dag,
    unit: &'a mut Unit,
    code: Code,
    registers: SecondaryMap<Value, Option<VReg>>,
    placed: EntitySet<Value>,
    /// The block parameters whose values reach something other than parameters.
    needed: EntitySet<Value>,
}

pub(super) fn schedule(backend: &dyn Backend, dag: &Dag, outline: &Outline, unit: &mut Unit) -> Code {
    let mut members = vec![Vec::new(); outline.blocks.len()];
    dag.values().filter(|&value| dag.is_live(value)).for_each(|value| members[dag[value].place.block].push(value));
    let mut numbers = vec![Block::new(0); outline.blocks.len()];
    outline.order.iter().enumerate().for_each(|(number, &block)| numbers[block] = Block::new(number));

    let (code, registers, placed, needed) = Default::default();
    let mut scheduler = Scheduler { backend, dag, unit, code, registers, placed, needed };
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

/// A branch, or a relocation operator.
fn is_part_of_its_user(dag: &Dag, value: Value) -> bool {
    dag[value].users.first().is_some_and(|&user| {
        let position = dag[user].operands.iter().position(|operand| as_node(operand) == Some(value)).expect("a use");
        let is_branch = position == 0 && matches!(dag[user].kind, Kind::Choose | Kind::Exit(Exit::Branch));
        is_branch || machine_op(dag, user).is_some_and(|op| op.is_immediate(position))
    })
}

fn runtime_name(op: BinaryOp, width: u32) -> String {
    let mode = [(32, "si"), (64, "di")].iter().find(|(bits, _)| *bits == width).map_or("ti", |(_, mode)| mode);
    let names = [(BinaryOp::SDiv, "div"), (BinaryOp::SRem, "mod"), (BinaryOp::URem, "umod")];
    format!("__{}{mode}3", names.iter().find(|(known, _)| *known == op).map_or(op.keyword(), |(_, name)| name))
}

impl Step {
    fn new(action: Action) -> Self {
        Self { action, args: Default::default(), operands: Default::default(), clobbers: PRegSet::empty() }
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

    fn read(&mut self, step: &mut Step, operand: &Input) {
        match self.backend.registers().zero.filter(|_| as_number(operand).is_some()) {
            Some(zero) => step.args.push(Source::Fixed(Arg::Reg(zero))),
            None => step.allocated(Operand::reg_use(self.value(operand))),
        }
    }

    /// Adds the operands of an instruction.
    fn read_all(&mut self, step: &mut Step, instruction: Value) {
        let (dag, op) = (self.dag, machine_op(self.dag, instruction).expect("an instruction"));
        let operands = &dag[instruction].operands;
        for (position, operand) in operands.iter().enumerate() {
            let has_offset = self.backend.is_base(op.row, step.args.len())
                && operands.get(position + 1).and_then(as_number).is_some();
            match as_node(operand).map(|value| dag[value].kind) {
                _ if op.is_immediate(position) => step.args.push(Source::Fixed(self.immediate(operand))),
                Some(Kind::Slot(slot)) if has_offset => step.args.push(Source::Slot(slot)),
                _ => self.read(step, operand),
            }
        }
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
        Arg::Symbol { symbol, addend: signed(&operands[1]), operator: self.backend.operator(op, is_thread_local) }
    }

    fn enter(&mut self, arguments: &[Value]) {
        let mut step = Step::new(Action::Enter);
        for (&argument, &number) in arguments.iter().zip(self.backend.registers().arguments) {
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

    fn call(&mut self, action: Action, callee: Callee, mut words: &[Input]) -> Step {
        let (mut step, registers) = (Step::new(action), self.backend.registers());
        match callee {
            Callee::Symbol(symbol) => step.args.push(Source::Fixed(Arg::label(symbol))),
            Callee::Runtime(op, width) => {
                step.args.push(Source::Fixed(Arg::label(self.unit.symbol(&runtime_name(op, width)))))
            }
            Callee::Indirect => {
                let address = self.value(words.split_off_last().expect("the callee comes last"));
                step.allocated(Operand::reg_fixed_use(address, physical(registers.tail_callee)));
            }
        }
        self.pass(&mut step, words, registers.arguments);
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
            Kind::Global { .. } | Kind::Slot(_) | Kind::Input(_) => return,
            Kind::Result(..) => return self.place(as_node(&operands[0]).expect("a call")),
            Kind::Op(_) => {
                let op = machine_op(dag, value).expect("each operation is selected");
                step.action = Action::Machine(op.row);
                if op.has_result {
                    step.allocated(Operand::reg_def(self.register(value)));
                }
                self.read_all(&mut step, value);
            }
            Kind::ReadRegister(number) => {
                step.allocated(Operand::reg_def(self.register(value)));
                step.args.push(Source::Fixed(Arg::Reg(number)));
            }
            Kind::WriteRegister(number) => {
                step.args.push(Source::Fixed(Arg::Reg(number)));
                self.read(&mut step, &operands[0]);
            }
            Kind::StackTop => {
                step.action = Action::StackTop;
                step.allocated(Operand::reg_def(self.register(value)));
            }
            Kind::Choose => {
                step.action = Action::Choose(branch().1);
                step.allocated(Operand::reg_reuse_def(self.register(value), 1));
                step.operands.push(Operand::reg_use(self.value(&operands[1])));
                self.read(&mut step, &operands[2]);
                self.read_all(&mut step, branch().0);
            }
            Kind::Call(callee) => {
                step = self.call(Action::Call, callee, operands);
                step.clobbers = registers.temporaries.iter().copied().map(physical).collect();
                for &user in &dag[value].users {
                    let Kind::Result(position, _) = dag[user].kind else { unreachable!("only its results use a call") };
                    let register = physical(registers.results[usize::from(position)]);
                    step.operands.push(Operand::reg_fixed_def(self.register(user), register));
                    step.clobbers.remove(register);
                }
            }
            Kind::Trap => step.action = Action::Trap,
            Kind::Exit(Exit::Jump) => step.action = Action::Jump,
            Kind::Exit(Exit::Unreachable) => step.action = Action::Unreachable,
            Kind::Exit(Exit::TailCall(callee)) => step = self.call(Action::TailCall, callee, operands),
            Kind::Exit(Exit::Branch) => {
                step.action = Action::Branch(branch().1);
                self.read_all(&mut step, branch().0);
            }
            Kind::Exit(Exit::Indirect) => {
                step.action = Action::Indirect;
                self.read(&mut step, &operands[0]);
            }
            Kind::Exit(Exit::Return) => {
                step.action = Action::Return;
                self.pass(&mut step, operands, registers.results);
            }
        }
        self.code.steps.push(step);
    }
}
