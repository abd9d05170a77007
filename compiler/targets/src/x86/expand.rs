//! From a selected instruction with its registers, or a chore, to instructions of the processor.

use super::{
    coding::built,
    registers::{ABSENT, FS, GS, RAX, RCX, RDX, RSP, sized},
    relocation::Reference,
    selected::{Field, Form, Row},
};
use iced_x86::{Code, Instruction, OpKind, Register};
use lockstep_codegen::{Arg, Chore, Inst};

const VECTOR_ARGUMENTS: u32 = 8;

/// An instruction whose operands are being added.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub instruction: Instruction,
    pub symbol: Option<Arg>,
    count: u32,
}

fn number_of(register: Arg) -> u8 {
    let Arg::Reg(number) = register else { unreachable!("a register is expected") };
    number
}

fn value_of(immediate: Arg) -> i64 {
    let Arg::Imm(value) = immediate else { unreachable!("a number is expected") };
    value
}

fn as_reference(symbol: Arg, reference: Reference) -> Arg {
    let Arg::Symbol { symbol, addend, .. } = symbol else { unreachable!("a symbol is expected") };
    Arg::Symbol { symbol, addend, operator: reference as u8 }
}

/// Whether it is the address of a symbol, and so neither a number nor a distance from the thread pointer.
fn is_address(arg: Arg) -> bool {
    matches!(arg, Arg::Symbol { operator, .. } if operator == Reference::Absolute as u8)
}

fn based(base: Arg, displacement: Arg) -> [Arg; 5] {
    [base, displacement, Arg::Reg(ABSENT), Arg::Imm(1), Arg::Reg(ABSENT)]
}

impl Draft {
    pub fn new(code: Code) -> Self {
        let mut instruction = Instruction::new();
        instruction.set_code(code);
        Self { instruction, symbol: None, count: 0 }
    }

    fn operand(mut self, kind: OpKind) -> Self {
        self.instruction.set_op_kind(self.count, kind);
        Self { count: self.count + 1, ..self }
    }

    fn named(mut self, register: Register) -> Self {
        self.instruction.set_op_register(self.count, register);
        self.operand(OpKind::Register)
    }

    fn register(self, register: Arg, width: u32) -> Self {
        self.named(sized(number_of(register), width))
    }

    fn immediate(self, kind: OpKind, value: Arg) -> Self {
        let mut draft = self.operand(kind);
        match value {
            Arg::Imm(value) => draft.instruction.set_immediate_i64(self.count, value),
            symbol => draft.symbol = Some(symbol),
        }
        draft
    }

    /// The order of the parts is that of the rules.
    fn memory(mut self, [base, displacement, index, scale, segment]: [Arg; 5], width: u32) -> Self {
        let part = |arg: Arg| if arg == Arg::Reg(ABSENT) { Register::None } else { sized(number_of(arg), width) };
        let (mut base, mut index, scale) = (part(base), part(index), value_of(scale));
        // As a base these two need a displacement.
        if scale == 1 && index != Register::None && [Register::None, Register::RBP, Register::R13].contains(&base) {
            (base, index) = (index, base);
        }
        let (value, instruction) = (if let Arg::Imm(value) = displacement { value } else { 0 }, &mut self.instruction);
        self.symbol = self.symbol.or(Some(displacement).filter(|it| matches!(it, Arg::Symbol { .. })));
        instruction.set_memory_base(base);
        instruction.set_memory_index(index);
        instruction.set_memory_index_scale(if index == Register::None { 1 } else { scale as u32 });
        instruction.set_memory_displacement64(if width == 32 { (value as u32).into() } else { value as u64 });
        let is_long = self.symbol.is_some() || base == Register::None;
        instruction.set_memory_displ_size(if is_long { width / 8 } else { u32::from(value != 0) });
        instruction.set_segment_prefix(match number_of(segment) {
            FS => Register::FS,
            GS => Register::GS,
            _ => Register::None,
        });
        self.operand(OpKind::Memory)
    }

    /// A part of the kind [`Gives::Address`](lockstep_rules::Gives): the number of its row, and its operands.
    pub fn address(self, args: &mut dyn Iterator<Item = Arg>) -> Self {
        let mut next = || args.next().expect("an address has its parts");
        if let Form::Address(width) = Row::at(value_of(next()) as u16).form {
            return self.memory([(); 5].map(|()| next()), width);
        }
        let displacement = next();
        let mut draft = self.memory(based(Arg::Reg(ABSENT), displacement), 64);
        if is_address(displacement) {
            draft.instruction.set_memory_base(Register::RIP);
            draft.symbol = Some(as_reference(displacement, Reference::Relative));
        }
        draft
    }

    fn label(self, label: Arg, reference: Reference) -> Self {
        Self { symbol: Some(as_reference(label, reference)), ..self.operand(OpKind::NearBranch64) }
    }

    fn binary(code: Code, width: u32, to: Arg, from: Arg) -> Self {
        Self::new(code).register(to, width).register(from, width)
    }

    fn add(to: Arg, width: u32, value: i64) -> Self {
        let (code, kind) = match (width, value, i8::try_from(value).is_ok()) {
            (32, 1, _) => return Self::new(Code::Inc_rm32).register(to, width),
            (32, -1, _) => return Self::new(Code::Dec_rm32).register(to, width),
            (32, _, true) => (Code::Add_rm32_imm8, OpKind::Immediate8to32),
            (32, ..) => (Code::Add_rm32_imm32, OpKind::Immediate32),
            (_, 1, _) => return Self::new(Code::Inc_rm64).register(to, width),
            (_, -1, _) => return Self::new(Code::Dec_rm64).register(to, width),
            (.., true) => (Code::Add_rm64_imm8, OpKind::Immediate8to64),
            _ => (Code::Add_rm64_imm32, OpKind::Immediate32to64),
        };
        Self::new(code).register(to, width).immediate(kind, Arg::Imm(value))
    }

    pub fn finish(self) -> Inst {
        built(&self.instruction, self.symbol)
    }
}

impl Row {
    /// The instructions that its meaning is taken from. `args` are those of [`Chore::Selected`].
    pub(super) fn drafts(&self, args: &[Arg], is_opposite: bool) -> Vec<Draft> {
        let (mut draft, mut rest) = (Draft::new(self.code), args.iter().copied());
        if matches!(self.form, Form::Wide(..)) || matches!(self.fields[0], Field::Tied(_)) {
            rest.next();
        }
        for &field in self.fields {
            let mut next = || rest.next().expect("an argument for each field");
            draft = match field {
                Field::Out(width) | Field::Tied(width) | Field::In(width) => draft.register(next(), width),
                Field::Count => draft.register(next(), 8),
                Field::Immediate(kind) => draft.immediate(kind, next()),
                Field::Memory => draft.address(&mut rest),
                Field::Parts => draft.memory([(); 5].map(|()| next()), 64),
                Field::Segment => {
                    draft.memory([Arg::Reg(ABSENT), Arg::Imm(0), Arg::Reg(ABSENT), Arg::Imm(1), next()], 64)
                }
                Field::Accumulator => (next(), draft).1,
                Field::Flags => draft,
                Field::Condition(stride) => {
                    let Form::Condition(number) = Row::at(value_of(next()) as u16).form else {
                        unreachable!("a condition")
                    };
                    let later = stride * usize::from(number ^ u8::from(is_opposite));
                    draft.instruction.set_code(Code::try_from(self.code as usize + later).expect("a code"));
                    draft
                }
            };
        }
        match self.form {
            Form::Widened => vec![draft, Draft::new(Code::Movzx_r32_rm8).register(args[0], 32).register(args[0], 8)],
            Form::Wide(_, Some(Code::Cqo)) => vec![Draft::new(Code::Cqo), draft],
            Form::Wide(_, Some(clear)) => vec![Draft::binary(clear, 32, Arg::Reg(RDX), Arg::Reg(RDX)), draft],
            _ => vec![draft],
        }
    }

    /// A shorter instruction with the same result, for these registers and numbers.
    fn shortened(&self, args: &[Arg], mut draft: Draft) -> Draft {
        let (absent, instruction) = (Arg::Reg(ABSENT), &mut draft.instruction);
        let move_32 =
            |value| Draft::new(Code::Mov_r32_imm32).register(args[0], 32).immediate(OpKind::Immediate32, value);
        let width = if self.code == Code::Lea_r32_m { 32 } else { 64 };
        let sum = if width == 32 { Code::Add_rm32_r32 } else { Code::Add_rm64_r64 };
        match (self.code, args) {
            (Code::Mov_r64_imm64, &[to, Arg::Imm(0)]) => Draft::binary(Code::Xor_rm32_r32, 32, to, to),
            (Code::Mov_r64_imm64, &[_, Arg::Imm(value @ 0..=0xffff_ffff)]) => move_32(Arg::Imm(value)),
            (Code::Mov_rm64_imm32, &[_, symbol @ Arg::Symbol { addend: 0.., .. }])
                if self.form == Form::Plain && is_address(symbol) =>
            {
                move_32(as_reference(symbol, Reference::Unsigned))
            }
            (Code::Lea_r32_m | Code::Lea_r64_m, &[to, base, Arg::Imm(value), index, Arg::Imm(1), _]) => match value {
                _ if index == absent && base == to && value != 0 => Draft::add(to, width, value),
                0 if index != absent && base == to => Draft::binary(sum, width, to, index),
                0 if base != absent && index == to => Draft::binary(sum, width, to, base),
                _ => draft,
            },
            (Code::Movsxd_r64_rm32, [Arg::Reg(RAX), Arg::Reg(RAX)]) => Draft::new(Code::Cdqe),
            (Code::Cmp_rm64_imm32, &[value, Arg::Imm(0)]) => Draft::binary(Code::Test_rm64_r64, 64, value, value),
            (Code::Cmp_rm32_imm32, &[value, Arg::Imm(0)]) => Draft::binary(Code::Test_rm32_r32, 32, value, value),
            (_, &[.., Arg::Imm(value @ -128..=127)]) if let Some(short) = self.short => {
                let last = instruction.op_count() - 1;
                instruction.set_code(short);
                instruction.set_op_kind(
                    last,
                    match instruction.op_kind(last) {
                        OpKind::Immediate16 => OpKind::Immediate8to16,
                        OpKind::Immediate32 => OpKind::Immediate8to32,
                        _ => OpKind::Immediate8to64,
                    },
                );
                instruction.set_immediate_i64(last, value);
                draft
            }
            _ => draft,
        }
    }
}

pub(super) fn expand(chore: Chore, code: &mut Vec<Inst>) {
    let at = |draft: Draft, base: Arg, offset: i64| draft.memory(based(base, Arg::Imm(offset)), 64);
    let draft = match chore {
        Chore::Selected(inst) => {
            let row = Row::at(inst.row);
            debug_assert!(!row.fields.contains(&Field::Count) || inst.args.last() == Some(&Arg::Reg(RCX)));
            return code
                .extend(row.drafts(&inst.args, false).into_iter().map(|it| row.shortened(&inst.args, it).finish()));
        }
        Chore::Branch { inst, is_opposite, label } => {
            Row::at(inst.row).drafts(&inst.args, is_opposite)[0].label(label, Reference::Label)
        }
        Chore::SaveVectors { base, offset } => {
            let save = |index: u32| {
                at(Draft::new(Code::Movups_xmmm128_xmm), base, offset + 16 * i64::from(index))
                    .named(Register::XMM0 + index)
            };
            return code.extend((0..VECTOR_ARGUMENTS).map(|index| save(index).finish()));
        }
        Chore::Copy { to, from } | Chore::AddOffset { to, base: from, offset: 0 } => {
            Draft::binary(Code::Mov_rm64_r64, 64, to, from)
        }
        Chore::Reload { to, base, offset } => at(Draft::new(Code::Mov_r64_rm64).register(to, 64), base, offset),
        Chore::Spill { from, base, offset } => at(Draft::new(Code::Mov_rm64_r64), base, offset).register(from, 64),
        Chore::AddOffset { to: to @ Arg::Reg(RSP), base: Arg::Reg(RSP), offset } => Draft::add(to, 64, offset),
        Chore::AddOffset { to, base, offset } => at(Draft::new(Code::Lea_r64_m).register(to, 64), base, offset),
        Chore::Push(registers) => Draft::new(Code::Push_r64).register(registers[0], 64),
        Chore::Pop(registers) => Draft::new(Code::Pop_r64).register(registers[0], 64),
        Chore::Call(callee @ Arg::Reg(_)) => Draft::new(Code::Call_rm64).register(callee, 64),
        Chore::Call(callee) => Draft::new(Code::Call_rel32_64).label(callee, Reference::Label),
        Chore::TailCall(target @ Arg::Reg(_)) | Chore::Jump(target @ Arg::Reg(_)) => {
            Draft::new(Code::Jmp_rm64).register(target, 64)
        }
        Chore::TailCall(label) | Chore::Jump(label) | Chore::FarJump(label) => {
            Draft::new(Code::Jmp_rel32_64).label(label, Reference::Label)
        }
        Chore::Return => Draft::new(Code::Retnq),
        Chore::Trap => Draft::new(Code::Ud2),
    };
    code.push(draft.finish());
}
