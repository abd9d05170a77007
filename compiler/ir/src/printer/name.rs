//! Names and strings, with their quotes and escapes.

use std::fmt::{self, Display, Write};

/// Whether a name is that of a numbered value.
pub fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '$' | '.' | '_')
}

fn is_bare(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_name_character)
}

fn write_escapes(out: &mut impl Write, bytes: &[u8]) -> fmt::Result {
    bytes.iter().try_for_each(|byte| write!(out, "\\{byte:02X}"))
}

/// Any bytes in the form of a [`Name`](crate::Name).
pub fn name_of_bytes(bytes: &[u8]) -> String {
    let mut name = String::new();
    for chunk in bytes.utf8_chunks() {
        name += &chunk.valid().replace('\\', "\\5C");
        let _ = write_escapes(&mut name, chunk.invalid());
    }
    name
}

/// A name without a sigil, in quotes if it needs them.
pub fn display_name(name: &str) -> impl Display {
    fmt::from_fn(move |f| if is_bare(name) || is_number(name) { f.write_str(name) } else { quoted(name).fmt(f) })
}

/// Backslashes are left alone, since in a name they already start an escape.
fn escaped(name: &str, is_plain: impl Fn(usize, char) -> bool) -> impl Display {
    fmt::from_fn(move |f| {
        name.char_indices().try_for_each(|(index, character)| match character == '\\' || is_plain(index, character) {
            true => f.write_char(character),
            false => write_escapes(f, character.encode_utf8(&mut [0; 4]).as_bytes()),
        })
    })
}

pub fn quoted(name: &str) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "\"{}\"", escaped(name, |_, character| character != '"' && !character.is_control()))
    })
}

/// The name of metadata, which has escapes but no quotes.
pub fn metadata_name(name: &str) -> impl Display {
    escaped(name, |index, character| is_name_character(character) && (index > 0 || !character.is_ascii_digit()))
}

/// `c"..."`
pub fn write_bytes(out: &mut impl Write, bytes: &[u8]) -> fmt::Result {
    out.write_str("c\"")?;
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => out.write_char(byte.into())?,
            _ => write_escapes(out, &[byte])?,
        }
    }
    out.write_char('"')
}
