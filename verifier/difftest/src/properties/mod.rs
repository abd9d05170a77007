//! Claims about Lockstep that must hold for any bytes. Each has a cargo-fuzz target of its name, and a quick test.

mod artifacts;
mod harness;
mod ladder;
mod machine;
mod seeds;
mod text;
mod violation;

pub use harness::Harness;
pub use seeds::Seeds;
pub use violation::Violation;

use crate::{Exercise, Generator};
use lockstep_opt::{PASSES, Pass};
use std::sync::LazyLock;

/// What a property makes of its bytes. This decides its seeds, its dictionary and its time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Ir,
    Rules,
    /// The choices of a generator.
    Choices,
}

type Check = dyn Fn(&[u8]) -> Result<(), Violation> + Send + Sync;

pub struct Property {
    pub name: &'static str,
    pub input: Input,
    check: Box<Check>,
}

/// Each registered pass has a property of its name.
pub fn all() -> Vec<Property> {
    let generator = LazyLock::new(Generator::default);
    let others = [
        Property::new("read_ir", Input::Ir, text::read_ir),
        Property::new("read_rules", Input::Rules, text::read_rules),
        Property::new("reprint", Input::Ir, move |bytes| text::reprint(bytes, &generator)),
        Property::new("ladder", Input::Choices, ladder::agrees_with_oracles),
        Property::new("decode", Input::Choices, machine::decode),
        Property::new("lower", Input::Choices, machine::lower()),
        Property::new("validate", Input::Choices, machine::validate()),
        passes_are_right("pipeline", PASSES.iter().collect()),
    ];
    others.into_iter().chain(PASSES.iter().map(|pass| passes_are_right(pass.name, vec![pass]))).collect()
}

pub fn named(name: &str) -> Option<Property> {
    all().into_iter().find(|property| property.name == name)
}

fn passes_are_right(name: &'static str, passes: Vec<&'static Pass>) -> Property {
    let exercise = LazyLock::new(move || Exercise::new(&passes));
    Property::new(name, Input::Choices, move |bytes| exercise.run(bytes).map_or(Ok(()), |found| Err(found.into())))
}

impl Property {
    pub fn new(
        name: &'static str,
        input: Input,
        check: impl Fn(&[u8]) -> Result<(), Violation> + Send + Sync + 'static,
    ) -> Self {
        Self { name, input, check: Box::new(check) }
    }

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
