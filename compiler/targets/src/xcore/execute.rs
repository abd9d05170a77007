//! Running one instruction, on any kind of words.

use super::{Action, LR, Op, SP, encoding, format::Field, relocation};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Control, Effect, Inst, Patch, Processor, Stop};

pub(super) fn run<P: Processor>(
    processor: &mut P,
    pc: &P::Word,
    inst: &Inst,
    patch: Option<&Patch<P::Word>>,
) -> Result<Control<P::Word>, Stop> {
    let (op, next) = (Op::at(inst.row), pc.add(&pc.number(encoding::len(inst) as i64)));
    let row = op.row();
    // What becomes of two results for one register has no model.
    if (row.results == 2 && inst.args[0] == inst.args[1]) || patch.is_some_and(|it| !relocation::suits(inst, it)) {
        return Err(Stop::Illegal);
    }
    let patched = patch.map(|patch| patch.base.add(&pc.number(patch.addend)));
    let source = |(&arg, &field): (&Arg, &Field)| match (arg, field, &patched) {
        (Arg::Reg(number), ..) => Ok(processor.register(number)),
        (_, Field::Distance, Some(distance)) => Ok(pc.add(distance)),
        (_, _, Some(offset)) => Ok(offset.clone()),
        (Arg::Imm(count), Field::Distance, _) => Ok(next.add(&pc.number(count * field.unit()))),
        (Arg::Imm(count), ..) => Ok(pc.number(count * field.unit())),
        (Arg::Symbol { .. }, ..) => Err(Stop::Illegal),
    };
    let sources = inst.args.iter().zip(row.fields).skip(row.first_source()).map(source);
    let sources = sources.collect::<Result<Vec<_>, _>>()?;
    if let Some((condition, what)) = op.fault(&sources) {
        processor.fault_if(&condition, what);
    }
    let set = |processor: &mut P, position: usize, value| {
        let Arg::Reg(number) = inst.args[position] else { unreachable!("a result is a register") };
        processor.set_register(number, value);
    };
    let call = |processor: &mut P, target| {
        processor.set_register(LR, next.clone());
        Ok(Control::Call(aligned(processor, target, 2)))
    };
    match op.meaning(&next, &sources) {
        Action::Plain(Effect::Write(value)) => set(processor, 0, value),
        Action::WriteTwo(first, second) => {
            set(processor, 0, first);
            set(processor, 1, second);
        }
        Action::Plain(Effect::Load { address, len, signed }) => {
            let loaded = load(processor, address, len);
            set(processor, 0, if signed { loaded.resize_signed(32) } else { loaded.resize(32) });
        }
        Action::Plain(Effect::Store { address, value }) => store(processor, address, &value),
        Action::Plain(Effect::Branch { condition, target }) => return Ok(Control::Branch { condition, target }),
        Action::Plain(Effect::Jump { target }) => return Ok(Control::Jump(aligned(processor, target, 2))),
        Action::Plain(_) => unreachable!("no row has another effect"),
        Action::Call(target) => return call(processor, target),
        Action::CallVia(address) => {
            let target = load(processor, address, 4);
            return call(processor, target);
        }
        Action::Enter(len) if len.is_false() => {}
        Action::Enter(len) => {
            let (top, link) = (processor.register(SP), processor.register(LR));
            store(processor, top.clone(), &link);
            processor.set_register(SP, top.sub(&len));
        }
        Action::Leave(len) => {
            if !len.is_false() {
                let top = processor.register(SP).add(&len);
                let link = load(processor, top.clone(), 4);
                processor.set_register(LR, link);
                processor.set_register(SP, top);
            }
            let link = processor.register(LR);
            return Ok(Control::Return(aligned(processor, link, 2)));
        }
        Action::TrapIf(condition) if condition.is_true() => return Err(Stop::Trap),
        Action::TrapIf(condition) => processor.fault_if(&condition, "a trap"),
    }
    Ok(Control::Next)
}

/// The validator asks each address that is not a number to be aligned, by itself.
fn aligned<P: Processor>(processor: &mut P, address: P::Word, len: u8) -> P::Word {
    if address.known().is_some_and(|bits| !bits.low_u64().is_multiple_of(len.into())) {
        processor.fault_if(&address.truth(true), "an address is misaligned");
    }
    address
}

fn load<P: Processor>(processor: &mut P, address: P::Word, len: u8) -> P::Word {
    let address = aligned(processor, address, len);
    processor.load(&address, len)
}

fn store<P: Processor>(processor: &mut P, address: P::Word, value: &P::Word) {
    let address = aligned(processor, address, (value.width() / 8) as u8);
    processor.store(&address, value);
}
