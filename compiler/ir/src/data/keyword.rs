//! The keywords of the text. Each table serves the reader, the printer and the verifier.

use crate::{BinaryOp, CastOp, Effect, Flags, FloatBinaryOp, FloatPredicate, IntPredicate, Linkage};
use crate::{MemoryEffects, Opcode, Type};
use lockstep_bits::FloatFormat;

macro_rules! keywords {
    ($($ty:ident { $($variant:ident $keyword:literal)* })*) => {$(
        impl $ty {
            #[allow(dead_code, reason = "not every table is listed")]
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }

            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    )*};
}

keywords! {
    BinaryOp {
        Add "add" Sub "sub" Mul "mul" UDiv "udiv" SDiv "sdiv" URem "urem" SRem "srem"
        Shl "shl" LShr "lshr" AShr "ashr" And "and" Or "or" Xor "xor"
    }
    FloatBinaryOp { FAdd "fadd" FSub "fsub" FMul "fmul" FDiv "fdiv" FRem "frem" }
    IntPredicate { Eq "eq" Ne "ne" Ugt "ugt" Uge "uge" Ult "ult" Ule "ule" Sgt "sgt" Sge "sge" Slt "slt" Sle "sle" }
    FloatPredicate {
        False "false" Oeq "oeq" Ogt "ogt" Oge "oge" Olt "olt" Ole "ole" One "one" Ord "ord"
        Uno "uno" Ueq "ueq" Ugt "ugt" Uge "uge" Ult "ult" Ule "ule" Une "une" True "true"
    }
    CastOp {
        Trunc "trunc" ZExt "zext" SExt "sext" FpTrunc "fptrunc" FpExt "fpext" FpToUi "fptoui" FpToSi "fptosi"
        UiToFp "uitofp" SiToFp "sitofp" PtrToInt "ptrtoint" PtrToAddr "ptrtoaddr" IntToPtr "inttoptr"
        Bitcast "bitcast" AddrSpaceCast "addrspacecast"
    }
    Linkage {
        External "external" Private "private" Internal "internal" AvailableExternally "available_externally"
        Linkonce "linkonce" LinkonceOdr "linkonce_odr" Weak "weak" WeakOdr "weak_odr" Common "common"
        Appending "appending" ExternWeak "extern_weak"
    }
}

/// Declares the opcodes that have a keyword to themselves, and `Mnemonic`, an opcode before its details are read.
macro_rules! mnemonics {
    ($($variant:ident $keyword:literal)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Mnemonic {
            $($variant,)*
        }

        keywords!(Mnemonic { $($variant $keyword)* });

        impl Opcode {
            /// The keyword that starts the instruction, such as `add` or `#dbg_value`.
            pub fn mnemonic(&self) -> &str {
                match self {
                    $(Opcode::$variant { .. } => Mnemonic::$variant.keyword(),)*
                    Opcode::Binary(op) => op.keyword(),
                    Opcode::FloatBinary(op) => op.keyword(),
                    Opcode::Cast(op) => op.keyword(),
                    Opcode::Other(other) => &other.mnemonic,
                    Opcode::Param => "parameter",
                    Opcode::Primitive(_) => "primitive",
                }
            }
        }
    };
}

mnemonics! {
    FNeg "fneg" ICmp "icmp" FCmp "fcmp" Select "select" Freeze "freeze" Phi "phi" ExtractElement "extractelement"
    InsertElement "insertelement" ShuffleVector "shufflevector" ExtractValue "extractvalue" InsertValue "insertvalue"
    GetElementPtr "getelementptr" Alloca "alloca" Load "load" Store "store" Call "call" Invoke "invoke" Ret "ret"
    Br "br" Switch "switch" Unreachable "unreachable"
}

/// What a keyword stands for in one of the tables below.
pub fn look_up<T: Clone>(table: &[(&str, T)], keyword: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == keyword).map(|(_, value)| value.clone())
}

/// The keywords that spell a set of bits, taking the earliest that fit.
pub fn spell<T: Copy>(
    table: &'static [(&'static str, T)],
    mut set: u64,
    bits: impl Fn(T) -> u64,
) -> impl Iterator<Item = &'static str> {
    let mut take = move |wanted: u64| {
        let fits = set & wanted == wanted;
        if fits {
            set &= !wanted;
        }
        fits
    };
    table.iter().filter(move |&&(_, value)| take(bits(value))).map(|&(keyword, _)| keyword)
}

pub const SIMPLE_TYPES: &[(&str, Type)] = &[
    ("void", Type::Void),
    ("float", Type::Float(FloatFormat::Single)),
    ("double", Type::Float(FloatFormat::Double)),
    ("label", Type::Label),
    ("metadata", Type::Metadata),
    ("half", Type::Float(FloatFormat::Half)),
    ("bfloat", Type::Float(FloatFormat::BFloat)),
    ("fp128", Type::Float(FloatFormat::Quad)),
    ("x86_fp80", Type::X86Fp80),
    ("ppc_fp128", Type::PpcFp128),
    ("token", Type::Token),
];

/// The letter after `0x` in a literal that gives the bits of a float in its own format.
pub const FLOAT_PREFIXES: &[(&str, Type)] = &[
    ("H", Type::Float(FloatFormat::Half)),
    ("R", Type::Float(FloatFormat::BFloat)),
    ("L", Type::Float(FloatFormat::Quad)),
    ("K", Type::X86Fp80),
    ("M", Type::PpcFp128),
];

/// In the order in which LLVM prints them.
pub const FLAGS: &[(&str, Flags)] = &[
    ("inbounds", Flags::INBOUNDS),
    ("nusw", Flags::NUSW),
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("exact", Flags::EXACT),
    ("disjoint", Flags::DISJOINT),
    ("nneg", Flags::NNEG),
    ("samesign", Flags::SAMESIGN),
    ("fast", Flags::FAST),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
    ("volatile", Flags::VOLATILE),
    ("inalloca", Flags::INALLOCA),
    ("swifterror", Flags::SWIFTERROR),
    ("tail", Flags::TAIL),
    ("musttail", Flags::MUSTTAIL),
    ("notail", Flags::NOTAIL),
];

impl Flags {
    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        spell(FLAGS, self.bits().into(), |flag| flag.bits().into())
    }
}

/// The classes of `nofpclass`, wider ones first.
pub const FLOAT_CLASSES: &[(&str, u64)] = &[
    ("all", 0x3ff),
    ("nan", 0x3),
    ("snan", 0x1),
    ("qnan", 0x2),
    ("inf", 0x204),
    ("ninf", 0x4),
    ("pinf", 0x200),
    ("zero", 0x60),
    ("nzero", 0x20),
    ("pzero", 0x40),
    ("sub", 0x90),
    ("nsub", 0x10),
    ("psub", 0x80),
    ("norm", 0x108),
    ("nnorm", 0x8),
    ("pnorm", 0x100),
];

/// Indexed by the bits of the effect.
pub const EFFECTS: &[(&str, Effect)] =
    &[("none", Effect::empty()), ("read", Effect::READ), ("write", Effect::WRITE), ("readwrite", Effect::all())];

impl MemoryEffects {
    /// Each location that `memory(...)` can name, and its effect.
    pub(crate) fn locations(&mut self) -> [(&'static str, &mut Effect); 5] {
        let [first, second] = &mut self.target;
        [
            ("argmem", &mut self.argument),
            ("inaccessiblemem", &mut self.inaccessible),
            ("errnomem", &mut self.errno),
            ("target_mem0", first),
            ("target_mem1", second),
        ]
    }
}

/// The functions' constant clauses, in the order in which they must stand.
pub const FUNCTION_CONSTANTS: [&str; 3] = ["prefix", "prologue", "personality"];

/// What follows an attribute's keyword.
#[derive(Clone, Copy, PartialEq)]
pub enum AttributeShape {
    Bare,
    Alignment,
    Int,
    FloatClasses,
    Type,
    Range,
    Memory,
    Captures,
    ByteRanges,
    Text,
    OptionalText,
}

/// What an attribute can describe. From `Value` on they are parameters or results; a plural includes vectors.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Function,
    Anything,
    Value,
    Pointer,
    Pointers,
    Integer,
    Integers,
    Floats,
}

pub struct AttributeRule {
    pub shape: AttributeShape,
    pub subject: Subject,
    pub on_result: bool,
}

pub fn attribute_rule(keyword: &str) -> Option<AttributeRule> {
    use {AttributeShape::*, Subject::*};
    let (shape, subject, on_result) = match keyword {
        "noundef" | "inreg" | "noext" => (Bare, Value, true),
        "returned" | "writeonly" | "immarg" | "swiftself" | "swiftasync" => (Bare, Value, false),
        "signext" | "zeroext" => (Bare, Integer, true),
        "allocalign" => (Bare, Integer, false),
        "range" => (Range, Integers, true),
        "nofpclass" => (FloatClasses, Floats, true),
        "align" => (Alignment, Pointers, true),
        "nonnull" | "noalias" => (Bare, Pointer, true),
        "dereferenceable" | "dereferenceable_or_null" => (Int, Pointer, true),
        "readnone" | "readonly" | "writable" | "dead_on_unwind" | "nest" | "allocptr" | "swifterror" => {
            (Bare, Pointer, false)
        }
        "captures" => (Captures, Pointer, false),
        "initializes" => (ByteRanges, Pointer, false),
        "byval" | "byref" | "sret" | "inalloca" | "elementtype" => (Type, Pointer, false),
        "dead_on_return" => (OptionalText, Pointer, false),
        "nofree" => (Bare, Anything, false),
        "preallocated" => (Type, Anything, false),
        "alignstack" => (Int, Anything, true),
        "memory" => (Memory, Function, false),
        "allockind" | "allocsize" | "vscale_range" => (Text, Function, false),
        "uwtable" => (OptionalText, Function, false),
        _ if BARE_FUNCTION_ATTRIBUTES.binary_search(&keyword).is_ok() => (Bare, Function, false),
        _ => return None,
    };
    Some(AttributeRule { shape, subject, on_result })
}

/// Sorted.
#[rustfmt::skip]
const BARE_FUNCTION_ATTRIBUTES: &[&str] = &[
    "alwaysinline", "builtin", "cold", "convergent", "coro_elide_safe", "coro_only_destroy_when_complete",
    "disable_sanitizer_instrumentation", "fn_ret_thunk_extern", "hot", "hybrid_patchable", "inlinehint", "jumptable",
    "minsize", "mustprogress", "naked", "nobuiltin", "nocallback", "nocf_check", "nocreateundeforpoison",
    "nodivergencesource", "noduplicate", "noimplicitfloat", "noinline", "nomerge", "nonlazybind", "noprofile",
    "norecurse", "noredzone", "noreturn", "nosanitize_bounds", "nosanitize_coverage", "nosync", "nounwind",
    "null_pointer_is_valid", "optdebug", "optforfuzzing", "optnone", "optsize", "presplitcoroutine", "returns_twice",
    "safestack", "sanitize_address", "sanitize_alloc_token", "sanitize_hwaddress", "sanitize_memory",
    "sanitize_memtag", "sanitize_numerical_stability", "sanitize_realtime", "sanitize_realtime_blocking",
    "sanitize_thread", "sanitize_type", "shadowcallstack", "skipprofile", "speculatable",
    "speculative_load_hardening", "ssp", "sspreq", "sspstrong", "strictfp", "willreturn",
];
