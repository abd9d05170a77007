//! `llvm.experimental.constrained.*`: floats in a rounding mode that calls can change, and with exceptions.
//!
//! Which exceptions an operation raises has no model. One that may be observed is an opaque event instead, so both
//! sides must do it on the same operands.

use super::{Fault, Lane, Lanes, Machine, Semantics, Unsupported, float, instruction::across};
use crate::{CastOp, Flags, FloatBinaryOp, FloatPredicate, Instruction, Module, Opcode, Operand, Piece, Type};
use lockstep_bits::{FloatOp, Rounding, Word, soft};

const PREFIX: &str = "experimental.constrained.";
/// Not LLVM's. The values are those of `fpexcept.strict`, but nothing observes the exceptions.
pub const UNOBSERVED_EXCEPTIONS: &str = "fpexcept.unobserved";

/// `fadd` for `experimental.constrained.fadd`.
pub(super) fn constrained_operation(intrinsic: &str) -> Option<&str> {
    intrinsic.strip_prefix(PREFIX)
}

/// `text` for the operand `metadata !"text"`.
fn metadata_string(operand: &Operand) -> Option<&str> {
    let Operand::Metadata(template) = operand else { return None };
    let [Piece::Text(text)] = &template.pieces[..] else { return None };
    text.trim().strip_prefix("!\"")?.strip_suffix('"')
}

impl Module {
    /// For a call of a constrained intrinsic, the position and text of the operand that starts with `fpexcept.`.
    pub fn exception_behaviour<'i>(&self, instruction: &'i Instruction) -> Option<(usize, &'i str)> {
        constrained_operation(self.called_intrinsic(instruction)?)?;
        let strings =
            instruction.operands.iter().enumerate().filter_map(|(at, operand)| Some((at, metadata_string(operand)?)));
        strings.into_iter().find(|(_, text)| text.starts_with("fpexcept."))
    }
}

/// The instruction that does the same in the default environment, if it is no intrinsic.
fn plain_opcode(operation: &str, strings: &[&str]) -> Option<Opcode> {
    match operation {
        "fcmp" | "fcmps" => FloatPredicate::from_keyword(strings.first()?).map(Opcode::FCmp),
        _ => FloatBinaryOp::from_keyword(operation).map(Opcode::FloatBinary).or_else(|| {
            CastOp::from_keyword(operation).map(Opcode::Cast).filter(super::long_double::is_float_operation)
        }),
    }
}

/// Whether the types are those that the instruction takes.
fn is_well_typed(opcode: &Opcode, ty: &Type, types: &[&Type]) -> bool {
    let same_shape = types.iter().all(|other| other.vector_shape() == ty.vector_shape());
    same_shape
        && match (opcode, types, types.first().map(|first| first.scalar()), ty.scalar()) {
            (Opcode::FloatBinary(_), [a, b], _, Type::Float(_)) => *a == ty && *b == ty,
            (Opcode::FCmp(_), [a, b], Some(Type::Float(_)), Type::Int(1)) => a == b,
            (Opcode::Cast(CastOp::FpTrunc | CastOp::FpExt), [_], Some(Type::Float(_)), Type::Float(_))
            | (Opcode::Cast(CastOp::FpToUi | CastOp::FpToSi), [_], Some(Type::Float(_)), Type::Int(_))
            | (Opcode::Cast(CastOp::UiToFp | CastOp::SiToFp), [_], Some(Type::Int(_)), Type::Float(_)) => true,
            _ => false,
        }
}

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn constrained(
        &mut self,
        operation: &str,
        instruction: &Instruction,
        types: &[&Type],
        arguments: &[Lanes<M::Word>],
    ) -> Result<Lanes<M::Word>, Unsupported> {
        let unsupported = || Unsupported(format!("intrinsic llvm.{PREFIX}{operation} with these operands"));
        let strings: Vec<_> = instruction.operands.iter().filter_map(metadata_string).collect();
        let count = types.len().checked_sub(strings.len()).filter(|&count| count > 0).ok_or_else(unsupported)?;
        let (types, arguments) = (&types[..count], &arguments[..count]);
        if types.contains(&&Type::Metadata) {
            return Err(unsupported());
        }
        let mode = match strings[..] {
            [mode, _] if !operation.starts_with("fcmp") => self.declared_mode(mode).ok_or_else(unsupported)?,
            [_] | [_, _] => Rounding::NearestEven.word(&self.truth(false)),
            _ => return Err(unsupported()),
        };
        let behaviour = strings[strings.len() - 1];
        match behaviour {
            "fpexcept.strict" | "fpexcept.maytrap" if M::HAS_EVENTS => {
                self.machine.inexact("which float exceptions an operation raises is not modelled");
                let operands = types.iter().copied().cloned().zip(arguments.iter().cloned()).collect();
                self.machine.opaque(format!("{operation} {} {strings:?}", instruction.ty), operands, &Type::Void)?;
            }
            "fpexcept.strict" | "fpexcept.maytrap" | "fpexcept.ignore" | UNOBSERVED_EXCEPTIONS => {}
            _ => return Err(unsupported()),
        }
        self.as_ieee(false, &instruction.ty, types, arguments, |this, ty, types, arguments| {
            let (opcode, flags) = (plain_opcode(operation, &strings), instruction.flags);
            if opcode.as_ref().is_some_and(|opcode| !is_well_typed(opcode, ty, types)) {
                return Err(unsupported());
            }
            let call = Rounded { operation, flags, ty, types, mode: &mode };
            let lanes = match this.rounded_exactly(&call, opcode.as_ref(), arguments) {
                Some(lanes) => lanes,
                None => {
                    let nearest = match &opcode {
                        Some(opcode) => this.compute(opcode, flags, ty, types, arguments)?,
                        None => this.value_intrinsic(operation, flags, ty, types, arguments)?,
                    };
                    this.rounded_somehow(&call, nearest, arguments)?
                }
            };
            // LLVM lets a signalling NaN pass unchanged where exceptions are ignored.
            Ok(match ty.scalar() {
                Type::Float(format) if behaviour != "fpexcept.ignore" => {
                    lanes.iter().map(|lane| float::quieted(lane, *format)).collect()
                }
                _ => lanes,
            })
        })
    }

    /// The mode in force, which must be the one that is named.
    fn declared_mode(&mut self, name: &str) -> Option<M::Word> {
        let actual = self.machine.rounding_mode();
        let declared = match name.strip_prefix("round.")? {
            "dynamic" => return Some(actual),
            "tonearest" => Rounding::NearestEven,
            "tonearestaway" => Rounding::NearestAway,
            "upward" => Rounding::Up,
            "downward" => Rounding::Down,
            "towardzero" => Rounding::TowardZero,
            _ => return None,
        };
        let is_wrong = declared.is(&actual).not();
        self.machine.inexact_if(&is_wrong, "only in a rounding mode other than one that the target assumes");
        self.machine.undefined_if(is_wrong, Fault::RoundingMode);
        Some(declared.word(&actual))
    }

    /// The operations that have a model in every mode.
    fn rounded_exactly(
        &mut self,
        call: &Rounded<'_, M::Word>,
        opcode: Option<&Opcode>,
        arguments: &[Lanes<M::Word>],
    ) -> Option<Lanes<M::Word>> {
        let (&Type::Float(to), mode) = (call.ty.scalar(), call.mode) else { return None };
        let op = match (opcode, call.types[0].scalar()) {
            (Some(Opcode::FloatBinary(FloatBinaryOp::FAdd | FloatBinaryOp::FSub)), _) => FloatOp::Add(to),
            (Some(Opcode::FloatBinary(FloatBinaryOp::FMul)), _) => FloatOp::Mul(to),
            (Some(Opcode::FloatBinary(FloatBinaryOp::FDiv)), _) => FloatOp::Div(to),
            (Some(Opcode::Cast(CastOp::FpTrunc)), &Type::Float(from)) => FloatOp::Convert { from, to },
            (Some(Opcode::Cast(op)), Type::Int(_)) => FloatOp::FromInt { signed: *op == CastOp::SiToFp, to },
            (None, _) if matches!(call.operation, "rint" | "nearbyint") && call.types == [call.ty] => {
                FloatOp::RoundToIntegral(to, Rounding::NearestEven)
            }
            _ => return None,
        };
        let compute = |inputs: &[M::Word]| {
            let mut inputs = inputs.to_vec();
            if call.operation == "fsub" {
                inputs[1] = float::negate(&inputs[1]);
            }
            let directed = match op {
                FloatOp::RoundToIntegral(..) => soft::round_to_integral(&inputs[0], to, mode),
                _ => soft::apply(op, &inputs, mode).expect("an operation that is built from integer ones"),
            };
            Rounding::NearestEven.is(mode).ite(&M::Word::float(op, &inputs.iter().collect::<Vec<_>>()), &directed)
        };
        let lane = |x: &[Lane<M::Word>]| match op {
            FloatOp::FromInt { .. } => Ok(Lane::new(compute(std::slice::from_ref(&x[0].bits)), x[0].poison.clone())),
            _ => Ok::<_, ()>(self.float_math(call.flags, op.format(), to, x, |_, inputs| compute(inputs))),
        };
        across(arguments, lane).ok()
    }

    /// In any mode but the default one, the result is an unknown function of the mode and the operands.
    fn rounded_somehow(
        &mut self,
        call: &Rounded<'_, M::Word>,
        nearest: Lanes<M::Word>,
        arguments: &[Lanes<M::Word>],
    ) -> Result<Lanes<M::Word>, Unsupported> {
        let is_default = Rounding::NearestEven.is(call.mode);
        if call.operation == "frem" || is_default.is_true() {
            return Ok(nearest);
        }
        let name = format!("{} {:?} {} {}", call.operation, call.flags, call.types[0].scalar(), call.ty.scalar());
        self.machine
            .inexact_if(&is_default.not(), &format!("{} in this rounding mode is not modelled", call.operation));
        across(&[arguments, &[nearest]].concat(), |lanes| {
            let (nearest, operands) = lanes.split_last().expect("a result");
            let inputs: Vec<_> = operands.iter().map(|lane| &lane.bits).chain([call.mode]).cloned().collect();
            let other = self.machine.uninterpreted(&name, nearest.bits.width() + 1, &inputs)?;
            let is_excluded = other.sign().and(&self.truth(call.flags.intersects(Flags::NNAN | Flags::NINF)));
            let poison = is_excluded.or_any(operands.iter().map(|lane| lane.poison.clone()));
            Ok(Lane::select(&is_default, nearest, &Lane::new(other.magnitude(), poison)))
        })
    }
}

struct Rounded<'a, W> {
    operation: &'a str,
    flags: Flags,
    ty: &'a Type,
    types: &'a [&'a Type],
    mode: &'a W,
}
