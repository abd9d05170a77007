//! What a processor and its ABI allow code to do, beyond the meaning of each instruction.

#[derive(Clone, Copy)]
pub struct Platform {
    /// The width of a register, if it is narrower than a word. A condition flag is a register of one bit.
    pub register_bits: fn(u8) -> Option<u32>,
    /// A callee saves these too, though the compiler never allocates them.
    pub also_saved: &'static [u8],
    /// So many bytes below the stack pointer change only at a call.
    pub red_zone: u64,
    /// So many bytes above the stack pointer at a call are the callee's, which saves registers there. The target counts
    /// them in each [`Assignment`](crate::Assignment).
    pub save_area: u64,
    /// A result that is wider than a register is returned in memory, by the runtime library too.
    pub wide_in_memory: bool,
    /// A relative [field](crate::Fixup::Field) counts from the next instruction, and not from its own.
    pub counts_from_next: bool,
    /// A thread-local variable is an array of so many copies, and [`thread`](crate::Registers::thread) holds an index.
    /// The validator has no model of that.
    pub thread_copies: Option<u64>,
    /// Each variable has at least this alignment, wherever it is defined.
    pub variable_alignment: u64,
    /// Comes before `.data`, `.rodata` and `.bss` in the name of a variable's section.
    pub data_prefix: &'static str,
    /// A `byval` pointer may be to the original, so the callee makes the copy.
    pub callee_copies: bool,
    /// The words of a result that find no register follow the arguments on the stack, unless the callee is variadic.
    pub returns_on_stack: bool,
    /// Otherwise each access must be aligned to its size.
    pub allows_misaligned: bool,
    /// How many bits `signext` and `zeroext` specify of an integer of this width, if that is not whole registers.
    pub extended_bits: fn(width: u32, is_result: bool) -> Option<u32>,
    /// An `i1` is passed and returned as a byte of 0 or 1, even without `zeroext`.
    pub extends_booleans: bool,
    /// Otherwise an `i1`, `i8` or `i16` on the stack is extended only to whole bytes.
    pub extends_on_stack: bool,
    /// A function that stores its result in memory also returns the address.
    pub returns_result_address: bool,
    /// What a variadic function saves after the argument registers, word by word, and whether that may lie elsewhere.
    pub saved_vectors: &'static [u8],
    pub saves_vectors_apart: bool,
    /// The low byte of this register holds at most this number at a variadic call.
    pub variadic_bound: Option<(u8, u8)>,
    /// The offsets from the thread pointer of a copy of itself, and of the stack protector's guard.
    pub thread_self: Option<i64>,
    pub thread_guard: Option<i64>,
    /// A pointer to code, and so each target in a [`Control`](crate::Control), is the code's address plus this.
    pub code_tag: u64,
    /// The bits of its amount that a shift reads, if they are more than its width needs.
    pub shift_mask: Option<u32>,
    /// A register that says how the next instructions are to be read. It is zero on entry and after a call.
    pub mode: Option<u8>,
    /// Returns the thread pointer, where no instruction reads that. It keeps the other argument registers.
    pub thread_function: Option<&'static str>,
    /// A symbol whose name starts so holds a constant of the compiler's, which nothing writes though its section allows it.
    pub literal_prefix: Option<&'static str>,
    /// The functions of the runtime library that only this ABI has.
    pub routine: fn(name: &str) -> Option<Routine>,
}

#[derive(Clone, Copy)]
pub enum Routine {
    /// Returns the result of each of these helpers, one after the other.
    Like(&'static [&'static str]),
    /// `memcpy` or `memmove` of pointers with this alignment, without a result.
    Move {
        name: &'static str,
        align: u64,
    },
    /// Likewise for `memset`. The byte comes last, and is zero if it is not taken.
    Fill {
        takes_byte: bool,
        align: u64,
    },
    /// Accesses the little-endian word at the first argument, which need not be aligned.
    LoadWord,
    StoreWord,
}

impl Platform {
    pub const PLAIN: Self = Self {
        register_bits: |_| None,
        also_saved: &[],
        red_zone: 0,
        save_area: 0,
        wide_in_memory: false,
        counts_from_next: false,
        thread_copies: None,
        variable_alignment: 1,
        data_prefix: "",
        callee_copies: false,
        returns_on_stack: false,
        allows_misaligned: false,
        extended_bits: |_, _| None,
        extends_booleans: false,
        extends_on_stack: true,
        returns_result_address: false,
        saved_vectors: &[],
        saves_vectors_apart: false,
        variadic_bound: None,
        thread_self: None,
        thread_guard: None,
        code_tag: 0,
        shift_mask: None,
        mode: None,
        thread_function: None,
        literal_prefix: None,
        routine: |_| None,
    };
}
