//! The search for a smaller case with the same fault.

use super::{
    change::{Change, changes, sever},
    size::size,
};
use crate::{
    Case, Failure, Fault, Oracles, edit,
    isolate::{isolate, without_debug_info},
};
use lockstep_ir::{Function, Global, GlobalKind, Module, Name};

/// How many candidates share a process of an outside compiler.
const CANDIDATES_PER_RUN: usize = 48;

pub(super) fn shrink(oracles: &mut Oracles<'_>, case: Case, fault: &Fault) -> Result<Case, Failure> {
    let mut search = Search { oracles, fault, case };
    search.attempt(&without_debug_info(&search.case.module), &search.roots())?;
    search.attempt(&Module { triple: None, assembly: Vec::new(), ..search.case.module.clone() }, &search.roots())?;
    loop {
        let mut has_shrunk = search.drop_definitions()? | search.drop_variables()?;
        for name in search.definitions() {
            has_shrunk |= search.shrink_function(&name)?;
        }
        if !has_shrunk {
            search.give_plain_names()?;
            return Ok(search.case);
        }
    }
}

/// The quick part for a whole module: removes each variable that the fault does not need, with all its uses.
pub(super) fn sever_variables(oracles: &mut Oracles<'_>, case: Case, fault: &Fault) -> Result<Case, Failure> {
    let names: Vec<_> =
        case.module.globals.values().filter(|it| it.variable().is_some()).map(|it| it.name.clone()).collect();
    let mut search = Search { oracles, fault, case };
    for name in names {
        let (before, mut module) = (&search.case.module, search.case.module.clone());
        let Some(id) = before.global(&name) else { continue };
        for body in module.globals.values_mut().filter_map(|global| global.function_mut()?.body.as_mut()) {
            sever(body, |constant| before.globals_in(constant).contains(&id));
        }
        search.attempt(&module, &search.roots().into_iter().filter(|root| *root != name).collect::<Vec<_>>())?;
    }
    Ok(search.case)
}

struct Search<'s, 'a> {
    oracles: &'s mut Oracles<'a>,
    fault: &'s Fault,
    case: Case,
}

impl Search<'_, '_> {
    fn definitions(&self) -> Vec<Name> {
        self.case.module.definitions().map(|id| self.case.module.globals[id].name.clone()).collect()
    }

    fn roots(&self) -> Vec<Name> {
        super::roots(&self.case.module, self.case.function.as_ref())
    }

    /// Goes on from what `roots` need of the module, if that is well formed and has the fault.
    fn attempt(&mut self, module: &Module, roots: &[Name]) -> Result<bool, Failure> {
        let Some(module) = isolate(module, roots) else { return Ok(false) };
        let case = Case { module, function: self.case.function.as_ref().and(roots.first().cloned()) };
        let Some(mut found) = self.oracles.fault_of(&case)?.filter(|found| self.fault.is_kept_by(found)) else {
            return Ok(false);
        };
        // A fault that no step of a pipeline showed may show in one now.
        let was_not_traced = self.oracles.compiler.is_a_process() && found.pass == self.fault.pass;
        self.oracles.blame(&case, &mut found);
        let is_same = was_not_traced || (&found.pass, &found.rule) == (&self.fault.pass, &self.fault.rule);
        if is_same {
            self.case = case;
        }
        Ok(is_same)
    }

    /// Turns other functions into declarations: half of them at a time, then fewer.
    fn drop_definitions(&mut self) -> Result<bool, Failure> {
        let mut others = self.definitions();
        others.retain(|name| Some(name) != self.case.function.as_ref());
        let (count, mut run) = (self.definitions().len(), others.len());
        while run > 0 {
            for dropped in others.chunks(run) {
                let mut module = self.case.module.clone();
                for id in dropped.iter().filter_map(|name| self.case.module.global(name)) {
                    let function =
                        Function { body: None, ..module.globals[id].function().expect("a function").clone() };
                    let Global { name, address_space, .. } = module.globals[id].clone();
                    module.globals[id] = Global { address_space, ..Global::new(name, GlobalKind::Function(function)) };
                }
                let roots: Vec<_> = self.roots().into_iter().filter(|root| !dropped.contains(root)).collect();
                if !roots.is_empty() && module.definitions().count() < self.definitions().len() {
                    self.attempt(&module, &roots)?;
                }
            }
            run /= 2;
        }
        Ok(self.definitions().len() < count)
    }

    /// For a whole module: lets go of each exported variable, the list of constructors included, that no code needs.
    fn drop_variables(&mut self) -> Result<bool, Failure> {
        let count = self.case.module.order.len();
        for name in self.roots() {
            let module = self.case.module.clone();
            if module.global(&name).is_some_and(|id| module.globals[id].function().is_none()) {
                self.attempt(&module, &self.roots().into_iter().filter(|root| *root != name).collect::<Vec<_>>())?;
            }
        }
        Ok(self.case.module.order.len() < count)
    }

    /// One sweep over the changes. After a success it goes on from the same place in the new list.
    fn shrink_function(&mut self, name: &str) -> Result<bool, Failure> {
        let (mut next, mut has_shrunk) = (0, false);
        'sweep: while let Some(id) = self.case.module.global(name) {
            let mut module = self.case.module.clone();
            let Some(function) = module.globals[id].function().filter(|function| function.body.is_some()).cloned()
            else {
                break;
            };
            let (changes, limit) = (changes(&module, &function), size(&function));
            while next < changes.len() {
                let candidates = smaller(&mut module, &function, &changes, &mut next, &limit);
                for (position, candidate) in self.promising(&module, name, candidates)? {
                    module.globals[id].kind = GlobalKind::Function(candidate);
                    if self.attempt(&module, &self.roots())? {
                        (next, has_shrunk) = (position, true);
                        continue 'sweep;
                    }
                }
            }
            break;
        }
        Ok(has_shrunk)
    }

    /// Spares an outside compiler a process for each candidate, by trying them all as copies in one module.
    fn promising(
        &mut self,
        module: &Module,
        name: &str,
        candidates: Vec<(usize, Function)>,
    ) -> Result<Vec<(usize, Function)>, Failure> {
        if !self.oracles.compiler.is_a_process() || self.case.function.as_deref() != Some(name) {
            return Ok(candidates);
        }
        let (id, mut all, mut copies) = (module.global(name).expect("a function"), module.clone(), Vec::new());
        let mut alone = module.clone();
        for (position, candidate) in &candidates {
            alone.globals[id].kind = GlobalKind::Function(candidate.clone());
            if isolate(&alone, &[name.into()]).is_some() {
                copies.push((*position, candidate.clone(), edit::add_variant(&mut all, id, candidate.clone())));
            }
        }
        let names: Vec<_> = copies.iter().map(|copy| copy.2.clone()).collect();
        let Some(all) = isolate(&all, &names).filter(|_| !names.is_empty()) else { return Ok(candidates) };
        let trial = match self.oracles.compile(&all, &names) {
            Ok(trial) => trial,
            Err(stopped @ Failure::Stopped(_)) => return Err(stopped),
            Err(_) => return Ok(candidates),
        };
        let mut fails = |name: &Name| {
            self.oracles.judge(&all, &trial, Some(name)).fault.is_some_and(|found| self.fault.is_kept_by(&found))
        };
        let first = copies.iter().position(|copy| fails(&copy.2)).unwrap_or(copies.len());
        Ok(copies.drain(first..).map(|(position, candidate, _)| (position, candidate)).collect())
    }

    /// Calls the function `@f` and numbers its values afresh.
    fn give_plain_names(&mut self) -> Result<bool, Failure> {
        let (mut module, roots) = (self.case.module.clone(), self.roots());
        let [root] = &roots[..] else { return Ok(false) };
        let id = module.global(root).expect("a definition");
        if module.globals[id].function().is_none() || module.global("f").is_some_and(|other| other != id) {
            return Ok(false);
        }
        module.globals[id].name = "f".into();
        module.by_name.insert("f".into(), id);
        let body = module.globals[id].function_mut().and_then(|function| function.body.as_mut()).expect("a definition");
        let results: Vec<_> = body.instructions().map(|(value, _)| value).collect();
        for (letter, values) in [("x", body.params.clone()), ("t", results)] {
            let named = values.into_iter().filter(|&value| body.values[value].ty != lockstep_ir::Type::Void);
            for (number, value) in Vec::from_iter(named).into_iter().enumerate() {
                body.values[value].name = Some(format!("{letter}{number}").into());
            }
        }
        for (number, &block) in body.order.iter().enumerate() {
            body.blocks[block].name = (body.order.len() > 1).then(|| format!("b{number}").into());
        }
        self.attempt(&module, &["f".into()])
    }
}

/// The next few results of `changes` that are smaller than `limit`, each with the position of its change.
fn smaller(
    module: &mut Module,
    function: &Function,
    changes: &[Change],
    next: &mut usize,
    limit: &super::size::Size,
) -> Vec<(usize, Function)> {
    let mut candidates = Vec::new();
    while *next < changes.len() && candidates.len() < CANDIDATES_PER_RUN {
        candidates
            .extend(changes[*next].apply(module, function).filter(|new| size(new) < *limit).map(|new| (*next, new)));
        *next += 1;
    }
    candidates
}
