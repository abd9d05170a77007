//! The commands on SystemZ, and its wrong rules.

use crate::support::Folder;

#[test]
fn each_wrong_rule_is_refuted() {
    let traps = include_str!("../../../../corpora/machine/traps/s390x.rules");
    let outcome = Folder::with(&[("traps.rules", traps)]).run("prove traps.rules --mtriple=s390x --csv=-").exits(1);
    assert_eq!(outcome.column("verdict"), vec!["refuted"; traps.matches("=>").count()], "{:?}", outcome.column("rule"));
}

/// The trap `sz.loc!volatile`.
#[test]
fn a_rule_moves_only_a_movable_load() {
    let rule = |guard: &str| format!("sz.loc: LOCGR(f, l@LG(p, D, 0), c) {guard} => LOCG(f, p, D, c)");
    let folder = Folder::with(&[("right.rules", &rule("&& movable(l)")), ("wrong.rules", &rule("&& soleuse(l)"))]);
    folder.run("prove right.rules --mtriple=s390x").exits(0);
    folder.run("prove wrong.rules --mtriple=s390x").exits(2).prints("`movable`");
}

#[test]
fn the_code_of_both_compilers_is_proved() {
    let source = "@g = external global i32
        define signext i32 @f(i32 %x, i64 %y) {
          %loaded = load i32, ptr @g  %c = icmp ult i64 %y, 9  %r = select i1 %c, i32 %x, i32 %loaded  ret i32 %r }
        define i128 @wide(i128 %x, i128 %y) { %r = sdiv i128 %x, %y  ret i128 %r }";
    let folder = Folder::with(&[("f.ll", source)]);
    folder.run("check f.ll --llc=llc-22 --mtriple=s390x-linux-gnu --llc-arg=-mcpu=z196").exits(0);
    folder.run("compile f.ll --mtriple=s390x --validate -o f.o").exits(0);
    folder.run("disasm f.o").exits(0).prints("loche %r2, 0(").prints("R_390_PC32DBL g+2");
    folder.run("check f.ll f.o").exits(0);
    folder.run("compile f.ll --mtriple=s390x --mattr=-distinct-ops -S").exits(2).complains("z196 is the oldest");
}
