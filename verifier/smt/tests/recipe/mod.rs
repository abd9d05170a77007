//! Random straight-line programs that can be built from any [`Word`], so that one program is a term and a value.
//!
//! Uniformly random terms almost never match a rewrite. Operands therefore repeat, constants lie on boundaries, and
//! some steps build a whole pattern.

use lockstep_bits::{Bits, FloatFormat, FloatOp, Op, Rounding, Word};
use proptest::{collection::vec, prelude::Strategy};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use std::ops::Range;

const BITWISE: [Op; 3] = [Op::And, Op::Or, Op::Xor];
const RING: [Op; 3] = [Op::Add, Op::Sub, Op::Mul];
const DIVISIONS: [Op; 4] = [Op::UDiv, Op::URem, Op::SDiv, Op::SRem];
const SHIFTS: [Op; 3] = [Op::Shl, Op::LShr, Op::AShr];
const ORDERS: [Op; 3] = [Op::Eq, Op::Ult, Op::Slt];

pub struct Dice(SmallRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(SmallRng::seed_from_u64(seed))
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.0.random_range(0..limit)
    }

    pub fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())].clone()
    }

    pub fn uniform(&mut self, width: u32) -> Bits {
        Bits::join(&(0..width.div_ceil(64)).map(|_| Bits::new(64, self.0.random())).collect::<Vec<_>>()).resize(width)
    }

    /// Mostly a boundary.
    pub fn bits(&mut self, width: u32) -> Bits {
        let nudge = Bits::from_i64(width, self.one_of(&[0, 0, 1, -1]));
        match self.below(9) {
            0 | 1 => nudge,
            2 => Bits::signed_min(width).add(&nudge),
            3 | 4 => Bits::power_of_two(width, self.below(width)).add(&nudge),
            5 => Bits::new(width, self.below(width + 2).into()),
            6 => Bits::from_i64(width, i64::from(self.below(15)) - 7),
            _ => self.uniform(width),
        }
    }

    /// Mostly a special value.
    pub fn float(&mut self, format: FloatFormat) -> Bits {
        let (zero, one) = (Bits::zero(format.width()), format.one());
        let literal = self.one_of(&["0.5", "1.5", "2.5", "3.0", "128.0", "256.0", "0.1", "32768.0"]);
        let number = format.parse(literal).expect("a float");
        let any = self.uniform(format.width());
        let value = self.one_of(&[zero.clone(), zero, one.clone(), one, format.infinity(), format.nan(), number, any]);
        value.add(&value.number(self.one_of(&[0, 0, 0, 0, 1, -1]))).flip_sign(&self.uniform(1))
    }
}

/// Each step is a seed, so a failing recipe shrinks by losing steps.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub width: u32,
    formats: &'static [FloatFormat],
    steps: Vec<u64>,
}

/// With `formats`, some steps are float operations.
pub fn recipes(
    widths: impl Strategy<Value = u32>,
    steps: Range<usize>,
    formats: &'static [FloatFormat],
) -> impl Strategy<Value = Recipe> {
    (widths, vec(seeds(), steps)).prop_map(move |(width, steps)| Recipe { width, formats, steps })
}

pub fn seeds() -> impl Strategy<Value = u64> {
    proptest::num::u64::ANY.no_shrink()
}

impl Recipe {
    /// The widths of inputs that suit it.
    pub fn input_widths(&self) -> Vec<u32> {
        vec![1, 1, self.width.div_ceil(2), self.width, self.width, self.width]
    }

    /// Runs the steps. `function` is given words of the recipe's width, and stands for an uninterpreted function.
    pub fn build<'f, W: Word>(&self, inputs: &[W], function: &'f dyn Fn(&W) -> W) -> Pool<'f, W> {
        let mut pool = Pool { values: inputs.into(), dice: Dice::new(0), width: self.width, function };
        for &seed in &self.steps {
            pool.dice = Dice::new(seed);
            let value = if !self.formats.is_empty() && pool.dice.below(2) == 0 {
                pool.float_step(self.formats)
            } else {
                pool.integer_step()
            };
            pool.values.push(value);
        }
        pool
    }
}

/// The inputs and the result of each step so far. What it picks depends on widths alone, never on values.
pub struct Pool<'f, W> {
    pub values: Vec<W>,
    pub dice: Dice,
    width: u32,
    function: &'f dyn Fn(&W) -> W,
}

impl<W: Word> Pool<'_, W> {
    /// An earlier value, recent ones more often.
    pub fn value(&mut self, width: u32) -> W {
        let mut choices: Vec<_> = self.values.iter().rev().filter(|value| value.width() == width).collect();
        if choices.is_empty() || self.dice.below(10) == 0 {
            choices = self.values.iter().rev().collect();
        }
        let recent = self.dice.below(choices.len() as u32) + 1;
        let value = self.dice.one_of(&choices[..recent as usize]);
        if self.dice.below(2) == 0 { value.resize(width) } else { value.resize_signed(width) }
    }

    fn constant(&mut self, width: u32) -> W {
        self.values[0].constant(self.dice.bits(width))
    }

    fn operand(&mut self, width: u32) -> W {
        match self.dice.below(10) {
            0..3 => self.constant(width),
            3 => self.value(width).not(),
            _ => self.value(width),
        }
    }

    fn apply(&mut self, ops: &[Op], a: &W, b: &W) -> W {
        W::apply(self.dice.one_of(ops), &[a, b])
    }

    pub fn comparison(&mut self) -> W {
        let (a, b) = (self.value(self.width), self.operand(self.width));
        let holds = self.apply(&ORDERS, &a, &b);
        self.dice.one_of(&[holds.not(), holds])
    }

    fn integer_step(&mut self) -> W {
        let any_width = self.dice.one_of(&self.values).width();
        let width = self.dice.one_of(&[self.width, self.width, self.width, any_width]);
        let [a, b, c] = [(); 3].map(|()| self.operand(width));
        let [k, l] = [(); 2].map(|()| self.constant(width));
        let (x, condition, part) = (self.value(width), self.value(1), self.dice.below(width) + 1);
        match self.dice.below(30) {
            0..3 => self.apply(&BITWISE, &a, &b),
            3..7 => self.apply(&RING, &a, &b),
            7 => self.apply(&DIVISIONS, &a, &b),
            8 | 9 => self.apply(&SHIFTS, &a, &b),
            10..13 => self.apply(&ORDERS, &a, &b),
            13 => self.apply(&[Op::UMulOverflows, Op::SMulOverflows], &a, &b),
            14 => W::apply(self.dice.one_of(&[Op::Not, Op::CountOnes, Op::LeadingZeros, Op::TrailingZeros]), &[&x]),
            15 => condition.ite(&a, &b),
            16 => condition.ite(&k, &l),
            17 | 18 => x.extract(self.dice.one_of(&[0, width - part, (width - part) / 2]), part),
            19 => self.operand(part).concat(&a).resize((part + width).min(2 * self.width)),
            20 => self.value(part).resize_signed(width),
            21 => (self.function)(&self.operand(self.width)),
            22 => {
                let quotient = self.apply(&[Op::UDiv, Op::SDiv, Op::LShr], &x, &k);
                self.apply(&DIVISIONS, &quotient, &l)
            }
            23 => {
                let remainder = self.apply(&[Op::URem, Op::SRem], &x, &b);
                let product = self.apply(&[Op::UDiv, Op::SDiv], &x, &b).mul(&b);
                let low_bits = self.dice.one_of(&[x.resize(part).resize(width), x.number(0), x.number(0)]);
                product.add(&remainder).add(&low_bits).equals(&self.dice.one_of(&[x.clone(), x, c]))
            }
            24 => {
                let inner = self.apply(&BITWISE, &a, &b);
                let outer = self.dice.one_of(&[a.clone(), a.not(), inner.not(), c]);
                self.apply(&BITWISE, &inner, &outer)
            }
            25 => {
                let choices = [condition.ite(&a, &b), a.clone(), a.not(), b.clone(), c];
                let [then, otherwise] = [(); 2].map(|()| self.dice.one_of(&choices));
                self.dice.one_of(&[condition.not(), condition, a.equals(&b)]).ite(&then, &otherwise)
            }
            26 if part < width => {
                let rest = self.dice.below(width - part) + 1;
                let start = self.dice.one_of(&[rest, rest, rest - 1]);
                x.extract(start, part).concat(&x.extract(0, rest))
            }
            27 if self.dice.below(4) == 0 => self.long_chain(x),
            _ => self.compare_alike(width, part, &condition),
        }
    }

    /// Passes the limits at which the normaliser stops flattening.
    fn long_chain(&mut self, start: W) -> W {
        let op = self.dice.one_of(&[Op::Add, Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor]);
        (0..self.dice.below(40)).fold(start.clone(), |all, _| {
            let next = self.value(start.width()).xor(&self.constant(start.width()));
            W::apply(op, &[&all, &next])
        })
    }

    /// Compares two values of one shape, or such a value with a plain one.
    fn compare_alike(&mut self, width: u32, part: u32, condition: &W) -> W {
        let shape = self.dice.below(6);
        let [left, right] = [(); 2].map(|()| match shape {
            0 => self.value(part).resize(width),
            1 => self.value(part).resize_signed(width),
            2 => self.value(width).not(),
            3 => self.operand(width).concat(&self.operand(part)).resize(width),
            4 => self.value(width).xor(&self.operand(width)),
            _ => condition.ite(&self.operand(width), &self.operand(width)),
        });
        let plain = self.operand(width);
        let right = self.dice.one_of(&[right, plain]);
        self.apply(&ORDERS, &left, &right)
    }

    fn float_step(&mut self, formats: &[FloatFormat]) -> W {
        use {FloatOp::*, Rounding::*};
        let [format, to] = [(); 2].map(|()| self.dice.one_of(formats));
        let (signed, width) = (self.dice.below(2) == 0, self.dice.one_of(&[self.width, 1, 8, 33, 65, 129]));
        let rounding = self.dice.one_of(&[NearestEven, NearestAway, Up, Down, TowardZero]);
        let (op, count) = match self.dice.below(13) {
            0..6 => (self.dice.one_of(&[Add(format), Mul(format), Div(format)]), 2),
            6 => (Rem(format), 2),
            7 => (MulAdd(format), 3),
            8 => (Sqrt(format), 1),
            9 => (RoundToIntegral(format, rounding), 1),
            10 if to != format => (Convert { from: format, to }, 1),
            11 => return W::float(FromInt { signed, to }, &[&self.value(width)]),
            _ => (ToInt { signed, from: format, width }, 1),
        };
        let operand = |_| {
            let (value, special) = (self.value(format.width()), self.values[0].constant(self.dice.float(format)));
            // Not every special value may fold away, or only the evaluator would ever see one.
            let hidden = self.value(1).ite(&special, &value);
            self.dice.one_of(&[value, special, hidden])
        };
        let operands: Vec<_> = (0..count).map(operand).collect();
        W::float(op, &operands.iter().collect::<Vec<_>>())
    }
}
