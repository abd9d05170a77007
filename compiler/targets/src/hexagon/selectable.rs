//! `selectable.txt` as the rules see it.

use super::{
    execute::Operand,
    packet::Packet,
    register::P0,
    sequence::{Bindings, Recorded, Recorder, Sequence, register_width},
    shape::{Mode, Shape},
    table::TABLE,
    template::{self, Choices, Hole},
};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Constraints, Control, Effect, Need, Processor};
use lockstep_rules::{Gives, MachineOp, Takes};
use std::sync::LazyLock;

/// Whether the lowest bit of a predicate is set.
pub(super) const IF: MachineOp = MachineOp::new("if", u16::MAX, Gives::Condition, &[Takes::Flags]);
/// A symbol plus a number, which an extender makes room for.
pub(super) const ADDRESS: MachineOp = MachineOp::new("at", u16::MAX - 1, Gives::Relocation, &[Takes::Immediate; 2]);

const LABEL: Hole = Hole::Number { name: b'r', shift: 0, extension: template::Extension::Never };
const TIED: Hole = Hole::Register(b'R', b'x');

/// By the row of each [`MachineOp`].
pub(super) static SELECTABLE: LazyLock<Vec<Selectable>> = LazyLock::new(|| {
    let mut choices = Choices::default();
    let lines = template::lines(include_str!("selectable.txt"));
    lines
        .flat_map(|(_, line)| choices.variants(line).expect("well-formed choices"))
        .map(|it| Selectable::new(&it.text))
        .collect()
});

pub(super) struct Selectable {
    name: String,
    result: Option<Hole>,
    /// Without a label.
    sources: Vec<Hole>,
    sequence: Sequence,
}

impl Selectable {
    fn new(line: &str) -> Self {
        let (name, text) = line.split_once(':').expect("a name");
        let sequence = Sequence::read(text).expect("well-formed instructions");
        let (mut result, mut sources) = (None, Vec::<Hole>::new());
        for &hole in sequence.lines().flat_map(|(_, holes)| holes) {
            result = result.or(matches!(hole, Hole::Register(_, b'd' | b'x')).then_some(hole));
            if !matches!(hole, Hole::Fixed(_) | Hole::Register(_, b'd')) && !hole.is(LABEL) && !sources.contains(&hole)
            {
                sources.push(hole);
            }
        }
        Self { name: name.into(), result, sources, sequence }
    }

    fn shape(&self) -> &'static Shape {
        &TABLE.shapes[usize::from(self.sequence.lines().next_back().expect("an instruction").0)]
    }

    pub fn op(&'static self, row: u16) -> MachineOp {
        let takes = self.sources.iter().map(|hole| match hole {
            Hole::Register(b'P', _) => Takes::Condition,
            Hole::Number { .. } => Takes::Immediate,
            _ => Takes::Register,
        });
        let gives = match self.result {
            Some(Hole::Register(b'P', _)) => Gives::Flags,
            Some(_) => Gives::Register,
            None if self.shape().branches() => Gives::Branch,
            None => Gives::Nothing,
        };
        let op = MachineOp::new(&self.name, row, gives, &Vec::from_iter(takes));
        if self.shape().loads() { op.loading() } else { op }
    }

    pub fn constraints(&self) -> Constraints {
        Constraints { result: if self.result == Some(TIED) { Need::Tied } else { Need::Any }, ..Constraints::FREE }
    }

    /// The position of a base whose offset may be any number.
    pub fn base(&self) -> Option<usize> {
        let (shape, position) = (self.shape(), usize::from(self.result.is_some()));
        let has_offset = shape.load().or(shape.store()).is_some_and(|it| it.mode == Mode::Offset);
        (has_offset || self.name == "addi").then_some(position)
    }

    /// `args` are those of [`Chore::Selected`](lockstep_codegen::Chore::Selected), and then a label.
    pub fn packets(&self, args: &[Arg]) -> Vec<Packet> {
        let names: Vec<_> = self.result.iter().chain(&self.sources).copied().chain([LABEL]).collect();
        let mut args = args.to_vec();
        // The row of a condition stands before its predicate.
        if let Some(position) = self.sources.iter().position(|hole| matches!(hole, Hole::Register(b'P', _))) {
            args.remove(position + usize::from(self.result.is_some()));
        }
        self.sequence.fill(&names, &args).collect()
    }

    /// Only the last instruction writes the result, so it does not matter which operands share a register.
    fn meaning<W: Word>(&self, operands: &[W]) -> (Effect<W>, W) {
        let zero = operands[0].number(0);
        let names: Vec<_> = self.sources.iter().chain(&self.result).copied().chain([LABEL]).collect();
        let (mut recorder, mut values) = (Recorder::new(zero.resize(64)), Vec::new());
        for (&hole, position) in names.iter().zip(0..) {
            let value = operands.get(usize::from(position));
            values.push(match hole {
                Hole::Register(kind, letter) => {
                    let number = if kind == b'P' { P0 + u8::from(letter == b'd') } else { position };
                    value
                        .into_iter()
                        .for_each(|value| recorder.set_register(number, value.resize(register_width(number))));
                    Operand::Register(number)
                }
                _ => Operand::Number(value.unwrap_or(&zero).clone()),
            });
        }
        let bindings = Bindings { names: &names, values: &values, zero };
        let control = self.sequence.run(&mut recorder, &bindings);
        let effect = match (control, recorder.accesses.pop(), self.result.map(|hole| bindings.get(hole))) {
            (Control::Branch { condition, target }, ..) => Effect::Branch { condition, target },
            (_, Some(Recorded { address, stored: Some(value), .. }), _) => Effect::Store { address, value },
            (_, Some(Recorded { address, len, .. }), _) => {
                Effect::Load { address, len, signed: self.shape().load().is_some_and(|it| it.signed) }
            }
            (.., Some(Operand::Register(result))) => Effect::Write(recorder.register(result).resize(32)),
            _ => return (Effect::Write(bindings.zero.clone()), bindings.zero.truth(false)),
        };
        (effect, recorder.is_valid.and(&self.sequence.fits(&bindings)))
    }
}

pub(super) fn meaning<W: Word>(op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
    let (first, truth) = (&operands[0], operands[0].truth(true));
    match op {
        IF => (Effect::Write(first.resize(1).resize(32)), truth),
        ADDRESS => (Effect::Write(first.add(&operands[1])), truth),
        _ => SELECTABLE[usize::from(op.row)].meaning(operands),
    }
}
