//! Random straight-line programs that can be built from any [`Word`], so that one program is a term and a value.
//!
//! Uniformly random terms almost never match a rewrite. Operands therefore repeat, constants lie on boundaries, and
//! some steps build a whole pattern.

use crate::Dice;
use lockstep_bits::{FloatFormat, FloatOp, Op, Rounding, Word};
use std::ops::RangeInclusive;

const BITWISE: [Op; 3] = [Op::And, Op::Or, Op::Xor];
const RING: [Op; 3] = [Op::Add, Op::Sub, Op::Mul];
const DIVISIONS: [Op; 4] = [Op::UDiv, Op::URem, Op::SDiv, Op::SRem];
const SHIFTS: [Op; 3] = [Op::Shl, Op::LShr, Op::AShr];
const ORDERS: [Op; 3] = [Op::Eq, Op::Ult, Op::Slt];

/// What a check asks of its recipes.
#[derive(Clone)]
pub struct Shape {
    pub widths: RangeInclusive<u32>,
    pub steps: RangeInclusive<u32>,
    /// With any, some steps are float operations.
    pub formats: &'static [FloatFormat],
}

pub struct Recipe<'a> {
    pub width: u32,
    pub steps: u32,
    formats: &'static [FloatFormat],
    /// Each build reads the steps from these bytes again.
    choices: &'a [u8],
}

impl<'a> Recipe<'a> {
    pub fn new(shape: Shape, mut dice: Dice<'a>) -> Self {
        let (width, steps) = (dice.within(shape.widths), dice.within(shape.steps));
        Self { width, steps, formats: shape.formats, choices: dice.rest() }
    }

    /// The widths of inputs that suit it.
    pub fn input_widths(&self) -> Vec<u32> {
        vec![1, 1, self.width.div_ceil(2), self.width, self.width, self.width]
    }

    /// Runs the steps. `function` is given words of the recipe's width, and stands for an uninterpreted function.
    pub fn build<'f, W: Word>(&'f self, inputs: &[W], function: &'f dyn Fn(&W) -> W) -> Pool<'f, W> {
        let mut pool = Pool { values: inputs.into(), dice: Dice::new(self.choices), width: self.width, function };
        for _ in 0..self.steps {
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
    pub dice: Dice<'f>,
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
        let recent = self.dice.below(choices.len()) + 1;
        let value = self.dice.pick(&choices[..recent]);
        if self.dice.below(2) == 0 { value.resize(width) } else { value.resize_signed(width) }
    }

    fn constant(&mut self, width: u32) -> W {
        self.values[0].constant(self.dice.integer(width))
    }

    fn operand(&mut self, width: u32) -> W {
        match self.dice.below(10) {
            0..3 => self.constant(width),
            3 => self.value(width).not(),
            _ => self.value(width),
        }
    }

    fn apply(&mut self, ops: &[Op], a: &W, b: &W) -> W {
        W::apply(self.dice.pick(ops), &[a, b])
    }

    pub fn comparison(&mut self) -> W {
        let (a, b) = (self.value(self.width), self.operand(self.width));
        let holds = self.apply(&ORDERS, &a, &b);
        self.dice.pick(&[holds.not(), holds])
    }

    fn integer_step(&mut self) -> W {
        let any_width = self.dice.pick(&self.values).width();
        let width = self.dice.pick(&[self.width, self.width, self.width, any_width]);
        let [a, b, c] = [(); 3].map(|()| self.operand(width));
        let [k, l] = [(); 2].map(|()| self.constant(width));
        let (x, condition, part) = (self.value(width), self.value(1), self.dice.within(1..=width));
        match self.dice.below(30) {
            0..3 => self.apply(&BITWISE, &a, &b),
            3..7 => self.apply(&RING, &a, &b),
            7 => self.apply(&DIVISIONS, &a, &b),
            8 | 9 => self.apply(&SHIFTS, &a, &b),
            10..13 => self.apply(&ORDERS, &a, &b),
            13 => self.apply(&[Op::UMulOverflows, Op::SMulOverflows], &a, &b),
            14 => W::apply(self.dice.pick(&[Op::Not, Op::CountOnes, Op::LeadingZeros, Op::TrailingZeros]), &[&x]),
            15 => condition.ite(&a, &b),
            16 => condition.ite(&k, &l),
            17 | 18 => x.extract(self.dice.pick(&[0, width - part, (width - part) / 2]), part),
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
                let low_bits = self.dice.pick(&[x.resize(part).resize(width), x.number(0), x.number(0)]);
                product.add(&remainder).add(&low_bits).equals(&self.dice.pick(&[x.clone(), x, c]))
            }
            24 => {
                let inner = self.apply(&BITWISE, &a, &b);
                let outer = self.dice.pick(&[a.clone(), a.not(), inner.not(), c]);
                self.apply(&BITWISE, &inner, &outer)
            }
            25 => {
                let choices = [condition.ite(&a, &b), a.clone(), a.not(), b.clone(), c];
                let [then, otherwise] = [(); 2].map(|()| self.dice.pick(&choices));
                self.dice.pick(&[condition.not(), condition, a.equals(&b)]).ite(&then, &otherwise)
            }
            26 if part < width => {
                let rest = self.dice.within(1..=width - part);
                let start = self.dice.pick(&[rest, rest, rest - 1]);
                x.extract(start, part).concat(&x.extract(0, rest))
            }
            27 if self.dice.below(4) == 0 => self.long_chain(x),
            _ => self.compare_alike(width, part, &condition),
        }
    }

    /// Passes the limits at which the normaliser stops flattening.
    fn long_chain(&mut self, start: W) -> W {
        let op = self.dice.pick(&[Op::Add, Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor]);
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
        let right = self.dice.pick(&[right, plain]);
        self.apply(&ORDERS, &left, &right)
    }

    /// Or a neighbour of one. Some lie halfway between integers, or just outside a narrow integer type.
    fn special_float(&mut self, format: FloatFormat) -> W {
        let literal = format.parse(self.dice.pick(&["2.5", "0.1", "32768.0"])).expect("a float");
        let value =
            if self.dice.one_in(12) { literal.flip_sign(&self.dice.uniform(1)) } else { self.dice.float(format) };
        self.values[0].constant(value.add(&value.number(self.dice.pick(&[0, 0, 0, 0, 1, -1]))))
    }

    fn float_step(&mut self, formats: &[FloatFormat]) -> W {
        use {FloatOp::*, Rounding::*};
        let [format, to] = [(); 2].map(|()| self.dice.pick(formats));
        let (signed, width) = (self.dice.below(2) == 0, self.dice.pick(&[self.width, 1, 8, 33, 65, 129]));
        let rounding = self.dice.pick(&[NearestEven, NearestAway, Up, Down, TowardZero]);
        let (op, count) = match self.dice.below(13) {
            0..6 => (self.dice.pick(&[Add(format), Mul(format), Div(format)]), 2),
            6 => (Rem(format), 2),
            7 => (MulAdd(format), 3),
            8 => (Sqrt(format), 1),
            9 => (RoundToIntegral(format, rounding), 1),
            10 if to != format => (Convert { from: format, to }, 1),
            11 => return W::float(FromInt { signed, to }, &[&self.value(width)]),
            _ => (ToInt { signed, from: format, width }, 1),
        };
        let operand = |_| {
            let (value, special) = (self.value(format.width()), self.special_float(format));
            // Not every special value may fold away, or only the evaluator would ever see one.
            let hidden = self.value(1).ite(&special, &value);
            // As the semantics gives a NaN other bits. Unless `special` is a NaN, that changes more.
            let other = self.value(format.width());
            let fallback = self.dice.pick(&[special.clone(), special.constant(format.nan())]);
            let swapped = value.is_nan(format).ite(&other.is_nan(format).ite(&other, &fallback), &value);
            let negated = swapped.flip_sign(&self.value(1));
            self.dice.pick(&[value.clone(), value, special.clone(), special, hidden.clone(), hidden, swapped, negated])
        };
        let operands: Vec<_> = (0..count).map(operand).collect();
        W::float(op, &operands.iter().collect::<Vec<_>>())
    }
}
