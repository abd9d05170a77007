//! Each row's meaning against QEMU: one program tries them all, and both machines must leave the same memory.

use super::operands::{FULL, instance};
use crate::support::{Bench, assemble, section, word};
use lockstep_codegen::{Arg, Inst, Isa, Stop, assembly::Unit};
use lockstep_targets::{
    Emulator,
    riscv::{Extensions, Op, RiscV, Row},
};
use object::{Object, ObjectSegment};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

const CASES_PER_ROW: usize = 150;
/// The bytes that a case writes: its first operand, and the memory that it may access.
const RECORD: usize = 24;
/// Points to the case's record, and is no operand.
const CURSOR: Arg = Arg::Reg(31);

fn case(target: RiscV, inst: &Inst, random: &mut SmallRng) -> String {
    let show = |inst: &Inst| target.print(inst, &Unit::default()) + "\n";
    let (store, full) = (if target.xlen == 64 { "sd" } else { "sw" }, RiscV::expand(inst));
    let name = |arg: Arg| if let Arg::Reg(number) = arg { format!("x{number}") } else { "x0".into() };
    let mut number = || word(random) << (64 - target.xlen) >> (64 - target.xlen);
    let mut text = format!("li t0, {}\n{store} t0, 8(t6)\n", number());
    text.extend(full.args.iter().map(|&arg| format!("li {}, {}\n", name(arg), number())));
    let (op, format) = (Op::at(full.row).unwrap(), Row::at(full.row).format);
    let marker = "sb t6, 16(t6)\n1:\n";
    match full.args[..] {
        [_, base, Arg::Imm(offset)] if op == Op::Jalr => {
            text += &format!("la {}, 1f{:+}\n{}{marker}", name(base), random.random_range(0..2) - offset, show(inst));
        }
        _ if op == Op::Jal || op.opposite().is_some() => {
            text += &format!("{} 1f\n{marker}", show(inst).rsplit_once(' ').unwrap().0);
        }
        [_, base, Arg::Imm(offset)] if format.has_address => {
            text += &format!(
                "li {0}, {1}\nadd {0}, {0}, t6\n{2}",
                name(base),
                random.random_range(8..12) - offset,
                show(inst)
            );
        }
        // QEMU 7 counts on into the upper half if the lower is zero. The manual gives 32.
        [_, from] if op == Op::Ctzw => text += &format!("zext.w {0}, {0}\n{1}", name(from), show(inst)),
        _ => text += &show(inst),
    }
    text + &format!("{store} {}, 0(t6)\naddi t6, t6, {RECORD}\n", name(full.args.first().copied().unwrap_or(CURSOR)))
}

/// QEMU 7 has no Zicond, but on RV64 it has Ventana's `vt.maskc` and `vt.maskcn`, which Zicond took over.
fn without_zicond(target: RiscV, line: &str) -> String {
    if !line.starts_with("czero") {
        return format!("{line}\n");
    }
    let bytes = section(&assemble(target, line).unwrap(), ".text");
    let registers = u32::from_le_bytes(bytes.try_into().unwrap()) & !Row::at(Op::CzeroEqz.into()).mask;
    format!(".word {}\n", registers | if line.starts_with("czero.eqz") { 0x607b } else { 0x707b })
}

#[test]
fn each_row_behaves_as_in_qemu() {
    for target in FULL {
        let (bench, random, mut cases) = (Bench::new(), &mut SmallRng::seed_from_u64(4), Vec::new());
        for (number, row) in Row::all().filter(|(_, row)| row.is_in(target)) {
            let stops = ["ecall", "ebreak", "unimp"].iter().any(|name| row.name.contains(name));
            if stops || (row.extensions == Extensions::ZICOND && target.xlen == 32) {
                continue;
            }
            let usable =
                |inst: &Inst| !inst.args.contains(&CURSOR) && (!row.format.has_address || inst.args[1] != Arg::Reg(0));
            let insts: Vec<_> = std::iter::repeat_with(|| instance(target, number, random))
                .filter(usable)
                .take(CASES_PER_ROW)
                .collect();
            cases.extend(insts.iter().map(|inst| case(target, inst, random)));
        }
        let len = cases.len() * RECORD;
        let finish = format!("li a0, 1\nla a1, records\nli a2, {len}\nli a7, 64\necall\nli a0, 0\nli a7, 93\necall\n");
        // Instructions of full size stay so. Those that are written as compressed are compressed.
        let body: String = cases
            .concat()
            .lines()
            .map(|line| match line.starts_with("c.") {
                true => format!(".option rvc\n{line}\n.option norvc\n"),
                false => format!("{line}\n"),
            })
            .collect();
        let text =
            format!(".option norvc\n.globl _start\n_start: la t6, records\n{body}{finish}.bss\nrecords: .zero {len}\n");
        bench.write("rows.o", assemble(target, &text).unwrap());
        bench.run("ld.lld-22 rows.o -o rows");
        bench.write(
            "twins.o",
            assemble(target, &text.lines().map(|line| without_zicond(target, line)).collect::<String>()).unwrap(),
        );
        bench.run("ld.lld-22 twins.o -o twins");
        let twins = if target.xlen == 64 { ",xventanacondops=true" } else { "" };
        let theirs = bench.run(&format!("{}{twins} twins", crate::support::qemu(target)));

        let (program, mut emulator) = (bench.read("rows"), Emulator::new(target));
        let program = object::File::parse(&program[..]).unwrap();
        program.segments().for_each(|segment| emulator.write(segment.address(), segment.data().unwrap()));
        emulator.pc = program.entry();
        assert_eq!(std::iter::repeat_with(|| emulator.step()).find_map(Result::err), Some(Stop::SystemCall));
        let ours = emulator.read(emulator.registers[11], len);
        assert_eq!(theirs.len(), len);
        for (case, (ours, theirs)) in cases.iter().zip(ours.chunks(RECORD).zip(theirs.chunks(RECORD))) {
            assert_eq!(ours, theirs, "RV{}:\n{case}", target.xlen);
        }
    }
}
