//! `lockstep run`.

use crate::{
    Status,
    arguments::Run,
    load::{Source, explain},
};
use anyhow::{Context, Result, anyhow, bail};
use lockstep_ir::{
    Constant, GlobalId, Module, Type, display_name,
    interpreter::{Interpreter, Limits, Stop},
};
use std::io::Write;

/// Callers beyond this many are left out of a report.
const MAX_BACKTRACE: usize = 20;

pub fn run(arguments: &Run) -> Result<Status> {
    let source = Source::open(&arguments.file, &arguments.reading)?;
    let module = source.parse()?;
    let name = module.globals[entry_point(&module, arguments.function.as_deref())?].name.clone();
    let (module, values) = with_arguments(&source, module, &name, &arguments.arguments)?;
    let id = module.global(&name).expect("the function is still there");
    let result_type = &module.globals[id].function().expect("a function").signature.result;

    let mut output = std::io::stdout().lock();
    let limits = Limits { steps: arguments.max_steps.unwrap_or(u64::MAX), ..Limits::default() };
    let mut interpreter = Interpreter::new(&module, &mut output, limits);
    let stop = match interpreter.run_program(id, &values) {
        Ok(result) => {
            let shown = if result.is_empty() {
                String::new()
            } else {
                format!(" {result_type} {}", interpreter.show(result_type, &result))
            };
            writeln!(output, "@{} returned{shown}", display_name(&name))?;
            return Ok(Status::Success);
        }
        Err(stop @ Stop::Exit(_)) => {
            writeln!(output, "{stop}")?;
            return Ok(Status::Success);
        }
        Err(Stop::Output(kind)) => return Err(std::io::Error::from(kind).into()),
        Err(stop) => stop,
    };

    let frames = interpreter.backtrace().iter().rev().map(|frame| {
        let global = &module.globals[frame.function];
        let body = global.function().and_then(|function| function.body.as_ref()).expect("a function that ran");
        (&global.name, frame.at.map_or(global.offset, |value| body.values[value].offset) as usize)
    });
    let frames: Vec<_> = frames.take(MAX_BACKTRACE).collect();
    output.flush()?;
    let error = frames.first().map_or_else(
        || anyhow!(stop.clone()),
        |&(_, offset)| source.locate(offset..usize::MAX, &stop.to_string()).into(),
    );
    anstream::eprintln!("{}", explain(&error));
    for (function, offset) in frames {
        anstream::eprintln!("  in @{} at {}", display_name(function), source.position(offset));
    }
    Ok(if matches!(stop, Stop::Undefined(_) | Stop::Abort) { Status::Fault } else { Status::Undecided })
}

fn entry_point(module: &Module, wanted: Option<&str>) -> Result<GlobalId> {
    let definitions: Vec<_> = module.definitions().collect();
    let named = |name: &str| definitions.iter().copied().find(|&id| &*module.globals[id].name == name);
    match (wanted, &definitions[..]) {
        (Some(name), _) => named(name).with_context(|| format!("the file does not define @{name}")),
        (None, [only]) => Ok(*only),
        (None, _) => named("main").context("the file does not define @main; name a function with --func"),
    }
}

/// IR wraps an integer that is too large, and rejects a float such as `2` or an inexact `0.1`. A person expects neither.
fn as_constant(ty: &Type, argument: &str) -> Result<String> {
    match ty {
        Type::Float(format)
            if !argument.starts_with("0x")
                && let Some(bits) = format.parse(argument) =>
        {
            Ok(format!("bitcast (i{} {bits} to {ty})", bits.width()))
        }
        &Type::Int(width @ ..127)
            if argument.parse::<i128>().is_ok_and(|value| !(-1 << (width - 1)..1 << width).contains(&value)) =>
        {
            bail!("{argument} does not fit {ty}")
        }
        _ => Ok(argument.into()),
    }
}

/// Reads the arguments as constants of the module, so that they may name its globals and types.
fn with_arguments(
    source: &Source,
    module: Module,
    function: &str,
    arguments: &[String],
) -> Result<(Module, Vec<Constant>)> {
    let params =
        &module.global(function).and_then(|id| module.globals[id].function()).expect("a function").signature.params;
    let mut text = source.text.clone();
    let mut arguments = arguments.to_vec();
    if function == "main" && arguments.is_empty() && matches!(params[..], [Type::Int(_), Type::Ptr(0)]) {
        text += "\n@lockstep.name = global [5 x i8] c\"main\\00\"\n@lockstep.argv = global [2 x ptr] [ptr @lockstep.name, ptr null]";
        arguments = vec!["1".into(), "@lockstep.argv".into()];
    }
    if arguments.len() != params.len() {
        let types: Vec<_> = params.iter().map(Type::to_string).collect();
        bail!(
            "@{function} takes {} arguments ({}), but {} were given",
            params.len(),
            types.join(", "),
            arguments.len()
        );
    } else if arguments.is_empty() {
        return Ok((module, Vec::new()));
    }
    let mut starts = Vec::new();
    for (index, (ty, argument)) in params.iter().zip(&arguments).enumerate() {
        starts.push(text.len());
        text += &format!("\n@lockstep.argument{index} = private constant {ty} {}", as_constant(ty, argument)?);
    }
    let extended = lockstep_ir::read(&text).map_err(|error| {
        let index = starts.partition_point(|&start| start <= error.span.start).saturating_sub(1);
        anyhow!("argument {} is not a constant of type {}: {}", index + 1, params[index], error.message)
    })?;
    let value = |index| {
        extended.globals[extended.global(&format!("lockstep.argument{index}"))?].variable()?.initializer.clone()
    };
    let values = (0..arguments.len()).map(value).collect::<Option<_>>().context("an argument is empty")?;
    Ok((extended, values))
}
