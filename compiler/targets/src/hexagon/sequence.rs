//! Packets with named operands: what the compiler emits for an instruction of a rule or for a pseudo-instruction,
//! and what the provers run in its place.

use super::{
    execute::{self, Bound, Operand},
    packet::{Packet, Statement},
    register::{NAMES, is_predicate},
    shape::Shape,
    table::TABLE,
    template::{self, Extension, Hole},
};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Control, Processor};

/// The number of a shape, and its operands.
type Line = (u16, Vec<Hole>);

pub(super) struct Sequence {
    pub packets: Vec<Vec<Line>>,
}

/// The value of each named operand.
pub(super) struct Bindings<'b, W> {
    pub names: &'b [Hole],
    pub values: &'b [Operand<W>],
    pub zero: W,
}

impl<W: Word> Bindings<'_, W> {
    pub fn get(&self, hole: Hole) -> Operand<W> {
        match hole {
            Hole::Fixed(Arg::Reg(number)) => Operand::Register(number),
            Hole::Fixed(Arg::Imm(value)) => Operand::Number(self.zero.number(value)),
            _ => self.values[self.names.iter().position(|name| name.is(hole)).expect("each operand is named")].clone(),
        }
    }

    pub fn bind<'s>(&self, shape: &'s Shape, holes: &[Hole]) -> Bound<'s, W> {
        Bound { shape, operands: holes.iter().map(|&hole| self.get(hole)).collect(), is_relocated: false }
    }
}

impl Sequence {
    /// Such as `{ a; b } { c }`. One statement needs no braces.
    pub fn read(text: &str) -> Result<Self, String> {
        let line = |statement: &str| {
            let (shape, holes) = template::scan(statement)?;
            Ok((
                TABLE.shape_of(&shape).ok_or_else(|| format!("there is no instruction `{}`", statement.trim()))?,
                holes,
            ))
        };
        let packets = text.split(['{', '}']).filter(|packet| !packet.trim().is_empty());
        Ok(Self {
            packets: packets.map(|packet| packet.split(';').map(line).collect()).collect::<Result<_, String>>()?,
        })
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.packets.iter().flatten()
    }

    pub fn fill(&self, names: &[Hole], values: &[Arg]) -> impl Iterator<Item = Packet> {
        let statement = move |(shape, holes): &Line| Statement {
            shape: *shape,
            operands: template::fill(holes, names, values),
            extended: None,
        };
        self.packets.iter().map(move |lines| Packet::of(lines.iter().map(statement)))
    }

    /// Whether each number fits its instruction. Only one that is marked for it may need an extender.
    pub fn fits<W: Word>(&self, bindings: &Bindings<'_, W>) -> W {
        let truth = bindings.zero.truth(true);
        truth.and_all(self.lines().map(|(shape, holes)| {
            let rows = TABLE.rows_of(*shape).filter(|row| row.group.is_none() && row.shapes.len() == 1);
            truth.not().or_any(rows.map(|row| {
                truth.and_all(row.fields.iter().zip(holes).map(|(field, &hole)| match (hole, bindings.get(hole)) {
                    (Hole::Number { extension: Extension::Optional | Extension::Always, .. }, _)
                        if field.extension() != Extension::Never =>
                    {
                        truth.clone()
                    }
                    (_, Operand::Number(value)) => field.holds(&value),
                    (_, Operand::Register(_)) => truth.clone(),
                }))
            }))
        }))
    }

    /// Gives where the last packet goes on.
    pub fn run<W: Word>(&self, recorder: &mut Recorder<W>, bindings: &Bindings<'_, W>) -> Control<W> {
        self.packets.iter().fold(Control::Next, |_, lines| {
            let bound = lines.iter().map(|(shape, holes)| bindings.bind(&TABLE.shapes[usize::from(*shape)], holes));
            recorder.run(&bound.collect::<Vec<_>>())
        })
    }
}

pub(super) struct Recorded<W> {
    pub address: W,
    pub len: u8,
    pub stored: Option<W>,
}

/// A processor that notes its accesses. Each load gets the same bytes.
pub(super) struct Recorder<W> {
    pub registers: Vec<Option<W>>,
    pub accesses: Vec<Recorded<W>>,
    /// It fails if a packet faults, has a guarded access, or reads a register that has no value.
    pub is_valid: W,
    pub memory: W,
}

pub(super) fn register_width(number: u8) -> u32 {
    if is_predicate(number) { 8 } else { 32 }
}

impl<W: Word> Recorder<W> {
    /// `memory` has 64 bits.
    pub fn new(memory: W) -> Self {
        Self { registers: vec![None; NAMES.len()], accesses: Vec::new(), is_valid: memory.truth(true), memory }
    }

    pub fn run(&mut self, statements: &[Bound<'_, W>]) -> Control<W> {
        let pc = self.memory.number(0).resize(32);
        execute::run(self, (&pc, 4), statements, [false; 2], &[]).unwrap_or_else(|_| {
            self.is_valid = pc.truth(false);
            Control::Next
        })
    }
}

impl<W: Word> Processor for Recorder<W> {
    type Word = W;

    fn register(&mut self, number: u8) -> W {
        self.registers[usize::from(number)].clone().unwrap_or_else(|| self.arbitrary(register_width(number)))
    }

    fn set_register(&mut self, number: u8, value: W) {
        self.registers[usize::from(number)] = Some(value);
    }

    fn load(&mut self, address: &W, len: u8) -> W {
        self.accesses.push(Recorded { address: address.clone(), len, stored: None });
        self.memory.resize(8 * u32::from(len))
    }

    fn store(&mut self, address: &W, value: &W) {
        self.accesses.push(Recorded {
            address: address.clone(),
            len: (value.width() / 8) as u8,
            stored: Some(value.clone()),
        });
    }

    fn arbitrary(&mut self, width: u32) -> W {
        self.is_valid = self.is_valid.truth(false);
        self.memory.resize(width)
    }

    fn fault_if(&mut self, condition: &W, _: &str) {
        self.is_valid = self.is_valid.and(&condition.not());
    }
}
