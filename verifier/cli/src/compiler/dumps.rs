//! Looking into a pipeline of `opt`: the module after each pass, and the passes themselves.

use super::Opt;
use crate::tools;
use lockstep_ir::Module;

const BANNER: &str = "*** IR Dump After ";
/// Those that hold other passes. A pass inside one may need it, as `licm` needs `loop-mssa`.
const LOOP_ADAPTORS: [&str; 2] = ["loop", "loop-mssa"];

pub struct Dump {
    /// The name of its class, such as `InstCombinePass`.
    pub pass: String,
    /// It ran on a module or on a part of the call graph.
    pub sees_callers: bool,
    pub module: Module,
}

impl Opt {
    /// One for each pass that changed the function. None, if `opt` fails.
    pub fn dumps(&self, text: &str, function: &str) -> impl Iterator<Item = Dump> + use<> {
        let filter = format!("-filter-print-funcs={function}");
        let mut command = self.command(&["-disable-output", "-print-changed=quiet", "-print-module-scope", &filter]);
        let printed = tools::output_of(&mut command, text.as_bytes()).map(|output| output.stderr).unwrap_or_default();
        let dumps: Vec<_> = String::from_utf8_lossy(&printed).split(BANNER).skip(1).map(String::from).collect();
        dumps.into_iter().filter_map(|dump| {
            let (title, text) = dump.split_once('\n')?;
            let (pass, unit) = title.split_once(" on ").unwrap_or((title, ""));
            Some(Dump {
                pass: pass.into(),
                sees_callers: unit.starts_with(['[', '(']),
                module: lockstep_ir::read(text).ok()?,
            })
        })
    }

    /// Each pass as a pipeline of its own, those whose name is most like `class` first.
    pub(super) fn passes_like(&self, class: &str) -> Vec<String> {
        let printed = tools::output_of(&mut self.command(&["-disable-output", "-print-pipeline-passes"]), &[]);
        let mut passes = leaves(&String::from_utf8_lossy(&printed.map(|output| output.stdout).unwrap_or_default()));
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

    pub(super) fn is_one_pass(&self) -> bool {
        leaves(&self.passes).len() == 1 && !self.passes.contains("<O")
    }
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
