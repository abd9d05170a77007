//! One encoding: its syntax, its bits, and which operands it allows.

use super::{
    LR, PC, SP,
    field::{Field, Kind, Role},
    meaning::{Alu, Op, Shift},
};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::Arg;
use smallvec::SmallVec;

pub(super) type Args = SmallVec<[Arg; 4]>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flags {
    Kept,
    /// Its name has an `s`.
    Set,
    /// It sets them and has an `s`, unless it is in an IT block.
    OutsideBlock,
    /// It is a comparison.
    Implied,
}

/// Whether the base is updated, and when.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Indexing {
    Offset,
    Before,
    After,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    pub op: Op,
    pub flags: Flags,
    /// Of `M` by `I`, unless the operation is a shift by a register.
    pub shift: Option<Shift>,
    pub indexing: Indexing,
    /// Its operands as text, with `R` for a register, `#` for a number and `L` for a list.
    pub shape: String,
    pub fields: Vec<Field>,
    /// The first halfword of two is the upper.
    pub bits: u32,
    pub mask: u32,
    pub size: usize,
}

/// Why a row cannot have some operands.
#[derive(Clone, Copy)]
pub(super) enum Misfit {
    Operand(Field),
    Whole(&'static str),
}

const ROLES: [(char, Role); 7] =
    [('D', Role::D), ('N', Role::N), ('M', Role::M), ('A', Role::A), ('I', Role::I), ('J', Role::J), ('L', Role::I)];
const GENERAL: u16 = !(1 << SP | 1 << PC);
/// What may follow the letter of a register, and which it then allows.
const CHOICES: [(&str, u16); 5] = [("=sp", 1 << SP), ("=pc", 1 << PC), ("+", !(1 << PC)), ("*", !0), ("", GENERAL)];

impl Row {
    /// The `template` has a capital for each operand, whose bits have the small letter in the `pattern`. `I` has `kind`.
    pub(super) fn new(name: &str, op: Op, flags: Flags, template: &str, pattern: &str, kind: Kind) -> Self {
        let digits: Vec<_> = pattern.chars().filter(|digit| *digit != ' ').collect();
        let places = |letter: char| digits.iter().fold(0, |mask, digit| mask << 1 | u32::from(*digit == letter));
        let (mut shape, mut fields, mut rest) = (String::new(), Vec::new(), template);
        while let Some(letter) = rest.chars().next() {
            rest = &rest[1..];
            let Some(&(_, role)) = ROLES.iter().find(|(known, _)| *known == letter) else {
                shape.push(letter);
                continue;
            };
            let (suffix, set) =
                CHOICES.into_iter().find(|(suffix, _)| rest.starts_with(suffix)).expect("the last is empty");
            rest = &rest[suffix.len()..];
            let (placeholder, kind) = match letter {
                'L' => ("L", kind),
                'I' => ("", kind),
                'J' if op == (Op::Saturate { signed: false }) => ("", Kind::Scaled(1)),
                'J' => ("", Kind::PlusOne),
                _ => ("R", Kind::Register(set)),
            };
            shape += placeholder;
            fields.push(Field { role, kind, mask: places(letter.to_ascii_lowercase()) });
        }
        let indexing = match op {
            Op::Multiple { is_down: true, .. } | Op::Load { .. } | Op::Store { .. } | Op::Pair { .. }
                if shape.contains('!') =>
            {
                Indexing::Before
            }
            Op::Multiple { is_down: true, .. } if shape == "L" => Indexing::Before,
            _ if shape.contains('!') || shape.contains("], ") || shape == "L" => Indexing::After,
            _ => Indexing::Offset,
        };
        let shift = Shift::ALL.into_iter().find(|shift| name == shift.name() || template.contains(shift.name()));
        let (bits, size) = (places('1'), digits.len() / 8);
        Self { name: name.into(), op, flags, shift, indexing, shape, fields, bits, mask: bits | places('0'), size }
    }

    pub fn position(&self, role: Role) -> Option<usize> {
        self.fields.iter().position(|field| field.role == role)
    }

    pub fn has(&self, role: Role) -> bool {
        self.position(role).is_some()
    }

    /// The number of a register, or an immediate.
    pub fn operand(&self, role: Role, args: &[Arg]) -> Option<i64> {
        match args[self.position(role)?] {
            Arg::Reg(number) => Some(number.into()),
            Arg::Imm(value) => Some(value),
            Arg::Symbol { .. } => None,
        }
    }

    pub fn sets_flags(&self, is_in_block: bool) -> bool {
        self.flags != Flags::Kept && !(is_in_block && self.flags == Flags::OutsideBlock)
    }

    pub fn has_suffix(&self, is_in_block: bool) -> bool {
        self.flags != Flags::Implied && self.sets_flags(is_in_block)
    }

    pub fn is_in_thumb_1(&self) -> bool {
        match self.op {
            Op::If | Op::BranchOnZero { .. } => false,
            _ => self.size == 2 || self.op == Op::Call,
        }
    }

    pub fn may_be_in_block(&self) -> bool {
        let is_short_move = self.size == 2 && self.flags == Flags::Set;
        !is_short_move && !matches!(self.op, Op::If | Op::Branch(Some(_)) | Op::BranchOnZero { .. })
    }

    /// Then it must be the last of its IT block.
    pub fn jumps(&self, args: &[Arg]) -> bool {
        match self.op {
            Op::Branch(_) | Op::BranchOnZero { .. } | Op::Call | Op::Exchange { .. } | Op::Table { .. } => true,
            Op::Multiple { .. } => self.operand(Role::I, args).is_some_and(|set| set >> PC & 1 == 1),
            _ => self.operand(Role::D, args) == Some(PC.into()),
        }
    }

    /// Its immediate counts from the program counter, rounded down to a word.
    pub fn is_literal(&self) -> bool {
        self.op == Op::Address || self.fields.iter().any(|field| field.kind == Kind::Register(1 << PC))
    }

    /// Whether a bit-field lies within a register.
    pub(super) fn is_whole_field<W: Word>(start: &W, width: &W) -> W {
        width.sub(&width.number(1)).ult(&width.number(32).sub(start))
    }

    /// The combinations of operands whose effect the manual does not predict.
    fn obstacle(&self, args: &[Arg]) -> Option<&'static str> {
        let [d, n, m, a, i, j] =
            [Role::D, Role::N, Role::M, Role::A, Role::I, Role::J].map(|it| self.operand(it, args));
        let ([sp, pc], updates) = ([SP, PC].map(|it| Some(i64::from(it))), self.indexing != Indexing::Offset);
        let (list, is_wide) = (i.unwrap_or(0), self.size == 4);
        let is_listed = n.is_some_and(|base| list >> base & 1 == 1);
        let word = |value: Option<i64>| Bits::from_i64(32, value.unwrap_or(0));
        Some(match self.op {
            Op::Data(Alu::Mov) if is_wide && d == sp && m == sp => "it cannot copy sp to itself",
            Op::Data(Alu::Add | Alu::Sub) if is_wide && d == sp && n != sp => "sp can only be computed from sp",
            Op::Data(_) if d == sp && self.shift.is_some_and(|it| it != Shift::Lsl || i > Some(3)) => {
                "sp can only take a shift to the left by at most 3"
            }
            Op::Data(Alu::Add) if d == pc && m == pc => "it cannot add pc to itself",
            Op::Data(Alu::Sub) if !is_wide && self.fields[0].mask.count_ones() == 4 && n.max(m) < Some(8) => {
                "this form needs a high register"
            }
            Op::Extract { .. } | Op::Insert | Op::Clear if Self::is_whole_field(&word(i), &word(j)).is_zero() => {
                "the field must lie within the register"
            }
            Op::Long { .. } | Op::Pair { loads: true } if d == a => "its two results need two registers",
            Op::Load { .. } | Op::Store { .. } | Op::Pair { .. } if updates && (n == d || n == a) => {
                "a base that is updated cannot also be transferred"
            }
            Op::Multiple { .. } if is_wide && list.count_ones() < 2 => "this form needs two registers or more",
            Op::Multiple { .. } if list >> LR == 3 => "the list cannot have both lr and pc",
            Op::Multiple { loads: true, .. } if !is_wide && !updates && !is_listed => "this form needs `!`",
            Op::Multiple { loads, .. } if updates && is_listed => {
                let is_stored_first = !loads && !is_wide && n == Some(list.trailing_zeros().into());
                return (!is_stored_first).then_some("a base that is updated cannot also be transferred");
            }
            Op::Table { .. } if n == sp => "the table cannot be at sp",
            _ => return None,
        })
    }

    /// An insertion's field ends at what its last operand's bits say.
    fn start_of_field(&self, field: Field, args: &[Arg]) -> i64 {
        let is_end = field.role == Role::J && matches!(self.op, Op::Insert | Op::Clear);
        if is_end { self.operand(Role::I, args).unwrap_or(0) } else { 0 }
    }

    /// The `args` must be of its shape, and no symbols.
    pub(super) fn word(&self, args: &[Arg]) -> Result<u32, Misfit> {
        let mut word = self.bits;
        for (&field, arg) in self.fields.iter().zip(args) {
            let value = match *arg {
                Arg::Reg(number) => Some(number.into()),
                Arg::Imm(value) => value.checked_add(self.start_of_field(field, args)),
                Arg::Symbol { .. } => None,
            };
            word |= value.and_then(|value| field.encode(value)).ok_or(Misfit::Operand(field))?;
            if self.position(field.role).is_some_and(|first| args[first] != *arg) {
                return Err(Misfit::Whole("the last operand must be the first"));
            }
        }
        self.obstacle(args).map_or(Ok(word), |obstacle| Err(Misfit::Whole(obstacle)))
    }

    pub fn operands(&self, word: u32) -> Option<Args> {
        let mut args = Args::new();
        for &field in (word & self.mask == self.bits).then_some(&self.fields)? {
            let value = field.decode(word)? - self.start_of_field(field, &args);
            args.push(if field.is_register() { Arg::Reg(value as u8) } else { Arg::Imm(value) });
        }
        self.obstacle(&args).is_none().then_some(args)
    }
}
