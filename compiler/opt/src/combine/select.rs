//! The rewrites of `select` that no pattern can say. They only propose; the validator decides.

use crate::{editor::Editor, excerpt::Proposal, fold::fold_with};
use lockstep_bits::Bits;
use lockstep_ir::{
    Constant, ConstantKind, Instruction, IntPredicate, Opcode, Operand, Type, Value, VectorType, semantics::MAX_LANES,
};
use lockstep_rules::{Head, number, splat};

pub const PHI: &str = "sel.phi";
pub const EQ_TRUE: &str = "sel.eq-true";
pub const EQ_FALSE: &str = "sel.eq-false";
pub const DEAD_LANES: &str = "sel.dead-lanes";
pub const SHUFFLE: &str = "sel.shuffle";

/// The obligation grows with the number of predecessors.
const MAX_PREDECESSORS: usize = 32;

/// The condition and the two arms.
fn parts<'e>(editor: &'e Editor<'_>, root: Value) -> Option<&'e [Operand; 3]> {
    let instruction = &editor.body.values[root];
    if instruction.opcode == Opcode::Select { instruction.operands[..].try_into().ok() } else { None }
}

/// A select on a phi of constants becomes a phi of the arms that they pick.
pub fn through_phi(editor: &mut Editor<'_>, root: Value) -> Option<Proposal> {
    let (block, operands) = (editor.home(root)?, parts(editor, root)?);
    let local_phi = |operand| {
        editor.definition(operand).filter(|(value, phi)| {
            phi.opcode == Opcode::Phi && phi.flags.is_empty() && editor.home(*value) == Some(block)
        })
    };
    let (condition, phi) = local_phi(&operands[0])?;
    // An operand of the select that is in another block dominates this one.
    let is_early = |arm| editor.definition(arm).is_none_or(|(value, _)| editor.home(value) != Some(block));
    let variable_count = phi.operands.iter().filter(|input| number(editor.module, input).is_none()).count();
    if editor.use_count(condition) != 1
        || phi.operands.len() > MAX_PREDECESSORS
        || variable_count > 1.min(phi.operands.len().checked_sub(1)?)
        || !operands[1..].iter().all(|arm| is_early(arm) || local_phi(arm).is_some())
    {
        return None;
    }
    let ty = editor.body.values[root].ty.clone();
    let (mut incoming, mut leftover) = (Vec::new(), None);
    for &from in &phi.blocks {
        let on_edge = |operand| match local_phi(operand) {
            Some((_, phi)) => Some(phi.operands[phi.blocks.iter().position(|&block| block == from)?].clone()),
            None => Some(Operand::clone(operand)),
        };
        let inputs = operands.iter().map(on_edge).collect::<Option<Vec<_>>>()?;
        let picked = number(editor.module, &inputs[0]).map(|bit| inputs[if bit.is_one() { 1 } else { 2 }].clone());
        if picked.is_none() {
            let end = *editor.body.blocks[from].instructions.last()?;
            if from == block || !editor.is_reachable(end) || editor.body.values[end].opcode != Opcode::Br {
                return None;
            }
            leftover = Some((Instruction::new(Opcode::Select, ty.clone(), inputs), end));
        }
        incoming.push(picked);
    }
    let mut context: Vec<_> = operands.iter().filter_map(local_phi).map(|(value, _)| value).collect();
    context.dedup();
    let blocks = phi.blocks.clone();
    let mut drafts = Vec::from_iter(leftover.map(|(select, end)| (editor.draft(select), end)));
    let incoming = incoming.into_iter().map(|picked| picked.unwrap_or_else(|| Operand::Local(drafts[0].0))).collect();
    let merged = editor.draft(Instruction { blocks, ..Instruction::new(Opcode::Phi, ty, incoming) });
    drafts.push((merged, condition));
    Some(Proposal { name: PHI, context, drafts, result: Operand::Local(merged) })
}

/// `sel(eq(x, y), T, F)` becomes `F` if the arms, looked at one instruction deep, agree whenever x is y.
pub fn equal_arms(editor: &mut Editor<'_>, root: Value) -> Option<Proposal> {
    let [condition, then, otherwise] = parts(editor, root)?;
    let (comparison, instruction) = editor.definition(condition)?;
    let (arms, compared) = match instruction.opcode {
        Opcode::ICmp(IntPredicate::Eq) => ([then, otherwise], &instruction.operands),
        Opcode::ICmp(IntPredicate::Ne) => ([otherwise, then], &instruction.operands),
        _ => return None,
    };
    let is_integer = |operand| matches!(editor.body.type_of(operand).scalar(), Type::Int(_));
    let opened = arms.map(|arm| {
        let (value, instruction) = editor.definition(arm).filter(|_| !compared.contains(arm) && arm != condition)?;
        let (head, inputs) = Head::of(editor.module, instruction)?;
        let is_about_them = inputs.iter().any(|input| compared.contains(input));
        (head != Head::Freeze && is_about_them && inputs.iter().all(is_integer)).then_some((value, inputs))
    });
    if !is_integer(&compared[0]) || !is_integer(then) || opened == [None, None] {
        return None;
    }
    let trial = Trial { editor, compared, opened };
    let mut outcomes =
        (0..Trial::COUNT).filter_map(|round| trial.value(arms[0], round).zip(trial.value(arms[1], round)));
    let agree = |(equal, unequal): (Constant, Constant)| equal == unequal || equal.kind == ConstantKind::Poison;
    if !outcomes.next().is_some_and(agree) || !outcomes.all(agree) {
        return None;
    }
    let name = if opened[1].is_some() { EQ_FALSE } else { EQ_TRUE };
    let context = [comparison].into_iter().chain(opened.into_iter().flatten().map(|(value, _)| value)).collect();
    Some(Proposal { name, context, drafts: Vec::new(), result: arms[1].clone() })
}

/// Runs the arms on a few inputs with x equal to y, which spares the validator the hopeless cases.
struct Trial<'a> {
    editor: &'a Editor<'a>,
    compared: &'a [Operand],
    opened: [Option<(Value, &'a [Operand])>; 2],
}

impl Trial<'_> {
    const COUNT: u64 = 8;

    fn value(&self, operand: &Operand, round: u64) -> Option<Constant> {
        let operand = if self.compared.contains(operand) { &self.compared[1] } else { operand };
        let ty = self.editor.body.type_of(operand);
        let &Operand::Local(value) = operand else { return Some(splat(ty, number(self.editor.module, operand)?)) };
        if let Some((_, inputs)) = self.opened.iter().flatten().find(|(opened, _)| *opened == value) {
            let inputs = inputs.iter().map(|input| self.value(input, round)).collect::<Option<Vec<_>>>()?;
            return fold_with(self.editor.module, &self.editor.body.values[value], &inputs.iter().collect::<Vec<_>>());
        }
        // Small numbers keep shifts in range, and scrambled ones tell operations apart.
        let scrambled = ((u64::from(value.as_u32()) + 1) * (2 * round + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let sample = if round.is_multiple_of(2) { scrambled >> 61 } else { scrambled.rotate_left(32) };
        Some(splat(ty, Bits::new(ty.scalar().number_width()?, sample)))
    }
}

/// The lanes of a vector constant that is written lane by lane.
fn lanes(operand: &Operand) -> Option<&[Constant]> {
    let Operand::Constant(Constant { ty: Type::Vector(_), kind: ConstantKind::Aggregate(lanes) }) = operand else {
        return None;
    };
    (lanes.len() as u64 <= MAX_LANES).then_some(lanes)
}

/// Whether a lane of a constant condition can choose an arm: 1 for true, 2 for false.
fn can_choose(lane: &Constant, arm: usize) -> bool {
    match &lane.kind {
        ConstantKind::Bits(bit) => bit.is_one() == (arm == 1),
        ConstantKind::Zero => arm == 2,
        kind => *kind != ConstantKind::Poison,
    }
}

/// Skips an `insertelement` into a lane that is never chosen, and makes such lanes of a constant poison.
pub fn dead_lanes(editor: &mut Editor<'_>, root: Value) -> Option<Proposal> {
    let operands = parts(editor, root)?;
    let condition = lanes(&operands[0])?;
    let simplify = |arm: usize| {
        if let Some((value, insert)) = editor.definition(&operands[arm]) {
            let index = insert.operands.get(2).filter(|_| insert.opcode == Opcode::InsertElement)?;
            let lane = condition.get(usize::try_from(number(editor.module, index)?.to_u64()?).ok()?)?;
            return (!can_choose(lane, arm)).then(|| (arm, insert.operands[0].clone(), vec![value]));
        }
        let old = lanes(&operands[arm]).filter(|old| old.iter().all(crate::fold::is_self_contained))?;
        let thin = |(element, lane): (&Constant, _)| match can_choose(lane, arm) {
            true => element.clone(),
            false => Constant { ty: element.ty.clone(), kind: ConstantKind::Poison },
        };
        let kind = ConstantKind::Aggregate(old.iter().zip(condition).map(thin).collect());
        let new = Operand::Constant(Constant { ty: editor.body.values[root].ty.clone(), kind });
        (new != operands[arm]).then_some((arm, new, Vec::new()))
    };
    let (arm, simpler, context) = simplify(1).or_else(|| simplify(2))?;
    let mut select = editor.body.values[root].clone();
    select.operands[arm] = simpler;
    Some(Proposal::single(editor, DEAD_LANES, root, context, select))
}

/// A select with a constant condition becomes a shuffle. An undef lane of the condition still picks an arm.
pub fn shuffle(editor: &mut Editor<'_>, root: Value) -> Option<Proposal> {
    let [condition, then, otherwise] = parts(editor, root)?;
    let condition = lanes(condition).filter(|lanes| lanes.iter().all(crate::fold::is_self_contained))?;
    let (element, len) = (Type::Int(32), condition.len() as u32);
    let selector = |(position, lane): (u32, _)| {
        splat(&element, Bits::new(32, (position + if can_choose(lane, 1) { 0 } else { len }).into()))
    };
    let kind = ConstantKind::Aggregate((0..).zip(condition).map(selector).collect());
    let mask = Constant { ty: Type::Vector(VectorType { element, len, scalable: false }.into()), kind };
    let operands = vec![then.clone(), otherwise.clone(), Operand::Constant(mask)];
    let shuffle = Instruction::new(Opcode::ShuffleVector, editor.body.values[root].ty.clone(), operands);
    Some(Proposal::single(editor, SHUFFLE, root, Vec::new(), shuffle))
}
