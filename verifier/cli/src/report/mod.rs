//! `lockstep report`: working with bug reports, and with the CSVs of `check` and `gate`.

mod entry;
mod html;
mod input;
mod merge;
pub mod replay;
mod shards;

use crate::Status;
use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Action {
    /// Join bug reports, or the CSVs of sharded runs of check or gate
    Merge(merge::Merge),
    /// Try each bug again, and mark it as open, fixed or regressed
    Replay(replay::Replay),
    /// Check one input of a cargo-fuzz target, in a process that a crash or a hang may take with it
    #[command(hide = true)]
    Property(replay::Property),
    /// Write reports as one web page that needs no other file
    Html(html::Html),
}

pub fn report(action: &Action) -> Result<Status> {
    match action {
        Action::Merge(arguments) => merge::merge(arguments),
        Action::Replay(arguments) => replay::replay(arguments),
        Action::Property(arguments) => replay::property(arguments),
        Action::Html(arguments) => html::html(arguments),
    }
}
