//! What the instructions compute, on any kind of words.

use super::{
    field::{Role, is_repeated},
    row::Row,
};
use lockstep_bits::{Op as Primitive, Word};
use lockstep_codegen::Conditions;

/// By their numbers. Each even one has its opposite after it.
pub const CONDITIONS: [&str; 14] = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Data(Alu),
    /// By the low byte of a register.
    ShiftBy,
    /// It adds `A`, if there is one.
    Multiply,
    MultiplySubtract,
    Long {
        signed: bool,
        accumulates: bool,
    },
    Divide {
        signed: bool,
    },
    LowerHalf,
    UpperHalf,
    Extract {
        signed: bool,
    },
    Insert,
    Clear,
    Saturate {
        signed: bool,
    },
    Extend {
        width: u32,
        signed: bool,
    },
    ReverseBytes,
    ReverseHalves,
    ReverseSigned,
    ReverseBits,
    LeadingZeros,
    Address,
    Load {
        len: u8,
        signed: bool,
    },
    Store {
        len: u8,
    },
    Pair {
        loads: bool,
    },
    Multiple {
        loads: bool,
        is_down: bool,
    },
    Branch(Option<u8>),
    BranchOnZero {
        is_zero: bool,
    },
    Call,
    Exchange {
        links: bool,
    },
    Table {
        len: u8,
    },
    If,
    Nothing,
    SystemCall,
    Trap,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alu {
    And,
    Bic,
    Orr,
    Orn,
    Eor,
    Mov,
    Mvn,
    Add,
    Adc,
    Sub,
    Sbc,
    Rsb,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
    Ror,
    /// Through the carry, by one bit.
    Rrx,
}

/// Gives an operand's value.
pub(super) type Read<'a, W> = &'a mut dyn FnMut(Role) -> W;

pub(super) struct Outcome<W> {
    /// For `D`, and for `A` too if it has 64 bits.
    pub value: W,
    /// N, Z, C and V, as far as they change.
    pub flags: [Option<W>; 4],
}

impl Op {
    /// Whether it only writes registers and flags.
    pub fn calculates(self) -> bool {
        use Op::*;
        let accesses = matches!(self, Load { .. } | Store { .. } | Pair { .. } | Multiple { .. });
        let jumps = matches!(self, Branch(_) | BranchOnZero { .. } | Call | Exchange { .. } | Table { .. });
        !accesses && !jumps && !matches!(self, If | Nothing | SystemCall | Trap)
    }
}

impl Shift {
    pub const ALL: [Self; 5] = [Self::Lsl, Self::Lsr, Self::Asr, Self::Ror, Self::Rrx];

    pub fn name(self) -> &'static str {
        ["lsl", "lsr", "asr", "ror", "rrx"][self as usize]
    }

    fn apply<W: Word>(self, value: &W, amount: &W, read: Read<'_, W>) -> W {
        let within = |amount: W| amount.and(&value.number(31));
        match self {
            Self::Lsl => value.shl(amount),
            Self::Lsr => value.lshr(amount),
            Self::Asr => value.ashr(amount),
            Self::Ror => value.lshr(&within(amount.clone())).or(&value.shl(&within(amount.neg()))),
            Self::Rrx => read(Role::Carry).concat(&value.extract(1, 31)),
        }
    }

    /// The last bit that goes out.
    fn carry<W: Word>(self, value: &W, amount: &W, read: Read<'_, W>) -> W {
        let almost = amount.sub(&value.number(1));
        let last = match self {
            Self::Lsl => value.shl(&almost).sign(),
            Self::Rrx => value.resize(1),
            _ => self.apply(value, &almost, read).resize(1),
        };
        if amount.equals_zero().is_false() { last } else { amount.equals_zero().ite(&read(Role::Carry), &last) }
    }
}

/// Whether the flags N, Z, C and V pass a test. `flag` gives each by its place in that order.
pub(super) fn passes<W: Word>(condition: u8, flag: &mut dyn FnMut(usize) -> W) -> W {
    let mut all = || Conditions { negative: flag(0), zero: flag(1), carry: flag(2).not(), overflow: flag(3) };
    let odd = match condition / 2 {
        0 => flag(1).not(),
        1 => flag(2).not(),
        2 => flag(0).not(),
        3 => flag(3).not(),
        4 => all().below_or_equal(),
        5 => all().less(),
        _ => all().less_or_equal(),
    };
    if condition % 2 == 1 { odd } else { odd.not() }
}

fn reversed<W: Word>(value: &W, step: u32) -> W {
    W::join(&Vec::from_iter((0..value.width() / step).rev().map(|index| value.extract(index * step, step))))
}

fn extended<W: Word>(value: &W, width: u32, signed: bool) -> W {
    if signed { value.resize_signed(width) } else { value.resize(width) }
}

impl Row {
    /// A form with two operands has the result's register for the one that it lacks.
    fn source(&self, role: Role) -> Role {
        if self.has(role) { role } else { Role::D }
    }

    fn amount<W: Word>(&self, value: &W, read: Read<'_, W>) -> W {
        if self.shift == Some(Shift::Rrx) { value.number(1) } else { read(Role::I) }
    }

    /// The immediate, or the register after its shift.
    pub(super) fn second<W: Word>(&self, read: Read<'_, W>) -> W {
        let Some(shift) = self.shift else {
            return read(if self.has(Role::I) { Role::I } else { self.source(Role::M) });
        };
        let value = read(Role::M);
        shift.apply(&value, &self.amount(&value, read), read)
    }

    /// What a logical operation makes of the carry.
    fn carry_of_second<W: Word>(&self, read: Read<'_, W>) -> Option<W> {
        if let Some(shift) = self.shift {
            let value = read(Role::M);
            return Some(shift.carry(&value, &self.amount(&value, read), read));
        }
        let value = self.has(Role::I).then(|| read(Role::I)).filter(|value| !is_repeated(value).is_true())?;
        Some(is_repeated(&value).ite(&read(Role::Carry), &value.sign()))
    }

    /// For an instruction that only writes registers.
    pub(super) fn calculate<W: Word>(&self, sets_flags: bool, read: Read<'_, W>) -> Outcome<W> {
        let (value, carry) = match self.op {
            Op::Data(alu @ (Alu::Add | Alu::Adc | Alu::Sub | Alu::Sbc | Alu::Rsb)) => {
                return self.arithmetic(alu, sets_flags, read);
            }
            Op::Data(alu) => (self.logic(alu, read), sets_flags.then(|| self.carry_of_second(read)).flatten()),
            Op::ShiftBy => {
                let (shift, value) = (self.shift.expect("it is named for one"), read(self.source(Role::N)));
                let amount = read(Role::M).and(&value.number(0xff));
                (shift.apply(&value, &amount, read), sets_flags.then(|| shift.carry(&value, &amount, read)))
            }
            _ => (self.other(read), None),
        };
        let flags = sets_flags.then(|| Conditions::of_result(&value));
        let (negative, zero) = flags.map(|it| (it.negative, it.zero)).unzip();
        Outcome { value, flags: [negative, zero, carry, None] }
    }

    fn arithmetic<W: Word>(&self, alu: Alu, sets_flags: bool, read: Read<'_, W>) -> Outcome<W> {
        let (first, second) = (read(self.source(Role::N)), self.second(read));
        let (a, b) = if alu == Alu::Rsb { (second, first) } else { (first, second) };
        let extra = match alu {
            Alu::Adc => read(Role::Carry),
            Alu::Sbc => read(Role::Carry).not(),
            _ => a.truth(false),
        };
        let adds = matches!(alu, Alu::Add | Alu::Adc);
        if !sets_flags {
            let step = if adds { W::add } else { W::sub };
            return Outcome { value: step(&step(&a, &b), &extra.resize(32)), flags: [const { None }; 4] };
        }
        let (value, it) = if adds { Conditions::of_sum } else { Conditions::of_difference }(&a, &b, &extra);
        let carry = if adds { it.carry } else { it.carry.not() };
        Outcome { value, flags: [it.negative, it.zero, carry, it.overflow].map(Some) }
    }

    fn logic<W: Word>(&self, alu: Alu, read: Read<'_, W>) -> W {
        let second = self.second(read);
        let second = if matches!(alu, Alu::Bic | Alu::Orn | Alu::Mvn) { second.not() } else { second };
        match alu {
            Alu::And | Alu::Bic => read(self.source(Role::N)).and(&second),
            Alu::Orr | Alu::Orn => read(self.source(Role::N)).or(&second),
            Alu::Eor => read(self.source(Role::N)).xor(&second),
            _ => second,
        }
    }

    fn other<W: Word>(&self, read: Read<'_, W>) -> W {
        let ones = |count: W| count.number(1).shl(&count).sub(&count.number(1));
        match self.op {
            Op::Multiply | Op::MultiplySubtract => {
                let product = read(Role::N).mul(&self.second(read));
                match self.has(Role::A).then(|| read(Role::A)) {
                    Some(other) if self.op == Op::Multiply => other.add(&product),
                    Some(other) => other.sub(&product),
                    None => product,
                }
            }
            Op::Long { signed, accumulates } => {
                let product = extended(&read(Role::N), 64, signed).mul(&extended(&read(Role::M), 64, signed));
                if accumulates { read(Role::A).concat(&read(Role::D)).add(&product) } else { product }
            }
            Op::Divide { signed } => {
                let (a, b) = (read(Role::N), read(Role::M));
                b.equals_zero().ite(&b.number(0), &if signed { a.sdiv(&b) } else { a.udiv(&b) })
            }
            Op::LowerHalf => read(Role::I),
            Op::UpperHalf => read(Role::I).resize(16).concat(&read(Role::D).resize(16)),
            Op::Extract { signed: false } => read(Role::N).lshr(&read(Role::I)).and(&ones(read(Role::J))),
            Op::Extract { signed: true } => {
                let unused = read(Role::J).number(32).sub(&read(Role::J));
                read(Role::N).shl(&unused.sub(&read(Role::I))).ashr(&unused)
            }
            Op::Insert | Op::Clear => {
                let mask = ones(read(Role::J)).shl(&read(Role::I));
                let rest = read(Role::D).and(&mask.not());
                if self.op == Op::Clear { rest } else { rest.or(&read(Role::N).shl(&read(Role::I)).and(&mask)) }
            }
            Op::Saturate { signed } => {
                let value = self.second(read);
                let most = ones(read(Role::J).sub(&value.number(signed.into())));
                let least = if signed { most.not() } else { value.number(0) };
                most.slt(&value).ite(&most, &value.slt(&least).ite(&least, &value))
            }
            Op::Extend { width, signed } => extended(&self.second(read).resize(width), 32, signed),
            Op::ReverseBytes => reversed(&read(Role::M), 8),
            Op::ReverseHalves => reversed(&reversed(&read(Role::M), 8), 16),
            Op::ReverseSigned => reversed(&read(Role::M).resize(16), 8).resize_signed(32),
            Op::ReverseBits => reversed(&read(Role::M), 1),
            Op::LeadingZeros => W::apply(Primitive::LeadingZeros, &[&read(Role::M)]),
            _ => unreachable!("`{}` does more than write registers", self.name),
        }
    }
}
