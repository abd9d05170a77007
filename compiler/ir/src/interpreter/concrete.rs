//! A concrete word that remembers how it depends on `undef`, so that each read can choose again.

use lockstep_bits::{Bits, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::{collections::BTreeSet, rc::Rc};

/// The numbers from -1 up to this are tried to show that a value is undef.
const SMALL_GUESSES: i64 = 40;

#[derive(Clone, Debug)]
pub struct Concrete {
    /// The value under the choices of this read.
    pub value: Bits,
    origin: Option<Rc<Origin>>,
}

#[derive(Debug)]
enum Origin {
    Undef {
        choice: u32,
    },
    /// An address in this object, before the object has one. It is never read again.
    Address {
        object: u64,
    },
    Computed {
        op: Op,
        operands: SmallVec<[Concrete; 3]>,
    },
}

impl From<Bits> for Concrete {
    fn from(value: Bits) -> Self {
        Self { value, origin: None }
    }
}

impl PartialEq for Concrete {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value && self.origin.as_ref().map(Rc::as_ptr) == other.origin.as_ref().map(Rc::as_ptr)
    }
}

impl Concrete {
    /// A read of `undef` that gave `value`; `choice` is the caller's name for it.
    pub fn undef(choice: u32, value: Bits) -> Self {
        Self { value, origin: Some(Rc::new(Origin::Undef { choice })) }
    }

    pub(super) fn address(object: u64, value: Bits) -> Self {
        Self { value, origin: Some(Rc::new(Origin::Address { object })) }
    }

    pub(super) fn is_undef(&self) -> bool {
        matches!(self.origin.as_deref(), Some(Origin::Undef { .. }))
    }

    /// The object, if the word is an [`address`](Self::address) in it plus a constant.
    pub(super) fn address_of(&self) -> Option<u64> {
        let mut word = self;
        loop {
            word = match word.origin.as_deref()? {
                Origin::Address { object } => return Some(*object),
                Origin::Computed { op: Op::Add | Op::Sub, operands } if operands[1].origin.is_none() => &operands[0],
                Origin::Computed { op: Op::Add, operands } if operands[0].origin.is_none() => &operands[1],
                _ => return None,
            };
        }
    }

    pub(super) fn depends_on_address(&self) -> bool {
        self.leaves().iter().any(|leaf| matches!(leaf.origin.as_deref(), Some(Origin::Address { .. })))
    }

    /// Computes the words again, with `replace(choice, width)` in the place of each `undef`. Gives the work done.
    pub fn reread<'w>(words: impl Iterator<Item = &'w mut Self>, mut replace: impl FnMut(u32, u32) -> Self) -> usize {
        // The old words stay alive meanwhile, so that their addresses stay unique.
        let (mut done, mut old) = (FxHashMap::default(), Vec::new());
        for word in words.filter(|word| word.origin.is_some()) {
            let new = word.recompute(&mut done, &mut replace);
            old.push(std::mem::replace(word, new));
        }
        done.len()
    }

    /// Looks for choices of `undef` under which the word has another value.
    ///
    /// Tries small and extreme choices and the constants that the word is computed from, so it can miss rare ones.
    pub(super) fn can_change(&self) -> bool {
        if self.origin.is_none() {
            return false;
        }
        let near_constants = self.constants().into_iter().flat_map(|k| [k.neg(), k.not(), k.add(&k.number(1)), k]);
        let mut guesses = (-1..SMALL_GUESSES).map(|small| Bits::from_i64(64, small)).chain(near_constants);
        let changes_with = |guess: &dyn Fn(u32) -> Bits| {
            // All choices alike, then only one of them, since equal choices can cancel.
            [usize::MAX, 1].into_iter().any(|count| {
                let (mut other, mut choices) = (self.clone(), 0..count);
                let choose = |_, width| choices.next().map_or_else(|| Bits::zero(width), |_| guess(width)).into();
                Self::reread(std::iter::once(&mut other), choose);
                other.value != self.value
            })
        };
        changes_with(&Bits::signed_min)
            || changes_with(&Bits::signed_max)
            || guesses.any(|guess| changes_with(&|width| guess.resize_signed(width)))
    }

    /// The operands in its computation that do not depend on `undef`.
    fn constants(&self) -> BTreeSet<Bits> {
        self.leaves().into_iter().filter_map(Word::known).cloned().collect()
    }

    /// The operands in its computation that are not computed.
    fn leaves(&self) -> Vec<&Self> {
        let (mut leaves, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![self]);
        while let Some(word) = stack.pop() {
            match word.origin.as_deref() {
                Some(origin @ Origin::Computed { operands, .. }) => {
                    stack.extend(seen.insert(std::ptr::from_ref(origin)).then_some(operands).into_iter().flatten());
                }
                _ => leaves.push(word),
            }
        }
        leaves
    }

    fn recompute(&self, done: &mut FxHashMap<*const Origin, Self>, replace: &mut impl FnMut(u32, u32) -> Self) -> Self {
        let Some(origin) = &self.origin else { return self.clone() };
        if let Some(known) = done.get(&Rc::as_ptr(origin)) {
            return known.clone();
        }
        let new = match &**origin {
            Origin::Undef { choice } => replace(*choice, self.width()),
            Origin::Address { .. } => self.clone(),
            Origin::Computed { op, operands, .. } => crate::with_stack(|| {
                let operands: SmallVec<[_; 3]> =
                    operands.iter().map(|operand| operand.recompute(done, replace)).collect();
                Self::apply(*op, &operands.iter().collect::<SmallVec<[_; 3]>>())
            }),
        };
        done.insert(Rc::as_ptr(origin), new.clone());
        new
    }
}

impl Drop for Origin {
    fn drop(&mut self) {
        if let Origin::Computed { operands, .. } = self {
            crate::with_stack(|| operands.clear());
        }
    }
}

impl Word for Concrete {
    fn width(&self) -> u32 {
        self.value.width()
    }

    fn constant(&self, bits: Bits) -> Self {
        bits.into()
    }

    fn apply(op: Op, operands: &[&Self]) -> Self {
        if let (Op::Ite, Some(condition)) = (op, operands[0].known()) {
            return operands[if condition.is_one() { 1 } else { 2 }].clone();
        }
        let value = op.eval(&operands.iter().map(|operand| &operand.value).collect::<SmallVec<[_; 3]>>());
        let open = operands.iter().any(|operand| operand.origin.is_some());
        let origin =
            open.then(|| Rc::new(Origin::Computed { op, operands: operands.iter().copied().cloned().collect() }));
        Self { value, origin }
    }

    fn known(&self) -> Option<&Bits> {
        self.origin.is_none().then_some(&self.value)
    }
}
