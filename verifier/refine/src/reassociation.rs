//! `reassoc` and `arcp` allow rewrites, and have no meaning on values. So the source is rewritten as they allow.
//!
//! An expression whose operations all have the flags is replaced by one of the target's that is the same polynomial of
//! the same operands. Which operand of the target stands for which of the source is only a guess: the new expression
//! is built on the source's own operands, and the result is checked against the target like any other function.

use crate::Subject;
use cranelift_entity::SecondaryMap;
use lockstep_bits::{Bits, FloatFormat, FloatOp, Word};
use lockstep_ir::{
    Body, CastOp, Constant, ConstantKind, Flags, FloatBinaryOp, Function, Instruction, Opcode, Operand, Type, Value,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::{collections::BTreeMap, hash::BuildHasher};

/// The most operations in an expression written out as a tree, and the most terms in its polynomial.
const MAX_SIZE: usize = 64;
/// The most ways of pairing reads that are tried.
const MAX_PAIRINGS: usize = 1024;

/// A variable, and whether it divides.
type Factor = (u64, bool);

/// The coefficient of each product. Coefficients are folded in the expression's format, as a compiler does.
#[derive(PartialEq, Eq, Hash)]
struct Polynomial(BTreeMap<Vec<Factor>, Bits>);

impl Polynomial {
    /// `None` if it grows too large, or a coefficient is not finite.
    fn sum(terms: impl IntoIterator<Item = (Vec<Factor>, Bits)>, format: FloatFormat) -> Option<Self> {
        let mut sum = BTreeMap::new();
        for (product, coefficient) in terms {
            let total = sum.entry(product).or_insert_with(|| coefficient.number(0));
            *total = Bits::float(FloatOp::Add(format), &[total, &coefficient]);
        }
        sum.retain(|_, total| !total.magnitude().is_zero());
        let is_finite = |total: &Bits| total.magnitude().ult(&format.infinity().magnitude()).is_one();
        (sum.len() <= MAX_SIZE && sum.values().all(is_finite)).then_some(Self(sum))
    }

    fn negated(self) -> Self {
        Self(self.0.into_iter().map(|(product, c)| (product, c.flip_sign(&c.truth(true)))).collect())
    }

    fn times(&self, other: &Self, format: FloatFormat) -> Option<Self> {
        let mut terms = Vec::new();
        for ((x, a), (y, b)) in self.0.iter().flat_map(|x| other.0.iter().map(move |y| (x, y))) {
            let (mut product, coefficient) = ([&x[..], y].concat(), Bits::float(FloatOp::Mul(format), &[a, b]));
            product.sort_unstable();
            terms.push((product, Some(coefficient).filter(|it| !it.magnitude().is_zero())?));
        }
        Self::sum(terms, format)
    }

    /// Only a single term has one.
    fn inverse(self, format: FloatFormat) -> Option<Self> {
        let [(product, coefficient)] = <[_; 1]>::try_from(Vec::from_iter(self.0)).ok()?;
        let product = product.into_iter().map(|(variable, divides)| (variable, !divides)).collect();
        Self::sum([(product, Bits::float(FloatOp::Div(format), &[&format.one(), &coefficient]))], format)
    }
}

fn is_operation(instruction: &Instruction) -> bool {
    let needed = match instruction.opcode {
        Opcode::FNeg => Flags::empty(),
        Opcode::FloatBinary(FloatBinaryOp::FAdd | FloatBinaryOp::FSub) => Flags::REASSOC | Flags::NSZ,
        Opcode::FloatBinary(FloatBinaryOp::FMul) => Flags::REASSOC,
        Opcode::FloatBinary(FloatBinaryOp::FDiv) => Flags::REASSOC | Flags::ARCP,
        _ => return false,
    };
    instruction.flags.contains(needed) && matches!(instruction.ty.scalar(), Type::Float(_))
}

/// The value of a scalar, or of every lane.
fn number(constant: &Constant, format: FloatFormat) -> Option<Bits> {
    match &constant.kind {
        ConstantKind::Bits(bits) => Some(bits.clone()),
        ConstantKind::Zero => Some(Bits::zero(format.width())),
        ConstantKind::Splat(lane) => number(lane, format),
        ConstantKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => number(lanes.first()?, format),
        _ => None,
    }
}

/// All the rewritable operations that a value is computed by.
struct Expression<'a> {
    body: &'a Body,
    root: Value,
    format: FloatFormat,
    /// Operands first. One that is used twice is here twice.
    operations: Vec<Value>,
    /// Each use of another value, from left to right.
    reads: Vec<Value>,
}

impl<'a> Expression<'a> {
    fn new(body: &'a Body, root: Value) -> Option<Self> {
        let &Type::Float(format) = body.values[root].ty.scalar() else { return None };
        let mut expression = Self { body, root, format, operations: Vec::new(), reads: Vec::new() };
        expression.collect(root, 0)?;
        Some(expression)
    }

    fn collect(&mut self, value: Value, depth: usize) -> Option<()> {
        let instruction = &self.body.values[value];
        if depth.max(self.operations.len()) > MAX_SIZE {
            return None;
        } else if is_operation(instruction) {
            instruction.locals().try_for_each(|operand| self.collect(operand, depth + 1))?;
            self.operations.push(value);
        } else {
            self.reads.push(value);
        }
        Some(())
    }

    /// With these variables for its reads.
    fn polynomial(&self, variables: impl IntoIterator<Item = u64>) -> Option<Polynomial> {
        self.evaluate(&Operand::Local(self.root), &mut variables.into_iter())
    }

    fn evaluate(&self, operand: &Operand, variables: &mut dyn Iterator<Item = u64>) -> Option<Polynomial> {
        let format = self.format;
        let instruction = match operand {
            Operand::Local(value) if is_operation(&self.body.values[*value]) => &self.body.values[*value],
            Operand::Constant(constant) => return Polynomial::sum([(Vec::new(), number(constant, format)?)], format),
            _ => return Polynomial::sum([(vec![(variables.next()?, false)], format.one())], format),
        };
        let left = self.evaluate(&instruction.operands[0], variables)?;
        let Opcode::FloatBinary(op) = instruction.opcode else { return Some(left.negated()) };
        let right = self.evaluate(&instruction.operands[1], variables)?;
        match op {
            FloatBinaryOp::FAdd => Polynomial::sum(left.0.into_iter().chain(right.0), format),
            FloatBinaryOp::FSub => Polynomial::sum(left.0.into_iter().chain(right.negated().0), format),
            FloatBinaryOp::FMul => left.times(&right, format),
            _ => left.times(&right.inverse(format)?, format),
        }
    }

    fn instructions(&self) -> impl Iterator<Item = &'a Instruction> {
        self.operations.iter().map(|&value| &self.body.values[value])
    }

    /// The flags that all its arithmetic has, and that a rewrite may therefore keep. `None` if it has no arithmetic.
    fn shared_flags(&self) -> Option<Flags> {
        self.instructions().filter(|it| it.opcode != Opcode::FNeg).map(|it| it.flags).reduce(|all, next| all & next)
    }

    /// Whether `new` is the same polynomial even if each of its reads of an undef operand gives another number.
    fn can_read_as(&self, new: &Self, keys: &Keys, new_keys: &Keys) -> bool {
        let alike = |read: &Value| (0..new.reads.len()).filter(|&at| new_keys[new.reads[at]] == keys[*read]).collect();
        let options: Vec<Vec<usize>> = self.reads.iter().map(alike).collect();
        let count = options.iter().fold(1usize, |count, options| count.saturating_mul(options.len().max(1)));
        let wanted = new.polynomial(0..);
        wanted.is_some()
            && (0..count.min(MAX_PAIRINGS)).any(|mut pairing| {
                let variables = options.iter().zip(&self.reads).map(|(options, &read)| {
                    let Some(at) = pairing.checked_rem(options.len()) else { return keys[read] | 1 << 63 };
                    pairing /= options.len();
                    options[at] as u64
                });
                self.polynomial(variables) == wanted
            })
    }
}

/// For each value a number that no other of the function has, and that its counterpart is likely to have.
type Keys = SecondaryMap<Value, u64>;

/// The keys, and each expression that something else than a larger one uses, with its polynomial.
fn survey(body: &Body) -> (Keys, Vec<(Expression<'_>, Polynomial)>) {
    let others = body.instructions().filter(|(_, user)| !is_operation(user));
    let roots: FxHashSet<_> = others.flat_map(|(_, user)| user.locals()).collect();
    let (mut keys, mut taken, mut expressions) = (Keys::new(), FxHashMap::default(), Vec::new());
    for value in body.params.iter().copied().chain(body.instructions().map(|(value, _)| value)) {
        let instruction = &body.values[value];
        let expression = (is_operation(instruction) && roots.contains(&value)).then(|| Expression::new(body, value));
        // A read that has no key yet is defined later in the text.
        let expression = expression.flatten().filter(|it| it.reads.iter().all(|&read| keys[read] != 0));
        let polynomial = expression.as_ref().and_then(|it| it.polynomial(it.reads.iter().map(|&read| keys[read])));
        let shape = match &polynomial {
            Some(polynomial) => FxBuildHasher.hash_one(polynomial),
            None => {
                let operands = instruction.locals().filter(|_| instruction.opcode != Opcode::Phi).map(|it| keys[it]);
                FxBuildHasher.hash_one((instruction.opcode.mnemonic(), &instruction.ty, operands.collect::<Vec<_>>()))
            }
        };
        let shape = u64::from(shape as u32 >> 1 | 1);
        keys[value] = shape << 32 | *taken.entry(shape).and_modify(|count| *count += 1).or_insert(0u64);
        expressions.extend(expression.zip(polynomial));
    }
    (keys, expressions)
}

/// The source with its expressions in the shapes that the target has. `None` if none can be given one.
pub(crate) fn reassociated([source, target]: [Subject<'_>; 2]) -> Option<Function> {
    let (old, new) = (source.function.body.as_ref()?, target.function.body.as_ref()?);
    old.instructions().find(|(_, instruction)| instruction.flags.contains(Flags::REASSOC))?;
    let ((keys, expressions), (new_keys, mut candidates)) = (survey(old), survey(new));
    let (mut body, mut replaced) = (old.clone(), FxHashSet::default());
    for (expression, polynomial) in &expressions {
        // A polynomial does not tell the sign of a zero.
        let keeps_signs = |flags: &Flags| flags.contains(Flags::NSZ) || !polynomial.0.is_empty();
        let Some(flags) = expression.shared_flags().filter(keeps_signs) else { continue };
        let (root, ty) = (expression.root, &old.values[expression.root].ty);
        let operands: FxHashMap<_, _> = expression.reads.iter().map(|&read| (keys[read], read)).collect();
        let fits = |(candidate, other): &(Expression<'_>, Polynomial)| {
            other == polynomial
                && new.values[candidate.root].ty == *ty
                && candidate.instructions().all(|instruction| flags.contains(instruction.flags))
                && candidate.reads.iter().all(|&read| operands.contains_key(&new_keys[read]))
        };
        let replacement = if let Some(at) = candidates.iter().position(fits) {
            let (candidate, _) = candidates.remove(at);
            let must_freeze = !expression.can_read_as(&candidate, &keys, &new_keys);
            copy(&mut body, root, &candidate, must_freeze, |read| operands[&new_keys[read]])
        } else {
            let only = match &Vec::from_iter(&polynomial.0)[..] {
                [] => Operand::Constant(ConstantKind::Zero.of(ty)),
                [(product, c)] if product.is_empty() => Operand::Constant(ConstantKind::Bits((*c).clone()).of(ty)),
                [(product, c)]
                    if **c == expression.format.one()
                        && let [(key, false)] = product[..] =>
                {
                    Operand::Local(operands[&key])
                }
                _ => continue,
            };
            // LLVM asks for `nnan` before it makes a number of `x - x` or `x * 0`.
            if matches!(only, Operand::Constant(_)) && !flags.contains(Flags::NNAN) {
                continue;
            }
            Instruction::new(Opcode::Cast(CastOp::Bitcast), ty.clone(), vec![only])
        };
        let Instruction { opcode, flags, operands, .. } = replacement;
        body.values[root] = Instruction { opcode, flags, operands, ..old.values[root].clone() };
        replaced.extend(expression.operations.iter().copied());
    }
    (!replaced.is_empty()).then(|| {
        remove_unused(&mut body, &replaced);
        Function { body: Some(body), ..source.function.clone() }
    })
}

/// Puts the operations of `expression` before `place`, all but the last, which it gives.
fn copy(
    body: &mut Body,
    place: Value,
    expression: &Expression<'_>,
    must_freeze: bool,
    operand_for: impl Fn(Value) -> Value,
) -> Instruction {
    let (mut copies, mut added) = (FxHashMap::default(), Vec::new());
    let mut add = |instruction| {
        added.push(body.values.push(instruction));
        added[added.len() - 1]
    };
    for &read in &expression.reads {
        let (operand, ty) = (operand_for(read), expression.body.values[read].ty.clone());
        let frozen = || add(Instruction::new(Opcode::Freeze, ty, vec![Operand::Local(operand)]));
        if must_freeze && expression.reads.iter().filter(|&&other| other == read).count() > 1 {
            copies.entry(read).or_insert_with(frozen);
        } else {
            copies.insert(read, operand);
        }
    }
    let copy_of = |value: Value, copies: &FxHashMap<Value, Value>| {
        let Instruction { opcode, flags, ty, operands, .. } = &expression.body.values[value];
        let operands = operands.iter().map(|operand| match operand {
            Operand::Local(inner) => Operand::Local(copies[inner]),
            constant => constant.clone(),
        });
        Instruction { flags: *flags, ..Instruction::new(opcode.clone(), ty.clone(), operands.collect()) }
    };
    for &value in expression.operations.iter().filter(|&&value| value != expression.root) {
        if !copies.contains_key(&value) {
            copies.insert(value, add(copy_of(value, &copies)));
        }
    }
    for block in body.blocks.values_mut() {
        if let Some(at) = block.instructions.iter().position(|&value| value == place) {
            block.instructions.splice(at..at, added.drain(..));
        }
    }
    copy_of(expression.root, &copies)
}

fn remove_unused(body: &mut Body, values: &FxHashSet<Value>) {
    let mut uses = body.use_counts();
    for &block in body.order.iter().rev() {
        let instructions = &mut body.blocks[block].instructions;
        for at in (0..instructions.len()).rev() {
            if values.contains(&instructions[at]) && uses[instructions[at]] == 0 {
                body.values[instructions.remove(at)].locals().for_each(|operand| uses[operand] -= 1);
            }
        }
    }
}
