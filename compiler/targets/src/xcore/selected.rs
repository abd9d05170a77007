//! The table as rules see it. A rule gives offsets in bytes, and omits results, labels and implied registers.

use super::{Action, Op, R11, format::Field};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Constraints, Effect, Inst, Need};
use lockstep_rules::{Gives, MachineOp, Takes};

/// What a rule makes of a row.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Plain,
    /// It keeps one of two results, and `r11` takes the other. Accumulators start at zero.
    First,
    Second,
    /// A load is followed by the extension that it lacks.
    Extended,
}

const USES: [Use; 4] = [Use::Plain, Use::First, Use::Second, Use::Extended];
const ROW_BITS: u32 = 8;

const VARIANTS: [(&str, Op, Use); 8] = [
    ("ladd", Op::Ladd, Use::Second),
    ("lsub", Op::Lsub, Use::Second),
    ("lsub.borrow", Op::Lsub, Use::First),
    ("lmul", Op::Lmul, Use::Second),
    ("lmul.high", Op::Lmul, Use::First),
    ("maccs.high", Op::Maccs, Use::First),
    ("ld8s", Op::Ld8u, Use::Extended),
    ("ld16u", Op::Ld16s, Use::Extended),
];

/// `s + C`, for an operand. In a proof `dp` is zero.
const ADDRESS: MachineOp = MachineOp::new("sym", u16::MAX, Gives::Relocation, &[Takes::Immediate; 2]);

fn parts(row: u16) -> (Op, Use) {
    (Op::at(row % (1 << ROW_BITS)), USES[usize::from(row >> ROW_BITS)])
}

/// Whether a rule writes the operand at this position.
fn is_given(op: Op, position: usize) -> bool {
    let row = op.row();
    match row.fields[position] {
        Field::Fixed(_) => false,
        Field::Distance => op == Op::Ldap,
        _ => position >= row.results || (row.is_tied && row.results == 1),
    }
}

fn describe((name, op, how): (&'static str, Op, Use)) -> Option<MachineOp> {
    let (row, zero) = (op.row(), lockstep_bits::Bits::zero(32));
    let given = row.fields.iter().enumerate().filter(|&(position, _)| is_given(op, position));
    let takes = given.map(|(_, field)| if field.is_register() { Takes::Register } else { Takes::Immediate });
    let op_that = |gives| MachineOp::new(name, op as u16 | (how as u16) << ROW_BITS, gives, &Vec::from_iter(takes));
    let is_implied = |field: &Field| matches!(*field, Field::Fixed(number) if number != super::DP);
    if op != Op::Ldap && (row.fields.iter().any(is_implied) || matches!(row.fields[0], Field::Fixed(_))) {
        return None;
    }
    match op.meaning(&zero, &[]) {
        Action::Plain(Effect::Write(_)) => Some(op_that(Gives::Register)),
        Action::WriteTwo(..) if how != Use::Plain => Some(op_that(Gives::Register)),
        Action::Plain(Effect::Load { .. }) => Some(op_that(Gives::Register).loading()),
        Action::Plain(Effect::Store { .. }) => Some(op_that(Gives::Nothing)),
        Action::Plain(Effect::Branch { .. }) => Some(op_that(Gives::Branch)),
        _ => None,
    }
}

pub(super) fn all() -> Vec<MachineOp> {
    let plain = Op::ALL.iter().map(|&op| (op.row().name, op, Use::Plain));
    plain.chain(VARIANTS).filter_map(describe).chain([ADDRESS]).collect()
}

pub(super) fn meaning<W: Word>(selected: MachineOp, operands: &[W]) -> (Effect<W>, W) {
    let (zero, truth) = (operands[0].number(0), operands[0].truth(true));
    if selected == ADDRESS {
        // A symbol that is odd cannot be linked at all.
        let address = operands[0].add(&operands[1]);
        return (Effect::Write(address), operands[1].resize(1).not());
    }
    let ((op, how), mut given) = (parts(selected.row), operands.iter());
    let row = op.row();
    let source = |position| is_given(op, position).then(|| given.next()).flatten().unwrap_or(&zero).clone();
    let sources: Vec<_> = (row.first_source()..row.fields.len()).map(source).collect();
    let fits = row.fields[row.first_source()..].iter().zip(&sources).map(|(field, it)| field.holds(row.format, it));
    let is_valid = truth.and_all(fits.chain(op.fault(&sources).map(|(faults, _)| faults.not())));
    let effect = match (op.meaning(&zero, &sources), how) {
        (Action::WriteTwo(value, _), Use::First) | (Action::WriteTwo(_, value), _) => Effect::Write(value),
        (Action::Plain(Effect::Load { address, len, signed }), Use::Extended) => {
            Effect::Load { address, len, signed: !signed }
        }
        (Action::Plain(effect), _) => effect,
        _ => unreachable!("rules cannot name such an instruction"),
    };
    (effect, is_valid)
}

pub(super) fn constraints(selected: MachineOp) -> Constraints {
    let free = Constraints::FREE;
    let (op, _) = parts(selected.row);
    match (op.row().results, op.row().is_tied) {
        _ if op == Op::Ldap => Constraints { result: Need::Fixed(R11), ..free },
        (1, true) => Constraints { result: Need::Tied, ..free },
        (2, true) => Constraints { operands: &[Need::Apart; 2], clobbers: &[R11], ..free },
        (2, false) => Constraints { clobbers: &[R11], ..free },
        _ => free,
    }
}

/// `inst` has its result, and then the operands of the rule.
pub(super) fn expand(inst: &Inst, code: &mut Vec<Inst>) {
    let (op, how) = parts(inst.row);
    let (row, result) = (op.row(), inst.args[0]);
    let mut given = inst.args[row.results.min(1)..].iter();
    let arg =
        |(position, &field): (usize, &Field)| match (field, is_given(op, position).then(|| given.next()).flatten()) {
            (Field::Fixed(number), _) => Arg::Reg(number),
            (_, Some(&Arg::Imm(bytes))) => Arg::Imm(bytes / field.unit()),
            (_, Some(&arg)) => arg,
            _ if position == usize::from(how == Use::Second) => result,
            _ => Arg::Reg(R11),
        };
    let args: Vec<_> = row.fields.iter().enumerate().map(arg).collect();
    if row.results == 2 && row.is_tied {
        code.extend(args[..2].iter().map(|&accumulator| Inst::new(Op::Ldc, &[accumulator, Arg::Imm(0)])));
    }
    code.push(Inst::new(op, &args));
    if how == Use::Extended {
        let (extension, width) = if op == Op::Ld8u { (Op::Sexti, 8) } else { (Op::Zexti, 16) };
        code.push(Inst::new(extension, &[result, Arg::Imm(width)]));
    }
}
