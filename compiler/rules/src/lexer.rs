//! The tokens of one line.

use crate::RuleError;
use logos::Logos;
use std::ops::Range;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\u{a0}]+")]
pub(crate) enum Class {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*(\.[a-z]+\??)*")]
    Word,
    #[regex(r"[0-9]+(\.[0-9]+)?|0x[0-9a-fA-F]+")]
    Number,
    #[regex(r"=>|&&|\|\||\.\.|[-+*&|^~!(),:;@/]")]
    Sign,
}

#[derive(Clone, Debug)]
pub(crate) struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub span: Range<usize>,
}

/// `start` is where `text` lies in its file.
pub(crate) fn tokens(text: &str, start: usize) -> Result<Vec<Token<'_>>, RuleError> {
    let token = |(class, within): (Result<Class, ()>, Range<usize>)| {
        let (text, span) =
            (&text[within.start..text.ceil_char_boundary(within.end)], start + within.start..start + within.end);
        match class {
            Ok(class) => Ok(Token { class, text, span }),
            Err(()) => Err(RuleError::new(span, format!("unexpected `{text}`"))),
        }
    };
    Class::lexer(text).spanned().map(token).collect()
}
