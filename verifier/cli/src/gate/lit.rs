//! What the `RUN:` lines of one of LLVM's tests ask of `opt`. Nothing in them is run as a command.

/// Options that say where results go or what else to print, or that load code.
const DROPPED: [&str; 15] = [
    "S",
    "f",
    "disable-output",
    "debug",
    "stats",
    "print",
    "verify",
    "pass-remarks",
    "time-passes",
    "time-trace",
    "load",
    "o=",
    "info-output-file",
    "dot-",
    "view-",
];

#[derive(Debug, PartialEq)]
pub struct Invocation {
    /// The pipeline, such as `instcombine` or `default<O2>`.
    pub passes: String,
    pub options: Vec<String>,
}

/// Each different way in which the test runs passes directly on its own file.
pub fn invocations(text: &str) -> Vec<Invocation> {
    let (mut found, mut command) = (Vec::new(), String::new());
    for (_, part) in text.lines().filter_map(|line| line.split_once("RUN:")) {
        command += part.trim_end();
        if command.ends_with('\\') {
            command.pop();
            continue;
        }
        found.extend(invocation(&std::mem::take(&mut command)).filter(|new| !found.contains(new)));
    }
    found
}

fn invocation(command: &str) -> Option<Invocation> {
    let words = shlex::split(command)?;
    let (program, rest) = words.split_first()?;
    let mut rest = rest
        .iter()
        .map(String::as_str)
        .take_while(|word| !word.starts_with(['|', '>', '&', ';']) && !word.starts_with("2>"));
    let (mut passes, mut options, mut reads_itself) = (None, Vec::new(), false);
    while let Some(word) = rest.next() {
        let option = word.trim_start_matches('-');
        match option {
            "<" => {}
            "%s" | "<%s" => reads_itself = true,
            "o" => drop(rest.next()),
            "p" | "passes" => passes = rest.next().map(String::from),
            "O0" | "O1" | "O2" | "O3" | "Os" | "Oz" => passes = Some(format!("default<{option}>")),
            _ if let Some(("p" | "passes", pipeline)) = option.split_once('=') => passes = Some(pipeline.into()),
            _ if DROPPED
                .iter()
                .any(|dropped| if dropped.len() == 1 { option == *dropped } else { option.starts_with(dropped) }) => {}
            // It needs lit's substitutions, such as a temporary file.
            _ if word.contains('%') => return None,
            _ => options.push(word.into()),
        }
    }
    (program == "opt" && reads_itself).then_some(Invocation { passes: passes?, options })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        invocations(text)
            .iter()
            .map(|found| format!("{} {}", found.passes, found.options.join(" ")).trim().into())
            .collect()
    }

    #[test]
    fn keeps_the_passes_and_their_options() {
        assert_eq!(read("; RUN: opt < %s -passes=instcombine -S | FileCheck %s"), ["instcombine"]);
        assert_eq!(
            read("; RUN: opt -S --passes='gvn,loop(licm)' \\\r\n; RUN:  -enable-pre=false %s -o - 2>&1 | FileCheck %s"),
            ["gvn,loop(licm) -enable-pre=false"]
        );
        assert_eq!(
            read("; RUN: opt -O2 -mtriple x86_64 %s -o %t\n; RUN: opt -p sroa -verify-each <%s"),
            ["default<O2> -mtriple x86_64", "sroa"]
        );
    }

    #[test]
    fn leaves_out_what_is_not_a_plain_run_of_opt() {
        let text = "; RUN: llc < %s\n; RUN: not opt -passes=gvn %s\n; RUN: opt -passes=gvn %t.bc\n; RUN: opt -S %s\n\
                    ; RUN: opt -passes=dce %s -load-pass-plugin=x.so\n; RUN: opt -S -passes=dce < %s";
        assert_eq!(read(text), ["dce"]);
    }
}
