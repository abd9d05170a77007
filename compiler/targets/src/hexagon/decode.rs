//! From words to a packet. One that the processor would refuse is no instruction.

use super::{
    field::{LOW_BITS, gather},
    packet::{Packet, Statement},
    table::{DUPLEXES, PARSE_BITS, Row, TABLE},
};
use lockstep_codegen::Arg;
use smallvec::SmallVec;

pub(super) const MAX_WORDS: usize = 4;
pub(super) const DUPLEX: u32 = 0;
pub(super) const GOES_ON: u32 = 1 << 14;
/// In the first word it ends the inner loop, and in the second the outer.
pub(super) const ENDS_LOOP: u32 = 2 << 14;
pub(super) const LAST: u32 = 3 << 14;
pub(super) const EXTENDER_BITS: u32 = 0x0fff_3fff;
pub(super) const DUPLEX_CLASS_BITS: u32 = 0xe000_2000;
pub(super) const HALF_BITS: u32 = 0x1fff;

pub(super) type Words = SmallVec<[u32; MAX_WORDS]>;

/// An instruction of a packet, or half of a duplex.
pub(super) struct Placed {
    pub row: &'static Row,
    /// Which word it is in.
    pub index: usize,
    /// The word, and how far up in it the row's bits are.
    pub word: (u32, u32),
    /// The word before is its extender.
    pub extender: Option<u32>,
    /// The position of its first statement.
    pub statement: usize,
}

/// The words up to the end of the first packet, or as many as one can have.
pub(super) fn split(bytes: &[u8]) -> Words {
    let mut words = Words::new();
    for &chunk in bytes.as_chunks().0.iter().take(MAX_WORDS) {
        words.push(u32::from_le_bytes(chunk));
        if matches!(words[words.len() - 1] & PARSE_BITS, DUPLEX | LAST) {
            break;
        }
    }
    words
}

/// Whether instructions that can run in these slots can have them in falling order.
pub(super) fn fit_slots(all: impl IntoIterator<Item = u8>) -> bool {
    all.into_iter().try_fold(0xf, |free: u8, slots| Some((1 << (free & slots).checked_ilog2()?) - 1)).is_some()
}

/// Of two halves of one group, the lower has the greater opcode, unless they are stores, which keep their order. A
/// jump and `allocframe` are always the lower.
pub(super) fn may_pair(upper: &Row, lower: &Row) -> bool {
    let shape = &TABLE.shapes[usize::from(upper.shapes[0])];
    (upper.group != lower.group || upper.bits <= lower.bits || shape.stores())
        && !shape.branches()
        && !shape.text.starts_with("alloc")
}

pub(super) fn decode(words: &[u32]) -> Option<(Packet, Vec<Placed>)> {
    let (mut packet, mut placed, mut slots, mut extender) = (Packet::default(), Vec::<Placed>::new(), Vec::new(), None);
    for (index, &word) in words.iter().enumerate() {
        let parse = word & PARSE_BITS;
        if matches!(parse, DUPLEX | LAST) != (index + 1 == words.len()) {
            return None;
        } else if parse == ENDS_LOOP {
            *packet.ends_loops.get_mut(index)? = true;
        }
        let parts: SmallVec<[_; 2]> = if parse == DUPLEX {
            let [upper, lower] = DUPLEXES.get(gather(word, DUPLEX_CLASS_BITS) as usize)?.map(Some);
            [(word >> 16 & HALF_BITS, 16, upper), (word & HALF_BITS, 0, lower)].into()
        } else if word >> 28 == 0 {
            extender.replace(gather(word, EXTENDER_BITS) << LOW_BITS).is_none().then_some(())?;
            continue;
        } else {
            [(word, 0, None)].into_iter().collect()
        };
        for (bits, shift, group) in parts {
            let (row, mut operands) = TABLE.find(bits, group, extender)?;
            if let Some(position) = row.new_operand() {
                let Arg::Imm(distance) = operands[position] else { return None };
                let producer = &packet.statements[placed[placed.len().checked_sub(distance as usize)?].statement];
                operands[position] = producer.operands[producer.shape().destination()?];
                producer
                    .feeds(&Statement { shape: row.shapes[0], operands: operands.clone(), extended: None })
                    .then_some(())?;
            }
            if group.is_some() && shift == 0 && !may_pair(placed.last()?.row, row) {
                return None;
            }
            slots.extend(extender.map(|_| 0));
            slots.push(group.map_or(row.slots, |_| 1 << (shift / 16)));
            let mut extended = extender.and(row.extendable());
            placed.push(Placed {
                row,
                index,
                word: (word, shift),
                extender: extender.take(),
                statement: packet.statements.len(),
            });
            for &shape in &row.shapes {
                let count = TABLE.shapes[usize::from(shape)].classes.len();
                let own = extended.filter(|&position| position < count);
                packet.statements.push(Statement { shape, operands: operands.drain(..count).collect(), extended: own });
                extended = extended.and_then(|position| position.checked_sub(count));
            }
        }
    }
    let mut after_store = packet.statements.iter().skip_while(|it| !it.shape().stores()).skip(1);
    packet.keeps_order = after_store.any(|it| it.shape().loads());
    // An extender takes whichever slot is left.
    let fits = (1..=MAX_WORDS).contains(&slots.len()) && fit_slots(slots.into_iter().filter(|&it| it != 0));
    (fits && extender.is_none() && packet.check().is_ok()).then_some((packet, placed))
}
