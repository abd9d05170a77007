//! What the semantics asks of the world that it runs in.

use super::{Byte, CallSite, Lane, Lanes};
use crate::{GlobalId, Opcode, Type, Value};
use lockstep_bits::{Bits, Rounding, Word};

/// A construct without a model, named for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unsupported(pub String);

impl Unsupported {
    pub fn new(construct: impl ToString) -> Self {
        Self(construct.to_string())
    }
}

/// The cause of undefined behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("division by zero or poison")]
    DivisionByZero,
    #[error("signed division overflows")]
    DivisionOverflow,
    #[error("fixed-point arithmetic overflows")]
    FixedPointOverflow,
    #[error("the rounding mode is not the one that is assumed")]
    RoundingMode,
    #[error("branch on poison or undef")]
    Branch,
    #[error("reached `unreachable`")]
    Unreachable,
    #[error("the assumption does not hold")]
    Assumption,
    #[error("poison or undef where `noundef` is promised")]
    NoUndef,
    #[error("a pointer promised to be dereferenceable is not")]
    NotDereferenceable,
    #[error("the address or length is poison or undef")]
    IllDefinedAddress,
    #[error("access outside the pointer's object")]
    OutOfBounds,
    #[error("access to an object outside its lifetime")]
    Dead,
    #[error("misaligned access")]
    Misaligned,
    #[error("write to read-only memory")]
    ReadOnly,
    #[error("`memcpy` of overlapping ranges")]
    Overlap,
    #[error("the callee is not a function of this type and calling convention")]
    BadCallee,
    #[error("the callee has undefined behaviour")]
    InCallee,
    #[error("a `tail` call accesses its caller's stack")]
    TailCall,
    #[error("a `noreturn` function returns")]
    NoReturn,
    #[error("a `nounwind` function unwinds")]
    NoUnwind,
    #[error("a `willreturn` function does not come back")]
    WillReturn,
    #[error("`free` of a pointer that is not a live heap allocation")]
    BadFree,
    #[error("an access that the function's attributes forbid")]
    Forbidden,
    #[error("accesses overlap that are promised not to")]
    Aliasing,
    #[error("a store to bytes that the source does not write")]
    Unwritten,
}

/// What a float operation chooses.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// Of the result (0) or of an operand (from 1).
    SignOfZero(u8),
    WhichNan,
    PreferredNan,
    QuietNan,
    SignOfNan,
    Fusion,
}

impl Purpose {
    /// A different small number for each.
    pub fn number(self) -> u32 {
        match self {
            Purpose::WhichNan => 0,
            Purpose::PreferredNan => 1,
            Purpose::QuietNan => 2,
            Purpose::SignOfNan => 3,
            Purpose::Fusion => 4,
            Purpose::SignOfZero(position) => 5 + u32::from(position),
        }
    }
}

/// Values and free choices.
pub trait Domain {
    type Word: Word;

    fn constant(&self, bits: Bits) -> Self::Word;

    /// Any value, chosen once.
    fn choice(&mut self, width: u32) -> Self::Word;

    /// As `choice`. Choices for one purpose are likely to answer each other in a proof.
    fn choice_for(&mut self, _purpose: Purpose, width: u32) -> Self::Word {
        self.choice(width)
    }

    /// Any value, chosen afresh at each read.
    fn undef(&mut self, width: u32) -> Self::Word;

    /// Makes the per-read choices in `lanes` afresh. Lanes that shared a choice share the new one.
    fn reread(&mut self, lanes: &mut [Lane<Self::Word>]);

    /// As `reread`, but the new choices are made once, for all later reads.
    fn settle(&mut self, lanes: &mut [Lane<Self::Word>]);

    /// As `settle`, for a value that is only decides where to go, or what to access.
    fn settle_decision(&mut self, lanes: &mut [Lane<Self::Word>]) {
        self.settle(lanes);
    }

    /// The operands of one instruction have been read. A domain whose `reread` does less makes them independent here.
    fn separate(&mut self, _operands: &mut [Lanes<Self::Word>]) {}

    /// As `settle`, for a read that is only compared with the `first`.
    fn second_read(&mut self, lanes: &mut [Lane<Self::Word>], _first: &[Lane<Self::Word>]) {
        self.settle(lanes);
    }

    /// Whether another read of `value` can give something other than `settled`, which was one read of it.
    fn varies(&mut self, value: &[Lane<Self::Word>], settled: &[Lane<Self::Word>]) -> Self::Word {
        let mut other: Lanes<_> = value.into();
        self.second_read(&mut other, settled);
        let differences = other
            .iter()
            .zip(settled)
            .flat_map(|(a, b)| a.defined_words().zip(b.defined_words()))
            .map(|(a, b)| a.differs(b));
        self.constant(Bits::from_bool(false)).or_any(differences)
    }
}

/// The addresses of an object, at the index width of one address space.
#[derive(Clone)]
pub struct Extent<W> {
    /// If true, `start <= end`, and the size fits a signed index.
    pub exists: W,
    pub start: W,
    pub end: W,
}

/// What may be done with an object now.
pub struct Access<W> {
    pub alive: W,
    pub writable: W,
    pub on_stack: W,
}

/// Where an access starts. If it is out of bounds or misaligned, undefined behaviour has been reported already.
#[derive(Clone, PartialEq)]
pub struct Place<W> {
    pub object: W,
    /// At the index width.
    pub address: W,
    pub space: u32,
    pub align: u64,
}

/// What a range of memory is given.
#[derive(PartialEq)]
pub enum Bulk<W> {
    Fill(Byte<W>),
    /// A stack object outside its lifetime reads as poison.
    Copy {
        source: Place<W>,
        is_expired: W,
    },
}

fn no_memory<T>() -> Result<T, Unsupported> {
    Err(Unsupported::new("memory or a call, where only values are modelled"))
}

/// Undefined behaviour, memory and calls. The defaults are those of a machine that has only values.
pub trait Machine: Domain {
    /// The width of the number that identifies an object. Numbers below [`super::FIRST_OBJECT`] are reserved.
    const OBJECT_WIDTH: u32 = 8;
    /// A longer `memset`, `memcpy` or `memmove` goes to [`Machine::write_many`].
    const MAX_ACCESS: u64 = 0;
    /// The most bytes in the initialiser of a global.
    const MAX_INITIALIZER: u64 = 0;

    /// Whether it takes each instruction that is [opaque](super::Plan::is_opaque) as an event, and follows exceptions.
    const HAS_EVENTS: bool = false;

    fn undefined_if(&mut self, condition: Self::Word, fault: Fault);

    /// Whether the execution has certainly ended: it is undefined, or a callee did not return.
    fn halted(&self) -> bool {
        false
    }

    /// Whether one behaviour that the program may have is enough, so that a promise without a model can be dropped.
    fn may_ignore_promises(&self) -> bool {
        false
    }

    /// The source of a rewrite may do more here than the model says, so a difference is no counterexample.
    fn inexact_if(&mut self, _condition: &Self::Word, _reason: &str) {}

    fn inexact(&mut self, reason: &str) {
        self.inexact_if(&self.constant(Bits::from_bool(true)), reason);
    }

    /// What a set of rewrite-based fast-math flags may make of an exact result.
    fn approximate(&mut self, _flags: &Self::Word, exact: &Self::Word) -> Self::Word {
        exact.clone()
    }

    /// A function of the operands of which only the name is known.
    fn uninterpreted(&mut self, name: &str, _width: u32, _operands: &[Self::Word]) -> Result<Self::Word, Unsupported> {
        Err(Unsupported::new(name))
    }

    /// The mode in force, as [`Rounding::word`] numbers it.
    fn rounding_mode(&mut self) -> Self::Word {
        Rounding::NearestEven.word(&self.constant(Bits::from_bool(false)))
    }

    /// The address of a variable or function.
    fn global(&mut self, _id: GlobalId) -> Result<Lane<Self::Word>, Unsupported> {
        no_memory()
    }

    fn cast_address_space(
        &mut self,
        _pointer: &Lane<Self::Word>,
        _from: u32,
        _to: u32,
    ) -> Result<Lane<Self::Word>, Unsupported> {
        no_memory()
    }

    fn extent(&mut self, object: &Self::Word, _space: u32) -> Extent<Self::Word> {
        Extent { exists: object.truth(false), start: object.clone(), end: object.clone() }
    }

    fn access(&mut self, object: &Self::Word) -> Access<Self::Word> {
        Access { alive: object.truth(false), writable: object.truth(false), on_stack: object.truth(false) }
    }

    /// Whether the object is on the stack of the running function. A machine that does not know says no.
    fn in_own_frame(&mut self, object: &Self::Word) -> Self::Word {
        object.truth(false)
    }

    /// A new, live, uninitialised stack object for the instruction `site`.
    fn allocate(
        &mut self,
        _site: Value,
        _size: &Self::Word,
        _align: u64,
        _space: u32,
    ) -> Result<Lane<Self::Word>, Unsupported> {
        no_memory()
    }

    /// Starts or ends the lifetime of a stack object. Either makes it uninitialised.
    fn set_alive(&mut self, _object: &Self::Word, _alive: bool) -> Result<(), Unsupported> {
        no_memory()
    }

    fn read(&mut self, _place: &Place<Self::Word>, _len: u64) -> Result<Vec<Byte<Self::Word>>, Unsupported> {
        no_memory()
    }

    fn write(&mut self, _place: &Place<Self::Word>, _bytes: Vec<Byte<Self::Word>>) {}

    /// Writes `len` bytes, which may be none. The place matters only if there are some.
    fn write_many(
        &mut self,
        _place: &Place<Self::Word>,
        _len: &Self::Word,
        _contents: Bulk<Self::Word>,
    ) -> Result<(), Unsupported> {
        match self.halted() {
            true => Ok(()),
            false => Err(Unsupported(format!("access of more than {} bytes", Self::MAX_ACCESS))),
        }
    }

    /// The address of an object becomes an integer, from which anyone may make a pointer to it.
    fn expose(&mut self, _object: &Self::Word) {}

    /// Calls anything but a modelled intrinsic. The result matters only if the callee returns.
    fn call(&mut self, _call: CallSite<'_, Self::Word>) -> Result<Lanes<Self::Word>, Unsupported> {
        no_memory()
    }

    /// An opaque instruction that is not a call. Two with the same `description` and operands do the same.
    fn opaque(
        &mut self,
        _description: String,
        _operands: Vec<(Type, Lanes<Self::Word>)>,
        _result: &Type,
    ) -> Result<Lanes<Self::Word>, Unsupported> {
        no_memory()
    }

    /// Goes on after the call of an `invoke` even if it unwinds, and gives whether it did.
    fn catch(&mut self) -> Self::Word {
        self.constant(Bits::from_bool(false))
    }

    /// The provenance that `inttoptr` gives.
    fn object_at(&mut self, _address: &Self::Word, _space: u32) -> Result<Self::Word, Unsupported> {
        Err(Unsupported::new("inttoptr"))
    }

    /// The next choices belong to `value`: an instruction, a parameter, or a phi whose operand is read.
    fn begin(&mut self, _value: Value) {}

    /// An operation on values has given this result, in an instruction or in a constant.
    fn computed(&mut self, _opcode: &Opcode, _operands: &[Lanes<Self::Word>], _result: &mut [Lane<Self::Word>]) {}

    /// The machine may put in its place a value that it refines.
    fn defined(&mut self, _value: Value, _lanes: &mut [Lane<Self::Word>]) {}
}
