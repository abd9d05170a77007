//! The command line.

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, value_parser};
use lockstep_refine::{MAX_UNROLL, Options, Strategy};
use std::{num::NonZeroUsize, path::PathBuf, str::FromStr, time::Duration};

#[derive(Parser)]
#[command(
    version,
    about = "Proves that a transformation of LLVM IR keeps its meaning, or shows an input on which it does not"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check that the code after a transformation refines the code before it
    #[command(after_help = CHECK_HELP)]
    Check(Box<Check>),
    /// Interpret a function, and report undefined behaviour and where it happened
    #[command(after_help = RUN_HELP)]
    Run(Run),
    /// Prove rewrite rules for all constants, operands and declared types
    Prove(crate::prove::Prove),
    /// Check a compiler pass by pass, for CI
    Gate(crate::gate::Gate),
    /// Test a compiler on random IR, and file each distinct bug
    Fuzz(Box<crate::fuzz::Fuzz>),
    /// Shrink an input that a compiler gets wrong, and find the pass at fault
    Reduce(Box<crate::reduce::Reduce>),
    /// Merge, replay and view CSV reports
    #[command(subcommand)]
    Report(crate::report::Action),
    /// Run optimisation passes on IR
    Opt(crate::opt::Opt),
    /// Compile IR to assembly or an ELF object
    Compile(crate::compile::Compile),
    /// Assemble a file to an ELF object
    Asm(crate::assemble::Asm),
    /// List the instructions of an ELF file or of plain bytes
    Disasm(crate::assemble::Disasm),
}

const CHECK_HELP: &str = "\
Examples:
  lockstep check pair.ll                        @src against @tgt
  lockstep check before.ll after.ll             functions of the same name
  lockstep check tests/ --passes=instcombine    what LLVM's opt makes of each file
  lockstep check --dumps=build.log              each pass of a clang or rustc build
  lockstep check a.ll --transform='mycc {in} -o {out}'

Exit status: 1 if anything is refuted; else 2 for bad usage or an error; else 3 if anything is undecided or nothing
was checked; else 0.";

const RUN_HELP: &str = "\
Examples:
  lockstep run program.ll
  lockstep run math.ll --func=scale -7 '<i8 1, i8 poison>'

Exit status: 0 if the program returns or exits; 1 for undefined behaviour or an abort; 2 for bad usage or input; 3 if
it reaches a limit or something unsupported.";

#[derive(Args)]
#[command(group = ArgGroup::new("pipeline").args(["passes", "dumps"]))]
pub struct Check {
    /// IR or bitcode files, folders of them, or - for standard input
    #[arg(required_unless_present = "dumps", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Check the per-pass dumps of a build: LLVM's standard error, or its -ir-dump-directory (repeatable)
    #[arg(long, value_name = "PATH", conflicts_with_all = ["files", "compiler", "src_fn", "tgt_fn", "mtriple"])]
    pub dumps: Vec<PathBuf>,

    /// Check only this function (repeatable)
    #[arg(long = "func", value_name = "NAME", value_parser = function_name)]
    pub functions: Vec<String>,
    /// The source function [default: src, and src1, src_x, ...]
    #[arg(long, value_name = "NAME", value_parser = function_name, conflicts_with = "compiler")]
    pub src_fn: Option<String>,
    /// The target function [default: tgt, and tgt1, tgt_x, ...]
    #[arg(long, value_name = "NAME", value_parser = function_name, conflicts_with = "compiler")]
    pub tgt_fn: Option<String>,
    /// Check part I of N, counting from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    pub shard: Shard,

    #[command(flatten)]
    pub outside: Outside,
    #[command(flatten)]
    pub reading: Reading,

    /// How often a loop of the source may repeat
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_UNROLL)), help_heading = "Proof")]
    pub src_unroll: Option<u32>,
    /// How often a loop of the target may repeat
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_UNROLL)), help_heading = "Proof")]
    pub tgt_unroll: Option<u32>,
    /// Assume that no argument is undef
    #[arg(long, help_heading = "Proof")]
    pub disable_undef_input: bool,
    /// Assume that no argument is poison
    #[arg(long, help_heading = "Proof")]
    pub disable_poison_input: bool,
    /// Also check that the source refines the target
    #[arg(long, help_heading = "Proof")]
    pub bidirectional: bool,
    #[command(flatten)]
    pub solving: Solving,

    /// Leave the two executions out of a counterexample
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,
    /// Write a row for each function; with -, only the CSV goes to standard output
    #[arg(long, value_name = "PATH", help_heading = "Output")]
    pub csv: Option<PathBuf>,
    /// With --passes or --dumps, give a row for each change that a pass makes to a function
    #[arg(long, requires = "pipeline", help_heading = "Output")]
    pub each_pass: bool,
    /// Write each query as SMT-LIB 2 into this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub dump_smt: Option<PathBuf>,
}

/// A compiler that is another program.
#[derive(Args, Clone, Default)]
pub struct Outside {
    /// Run this pipeline of LLVM's opt, and check its output
    #[arg(long, group = "compiler", help_heading = "Compiler")]
    pub passes: Option<String>,
    /// The opt program [default: opt, else the newest opt-N on PATH]
    #[arg(long, value_name = "PATH", requires = "passes", help_heading = "Compiler")]
    pub opt: Option<PathBuf>,
    /// Pass an argument on to opt, such as -load-pass-plugin=p.so (repeatable)
    #[arg(long, value_name = "ARG", requires = "passes", allow_hyphen_values = true, help_heading = "Compiler")]
    pub opt_arg: Vec<String>,
    /// Run this command, and check its output; {in} and {out} stand for the two files
    #[arg(long, value_name = "CMD", group = "compiler", help_heading = "Compiler")]
    pub transform: Option<String>,
    #[command(flatten)]
    pub machine: Machine,
}

/// Machine code, and LLVM's compiler of it.
#[derive(Args, Clone, Default)]
pub struct Machine {
    /// Run this llc, and check its machine code
    #[arg(long, value_name = "PATH", group = "compiler", help_heading = "Machine code")]
    pub llc: Option<PathBuf>,
    /// Pass an argument on to llc, such as -O0 or -relocation-model=pic (repeatable)
    #[arg(long, value_name = "ARG", requires = "llc", allow_hyphen_values = true, help_heading = "Machine code")]
    pub llc_arg: Vec<String>,
    /// The target, such as riscv64-linux-gnu [default: the object's, or the module's]
    #[arg(long, value_name = "TRIPLE", conflicts_with = "passes", help_heading = "Machine code")]
    pub mtriple: Option<String>,
    /// Features for llc and the assembler, such as +m,+c
    #[arg(
        long,
        value_name = "FEATURES",
        allow_hyphen_values = true,
        conflicts_with = "passes",
        help_heading = "Machine code"
    )]
    pub mattr: Vec<String>,
}

#[derive(Args)]
pub struct Solving {
    /// The time limit for one function, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 10_000, value_parser = value_parser!(u64).range(1..), help_heading = "Proof")]
    pub smt_to: u64,
    #[arg(long, value_enum, default_value_t = Solver::Ladder, help_heading = "Proof")]
    pub solver: Solver,
    /// Checks to run at once [default: the number of cores]
    #[arg(long, short, value_name = "N", help_heading = "Proof")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Args, Clone, Default)]
pub struct Reading {
    /// The program that reads bitcode [default: the newest llvm-dis-N on PATH, else llvm-dis]
    #[arg(long, value_name = "PATH")]
    pub llvm_dis: Option<PathBuf>,
}

#[derive(Args)]
pub struct Run {
    /// An IR or bitcode file, or - for standard input
    pub file: PathBuf,
    /// A constant for each parameter, as IR writes it but without the type
    #[arg(allow_negative_numbers = true, value_name = "ARGUMENT")]
    pub arguments: Vec<String>,
    /// The function to run [default: main, or the only one]
    #[arg(long = "func", value_name = "NAME", value_parser = function_name)]
    pub function: Option<String>,
    /// Stop after this many instructions
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Solver {
    /// Lockstep's own procedures, then Z3
    Ladder,
    /// Z3 alone, on terms that are not normalised
    Z3,
}

#[derive(Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The items of this shard, in order.
    pub fn nth(self, position: u64) -> u64 {
        position * self.count as u64 + self.index as u64 - 1
    }

    pub fn has(self, item: usize) -> bool {
        item % self.count == self.index - 1
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}

pub fn function_name(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(text.strip_prefix('@').unwrap_or(text).into())
}

impl Solving {
    pub fn options(&self) -> Options {
        let strategy = match self.solver {
            Solver::Ladder => Strategy::Ladder,
            Solver::Z3 => Strategy::Z3,
        };
        Options { time_limit: Duration::from_millis(self.smt_to), strategy, ..Options::default() }
    }
}

impl Check {
    pub fn options(&self) -> Options {
        Options {
            source_unroll: self.src_unroll,
            target_unroll: self.tgt_unroll,
            undef_inputs: !self.disable_undef_input,
            poison_inputs: !self.disable_poison_input,
            keep_scripts: self.dump_smt.is_some(),
            ..self.solving.options()
        }
    }
}
