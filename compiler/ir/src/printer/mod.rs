//! Prints IR as LLVM 22 reads it.

mod attribute;
mod name;
mod types;

pub use name::display_name;
pub(crate) use name::{is_number, name_of_bytes};

use std::fmt::{self, Display};

/// The items with `separator` between them.
fn separated<T: Display>(items: impl IntoIterator<Item = T> + Clone, separator: &str) -> impl Display {
    fmt::from_fn(move |f| {
        for (index, item) in items.clone().into_iter().enumerate() {
            f.write_str(if index > 0 { separator } else { "" })?;
            item.fmt(f)?;
        }
        Ok(())
    })
}
