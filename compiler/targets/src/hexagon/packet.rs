//! Statements that run together, and which of them may.

use super::{
    register::{Class, FP, LOOPS, LR, NAMES, SP, is_predicate},
    relocation::OPERATORS,
    shape::{Action, Shape},
    table::{Operands, TABLE},
};
use lockstep_codegen::{
    Arg, Inst,
    assembly::{Expr, Unit},
};
use smallvec::SmallVec;

/// The row of an [`Inst`] that is a packet yet to be encoded. Its flags come first, and then each statement's.
const PACKET: u16 = u16::MAX;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Its number in the table.
    pub shape: u16,
    pub operands: Operands,
    /// The operand that is written with `##`, and so has an extender even if it needs none.
    pub extended: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Packet {
    pub statements: Vec<Statement>,
    pub ends_loops: [bool; 2],
    /// A load after a store stays so, and sees it. Otherwise loads go first.
    pub keeps_order: bool,
}

pub(super) type Registers = SmallVec<[u8; 6]>;

impl Statement {
    pub fn shape(&self) -> &'static Shape {
        &TABLE.shapes[usize::from(self.shape)]
    }

    pub(super) fn register(&self, position: usize) -> Option<u8> {
        if let Arg::Reg(number) = self.operands[position] { Some(number) } else { None }
    }

    fn registers(&self, position: usize) -> impl Iterator<Item = u8> {
        let count = 1 + u8::from(self.shape().classes[position] == Class::Pair);
        self.register(position).into_iter().flat_map(move |low| low..low + count)
    }

    /// Each register that its operands name.
    pub(super) fn named(&self) -> Registers {
        (0..self.operands.len()).flat_map(|position| self.registers(position)).collect()
    }

    pub(super) fn written(&self) -> Registers {
        let shape = self.shape();
        let base = shape.load().or(shape.store()).filter(|it| it.mode.updates()).map(|it| it.first);
        let implied: &[u8] = match shape.action {
            Action::Call => &[LR],
            Action::Loop(number) => &[LOOPS[number].0, LOOPS[number].1],
            Action::AllocateFrame => &[SP, FP],
            Action::ReleaseFrame { .. } => &[SP, FP, LR],
            _ => &[],
        };
        let named = [shape.destination(), shape.carry(), base].into_iter().flatten();
        named.flat_map(|position| self.registers(position)).chain(implied.iter().copied()).collect()
    }

    /// Its predicate, whether that must be set, and whether it is `.new`.
    fn guard(&self) -> Option<(Arg, (bool, bool))> {
        self.shape().guard().map(|guard| (self.operands[0], guard))
    }

    /// Whether it gives `consumer` the register that that reads as `.new`.
    pub(super) fn feeds(&self, consumer: &Statement) -> bool {
        let result = self.shape().destination().filter(|&at| self.shape().classes[at] == Class::Word);
        result
            .zip(consumer.shape().new_register())
            .is_some_and(|(to, from)| self.operands[to] == consumer.operands[from])
            && self.guard().is_none_or(|guard| consumer.guard() == Some(guard))
    }

    pub fn print(&self, unit: &Unit) -> String {
        Self::spell(self.shape(), &self.operands, self.extended, unit)
    }

    /// For a message, where there is no unit to name symbols.
    pub(super) fn print_plainly(&self) -> String {
        let plain = |&arg: &Arg| if matches!(arg, Arg::Symbol { .. }) { Arg::Imm(0) } else { arg };
        Self { operands: self.operands.iter().map(plain).collect(), ..self.clone() }.print(&Unit::default())
    }

    pub(super) fn spell(shape: &Shape, operands: &[Arg], extended: Option<usize>, unit: &Unit) -> String {
        let (mut text, mut operands) = (String::new(), operands.iter().enumerate());
        for character in shape.text.chars() {
            let Some((class, (position, &arg))) =
                Class::marked(character).and_then(|class| Some((class, operands.next()?)))
            else {
                text.push(character);
                continue;
            };
            text += match class {
                _ if extended == Some(position) => "##",
                Class::Number if matches!(arg, Arg::Symbol { .. }) && !text.ends_with("gp+") => "##",
                Class::Number => "#",
                _ => "",
            };
            text += &match arg {
                Arg::Reg(low) if class == Class::Pair => format!("r{}:{low}", low + 1),
                Arg::Reg(number) => NAMES[usize::from(number)].into(),
                Arg::Imm(value) => value.to_string(),
                Arg::Symbol { symbol, addend, operator } => {
                    let addend = if addend == 0 { String::new() } else { format!("{addend:+}") };
                    format!("{}{}{addend}", unit.show(Expr::symbol(symbol)), OPERATORS[usize::from(operator)])
                }
            };
        }
        text
    }
}

impl Packet {
    pub fn of(statements: impl IntoIterator<Item = Statement>) -> Self {
        Self { statements: statements.into_iter().collect(), ..Self::default() }
    }

    pub fn inst(&self) -> Inst {
        let flags = [self.ends_loops[0], self.ends_loops[1], self.keeps_order].map(|flag| Arg::Imm(flag.into()));
        let mut inst = Inst::new(PACKET, &flags);
        for Statement { shape, operands, extended } in &self.statements {
            inst.args.extend([Arg::Imm((*shape).into()), Arg::Imm(extended.map_or(-1, |position| position as i64))]);
            inst.args.extend_from_slice(operands);
        }
        inst
    }

    pub(super) fn from_inst(inst: &Inst) -> Option<Self> {
        let (flags, mut rest) = inst.args.split_first_chunk::<3>().filter(|_| inst.row == PACKET)?;
        let [first, second, keeps_order] = flags.map(|flag| flag == Arg::Imm(1));
        let mut packet = Self { statements: Vec::new(), ends_loops: [first, second], keeps_order };
        while let &[Arg::Imm(shape), Arg::Imm(extended), ref after @ ..] = rest {
            let operands;
            (operands, rest) = after.split_at(TABLE.shapes[shape as usize].classes.len());
            packet.statements.push(Statement {
                shape: shape as u16,
                operands: operands.into(),
                extended: extended.try_into().ok(),
            });
        }
        Some(packet)
    }

    pub fn print(&self, unit: &Unit) -> String {
        let statements: Vec<_> = self.statements.iter().map(|statement| statement.print(unit)).collect();
        let ends = ["", ":endloop0", ":endloop1", ":endloop01"]
            [usize::from(self.ends_loops[0]) + 2 * usize::from(self.ends_loops[1])];
        format!("{{ {} }}{}{ends}", statements.join("; "), if self.keeps_order { ":mem_noshuf" } else { "" })
    }

    /// The rules that do not depend on slots. A packet that breaks one has no defined meaning.
    pub(super) fn check(&self) -> Result<(), String> {
        let (all, written) = (&self.statements, Vec::from_iter(self.statements.iter().map(Statement::written)));
        let writers =
            |number: u8| all.iter().zip(&written).filter(move |(_, it)| it.contains(&number)).map(|(it, _)| it);
        for (index, statement) in all.iter().enumerate() {
            let shape = statement.shape();
            for (position, &number) in written[index].iter().enumerate() {
                let clashes = |(other, theirs): (&Statement, &Registers)| {
                    let is_allowed = match is_predicate(number) {
                        true => shape.carry().or(other.shape().carry()).is_none(),
                        false => statement.guard().zip(other.guard()).is_some_and(|(a, b)| a != b),
                    };
                    theirs.contains(&number) && !is_allowed
                };
                let is_in_loop = |(ends, (start, count)): (bool, (u8, u8))| ends && [start, count].contains(&number);
                if written[index][..position].contains(&number)
                    || all[..index].iter().zip(&written).any(clashes)
                    || self.ends_loops.into_iter().zip(LOOPS).any(is_in_loop)
                {
                    return Err(format!("the packet writes {} twice", NAMES[usize::from(number)]));
                }
            }
            let lacks_predicate = shape.guard().is_some_and(|(_, is_new)| is_new)
                && statement.register(0).is_some_and(|it| writers(it).all(|writer| writer.shape().carry().is_some()));
            if lacks_predicate || (shape.new_register().is_some() && !all.iter().any(|it| it.feeds(statement))) {
                return Err(format!(
                    "nothing in the packet gives the `.new` operand of `{}`",
                    statement.print_plainly()
                ));
            }
            let stores_alone = shape.stores() && (shape.loads() || shape.new_register().is_some());
            if stores_alone && all.iter().filter(|it| it.shape().stores()).count() > 1 {
                return Err(format!("`{}` must be the packet's only store", statement.print_plainly()));
            } else if matches!(shape.action, Action::SystemCall) && all.len() > 1 {
                return Err("`trap0` must be alone in its packet".into());
            }
        }
        let is_direct = |it: &Shape| it.classes.contains(&Class::Label) && it.new_register().is_none();
        match Vec::from_iter(all.iter().map(Statement::shape).filter(|it| it.branches()))[..] {
            [] => Ok(()),
            _ if self.ends_loops.contains(&true) => Err("a packet that ends a loop cannot branch".into()),
            [_] => Ok(()),
            [first, second] if is_direct(first) && is_direct(second) && first.guard().is_some() => Ok(()),
            _ => Err("a packet has at most two branches, both to labels, and the first under a predicate".into()),
        }
    }
}
