//! The circuit of each integer operation. A bus lists its wires from the least significant one.

use super::{Gates, Wire};
use crate::{Head, Term, cone};
use lockstep_bits::{Bits, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) type Bus = Vec<Wire>;

/// Builds the circuits of terms as they are asked for.
pub(super) struct Buses<'g> {
    built: FxHashMap<Term<'g>, Bus>,
    leaves: FxHashSet<Term<'g>>,
}

impl<'g> Buses<'g> {
    pub fn new(leaves: FxHashMap<Term<'g>, Bus>) -> Self {
        Self { leaves: leaves.keys().copied().collect(), built: leaves }
    }

    /// What `wire` would still have to build.
    pub fn missing(&self, condition: Term<'g>) -> Vec<Term<'g>> {
        cone(&[condition], |term| !self.built.contains_key(&term))
    }

    /// `None` if the circuit grows too large.
    pub fn wire(&mut self, gates: &mut impl Gates, condition: Term<'g>) -> Option<Wire> {
        let mut blaster = Blaster { gates };
        for term in self.missing(condition) {
            let bus = match &term.head {
                Head::Constant(bits) => constant(bits),
                Head::Op(Op::Add) => self.sum(&mut blaster, &term.args),
                Head::Op(Op::Mul) if self.as_multiple(term).is_some() => self.sum(&mut blaster, &[term]),
                Head::Op(op) => {
                    blaster.apply(*op, &term.args.iter().map(|arg| &self.built[arg][..]).collect::<Vec<_>>())?
                }
                Head::Symbol(_) => unreachable!("a symbol is a leaf"),
            };
            if blaster.gates.overflowed() {
                return None;
            }
            self.built.insert(term, bus);
        }
        Some(self.built[&condition][0])
    }

    /// Adds multiples in place, which makes a negative coefficient a subtraction.
    fn sum(&self, blaster: &mut Blaster<'_, impl Gates>, parts: &[Term<'g>]) -> Bus {
        parts.iter().rev().fold(vec![Wire::FALSE; parts[0].width() as usize], |sum, &part| {
            match self.as_multiple(part) {
                Some((factor, x)) => blaster.add_multiple(sum, &self.built[&x], factor),
                None => blaster.add(&sum, &self.built[&part], Wire::FALSE).0,
            }
        })
    }

    fn as_multiple(&self, term: Term<'g>) -> Option<(&'g Bits, Term<'g>)> {
        let &[factor, x] = term.args_of(Op::Mul).filter(|_| !self.leaves.contains(&term))? else { return None };
        Some((factor.value()?, x))
    }
}

fn constant(bits: &Bits) -> Bus {
    (0..bits.width()).map(|position| Wire::FALSE.negated_if(bits.bit(position))).collect()
}

fn inverted(bus: &[Wire]) -> Bus {
    bus.iter().map(|&wire| !wire).collect()
}

fn extended(bus: &[Wire], width: usize, fill: Wire) -> Bus {
    bus.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

fn shifted_up(bus: &[Wire], amount: usize) -> Bus {
    std::iter::repeat_n(Wire::FALSE, amount).chain(bus.iter().copied()).take(bus.len()).collect()
}

fn sign(bus: &[Wire]) -> Wire {
    bus[bus.len() - 1]
}

struct Blaster<'a, G> {
    gates: &'a mut G,
}

impl<G: Gates> Blaster<'_, G> {
    fn apply(&mut self, op: Op, args: &[&[Wire]]) -> Option<Bus> {
        let (a, b, width) = (args[0], args[args.len().min(2) - 1], args[0].len());
        Some(match op {
            Op::Not => inverted(a),
            Op::And => self.bitwise(args, G::and),
            Op::Or => self.bitwise(args, G::or),
            Op::Xor => self.bitwise(args, G::xor),
            Op::Add => args[1..].iter().fold(a.to_vec(), |sum, next| self.add(&sum, next, Wire::FALSE).0),
            Op::Sub => self.add(a, &inverted(b), Wire::TRUE).0,
            Op::Mul => args[1..].iter().fold(a.to_vec(), |product, next| self.multiply(&product, next)),
            Op::UDiv => self.divide(a, b).0,
            Op::URem => self.divide(a, b).1,
            Op::SDiv | Op::SRem => {
                let (x, y) = (self.negate_if(a, sign(a)), self.negate_if(b, sign(b)));
                let ((quotient, remainder), signs_differ) = (self.divide(&x, &y), self.gates.xor(sign(a), sign(b)));
                if op == Op::SDiv {
                    self.negate_if(&quotient, signs_differ)
                } else {
                    self.negate_if(&remainder, sign(a))
                }
            }
            Op::Shl => {
                let reversed: Bus = a.iter().rev().copied().collect();
                self.shift_down(reversed, b, Wire::FALSE).into_iter().rev().collect()
            }
            Op::LShr => self.shift_down(a.to_vec(), b, Wire::FALSE),
            Op::AShr => self.shift_down(a.to_vec(), b, sign(a)),
            Op::Eq => {
                let differences = self.bitwise(args, G::xor);
                vec![!self.any(&differences)]
            }
            Op::Ult | Op::Slt => vec![self.less(a, b, op == Op::Slt)],
            Op::UMulOverflows | Op::SMulOverflows => {
                let fill = |bus: &[Wire]| if op == Op::SMulOverflows { sign(bus) } else { Wire::FALSE };
                let product = self.multiply(&extended(a, 2 * width, fill(a)), &extended(b, 2 * width, fill(b)));
                let lost = self.bitwise(&[&product[width..], &vec![fill(&product[..width]); width]], G::xor);
                vec![self.any(&lost)]
            }
            Op::CountOnes => extended(&self.count_ones(a), width, Wire::FALSE),
            Op::LeadingZeros => self.zeros_before_a_one(a.iter().copied()),
            Op::TrailingZeros => self.zeros_before_a_one(a.iter().rev().copied()),
            Op::Ite => self.select(a[0], b, args[2]),
            Op::Concat => args.iter().rev().flat_map(|part| part.iter().copied()).collect(),
            Op::Extract { low, width } => a[low as usize..(low + width) as usize].to_vec(),
            Op::SignExtend { width } => extended(a, width as usize, sign(a)),
            Op::Float(_) => return None,
        })
    }

    fn bitwise(&mut self, args: &[&[Wire]], gate: fn(&mut G, Wire, Wire) -> Wire) -> Bus {
        (0..args[0].len())
            .map(|bit| args[1..].iter().fold(args[0][bit], |all, arg| gate(self.gates, all, arg[bit])))
            .collect()
    }

    fn any(&mut self, bus: &[Wire]) -> Wire {
        bus.iter().fold(Wire::FALSE, |any, &wire| self.gates.or(any, wire))
    }

    fn select(&mut self, condition: Wire, then: &[Wire], otherwise: &[Wire]) -> Bus {
        then.iter().zip(otherwise).map(|(&a, &b)| self.gates.ite(condition, a, b)).collect()
    }

    /// The sum and the carry out.
    fn add(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> (Bus, Wire) {
        let add_bit = |(&a, &b): (&Wire, &Wire)| {
            let differ = self.gates.xor(a, b);
            let sum = self.gates.xor(differ, carry);
            carry = self.gates.ite(differ, carry, a.min(b));
            sum
        };
        (a.iter().zip(b).map(add_bit).collect(), carry)
    }

    fn less(&mut self, a: &[Wire], b: &[Wire], signed: bool) -> Wire {
        a.iter().zip(b).enumerate().fold(Wire::FALSE, |less, (bit, (&x, &y))| {
            let differ = self.gates.xor(x, y);
            self.gates.ite(differ, if signed && bit + 1 == a.len() { x } else { y }, less)
        })
    }

    fn negate_if(&mut self, bus: &[Wire], condition: Wire) -> Bus {
        let flipped = self.bitwise(&[bus, &vec![condition; bus.len()]], G::xor);
        self.add(&flipped, &vec![Wire::FALSE; bus.len()], condition).0
    }

    /// `sum + x * factor`, where a run of ones in the factor costs one addition and one subtraction.
    fn add_multiple(&mut self, mut sum: Bus, x: &[Wire], factor: &Bits) -> Bus {
        let mut rest = factor.clone();
        while !rest.is_zero() && !self.gates.overflowed() {
            let shift = rest.trailing_zeros();
            let (unit, shifted) = (Bits::power_of_two(rest.width(), shift), shifted_up(x, shift as usize));
            if rest.bit(shift + 1) {
                (sum, rest) = (self.add(&sum, &inverted(&shifted), Wire::TRUE).0, rest.add(&unit));
            } else {
                (sum, rest) = (self.add(&sum, &shifted, Wire::FALSE).0, rest.sub(&unit));
            }
        }
        sum
    }

    fn multiply(&mut self, a: &[Wire], b: &[Wire]) -> Bus {
        let zero = vec![Wire::FALSE; a.len()];
        let mut product = zero.clone();
        for (shift, &bit) in b.iter().enumerate() {
            if self.gates.overflowed() {
                break;
            }
            let partial = self.select(bit, &shifted_up(a, shift), &zero);
            product = self.add(&product, &partial, Wire::FALSE).0;
        }
        product
    }

    /// The quotient and the remainder, by long division.
    fn divide(&mut self, dividend: &[Wire], divisor: &[Wire]) -> (Bus, Bus) {
        let width = dividend.len();
        // The remainder stays below a divisor that is not zero, so it needs no more wires than that.
        let narrow = if divisor.contains(&Wire::TRUE) {
            1 + divisor.iter().rposition(|&wire| wire != Wire::FALSE).unwrap_or(0)
        } else {
            width
        };
        let subtrahend = inverted(&extended(&divisor[..narrow], narrow + 1, Wire::FALSE));
        let (mut quotient, mut remainder) = (vec![Wire::FALSE; width], vec![Wire::FALSE; narrow]);
        for bit in (0..width).rev() {
            if self.gates.overflowed() {
                break;
            }
            remainder.insert(0, dividend[bit]);
            let (reduced, fits) = self.add(&remainder, &subtrahend, Wire::TRUE);
            (quotient[bit], remainder) = (fits, self.select(fits, &reduced[..narrow], &remainder));
        }
        (quotient, extended(&remainder, width, Wire::FALSE))
    }

    fn shift_down(&mut self, mut bus: Bus, amount: &[Wire], fill: Wire) -> Bus {
        let width = bus.len();
        let (small, large) = amount.split_at(width.next_power_of_two().trailing_zeros() as usize);
        for (stage, &bit) in small.iter().enumerate() {
            bus = self.select(bit, &extended(&bus[1 << stage..], width, fill), &bus);
        }
        let all_out = self.any(large);
        self.select(all_out, &vec![fill; width], &bus)
    }

    fn count_ones(&mut self, bus: &[Wire]) -> Bus {
        if bus.len() == 1 {
            return bus.to_vec();
        }
        let (low, high) = bus.split_at(bus.len() / 2);
        let (a, b) = (self.count_ones(low), self.count_ones(high));
        let (mut sum, carry) = self.add(&extended(&a, b.len(), Wire::FALSE), &b, Wire::FALSE);
        sum.push(carry);
        sum
    }

    /// Counts from the last of `bits`.
    fn zeros_before_a_one(&mut self, bits: impl ExactSizeIterator<Item = Wire>) -> Bus {
        let width = bits.len();
        let digits = width.ilog2() + 1;
        let number = |value: usize| constant(&Bits::new(digits, value as u64));
        let count = bits
            .enumerate()
            .fold(number(width), |count, (index, bit)| self.select(bit, &number(width - 1 - index), &count));
        extended(&count, width, Wire::FALSE)
    }
}
