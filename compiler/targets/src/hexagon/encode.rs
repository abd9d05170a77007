//! From a packet to words: which row each statement takes, which of them fuse or pair, and their order.

use super::{
    decode::{DUPLEX, DUPLEX_CLASS_BITS, ENDS_LOOP, EXTENDER_BITS, GOES_ON, LAST, MAX_WORDS, fit_slots, may_pair},
    field::{LOW_BITS, scatter},
    packet::{Packet, Statement},
    relocation,
    table::{DUPLEXES, Operands, Row, TABLE},
    template::Extension,
};
use itertools::Itertools;
use lockstep_codegen::{
    Arg, Distances, Encoded,
    assembly::{Relocation, SymbolId},
};
use object::elf::RelocationType;

/// One way to encode a statement, or two that fuse.
#[derive(Clone, Copy)]
struct Form {
    row: &'static Row,
    bits: u32,
    extender: Option<u32>,
    /// For the extender and for the instruction.
    symbol: Option<(SymbolId, i64, Option<RelocationType>, RelocationType)>,
}

#[derive(Clone)]
struct Piece<'p> {
    /// With their positions in the packet.
    statements: Vec<(usize, &'p Statement)>,
    whole: Option<Form>,
    halves: Vec<Form>,
}

impl Form {
    fn new(row: &'static Row, statements: &[(usize, &Statement)], distances: Distances<'_>) -> Option<Self> {
        let mut operands: Operands = statements.iter().flat_map(|(_, it)| it.operands.iter().copied()).collect();
        let last = statements[statements.len() - 1].1;
        let forced = last.extended.map(|position| position + operands.len() - last.operands.len());
        if statements[..statements.len() - 1].iter().any(|(_, it)| it.extended.is_some())
            || forced.is_some_and(|at| row.extendable() != Some(at))
        {
            return None;
        }
        // The distance is known only once the order is.
        row.new_operand().into_iter().for_each(|position| operands[position] = Arg::Imm(1));
        let mut linked = None;
        for (position, (arg, field)) in operands.iter_mut().zip(&row.fields).enumerate() {
            let Arg::Symbol { symbol, addend, operator } = *arg else { continue };
            let distance = distances(symbol, addend).filter(|_| field.is_label() && operator == 0);
            if distance.is_none() && linked.replace((position, symbol, addend, operator)).is_some() {
                return None;
            }
            *arg = Arg::Imm(distance.unwrap_or(0));
        }
        let must_extend = forced.is_some() || row.fields.iter().any(|field| field.extension() == Extension::Always);
        [false, true].into_iter().filter(|&extends| extends || !must_extend).find_map(|extends| {
            let symbol = match linked {
                None => None,
                Some((position, symbol, addend, operator)) => {
                    let (upper, lower) = relocation::of_operand(row, position, operator, extends)?;
                    (extends || relocation::is_long_enough(lower)).then_some(())?;
                    Some((symbol, addend, upper, lower))
                }
            };
            row.encode(&operands, extends).map(|(bits, extender)| Self { row, bits, extender, symbol })
        })
    }

    fn len(&self) -> usize {
        1 + usize::from(self.extender.is_some())
    }
}

impl<'p> Piece<'p> {
    fn new(statements: Vec<(usize, &'p Statement)>, distances: Distances<'_>) -> Self {
        let rows = TABLE
            .rows_of(statements[0].1.shape)
            .filter(|row| row.shapes.iter().eq(statements.iter().map(|(_, it)| &it.shape)));
        let (halves, whole): (Vec<_>, _) =
            rows.filter_map(|row| Form::new(row, &statements, distances)).partition(|form| form.row.group.is_some());
        Self { statements, whole: whole.into_iter().min_by_key(Form::len), halves }
    }
}

/// The packet's statements as pieces: with as many compounds as it has, and with none.
fn groupings<'p>(packet: &'p Packet, distances: Distances<'_>) -> Result<Vec<Vec<Piece<'p>>>, String> {
    let plain: Vec<_> = packet.statements.iter().enumerate().map(|it| Piece::new(vec![it], distances)).collect();
    if let Some(misfit) = plain.iter().find(|piece| piece.whole.is_none()) {
        return Err(complaint(misfit.statements[0].1));
    }
    let mut fused = plain.clone();
    for jump in packet.statements.iter().enumerate().filter(|(_, it)| it.shape().branches()) {
        let alone = fused.iter().filter_map(|piece| piece.statements.iter().exactly_one().ok());
        let mut compounds = alone.map(|&first| Piece::new(vec![first, jump], distances));
        if let Some(compound) = compounds.find(|piece| piece.whole.is_some()) {
            fused.retain(|piece| !compound.statements.contains(&piece.statements[0]));
            fused.push(compound);
        }
    }
    Ok(if fused.len() < plain.len() { vec![fused, plain] } else { vec![plain] })
}

fn complaint(statement: &Statement) -> String {
    let row = TABLE.rows_of(statement.shape).find(|row| row.shapes.len() == 1).expect("each shape stands alone");
    let limits = row.fields.iter().filter_map(|field| {
        let (least, greatest, step) = field.range()?;
        let what = if step == 1 { "a number".into() } else { format!("a multiple of {step}") };
        Some(if field.extension() == Extension::Never {
            format!("{what} from {least} to {greatest}")
        } else {
            "any number".into()
        })
    });
    let numbers = Some(limits.format(" and then ").to_string()).filter(|it| !it.is_empty());
    let hint = numbers.map_or_else(String::new, |numbers| format!("; it takes {numbers}"));
    format!("no encoding of `{}` has these operands{hint}", statement.print_plainly())
}

/// Whether a statement may be encoded ahead of another.
fn may_precede(packet: &Packet, (at, first): (usize, &Statement), (other, second): (usize, &Statement)) -> bool {
    let (a, b) = (first.shape(), second.shape());
    let stays = (a.branches() && b.branches())
        || (a.stores() && b.stores())
        || [a, b].iter().all(|it| it.load().is_some() && !it.stores())
        || (packet.keeps_order && ((a.stores() && b.loads()) || (a.loads() && b.stores())));
    !second.feeds(first) && if stays { at < other } else { !(a.stores() && b.loads()) }
}

/// The forms of pieces in this order, with the last two as a duplex or not.
fn forms(order: &[&Piece<'_>], pairs: bool) -> Option<Vec<Form>> {
    let (wholes, halves) = order.split_at(order.len().checked_sub(if pairs { 2 } else { 0 })?);
    let mut forms: Vec<_> = wholes.iter().map(|piece| piece.whole).collect::<Option<_>>()?;
    let mut slots: Vec<_> = forms.iter().map(|form| form.row.slots).collect();
    if let [upper, lower] = halves {
        let is_duplex = |(upper, lower): &(&Form, &Form)| {
            duplex_class(upper, lower).is_some() && may_pair(upper.row, lower.row) && lower.extender.is_none()
        };
        let (upper, lower) =
            upper.halves.iter().cartesian_product(&lower.halves).filter(is_duplex).min_by_key(|it| it.0.len())?;
        forms.extend([upper, lower]);
        slots.extend([2, 1]);
    }
    for (position, piece) in order.iter().enumerate() {
        if let Some(operand) = forms[position].row.new_operand() {
            let feeds = |earlier: &&Piece<'_>| earlier.statements[0].1.feeds(piece.statements[0].1);
            let (field, distance) =
                (forms[position].row.fields[operand], order[..position].iter().rev().position(feeds)? + 1);
            forms[position].bits = forms[position].bits & !field.mask | field.encode(Arg::Imm(distance as i64), false);
        }
    }
    (forms.iter().map(Form::len).sum::<usize>() <= MAX_WORDS && fit_slots(slots)).then_some(forms)
}

fn duplex_class(upper: &Form, lower: &Form) -> Option<usize> {
    DUPLEXES.iter().position(|groups| groups.map(Some) == [upper.row.group, lower.row.group])
}

fn word_count(forms: &[Form]) -> usize {
    forms.iter().map(Form::len).sum::<usize>() - usize::from(forms.iter().any(|form| form.row.group.is_some()))
}

/// The shortest encoding of at least `min_len` bytes.
pub(super) fn encode(packet: &Packet, distances: Distances<'_>, min_len: usize) -> Result<Encoded, String> {
    let too_many = || "the packet does not fit the four slots".to_string();
    if packet.statements.len() > MAX_WORDS + 2 {
        return Err(too_many());
    }
    packet.check()?;
    let for_loops = packet.ends_loops.iter().rposition(|&ends| ends).map_or(1, |last| last + 2);
    let (least, groupings) = (for_loops.max(min_len / 4), groupings(packet, distances)?);
    let nop = Statement { shape: TABLE.shape_of("nop").expect("a row"), operands: Operands::new(), extended: None };
    let padding = Piece::new(vec![(0, &nop)], distances);
    for nops in 0..=least {
        let mut best: Option<Vec<Form>> = None;
        for pieces in groupings.iter().filter(|pieces| pieces.len() + nops <= MAX_WORDS) {
            for order in pieces.iter().chain(std::iter::repeat_n(&padding, nops)).permutations(pieces.len() + nops) {
                let statements: Vec<_> = order.iter().flat_map(|piece| piece.statements.iter().copied()).collect();
                if statements.iter().array_combinations().all(|[&first, &second]| may_precede(packet, first, second)) {
                    let found = [false, true].into_iter().filter_map(|pairs| forms(&order, pairs));
                    best = best
                        .into_iter()
                        .chain(found.filter(|it| word_count(it) >= least))
                        .min_by_key(|it| word_count(it));
                }
            }
        }
        if let Some(forms) = best {
            return Ok(assemble(&forms, packet.ends_loops));
        }
    }
    Err(too_many())
}

fn assemble(forms: &[Form], ends_loops: [bool; 2]) -> Encoded {
    let (mut words, mut encoded, mut last) = (Vec::new(), Encoded::default(), LAST);
    for (position, form) in forms.iter().enumerate() {
        words.extend(form.extender.map(|upper| scatter(upper >> LOW_BITS, EXTENDER_BITS)));
        if let Some((symbol, addend, upper, lower)) = form.symbol {
            for (ty, index) in upper.map(|ty| (ty, words.len() - 1)).into_iter().chain([(lower, words.len())]) {
                // A distance counts from the start of the packet.
                let (offset, addend) = (
                    4 * index as u64,
                    addend.wrapping_add(if relocation::is_relative(ty) { 4 * index as i64 } else { 0 }),
                );
                encoded.relocations.push(Relocation { offset, ty, symbol, addend });
            }
        }
        if let Some(class) = forms.get(position + 1).and_then(|lower| duplex_class(form, lower)) {
            words.push(scatter(class as u32, DUPLEX_CLASS_BITS) | form.bits << 16 | forms[position + 1].bits);
            last = DUPLEX;
            break;
        }
        words.push(form.bits);
    }
    for (index, word) in words.iter().enumerate() {
        let inner = if ends_loops.get(index) == Some(&true) { ENDS_LOOP } else { GOES_ON };
        encoded.bytes.extend((word | if index + 1 == words.len() { last } else { inner }).to_le_bytes());
    }
    encoded
}
