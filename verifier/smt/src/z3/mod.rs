//! Z3, as a child process that speaks SMT-LIB. If it crashes, hangs or runs out of memory, only one query is lost.

mod process;
mod smtlib;

pub use process::{SolverError, Z3};
pub use smtlib::script;

use crate::{Answer, Head, Model, Query, Term, cone};
use lockstep_bits::{Bits, Word};
use rustc_hash::FxHashMap;

/// In Z3's own units of work, for a query without a time limit. It is some seconds.
const RESOURCE_LIMIT: u64 = 20_000_000;

impl Z3 {
    /// A model has the inputs, and the probes too if no reply comes before them.
    pub(crate) fn decide(&mut self, query: &Query<'_>) -> Result<Answer, SolverError> {
        let budget = query.goal.graph().budget();
        let limit = match budget.time_left() {
            Some(left) => format!(":timeout {}", left.as_millis().clamp(1, u32::MAX.into())),
            None => format!(":rlimit {RESOURCE_LIMIT}"),
        };
        let reply = self.ask(format!("(reset)\n(set-option {limit})\n{}", script(query)), budget)?;
        match reply.trim() {
            "unsat" => Ok(Answer::Unsat),
            "sat" => self.model(query).map(Answer::Sat),
            "unknown" => {
                budget.check();
                let reason = self.ask("(get-info :reason-unknown)\n".into(), budget)?;
                match reason.split('"').nth(1).unwrap_or("no reason given") {
                    "timeout" | "canceled" if budget.time_left().is_some() => crate::Exhausted::Time.raise(),
                    reason => Ok(Answer::Unknown(format!("Z3 gave up: {reason}"))),
                }
            }
            other => Err(self.distrust(other)),
        }
    }

    fn model(&mut self, query: &Query<'_>) -> Result<Model, SolverError> {
        let bound = smtlib::bound_levels(query);
        let mut symbols = cone(&[query.assumption, query.goal], |_| true);
        symbols.retain(|term| matches!(term.head, Head::Symbol(_)) && !term.mentions(bound));
        let mut wanted: Vec<Term<'_>> =
            symbols.iter().flat_map(|term| term.args.iter().chain([term])).copied().collect();
        wanted.sort_unstable();
        wanted.dedup();
        let request: String =
            wanted.iter().map(|term| format!("(eval {} :completion true)\n", smtlib::name(*term))).collect();
        let reply = self.ask(request, query.goal.graph().budget())?;
        let values =
            wanted.iter().zip(reply.lines()).map(|(&term, text)| Some((term, parse_value(text, term.width())?)));
        let values: Option<FxHashMap<_, _>> = values.collect();
        let values = values.filter(|values| values.len() == wanted.len()).ok_or_else(|| self.distrust(&reply))?;
        let mut model = Model::default();
        for term in symbols {
            let Head::Symbol(symbol) = term.head else { continue };
            model.set(symbol, term.args.iter().map(|arg| values[arg].clone()).collect(), values[&term].clone());
        }
        Ok(model)
    }
}

fn parse_value(text: &str, width: u32) -> Option<Bits> {
    match text.trim().split_at_checked(2)? {
        ("#x", digits) => Bits::parse(width, digits, 16),
        ("#b", digits) => Bits::parse(width, digits, 2),
        _ => text.trim().parse().ok().map(Bits::from_bool),
    }
}
