//! Two modules, checked as wholes.

use super::{Session, context::Sight, inputs::Modules, pairing::FunctionPair, passes::pass_of, report::Row};
use crate::{compiler::Compiler, output::Evidence};
use anyhow::Result;
use lockstep_ir::Module;
use lockstep_refine::{Finding, ModuleCheck, Subject, Verdict};
use rayon::iter::{ParallelBridge, ParallelIterator};
use std::collections::HashMap;

impl Session<'_> {
    /// `pairs` are the functions that are asked for, and `more` rows follow theirs. A row is written as soon as nothing else can change it.
    pub(super) fn check_pairs(
        &self,
        file: usize,
        modules: &Modules,
        pairs: &[FunctionPair<'_>],
        more: Vec<Row>,
    ) -> Result<()> {
        let arguments = self.arguments;
        let places: HashMap<_, _> = pairs.iter().enumerate().map(|(place, pair)| (pair.names[0], place)).collect();
        let wants = |name: &str| places.contains_key(name);
        let sides = modules.target.as_deref().filter(|_| arguments.src_fn.is_none() && arguments.tgt_fn.is_none());
        let sides = sides.map(|target| [&*modules.source, target]);
        let whole = sides.map(|sides| self.module_check(file, sides, &wants));
        if let (Some(sides @ [source, target]), Some(whole)) = (sides, whole.as_ref().filter(|it| !it.is_plain())) {
            let mut findings = whole.run(&self.workers, Vec::new());
            if arguments.bidirectional {
                let backward = self.module_check(file, [target, source], &wants).run(&self.workers, Vec::new());
                lockstep_refine::add_backward(&mut findings, backward);
            }
            let rows = findings.into_iter().map(|finding| self.row_of((file, None), sides, finding));
            let rows = rows.map(|row| Ok(self.blame(modules, row?))).collect::<Result<_>>()?;
            return self.report().add_all(file, rows);
        }
        self.report().announce(pairs.len());
        let check = |(place, pair): (usize, &FunctionPair<'_>)| {
            let row = self.check_function(&self.whole(file, pair.subjects, Sight::Function))?;
            let finding = Finding { time: row.time, ..Finding::new(pair.names[0].into(), row.verdict.clone()) };
            let is_final =
                arguments.bidirectional || whole.as_ref().is_none_or(|it| it.is_final(pair.names[0], &row.verdict));
            if is_final {
                let row = self.blame(modules, row);
                self.report().add(file, place, row)?;
            }
            Ok((finding, is_final))
        };
        let (known, are_final): (Vec<_>, Vec<_>) =
            pairs.iter().enumerate().par_bridge().map(check).collect::<Result<_>>()?;
        let open: Vec<_> = known.iter().zip(are_final).filter(|it| !it.1).map(|it| it.0.name.clone()).collect();
        let mut count = pairs.len() + more.len();
        (pairs.len()..).zip(more).try_for_each(|(place, row)| self.report().add(file, place, row))?;
        for (sides, whole) in sides.zip(whole).filter(|_| !open.is_empty()).into_iter() {
            let mut findings = whole.run(&self.workers, known.clone());
            findings.retain(|it| !places.contains_key(&*it.name) || open.contains(&it.name));
            for finding in findings {
                let place = places.get(&*finding.name).copied().unwrap_or_else(|| (count, count += 1).0);
                let row = self.blame(modules, self.row_of((file, None), sides, finding)?);
                self.report().add(file, place, row)?;
            }
        }
        self.report().close(file, count)
    }

    pub(super) fn module_check<'m>(
        &self,
        file: usize,
        [source, target]: [&'m Module; 2],
        wants: &'m (dyn Fn(&str) -> bool + Sync),
    ) -> ModuleCheck<'m> {
        let mut check = ModuleCheck::new(source, target);
        check.ignores_callers = !self.arguments.functions.is_empty();
        check.wants = (wants, !check.ignores_callers && self.arguments.shard.has(file));
        check
    }

    pub(super) fn row_of(&self, place: (usize, Option<usize>), modules: [&Module; 2], finding: Finding) -> Result<Row> {
        let Finding { name, verdict, time, alone, scripts, .. } = finding;
        if let Some(id) = modules[0].global(&name) {
            self.write_scripts(place, (id, &name), scripts)?;
        }
        Ok(Row { evidence: Evidence::of_global(&verdict, modules, &name), time, alone, ..Row::new(&name, verdict) })
    }

    /// Where `opt` ran one pass, only its dump tells its class, and how much it sees.
    fn blame(&self, modules: &Modules, mut row: Row) -> Row {
        let (Some(Compiler::Opt(opt)), Some(target)) = (&self.compiler, &modules.target) else { return row };
        let subjects = Subject::named(&modules.source, &row.function).zip(Subject::named(target, &row.function));
        let functions = Vec::from_iter(subjects.map(|_| row.function.clone()));
        let Some((pass, sight)) =
            (row.is_refuted() || row.alone.is_some()).then(|| pass_of(opt, &modules.text.text, &functions)).flatten()
        else {
            return row;
        };
        if let Some(subjects) = subjects.map(<[_; 2]>::from) {
            // A pass on one function cannot count on its callers.
            row.verdict = match row.alone.take() {
                Some(found) if sight == Sight::Function => Verdict::Refuted(found),
                _ if self.arguments.functions.is_empty() => row.verdict,
                _ => sight.temper(row.verdict, subjects),
            };
            row.evidence = Evidence::of(&row.verdict, subjects);
        }
        Row { pass: (!row.verdict.holds()).then_some(pass), ..row }
    }
}
