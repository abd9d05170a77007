//! Arguments on which to run a function. They depend on nothing but the function, so a fault shows again when replayed.

use crate::{Dice, edit};
use lockstep_bits::Bits;
use lockstep_ir::{
    Constant, ConstantKind, Module, Type,
    interpreter::{Concrete, Interpreter, Stop},
    semantics::{Lanes, Semantics},
};
use lockstep_refine::Subject;
use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};

const OBJECT_BYTES: usize = 32;
const BYTES_PER_ARGUMENT: usize = 64;

pub(super) enum Argument {
    Constant(Constant),
    /// A pointer to a new object with these bytes.
    Object(Vec<u8>),
    /// The same as an earlier argument.
    Alias(usize),
}

impl Argument {
    /// What the interpreter passes for each.
    pub fn values(
        arguments: &[Self],
        types: &[Type],
        module: &Module,
        interpreter: &mut Interpreter<'_>,
    ) -> Result<Vec<Lanes<Concrete>>, Stop> {
        let mut values: Vec<Lanes<Concrete>> = Vec::new();
        for (argument, ty) in arguments.iter().zip(types) {
            let value = match (argument, ty) {
                (Self::Constant(constant), _) => Semantics { module, machine: interpreter }.constant(constant),
                (Self::Alias(earlier), _) => Ok(values[*earlier].clone()),
                (Self::Object(bytes), &Type::Ptr(space)) => interpreter.new_object(bytes, space).map(|it| [it].into()),
                (Self::Object(_), _) => unreachable!("only a pointer gets an object"),
            };
            values.push(value.map_err(Stop::Unsupported)?);
        }
        Ok(values)
    }
}

/// The arguments of run number `run`, or `None` if a parameter has a type that cannot be given one.
pub(super) fn arguments(subject: Subject<'_>, run: u64, poison: bool) -> Option<Vec<Argument>> {
    let operands =
        edit::body(subject.module, subject.id).instructions().flat_map(|(_, instruction)| &instruction.operands);
    let numbers: Vec<_> = operands.filter_map(|operand| lockstep_rules::number(subject.module, operand)).collect();
    let (types, mut random) = (&subject.function.signature.params, Xoshiro256PlusPlus::seed_from_u64(run));
    let may_alias = !super::limits::needs_separate_objects(subject);
    let argument = |(position, ty): (usize, &Type)| {
        let mut bytes = [0; BYTES_PER_ARGUMENT];
        random.fill_bytes(&mut bytes);
        let mut dice = Dice::new(&bytes);
        match (ty, types[..position].iter().rposition(|earlier| earlier == ty)) {
            (Type::Ptr(_), Some(earlier)) if dice.one_in(4) && may_alias => Some(Argument::Alias(earlier)),
            (Type::Ptr(_), _) => {
                Some(Argument::Object((0..OBJECT_BYTES).map(|_| dice.integer(8).low_u64() as u8).collect()))
            }
            _ => constant(&mut dice, ty, &numbers, poison && run % 4 == 3).map(Argument::Constant),
        }
    };
    types.iter().enumerate().map(argument).collect()
}

pub(super) fn constant(dice: &mut Dice<'_>, ty: &Type, numbers: &[Bits], poison: bool) -> Option<Constant> {
    let kind = match *ty {
        Type::Int(_) | Type::Float(_) if poison && dice.one_in(4) => ConstantKind::Poison,
        Type::Int(width @ ..=1024) => ConstantKind::Bits(match dice.pick_any(numbers.iter()) {
            Some(known) if dice.one_in(3) => dice.related(known, width),
            _ => dice.integer(width),
        }),
        Type::Float(format) => ConstantKind::Bits(dice.float(format)),
        Type::Ptr(_) => ConstantKind::Zero,
        _ => {
            let count =
                ty.member_count().filter(|&count| count <= 64 && !matches!(ty.vector_shape(), Some((_, true))))?;
            let member = |index| constant(dice, ty.member(index)?, numbers, poison);
            ConstantKind::Aggregate((0..count).map(member).collect::<Option<_>>()?)
        }
    };
    Some(kind.of(ty))
}
