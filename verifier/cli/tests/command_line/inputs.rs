//! Which files and functions the arguments mean, and what is said of bad ones.

use crate::support::*;
use std::process::Command;

fn three_pairs() -> Folder {
    let pairs = pair("", SAME_BY_ARITHMETIC, SAME) + &pair("1", SAME, OFF_BY_ONE) + &pair("_x", SAME_BY_LOGIC, SAME);
    Folder::with(&[("a.ll", &(pairs + &define("srcery", OFF_BY_ONE)))])
}

fn two_versions() -> Folder {
    let before = define("f", SAME_BY_ARITHMETIC) + &define("g", SAME);
    Folder::with(&[("old/a.ll", &before), ("new/a.ll", &(define("g", OFF_BY_ONE) + &define("f", SAME)))])
}

#[test]
fn one_file_pairs_src_with_tgt() {
    three_pairs().expect("a.ll", 1, &["src proved", "src1 refuted", "src_x proved"]);
}

#[test]
fn a_source_without_its_target_does_not_hide_the_other_pairs() {
    let text = define("src", SAME) + &pair("_x", SAME_BY_LOGIC, SAME);
    Folder::with(&[("a.ll", &text)]).expect("a.ll", 2, &["src_x proved", "src error"]).prints("no definition of @tgt");
}

#[test]
fn functions_can_be_named() {
    let folder = three_pairs();
    folder.expect("a.ll --func=src_x --func @tgt", 0, &["src proved", "src_x proved"]);
    folder.expect("a.ll --src-fn=srcery --tgt-fn=tgt1", 0, &["srcery proved"]);
    folder.expect("a.ll --src-fn=srcery", 1, &["srcery refuted"]);
    folder.expect("a.ll --func=src --func=typo", 2, &["src proved"]).complains("@typo");
    folder.expect("a.ll --src-fn=typo", 2, &["error"]).complains("no definition of @typo");
}

#[test]
fn two_files_or_folders_pair_functions_by_name() {
    let folder = two_versions();
    for paths in ["old/a.ll new/a.ll", "old new", "- new/a.ll < old/a.ll", "old/a.ll - < new/a.ll"] {
        folder.expect(paths, 1, &["f proved", "g refuted"]);
    }
    folder.expect("old new --func=f", 0, &["f proved"]);
    folder.expect("old/a.ll new/a.ll --src-fn=g --tgt-fn=f", 0, &["g proved"]);
    folder.run("check old new/a.ll").exits(2).complains("two files or two folders");
    folder.run("check - -").exits(2).complains("only once");
}

#[test]
fn a_function_that_the_target_lacks_is_not_passed_over() {
    let folder = two_versions();
    folder.write("new/a.ll", define("f", SAME));
    folder.expect("old new", 3, &["f proved", "g unknown"]);
}

#[test]
fn a_folder_stands_for_its_ir_files_and_a_bad_one_stops_no_other() {
    let good = pair("", SAME, SAME);
    let folder = Folder::with(&[("d/b/c.ll", &good), ("d/a.ll", "?"), ("d/notes.txt", "?"), ("empty/notes.txt", "")]);
    assert_eq!(folder.expect("d", 2, &["error", "src proved"]).column("file"), ["d/a.ll", "d/b/c.ll"]);
    folder.run("check empty").exits(3).prints("nothing was checked");
}

#[test]
fn bitcode_is_read_through_llvm_dis() {
    let folder = two_versions();
    Outcome::of(Command::new(llvm_tool("llvm-as-22")).arg(folder.path("old/a.ll"))).exits(0);
    folder.expect("old/a.bc new/a.ll", 1, &["f proved", "g refuted"]);
    folder.expect("- new/a.ll --func=f < old/a.bc", 0, &["f proved"]);
    folder.expect("old/a.bc new/a.ll --llvm-dis=./absent", 2, &["error"]).complains("cannot run ./absent");
}

#[test]
fn files_from_other_editors_read_the_same() {
    let (folder, text) = (Folder::with(&[]), pair("", SAME_BY_LOGIC, SAME));
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"; caf\xe9\n", text.as_bytes()].concat();
    for bytes in [text.replace('\n', "\r\n").into(), format!("\u{feff}{text}").into(), utf16, latin1] {
        folder.write("a.ll", bytes);
        folder.expect("a.ll", 0, &["src proved"]);
    }
}

#[test]
fn bytes_that_are_not_utf8_keep_their_values() {
    let folder = Folder::with(&[]);
    folder.write("a.ll", b"@s = constant [1 x i8] c\"\xe9\"\ndefine i8 @f() {\n%r = load i8, ptr @s\nret i8 %r\n}");
    folder.run("run a.ll").exits(0).prints("returned i8 -23");
    for (file, name) in [("a.ll", b'\xe8'), ("b.ll", b'\xe9')] {
        let text = "declare void @\"?\"()\ndefine void @f() {\ncall void @\"?\"()\nret void\n}";
        folder.write(file, text.bytes().map(|byte| if byte == b'?' { name } else { byte }).collect::<Vec<_>>());
    }
    assert_ne!(folder.run("check a.ll b.ll --csv=-").verdicts(), ["f proved"]);
}

#[test]
fn shards_split_the_rows_without_loss_or_overlap() {
    let folder = three_pairs();
    folder.write("b.ll", "?");
    folder.write("c.ll", pair("7", SAME, SAME) + &pair("8", SAME, SAME));
    let shards = [1, 2, 3].map(|index| folder.run(&format!("check . --csv=- --shard={index}/3")).verdicts());
    assert!(shards.iter().all(|shard| !shard.is_empty()), "{shards:?}");
    let (mut joined, mut whole) = (shards.concat(), folder.run("check . --csv=-").verdicts());
    joined.sort();
    whole.sort();
    assert_eq!(joined, whole);
}

#[test]
fn errors_give_the_place_the_line_and_the_cause() {
    let folder =
        Folder::with(&[("a.ll", &pair("", "%r = add i8 %x, %nope\nret i8 %r", SAME)), ("b.ll", &define("f", SAME))]);
    let outcome = folder.expect("a.ll", 2, &["error"]).complains("a.ll:2:17").complains("%r = add i8 %x, %nope");
    assert!(outcome.column("reason")[0].starts_with("a.ll:2:17: "), "{outcome:?}");
    folder.run("check - < a.ll").exits(2).complains("<stdin>:2:17");
    folder.run("check absent.ll").exits(2).complains("cannot read absent.ll");
    folder.run("check b.ll").exits(2).complains("no @src");
    folder.write("program", b"\xcf\xfa\0\0");
    folder.run("check program").exits(2).complains("binary, but not LLVM bitcode");
}

#[test]
fn bad_usage_has_status_2() {
    let folder = three_pairs();
    for flags in ["--shard=0/2", "--shard=3/2", "--jobs=0", "--smt-to=0", "--opt=opt", "--passes=dce --transform=cat"] {
        folder.run(&format!("check a.ll {flags}")).exits(2).complains("error");
    }
}
