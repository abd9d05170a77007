//! Directives, other spellings and relocations, against `llvm-mc` after linking.

use super::TARGET;
use crate::support::{Bench, assemble, section};
use lockstep_codegen::assembly;

const EVERYTHING: &str = include_str!("../../../../../corpora/assembly/aarch64.s");

#[test]
fn a_file_links_to_the_bytes_that_llvm_gives_and_so_does_its_printed_form() {
    let bench = Bench::new();
    let linked = |object: Vec<u8>| {
        bench.write("unit.o", object);
        bench.run("ld.lld-22 --no-relax -Ttext=0x400000 -Tdata=0x420000 unit.o -o unit");
        let [code, data] = [".text", ".data"].map(|name| section(&bench.read("unit"), name));
        (assembly::disassemble(&code, &TARGET).unwrap(), data)
    };
    let (theirs, printed) =
        (linked(bench.llvm_mc(TARGET, EVERYTHING)), assembly::read(EVERYTHING, &TARGET).unwrap().text(&TARGET));
    assert!(!theirs.0.contains("<unknown>"));
    for ours in [assemble(TARGET, EVERYTHING).unwrap(), bench.llvm_mc(TARGET, &printed)].map(linked) {
        ours.0.lines().zip(theirs.0.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
        assert!(ours == theirs);
    }
}

#[test]
fn a_mistake_is_explained_at_its_operand() {
    for (line, operand, message) in [
        ("add x0, x1, #4097", "#4097", "from 0 to 4095"),
        ("add x0, w1, x2", "w1", "x0 to x30"),
        ("add w0, w1, w2, lsl #32", "lsl", "from 0 to 31"),
        ("add x0, x1, w2, uxtb #5", "uxtb", "from 0 to 4"),
        ("and w0, w1, #5", "#5", "run of ones"),
        ("mov x0, #0x12345", "#0x12345", "no one instruction"),
        ("mov w0, #0x100000000", "#0x1", "no one instruction"),
        ("ldr x0, [x1, #32768]", "#32768", "a multiple of 8 from 0 to 32760"),
        ("ldr x0, [x1, x2, lsl #2]", "lsl", "0 or 3"),
        ("ldr x0, [xzr]", "xzr", "or sp"),
        ("ldp x0, x0, [x1]", "x0, [", "unpredictable"),
        ("str x1, [x1], #8", "x1]", "unpredictable"),
        ("ldr x0, [x1, :got:g]", ":got:", "a multiple of 8"),
        ("add x0, x0, :frob:g", ":frob:", "no operator"),
        ("cset w0, al", "al", "other than `al`"),
        ("tbz w0, #32, .", "#32", "from 0 to 31"),
        ("tbz w0, #1, far; .zero 32768; far:", "tbz", "out of reach"),
        ("add x0, x1", "add", "do not suit"),
        ("frob x0", "frob", "no instruction"),
    ] {
        let error = assemble(TARGET, line).unwrap_err();
        assert!(error.message.contains(message) && Some(error.offset) == line.find(operand), "{line}: {error:?}");
    }
}
