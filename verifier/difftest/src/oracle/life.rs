//! One life of a module on the interpreter: its constructors, some calls of its exported functions, its exit handlers.

use super::execution::{Observation, stand_in};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    Module, Type,
    interpreter::{Bench, Concrete, Interpreter, Limits, Stop},
    semantics::{Byte, CallSite, Lane, Lanes, Machine},
};
use lockstep_refine::is_library_function;
use std::cell::RefCell;

const LIMITS: Limits = Limits { steps: 20_000, call_depth: 64 };
/// What a pointer argument points to.
pub(super) const OBJECT: &str = "life.object";

pub(super) struct Call {
    pub convention: String,
    pub result: Type,
    /// Such as `@f(i8 1)`.
    pub text: String,
}

pub(super) struct Life {
    pub calls: Vec<Call>,
    /// What each callee without a result calls, unless it is called from there.
    pub callback: Option<Call>,
}

impl Call {
    fn code(&self) -> String {
        let Self { convention, result, text } = self;
        match result {
            Type::Void => format!("call {convention} void {text}\n"),
            _ => format!(
                "%result = call {convention} {result} {text}\ncall void (...) @life.returned({result} %result)\n"
            ),
        }
    }
}

/// The module with a function for each call, and with a body for each callee that calls back.
fn staged(module: &Module, life: &Life) -> Option<Module> {
    let (mut module, mut text) = (module.clone(), String::new());
    for (number, call) in life.calls.iter().enumerate() {
        text += &format!("define void @life.{number}() {{\n{}ret void }}\n", call.code());
    }
    for id in module.order.clone() {
        let Some(callback) = &life.callback else { break };
        let name = module.globals[id].name.clone();
        let Some(callee) = module.globals[id].function().filter(|it| it.body.is_none() && it.attributes.0.is_empty())
        else {
            continue;
        };
        let signature = &callee.signature;
        if signature.result == Type::Void
            && !signature.variadic
            && !name.starts_with("llvm.")
            && !is_library_function(&name)
        {
            let params = signature.params.iter().enumerate().map(|(position, ty)| format!("{ty} %p{position}"));
            let (params, name) = (params.collect::<Vec<_>>().join(", "), lockstep_ir::display_name(&name));
            let outside = format!("@\"outside.{}\"", name.to_string().trim_matches('"'));
            text += &format!(
                "declare void {outside}({params})
                 define void @{name}({params}) {{
                   call void {outside}({params})
                   %busy = load i1, ptr @life.busy
                   br i1 %busy, label %done, label %back
                 back:
                   store i1 true, ptr @life.busy
                   {}store i1 false, ptr @life.busy
                   br label %done
                 done:
                   ret void
                 }}\n",
                callback.code()
            );
            module.order.retain(|&other| other != id);
        }
    }
    let support = "@life.object = global [32 x i8] zeroinitializer, align 16
        @life.busy = global i1 false
        declare void @life.returned(...)
        define void @life.start() { ret void }";
    lockstep_ir::read(&format!("{module}{text}{support}")).ok()
}

/// An error gives the call at which the life ended, if it was one.
pub(super) fn live(
    module: &Module,
    life: &Life,
    exported: &[&str],
    is_source: bool,
    shift: usize,
) -> Result<Vec<Observation>, (Option<usize>, Stop)> {
    let unsupported = |construct| (None, Stop::Unsupported(construct));
    let module = &staged(module, life).ok_or((None, Stop::Limit("names")))?;
    let (seen, handlers, mut sink) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()), std::io::sink());
    let mut callee = |name: &str, site: &CallSite<'_, Concrete>| match (name, &site.arguments[..]) {
        ("__cxa_atexit", [handler, object, _]) => {
            handlers.borrow_mut().push((handler.first()?.clone(), object.clone()));
            Some([Lane::plain(Bits::zero(site.call.signature.result.number_width()?).into())].into())
        }
        ("life.returned", [lanes]) => {
            let (what, ty) = ("returns".into(), site.argument_types[0].clone());
            seen.borrow_mut().push(Observation { what, ty, lanes: lanes.clone() });
            Some(Lanes::new())
        }
        _ => stand_in(module, name, site, &mut seen.borrow_mut()),
    };
    let bench = Bench { callee: &mut callee, leaves_choices_open: is_source };
    let mut interpreter = Interpreter::new(module, &mut sink, LIMITS).on_bench(bench);
    interpreter.new_object(&vec![0; shift], 0).map_err(unsupported)?;
    let named = |name: &str| module.global(name).ok_or((None, Stop::Limit("names")));
    let look = |interpreter: &mut Interpreter<'_>| {
        exported.iter().chain(&[OBJECT]).try_for_each(|name| {
            let pointer = interpreter.global(named(name)?).map_err(unsupported)?;
            let lanes: Lanes<_> =
                interpreter.contents(&pointer).map_err(unsupported)?.iter().map(Byte::to_lane).collect();
            let (what, ty) = (format!("leaves in @{name}"), Type::vector(Type::Int(8), lanes.len() as u32));
            seen.borrow_mut().push(Observation { what, ty, lanes });
            Ok(())
        })
    };
    interpreter.run_program(named("life.start")?, &[]).map_err(|stop| (None, stop))?;
    for number in 0..life.calls.len() {
        look(&mut interpreter)?;
        interpreter.run(named(&format!("life.{number}"))?, &[]).map_err(|stop| (Some(number), stop))?;
    }
    look(&mut interpreter)?;
    let next_handler = || handlers.borrow_mut().pop();
    while let Some((handler, object)) = next_handler() {
        let id = module.definitions().find(|&id| interpreter.global(id).is_ok_and(|address| address == handler));
        interpreter.run_on(id.ok_or((None, Stop::Limit("handlers")))?, vec![object]).map_err(|stop| (None, stop))?;
    }
    look(&mut interpreter)?;
    drop(interpreter);
    // Objects lie elsewhere in the other version.
    let mut seen = seen.take();
    let is_address = |lane: &&mut Lane<Concrete>| is_source && lane.object.as_ref().is_some_and(|it| !it.is_false());
    seen.iter_mut()
        .flat_map(|it| &mut it.lanes)
        .filter(is_address)
        .for_each(|lane| lane.poison = Bits::from_bool(true).into());
    Ok(seen)
}
