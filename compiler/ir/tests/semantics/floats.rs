//! Float instructions, fast-math flags, conversions and the float intrinsics.

use crate::oracle::{Case, boundaries, compare, each, pairs};
use lockstep_bits::{Bits, FloatFormat, Word};

#[derive(Clone, Copy)]
struct Format {
    ty: &'static str,
    suffix: &'static str,
    format: FloatFormat,
}

const FORMATS: [Format; 6] = [
    Format { ty: "half", suffix: "f16", format: FloatFormat::Half },
    Format { ty: "bfloat", suffix: "bf16", format: FloatFormat::BFloat },
    Format { ty: "float", suffix: "f32", format: FloatFormat::Single },
    Format { ty: "double", suffix: "f64", format: FloatFormat::Double },
    Format { ty: "fp128", suffix: "f128", format: FloatFormat::Quad },
    Format { ty: "x86_fp80", suffix: "f80", format: FloatFormat::Extended },
];

impl Format {
    /// Zero, the subnormal and finite limits, ties, a quiet NaN and `extra`, as constants of both signs.
    fn values(self, extra: &[&str]) -> Vec<String> {
        let (format, width) = (self.format, self.format.width());
        let (infinity, tiny) = (format.infinity(), Bits::new(width, 1));
        let limits = [Bits::zero(width), infinity.sub(&tiny), tiny, infinity, format.nan()];
        let numbers = ["1.0", "2.5", "0.1"].iter().chain(extra).map(|text| format.parse(text).expect("a float"));
        let signed = limits.into_iter().chain(numbers).flat_map(|bits| [bits.flip_sign(&Bits::from_bool(true)), bits]);
        signed.map(|bits| self.constant(&bits)).collect()
    }

    fn constant(self, bits: &Bits) -> String {
        let bits = match self.format {
            FloatFormat::Extended => {
                bits.extract(63, 16).concat(&bits.extract(63, 15).equals_zero().not()).concat(&bits.resize(63))
            }
            _ => bits.clone(),
        };
        format!("bitcast (i{} {bits} to {})", bits.width(), self.ty)
    }

    fn call(self, name: &str, operands: &[&str]) -> String {
        let operands: Vec<_> = operands.iter().map(|operand| format!("{} {operand}", self.ty)).collect();
        format!("call {} @llvm.{name}.{}({})", self.ty, self.suffix, operands.join(", "))
    }

    /// The result as an integer, so that a NaN's sign and payload count.
    fn bits_of(self, instruction: &str) -> Case {
        let integer = format!("i{}", self.format.width().next_multiple_of(8));
        Case::new(&integer, format!("%v = {instruction} | %r = bitcast {} %v to {integer}", self.ty))
    }
}

#[track_caller]
fn on_pairs(case: impl Fn(Format, &str, &str) -> Case) {
    let case = &case;
    compare(each(FORMATS, |f| pairs(&f.values(&[])).into_iter().map(move |(a, b)| case(f, &a, &b))));
}

#[track_caller]
fn on_values(formats: &[Format], case: impl Fn(Format, &str) -> Case) {
    let (case, extra) =
        (&case, ["0.5", "1.5", "2.0", "127.5", "128.0", "255.5", "256.0", "65519.0", "0x1p63", "0x1p64"]);
    compare(each(formats, |&f| f.values(&extra).into_iter().map(move |a| case(f, &a))));
}

#[test]
fn arithmetic() {
    for op in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
        on_pairs(|f, a, b| Case::of(f.ty, format!("{op} {} {a}, {b}", f.ty)));
    }
}

#[test]
fn comparisons() {
    for predicate in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(' ') {
        on_pairs(|f, a, b| Case::of("i1", format!("fcmp {predicate} {} {a}, {b}", f.ty)));
    }
}

#[test]
fn nnan_and_ninf_give_poison_for_operands_and_results() {
    for (flag, classes) in [("nnan", 0x3), ("ninf", 0x204)] {
        for op in ["fadd", "fdiv"] {
            on_pairs(|Format { ty, suffix, .. }, a, b| {
                let [a_is, b_is, v_is] =
                    [a, b, "%v"].map(|x| format!("call i1 @llvm.is.fpclass.{suffix}({ty} {x}, i32 {classes})"));
                let check =
                    format!("%a = {a_is} | %b = {b_is} | %c = {v_is} | %ab = or i1 %a, %b | %bad = or i1 %ab, %c");
                Case::of(ty, format!("{op} {flag} {ty} {a}, {b}")).poison_if(&format!("{op} {ty} {a}, {b}"), &check)
            });
        }
    }
}

#[test]
fn sign_operations_keep_every_other_bit() {
    on_values(&FORMATS, |f, a| f.bits_of(&format!("fneg {} {a}", f.ty)));
    on_values(&FORMATS, |f, a| f.bits_of(&f.call("fabs", &[a])));
    on_pairs(|f, a, b| f.bits_of(&f.call("copysign", &[a, b])));
}

#[test]
fn rounding_and_square_roots() {
    for name in ["floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint"] {
        on_values(&FORMATS[..5], |f, a| Case::of(f.ty, f.call(name, &[a])));
    }
    on_values(&[FORMATS[0], FORMATS[2], FORMATS[3]], |f, a| {
        Case::new(f.ty, format!("%a = {} | %r = {}", f.call("fabs", &[a]), f.call("sqrt", &["%a"])))
    });
}

#[test]
fn minimum_and_maximum() {
    for name in ["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"] {
        on_pairs(|f, a, b| Case::of(f.ty, f.call(name, &[a, b])));
    }
}

#[test]
fn fused_multiply_add() {
    on_pairs(|f, a, b| Case::of(f.ty, f.call("fma", &[a, b, b])));
    // The rounding error of the product, which only a fused operation keeps.
    on_pairs(|f, a, b| {
        let fused = f.call("fma", &[a, b, "%n"]);
        Case::new(f.ty, format!("%p = fmul {0} {a}, {b} | %n = fneg {0} %p | %r = {fused}", f.ty))
    });
    on_pairs(|f, a, b| {
        let separate = format!("%p = fmul {0} {a}, {b} | %r = fadd {0} %p, {b}", f.ty);
        Case::of(f.ty, f.call("fmuladd", &[a, b, b])).equal_to(separate)
    });
}

#[test]
fn classes() {
    compare(each(FORMATS, |f| {
        let signalling = f.format.infinity().add(&Bits::new(f.format.width(), 1));
        let smallest_normal = Bits::power_of_two(f.format.width(), f.format.fraction_width());
        each(f.values(&[]).into_iter().chain([signalling, smallest_normal].map(|bits| f.constant(&bits))), |a| {
            let test = move |bit| format!("call i1 @llvm.is.fpclass.{}({} {a}, i32 {})", f.suffix, f.ty, 1 << bit);
            (0..10).map(test).map(|call| Case::of("i1", call))
        })
    }));
}

#[test]
fn conversions_between_formats() {
    for to in FORMATS {
        let others: Vec<_> = FORMATS.into_iter().filter(|from| from.format.width() != to.format.width()).collect();
        on_values(&others, |from, a| {
            let op = if from.format.width() < to.format.width() { "fpext" } else { "fptrunc" };
            Case::of(to.ty, format!("{op} {} {a} to {}", from.ty, to.ty))
        });
    }
}

#[test]
fn conversions_to_and_from_integers() {
    for width in [1, 8, 25, 64, 130] {
        for op in ["fptosi", "fptoui"] {
            on_values(&FORMATS, |f, a| Case::of(format!("i{width}"), format!("{op} {} {a} to i{width}", f.ty)));
        }
        compare(each(FORMATS, |Format { ty, format, .. }| {
            let tie = Bits::power_of_two(width, format.fraction_width() + 1).add(&Bits::new(width, 1));
            let above_tie = tie.shl(&tie.number(10)).add(&tie.number(1));
            each(boundaries(width).into_iter().chain([tie, above_tie]), |a| {
                let [unsigned, signed] = ["uitofp", "sitofp"].map(|op| format!("{op} i{width} {a} to {ty}"));
                let nneg = Case::of(ty, format!("uitofp nneg i{width} {a} to {ty}"))
                    .poison_if(&unsigned, &format!("%bad = icmp slt i{width} {a}, 0"));
                [nneg, Case::of(ty, unsigned), Case::of(ty, signed)]
            })
        }));
    }
}

#[test]
fn saturating_conversions() {
    for (name, to) in [("fptosi", "i8"), ("fptoui", "i8"), ("fptosi", "i1"), ("fptosi", "i64"), ("fptoui", "i64")] {
        on_values(&FORMATS, |f, a| Case::of(to, format!("call {to} @llvm.{name}.sat.{to}.{}({} {a})", f.suffix, f.ty)));
    }
}

#[test]
fn exponents() {
    for power in ["0", "1", "-1", "-24", "127", "-1074", "20000", "-2147483648"] {
        on_values(&FORMATS, |f, a| {
            Case::of(f.ty, format!("call {0} @llvm.ldexp.{1}.i32({0} {a}, i32 {power})", f.ty, f.suffix))
        });
    }
    on_values(&FORMATS, |f, a| {
        let pair = format!("{{ {}, i32 }}", f.ty);
        Case::of(&pair, format!("call {pair} @llvm.frexp.{}.i32({} {a})", f.suffix, f.ty))
    });
}

#[test]
fn parts_and_rounded_integers() {
    on_values(&FORMATS[..4], |f, a| {
        let (ty, pair, whole) = (f.ty, format!("{{ {0}, {0} }}", f.ty), f.call("trunc", &[a]));
        Case::of(&pair, format!("call {pair} @llvm.modf.{}({ty} {a})", f.suffix)).equal_to(format!(
            "%w = {whole} | %d = frem {ty} {a}, 1.0 | %i = call i1 @llvm.is.fpclass.{}({ty} {a}, i32 516) \
             | %m = select i1 %i, {ty} 0.0, {ty} %d | %f = {} \
             | %p = insertvalue {pair} poison, {ty} %f, 0 | %r = insertvalue {pair} %p, {ty} %w, 1",
            f.suffix,
            f.call("copysign", &["%m", a])
        ))
    });
    for (name, rounding) in [("lround", "round"), ("lrint", "rint"), ("llround", "round"), ("llrint", "rint")] {
        on_values(&FORMATS[..4], |f, a| {
            let reference =
                format!("%v = {} | %i = fptosi {} %v to i64 | %r = freeze i64 %i", f.call(rounding, &[a]), f.ty);
            Case::of("i64", format!("call i64 @llvm.{name}.i64.{}({} {a})", f.suffix, f.ty)).equal_to(reference)
        });
    }
    on_values(&FORMATS, |f, a| Case::of(f.ty, f.call("canonicalize", &[a])));
}

#[test]
fn reductions_go_from_the_first_lane_to_the_last() {
    let f = FORMATS[2];
    for (name, step) in [("fmin", "minnum"), ("fmax", "maxnum"), ("fminimum", "minimum"), ("fmaximum", "maximum")] {
        compare(pairs(&f.values(&[])).into_iter().map(|(a, b)| {
            let vector = format!("<3 x float> <float {a}, float {b}, float {a}>");
            Case::of("float", format!("call float @llvm.vector.reduce.{name}.v3f32({vector})"))
                .equal_to(format!("%r = {}", f.call(step, &[&a, &b])))
        }));
    }
    for op in ["fadd", "fmul"] {
        compare(pairs(&f.values(&[])).into_iter().map(|(a, b)| {
            let operands = format!("float {a}, <2 x float> <float {b}, float -2.5>");
            Case::of("float", format!("call float @llvm.vector.reduce.{op}.v2f32({operands})"))
                .equal_to(format!("%v = {op} float {a}, {b} | %r = {op} float %v, -2.5"))
        }));
    }
}
