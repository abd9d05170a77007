//! The `inline` pass: puts the body of a small function in the place of a call to it.
//!
//! Bodies are taken as they were before the pass, so what it makes of one function does not depend on the others.

mod candidates;
mod splice;

use crate::{
    Outcome, Pass, PassError, Transform, Validator,
    steps::{Steps, each_function},
};
use candidates::Candidate;
use lockstep_ir::{GlobalId, Module, Value, semantics::called_global};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

pub const PASS: Pass = Pass::of_steps("inline", &[CALL], |_| Box::new(Inliner));

const CALL: &str = "inline.call";

/// The most instructions that one function gains.
const MAX_GROWTH: usize = 400;
/// How many inlined bodies may lie around a call.
const MAX_DEPTH: usize = 4;

struct Inliner;

impl Transform for Inliner {
    fn run_up_to(&self, rewrites: usize, module: &mut Module, _: &mut Validator<'_>) -> Result<Outcome, PassError> {
        let candidates = module.definitions().filter_map(|id| Some((id, Candidate::of(module, id)?))).collect();
        Ok(each_function(rewrites, module, |module, id, steps| run(module, id, &candidates, steps)))
    }
}

fn run(module: &mut Module, caller: GlobalId, candidates: &FxHashMap<GlobalId, Candidate>, steps: &mut Steps) {
    let slot = |module: &mut Module, body| {
        std::mem::replace(&mut module.globals[caller].function_mut().expect("a function").body, body)
    };
    let mut body = slot(module, None).expect("a definition");
    // Each instruction, and the functions whose bodies it lies in.
    let mut sites: VecDeque<(Value, Vec<GlobalId>)> = body
        .instructions()
        .filter(|(_, it)| called_global(it).is_some())
        .map(|(value, _)| (value, vec![caller]))
        .collect();
    let mut room = MAX_GROWTH;
    while let Some((site, mut around)) = sites.pop_front() {
        let call = &body.values[site];
        let Some((&id, callee)) = called_global(call).and_then(|id| candidates.get_key_value(&id)) else { continue };
        if around.len() <= MAX_DEPTH
            && !around.contains(&id)
            && callee.size <= room
            && callee.fits(&module.globals[caller], call)
            && steps.take(CALL)
        {
            room -= callee.size;
            around.push(id);
            let calls = splice::inline(module, &mut body, site, callee.function());
            sites.extend(calls.into_iter().map(|call| (call, around.clone())));
        }
    }
    slot(module, Some(body));
}
