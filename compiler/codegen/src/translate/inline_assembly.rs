//! Inline assembly whose operands are in memory, in registers of the compiler's choice, or numbers.

use super::{Leaves, Translator};
use crate::{
    Fallible, InlineOperand,
    dag::{Extension, Kind, Operands, as_number},
};
use lockstep_bits::Word;
use lockstep_ir::{Call, Instruction, Operand, Type, unescape};
use lockstep_rules::NodeOp;

/// What the compiler takes to be changed in any case.
const ALWAYS_CLOBBERED: [&str; 5] = ["memory", "cc", "flags", "dirflag", "fpsr"];

#[derive(Default)]
pub(crate) struct InlineAssembly {
    pub pieces: Vec<Piece>,
    /// The node's operands, after its result if it has one.
    pub operands: Vec<InlineOperand>,
    pub has_result: bool,
    /// The operand of the node whose register gets the result.
    pub tied: Option<usize>,
    pub clobbers: Vec<u8>,
}

pub(crate) enum Piece {
    Text(String),
    /// By its position in [`InlineAssembly::operands`], and perhaps at another width than its own.
    Operand(usize, Option<u32>),
}

/// What a number in the text stands for.
enum Named {
    Operand(usize),
    Number(i64),
}

impl Translator<'_> {
    /// `written` is as the IR has it.
    pub(super) fn inline_assembly(
        &mut self,
        written: &str,
        instruction: &Instruction,
        call: &Call,
    ) -> Fallible<Leaves> {
        let (backend, parts) = (self.context.backend, Vec::from_iter(written.split('"')));
        let (Some(syntax), &[options, text, _, constraints, _]) = (backend.inline_syntax(), &parts[..]) else {
            return Err("inline assembly".into());
        };
        if let Some(option) = ["inteldialect", "unwind", "alignstack"].iter().find(|it| options.contains(*it)) {
            return Err(format!("inline assembly with `{option}`"));
        }
        let (mut assembly, mut named, mut inputs) = (InlineAssembly::default(), Vec::new(), Operands::new());
        let mut arguments = call.arguments(&instruction.operands).iter();
        let width_of = |ty: &Type| if *ty == Type::Ptr(0) { Some(backend.word_bits()) } else { ty.number_width() };
        let in_register = |ty: &Type| width_of(ty).filter(|&it| it <= backend.word_bits() && !ty.is_floating_point());
        for constraint in constraints.split(',').filter(|it| !it.is_empty()) {
            let unknown = || format!("the constraint `{constraint}` of inline assembly");
            if let Some(name) = constraint.strip_prefix("~{").and_then(|it| it.strip_suffix('}')) {
                if !ALWAYS_CLOBBERED.contains(&name) {
                    assembly.clobbers.push((syntax.clobbered)(name).ok_or_else(unknown)?);
                }
                continue;
            }
            let letters = constraint.trim_start_matches(['=', '&', '*']);
            let allows = |choices: &[char]| !letters.starts_with('{') && letters.contains(choices);
            named.push(Named::Operand(assembly.operands.len()));
            if constraint.starts_with('=') && !constraint.contains('*') {
                let width = in_register(&instruction.ty).filter(|_| allows(&['r', 'q']) && !assembly.has_result);
                let position = assembly.operands.len();
                // The result comes first among the operands, whatever its number in the text.
                named.iter_mut().for_each(|it| {
                    if let Named::Operand(at) = it {
                        *at = if *at == position { 0 } else { *at + 1 };
                    }
                });
                assembly.operands.insert(0, InlineOperand::Register(width.ok_or_else(unknown)?));
                assembly.has_result = true;
                continue;
            }
            let argument = arguments.next().ok_or_else(unknown)?;
            let (value, width) = (self.scalar(argument)?, in_register(self.body.type_of(argument)));
            let is_tied = matches!(letters.parse().ok().and_then(|at: usize| named.get(at)), Some(Named::Operand(0)));
            let (operand, input) = match as_number(&value) {
                _ if constraint.contains('*') && allows(&['m', 'o', 'v', 'X']) => {
                    (InlineOperand::Memory, self.dag.word(Kind::node(NodeOp::Address), [value]).into())
                }
                _ if constraint.contains('*') => return Err(unknown()),
                Some(bits) if allows(&['i', 'n']) && bits.width() <= 64 => {
                    named.pop();
                    named.push(Named::Number(bits.resize_signed(64).low_u64() as i64));
                    continue;
                }
                _ if allows(&['r', 'q']) || (is_tied && assembly.has_result && assembly.tied.is_none()) => {
                    assembly.tied = assembly.tied.or(is_tied.then_some(inputs.len()));
                    let operand = InlineOperand::Register(width.ok_or_else(unknown)?);
                    (operand, self.resize(&value, self.word_bits, Extension::Any))
                }
                _ => return Err(unknown()),
            };
            assembly.operands.push(operand);
            inputs.push(input);
        }
        if arguments.next().is_some() || assembly.has_result == (instruction.ty == Type::Void) {
            return Err("inline assembly whose constraints do not suit its type".into());
        }
        let unique = self.context.unit.fresh_label().as_u32();
        assembly.pieces = pieces(&String::from_utf8_lossy(&unescape(text)), &named, unique, syntax.immediate_prefix)?;
        let node: Operand = self.effect(Kind::InlineAssembly(self.outline.assemblies.len()), inputs).into();
        self.outline.assemblies.push(assembly);
        Ok(in_register(&instruction.ty).map(|width| self.resize(&node, width, Extension::Any)).into_iter().collect())
    }
}

fn pieces(mut text: &str, named: &[Named], unique: u32, immediate_prefix: &str) -> Fallible<Vec<Piece>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once('$') {
        let digits = after.find(|it: char| !it.is_ascii_digit()).unwrap_or(after.len());
        let (escape, rest) = match after.strip_prefix('{').and_then(|it| it.split_once('}')) {
            Some(braced) => braced,
            None => after.split_at(if digits > 0 { digits } else { after.ceil_char_boundary(1) }),
        };
        let (number, modifier) = escape.split_once(':').unwrap_or((escape, ""));
        let width = [("b", 8), ("w", 16), ("k", 32), ("q", 64)].iter().find(|it| it.0 == modifier).map(|it| it.1);
        let piece = match (escape, number.parse().ok().and_then(|at: usize| named.get(at))) {
            ("$", _) => Piece::Text("$".into()),
            (":uid", _) => Piece::Text(unique.to_string()),
            (_, Some(Named::Number(value))) if modifier == "c" => Piece::Text(value.to_string()),
            (_, Some(_)) if width.is_none() && !modifier.is_empty() => {
                return Err(format!("the modifier `{modifier}` of inline assembly"));
            }
            (_, Some(Named::Number(value))) => Piece::Text(format!("{immediate_prefix}{value}")),
            (_, Some(&Named::Operand(position))) => Piece::Operand(position, width),
            _ => return Err(format!("`${escape}` in inline assembly")),
        };
        pieces.extend([Piece::Text(before.into()), piece]);
        text = rest;
    }
    pieces.push(Piece::Text(text.into()));
    Ok(pieces)
}
