//! The last columns of the CSVs of `check` and `gate`, which show a refutation without the files that it came from.

use super::render;
use lockstep_ir::Module;
use lockstep_refine::{Subject, Verdict};

/// A spreadsheet holds no more than 32,767 characters in a cell.
const MAX_CELL_BYTES: usize = 32_000;

/// The text of the source and of the target, kept only for a refuted function.
#[derive(Default)]
pub struct Evidence([String; 2]);

impl Evidence {
    pub fn of(verdict: &Verdict, subjects: [Subject<'_>; 2]) -> Self {
        Self::of_texts(verdict, || subjects.map(|side| side.module.display_global(side.id).to_string()))
    }

    /// All of each module, for a finding about the whole.
    pub fn of_global(verdict: &Verdict, modules: [&Module; 2], name: &str) -> Self {
        let text = |module: &Module| {
            module.global(name).map_or_else(|| module.to_string(), |id| module.display_global(id).to_string())
        };
        Self::of_texts(verdict, || modules.map(text))
    }

    pub fn of_texts(verdict: &Verdict, texts: impl FnOnce() -> [String; 2]) -> Self {
        match verdict {
            Verdict::Refuted(_) => Self(texts().map(|text| fit_cell(&text))),
            _ => Self::default(),
        }
    }

    /// For the columns `source`, `target` and `counterexample`.
    pub fn cells(&self, verdict: &Verdict) -> [String; 3] {
        match verdict {
            Verdict::Refuted(found) => {
                [self.0[0].clone(), self.0[1].clone(), fit_cell(&render::plain_counterexample(found))]
            }
            _ => Default::default(),
        }
    }
}

pub fn fit_cell(text: &str) -> String {
    let text = text.trim_end();
    match text.split_at(text.floor_char_boundary(MAX_CELL_BYTES)) {
        (whole, "") => whole.into(),
        (start, rest) => format!("{start}\n; ... {} more bytes", rest.len()),
    }
}
