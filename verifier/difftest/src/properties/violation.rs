//! How a property fails.

use crate::report::{Kind, Sighting};
use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::Once,
};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{summary}")]
pub struct Violation {
    pub kind: Kind,
    /// The same for every input that has this fault.
    pub signature: String,
    /// One line.
    pub summary: String,
    /// What else helps to find the cause, at any length.
    pub evidence: String,
    /// A fault of a pass has a row of its own, with the reduced function in place of the bytes.
    pub reduced: Option<Box<Sighting>>,
}

impl Violation {
    /// The signature is the summary without its numbers and quotations, which come from the input.
    pub fn new(kind: Kind, summary: impl AsRef<str>, evidence: impl Into<String>) -> Self {
        let summary = summary.as_ref().lines().next().unwrap_or_default();
        let unquoted = summary.split(['`', '\'', '"']).step_by(2);
        let signature = unquoted.flat_map(str::chars).filter(|c| !c.is_ascii_digit()).collect();
        Self { kind, signature, summary: summary.into(), evidence: evidence.into(), reduced: None }
    }
}

impl From<Sighting> for Violation {
    fn from(sighting: Sighting) -> Self {
        let bug = &sighting.bug;
        let evidence: String = sighting.files.iter().map(|(_, text)| String::from_utf8_lossy(text)).collect();
        let plain = Self { signature: bug.id.clone(), ..Self::new(bug.kind, &bug.summary, evidence) };
        Self { reduced: Some(Box::new(sighting)), ..plain }
    }
}

thread_local! {
    /// Only the panic hook is told where a panic began, and "attempt to add with overflow" does not tell bugs apart.
    static PANIC_PLACE: Cell<String> = Cell::default();
}

pub(super) fn catch_panic(check: impl FnOnce() -> Result<(), Violation>) -> Result<(), Violation> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            PANIC_PLACE.set(panic.location().map(short_place).unwrap_or_default());
            earlier_hook(panic);
        }));
    });
    PANIC_PLACE.take();
    panic::catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|payload| {
        let message = lockstep_refine::panic_message(&*payload);
        Err(Violation::new(Kind::Crash, format!("panic at {}: {message}", PANIC_PLACE.take()), ""))
    })
}

/// Such as `reader/body.rs:12`. The start of the path depends on where the program was built.
fn short_place(place: &panic::Location<'_>) -> String {
    let path = Path::new(place.file());
    let short = path.ancestors().nth(2).and_then(|start| path.strip_prefix(start).ok()).unwrap_or(path);
    format!("{}:{}", short.display(), place.line())
}
