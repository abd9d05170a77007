//! Finding the first pass of a pipeline that breaks a function, from the module that `opt` prints after each change.

use super::report::Row;
use crate::{
    compiler::{Dump, Opt},
    load::Source,
    output::Evidence,
};
use lockstep_ir::Module;
use lockstep_refine::{Checker, Subject, Verdict};

/// Names the pass in a refuted row, and shows that pass's own counterexample. Leaves the row alone if none is found.
pub fn find_pass(opt: &Opt, text: &Source, source: Subject<'_>, checker: &mut Checker, row: &mut Row) {
    let mut before: Option<Module> = None;
    for Dump { pass, sees_callers, module: after } in opt.dumps(&text.text, &row.function) {
        let old = before.as_ref().map_or(Some(source), |module| Subject::named(module, &row.function));
        let (Some(old), Some(new)) = (old, Subject::named(&after, &row.function)) else { continue };
        if let refuted @ Verdict::Refuted(_) = checker.check(old, new) {
            // A pass over a module or a call graph can use what every caller of an internal function passes.
            let knows_callers = sees_callers && old.module.globals[old.id].linkage.is_local();
            row.verdict = if knows_callers {
                Verdict::Unknown("the function is internal, and a pass that sees its callers changed it".into())
            } else {
                refuted
            };
            row.evidence = Evidence::of(&row.verdict, [old, new]);
            row.pass = Some(pass);
            return;
        }
        before = Some(after);
    }
}
