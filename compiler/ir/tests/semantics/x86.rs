//! The x86 intrinsics against this processor, by running one program in the interpreter and in `lli-22`.

use crate::oracle::{boundaries, run};
use lockstep_bits::Bits;
use std::{fmt::Write, io::Write as _, process::Command};

/// The names for 128, 256 and 512 bits, and the lane widths of the operands and of the result.
const PLAIN: [(&str, u32, u32); 22] = [
    ("sse2.pavg.b avx2.pavg.b avx512.pavg.b.512", 8, 8),
    ("sse2.pavg.w avx2.pavg.w avx512.pavg.w.512", 16, 16),
    ("ssse3.pshuf.b.128 avx2.pshuf.b avx512.pshuf.b.512", 8, 8),
    ("ssse3.psign.b.128 avx2.psign.b", 8, 8),
    ("ssse3.psign.w.128 avx2.psign.w", 16, 16),
    ("ssse3.psign.d.128 avx2.psign.d", 32, 32),
    ("ssse3.phadd.w.128 avx2.phadd.w", 16, 16),
    ("ssse3.phadd.d.128 avx2.phadd.d", 32, 32),
    ("ssse3.phadd.sw.128 avx2.phadd.sw", 16, 16),
    ("ssse3.phsub.w.128 avx2.phsub.w", 16, 16),
    ("ssse3.phsub.d.128 avx2.phsub.d", 32, 32),
    ("ssse3.phsub.sw.128 avx2.phsub.sw", 16, 16),
    ("ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw avx512.pmaddubs.w.512", 8, 16),
    ("sse2.pmadd.wd avx2.pmadd.wd avx512.pmaddw.d.512", 16, 32),
    ("sse2.pmulh.w avx2.pmulh.w avx512.pmulh.w.512", 16, 16),
    ("sse2.pmulhu.w avx2.pmulhu.w avx512.pmulhu.w.512", 16, 16),
    ("ssse3.pmul.hr.sw.128 avx2.pmul.hr.sw avx512.pmul.hr.sw.512", 16, 16),
    ("sse2.psad.bw avx2.psad.bw avx512.psad.bw.512", 8, 64),
    ("sse2.packsswb.128 avx2.packsswb avx512.packsswb.512", 16, 8),
    ("sse2.packuswb.128 avx2.packuswb avx512.packuswb.512", 16, 8),
    ("sse2.packssdw.128 avx2.packssdw avx512.packssdw.512", 32, 16),
    ("sse41.packusdw avx2.packusdw avx512.packusdw.512", 32, 16),
];

#[derive(Clone, Copy, PartialEq)]
enum Second {
    Alike,
    Count,
    Immediate,
}

struct Intrinsic {
    name: String,
    size: u32,
    from: u32,
    to: u32,
    second: Second,
}

fn intrinsics() -> Vec<Intrinsic> {
    let mut all = Vec::new();
    let mut add = |names: &str, from, to, second| {
        let sized = names.split(' ').zip([128, 256, 512]);
        all.extend(sized.map(|(name, size)| Intrinsic { name: name.into(), size, from, to, second }));
    };
    PLAIN.into_iter().for_each(|(names, from, to)| add(names, from, to, Second::Alike));
    for (op, lane, width) in
        ["psll", "psrl", "psra"].into_iter().flat_map(|op| [(op, "w", 16), (op, "d", 32), (op, "q", 64)])
    {
        for (form, second) in [("", Second::Count), ("i", Second::Immediate), ("v", Second::Alike)] {
            let name = format!("{op}{form}.{lane}");
            let narrower = match (op, form, lane) {
                ("psra", _, "q") | (_, "v", "w") => format!("avx512.{name}.128 avx512.{name}.256"),
                (_, "v", _) => format!("avx2.{name} avx2.{name}.256"),
                _ => format!("sse2.{name} avx2.{name}"),
            };
            add(&format!("{narrower} avx512.{name}.512"), width, width, second);
        }
    }
    all
}

fn host_has(name: &str) -> bool {
    match name.split_once('.') {
        Some(("avx512", _)) => is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl"),
        Some(("avx2", _)) => is_x86_feature_detected!("avx2"),
        _ => true,
    }
}

/// Prints each result on operands in memory, which the compiler cannot fold.
fn program(intrinsics: &[Intrinsic]) -> String {
    let (mut globals, mut code, mut state) = (String::new(), String::new(), 1u64);
    let mut pick = |values: &[Bits]| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        values[(state >> 33) as usize % values.len()].clone()
    };
    let cases = intrinsics.iter().flat_map(|intrinsic| (0..8).map(move |round| (intrinsic, round)));
    for (case, (Intrinsic { name, size, from, to, second }, round)) in cases.enumerate() {
        let mut load = |side: &str, size: u32, zeros: u32| {
            let ty = format!("<{} x i{from}>", size / from);
            let lane = |index| if (1..=zeros).contains(&index) { Bits::zero(*from) } else { pick(&boundaries(*from)) };
            let lanes: Vec<_> = (0..size / from).map(lane).map(|bits| format!("i{from} {bits}")).collect();
            writeln!(globals, "@{side}{case} = global {ty} <{}>", lanes.join(", ")).unwrap();
            writeln!(code, "%{side}{case} = load {ty}, ptr @{side}{case}").unwrap();
            format!("{ty} %{side}{case}")
        };
        let a = load("a", *size, 0);
        let b = match second {
            Second::Alike => load("b", *size, 0),
            Second::Count => load("b", 128, if round < 6 { 64 / from - 1 } else { 0 }),
            Second::Immediate => format!("i32 {}", [0, 1, 7, from - 1, *from, 64, 255, 256][round]),
        };
        let (ty, words) = (format!("<{} x i{to}>", size / to), format!("<{} x i64>", size / 64));
        writeln!(code, "%r{case} = call {ty} @llvm.x86.{name}({a}, {b})\n%w{case} = bitcast {ty} %r{case} to {words}")
            .unwrap();
        writeln!(globals, "@n{case} = constant [{} x i8] c\"{name} %lx\\0A\\00\"", name.len() + 6).unwrap();
        for word in 0..size / 64 {
            writeln!(code, "%e{case}.{word} = extractelement {words} %w{case}, i32 {word}").unwrap();
            writeln!(code, "call i32 (ptr, ...) @printf(ptr @n{case}, i64 %e{case}.{word})").unwrap();
        }
    }
    format!("{globals}declare i32 @printf(ptr, ...)\ndefine i32 @f() {{\n{code}ret i32 0\n}}\n")
}

fn llvm(tool: &str, flags: &[&str], program: &str) -> String {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(program.as_bytes()).expect("a temporary file");
    let output = Command::new(tool).args(flags).arg(file.path()).output().expect("this test needs LLVM 22 on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("text")
}

#[test]
fn those_of_this_processor_compute_what_it_does() {
    let program = program(&intrinsics().into_iter().filter(|intrinsic| host_has(&intrinsic.name)).collect::<Vec<_>>());
    let ((result, ours), theirs) = (run(&program), llvm("lli-22", &["-O1", "--entry-function=f"], &program));
    assert_eq!((result.as_deref(), ours.lines().count()), (Ok("0"), theirs.lines().count()));
    ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
}

#[test]
fn all_have_a_model_at_the_types_that_llvm_gives_them() {
    let program = program(&intrinsics());
    llvm("opt-22", &["-disable-output"], &program);
    assert_eq!(run(&program).0.as_deref(), Ok("0"));
}
