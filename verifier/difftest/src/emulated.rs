//! Compiled code under emulation, against the interpreter.
//!
//! Each function gets a driver in IR, which takes its arguments from a buffer and leaves its result and the module's
//! variables there. Both sides run the driver, and must agree on each byte that the interpreter is sure of.

use crate::{Dice, MachineCode, draws};
use lockstep_bits::Word;
use lockstep_codegen::{Compiler, adopt_layout};
use lockstep_ir::{
    CastOp, Constant, ConstantKind, GlobalKind, IntPredicate, Linkage, Module, Name, Opcode, Operand, Type,
    display_name,
    interpreter::{Bench, Interpreter, Limits},
    semantics::{FIRST_OBJECT, called_global},
};
use lockstep_targets::{Failure, Target};

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
};

/// The room in the buffer for a scalar argument, and for an object, a result or the start of a variable.
const SCALAR_LEN: usize = 16;
const OBJECT_LEN: usize = 256;
/// The interpreter would take long to set up a larger variable that the function may not even use.
const MAX_OBSERVED_VARIABLE_LEN: u64 = 1 << 16;
const SCALARS_PER_DRAW: usize = 16;
const MAX_STEPS: u64 = 5000;
/// One step of the interpreter may take a thousand instructions, on average.
pub(crate) const MAX_INSTRUCTIONS: u64 = 1000 * MAX_STEPS;

#[derive(Clone, Debug, PartialEq)]
pub enum Trial {
    /// On at least one input that the function is defined for.
    Agreed,
    /// Why nothing could be compared.
    NotRun(String),
    Wrong(String),
}

pub struct Trials {
    /// One for each function that the module defines.
    pub functions: Vec<(Name, Trial)>,
    pub firings: BTreeMap<Name, u64>,
}

struct Driver {
    name: String,
    /// The width of the number at the start of each `SCALAR_LEN` bytes of the buffer.
    widths: Vec<u32>,
}

/// A module with a driver for each function that it defined.
pub struct Driven {
    pub module: Module,
    drivers: Vec<(Name, Driver)>,
}

/// Calls the driver of this name on a buffer.
pub(crate) type Runner<'r> = &'r mut dyn FnMut(&str, &mut [u8]) -> Result<(), Failure>;

/// Compiles a module, and emulates each function on `runs` inputs. An error is why the module was not compiled.
pub fn try_module(
    module: &Module,
    target: Target,
    compiler: &Compiler<'_>,
    runs: usize,
    seed: u64,
) -> Result<Trials, String> {
    let code = MachineCode::compile(module, target, compiler)?;
    let functions = code.driven.functions().map(|name| (name.clone(), code.emulate(name, runs, seed))).collect();
    Ok(Trials { functions, firings: code.firings })
}

impl Driven {
    pub fn new(module: &Module, target: Target) -> Result<Self, String> {
        let mut module = module.clone();
        adopt_layout(target.backend(), &mut module).map_err(|error| error.message)?;
        for global in module.globals.values_mut() {
            if let GlobalKind::Variable(variable) = &mut global.kind
                && variable.initializer.is_none()
            {
                (variable.initializer, global.linkage) = (Some(ConstantKind::Zero.of(&variable.ty)), Linkage::External);
            }
        }
        let (mut text, names) = (module.to_string(), module.definitions().map(|id| &module.globals[id].name));
        let drivers = names.map(|name| (name.clone(), add_driver(&module, name, &mut text))).collect();
        Ok(Self { module: lockstep_ir::read(&text).map_err(|error| error.message)?, drivers })
    }

    pub fn functions(&self) -> impl Iterator<Item = &Name> {
        self.drivers.iter().map(|(name, _)| name)
    }

    pub(crate) fn try_function(&self, name: &str, runs: usize, seed: u64, runner: Runner<'_>) -> Trial {
        let Some(position) = self.functions().position(|known| **known == *name) else {
            return Trial::NotRun("it has no driver".into());
        };
        if observes_addresses(&self.module, name) {
            return Trial::NotRun("it depends on addresses".into());
        }
        let (driver, mut choices) = (&self.drivers[position].1, draws(seed, position as u64));
        let mut best = Trial::NotRun("no input was tried".into());
        for _ in 0..runs {
            let bytes: Vec<_> =
                choices.by_ref().take(driver.widths.len().div_ceil(SCALARS_PER_DRAW)).flatten().collect();
            let mut dice = Dice::new(&bytes);
            let scalar = |&width: &u32| {
                let number = dice.integer(width).low_u128() | dice.uniform(128).low_u128().unbounded_shl(width);
                in_byte_order(&self.module, number).to_le_bytes()
            };
            match compare(&self.module, runner, driver, driver.widths.iter().flat_map(scalar).collect()) {
                wrong @ Trial::Wrong(_) => return wrong,
                _ if best == Trial::Agreed => {}
                trial => best = trial,
            }
        }
        best
    }
}

/// Between a number and the one that its bytes in memory are in little-endian order.
fn in_byte_order(module: &Module, number: u128) -> u128 {
    if module.layout.is_big_endian() { number.swap_bytes() } else { number }
}

fn converts_address(opcode: &Opcode) -> bool {
    matches!(opcode, Opcode::Cast(CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr))
}

fn has_converted_address(constant: &Constant) -> bool {
    let ConstantKind::Expr(expr) = &constant.kind else { return false };
    converts_address(&expr.opcode) || expr.operands.iter().any(has_converted_address)
}

/// Of a function or of any that it calls. The two sides put their objects in different places.
fn observes_addresses(module: &Module, name: &str) -> bool {
    let (mut pending, mut seen) = (Vec::from_iter(module.global(name)), BTreeSet::new());
    while let Some(id) = pending.pop() {
        let Some(body) = module.globals[id].function().and_then(|function| function.body.as_ref()) else { continue };
        for (_, instruction) in body.instructions() {
            let is_converted =
                |operand: &Operand| matches!(operand, Operand::Constant(constant) if has_converted_address(constant));
            let orders_pointers = matches!(instruction.opcode, Opcode::ICmp(predicate) if !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne))
                && matches!(body.type_of(&instruction.operands[0]), Type::Ptr(_));
            if orders_pointers || converts_address(&instruction.opcode) || instruction.operands.iter().any(is_converted)
            {
                return true;
            } else if let Opcode::Call(_) = instruction.opcode {
                pending.extend(called_global(instruction).filter(|&callee| seen.insert(callee)));
            }
        }
    }
    false
}

fn add_driver(module: &Module, callee: &str, text: &mut String) -> Driver {
    let id = module.global(callee).expect("a definition");
    let (function, mut driver) = (
        module.globals[id].function().expect("a function"),
        Driver { name: format!("lockstep.{id}"), widths: Vec::new() },
    );
    let mut body = String::new();
    let mut reserve = |body: &mut String, ty: &Type| {
        let place = format!("%at{}", driver.widths.len());
        let _ = writeln!(body, "{place} = getelementptr i8, ptr %buffer, i32 {}", driver.widths.len() * SCALAR_LEN);
        match *ty {
            Type::Int(width @ ..=128) => driver.widths.push(width),
            _ => driver.widths.extend([32; OBJECT_LEN / SCALAR_LEN]),
        }
        place
    };
    let mut arguments = Vec::new();
    for ty in &function.signature.params {
        let place = reserve(&mut body, ty);
        // A narrow argument is cut from a wide value, so that the rest of its register holds junk.
        let _ = match ty {
            Type::Ptr(_) => writeln!(body, "{place}.value = getelementptr i8, ptr {place}, i32 0"),
            Type::Int(..128) => {
                writeln!(body, "{place}.all = load i128, ptr {place}\n{place}.value = trunc i128 {place}.all to {ty}")
            }
            _ => writeln!(body, "{place}.value = load {ty}, ptr {place}"),
        };
        arguments.push(format!("{ty} {place}.value"));
    }
    let (result, convention) = (&function.signature.result, function.convention.as_deref().unwrap_or_default());
    let call = format!("call {convention} {result} @{}({})", display_name(callee), arguments.join(", "));
    let place = reserve(&mut body, result);
    let _ = match result {
        Type::Void => writeln!(body, "{call}"),
        _ => writeln!(body, "%result = {call}\nstore {result} %result, ptr {place}"),
    };
    for global in module.globals.values() {
        let Some(size) = global
            .variable()
            .filter(|variable| !variable.constant)
            .and_then(|variable| module.layout.store_size(&variable.ty))
        else {
            continue;
        };
        if size > MAX_OBSERVED_VARIABLE_LEN {
            continue;
        }
        let (place, name, len) =
            (reserve(&mut body, &Type::Void), display_name(&global.name), size.min(OBJECT_LEN as u64));
        let _ = writeln!(body, "call void @llvm.memcpy.p0.p0.i32(ptr {place}, ptr @{name}, i32 {len}, i1 false)");
    }
    let _ = writeln!(text, "define void @{}(ptr %buffer) {{\n{body}ret void\n}}", driver.name);
    driver
}

fn compare(module: &Module, runner: Runner<'_>, driver: &Driver, input: Vec<u8>) -> Trial {
    let (mut output, bench) = (std::io::sink(), Bench { callee: &|_, _, _| None, leaves_choices_open: true });
    let mut interpreter =
        Interpreter::new(module, &mut output, Limits { steps: MAX_STEPS, call_depth: 100 }).on_bench(bench);
    let expected = interpreter.new_object(&input, 0).map_err(|error| error.to_string()).and_then(|buffer| {
        let function = module.global(&driver.name).expect("it was added");
        interpreter.run_on(function, vec![[buffer.clone()].into()]).map_err(|stop| stop.to_string())?;
        interpreter.contents(&buffer).map_err(|error| error.to_string())
    });
    let expected = match expected {
        Ok(bytes) => bytes,
        Err(reason) => return Trial::NotRun(reason),
    };
    let mut actual = input.clone();
    let wrong = |what: String| {
        let word = |&bytes| format!("{:#x}", in_byte_order(module, u128::from_le_bytes(bytes)));
        let words: Vec<_> = input.as_chunks().0.iter().take(8).map(word).collect();
        Trial::Wrong(format!("{what}, with a buffer that starts {}", words.join(" ")))
    };
    match runner(&driver.name, &mut actual) {
        Ok(()) => {}
        Err(Failure::Unresolved(name)) => return Trial::NotRun(format!("it needs `{name}`")),
        Err(Failure::Unlisted(address)) => return wrong(format!("no instruction at {address:#x}")),
        Err(Failure::Fault(fault)) => return wrong(fault),
    }
    let differs = expected.iter().zip(&actual).enumerate().find_map(|(offset, (expected, &actual))| {
        let is_number = expected.poison.is_false() && expected.object.known()?.low_u64() < FIRST_OBJECT;
        let expected = expected.bits().known()?.low_u64();
        (is_number && expected != u64::from(actual))
            .then(|| format!("byte {offset} is {actual:#x} and not {expected:#x}"))
    });
    differs.map_or(Trial::Agreed, wrong)
}
