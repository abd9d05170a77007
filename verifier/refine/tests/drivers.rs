//! The path merger against the stepper, on random control flow with loops, irreducible ones too, and memory.
//!
//! An `assume` fixes the argument without letting the merger fold it, so it must merge every path. The checker must
//! then prove that the function returns what the interpreter computed, and refute that it returns anything else.

use lockstep_bits::Bits;
use lockstep_ir::{
    Constant, ConstantKind, Type,
    interpreter::{Interpreter, Limits},
};
use lockstep_refine::{Checker, Options, Subject, Verdict};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};
use std::fmt::Write;

const BLOCKS: usize = 5;
/// A run passes through at most this many blocks, and a loop may go round as often.
const FUEL: u32 = 4;

/// Block 0 is the first after the entry, and block `BLOCKS` returns.
fn random_function(random: &mut Xoshiro256PlusPlus, argument: u8) -> String {
    let targets: Vec<[usize; 2]> = (0..BLOCKS).map(|block| [block + 1, random.random_range(0..=BLOCKS)]).collect();
    let predecessors = |block: usize| {
        (0..BLOCKS)
            .flat_map(|from| targets[from].iter().filter(move |&&to| to == block).map(move |_| from))
            .collect::<Vec<_>>()
    };
    let reaches_without = |avoided: usize, goal: usize| {
        let (mut seen, mut stack) = (vec![avoided], vec![0]);
        while let Some(block) = stack.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                stack.extend(targets.get(block).into_iter().flatten());
            }
        }
        seen[1..].contains(&goal)
    };
    let mut text = format!(
        "define i8 @src(i8 noundef %x) {{\nentry:\n%is = icmp eq i8 %x, {argument}\ncall void @llvm.assume(i1 %is)\n\
         %cells = alloca [4 x i8]\nstore i32 67305985, ptr %cells, align 1\nbr label %b0\n"
    );
    for block in 0..=BLOCKS {
        let phi = |name: &str, first: &str| {
            let incoming = predecessors(block).into_iter().map(|from| format!("[ %{name}{from}, %b{from} ]"));
            incoming.chain((block == 0).then(|| format!("[ {first}, %entry ]"))).collect::<Vec<_>>().join(", ")
        };
        let mut usable = vec![format!("%in{block}"), "%x".into()];
        usable.extend(
            (0..block).filter(|&earlier| !reaches_without(earlier, block)).map(|earlier| format!("%out{earlier}")),
        );
        let [index, other] = [(); 2].map(|()| usable.choose(random).unwrap());
        let (operation, stored) = (["add", "sub", "xor"].choose(random).unwrap(), random.random_range(0..4));
        write!(
            text,
            "b{block}:\n%in{block} = phi i8 {}\n%fuel{block} = phi i8 {}\n%left{block} = sub i8 %fuel{block}, 1\n\
             %i{block} = and i8 {index}, 3\n%p{block} = getelementptr i8, ptr %cells, i8 %i{block}\n\
             %m{block} = load i8, ptr %p{block}\n%s{block} = add i8 %m{block}, %in{block}\n\
             %out{block} = {operation} i8 %s{block}, {other}\n\
             %q{block} = getelementptr i8, ptr %cells, i8 {stored}\nstore i8 %out{block}, ptr %q{block}\n",
            phi("out", "%x"),
            phi("left", &FUEL.to_string()),
        )
        .unwrap();
        text += &match targets.get(block) {
            None => format!("ret i8 %out{block}\n}}\n"),
            Some([next, jump]) => format!(
                "%odd{block} = trunc i8 %out{block} to i1\n%more{block} = icmp sgt i8 %left{block}, 0\n\
                 %c{block} = and i1 %odd{block}, %more{block}\nbr i1 %c{block}, label %b{jump}, label %b{next}\n"
            ),
        };
    }
    text
}

#[test]
fn merging_all_paths_gives_what_following_one_does() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut checker = Checker::new(Options { source_unroll: Some(FUEL), ..Options::reproducible() });
    for _ in 0..150 {
        let argument: u8 = random.random();
        let source = random_function(&mut random, argument);
        let module = lockstep_ir::read(&source).unwrap_or_else(|error| panic!("{error}: {source}"));
        let given = [Constant { ty: Type::Int(8), kind: ConstantKind::Bits(Bits::new(8, argument.into())) }];
        let result = Interpreter::new(&module, &mut std::io::sink(), Limits::default())
            .run(module.global("src").unwrap(), &given);
        let result = result.unwrap()[0].bits.value.low_u64();
        let [right, wrong] = [result, result ^ 1].map(|claimed| {
            let target = lockstep_ir::read(&format!("define i8 @tgt(i8 %x) {{ ret i8 {claimed} }}")).unwrap();
            checker.check(Subject::named(&module, "src").unwrap(), Subject::named(&target, "tgt").unwrap())
        });
        assert!(
            matches!((&right, &wrong), (Verdict::Proved, Verdict::Refuted(_))),
            "{right:?} {}\n{source}",
            wrong.reason()
        );
    }
}
