//! Random packets around a row.

use lockstep_codegen::{Arg, Isa};
use lockstep_targets::hexagon::{DUPLEXES, Hexagon, Packet, Row, TABLE};
use rand::{RngExt, rngs::SmallRng, seq::IndexedRandom};

pub const HEXAGON: Hexagon = Hexagon { is_musl: false };
const GOES_ON: u32 = 0x4000;
const LAST: u32 = 0xc000;

pub fn decode(bytes: &[u8]) -> Option<Packet> {
    Hexagon::packet(&HEXAGON.decode(bytes).0?)
}

fn filled(row: &Row, is_extended: bool, random: &mut SmallRng) -> u32 {
    let edges = [0, u32::MAX, random.random(), random.random(), random.random()];
    row.fields.iter().enumerate().fold(row.bits, |word, (position, field)| {
        let mut mask = field.mask;
        while is_extended && row.extendable() == Some(position) && mask.count_ones() > 6 {
            mask ^= 1 << mask.ilog2();
        }
        // A new value comes from the instruction before.
        let is_new = row.new_operand() == Some(position);
        word | mask
            & if is_new {
                2 << mask.trailing_zeros()
            } else {
                edges.choose(random).unwrap() ^ random.random::<u32>() & edges[2] & edges[3]
            }
    })
}

fn attempt(row: &Row, random: &mut SmallRng) -> Option<Vec<u32>> {
    let (is_extended, mut words) = (row.extendable().is_some() && random.random_ratio(1, 3), Vec::new());
    let (word, text) = (filled(row, is_extended, random), &TABLE.shapes[usize::from(row.shapes[0])].text);
    let extender = is_extended.then(|| random.random::<u32>() & 0x0fff_3fff);
    if text.contains("P.new") {
        let Arg::Reg(predicate) = row.decode(word, extender.map(|_| 0))?[0] else { unreachable!() };
        // `Pd = Rs`
        words.push(0x8540_0000 | random.random_range(0..32) << 16 | u32::from(predicate % 4));
    }
    if row.new_operand().is_some() {
        // `Rd = add(Rs,#1)`
        words.push(0xb000_0020 | random.random::<u32>() & 0x001f_001f);
    }
    words.extend(extender);
    words.iter_mut().for_each(|word| *word |= GOES_ON);
    words.push(match row.group {
        None => word | LAST,
        group => {
            let other =
                TABLE.rows.iter().rev().take(60).nth(random.random_range(0..60)).filter(|it| it.group.is_some())?;
            let mut halves = [(group, word), (other.group, filled(other, false, random))];
            halves.rotate_left(usize::from(!is_extended && random.random()));
            let class = DUPLEXES.iter().position(|groups| groups.map(Some) == halves.map(|half| half.0))? as u32;
            (class >> 1) << 29 | (class & 1) << 13 | halves[0].1 << 16 | halves[1].1
        }
    });
    Some(words)
}

/// A packet with this row, and with what gives its `.new` operands or completes its duplex.
pub fn instance(row: &Row, random: &mut SmallRng) -> (Vec<u8>, Packet) {
    let valid = (0..2000).find_map(|_| {
        let bytes: Vec<_> = attempt(row, random)?.into_iter().flat_map(u32::to_le_bytes).collect();
        let packet = decode(&bytes).filter(|it| it.statements.iter().any(|it| it.shape == row.shapes[0]))?;
        Some((bytes, packet))
    });
    valid.unwrap_or_else(|| panic!("no word has the row of `{}`", TABLE.shapes[usize::from(row.shapes[0])].text))
}
