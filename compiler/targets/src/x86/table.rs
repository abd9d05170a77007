//! Which instructions have a meaning. `iced-x86` knows their encodings and operands.

use super::{Features, registers::CARRY};
use iced_x86::{Code, EncodingKind, Instruction, Mnemonic, OpKind};
use lockstep_bits::Op;

/// A row stands for each code of its mnemonics whose operands are general or SSE registers, memory or numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Nothing,
    Trap,
    SystemCall,
    Move,
    MoveSigned,
    MoveSwapped,
    MoveIf,
    SetIf,
    LoadAddress,
    Exchange,
    Push,
    Pop,
    Leave,
    /// The accumulator of this width, into twice that or into `rdx`.
    Widen(u32),
    Spread(u32),
    /// `rep movs` and `rep stos`, or one round of them.
    CopyString,
    FillString,
    Jump,
    JumpIf,
    Call,
    Return,
    /// `None` flips it.
    SetFlag(u8, Option<bool>),
    Add {
        with_carry: bool,
    },
    Subtract {
        with_borrow: bool,
    },
    Compare,
    Step(i64),
    Negate,
    Not,
    Logic(Op),
    Test,
    Multiply {
        is_signed: bool,
    },
    MultiplyQuietly,
    Divide {
        is_signed: bool,
    },
    Shift(Op),
    ShiftQuietly(Op),
    Rotate {
        is_left: bool,
    },
    RotateQuietly,
    Funnel {
        is_left: bool,
    },
    /// The operation changes the bit that was tested.
    TestBit(Option<Op>),
    Scan {
        is_forward: bool,
    },
    Count(Op),
    SwapBytes,
    AndNot,
    /// `blsi`, `blsr` and `blsmsk`.
    LowestBit(Lowest),
    ExtractField,
    ClearFrom,
    Deposit,
    Gather,
    Vector(Vector),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lowest {
    Isolate,
    Clear,
    Mask,
}

/// What compilers use of SSE2 to copy, clear, fill and compare memory. A number is the width of a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vector {
    Move {
        is_aligned: bool,
    },
    /// The lowest lane, with zeros above it.
    MoveLow(u32),
    /// The same, but between registers the other lanes stay.
    MoveScalar(u32),
    /// The half that is written, and the half that is read. Memory has only one.
    MoveHalf {
        to: u32,
        from: u32,
    },
    Lanewise(Op, u32),
    AndNot,
    Interleave {
        width: u32,
        is_high: bool,
    },
    /// Four lanes of this width, from this bit on.
    Shuffle {
        width: u32,
        low: u32,
    },
    /// The lower lanes come from the first operand, and the upper from the second.
    ShuffleBoth(u32),
    ByteSigns,
}

impl Operation {
    /// `None` unless the instruction is in the table, with all its prefixes.
    pub fn of(instruction: &Instruction) -> Option<Self> {
        let operation = Self::named(instruction)?;
        let is_string = matches!(operation, Self::CopyString | Self::FillString);
        let is_known = |position: u32| match (instruction.op_kind(position), instruction.op_register(position)) {
            (OpKind::Register, register) => register.is_gpr() || register.is_xmm(),
            (OpKind::Memory, _) => operation != Self::Exchange && instruction.memory_base() != iced_x86::Register::EIP,
            (OpKind::MemorySegRSI | OpKind::MemoryESRDI, _) => is_string && !instruction.has_segment_prefix(),
            (kind, _) => kind == OpKind::NearBranch64 || (OpKind::Immediate8..=OpKind::Immediate32to64).contains(&kind),
        };
        // `rep ret` is an old way around a weak branch predictor.
        let may_repeat = is_string || operation == Self::Return;
        let is_plain = !instruction.has_lock_prefix()
            && !instruction.has_repne_prefix()
            && (may_repeat || !instruction.has_rep_prefix())
            && matches!(instruction.encoding(), EncodingKind::Legacy | EncodingKind::VEX);
        (is_plain && (0..instruction.op_count()).all(is_known)).then_some(operation)
    }

    pub(super) fn named(instruction: &Instruction) -> Option<Self> {
        use {Mnemonic as M, Operation::*};
        let (code, moves_word) = (instruction.code(), instruction.stack_pointer_increment().abs() == 8);
        Some(match instruction.mnemonic() {
            M::Nop | M::Endbr64 => Nothing,
            M::Ud2 | M::Int3 => Trap,
            M::Syscall => SystemCall,
            M::Mov | M::Movzx => Move,
            M::Movsx | M::Movsxd => MoveSigned,
            M::Movbe => MoveSwapped,
            M::Cmovo | M::Cmovno | M::Cmovb | M::Cmovae | M::Cmove | M::Cmovne | M::Cmovbe | M::Cmova => MoveIf,
            M::Cmovs | M::Cmovns | M::Cmovp | M::Cmovnp | M::Cmovl | M::Cmovge | M::Cmovle | M::Cmovg => MoveIf,
            M::Seto | M::Setno | M::Setb | M::Setae | M::Sete | M::Setne | M::Setbe | M::Seta => SetIf,
            M::Sets | M::Setns | M::Setp | M::Setnp | M::Setl | M::Setge | M::Setle | M::Setg => SetIf,
            M::Lea => LoadAddress,
            M::Xchg => Exchange,
            M::Push if moves_word => Push,
            M::Pop if moves_word && instruction.op0_kind() == OpKind::Register => Pop,
            M::Leave if code == Code::Leaveq => Leave,
            M::Cbw => Widen(8),
            M::Cwde => Widen(16),
            M::Cdqe => Widen(32),
            M::Cwd => Spread(16),
            M::Cdq => Spread(32),
            M::Cqo => Spread(64),
            M::Movsb | M::Movsw | M::Movsd | M::Movsq if instruction.is_string_instruction() => CopyString,
            M::Stosb | M::Stosw | M::Stosd | M::Stosq => FillString,
            _ if matches!(code, Code::Jmp_rel8_64 | Code::Jmp_rel32_64 | Code::Jmp_rm64) => Jump,
            _ if code.is_jcc_short_or_near() => JumpIf,
            _ if matches!(code, Code::Call_rel32_64 | Code::Call_rm64) => Call,
            _ if code == Code::Retnq => Return,
            M::Stc => SetFlag(CARRY, Some(true)),
            M::Clc => SetFlag(CARRY, Some(false)),
            M::Cmc => SetFlag(CARRY, None),
            M::Add => Add { with_carry: false },
            M::Adc => Add { with_carry: true },
            M::Sub => Subtract { with_borrow: false },
            M::Sbb => Subtract { with_borrow: true },
            M::Cmp => Compare,
            M::Inc => Step(1),
            M::Dec => Step(-1),
            M::Neg => Negate,
            M::Not => Not,
            M::And => Logic(Op::And),
            M::Or => Logic(Op::Or),
            M::Xor => Logic(Op::Xor),
            M::Test => Test,
            M::Mul => Multiply { is_signed: false },
            M::Imul => Multiply { is_signed: true },
            M::Mulx => MultiplyQuietly,
            M::Div => Divide { is_signed: false },
            M::Idiv => Divide { is_signed: true },
            M::Shl => Shift(Op::Shl),
            M::Shr => Shift(Op::LShr),
            M::Sar => Shift(Op::AShr),
            M::Shlx => ShiftQuietly(Op::Shl),
            M::Shrx => ShiftQuietly(Op::LShr),
            M::Sarx => ShiftQuietly(Op::AShr),
            M::Rol => Rotate { is_left: true },
            M::Ror => Rotate { is_left: false },
            M::Rorx => RotateQuietly,
            M::Shld => Funnel { is_left: true },
            M::Shrd => Funnel { is_left: false },
            M::Bt => TestBit(None),
            M::Bts => TestBit(Some(Op::Or)),
            M::Btr => TestBit(Some(Op::And)),
            M::Btc => TestBit(Some(Op::Xor)),
            M::Bsf => Scan { is_forward: true },
            M::Bsr => Scan { is_forward: false },
            M::Tzcnt => Count(Op::TrailingZeros),
            M::Lzcnt => Count(Op::LeadingZeros),
            M::Popcnt => Count(Op::CountOnes),
            M::Bswap if code != Code::Bswap_r16 => SwapBytes,
            M::Andn => AndNot,
            M::Blsi => LowestBit(Lowest::Isolate),
            M::Blsr => LowestBit(Lowest::Clear),
            M::Blsmsk => LowestBit(Lowest::Mask),
            M::Bextr => ExtractField,
            M::Bzhi => ClearFrom,
            M::Pdep => Deposit,
            M::Pext => Gather,
            other => Vector(self::Vector::named(other)?),
        })
    }

    /// What a processor must have besides the base of x86-64.
    pub fn needs(self) -> Features {
        use Operation::*;
        match self {
            Count(Op::CountOnes) => Features::POPCNT,
            Count(Op::LeadingZeros) => Features::LZCNT,
            Count(_) | AndNot | LowestBit(_) | ExtractField => Features::BMI,
            MultiplyQuietly | ShiftQuietly(_) | RotateQuietly | ClearFrom | Deposit | Gather => Features::BMI2,
            MoveSwapped => Features::MOVBE,
            _ => Features::empty(),
        }
    }
}

impl Vector {
    fn named(mnemonic: Mnemonic) -> Option<Self> {
        use {Mnemonic as M, Vector::*};
        let interleave = |width, is_high| Interleave { width, is_high };
        Some(match mnemonic {
            M::Movaps | M::Movapd | M::Movdqa => Move { is_aligned: true },
            M::Movups | M::Movupd | M::Movdqu => Move { is_aligned: false },
            M::Movd => MoveLow(32),
            M::Movq => MoveLow(64),
            M::Movss => MoveScalar(32),
            M::Movsd => MoveScalar(64),
            M::Movlps | M::Movlpd => MoveHalf { to: 0, from: 0 },
            M::Movhps | M::Movhpd => MoveHalf { to: 1, from: 1 },
            M::Movlhps => MoveHalf { to: 1, from: 0 },
            M::Movhlps => MoveHalf { to: 0, from: 1 },
            M::Pand | M::Andps | M::Andpd => Lanewise(Op::And, 64),
            M::Por | M::Orps | M::Orpd => Lanewise(Op::Or, 64),
            M::Pxor | M::Xorps | M::Xorpd => Lanewise(Op::Xor, 64),
            M::Pandn | M::Andnps | M::Andnpd => AndNot,
            M::Paddd => Lanewise(Op::Add, 32),
            M::Paddq => Lanewise(Op::Add, 64),
            M::Psubd => Lanewise(Op::Sub, 32),
            M::Psubq => Lanewise(Op::Sub, 64),
            M::Pcmpeqb => Lanewise(Op::Eq, 8),
            M::Pcmpeqd => Lanewise(Op::Eq, 32),
            M::Punpcklbw => interleave(8, false),
            M::Punpcklwd => interleave(16, false),
            M::Punpckldq | M::Unpcklps => interleave(32, false),
            M::Punpcklqdq | M::Unpcklpd => interleave(64, false),
            M::Punpckhqdq | M::Unpckhpd => interleave(64, true),
            M::Pshufd => Shuffle { width: 32, low: 0 },
            M::Pshuflw => Shuffle { width: 16, low: 0 },
            M::Pshufhw => Shuffle { width: 16, low: 64 },
            M::Shufps => ShuffleBoth(32),
            M::Shufpd => ShuffleBoth(64),
            M::Pmovmskb => ByteSigns,
            _ => return None,
        })
    }
}
