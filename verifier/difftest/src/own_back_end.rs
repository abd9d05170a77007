//! Lockstep's own back end, as a compiler under test.

use crate::{Compiled, Compiler, Failure, Fault, Identity, MachineCode, Stage, report::Kind};
use lockstep_codegen::NO_RULE;
use lockstep_ir::Module;
use lockstep_targets::Target;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub struct OwnBackEnd {
    pub target: Target,
    /// Those that name the target on a command line.
    pub flags: Vec<String>,
}

impl Compiler for OwnBackEnd {
    fn identity(&self) -> Identity {
        let (name, version) = ("lockstep".into(), env!("CARGO_PKG_VERSION").into());
        Identity { name, version, target: self.target.to_string(), flags: self.flags.clone() }
    }

    fn compile(&self, module: &Module, _: bool) -> Result<Compiled, Failure> {
        let compile =
            || MachineCode::compile(module, self.target, &lockstep_codegen::Compiler::new(self.target.backend()));
        match catch_unwind(AssertUnwindSafe(compile)) {
            Ok(Ok(code)) => Ok(Compiled { code: Some(code), ..Compiled::default() }),
            Ok(Err(message)) if message.contains(NO_RULE) => Err(Fault::symptom(Kind::Crash, &message).into()),
            Ok(Err(message)) => Err(Failure::Rejected(message)),
            Err(panic) => Err(Fault::symptom(Kind::Crash, lockstep_refine::panic_message(&*panic)).into()),
        }
    }

    fn steps<'a>(&'a self, _: &'a Module, _: &'a str) -> Box<dyn Iterator<Item = Stage> + 'a> {
        Box::new(std::iter::empty())
    }

    fn is_a_process(&self) -> bool {
        false
    }
}
