//! Queries as SMT-LIB 2. A one-bit term is a `Bool`, and a float is its bit pattern.

use crate::{Head, Level, Query, Symbol, Term, cone};
use lockstep_bits::{Bits, FloatFormat, FloatOp, Op, Rounding, Word};
use rustc_hash::FxHashSet;
use std::fmt::Write;

/// The levels whose variables need a quantifier. Probes are free unless a reply comes before them.
pub(super) fn bound_levels(query: &Query<'_>) -> &'static [Level] {
    if query.goal.mentions(&[Level::Reply]) {
        &[Level::Reply, Level::Probe, Level::ProbeReply]
    } else {
        &Level::UNIVERSAL
    }
}

/// A whole script, which is satisfiable exactly when the query is.
pub fn script(query: &Query<'_>) -> String {
    let bound = bound_levels(query);
    let mut text = String::new();
    let mut declared = FxHashSet::default();
    for term in cone(&[query.assumption, query.goal], |_| true) {
        if let Head::Symbol(symbol) = term.head
            && !(term.args.is_empty() && term.mentions(bound))
            && declared.insert(symbol)
        {
            let operands = join(term.args.iter().map(|&arg| sort(arg)));
            writeln!(text, "(declare-fun {} ({operands}) {})", symbol_name(term, symbol), sort(term)).ok();
        }
        if !term.args.is_empty() && !term.mentions(bound) {
            writeln!(text, "(define-fun {} () {} {})", name(term), sort(term), expression(term)).ok();
        }
    }
    for formula in [query.assumption, query.goal] {
        let (inner, mut open) = (cone(&[formula], |term| term.mentions(bound)), 1);
        text += "(assert";
        for &level in bound {
            let variables = inner.iter().filter(|term| term.args.is_empty() && term.mentions(&[level]));
            let variables = join(variables.map(|&variable| format!("({} {})", name(variable), sort(variable))));
            if !variables.is_empty() {
                write!(text, " ({} ({variables})", if level == Level::Probe { "exists" } else { "forall" }).ok();
                open += 1;
            }
        }
        for &term in inner.iter().filter(|term| !term.args.is_empty()) {
            write!(text, "\n  (let (({} {}))", name(term), expression(term)).ok();
            open += 1;
        }
        writeln!(text, " {}{}", name(formula), ")".repeat(open)).ok();
    }
    text + "(check-sat)\n"
}

fn join(words: impl Iterator<Item = String>) -> String {
    words.collect::<Vec<_>>().join(" ")
}

fn sort(term: Term<'_>) -> String {
    if term.width() == 1 { "Bool".into() } else { format!("(_ BitVec {})", term.width()) }
}

/// The user's text is cut down to letters and digits, and a number keeps it unique.
fn symbol_name(term: Term<'_>, symbol: Symbol) -> String {
    let declaration = term.graph().symbols.get(symbol);
    let letters: String =
        declaration.name.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    format!("s{}_{letters}", symbol.0)
}

fn literal(bits: &Bits) -> String {
    format!("(_ bv{} {})", bits.to_unsigned(), bits.width())
}

pub(super) fn name(term: Term<'_>) -> String {
    match &term.head {
        Head::Constant(bits) if bits.width() == 1 => bits.is_one().to_string(),
        Head::Constant(bits) => literal(bits),
        Head::Symbol(symbol) if term.args.is_empty() => symbol_name(term, *symbol),
        _ => format!("t{}", term.id()),
    }
}

/// The term as a bit vector, even if it has one bit.
fn vector(term: Term<'_>) -> String {
    if term.width() == 1 { format!("(ite {} #b1 #b0)", name(term)) } else { name(term) }
}

fn expression(term: Term<'_>) -> String {
    let plain = |head: &str| format!("({head} {})", join(term.args.iter().map(|&arg| name(arg))));
    let on_vectors = |head: &str| format!("({head} {})", join(term.args.iter().map(|&arg| vector(arg))));
    let op = match term.head {
        Head::Op(op) => op,
        Head::Symbol(symbol) => return plain(&symbol_name(term, symbol)),
        Head::Constant(_) => return name(term),
    };
    let (first, width) = (term.args[0], term.args[0].width());
    let number = |value: u32| literal(&Bits::new(width, value.into()));
    let is_set = |bit: u32| format!("(= ((_ extract {bit} {bit}) {}) #b1)", vector(first));
    let count_zeros = |bits: Vec<u32>| {
        let cases = bits.iter().zip(0..).map(|(&bit, count)| format!("(ite {} {}", is_set(bit), number(count)));
        format!("{} {}{}", join(cases), number(width), ")".repeat(bits.len()))
    };
    let as_vector = match op {
        Op::Not | Op::And | Op::Or | Op::Xor => {
            let prefix = if width == 1 { "" } else { "bv" };
            return plain(&format!("{prefix}{op:?}").to_lowercase());
        }
        Op::Ite => return plain("ite"),
        Op::Eq => return plain("="),
        Op::Ult => return on_vectors("bvult"),
        Op::Slt => return on_vectors("bvslt"),
        Op::UMulOverflows | Op::SMulOverflows => {
            let extend = if op == Op::UMulOverflows { "zero_extend" } else { "sign_extend" };
            let wide = |text: String| format!("((_ {extend} {width}) {text})");
            return format!(
                "(distinct {} (bvmul {} {}))",
                wide(on_vectors("bvmul")),
                wide(vector(first)),
                wide(vector(term.args[1]))
            );
        }
        Op::Add | Op::Sub | Op::Mul | Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::Shl | Op::LShr | Op::AShr => {
            on_vectors(&format!("bv{op:?}").to_lowercase())
        }
        Op::CountOnes => {
            let bits = (0..width).map(|bit| format!("(ite {} {} {})", is_set(bit), number(1), number(0)));
            format!("(bvadd {} {})", number(0), join(bits))
        }
        Op::LeadingZeros => count_zeros((0..width).rev().collect()),
        Op::TrailingZeros => count_zeros((0..width).collect()),
        Op::Concat => on_vectors("concat"),
        Op::Extract { low, width } => on_vectors(&format!("(_ extract {} {low})", low + width - 1)),
        Op::SignExtend { width: wide } => on_vectors(&format!("(_ sign_extend {})", wide - width)),
        Op::Float(op) => float_expression(op, &term.args),
    };
    if term.width() == 1 { format!("(= {as_vector} #b1)") } else { as_vector }
}

fn float_expression(op: FloatOp, args: &[Term<'_>]) -> String {
    let indices = |format: FloatFormat| format!("{} {}", format.exponent_width(), format.fraction_width() + 1);
    let from_bits = |bits: String| format!("((_ to_fp {}) {bits})", indices(op.format()));
    let operand = |index: usize| from_bits(name(args[index]));
    let rounded = |head: &str| format!("({head} RNE {})", join((0..args.len()).map(operand)));
    let (format, result) = match op {
        FloatOp::Add(format) => (format, rounded("fp.add")),
        FloatOp::Mul(format) => (format, rounded("fp.mul")),
        FloatOp::Div(format) => (format, rounded("fp.div")),
        FloatOp::MulAdd(format) => (format, rounded("fp.fma")),
        FloatOp::Sqrt(format) => (format, rounded("fp.sqrt")),
        // SMT-LIB has the remainder nearest to zero. Adding the divisor to a negative one is exact.
        FloatOp::Rem(format) => (
            format,
            format!(
                "(let ((a {}) (b (fp.abs {}))) (let ((n (fp.rem (fp.abs a) b))) \
                 (let ((m (fp.abs (ite (and (fp.isNegative n) (not (fp.isZero n))) (fp.add RNE n b) n)))) \
                 (ite (fp.isNegative a) (fp.neg m) m))))",
                operand(0),
                operand(1)
            ),
        ),
        FloatOp::RoundToIntegral(format, rounding) => {
            let mode = match rounding {
                Rounding::NearestEven => "RNE",
                Rounding::NearestAway => "RNA",
                Rounding::Up => "RTP",
                Rounding::Down => "RTN",
                Rounding::TowardZero => "RTZ",
            };
            (format, format!("(fp.roundToIntegral {mode} {})", operand(0)))
        }
        FloatOp::Convert { to, .. } => (to, rounded(&format!("(_ to_fp {})", indices(to)))),
        FloatOp::FromInt { signed, to } => {
            // Z3 wants at least two bits.
            let (extend, head) = if signed { ("sign_extend", "to_fp") } else { ("zero_extend", "to_fp_unsigned") };
            (to, format!("((_ {head} {}) RNE ((_ {extend} 1) {}))", indices(to), vector(args[0])))
        }
        FloatOp::ToInt { signed, from, width } => {
            let limit = Bits::power_of_two(width + 1, width - u32::from(signed));
            let limit = from_bits(literal(&Bits::float(FloatOp::FromInt { signed: false, to: from }, &[&limit])));
            let (lowest, head) = if signed {
                (format!("(fp.neg {limit})"), "fp.to_sbv")
            } else {
                (from_bits(literal(&Bits::zero(from.width()))), "fp.to_ubv")
            };
            return format!(
                "(let ((r (fp.roundToIntegral RTZ {}))) (ite (and (not (fp.isInfinite r)) (fp.leq {lowest} r) (fp.lt r {limit})) \
                 (concat #b1 ((_ {head} {width}) RTZ r)) (_ bv0 {})))",
                operand(0),
                width + 1
            );
        }
    };
    format!("(let ((r {result})) (ite (fp.isNaN r) {} (fp.to_ieee_bv r)))", literal(&format.nan()))
}
