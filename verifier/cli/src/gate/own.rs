//! The gate for this compiler.

use super::Session;

pub(super) fn gate(_: &mut Session<'_>) -> anyhow::Result<()> {
    anyhow::bail!("no pass is registered")
}
