//! Calls, and the parts that they have in common with the head of a function.

use super::attribute::Position;
use super::lexer::Token;
use super::unmodelled::Recorder;
use super::{Parsed, Parser};
use crate::{Attributes, Bundle, Call, Constant, ConstantKind, Instruction, Name, Opcode, Operand, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// Calls by the addresses of their parts, which are shared and live as long as the entry.
pub(super) type CallTable = FxHashMap<SmallVec<[*const (); 8]>, Arc<Call>>;

fn is_convention(word: &str) -> bool {
    word.ends_with("cc")
        || ["ptx_", "spir_", "amdgpu_", "aarch64_"].iter().any(|prefix| word.starts_with(prefix))
        || word.strip_prefix("cc").is_some_and(crate::printer::is_number)
}

impl Parser<'_> {
    pub(super) fn convention(&mut self) -> Parsed<Option<Name>> {
        let start = self.start();
        match self.eat_keyword(|word| is_convention(word).then_some(word)) {
            None => return Ok(None),
            Some("cc") => drop(self.number::<u32>()?),
            Some(_) if self.token == Token::OpenParen => drop(self.parenthesised(Self::number::<u32>)?),
            Some(_) => {}
        }
        let written = self.written_since(start);
        Ok((!matches!(&*written, "ccc" | "cc0" | "cc 0")).then(|| self.intern(&written)))
    }

    /// From the convention to the bundles. A `recorder` is told where each operand stands.
    pub(super) fn call(
        &mut self,
        opcode: fn(Arc<Call>) -> Opcode,
        mut recorder: Option<&mut Recorder>,
    ) -> Parsed<Instruction> {
        let convention = self.convention()?;
        let result_attributes = self.attributes(Position::Value)?;
        let space = self.address_space()?.unwrap_or(self.module.layout.program_space());
        let start = self.start();
        let written_type = self.ty()?;
        if !matches!(written_type, Type::Function(_)) {
            self.check_result_type(&written_type, start)?;
        }
        let mut operands = Vec::new();
        let mut operand = |parser: &mut Self, recorder: &mut Option<&mut Recorder>, ty: Type| {
            let start = parser.start();
            let is_callee = operands.is_empty();
            operands.push(if is_callee && parser.word() == "asm" {
                parser.inline_asm()?
            } else {
                parser.operand(ty)?
            });
            if let Some(recorder) = recorder {
                recorder.note_operand(parser.since(start), operands[operands.len() - 1].clone());
            }
            Parsed::Ok(())
        };
        operand(self, &mut recorder, Type::Ptr(space))?;
        let mut argument_attributes = Vec::new();
        // A `musttail` call that forwards variadic arguments ends in `...`, which the printer can tell for itself.
        let (params, _) = self.params(|parser| {
            let ty = parser.value_type()?;
            argument_attributes.push(parser.attributes(Position::Value)?);
            operand(parser, &mut recorder, ty.clone()).map(|()| ty)
        })?;
        let attributes_start = self.previous_end;
        let attributes = self.attributes(Position::Function)?;
        if let Some(recorder) = &mut recorder {
            recorder.note_text(self.since(attributes_start), attributes.iter().map(|a| format!(" {a}")).collect());
        }
        let mut bundles = Vec::new();
        if self.eat(Token::OpenBracket) {
            bundles = self.list(Token::CloseBracket, |parser| {
                let tag = parser.string()?;
                parser.expect(Token::OpenParen)?;
                let inputs = parser.list(Token::CloseParen, |parser| {
                    let ty = parser.value_type()?;
                    operand(parser, &mut recorder, ty)
                })?;
                Ok(Bundle { tag, operand_count: inputs.len() })
            })?;
        }
        let signature = match written_type {
            Type::Function(signature) => signature,
            result => self.types.function(result, params, false),
        };
        if let Operand::Constant(Constant { kind: ConstantKind::Global(callee), .. }) = operands[0] {
            self.globals.note_call(callee, &signature);
        }
        let ty = signature.result.clone();
        let call = Call { signature, convention, attributes, result_attributes, argument_attributes, bundles };
        Ok(Instruction::new(opcode(self.share_call(call)), ty, operands))
    }

    fn share_call(&mut self, call: Call) -> Arc<Call> {
        if !call.bundles.is_empty() {
            return Arc::new(call);
        }
        let convention = call.convention.as_ref().map_or(std::ptr::null(), |name| name.as_ptr().cast());
        let lists = [&call.attributes, &call.result_attributes].into_iter().chain(&call.argument_attributes);
        let lists = lists.map(|list: &Attributes| list.0.as_ptr().cast());
        let key = [Arc::as_ptr(&call.signature).cast(), convention].into_iter().chain(lists).collect();
        self.calls.entry(key).or_insert_with(|| Arc::new(call)).clone()
    }

    fn inline_asm(&mut self) -> Parsed<Operand> {
        let start = self.start();
        self.advance();
        for option in ["sideeffect", "alignstack", "inteldialect", "unwind"] {
            self.eat_word(option);
        }
        self.raw_string()?;
        self.expect(Token::Comma)?;
        self.raw_string()?;
        Ok(Operand::InlineAsm(self.written_since(start).into()))
    }
}
