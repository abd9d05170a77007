//! The gate for encoded bytes: those of a corpus are proved against their IR, but for what uses thread-local variables
//! on a target where those have no model.

use super::{Finding, Session};
use crate::load::Source;
use anyhow::{Error, Result};
use lockstep_codegen::Compiler;
use lockstep_difftest::MachineCode;
use lockstep_ir::Module;
use lockstep_refine::Verdict;
use lockstep_targets::Target;

static CORPUS: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../../corpora/machine/validated");

pub(super) fn gate(session: &Session<'_>, target: Target) -> Result<Vec<Finding>> {
    let parse = |file: &include_dir::File<'_>| {
        let source =
            Source { name: file.path().display().to_string(), text: file.contents_utf8().unwrap_or_default().into() };
        Ok((source.parse()?, source.name))
    };
    let modules: Vec<(Module, String)> = CORPUS.files().map(parse).collect::<Result<_>>()?;
    let mut findings = Vec::new();
    let has_copies = target.backend().platform().thread_copies.is_some();
    let counts =
        |verdict: &Verdict| !(has_copies && matches!(verdict, Verdict::Unsupported(it) if it.contains("thread-local")));
    for sample in Target::samples().filter(|sample| sample.with_all_features() == target) {
        let compiler = Compiler::new(sample.backend());
        for (module, file) in &modules {
            let code = MachineCode::compile(module, sample, &compiler).map_err(Error::msg)?;
            let (program, file) = (code.program().map_err(Error::msg)?, format!("{file} ({sample})"));
            let id = |name: &str| code.driven.module.global(name).expect("a function of the module");
            findings.extend(session.map(&Vec::from_iter(code.driven.functions()), |name| {
                Finding::timed("code", &file, name, || program.check(&mut session.workers.checker(), id(name)))
            }));
            findings.retain(|finding| counts(&finding.verdict));
            let data = program
                .variable_findings()
                .iter()
                .map(|(_, it)| it.clone())
                .filter(counts)
                .fold(Verdict::Proved, Verdict::worse);
            findings.push(Finding::timed("data", &file, "", || data));
        }
    }
    Ok(findings)
}
