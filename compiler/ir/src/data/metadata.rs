//! Metadata. Tuples are kept as data, since some have a meaning; debug nodes are kept as text.

use crate::{Constant, Name};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Metadata {
    Null,
    /// `!7`; see [`Module::resolve`](crate::Module::resolve).
    Reference(u32),
    String(Name),
    Constant(Constant),
    Tuple {
        distinct: bool,
        items: Arc<[Metadata]>,
    },
    /// A specialised node such as `!DILocation(...)`, as written.
    Specialised(Box<str>),
}

/// `!kind node` on an instruction, a function or a variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    pub kind: Name,
    pub node: Metadata,
}
