//! From a function that fails its check to a fault that the outside can see.

use super::{
    Checkers, Finding, Findings, ModuleCheck, WHOLE_MODULE, globals, is_private_state, sequence, subjects, symbols,
};
use crate::{Checker, Counterexample, Verdict, fenced};
use lockstep_ir::{Global, display_name};
use lockstep_smt::Budget;

impl ModuleCheck<'_> {
    /// Keeps a refutation only if it is of an exported function as it was written, whatever the private state is.
    /// If that function holds by itself, the fault is in a callee, and the finding is about the module.
    pub(super) fn confirm(
        &self,
        findings: &mut Findings,
        doubtful: &[Finding],
        checkers: &impl Checkers,
    ) -> Option<Finding> {
        let source = self.modules[0];
        let is_entry = |name: &str| {
            self.ignores_callers || source.global(name).is_some_and(|id| symbols::is_exported(&source.globals[id]))
        };
        let refuted: Vec<_> = doubtful.iter().filter(|it| matches!(it.verdict, Verdict::Refuted(_))).collect();
        let as_written = |checker: &mut Checker, finding: &&Finding| {
            let sides = subjects(self.modules, &finding.name).filter(|_| is_entry(&finding.name))?;
            let confirmed =
                finding.after(checker, |checker| checker.check_expanded(sides, |callee| callee.linkage.is_local()));
            matches!(&confirmed.verdict, Verdict::Refuted(found) if !self.rests_on_private_state(found))
                .then_some(confirmed)
        };
        let confirmed = checkers.each(&refuted, as_written);
        for doubted in doubtful {
            let finding = findings.get_mut(&doubted.name).expect("it was checked");
            if let Verdict::Refuted(found) = &finding.verdict {
                let doubt = if is_entry(&finding.name) { "private state rules" } else { "its callers rule" };
                finding.verdict = Verdict::Unknown(format!("unless {doubt} it out, {}", found.summary));
            }
        }
        let mut in_caller = None;
        for mut finding in confirmed.into_iter().flatten() {
            if let (true, Verdict::Refuted(found)) = (findings[&finding.name].verdict.holds(), &mut finding.verdict) {
                found.summary.insert_str(0, &format!("in @{}, ", display_name(&finding.name)));
                in_caller.get_or_insert(Finding { name: WHOLE_MODULE.into(), ..finding });
            } else {
                findings.insert(finding.name.clone(), finding);
            }
        }
        in_caller
    }

    pub(super) fn rests_on_private_state(&self, found: &Counterexample) -> bool {
        let steps = found.source.iter().chain(&found.target).filter_map(|step| step.result.as_ref());
        let memory = found.environment.iter().filter(|line| line.contains(" holds "));
        let texts: Vec<_> =
            found.inputs.iter().map(|(_, value)| value).chain(memory).chain(steps).chain([&found.summary]).collect();
        let is_named = |global: &Global| {
            let name = format!("@{}", display_name(&global.name));
            texts.iter().any(|text| text.contains(&name))
        };
        self.modules.into_iter().flat_map(globals).filter(|global| is_private_state(global)).any(is_named)
    }

    pub(super) fn look_for_sequence(
        &self,
        findings: &[Finding],
        doubtful: &[Finding],
        checkers: &impl Checkers,
    ) -> Option<Finding> {
        let suspects: Vec<_> = findings.iter().filter(|it| !it.is_proved()).map(|it| it.name.clone()).collect();
        if self.ignores_callers
            || suspects.is_empty()
            || findings.iter().any(|it| matches!(it.verdict, Verdict::Refuted(_)))
        {
            return None;
        }
        let numbers = doubtful
            .iter()
            .flat_map(|it| if let Verdict::Refuted(found) = &it.verdict { &found.numbers[..] } else { &[] });
        let numbers: Vec<_> = std::collections::BTreeSet::from_iter(numbers.cloned()).into_iter().collect();
        let found = checkers.one(|checker| {
            Finding::new(WHOLE_MODULE.into(), Verdict::Proved).after(checker, |checker| {
                let budget = Budget::new(checker.options.time_limit);
                let found = fenced(|| Ok(sequence::refute(self.modules, &suspects, numbers.clone(), budget)));
                found.map_or_else(|stop| stop, |found| found.map_or(Verdict::Timeout, |it| Verdict::Refuted(it.into())))
            })
        });
        matches!(found.verdict, Verdict::Refuted(_) | Verdict::Error(_)).then_some(found)
    }
}
