//! The gate's findings as JUnit XML.

use super::Finding;
use crate::output::render;
use anyhow::{Context, Result};
use lockstep_refine::Verdict;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus};
use std::path::Path;

pub use quick_junit::TestSuite as Suite;

/// What is short of proved but does not fail, since the baseline has it too, is skipped.
pub fn suite(pass: &str, findings: &[Finding], fails: impl Fn(&Finding) -> bool) -> Suite {
    let case = |finding: &Finding| {
        let mut status = match finding.verdict {
            Verdict::Proved => TestCaseStatus::success(),
            _ if !fails(finding) => TestCaseStatus::skipped(),
            Verdict::Error(_) => TestCaseStatus::non_success(NonSuccessKind::Error),
            _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        status.set_type(finding.verdict.name()).set_message(finding.verdict.reason());
        status.set_description(render::verdict(&finding.label(), &finding.verdict, false));
        let mut case = TestCase::new(finding.label(), status);
        case.set_classname(pass).set_time(finding.time);
        case
    };
    let mut suite = Suite::new(pass);
    suite.add_test_cases(findings.iter().map(case));
    suite
}

pub fn write(path: &Path, suites: impl Iterator<Item = Suite>) -> Result<()> {
    let text = Report::new("lockstep gate").add_test_suites(suites).to_string()?;
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
