//! Tokens. They carry no data: the parser takes what it needs from their text.

use logos::{Lexer, Logos};
use std::borrow::Cow;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x00]+")]
#[logos(skip(r";[^\n\r]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
#[logos(subpattern name = r"[-a-zA-Z$._][-a-zA-Z$._0-9]*")]
#[logos(subpattern string = r#""[^"]*""#)]
pub enum Token {
    #[regex("[a-zA-Z_][a-zA-Z_0-9]*")]
    Word,
    #[regex("i[0-9]+", priority = 10)]
    IntType,
    #[regex("-?[0-9]+|[us]0x[0-9a-fA-F]+", priority = 10)]
    Int,
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|0x[HRKLM]?[0-9a-fA-F]+")]
    #[regex(r"f0x[0-9a-fA-F]+", priority = 10)]
    #[regex(r"[-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*[pP][-+]?[0-9]+")]
    #[regex(r"[-+](inf|qnan|s?nan\(0x[0-9a-fA-F]+\))")]
    Float,
    #[regex("(?&string)")]
    String,
    #[regex("([-a-zA-Z$._0-9]+|(?&string)):")]
    Label,
    #[regex("%((?&name)|[0-9]+|(?&string))")]
    Local,
    #[regex("@((?&name)|[0-9]+|(?&string))")]
    Global,
    #[regex(r"\$((?&name)|(?&string))")]
    Comdat,
    #[regex(r"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
    MetadataName,
    #[regex("! *[0-9]+")]
    MetadataId,
    #[regex("#[0-9]+")]
    AttributeGroup,
    #[regex("#dbg_[a-z_]+")]
    DebugRecord,
    #[regex(r"\^[0-9]+")]
    SummaryId,
    #[token("!")]
    Bang,
    #[token("=")]
    Equals,
    #[token(",")]
    Comma,
    #[token("*")]
    Star,
    #[token(":")]
    Colon,
    #[token("|")]
    Bar,
    #[token("...")]
    Ellipsis,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("<")]
    OpenAngle,
    #[token(">")]
    CloseAngle,
    /// Taking a malformed run whole keeps the search for a label's colon from scanning it again for each piece.
    #[regex("[-$.0-9][-a-zA-Z$._0-9]*", priority = 0)]
    Invalid,
    End,
}

impl Token {
    pub fn next(lexer: &mut Lexer<Token>) -> Token {
        lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Invalid))
    }

    /// What an error calls it when it is missing.
    pub fn description(self) -> &'static str {
        match self {
            Token::Word => "a keyword",
            Token::Int => "an integer",
            Token::String => "a string",
            Token::Local => "a local name",
            Token::Global => "a global name",
            Token::Comdat => "a comdat name",
            Token::MetadataName => "a metadata name",
            Token::Equals => "`=`",
            Token::Comma => "`,`",
            Token::Star => "`*`",
            Token::Colon => "`:`",
            Token::OpenParen => "`(`",
            Token::CloseParen => "`)`",
            Token::OpenBracket => "`[`",
            Token::CloseBracket => "`]`",
            Token::OpenBrace => "`{`",
            Token::CloseBrace => "`}`",
            Token::CloseAngle => "`>`",
            _ => "something else",
        }
    }
}

/// The bytes that the inside of a string stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    let digit = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, tail) = match rest {
            [] => return bytes,
            [b'\\', b'\\', tail @ ..] => (b'\\', tail),
            [b'\\', high, low, tail @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), tail)
            }
            [byte, tail @ ..] => (*byte, tail),
        };
        bytes.push(byte);
        rest = tail;
    }
}

/// The inside of a string in the form of a [`Name`](crate::Name).
pub fn decode(text: &str) -> Cow<'_, str> {
    if text.contains('\\') { crate::printer::name_of_bytes(&unescape(text)).into() } else { text.into() }
}

/// The [`Name`](crate::Name) of an identifier without its sigil.
pub fn identifier(text: &str) -> Cow<'_, str> {
    let Some(quoted) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else {
        let padded = text.len() > 1 && text.starts_with('0') && crate::printer::is_number(text);
        return if padded { &text[text.find(|c| c != '0').unwrap_or(text.len() - 1)..] } else { text }.into();
    };
    let name = decode(quoted);
    if crate::printer::is_number(&name) { format!("\\3{name}").into() } else { name }
}

/// The tokens of `text` on one line and without comments.
pub fn on_one_line(text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| matches!(byte, b'\n' | b'\r' | b';' | b'*' | 0)) {
        return text.into();
    }
    let (mut line, mut end) = (String::new(), 0);
    for (_, span) in Token::lexer(text).spanned() {
        if span.start > end {
            line.push(' ');
        }
        end = span.end;
        line += &text[span].replace('\n', "\\0A").replace('\r', "\\0D");
    }
    if end < text.len() {
        line.push(' ');
    }
    line.into()
}

/// Where the last token that starts on the first line ends.
pub fn first_line_len(text: &str) -> usize {
    let line_end = text.find(['\n', '\r']).unwrap_or(text.len());
    Token::lexer(text)
        .spanned()
        .map(|(_, span)| span)
        .take_while(|span| span.start < line_end)
        .last()
        .map_or(0, |span| span.end)
}
