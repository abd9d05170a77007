//! The table as rules see it.
//!
//! A row's name is its mnemonic, then `I` if its second operand is a number, `W` if it is on 32 bits, and its modifier
//! unless that is a plain shift left: `ADDIW`, `ORR_LSR`, `LDR_SXTW3`. What sets the flags gives only those.

use super::{
    field::{CONDITIONS, Field, Kind},
    meaning::Flags,
    register::{Bank, ZERO},
    relocation::{is_within_reach, offset_in_page, page},
    row::{Amount, Change, Compute, Meaning, Mode, Row, Test},
};
use lockstep_bits::Word;
use lockstep_codegen::Effect;
use lockstep_rules::{Gives, MachineOp, Takes};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// The numbers of what is no row: each condition by its encoding, the opposite of one, and the relocations.
pub(super) const FIRST_CONDITION: u16 = 0xff00;
pub(super) const NOT: u16 = FIRST_CONDITION + 16;
pub(super) const PAGE: u16 = NOT + 1;
const LO12: u16 = NOT + 2;
/// Where a proof takes the instruction to be: in the middle of the program.
const PLACE: i64 = 1 << 31;

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| Row::all().map(|(_, row)| row.name_in_rules()).collect());

/// The first row of this name, in lower case.
pub(super) fn named(name: &str) -> u16 {
    static ALL: LazyLock<FxHashMap<&str, u16>> =
        LazyLock::new(|| NAMES.iter().enumerate().rev().map(|(number, name)| (&**name, number as u16)).collect());
    ALL[name]
}

impl Row {
    fn name_in_rules(&self) -> String {
        let renamed = [("subs", "cmp"), ("adds", "cmn"), ("ands", "tst"), ("b.", "bcond")];
        let mut name = renamed.iter().find(|it| it.0 == self.name).map_or(self.name, |it| it.1).to_string();
        let second = match self.meaning {
            Meaning::Compute(Compute::Sum { .. } | Compute::Logic { .. }) => self.fields[2].kind(),
            Meaning::Compute(Compute::Compare { .. }) => self.fields[1].kind(),
            _ => None,
        };
        name.extend(second.map(|_| 'i'));
        name += match self.fields.first().and_then(|field| field.bank()) {
            Some(Bank::General { bits: 32, .. }) => "w",
            Some(Bank::General { .. } | Bank::System(_)) | None => "",
            Some(bank) if bank.bits() == 128 => "q",
            Some(_) => "v",
        };
        match (self.modifier.map(|it| (it.change, it.amount)), self.based_access().map(|it| it.mode)) {
            (Some((change, Amount::Exactly(amount))), _) => format!("{name}_{}{amount}", change.name()),
            (Some((Change::Lsl, _)), None) => name,
            (Some((change, _)), _) => format!("{name}_{}", change.name()),
            (None, Some(Mode::Before)) => name + "_before",
            (None, Some(Mode::After)) => name + "_after",
            _ => name,
        }
    }

    /// `None` if no rule can name it.
    pub(super) fn gives(&self) -> Option<Gives> {
        if self.fields.iter().any(|field| field.bank().is_some_and(|bank| !matches!(bank, Bank::General { .. }))) {
            return None;
        }
        Some(match self.meaning {
            Meaning::Compute(what) => match what {
                Compute::Sum { carries: true, .. } | Compute::Address { align: 1 } => return None,
                Compute::Sum { sets_flags: true, .. }
                | Compute::Logic { sets_flags: true, .. }
                | Compute::Compare { .. } => Gives::Flags,
                _ => Gives::Register,
            },
            Meaning::Access(access) if access.mode == Mode::Offset && access.count == 1 => {
                if access.loads {
                    Gives::Register
                } else {
                    Gives::Nothing
                }
            }
            Meaning::Branch(_) => Gives::Branch,
            _ => return None,
        })
    }

    /// The fields that a rule writes: neither a mere result nor a label.
    fn sources(&self) -> &[Field] {
        &self.fields[self.overwrites_first().into()
            ..self.fields.len() - usize::from(matches!(self.meaning, Meaning::Branch(_)))]
    }
}

pub(super) fn instructions() -> Vec<MachineOp> {
    let takes = |field: &Field| match *field {
        Field::Imm { kind: Kind::Condition, .. } => Takes::Condition,
        Field::Imm { .. } => Takes::Immediate,
        Field::Reg { bank, .. } if bank.raw(ZERO).is_none() => Takes::Register,
        Field::Reg { .. } => Takes::RegisterOrZero,
    };
    let rows = Row::all().filter_map(|(number, row)| {
        let mut operands: Vec<_> = row.sources().iter().map(takes).collect();
        if row.is_tied() {
            operands[0] = Takes::Register;
        }
        let op = MachineOp::new(&NAMES[usize::from(number)], number, row.gives()?, &operands);
        Some(if matches!(row.meaning, Meaning::Access(_)) { op.loading() } else { op })
    });
    let conditions = (FIRST_CONDITION..).zip(&CONDITIONS[..14]);
    let conditions = conditions.map(|(number, name)| MachineOp::new(name, number, Gives::Condition, &[Takes::Flags]));
    let relocations = [("page", PAGE), ("lo12", LO12)]
        .map(|(name, number)| MachineOp::new(name, number, Gives::Relocation, &[Takes::Immediate; 2]));
    rows.chain(conditions)
        .chain(relocations)
        .chain([MachineOp::new("not", NOT, Gives::Condition, &[Takes::Condition])])
        .collect()
}

impl Row {
    /// Its result is also its first source.
    pub(super) fn is_tied(&self) -> bool {
        matches!(self.meaning, Meaning::Compute(_)) && self.gives() == Some(Gives::Register) && !self.overwrites_first()
    }
}

pub(super) fn meaning<W: Word>(op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
    let (first, truth) = (&operands[0], operands[0].truth(true));
    let (place, address) = (first.number(PLACE), || first.add(&operands[1]));
    let row = match op.row {
        PAGE => return (Effect::Write(page(&address()).sub(&place)), is_within_reach(&address())),
        LO12 => return (Effect::Write(offset_in_page(&address())), truth),
        NOT => return (Effect::Write(first.resize(1).not().resize(64)), truth),
        FIRST_CONDITION.. => {
            let flags = Flags::from_array([0, 1, 2, 3].map(|low| first.extract(low, 1)));
            return (Effect::Write(flags.pass((op.row - FIRST_CONDITION).into()).resize(64)), truth);
        }
        number => Row::at(number),
    };
    let value = |(field, operand): (&Field, &W)| match *field {
        Field::Reg { bank, .. } => operand.resize(bank.bits()),
        Field::Imm { kind: Kind::Condition, .. } => operand.resize(1),
        Field::Imm { .. } => operand.clone(),
    };
    let values: Vec<_> = row.sources().iter().zip(operands).map(value).collect();
    let effect = match row.meaning {
        Meaning::Compute(what) => match row.compute(what, &values, &place, None) {
            (_, Some(flags)) => Effect::Write(W::join(&flags.into_array()).resize(64)),
            (result, None) => Effect::Write(result.expect("it has no other effect").resize(64)),
        },
        Meaning::Access(access) => {
            let address = values[values.len() - 2].add(&row.last_operand(&values, 64));
            match access.loads {
                true => Effect::Load { address, len: access.len, signed: access.signed },
                false => Effect::Store { address, value: values[0].resize(8 * u32::from(access.len)) },
            }
        }
        Meaning::Branch(test) => Effect::Branch { condition: Test::passes(test, &values), target: place },
        _ => unreachable!("rules cannot name such an instruction"),
    };
    (effect, truth.and_all(row.sources().iter().zip(operands).map(|(field, operand)| field.holds(operand))))
}
