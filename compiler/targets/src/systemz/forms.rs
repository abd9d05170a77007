//! The table as rules see it. A rule names a row without its result or its label, and with `CC` for its mask. If the row
//! reads the register that it writes, or keeps a part of it, the old value is the first operand.

use super::{
    Action::{self, *},
    Field, Kind, Op, ROWS, Row,
    action::{Step, Value},
    condition::{ALWAYS, Code},
    execute::execute,
    field::operands,
    relocation::is_within_reach,
};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Constraints, Effect, Inst, Need, Processor};
use lockstep_rules::{Gives, MachineOp, Takes};

const FIRST_PSEUDO: u16 = 1000;
/// `CC(valid, mask, flags)`. The code must be one of `valid`, which must include `mask`.
const CC: MachineOp =
    MachineOp::new("cc", FIRST_PSEUDO, Gives::Condition, &[Takes::Immediate, Takes::Immediate, Takes::Flags]);
/// `SYMBOL(s, C)`, for the next two.
const SYMBOL: MachineOp = MachineOp::new("symbol", FIRST_PSEUDO + 1, Gives::Relocation, &[Takes::Immediate; 2]);
/// An even address, and any address by way of the global offset table.
pub(super) const LARL: MachineOp = MachineOp::new("larl", FIRST_PSEUDO + 2, Gives::Register, &[Takes::Immediate]);
pub(super) const GOT: MachineOp = MachineOp::new("got", FIRST_PSEUDO + 3, Gives::Register, &[Takes::Immediate]);
/// `risbg` that clears the other bits, and so needs no old value.
pub(super) const RISBGZ: MachineOp = MachineOp::new(
    "risbgz",
    FIRST_PSEUDO + 4,
    Gives::Register,
    &[Takes::Register, Takes::Immediate, Takes::Immediate, Takes::Immediate],
);
pub(super) const CLEARS_OTHERS: i64 = 128;

/// One half of what a row leaves in the pair r0 and r1. The first operand and the result are in r1.
pub(super) struct Half {
    name: &'static str,
    op: Op,
    is_even: bool,
}

const FIRST_HALF: u16 = FIRST_PSEUDO + 5;
const HALVES: [Half; 9] = [
    Half { name: "dsgr.quotient", op: Op::Dsgr, is_even: false },
    Half { name: "dsgr.remainder", op: Op::Dsgr, is_even: true },
    Half { name: "dsgfr.quotient", op: Op::Dsgfr, is_even: false },
    Half { name: "dsgfr.remainder", op: Op::Dsgfr, is_even: true },
    Half { name: "dlgr.quotient", op: Op::Dlgr, is_even: false },
    Half { name: "dlgr.remainder", op: Op::Dlgr, is_even: true },
    Half { name: "mlgr.high", op: Op::Mlgr, is_even: true },
    Half { name: "mgrk.high", op: Op::Mgrk, is_even: true },
    Half { name: "flogr.count", op: Op::Flogr, is_even: true },
];

impl Half {
    pub fn at(row: u16) -> Option<&'static Self> {
        HALVES.get(usize::from(row.checked_sub(FIRST_HALF)?))
    }

    /// `last` is the register of the last operand.
    pub fn code(&self, last: Arg) -> impl Iterator<Item = Inst> {
        let [even, odd] = [0, 1].map(Arg::Reg);
        let clear = (self.op == Op::Dlgr).then(|| Inst::new(Op::Lghi, &[even, Arg::Imm(0)]));
        let args: &[Arg] = if self.op == Op::Mgrk { &[even, odd, last] } else { &[even, last] };
        clear
            .into_iter()
            .chain([Inst::new(self.op, args)])
            .chain(self.is_even.then(|| Inst::new(Op::Lgr, &[odd, even])))
    }
}

/// How a rule names a row.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub gives: Gives,
    pub is_tied: bool,
    /// The position of the operand that is accessed in memory.
    access: Option<usize>,
}

impl Form {
    /// `None` if no rule can name it.
    pub fn of(row: &Row) -> Option<Self> {
        let is_access = |(fields, view): (&[Field], &super::action::View)| {
            matches!(fields[0].kind, Kind::Base | Kind::Relative) && !view.is_address
        };
        let access = operands(row.format).zip(row.views).position(is_access);
        let has = |kind| row.format.iter().any(|field| field.kind == kind);
        let is_whole = row.views[0].bits == 64 || row.action == Place;
        let (gives, is_tied) = match (row.action, access) {
            (Branch, None) if row.op == Op::Brc => (Gives::Branch, false),
            (CompareBranch, None) if has(Kind::Relative) => (Gives::Branch, false),
            _ if [Kind::Pair, Kind::Float, Kind::Access, Kind::Relative].into_iter().any(has) => return None,
            (Compare | TestMask, None) => (Gives::Flags, false),
            (Store | StoreReversed, _) | (Move, Some(0)) => (Gives::Nothing, false),
            (Move, Some(_)) if is_whole && row.views[1].bits.is_multiple_of(8) => (Gives::Register, false),
            (MoveIf, _) if row.views[0].low == 0 => (Gives::Register, true),
            (_, Some(_)) => return None,
            (Insert | InsertTested | Selected(_), _) => (Gives::Register, true),
            (Move | Place | Reverse | Negate | Positive | Negative | CountOnes | Select, _) => {
                (Gives::Register, !is_whole)
            }
            (Add | Sub | Mul | MulChecked | Logic(_) | ShiftLeft | ShiftRight | ShiftSigned | Rotate, _) => {
                (Gives::Register, !is_whole || row.views.len() == 2)
            }
            _ => return None,
        };
        Some(Self { gives, is_tied, access })
    }

    /// Those that a rule gives.
    fn fields(self, row: &Row) -> &'static [Field] {
        match self.gives {
            Gives::Branch => &row.format[..row.format.len() - 1],
            Gives::Register if !self.is_tied => &row.format[1..],
            _ => row.format,
        }
    }
}

pub(super) fn instructions() -> Vec<MachineOp> {
    let takes = |field: &Field| match field.kind {
        Kind::General => Takes::Register,
        Kind::Base | Kind::Index => Takes::RegisterOrZero,
        Kind::Condition => Takes::Condition,
        _ => Takes::Immediate,
    };
    let rows = ROWS.iter().filter_map(|row| {
        let (form, name) = (Form::of(row)?, if row.op == Op::PopcntMode { "popcnt.mode" } else { row.name });
        let op = MachineOp::new(name, row.op.into(), form.gives, &Vec::from_iter(form.fields(row).iter().map(takes)));
        Some(if form.access.is_some() { op.loading() } else { op })
    });
    let halves = HALVES.iter().zip(FIRST_HALF..).map(|(half, row)| {
        MachineOp::new(half.name, row, Gives::Register, &[Takes::Register; 2][usize::from(half.op == Op::Flogr)..])
    });
    rows.chain([CC, SYMBOL, LARL, GOT, RISBGZ]).chain(halves).collect()
}

/// The row that does the work of an instruction of a rule.
pub(super) fn row_of(row: u16) -> Option<&'static Row> {
    ROWS.get(usize::from(Half::at(row).map_or(row, |half| half.op.into())))
}

pub(super) fn constraints(op: MachineOp) -> Constraints {
    let action: Option<Action> = row_of(op.row).map(|row| row.action);
    let free = Constraints { keeps_flags: action.map_or(op != RISBGZ, Action::keeps_code), ..Constraints::FREE };
    match ROWS.get(usize::from(op.row)).and_then(Form::of) {
        Some(Form { is_tied: true, .. }) => Constraints { result: Need::Tied, ..free },
        None if Half::at(op.row).is_some() => {
            Constraints { result: Need::Fixed(1), operands: &[Need::Fixed(1)], ..free }
        }
        _ => free,
    }
}

/// Runs the code of one instruction of a rule.
struct Trial<W> {
    registers: [Option<W>; 20],
    stored: Option<Effect<W>>,
    is_valid: W,
}

impl<W: Word> Processor for Trial<W> {
    type Word = W;

    fn register(&mut self, number: u8) -> W {
        self.registers[usize::from(number)].clone().expect("an instruction of a rule reads only its operands")
    }

    fn set_register(&mut self, number: u8, value: W) {
        self.registers[usize::from(number)] = Some(value);
    }

    fn load(&mut self, _: &W, _: u8) -> W {
        unreachable!("a load is described, and not run")
    }

    fn store(&mut self, address: &W, value: &W) {
        self.stored = Some(Effect::Store { address: address.clone(), value: value.clone() });
    }

    fn arbitrary(&mut self, _: u32) -> W {
        unreachable!("no rule can name such a row")
    }

    fn fault_if(&mut self, condition: &W, _: &str) {
        self.is_valid = self.is_valid.and(&condition.not());
    }
}

/// The flags are the number of the condition code.
pub(super) fn meaning<W: Word>(op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
    let (first, zero) = (&operands[0], operands[0].number(0));
    let mut trial = Trial { registers: Default::default(), stored: None, is_valid: first.truth(true) };
    let (value, is_valid) = match operands {
        [valid, mask, flags] if op == CC => {
            let (code, are_masks) = (Code::of_number(flags), valid.ule(&zero.number(ALWAYS)));
            let is_within = mask.and(&valid.not()).equals_zero().and(&flags.ult(&zero.number(4)));
            (code.is_in(mask).resize(64), are_masks.and(&is_within).and(&code.is_in(valid)))
        }
        [symbol, offset] if op == SYMBOL => (symbol.add(offset), is_within_reach(&symbol.add(offset))),
        _ if op == LARL => (first.clone(), first.resize(1).not()),
        _ if op == GOT => (first.clone(), first.truth(true)),
        [value, start, end, amount] if op == RISBGZ => {
            let all = [value, value, start, &end.add(&zero.number(CLEARS_OTHERS)), amount].map(W::clone);
            let (effect, is_valid) = trial.run(Row::at(Op::Risbg.into()), &all);
            return (effect, is_valid.and(&end.ult(&zero.number(64))));
        }
        _ if let Some(half) = Half::at(op.row) => {
            trial.registers[1..3].clone_from_slice(&[Some(first.clone()), operands.last().cloned()]);
            half.code(Arg::Reg(2)).for_each(|inst| drop(execute(&mut trial, &zero, &inst, None)));
            (trial.register(1), trial.is_valid)
        }
        _ => return trial.run(Row::at(op.row), operands),
    };
    (Effect::Write(value), is_valid)
}

impl<W: Word> Trial<W> {
    fn run(mut self, row: &'static Row, operands: &[W]) -> (Effect<W>, W) {
        let (form, zero) = (Form::of(row).expect("a rule can name it"), operands[0].number(0));
        let (given, mut values) = (form.fields(row), Vec::new());
        values.extend((form.gives == Gives::Register && !form.is_tied).then_some(Value::Register(1)));
        for (field, operand) in given.iter().zip(operands) {
            let number = values.len() as u8 + 1;
            values.push(match field.kind {
                _ if field.is_register() => {
                    self.set_register(number, operand.clone());
                    Value::Register(number)
                }
                // `CC` has tested the real code, so a code and a mask that give the same answer stand for both.
                Kind::Condition => {
                    Code::of_bits(operand).write(&mut self);
                    Value::Number(zero.number(4))
                }
                _ => {
                    self.is_valid = self.is_valid.and(&field.holds(operand));
                    Value::Number(operand.clone())
                }
            });
        }
        values.resize(row.format.len(), Value::Number(zero.clone()));
        let mut step = Step::new(&mut self, row, &zero, &values);
        let effect = match (form.gives, form.access.and_then(|position| step.address(position))) {
            (Gives::Branch, _) => Effect::Branch { condition: step.condition(), target: zero },
            (Gives::Register, Some(address)) if row.action == MoveIf => Effect::LoadIf {
                condition: step.condition(),
                address,
                len: row.views[1].size(),
                old: operands[0].clone(),
            },
            (Gives::Register, Some(address)) => {
                Effect::Load { address, len: row.views[1].size(), signed: row.views[1].is_signed }
            }
            (gives, _) => {
                drop(step.run(&zero));
                match gives {
                    Gives::Register => Effect::Write(self.register(1)),
                    Gives::Flags => Effect::Write(Code::read(&mut self).number().resize(64)),
                    _ => self.stored.take().expect("it is a store"),
                }
            }
        };
        (effect, self.is_valid)
    }
}
