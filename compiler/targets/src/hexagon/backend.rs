//! What the shared compiler needs of Hexagon: its ABI, and the code of frames and jumps.

use super::{
    Hexagon, bundle,
    expansion::EXPANSIONS,
    intrinsic,
    packet::{Packet, Statement},
    register::{C0, FP, GP, LR, P0, SP, UGP, is_predicate},
    relocation::THREAD_LOCAL,
    selectable::{ADDRESS, IF, SELECTABLE},
    table::TABLE,
};
use lockstep_codegen::{
    Arg, Assignment, Backend, Chore, Constraints, Home, Inst, Passed, Placement, Pseudo, Registers, VaField, VaList,
    rule_file, rule_sets::RuleFile,
};
use lockstep_rules::MachineOp;

/// The shape of a trap, and its address, which is misaligned. LLVM's is the same.
pub(super) const TRAP: &str = "D = memd(#)";
const TRAP_ADDRESS: i32 = 0xbadc_0feeu32.cast_signed();

/// r10 and r11 are left to expansions.
static REGISTERS: Registers = Registers {
    arguments: &[0, 1, 2, 3, 4, 5],
    fast_arguments: &[],
    result_address: None,
    results: &[0, 1],
    temporaries: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 14, 15, 28],
    saved: &[16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, FP],
    cheap: &[0, 1, 2, 3, 4, 5, 6, 7],
    pushed_together: 0,
    stack: SP,
    frame: FP,
    link: Some(LR),
    thread: UGP,
    fixed: &[UGP, GP],
    zero: None,
    tail_callee: 28,
};

pub(super) fn packet(shape: &str, operands: &[Arg]) -> Packet {
    Packet::of([Statement { shape: TABLE.shape_of(shape).expect("a row"), operands: operands.into(), extended: None }])
}

fn packets(chore: Chore) -> Vec<Packet> {
    let pseudo = |shape, args: &[Arg]| EXPANSIONS.apply(shape, args).expect("the last form takes any offset");
    vec![match chore {
        Chore::Copy { to, from: from @ Arg::Reg(P0..C0) } => packet("P = or(P,P)", &[to, from, from]),
        Chore::Copy { to, from: from @ Arg::Reg(C0..) } => packet("R = C", &[to, from]),
        Chore::Copy { to, from } | Chore::AddOffset { to, base: from, offset: 0 } => packet("R = R", &[to, from]),
        Chore::Reload { to: to @ Arg::Reg(number), base, offset } if is_predicate(number) => {
            return pseudo("P = memw(R+#)", &[to, base, Arg::Imm(offset)]);
        }
        Chore::Spill { from: from @ Arg::Reg(number), base, offset } if is_predicate(number) => {
            return pseudo("memw(R+#) = P", &[base, Arg::Imm(offset), from]);
        }
        Chore::Reload { to, base, offset } => packet("R = memw(R+#)", &[to, base, Arg::Imm(offset)]),
        Chore::Spill { from, base, offset } => packet("memw(R+#) = R", &[base, Arg::Imm(offset), from]),
        Chore::AddOffset { to, base, offset } => packet("R = add(R,#)", &[to, base, Arg::Imm(offset)]),
        Chore::Selected(mut inst) => {
            // An offset that has grown wraps as the address does.
            inst.args.iter_mut().for_each(|arg| {
                if let Arg::Imm(value) = arg {
                    *value = (*value as i32).into()
                }
            });
            return intrinsic::expand(inst.row, &inst.args)
                .unwrap_or_else(|| SELECTABLE[usize::from(inst.row)].packets(&inst.args));
        }
        Chore::Branch { inst, is_opposite: true, label } => packet("if (!P) jump:nt L", &[inst.args[1], label]),
        Chore::Branch { inst, label, .. } => {
            return SELECTABLE[usize::from(inst.row)].packets(&[&inst.args[..], &[label]].concat());
        }
        Chore::SaveVectors { .. } => return Vec::new(),
        Chore::Push(_) | Chore::Pop(_) => unreachable!("this ABI asks for none"),
        Chore::Call(callee @ Arg::Reg(_)) => packet("callr R", &[callee]),
        Chore::Call(callee) => packet("call L", &[callee]),
        Chore::TailCall(target @ Arg::Reg(_)) | Chore::Jump(target @ Arg::Reg(_)) => packet("jumpr R", &[target]),
        Chore::TailCall(target) | Chore::Jump(target) | Chore::FarJump(target) => packet("jump L", &[target]),
        Chore::Return => packet("jumpr R", &[Arg::Reg(LR)]),
        Chore::Trap => packet(TRAP, &[Arg::Reg(0), Arg::Imm(TRAP_ADDRESS.into())]),
    }]
}

impl Backend for Hexagon {
    fn data_layout(&self) -> &'static str {
        "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"
    }

    fn features(&self) -> Vec<&'static str> {
        vec!["increment", "abs", "multiply", "minmax", "andnot", "rotate", "bswap", "bitreverse"]
    }

    fn instructions(&self) -> Vec<MachineOp> {
        SELECTABLE.iter().zip(0..).map(|(it, row)| it.op(row)).chain([IF, ADDRESS]).collect()
    }

    fn has_instruction(&self, _: MachineOp) -> bool {
        true
    }

    fn constraints(&self, op: MachineOp) -> Constraints {
        SELECTABLE.get(usize::from(op.row)).map_or(Constraints::FREE, |it| it.constraints())
    }

    fn lowering(&self) -> RuleFile {
        rule_file!("/src/", "hexagon/lower.rules")
    }

    fn merging(&self) -> RuleFile {
        rule_file!("/src/", "hexagon/merge.rules")
    }

    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn predicates(&self) -> &'static [u8] {
        &[P0, P0 + 1, P0 + 2, P0 + 3]
    }

    fn stack_alignment(&self) -> u64 {
        8
    }

    /// What is wider than a word goes as doublewords, each in an even pair of registers or else on the stack.
    fn assign(&self, arguments: &[Passed]) -> Assignment {
        let mut all = Assignment::default();
        for argument in arguments {
            if let Some((size, align)) = argument.copy {
                let start = all.stack_len.next_multiple_of(align.max(8));
                all.stack_len = start + size.max(1).next_multiple_of(8);
                all.placements.push(Placement::Copy(start));
                continue;
            }
            let (step, mut homes) = (argument.words.min(2), Vec::new());
            while homes.len() < argument.words {
                let may_use_registers = self.is_musl || !argument.is_variadic;
                if may_use_registers {
                    all.registers = all.registers.next_multiple_of(step);
                }
                if may_use_registers && all.registers < REGISTERS.arguments.len() {
                    homes.extend((all.registers..).take(step).map(Home::Register));
                    all.registers += step;
                } else {
                    let start = all.stack_len.next_multiple_of(4 * step as u64);
                    homes.extend((start..).step_by(4).take(step).map(Home::Stack));
                    all.stack_len = start + 4 * step as u64;
                }
            }
            all.placements.push(Placement::Words(homes[..argument.words].into()));
        }
        all
    }

    fn va_list(&self, named: &Assignment) -> Option<VaList> {
        let saved = |position: usize| VaField::Saved(4 * position as u64);
        let fields = match self.is_musl {
            true => vec![(0, saved(named.registers)), (4, saved(REGISTERS.arguments.len())), (8, VaField::Stack)],
            false => vec![(0, VaField::Stack)],
        };
        Some(VaList { len: 4 * fields.len() as u64, vector_len: 0, fields })
    }

    fn operator(&self, _: MachineOp, is_thread_local: bool) -> u8 {
        if is_thread_local { THREAD_LOCAL } else { 0 }
    }

    fn reaches_everywhere(&self) -> bool {
        true
    }

    fn jump_table_entry_len(&self) -> u8 {
        4
    }

    /// A jump gets an extender if it needs one.
    fn jump_reach(&self) -> usize {
        usize::MAX
    }

    fn is_base(&self, row: u16, position: usize) -> bool {
        SELECTABLE.get(usize::from(row)).is_some_and(|it| it.base() == Some(position))
    }

    fn pseudo(&self, intrinsic: &str) -> Option<Pseudo> {
        intrinsic::pseudo(intrinsic)
    }

    fn runtime_prefix(&self) -> &'static str {
        super::RUNTIME_PREFIX
    }

    fn expand(&self, chore: Chore, code: &mut Vec<Inst>) {
        code.extend(packets(chore).iter().map(Packet::inst));
    }

    fn join(&self, first: &Inst, second: &Inst) -> Option<Inst> {
        bundle::join(Packet::from_inst(first)?, Packet::from_inst(second)?).map(|packet| packet.inst())
    }
}
