//! What instructions do, on any kind of words. On numbers this is the emulator, and on terms it is what the provers read.

use super::{
    LINK, Row, THREAD,
    condition::Code,
    field::{self, Kind},
};
use lockstep_bits::{Bits, Op as Primitive, Word};
use lockstep_codegen::{Control, Processor, Run, Stop};

/// The number of the first floating-point register, for a [`Processor`].
pub const FLOATS: u8 = 32;

/// The result goes to the first operand. An action on two values takes the last two operands, so that the first of them
/// is the result's unless there are three.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Move,
    /// Moves to a part of a register, and clears the rest.
    Place,
    ClearByte,
    Reverse,
    MoveIf,
    Select,
    /// From the first operand to the second.
    Store,
    StoreReversed,
    StoreIf,
    LoadMany,
    StoreMany,
    CopyBytes,
    Bytes(Bitwise),
    CompareBytes,
    InsertMask,
    /// Moves, and compares with zero.
    Test,
    Negate,
    Positive,
    Negative,
    Add,
    AddLogical,
    AddCarry,
    Sub,
    SubLogical,
    SubBorrow,
    Mul,
    MulChecked,
    MulWide,
    Divide,
    DivideLogical,
    Logic(Bitwise),
    ShiftLeft,
    ShiftRight,
    ShiftSigned,
    Rotate,
    /// Rotates, and then takes a run of bits.
    Insert,
    InsertTested,
    Selected(Bitwise),
    FindOne,
    CountOnes,
    /// As signed numbers, if the first view is signed.
    Compare,
    TestMask,
    Branch,
    CompareBranch,
    CompareTrap,
    Count,
    Call,
    SystemCall,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bitwise {
    And,
    Or,
    Xor,
    AndNot,
    OrNot,
    Nand,
    Nor,
    Same,
}

/// Some bits of a register or a number, counted from the right, or so many bits of memory.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub low: u32,
    pub bits: u32,
    pub is_signed: bool,
    pub is_address: bool,
}

/// What a field holds.
#[derive(Clone)]
pub(super) enum Value<W> {
    Register(u8),
    Number(W),
}

#[derive(Clone)]
enum Operand<W> {
    Register(u8),
    Number(W),
    Memory(W),
}

/// One instruction as it runs.
pub(super) struct Step<'a, P: Processor> {
    processor: &'a mut P,
    row: &'static Row,
    operands: Vec<Operand<P::Word>>,
    /// Of an instruction on a run of bytes.
    length: i64,
}

impl View {
    pub(super) const fn part(low: u32, bits: u32) -> Self {
        Self { low, bits, is_signed: false, is_address: false }
    }

    pub(super) const fn signed(self) -> Self {
        Self { is_signed: true, ..self }
    }

    /// In bytes.
    pub fn size(self) -> u8 {
        self.bits.div_ceil(8) as u8
    }

    fn extend<W: Word>(self, value: &W, width: u32) -> W {
        if self.is_signed { value.resize_signed(width) } else { value.resize(width) }
    }

    /// Puts a value in this part of a register.
    fn insert<W: Word>(self, value: &W, whole: &W) -> W {
        let (end, mut parts) = (self.low + self.bits, Vec::new());
        parts.extend((self.low > 0).then(|| whole.extract(0, self.low)));
        parts.push(value.clone());
        parts.extend((end < 64).then(|| whole.extract(end, 64 - end)));
        W::join(&parts)
    }
}

impl Bitwise {
    fn apply<W: Word>(self, a: &W, b: &W) -> W {
        match self {
            Self::And => a.and(b),
            Self::Or => a.or(b),
            Self::Xor => a.xor(b),
            Self::AndNot => a.and(&b.not()),
            Self::OrNot => a.or(&b.not()),
            Self::Nand => a.and(b).not(),
            Self::Nor => a.or(b).not(),
            Self::Same => a.xor(b).not(),
        }
    }
}

impl Action {
    pub(super) fn keeps_code(self) -> bool {
        use Action::*;
        let moves = matches!(self, Move | Place | ClearByte | Reverse | MoveIf | Select | Store | StoreReversed);
        moves || matches!(self, Mul | ShiftLeft | ShiftRight | Rotate | Insert | Branch | CompareBranch)
    }
}

impl<'a, W: Word, P: Processor<Word = W>> Step<'a, P> {
    /// Computes each address, before anything is changed.
    pub fn new(processor: &'a mut P, row: &'static Row, pc: &W, mut values: &[Value<W>]) -> Self {
        let (mut operands, mut length) = (Vec::new(), 0);
        for (fields, view) in field::operands(row.format).zip(row.views) {
            let own = values.split_off(..fields.len()).expect("a value for each field");
            operands.push(match (fields[0].kind, &own[0]) {
                (Kind::Base, _) => {
                    let mut address = pc.number(0);
                    for (field, value) in fields.iter().zip(own) {
                        match value {
                            Value::Number(count) if field.kind == Kind::Length => {
                                length = count.known().expect("no rule has a length").low_u64() as i64
                            }
                            Value::Number(displacement) => address = address.add(displacement),
                            Value::Register(0) => {}
                            &Value::Register(number) => address = address.add(&processor.register(number)),
                        }
                    }
                    Operand::Memory(address)
                }
                (Kind::Relative, Value::Number(distance)) => {
                    let address = pc.add(distance);
                    if !view.is_address {
                        let aligned = address.and(&pc.number(-i64::from(view.size())));
                        processor.fault_if(&aligned.differs(&address), "a relative access is misaligned");
                    }
                    Operand::Memory(address)
                }
                (Kind::Access, &Value::Register(half)) => {
                    Operand::Number(processor.register(THREAD).extract(32 - 32 * u32::from(half), 32))
                }
                (Kind::Float, &Value::Register(number)) => Operand::Register(FLOATS + number),
                (_, &Value::Register(number)) => Operand::Register(number),
                (_, Value::Number(number)) => Operand::Number(number.clone()),
            });
        }
        Self { processor, row, operands, length }
    }

    pub fn address(&self, position: usize) -> Option<W> {
        if let Operand::Memory(address) = &self.operands[position] { Some(address.clone()) } else { None }
    }

    fn read(&mut self, position: usize) -> W {
        let view = self.row.views[position];
        match &self.operands[position] {
            &Operand::Register(number) => self.processor.register(number).extract(view.low, view.bits),
            Operand::Memory(address) if !view.is_address => self.processor.load(address, view.size()).resize(view.bits),
            Operand::Number(value) | Operand::Memory(value) => value.resize(view.bits),
        }
    }

    /// As wide as the first operand.
    fn source(&mut self, position: usize) -> W {
        self.row.views[position].extend(&self.read(position), self.row.views[0].bits)
    }

    fn sources(&mut self) -> (W, W) {
        let last = self.operands.len() - 1;
        (self.source(last - 1), self.source(last))
    }

    fn write(&mut self, position: usize, value: &W) {
        match &self.operands[position] {
            &Operand::Register(number) => self.write_part(number, value),
            Operand::Memory(address) => self.processor.store(address, value),
            Operand::Number(_) => unreachable!("no row writes a number"),
        }
    }

    fn write_part(&mut self, number: u8, value: &W) {
        let view = self.row.views[0];
        let whole = if view.bits == 64 { value.clone() } else { view.insert(value, &self.processor.register(number)) };
        self.processor.set_register(number, whole);
    }

    fn register(&self, position: usize) -> u8 {
        let Operand::Register(number) = self.operands[position] else { unreachable!("the format has a register here") };
        number
    }

    fn write_pair(&mut self, even: &W, odd: &W) {
        self.write_part(self.register(0), even);
        self.write_part(self.register(0) + 1, odd);
    }

    fn odd_register(&mut self) -> W {
        self.processor.register(self.register(0) + 1).resize(self.row.views[0].bits)
    }

    /// Whether the mask at this position accepts the condition code.
    fn accepts(&mut self, position: usize) -> W {
        let mask = self.read(position);
        match mask.known().map(Bits::low_u64) {
            Some(all @ (0 | 15)) => mask.truth(all != 0),
            _ => Code::read(self.processor).is_in(&mask),
        }
    }

    /// Whether a conditional branch, store or trap happens.
    pub fn condition(&mut self) -> W {
        match self.row.action {
            Action::CompareBranch | Action::CompareTrap => {
                let (a, b) = (self.source(0), self.source(1));
                Code::of_comparison(&a, &b, self.row.views[0].is_signed).is_in(&self.read(2))
            }
            Action::Branch => self.accepts(0),
            _ => self.accepts(self.operands.len() - 1),
        }
    }

    /// A branch, a store or a trap that has a condition is taken to meet it. `next` is the address of the next instruction.
    pub fn run(mut self, next: &W) -> Result<Control<W>, Stop> {
        match self.row.action {
            Action::SystemCall => return Err(Stop::SystemCall),
            Action::CompareTrap => return Err(Stop::Trap),
            Action::Nothing => {}
            Action::Branch | Action::CompareBranch => return Ok(Control::Jump(self.read(self.operands.len() - 1))),
            Action::Count => {
                let rest = self.read(0);
                let rest = rest.sub(&rest.number(1));
                self.write(0, &rest);
                return Ok(Control::Branch { condition: rest.equals_zero().not(), target: self.read(1) });
            }
            Action::Call => {
                let (target, is_linked) = (self.read(1), self.register(0) == LINK);
                self.write(0, next);
                return Ok(if is_linked { Control::Call(target) } else { Control::Jump(target) });
            }
            Action::Store | Action::StoreIf => {
                let value = self.read(0);
                self.write(1, &value);
            }
            Action::StoreReversed => {
                let value = reversed(&self.read(0));
                self.write(1, &value);
            }
            Action::Place => {
                let whole = self.row.views[0].insert(&self.source(1), &next.number(0));
                self.processor.set_register(self.register(0), whole);
            }
            Action::LoadMany | Action::StoreMany => self.transfer(),
            Action::CopyBytes | Action::Bytes(_) | Action::CompareBytes => self.on_bytes(),
            Action::MulWide | Action::Divide | Action::DivideLogical | Action::FindOne => self.on_pair(),
            Action::Compare => {
                let (a, b) = self.sources();
                Code::of_comparison(&a, &b, self.row.views[0].is_signed).write(self.processor);
            }
            Action::TestMask => {
                let (value, mask) = self.sources();
                let (ones, zeros) = (value.and(&mask), value.not().and(&mask));
                let (zero, is_full) = (ones.equals_zero(), ones.equals(&mask));
                // Of a register, mixed bits give 2 if the leftmost is a one.
                let starts_low = if self.address(0).is_some() { is_full.not() } else { ones.ult(&zeros) };
                Code { one: starts_low.and(&zero.not()), three: is_full.and(&zero.not()), zero }.write(self.processor);
            }
            _ => {
                let (result, code) = self.compute();
                self.write(0, &result);
                code.into_iter().for_each(|code| code.write(self.processor));
            }
        }
        Ok(Control::Next)
    }

    fn compute(&mut self) -> (W, Option<Code<W>>) {
        use Action::*;
        let (action, width) = (self.row.action, self.row.views[0].bits);
        let signed = |result: W, overflows: W| (result.clone(), Some(Code::of_signed(&result, &overflows)));
        let tested = |result: W| signed(result.clone(), result.truth(false));
        let logical = |result: W, carry: W| (result.clone(), Some(Code::of_logical(&result, &carry)));
        match action {
            Move | ClearByte | Reverse | Test | Negate | Positive | Negative | CountOnes => {
                let a = self.source(1);
                let (is_least, is_negative) = (a.equals(&a.constant(Bits::signed_min(width))), a.slt(&a.number(0)));
                match action {
                    Move => (a, None),
                    ClearByte => (a.and(&a.number(-256)), None),
                    Reverse => (reversed(&a), None),
                    Test => tested(a),
                    Negate => signed(a.neg(), is_least),
                    Positive => signed(is_negative.ite(&a.neg(), &a), is_least),
                    Negative => tested(is_negative.ite(&a, &a.neg())),
                    _ => {
                        let count = |part: W| W::apply(Primitive::CountOnes, &[&part]);
                        let each = W::join(&bytes(&a).map(count).collect::<Vec<_>>());
                        let is_whole =
                            if self.operands.len() > 2 { self.read(2).extract(3, 1) } else { a.truth(false) };
                        (is_whole.ite(&count(a.clone()), &each), Some(Code::of_bits(&a)))
                    }
                }
            }
            MoveIf => {
                let condition = self.condition();
                let new = match self.address(1) {
                    Some(address) => self.processor.load_if(&condition, &address, self.row.views[1].size()),
                    None => self.source(1),
                };
                (condition.ite(&new, &self.read(0)), None)
            }
            Select => (self.condition().ite(&self.source(1), &self.source(2)), None),
            InsertMask => {
                // The program mask is the platform's to choose.
                let mask = self.processor.arbitrary(4);
                (Code::read(self.processor).number().resize(4).concat(&mask), None)
            }
            ShiftLeft | ShiftRight | ShiftSigned | Rotate => {
                let (a, amount) = self.sources();
                let amount = amount.and(&amount.number(63));
                match action {
                    ShiftLeft => (a.shl(&amount), None),
                    ShiftRight => (a.lshr(&amount), None),
                    ShiftSigned => tested(a.ashr(&amount)),
                    _ => (rotated(&a, &amount), None),
                }
            }
            Insert | InsertTested | Selected(_) => {
                let (old, view) = (self.read(0), self.row.views[0]);
                let [value, start, end, amount] = [1, 2, 3, 4].map(|position| self.read(position));
                let new = rotated(&value, &amount).extract(view.low, width);
                let mask = run_of_ones(&start.resize(width), &end.resize(width));
                let merged = |new: &W, old: &W| new.and(&mask).or(&old.and(&mask.not()));
                // The leftmost bit of the start asks only for the code, and that of the end clears the other bits.
                if let Selected(bitwise) = action {
                    let new = bitwise.apply(&old, &new);
                    return (start.extract(7, 1).ite(&old, &merged(&new, &old)), Some(Code::of_bits(&new.and(&mask))));
                }
                let result = merged(&new, &end.extract(7, 1).ite(&old.number(0), &old));
                if action == Insert { (result, None) } else { tested(result) }
            }
            _ => {
                let (a, b) = self.sources();
                match action {
                    Add => signed(a.add(&b), a.add_overflows(&b, true)),
                    Sub => signed(a.sub(&b), a.sub_overflows(&b, true)),
                    AddLogical => logical(a.add(&b), a.add_overflows(&b, false)),
                    SubLogical => {
                        let (is_equal, one) = (a.equals(&b), a.ult(&b));
                        (a.sub(&b), Some(Code { zero: a.truth(false), three: one.or(&is_equal).not(), one }))
                    }
                    AddCarry | SubBorrow => {
                        let (b, carry) =
                            (if action == AddCarry { b } else { b.not() }, Code::read(self.processor).carry());
                        let tips = carry.and(&a.equals(&b.not()));
                        logical(a.add(&b).add(&carry.resize(width)), a.add_overflows(&b, false).or(&tips))
                    }
                    Mul => (a.mul(&b), None),
                    MulChecked => signed(a.mul(&b), a.smul_overflows(&b)),
                    Logic(bitwise) => logical(bitwise.apply(&a, &b), a.truth(false)),
                    _ => unreachable!("{action:?} has no one result"),
                }
            }
        }
    }

    fn on_pair(&mut self) {
        let (view, b) = (self.row.views[0], self.source(self.operands.len() - 1));
        let (width, wide) = (view.bits, |value: &W| view.extend(value, 2 * view.bits));
        if self.row.action == Action::FindOne {
            let count = W::apply(Primitive::LeadingZeros, &[&b]);
            self.write_pair(&count, &b.and(&b.constant(Bits::signed_min(width)).lshr(&count).not()));
            return Code { zero: b.equals_zero(), one: b.truth(false), three: b.truth(false) }.write(self.processor);
        }
        let a = if self.operands.len() == 3 { self.source(1) } else { self.odd_register() };
        let (even, odd) = match self.row.action {
            Action::MulWide => (wide(&a).mul(&wide(&b)).extract(width, width), a.mul(&b)),
            Action::Divide => {
                let overflows = a.equals(&a.constant(Bits::signed_min(width))).and(&b.equals(&b.number(-1)));
                self.processor.fault_if(&b.equals_zero().or(&overflows), "a division overflows");
                signed_division(&a, &b)
            }
            _ => {
                let high = self.read(0);
                self.processor.fault_if(&b.ule(&high), "a division overflows");
                // As narrow as the operands are seen to be, like the division that the code was made from.
                let are_words = [&a, &b].iter().all(|operand| operand.resize(32).resize(width) == **operand);
                let (a, b) = match high.is_false() {
                    true if are_words => (a.resize(32), b.resize(32)),
                    true => (a, b),
                    false => (high.concat(&a), wide(&b)),
                };
                (a.urem(&b).resize(width), a.udiv(&b).resize(width))
            }
        };
        self.write_pair(&even, &odd);
    }

    /// The registers from the first operand to the second, going on from 15 to 0.
    fn transfer(&mut self) {
        let (first, start) = (self.register(0), self.address(2).expect("an address"));
        let steps = 0..=self.register(1).wrapping_sub(first) % 16;
        let places = steps.map(|step| ((first + step) % 16, start.add(&start.number(8 * i64::from(step)))));
        if self.row.action == Action::StoreMany {
            for (number, address) in places {
                let value = self.processor.register(number);
                self.processor.store(&address, &value);
            }
        } else {
            // The stack pointer may be among them, and what lies below it is lost.
            let loaded: Vec<_> = places.map(|(number, address)| (number, self.processor.load(&address, 8))).collect();
            loaded.into_iter().for_each(|(number, value)| self.processor.set_register(number, value));
        }
    }

    /// One byte at a time from the left, which shows where the two runs overlap.
    fn on_bytes(&mut self) {
        let [first, second] = [0, 1].map(|position| self.address(position).expect("an address"));
        let (action, clears) = (self.row.action, self.row.action == Action::Bytes(Bitwise::Xor) && first == second);
        // A long copy is proved sooner in one piece, unless it is seen to repeat its own bytes.
        let may_repeat = first.sub(&second).known().is_some_and(|distance| distance.low_u64() < self.length as u64);
        if action == Action::CopyBytes && self.length > 8 && !may_repeat {
            return self.processor.repeat(&first, Run::Copy { from: second, unit: 1 }, &first.number(self.length));
        }
        let (mut results, mut others) = (Vec::new(), Vec::new());
        for offset in 0..self.length {
            let [to, from] = [&first, &second].map(|start| start.add(&start.number(offset)));
            let mut byte = if clears { to.constant(Bits::zero(8)) } else { self.processor.load(&from, 1) };
            match action {
                Action::Bytes(bitwise) if !clears => byte = bitwise.apply(&self.processor.load(&to, 1), &byte),
                Action::CompareBytes => others.insert(0, self.processor.load(&to, 1)),
                _ => {}
            }
            if action != Action::CompareBytes {
                self.processor.store(&to, &byte);
            }
            results.insert(0, byte);
        }
        match action {
            Action::CompareBytes => Code::of_comparison(&W::join(&others), &W::join(&results), false),
            Action::Bytes(_) => Code::of_bits(&results[0].number(0).or_any(results)),
            _ => return,
        }
        .write(self.processor);
    }
}

/// The remainder and the quotient. Those of two words are computed on words, as the source of the code has them.
fn signed_division<W: Word>(a: &W, b: &W) -> (W, W) {
    let [low_a, low_b] = [a, b].map(|operand| operand.resize(32));
    if low_a.resize_signed(64) != *a || low_b.resize_signed(64) != *b {
        return (a.srem(b), a.sdiv(b));
    }
    // Of the quotients of words, only that of the least by -1 is no word.
    let quotient = low_a.sdiv(&low_b);
    let is_negative = quotient.sign().and(&low_a.sign().xor(&low_b.sign()));
    (low_a.srem(&low_b).resize_signed(64), is_negative.resize_signed(32).concat(&quotient))
}

/// The least significant first.
fn bytes<W: Word>(value: &W) -> impl DoubleEndedIterator<Item = W> {
    (0..value.width() / 8).map(|byte| value.extract(8 * byte, 8))
}

fn reversed<W: Word>(value: &W) -> W {
    W::join(&bytes(value).rev().collect::<Vec<_>>())
}

/// To the left.
fn rotated<W: Word>(value: &W, amount: &W) -> W {
    let reduced = |amount: &W| amount.and(&amount.number(i64::from(value.width()) - 1));
    value.shl(&reduced(amount)).or(&value.lshr(&reduced(&amount.neg())))
}

/// From one bit to another, counted from the left and modulo the width. It may go round the end.
fn run_of_ones<W: Word>(start: &W, end: &W) -> W {
    let (ones, last) = (start.number(-1), start.number(i64::from(start.width()) - 1));
    let (start, end) = (start.and(&last), end.and(&last));
    let (from, to) = (ones.lshr(&start), ones.shl(&last.sub(&end)));
    end.ult(&start).ite(&from.or(&to), &from.and(&to))
}
