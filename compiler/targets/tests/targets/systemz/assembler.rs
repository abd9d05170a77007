//! The assembler on whole files, and on mistakes.

use crate::support::{Bench, assemble, section};
use lockstep_targets::systemz::SystemZ;

#[test]
fn a_file_links_to_the_same_program_as_with_llvm() {
    let (bench, text) = (Bench::new(), include_str!("../../../../../corpora/assembly/systemz.s"));
    let objects = [assemble(SystemZ::Z196, text).unwrap(), bench.llvm_mc(SystemZ::Z196, text)];
    let [ours, theirs] = objects.map(|object| {
        bench.write("file.o", object);
        bench.run("ld.lld-22 file.o -o program");
        [".text", ".data"].map(|name| section(&bench.read("program"), name))
    });
    assert_eq!(ours, theirs);
}

#[test]
fn mistakes_are_explained() {
    for (text, complaint) in [
        ("dlgr %r1, %r2", "expected an even register, found `%r1`"),
        ("lgr %r1, %f2", "expected a register, found `%f2`"),
        ("l %r1, 4096(%r2)", "`l` needs a displacement from 0 to 4095 here"),
        ("loc %r1, 0(%r2,%r3), 8", "this instruction takes no such address as `0(%r2,%r3)`"),
        ("mvc 0(257,%r1), 0(%r2)", "`mvc` needs a length from 1 to 256 here"),
        ("mvc 0, 0(%r2)", "expected a length in `0`"),
        ("lochie %r1, 1", "`lochie` needs the feature +load-store-on-cond-2"),
        ("locre %r1, %r2, 8", "`locre` does not take 3 operands"),
        ("crjo %r1, %r2, .", "there is no instruction `crjo`"),
        ("larl %r1, x@HIGH", "there is no operator `@HIGH`"),
        ("j .+3", "the label is out of reach: `brc` needs an even distance from -65536 to 65534 here"),
        (".machine z10", "there is no machine `z10` from z196 on"),
    ] {
        assert_eq!(assemble(SystemZ::Z196, text).err().map(|error| error.message).as_deref(), Some(complaint));
    }
}
