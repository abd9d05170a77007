//! Reads LLVM IR text, as LLVM 14 to 22 write it, by recursive descent.
//!
//! A first scan finds what may be used before it is defined and must be known at once: the data layout, named
//! types and attribute groups. Globals, values and blocks get a placeholder at their first use instead. The reader
//! checks syntax and names, and leaves the rest to the verifier.

mod attribute;
mod body;
mod call;
mod constant;
mod cursor;
mod global;
mod instruction;
mod lexer;
mod literal;
mod metadata;
mod module;
mod named_types;
mod operation;
mod types;
mod unmodelled;

pub use lexer::unescape;

use crate::{Module, Name, VerifyError};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// How deep types, constants and metadata tuples may nest.
pub const MAX_NESTING: usize = 256;
/// The widest integer type, as in LLVM.
pub const MAX_INT_WIDTH: u32 = 1 << 23;
/// The longest text, in bytes.
pub const MAX_TEXT_LEN: usize = u32::MAX as usize;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ReadError {
    /// Bytes of the text.
    pub span: Range<usize>,
    pub message: String,
}

/// Reads a module and checks that it is well formed.
pub fn read(text: &str) -> Result<Module, ReadError> {
    if text.len() > MAX_TEXT_LEN {
        return Err(ReadError { span: 0..0, message: "the text is 4 GiB or longer".into() });
    }
    let module = Parser::new(text).module().map_err(|error| *error)?;
    crate::verify(&module).map_err(|VerifyError { offset, message }| {
        let start = offset as usize;
        ReadError { span: start..start + lexer::first_line_len(&text[start..]), message }
    })?;
    Ok(module)
}

/// The error is boxed to keep the results of the hot paths small.
type Parsed<T> = Result<T, Box<ReadError>>;

fn fail<T>(span: Range<usize>, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(ReadError { span, message: message.into() }))
}

struct Parser<'a> {
    source: &'a str,
    lexer: logos::Lexer<'a, lexer::Token>,
    token: lexer::Token,
    /// Where the token before the current one ends.
    previous_end: usize,
    depth: usize,
    module: Module,
    names: FxHashSet<Name>,
    types: types::TypeTable,
    attributes: attribute::AttributeTable<'a>,
    calls: call::CallTable,
    globals: global::GlobalTable,
    locals: body::Locals<'a>,
    metadata_ids: FxHashSet<u32>,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str) -> Self {
        Self {
            source,
            lexer: logos::Lexer::new(source),
            token: lexer::Token::End,
            previous_end: 0,
            depth: 0,
            module: Module::default(),
            names: Default::default(),
            types: Default::default(),
            attributes: Default::default(),
            calls: Default::default(),
            globals: Default::default(),
            locals: Default::default(),
            metadata_ids: Default::default(),
        }
    }

    fn intern(&mut self, name: &str) -> Name {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let name = Name::from(name);
            self.names.insert(name.clone());
            name
        })
    }
}
