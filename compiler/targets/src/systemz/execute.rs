//! Running one instruction, on any kind of words.

use super::{
    Action, Kind, LINK, Op, Row,
    action::{Step, Value},
    condition::ALWAYS,
    relocation,
};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Control, Inst, Patch, Processor, Stop};

pub(super) fn execute<P: Processor>(
    processor: &mut P,
    pc: &P::Word,
    inst: &Inst,
    patch: Option<&Patch<P::Word>>,
) -> Result<Control<P::Word>, Stop> {
    let row = Row::at(inst.row);
    let next = pc.add(&pc.number(row.size() as i64));
    let value = |arg: &Arg| match *arg {
        Arg::Reg(number) => Ok(Value::Register(number)),
        Arg::Imm(number) => Ok(Value::Number(pc.number(number))),
        Arg::Symbol { .. } => Err(Stop::Illegal),
    };
    let mut values = inst.args.iter().map(value).collect::<Result<Vec<_>, _>>()?;
    let last = row.format[values.len() - 1];
    if let Some(patch) = patch {
        let is_meant = last.kind == Kind::Relative && relocation::field_bits(patch.ty) == Some(last.bits);
        if !is_meant || patch.addend % 2 != 0 {
            return Err(Stop::Illegal);
        }
        values[inst.args.len() - 1] = Value::Number(patch.base.add(&pc.number(patch.addend)));
    }
    match (row.op, &inst.args[..]) {
        (Op::Bcr, [_, Arg::Reg(0)]) => return Ok(Control::Next),
        (Op::Basr, &[Arg::Reg(link), Arg::Reg(0)]) => {
            processor.set_register(link, next);
            return Ok(Control::Next);
        }
        _ => {}
    }
    let mut step = Step::new(processor, row, pc, &values);
    if !matches!(row.action, Action::Branch | Action::CompareBranch | Action::CompareTrap | Action::StoreIf) {
        return step.run(&next);
    }
    let condition = step.condition();
    // Compilers trap by jumping to this instruction's second half, which is no instruction.
    let is_trap = row.op == Op::Brc && inst.args[1] == Arg::Imm(2) && patch.is_none();
    let is_return = matches!(
        inst.args[..],
        [_, Arg::Reg(LINK)] | [_, Arg::Reg(LINK), Arg::Imm(0), Arg::Reg(0)] | [_, _, _, Arg::Reg(LINK), Arg::Imm(0)]
    );
    Ok(match step {
        _ if condition.is_false() => Control::Next,
        _ if condition.is_true() && is_trap => return Err(Stop::Trap),
        _ if condition.is_true() => match step.run(&next)? {
            Control::Jump(target) if is_return && row.op != Op::Bic => Control::Return(target),
            control => control,
        },
        _ if last.kind == Kind::Relative && !is_trap => {
            Control::Branch { condition, target: step.run(&next)?.destination(next) }
        }
        _ => Control::Guarded { condition, inst: unconditional(inst) },
    })
}

/// What a conditional branch, store or trap does if its condition holds.
fn unconditional(inst: &Inst) -> Inst {
    let mut inst = inst.clone();
    let position = Row::at(inst.row).format.iter().position(|field| field.is_mask()).expect("it has a condition");
    inst.args[position] = Arg::Imm(ALWAYS);
    inst
}
