//! The flags of `fuzz` and `reduce` that say which compiler is tested, and by what standard.

use super::{
    Compiler,
    under_test::{UnderTest, from_anywhere},
};
use crate::{
    arguments::Outside,
    interrupt::Interrupt,
    opt::{pass_parser, profile_parser},
    prove::RuleFile,
    tools,
};
use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use lockstep_difftest::{Dialect, Oracles, Own, OwnBackEnd, Qemu};
use lockstep_opt::{PASSES, Pass, Profile, Settings};
use lockstep_refine::{Checker, Options};
use lockstep_rules::Rule;
use lockstep_targets::Target;
use std::{path::PathBuf, time::Duration};

/// Passes that fold constants and do little else, so that few of LLVM's own faults come into it.
const FOLDING: &str = "sccp,instsimplify";
const COMPILE_TO: u64 = 10_000;

#[derive(Args, Clone)]
pub struct Selection {
    #[command(flatten)]
    pub outside: Outside,
    /// Test only this pass of Lockstep's own compiler (repeatable)
    #[arg(long = "pass", value_name = "NAME", value_parser = pass_parser(), conflicts_with_all = ["compiler", "mtriple"], help_heading = "Compiler")]
    own_passes: Vec<&'static Pass>,
    /// Add these rules to Lockstep's own compiler, without proving them (repeatable)
    #[arg(long = "rules", value_name = "FILE", conflicts_with_all = ["compiler", "mtriple"], help_heading = "Compiler")]
    pub rule_files: Vec<PathBuf>,
    /// The kind of target of Lockstep's own compiler
    #[arg(long, default_value = Profile::default().name, value_parser = profile_parser(), conflicts_with_all = ["compiler", "mtriple"], help_heading = "Compiler")]
    profile: Profile,
    /// Also have this opt, of LLVM 20 or later, read and fold the compiler's output
    #[arg(long, value_name = "OPT", conflicts_with = "mtriple", help_heading = "Compiler")]
    pub compare_with: Option<PathBuf>,
    /// Also link the machine code with ld.lld, and run it under the QEMU on PATH
    #[arg(long, requires = "mtriple", help_heading = "Machine code")]
    qemu: bool,
    /// An outside compiler that runs for longer, in milliseconds, hangs
    #[arg(long, value_name = "MS", default_value_t = COMPILE_TO, value_parser = value_parser!(u64).range(1..), help_heading = "Compiler")]
    compile_to: u64,
    /// Assume that no argument is undef
    #[arg(long, help_heading = "Proof")]
    pub disable_undef_input: bool,
    /// Assume that no argument is poison
    #[arg(long, help_heading = "Proof")]
    disable_poison_input: bool,
}

/// What the passes under test work on.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Functions,
    Modules,
    Both,
}

pub struct Selected {
    compiler: Box<dyn lockstep_difftest::Compiler>,
    outside: Option<UnderTest>,
    reference: Option<UnderTest>,
    qemu: Option<Qemu>,
    pub is_back_end: bool,
    pub reach: Reach,
    pub user_rules: Vec<Rule>,
    /// What a command needs to repeat a finding, besides the compiler's own flags.
    pub flags: Vec<String>,
}

impl Selection {
    pub fn select(&self, interrupt: &Interrupt) -> Result<Selected> {
        let under_test = |compiler| UnderTest::new(compiler, Duration::from_millis(self.compile_to), interrupt);
        let files = self.rule_files.iter().map(|path| RuleFile::open(path)).collect::<Result<Vec<_>>>()?;
        let user_rules: Vec<_> = files.into_iter().flat_map(|file| file.rules).collect();
        let mut named = self.outside.clone();
        if named.machine.llc.is_some() {
            named.machine.mtriple.get_or_insert_with(|| lockstep_targets::Target::HOST.into());
        }
        let machine = &named.machine;
        let target = machine.target()?.map(|target| (target, machine.target_flags()));
        ensure!(target.is_some() || machine.mattr.is_empty(), "name the target with --mtriple");
        let mut outside = Compiler::from_arguments(&named)?.map(under_test);
        outside.iter_mut().for_each(|outside| outside.target = target.clone());
        let passes = if self.own_passes.is_empty() { PASSES.iter().collect() } else { self.own_passes.clone() };
        let reach = match passes.iter().filter(|pass| pass.changes_modules).count() {
            _ if self.outside.passes.as_deref() == Some("globalopt") => Reach::Modules,
            count if count == 0 || outside.is_some() || target.is_some() => Reach::Functions,
            count if count == passes.len() => Reach::Modules,
            _ => Reach::Both,
        };
        let compiler: Box<dyn lockstep_difftest::Compiler> = match &outside {
            Some(outside) => Box::new(outside.clone()),
            None if let Some((target, flags)) = target.clone() => Box::new(OwnBackEnd { target, flags }),
            None => {
                let flags =
                    self.rule_files.iter().map(|path| format!("--rules={}", from_anywhere(&path.to_string_lossy())));
                Box::new(Own::new(
                    passes,
                    &Settings { user_rules: user_rules.clone(), profile: self.profile, ..Settings::default() },
                    flags.collect(),
                ))
            }
        };
        let (mut flags, mut reference) =
            (Vec::from_iter(self.disable_poison_input.then(|| "--disable-poison-input".into())), None);
        if let Some(named) = &self.compare_with {
            let llvm = under_test(Compiler::opt(Compiler::find_opt(Some(named))?, std::iter::empty(), FOLDING));
            let dialect = llvm.dialect().context("--compare-with")?;
            ensure!(dialect >= Dialect::SameSign, "--compare-with needs an opt of {} or later", Dialect::SameSign);
            flags.push(format!("--compare-with={}", from_anywhere(&named.to_string_lossy())));
            reference = Some(llvm);
        }
        flags.extend(
            outside
                .as_ref()
                .filter(|_| self.compile_to != COMPILE_TO)
                .map(|_| format!("--compile-to={}", self.compile_to)),
        );
        let qemu = machine.mtriple.as_deref().filter(|_| self.qemu).map(find_qemu).transpose()?;
        flags.extend(self.qemu.then(|| "--qemu".into()));
        Ok(Selected { compiler, outside, reference, qemu, is_back_end: target.is_some(), reach, user_rules, flags })
    }

    pub fn options(&self, milliseconds: u64) -> Options {
        let (undef_inputs, poison_inputs) = (!self.disable_undef_input, !self.disable_poison_input);
        Options { time_limit: Duration::from_millis(milliseconds), undef_inputs, poison_inputs, ..Options::default() }
    }
}

fn find_qemu(triple: &str) -> Result<Qemu> {
    let name = Target::new(triple, "").map_err(anyhow::Error::msg)?.qemu_program();
    let linker = tools::newest_versioned("ld.lld").or_else(|| which::which("ld.lld").ok());
    Ok(Qemu {
        program: which::which(&name).with_context(|| format!("--qemu needs {name} on PATH"))?,
        linker: linker.context("--qemu needs ld.lld on PATH")?,
    })
}

impl Selected {
    pub fn compiler(&self) -> &dyn lockstep_difftest::Compiler {
        &*self.compiler
    }

    pub fn dialect(&self) -> Result<Dialect> {
        let mut readers = self.outside.iter().chain(&self.reference);
        readers.try_fold(Dialect::default(), |oldest, reader| Ok(oldest.min(reader.dialect()?)))
    }

    pub fn oracles<'a>(&'a self, checker: &'a mut Checker) -> Oracles<'a> {
        let mut oracles = Oracles::new(self.compiler(), checker);
        (oracles.reference, oracles.flags) = (self.reference.as_ref().map(|llvm| llvm as _), &self.flags);
        oracles.qemu = self.qemu.as_ref();
        oracles
    }
}
