//! From items to bytes. Each branch starts in its shortest form and grows until all of them reach.

use super::{Definition, Error, Expr, Item, PRIVATE_PREFIX, Section, SymbolId, Unit};
use crate::{Encoded, Inst, Isa};
use cranelift_entity::SecondaryMap;
use object::elf;

/// Of a section that has contents.
pub(super) const MAX_SECTION_LEN: u64 = 1 << 30;
const MAX_ALIASES: usize = 64;

/// A unit's sections as bytes, in the same order.
pub struct Image<'a> {
    pub unit: &'a Unit,
    pub sections: Vec<Contents>,
    /// The section of each label, and its offset there.
    labels: SecondaryMap<SymbolId, Option<(usize, u64)>>,
}

#[derive(Default)]
pub struct Contents {
    /// Empty for a section that takes no space in the file.
    pub bytes: Vec<u8>,
    pub len: u64,
    pub align: u64,
    pub relocations: Vec<Relocation>,
    /// In a section of code: where each run of instructions or of data starts, and whether it is data.
    pub runs: Vec<(u64, bool)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u64,
    pub ty: elf::RelocationType,
    pub symbol: SymbolId,
    pub addend: i64,
}

impl<'a> Image<'a> {
    pub fn new(unit: &'a Unit, isa: &dyn Isa) -> Result<Self, Error> {
        let mut image = Self { unit, sections: Vec::new(), labels: SecondaryMap::new() };
        for (id, symbol) in &unit.symbols {
            let fail = |message| Error { offset: symbol.origin, message };
            image.expand(Expr::symbol(id)).map_err(fail)?;
            if symbol.definition == Definition::None && symbol.name.starts_with(PRIVATE_PREFIX) {
                return Err(fail(format!("the label `{}` is not defined", symbol.name)));
            }
        }
        let starts = (0..unit.sections.len()).map(|index| image.relax(index, isa)).collect::<Result<Vec<_>, _>>()?;
        for (index, starts) in starts.iter().enumerate() {
            let contents = image.fill(index, starts, isa)?;
            image.sections.push(contents);
        }
        Ok(image)
    }

    /// Where each item starts, and where the last ends.
    fn relax(&mut self, index: usize, isa: &dyn Isa) -> Result<Vec<u64>, Error> {
        let section: &Section = &self.unit.sections[index];
        let limit = if section.ty == elf::SHT_NOBITS { u64::MAX >> (65 - isa.word_bits()) } else { MAX_SECTION_LEN };
        let mut lengths = vec![0; section.items.len()];
        loop {
            let mut starts = vec![0u64];
            for (position, (item, origin)) in section.items.iter().enumerate() {
                let start = starts[position];
                let len = match item {
                    Item::Label(symbol) => {
                        self.labels[*symbol] = Some((index, start));
                        0
                    }
                    Item::Text(_) => return Err(Error::unsupported(*origin as u32, "inline assembly in this place")),
                    Item::Inst(_) => lengths[position] as u64,
                    Item::Bytes(bytes) => bytes.len() as u64,
                    Item::Fill { len, .. } => *len,
                    Item::Value { len, .. } => (*len).into(),
                    Item::Align(bytes) => start.next_multiple_of(*bytes) - start,
                };
                let too_long = || Error { offset: *origin, message: format!("a section has at most {limit} bytes") };
                starts.push(start.checked_add(len).filter(|&end| end <= limit).ok_or_else(too_long)?);
            }
            let mut has_grown = false;
            for (position, (item, origin)) in section.items.iter().enumerate() {
                let (Item::Inst(inst), known) = (item, lengths[position]) else { continue };
                if known == 0 || inst.symbol().is_some() {
                    let encoded = self.encode(inst, (index, starts[position]), known, isa);
                    lengths[position] = encoded.map_err(|message| Error { offset: *origin, message })?.bytes.len();
                    has_grown |= lengths[position] > known;
                }
            }
            if !has_grown {
                return Ok(starts);
            }
        }
    }

    fn encode(&self, inst: &Inst, place: (usize, u64), min_len: usize, isa: &dyn Isa) -> Result<Encoded, String> {
        let distance = |symbol: SymbolId, addend: i64| {
            let is_local = self.unit.symbols[symbol].is_local();
            let (_, offset) = self.place(symbol).filter(|(section, _)| is_local && *section == place.0)?;
            let origin = place.1 - place.1 % isa.distance_alignment(inst);
            Some((offset.wrapping_sub(origin) as i64).wrapping_add(addend))
        };
        isa.encode_with(inst, &distance, min_len)
    }

    fn fill(&self, index: usize, starts: &[u64], isa: &dyn Isa) -> Result<Contents, Error> {
        let section = &self.unit.sections[index];
        let align = if section.is_code() { isa.code_alignment() } else { 1 };
        let mut contents = Contents { len: starts[starts.len() - 1], align, ..Contents::default() };
        for ((item, origin), range) in section.items.iter().zip(starts.windows(2)) {
            let (start, len) = (range[0], (range[1] - range[0]) as usize);
            let fail = |message| Error { offset: *origin, message };
            match item {
                Item::Align(bytes) => contents.align = contents.align.max(*bytes),
                Item::Inst(inst) => contents.align = contents.align.max(isa.distance_alignment(inst)),
                _ => {}
            }
            let is_data = matches!(item, Item::Bytes(_) | Item::Fill { .. } | Item::Value { .. });
            if section.is_code() && len > 0 && contents.runs.last().is_none_or(|run| run.1 != is_data) {
                contents.runs.push((start, is_data));
            }
            let encoded = match item {
                Item::Label(_) | Item::Text(_) => continue,
                Item::Align(_) | Item::Fill { byte: 0, .. } if section.ty == elf::SHT_NOBITS => continue,
                Item::Fill { .. } if section.ty == elf::SHT_NOBITS => Encoded::of(&[1]),
                Item::Inst(inst) => self.encode(inst, (index, start), len, isa).map_err(fail)?,
                Item::Bytes(bytes) => Encoded::of(bytes),
                Item::Align(_) if section.is_code() => Encoded::of(&isa.padding(len)),
                Item::Align(_) => Encoded::of(&vec![0; len]),
                Item::Fill { byte, .. } => Encoded::of(&vec![*byte; len]),
                Item::Value { value, .. } => self.datum(*value, len, isa).map_err(fail)?,
            };
            if section.ty != elf::SHT_NOBITS {
                contents.bytes.extend(encoded.bytes);
                let moved = |relocation: Relocation| Relocation { offset: start + relocation.offset, ..relocation };
                contents.relocations.extend(encoded.relocations.into_iter().map(moved));
            } else if encoded.bytes.iter().any(|&byte| byte != 0) || !encoded.relocations.is_empty() {
                return Err(fail(format!("`{}` can hold only zeros", section.name)));
            }
        }
        Ok(contents)
    }

    fn datum(&self, value: Expr, len: usize, isa: &dyn Isa) -> Result<Encoded, String> {
        if let Some(number) = self.evaluate(value) {
            if len < 8 && !(-1 << (8 * len - 1)..1 << (8 * len)).contains(&number) {
                return Err(format!("{number} does not fit in {} bits", 8 * len));
            }
            let mut encoded = Encoded::of(&number.to_le_bytes()[..len]);
            if isa.is_big_endian() {
                encoded.bytes.reverse();
            }
            return Ok(encoded);
        }
        let relocations = isa.data_relocations(value, len);
        let relocations =
            relocations.ok_or_else(|| format!("no relocation gives `{}` in {len} bytes", self.unit.show(value)))?;
        Ok(Encoded { relocations, ..Encoded::of(&[0; 8][..len]) })
    }

    /// Replaces each symbol that was set to an expression.
    pub(super) fn expand(&self, mut value: Expr) -> Result<Expr, String> {
        let meaning = |symbol: Option<SymbolId>| match symbol.map(|symbol| self.unit.symbols[symbol].definition) {
            Some(Definition::Equal(value)) => value,
            _ => Expr { plus: symbol, ..Expr::default() },
        };
        for _ in 0..MAX_ALIASES {
            let is_set = |symbol: &SymbolId| matches!(self.unit.symbols[*symbol].definition, Definition::Equal(_));
            if !value.plus.iter().chain(&value.minus).any(is_set) {
                return Ok(value);
            }
            let sum = meaning(value.plus).checked_add(meaning(value.minus).negated());
            value = sum.and_then(|sum| sum.checked_add(Expr::number(value.addend))).ok_or("this adds two addresses")?;
        }
        Err("a symbol is defined in terms of itself".into())
    }

    /// The value, if linking cannot change it.
    pub fn evaluate(&self, value: Expr) -> Option<i64> {
        let value = self.expand(value).ok()?;
        value.as_number().or_else(|| {
            let (end, start) = (self.labels[value.plus?]?, self.labels[value.minus?]?);
            (end.0 == start.0).then(|| (end.1.wrapping_sub(start.1) as i64).wrapping_add(value.addend))
        })
    }

    /// The section that a symbol lies in, and its offset there.
    pub fn place(&self, symbol: SymbolId) -> Option<(usize, u64)> {
        let value = self.expand(Expr::symbol(symbol)).ok().filter(|value| value.minus.is_none())?;
        self.labels[value.plus?].map(|(section, offset)| (section, offset.wrapping_add_signed(value.addend)))
    }
}
