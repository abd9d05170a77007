//! Runs snippets in the interpreter, and compares the results with what `opt-22` folds them to.

use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    Module, Type,
    interpreter::{Interpreter, Limits, Stop},
    semantics::{Fault, leaf_types},
};
use std::{io::Write, process::Command};

/// Instructions without inputs that compute `%r`. A `|` separates lines.
pub struct Case {
    ty: String,
    code: String,
    /// What LLVM is asked.
    reference: String,
}

impl Case {
    pub fn new(ty: impl Into<String>, code: String) -> Self {
        Self { ty: ty.into(), reference: code.clone(), code }
    }

    /// One instruction.
    pub fn of(ty: impl Into<String>, instruction: String) -> Self {
        Self::new(ty, format!("%r = {instruction}"))
    }

    /// LLVM's folder ignores most flags. So it is given the `plain` instruction, and `check`, which computes `%bad`.
    pub fn poison_if(self, plain: &str, check: &str) -> Self {
        let reference = format!("%v = {plain} | {check} | %r = select i1 %bad, {0} poison, {0} %v", self.ty);
        self.equal_to(reference)
    }

    /// For what LLVM does not fold: other code that must give the same.
    pub fn equal_to(self, reference: String) -> Self {
        Self { reference, ..self }
    }
}

pub fn read(text: &str) -> Module {
    lockstep_ir::read(text).unwrap_or_else(|error| {
        let line = text[..error.span.start].rfind('\n').map_or(0, |newline| newline + 1);
        panic!("{}: {}", error.message, text[line..].lines().next().unwrap_or_default())
    })
}

pub fn function(name: &str, ty: &str, code: &str) -> String {
    format!("define {ty} @{name}() {{\n{}\nret {ty} %r\n}}\n", code.replace('|', "\n"))
}

/// What `@f` returns, as a person reads it, and what it prints.
pub fn run(text: &str) -> (Result<String, Stop>, String) {
    let (module, mut output) = (read(text), Vec::new());
    let id = module.global("f").expect("@f");
    let ty = &module.globals[id].function().expect("a function").signature.result;
    let mut interpreter = Interpreter::new(&module, &mut output, Limits { steps: 100_000, call_depth: 100 });
    let result = interpreter.run_program(id, &[]).map(|lanes| interpreter.show(ty, &lanes));
    (result, String::from_utf8_lossy(&output).into_owned())
}

/// Each row is a type, code that computes `%r`, and its value.
pub fn expect_values(prelude: &str, rows: &[(&str, &str, &str)]) {
    for (ty, code, value) in rows {
        assert_eq!(run(&format!("{prelude}\n{}", function("f", ty, code))).0.as_deref(), Ok(*value), "{code}");
    }
}

fn fold(text: &str) -> String {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(text.as_bytes()).expect("a temporary file");
    let output = Command::new("opt-22").args(["-S", "-passes=sroa,instsimplify"]).arg(file.path()).output();
    let output = output.expect("this test needs opt-22 on PATH (Debian: apt-get install llvm-22)");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("IR is text")
}

/// The lanes of a result. All NaNs are alike, and an undefined division is poison, which LLVM folds it to.
fn outcome(module: &Module, name: &str) -> Result<Vec<String>, Stop> {
    let id = module.global(name).expect("a case");
    let types = leaf_types(&module.globals[id].function().expect("a function").signature.result).expect("modelled");
    let lanes = match Interpreter::new(module, &mut std::io::sink(), Limits::default()).run(id, &[]) {
        Err(Stop::Undefined(Fault::DivisionByZero | Fault::DivisionOverflow)) => return Ok(vec!["poison".into()]),
        other => other?,
    };
    let shown = lanes.iter().zip(types).map(|(lane, ty)| match ty {
        _ if lane.poison.is_true() => "poison".into(),
        Type::Float(format) if lane.bits.is_nan(*format).is_true() => "NaN".into(),
        Type::X86Fp80 if lane.bits.extract(64, 15).not().is_false() && !lane.bits.resize(63).is_false() => "NaN".into(),
        _ => lane.bits.known().map_or("undef".into(), |bits| format!("0x{bits:x}")),
    });
    Ok(shown.collect())
}

#[track_caller]
pub fn compare(cases: impl IntoIterator<Item = Case>) {
    compare_with("", cases);
}

/// Fails on any difference, and unless LLVM folds most cases. `prelude` has the data layout and globals.
#[track_caller]
pub fn compare_with(prelude: &str, cases: impl IntoIterator<Item = Case>) {
    let cases: Vec<_> = cases.into_iter().collect();
    let module = |code: fn(&Case) -> &str| {
        let functions =
            cases.iter().enumerate().map(|(index, case)| function(&format!("c{index}"), &case.ty, code(case)));
        format!("{prelude}\n{}", functions.collect::<String>())
    };
    let (ours, theirs) = (read(&module(|case| &case.code)), read(&fold(&module(|case| &case.reference))));
    let (mut folded, mut differences) = (0, Vec::new());
    for (index, case) in cases.iter().enumerate() {
        let name = format!("c{index}");
        let body = theirs.global(&name).and_then(|id| theirs.globals[id].function()?.body.as_ref()).expect("a case");
        if body.instructions().count() == 1 {
            folded += 1;
            let (actual, expected) = (outcome(&ours, &name), outcome(&theirs, &name));
            // At one bit a signed 1 / 1 overflows, and LLVM uses that freedom to fold it as if it did not.
            let is_free =
                ["sdiv i1 1, 1", "sdiv exact i1 1, 1", "srem i1 1, 1"].iter().any(|end| case.code.ends_with(end));
            if (actual != expected && !is_free) || actual.is_err() {
                differences.push(format!("{}\n    is {actual:?}, but LLVM says {expected:?}", case.code));
            }
        }
    }
    let count = differences.len();
    assert!(count == 0, "{count} differences, such as:\n{}", differences[..count.min(10)].join("\n"));
    assert!(folded * 2 > cases.len(), "LLVM folded only {folded} of {} like {}", cases.len(), cases[0].reference);
}

/// Integers at which operations change their behaviour.
pub fn boundaries(width: u32) -> Vec<Bits> {
    let small = [0, 1, 2, -1, -2, i64::from(width) - 1, width.into()].map(|value| Bits::from_i64(width, value));
    let irregular = Bits::from_u128(width, 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c834);
    let large = [Bits::signed_min(width), Bits::signed_max(width), Bits::power_of_two(width, width / 2), irregular];
    let mut values = [&small[..], &large].concat();
    values.sort();
    values.dedup();
    values
}

pub fn pairs<T: Clone>(values: &[T]) -> Vec<(T, T)> {
    values.iter().flat_map(|a| values.iter().map(move |b| (a.clone(), b.clone()))).collect()
}

/// The cases of all items.
pub fn each<T, I: IntoIterator<Item = Case>>(
    items: impl IntoIterator<Item = T>,
    cases: impl FnMut(T) -> I,
) -> Vec<Case> {
    items.into_iter().flat_map(cases).collect()
}
