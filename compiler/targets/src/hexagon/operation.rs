//! What each name in a statement computes, on any kind of words. A test gives one bit.

use lockstep_bits::{Op, Word};

/// `width` is that of the statement's destination.
pub(super) fn apply<W: Word>(name: &str, suffix: &str, operands: &[W], width: u32) -> W {
    let [a, b, c, d] = [0, 1, 2, 3].map(|position| operands.get(position).unwrap_or(&operands[0]));
    let (count, extended) =
        (|op, value: &W| W::apply(op, &[value]), |value: &W, bits| value.resize(bits).resize_signed(width));
    match (name, suffix) {
        ("add" | "sub", _) if a.width() == 16 => {
            let result = if name == "add" { a.add(b) } else { a.sub(b) };
            if suffix.is_empty() { result.resize_signed(32) } else { result.concat(&a.number(0)) }
        }
        ("add", ":sat") => saturate(&widen(a).add(&widen(b)), width, true),
        ("sub", ":sat") => saturate(&widen(a).sub(&widen(b)), width, true),
        ("add", ":raw:lo") => extended(a, 32).add(b),
        ("add", ":raw:hi") => extended(&a.extract(32, 32), 32).add(b),
        ("add", ":carry") => a.add(b).add(&c.resize(1).resize(width)),
        ("sub", ":carry") => a.sub(b).sub(&c.resize(1).not().resize(width)),
        ("add", _) => a.add(b),
        ("sub", _) => a.sub(b),
        ("and", _) => a.and(b),
        ("or", _) => a.or(b),
        ("xor", _) => a.xor(b),
        ("not", _) => a.not(),
        ("neg" | "abs", ":sat") => saturate(&apply(name, "", &[widen(a)], width), width, true),
        ("neg", _) => a.neg(),
        ("abs", _) => a.slt(&a.number(0)).ite(&a.neg(), a),
        ("min" | "minu", _) => a.less(b, name == "min").ite(a, b),
        ("max" | "maxu", _) => a.less(b, name == "max").ite(b, a),
        ("sat", _) => saturate(a, 32, true),
        ("sath" | "satuh", _) => saturate(a, 16, name == "sath"),
        ("satb" | "satub", _) => saturate(a, 8, name == "satb"),

        ("mpyi", _) => a.mul(b),
        ("mpy" | "mpyu" | "mpysu", _) => {
            let factor =
                |it: &W, signed| if signed { it.resize_signed(2 * it.width()) } else { it.resize(2 * it.width()) };
            let product = factor(a, name != "mpyu").mul(&factor(b, name == "mpy"));
            product.extract(product.width() - width, width)
        }

        ("asr", ":rnd") => {
            let shifted = a.ashr(b);
            shifted.ashr(&a.number(1)).add(&shifted.and(&a.number(1)))
        }
        ("asl", _) => either_way(a, b, W::shl, W::ashr),
        ("lsl", _) => either_way(a, b, W::shl, W::lshr),
        ("asr", _) => either_way(a, b, W::ashr, W::shl),
        ("lsr", _) => either_way(a, b, W::lshr, W::shl),
        ("rol", _) => a.shl(&b.resize(width)).or(&a.lshr(&a.number(width.into()).sub(&b.resize(width)))),
        ("aslh", _) => a.shl(&a.number(16)),
        ("asrh", _) => a.ashr(&a.number(16)),
        ("addasl", _) => a.add(&b.shl(c)),

        ("sxtb", _) => extended(a, 8),
        ("sxth", _) => extended(a, 16),
        ("sxtw", _) => extended(a, 32),
        ("zxtb", _) => a.resize(8).resize(32),
        ("zxth", _) => a.resize(16).resize(32),
        ("combine", _) => a.concat(b),
        ("mux", _) => a.resize(1).ite(b, c),
        ("setbit", _) => a.or(&single_bit(b)),
        ("clrbit", _) => a.and(&single_bit(b).not()),
        ("togglebit", _) => a.xor(&single_bit(b)),
        ("extractu", _) => a.lshr(&c.resize(width)).and(&ones(&b.resize(width))),
        ("extract", _) => {
            let unused = a.number(width.into()).sub(&b.resize(width));
            a.lshr(&c.resize(width)).shl(&unused).ashr(&unused)
        }
        ("insert", _) => {
            let (mask, low) = (ones(&c.resize(width)), d.resize(width));
            a.and(&mask.shl(&low).not()).or(&b.and(&mask).shl(&low))
        }
        ("mask", _) if operands.len() == 2 => ones(a).shl(b),
        ("bitsplit", _) => {
            let low = b.and(&b.number(31));
            a.lshr(&low).concat(&a.and(&ones(&low)))
        }
        ("cl0", _) => count(Op::LeadingZeros, a),
        ("cl1", _) => count(Op::LeadingZeros, &a.not()),
        ("clb", _) => count(Op::LeadingZeros, &a.sign().ite(&a.not(), a)),
        ("ct0", _) => count(Op::TrailingZeros, a),
        ("ct1", _) => count(Op::TrailingZeros, &a.not()),
        ("popcount", _) => count(Op::CountOnes, a),
        ("brev", _) => reversed(a, 1),
        ("swiz", _) => reversed(a, 8),

        ("vsplatb", _) => W::join(&vec![a.resize(8); width as usize / 8]),
        ("vsplath", _) => W::join(&vec![a.resize(16); 4]),
        ("mask", _) => W::join(&Vec::from_iter(lanes(a, 1).map(|bit| bit.resize_signed(8)))),
        ("vmux", _) => {
            W::join(&Vec::from_iter(lanes(a, 1).zip(lanes(b, 8).zip(lanes(c, 8))).map(|(bit, (x, y))| bit.ite(&x, &y))))
        }

        ("vaddub" | "vaddh" | "vaddw" | "vsubub" | "vsubh" | "vsubw", _) => {
            let bits = lane_width(name);
            W::join(&Vec::from_iter(
                lanes(a, bits)
                    .zip(lanes(b, bits))
                    .map(|(x, y)| if name.starts_with("vadd") { x.add(&y) } else { x.sub(&y) }),
            ))
        }
        ("vasrh" | "vasrw" | "vlsrh" | "vlsrw" | "vaslh" | "vaslw", _) => {
            let bits = lane_width(name);
            W::join(&Vec::from_iter(lanes(a, bits).map(|x| apply(&name[1..4], "", &[x, b.clone()], bits))))
        }

        ("any8", _) => a.equals_zero().not(),
        ("all8", _) => a.not().equals_zero(),
        ("tstbit", _) => a.and(&single_bit(b)).equals_zero().not(),
        ("bitsclr", _) => a.and(b).equals_zero(),
        ("bitsset", _) => a.and(b).equals(b),
        _ => compare(name, a, b),
    }
}

/// The carry out of `add` or `sub` with a predicate.
pub(super) fn carry<W: Word>(name: &str, a: &W, b: &W, predicate: &W) -> W {
    let carry = predicate.resize(1);
    if name == "sub" {
        return carry.ite(&b.ule(a), &b.ult(a));
    }
    let sum = a.add(b);
    sum.ult(a).or(&carry.and(&sum.not().equals_zero()))
}

/// How many low bits of a register a comparison of this name reads, and whether it takes them as signed.
pub(super) fn narrowing(name: &str) -> Option<(u32, bool)> {
    let (size @ ("cmpb" | "cmph"), relation) = name.split_once('.')? else { return None };
    Some((if size == "cmpb" { 8 } else { 16 }, relation == "gt" || name == "cmph.eq"))
}

fn compare<W: Word>(name: &str, a: &W, b: &W) -> W {
    let (kind, relation) = name.split_once('.').expect("each other name of the table is a comparison");
    let holds = |a: &W, b: &W| if relation == "eq" { a.equals(b) } else { b.less(a, relation == "gt") };
    if !kind.starts_with('v') {
        return holds(a, b);
    }
    let bytes = lane_width(kind) / 8;
    W::join(&Vec::from_iter(
        lanes(a, 8 * bytes).zip(lanes(b, 8 * bytes)).map(|(a, b)| holds(&a, &b).resize_signed(bytes)),
    ))
}

/// By the last letter of a name.
fn lane_width(name: &str) -> u32 {
    8 << "bhw".find(&name[name.len() - 1..]).expect("a size of lanes")
}

fn lanes<W: Word>(value: &W, width: u32) -> impl DoubleEndedIterator<Item = W> {
    (0..value.width() / width).map(move |lane| value.extract(lane * width, width))
}

fn reversed<W: Word>(value: &W, width: u32) -> W {
    W::join(&Vec::from_iter(lanes(value, width).rev()))
}

fn widen<W: Word>(value: &W) -> W {
    value.resize_signed(value.width() + 1)
}

/// The nearest number of so many bits to a signed value.
fn saturate<W: Word>(value: &W, bits: u32, signed: bool) -> W {
    let greatest = ones(&value.number((bits - u32::from(signed)).into()));
    let least = if signed { greatest.not() } else { value.number(0) };
    value.slt(&least).ite(&least, &greatest.slt(value).ite(&greatest, value))
}

fn ones<W: Word>(count: &W) -> W {
    count.number(-1).shl(count).not()
}

/// An amount is the low seven bits of its operand, and a negative one shifts the other way.
fn either_way<W: Word>(value: &W, amount: &W, forward: fn(&W, &W) -> W, backward: fn(&W, &W) -> W) -> W {
    let (ahead, back) = (amount.resize(6).resize(value.width()), amount.resize(7).neg().resize(value.width()));
    amount.extract(6, 1).ite(&backward(value, &back), &forward(value, &ahead))
}

fn single_bit<W: Word>(position: &W) -> W {
    either_way(&position.number(1), position, W::shl, W::lshr)
}

/// The address of a bit-reversed access.
pub fn bit_reversed<W: Word>(pointer: &W) -> W {
    pointer.extract(16, 16).concat(&reversed(&pointer.resize(16), 1))
}

/// The increment that a modifier holds, for an access of `len` bytes.
pub fn circular_increment<W: Word>(modifier: &W, len: u8) -> W {
    modifier.extract(28, 4).concat(&modifier.extract(17, 7)).resize_signed(32).shl(&modifier.number(len.ilog2().into()))
}

/// A pointer after a step in a circular buffer. `start` counts only if the modifier does not align the buffer.
pub fn circular_step<W: Word>(pointer: &W, increment: &W, modifier: &W, start: &W) -> W {
    let (len, k) = (modifier.resize(17).resize(32), modifier.extract(24, 4).resize(32));
    let is_stated = k.equals_zero().and(&len.number(4).ule(&len));
    let aligned = pointer.and(&k.number(-4).shl(&k));
    let (first, end) = (is_stated.ite(start, &aligned), is_stated.ite(&start.add(&len), &aligned.or(&len)));
    let next = pointer.add(increment);
    end.ule(&next).ite(&next.sub(&len), &next.ult(&first).ite(&next.add(&len), &next))
}
