//! Directives, other spellings and relocations, against `llvm-mc` after linking.

use crate::support::{Bench, assemble, section};
use lockstep_codegen::{Isa, assembly};
use lockstep_targets::thumb::Thumb;

const EVERYTHING: &str = include_str!("../../../../../corpora/assembly/thumb.s");

fn linked(bench: &Bench, object: &[u8]) -> [Vec<u8>; 2] {
    bench.write("unit.o", object);
    bench.run("ld.lld-22 -Ttext=0x100000 -Tdata=0x200000 unit.o -o unit");
    [".text", ".data"].map(|name| section(&bench.read("unit"), name))
}

#[test]
fn a_file_links_to_the_bytes_that_llvm_gives_and_so_does_its_printed_form() {
    let (target, bench) = (Thumb::V7M, Bench::new());
    let theirs = linked(&bench, &bench.llvm_mc(target, EVERYTHING));
    let ours = linked(&bench, &assemble(target, EVERYTHING).unwrap());
    let [our_code, their_code] = [&ours, &theirs].map(|it| assembly::disassemble(&it[0], &target).unwrap());
    our_code.lines().zip(their_code.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(ours[1], theirs[1]);
    let printed = assembly::read(EVERYTHING, &target).unwrap().text(&target);
    assert!(linked(&bench, &bench.llvm_mc(target, &printed)) == theirs);
}

#[test]
fn a_mistake_is_explained_at_its_statement() {
    let thumb_2 = [
        ("and r0, r1, #0x101", "shifted left or repeated"),
        ("ldr r0, [r1, #4096]", "from 0 to 4095"),
        ("ubfx r0, r1, #20, #13", "within the register"),
        ("ldr r0, [r0], #4", "base that is updated"),
        ("pop {lr, pc}", "both lr and pc"),
        ("push {r3-r1}", "a register or a range"),
        ("add sp, r0, #4", "only be computed from sp"),
        ("and.n r0, r1, r2", "no form of 16 bits"),
        ("clz r0", "does not take these operands"),
        ("moveq r0, #1", "must be in an IT block"),
        ("it al", "other than `al`"),
        ("frob r0", "no instruction"),
        ("ldr r0, =1", "not supported"),
        ("ldr r0, elsewhere", "a local label"),
        ("add r0, r0, #start", "cannot take this symbol"),
        ("movw r0, :lower16:start+0x8000", "cannot hold this addend"),
        ("mov r0, #1 << 32", "32 bits"),
        ("cbz r0, start", "out of reach"),
        ("beq far; .zero 0x100000 + 4; far:", "out of reach"),
        (".arm", "ARM mode"),
        (".cpu cortex-a8", "neither"),
        (".inst.n 0x10000", "does not fit"),
    ];
    let thumb_1 = [
        ("it eq", "needs Thumb-2"),
        ("adds r0, r1, #8", "needs Thumb-2"),
        ("ands r8, r8, r0", "needs Thumb-2"),
        ("push {r8}", "needs Thumb-2"),
        ("beq far; .zero 260; far:", "out of reach"),
    ];
    let in_blocks = [
        ("it eq;", "movne r0, #1", "the condition `eq`"),
        ("itt eq;", "bxeq lr", "only the last"),
        ("it eq;", "it eq", "in an IT block"),
        ("it eq;", "cbzeq r0, start", "in an IT block"),
    ];
    let cases = thumb_2
        .map(|(line, it)| (Thumb::V7M, "", line, it))
        .into_iter()
        .chain(thumb_1.map(|(line, it)| (Thumb::V6M, "", line, it)));
    for (target, before, line, message) in
        cases.chain(in_blocks.map(|(before, line, it)| (Thumb::V7M, before, line, it)))
    {
        let error = assemble(target, &format!("start:\n{before}{line}\n")).unwrap_err();
        assert!(error.message.contains(message) && error.offset == 7 + before.len(), "{line}: {error:?}");
    }
}

#[test]
fn a_listing_shows_labels_relocations_conditions_and_unknown_bytes() {
    let text = ".thumb_func\nf: movw r0, :lower16:g+4\nite lo\nmovlo r0, #1\nmovhs r0, #2\nmovs r0, #3\n.word -1";
    let listing = assembly::disassemble(&assemble(Thumb::V7M, text).unwrap(), &Thumb::V7M).unwrap();
    for part in
        ["f:\n", "movw r0, #4  # R_ARM_THM_MOVW_ABS_NC g", "movlo r0, #1", "movhs r0, #2", "movs r0, #3", "<unknown>"]
    {
        assert!(listing.contains(part), "{listing}");
    }
    assert_eq!(Thumb::V7M.decode(&[0x00, 0xf0]), (None, 4));
}
