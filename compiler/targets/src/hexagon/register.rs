//! The registers, and the classes of operands.

use super::template::split_word;

/// The general registers, the predicates, and the control registers in their own order.
pub const NAMES: [&str; 50] = [
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "r16", "r17",
    "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31", "p0", "p1", "p2",
    "p3", "sa0", "lc0", "sa1", "lc1", "c4", "c5", "m0", "m1", "usr", "c9", "ugp", "c11", "cs0", "cs1",
];
pub const SP: u8 = 29;
pub const FP: u8 = 30;
pub const LR: u8 = 31;
pub const P0: u8 = 32;
pub const C0: u8 = 36;
/// The start and the count of each hardware loop. No instruction of the table reads a count, so it holds how often the loop
/// is yet to repeat: one less than the processor's, whose 0 and 1 mean the same. A proof then needs no bound on it.
pub const LOOPS: [(u8, u8); 2] = [(C0, C0 + 1), (C0 + 2, C0 + 3)];
pub const M0: u8 = C0 + 6;
pub const UGP: u8 = C0 + 10;
pub const GP: u8 = C0 + 11;
pub const CS0: u8 = C0 + 12;
/// The control registers that a transfer may name. The others hold state that has no model.
pub const TRANSFERRED: [u8; 5] = [M0, M0 + 1, UGP, CS0, CS0 + 1];

pub fn is_predicate(number: u8) -> bool {
    (P0..C0).contains(&number)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Word,
    /// It has the number of its lower register.
    Pair,
    Predicate,
    Control,
    Number,
    Label,
}

impl Class {
    const ALL: [Self; 6] = [Self::Word, Self::Pair, Self::Predicate, Self::Control, Self::Number, Self::Label];

    /// What stands for such an operand in the text of a shape.
    pub fn mark(self) -> char {
        ['R', 'D', 'P', 'C', '#', 'L'][self as usize]
    }

    pub fn marked(mark: char) -> Option<Self> {
        Self::ALL.into_iter().find(|class| class.mark() == mark)
    }
}

fn named(name: &str) -> Option<u8> {
    if name.len() > 3 || !name.starts_with(['r', 'p', 's', 'l', 'c', 'm', 'u', 'f']) {
        return None;
    }
    let listed = |names: &[&str], first: u8| names.iter().position(|known| *known == name).map(|at| first + at as u8);
    let control = || name.strip_prefix('c')?.parse().ok().filter(|&number: &u8| number < 14).map(|number| C0 + number);
    listed(&NAMES, 0).or_else(|| listed(&["sp", "fp", "lr"], SP)).or_else(control)
}

/// Takes the name of a register or of a pair off the front of text in lower case.
pub(super) fn take(text: &str) -> Option<(Class, u8, &str)> {
    let (word, rest) = split_word(text);
    let number = named(word)?;
    if let Some((low, rest)) = rest.strip_prefix(':').map(split_word).filter(|_| number < P0 && number % 2 == 1)
        && low.parse().ok().or_else(|| named(low)) == Some(number - 1)
    {
        return Some((Class::Pair, number - 1, rest));
    }
    let other = if is_predicate(number) { Class::Predicate } else { Class::Control };
    Some((if number < P0 { Class::Word } else { other }, number, rest))
}
