//! The data of a module. It keeps everything that the text said, modelled or not, so that it prints back whole.

mod attribute;
mod constant;
mod function;
mod instruction;
mod layout;
mod metadata;
mod module;
mod types;

pub use attribute::*;
pub use constant::*;
pub use function::*;
pub use instruction::*;
pub use layout::*;
pub use metadata::*;
pub use module::*;
pub use types::*;

/// A name without its sigil or quotes. Bytes that are not UTF-8, and backslashes, stay as `\XX` escapes.
pub type Name = std::sync::Arc<str>;
