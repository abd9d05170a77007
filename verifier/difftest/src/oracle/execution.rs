//! Running a function before and after a change, and comparing results, calls and memory.

use super::{
    Fault,
    inputs::{self, Argument},
    limits,
    runnable::runnable,
};
use crate::{Dice, edit, isolate::reachable, report::Kind};
use lockstep_bits::Word;
use lockstep_ir::{
    Attributes, Effect, MemoryEffects, Module, Name, Type,
    interpreter::{Bench, Concrete, Interpreter, Limits, Stop, show_value},
    semantics::{Byte, CallSite, Folder, Lane, Lanes, Machine, Semantics},
};
use lockstep_refine::{Subject, is_library_function};
use sha2::{Digest, Sha256};

const RUNS: u64 = 6;
const LIMITS: Limits = Limits { steps: 3000, call_depth: 64 };

/// Something that a caller or a callee can see.
pub(super) struct Observation {
    pub what: String,
    pub ty: Type,
    pub lanes: Lanes<Concrete>,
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

pub(super) struct Experiment<'a> {
    sides: [Subject<'a>; 2],
    /// Each side, if it had to be made runnable.
    rewritten: [Option<Module>; 2],
    /// Placed first and in this order, so that they have the same addresses on both sides.
    globals: Vec<Name>,
}

impl<'a> Experiment<'a> {
    /// `None` if two runs could differ through no fault of the compiler.
    pub fn new(source: Subject<'a>, target: Subject<'a>) -> Option<Self> {
        let is_comparable = source.function.signature == target.function.signature
            && limits::promises_are_checked(source)
            && !limits::may_depend_on_a_new_address(source);
        let names = is_comparable
            .then(|| reachable(source.module, source.id))?
            .into_iter()
            .map(|id| &source.module.globals[id].name);
        let globals: Vec<_> =
            names.filter(|name| !name.starts_with("llvm.") && !is_library_function(name)).cloned().collect();
        globals.iter().all(|name| target.module.global(name).is_some()).then(|| {
            let rewritten =
                [(source, true), (target, false)].map(|(side, is_source)| runnable(side, is_source, &globals));
            Self { sides: [source, target], rewritten, globals }
        })
    }

    fn side(&self, side: usize) -> Subject<'_> {
        let given = self.sides[side];
        let rewritten = self.rewritten[side].as_ref();
        rewritten.and_then(|module| Subject::named(module, &given.module.globals[given.id].name)).unwrap_or(given)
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
        let (Subject { module, id, function }, mut sink) = (self.side(side), std::io::sink());
        let seen = std::cell::RefCell::default();
        let callee = |_: &mut Interpreter<'_>, name: &str, site: &CallSite<'_, Concrete>| {
            stand_in(module, name, site, &mut seen.borrow_mut())
        };
        let bench = Bench { callee: &callee, leaves_choices_open: side == 0 };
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
        let values = Argument::values(arguments, &function.signature.params, module, &mut interpreter)?;
        for (position, _) in arguments.iter().enumerate().filter(|(_, it)| matches!(it, Argument::Object(_))) {
            objects.push((format!("the object of argument {}", position + 1), values[position][0].clone()));
        }
        let first_new = interpreter.new_object(&[], 0).map_err(Stop::Unsupported)?.provenance().value.low_u64();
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
        let mut seen = seen.take();
        seen.extend(left);
        seen.push(Observation { what: "returns".into(), ty: function.signature.result.clone(), lanes: result });
        // Any address will do for an object that the source made itself.
        let is_new =
            |lane: &&mut Lane<Concrete>| lane.object.as_ref().is_some_and(|it| it.value.low_u64() >= first_new);
        for lane in seen.iter_mut().filter(|_| side == 0).flat_map(|it| &mut it.lanes).filter(is_new) {
            lane.poison = lockstep_bits::Bits::from_bool(true).into();
        }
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

/// A callee that writes nothing. One with limited effects gives a hash of its numbers; any other notes the call.
pub(super) fn stand_in(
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
        Some(_) if site.has("willreturn") && site.has("nounwind") => {
            for lane in site.arguments.iter().flatten().filter(|lane| lane.object.is_none()) {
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

pub(super) fn refines(old: &Observation, new: &Observation) -> bool {
    let lane_refines = |(old, new): (&Lane<Concrete>, &Lane<Concrete>)| {
        !old.poison.is_false()
            || old.bits.known().is_none_or(|bits| new.poison.value.is_zero() && new.bits.value == *bits)
    };
    old.what == new.what && old.lanes.iter().zip(&new.lanes).all(lane_refines)
}

pub(super) fn describe(observation: &Observation) -> String {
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

    fn difference(source: &str, target: &str) -> Option<Fault> {
        let modules = [source, target].map(|text| lockstep_ir::read(text).unwrap());
        let [source, target] = modules.each_ref().map(|module| Subject::named(module, "f").unwrap());
        first_difference(source, target, false)
    }

    /// Each body returns 3, and is seen to differ from one that does not.
    #[test]
    fn the_library_atomics_and_exceptions_are_run() {
        let declarations = r#"@text = constant [4 x i8] c"abc\00"
            declare ptr @calloc(i64, i64)  declare ptr @realloc(ptr, i64)  declare void @free(ptr)
            declare i64 @strlen(ptr)  declare ptr @strcpy(ptr, ptr)  declare ptr @strchr(ptr, i32)
            declare i32 @strcmp(ptr, ptr)  declare i32 @memcmp(ptr, ptr, i64)  declare void @lend(ptr)"#;
        let function = |body: &str| format!("{declarations} define i64 @f(ptr %p) personality ptr @lend {{ {body} }}");
        for body in [
            "%a = call ptr @calloc(i64 1, i64 8)  store i8 3, ptr %a  %b = call ptr @realloc(ptr %a, i64 9)
             %r = load i64, ptr %b  call void @free(ptr %b)",
            "%s = alloca i32  call ptr @strcpy(ptr %s, ptr @text)  %r = call i64 @strlen(ptr %s)",
            "%c = call ptr @strchr(ptr @text, i32 98)  %n = call i64 @strlen(ptr %c)  %r = add i64 %n, 1",
            "%a = call i32 @strcmp(ptr @text, ptr @text)  %b = call i32 @memcmp(ptr @text, ptr @text, i64 4)
             %c = or i32 %a, %b  %d = zext i32 %c to i64  %r = add i64 %d, 3",
            "%s = alloca i64  store volatile i64 5, ptr %s  fence seq_cst  atomicrmw sub ptr %s, i64 1 monotonic, align 8
             cmpxchg ptr %s, i64 4, i64 3 seq_cst monotonic, align 8  %r = load atomic i64, ptr %s acquire, align 8",
        ] {
            let source = function(&format!("{body} ret i64 %r"));
            assert!(difference(&source, &function("ret i64 3")).is_none(), "{body}");
            assert!(difference(&source, &function("ret i64 4")).is_some(), "{body}");
        }
        let invoke = function(
            "%s = alloca i8  invoke void @lend(ptr %s) to label %done unwind label %pad
             done: ret i64 3  pad: landingpad i8 cleanup  ret i64 0",
        );
        assert!(
            difference(&invoke, &function("%t = alloca i8  %s = alloca i8  call void @lend(ptr %s)  ret i64 3"))
                .is_none()
        );
        assert!(difference(&invoke, &function("ret i64 3")).is_some());
    }

    #[test]
    fn a_promise_that_the_interpreter_does_not_check_is_never_broken() {
        let function = |first: &str, tags: [&str; 2], result: &str| {
            format!(
                "define i8 @f(ptr {first} %p, ptr %q) {{ store i8 1, ptr %p {}  store i8 2, ptr %q {}
                   %r = load i8, ptr %p  ret i8 {result} }}  !0 = !{{i8 0}}  !1 = !{{i8 1}}",
                tags[0], tags[1]
            )
        };
        let differs =
            |first, tags, result| difference(&function(first, tags, "%r"), &function(first, tags, result)).is_some();
        assert!(differs("", ["", ""], "1"));
        for (first, tags) in [("noalias", ["", ""]), ("", [", !tbaa !0", ", !tbaa !1"])] {
            assert!(!differs(first, tags, "1") && differs(first, tags, "2"));
        }
        assert!(!differs("readonly", ["", ""], "2"));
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
