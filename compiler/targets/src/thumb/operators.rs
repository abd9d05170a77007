//! The instructions as rules see them: the long rows, and a few operators that stand for short sequences.

use super::{
    field::{Kind, Role},
    meaning::{Alu, CONDITIONS, Op, Shift, passes},
    row::{Flags, Indexing, Row},
};
use lockstep_bits::Word;
use lockstep_codegen::Effect;
use lockstep_rules::{Gives, MachineOp, Takes};
use std::sync::LazyLock;

/// Their numbers follow the table's, and those of the conditions follow theirs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sequence {
    /// A symbol plus an offset, and that in a register.
    Symbol,
    Address,
    Branch,
    /// One if the condition holds, and zero if not.
    Set,
    /// The second operand if the condition holds, and the first if not.
    Select,
    SelectImmediate,
    /// The upper half of a product.
    SignedHigh,
    UnsignedHigh,
}

const FIRST_SEQUENCE: u16 = 0x300;
const FIRST_CONDITION: u16 = 0x320;
const SEQUENCES: [(Sequence, &str, Gives, &[Takes]); 8] = [
    (Sequence::Symbol, "sym", Gives::Relocation, &[Takes::Immediate; 2]),
    (Sequence::Address, "mov32", Gives::Register, &[Takes::Immediate]),
    (Sequence::Branch, "b", Gives::Branch, &[Takes::Condition]),
    (Sequence::Set, "set", Gives::Register, &[Takes::Condition]),
    (Sequence::Select, "movif", Gives::Register, &[Takes::Register, Takes::Register, Takes::Condition]),
    (Sequence::SelectImmediate, "movif.i", Gives::Register, &[Takes::Register, Takes::Immediate, Takes::Condition]),
    (Sequence::SignedHigh, "smull.high", Gives::Register, &[Takes::Register; 2]),
    (Sequence::UnsignedHigh, "umull.high", Gives::Register, &[Takes::Register; 2]),
];
/// A word of flags has N, Z, C and V from bit 0 up, and then whether C and V are those of its instruction.
const IS_COMPLETE: u32 = 4;

impl Sequence {
    pub fn at(row: u16) -> Option<Self> {
        SEQUENCES.get(usize::from(row.checked_sub(FIRST_SEQUENCE)?)).map(|it| it.0)
    }
}

pub(super) fn condition_at(row: u16) -> Option<u8> {
    row.checked_sub(FIRST_CONDITION).map(|number| number as u8)
}

pub(super) fn table_row(row: u16) -> Option<&'static Row> {
    (row < FIRST_SEQUENCE).then(|| Row::at(row))
}

impl Row {
    /// It keeps some bits of its result's register.
    pub(super) fn reads_result(&self) -> bool {
        matches!(self.op, Op::UpperHalf | Op::Insert | Op::Clear)
    }

    fn reads_carry(&self) -> bool {
        matches!(self.op, Op::Data(Alu::Adc | Alu::Sbc))
    }

    /// The operands that a rule writes.
    fn sources(&self) -> impl Iterator<Item = Role> {
        let is_read = |role: &Role| *role != Role::D || self.reads_result() || matches!(self.op, Op::Store { .. });
        self.fields.iter().map(|field| field.role).filter(is_read).chain(self.reads_carry().then_some(Role::Carry))
    }

    fn is_for_rules(&self) -> bool {
        let is_plain = (self.op.calculates() && !matches!(self.op, Op::Long { .. }))
            || matches!(self.op, Op::Load { .. } | Op::Store { .. });
        is_plain
            && self.size == 4
            && self.flags != Flags::Set
            && self.indexing == Indexing::Offset
            && self.shift != Some(Shift::Rrx)
            && !self.is_literal()
    }

    /// With its shift, or with `i` or `n` if it has a form without its immediate or with a positive one.
    fn rule_name(&self) -> String {
        let immediate = self.position(Role::I).map(|position| self.fields[position].kind);
        match (self.shift.filter(|shift| shift.name() != self.name), immediate, self.op) {
            (Some(shift), ..) => format!("{}.{}", self.name, shift.name()),
            (_, Some(Kind::Negative(_)), _) => format!("{}.n", self.name),
            (_, Some(_), Op::Data(_) | Op::Load { .. } | Op::Store { .. }) if !self.name.ends_with('w') => {
                format!("{}.i", self.name)
            }
            _ => self.name.clone(),
        }
    }
}

static RULE_NAMES: LazyLock<Vec<(u16, String)>> = LazyLock::new(|| {
    Row::all().filter(|(_, row)| row.is_for_rules()).map(|(number, row)| (number, row.rule_name())).collect()
});

pub(super) fn all() -> Vec<MachineOp> {
    let describe = |(number, name): &'static (u16, String)| {
        let row = Row::at(*number);
        let takes = |role| match role {
            Role::Carry => Takes::Flags,
            Role::I | Role::J => Takes::Immediate,
            _ => Takes::Register,
        };
        let op = |gives| MachineOp::new(name, *number, gives, &Vec::from_iter(row.sources().map(takes)));
        match row.op {
            Op::Load { .. } => op(Gives::Register).loading(),
            Op::Store { .. } => op(Gives::Nothing),
            _ => op(if row.flags == Flags::Implied { Gives::Flags } else { Gives::Register }),
        }
    };
    let sequences =
        (FIRST_SEQUENCE..).zip(SEQUENCES).map(|(row, (_, name, gives, takes))| MachineOp::new(name, row, gives, takes));
    let conditions = (FIRST_CONDITION..)
        .zip(CONDITIONS)
        .map(|(row, name)| MachineOp::new(name, row, Gives::Condition, &[Takes::Flags]));
    RULE_NAMES.iter().map(describe).chain(sequences).chain(conditions).collect()
}

fn long_row(name: &str, shape: &str) -> &'static Row {
    Row::named(name).map(|(_, row)| row).find(|row| row.size == 4 && row.shape == shape).expect("it is in the table")
}

pub(super) fn meaning<W: Word>(op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
    let (first, last, truth) = (&operands[0], &operands[operands.len() - 1], operands[0].truth(true));
    if let Some(row) = table_row(op.row) {
        return of_row(row, operands);
    }
    let Some(sequence) = Sequence::at(op.row) else {
        let (condition, mut is_valid) = (condition_at(op.row).expect("nothing else is left"), truth);
        let holds = passes(condition, &mut |flag| {
            is_valid = is_valid.and(&first.truth(flag < 2).or(&first.extract(IS_COMPLETE, 1)));
            first.extract(flag as u32, 1)
        });
        return (Effect::Write(holds.resize(32)), is_valid);
    };
    let high = |name| {
        let product = long_row(name, "R, R, R, R")
            .calculate(false, &mut |role| if role == Role::N { first } else { last }.clone());
        product.value.extract(32, 32)
    };
    let (value, is_valid) = match sequence {
        Sequence::Symbol => (first.add(last), last.resize(16).resize_signed(32).equals(last)),
        Sequence::Address | Sequence::Set => (first.clone(), truth),
        Sequence::Branch => return (Effect::Branch { condition: first.resize(1), target: first.number(0) }, truth),
        Sequence::Select => (last.resize(1).ite(&operands[1], first), truth),
        Sequence::SelectImmediate => {
            (last.resize(1).ite(&operands[1], first), long_row("mov", "R, #").fields[1].holds(&operands[1]))
        }
        Sequence::SignedHigh => (high("smull"), truth),
        Sequence::UnsignedHigh => (high("umull"), truth),
    };
    (Effect::Write(value), is_valid)
}

fn of_row<W: Word>(row: &Row, operands: &[W]) -> (Effect<W>, W) {
    let operand = |role| row.sources().position(|it| it == role).map(|position| &operands[position]);
    // Only a test asks for a carry that it is not given, and what that makes of the carry is not used.
    let mut read = |role| match (role, operand(role)) {
        (Role::Carry, flags) => flags.unwrap_or(&operands[0]).extract(2, 1),
        (_, value) => value.expect("it is a source").clone(),
    };
    let immediates = row.fields.iter().filter(|field| !field.is_register());
    let mut is_valid = operands[0].truth(true).and_all(immediates.map(|field| field.holds(&read(field.role))));
    is_valid = is_valid.and_all(operand(Role::Carry).map(|flags| flags.extract(IS_COMPLETE, 1)));
    if matches!(row.op, Op::Extract { .. } | Op::Insert | Op::Clear) {
        is_valid = is_valid.and(&Row::is_whole_field(&read(Role::I), &read(Role::J)));
    }
    let effect = match row.op {
        Op::Load { len, signed } => Effect::Load { address: read(Role::N).add(&row.second(&mut read)), len, signed },
        Op::Store { len } => {
            let value = read(Role::D).resize(8 * u32::from(len));
            Effect::Store { address: read(Role::N).add(&row.second(&mut read)), value }
        }
        _ if row.flags == Flags::Implied => {
            let flags = row.calculate(true, &mut read).flags;
            let is_complete = is_valid.truth(flags[3].is_some());
            let bits = flags.into_iter().map(|flag| flag.unwrap_or_else(|| is_valid.truth(false)));
            Effect::Write(W::join(&Vec::from_iter(bits.chain([is_complete]))).resize(32))
        }
        _ => Effect::Write(row.calculate(false, &mut read).value),
    };
    (effect, is_valid)
}
