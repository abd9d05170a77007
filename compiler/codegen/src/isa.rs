//! Machine instructions, and what the assembler, the disassembler and the provers need of an instruction set.

use crate::assembly::{Expr, Reader, Relocation, SymbolId, Unit};
use object::{Architecture, elf};
use smallvec::SmallVec;

/// A row of a target's table, with its operands.
#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    pub row: u16,
    pub args: SmallVec<[Arg; 4]>,
    /// A shorter encoding with the same meaning may take its place.
    pub may_shrink: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    Reg(u8),
    Imm(i64),
    /// The `operator` is the target's, such as `%hi`. Zero is none.
    Symbol {
        symbol: SymbolId,
        addend: i64,
        operator: u8,
    },
}

pub type Distances<'a> = &'a dyn Fn(SymbolId, i64) -> Option<i64>;

#[derive(Default)]
pub struct Encoded {
    pub bytes: SmallVec<[u8; 16]>,
    /// Their offsets are from the first of these bytes.
    pub relocations: Vec<Relocation>,
}

/// What one instruction does, given the values of its operands.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect<W> {
    /// Its first operand gets this value.
    Write(W),
    /// Its first operand gets these bytes of memory, extended.
    Load {
        address: W,
        len: u8,
        signed: bool,
    },
    /// If the condition holds, these bytes of memory replace the low ones of `old`. They may be read even if it does not.
    LoadIf {
        condition: W,
        address: W,
        len: u8,
        old: W,
    },
    /// The value is as wide as the access.
    Store {
        address: W,
        value: W,
    },
    Branch {
        condition: W,
        target: W,
    },
    /// Its first operand gets the address of the next instruction.
    Jump {
        target: W,
    },
    Nothing,
    SystemCall,
    Trap,
}

pub trait Isa: Send + Sync {
    /// The width of an address and of a register.
    fn word_bits(&self) -> u32;
    fn is_big_endian(&self) -> bool;
    fn code_alignment(&self) -> u64;
    fn elf_header(&self) -> (Architecture, elf::FileFlags);
    /// If it is a number, the header's architecture only says how the file is laid out.
    fn machine(&self) -> crate::relocatable::Machine {
        crate::relocatable::Machine::Named(self.elf_header().0)
    }

    fn platform(&self) -> &'static crate::Platform {
        &crate::Platform::PLAIN
    }

    /// By their numbers in [`Arg::Reg`].
    fn register_names(&self) -> &'static [&'static str];

    /// Otherwise `llvm-mc` reads its instructions.
    fn has_assembler(&self) -> bool {
        true
    }
    fn syntax(&self) -> Box<dyn Syntax>;
    /// The directives that a printed unit starts with.
    fn preamble(&self) -> String;
    fn print(&self, inst: &Inst, unit: &Unit) -> String;

    /// The shortest form that has at least `min_len` bytes. If linking cannot change how far the instruction's symbol is
    /// from it, that is the `distance`.
    fn encode(&self, inst: &Inst, distance: Option<i64>, min_len: usize) -> Result<Encoded, String>;
    /// As [`Isa::encode`], for an instruction that may have several symbols. `distances` takes one with its addend.
    fn encode_with(&self, inst: &Inst, distances: Distances<'_>, min_len: usize) -> Result<Encoded, String> {
        self.encode(inst, inst.symbol().and_then(|(symbol, addend)| distances(symbol, addend)), min_len)
    }
    /// The first instruction of at least one byte, if it is in the table, and its length.
    fn decode(&self, bytes: &[u8]) -> (Option<Inst>, usize);
    /// As [`Isa::decode`], for a listing, where earlier instructions may change how this one is written.
    fn decode_in(&self, code: &[u8], offset: usize) -> (Option<Inst>, usize) {
        self.decode(&code[offset..])
    }
    /// The `distance` of [`Isa::encode`] counts from the instruction's address, rounded down to a multiple of this.
    fn distance_alignment(&self, _: &Inst) -> u64 {
        1
    }
    /// The names of the symbols that mark where instructions start among data, and data among instructions.
    fn mapping_symbols(&self) -> Option<[&'static str; 2]> {
        None
    }
    /// Whether two encodings may be one instruction, or print alike, so that neither can be told from its text.
    fn has_synonyms(&self) -> bool {
        false
    }
    /// Bytes that do nothing when they are run.
    fn padding(&self, len: usize) -> Vec<u8>;

    fn data_relocations(&self, value: Expr, len: usize) -> Option<Vec<Relocation>>;
    /// For an ABI that keeps addends in the `bytes` that they apply to. A datum is left as zeros.
    fn take_addend(&self, _: elf::RelocationType, _bytes: &mut [u8]) -> Option<i64> {
        None
    }
    fn relocation_name(&self, ty: elf::RelocationType) -> String;
}

/// Reads a target's statements. Directives may change its state.
pub trait Syntax {
    /// What starts a comment.
    fn comment(&self) -> &'static str;
    /// Each feature that was on at some point, such as `+m,+c`.
    fn features(&self) -> String;
    /// Sees each statement first, for a syntax without mnemonics. `None` leaves it to the shared reader.
    fn statement(&mut self, _text: &str, _: &mut Reader) -> Option<Result<(), String>> {
        None
    }
    /// At the end of the text.
    fn finish(&mut self, _: &mut Reader) -> Result<(), String> {
        Ok(())
    }
    fn instruction(&mut self, mnemonic: &str, operands: &[&str], reader: &mut Reader) -> Result<(), String>;
    /// `None` leaves it to the shared reader.
    fn directive(&mut self, name: &str, operands: &[&str], reader: &mut Reader) -> Option<Result<(), String>>;
}

impl Inst {
    pub fn new(row: impl Into<u16>, args: &[Arg]) -> Self {
        Self { row: row.into(), args: args.into(), may_shrink: true }
    }

    /// With its addend.
    pub fn symbol(&self) -> Option<(SymbolId, i64)> {
        self.args
            .iter()
            .find_map(|arg| if let Arg::Symbol { symbol, addend, .. } = *arg { Some((symbol, addend)) } else { None })
    }
}

impl Arg {
    pub fn label(symbol: SymbolId) -> Self {
        Arg::Symbol { symbol, addend: 0, operator: 0 }
    }
}

impl Encoded {
    pub fn of(bytes: &[u8]) -> Self {
        Self { bytes: bytes.into(), relocations: Vec::new() }
    }
}
