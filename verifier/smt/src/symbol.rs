//! Variables and uninterpreted functions, and where each is bound.

use std::cell::{Ref, RefCell};

/// A variable, or an uninterpreted function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub u32);

/// Where a symbol is bound. A query asks: is there an `Input` such that for every `Reply` there is a `Probe` such
/// that for every `ProbeReply` the formula holds? A function symbol is always an `Input`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Input,
    Reply,
    Probe,
    ProbeReply,
}

impl Level {
    pub const UNIVERSAL: [Level; 2] = [Level::Reply, Level::ProbeReply];
}

/// Which values sampling should favour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bias {
    None,
    MostlyZero,
    /// A multiple of 16 near this value, if the width can hold it.
    Near(u64),
    /// The value of another variable.
    Like(Symbol),
}

#[derive(Clone, Debug)]
pub struct Declaration {
    /// For people who read a script; it need not be unique.
    pub name: String,
    pub width: u32,
    pub level: Level,
    /// A hint: a universal variable is likely answered by another symbol of its family.
    pub family: Option<u32>,
    pub bias: Bias,
}

impl Declaration {
    pub fn new(name: impl Into<String>, width: u32, level: Level) -> Self {
        Self { name: name.into(), width, level, family: None, bias: Bias::None }
    }
}

#[derive(Default)]
pub struct Symbols(RefCell<Vec<Declaration>>);

impl Symbols {
    pub fn declare(&self, declaration: Declaration) -> Symbol {
        let mut declarations = self.0.borrow_mut();
        declarations.push(declaration);
        Symbol(declarations.len() as u32 - 1)
    }

    pub fn get(&self, symbol: Symbol) -> Ref<'_, Declaration> {
        Ref::map(self.0.borrow(), |declarations| &declarations[symbol.0 as usize])
    }
}
