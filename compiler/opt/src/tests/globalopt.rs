//! `globalopt` on the traps, and on its corpus, whose comments say what each file must show (see `docs/globalopt.md`).

use super::module;
use crate::{Form, Outcome, Settings, globalopt::PASS};
use lockstep_ir::{
    Module,
    interpreter::{Interpreter, Limits},
};
use std::{fs, path::Path};

fn files(folder: &str) -> impl Iterator<Item = (String, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpora").join(folder)).unwrap();
    entries
        .map(Result::unwrap)
        .map(|it| (it.file_name().into_string().unwrap(), fs::read_to_string(it.path()).unwrap()))
}

/// The output is read again, which shows that it is well formed.
fn run_up_to(steps: usize, text: &str) -> (Module, Outcome) {
    let mut output = module(text);
    let outcome = PASS.prepare(&Settings::default()).run_up_to(steps, &mut output, &mut |_| false).unwrap();
    (module(&output.to_string()), outcome)
}

fn run(text: &str) -> (Module, Outcome) {
    run_up_to(usize::MAX, text)
}

fn comments<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix("; ")?.strip_prefix(key)?.strip_prefix(": "))
}

#[test]
fn each_row_fires_only_under_its_conditions() {
    let mut faults = Vec::new();
    for (name, text) in files("passes/globalopt") {
        let code: String = text.split_inclusive('\n').filter(|line| !line.starts_with(';')).collect();
        let (row, (output, outcome)) = (comments(&text, "fires").next().unwrap(), run(&code));
        let output = output.to_string();
        let mut check =
            |holds: bool, claim: &str| faults.extend((!holds).then(|| format!("{name}: {claim}\n{output}")));
        check(outcome.firings.contains_key(row) && outcome.changed_module, row);
        check(!run(&output).1.changed_module, "a second run changes nothing");
        comments(&text, "gives").for_each(|wanted| check(output.contains(wanted), wanted));
        comments(&text, "lacks").for_each(|unwanted| check(!output.contains(unwanted), unwanted));
        for edit in comments(&text, "not if") {
            let (old, new) = edit.split_once(" => ").unwrap();
            check(!run(&code.replacen(old, new, 1)).1.firings.contains_key(row), edit);
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// What the calls of a `; calls:` line return, one after the other.
fn results(mut program: Module, calls: &str) -> Vec<String> {
    let calls: Vec<_> = calls.split_inclusive(')').map(str::trim).collect();
    let mut text = format!("{program} define void @.start() {{ ret void }}");
    for (number, call) in calls.iter().enumerate() {
        let callee = program.global(&call[1..call.find('(').unwrap()]).unwrap();
        let ty = &program.globals[callee].function().unwrap().signature.result;
        text += &match ty.number_width() {
            Some(_) => format!("define {ty} @.{number}() {{ %r = call {ty} {call}  ret {ty} %r }}"),
            None => format!("define void @.{number}() {{ call void {call}  ret void }}"),
        };
    }
    program = module(&text);
    let mut sink = std::io::sink();
    let mut interpreter = Interpreter::new(&program, &mut sink, Limits::default());
    interpreter.run_program(program.global(".start").unwrap(), &[]).unwrap();
    let result = |number| {
        let id = program.global(&format!(".{number}")).unwrap();
        let lanes = interpreter.run(id, &[]);
        format!(
            "{:?}",
            lanes.map(|it| interpreter.show(&program.globals[id].function().unwrap().signature.result, &it))
        )
    };
    (0..calls.len()).map(result).collect()
}

#[test]
fn it_falls_into_no_trap() {
    let traps: std::collections::BTreeMap<_, _> = files("unsound").collect();
    let sources: Vec<_> = traps.iter().filter(|(name, _)| name.ends_with(".src.ll")).collect();
    assert_eq!(sources.len(), 15);
    for (name, source) in sources {
        let (output, outcome) = run(source);
        let Some(calls) = comments(source, "calls").next() else {
            // One thread and one module cannot show these, so nothing that matters may change.
            assert!(outcome.firings.keys().all(|row| &**row == "glob.unnamed"), "{name}: {output}");
            continue;
        };
        let expected = results(module(source), calls);
        assert_ne!(results(module(&traps[&name.replace(".src.", ".tgt.")]), calls), expected, "{name}");
        assert_eq!(results(output, calls), expected, "{name}");
    }
}

#[test]
fn origins_lead_back_to_the_input() {
    let origins = |text: &str| -> Vec<_> {
        let origins = run(text).1.origins.into_iter();
        origins.map(|it| (format!("{} from {}", it.global, it.source), it.pointer_offset, it.offset, it.form)).collect()
    };
    let member = include_str!("../../../../corpora/passes/globalopt/bool_member.ll");
    assert_eq!(origins(member), [("g.1 from g".into(), 0, 4, Form::Flag)]);

    let block = include_str!("../../../../corpora/passes/globalopt/malloc_constructor.ll")
        .replace("@g = internal global ptr null", "@s = internal global [2 x ptr] zeroinitializer")
        .replace("ptr @g", "ptr getelementptr (i8, ptr @s, i64 8)")
        .replace("store i32 %x", "store i32 9");
    let expected = [("s.1.init from s".into(), 0, 8, Form::Flag), ("s.1.body.1 from s".into(), 8, 4, Form::HeapFlag)];
    assert_eq!(origins(&block), expected);

    let fields = origins(include_str!("../../../../corpora/passes/globalopt/heap_sra.ll"));
    assert_eq!(fields[1], ("g.f1 from g".into(), 0, 4, Form::HeapField { stride: 1032 }));
}

/// Each link is found only when the one before it has been folded, far more often than there are rounds.
#[test]
fn a_long_chain_is_followed_to_its_end() {
    const LINKS: usize = 2000;
    let globals = (0..LINKS).map(|link| format!("@g{link} = internal global ptr @g{}\n", link + 1));
    let loads = (0..LINKS).map(|link| format!("%p{} = load ptr, ptr %p{link}\n", link + 1));
    let (globals, loads): (String, String) = (globals.collect(), loads.collect());
    let text = format!(
        "{globals} @g{LINKS} = global i8 0  define ptr @f() {{ %p0 = bitcast ptr @g0 to ptr  {loads} ret ptr %p{LINKS} }}"
    );
    assert_eq!(run(&text).0.order.len(), 2);
}

#[test]
fn a_constructor_may_store_an_address_as_an_integer_and_promise_a_constant() {
    let text = "@x = global [2 x i32] zeroinitializer  @n = global i64 0  @f = global double 0.0
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
        declare double @floor(double)
        define internal void @start() {
          %sum = add i64 ptrtoint (ptr @x to i64), 4
          store i64 %sum, ptr @n
          %marker = call ptr @llvm.invariant.start.p0(i64 8, ptr @n)
          %whole = call double @floor(double 2.5)
          store double %whole, ptr @f
          ret void
        }";
    let output = run(text).0.to_string();
    assert!(output.contains("@n = constant i64 ptrtoint (ptr getelementptr (i8, ptr @x, i64 4) to i64)"), "{output}");
    assert!(output.contains("@f = global double 2.0"), "{output}");
    assert!(run(&text.replace("i64 8, ptr @n", "i64 7, ptr @n")).0.to_string().contains("@n = global i64 ptrtoint"));
    for (old, new) in [("add", "xor"), ("ret void", "store ptr %marker, ptr @x  ret void")] {
        assert!(!run(&text.replace(old, new)).1.firings.contains_key("glob.ctor"), "{new}");
    }
}

#[test]
fn a_constructor_may_store_a_pointer_to_a_virtual_table() {
    let text = "@table = external constant [3 x ptr]  @object = global ptr null
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
        define internal void @start() {
          store ptr getelementptr inbounds inrange(-16, 8) (i8, ptr @table, i64 16), ptr @object
          ret void
        }";
    assert!(run(text).0.to_string().contains("@object = global ptr getelementptr (i8, ptr @table, i64 16)"));
    // The table may be longer than it is declared, so this is not known to be poison.
    assert!(!run(&text.replace("[3 x ptr]", "[0 x ptr]")).1.firings.contains_key("glob.ctor"));
}

#[test]
fn what_is_accessed_atomically_stays_writable() {
    let text = "@g = internal global [2 x i32] [i32 1, i32 2]
        define i32 @f(i64 %i) { %p = getelementptr i32, ptr @g, i64 %i  %r = load atomic i32, ptr %p acquire, align 4  ret i32 %r }";
    assert!(!run(text).0.to_string().contains("constant"));
    assert!(run(&text.replace(" atomic", "").replace(" acquire", "")).0.to_string().contains("constant"));
}
