//! The registers' numbers, and the names under which an operand sees them.

use std::sync::LazyLock;

/// `x0` to `x30` have their own numbers.
pub const LINK: u8 = 30;
pub const SP: u8 = 31;
pub const ZERO: u8 = 32;
pub const THREAD: u8 = 33;
/// The first of four bits, in the order of [`Flags`](super::meaning::Flags).
pub const FLAGS: u8 = 34;
/// The lower halves of `v0` to `v31`. Their upper halves follow.
pub const VECTORS: u8 = 64;
pub const UPPER_HALF: u8 = 32;

pub(super) static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    static ALL: LazyLock<Vec<String>> = LazyLock::new(|| {
        let name = |number: u8| match number {
            ..=ZERO => X.name(number),
            THREAD..VECTORS => {
                ["tpidr_el0", "n", "z", "!c", "n^v"].get(usize::from(number - THREAD)).unwrap_or(&"").to_string()
            }
            _ if number < VECTORS + UPPER_HALF => Bank::Scalar(64).name(number),
            _ => Bank::Lane { bits: 64, index: 1 }.name(number - UPPER_HALF),
        };
        (0..VECTORS + 2 * UPPER_HALF).map(name).collect()
    });
    ALL.iter().map(String::as_str).collect()
});

/// Which registers an operand can name, and which of their bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bank {
    /// The number 31 is the stack pointer, or else zero.
    General { bits: u32, has_sp: bool },
    /// The low bits of a vector register, such as `d0`.
    Scalar(u32),
    /// Such as `v0.8b`.
    Vector { lane: u32, bits: u32 },
    /// Such as `v0.d[1]`.
    Lane { bits: u32, index: u32 },
    /// It is not encoded.
    System(u8),
}

pub const W: Bank = Bank::General { bits: 32, has_sp: false };
pub const X: Bank = Bank::General { bits: 64, has_sp: false };
const SIZES: &str = "bhsdq";
const SYSTEM: [(u8, &str); 2] = [(THREAD, "tpidr_el0"), (FLAGS, "nzcv")];

fn letter(bits: u32) -> &'static str {
    &SIZES[(bits / 8).ilog2() as usize..][..1]
}

fn size(letter: &str) -> Option<u32> {
    SIZES.find(letter).filter(|_| letter.len() == 1).map(|position| 8 << position)
}

impl Bank {
    pub fn bits(self) -> u32 {
        match self {
            Self::General { bits, .. } | Self::Scalar(bits) | Self::Vector { bits, .. } | Self::Lane { bits, .. } => {
                bits
            }
            Self::System(_) => 64,
        }
    }

    /// The register that five bits stand for.
    pub fn number(self, raw: u8) -> u8 {
        match self {
            Self::General { has_sp: false, .. } if raw == SP => ZERO,
            Self::General { .. } => raw,
            Self::System(number) => number,
            _ => VECTORS + raw,
        }
    }

    pub fn raw(self, number: u8) -> Option<u8> {
        let raw = match self {
            Self::General { .. } => number.min(SP),
            Self::System(_) => 0,
            _ => number % 32,
        };
        (self.number(raw) == number).then_some(raw)
    }

    pub fn name(self, number: u8) -> String {
        let vector = number % 32;
        match self {
            Self::General { bits, .. } => match (if bits == 64 { "x" } else { "w" }, number) {
                ("x", SP) => "sp".into(),
                (prefix, SP) => format!("{prefix}sp"),
                (prefix, ZERO) => format!("{prefix}zr"),
                (prefix, _) => format!("{prefix}{number}"),
            },
            Self::Scalar(bits) => format!("{}{vector}", letter(bits)),
            Self::Vector { lane, bits } => format!("v{vector}.{}{}", bits / lane, letter(lane)),
            Self::Lane { bits, index } => format!("v{vector}.{}[{index}]", letter(bits)),
            Self::System(_) => SYSTEM.iter().find(|it| it.0 == number).map_or("", |it| it.1).into(),
        }
    }

    /// A general register is read as one of a bank without the stack pointer.
    pub fn parse(text: &str) -> Option<(Self, u8)> {
        let text = text.to_ascii_lowercase();
        let specials =
            [("sp", X, SP), ("wsp", W, SP), ("xzr", X, ZERO), ("wzr", W, ZERO), ("fp", X, 29), ("lr", X, LINK)];
        let systems = SYSTEM.map(|(number, name)| (name, Self::System(number), number));
        if let Some(&(_, bank, number)) = specials.iter().chain(&systems).find(|it| it.0 == text) {
            return Some((bank, number));
        }
        let (head, shape) = text.split_once('.').unwrap_or((&text, ""));
        let (prefix, digits) = head.split_at_checked(1)?;
        let bank = match (prefix, shape.strip_suffix(']').and_then(|it| it.split_once('['))) {
            ("x", _) => X,
            ("w", _) => W,
            ("v", Some((letter, index))) => Self::Lane { bits: size(letter)?, index: index.parse().ok()? },
            ("v", None) => {
                let (count, letter) = shape.split_at_checked(shape.len().checked_sub(1)?)?;
                Self::Vector { lane: size(letter)?, bits: u32::from(count.parse::<u8>().ok()?) * size(letter)? }
            }
            _ => Self::Scalar(size(prefix)?),
        };
        let number = bank.number(digits.parse().ok().filter(|raw| *raw < 32)?);
        (bank.name(number) == text).then_some((bank, number))
    }

    /// Whether what [`Bank::parse`] gave is one of this bank's.
    pub fn has(self, (bank, number): (Self, u8)) -> bool {
        let plain = if let Self::General { bits, .. } = self { Self::General { bits, has_sp: false } } else { self };
        plain == bank && self.raw(number).is_some()
    }

    pub fn describe(self) -> String {
        match self {
            Self::General { .. } => {
                format!("{} to {} or {}", self.name(0), self.name(LINK), self.name(self.number(SP)))
            }
            Self::System(number) => self.name(number),
            _ => format!("{} to {}", self.name(0), self.name(31)),
        }
    }
}
