//! What LLVM's disassembler cannot vouch for: labels, tables, relocations and mistakes.

use super::{code, text};
use crate::support::{assemble, section};
use lockstep_codegen::assembly::disassemble;
use lockstep_targets::{Target, xcore::XCore};

#[test]
fn a_branch_gets_a_prefix_just_when_it_needs_one() {
    let forward = |mnemonic: &str, gap| text(&code(&format!("{mnemonic} 1f; .space {gap}; 1:"))).unwrap();
    let len = |line: &str, gap: usize| code(&line.replace("GAP", &format!(".space {gap}"))).len() - gap;
    assert_eq!([126, 128, 131_070].map(|gap| forward("bu", gap)), ["bu 63", "bu 64", "bu 65535"]);
    assert_eq!([126, 128].map(|gap| len("bt r0, 1f; GAP; 1:", gap)), [2, 4]);
    assert_eq!([124, 126].map(|gap| len("1: GAP; bf r0, 1b", gap)), [2, 4]);
    assert_eq!([2046, 2048].map(|gap| len("bl 1f; GAP; 1:", gap)), [2, 4]);
    assert_eq!(text(&code("1: .space 126; bu 1b")[126..]).unwrap(), "bu -65");
    assert_eq!(text(&code("1: ldap r11, 1b")).unwrap(), "ldap r11, -1");
}

#[test]
fn a_table_leads_to_labels_at_any_distance() {
    for (directive, shift, count) in [(".jmptable", "nop", 32), (".jmptable32", "shl r1, r1, 1", 40)] {
        let labels: Vec<_> = (0..count).map(|index| format!(".L{index}")).collect();
        let case = |index| format!(".space 200; .L{index}: ldc r1, {}; stw r1, r0[0]; retsp 0\n", 100 + index);
        let cases = String::from_iter((0..count).map(case));
        let object =
            assemble(XCore, &format!("f: ldw r1, r0[0]; {shift}; bru r1; {directive} {}\n{cases}", labels.join(",")));
        let object = lockstep_codegen::relocatable::Object::read(&object.unwrap()).unwrap();
        for index in 0..count {
            let mut buffer = [index, 0, 0, 0];
            Target::from(XCore).run(&object, "f", &mut buffer, 10).unwrap();
            assert_eq!(buffer[0], 100 + index);
        }
    }
}

#[test]
fn symbols_get_relocations_even_with_the_names_of_registers() {
    let object = assemble(XCore, "ldw r0, dp[r1+8]; ldaw r11, cp[id]; bla cp[c]; bl sp; bu f; ldap r11, f").unwrap();
    assert_eq!(object[18..20], 203u16.to_le_bytes());
    let listing = disassemble(&object, &XCore).unwrap();
    let notes: Vec<_> = listing.lines().filter_map(|line| Some(line.split_once("# R_XCORE_")?.1)).collect();
    assert_eq!(notes, ["DP_REL16 r1+8", "CP_REL16 id", "CP_REL20 c", "REL20 sp", "REL16 f", "REL20 f"]);
}

#[test]
fn the_directives_of_llc_are_read() {
    let text = ".section .cp.rodata.string,\"aMSc\",@progbits\n.cc_top s.data,s\ns.globound = 3\ns:\n.asciiz\"ab\"\n\
                .align 4\n.word 1\n.cc_bottom s.data";
    assert_eq!(section(&assemble(XCore, text).unwrap(), ".cp.rodata.string"), b"ab\0\0\x01\0\0\0");
    assert_eq!(code("mov r1, r2; nop; .p2align 3"), code("add r1, r2, 0; add r0, r0, 0; nop; nop"));
}

#[test]
fn mistakes_are_explained() {
    let too_many = format!("a: .jmptable {}", ["a"; 33].join(","));
    let cases = [
        ("add r0, r1, 12", "a number from 0 to 11"),
        ("shl r0, r1, 9", "1 to 8, 16, 24 or 32"),
        ("ldc r0, 65536", "from 0 to 65535"),
        ("ldc r0, x", "needs a number"),
        ("add sp, r1, r2", "cannot take these operands"),
        ("ldw r0, r1[-1]", "cannot take these operands"),
        ("ldaw r0, cp[1]", "cannot take these operands"),
        ("ldw r0, sp[x]", "needs a number"),
        ("ldw r0, dp[x+2]", "a multiple of 4"),
        ("extdp x", "needs a number"),
        ("bu 1f; .byte 0; 1:", "a multiple of 2"),
        ("bt r0, 1f; .space 131072; 1:", "at most 65535 halfwords"),
        ("out res[r0], r1", "no instruction `out` with a model"),
        (".short x", "no relocation"),
        (&too_many, "at most 32 labels"),
    ];
    for (text, expected) in cases {
        let message = assemble(XCore, text).unwrap_err().message;
        assert!(message.contains(expected), "{text}: {message}");
    }
}
