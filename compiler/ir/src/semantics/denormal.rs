//! `"denormal-fp-math"`: a subnormal operand counts as zero, and a subnormal result may become one.

use super::{
    Lane, Lanes, Machine, Semantics, Unsupported, called_global, float::in_class, long_double::is_float_operation,
};
use crate::{AttributeValue, Attributes, Function, Instruction, Module, Opcode, Type};
use lockstep_bits::{FloatFormat, Word};

const SUBNORMAL: u64 = 0x90;
/// The intrinsics that are one arithmetic operation, but for the minima and maxima.
const ARITHMETIC: [&str; 11] =
    ["fma", "fmuladd", "sqrt", "canonicalize", "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint"];

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Ieee,
    PreserveSign,
    PositiveZero,
}

#[derive(Clone, Copy)]
struct Modes {
    result: Mode,
    operand: Mode,
}

/// What one function does with subnormal numbers.
#[derive(Clone, Copy)]
pub struct Denormals {
    single: Modes,
    other: Modes,
}

fn modes(attributes: &Attributes, name: &str, default: Modes) -> Result<Modes, Unsupported> {
    let Some(attribute) = attributes.iter().find(|attribute| &*attribute.name == name) else { return Ok(default) };
    let AttributeValue::String(Some(text)) = &attribute.value else { return Ok(default) };
    let mode = |text| match text {
        "ieee" => Ok(Mode::Ieee),
        "preserve-sign" => Ok(Mode::PreserveSign),
        "positive-zero" => Ok(Mode::PositiveZero),
        _ => Err(Unsupported(format!("attribute {attribute}"))),
    };
    let (result, operand) = text.split_once(',').unwrap_or((text, text));
    Ok(Modes { result: mode(result)?, operand: mode(operand)? })
}

impl Denormals {
    pub(super) fn of(function: &Function) -> Result<Self, Unsupported> {
        let other = modes(&function.attributes, "denormal-fp-math", Modes { result: Mode::Ieee, operand: Mode::Ieee })?;
        Ok(Self { single: modes(&function.attributes, "denormal-fp-math-f32", other)?, other })
    }

    fn for_format(self, format: FloatFormat) -> Modes {
        if format == FloatFormat::Single { self.single } else { self.other }
    }
}

/// Whether flushing its operands and its result gives it its whole meaning.
pub(super) fn is_flushable(module: &Module, instruction: &Instruction) -> bool {
    let Opcode::Call(call) = &instruction.opcode else {
        return is_float_operation(&instruction.opcode) && instruction.opcode != Opcode::FNeg;
    };
    // A promise about a class would have to be checked outside the flushing.
    let declared = called_global(instruction).and_then(|id| module.globals[id].function());
    let declared = declared.into_iter().flat_map(|it| it.param_attributes.iter().chain([&it.result_attributes]));
    let mut attributes = call.argument_attributes.iter().chain([&call.result_attributes]).chain(declared);
    let is_arithmetic = |name: &str| ARITHMETIC.contains(&name) || name.starts_with("min") || name.starts_with("max");
    module.called_intrinsic(instruction).is_some_and(is_arithmetic) && !attributes.any(|it| it.has("nofpclass"))
}

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn flush_operands(&mut self, denormals: Denormals, types: &[&Type], operands: &mut [Lanes<M::Word>]) {
        for (ty, lanes) in types.iter().zip(operands) {
            let &Type::Float(format) = ty.scalar() else { continue };
            let always = self.truth(true);
            lanes.iter_mut().for_each(|lane| self.flush(denormals.for_format(format).operand, format, lane, &always));
        }
    }

    pub(super) fn flush_result(&mut self, denormals: Denormals, ty: &Type, lanes: &mut [Lane<M::Word>]) {
        let &Type::Float(format) = ty.scalar() else { return };
        for lane in lanes {
            let is_flushed = self.machine.choice(1);
            self.flush(denormals.for_format(format).result, format, lane, &is_flushed);
        }
    }

    fn flush(&mut self, mode: Mode, format: FloatFormat, lane: &mut Lane<M::Word>, condition: &M::Word) {
        let is_subnormal = in_class(&lane.bits, format, SUBNORMAL).and(&self.truth(mode != Mode::Ieee));
        self.machine.inexact_if(&is_subnormal, "LLVM does not always flush the subnormal numbers that it says it does");
        let zero = lane.bits.number(0).flip_sign(&lane.bits.sign().and(&self.truth(mode == Mode::PreserveSign)));
        lane.bits = is_subnormal.and(condition).ite(&zero, &lane.bits);
    }
}
