//! What one function may contain.

use super::Generator;
use crate::Dice;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub(super) struct Features: u64 {
        const SUMS = 1;
        const BITWISE = 1 << 1;
        const SHIFTS = 1 << 2;
        const PRODUCTS = 1 << 3;
        const QUOTIENTS = 1 << 4;
        const SELECTS = 1 << 5;
        const CASTS = 1 << 6;
        const EXTREMA = 1 << 7;
        const BIT_COUNTS = 1 << 8;
        const OVERFLOWS = 1 << 9;
        const FREEZE = 1 << 10;
        const FLAGS = 1 << 11;
        const ODD_WIDTHS = 1 << 12;
        const WIDE = 1 << 13;
        const VECTORS = 1 << 14;
        const SHUFFLES = 1 << 15;
        const FLOATS = 1 << 16;
        const FLOAT_ARITHMETIC = 1 << 17;
        const BRANCHES = 1 << 18;
        const LOOPS = 1 << 19;
        const MEMORY = 1 << 20;
        const GLOBALS = 1 << 21;
        const CALLS = 1 << 22;
        /// Attributes, metadata and `assume`.
        const PROMISES = 1 << 23;
        const POISON = 1 << 24;
        const UNDEF = 1 << 25;
        const RULES = 1 << 26;
        /// Every parameter is `noundef`.
        const WELL_DEFINED = 1 << 27;
        /// Most objects are on the stack. No function draws this; a generator may force it.
        const STACK = 1 << 28;
        /// Calls of functions with a body.
        const DEFINITIONS = 1 << 29;
        const CALL_ATTRIBUTES = 1 << 30;
        const INDIRECT = 1 << 31;
        const EXCEPTIONS = 1 << 32;
        // The rest count only with `MEMORY`.
        const LIFETIMES = 1 << 33;
        const HEAP = 1 << 34;
        const VARIABLE_LENGTHS = 1 << 35;
        const INTEGER_ADDRESSES = 1 << 36;
        /// Volatile and atomic.
        const ORDERED = 1 << 37;
        const STRINGS = 1 << 38;
        const BUNDLES = 1 << 39;
        /// `!tbaa`.
        const TYPED = 1 << 40;
        /// Loops that walk through memory.
        const ARRAYS = 1 << 41;
        /// Loops that keep their variables on the stack, as unoptimised code does.
        const SLOTS = 1 << 42;
        /// Pointers are compared, or become results.
        const ADDRESSES = 1 << 43;
    }
}

/// How many functions in twelve have each feature.
const SHARES: [(Features, usize); 42] = [
    (Features::SUMS, 7),
    (Features::BITWISE, 7),
    (Features::SHIFTS, 5),
    (Features::PRODUCTS, 3),
    (Features::QUOTIENTS, 3),
    (Features::SELECTS, 6),
    (Features::CASTS, 5),
    (Features::EXTREMA, 3),
    (Features::BIT_COUNTS, 3),
    (Features::OVERFLOWS, 2),
    (Features::FREEZE, 2),
    (Features::FLAGS, 8),
    (Features::ODD_WIDTHS, 3),
    (Features::WIDE, 3),
    (Features::VECTORS, 3),
    (Features::SHUFFLES, 6),
    (Features::FLOATS, 2),
    (Features::FLOAT_ARITHMETIC, 6),
    (Features::BRANCHES, 2),
    (Features::LOOPS, 1),
    (Features::MEMORY, 3),
    (Features::GLOBALS, 6),
    (Features::CALLS, 3),
    (Features::PROMISES, 3),
    (Features::POISON, 2),
    (Features::UNDEF, 1),
    (Features::RULES, 4),
    (Features::DEFINITIONS, 1),
    (Features::CALL_ATTRIBUTES, 4),
    (Features::INDIRECT, 1),
    (Features::EXCEPTIONS, 3),
    (Features::LIFETIMES, 3),
    (Features::HEAP, 2),
    (Features::VARIABLE_LENGTHS, 3),
    (Features::INTEGER_ADDRESSES, 1),
    (Features::ORDERED, 2),
    (Features::STRINGS, 2),
    (Features::BUNDLES, 1),
    (Features::TYPED, 1),
    (Features::ARRAYS, 2),
    (Features::SLOTS, 1),
    (Features::ADDRESSES, 9),
];

impl Features {
    pub fn random(dice: &mut Dice<'_>, generator: &Generator) -> Self {
        let features: Self = SHARES.iter().filter(|(_, share)| dice.below(12) >= 12 - share).map(|s| s.0).collect();
        let mut features = (features | generator.forced) - generator.left_out;
        let has_loops = features.contains(Self::LOOPS)
            || (features.contains(Self::MEMORY) && features.intersects(Self::ARRAYS | Self::SLOTS));
        if generator.stays_provable && has_loops {
            // A planted rule brings its own types and operations.
            features -= Self::VECTORS | Self::FREEZE | Self::RULES | Self::VARIABLE_LENGTHS;
        }
        let is_hard_with_undef =
            features.intersects(Self::MEMORY | Self::DEFINITIONS | Self::BRANCHES | Self::LOOPS | Self::VECTORS);
        features.set(Self::WELL_DEFINED, generator.stays_provable && is_hard_with_undef);
        features
    }
}
