//! Instructions.

use super::name::quoted;
use super::types::write_params;
use super::{Locals, Printer, address_space, prefixed, separated, when};
use crate::{Access, Attributes, Block, Call, Flags, Instruction, Opcode, Operand, Piece, Type, Value};
use std::fmt::{self, Display, Formatter};

/// The mnemonic, the flags and the predicate.
pub(super) fn write_head(f: &mut Formatter<'_>, opcode: &Opcode, flags: Flags) -> fmt::Result {
    (flags & Flags::TAIL_KINDS).keywords().try_for_each(|kind| write!(f, "{kind} "))?;
    f.write_str(opcode.mnemonic())?;
    if let Opcode::Load(access) | Opcode::Store(access) = opcode {
        f.write_str(when(access.atomic.is_some(), " atomic"))?;
    }
    (flags - Flags::TAIL_KINDS).keywords().try_for_each(|flag| write!(f, " {flag}"))?;
    match opcode {
        Opcode::ICmp(predicate) => write!(f, " {}", predicate.keyword()),
        Opcode::FCmp(predicate) => write!(f, " {}", predicate.keyword()),
        _ => Ok(()),
    }
}

/// What follows the operands.
pub(super) fn write_operation_end(f: &mut Formatter<'_>, opcode: &Opcode, result: &Type) -> fmt::Result {
    match opcode {
        Opcode::Cast(_) => write!(f, " to {result}"),
        Opcode::ExtractValue(indices) | Opcode::InsertValue(indices) => prefixed(", ", indices).fmt(f),
        Opcode::Load(Access { align, atomic }) | Opcode::Store(Access { align, atomic }) => {
            write!(f, "{}{}", prefixed(" ", atomic), prefixed(", align ", align))
        }
        Opcode::Alloca { align, .. } => {
            let space = if let Type::Ptr(space) = result { *space } else { 0 };
            write!(f, "{}{}{}", prefixed(", align ", align), when(space != 0, ","), address_space(space, 0))
        }
        _ => Ok(()),
    }
}

impl Printer<'_> {
    pub(super) fn write_instruction(&self, f: &mut Formatter<'_>, locals: &Locals, value: Value) -> fmt::Result {
        let instruction = &locals.body.values[value];
        let Instruction { opcode, ty, operands, blocks, .. } = instruction;
        if let Opcode::Param = opcode {
            return write!(f, "{ty} {}", locals.value(value));
        }
        if *ty != Type::Void {
            write!(f, "{} = ", locals.value(value))?;
        }
        write_head(f, opcode, instruction.flags)?;
        let typed = || operands.iter().map(|operand| self.typed_operand(locals, operand));
        let label = |&block: &Block| fmt::from_fn(move |f| write!(f, "label {}", locals.block(block)));
        match opcode {
            Opcode::Binary(_) | Opcode::FloatBinary(_) | Opcode::ICmp(_) | Opcode::FCmp(_) => {
                let rest = operands.iter().skip(1).map(|operand| self.operand(locals, operand));
                write!(f, "{}{}", prefixed(" ", typed().take(1)), prefixed(", ", rest))?;
            }
            Opcode::GetElementPtr(leading) | Opcode::Alloca { element: leading, .. } => {
                write!(f, " {leading}{}", prefixed(", ", typed()))?;
            }
            Opcode::Load(_) => write!(f, " {ty}{}", prefixed(", ", typed()))?,
            Opcode::Phi => {
                write!(f, " {ty}")?;
                for (index, (operand, &block)) in operands.iter().zip(blocks).enumerate() {
                    write!(
                        f,
                        "{} [ {}, {} ]",
                        when(index > 0, ","),
                        self.operand(locals, operand),
                        locals.block(block)
                    )?;
                }
            }
            Opcode::Call(call) | Opcode::Invoke(call) => {
                self.write_call(f, locals, call, instruction)?;
                for (keyword, block) in ["to", "unwind"].into_iter().zip(blocks) {
                    write!(f, " {keyword} {}", label(block))?;
                }
            }
            Opcode::Ret if operands.is_empty() => f.write_str(" void")?,
            Opcode::Br => {
                typed().try_for_each(|condition| write!(f, " {condition},"))?;
                write!(f, " {}", separated(blocks.iter().map(label), ", "))?;
            }
            Opcode::Switch => {
                for (index, (operand, block)) in typed().zip(blocks).enumerate() {
                    write!(f, " {operand}, {}{}", label(block), when(index == 0, " ["))?;
                }
                f.write_str(" ]")?;
            }
            Opcode::Other(other) => self.write_pieces(f, locals, &other.pieces, operands, blocks)?,
            _ => write!(f, "{}{}", when(!operands.is_empty(), " "), separated(typed(), ", "))?,
        }
        write_operation_end(f, opcode, ty)
    }

    fn write_call(
        &self,
        f: &mut Formatter<'_>,
        locals: &Locals,
        call: &Call,
        instruction: &Instruction,
    ) -> fmt::Result {
        let (operands, signature) = (&instruction.operands, &call.signature);
        write!(f, "{}{}", prefixed(" ", &call.convention), prefixed(" ", call.result_attributes.iter()))?;
        if let (Type::Ptr(space), false) =
            (locals.body.type_of(&operands[0]), matches!(operands[0], Operand::InlineAsm(_)))
        {
            address_space(*space, self.module.layout.program_space()).fmt(f)?;
        }
        let ty: &dyn Display = if signature.variadic { signature } else { &signature.result };
        write!(f, " {ty} {}", self.operand(locals, &operands[0]))?;
        let arguments = call.arguments(operands).iter().zip(&call.argument_attributes).map(|(operand, attributes)| {
            let (ty, value) = (locals.body.type_of(operand), self.operand(locals, operand));
            fmt::from_fn(move |f| write!(f, "{ty}{} {value}", prefixed(" ", attributes.iter())))
        });
        write_params(f, arguments, locals.variadic && instruction.flags.contains(Flags::MUSTTAIL))?;
        self.function_attributes(&call.attributes).fmt(f)?;
        let mut bundled = operands[1 + call.argument_attributes.len()..].iter();
        for (index, bundle) in call.bundles.iter().enumerate() {
            let inputs: Vec<_> =
                bundled.by_ref().take(bundle.operand_count).map(|o| self.typed_operand(locals, o)).collect();
            write!(f, "{} {}({})", if index == 0 { " [" } else { "," }, quoted(&bundle.tag), separated(&inputs, ", "))?;
        }
        f.write_str(when(!call.bundles.is_empty(), " ]"))
    }

    /// A reference to their group, or else the attributes themselves, after a space.
    pub(super) fn function_attributes(&self, attributes: &Attributes) -> impl Display {
        fmt::from_fn(move |f| match self.groups.get(&&raw const *attributes.0) {
            Some(group) => write!(f, " #{group}"),
            None => prefixed(" ", attributes.iter()).fmt(f),
        })
    }

    fn typed_operand(&self, locals: &Locals, operand: &Operand) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", locals.body.type_of(operand), self.operand(locals, operand)))
    }

    fn operand(&self, locals: &Locals, operand: &Operand) -> impl Display {
        fmt::from_fn(move |f| match operand {
            Operand::Local(value) => locals.value(*value).fmt(f),
            Operand::Constant(constant) => self.constant(constant).fmt(f),
            Operand::Metadata(template) => self.write_pieces(f, locals, &template.pieces, &template.operands, &[]),
            Operand::InlineAsm(text) => f.write_str(text),
        })
    }

    fn write_pieces(
        &self,
        f: &mut Formatter<'_>,
        locals: &Locals,
        pieces: &[Piece],
        operands: &[Operand],
        blocks: &[Block],
    ) -> fmt::Result {
        pieces.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => f.write_str(text),
            Piece::Operand(index) => self.operand(locals, &operands[*index]).fmt(f),
            Piece::Block(index) => locals.block(blocks[*index]).fmt(f),
        })
    }
}
