//! The notation of `instructions.txt`, which the compiler's sequences and expansions share: choices and operands.

use super::{
    register::{self, Class},
    table::Operands,
};
use lockstep_codegen::Arg;
use rustc_hash::FxHashMap;

/// The lines of a file that are neither blank nor comments, with their offsets.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let starts =
        text.split_inclusive('\n').scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)));
    starts.map(|(start, line)| (start, line.trim())).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// The options of each choice that has been seen.
#[derive(Default)]
pub(super) struct Choices<'t>(FxHashMap<&'t str, Vec<&'t str>>);

/// A line with each choice made: its letter, and the number of its option.
#[derive(Clone, Default)]
pub(super) struct Variant {
    pub text: String,
    pub chosen: Vec<(u8, usize)>,
}

const MAX_VARIANTS: usize = 1024;

impl<'t> Choices<'t> {
    pub fn variants(&mut self, mut line: &'t str) -> Result<Vec<Variant>, String> {
        let mut variants = vec![Variant::default()];
        while let Some((before, rest)) = line.split_once('[') {
            let (choice, after) = rest.split_once(']').ok_or("expected `]`")?;
            let name = choice.split_once(':').map_or(choice, |(name, options)| {
                self.0.insert(name, options.split('/').collect());
                name
            });
            let known = name.bytes().next().zip(self.0.get(name));
            let (letter, options) = known.ok_or_else(|| format!("there is no choice `{name}`"))?;
            let mut longer = Vec::new();
            for Variant { text, chosen } in &variants {
                for (number, option) in options.iter().enumerate().filter(|(_, option)| **option != "_") {
                    if chosen.iter().all(|&(known, made)| known != letter || made == number) {
                        let chosen = [&chosen[..], &[(letter, number)]].concat();
                        longer.push(Variant { text: [text, before, option].concat(), chosen });
                    }
                }
            }
            if longer.len() > MAX_VARIANTS {
                return Err(format!("a line has at most {MAX_VARIANTS} variants"));
            }
            (variants, line) = (longer, after);
        }
        variants.iter_mut().for_each(|variant| variant.text += line);
        Ok(variants)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extension {
    Never,
    Optional,
    Always,
}

/// An operand of a template.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Hole {
    Fixed(Arg),
    /// By the two letters that start its name.
    Register(u8, u8),
    Pair(u8),
    /// The name is one of `suSU`, or `r` for a label.
    Number {
        name: u8,
        shift: u32,
        extension: Extension,
    },
}

impl Hole {
    /// Whether the two stand for one operand.
    pub fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Number { name, .. }, Self::Number { name: other, .. }) => name == other,
            _ => self == other,
        }
    }
}

pub(super) fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(text.len()))
}

/// The text of a statement's [`Shape`](super::shape::Shape), and its operands.
pub(super) fn scan(template: &str) -> Result<(String, Vec<Hole>), String> {
    let size = template.split_once("mem").and_then(|(_, rest)| rest.trim_start_matches('u').bytes().next());
    let access_shift = b"bhwd".iter().position(|&letter| Some(letter) == size).unwrap_or(0) as u32;
    let (mut text, mut holes, mut rest) = (String::new(), Vec::new(), template.trim());
    while let Some(first) = rest.chars().next() {
        let (word, after) = split_word(rest);
        let (class, hole, after) = match *word.as_bytes() {
            _ if let Some(after) = rest.strip_prefix("@r") => {
                (Class::Label, Hole::Number { name: b'r', shift: 2, extension: Extension::Optional }, after)
            }
            _ if let Some(number) = rest.strip_prefix('#') => {
                let (hole, after) = scan_number(number, access_shift).ok_or_else(|| format!("unexpected `{rest}`"))?;
                (Class::Number, hole, after)
            }
            _ if let Some((class, number, after)) = register::take(rest) => {
                (class, Hole::Fixed(Arg::Reg(number)), after)
            }
            [kind @ (b'R' | b'N'), letter] => (Class::Word, Hole::Register(kind, letter), after),
            [kind @ (b'M' | b'C'), letter] => (Class::Control, Hole::Register(kind, letter), after),
            [b'P', letter] => (Class::Predicate, Hole::Register(b'P', letter), after),
            [b'R', letter, again] if letter == again => (Class::Pair, Hole::Pair(letter), after),
            _ if word != "I" && word.contains(|it: char| it.is_ascii_uppercase()) => {
                return Err(format!("there is no operand `{word}`"));
            }
            _ => {
                let literal;
                (literal, rest) = rest.split_at(word.len().max(first.len_utf8()));
                text += literal;
                continue;
            }
        };
        text.push(class.mark());
        holes.push(hole);
        rest = after;
    }
    Ok((text, holes))
}

fn scan_number(text: &str, access_shift: u32) -> Option<(Hole, &str)> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (word, after) = split_word(unsigned);
    let (name, shift) = match *word.as_bytes() {
        [b'0'..=b'9', ..] => {
            let value: i32 = text[..text.len() - after.len()].parse().ok()?;
            return Some((Hole::Fixed(Arg::Imm(value.into())), after));
        }
        [name] => (name, 0),
        [name, b'a'] => (name, access_shift),
        [name, digit @ b'0'..=b'3'] => (name, u32::from(digit - b'0')),
        _ => return None,
    };
    let marked = |mark, extension| after.strip_prefix(mark).map(|after| (extension, after));
    let (extension, after) =
        marked('*', Extension::Optional).or(marked('!', Extension::Always)).unwrap_or((Extension::Never, after));
    (b"suSU".contains(&name) && unsigned == text).then_some((Hole::Number { name, shift, extension }, after))
}

/// The operands for some holes, where each of `named` stands for one of `values`.
pub(super) fn fill(holes: &[Hole], named: &[Hole], values: &[Arg]) -> Operands {
    let value = |&hole: &Hole| match hole {
        Hole::Fixed(arg) => arg,
        _ => values[named.iter().position(|it| it.is(hole)).expect("each operand is named")],
    };
    holes.iter().map(value).collect()
}
