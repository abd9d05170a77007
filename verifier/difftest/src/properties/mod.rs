//! Claims about Lockstep that must hold for any bytes. Each has a cargo-fuzz target of its name, and a quick test.

mod artifacts;
mod harness;
mod ladder;
mod seeds;
mod text;
mod violation;

pub use harness::Harness;
pub use seeds::Seeds;
pub use violation::Violation;

/// What a property makes of its bytes. This decides its seeds, its dictionary and its time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Ir,
    Rules,
    /// The choices of a generator.
    Choices,
}

#[derive(Clone, Copy)]
pub struct Property {
    pub name: &'static str,
    pub input: Input,
    pub check: fn(&[u8]) -> Result<(), Violation>,
}

pub fn all() -> Vec<Property> {
    vec![
        Property { name: "read_ir", input: Input::Ir, check: text::read_ir },
        Property { name: "read_rules", input: Input::Rules, check: text::read_rules },
        Property { name: "reprint", input: Input::Ir, check: text::reprint },
        Property { name: "ladder", input: Input::Choices, check: ladder::agrees_with_oracles },
    ]
}

pub fn named(name: &str) -> Option<Property> {
    all().into_iter().find(|property| property.name == name)
}

impl Property {
    /// A panic is a violation too. A hang, a stack overflow and running out of memory are the caller's to catch.
    pub fn run(&self, bytes: &[u8]) -> Result<(), Violation> {
        violation::catch_panic(|| (self.check)(bytes))
    }
}

impl Input {
    /// Folders, from the root of the repository. Their subfolders count too.
    fn seeds(self) -> &'static [&'static str] {
        match self {
            Self::Ir => &["corpora/syntax", "corpora/examples", "corpora/fuzz/ir"],
            Self::Rules => &["compiler/rules/rules", "corpora/unsound", "corpora/fuzz/rules"],
            Self::Choices => &["corpora/fuzz/choices"],
        }
    }

    /// A file in libFuzzer's format, from the root of the repository.
    fn dictionary(self) -> Option<&'static str> {
        match self {
            Self::Ir => Some("fuzz/dictionaries/ir.dict"),
            Self::Rules => Some("fuzz/dictionaries/rules.dict"),
            Self::Choices => None,
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Ir => "ll",
            Self::Rules => "rules",
            Self::Choices => "bin",
        }
    }
}
