//! The gate's corpora are compiled in, so a new file must cause a rebuild.

fn main() {
    println!("cargo::rerun-if-changed=../../corpora/passes");
    println!("cargo::rerun-if-changed=../../corpora/machine");
}
