//! The passes of a pipeline of `opt`, from its text.

use super::Opt;
use crate::tools;

/// Those that hold other passes. A pass inside one may need it, as `licm` needs `loop-mssa`.
const LOOP_ADAPTORS: [&str; 2] = ["loop", "loop-mssa"];

impl Opt {
    /// Each pass as a pipeline of its own, those whose name is most like `class` first.
    pub(super) fn passes_like(&self, class: &str) -> Vec<String> {
        let mut passes = leaves(&self.spelt_out().unwrap_or_default());
        let class = class.to_lowercase();
        let likeness = |pass: &String| {
            let letters = short_name(pass).replace('-', "");
            let shared = letters.chars().zip(class.chars()).take_while(|(a, b)| a == b).count();
            (std::cmp::Reverse(shared), letters.len() - shared)
        };
        passes.sort_by_cached_key(|pass| (likeness(pass), pass.clone()));
        passes.dedup();
        passes
    }

    /// With every pass and adaptor named.
    pub(super) fn spelt_out(&self) -> Option<String> {
        let printed = tools::output_of(&mut self.command(&["-disable-output", "-print-pipeline-passes"]), &[]).ok()?;
        Some(String::from_utf8(printed.stdout).ok()?.trim().into())
    }

    pub fn is_one_pass(&self) -> bool {
        leaves(&self.passes).len() == 1 && !self.is_standard()
    }

    /// Whether it has a part such as `default<O2>`.
    pub(super) fn is_standard(&self) -> bool {
        self.passes.contains("<O")
    }

    /// Whether a pass on a function may know what the module's other functions do with its variables.
    pub fn analyses_globals(&self) -> bool {
        self.is_standard() || self.passes.contains("globals-aa")
    }
}

/// Splits at the commas that are outside any brackets.
pub fn parts(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |c: char| {
        depth += i32::from(matches!(c, '(' | '<')) - i32::from(matches!(c, ')' | '>'));
        c == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|pass| !pass.is_empty())
}

/// Lets a pass finish all functions before the next one starts. No function can tell.
pub(super) fn pass_by_pass(pipeline: &str) -> String {
    let split = |part: &str| match part.strip_prefix("function(").and_then(|rest| rest.strip_suffix(')')) {
        Some(inner) => parts(inner).map(|pass| format!("function({pass})")).collect(),
        None => vec![part.to_string()],
    };
    parts(pipeline).flat_map(split).collect::<Vec<_>>().join(",")
}

/// `loop-mssa(licm<allowspeculation>)` is `licm`.
pub(super) fn short_name(pass: &str) -> &str {
    let inner = pass.rsplit('(').next().unwrap_or(pass);
    inner.split(['<', ')']).next().unwrap_or(inner)
}

fn leaves(pipeline: &str) -> Vec<String> {
    let (mut leaves, mut around) = (Vec::new(), Vec::<&str>::new());
    for part in pipeline.trim().split_inclusive(['(', ')', ',']) {
        let name = part.trim_end_matches(['(', ')', ',']);
        match around.last().filter(|adaptor| LOOP_ADAPTORS.contains(adaptor)) {
            _ if part.ends_with('(') => around.push(name),
            _ if name.is_empty() => {}
            Some(adaptor) => leaves.push(format!("{adaptor}({name})")),
            None => leaves.push(name.into()),
        }
        if part.ends_with(')') {
            around.pop();
        }
    }
    leaves
}

#[test]
fn a_pass_keeps_its_options_and_its_loop_adaptor() {
    let passes = leaves("function<eager-inv>(gvn<pre;no-load>,loop-mssa(licm,loop-rotate),dse),verify\n");
    assert_eq!(passes, ["gvn<pre;no-load>", "loop-mssa(licm)", "loop-mssa(loop-rotate)", "dse", "verify"]);
    assert_eq!(
        passes.iter().map(|pass| short_name(pass)).collect::<Vec<_>>(),
        ["gvn", "licm", "loop-rotate", "dse", "verify"]
    );
}

#[test]
fn only_passes_on_each_function_are_taken_apart() {
    let apart = pass_by_pass("function(gvn<a;b>,loop(licm,indvars)),cgscc(inline,function(dce,dse))");
    assert_eq!(apart, "function(gvn<a;b>),function(loop(licm,indvars)),cgscc(inline,function(dce,dse))");
}
