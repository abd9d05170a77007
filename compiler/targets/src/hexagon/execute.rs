//! Running a packet, on any kind of words. Each statement reads the registers as they were before the packet, unless
//! it says `.new`. Memory is accessed in the order of the statements.

use super::{
    operation::{self, bit_reversed, circular_increment, circular_step},
    register::{CS0, Class, FP, GP, LOOPS, LR, M0, SP, is_predicate},
    shape::{Access, Action, Expr, Mode, Shape},
};
use lockstep_bits::Word;
use lockstep_codegen::{Control, Processor, Stop};
use smallvec::SmallVec;

#[derive(Clone)]
pub(super) enum Operand<W> {
    Register(u8),
    /// A label is its distance from the packet.
    Number(W),
}

pub(super) struct Bound<'s, W> {
    pub shape: &'s Shape,
    pub operands: SmallVec<[Operand<W>; 5]>,
    /// The linker gives one of its numbers. After `gp+`, that is then the whole address.
    pub is_relocated: bool,
}

impl<W> Bound<'_, W> {
    fn register(&self, position: usize) -> u8 {
        let Operand::Register(number) = self.operands[position] else { unreachable!("the shape has a register here") };
        number
    }
}

/// Why a packet has not run.
pub(super) enum Halt<W> {
    Stop(Stop),
    /// Its accesses or its jumps depend on this bit. It has had no effect, and may be run again with the outcome.
    Undecided(W),
}

type Outcome<T, P> = Result<T, Halt<<P as Processor>::Word>>;

struct Write<W> {
    register: u8,
    condition: W,
    value: W,
}

struct Run<'p, P: Processor> {
    processor: &'p mut P,
    pc: &'p P::Word,
    next: P::Word,
    /// The stack pointer before the packet, if that has already moved.
    old_stack: Option<P::Word>,
    writes: SmallVec<[Write<P::Word>; 6]>,
    /// The lowest bit of each predicate that has been decided, and whether that is its new value.
    decided: SmallVec<[((u8, bool), bool); 2]>,
    /// For the bits that were undecided, in order.
    outcomes: &'p [bool],
    /// Of the statement that is running.
    condition: P::Word,
}

/// The packet must be one that [`check`](super::packet::Packet::check) accepts.
pub(super) fn run<P: Processor>(
    processor: &mut P,
    (pc, len): (&P::Word, usize),
    statements: &[Bound<'_, P::Word>],
    ends_loops: [bool; 2],
    outcomes: &[bool],
) -> Outcome<Control<P::Word>, P> {
    let (next, condition, (writes, decided)) = (pc.add(&pc.number(len as i64)), pc.truth(true), Default::default());
    let mut run = Run { processor, pc, next, old_stack: None, writes, decided, outcomes, condition };
    let is_early = |it: &&Bound<'_, _>| {
        it.shape.destination().is_some_and(|at| it.shape.classes[at] == Class::Predicate) && !it.shape.loads()
    };
    for statement in statements.iter().filter(is_early) {
        run.statement(statement)?;
    }
    let branches = statements.iter().filter(|it| it.shape.branches()).count();
    for it in statements {
        let is_plain_branch = branches == 1
            && matches!(it.shape.action, Action::Jump)
            && !it.is_relocated
            && it.shape.classes.contains(&Class::Label);
        if it.shape.loads() || it.shape.stores() || (it.shape.branches() && !is_plain_branch) {
            run.decide(it)?;
        }
    }
    // The inner loop goes first.
    let mut repeated = None;
    for (start, counter) in LOOPS.into_iter().zip(ends_loops).filter_map(|(registers, ends)| ends.then_some(registers))
    {
        let count = run.old(counter);
        if repeated.is_none() && run.outcome(count.equals_zero().not())? {
            run.write(counter, count.add(&count.number(-1)));
            repeated = Some(run.old(start));
        }
    }
    // A packet is one step, so its stores may use the frame that it makes.
    for statement in statements {
        run.lower_stack(statement)?;
    }
    let mut control = Control::Next;
    for statement in statements.iter().filter(|it| !is_early(it)) {
        if !statement.shape.branches() {
            run.statement(statement)?;
        } else if matches!(control, Control::Next) {
            control = run.statement(statement)?;
        }
    }
    run.commit();
    Ok(repeated.map_or(control, Control::Jump))
}

impl<P: Processor> Run<'_, P> {
    fn old(&mut self, number: u8) -> P::Word {
        self.old_stack.clone().filter(|_| number == SP).unwrap_or_else(|| self.processor.register(number))
    }

    /// Several writes of a predicate give their conjunction.
    fn fresh(&mut self, number: u8) -> P::Word {
        let mut value: Option<P::Word> = None;
        for write in self.writes.iter().filter(|write| write.register == number) {
            value = Some(match value {
                Some(earlier) if is_predicate(number) => earlier.and(&write.value),
                _ if write.condition.is_true() => write.value.clone(),
                earlier => {
                    write.condition.ite(&write.value, &earlier.unwrap_or_else(|| self.processor.register(number)))
                }
            });
        }
        value.unwrap_or_else(|| self.old(number))
    }

    fn write(&mut self, register: u8, value: P::Word) {
        self.writes.push(Write { register, condition: self.condition.clone(), value });
    }

    fn commit(&mut self) {
        for index in 0..self.writes.len() {
            let (Write { register, condition, .. }, later) = (&self.writes[index], &self.writes[index + 1..]);
            let (register, mut rivals) = (*register, later.iter().filter(|it| it.register == *register).peekable());
            if rivals.peek().is_none() {
                let value = self.fresh(register);
                self.processor.set_register(register, value);
            } else if !is_predicate(register) {
                rivals.for_each(|it| {
                    self.processor.fault_if(&condition.and(&it.condition), "a packet writes a register twice")
                });
            }
        }
    }

    fn outcome(&mut self, bit: P::Word) -> Outcome<bool, P> {
        self.outcomes.split_off_first().copied().ok_or(Halt::Undecided(bit))
    }

    fn decide(&mut self, statement: &Bound<'_, P::Word>) -> Outcome<(), P> {
        let Some((_, is_new)) = statement.shape.guard() else { return Ok(()) };
        let predicate = (statement.register(0), is_new);
        if self.decided.iter().all(|(known, _)| *known != predicate) {
            let bit = if is_new { self.fresh(predicate.0) } else { self.old(predicate.0) }.resize(1);
            let outcome = self.outcome(bit)?;
            self.decided.push((predicate, outcome));
        }
        Ok(())
    }

    fn holds(&mut self, statement: &Bound<'_, P::Word>) -> Outcome<P::Word, P> {
        let outcome = statement.shape.guard().and_then(|(sense, is_new)| {
            self.decided
                .iter()
                .find(|(known, _)| *known == (statement.register(0), is_new))
                .map(|(_, bit)| *bit == sense)
        });
        Ok(match (&statement.shape.condition, outcome) {
            (Some(Expr::Apply(name, parts, _)), None) if name == "not" => {
                self.value(statement, &parts[0], 1)?.resize(1).not()
            }
            (Some(condition), None) => self.value(statement, condition, 1)?.resize(1),
            _ => self.pc.truth(outcome.unwrap_or(true)),
        })
    }

    fn lower_stack(&mut self, statement: &Bound<'_, P::Word>) -> Outcome<(), P> {
        let shape = statement.shape;
        let lowered = match &shape.action {
            Action::AllocateFrame => self.frame(statement).1,
            Action::Assign(_, value) if shape.text == "R = add(R,#)" && statement.register(0) == SP => {
                self.value(statement, value, 32)?
            }
            _ => return Ok(()),
        };
        let old = self.old(SP);
        if lowered.sub(&old).sign().is_true() {
            self.old_stack = Some(old);
            self.processor.set_register(SP, lowered);
        }
        Ok(())
    }

    /// The frame pointer and the stack pointer after `allocframe`.
    fn frame(&mut self, statement: &Bound<'_, P::Word>) -> (P::Word, P::Word) {
        let record = self.old(SP).add(&self.pc.number(-8));
        let top = record.sub(&self.operand(statement, 0));
        (record, top)
    }

    fn statement(&mut self, statement: &Bound<'_, P::Word>) -> Outcome<Control<P::Word>, P> {
        self.condition = self.holds(statement)?;
        let last = statement.operands.len().saturating_sub(1);
        match &statement.shape.action {
            _ if self.condition.is_false() => {}
            Action::Nothing => {}
            Action::Assign(destination, value) => self.assign(statement, destination, value)?,
            Action::Jump => {
                let target = self.operand(statement, last);
                return Ok(match statement.operands[last] {
                    _ if !self.condition.is_true() => Control::Branch { condition: self.condition.clone(), target },
                    Operand::Register(LR) => Control::Return(target),
                    _ => Control::Jump(target),
                });
            }
            Action::Call => {
                self.write(LR, self.next.clone());
                return Ok(Control::Call(self.operand(statement, last)));
            }
            &Action::Loop(number) => {
                let (start, count) = (self.operand(statement, 0), self.operand(statement, 1));
                self.write(LOOPS[number].0, start);
                self.write(LOOPS[number].1, count.equals_zero().ite(&count, &count.add(&count.number(-1))));
            }
            Action::AllocateFrame => {
                let ((record, top), saved) = (self.frame(statement), self.pair(FP));
                self.processor.store(&aligned(record.clone(), 8)?, &saved);
                self.write(FP, record);
                self.write(SP, top);
            }
            &Action::ReleaseFrame { returns } => {
                let record = aligned(self.old(FP), 8)?;
                let saved = self.processor.load(&record, 8);
                self.write_pair(FP, &saved);
                self.write(SP, record.add(&record.number(8)));
                return Ok(if returns { Control::Return(saved.extract(32, 32)) } else { Control::Next });
            }
            Action::SystemCall => return Err(Halt::Stop(Stop::SystemCall)),
        }
        Ok(Control::Next)
    }

    fn pair(&mut self, low: u8) -> P::Word {
        self.old(low + 1).concat(&self.old(low))
    }

    fn write_pair(&mut self, low: u8, value: &P::Word) {
        self.write(low, value.resize(32));
        self.write(low + 1, value.extract(32, 32));
    }

    fn operand(&mut self, statement: &Bound<'_, P::Word>, position: usize) -> P::Word {
        match (&statement.operands[position], statement.shape.classes[position]) {
            (&Operand::Register(low), Class::Pair) => self.pair(low),
            (&Operand::Register(number), _) => self.old(number),
            (Operand::Number(distance), Class::Label) => self.pc.add(distance),
            (Operand::Number(value), _) => value.clone(),
        }
    }

    fn assign(&mut self, statement: &Bound<'_, P::Word>, destination: &Expr, value: &Expr) -> Outcome<(), P> {
        let class = statement.shape.destination().map(|position| statement.shape.classes[position]);
        let width = if class == Some(Class::Pair) { 64 } else { 32 };
        let result = self.value(statement, value, width)?;
        match *destination {
            Expr::Memory(access) => {
                let address = self.address(statement, access)?;
                self.processor.store(&address, &result.resize(8 * u32::from(access.len)));
            }
            Expr::Half { operand, is_high } => {
                let (old, half) = (self.operand(statement, operand), result.resize(16));
                let whole = if is_high { half.concat(&old.resize(16)) } else { old.extract(16, 16).concat(&half) };
                self.write(statement.register(operand), whole);
            }
            Expr::Operand(position) => match class {
                Some(Class::Pair) => self.write_pair(statement.register(position), &result.resize(64)),
                Some(Class::Predicate) => self.write(statement.register(position), result.resize_signed(8)),
                _ => self.write(statement.register(position), result.resize(32)),
            },
            _ => unreachable!("nothing else stands on the left"),
        }
        if let (Some(position), Expr::Apply(name, ..)) = (statement.shape.carry(), value) {
            let [a, b, carry] = [2, 1, 0].map(|back| self.operand(statement, position - back));
            self.write(statement.register(position), operation::carry(name, &a, &b, &carry).resize_signed(8));
        }
        Ok(())
    }

    fn value(&mut self, statement: &Bound<'_, P::Word>, expr: &Expr, width: u32) -> Outcome<P::Word, P> {
        let extend = |value: P::Word, signed| if signed { value.resize_signed(32) } else { value.resize(32) };
        Ok(match expr {
            &Expr::Operand(position) => self.operand(statement, position),
            &Expr::New(position) => self.fresh(statement.register(position)),
            &Expr::Half { operand, is_high } => self.operand(statement, operand).extract(16 * u32::from(is_high), 16),
            Expr::Pc => self.pc.clone(),
            &Expr::Memory(access) => {
                let address = self.address(statement, access)?;
                let loaded = self.processor.load(&address, access.len);
                if access.len < 4 { extend(loaded, access.signed) } else { loaded }
            }
            Expr::Apply(name, parts, suffix) => {
                let mut operands = SmallVec::<[_; 4]>::new();
                for part in parts {
                    let value = self.value(statement, part, width)?;
                    let is_register = matches!(*part, Expr::Operand(at) if statement.shape.classes[at] == Class::Word);
                    let narrowing = operation::narrowing(name).filter(|_| is_register);
                    operands.push(narrowing.map_or(value.clone(), |(bits, signed)| extend(value.resize(bits), signed)));
                }
                operation::apply(name, suffix, &operands, width)
            }
        })
    }

    /// Also updates the base.
    fn address(
        &mut self,
        statement: &Bound<'_, P::Word>,
        Access { mode, first, len, .. }: Access,
    ) -> Outcome<P::Word, P> {
        let mut operand = |index: usize| self.operand(statement, first + index);
        let base = operand(0);
        let (address, updated) = match mode {
            Mode::Global if !statement.is_relocated => (self.old(GP).add(&base), None),
            Mode::Global | Mode::Absolute => (base, None),
            Mode::Offset => (base.add(&operand(1)), None),
            Mode::Indexed => (base.add(&operand(1).shl(&operand(2))), None),
            Mode::Scaled => (base.shl(&operand(1)).add(&operand(2)), None),
            Mode::Set => (operand(1), Some(operand(1))),
            Mode::Increment => (base.clone(), Some(base.add(&operand(1)))),
            Mode::Reversed => (bit_reversed(&base), Some(base.add(&operand(1)))),
            Mode::Circular { has_increment, has_start } => {
                let position = 1 + usize::from(has_increment);
                let modifier = operand(position);
                let increment = if has_increment { operand(1) } else { circular_increment(&modifier, len) };
                let start = match has_start {
                    true => operand(position + 1),
                    false => self.old(CS0 + u8::from(statement.register(first + position) == M0 + 1)),
                };
                (base.clone(), Some(circular_step(&base, &increment, &modifier, &start)))
            }
        };
        updated.into_iter().for_each(|value| self.write(statement.register(first), value));
        aligned(address, len)
    }
}

/// Compilers spell a trap as an access that is known to be misaligned. Any other is its processor's to check.
fn aligned<W: Word>(address: W, len: u8) -> Result<W, Halt<W>> {
    let is_misaligned = address.known().is_some_and(|bits| !bits.low_u64().is_multiple_of(len.into()));
    if is_misaligned { Err(Halt::Stop(Stop::Trap)) } else { Ok(address) }
}
