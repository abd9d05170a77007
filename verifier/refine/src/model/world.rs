//! What both sides start from: the arguments, and the objects in memory with their addresses.

use super::{Backend, Part, Unknown, borrowing::SourceAccess, names::Reread};
use crate::{
    Side,
    analysis::{HIDDEN_BIT, OBJECT_WIDTH, Object, ObjectKind, Pair, Reach},
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    DataLayout, Type,
    semantics::{Byte, Extent, Lane, Lanes, Unsupported, leaf_types},
};
use std::cell::RefCell;

/// What an argument without `noundef` may be, apart from a value.
#[derive(Clone, Copy)]
pub(crate) struct Inputs {
    pub undef: bool,
    pub poison: bool,
    /// Both sides make the same choices.
    pub is_tied: bool,
    /// Follows when local objects escape, what calls that only read depend on, and what cannot alias. Otherwise
    /// callees may touch such an object from the start, and every call is an event: coarser, but the terms are smaller.
    pub is_precise: bool,
    /// One concrete path of many steps, on which no callee frees anything.
    pub is_long: bool,
}

pub(crate) struct World<'a, B: Backend> {
    pub backend: B,
    pub pair: &'a Pair<'a>,
    pub inputs: Inputs,
    /// The local objects whose escapes are followed.
    pub tracked: Vec<u64>,
    has_hidden: bool,
    /// The objects whose addresses mattered, each with its address space.
    pub located: RefCell<Vec<(B::Word, u32)>>,
    /// Kept only if the target is machine code.
    pub(super) source_accesses: RefCell<Vec<SourceAccess<B::Word>>>,
}

impl<'a, B: Backend> World<'a, B> {
    pub fn new(backend: B, pair: &'a Pair<'a>, inputs: Inputs) -> Self {
        let follows_escapes = inputs.is_precise && pair.lifted.is_none();
        let tracked = pair.objects.iter().filter(|(_, object)| follows_escapes && object.reach == Reach::Callees);
        Self {
            backend,
            pair,
            inputs,
            tracked: tracked.map(|(number, _)| number).collect(),
            has_hidden: pair.objects.iter().any(|(_, object)| object.privacy.is_some()),
            located: RefCell::default(),
            source_accesses: RefCell::default(),
        }
    }

    /// The objects that have a name in this run.
    pub fn named(&self) -> impl Iterator<Item = (u64, &'a Object)> + use<'a, B> {
        let is_precise = self.inputs.is_precise;
        self.pair.objects.iter().filter(move |(_, object)| is_precise || object.kind != ObjectKind::Fresh)
    }

    /// The named objects that a word may stand for. A coarse run takes a global that the word does not spell out for
    /// one without a name, of which nothing is known.
    pub fn candidates(&self, object: &B::Word) -> impl Iterator<Item = (u64, &'a Object)> + use<'a, B> {
        let spelt_out = (!self.inputs.is_precise).then(|| B::alternatives(object));
        let is_global = |object: &Object| matches!(object.kind, ObjectKind::Variable | ObjectKind::ReadOnly);
        self.named()
            .filter(move |(number, it)| spelt_out.as_ref().is_none_or(|all| !is_global(it) || all.contains(number)))
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = B::Word>) -> B::Word {
        self.truth(false).or_any(conditions)
    }

    pub fn layout(&self) -> &'a DataLayout {
        &self.pair.plan(Side::Source).module.layout
    }

    pub fn word(&self, width: u32, value: u64) -> B::Word {
        self.backend.constant(Bits::new(width, value))
    }

    pub fn truth(&self, value: bool) -> B::Word {
        self.word(1, value.into())
    }

    pub fn object(&self, number: u64) -> B::Word {
        self.word(OBJECT_WIDTH, number)
    }

    pub fn unknown(&self, unknown: Unknown, width: u32, operands: &[B::Word]) -> B::Word {
        if self.pair.lifted.is_some() && unknown.part() == Some(Part::Poison) {
            return self.truth(false);
        }
        self.backend
            .symbol(self.backend.names().unknown(&unknown, width, operands.iter().map(Word::width).collect()), operands)
    }

    /// An object that the caller can reach or, given what has escaped, one that a callee can.
    pub fn unknown_object(&self, unknown: Unknown, escaped: Option<&[B::Word]>, operands: &[B::Word]) -> B::Word {
        let may_be_local = escaped.is_some() && self.named().any(|(_, object)| object.reach == Reach::Callees);
        let mut drawn = self.unknown(unknown, OBJECT_WIDTH - if may_be_local { 1 } else { 2 }, operands);
        if self.has_hidden {
            drawn = drawn.and(&drawn.number(!(1 << HIDDEN_BIT)));
        }
        let drawn = drawn.resize(OBJECT_WIDTH);
        let Some(escaped) = escaped.filter(|_| !self.tracked.is_empty()) else { return drawn };
        let callers = drawn.resize(OBJECT_WIDTH - 2).resize(OBJECT_WIDTH);
        self.tracked.iter().zip(escaped).fold(callers, |rest, (&number, has_escaped)| {
            has_escaped.and(&drawn.equals(&self.object(number))).ite(&self.object(number), &rest)
        })
    }

    /// Maps any object to one that is no private local. Machine code may keep a pointer to one anywhere.
    pub fn not_private(&self, object: B::Word) -> B::Word {
        if self.pair.lifted.is_some() {
            return object;
        }
        let constant = self.word(2, Reach::Nobody as u64).concat(&object.resize(OBJECT_WIDTH - 2));
        object.sign().ite(&constant, &object.resize(OBJECT_WIDTH - 1).resize(OBJECT_WIDTH))
    }

    /// Whether callees can read and write the object, once it has escaped.
    pub fn is_shared(&self, object: &B::Word) -> B::Word {
        object.sign().not()
    }

    /// Whether the object is neither local nor constant.
    pub fn is_callers(&self, object: &B::Word) -> B::Word {
        object.extract(OBJECT_WIDTH - 2, 2).equals_zero()
    }

    /// Whether it is a named object that passes the test.
    pub fn is_named(&self, object: &B::Word, test: impl Fn(&Object) -> bool) -> B::Word {
        match object.known() {
            Some(number) => self.truth(self.numbered(number.low_u64()).is_some_and(test)),
            None => {
                self.any(self.candidates(object).filter(|it| test(it.1)).map(|it| object.equals(&self.object(it.0))))
            }
        }
    }

    pub fn numbered(&self, number: u64) -> Option<&'a Object> {
        self.pair.objects.numbered(number).filter(|object| self.inputs.is_precise || object.kind != ObjectKind::Fresh)
    }

    pub fn is_on_stack(&self, object: &B::Word) -> B::Word {
        self.is_named(object, |named| named.kind == ObjectKind::Stack)
    }

    pub fn null_is_valid(&self, space: u32) -> bool {
        space != 0 || self.pair.plan(Side::Source).null_is_valid()
    }

    /// A value or poison, never undef.
    pub fn unknown_value(
        &self,
        ty: &Type,
        name: impl Fn(usize, Part) -> Unknown,
        escaped: Option<&[B::Word]>,
        operands: &[B::Word],
    ) -> Result<Lanes<B::Word>, Unsupported> {
        let lane = |(index, scalar): (usize, &Type)| Lane {
            bits: self.unknown(name(index, Part::Bits), self.layout().lane_width(scalar), operands),
            poison: self.unknown(name(index, Part::Poison), 1, operands),
            object: matches!(scalar, Type::Ptr(_))
                .then(|| self.unknown_object(name(index, Part::Object), escaped, operands)),
        };
        Ok(leaf_types(ty)?.into_iter().enumerate().map(lane).collect())
    }

    pub fn unknown_byte(
        &self,
        name: fn(Part) -> Unknown,
        escaped: Option<&[B::Word]>,
        operands: &[B::Word],
    ) -> Byte<B::Word> {
        let object = self.unknown_object(name(Part::Object), escaped, operands);
        Byte::new(self.unknown(name(Part::Bits), 8, operands), self.unknown(name(Part::Poison), 1, operands), object)
    }

    pub fn arguments(&self, side: Side) -> Result<Vec<Lanes<B::Word>>, Unsupported> {
        let function = self.pair.plan(Side::Source).function;
        let mut arguments = Vec::new();
        for (param, (ty, attributes)) in function.signature.params.iter().zip(&function.param_attributes).enumerate() {
            let types = leaf_types(ty)?;
            let name = |lane: usize, part| Unknown::Argument {
                param,
                lane,
                part,
                is_pointer: matches!(types[lane], Type::Ptr(_)),
            };
            if let Some((number, copy)) = self.pair.objects.local(side, self.pair.plan(side).body.params[param]) {
                arguments.push([Lane::pointer(self.start_of(number, copy), self.object(number))].into());
                continue;
            }
            let mut lanes = self.unknown_value(ty, name, None, &[])?;
            // Anything else would make the source undefined.
            let well_defined =
                ["noundef", "dereferenceable", "dereferenceable_or_null"].iter().any(|name| attributes.has(name));
            for (index, lane) in lanes.iter_mut().enumerate() {
                if well_defined || !self.inputs.poison {
                    lane.poison = self.truth(false);
                }
                if !well_defined && self.inputs.undef && self.inputs.is_tied {
                    // Its reads may differ or all be the same, which covers any value.
                    let argument =
                        self.backend.names().unknown(&name(index, Part::Bits), lane.bits.width(), Vec::new());
                    lane.bits = self.backend.symbol(self.backend.names().copy_of(argument, Reread::First), &[]);
                } else if !well_defined && self.inputs.undef {
                    let read = self.backend.names().argument_read(
                        side,
                        self.backend.names().unknown(&name(index, Part::Bits), lane.bits.width(), Vec::new()),
                    );
                    lane.bits =
                        self.unknown(name(index, Part::Undef), 1, &[]).ite(&self.backend.symbol(read, &[]), &lane.bits);
                }
            }
            arguments.push(lanes);
        }
        Ok(arguments)
    }

    /// The bits of a pointer to the start of a named object.
    pub fn start_of(&self, number: u64, object: &Object) -> B::Word {
        if let Some((base, offset)) = object.anchor {
            let start = self.start_of(base, self.pair.objects.numbered(base).expect("a named object"));
            return start.add(&start.number(offset));
        }
        let width = self.layout().pointer_width(object.space);
        match object.align.trailing_zeros().min(width - 1) {
            0 => self.unknown(Unknown::Placement(number), width, &[]),
            zeros => self.unknown(Unknown::Placement(number), width - zeros, &[]).concat(&self.word(zeros, 0)),
        }
    }

    pub fn named_extent(&self, number: u64, object: &Object) -> Extent<B::Word> {
        let width = self.layout().index_width(object.space);
        let start = self.start_of(number, object).resize(width);
        let end = if object.may_be_larger {
            self.unknown(Unknown::Limit(number), width, &[])
        } else {
            start.add(&self.word(width, object.size))
        };
        Extent { exists: self.truth(true), start, end }
    }

    pub fn extent(&self, object: &B::Word, space: u32) -> Extent<B::Word> {
        let width = self.layout().index_width(space);
        let unnamed = |object: &B::Word| {
            let bound = |unknown| self.unknown(unknown, width, std::slice::from_ref(object));
            let (start, end, null) = (bound(Unknown::Start(space)), bound(Unknown::End(space)), object.equals_zero());
            let extent = Extent { exists: self.truth(true), start, end };
            // Where null is valid, object zero is the one that lies there.
            let placed = if self.null_is_valid(space) { null.equals(&extent.start.equals_zero()) } else { null.not() };
            Extent { exists: placed.and(&extent.is_possible(self.null_is_valid(space))), ..extent }
        };
        let named = |number, named: &Object| {
            if named.space == space { self.named_extent(number, named) } else { unnamed(&self.object(number)) }
        };
        let mut located = self.located.borrow_mut();
        if !located.iter().any(|(known, known_space)| known == object && *known_space == space) {
            located.push((object.clone(), space));
        }
        self.by_object(object, named, || unnamed(object), |condition, a, b| Extent::select(condition, &a, &b))
    }

    /// `named` for whichever named object this is, else `unnamed`.
    pub fn by_object<T>(
        &self,
        object: &B::Word,
        mut named: impl FnMut(u64, &Object) -> T,
        unnamed: impl FnOnce() -> T,
        select: impl Fn(&B::Word, T, T) -> T,
    ) -> T {
        if let Some(number) = object.known().map(Bits::low_u64) {
            return self.numbered(number).map_or_else(unnamed, |known| named(number, known));
        }
        let candidates =
            self.candidates(object).map(|(number, known)| (object.equals(&self.object(number)), number, known));
        let candidates = candidates.filter(|(is_it, ..)| !is_it.is_false());
        candidates.fold(unnamed(), |rest, (is_it, number, known)| select(&is_it, named(number, known), rest))
    }
}
