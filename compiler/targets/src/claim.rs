//! What a target has proved besides its rules, such as that a rewrite of its assembler keeps the meaning.

use lockstep_bits::Word;

/// One case of a statement about all values of some variables.
pub struct Claim<W> {
    /// The cases that share it have one verdict.
    pub name: &'static str,
    /// Such as the instruction that it is about.
    pub case: String,
    pub given: W,
    pub holds: W,
}

/// Gives a new variable of this name and width.
pub type Fresh<'a, W> = &'a mut dyn FnMut(&str, u32) -> W;

/// The cases, and the variables that they ask for, must be the same for each kind of word.
pub trait Claims {
    fn claims<W: Word>(&self, fresh: Fresh<'_, W>) -> Vec<Claim<W>>;
}
