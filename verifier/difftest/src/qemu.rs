//! Running compiled code under QEMU, after LLVM's linker has linked it.

use lockstep_codegen::relocatable::{Definition, Object};
use lockstep_targets::{Failure, Target};
use std::{
    fs::{self, File},
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};
use tempfile::TempDir;

const TIME_LIMIT: Duration = Duration::from_secs(2);
const ILLEGAL_INSTRUCTION: i32 = 4;
/// What the start-up code defines.
const PROVIDED: [&str; 3] = ["memcpy", "memmove", "memset"];

pub struct Qemu {
    /// Such as `qemu-riscv64`.
    pub program: PathBuf,
    /// `ld.lld`.
    pub linker: PathBuf,
}

pub(crate) struct Executable<'a> {
    qemu: &'a Qemu,
    target: Target,
    folder: TempDir,
}

fn unusable(error: impl ToString) -> Failure {
    Failure::Unresolved(error.to_string())
}

impl Qemu {
    /// A program that calls `driver`. It stops if it comes to a function that the object lacks.
    pub(crate) fn link(&self, target: Target, bytes: &[u8], driver: &str) -> Result<Executable<'_>, Failure> {
        let object = Object::read(bytes).map_err(unusable)?;
        if object.sections.iter().any(|section| section.is_thread_local) {
            return Err(unusable("thread-local storage"));
        } else if !target.has_outside_tools() {
            return Err(unusable("a processor that QEMU lacks"));
        }
        let start = target.assemble(target.start_up_code()).map_err(unusable)?;
        let folder = tempfile::tempdir().map_err(unusable)?;
        let missing = object.symbols.iter().filter(|it| it.definition == Definition::Elsewhere && !it.name.is_empty());
        let missing = missing.filter(|it| !PROVIDED.contains(&&*it.name));
        let mut script = format!("\"lockstep.driver\" = \"{driver}\";\n");
        script.extend(missing.map(|it| format!("\"{}\" = \"lockstep.missing\";\n", it.name)));
        for (name, contents) in [("code.o", bytes), ("start.o", &start), ("names.ld", script.as_bytes())] {
            fs::write(folder.path().join(name), contents).map_err(unusable)?;
        }
        let mut command = Command::new(&self.linker);
        let linked = command.current_dir(&folder).args(["code.o", "start.o", "names.ld", "-o", "program"]).output();
        match linked.map_err(unusable)? {
            output if output.status.success() => Ok(Executable { qemu: self, target, folder }),
            output => Err(unusable(String::from_utf8_lossy(&output.stderr))),
        }
    }
}

impl Executable<'_> {
    pub fn run(&self, buffer: &mut [u8]) -> Result<(), Failure> {
        let [input, output] = ["input", "output"].map(|name| self.folder.path().join(name));
        fs::write(&input, &*buffer).map_err(unusable)?;
        let mut command = Command::new(&self.qemu.program);
        command
            .current_dir(&self.folder)
            .args(["-cpu", &self.target.qemu_processor(), "program"])
            .stderr(Stdio::null());
        command.stdin(File::open(input).map_err(unusable)?).stdout(File::create(&output).map_err(unusable)?);
        let (mut child, start) = (command.spawn().map_err(unusable)?, Instant::now());
        let status = loop {
            if let Some(status) = child.try_wait().map_err(unusable)? {
                break status;
            } else if start.elapsed() > TIME_LIMIT {
                child.kill().and_then(|()| child.wait()).map_err(unusable)?;
                return Err(Failure::Fault("no return under QEMU".into()));
            }
            std::thread::sleep(Duration::from_millis(1));
        };
        let written = fs::read(output).map_err(unusable)?;
        match status.signal() {
            Some(ILLEGAL_INSTRUCTION) => Err(unusable("an instruction that QEMU lacks")),
            Some(signal) => Err(Failure::Fault(format!("signal {signal} under QEMU"))),
            None if written.len() != buffer.len() => Err(unusable("a function of another module")),
            None => {
                buffer.copy_from_slice(&written);
                Ok(())
            }
        }
    }
}
