//! Intrinsics.

use super::{Leaves, Translator, memory::Pointer};
use crate::{
    Fallible,
    dag::{Extension, Kind, as_number, number},
    rule_sets::MAX_WIDTH,
};
use lockstep_ir::{
    BinaryOp::{self, *},
    Call, Flags, Instruction,
    IntPredicate::*,
    Operand, Type,
};
use lockstep_rules::{Head, NodeOp};
use smallvec::smallvec;

/// A longer copy or fill calls the C library, unless it must be inline.
const MAX_INLINE_PIECES: usize = 4;
const MAX_FORCED_PIECES: usize = 4096;

const WITHOUT_CODE: [&str; 12] = [
    "lifetime.start",
    "lifetime.end",
    "dbg.value",
    "dbg.declare",
    "dbg.label",
    "assume",
    "donothing",
    "sideeffect",
    "experimental.noalias.scope.decl",
    "prefetch",
    "va_end",
    "invariant.end",
];

impl Translator<'_> {
    /// `widths` are those of the result's scalars. The caller checks the result against them.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        instruction: &Instruction,
        call: &Call,
        widths: &[u32],
    ) -> Fallible<Leaves> {
        if WITHOUT_CODE.contains(&name) {
            return Ok(Leaves::new());
        }
        let arguments = call.arguments(&instruction.operands).iter().map(|argument| self.scalar(argument));
        let arguments = arguments.collect::<Fallible<Vec<_>>>()?;
        if let Some(width) = arguments.iter().map(|argument| self.dag.width(argument)).find(|&width| width > MAX_WIDTH)
        {
            return Err(format!("`llvm.{name}` of i{width}"));
        }
        if let Some(pseudo) = self.context.backend.pseudo(name) {
            return self.pseudo(name, &pseudo, &arguments);
        }
        if let Some((head, _)) = Head::of(self.context.module, instruction) {
            let mut arguments = arguments;
            if head.operation().has_immediate() && as_number(&arguments[1]).is_none() {
                // The flag only adds poison, and rules need it to be a number.
                arguments[1] = number(1, 0);
            }
            return self.pure_intrinsic(head, widths[0], &arguments).map(|result| smallvec![result]);
        }
        let (signed, operation) = (name.starts_with('s'), name.strip_prefix(['s', 'u']).unwrap_or_default());
        let sizes: Vec<_> = arguments.iter().map(|argument| self.dag.width(argument)).collect();
        let (are_alike, is_pointer) =
            (sizes.len() == 2 && sizes[0] == sizes[1], |position| sizes.get(position) == Some(&self.word_bits));
        let (first_is_pointer, both_are_pointers) = (is_pointer(0), is_pointer(0) && is_pointer(1));
        if instruction.operands.iter().any(|operand| self.segment_of(self.body.type_of(operand)).is_some()) {
            return Err(format!("`llvm.{name}` on a segment"));
        }
        let pointer = |position: usize| Pointer {
            segment: None,
            address: arguments[position].clone(),
            align: call.argument_attributes[position].int("align").unwrap_or(1),
            is_volatile: arguments.get(3).and_then(as_number).is_some_and(|flag| flag.is_one()),
        };
        Ok(match (name, &arguments[..], widths) {
            (_, [a, b], _)
                if are_alike
                    && let Some(op) = operation.strip_suffix(".with.overflow").and_then(BinaryOp::from_keyword) =>
            {
                self.with_overflow(op, signed, a, b)?
            }
            ("scmp" | "ucmp", [a, b], &[width]) if are_alike && width > 1 => {
                let [above, below] = if signed { [Sgt, Slt] } else { [Ugt, Ult] }.map(|predicate| {
                    let holds = self.compare(predicate, a, b);
                    self.resize(&holds, width, Extension::Zero(1))
                });
                smallvec![self.binary(Sub, &above, &below)]
            }
            ("sshl.sat" | "ushl.sat", [a, b], _) if are_alike => smallvec![self.saturating_shift(signed, a, b)],
            ("ptrmask", [a, b], _) if are_alike => smallvec![self.binary(And, a, b)],
            ("expect" | "expect.with.probability" | "threadlocal.address" | "ssa.copy", [value, ..], _) => {
                smallvec![value.clone()]
            }
            ("launder.invariant.group" | "strip.invariant.group" | "invariant.start", [.., pointer], _) => {
                smallvec![pointer.clone()]
            }
            ("is.constant", [value], _) => smallvec![number(1, as_number(value).is_some().into())],
            ("objectsize", [_, least, ..], &[width]) => {
                smallvec![number(width, as_number(least).map_or(0, |least| least.low_u64() as i64 - 1))]
            }
            ("stacksave", [], _) => smallvec![self.read_stack_pointer()],
            (_, _, [_, ..]) => return Err(format!("the intrinsic `llvm.{name}`")),
            _ => {
                match (name, &arguments[..]) {
                    ("trap" | "ubsantrap", _) => drop(self.effect(Kind::Trap, [])),
                    ("stackrestore", [saved]) if first_is_pointer => self.write_stack_pointer(saved.clone()),
                    ("memcpy" | "memcpy.inline" | "memmove", [_, _, len, _]) if both_are_pointers => {
                        self.copy_memory(name, &pointer(0), &pointer(1), len)?
                    }
                    ("memset" | "memset.inline", [_, byte, len, _]) if first_is_pointer && sizes[1] == 8 => {
                        self.fill_memory(name, &pointer(0), byte, len)?
                    }
                    ("va_start", [list]) if first_is_pointer => self.va_start(list)?,
                    ("va_copy", [to, from]) if both_are_pointers => self.va_copy(to, from)?,
                    _ => return Err(format!("the intrinsic `llvm.{name}`")),
                }
                Leaves::new()
            }
        })
    }

    fn pure_intrinsic(&mut self, head: Head, width: u32, arguments: &[Operand]) -> Fallible<Operand> {
        match head {
            Head::Intrinsic("bswap") if !width.is_multiple_of(16) => Err(format!("`llvm.bswap` of i{width}")),
            // The rule for an odd width divides, and no rule divides a value this wide.
            Head::Intrinsic(name @ ("fshl" | "fshr"))
                if self.needs_wide_division(width) && !width.is_power_of_two() =>
            {
                let whole = number(width, width.into());
                let amount = self.wide_division(URem, &arguments[2], &whole)?;
                let rest = self.binary(Sub, &whole, &amount);
                let (up, down, kept) = if name == "fshl" { (&amount, &rest, 0) } else { (&rest, &amount, 1) };
                let (high, low) = (self.binary(Shl, &arguments[0], up), self.binary(LShr, &arguments[1], down));
                let (joined, is_zero) = (self.binary(Or, &high, &low), self.compare(Eq, &amount, &number(width, 0)));
                Ok(self.select(&is_zero, &arguments[kept], &joined))
            }
            _ => Ok(self.dag.compute(head, width, Flags::empty(), arguments)),
        }
    }

    fn with_overflow(&mut self, op: BinaryOp, signed: bool, a: &Operand, b: &Operand) -> Fallible<Leaves> {
        let (width, how) = (self.dag.width(a), if signed { Extension::Sign(0) } else { Extension::Zero(0) });
        match op {
            Add | Sub => {
                Ok(smallvec![self.binary(op, a, b), self.pure(Head::Node(NodeOp::Overflows(op, signed)), 1, &[a, b])])
            }
            Mul => {
                let wide = self.dag.promoted(2 * width);
                let [a, b] = [a, b].map(|factor| self.resize(factor, wide, how));
                let exact = self.binary(Mul, &a, &b);
                let product = self.resize(&exact, width, how);
                let widened = self.resize(&product, wide, how);
                Ok(smallvec![product, self.compare(Ne, &exact, &widened)])
            }
            _ => Err(format!("`{}` with overflow", op.keyword())),
        }
    }

    fn saturating_shift(&mut self, signed: bool, a: &Operand, amount: &Operand) -> Operand {
        let (width, shifted) = (self.dag.width(a), self.binary(Shl, a, amount));
        let restored = self.binary(if signed { AShr } else { LShr }, &shifted, amount);
        let (overflows, mut limit) = (self.compare(Ne, a, &restored), number(width, -1));
        if signed {
            let (sign, greatest) =
                (self.with_number(AShr, a, (width - 1).into()), lockstep_bits::Bits::signed_max(width));
            limit = self.binary(Xor, &sign, &crate::dag::constant(greatest));
        }
        self.select(&overflows, &limit, &shifted)
    }

    /// `None` if the library is to do the work.
    fn inline_pieces(&self, name: &str, len: &Operand, align: u64) -> Fallible<Option<Vec<(u64, u8)>>> {
        let most = if name.ends_with(".inline") { MAX_FORCED_PIECES } else { MAX_INLINE_PIECES };
        let pieces = as_number(len)
            .and_then(|len| len.to_u64())
            .map(|len| self.pieces(len, align).take(most + 1).collect::<Vec<_>>());
        match pieces.filter(|pieces| pieces.len() <= most) {
            None if name.ends_with(".inline") => Err(format!("`llvm.{name}` of this length")),
            pieces => Ok(pieces),
        }
    }

    pub(super) fn copy_memory(&mut self, name: &str, to: &Pointer, from: &Pointer, len: &Operand) -> Fallible<()> {
        let Some(pieces) = self.inline_pieces(name, len, to.align.min(from.align))? else {
            let len = self.resize(len, self.word_bits, Extension::Zero(0));
            return self.call_named(name, &[&to.address, &from.address, &len], &Type::Void).map(drop);
        };
        // A `memmove` fits in one group, so it reads everything before it writes.
        for group in pieces.chunks(MAX_INLINE_PIECES) {
            let words: Vec<_> = group.iter().map(|&piece| self.load_piece(from, piece, true)).collect();
            group.iter().zip(words).for_each(|(&piece, word)| self.store_piece(to, piece, word));
        }
        Ok(())
    }

    fn fill_memory(&mut self, name: &str, to: &Pointer, byte: &Operand, len: &Operand) -> Fallible<()> {
        let mut word = self.resize(byte, self.word_bits, Extension::Zero(8));
        let Some(pieces) = self.inline_pieces(name, len, to.align)? else {
            let len = self.resize(len, self.word_bits, Extension::Zero(0));
            return self.call_named(name, &[&to.address, &word, &len], &Type::Void).map(drop);
        };
        for doubling in 0..pieces.first().map_or(0, |(_, longest)| longest.ilog2()) {
            let shifted = self.with_number(Shl, &word, 8 << doubling);
            word = self.binary(Or, &word, &shifted);
        }
        pieces.into_iter().for_each(|piece| self.store_piece(to, piece, word.clone()));
        Ok(())
    }
}
