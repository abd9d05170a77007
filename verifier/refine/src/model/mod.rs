//! A function's run in a world that is not known: any arguments, any memory, any callees.
//!
//! All of it is generic over a [`Backend`]. With terms it is the encoding; with a model's values it is the replay.

mod accesses;
mod backend;
mod borrowing;
mod calls;
mod compare;
mod escapes;
mod events;
mod execution;
mod headers;
mod heap;
mod history;
mod known_calls;
mod memory;
mod names;
mod tied;
mod versions;
mod world;

pub(crate) use backend::{Backend, Replay, Symbolic};
pub(crate) use compare::{Observed, mismatches};
pub(crate) use events::Event;
pub(crate) use execution::{Execution, Outcome, State};
pub(crate) use headers::Header;
pub(crate) use names::{Names, Part, Unknown};
pub(crate) use world::{Inputs, World};
