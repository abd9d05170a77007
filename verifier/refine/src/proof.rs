//! The course of one check: which queries are asked, in what order, and what their answers mean.

use crate::{
    Options, Side, Verdict,
    analysis::Pair,
    counterexample::{long_run, replay, simplest},
    encoding::Encoding,
    induction::Induction,
    merger::Repeats,
    model::{Inputs, Names, Part, Symbolic, Unknown},
    tied_proof::{Attempt, TiedProof},
};
use lockstep_bits::Word;
use lockstep_smt::{Answer, Exhausted, Graph, Level, Query, Solver, Strategy, Z3, script, within_budget};

/// Without a bound from the user: the first of these that lets some execution finish.
const DEFAULT_REPEATS: [u32; 5] = [2, 8, 32, 128, 1024];

pub(crate) struct Proof<'a, 'g> {
    graph: &'g Graph<'g>,
    pair: &'a Pair<'a>,
    options: &'a Options,
    solver: Solver<'g, 'a>,
    scripts: &'a mut Vec<String>,
}

impl<'a, 'g> Proof<'a, 'g> {
    pub fn new(
        graph: &'g Graph<'g>,
        pair: &'a Pair<'a>,
        options: &'a Options,
        z3: &'a mut Z3,
        scripts: &'a mut Vec<String>,
    ) -> Self {
        Self { graph, pair, options, solver: Solver::new(z3, options.strategy), scripts }
    }

    /// An error is a verdict that ends the check early.
    pub fn run(mut self) -> Result<Verdict, Verdict> {
        let names = Names::new(&self.graph.symbols);
        // Unrolling comes between the quick and the thorough attempt, so that a hard proof cannot hide an easy refutation.
        let has_bound = self.options.source_unroll.or(self.options.target_unroll).is_some();
        // Whoever gives a bound is content with `bounded`, and would not wait long for more.
        let (mut promising, half) = (None, self.graph.budget().half());
        let share = if has_bound { half.half() } else { half };
        for mut induction in Induction::variants(self.pair).filter(|_| self.options.piecewise_from.is_some()) {
            let graph = self.graph;
            match graph.with_time(share, || self.by_induction(&mut induction, &names, false))? {
                Attempt::Proved => return Ok(Verdict::Proved),
                Attempt::TooHard => promising = promising.or(Some(induction)),
                Attempt::Failed => {}
            }
        }
        let unrolled = match within_budget(|| self.unrolled(&names)) {
            Err(Exhausted::Time) => Verdict::Timeout,
            Err(limit) => Verdict::Unknown(limit.to_string()),
            Ok(Ok(verdict) | Err(verdict)) => verdict,
        };
        if !matches!((&unrolled, has_bound), (Verdict::Bounded(_), false) | (Verdict::Unknown(_), _)) {
            return Ok(unrolled);
        }
        let has_loops = Side::BOTH.iter().any(|&side| !self.pair.plan(side).loops.is_empty());
        if has_loops && !has_bound {
            let search = || long_run::search(&names, self.pair, self.inputs(false), self.graph.budget().half());
            if let Ok(Some(counterexample)) = within_budget(search) {
                return Ok(Verdict::Refuted(Box::new(counterexample)));
            }
        }
        let thorough = promising.map(|mut induction| self.by_induction(&mut induction, &names, true)).transpose()?;
        Ok(if thorough == Some(Attempt::Proved) { Verdict::Proved } else { unrolled })
    }

    /// Only the quick attempts at induction.
    pub fn run_induction(mut self) -> Result<bool, Verdict> {
        let names = Names::new(&self.graph.symbols);
        for mut induction in Induction::variants(self.pair) {
            if self.by_induction(&mut induction, &names, false)? == Attempt::Proved {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn by_induction<'n>(
        &mut self,
        induction: &mut Induction<'n>,
        names: &'n Names<'g>,
        thorough: bool,
    ) -> Result<Attempt, Verdict> {
        let (backend, inputs) = (Symbolic { names, graph: self.graph }, self.inputs(true));
        let attempt =
            within_budget(|| induction.attempt(&mut self.solver, backend, inputs, thorough, self.options.keep_scripts));
        self.scripts.extend(induction.script.take());
        attempt.unwrap_or(Ok(Attempt::Failed))
    }

    fn inputs(&self, undef: bool) -> Inputs {
        Inputs {
            undef: undef && self.options.undef_inputs,
            poison: self.options.poison_inputs,
            is_tied: false,
            is_precise: true,
            is_long: false,
        }
    }

    /// Tries to prove a large function piece by piece. Gives whether it also ends within the bounds.
    fn piecewise(&mut self, names: &Names<'g>, repeats: [u32; 2]) -> Result<Option<bool>, Verdict> {
        let Some(size) = self.options.piecewise_from else { return Ok(None) };
        let is_large = self.pair.plan(Side::Source).body.instructions().nth(size).is_some();
        let rewards_precision = self.pair.rewards_precision();
        if !(is_large || rewards_precision) || self.options.strategy == Strategy::Z3 || self.options.keep_scripts {
            return Ok(None);
        }
        let (backend, inputs) = (Symbolic { names, graph: self.graph }, self.inputs(true));
        let attempt = || {
            for is_precise in [false, true].into_iter().take(1 + usize::from(rewards_precision)) {
                let (inputs, repeats) = (Inputs { is_precise, ..inputs }, repeats.map(Repeats::AtMost));
                let mut proof = TiedProof::new(&mut self.solver, backend, self.pair, inputs, repeats, false)?;
                if !proof.is_hopeless()? && proof.exclude_differences()? == Attempt::Proved {
                    return Ok(Some(proof.encoding.cut.is_false()));
                }
            }
            Ok(None)
        };
        // It cannot refute, so it leaves time for what can.
        let graph = backend.graph;
        graph.with_time(graph.budget().half(), || within_budget(attempt)).unwrap_or(Ok(None))
    }

    fn unrolled(&mut self, names: &Names<'g>) -> Result<Verdict, Verdict> {
        let (graph, pair, inputs) = (self.graph, self.pair, [false, true].map(|undef| self.inputs(undef)));
        let encode = |undef: bool, repeats: [u32; 2]| {
            Encoding::new(
                Symbolic { names, graph },
                pair,
                inputs[usize::from(undef)],
                repeats.map(Repeats::AtMost),
                None,
            )
        };
        let asked = [self.options.source_unroll, self.options.target_unroll];
        let mut repeats = [0; 2];
        for default in DEFAULT_REPEATS {
            let is_first = default == DEFAULT_REPEATS[0];
            // A bound within which nothing finishes says nothing, so it is raised even if the user gave it.
            let bounds =
                asked.map(|asked| asked.map_or(default, |asked| if is_first { asked } else { asked.max(default) }));
            if std::mem::replace(&mut repeats, bounds) == bounds && !is_first {
                continue;
            }
            let ends = if is_first { self.piecewise(names, repeats)? } else { None };
            if ends == Some(true) {
                return Ok(Verdict::Proved);
            }
            // Inputs that are not undef come first: they are easier to solve for, and to read in a counterexample.
            let plain = encode(false, repeats)?;
            let finishes = plain.cut.is_false() || self.some_execution_finishes(&plain)?;
            if finishes && ends.is_some() && !self.is_exhaustive(&plain)? {
                return Ok(Verdict::within(repeats));
            } else if !finishes && !self.is_exhaustive(&plain)? {
                continue;
            }
            self.exclude_differences(&plain)?;
            let full = if self.options.undef_inputs {
                let with_undef = within_budget(|| {
                    let full = encode(true, repeats)?;
                    self.exclude_differences(&full).map(|()| full)
                });
                with_undef.map_err(|limit| match limit {
                    Exhausted::Time => Verdict::Timeout,
                    _ => Verdict::Unknown(format!("no difference without undef arguments, but with them: {limit}")),
                })??
            } else {
                plain
            };
            if self.find(&Query { goal: full.unbacked, ..full.query() })?.is_some() {
                return Err(Verdict::Unknown(
                    "the target's alias metadata or attributes are not seen to follow from the source's".into(),
                ));
            }
            if full.cut.is_false() || self.is_exhaustive(&full)? {
                return Ok(Verdict::Proved);
            } else if finishes {
                return Ok(Verdict::within(repeats));
            }
        }
        Err(Verdict::Unknown(format!(
            "no execution finishes with each loop repeating at most {} times",
            repeats[0].max(repeats[1])
        )))
    }

    fn some_execution_finishes(&mut self, encoding: &Encoding<'_, 'g>) -> Result<bool, Verdict> {
        let assumption = encoding.query().assumption.and(&encoding.separation().certain);
        let goal = self.graph.truth(true);
        let easy = self.solver.solve_quickly(&Query { assumption: encoding.spaced_out(assumption), goal })?;
        Ok(matches!(easy, Answer::Sat(_)) || self.find(&Query { assumption, goal })?.is_some())
    }

    /// Whether refinement holds even if reaching a loop's bound counts as a failure.
    fn is_exhaustive(&mut self, encoding: &Encoding<'_, 'g>) -> Result<bool, Verdict> {
        let query =
            Query { assumption: encoding.defined, goal: encoding.cut.or(&encoding.mismatch).or(&encoding.unbacked) };
        let answer = within_budget(|| self.solver.solve_quickly(&query));
        Ok(matches!(answer.ok().transpose()?, Some(Answer::Unsat)))
    }

    /// Succeeds if the target does nothing, within the bounds, that the source cannot.
    fn exclude_differences(&mut self, encoding: &Encoding<'_, 'g>) -> Result<(), Verdict> {
        let mut query = encoding.query();
        if self.options.keep_scripts {
            self.scripts
                .push(script(&Query { assumption: query.assumption.and(&encoding.separation().certain), ..query }));
        }
        let Some(mut model) = self.find(&query)? else { return Ok(()) };
        let separation = encoding.separation();
        for (condition, is_certain) in [(separation.certain, true), (separation.usual, false)] {
            query.assumption = query.assumption.and(&condition);
            if condition.mentions(&Level::UNIVERSAL) || model.eval(condition).is_zero() {
                model = match self.find(&query)? {
                    Some(model) => model,
                    None if is_certain => return Ok(()),
                    None => {
                        return Err(Verdict::Unknown("the sides differ only if two objects share an address".into()));
                    }
                };
            }
        }
        if model.eval(encoding.claims_in_doubt).is_one() && !encoding.claims_in_doubt.mentions(&Level::UNIVERSAL) {
            let lawful = Query { assumption: query.assumption.and(&encoding.claims_in_doubt.not()), ..query };
            (query, model) = self.find(&lawful)?.map_or((query, model), |found| (lawful, found));
        }
        let found = replay(&mut self.solver, encoding, &model);
        let unknowns = encoding.world.backend.names.unknowns().clone();
        let is_stored_pointer = |symbol| {
            matches!(unknowns.get(&symbol), Some(Unknown::Initial(Part::Object) | Unknown::AfterCall(Part::Object)))
        };
        let is_shown =
            |solver: &mut Solver<'g, '_>, model: &_| found.is_ok() || replay(solver, encoding, model).is_ok();
        let simpler = simplest(&mut self.solver, &is_stored_pointer, &is_shown, query, &model);
        let counterexample = within_budget(|| replay(&mut self.solver, encoding, &simpler))
            .ok()
            .and_then(Result::ok)
            .map_or(found, Ok)?;
        Err(Verdict::Refuted(Box::new(counterexample)))
    }

    fn find(&mut self, query: &Query<'g>) -> Result<Option<lockstep_smt::Model>, Verdict> {
        match self.solver.solve(query)? {
            Answer::Unsat => Ok(None),
            Answer::Sat(model) => Ok(Some(model)),
            Answer::Unknown(reason) => Err(Verdict::Unknown(reason)),
        }
    }
}
