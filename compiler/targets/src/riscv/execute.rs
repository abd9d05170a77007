//! Running one instruction, on any kind of words.

use super::{Op, RA, RiscV, Row, ZERO, relocation::patched};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Control, Effect, Inst, Patch, Processor, Stop};

impl RiscV {
    pub(super) fn run<P: Processor>(
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patch: Option<&Patch<P::Word>>,
    ) -> Result<Control<P::Word>, Stop> {
        let next = pc.add(&pc.number(Row::at(inst.row).size() as i64));
        let patched = patch.map(|patch| patched(inst.row, patch).ok_or(Stop::Illegal)).transpose()?;
        let inst = Self::expand(inst);
        let (op, writes) = (Op::at(inst.row).expect("an expansion has full size"), Row::at(inst.row).format.writes);
        let source = |arg: &Arg| match *arg {
            Arg::Reg(0) => Ok(pc.number(0)),
            Arg::Reg(number) => Ok(processor.register(number)),
            Arg::Imm(value) => Ok(patched.as_ref().map_or(pc.number(value), |it| it.immediate.clone())),
            Arg::Symbol { .. } => Err(Stop::Illegal),
        };
        let sources = inst.args[usize::from(writes)..].iter().map(source).collect::<Result<Vec<_>, _>>()?;
        let (result, control) = match op.meaning(pc, &sources) {
            Effect::Write(value) => (patched.iter().fold(value, |value, it| value.add(&it.upper)), Control::Next),
            Effect::Load { address, len, signed } => {
                let loaded = processor.load(&address, len);
                (if signed { loaded.resize_signed(pc.width()) } else { loaded.resize(pc.width()) }, Control::Next)
            }
            Effect::Jump { target } => match inst.args[..] {
                [RA, ..] => (next, Control::Call(target)),
                [ZERO, RA, _] => (next, Control::Return(target)),
                _ => (next, Control::Jump(target)),
            },
            Effect::Store { address, value } => {
                processor.store(&address, &value);
                return Ok(Control::Next);
            }
            Effect::Branch { condition, target } => return Ok(Control::Branch { condition, target }),
            Effect::LoadIf { .. } => unreachable!("no row has this effect"),
            Effect::Nothing => return Ok(Control::Next),
            Effect::SystemCall => return Err(Stop::SystemCall),
            Effect::Trap => return Err(Stop::Trap),
        };
        if let Arg::Reg(number @ 1..) = inst.args[0] {
            processor.set_register(number, result);
        }
        Ok(control)
    }
}
