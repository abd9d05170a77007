//! Checking a target that stands for machine code.
//!
//! Such a target computes on bits alone: it has neither poison nor provenance. So the world has no poison either, and
//! no argument is undef. That loses nothing, since a source that is given the bits refines one that is given poison.
//! [`borrowing`](crate::model) finds the object of each of the target's accesses.

use crate::{Checker, Options, Side, Subject, Verdict, analysis::Pair, checker::fenced, proof::Proof};
use lockstep_ir::{GlobalId, Value};
use lockstep_smt::{Budget, Graph, Strategy};
use rustc_hash::{FxHashMap, FxHashSet};

/// What is known of two functions of one module, of which the target was lifted from machine code.
///
/// The target may hold integers only, must make a pointer for each access with `inttoptr`, and must not compute poison.
/// The source may have no lifetime markers.
pub struct Lifted<'a> {
    /// The source before its calls were rewritten. Its values keep their numbers.
    pub original: Subject<'a>,
    pub anchors: Vec<Anchor>,
    /// Why no difference is sure to be a fault.
    pub doubt: Option<String>,
    /// For the source and the target, the same for each run that comes to an instruction.
    pub doubts: [FxHashMap<Value, String>; 2],
    /// The machine instruction that each value of the target is part of.
    pub instructions: FxHashMap<Value, std::rc::Rc<str>>,
    /// The values that a trace shows, one for each machine instruction.
    pub steps: FxHashSet<Value>,
    /// What it means that an `assume` or an `unreachable` of the target fails.
    pub breaches: FxHashMap<Value, Breach>,
    /// Where each argument of a call of the target is passed.
    pub homes: FxHashMap<Value, Vec<String>>,
}

/// An object that the machine code puts at a fixed distance from another.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub object: Anchored,
    /// It has no anchor itself.
    pub base: Anchored,
    pub offset: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Anchored {
    Global(GlobalId),
    SourceAlloca(Value),
    TargetAlloca(Value),
}

#[derive(Clone)]
pub struct Breach {
    pub what: String,
    /// Otherwise the code only leaves what is modelled.
    pub is_fault: bool,
}

impl Lifted<'_> {
    pub(crate) fn is_shown(&self, side: Side, value: Value) -> bool {
        match side {
            Side::Source => self.original.function.body.as_ref().is_some_and(|body| body.values.is_valid(value)),
            Side::Target => self.steps.contains(&value),
        }
    }
}

impl Checker {
    pub fn check_lifted(&mut self, sides: [Subject<'_>; 2], lifted: &Lifted<'_>, budget: Budget) -> Verdict {
        self.with_proof(sides, lifted, budget, |proof| proof.run()).unwrap_or_else(|verdict| verdict)
    }

    /// Whether induction alone readily proves it.
    pub fn is_inductive(&mut self, sides: [Subject<'_>; 2], lifted: &Lifted<'_>, budget: Budget) -> bool {
        self.with_proof(sides, lifted, budget, |proof| proof.run_induction()).unwrap_or(false)
    }

    fn with_proof<T>(
        &mut self,
        sides: [Subject<'_>; 2],
        lifted: &Lifted<'_>,
        budget: Budget,
        work: impl FnOnce(Proof<'_, '_>) -> Result<T, Verdict>,
    ) -> Result<T, Verdict> {
        let options = Options { undef_inputs: false, poison_inputs: false, ..self.options.clone() };
        fenced(|| {
            let pair = Pair::of_machine_code(sides, lifted)?;
            let graph = Graph::new(budget, options.strategy == Strategy::Ladder);
            work(Proof::new(&graph, &pair, &options, &mut self.z3, &mut self.scripts))
        })
    }
}
