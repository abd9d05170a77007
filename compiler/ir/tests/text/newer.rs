//! What LLVM 23 writes, as today's rustc does, reads as the same thing in LLVM 22's spelling.

fn assert_same(new: &str, old: &str) {
    let [new, old] = [new, old].map(|text| lockstep_ir::read(text).unwrap().to_string());
    assert_eq!(new, old);
}

#[test]
fn float_literals() {
    for (ty, new, old) in [
        ("float", "1.000000e-01", "0x3FB99999A0000000"),
        ("float", "f0x2F800000", "0x3DF0000000000000"),
        ("float", "-0xfff.fffp5", "0xC0FFFFFFE0000000"),
        ("float", "+snan(0x1)", "0x7FF0000020000000"),
        ("double", "f0x3FE6666666666666", "0.7"),
        ("double", "+inf", "0x7FF0000000000000"),
        ("half", "-qnan", "0xHFE00"),
        ("bfloat", "+qnan", "0xR7FC0"),
        ("fp128", "+nan(0xdeadbeef)", "0xL00000000DEADBEEF7FFF800000000000"),
        ("x86_fp80", "-1.500000e+00", "0xKBFFFC000000000000000"),
        ("x86_fp80", "+inf", "0xK7FFF8000000000000000"),
        ("ppc_fp128", "-inf", "0xMFFF00000000000000000000000000000"),
        ("ppc_fp128", "1.0", "f0x00000000000000003FF0000000000000"),
    ] {
        assert_same(&format!("@g = global {ty} {new}"), &format!("@g = global {ty} {old}"));
    }
    for wrong in ["float f0x3C00", "half +nan(0x200)", "float +snan(0x0)", "half 1.0e5", "ppc_fp128 0.1"] {
        assert!(lockstep_ir::read(&format!("@g = global {wrong}")).is_err(), "{wrong}");
    }
}

#[test]
fn attributes() {
    for (new, old) in [
        ("memory(read, target_mem: none)", "memory(read, target_mem0: none, target_mem1: none)"),
        ("denormal_fpenv(preservesign)", r#""denormal-fp-math"="preserve-sign,preserve-sign""#),
        (
            "denormal_fpenv(dynamic, float: positivezero|ieee)",
            r#""denormal-fp-math"="dynamic,dynamic" "denormal-fp-math-f32"="positive-zero,ieee""#,
        ),
    ] {
        assert_same(&format!("declare void @f() {new}"), &format!("declare void @f() {old}"));
    }
}
