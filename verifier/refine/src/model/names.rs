//! The symbol for each unknown of the world and each choice of a side. The encoding and the replay share them.

use crate::Side;
use lockstep_ir::{Value, semantics::Purpose};
use lockstep_smt::{Bias, Declaration, Level, Symbol, Symbols};
use rustc_hash::FxHashMap;
use std::{
    cell::{Ref, RefCell},
    rc::Rc,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Bits,
    Poison,
    Undef,
    Object,
}

/// Something that the world decides, alike for both sides. Zero is the harmless answer wherever there is one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unknown {
    Argument {
        param: usize,
        lane: usize,
        part: Part,
        is_pointer: bool,
    },
    /// Where the object with this number starts, in units of its alignment.
    Placement(u64),
    /// Where the object with this number ends, if it is defined elsewhere.
    Limit(u64),
    /// Of an object that the functions do not name, in an address space.
    Start(u32),
    End(u32),
    Dead,
    ReadOnly,
    /// A byte, by object and address.
    Initial(Part),
    /// A byte, by call number, object and address.
    AfterCall(Part),
    /// By call number and object.
    Freed,
    /// By call number: the callee does not return, and if so, whether it unwinds.
    Stops,
    Unwinds,
    Result {
        lane: usize,
        part: Part,
    },
    /// By the arguments of a callee that depends on nothing else. Without a lane: it has undefined behaviour.
    Pure {
        callee: Rc<str>,
        lane: Option<(usize, Part)>,
    },
    /// A phi of a loop's header in any iteration. If it is a set: by the choice of a read.
    Carried {
        index: usize,
        side: Side,
        phi: usize,
        lane: usize,
        part: Part,
    },
    /// A byte at a loop's header, by the loop's index, object, address and, if it may be undef, the choice of a read.
    AtHeader(Part),
    /// A once-only choice of both sides, by the number of events before it.
    Choice {
        purpose: Option<u32>,
        ordinal: u32,
    },
    /// The allocation of the object with this number fails.
    Fails(u64),
    /// By an object and the other arguments: this family's `free` does not take it.
    Rejects(Rc<str>),
    /// A summary of memory after a change, by the summary before it and by the change.
    Version(u8),
    /// By the address that `inttoptr` gives in an address space.
    ObjectAt(u32),
    /// By the fast-math flags in use and the exact result.
    Approximation,
    /// An operation that has no model, by its operands.
    Operation(Rc<str>),
    /// By the number of calls so far.
    RoundingMode,
    Cast {
        from: u32,
        to: u32,
        part: Part,
    },
}

/// What is running when a choice is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Occasion {
    Initializers,
    /// `visit` counts the runs of blocks.
    Instruction {
        visit: u32,
        value: Value,
    },
    /// Picking one byte of a range that an instruction of `writer` wrote.
    Position {
        writer: Side,
        visit: u32,
        value: Value,
    },
    /// Reading back what an instruction of `writer` wrote.
    Observation {
        writer: Side,
        visit: u32,
        value: Value,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub side: Side,
    pub occasion: Occasion,
    /// Counts the choices of the occasion.
    pub ordinal: u32,
}

impl Site {
    pub fn new(side: Side, occasion: Occasion) -> Self {
        Self { side, occasion, ordinal: 0 }
    }
}

/// Where an undef comes from, in a tied run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Undef {
    Operand,
    Initializer,
    Uninitialised,
    Padding,
}

/// Why a tied run needs a new read in the place of an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reread {
    First,
    Operand(u32),
    Lane(Site),
    Stored { address: u32, len: usize },
    Frozen { ordinal: u32, events: u32 },
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    SharedUndef(Undef, u32, u32),
    Copy(Symbol, Reread),
    Unknown(Unknown, u32, Vec<u32>),
    Choice(Site, Level, u32, Option<Symbol>),
    ArgumentRead(Side, Symbol),
}

pub(crate) struct Names<'g> {
    pub symbols: &'g Symbols,
    known: RefCell<FxHashMap<Key, Symbol>>,
    origins: RefCell<FxHashMap<Symbol, (Undef, u32, u32)>>,
    meanings: RefCell<FxHashMap<Symbol, Unknown>>,
}

/// The source answers whatever the target chooses, but a choice made once cannot answer one made per read.
fn level(side: Side, per_read: bool) -> Level {
    match (side, per_read) {
        (Side::Target, false) => Level::Input,
        (Side::Source, false) => Level::Reply,
        (Side::Target, true) => Level::Probe,
        (Side::Source, true) => Level::ProbeReply,
    }
}

impl<'g> Names<'g> {
    pub fn new(symbols: &'g Symbols) -> Self {
        Self { symbols, known: RefCell::default(), origins: RefCell::default(), meanings: RefCell::default() }
    }

    fn symbol(&self, key: Key, declaration: impl FnOnce(u32) -> Declaration) -> Symbol {
        let mut known = self.known.borrow_mut();
        let count = known.len() as u32;
        *known.entry(key).or_insert_with_key(|key| {
            let symbol = self.symbols.declare(declaration(count));
            if let Key::Unknown(unknown, ..) = key {
                self.meanings.borrow_mut().insert(symbol, unknown.clone());
            }
            symbol
        })
    }

    pub fn unknown(&self, unknown: &Unknown, width: u32, operand_widths: Vec<u32>) -> Symbol {
        self.symbol(Key::Unknown(unknown.clone(), width, operand_widths), |count| Declaration {
            family: matches!(unknown, Unknown::Argument { part: Part::Bits, .. }).then_some(3 * count),
            bias: unknown.bias(),
            ..Declaration::new(unknown.name(), width, Level::Input)
        })
    }

    /// One side's read of an argument that is undef.
    pub fn argument_read(&self, side: Side, argument: Symbol) -> Symbol {
        self.symbol(Key::ArgumentRead(side, argument), |_| self.relative(argument, level(side, true)))
    }

    pub fn choice(&self, site: Site, width: u32, per_read: bool, purpose: Option<Purpose>) -> Symbol {
        let level = level(site.side, per_read);
        self.symbol(Key::Choice(site, level, width, None), |_| Declaration {
            family: Some(purpose.map_or(3 * width + 1 + u32::from(per_read), |purpose| !purpose.number())),
            ..Declaration::new(if per_read { "undef" } else { "choice" }, width, level)
        })
    }

    /// The choice that takes the place of `earlier` in a new read.
    pub fn reread(&self, site: Site, earlier: Symbol, per_read: bool) -> Symbol {
        let level = level(site.side, per_read);
        self.symbol(Key::Choice(site, level, 0, Some(earlier)), |_| self.relative(earlier, level))
    }

    /// A read that both sides of a tied run share.
    pub fn shared_undef(&self, kind: Undef, width: u32, ordinal: u32) -> Symbol {
        let root =
            self.symbol(Key::SharedUndef(kind, width, ordinal), |_| Declaration::new("undef", width, Level::Input));
        let symbol = self.copy_of(root, Reread::First);
        self.origins.borrow_mut().insert(symbol, (kind, width, ordinal));
        symbol
    }

    /// What [`Self::shared_undef`] was given for this read, or for the one that it is a copy of.
    pub fn origin_of(&self, read: Symbol) -> Option<(Undef, u32, u32)> {
        self.origins.borrow().get(&read).copied()
    }

    pub fn copy_of(&self, earlier: Symbol, reason: Reread) -> Symbol {
        let (is_frozen, root) = (matches!(reason, Reread::Frozen { .. }), self.root_of(earlier));
        let level = if is_frozen { Level::Input } else { Level::Probe };
        let copy = self.symbol(Key::Copy(earlier, reason), |_| Declaration {
            bias: Bias::Like(root),
            ..self.relative(earlier, level)
        });
        if let Some(origin) = self.origin_of(earlier).filter(|_| level == Level::Probe) {
            self.origins.borrow_mut().insert(copy, origin);
        }
        copy
    }

    /// The value that all copies of a read have when they agree. It is no read itself.
    pub fn root_of(&self, read: Symbol) -> Symbol {
        if let Bias::Like(root) = self.symbols.get(read).bias { root } else { read }
    }

    fn relative(&self, symbol: Symbol, level: Level) -> Declaration {
        Declaration { level, ..self.symbols.get(symbol).clone() }
    }

    /// The unknowns that have been asked for.
    pub fn unknowns(&self) -> Ref<'_, FxHashMap<Symbol, Unknown>> {
        self.meanings.borrow()
    }
}

impl Unknown {
    pub fn part(&self) -> Option<Part> {
        match self {
            Unknown::Argument { part, .. } | Unknown::Result { part, .. } | Unknown::Cast { part, .. } => Some(*part),
            Unknown::Carried { part, .. } | Unknown::AtHeader(part) => Some(*part),
            Unknown::Initial(part) | Unknown::AfterCall(part) | Unknown::Pure { lane: Some((_, part)), .. } => {
                Some(*part)
            }
            _ => None,
        }
    }

    /// Leans towards pointers that lie inside live objects, and values that are not poison.
    fn bias(&self) -> Bias {
        match self {
            _ if self.part() == Some(Part::Poison) => Bias::MostlyZero,
            Unknown::Dead | Unknown::ReadOnly | Unknown::Freed | Unknown::Stops | Unknown::Pure { lane: None, .. } => {
                Bias::MostlyZero
            }
            Unknown::Fails(_) | Unknown::Rejects(_) => Bias::MostlyZero,
            Unknown::Argument { part: Part::Bits | Part::Object, is_pointer: true, .. } => Bias::Near(0x1000),
            Unknown::Carried { part: Part::Object, .. } => Bias::Near(0x1000),
            Unknown::Start(_) => Bias::Near(0x100),
            Unknown::End(_) => Bias::Near(0x4000),
            Unknown::Limit(_) => Bias::Near(0x7fff_ff00),
            _ => Bias::None,
        }
    }

    fn name(&self) -> String {
        match self {
            Unknown::Argument { param, lane, part, .. } => format!("argument{param}_{lane}_{part:?}"),
            Unknown::Result { lane, part } => format!("result_{lane}_{part:?}"),
            Unknown::Pure { callee, .. } => callee.to_string(),
            other => format!("{other:?}"),
        }
    }
}
