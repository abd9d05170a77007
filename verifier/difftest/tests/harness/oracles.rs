//! Each oracle finds what only it can, and the reducer keeps the fault.

use lockstep_difftest::{
    Compiled, Compiler, Failure, Fault, Identity, Oracles, Own, Reduced, Stage, instructions, report::Kind,
};
use lockstep_ir::Module;
use lockstep_opt::{Pass, Settings};
use lockstep_refine::{Checker, Options, Subject, is_unchanged};

/// A compiler that edits the text.
pub struct Edit(pub fn(String) -> Result<String, Failure>);

impl Compiler for Edit {
    fn identity(&self) -> Identity {
        Identity { name: "edit".into(), version: String::new(), target: String::new(), flags: Vec::new() }
    }

    fn compile(&self, module: &Module, _: bool) -> Result<Compiled, Failure> {
        let module = lockstep_ir::read(&self.0(module.to_string())?).unwrap();
        Ok(Compiled { stages: vec![Stage::new("edit", module)], ..Compiled::default() })
    }

    fn steps<'a>(&'a self, _: &'a Module, _: &'a str) -> Box<dyn Iterator<Item = Stage> + 'a> {
        Box::new(std::iter::empty())
    }

    fn is_a_process(&self) -> bool {
        true
    }
}

fn reduced(text: &str, compiler: Edit, reference: Option<Edit>) -> Option<Reduced> {
    let mut checker = Checker::new(Options::reproducible());
    let mut oracles = Oracles::new(&compiler, &mut checker);
    oracles.reference = reference.as_ref().map(|reference| reference as _);
    let (case, _) = oracles.first_fault(&lockstep_ir::read(text).unwrap(), None).unwrap().0?;
    Some(oracles.reduce(case, &|_| false).unwrap().expect("the fault shows again"))
}

const BUSY: &str = "@g = global i32 0
declare void @use(i32)
define i32 @bystander(i32 %x) {
  ret i32 %x
}
define <4 x i32> @busy(<4 x i32> noundef %v, <4 x i32> %w, i32 %n, ptr %p) {
entry:
  %loaded = load i32, ptr %p
  switch i32 %n, label %loop [ i32 3, label %other i32 4, label %other ]
other:
  store i32 %loaded, ptr @g
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %other ], [ %next, %loop ]
  %sum = add nuw <4 x i32> %v, %w
  %max = call <4 x i32> @llvm.umax.v4i32(<4 x i32> %sum, <4 x i32> %w)
  %shifted = lshr exact <4 x i32> %max, splat (i32 3)
  %next = add i32 %i, 1
  call void @use(i32 %next)
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  %r = xor <4 x i32> %shifted, %v
  ret <4 x i32> %r
}";

#[test]
fn wrong_code_shrinks_to_the_instruction_at_fault() {
    let found = reduced(BUSY, Edit(|text| Ok(text.replace("lshr", "ashr"))), None).unwrap();
    let expected = "define i8 @f(i8 %x0, i8 %x1) {\n  %t0 = lshr i8 %x0, %x1\n  ret i8 %t0\n}";
    let text = found.case.module.to_string();
    assert_eq!(text.trim().replace("%x1, %x0", "%x0, %x1"), expected);
    assert!(found.fault.output.contains("ashr") && !found.needs_undef);
    assert!(found.fault.expected.starts_with("returns") && found.fault.expected != found.fault.actual);
}

#[test]
fn a_crash_shrinks_without_turning_into_another() {
    let crash = |text: String| match text.contains("umax") {
        true => Err(Fault::symptom(Kind::Crash, "no umax at %17").into()),
        false => Err(Fault::symptom(Kind::Crash, "something else").into()),
    };
    let found = reduced(BUSY, Edit(crash), None).unwrap();
    assert_eq!((found.fault.kind, instructions(&found.case.module)), (Kind::Crash, 2));
    assert!(found.case.module.to_string().contains("@llvm.umax.i8("));
}

#[test]
fn the_same_fault_in_two_inputs_is_one_bug() {
    let id = |text, edit| reduced(text, Edit(edit), None).unwrap().sighting().bug.id;
    let other = "define i5 @g(i5 %a) {\n %b = mul i5 %a, 3\n %c = lshr i5 %b, 2\n ret i5 %c\n}";
    let shift: fn(String) -> _ = |text| Ok(text.replace("lshr", "ashr"));
    assert_eq!(id(BUSY, shift), id(other, shift));
    assert_ne!(id(other, shift), id(other, |text| Ok(text.replace("mul", "add"))));
}

#[test]
fn running_finds_a_fault_beyond_the_unrolling() {
    let counts = "define i8 @f(i8 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i8 [ 0, %entry ], [ %next, %loop ]
      %next = add i8 %i, 1
      %kept = and i8 %i, 127
      %again = icmp ult i8 %i, %n
      br i1 %again, label %loop, label %exit
    exit:
      ret i8 %kept
    }";
    let compiler = Edit(|text| Ok(text.replace("127", "63")));
    let mut checker =
        Checker::new(Options { source_unroll: Some(2), target_unroll: Some(2), ..Options::reproducible() });
    let (found, _) =
        Oracles::new(&compiler, &mut checker).first_fault(&lockstep_ir::read(counts).unwrap(), None).unwrap();
    let (_, fault) = found.unwrap();
    assert!(fault.kind == Kind::WrongCode && fault.summary.starts_with("when run"), "{fault:?}");
}

#[test]
fn a_free_choice_of_the_source_is_no_difference() {
    let chooses = "define i8 @f(i8 %x) {\n %a = freeze i8 poison\n %b = and i8 %a, 7\n ret i8 %b\n}";
    assert!(reduced(chooses, Edit(|text| Ok(text.replace("freeze i8 poison", "add i8 0, 5"))), None).is_none());
    let nan = "define half @f() {\n %a = fdiv half 0.0, 0.0\n ret half %a\n}";
    assert!(reduced(nan, Edit(|text| Ok(text.replace("ret half %a", "ret half 0xHFE00"))), None).is_none());
}

#[test]
fn llvm_can_disagree_with_output_that_is_proved() {
    let text = "define i8 @f(i8 %x) {\n %a = xor i8 %x, 5\n ret i8 %a\n}";
    assert!(reduced(text, Edit(Ok), Some(Edit(Ok))).is_none());
    let found = reduced(text, Edit(Ok), Some(Edit(|text| Ok(text.replace("xor", "and"))))).unwrap();
    assert_eq!(found.fault.kind, Kind::Disagreement);
}

#[test]
fn output_that_only_llvm_rejects_is_ill_formed() {
    let text = "define i8 @f(i8 %x) {\n %a = xor i8 %x, 5\n ret i8 %a\n}";
    let picky = Edit(|text| {
        if text.contains("ret i8") && text.contains("optsize") { Err(Failure::Rejected("no".into())) } else { Ok(text) }
    });
    let found = reduced(text, Edit(|text| Ok(text.replace(") {", ") optsize {"))), Some(picky)).unwrap();
    assert_eq!(found.fault.kind, Kind::IllFormed);
}

/// The gate accepts only proofs, and the validator does not follow such a call into its callee.
#[test]
fn inlining_a_copied_parameter_keeps_what_a_run_shows() {
    let inliner = Own::new(Pass::named("inline"), &Settings::default(), Vec::new());
    let mut checker = Checker::new(Options::reproducible());
    for (path, text) in crate::corpus("executed", "ll") {
        let module = lockstep_ir::read(&text).unwrap();
        let output = inliner.compile(&module, false).unwrap().stages.remove(0).module;
        for name in module.definitions().map(|id| &module.globals[id].name) {
            let [old, new] = [&module, &output].map(|module| Subject::named(module, name).unwrap());
            assert_eq!(is_unchanged(old, new), name.starts_with("keep_"), "@{name}");
        }
        let (found, _) = Oracles::new(&inliner, &mut checker).first_fault(&module, None).unwrap();
        assert!(found.is_none(), "{}: {:?}", path.display(), found.map(|(_, fault)| fault));
    }
}
