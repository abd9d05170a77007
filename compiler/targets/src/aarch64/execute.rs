//! Running one instruction, on any kind of words.

use super::{
    field::{Field, Kind},
    meaning::{Flags, extend},
    register::{Bank, FLAGS, LINK, SP, UPPER_HALF, ZERO},
    relocation::patched,
    row::{Access, Compute, Meaning, Mode, Row},
};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Control, Inst, Patch, Processor, Stop};
use smallvec::SmallVec;

/// Where NZCV lies in its system register.
const FLAGS_AT: u32 = 28;

struct Execution<'a, P: Processor> {
    processor: &'a mut P,
    pc: &'a P::Word,
    row: &'static Row,
    args: &'a [Arg],
}

pub(super) fn execute<P: Processor>(
    processor: &mut P,
    pc: &P::Word,
    inst: &Inst,
    patch: Option<&Patch<P::Word>>,
) -> Result<Control<P::Word>, Stop> {
    let row = Row::at(inst.row);
    let mut execution = Execution { processor, pc, row, args: &inst.args };
    let patched = patch.map(|patch| patched(inst, patch).ok_or(Stop::Illegal)).transpose()?;
    let skipped = match row.meaning {
        Meaning::Access(access) if access.loads => access.count,
        _ => row.overwrites_first().into(),
    };
    let values = (skipped..row.fields.len()).map(|position| match &patched {
        Some(value) if position + 1 == row.operands().len() => Ok(value.clone()),
        _ => execution.read(position),
    });
    let values: SmallVec<[_; 4]> = values.collect::<Result<_, _>>()?;
    let target = || {
        let last = &values[values.len() - 1];
        if row.fields[row.fields.len() - 1].kind().is_some() { pc.add(last) } else { last.clone() }
    };
    match row.meaning {
        // The relocation gives the page itself.
        Meaning::Compute(Compute::Address { align: 2.. }) if patch.is_some() => execution.write(0, values[0].clone()),
        // It also gives an offset from the thread pointer in its place, so that the two parts cancel.
        Meaning::Compute(Compute::Sum { .. }) if patch.is_some() => execution.write(0, values[0].add(&values[1])),
        Meaning::Compute(what) => execution.compute(what, &values),
        Meaning::Access(access) => execution.access(access, &values),
        Meaning::Branch(test) => {
            return Ok(Control::Branch { condition: test.passes(&values[..values.len() - 1]), target: target() });
        }
        Meaning::Jump => return Ok(Control::Jump(target())),
        Meaning::Return => return Ok(Control::Return(target())),
        Meaning::Call => {
            execution.processor.set_register(LINK, pc.add(&pc.number(4)));
            return Ok(Control::Call(target()));
        }
        Meaning::Nothing => {}
        Meaning::SystemCall => return Err(Stop::SystemCall),
        Meaning::Trap => return Err(Stop::Trap),
    }
    Ok(Control::Next)
}

impl<P: Processor> Execution<'_, P> {
    fn flags(&mut self) -> Flags<P::Word> {
        Flags::from_array([0, 1, 2, 3].map(|index| self.processor.register(FLAGS + index)))
    }

    fn set_flags(&mut self, flags: Flags<P::Word>) {
        (FLAGS..).zip(flags.into_array()).for_each(|(number, flag)| self.processor.set_register(number, flag));
    }

    fn read(&mut self, position: usize) -> Result<P::Word, Stop> {
        Ok(match (self.row.fields[position], self.args[position]) {
            (Field::Imm { kind: Kind::Condition, .. }, Arg::Imm(condition)) => self.flags().pass(condition),
            (_, Arg::Imm(value)) => self.pc.number(value),
            (Field::Reg { bank, .. }, Arg::Reg(ZERO)) => self.pc.number(0).resize(bank.bits()),
            (_, Arg::Reg(FLAGS)) => self.flags().nzcv().resize(64).shl(&self.pc.number(FLAGS_AT.into())),
            (Field::Reg { bank: Bank::Lane { bits, index }, .. }, Arg::Reg(number)) => self
                .processor
                .register(number + (index * bits / 64) as u8 * UPPER_HALF)
                .extract(index * bits % 64, bits),
            (Field::Reg { bank, .. }, Arg::Reg(number)) if bank.bits() == 128 => {
                self.processor.register(number + UPPER_HALF).concat(&self.processor.register(number))
            }
            (Field::Reg { bank, .. }, Arg::Reg(number)) => self.processor.register(number).resize(bank.bits()),
            _ => return Err(Stop::Illegal),
        })
    }

    /// Only a lane leaves the rest of its register as it was.
    fn write(&mut self, position: usize, value: P::Word) {
        let (Some(bank), Arg::Reg(number)) = (self.row.fields[position].bank(), self.args[position]) else { return };
        match bank {
            _ if number == ZERO => {}
            Bank::System(FLAGS) => self.set_flags(Flags::from_nzcv(&value.extract(FLAGS_AT, 4))),
            Bank::General { .. } | Bank::System(_) => self.processor.set_register(number, value.resize(64)),
            Bank::Lane { bits, index } => {
                let (half, low) = (number + (index * bits / 64) as u8 * UPPER_HALF, index * bits % 64);
                let old = self.processor.register(half);
                let lanes = (0..64)
                    .step_by(bits as usize)
                    .map(|at| if at == low { value.clone() } else { old.extract(at, bits) });
                self.processor.set_register(half, Word::join(&Vec::from_iter(lanes)));
            }
            Bank::Scalar(_) | Bank::Vector { .. } => {
                let upper = if value.width() == 128 { value.extract(64, 64) } else { self.pc.number(0) };
                self.processor.set_register(number + UPPER_HALF, upper);
                self.processor.set_register(number, value.resize(64));
            }
        }
    }

    fn compute(&mut self, what: Compute, values: &[P::Word]) {
        let borrow = matches!(what, Compute::Sum { carries: true, .. }).then(|| self.flags().borrow);
        let (result, flags) = self.row.compute(what, values, self.pc, borrow.as_ref());
        flags.into_iter().for_each(|flags| self.set_flags(flags));
        result.into_iter().for_each(|result| self.write(0, result));
    }

    fn access(&mut self, Access { loads, len, signed, count, mode }: Access, values: &[P::Word]) {
        let (offset, is_on_stack) = (self.row.last_operand(values, 64), self.args[count] == Arg::Reg(SP));
        let base = if mode == Mode::Label { self.pc } else { &values[values.len() - 2] };
        if is_on_stack {
            self.processor.fault_if(
                &base.and(&base.number(15)).equals_zero().not(),
                "the stack pointer is misaligned at an access",
            );
        }
        let moved = base.add(&offset);
        if mode == Mode::Before {
            self.write(count, moved.clone());
        }
        let start = if mode == Mode::After { base } else { &moved };
        for (position, distance) in (0..count).zip([0, len]) {
            let address = start.add(&start.number(distance.into()));
            if loads {
                let loaded = self.processor.load(&address, len);
                self.write(position, extend(&loaded, self.row.width(), signed));
            } else {
                self.processor.store(&address, &values[position].resize(8 * u32::from(len)));
            }
        }
        if mode == Mode::After {
            self.write(count, moved);
        }
    }
}
