//! Instructions and debug records without a model. They are kept as written, with holes for what they mention.

use super::lexer::{Token, on_one_line};
use super::{Parsed, Parser};
use crate::printer::{is_name_character, when};
use crate::{Block, Instruction, Opcode, Operand, OtherOp, Piece, Template, Type};
use std::{ops::Range, sync::Arc};

/// Notes where operands and blocks stand in a stretch of text.
#[derive(Default)]
pub(super) struct Recorder {
    holes: Vec<(Range<usize>, Piece)>,
    operands: Vec<Operand>,
    blocks: Vec<Block>,
}

impl Recorder {
    pub fn note_operand(&mut self, span: Range<usize>, operand: Operand) {
        self.holes.push((span, Piece::Operand(self.operands.len())));
        self.operands.push(operand);
    }

    /// Has `text` stand in place of what was written.
    pub fn note_text(&mut self, span: Range<usize>, text: String) {
        self.holes.push((span, Piece::Text(text.into())));
    }

    pub fn finish(mut self, source: &str, extent: Range<usize>) -> Template {
        let mut pieces = Vec::with_capacity(2 * self.holes.len() + 1);
        let mut position = extent.start;
        // What fills a hole may be spelled anew, as `%"x"` is, and must not run into the word beside it.
        let text = |span: Range<usize>, before_operand: bool| {
            let (line, in_word) = (on_one_line(&source[span.clone()]), is_name_character);
            let before = when(span.start > extent.start && line.starts_with(in_word), " ");
            let after = when(before_operand && line.ends_with(in_word), " ");
            (!line.is_empty()).then(|| Piece::Text(format!("{before}{line}{after}").into()))
        };
        for (span, piece) in self.holes {
            pieces.extend(text(position..span.start, matches!(piece, Piece::Operand(_))).into_iter().chain([piece]));
            position = span.end;
        }
        pieces.extend(text(position..extent.end, false));
        self.operands.shrink_to_fit();
        Template { pieces, operands: self.operands }
    }
}

impl Parser<'_> {
    pub(super) fn unmodelled(&mut self) -> Parsed<Instruction> {
        type Rule<'a> = fn(&mut Parser<'a>, &mut Recorder) -> Parsed<Type>;
        let (rule, terminator): (Rule, _) = match self.text() {
            "#dbg_value" | "#dbg_declare" | "#dbg_declare_value" | "#dbg_assign" | "#dbg_label" => {
                (Self::debug_record, false)
            }
            "fence" => (|parser, _| parser.ordering().map(|()| Type::Void), false),
            "cmpxchg" => (Self::compare_exchange, false),
            "atomicrmw" => (Self::read_modify_write, false),
            "va_arg" => (Self::variadic_argument, false),
            "landingpad" => (Self::landing_pad, false),
            "catchpad" | "cleanuppad" => (Self::funclet_pad, false),
            "resume" => (|parser, recorder| parser.record_typed(recorder).map(|_| Type::Void), true),
            "indirectbr" => (Self::indirect_branch, true),
            "callbr" => (Self::call_branch, true),
            "catchswitch" => (Self::catch_switch, true),
            "catchret" => (Self::catch_return, true),
            "cleanupret" => (Self::cleanup_return, true),
            _ => return self.expected("an instruction"),
        };
        let mnemonic = self.advance();
        let (start, mut recorder) = (self.previous_end, Recorder::default());
        let ty = rule(self, &mut recorder)?;
        let blocks = std::mem::take(&mut recorder.blocks).into();
        let Template { pieces, operands } = recorder.finish(self.source, self.since(start));
        let opcode = Opcode::Other(Arc::new(OtherOp { mnemonic: self.intern(mnemonic), terminator, pieces }));
        Ok(Instruction { blocks, ..Instruction::new(opcode, ty, operands) })
    }

    fn record(&mut self, recorder: &mut Recorder, ty: Type) -> Parsed<()> {
        let start = self.start();
        let operand = self.nested(|parser| parser.operand(ty))?;
        recorder.note_operand(self.since(start), operand);
        Ok(())
    }

    pub(super) fn record_typed(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        let ty = self.value_type()?;
        self.record(recorder, ty.clone()).map(|()| ty)
    }

    fn record_label(&mut self, recorder: &mut Recorder) -> Parsed<()> {
        self.expect_word("label")?;
        recorder.holes.push((self.span(), Piece::Block(recorder.blocks.len())));
        recorder.blocks.push(self.use_block()?);
        Ok(())
    }

    fn record_labels(&mut self, recorder: &mut Recorder) -> Parsed<()> {
        self.expect(Token::OpenBracket)?;
        self.list(Token::CloseBracket, |parser| parser.record_label(recorder)).map(drop)
    }

    fn record_pad(&mut self, recorder: &mut Recorder, keyword: &str) -> Parsed<()> {
        self.expect_word(keyword)?;
        self.record(recorder, Type::Token)
    }

    fn record_unwind(&mut self, recorder: &mut Recorder) -> Parsed<()> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller") } else { self.record_label(recorder) }
    }

    fn debug_record(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        self.expect(Token::OpenParen)?;
        self.list(Token::CloseParen, |parser| parser.record_metadata(recorder)).map(|_| Type::Void)
    }

    /// The address, `values` more operands and the ordering; returns the type of the last operand.
    fn atomic_operands(&mut self, recorder: &mut Recorder, values: usize) -> Parsed<Type> {
        let mut ty = self.record_typed(recorder)?;
        for _ in 0..values {
            self.expect(Token::Comma)?;
            ty = self.record_typed(recorder)?;
        }
        self.ordering().map(|()| ty)
    }

    fn compare_exchange(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        self.eat_word("weak");
        self.eat_word("volatile");
        let ty = self.atomic_operands(recorder, 2)?;
        self.ordering()?;
        self.align_clause()?;
        Ok(self.types.literal_struct(vec![ty, Type::BOOL], false))
    }

    fn read_modify_write(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        self.eat_word("volatile");
        self.expect(Token::Word)?;
        let ty = self.atomic_operands(recorder, 1)?;
        self.align_clause().map(|_| ty)
    }

    fn variadic_argument(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        self.record_typed(recorder)?;
        self.expect(Token::Comma)?;
        self.value_type()
    }

    fn landing_pad(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        let ty = self.value_type()?;
        self.eat_word("cleanup");
        while self.eat_word("catch") || self.eat_word("filter") {
            self.record_typed(recorder)?;
        }
        Ok(ty)
    }

    fn funclet_pad(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        self.record_pad(recorder, "within")?;
        self.expect(Token::OpenBracket)?;
        self.list(Token::CloseBracket, |parser| parser.record_typed(recorder)).map(|_| Type::Token)
    }

    fn indirect_branch(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        self.record_typed(recorder)?;
        self.expect(Token::Comma)?;
        self.record_labels(recorder).map(|()| Type::Void)
    }

    fn call_branch(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        let call = self.call(Opcode::Call, Some(recorder))?;
        self.expect_word("to")?;
        self.record_label(recorder)?;
        self.record_labels(recorder).map(|()| call.ty)
    }

    fn catch_switch(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        self.record_pad(recorder, "within")?;
        self.record_labels(recorder)?;
        self.record_unwind(recorder).map(|()| Type::Token)
    }

    fn catch_return(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        self.record_pad(recorder, "from")?;
        self.expect_word("to")?;
        self.record_label(recorder).map(|()| Type::Void)
    }

    fn cleanup_return(&mut self, recorder: &mut Recorder) -> Parsed<Type> {
        self.record_pad(recorder, "from")?;
        self.record_unwind(recorder).map(|()| Type::Void)
    }
}
