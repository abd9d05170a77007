//! Sums of products, modulo a power of two.

use super::{chain, node, slice::zero_extended};
use crate::Term;
use lockstep_bits::{Bits, Op, Word};
use smallvec::{SmallVec, smallvec};

/// A longer sum stays one opaque part of the next, or a chain of `n` additions would take `n * n` room.
const MAX_PARTS: usize = 32;
/// Products are multiplied out only while they stay small.
const MAX_PRODUCTS: usize = 9;
const MAX_DEGREE: usize = 16;

/// As a term: `Add(constant, part...)`, where a part is a monomial or `Mul(coefficient, monomial)`.
#[derive(Clone)]
pub(super) struct Polynomial<'g> {
    pub constant: Bits,
    /// Sorted by monomial; no coefficient is zero.
    pub parts: SmallVec<[(Term<'g>, Bits); 4]>,
}

impl<'g> Polynomial<'g> {
    fn constant(constant: Bits) -> Self {
        Self { constant, parts: SmallVec::new() }
    }

    fn part(monomial: Term<'g>, coefficient: Bits) -> Self {
        Self { constant: coefficient.number(0), parts: smallvec![(monomial, coefficient)] }
    }

    pub fn of(term: Term<'g>) -> Self {
        match term.as_op() {
            Some((Op::Add, args)) if args.len() <= MAX_PARTS => {
                args[1..].iter().fold(Self::of_part(args[0]), |sum, &arg| sum.plus(&Self::of_part(arg)))
            }
            Some((Op::Not, [inner])) => Self::of_part(*inner).complemented(),
            _ => Self::of_part(term),
        }
    }

    fn of_part(term: Term<'g>) -> Self {
        match (term.known(), term.args_of(Op::Mul)) {
            (Some(constant), _) => Self::constant(constant.clone()),
            (_, Some([coefficient, monomial])) if let Some(coefficient) = coefficient.known() => {
                Self::part(*monomial, coefficient.clone())
            }
            _ => Self::part(term, Bits::new(term.width(), 1)),
        }
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.constant = self.constant.add(&other.constant);
        for (monomial, coefficient) in &other.parts {
            match self.parts.binary_search_by_key(monomial, |part| part.0) {
                Ok(index) => self.parts[index].1 = self.parts[index].1.add(coefficient),
                Err(index) => self.parts.insert(index, (*monomial, coefficient.clone())),
            }
        }
        self.parts.retain(|part| !part.1.is_zero());
        self
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(&other.negated())
    }

    fn scaled(mut self, factor: &Bits) -> Self {
        self.constant = self.constant.mul(factor);
        self.parts.iter_mut().for_each(|part| part.1 = part.1.mul(factor));
        self.parts.retain(|part| !part.1.is_zero());
        self
    }

    pub fn negated(self) -> Self {
        let minus_one = self.constant.number(-1);
        self.scaled(&minus_one)
    }

    pub fn complemented(self) -> Self {
        Self::constant(self.constant.number(-1)).minus(self)
    }

    pub fn product(a: Term<'g>, b: Term<'g>) -> Self {
        let (left, right) = (Self::of(a), Self::of(b));
        if left.parts.len() * right.parts.len() > MAX_PRODUCTS {
            return Self::part(node(Op::Mul, &[a.min(b), a.max(b)]), Bits::new(a.width(), 1));
        }
        let variable_part = Self { constant: right.constant.number(0), parts: right.parts.clone() };
        let mut sum = left.clone().scaled(&right.constant).plus(&variable_part.scaled(&left.constant));
        for (x, p) in &left.parts {
            for (y, q) in &right.parts {
                sum = sum.plus(&Self::part(monomial_product(*x, *y), p.mul(q)));
            }
        }
        sum
    }

    /// Writes each remainder as `x - y * (x / y)`, so that it can cancel against quotients.
    pub fn without_remainders(&self) -> Option<Self> {
        let division = |monomial: Term<'g>| match (monomial.as_op(), zero_extended(monomial).and_then(Term::as_op)) {
            (Some((Op::URem, [x, y])), _) => Some((*x, *y, x.udiv(y))),
            (Some((Op::SRem, [x, y])), _) => Some((*x, *y, x.sdiv(y))),
            (_, Some((Op::Extract { low: 0, width }, [x]))) if x.width() == monomial.width() => {
                let modulus = x.constant(Bits::power_of_two(x.width(), width));
                Some((*x, modulus, x.udiv(&modulus)))
            }
            _ => None,
        };
        self.parts.iter().any(|part| matches!(part.0.as_op(), Some((Op::URem | Op::SRem, _)))).then(|| {
            self.parts.iter().fold(Self::constant(self.constant.clone()), |sum, (monomial, coefficient)| {
                sum.plus(&match division(*monomial) {
                    Some((x, y, quotient)) => Self::of(x).minus(Self::product(y, quotient)).scaled(coefficient),
                    None => Self::part(*monomial, coefficient.clone()),
                })
            })
        })
    }

    /// `like` is any term of the graph.
    pub fn to_term(&self, like: Term<'g>) -> Term<'g> {
        let constant = like.constant(self.constant.clone());
        let part = |(monomial, coefficient): &(Term<'g>, Bits)| {
            if coefficient.is_one() {
                *monomial
            } else {
                node(Op::Mul, &[like.constant(coefficient.clone()), *monomial])
            }
        };
        match &self.parts[..] {
            [] => constant,
            [(monomial, coefficient)] if coefficient.is_ones() && self.constant.is_ones() => {
                node(Op::Not, &[*monomial])
            }
            parts => {
                let constant = (!self.constant.is_zero()).then_some(constant);
                chain(Op::Add, &constant.into_iter().chain(parts.iter().map(part)).collect::<SmallVec<[_; 8]>>())
            }
        }
    }
}

fn monomial_product<'g>(a: Term<'g>, b: Term<'g>) -> Term<'g> {
    let mut factors: SmallVec<[Term<'g>; 8]> = SmallVec::new();
    for monomial in [a, b] {
        match monomial.args_of(Op::Mul) {
            Some(inner) if inner.len() < MAX_DEGREE => factors.extend_from_slice(inner),
            _ => factors.push(monomial),
        }
    }
    factors.sort_unstable();
    node(Op::Mul, &factors)
}
