//! The instructions: the base integer set, and what compilers use of the vector registers to copy, fill and count.

use super::{
    field::{Field, Kind, Range},
    register::{Bank, FLAGS, THREAD, W, X},
    row::{
        Access, Amount, Change,
        Compute::{self, *},
        Meaning, Mode, Rest, Row, Test,
    },
};
use lockstep_bits::Op;

const X_OR_SP: Bank = Bank::General { bits: 64, has_sp: true };
const COPY: Compute = Move { inverts: false };

const fn reg(at: u32, bank: Bank) -> Field {
    Field::Reg { at, bank }
}

fn compute(name: &'static str, bits: u32, fields: &[Field], what: Compute) -> Row {
    Row::new(name, bits, fields, Meaning::Compute(what))
}

pub(super) fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for bits in [64, 32] {
        let (start, size) = (rows.len(), Size::new(bits));
        size.sums(&mut rows);
        size.logic(&mut rows);
        size.others(&mut rows);
        size.tests(&mut rows);
        rows[start..].iter_mut().for_each(|row| row.bits |= (bits / 64) << 31);
    }
    long_products(&mut rows);
    accesses(&mut rows);
    pairs_and_literals(&mut rows);
    control(&mut rows);
    vector_moves(&mut rows);
    [64, 128].into_iter().for_each(|bits| vectors(bits, &mut rows));
    rows
}

/// The rows that exist for both sizes of register, without the bit that tells those apart.
struct Size {
    bits: u32,
    plain: Bank,
    with_sp: Bank,
    /// The result and three sources.
    registers: [Field; 4],
}

impl Size {
    fn new(bits: u32) -> Self {
        let [plain, with_sp] = [false, true].map(|has_sp| Bank::General { bits, has_sp });
        Self { bits, plain, with_sp, registers: [0, 5, 16, 10].map(|at| reg(at, plain)) }
    }

    /// The number of a bit.
    fn position(&self, at: u32) -> Field {
        Field::unsigned(at, self.bits.ilog2(), 1)
    }

    /// The stack pointer can be a result where the flags are not.
    fn result(&self, sets_flags: bool) -> Field {
        reg(0, if sets_flags { self.plain } else { self.with_sp })
    }

    fn sums(&self, rows: &mut Vec<Row>) {
        let [d, n, m, _] = self.registers;
        for (op, (name, carrying)) in (0..).zip([("add", "adc"), ("adds", "adcs"), ("sub", "sbc"), ("subs", "sbcs")]) {
            let (subtracts, sets_flags, op) = (op >= 2, op & 1 == 1, op << 29);
            let row =
                |bits, fields: &[_]| compute(name, bits | op, fields, Sum { subtracts, carries: false, sets_flags });
            let (result, first) = (self.result(sets_flags), reg(5, self.with_sp));
            for (bits, amount) in [(0x1100_0000, Amount::Zero), (0x1140_0000, Amount::Exactly(12))] {
                rows.push(row(bits, &[result, first, Field::unsigned(10, 12, 1)]).with(Change::Lsl, amount));
            }
            for (kind, &shift) in (0..3).zip(&Change::SHIFTS) {
                rows.push(row(0x0b00_0000 | kind << 22, &[d, n, m, self.position(10)]).with(shift, Amount::Field));
            }
            for option in 0..8 {
                let second = reg(16, if option & 3 == 3 { self.plain } else { W });
                let fields =
                    [result, first, second, Field::imm(10, 3, Kind::Number(Range { least: 0, greatest: 4, step: 1 }))];
                rows.push(row(0x0b20_0000 | option << 13, &fields).with(Change::extension(option), Amount::Field));
            }
            rows.push(compute(carrying, 0x1a00_0000 | op, &[d, n, m], Sum { subtracts, carries: true, sets_flags }));
        }
        for (name, bits, subtracts) in [("ccmn", 0x3a40_0000, false), ("ccmp", 0x7a40_0000, true)] {
            for (form, second) in [(0, m), (0x800, Field::unsigned(16, 5, 1))] {
                let fields = [n, second, Field::unsigned(0, 4, 1), Field::imm(12, 4, Kind::Condition)];
                rows.push(compute(name, bits | form, &fields, Compare { subtracts }));
            }
        }
    }

    fn logic(&self, rows: &mut Vec<Row>) {
        let [d, n, m, _] = self.registers;
        let names = [["and", "bic"], ["orr", "orn"], ["eor", "eon"], ["ands", "bics"]];
        for ((code, names), op) in (0..).zip(names).zip([Op::And, Op::Or, Op::Xor, Op::And]) {
            let logic = |inverts| Logic { op, inverts, sets_flags: code == 3 };
            let fields = [self.result(code == 3), n, Field::imm(10, 12 + self.bits / 64, Kind::Bitmask(self.bits))];
            rows.push(compute(names[0], 0x1200_0000 | code << 29, &fields, logic(false)));
            for (inverts, name) in (0..).zip(names) {
                for (kind, shift) in (0..).zip(Change::SHIFTS) {
                    let bits = 0x0a00_0000 | code << 29 | kind << 22 | inverts << 21;
                    rows.push(
                        compute(name, bits, &[d, n, m, self.position(10)], logic(inverts == 1))
                            .with(shift, Amount::Field),
                    );
                }
            }
        }
    }

    fn others(&self, rows: &mut Vec<Row>) {
        let ([d, n, m, a], wide) = (self.registers, self.bits / 64);
        for (name, code, what) in [("movz", 2, COPY), ("movn", 0, Move { inverts: true }), ("movk", 3, Keep)] {
            let fields = [d, Field::unsigned(5, 16, 1), Field::unsigned(21, 1 + wide, 16)];
            rows.push(compute(name, 0x1280_0000 | code << 29, &fields, what).with(Change::Lsl, Amount::Field));
        }
        for (code, (name, rest)) in (0..).zip([("sbfm", Rest::Sign), ("bfm", Rest::Old), ("ubfm", Rest::Zeros)]) {
            let fields = [d, n, self.position(16), self.position(10)];
            rows.push(compute(name, 0x1300_0000 | code << 29 | wide << 22, &fields, Bitfield(rest)));
        }
        rows.push(compute("extr", 0x1380_0000 | wide << 22, &[d, n, m, self.position(10)], Extract));
        for (code, name) in (0..).zip(["csel", "csinc", "csinv", "csneg"]) {
            let (bits, what) = (
                0x1a80_0000 | (code >> 1) << 30 | (code & 1) << 10,
                Select { inverts: code >= 2, increments: code & 1 == 1 },
            );
            rows.push(compute(name, bits, &[d, n, m, Field::imm(12, 4, Kind::Condition)], what));
        }
        let shifts = (8..).zip(Change::SHIFTS).map(|(code, shift)| (shift.name(), code, Shift(shift)));
        for (name, code, what) in shifts.chain([("udiv", 2, Divide(Op::UDiv)), ("sdiv", 3, Divide(Op::SDiv))]) {
            rows.push(compute(name, 0x1ac0_0000 | code << 10, &[d, n, m], what));
        }
        let unary = [
            ("rbit", 0, Reverse { unit: 1, group: self.bits }),
            ("rev16", 1, Reverse { unit: 8, group: 16 }),
            ("rev", 2 + wide, Reverse { unit: 8, group: self.bits }),
            ("clz", 4, LeadingZeros),
            ("cls", 5, LeadingSigns),
        ];
        for (name, code, what) in
            unary.into_iter().chain((wide == 1).then_some(("rev32", 2, Reverse { unit: 8, group: 32 })))
        {
            rows.push(compute(name, 0x5ac0_0000 | code << 10, &[d, n], what));
        }
        for (name, bits, subtracts) in [("madd", 0x1b00_0000, false), ("msub", 0x1b00_8000, true)] {
            rows.push(compute(name, bits, &[d, n, m, a], MultiplyAdd { subtracts, signed: false }));
        }
    }

    fn tests(&self, rows: &mut Vec<Row>) {
        let (tested, least) = (self.registers[0], i64::from(self.bits) - 32);
        let bit = Field::imm(19, 5, Kind::Number(Range { least, greatest: least + 31, step: 1 }));
        for (code, (whole, single)) in (0..).zip([("cbz", "tbz"), ("cbnz", "tbnz")]) {
            let meaning = Meaning::Branch(Test::Register { is_set: code == 1 });
            rows.push(Row::new(whole, 0x3400_0000 | code << 24, &[tested, Field::label(5, 19)], meaning));
            rows.push(Row::new(single, 0x3600_0000 | code << 24, &[tested, bit, Field::label(5, 14)], meaning));
        }
    }
}

fn long_products(rows: &mut Vec<Row>) {
    for (signed, [add, subtract, high]) in
        [(true, ["smaddl", "smsubl", "smulh"]), (false, ["umaddl", "umsubl", "umulh"])]
    {
        let (bits, fields) = (u32::from(!signed) << 23, [reg(0, X), reg(5, W), reg(16, W), reg(10, X)]);
        rows.push(compute(add, 0x9b20_0000 | bits, &fields, MultiplyAdd { subtracts: false, signed }));
        rows.push(compute(subtract, 0x9b20_8000 | bits, &fields, MultiplyAdd { subtracts: true, signed }));
        rows.push(compute(high, 0x9b40_7c00 | bits, &[0, 5, 16].map(|at| reg(at, X)), MultiplyHigh { signed }));
    }
}

fn accesses(rows: &mut Vec<Row>) {
    const VECTOR: u32 = 1 << 26;
    let (stores, loads) = (["str", "stur"], ["ldr", "ldur"]);
    // The names with a scaled and an unscaled offset, the register, the logarithm of the length, and `opc`.
    let integers = [
        (["strb", "sturb"], W, 0, 0),
        (["ldrb", "ldurb"], W, 0, 1),
        (["ldrsb", "ldursb"], X, 0, 2),
        (["ldrsb", "ldursb"], W, 0, 3),
        (["strh", "sturh"], W, 1, 0),
        (["ldrh", "ldurh"], W, 1, 1),
        (["ldrsh", "ldursh"], X, 1, 2),
        (["ldrsh", "ldursh"], W, 1, 3),
        (stores, W, 2, 0),
        (loads, W, 2, 1),
        (["ldrsw", "ldursw"], X, 2, 2),
        (stores, X, 3, 0),
        (loads, X, 3, 1),
    ];
    let vectors = (0..5).flat_map(|size| {
        [(stores, 0), (loads, 1)].map(|(names, op)| (names, Bank::Scalar(8 << size), size, op + size / 4 * 2))
    });
    for ([name, unscaled], bank, size, op) in integers.into_iter().chain(vectors) {
        let is_vector = matches!(bank, Bank::Scalar(_));
        let (loads, signed) = if is_vector { (op & 1 == 1, false) } else { (op > 0, op > 1) };
        let bits = 0x3800_0000 | (size & 3) << 30 | if is_vector { VECTOR } else { 0 } | op << 22;
        let row = |name, form, offset, mode| {
            let access = Access { loads, len: 1 << size, signed, count: 1, mode };
            Row::new(name, bits | form, &[reg(0, bank), reg(5, X_OR_SP), offset], Meaning::Access(access))
        };
        rows.push(row(name, 1 << 24, Field::unsigned(10, 12, 1 << size), Mode::Offset));
        for (name, form, mode) in [(unscaled, 0, Mode::Offset), (name, 0x400, Mode::After), (name, 0xc00, Mode::Before)]
        {
            rows.push(row(name, form, Field::signed(12, 9, 1), mode));
        }
        for (option, index) in [(3, X), (2, W), (6, W), (7, X)] {
            let change = if option == 3 { Change::Lsl } else { Change::extension(option) };
            for (scaled, amount) in [(0x1000, Amount::Exactly(size as u8)), (0, Amount::Zero)] {
                rows.push(
                    row(name, 0x20_0800 | option << 13 | scaled, reg(16, index), Mode::Offset).with(change, amount),
                );
            }
        }
    }
}

fn pairs_and_literals(rows: &mut Vec<Row>) {
    // The register, the length, and the high bits of a pair and of a literal.
    let kinds = [
        (W, 4, 0x2800_0000, 0x1800_0000),
        (X, 8, 0xa800_0000, 0x5800_0000),
        (X, 4, 0x6800_0000, 0x9800_0000),
        (Bank::Scalar(32), 4, 0x2c00_0000, 0x1c00_0000),
        (Bank::Scalar(64), 8, 0x6c00_0000, 0x5c00_0000),
        (Bank::Scalar(128), 16, 0xac00_0000, 0x9c00_0000),
    ];
    for (bank, len, pair, literal) in kinds {
        let signed = bank.bits() > 8 * u32::from(len);
        let access = |loads, count, mode| Meaning::Access(Access { loads, len, signed, count, mode });
        let fields = [reg(0, bank), reg(10, bank), reg(5, X_OR_SP), Field::signed(15, 7, len.into())];
        for (form, mode) in (1..).zip([Mode::After, Mode::Offset, Mode::Before]) {
            let (bits, load) = (pair | form << 23, if signed { "ldpsw" } else { "ldp" });
            rows.push(Row::new(load, bits | 1 << 22, &fields, access(true, 2, mode)));
            rows.extend((!signed).then(|| Row::new("stp", bits, &fields, access(false, 2, mode))));
        }
        let (name, fields) = (if signed { "ldrsw" } else { "ldr" }, [reg(0, bank), Field::label(5, 19)]);
        rows.push(Row::new(name, literal, &fields, access(true, 1, Mode::Label)));
    }
}

fn control(rows: &mut Vec<Row>) {
    let (label, register, code) = ([Field::label(0, 26)], [reg(5, X)], [Field::unsigned(5, 16, 1)]);
    let conditional = [Field::imm(0, 4, Kind::Condition), Field::label(5, 19)];
    let landing_pads = [Field::imm(6, 2, Kind::Number(Range { least: 32, greatest: 38, step: 2 }))];
    rows.extend([
        Row::new("b", 0x1400_0000, &label, Meaning::Jump),
        Row::new("bl", 0x9400_0000, &label, Meaning::Call),
        Row::new("b.", 0x5400_0000, &conditional, Meaning::Branch(Test::Condition)),
        Row::new("br", 0xd61f_0000, &register, Meaning::Jump),
        Row::new("blr", 0xd63f_0000, &register, Meaning::Call),
        Row::new("ret", 0xd65f_0000, &register, Meaning::Return),
        Row::new("nop", 0xd503_201f, &[], Meaning::Nothing),
        Row::new("hint", 0xd503_241f, &landing_pads, Meaning::Nothing),
        Row::new("svc", 0xd400_0001, &code, Meaning::SystemCall),
        Row::new("brk", 0xd420_0000, &code, Meaning::Trap),
        Row::new("udf", 0, &[Field::unsigned(0, 16, 1)], Meaning::Trap),
    ]);
    for (name, bits, align) in [("adr", 0x1000_0000, 1), ("adrp", 0x9000_0000, 4096)] {
        let distance = Field::Imm { pieces: [(29, 2), (5, 19)], kind: Kind::Relative(Range::signed(21, align)) };
        rows.push(compute(name, bits, &[reg(0, X), distance], Address { align }));
    }
    for (number, bits) in [(THREAD, 0xd51b_d040), (FLAGS, 0xd51b_4200)] {
        let [general, system] = [reg(0, X), reg(0, Bank::System(number))];
        rows.extend([
            compute("msr", bits, &[system, general], COPY),
            compute("mrs", bits | 1 << 21, &[general, system], COPY),
        ]);
    }
}

fn vector_moves(rows: &mut Vec<Row>) {
    let copy = |name, bits, to, from| compute(name, bits, &[reg(0, to), reg(5, from)], COPY);
    let [single, double, upper] = [Bank::Scalar(32), Bank::Scalar(64), Bank::Lane { bits: 64, index: 1 }];
    for (bits, general, vector) in [(0x1e26_0000, W, single), (0x9e66_0000, X, double), (0x9eae_0000, X, upper)] {
        rows.extend([copy("fmov", bits, general, vector), copy("fmov", bits | 1 << 16, vector, general)]);
    }
    rows.extend([copy("fmov", 0x1e20_4000, single, single), copy("fmov", 0x1e60_4000, double, double)]);
    for size in 0..4 {
        let (bits, general) = (8 << size, if size == 3 { X } else { W });
        for index in 0..128 / bits {
            let (lane, place) = (Bank::Lane { bits, index }, (2 * index + 1) << (16 + size));
            rows.push(copy("ins", 0x4e00_1c00 | place, lane, general));
            rows.push(copy("umov", 0x0e00_3c00 | (bits / 64) << 30 | place, general, lane));
        }
    }
}

/// On the low `bits` of vector registers.
fn vectors(bits: u32, rows: &mut Vec<Row>) {
    let (vector, start) = (|at, lane| reg(at, Bank::Vector { lane, bits }), rows.len());
    let [d, n, m] = [0, 5, 16].map(|at| vector(at, 8));
    let byte = |kind| Field::Imm { pieces: [(5, 5), (16, 3)], kind };
    let (number, doubles) =
        (byte(Kind::Number(Range::unsigned(8, 1))), if bits == 64 { reg(0, Bank::Scalar(64)) } else { vector(0, 64) });
    rows.extend([
        compute("orr", 0x0ea0_1c00, &[d, n, m], Logic { op: Op::Or, inverts: false, sets_flags: false }),
        compute("cnt", 0x0e20_5800, &[d, n], CountInBytes),
        compute("addv", 0x0e31_b800, &[reg(0, Bank::Scalar(8)), n], SumOfBytes),
        compute("uaddlv", 0x2e30_3800, &[reg(0, Bank::Scalar(16)), n], SumOfBytes),
        compute("movi", 0x0f00_e400, &[d, number], COPY),
        compute("movi", 0x2f00_e400, &[doubles, byte(Kind::Bytes)], COPY),
    ]);
    for (name, form, inverts) in [("movi", 0x0f00_0400, false), ("mvni", 0x2f00_0400, true)] {
        for (lane, mode) in [(16, 0x8000), (32, 0)] {
            let fields = [vector(0, lane), number, Field::unsigned(13, lane / 16, 8)];
            rows.push(compute(name, form | mode, &fields, Move { inverts }).with(Change::Lsl, Amount::Field));
        }
    }
    for lane in [8, 16, 32, 64].into_iter().filter(|&lane| lane < bits) {
        let fields = [vector(0, lane), reg(5, if lane == 64 { X } else { W })];
        rows.push(compute("dup", 0x0e00_0c00 | (lane / 8) << 16, &fields, COPY));
    }
    rows[start..].iter_mut().for_each(|row| row.bits |= (bits / 128) << 30);
}
