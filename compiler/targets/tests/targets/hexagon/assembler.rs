//! Aliases, packets and mistakes.

use super::operands::{HEXAGON, decode};
use crate::support::{Bench, assemble, section};
use lockstep_codegen::assembly::Unit;

fn code(text: &str) -> Vec<u8> {
    section(&assemble(HEXAGON, text).unwrap(), ".text")
}

#[test]
fn aliases_and_padding_give_llvms_bytes() {
    let text = "
        r0 = neg(r1); r0 = not(r1); r0 = zxtb(r1); r0 = mpyi(r1,#5); r0 = mpyui(r1,r2); p0 = p1
        p0 = cmp.lt(r1,r2); p0 = cmp.ltu(r1,r2); if (!p1) r0 = r1; r1:0 = r3:2; r1:0 = #-5; if (p0) r1:0 = r3:2
        R0 = MEMW(SP); memb(fp) = lr; r0 = #100000; r0 = ##1
        allocframe(r29,#8):raw
        r31:30 = deallocframe(r30):raw
        if (p0) r31:30 = dealloc_return(r30):raw
    back: if (p0) jump back
        if (p0) jumpr r31
        { r8 = add(r8,#1) }:endloop0
        {
          r8 = add(r8,#1)
        } :endloop1
        { r0 = memw(r1); r2 = #3 }
        { p0 = cmp.eq(r1,#2); if (p0.new) jump:t back }
    ";
    let text = text
        .lines()
        .map(|line| if line.contains('{') { line.into() } else { line.replace(';', "\n") } + "\n")
        .collect::<String>();
    assert_eq!(code(&text), section(&Bench::new().llvm_mc(HEXAGON, &text), ".text"));
}

#[test]
fn a_branch_grows_until_it_reaches() {
    for (distance, len) in [(100, 4), (2000, 8), (100_000, 8)] {
        let bytes = code(&format!("{{ p0 = cmp.eq(r1,#2); if (p0.new) jump:t end }}\n.zero {distance}\nend:"));
        assert_eq!(bytes.len(), distance + len);
        let text = decode(&bytes).unwrap().print(&Unit::default()).replace("##", "");
        assert!(text.ends_with(&format!("jump:t {} }}", distance + len)), "{text}");
    }
    let both = decode(&code("a: nop\n{ if (p0) jump b; jump a }\nb:")[4..]).unwrap();
    assert_eq!(both.print(&Unit::default()), "{ if (p0) jump:nt 8; jump -4 }");
}

#[test]
fn a_symbol_may_have_the_name_of_a_register() {
    assert_eq!(code("r1: r1:0 = r3:2\nsp: jump r1\ncall sp"), code("a: r1:0 = r3:2\nb: jump a\ncall b"));
}

#[test]
fn a_mistake_is_named_where_it_stands() {
    for (text, message) in [
        ("r0 = frob(r1)", "there is no instruction `r0 = frob(r1)`"),
        ("r0 = asl(r1,#32)", "no encoding of `r0 = asl(r1,#32)` has these operands; it takes a number from 0 to 31"),
        ("r0 = #0x100000000", "4294967296 does not fit in 32 bits"),
        ("r2:1 = r5:4", "there is no instruction `r2:1 = r5:4`"),
        ("{ r0 = #1; r0 = #2 }", "the packet writes r0 twice"),
        ("r0 = memw(r0++#4)", "the packet writes r0 twice"),
        ("{ if (p0.new) r0 = #1 }", "nothing in the packet gives the `.new` operand of `if (p0.new) r0 = #1`"),
        (
            "{ if (p0) r0 = #1; memw(r1) = r0.new }",
            "nothing in the packet gives the `.new` operand of `memw(r1+#0) = r0.new`",
        ),
        ("{ r0 = memw(r3); r1 = memw(r3); r2 = memw(r3) }", "the packet does not fit the four slots"),
        ("{ memw(r0) += #1; memw(r1) = r2 }", "`memw(r0+#0) += #1` must be the packet's only store"),
        ("{ jumpr r31 }:endloop0", "a packet that ends a loop cannot branch"),
        ("{ jump f; jump g }", "a packet has at most two branches, both to labels, and the first under a predicate"),
        ("{ nop", "the packet does not end"),
        ("}", "there is no packet to end"),
    ] {
        let error = assemble(HEXAGON, &format!("nop\n{text}")).unwrap_err();
        assert_eq!((error.offset, &*error.message), (4, message));
    }
}

#[test]
fn a_packet_that_the_processor_refuses_is_no_instruction() {
    let (set, load, shift): (u32, u32, u32) = (0x7800_0020, 0x9183_0001, 0x8c03_0142);
    let bytes = |words: &[u32]| {
        let ends = (0..words.len()).map(|index| if index + 1 == words.len() { 0xc000 } else { 0x4000 });
        words.iter().zip(ends).flat_map(|(word, end)| (word | end).to_le_bytes()).collect::<Vec<_>>()
    };
    assert!(decode(&bytes(&[shift, set, load])).is_some());
    // Slots out of order, one register twice, an extender of nothing, and two extenders.
    for words in [&[load, shift][..], &[set, set], &[set, 1], &[1, shift], &[1, 1, set]] {
        assert_eq!(decode(&bytes(words)), None, "{words:x?}");
    }
}
