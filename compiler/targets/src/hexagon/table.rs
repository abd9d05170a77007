//! `instructions.txt` as rows. Rows that differ only in which operands they can hold have one [`Shape`].

use super::{
    field::{Field, Kind, scatter},
    shape::Shape,
    template::{self, Choices, Extension},
};
use lockstep_codegen::Arg;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::LazyLock;

pub static TABLE: LazyLock<Table> = LazyLock::new(|| Table::read(include_str!("instructions.txt")));

/// The bits that say whether a word ends its packet or a loop, or is a duplex.
pub(super) const PARSE_BITS: u32 = 3 << 14;

pub type Operands = SmallVec<[Arg; 5]>;

#[derive(Debug)]
pub struct Row {
    /// With every field zero.
    pub bits: u32,
    /// The bits that are in no field.
    pub mask: u32,
    /// A compound has two.
    pub shapes: SmallVec<[u16; 2]>,
    /// Of the first shape, and then of the second.
    pub fields: Vec<Field>,
    /// A bit for each slot that can run it.
    pub slots: u8,
    /// If it is half of a duplex.
    pub group: Option<Group>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    A,
    L1,
    L2,
    S1,
    S2,
}

/// The groups of the upper and the lower half, by the class of a duplex.
pub const DUPLEXES: [[Group; 2]; 15] = {
    use Group::*;
    [
        [L1, L1],
        [L1, L2],
        [L2, L2],
        [A, A],
        [A, L1],
        [A, L2],
        [A, S1],
        [A, S2],
        [L1, S1],
        [L2, S1],
        [S1, S1],
        [S1, S2],
        [L1, S2],
        [L2, S2],
        [S2, S2],
    ]
};

#[derive(Default)]
pub struct Table {
    pub rows: Vec<Row>,
    pub shapes: Vec<Shape>,
    by_text: FxHashMap<String, u16>,
    /// Rows by their first shape.
    by_shape: Vec<Vec<usize>>,
    /// Rows by their group, or else by each value of the top byte that they may have.
    by_class: FxHashMap<usize, Vec<usize>>,
}

fn class(bits: u32, group: Option<Group>) -> usize {
    group.map_or(bits as usize >> 24, |group| 256 + group as usize)
}

impl Table {
    fn read(text: &str) -> Self {
        let (mut table, mut choices, mut slots, mut group) = (Self::default(), Choices::default(), 0, None);
        for (_, line) in template::lines(text) {
            if let Some(digits) = line.strip_prefix("slots ") {
                slots = digits.bytes().map(|digit| 1 << (digit - b'0')).sum();
            } else if let Some(name) = line.strip_prefix("half ") {
                group = DUPLEXES.as_flattened().iter().copied().find(|group| format!("{group:?}") == name);
            } else {
                let (pattern, syntax) = line.split_once("  ").expect("bits and a syntax");
                let mut masks = [0; 128];
                pattern
                    .bytes()
                    .rev()
                    .filter(|&it| it != b' ')
                    .zip(0..)
                    .for_each(|(it, bit)| masks[usize::from(it)] |= 1 << bit);
                for variant in choices.variants(syntax).expect("well-formed choices") {
                    table.add(&variant, |letter| masks[usize::from(letter)], slots, group);
                }
            }
        }
        table
    }

    fn add(&mut self, variant: &template::Variant, bits_of: impl Fn(u8) -> u32, slots: u8, group: Option<Group>) {
        let chosen = variant.chosen.iter().map(|&(letter, number)| scatter(number as u32, bits_of(letter)));
        let bits = chosen.fold(bits_of(b'1'), |all, bits| all | bits);
        let mut row = Row { bits, mask: !bits_of(b'.'), shapes: SmallVec::new(), fields: Vec::new(), slots, group };
        for statement in variant.text.split(';') {
            let (text, holes) = template::scan(statement).expect("a well-formed row");
            row.fields.extend(holes.into_iter().map(|hole| Field::new(hole, &bits_of)));
            row.shapes.push(*self.by_text.entry(text.replace(' ', "")).or_insert_with(|| {
                self.shapes.push(Shape::new(text).expect("a well-formed row"));
                self.by_shape.push(Vec::new());
                self.shapes.len() as u16 - 1
            }));
        }
        row.fields.iter().for_each(|field| row.mask &= !field.mask);
        self.by_shape[usize::from(row.shapes[0])].push(self.rows.len());
        for word in (0..16).map(|low| bits & 0xf0ff_ffff | low << 24).filter(|word| word & row.mask == bits) {
            self.by_class.entry(class(word, group)).or_default().push(self.rows.len());
        }
        self.rows.push(row);
    }

    /// Blanks do not count.
    pub fn shape_of(&self, text: &str) -> Option<u16> {
        self.by_text.get(&text.replace(' ', "")).copied()
    }

    /// The rows that start with this shape.
    pub fn rows_of(&self, shape: u16) -> impl Iterator<Item = &Row> {
        self.by_shape[usize::from(shape)].iter().map(|&number| &self.rows[number])
    }

    /// The row of a word, or of half a duplex, with its operands.
    pub(super) fn find(&self, word: u32, group: Option<Group>, extender: Option<u32>) -> Option<(&Row, Operands)> {
        let rows = self.by_class.get(&class(word, group))?.iter().map(|&number| &self.rows[number]);
        rows.filter(|row| word & row.mask == row.bits).find_map(|row| Some((row, row.decode(word, extender)?)))
    }
}

impl Row {
    /// The position of the operand that an extender widens.
    pub fn extendable(&self) -> Option<usize> {
        self.fields.iter().position(|field| field.extension() != Extension::Never)
    }

    pub fn new_operand(&self) -> Option<usize> {
        self.fields.iter().position(|field| field.kind == Kind::New)
    }

    pub fn decode(&self, word: u32, extender: Option<u32>) -> Option<Operands> {
        if extender.is_some() && self.extendable().is_none() {
            return None;
        }
        self.fields.iter().map(|field| field.decode(word, extender)).collect()
    }

    /// The word for operands without symbols, and the upper bits for its extender.
    pub(super) fn encode(&self, operands: &[Arg], is_extended: bool) -> Option<(u32, Option<u32>)> {
        let extender = match self.extendable().map(|position| operands[position]) {
            Some(Arg::Imm(value)) if is_extended => Some(value as u32 & !0 << super::field::LOW_BITS),
            _ if is_extended => return None,
            _ => None,
        };
        let word =
            self.fields.iter().zip(operands).fold(self.bits, |word, (it, &arg)| word | it.encode(arg, is_extended));
        (self.decode(word, extender)?[..] == *operands).then_some((word, extender))
    }
}
