//! Updating nodes in place, and the combiner on the DAG.

use lockstep_codegen::{
    assembly::Unit,
    dag::{Cycle, Dag, Extension, Kind, Operands, Profile, as_node, as_number, number},
    rule_sets::{RuleSet, Rules},
};
use lockstep_ir::{BinaryOp, BinaryOp::*, CastOp, Flags, Operand, Value};
use lockstep_rules::{Head, NodeOp};
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};

const WIDTH: u32 = 32;

fn with_inputs(features: &[&'static str]) -> (Dag, [Value; 3]) {
    let mut dag = Dag::new(Profile { word_bits: WIDTH, features: features.into(), ..Profile::default() });
    let inputs = [(); 3].map(|()| dag.word(Kind::Input(Extension::Any), []));
    (dag, inputs)
}

fn binary(dag: &mut Dag, op: BinaryOp, flags: Flags, operands: [Value; 2]) -> Value {
    dag.add(Kind::Op(Head::Binary(op)), WIDTH, flags, operands.map(Operand::from))
}

fn list(values: &[Value]) -> Operands {
    values.iter().copied().map(Operand::from).collect()
}

/// Stores the value, so that it is live.
fn sink(dag: &mut Dag, value: Value) -> Value {
    let store = dag.word(Kind::node(NodeOp::Store { len: 4 }), [value.into(), number(WIDTH, 0)]);
    dag.keep(store)
}

/// Each input stands for a number made from its name.
fn evaluate(dag: &Dag, operand: &Operand) -> u32 {
    let Some(node) = as_node(operand) else { return as_number(operand).unwrap().low_u64() as u32 };
    let Kind::Op(Head::Binary(op)) = dag[node].kind else { return (node.as_u32() + 1).wrapping_mul(0x9e37_79b9) };
    let [a, b] = [0, 1].map(|position| evaluate(dag, &dag[node].operands[position]));
    match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Xor => a ^ b,
        And => a & b,
        Or => a | b,
        Shl => a << b,
        _ => panic!("no rule makes {op:?} of these"),
    }
}

#[test]
fn the_same_operands_leave_a_node_alone() {
    let (mut dag, [x, y, _]) = with_inputs(&[]);
    let sum = binary(&mut dag, Add, Flags::NSW, [x, y]);
    assert_eq!(dag.update(sum, list(&[x, y])), Ok(sum));
    assert_eq!((dag[sum].flags, dag.check()), (Flags::NSW, Ok(())));
}

#[test]
fn a_hit_gives_the_other_node_with_only_the_common_flags() {
    let (mut dag, [x, y, z]) = with_inputs(&[]);
    let (existing, old) =
        (binary(&mut dag, Add, Flags::NSW | Flags::NUW, [x, y]), binary(&mut dag, Add, Flags::NUW, [x, z]));
    assert_eq!(dag.update(old, list(&[x, y])), Ok(existing));
    assert_eq!((dag[existing].flags, &dag[old].operands), (Flags::NUW, &list(&[x, z])));
    assert_eq!(binary(&mut dag, Add, Flags::empty(), [x, y]), existing);
    assert_eq!(dag[existing].flags, Flags::empty());
}

#[test]
fn replacing_moves_the_users_of_each_node_that_hits() {
    let (mut dag, [x, y, z]) = with_inputs(&[]);
    let [first, second] = [y, z].map(|input| binary(&mut dag, Add, Flags::empty(), [x, input]));
    let stores = [first, second].map(|sum| sink(&mut dag, sum));
    dag.replace(z, y.into());
    assert_eq!(stores.map(|store| dag[store].operands[0].clone()), [first.into(), first.into()]);
    assert!(!dag.is_live(second) && dag.check().is_ok());
}

#[test]
fn a_changed_node_is_found_only_under_its_new_key() {
    let (mut dag, [x, y, z]) = with_inputs(&[]);
    let sum = binary(&mut dag, Add, Flags::empty(), [x, y]);
    assert_eq!(dag.update(sum, list(&[x, z])), Ok(sum));
    assert_eq!(binary(&mut dag, Add, Flags::empty(), [x, z]), sum);
    assert_ne!(binary(&mut dag, Add, Flags::empty(), [x, y]), sum);
}

#[test]
fn accesses_are_never_shared() {
    let (mut dag, [x, y, _]) = with_inputs(&[]);
    let [first, second] =
        [x, y].map(|address| dag.word(Kind::node(NodeOp::Load { len: 4, signed: true }), [address.into()]));
    assert_eq!(dag.update(second, list(&[x])), Ok(second));
    assert!(first != second && dag[x].users.len() == 2 && dag.check().is_ok());
}

#[test]
fn an_operand_that_depends_on_the_node_is_refused() {
    let (mut dag, [x, y, _]) = with_inputs(&[]);
    let inner = binary(&mut dag, Add, Flags::empty(), [x, y]);
    let outer = binary(&mut dag, Xor, Flags::empty(), [inner, y]);
    assert_eq!(dag.update(inner, list(&[outer, y])), Err(Cycle));
    assert_eq!(dag.update(inner, list(&[inner, y])), Err(Cycle));
}

#[test]
fn the_invariants_hold_after_any_updates_and_combining_keeps_values() {
    let rules = Rules::combining();
    for seed in 0..300 {
        let ((mut dag, inputs), random) = (with_inputs(&["increment"]), &mut SmallRng::seed_from_u64(seed));
        let (mut values, mut stores) = (inputs.to_vec(), Vec::new());
        for _ in 0..30 {
            let (operands, node) = ([(); 2].map(|()| *values.choose(random).unwrap()), *values.choose(random).unwrap());
            if inputs.contains(&node) || random.random() {
                let op = *[Add, Sub, Xor].choose(random).unwrap();
                values.push(binary(&mut dag, op, Flags::empty(), operands));
                stores.push(sink(&mut dag, values[values.len() - 1]));
            } else if let Ok(existing) = dag.update(node, list(&operands))
                && existing != node
                // Moving the users is for a node that does not depend on the old one.
                && !operands.contains(&node)
            {
                dag.replace(node, existing.into());
                values.retain(|&value| inputs.contains(&value) || dag.is_live(value));
                values.retain(|&value| dag[value].kind != Kind::Trap);
            }
            assert_eq!(dag.check(), Ok(()), "seed {seed}");
        }
        let stored = |dag: &Dag| stores.iter().map(|&store| evaluate(dag, &dag[store].operands[0])).collect::<Vec<_>>();
        let before = stored(&dag);
        dag.combine(&rules);
        assert_eq!((dag.check(), stored(&dag)), (Ok(()), before), "seed {seed}");
    }
}

#[test]
fn the_rules_on_carries_and_symbols_fire_where_the_target_has_them() {
    let fired = |features: &[&'static str]| {
        let (mut dag, [x, y, z]) = with_inputs(features);
        let carry = dag.add(Kind::node(NodeOp::Overflows(Add, false)), 1, Flags::empty(), list(&[x, y]));
        let wide = dag.word(Kind::Op(Head::Cast(CastOp::ZExt)), [carry.into()]);
        let sum = binary(&mut dag, Add, Flags::empty(), [z, wide]);
        let global = dag.word(
            Kind::Global { symbol: Unit::default().symbol("g"), size: 64, aligned_bits: 0, is_thread_local: false },
            [],
        );
        let [near, far] =
            [8, 24].map(|offset| dag.word(Kind::node(NodeOp::Symbol), [global.into(), number(WIDTH, offset)]));
        let values = [(Add, [x, sum]), (Sub, [wide, y]), (Sub, [far, near])]
            .map(|(op, operands)| binary(&mut dag, op, Flags::empty(), operands));
        let moved = [Add, Sub].map(|op| dag.word(Kind::Op(Head::Binary(op)), [far.into(), number(WIDTH, 4)]));
        values.into_iter().chain(moved).for_each(|value| _ = sink(&mut dag, value));
        dag.combine(&Rules::combining());
        let mut names: Vec<_> =
            dag.firings.keys().map(|name| name.to_string()).filter(|name| name != "sub.to-add").collect();
        names.sort();
        names
    };
    let all = ["add.carry", "add.into-addc", "add.sym-const", "sub.carry", "sub.sym-const", "sub.sym-diff"];
    assert_eq!(fired(&["addc", "offsets"]), all);
    assert_eq!(fired(&[]), ["sub.sym-diff"]);
}

#[test]
fn each_shared_rule_reads_and_is_filed_under_its_root() {
    assert_eq!(RuleSet::index(RuleSet::shared()).misfiled(), None);
}
