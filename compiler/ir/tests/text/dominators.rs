//! The dominator tree agrees with the definition of dominance on random graphs.

use crate::support::{Random, first_body, read};
use lockstep_ir::{Block, Body, Dominators};

fn reaches_without(body: &Body, goal: Block, avoided: Option<Block>) -> bool {
    let (mut seen, mut stack) = (Vec::from_iter(avoided), vec![body.entry()]);
    while let Some(block) = stack.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            stack.extend(body.successors(block));
        }
    }
    Some(goal) != avoided && seen.contains(&goal)
}

#[test]
fn a_dominator_is_on_every_path() {
    let mut random = Random(2);
    for _ in 0..500 {
        let count = 2 + random.below(14);
        let mut target = || 1 + random.below(count - 1);
        let blocks = (0..count).map(|index| format!("{index}: br i1 true, label %{}, label %{}\n", target(), target()));
        let module = read(&format!("define void @f() {{ {} }}", blocks.collect::<String>()));
        let body = first_body(&module);
        let tree = Dominators::new(body);
        for &block in &body.order {
            assert_eq!(tree.is_reachable(block), reaches_without(body, block, None), "{module}");
            for &other in &body.order {
                assert_eq!(tree.dominates(other, block), !reaches_without(body, block, Some(other)), "{module}");
                if let Some(immediate) = tree.immediate(block) {
                    assert_eq!(tree.dominates(other, immediate), other != block && tree.dominates(other, block));
                }
            }
        }
    }
}
