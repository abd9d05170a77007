//! `lockstep report`: working with bug reports, and with the CSVs of `check` and `gate`.

mod entry;
mod html;
mod input;
mod merge;
mod shards;

use crate::Status;
use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Action {
    /// Join bug reports, or the CSVs of sharded runs of check or gate
    Merge(merge::Merge),
    /// Write reports as one web page that needs no other file
    Html(html::Html),
}

pub fn report(action: &Action) -> Result<Status> {
    match action {
        Action::Merge(arguments) => merge::merge(arguments),
        Action::Html(arguments) => html::html(arguments),
    }
}
