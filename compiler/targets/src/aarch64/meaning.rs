//! What each row computes from the values of its operands.
//!
//! It is generic over [`Word`]: on numbers it is the emulator, and on terms it is what the provers read.

use super::{
    register::Bank,
    row::{Amount, Change, Compute, Meaning, Rest, Row, Test},
};
use lockstep_bits::{Op, Word};
use lockstep_codegen::Conditions;

/// NZCV, in the form that makes a test after a comparison that comparison: C is negated, and V is combined with N.
#[derive(Clone)]
pub struct Flags<W> {
    pub negative: W,
    pub zero: W,
    pub borrow: W,
    pub less: W,
}

impl<W: Word> Flags<W> {
    /// `flags.carry` is a borrow if `subtracts`.
    fn of(flags: Conditions<W>, subtracts: bool) -> Self {
        let (less, borrow) = (flags.less(), if subtracts { flags.carry } else { flags.carry.not() });
        Self { negative: flags.negative, zero: flags.zero, borrow, less }
    }

    pub fn from_array([negative, zero, borrow, less]: [W; 4]) -> Self {
        Self { negative, zero, borrow, less }
    }

    pub fn into_array(self) -> [W; 4] {
        [self.negative, self.zero, self.borrow, self.less]
    }

    /// From the low four bits.
    pub fn from_nzcv(word: &W) -> Self {
        let [overflow, carry, zero, negative] = [0, 1, 2, 3].map(|low| word.extract(low, 1));
        Self::of(Conditions { negative, zero, carry, overflow }, false)
    }

    pub fn nzcv(&self) -> W {
        W::join(&[self.less.xor(&self.negative), self.borrow.not(), self.zero.clone(), self.negative.clone()])
    }

    /// By the condition's encoding.
    pub fn pass(&self, condition: i64) -> W {
        let (holds, when_odd) = match condition >> 1 {
            0 => (self.zero.clone(), false),
            1 => (self.borrow.clone(), true),
            2 => (self.negative.clone(), false),
            3 => (self.less.xor(&self.negative), false),
            4 => (self.borrow.or(&self.zero), true),
            5 => (self.less.clone(), true),
            6 => (self.less.or(&self.zero), true),
            _ => return self.zero.truth(true),
        };
        if (condition & 1 == 1) == when_odd { holds } else { holds.not() }
    }
}

impl Change {
    /// The amount is less than `width`.
    fn apply<W: Word>(self, value: &W, amount: &W, width: u32) -> W {
        let (amount, whole) = (amount.resize(width), || value.resize(width));
        match self {
            Self::Lsl => whole().shl(&amount),
            Self::Lsr => whole().lshr(&amount),
            Self::Asr => whole().ashr(&amount),
            Self::Ror => funnel(&whole(), &whole(), &amount),
            Self::Extend { bits, signed } => extend(&value.resize(bits.min(value.width())), width, signed).shl(&amount),
        }
    }
}

pub fn extend<W: Word>(value: &W, width: u32, signed: bool) -> W {
    if signed { value.resize_signed(width) } else { value.resize(width) }
}

/// The low half of `high:low`, shifted right.
fn funnel<W: Word>(high: &W, low: &W, amount: &W) -> W {
    high.shl(&amount.number(amount.width().into()).sub(amount)).or(&low.lshr(amount))
}

fn parts<W: Word>(value: &W, bits: u32) -> impl DoubleEndedIterator<Item = W> {
    (0..value.width() / bits).map(move |index| value.extract(index * bits, bits))
}

fn sum<W: Word>(a: &W, b: &W, borrow: Option<&W>, subtracts: bool) -> (W, Flags<W>) {
    let extra = borrow.map_or(a.truth(false), |borrow| if subtracts { borrow.clone() } else { borrow.not() });
    let (result, flags) =
        if subtracts { Conditions::of_difference(a, b, &extra) } else { Conditions::of_sum(a, b, &extra) };
    (result, Flags::of(flags, subtracts))
}

/// The bits up to `top` go to the upper end, and from there down to where the rotation puts them.
fn move_field<W: Word>(value: &W, rotation: &W, top: &W, signed: bool) -> W {
    let last = value.number(i64::from(value.width()) - 1);
    let (raised, amount) = (value.shl(&last.sub(top)), last.sub(top).add(rotation).and(&last));
    if signed { raised.ashr(&amount) } else { raised.lshr(&amount) }
}

impl Row {
    /// Whether the first field is only written.
    pub(super) fn overwrites_first(&self) -> bool {
        match self.meaning {
            Meaning::Compute(what) => {
                !matches!(what, Compute::Compare { .. } | Compute::Keep | Compute::Bitfield(Rest::Old))
            }
            Meaning::Access(access) => access.loads,
            _ => false,
        }
    }

    /// The last operand after the modifier, at this width. `values` end with those of the last fields.
    pub(super) fn last_operand<W: Word>(&self, values: &[W], width: u32) -> W {
        let last = &values[values.len() - 1];
        let Some(modifier) = self.modifier else { return last.resize(width) };
        match modifier.amount {
            Amount::Zero => modifier.change.apply(last, &last.number(0), width),
            Amount::Exactly(amount) => modifier.change.apply(last, &last.number(amount.into()), width),
            Amount::Field => modifier.change.apply(&values[values.len() - 2], last, width),
        }
    }

    /// `values` has one for each field but an [overwritten](Row::overwrites_first) one: a register's bits, a number of 64
    /// bits, or whether a condition holds. `borrow` is the flag. Gives the result and the new flags.
    pub(super) fn compute<W: Word>(
        &self,
        what: Compute,
        values: &[W],
        pc: &W,
        borrow: Option<&W>,
    ) -> (Option<W>, Option<Flags<W>>) {
        let width = self.width();
        let (a, second, at) =
            (&values[0], || self.last_operand(values, width), |index: usize| values[index].resize(width));
        let result = match what {
            Compute::Sum { subtracts, carries: false, sets_flags: false } => {
                if subtracts {
                    a.sub(&second())
                } else {
                    a.add(&second())
                }
            }
            Compute::Sum { subtracts, sets_flags, .. } => {
                let (result, flags) = sum(a, &second(), borrow, subtracts);
                return (Some(result), sets_flags.then_some(flags));
            }
            Compute::Logic { op, inverts, sets_flags } => {
                let result = W::apply(op, &[a, &if inverts { second().not() } else { second() }]);
                let flags = sets_flags.then(|| Flags::of(Conditions::of_result(&result), false));
                return (Some(result), flags);
            }
            Compute::Compare { subtracts } => {
                let (compared, given) =
                    (sum(a, &at(1), None, subtracts).1.into_array(), Flags::from_nzcv(&values[2]).into_array());
                return (
                    None,
                    Some(Flags::from_array(std::array::from_fn(|it| values[3].ite(&compared[it], &given[it])))),
                );
            }
            Compute::Select { inverts, increments } => {
                let other = match (inverts, increments) {
                    (false, false) => at(1),
                    (false, true) => at(1).add(&a.number(1)),
                    (true, false) => at(1).not(),
                    (true, true) => at(1).neg(),
                };
                values[2].ite(a, &other)
            }
            Compute::Move { inverts } => {
                let lane = if let Some(Bank::Vector { lane, .. }) = self.fields[0].bank() { lane } else { width };
                let value = self.last_operand(values, lane);
                W::join(&vec![if inverts { value.not() } else { value }; (width / lane) as usize])
            }
            Compute::Keep => a.and(&a.number(0xffff).shl(&at(2)).not()).or(&second()),
            Compute::Bitfield(Rest::Old) => {
                let [mask, field] = [a.number(-1), at(1)].map(|value| move_field(&value, &at(2), &at(3), false));
                a.and(&mask.not()).or(&field)
            }
            Compute::Bitfield(rest) => move_field(a, &at(1), &at(2), rest == Rest::Sign),
            Compute::Extract => funnel(a, &values[1], &at(2)),
            Compute::Shift(shift) => shift.apply(a, &values[1].and(&a.number(i64::from(width) - 1)), width),
            Compute::Divide(op) => values[1].equals_zero().ite(&a.number(0), &W::apply(op, &[a, &values[1]])),
            Compute::MultiplyAdd { subtracts, signed } => {
                let product = extend(a, width, signed).mul(&extend(&values[1], width, signed));
                if subtracts { values[2].sub(&product) } else { values[2].add(&product) }
            }
            Compute::MultiplyHigh { signed } => {
                extend(a, 128, signed).mul(&extend(&values[1], 128, signed)).extract(64, 64)
            }
            Compute::Reverse { unit, group } => W::join(&Vec::from_iter(
                parts(a, group).map(|group| W::join(&Vec::from_iter(parts(&group, unit).rev()))),
            )),
            Compute::LeadingZeros => W::apply(Op::LeadingZeros, &[a]),
            Compute::LeadingSigns => {
                W::apply(Op::LeadingZeros, &[&a.xor(&a.ashr(&a.number(i64::from(width) - 1)))]).sub(&a.number(1))
            }
            Compute::Address { align } => pc.and(&pc.number(-align)).add(a),
            Compute::CountInBytes => {
                W::join(&Vec::from_iter(parts(a, 8).map(|byte| W::apply(Op::CountOnes, &[&byte]))))
            }
            Compute::SumOfBytes => {
                parts(a, 8).fold(a.number(0).resize(width), |all, byte| all.add(&byte.resize(width)))
            }
        };
        (Some(result), None)
    }
}

impl Test {
    /// `values` are those of the fields before the label.
    pub(super) fn passes<W: Word>(self, values: &[W]) -> W {
        let Self::Register { is_set } = self else { return values[0].clone() };
        let tested = &values[0];
        let is_clear = match values.get(1).map(|bit| (bit, bit.known())) {
            None => tested.equals_zero(),
            // Compilers test the sign so, where the source compares with zero.
            Some((_, Some(bit))) if bit.low_u64() + 1 == tested.width().into() => tested.slt(&tested.number(0)).not(),
            Some((bit, _)) => tested
                .lshr(&bit.resize(tested.width()).and(&tested.number(i64::from(tested.width()) - 1)))
                .resize(1)
                .not(),
        };
        if is_set { is_clear.not() } else { is_clear }
    }
}
