//! Each row's encoding and syntax against `llvm-mc`, and each relocation against `ld.lld`.

use super::operands::{HEXAGON, decode, instance};
use crate::support::{Bench, assemble, section};
use lockstep_codegen::{
    Arg, Isa,
    assembly::{self, Item, Unit},
    relocatable::Object,
};
use lockstep_targets::hexagon::{Hexagon, Packet, TABLE, register::Class};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

fn packets(mut bytes: &[u8]) -> Vec<(&[u8], Option<Packet>)> {
    std::iter::from_fn(|| bytes.split_off(..HEXAGON.decode(bytes).1)).map(|bytes| (bytes, decode(bytes))).collect()
}

/// Its statements in an order of their own. `origin` is what its labels count from.
fn essence(packet: &Packet, origin: i64) -> (Vec<String>, [bool; 2]) {
    let mut packet = packet.clone();
    for statement in &mut packet.statements {
        statement.extended = None;
        for (class, operand) in statement.shape().classes.iter().zip(&mut statement.operands) {
            if let (Class::Label, Arg::Imm(target)) = (class, operand) {
                *target = ((*target - origin) as i32).into();
            }
        }
    }
    let mut texts: Vec<_> = packet.statements.iter().map(|it| it.print(&Unit::default())).collect();
    texts.sort();
    (texts, packet.ends_loops)
}

fn assert_llvm_reads_alike(all: &[(Vec<u8>, Packet)]) {
    let bench = Bench::new();
    bench.write("words", all.iter().flat_map(|it| &it.0).map(|byte| format!("{byte:#x}\n")).collect::<String>());
    let text = String::from_utf8(bench.run("llvm-mc-22 -triple=hexagon --disassemble words")).unwrap();
    let (mut theirs, mut address, mut wrong) = (text.split_inclusive('{').skip(1), 0, Vec::new());
    for (bytes, ours) in all {
        let text = format!("{{{}", theirs.next().unwrap_or_default().trim_end_matches('{'));
        let items = assembly::read(&text, &HEXAGON).map_or(Vec::new(), |unit| unit.sections[0].items.clone());
        if !matches!(&items[..], [(Item::Inst(inst), _)] if essence(&Hexagon::packet(inst).unwrap(), address) == essence(ours, 0))
        {
            wrong.push(format!("{bytes:02x?} is {} to us, and {text} to LLVM", ours.print(&Unit::default())));
        }
        address += bytes.len() as i64;
    }
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong[..wrong.len().min(20)].join("\n"));
}

fn instances(count: usize, seed: u64) -> Vec<(Vec<u8>, Packet)> {
    let random = &mut SmallRng::seed_from_u64(seed);
    TABLE.rows.iter().flat_map(|row| vec![row; count]).map(|row| instance(row, random)).collect()
}

#[test]
fn each_row_is_decoded_as_llvm_does() {
    assert_llvm_reads_alike(&instances(6, 1));
}

/// One bit away from a row, so that a field that is too wide, or a packet that is not allowed, shows.
#[test]
fn nothing_is_decoded_that_llvm_reads_otherwise() {
    let random = &mut SmallRng::seed_from_u64(2);
    let damage = |(mut bytes, _): (Vec<u8>, _)| {
        let bit = random.random_range(0..8 * bytes.len());
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes.truncate(HEXAGON.decode(&bytes).1);
        decode(&bytes).map(|packet| (bytes, packet))
    };
    let damaged: Vec<_> = instances(6, 3).into_iter().filter_map(damage).collect();
    assert!(damaged.len() > 2000);
    assert_llvm_reads_alike(&damaged);
}

/// The fuzz target `decode` seldom draws a packet of several words.
#[test]
fn the_text_of_any_packet_assembles_to_the_same_statements() {
    let (random, rows) = (&mut SmallRng::seed_from_u64(8), instances(1, 9));
    let mut count = 0;
    while count < 1000 {
        let mut bytes = Vec::new();
        for _ in 0..random.random_range(2..4) {
            if let Some(parse_bits) = bytes.iter_mut().nth_back(2) {
                *parse_bits = *parse_bits & 0x3f | if random.random_ratio(1, 8) { 0x80 } else { 0x40 };
            }
            bytes.extend(&rows[random.random_range(0..rows.len())].0);
        }
        let Some(packet) = decode(&bytes) else { continue };
        let text = packet.print(&Unit::default());
        let again = assemble(HEXAGON, &text).ok().and_then(|object| decode(&section(&object, ".text")));
        let without_padding = |packet: Packet| {
            let (mut texts, ends) = essence(&packet, 0);
            texts.retain(|text| text != "nop");
            (texts, ends)
        };
        assert_eq!(again.map(without_padding), Some(without_padding(packet)), "{text}");
        count += 1;
    }
}

#[test]
fn each_row_is_assembled_as_llvm_does() {
    let all = instances(3, 4);
    let mut text = String::new();
    for ((_, packet), number) in all.iter().zip(0..) {
        let (mut packet, mut unit) = (packet.clone(), Unit::default());
        for statement in &mut packet.statements {
            for (class, operand) in statement.shape().classes.iter().zip(&mut statement.operands) {
                if let (Class::Label, Arg::Imm(addend)) = (class, *operand) {
                    *operand = Arg::Symbol { symbol: unit.symbol(&format!(".L{number}")), addend, operator: 0 };
                }
            }
        }
        text += &format!(".L{number}: {}\n", packet.print(&unit));
    }
    let [ours, theirs] =
        [assemble(HEXAGON, &text).unwrap(), Bench::new().llvm_mc(HEXAGON, &text)].map(|it| section(&it, ".text"));
    let (ours, theirs, mut wrong) = (packets(&ours), packets(&theirs), Vec::new());
    assert_eq!([ours.len(), theirs.len()], [all.len(); 2]);
    for ((bytes, packet), (ours, theirs)) in all.iter().zip(ours.iter().zip(&theirs)) {
        let is_right =
            |(_, found): &(_, Option<Packet>)| found.as_ref().map(|it| essence(it, 0)) == Some(essence(packet, 0));
        // Where there are several statements, there may be several orders.
        if !(is_right(ours)
            && is_right(theirs)
            && ours.0.len() <= bytes.len()
            && (packet.statements.len() > 1 || ours.0 == theirs.0))
        {
            wrong.push(format!(
                "{}: {:02x?} by us, and {:02x?} by LLVM",
                packet.print(&Unit::default()),
                ours.0,
                theirs.0
            ));
        }
    }
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong[..wrong.len().min(20)].join("\n"));
}

/// The validator takes the linker to put a symbol's address in the operand that its relocations are for.
#[test]
fn each_extended_symbol_has_llvms_relocations_and_is_linked_into_its_operand() {
    const ADDRESS: i64 = 0x1234_567f;
    let (random, bench, mut unit) = (&mut SmallRng::seed_from_u64(5), Bench::new(), Unit::default());
    let (mut text, mut expected) = (String::from(".globl _start\n_start:\n"), Vec::new());
    for row in TABLE
        .rows
        .iter()
        .filter(|row| row.group.is_none() && !TABLE.shapes[usize::from(row.shapes[0])].text.contains("pc"))
    {
        let Some(position) = row.extendable().filter(|&at| !row.fields[at].is_label()) else { continue };
        let mut packet = instance(row, random).1;
        let mut set = |operand| {
            let statement = packet.statements.last_mut().unwrap();
            (statement.operands[position], statement.extended) = (operand, Some(position));
            packet.clone()
        };
        expected.push(essence(&set(Arg::Imm(ADDRESS)), 0));
        text += &(set(Arg::label(unit.symbol("far"))).print(&unit) + "\n");
    }
    let objects = [assemble(HEXAGON, &text).unwrap(), bench.llvm_mc(HEXAGON, &text)];
    let types = objects.each_ref().map(|object| {
        let sections = Object::read(object).unwrap().sections;
        Vec::from_iter(sections.iter().flat_map(|it| it.relocations.values().flatten()).map(|it| it.ty))
    });
    let lines = text.lines().skip(2).zip(types[0].chunks(2).zip(types[1].chunks(2)));
    let wrong: Vec<_> = lines.filter(|(_, (ours, theirs))| ours != theirs).collect();
    assert!(wrong.is_empty() && types[0].len() == 2 * expected.len(), "{wrong:?}");
    bench.write("far.o", &objects[0]);
    bench.run(&format!("ld.lld-22 far.o --defsym=far={ADDRESS} -o far"));
    let linked = section(&bench.read("far"), ".text");
    let linked = packets(&linked).into_iter().map(|(_, packet)| packet.map(|it| essence(&it, 0)));
    let wrong: Vec<_> = linked.zip(&expected).filter(|(found, expected)| found.as_ref() != Some(expected)).collect();
    assert!(wrong.is_empty(), "{:?}", Vec::from_iter(wrong.iter().map(|(_, expected)| &expected.0[0])));
}
