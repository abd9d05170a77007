//! How inline assembly names registers and memory.

use super::{
    coding::print_operand,
    expand::Draft,
    registers::{RBP, RSP, locate, sized},
};
use iced_x86::{Code, Register};
use lockstep_codegen::{Arg, InlineOperand, InlineSyntax, assembly::Unit};

pub(super) static SYNTAX: InlineSyntax = InlineSyntax { immediate_prefix: "$", clobbered, operand };

/// The stack pointer and the frame pointer are not the text's to change.
fn clobbered(name: &str) -> Option<u8> {
    let mut general = Register::values().filter(|register| register.is_gpr());
    let register = general.find(|register| format!("{register:?}").eq_ignore_ascii_case(name))?;
    Some(locate(register).0).filter(|number| ![RSP, RBP].contains(number))
}

fn operand(kind: InlineOperand, args: &mut dyn Iterator<Item = Arg>, unit: &Unit) -> String {
    let InlineOperand::Register(width) = kind else {
        return print_operand(&Draft::new(Code::Inc_rm8).address(args).finish(), unit);
    };
    let Some(Arg::Reg(number)) = args.next() else { unreachable!("a register is expected") };
    let name = format!("%{:?}", sized(number, width.next_power_of_two().max(8))).to_ascii_lowercase();
    // `iced-x86` calls the low byte of `r8` and its kin by another name than assemblers do.
    if number >= 8 { name.replace('l', "b") } else { name }
}
