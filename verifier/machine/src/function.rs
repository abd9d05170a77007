//! The course of one check: rewrite the source, lift the code, place the allocas, and compare.

use crate::{
    Fallible, Program,
    callees::{Callee, callees},
    counters::with_counters,
    lift::{Job, Lifting, lift},
    loops, placement, products, quotients, source, variadic,
    volatile::volatile_places,
};
use lockstep_ir::{Function, GlobalId, GlobalKind, Module, Opcode, Operand};
use lockstep_refine::{Anchored, Checker, Lifted, Subject, Verdict, fenced};
use lockstep_smt::Budget;

impl Program<'_> {
    /// Whether the code of one of [`Program::functions`] refines its definition, within the checker's time limit.
    pub fn check(&self, checker: &mut Checker, id: GlobalId) -> Verdict {
        let budget = Budget::new(checker.options.time_limit);
        let decide = || self.decide(checker, id, budget).map_err(Verdict::Unsupported);
        fenced(decide).unwrap_or_else(|verdict| verdict)
    }

    fn decide(&self, checker: &mut Checker, id: GlobalId, budget: Budget) -> Fallible<Verdict> {
        let global = &self.module.globals[id];
        let function = global.function().expect("a function");
        let body = function.body.as_ref().expect("a definition");
        let Some((section, code)) = self.code(id) else {
            return Ok(Verdict::Unknown("the object has no code of this name".into()));
        };
        if let Some((keyword, _)) = global.details.constants.iter().find(|(keyword, _)| *keyword != "personality") {
            return Err(format!("`{keyword}` data in machine code"));
        }
        source::check_support(self, function)?;
        let params = function.signature.params.iter().zip(&function.param_attributes).map(|(ty, it)| (ty, vec![it]));
        let result = (&function.signature.result, vec![&function.result_attributes]);
        let mut interface =
            self.interface(function.convention.as_ref(), result, &params.collect::<Vec<_>>(), usize::MAX)?;
        let callees = callees(self, body)?;
        let volatile = volatile_places(self.module, body)?;
        let mut module = self.outline.clone();
        callees.iter().for_each(|(key, callee)| key.iter().for_each(|&id| redeclare(&mut module, id, callee)));
        let mut source = source::rewrite(self, &mut module, function, &interface, &callees);
        let variadic = variadic::expand(self, &mut module, &mut source.function, &mut interface);

        let job = Job {
            program: self,
            id,
            section,
            code,
            source: &source.function,
            interface: &interface,
            callees: &callees,
            volatile: &volatile,
            budget,
        };
        let mut lifting = lift(&job, &mut module, &[])?;
        let regions = placement::place(self, body, &callees, &lifting.frame, self.hints.get(&global.name), variadic);
        if !regions.is_empty() {
            lifting = lift(&job, &mut module, &regions)?;
        }
        let Lifting { body: mut lifted_body, notes, strays, inputs, globals, .. } = lifting;
        let source_body = source.function.body.as_mut().expect("a definition");
        loops::align(&module, source_body, &mut lifted_body);
        if products::multiplies_halves(&lifted_body, self.word_bits()) {
            products::multiply_out(source_body, self.word_bits());
        }
        quotients::follow_widths(source_body, &lifted_body, self.word_bits());
        let source_function = &source.function;
        let target = Function { body: Some(lifted_body), ..bare(source_function) };
        let mut interfaces = callees.values().flat_map(|it| &it.sites).map(|site| &site.1).chain([&interface]);
        let on_convention = interfaces.any(|it| it.is_llvms_own).then(|| "`fastcc` is taken to be LLVM's".into());
        let mut lifted = Lifted {
            original: Subject { module: self.module, id, function },
            doubt: notes.doubt.or(on_convention).or_else(|| self.doubt_about_objects(function)),
            doubts: [source.doubts, notes.doubts],
            anchors: notes.anchors,
            instructions: notes.instructions,
            steps: notes.steps,
            breaches: notes.breaches,
            homes: notes.homes,
        };
        let subjects = [source_function, &target].map(|function| Subject { module: &module, id, function });
        // Lockstep's own compiler keeps the source's induction variables.
        let mut verdict = match self.hints.is_empty() && is_inductive_by_counters(checker, subjects, &lifted, budget) {
            true => Verdict::Proved,
            false => checker.check_lifted(subjects, &lifted, budget),
        };
        if matches!(verdict, Verdict::Refuted(_) | Verdict::Unknown(_))
            && let anchors @ [_, ..] = &self.neighbours(body, &globals)[..]
        {
            lifted.anchors.retain(|anchor| !matches!(anchor.base, Anchored::Global(_)));
            lifted.anchors.extend(anchors);
            verdict = checker.check_lifted(subjects, &lifted, budget);
        }
        if let Verdict::Refuted(found) = &mut verdict {
            let registers = found.target.drain(..inputs.min(found.target.len() - 1));
            found.inputs.extend(registers.filter_map(|step| Some((step.instruction, step.result?))));
            return Ok(verdict);
        }
        let on_links = strays.iter().filter_map(|stray| stray.verdict(self, body));
        Ok(on_links.chain(self.doubt_about_variables(&globals)).fold(verdict, Verdict::worse))
    }

    /// A proof takes each variable to be as the module says, and follows the pointers in constants.
    fn doubt_about_variables(&self, named: &[GlobalId]) -> Option<Verdict> {
        let named: Vec<_> = named.iter().copied().filter(|&id| self.module.globals.is_valid(id)).collect();
        let is_writable = |id: &GlobalId| self.module.globals[*id].variable().is_some_and(|it| !it.constant);
        let is_function = |id: &GlobalId| self.module.globals[*id].function().is_some();
        let has_constants = named.iter().any(|id| !is_writable(id) && !is_function(id));
        let matters = |id: &GlobalId| named.contains(id) || (has_constants && !is_writable(id));
        let (id, _) = (!named.is_empty()).then(|| self.variable_findings().iter().find(|(id, _)| matters(id)))??;
        Some(Verdict::Unknown(format!(
            "it may read @{}, which is not seen to be the source's",
            self.module.globals[*id].name
        )))
    }

    /// A difference may come from no more than a wrong guess of where an object is.
    fn doubt_about_objects(&self, function: &Function) -> Option<String> {
        let body = function.body.as_ref()?;
        let operands = body.instructions().flat_map(|(_, instruction)| &instruction.operands);
        operands.filter_map(|operand| crate::offsets::constant_offset(self.module, body, operand)).find_map(|found| {
            match found.root {
                Operand::Local(value) if matches!(body.values[value].opcode, Opcode::Alloca { .. }) => {
                    Some("where the code keeps its stack objects is only guessed".into())
                }
                Operand::Constant(lockstep_ir::Constant { kind: lockstep_ir::ConstantKind::Global(id), .. })
                    if self.module.globals[id].linkage.is_local() && !self.is_defined(id) =>
                {
                    Some(format!("the object has no symbol for @{}", self.module.globals[id].name))
                }
                _ => None,
            }
        })
    }
}

/// Strength reduction changes the induction variables, but not how many rounds have gone by.
fn is_inductive_by_counters(
    checker: &mut Checker,
    sides: [Subject<'_>; 2],
    lifted: &Lifted<'_>,
    budget: Budget,
) -> bool {
    let counted = sides.map(|Subject { module, function, .. }| {
        Some(Function { body: Some(with_counters(module, function.body.as_ref()?)?), ..function.clone() })
    });
    let [Some(source), Some(target)] = &counted else { return false };
    let sides = [Subject { function: source, ..sides[0] }, Subject { function: target, ..sides[1] }];
    checker.is_inductive(sides, lifted, budget.half().half())
}

/// Gives a function the signature that all its calls share.
pub(crate) fn redeclare(module: &mut Module, id: GlobalId, callee: &Callee) {
    if let GlobalKind::Function(function) = &mut module.globals[id].kind {
        *function = callee.declaration();
    }
}

/// A declaration with the source's signature, and only the attributes that both sides must have.
fn bare(source: &Function) -> Function {
    let only = |list: &lockstep_ir::Attributes, names: &[&str]| {
        lockstep_ir::Attributes(list.iter().filter(|it| names.contains(&&*it.name)).cloned().collect())
    };
    Function {
        signature: source.signature.clone(),
        convention: None,
        attributes: only(&source.attributes, &["null_pointer_is_valid", "no-builtins"]),
        result_attributes: only(&source.result_attributes, &["noext"]),
        param_attributes: source.param_attributes.iter().map(|list| only(list, &["sret", "byref", "noext"])).collect(),
        body: None,
    }
}
