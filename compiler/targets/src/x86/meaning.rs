//! What an instruction of a rule means: its operands are put in registers, and the code that it expands to is run.

use super::{
    registers::{ABSENT, FLAGS, FS, RAX, RCX, ZERO},
    relocation::fits,
    selected::{Field, Form, Row},
    semantics::Step,
};
use iced_x86::OpKind;
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Effect, Processor};
use lockstep_rules::MachineOp;
use std::collections::BTreeMap;

/// Registers that no row names.
const RESULT: u8 = 8;
const FIRST_OPERAND: u8 = 9;
/// In a word of flags, each has a bit by its position in [`FLAGS`]. So many bits higher, a one says that it is undefined.
const UNDEFINED: u32 = 8;

/// One run. Each bit that nothing defines is `junk`.
struct Trial<W> {
    junk: W,
    registers: BTreeMap<u8, W>,
    /// For each flag, whether it may not be read.
    undefined: BTreeMap<u8, W>,
    access: Option<Effect<W>>,
    is_valid: W,
}

impl<W: Word> Processor for Trial<W> {
    type Word = W;

    fn register(&mut self, number: u8) -> W {
        if let Some(is_undefined) = self.undefined.get(&number) {
            self.is_valid = self.is_valid.and(&is_undefined.not());
        }
        let width = if FLAGS.contains(&number) { 1 } else { 64 };
        self.registers.get(&number).cloned().unwrap_or_else(|| self.junk.resize(width))
    }

    fn set_register(&mut self, number: u8, value: W) {
        self.undefined.remove(&number);
        self.registers.insert(number, value);
    }

    /// Gives ones, so that the result shows how it is extended.
    fn load(&mut self, address: &W, len: u8) -> W {
        self.access = Some(Effect::Load { address: address.clone(), len, signed: false });
        address.number(-1).resize(8 * u32::from(len))
    }

    fn store(&mut self, address: &W, value: &W) {
        self.access = Some(Effect::Store { address: address.clone(), value: value.clone() });
    }

    fn arbitrary(&mut self, width: u32) -> W {
        self.junk.resize(width)
    }

    fn fault_if(&mut self, condition: &W, _: &str) {
        self.is_valid = self.is_valid.and(&condition.not());
    }
}

impl<W: Word> Trial<W> {
    fn run(row: &Row, operands: &[W], junk: i64) -> Self {
        let (zero, (registers, undefined)) = (operands[0].number(0), Default::default());
        let mut trial =
            Self { junk: zero.number(junk), registers, undefined, access: None, is_valid: zero.truth(true) };
        let (mut args, mut immediate, mut displacement) = (Vec::new(), None, None);
        let (mut operands, mut free) = (operands.iter().cloned(), FIRST_OPERAND..);
        let (absent, mem) = (Arg::Reg(ABSENT), Arg::Imm(Row::named("mem").row.into()));
        args.extend(matches!(row.form, Form::Wide(..)).then_some(Arg::Reg(RESULT)));
        for &field in row.fields {
            let (mut next, own) =
                (|| operands.next().expect("an operand for each field"), free.next().expect("a number"));
            match field {
                Field::Out(_) => args.push(Arg::Reg(RESULT)),
                Field::Tied(_) => args.extend([trial.hold(RESULT, next()); 2]),
                Field::In(_) => args.push(trial.hold(own, next())),
                Field::Count => args.push(trial.hold(RCX, next())),
                Field::Accumulator => args.push(trial.hold(RAX, next())),
                Field::Memory => args.extend([mem, trial.hold(own, next()), Arg::Imm(0), absent, Arg::Imm(1), absent]),
                Field::Immediate(kind) => {
                    let value = &*immediate.insert(next());
                    trial.is_valid = trial.is_valid.and(&value.resize(bits_of(kind)).resize_signed(64).equals(value));
                    args.push(Arg::Imm(0));
                }
                Field::Parts => {
                    let [base, offset, index, scale, segment] = [(); 5].map(|()| next());
                    let is_scale = zero.truth(false).or_any([1, 2, 4, 8].map(|it| scale.equals(&zero.number(it))));
                    trial.is_valid = trial.is_valid.and(&is_scale).and(&fits(displacement.insert(offset)));
                    let [base, index] = [trial.hold(own, base), trial.hold(own + 1, index.mul(&scale))];
                    args.extend([base, Arg::Imm(0), index, Arg::Imm(1), trial.hold(FS, segment)]);
                }
                Field::Flags => {
                    let flags = next();
                    for (flag, bit) in FLAGS.into_iter().zip(0..) {
                        trial.hold(flag, flags.extract(bit, 1));
                        trial.undefined.insert(flag, flags.extract(UNDEFINED + bit, 1));
                    }
                }
                Field::Condition(_) => {
                    trial.hold(ZERO, next().extract(0, 1));
                    args.push(Arg::Imm(Row::named("cc_e").row.into()));
                }
                Field::Segment => unreachable!("such a row has no code to run"),
            }
        }
        for draft in row.drafts(&args, false) {
            let (instruction, immediate, displacement) = (draft.instruction, immediate.clone(), displacement.clone());
            let outcome =
                Step { processor: &mut trial, instruction, next: zero.clone(), displacement, immediate }.run();
            assert!(outcome.is_ok(), "`{}` is in the table", row.name);
        }
        trial
    }

    fn hold(&mut self, number: u8, value: W) -> Arg {
        self.registers.insert(number, value);
        Arg::Reg(number)
    }
}

fn bits_of(kind: OpKind) -> u32 {
    match kind {
        OpKind::Immediate8 => 8,
        OpKind::Immediate16 => 16,
        OpKind::Immediate64 => 64,
        _ => 32,
    }
}

/// Also whether it can be encoded, does not trap, and has a result that is defined.
pub(super) fn meaning<W: Word>(op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
    let (row, first) = (Row::at(op.row), &operands[0]);
    match row.form {
        Form::Branch => {
            return (Effect::Branch { condition: first.extract(0, 1), target: first.clone() }, first.truth(true));
        }
        Form::NearRip => return (Effect::Write(first.clone()), fits(first)),
        Form::Symbol => return (Effect::Write(first.add(&operands[1])), fits(&first.add(&operands[1]))),
        Form::ThreadPointer => return (Effect::Write(first.clone()), first.truth(true)),
        Form::InSegment => return (Effect::Write(first.add(&operands[1])), first.truth(true)),
        _ => {}
    }
    let [mut zeros, mut ones] = [0, -1].map(|junk| Trial::run(row, operands, junk));
    let is_valid = zeros.is_valid.and(&ones.is_valid);
    let mut both = |number: u8, width: u32| {
        let [value, other] = [&mut zeros, &mut ones].map(|trial| trial.register(number).resize(width));
        (value.differs(&other), value)
    };
    let (is_undefined, result) = match row.form {
        Form::Compare => {
            let (undefined, values): (Vec<_>, Vec<_>) = FLAGS.map(|flag| both(flag, 1)).into_iter().unzip();
            (first.truth(false), W::join(&undefined).concat(&W::join(&values).resize(UNDEFINED)).resize(64))
        }
        Form::Store => (first.truth(false), first.clone()),
        Form::Wide(result, _) => both(result, 64),
        Form::Condition(_) => both(RESULT, 8),
        Form::Address(width) => both(RESULT, width),
        _ => both(RESULT, 64),
    };
    let effect = match (zeros.access, row.form) {
        (Some(Effect::Load { address, len, .. }), _) => Effect::Load { address, len, signed: result.sign().is_true() },
        (Some(store), _) => store,
        (None, Form::Address(_)) => Effect::Write(operands[4].add(&result.resize(64))),
        (None, _) => Effect::Write(result.resize(64)),
    };
    (effect, is_valid.and(&is_undefined.not()))
}
