//! Running a function before and after a change, and comparing results, calls and memory.

use super::{
    Fault,
    inputs::{self, Argument},
};
use crate::{Dice, edit, isolate::reachable, report::Kind};
use lockstep_bits::Word;
use lockstep_ir::{
    Attributes, CastOp, Effect, Instruction, MemoryEffects, Module, Name, Opcode, Type,
    interpreter::{Bench, Concrete, Interpreter, Limits, Stop, show_value},
    semantics::{Byte, CallSite, Folder, Lane, Lanes, Machine, Semantics, is_modelled_value_attribute},
};
use lockstep_refine::{Subject, is_library_function};
use sha2::{Digest, Sha256};

const RUNS: u64 = 6;
const LIMITS: Limits = Limits { steps: 3000, call_depth: 64 };

/// Something that a caller or a callee can see.
struct Observation {
    what: String,
    ty: Type,
    lanes: Lanes<Concrete>,
}

pub(super) fn first_difference(source: Subject<'_>, target: Subject<'_>, poison: bool) -> Option<Fault> {
    let experiment = Experiment::new(source, target)?;
    for run in 0..RUNS {
        match experiment.run(&inputs::arguments(source, run, poison)?) {
            Ok(None) | Err(Stop::Undefined(_)) => {}
            Ok(fault) => return fault,
            Err(_) => return None,
        }
    }
    None
}

/// Whether the interpreter knows every promise that the source makes, so that a difference is the compiler's fault.
pub(super) fn is_conclusive(source: Subject<'_>) -> bool {
    let is_known =
        |attributes: &Attributes| attributes.iter().all(|attribute| is_modelled_value_attribute(&attribute.name));
    let is_plain = |instruction: &Instruction| match &instruction.opcode {
        _ if instruction
            .metadata
            .iter()
            .any(|attached| !matches!(&*attached.kind, "range" | "noundef" | "nonnull" | "dbg" | "llvm.loop")) =>
        {
            false
        }
        Opcode::Cast(CastOp::IntToPtr) => false,
        Opcode::Call(call) => call.argument_attributes.iter().all(is_known) && !call.attributes.has("memory"),
        // Whether a pointer survives being copied as an integer is not settled.
        Opcode::Load(_) => !matches!(instruction.ty.scalar(), Type::Ptr(_)),
        _ => true,
    };
    let mut globals = reachable(source.module, source.id).into_iter().map(|id| &source.module.globals[id]);
    globals.all(|global| {
        global.name.starts_with("llvm.")
            || global.function().is_none_or(|function| {
                function.param_attributes.iter().all(is_known)
                    && function.body.as_ref().is_none_or(|body| {
                        !function.attributes.has("memory")
                            && body.instructions().all(|(_, instruction)| is_plain(instruction))
                    })
            })
    })
}

pub(super) struct Experiment<'a> {
    sides: [Subject<'a>; 2],
    /// Placed first and in this order, so that they have the same addresses on both sides.
    globals: Vec<Name>,
}

impl<'a> Experiment<'a> {
    /// `None` if two runs could differ through no fault of the compiler.
    pub fn new(source: Subject<'a>, target: Subject<'a>) -> Option<Self> {
        let needed = reachable(source.module, source.id);
        let is_placed = |id: &&_| !source.module.globals[**id].name.starts_with("llvm.");
        let globals: Vec<_> =
            needed.iter().filter(is_placed).map(|&id| source.module.globals[id].name.clone()).collect();
        let mut bodies = needed.iter().filter_map(|&id| source.module.globals[id].function()?.body.as_ref());
        let is_comparable = source.function.signature == target.function.signature
            && globals.iter().all(|name| target.module.global(name).is_some())
            && !bodies.any(|body| may_show_a_stack_address(source.module, body));
        is_comparable.then_some(Self { sides: [source, target], globals })
    }

    /// An error says why the run shows nothing.
    pub fn run(&self, arguments: &[Argument]) -> Result<Option<Fault>, Stop> {
        let expected = self.observe(0, arguments)?;
        let (expected, actual) = match self.observe(1, arguments) {
            Err(stop @ Stop::Undefined(_)) => (expected.last().map(describe), Some(format!("has {stop}"))),
            Err(stop) => return Err(stop),
            Ok(actual) => {
                let Some((old, new)) = expected.iter().zip(&actual).find(|(old, new)| !refines(old, new)) else {
                    return Ok(None);
                };
                (Some(describe(old)), Some(describe(new)))
            }
        };
        let (expected, actual) = (expected.unwrap_or_default(), actual.unwrap_or_default());
        let summary = format!("when run, the source {expected} and the target {actual}");
        Ok(Some(Fault {
            input: self.describe_input(arguments),
            expected,
            actual,
            ..Fault::new(Kind::WrongCode, summary)
        }))
    }

    /// Whether the source is defined on these arguments, whatever it chooses.
    pub fn source_is_defined(&self, arguments: &[Argument]) -> bool {
        self.observe(0, arguments).is_ok()
    }

    /// The calls, then the bytes that are left in memory, and the result last.
    fn observe(&self, side: usize, arguments: &[Argument]) -> Result<Vec<Observation>, Stop> {
        let (Subject { module, id, function }, mut seen, mut sink) = (self.sides[side], Vec::new(), std::io::sink());
        let mut callee = |name: &str, site: &CallSite<'_, Concrete>| stand_in(module, name, site, &mut seen);
        let bench = Bench { callee: &mut callee, leaves_choices_open: side == 0 };
        let mut interpreter = Interpreter::new(module, &mut sink, LIMITS).on_bench(bench);
        let mut objects = Vec::new();
        for name in &self.globals {
            let id = module.global(name).expect("both sides have it");
            let pointer = interpreter.global(id).map_err(Stop::Unsupported)?;
            let original =
                &self.sides[0].module.globals[self.sides[0].module.global(name).expect("both sides have it")];
            if original.variable().is_some_and(|variable| !variable.constant) && !original.linkage.is_local() {
                objects.push((format!("@{name}"), pointer));
            }
        }
        let mut values: Vec<Lanes<Concrete>> = Vec::new();
        for (position, (argument, ty)) in arguments.iter().zip(&function.signature.params).enumerate() {
            let value = match (argument, ty) {
                (Argument::Constant(constant), _) => Semantics { module, machine: &mut interpreter }.constant(constant),
                (Argument::Alias(earlier), _) => Ok(values[*earlier].clone()),
                (Argument::Object(bytes), &Type::Ptr(space)) => interpreter.new_object(bytes, space).map(|pointer| {
                    objects.push((format!("the object of argument {}", position + 1), pointer.clone()));
                    [pointer].into()
                }),
                (Argument::Object(_), _) => unreachable!("only a pointer gets an object"),
            };
            values.push(value.map_err(Stop::Unsupported)?);
        }
        let result = interpreter.run_on(id, values)?;
        let mut left = Vec::new();
        for (name, pointer) in objects {
            let lanes: Lanes<_> =
                interpreter.contents(&pointer).map_err(Stop::Unsupported)?.iter().map(Byte::to_lane).collect();
            left.push(Observation {
                what: format!("leaves in {name}"),
                ty: Type::vector(Type::Int(8), lanes.len() as u32),
                lanes,
            });
        }
        drop(interpreter);
        seen.extend(left);
        seen.push(Observation { what: "returns".into(), ty: function.signature.result.clone(), lanes: result });
        Ok(seen)
    }

    fn describe_input(&self, arguments: &[Argument]) -> String {
        let Subject { module, id, .. } = self.sides[0];
        let body = edit::body(module, id);
        let describe = |(argument, &param): (&Argument, _)| {
            let value = match argument {
                Argument::Constant(constant) => module.display_constant(constant).to_string(),
                Argument::Object(bytes) => format!("a pointer to {bytes:?}"),
                Argument::Alias(earlier) => body.display_value(body.params[*earlier]).to_string(),
            };
            format!("{} {} = {value}", body.values[param].ty, body.display_value(param))
        };
        arguments.iter().zip(&body.params).map(describe).collect::<Vec<_>>().join("; ")
    }
}

/// A compiler may put a stack object anywhere.
fn may_show_a_stack_address(module: &Module, body: &lockstep_ir::Body) -> bool {
    let shows_an_address = |instruction: &Instruction| {
        let is_pointer = |position: usize| {
            instruction
                .operands
                .get(position)
                .is_some_and(|operand| matches!(body.type_of(operand).scalar(), Type::Ptr(_)))
        };
        match instruction.opcode {
            Opcode::Cast(CastOp::PtrToInt | CastOp::PtrToAddr) => true,
            Opcode::ICmp(_) | Opcode::Store(_) | Opcode::Ret => is_pointer(0),
            Opcode::InsertValue(_) => is_pointer(1),
            Opcode::Call(_) => {
                let intrinsic = module.called_intrinsic(instruction);
                !intrinsic.is_some_and(|name| name.starts_with("mem") || name.starts_with("lifetime"))
                    && (1..instruction.operands.len()).any(is_pointer)
            }
            _ => false,
        }
    };
    let instructions = || body.instructions().map(|(_, instruction)| instruction);
    instructions().any(|instruction| matches!(instruction.opcode, Opcode::Alloca { .. }))
        && instructions().any(shows_an_address)
}

/// A callee that writes nothing. A pure one gives a hash of its arguments; any other notes the call.
fn stand_in(
    module: &Module,
    name: &str,
    site: &CallSite<'_, Concrete>,
    seen: &mut Vec<Observation>,
) -> Option<Lanes<Concrete>> {
    let effects =
        site.attributes().map(Attributes::memory).find(|effects| *effects != MemoryEffects::uniform(Effect::all()));
    let mut hash = Sha256::new_with_prefix(name);
    match effects.map(MemoryEffects::anywhere) {
        _ if is_library_function(name) || name.starts_with("llvm.") => return None,
        None => {
            hash.update(seen.len().to_le_bytes());
            let call = format!("calls @{name}");
            for (position, (&ty, lanes)) in site.argument_types.iter().zip(&site.arguments).enumerate() {
                let what = format!("{call} with argument {} =", position + 1);
                seen.push(Observation { what, ty: ty.clone(), lanes: lanes.clone() });
            }
            seen.push(Observation { what: call, ty: Type::Void, lanes: Lanes::new() });
        }
        Some(effect) if effect.is_empty() && site.has("willreturn") && site.has("nounwind") => {
            for lane in site.arguments.iter().flatten() {
                hash.update(lane.bits.known().filter(|_| lane.poison.is_false())?.low_u128().to_le_bytes());
            }
        }
        Some(_) => return None,
    }
    if site.call.signature.result == Type::Void {
        return Some(Lanes::new());
    }
    let result = inputs::constant(&mut Dice::new(&hash.finalize()), &site.call.signature.result, &[], false)?;
    let lanes = Semantics { module, machine: &mut Folder::default() }.constant(&result).ok()?;
    let concrete = |lane: Lane<_>| Lane {
        object: lane.object.map(|_| lockstep_bits::Bits::zero(Interpreter::OBJECT_WIDTH).into()),
        ..Lane::plain(Concrete::from(lane.bits))
    };
    Some(lanes.into_iter().map(concrete).collect())
}

fn refines(old: &Observation, new: &Observation) -> bool {
    let lane_refines = |(old, new): (&Lane<Concrete>, &Lane<Concrete>)| {
        !old.poison.is_false()
            || old.bits.known().is_none_or(|bits| new.poison.value.is_zero() && new.bits.value == *bits)
    };
    old.what == new.what && old.lanes.iter().zip(&new.lanes).all(lane_refines)
}

fn describe(observation: &Observation) -> String {
    let value = show_value(&observation.ty, &observation.lanes, false, &|_, address| format!("0x{address:x}"));
    if observation.ty == Type::Void { observation.what.clone() } else { format!("{} {value}", observation.what) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Generator;

    #[test]
    fn most_generated_functions_are_defined_and_agree_with_themselves() {
        let batch = Generator::default().batch(4, 0, 1000);
        let subjects = || batch.functions.iter().map(|name| Subject::named(&batch.module, name).unwrap());
        let is_defined = |&subject: &Subject<'_>| {
            let mut given = (0..RUNS).filter_map(|run| inputs::arguments(subject, run, false));
            Experiment::new(subject, subject)
                .is_some_and(|experiment| given.any(|given| experiment.source_is_defined(&given)))
        };
        assert!(subjects().filter(is_defined).count() > 850);
        assert!(subjects().all(|subject| first_difference(subject, subject, true).is_none()));
    }

    #[test]
    fn results_calls_memory_and_undefined_behaviour_are_compared() {
        let source = "@g = global i8 0
            declare void @use(i8)
            define i8 @f(i8 %x, ptr %p) {
              %a = add i8 %x, 1
              store i8 2, ptr %p
              store i8 3, ptr @g
              call void @use(i8 4)
              %unused = udiv i8 %x, 5
              ret i8 %a
            }";
        for (old, new, actual) in [
            ("%x, 1", "%x, 9", "returns"),
            ("i8 2", "i8 9", "leaves in the object of argument 2"),
            ("i8 3", "i8 poison", "leaves in @g <poison>"),
            ("i8 4", "i8 9", "calls @use with argument 1 = 9"),
            ("call void @use(i8 4)", "", "leaves in @g"),
            ("%x, 5", "%x, 0", "has undefined behaviour"),
        ] {
            let modules = [source, &source.replace(old, new)].map(|text| lockstep_ir::read(text).unwrap());
            let [source, target] = modules.each_ref().map(|module| Subject::named(module, "f").unwrap());
            let fault = first_difference(source, target, true).unwrap();
            assert!(fault.actual.starts_with(actual), "{fault:?}");
        }
    }
}
