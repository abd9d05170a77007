//! The instructions that rules select, and the parts of them. Each names an `iced-x86` code, whose meaning it has.

use super::registers::{RAX, RCX, RDX};
use iced_x86::{Code, OpKind};
use lockstep_codegen::{Constraints, Need};
use lockstep_rules::{Gives, MachineOp, Takes};

/// Base, displacement, index, scale and segment.
const PARTS: [Takes; 5] =
    [Takes::RegisterOrZero, Takes::Immediate, Takes::RegisterOrZero, Takes::Immediate, Takes::Segment];

/// A number is the width at which the code uses a register.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    /// The result, which is no operand of a rule.
    Out(u32),
    /// An operand whose register gets the result.
    Tied(u32),
    In(u32),
    /// The amount of a shift, in `cl`.
    Count,
    Immediate(OpKind),
    Memory,
    /// The five parts of an address, as operands of the instruction itself.
    Parts,
    /// These are operands of a rule, and not of the code.
    Accumulator,
    Flags,
    /// The code is that for overflow, and the one for each next condition comes so many later.
    Condition(usize),
    Segment,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Plain,
    Load,
    Store,
    Compare,
    Branch,
    /// Another instruction extends the result from a byte.
    Widened,
    /// The code uses `rax` and `rdx`, and the result is in this one. An instruction may come first, to fill `rdx`.
    Wide(u8, Option<Code>),
    /// The others are parts, or have no code of their own. A condition has the processor's number for it.
    Condition(u8),
    /// Its parts are added at this width.
    Address(u32),
    NearRip,
    Symbol,
    /// The word at the start of a segment, where the ABI has the segment's own address.
    ThreadPointer,
    /// An offset in a segment, which only an access can use.
    InSegment,
}

pub(super) struct Row {
    pub name: &'static str,
    pub form: Form,
    pub code: Code,
    /// For an immediate that fits a byte.
    pub short: Option<Code>,
    pub fields: &'static [Field],
}

macro_rules! rows {
    ($($name:ident: $form:expr, $code:ident $(/ $short:ident)?, $fields:expr;)*) => {
        pub(super) static ROWS: &[Row] = {
            use {Field::{Accumulator, Count, Flags, In, Memory, Out, Parts, Segment, Tied}, Form::*};
            const I8: Field = Field::Immediate(OpKind::Immediate8);
            const I16: Field = Field::Immediate(OpKind::Immediate16);
            const I32: Field = Field::Immediate(OpKind::Immediate32);
            const SIGNED: Field = Field::Immediate(OpKind::Immediate32to64);
            const I64: Field = Field::Immediate(OpKind::Immediate64);
            &[$(Row {
                name: stringify!($name),
                form: $form,
                code: Code::$code,
                short: rows!(@short $($short)?),
                fields: &$fields,
            },)*]
        };
    };
    (@short) => { None };
    (@short $short:ident) => { Some(Code::$short) };
}

rows! {
    movi: Plain, Mov_rm64_imm32, [Out(64), SIGNED];
    movabs: Plain, Mov_r64_imm64, [Out(64), I64];
    movl: Plain, Mov_r32_rm32, [Out(32), In(32)];
    movzb: Plain, Movzx_r32_rm8, [Out(32), In(8)];
    movzw: Plain, Movzx_r32_rm16, [Out(32), In(16)];
    movsb: Plain, Movsx_r64_rm8, [Out(64), In(8)];
    movsw: Plain, Movsx_r64_rm16, [Out(64), In(16)];
    movsl: Plain, Movsxd_r64_rm32, [Out(64), In(32)];
    movsbl: Plain, Movsx_r32_rm8, [Out(32), In(8)];
    movswl: Plain, Movsx_r32_rm16, [Out(32), In(16)];
    lea: Plain, Lea_r64_m, [Out(64), Parts];
    leal: Plain, Lea_r32_m, [Out(32), Parts];

    loadzb: Load, Movzx_r32_rm8, [Out(32), Memory];
    loadzw: Load, Movzx_r32_rm16, [Out(32), Memory];
    loadzl: Load, Mov_r32_rm32, [Out(32), Memory];
    loadsb: Load, Movsx_r64_rm8, [Out(64), Memory];
    loadsw: Load, Movsx_r64_rm16, [Out(64), Memory];
    loadsl: Load, Movsxd_r64_rm32, [Out(64), Memory];
    load: Load, Mov_r64_rm64, [Out(64), Memory];
    storeb: Store, Mov_rm8_r8, [Memory, In(8)];
    storew: Store, Mov_rm16_r16, [Memory, In(16)];
    storel: Store, Mov_rm32_r32, [Memory, In(32)];
    store: Store, Mov_rm64_r64, [Memory, In(64)];
    storebi: Store, Mov_rm8_imm8, [Memory, I8];
    storewi: Store, Mov_rm16_imm16, [Memory, I16];
    storeli: Store, Mov_rm32_imm32, [Memory, I32];
    storei: Store, Mov_rm64_imm32, [Memory, SIGNED];

    sub: Plain, Sub_rm64_r64, [Tied(64), In(64)];
    subl: Plain, Sub_rm32_r32, [Tied(32), In(32)];
    and: Plain, And_rm64_r64, [Tied(64), In(64)];
    andl: Plain, And_rm32_r32, [Tied(32), In(32)];
    or: Plain, Or_rm64_r64, [Tied(64), In(64)];
    orl: Plain, Or_rm32_r32, [Tied(32), In(32)];
    xor: Plain, Xor_rm64_r64, [Tied(64), In(64)];
    xorl: Plain, Xor_rm32_r32, [Tied(32), In(32)];
    andi: Plain, And_rm64_imm32 / And_rm64_imm8, [Tied(64), SIGNED];
    andli: Plain, And_rm32_imm32 / And_rm32_imm8, [Tied(32), I32];
    ori: Plain, Or_rm64_imm32 / Or_rm64_imm8, [Tied(64), SIGNED];
    orli: Plain, Or_rm32_imm32 / Or_rm32_imm8, [Tied(32), I32];
    xori: Plain, Xor_rm64_imm32 / Xor_rm64_imm8, [Tied(64), SIGNED];
    xorli: Plain, Xor_rm32_imm32 / Xor_rm32_imm8, [Tied(32), I32];
    neg: Plain, Neg_rm64, [Tied(64)];
    negl: Plain, Neg_rm32, [Tied(32)];
    not: Plain, Not_rm64, [Tied(64)];
    notl: Plain, Not_rm32, [Tied(32)];
    adc: Plain, Adc_rm64_r64, [Tied(64), In(64), Flags];
    sbb: Plain, Sbb_rm64_r64, [Tied(64), In(64), Flags];
    adci: Plain, Adc_rm64_imm32 / Adc_rm64_imm8, [Tied(64), SIGNED, Flags];
    sbbi: Plain, Sbb_rm64_imm32 / Sbb_rm64_imm8, [Tied(64), SIGNED, Flags];

    imul: Plain, Imul_r64_rm64, [Tied(64), In(64)];
    imull: Plain, Imul_r32_rm32, [Tied(32), In(32)];
    imuli: Plain, Imul_r64_rm64_imm32 / Imul_r64_rm64_imm8, [Out(64), In(64), SIGNED];
    imulli: Plain, Imul_r32_rm32_imm32 / Imul_r32_rm32_imm8, [Out(32), In(32), I32];
    mulh: Wide(RDX, None), Mul_rm64, [Accumulator, In(64)];
    imulh: Wide(RDX, None), Imul_rm64, [Accumulator, In(64)];
    div: Wide(RAX, Some(Code::Xor_rm32_r32)), Div_rm64, [Accumulator, In(64)];
    rem: Wide(RDX, Some(Code::Xor_rm32_r32)), Div_rm64, [Accumulator, In(64)];
    idiv: Wide(RAX, Some(Code::Cqo)), Idiv_rm64, [Accumulator, In(64)];
    irem: Wide(RDX, Some(Code::Cqo)), Idiv_rm64, [Accumulator, In(64)];
    divl: Wide(RAX, Some(Code::Xor_rm32_r32)), Div_rm32, [Accumulator, In(32)];
    reml: Wide(RDX, Some(Code::Xor_rm32_r32)), Div_rm32, [Accumulator, In(32)];

    shl: Plain, Shl_rm64_CL, [Tied(64), Count];
    shr: Plain, Shr_rm64_CL, [Tied(64), Count];
    sar: Plain, Sar_rm64_CL, [Tied(64), Count];
    rol: Plain, Rol_rm64_CL, [Tied(64), Count];
    ror: Plain, Ror_rm64_CL, [Tied(64), Count];
    shll: Plain, Shl_rm32_CL, [Tied(32), Count];
    shrl: Plain, Shr_rm32_CL, [Tied(32), Count];
    sarl: Plain, Sar_rm32_CL, [Tied(32), Count];
    roll: Plain, Rol_rm32_CL, [Tied(32), Count];
    rorl: Plain, Ror_rm32_CL, [Tied(32), Count];
    shli: Plain, Shl_rm64_imm8, [Tied(64), I8];
    shri: Plain, Shr_rm64_imm8, [Tied(64), I8];
    sari: Plain, Sar_rm64_imm8, [Tied(64), I8];
    roli: Plain, Rol_rm64_imm8, [Tied(64), I8];
    shlli: Plain, Shl_rm32_imm8, [Tied(32), I8];
    shrli: Plain, Shr_rm32_imm8, [Tied(32), I8];
    sarli: Plain, Sar_rm32_imm8, [Tied(32), I8];
    rolli: Plain, Rol_rm32_imm8, [Tied(32), I8];
    shldi: Plain, Shld_rm64_r64_imm8, [Tied(64), In(64), I8];
    shld: Plain, Shld_rm64_r64_CL, [Tied(64), In(64), Count];
    shrd: Plain, Shrd_rm64_r64_CL, [Tied(64), In(64), Count];
    shlx: Plain, VEX_Shlx_r64_rm64_r64, [Out(64), In(64), In(64)];
    shrx: Plain, VEX_Shrx_r64_rm64_r64, [Out(64), In(64), In(64)];
    sarx: Plain, VEX_Sarx_r64_rm64_r64, [Out(64), In(64), In(64)];

    bswap: Plain, Bswap_r64, [Tied(64)];
    bswapl: Plain, Bswap_r32, [Tied(32)];
    bsf: Plain, Bsf_r64_rm64, [Tied(64), In(64)];
    bsr: Plain, Bsr_r64_rm64, [Tied(64), In(64)];
    bts: Plain, Bts_rm64_r64, [Tied(64), In(64)];
    btr: Plain, Btr_rm64_r64, [Tied(64), In(64)];
    btc: Plain, Btc_rm64_r64, [Tied(64), In(64)];
    btsi: Plain, Bts_rm64_imm8, [Tied(64), I8];
    btri: Plain, Btr_rm64_imm8, [Tied(64), I8];
    btci: Plain, Btc_rm64_imm8, [Tied(64), I8];
    tzcnt: Plain, Tzcnt_r64_rm64, [Out(64), In(64)];
    lzcnt: Plain, Lzcnt_r64_rm64, [Out(64), In(64)];
    popcnt: Plain, Popcnt_r64_rm64, [Out(64), In(64)];
    tzcntl: Plain, Tzcnt_r32_rm32, [Out(32), In(32)];
    lzcntl: Plain, Lzcnt_r32_rm32, [Out(32), In(32)];
    popcntl: Plain, Popcnt_r32_rm32, [Out(32), In(32)];
    andn: Plain, VEX_Andn_r64_r64_rm64, [Out(64), In(64), In(64)];
    blsi: Plain, VEX_Blsi_r64_rm64, [Out(64), In(64)];
    blsr: Plain, VEX_Blsr_r64_rm64, [Out(64), In(64)];
    blsmsk: Plain, VEX_Blsmsk_r64_rm64, [Out(64), In(64)];
    bzhi: Plain, VEX_Bzhi_r64_rm64_r64, [Out(64), In(64), In(64)];

    cmp: Compare, Cmp_rm64_r64, [In(64), In(64)];
    cmpl: Compare, Cmp_rm32_r32, [In(32), In(32)];
    cmpw: Compare, Cmp_rm16_r16, [In(16), In(16)];
    cmpb: Compare, Cmp_rm8_r8, [In(8), In(8)];
    cmpi: Compare, Cmp_rm64_imm32 / Cmp_rm64_imm8, [In(64), SIGNED];
    cmpli: Compare, Cmp_rm32_imm32 / Cmp_rm32_imm8, [In(32), I32];
    cmpwi: Compare, Cmp_rm16_imm16 / Cmp_rm16_imm8, [In(16), I16];
    cmpbi: Compare, Cmp_rm8_imm8, [In(8), I8];
    test: Compare, Test_rm64_r64, [In(64), In(64)];
    testl: Compare, Test_rm32_r32, [In(32), In(32)];
    testli: Compare, Test_rm32_imm32, [In(32), I32];
    testbi: Compare, Test_rm8_imm8, [In(8), I8];
    bt: Compare, Bt_rm64_r64, [In(64), In(64)];
    bti: Compare, Bt_rm64_imm8, [In(64), I8];
    cmov: Plain, Cmovo_r64_rm64, [Tied(64), In(64), Field::Condition(3)];
    set: Widened, Seto_rm8, [Out(8), Field::Condition(1)];
    jump: Branch, Jo_rel32_64, [Field::Condition(3)];

    cc_o: Condition(0), Seto_rm8, [Out(8), Flags];
    cc_no: Condition(1), Setno_rm8, [Out(8), Flags];
    cc_b: Condition(2), Setb_rm8, [Out(8), Flags];
    cc_ae: Condition(3), Setae_rm8, [Out(8), Flags];
    cc_e: Condition(4), Sete_rm8, [Out(8), Flags];
    cc_ne: Condition(5), Setne_rm8, [Out(8), Flags];
    cc_be: Condition(6), Setbe_rm8, [Out(8), Flags];
    cc_a: Condition(7), Seta_rm8, [Out(8), Flags];
    cc_s: Condition(8), Sets_rm8, [Out(8), Flags];
    cc_ns: Condition(9), Setns_rm8, [Out(8), Flags];
    cc_l: Condition(12), Setl_rm8, [Out(8), Flags];
    cc_ge: Condition(13), Setge_rm8, [Out(8), Flags];
    cc_le: Condition(14), Setle_rm8, [Out(8), Flags];
    cc_g: Condition(15), Setg_rm8, [Out(8), Flags];

    mem: Address(64), Lea_r64_m, [Out(64), Parts];
    mem32: Address(32), Lea_r64_m, [Out(64), Parts];
    rip: NearRip, INVALID, [SIGNED];
    sym: Symbol, INVALID, [I64, I64];
    self_at: ThreadPointer, Mov_r64_rm64, [Out(64), Segment];
    in_segment: InSegment, INVALID, [In(64), Segment];
}

impl Row {
    pub fn at(number: u16) -> &'static Self {
        &ROWS[usize::from(number)]
    }

    pub fn named(name: &str) -> MachineOp {
        Self::op(ROWS.iter().position(|row| row.name == name).expect("a listed name") as u16)
    }

    pub fn op(number: u16) -> MachineOp {
        let row = Self::at(number);
        let takes = row.fields.iter().flat_map(|field| match field {
            Field::Out(_) => &[][..],
            Field::Tied(_) | Field::In(_) | Field::Count | Field::Accumulator => &[Takes::Register],
            Field::Immediate(_) => &[Takes::Immediate],
            Field::Memory => &[Takes::Address],
            Field::Parts => &PARTS,
            Field::Flags => &[Takes::Flags],
            Field::Condition(_) => &[Takes::Condition],
            Field::Segment => &[Takes::Segment],
        });
        let gives = match row.form {
            Form::Store => Gives::Nothing,
            Form::Compare => Gives::Flags,
            Form::Branch => Gives::Branch,
            Form::Condition(_) => Gives::Condition,
            Form::Address(_) | Form::NearRip => Gives::Address,
            Form::Symbol => Gives::Relocation,
            _ => Gives::Register,
        };
        let op = MachineOp::new(row.name, number, gives, &takes.copied().collect::<Vec<_>>());
        match row.form {
            Form::Load => op.loading(),
            _ if row.form == Form::InSegment || row.fields.contains(&Field::Parts) => op.open(),
            _ => op,
        }
    }

    pub fn constraints(&self) -> Constraints {
        let is_tied = matches!(self.fields[0], Field::Tied(_));
        let plain = Constraints {
            result: if is_tied { Need::Tied } else { Need::Any },
            operands: match self.fields {
                [_, Field::Count] => &[Need::Any, Need::Fixed(RCX)],
                [_, _, Field::Count] => &[Need::Any, Need::Any, Need::Fixed(RCX)],
                _ => &[],
            },
            clobbers: &[],
            keeps_flags: matches!(self.form, Form::Load | Form::Store)
                || self.fields.iter().any(|field| matches!(field, Field::Condition(_))),
        };
        let Form::Wide(result, first) = self.form else { return plain };
        Constraints {
            result: Need::Fixed(result),
            operands: if first.is_some() { &[Need::Fixed(RAX), Need::Apart] } else { &[Need::Fixed(RAX)] },
            clobbers: if result == RAX { &[RDX] } else { &[RAX] },
            ..plain
        }
    }
}
