//! Judging machine code: by the validator, and by running it beside the interpreter.

use super::{Examined, Fault, Oracles};
use crate::{MachineCode, emulated::Trial, report::Kind};
use lockstep_refine::{Difference, INTERNAL_ERROR, Verdict};

const RUNS: usize = 8;

impl Oracles<'_> {
    pub(super) fn judge_code(&mut self, code: &MachineCode, function: &str) -> Examined {
        let verdict = code.validate(self.checker, function);
        let run = || match (code.emulate(function, RUNS, 0), self.qemu) {
            (Trial::Agreed, Some(qemu)) => code.run_under(qemu, function, RUNS, 0),
            (trial, _) => trial,
        };
        let fault = match &verdict {
            // All of these have one cause, whatever else the function does.
            Verdict::Refuted(found) if found.difference == Difference::LinkRange => {
                Some(Fault { symptom: found.difference.to_string(), ..Fault::refuted(found.clone()) })
            }
            Verdict::Refuted(found) => Some(Fault::refuted(found.clone())),
            Verdict::Error(reason) if reason.starts_with(INTERNAL_ERROR) => {
                Some(Fault { expected: "a verdict".into(), ..Fault::symptom(Kind::Validator, reason) })
            }
            _ => match (run(), &verdict) {
                (Trial::Wrong(how), Verdict::Proved) => Some(Fault::new(Kind::Validator, format!("proved, but {how}"))),
                (Trial::Wrong(how), _) => Some(Fault::new(Kind::WrongCode, how)),
                _ => None,
            },
        };
        Examined { verdict, fault }
    }
}
