//! Finds Z3 in `LOCKSTEP_Z3_DIR`, or installs the pinned wheel into the user's data folder, once.
//! A Z3 on the system is never used: its version would decide what can be proved.

use etcetera::BaseStrategy;
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{self, Command},
};

const REQUIREMENTS: &str = "z3-requirements.txt";
const PROGRAM: &str = "bin/z3";

fn main() {
    println!("cargo::rerun-if-env-changed=LOCKSTEP_Z3_DIR");
    println!("cargo::rerun-if-changed={REQUIREMENTS}");
    let folder = env::var_os("LOCKSTEP_Z3_DIR").map_or_else(install, |folder| Ok(folder.into()));
    let program = folder.and_then(|folder| {
        let program = folder.join(PROGRAM);
        program.canonicalize().map_err(|error| format!("{}: {error}", program.display()))
    });
    match program {
        Ok(program) => {
            println!("cargo::rerun-if-changed={}", program.display());
            println!("cargo::rustc-env=LOCKSTEP_Z3_PROGRAM={}", program.display());
        }
        Err(cause) => println!(
            "cargo::error=cannot get Z3: {cause}. Install pip for python3, or set LOCKSTEP_Z3_DIR to a folder with {PROGRAM}."
        ),
    }
}

fn install() -> Result<PathBuf, String> {
    let requirements = include_str!("z3-requirements.txt");
    let pin = requirements.split_whitespace().find(|word| word.contains("==")).ok_or("no pinned version")?;
    let folder = etcetera::choose_base_strategy()
        .map_err(|error| error.to_string())?
        .data_dir()
        .join("lockstep")
        .join(pin.replace("==", "-"));
    if !folder.join(PROGRAM).exists() {
        // Builds may run side by side, so the folder gets its name only when it is whole.
        let partial = folder.with_added_extension(format!("partial{}", process::id()));
        let installed = pip_install(&partial);
        if installed.is_err() || fs::rename(&partial, &folder).is_err() {
            fs::remove_dir_all(&partial).ok();
        }
        installed?;
    }
    Ok(folder)
}

fn pip_install(target: &Path) -> Result<(), String> {
    let output = Command::new("python3")
        .args(["-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:"])
        .args(["--require-hashes", "--requirement", REQUIREMENTS, "--target"])
        .arg(target)
        .output()
        .map_err(|error| format!("python3: {error}"))?;
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim().replace('\n', " "))
    }
}
