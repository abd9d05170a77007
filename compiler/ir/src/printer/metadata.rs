//! Metadata.

use super::name::{metadata_name, quoted};
use super::{Printer, separated, when};
use crate::{Attachment, Metadata};
use std::fmt::{self, Display, Formatter};

impl Printer<'_> {
    /// Each with `prefix` before it.
    pub(super) fn attachments(&self, prefix: &str, attachments: &[Attachment]) -> impl Display {
        fmt::from_fn(move |f| {
            attachments.iter().try_for_each(|Attachment { kind, node }| {
                write!(f, "{prefix}!{} {}", metadata_name(kind), self.metadata(node))
            })
        })
    }

    pub(super) fn write_metadata_definitions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (name, nodes) in &self.module.named_metadata {
            write!(f, "!{} = ", metadata_name(name))?;
            self.write_tuple(f, nodes)?;
            writeln!(f)?;
        }
        self.module.metadata.iter().try_for_each(|(id, node)| writeln!(f, "!{id} = {}", self.metadata(node)))
    }

    fn metadata(&self, node: &Metadata) -> impl Display {
        fmt::from_fn(move |f| match node {
            Metadata::Null => f.write_str("null"),
            Metadata::Reference(id) => write!(f, "!{id}"),
            Metadata::String(text) => write!(f, "!{}", quoted(text)),
            Metadata::Constant(constant) => self.typed_constant(constant).fmt(f),
            Metadata::Tuple { distinct, items } => {
                f.write_str(when(*distinct, "distinct "))?;
                self.write_tuple(f, items)
            }
            Metadata::Specialised(text) => f.write_str(text),
        })
    }

    fn write_tuple(&self, f: &mut Formatter<'_>, items: &[Metadata]) -> fmt::Result {
        write!(f, "!{{{}}}", separated(items.iter().map(|item| self.metadata(item)), ", "))
    }
}
