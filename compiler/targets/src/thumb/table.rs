//! The integer instructions of ARMv7-M, a row for each encoding. Of the rows that fit some bits or some text, the first
//! counts.
//!
//! In a template a register is `r0` to `r12` or `lr`, as far as its bits reach. With `+` it may also be `sp`, and with
//! `*` also `pc`.

use super::{
    field::Kind::{self, *},
    meaning::{
        Alu::{self, *},
        CONDITIONS,
        Op::{self, *},
        Shift,
    },
    row::{
        Flags::{self, *},
        Row,
    },
};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// The bits of an instruction's `row` that are its number in the table.
pub(super) const NUMBER_MASK: u16 = 0x3ff;

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let mut table = Builder(Vec::new());
    table.short_arithmetic();
    table.short_accesses();
    table.long_arithmetic();
    table.bits_and_products();
    table.long_accesses();
    table.control();
    table.0
});

static BY_NAME: LazyLock<FxHashMap<&str, Vec<u16>>> = LazyLock::new(|| {
    let mut numbers = FxHashMap::<_, Vec<_>>::default();
    Row::all().for_each(|(number, row)| numbers.entry(&*row.name).or_default().push(number));
    numbers
});

impl Row {
    pub fn at(number: u16) -> &'static Self {
        &ROWS[usize::from(number & NUMBER_MASK)]
    }

    pub fn all() -> impl Iterator<Item = (u16, &'static Self)> {
        (0..).zip(ROWS.iter())
    }

    pub(super) fn branch_name(condition: u8) -> &'static str {
        Self::named(&format!("b{}", CONDITIONS[usize::from(condition)])).next().map_or("b", |(_, row)| &row.name)
    }

    pub fn named(name: &str) -> impl Iterator<Item = (u16, &'static Self)> + use<> {
        BY_NAME.get(name).into_iter().flatten().map(|&number| (number, Self::at(number)))
    }
}

const PLAIN: Kind = Scaled(1);
const WORD: Op = Load { len: 4, signed: false };
/// In the order of the short forms with an index. Each has the bits that tell its long forms apart.
const ACCESSES: [(&str, Op, [&str; 2]); 8] = [
    ("str", Store { len: 4 }, ["0", "100"]),
    ("strh", Store { len: 2 }, ["0", "010"]),
    ("strb", Store { len: 1 }, ["0", "000"]),
    ("ldrsb", Load { len: 1, signed: true }, ["1", "001"]),
    ("ldr", WORD, ["0", "101"]),
    ("ldrh", Load { len: 2, signed: false }, ["0", "011"]),
    ("ldrb", Load { len: 1, signed: false }, ["0", "001"]),
    ("ldrsh", Load { len: 2, signed: true }, ["1", "011"]),
];
/// With the bits of the short form and of the long.
const EXTENSIONS: [(&str, Op, &str, &str); 4] = [
    ("sxth", Extend { width: 16, signed: true }, "00", "000"),
    ("sxtb", Extend { width: 8, signed: true }, "01", "100"),
    ("uxth", Extend { width: 16, signed: false }, "10", "001"),
    ("uxtb", Extend { width: 8, signed: false }, "11", "101"),
];
const REVERSALS: [(&str, Op, &str); 3] =
    [("rev", ReverseBytes, "00"), ("rev16", ReverseHalves, "01"), ("revsh", ReverseSigned, "11")];
/// With the name of the comparison that is the same without a result.
const OPERATIONS: [(&str, Alu, &str, Option<&str>); 10] = [
    ("and", And, "0000", Some("tst")),
    ("bic", Bic, "0001", None),
    ("orr", Orr, "0010", None),
    ("orn", Orn, "0011", None),
    ("eor", Eor, "0100", Some("teq")),
    ("add", Add, "1000", Some("cmn")),
    ("adc", Adc, "1010", None),
    ("sbc", Sbc, "1011", None),
    ("sub", Sub, "1101", Some("cmp")),
    ("rsb", Rsb, "1110", None),
];
/// With the bits of its type, and the amounts that it takes.
const SHIFTS: [(Shift, &str, Kind); 4] = [
    (Shift::Lsl, "00", Positive(1)),
    (Shift::Lsr, "01", Amount),
    (Shift::Asr, "10", Amount),
    (Shift::Ror, "11", Positive(1)),
];
const SUFFIXES: [(Flags, char); 2] = [(Kept, '0'), (Set, '1')];

struct Builder(Vec<Row>);

impl Builder {
    fn row(&mut self, name: &str, op: Op, flags: Flags, template: &str, pattern: &str, kind: Kind) {
        self.0.push(Row::new(name, op, flags, template, pattern, kind));
    }

    /// One that keeps the flags.
    fn quiet(&mut self, name: &str, op: Op, template: &str, pattern: &str, kind: Kind) {
        self.row(name, op, Kept, template, pattern, kind);
    }

    fn short_arithmetic(&mut self) {
        for (shift, bits, kind) in &SHIFTS[..3] {
            self.row(shift.name(), Data(Mov), OutsideBlock, "D, M, #I", &format!("000{bits} iiiii mmm ddd"), *kind);
        }
        for (name, op, flags, template, pattern) in [
            ("mov", Data(Mov), Set, "D, M", "00000 00000 mmm ddd"),
            ("add", Data(Add), OutsideBlock, "D, N, M", "0001100 mmm nnn ddd"),
            ("sub", Data(Sub), OutsideBlock, "D, N, M", "0001101 mmm nnn ddd"),
            ("add", Data(Add), OutsideBlock, "D, N, #I", "0001110 iii nnn ddd"),
            ("sub", Data(Sub), OutsideBlock, "D, N, #I", "0001111 iii nnn ddd"),
            ("mov", Data(Mov), OutsideBlock, "D, #I", "00100 ddd iiiiiiii"),
            ("cmp", Data(Sub), Implied, "N, #I", "00101 nnn iiiiiiii"),
            ("add", Data(Add), OutsideBlock, "D, #I", "00110 ddd iiiiiiii"),
            ("sub", Data(Sub), OutsideBlock, "D, #I", "00111 ddd iiiiiiii"),
            ("and", Data(And), OutsideBlock, "D, M", "010000 0000 mmm ddd"),
            ("eor", Data(Eor), OutsideBlock, "D, M", "010000 0001 mmm ddd"),
            ("lsl", ShiftBy, OutsideBlock, "D, M", "010000 0010 mmm ddd"),
            ("lsr", ShiftBy, OutsideBlock, "D, M", "010000 0011 mmm ddd"),
            ("asr", ShiftBy, OutsideBlock, "D, M", "010000 0100 mmm ddd"),
            ("adc", Data(Adc), OutsideBlock, "D, M", "010000 0101 mmm ddd"),
            ("sbc", Data(Sbc), OutsideBlock, "D, M", "010000 0110 mmm ddd"),
            ("ror", ShiftBy, OutsideBlock, "D, M", "010000 0111 mmm ddd"),
            ("tst", Data(And), Implied, "N, M", "010000 1000 mmm nnn"),
            ("rsb", Data(Rsb), OutsideBlock, "D, N, #I", "010000 1001 nnn ddd"),
            ("cmp", Data(Sub), Implied, "N, M", "010000 1010 mmm nnn"),
            ("cmn", Data(Add), Implied, "N, M", "010000 1011 mmm nnn"),
            ("orr", Data(Orr), OutsideBlock, "D, M", "010000 1100 mmm ddd"),
            ("mul", Multiply, OutsideBlock, "D, N, D", "010000 1101 nnn ddd"),
            ("bic", Data(Bic), OutsideBlock, "D, M", "010000 1110 mmm ddd"),
            ("mvn", Data(Mvn), OutsideBlock, "D, M", "010000 1111 mmm ddd"),
            ("add", Data(Add), Kept, "D*, N=sp, D*", "01000100 d 1101 ddd"),
            ("add", Data(Add), Kept, "D*, M*", "01000100 d mmmm ddd"),
            ("cmp", Data(Sub), Implied, "N+, M+", "01000101 n mmmm nnn"),
            ("mov", Data(Mov), Kept, "D*, M*", "01000110 d mmmm ddd"),
        ] {
            self.row(name, op, flags, template, pattern, PLAIN);
        }
        self.quiet("adr", Address, "D, #I", "10100 ddd iiiiiiii", Scaled(4));
        self.quiet("add", Data(Add), "D, N=sp, #I", "10101 ddd iiiiiiii", Scaled(4));
        self.quiet("add", Data(Add), "D=sp, #I", "10110000 0 iiiiiii", Scaled(4));
        self.quiet("sub", Data(Sub), "D=sp, #I", "10110000 1 iiiiiii", Scaled(4));
        for (name, op, bits, _) in EXTENSIONS {
            self.quiet(name, op, "D, M", &format!("10110010 {bits} mmm ddd"), PLAIN);
        }
        for (name, op, bits) in REVERSALS {
            self.quiet(name, op, "D, M", &format!("10111010 {bits} mmm ddd"), PLAIN);
        }
    }

    fn short_accesses(&mut self) {
        for (number, (name, op, _)) in ACCESSES.into_iter().enumerate() {
            self.quiet(name, op, "D, [N, M]", &format!("0101 {number:03b} mmm nnn ddd"), PLAIN);
        }
        for (suffix, len, bits) in [("", 4, "0110"), ("b", 1, "0111"), ("h", 2, "1000")] {
            for (name, op, bit) in [("str", Store { len }, 0), ("ldr", Load { len, signed: false }, 1)] {
                let pattern = format!("{bits}{bit} iiiii nnn ddd");
                self.quiet(&format!("{name}{suffix}"), op, "D, [N, #I]", &pattern, Scaled(len.into()));
            }
        }
        self.quiet("ldr", WORD, "D, [N=pc, #I]", "01001 ddd iiiiiiii", Scaled(4));
        self.quiet("str", Store { len: 4 }, "D, [N=sp, #I]", "10010 ddd iiiiiiii", Scaled(4));
        self.quiet("ldr", WORD, "D, [N=sp, #I]", "10011 ddd iiiiiiii", Scaled(4));
        let [store, load] = [false, true].map(|loads| Multiple { loads, is_down: false });
        self.quiet("push", Multiple { loads: false, is_down: true }, "L", "1011010 lllllllll", List(0x40ff));
        self.quiet("pop", load, "L", "1011110 lllllllll", List(0x80ff));
        self.quiet("stm", store, "N!, L", "11000 nnn llllllll", List(0xff));
        self.quiet("ldm", load, "N!, L", "11001 nnn llllllll", List(0xff));
        self.quiet("ldm", load, "N, L", "11001 nnn llllllll", List(0xff));
    }

    /// The forms of an operation whose last operand is an immediate, a register, or a register that is shifted.
    /// `bits` are those of the operation, of `S` and of the first source, and then those of the result.
    fn flexible(&mut self, name: &str, alu: Alu, flags: Flags, first: &str, [head, result]: [&str; 2]) {
        let mut add = |last: &str, pattern: String, kind| {
            self.row(name, Data(alu), flags, &format!("{first}, {last}"), &pattern, kind)
        };
        add("#I", format!("11110 i 0 {head} 0 iii {result} iiiiiiii"), Modified);
        add("M", format!("1110101 {head} 0 000 {result} 00 00 mmmm"), PLAIN);
        add("M, rrx", format!("1110101 {head} 0 000 {result} 00 11 mmmm"), PLAIN);
        for (shift, bits, kind) in SHIFTS {
            add(&format!("M, {} #I", shift.name()), format!("1110101 {head} 0 iii {result} ii {bits} mmmm"), kind);
        }
    }

    fn long_arithmetic(&mut self) {
        for (name, alu, bits, comparison) in OPERATIONS {
            let stack = if matches!(alu, Add | Sub) { "+" } else { "" };
            for (flags, s) in SUFFIXES {
                self.flexible(name, alu, flags, &format!("D{stack}, N{stack}"), [&format!("{bits} {s} nnnn"), "dddd"]);
            }
            if let Some(name) = comparison {
                self.flexible(name, alu, Implied, &format!("N{stack}"), [&format!("{bits} 1 nnnn"), "1111"]);
            }
        }
        for (flags, s) in SUFFIXES {
            self.flexible("mvn", Mvn, flags, "D", [&format!("0011 {s} 1111"), "dddd"]);
            let (head, registers) = (format!("1110101 0010 {s} 1111"), if flags == Kept { "D+, M+" } else { "D, M" });
            self.row(
                "mov",
                Data(Mov),
                flags,
                "D, #I",
                &format!("11110 i 0 0010 {s} 1111 0 iii dddd iiiiiiii"),
                Modified,
            );
            self.row("mov", Data(Mov), flags, registers, &format!("{head} 0 000 dddd 00 00 mmmm"), PLAIN);
            self.row("rrx", Data(Mov), flags, "D, M", &format!("{head} 0 000 dddd 00 11 mmmm"), PLAIN);
            for (shift, bits, kind) in SHIFTS {
                self.row(
                    shift.name(),
                    Data(Mov),
                    flags,
                    "D, M, #I",
                    &format!("{head} 0 iii dddd ii {bits} mmmm"),
                    kind,
                );
                let pattern = format!("11111010 0 {bits} {s} nnnn 1111 dddd 0000 mmmm");
                self.row(shift.name(), ShiftBy, flags, "D, N, M", &pattern, PLAIN);
            }
        }
        for (name, op, template, bits, kind) in [
            ("addw", Data(Add), "D+, N+, #I", "100000 nnnn", PLAIN),
            ("subw", Data(Sub), "D+, N+, #I", "101010 nnnn", PLAIN),
            ("adr", Address, "D, #I", "100000 1111", PLAIN),
            ("adr", Address, "D, #I", "101010 1111", Negative(1)),
            ("movw", LowerHalf, "D, #I", "100100 iiii", Half),
            ("movt", UpperHalf, "D, #I", "101100 iiii", Half),
        ] {
            self.quiet(name, op, template, &format!("11110 i {bits} 0 iii dddd iiiiiiii"), kind);
        }
    }

    fn bits_and_products(&mut self) {
        for (name, op, template, bits) in [
            ("sbfx", Extract { signed: true }, "D, N, #I, #J", "0100 nnnn"),
            ("ubfx", Extract { signed: false }, "D, N, #I, #J", "1100 nnnn"),
            ("bfi", Insert, "D, N, #I, #J", "0110 nnnn"),
            ("bfc", Clear, "D, #I, #J", "0110 1111"),
        ] {
            self.quiet(name, op, template, &format!("11110011 {bits} 0 iii dddd ii 0 jjjjj"), PLAIN);
        }
        for (name, signed, bit) in [("ssat", true, 0), ("usat", false, 1)] {
            for (shift, right, i) in [("", 0, '0'), (", lsl #I", 0, 'i'), (", asr #I", 1, 'i')] {
                let pattern = format!("11110011 {bit}0{right}0 mmmm 0 {i}{i}{i} dddd {i}{i} 0 jjjjj");
                self.quiet(name, Saturate { signed }, &format!("D, #J, M{shift}"), &pattern, Positive(1));
            }
        }
        for (name, op, _, bits) in EXTENSIONS {
            self.quiet(name, op, "D, M", &format!("11111010 0{bits} 1111 1111 dddd 10 00 mmmm"), PLAIN);
            self.quiet(name, op, "D, M, ror #I", &format!("11111010 0{bits} 1111 1111 dddd 10 ii mmmm"), Positive(8));
        }
        for (name, op, bits) in REVERSALS.into_iter().chain([("rbit", ReverseBits, "10")]) {
            self.quiet(name, op, "D, M", &format!("11111010 1001 mmmm 1111 dddd 10{bits} mmmm"), PLAIN);
        }
        self.quiet("clz", LeadingZeros, "D, M", "11111010 1011 mmmm 1111 dddd 1000 mmmm", PLAIN);
        let long = |signed, accumulates| Long { signed, accumulates };
        for (name, op, template, bits) in [
            ("mul", Multiply, "D, N, M", "0000 nnnn 1111 dddd 0000"),
            ("mla", Multiply, "D, N, M, A", "0000 nnnn aaaa dddd 0000"),
            ("mls", MultiplySubtract, "D, N, M, A", "0000 nnnn aaaa dddd 0001"),
            ("smull", long(true, false), "D, A, N, M", "1000 nnnn dddd aaaa 0000"),
            ("umull", long(false, false), "D, A, N, M", "1010 nnnn dddd aaaa 0000"),
            ("smlal", long(true, true), "D, A, N, M", "1100 nnnn dddd aaaa 0000"),
            ("umlal", long(false, true), "D, A, N, M", "1110 nnnn dddd aaaa 0000"),
            ("sdiv", Divide { signed: true }, "D, N, M", "1001 nnnn 1111 dddd 1111"),
            ("udiv", Divide { signed: false }, "D, N, M", "1011 nnnn 1111 dddd 1111"),
        ] {
            self.quiet(name, op, template, &format!("11111011 {bits} mmmm"), PLAIN);
        }
    }

    fn long_accesses(&mut self) {
        for (name, op, [sign, size]) in ACCESSES {
            let data = [(WORD, "D*"), (Store { len: 4 }, "D+")].iter().find(|it| it.0 == op).map_or("D", |it| it.1);
            let literal = ("[N=pc, #I]", 'i', "1111 dddd iiiiiiiiiiii", Signed(1));
            let forms = [
                ("[N+, #I]", '1', "nnnn dddd iiiiiiiiiiii", PLAIN),
                ("[N+, #I]", '0', "nnnn dddd 1100 iiiiiiii", Negative(1)),
                ("[N+, #I]!", '0', "nnnn dddd 11i1 iiiiiiii", Signed(1)),
                ("[N+], #I", '0', "nnnn dddd 10i1 iiiiiiii", Signed(1)),
                ("[N+, M]", '0', "nnnn dddd 000000 00 mmmm", PLAIN),
                ("[N+, M, lsl #I]", '0', "nnnn dddd 000000 ii mmmm", Positive(1)),
            ];
            for (address, up, rest, kind) in matches!(op, Load { .. }).then_some(literal).into_iter().chain(forms) {
                self.quiet(name, op, &format!("{data}, {address}"), &format!("1111100 {sign}{up}{size} {rest}"), kind);
            }
        }
        for (name, loads, l) in [("strd", false, 0), ("ldrd", true, 1)] {
            for (address, bits) in [("[N+, #I]", "1i10"), ("[N+, #I]!", "1i11"), ("[N+], #I", "0i11")] {
                let pattern = format!("1110100 {bits}{l} nnnn dddd aaaa iiiiiiii");
                self.quiet(name, Pair { loads }, &format!("D, A, {address}"), &pattern, Signed(4));
            }
        }
        let ([stored, loaded], rest) = ([("0l0", List(0x5fff)), ("ll0", List(0xdfff))], "l".repeat(13));
        for (name, loads, is_down, template, bits) in [
            ("push", false, true, "L", "10010 1101"),
            ("pop", true, false, "L", "01011 1101"),
            ("stm", false, false, "N+, L", "01000 nnnn"),
            ("stm", false, false, "N+!, L", "01010 nnnn"),
            ("ldm", true, false, "N+, L", "01001 nnnn"),
            ("ldm", true, false, "N+!, L", "01011 nnnn"),
            ("stmdb", false, true, "N+, L", "10000 nnnn"),
            ("stmdb", false, true, "N+!, L", "10010 nnnn"),
            ("ldmdb", true, true, "N+, L", "10001 nnnn"),
            ("ldmdb", true, true, "N+!, L", "10011 nnnn"),
        ] {
            let (top, kind) = if loads { loaded } else { stored };
            self.quiet(name, Multiple { loads, is_down }, template, &format!("1110100 {bits} {top}{rest}"), kind);
        }
    }

    fn control(&mut self) {
        for (number, condition) in (0..).zip(CONDITIONS) {
            let (name, op) = (format!("b{condition}"), Branch(Some(number)));
            self.quiet(&name, op, "#I", &format!("1101 {number:04b} iiiiiiii"), Near);
            self.quiet(&name, op, "#I", &format!("11110 i {number:04b} iiiiii 10i0i iiiiiiiiiii"), Conditional);
        }
        for (name, op, template, pattern, kind) in [
            ("b", Branch(None), "#I", "11100 iiiiiiiiiii", Near),
            ("b", Branch(None), "#I", "11110 i iiiiiiiiii 10i1i iiiiiiiiiii", Far),
            ("bl", Call, "#I", "11110 i iiiiiiiiii 11i1i iiiiiiiiiii", Far),
            ("bx", Exchange { links: false }, "M+", "01000111 0 mmmm 000", PLAIN),
            ("blx", Exchange { links: true }, "M+", "01000111 1 mmmm 000", PLAIN),
            ("cbz", BranchOnZero { is_zero: true }, "N, #I", "1011 00i1 iiiii nnn", Scaled(2)),
            ("cbnz", BranchOnZero { is_zero: false }, "N, #I", "1011 10i1 iiiii nnn", Scaled(2)),
            ("tbb", Table { len: 1 }, "[N*, M]", "11101000 1101 nnnn 1111 0000 0000 mmmm", PLAIN),
            ("tbh", Table { len: 2 }, "[N*, M, lsl #I]", "11101000 1101 nnnn 1111 0000 0001 mmmm", PlusOne),
            ("it", If, "#I", "10111111 iiiiiiii", Block),
            ("nop", Nothing, "", "10111111 00000000", PLAIN),
            ("nop", Nothing, "", "11110011 10101111 10000000 00000000", PLAIN),
            ("svc", SystemCall, "#I", "11011111 iiiiiiii", PLAIN),
            ("udf", Trap, "#I", "11011110 iiiiiiii", PLAIN),
            ("udf", Trap, "#I", "11110111 1111 iiii 1010 iiiiiiiiiiii", PLAIN),
        ] {
            self.quiet(name, op, template, pattern, kind);
        }
    }
}
