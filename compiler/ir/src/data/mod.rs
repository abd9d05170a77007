//! The data of a module. It keeps everything that the text said, modelled or not, so that it prints back whole.

mod attribute;
mod build;
mod constant;
mod function;
mod instruction;
mod keyword;
mod layout;
mod layout_string;
mod linking;
mod mention;
mod metadata;
mod module;
mod types;

pub use attribute::*;
pub use constant::*;
pub use function::*;
pub use instruction::*;
pub(crate) use keyword::*;
pub use layout::*;
pub use linking::*;
pub use mention::*;
pub use metadata::*;
pub use module::*;
pub use types::*;

/// A name without its sigil or quotes. Bytes that are not UTF-8, and backslashes, stay as `\XX` escapes.
/// So does the first digit of a quoted number, since `%"0"` is not `%0`.
pub type Name = std::sync::Arc<str>;
