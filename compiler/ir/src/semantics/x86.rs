//! The integer vector intrinsics of x86, from SSE2 to AVX-512, as Intel's manual defines the instructions.
//!
//! A lane of the result is poison if a lane that it is computed from is.

use super::{Lane, Lanes, Machine, Semantics, integer};
use crate::{BinaryOp, Type};
use lockstep_bits::{Bits, Word};

const EXTENSIONS: [&str; 5] = ["sse2", "ssse3", "sse41", "avx2", "avx512"];
/// Wider instructions repeat what the narrowest does, in each block of this many bits.
const BLOCK: u32 = 128;

type Combine<'a, T, W> = dyn Fn(&T, &T) -> W + 'a;

/// The width of the lanes and of the whole, for a vector of integers that fills a register.
fn shape(ty: &Type) -> Option<(u32, u32)> {
    let (&Type::Int(lane @ (8 | 16 | 32 | 64)), Some((len, false))) = (ty.scalar(), ty.vector_shape()) else {
        return None;
    };
    matches!(lane.checked_mul(len)?, 128 | 256 | 512).then(|| (lane, lane * len))
}

fn computed<'l, W: Word + 'l>(bits: W, from: impl IntoIterator<Item = &'l Lane<W>>) -> Lane<W> {
    let poison = bits.truth(false).or_any(from.into_iter().map(|lane| lane.poison.clone()));
    Lane::new(bits, poison)
}

impl<M: Machine> Semantics<'_, M> {
    /// `name` is what follows `llvm.x86.`.
    pub(super) fn x86_intrinsic(
        &mut self,
        name: &str,
        ty: &Type,
        types: &[&Type],
        arguments: &[Lanes<M::Word>],
    ) -> Option<Lanes<M::Word>> {
        let name = name.split_once('.').filter(|(extension, _)| EXTENSIONS.contains(extension))?.1;
        let name = [".128", ".256", ".512"].iter().find_map(|size| name.strip_suffix(size)).unwrap_or(name);
        let (&[first, second], [a, b]) = (types, arguments) else { return None };
        let ((from, size), (to, result_size)) = (shape(first)?, shape(ty)?);
        if size != result_size {
            return None;
        } else if first == ty
            && let Some(shifted) = shift(name, ty, second, a, b)
        {
            return Some(shifted);
        } else if first != second {
            return None;
        }
        let block = (BLOCK / from) as usize;
        let blocks = || a.chunks(block).zip(b.chunks(block));
        let in_groups = |compute: &Combine<'_, [Lane<M::Word>], M::Word>| {
            let group = (to / from) as usize;
            a.chunks(group).zip(b.chunks(group)).map(|(x, y)| computed(compute(x, y), x.iter().chain(y))).collect()
        };
        let by_lane = |compute: &Combine<'_, M::Word, M::Word>| in_groups(&|x, y| compute(&x[0].bits, &y[0].bits));
        let horizontal = |op, saturates: bool| {
            let combine = |x: &[Lane<M::Word>]| match saturates {
                true => computed(integer::saturating(op, true, &x[0].bits, &x[1].bits).bits, x),
                false => computed(integer::wrapping(op, &x[0].bits, &x[1].bits), x),
            };
            blocks().flat_map(|(x, y)| x.chunks(2).chain(y.chunks(2))).map(combine).collect()
        };
        let signed_product = |x: &M::Word, y: &M::Word| x.resize_signed(32).mul(&y.resize_signed(32));
        Some(match (name, from, to) {
            ("pavg.b", 8, 8) | ("pavg.w", 16, 16) => by_lane(&|x, y| {
                let sum = x.resize(to + 1).add(&y.resize(to + 1));
                sum.add(&sum.number(1)).extract(1, to)
            }),
            ("psign.b", 8, 8) | ("psign.w", 16, 16) | ("psign.d", 32, 32) => {
                by_lane(&|x, y| y.sign().ite(&x.neg(), &y.equals_zero().ite(y, x)))
            }
            ("pmulh.w", 16, 16) => by_lane(&|x, y| signed_product(x, y).extract(16, 16)),
            ("pmulhu.w", 16, 16) => by_lane(&|x, y| x.resize(32).mul(&y.resize(32)).extract(16, 16)),
            ("pmul.hr.sw", 16, 16) => by_lane(&|x, y| {
                let product = signed_product(x, y);
                product.add(&product.number(1 << 14)).extract(15, 16)
            }),
            ("phadd.w", 16, 16) | ("phadd.d", 32, 32) => horizontal(BinaryOp::Add, false),
            ("phsub.w", 16, 16) | ("phsub.d", 32, 32) => horizontal(BinaryOp::Sub, false),
            ("phadd.sw", 16, 16) => horizontal(BinaryOp::Add, true),
            ("phsub.sw", 16, 16) => horizontal(BinaryOp::Sub, true),
            ("pmadd.wd" | "pmaddw.d", 16, 32) => {
                in_groups(&|x, y| signed_product(&x[0].bits, &y[0].bits).add(&signed_product(&x[1].bits, &y[1].bits)))
            }
            ("pmadd.ub.sw" | "pmaddubs.w", 8, 16) => in_groups(&|x, y| {
                let product = |index: usize| x[index].bits.resize(16).mul(&y[index].bits.resize_signed(16));
                integer::saturating(BinaryOp::Add, true, &product(0), &product(1)).bits
            }),
            ("psad.bw", 8, 64) => in_groups(&|x, y| {
                let distance = |(x, y): (&Lane<M::Word>, &Lane<M::Word>)| {
                    x.bits.ult(&y.bits).ite(&y.bits.sub(&x.bits), &x.bits.sub(&y.bits)).resize(16)
                };
                x.iter().zip(y).map(distance).fold(self.word(16, 0), |sum, next| sum.add(&next)).resize(64)
            }),
            ("packsswb" | "packuswb", 16, 8) | ("packssdw" | "packusdw", 32, 16) => {
                let narrow =
                    |lane: &Lane<M::Word>| computed(integer::clamp(&lane.bits, to, name.starts_with("packss")), [lane]);
                blocks().flat_map(|(x, y)| x.iter().chain(y)).map(narrow).collect()
            }
            ("pshuf.b", 8, 8) => {
                let picked = blocks().flat_map(|(table, selectors)| selectors.iter().map(|it| select_byte(table, it)));
                self.read_each(picked.collect())
            }
            _ => return None,
        })
    }
}

fn select_byte<W: Word>(table: &[Lane<W>], selector: &Lane<W>) -> Lane<W> {
    let picked = super::vector::extract_element(table, &Lane::plain(selector.bits.resize(4)));
    let mut lane = Lane::select(&selector.bits.sign(), &Lane::plain(selector.bits.number(0)), &picked);
    lane.poison_if(&selector.poison);
    lane
}

/// A count of the lane's width or more shifts everything out.
fn shift<W: Word>(name: &str, ty: &Type, count_type: &Type, lanes: &[Lane<W>], count: &[Lane<W>]) -> Option<Lanes<W>> {
    let (mnemonic, width) = match name.split_once('.')? {
        (mnemonic, "w") => (mnemonic, 16),
        (mnemonic, "d") => (mnemonic, 32),
        (mnemonic, "q") => (mnemonic, 64),
        _ => return None,
    };
    let (direction, form) = mnemonic.split_at_checked(4).filter(|_| *ty.scalar() == Type::Int(width))?;
    let op = match direction {
        "psll" => BinaryOp::Shl,
        "psrl" => BinaryOp::LShr,
        "psra" => BinaryOp::AShr,
        _ => return None,
    };
    let counts = match form {
        "v" if count_type == ty => count.to_vec(),
        "i" if *count_type == Type::Int(32) => vec![count[0].clone(); lanes.len()],
        "" if shape(count_type) == Some((width, BLOCK)) => {
            let low = &count[..(64 / width) as usize];
            vec![computed(W::join(&low.iter().map(|lane| lane.bits.clone()).collect::<Vec<_>>()), low); lanes.len()]
        }
        _ => return None,
    };
    let shifted = |(lane, count): (&Lane<W>, &Lane<W>)| {
        let limit = count.bits.constant(Bits::new(count.bits.width(), width.into()));
        let amount = count.bits.ult(&limit).ite(&count.bits, &limit).resize(width);
        computed(integer::wrapping(op, &lane.bits, &amount), [lane, count])
    };
    Some(lanes.iter().zip(&counts).map(shifted).collect())
}
