//! Which function is checked against which.

use super::{inputs::Modules, report::Row};
use crate::arguments::Check;
use anyhow::{Context, Result, bail};
use lockstep_refine::{Subject, Verdict};

pub struct FunctionPair<'a> {
    pub names: [&'a str; 2],
    pub subjects: [Subject<'a>; 2],
}

/// Also an error for each `@src…` that lacks its `@tgt…`, in a file where others have theirs.
pub fn pair_functions<'a>(modules: &'a Modules, arguments: &Check) -> Result<(Vec<FunctionPair<'a>>, Vec<Row>)> {
    let (source, target, file) =
        (&modules.source, modules.target.as_ref().unwrap_or(&modules.source), &modules.text.name);
    let pair = |old: &str, new: &str| {
        let subjects = [Subject::named(source, old)?, Subject::named(target, new)?];
        Some(FunctionPair { names: subjects.map(|subject| &*subject.module.globals[subject.id].name), subjects })
    };
    let required = |old: &str, new: &str| {
        let missing = if Subject::named(source, old).is_none() { old } else { new };
        pair(old, new).with_context(|| format!("{file}: there is no definition of @{missing}"))
    };
    let names = source.definitions().map(|id| &*source.globals[id].name);
    let mut lone = Vec::new();
    let mut pairs = match (&arguments.src_fn, &arguments.tgt_fn, &modules.target) {
        (None, None, Some(_)) => names.filter_map(|name| pair(name, name)).collect(),
        (None, None, None) => {
            let suffixes = names.filter_map(|name| name.strip_prefix("src"));
            let suffixes =
                suffixes.filter(|suffix| suffix.starts_with('_') || suffix.chars().all(|c| c.is_ascii_digit()));
            let mut pairs = Vec::new();
            for (old, new) in suffixes.map(|suffix| (format!("src{suffix}"), format!("tgt{suffix}"))) {
                match required(&old, &new) {
                    Ok(pair) => pairs.push(pair),
                    Err(error) => lone.push(Row::new(&old, Verdict::Error(error.to_string()))),
                }
            }
            if let ([], [first, ..]) = (&pairs[..], &lone[..]) {
                bail!(first.verdict.reason());
            }
            if pairs.is_empty() {
                bail!(
                    "{file}: there is no @src to check against @tgt; give a second file, --passes, or --src-fn and --tgt-fn"
                );
            }
            pairs
        }
        (Some(only), None, Some(_)) | (None, Some(only), Some(_)) => vec![required(only, only)?],
        (old, new, _) => vec![required(old.as_deref().unwrap_or("src"), new.as_deref().unwrap_or("tgt"))?],
    };
    let wanted: std::collections::HashSet<_> = arguments.functions.iter().map(String::as_str).collect();
    pairs.retain(|pair| wanted.is_empty() || pair.names.iter().any(|name| wanted.contains(name)));
    lone.retain(|row| wanted.is_empty() || wanted.contains(&*row.function));
    Ok((pairs, lone))
}
