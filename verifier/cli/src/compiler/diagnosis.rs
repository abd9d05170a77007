//! What it means when an outside compiler fails, from its exit status and what it printed.

use super::pipeline::short_name;
use crate::tools;
use lockstep_difftest::{Failure, Fault, report::Kind};
use std::process::Output;

/// A line with one of these says why the program gave up.
const VERDICTS: [&str; 4] = ["Assertion", "UNREACHABLE", "LLVM ERROR", "panicked at"];
/// The frames of a stack trace that only deliver the signal.
const SIGNAL_FRAMES: [&str; 2] = ["llvm::sys::", "abort"];

/// `pass` is blamed unless the compiler names one.
pub(super) fn diagnose(output: &Output, pass: &str) -> Failure {
    let printed = String::from_utf8_lossy(&output.stderr);
    if output.status.code() == Some(1) && printed.lines().any(is_about_the_input) {
        return Failure::Rejected(tools::complaint(output).lines().next().unwrap_or_default().into());
    }
    let first = printed.lines().find(|line| !line.trim().is_empty());
    let (kind, cause) = if printed.contains("Broken module found") || printed.contains("Broken function found") {
        (Kind::IllFormed, first.map(String::from))
    } else {
        let stated = printed.lines().find(|line| VERDICTS.iter().any(|verdict| line.contains(verdict)));
        let has_trace = printed.contains("Stack dump");
        let cause =
            stated.map(without_path).or_else(|| printed.lines().find_map(frame).map(|name| format!("in {name}")));
        (
            Kind::Crash,
            cause.or_else(|| printed.lines().rfind(|line| !has_trace && !line.trim().is_empty()).map(without_path)),
        )
    };
    let message = match (kind, cause) {
        (Kind::IllFormed, Some(cause)) => cause,
        (_, Some(cause)) => format!("{}: {cause}", output.status),
        (_, None) => output.status.to_string(),
    };
    let running = printed.rsplit("Running pass \"").next().filter(|_| printed.contains("Running pass \""));
    // The verifier only notices what an earlier pass has done.
    let named = running.and_then(|rest| rest.split('"').next()).map(short_name).filter(|name| *name != "verify");
    let pass = named.unwrap_or(pass);
    Fault { pass: pass.into(), ..Fault::symptom(kind, &message) }.into()
}

/// As in `in.ll:3:7: error: expected type`.
fn is_about_the_input(line: &str) -> bool {
    let place = line.split_once(": error").map(|(place, _)| place);
    line.contains("input module is broken")
        || place.is_some_and(|place| place.rsplit(':').take(2).all(|part| part.parse::<u32>().is_ok()))
}

/// Folders differ from build to build and from run to run.
fn without_path(line: &str) -> String {
    line.split_whitespace().map(|word| word.rsplit('/').next().unwrap_or(word)).collect::<Vec<_>>().join(" ")
}

/// The function of a line such as `3  libLLVM.so 0x00007f2c llvm::Value::getName() const + 18`.
fn frame(line: &str) -> Option<&str> {
    let (_, from_address) = line.split_once(" 0x")?;
    let name = from_address.split_once(' ')?.1.split('(').next()?.trim();
    (name.contains("::") && !SIGNAL_FRAMES.iter().any(|start| name.starts_with(start))).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{os::unix::process::ExitStatusExt, process::ExitStatus};

    fn diagnosed(wait_status: i32, printed: &str) -> Failure {
        diagnose(
            &Output { status: ExitStatus::from_raw(wait_status), stdout: Vec::new(), stderr: printed.into() },
            "all",
        )
    }

    #[test]
    fn a_crash_is_known_by_its_pass_and_its_first_frame() {
        let trace = "Stack dump:\n1.\tRunning pass \"function(gvn<>)\" on module \"<stdin>\"\n\
            2.\tRunning pass \"gvn<>\" on function \"f7\"\n\
            0  libLLVM.so 0x00007f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 57\n\
            1  libc.so.6 0x00007f02\n\
            2  libLLVM.so 0x00007f03 llvm::GVNPass::run(llvm::Function&) + 18\n";
        let Failure::Fault(fault) = diagnosed(11, trace) else { panic!("not a fault") };
        assert_eq!((fault.kind, &*fault.pass), (Kind::Crash, "gvn"));
        assert_eq!(fault.summary, "signal: 11 (SIGSEGV): in llvm::GVNPass::run");
    }

    #[test]
    fn the_verifier_is_not_blamed_for_what_it_finds() {
        let printed = "Invalid bitcast\nLLVM ERROR: Broken module found\n1.\tRunning pass \"verify\" on module\n";
        let Failure::Fault(fault) = diagnosed(6, printed) else { panic!("not a fault") };
        assert_eq!((fault.kind, &*fault.pass), (Kind::IllFormed, "all"));
    }

    #[test]
    fn a_complaint_about_a_place_in_the_input_is_no_fault() {
        assert!(matches!(diagnosed(1 << 8, "opt: <stdin>:2:11: error: expected type\n"), Failure::Rejected(_)));
        assert!(matches!(diagnosed(1 << 8, "error: out of registers\n"), Failure::Fault(_)));
    }
}
