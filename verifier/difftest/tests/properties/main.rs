//! The properties and their cargo-fuzz targets, without libFuzzer.

mod briefly;
mod failures;
mod targets;

use std::path::Path;

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}
