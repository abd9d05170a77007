//! The scalar core of Hexagon V66 and later. An [`Inst`] is a whole packet.

mod backend;
mod bundle;
mod decode;
mod encode;
mod execute;
mod expansion;
mod field;
mod intrinsic;
mod operation;
mod packet;
pub mod register;
mod relocation;
mod selectable;
mod sequence;
mod shape;
mod syntax;
mod table;
mod template;

pub use expansion::Expansions;
pub use field::{Field, Kind};
pub use packet::{Packet, Statement};
pub use table::{DUPLEXES, Row, TABLE};
pub use template::Extension;

use crate::{Claim, Claims, Fresh, InstructionSet};
use execute::{Bound, Halt, Operand};
use lockstep_bits::Word;
use lockstep_codegen::{
    Arg, Control, Distances, Effect, Encoded, Fixup, Inst, Isa, Patch, Platform, Processor, Routine, Stop, Syntax,
    assembly::{Expr, Relocation, Unit},
};
use lockstep_rules::MachineOp;
use object::{Architecture, elf};

/// The version that an object is marked with.
const VERSION: u32 = 0x67;
const NOP: u32 = 0x7f00_c000;
const LITERAL_PREFIX: &str = ".CONST_";
const RUNTIME_PREFIX: &str = "__hexagon_";
/// Features that change nothing here. So do the versions, such as `v68`.
const IGNORED_FEATURES: [&str; 10] =
    ["compound", "duplex", "long-calls", "mem_noshuf", "memops", "nvj", "nvs", "packets", "prev65", "small-data"];

static PLATFORM: Platform = Platform {
    register_bits: |number| register::is_predicate(number).then_some(8),
    literal_prefix: Some(LITERAL_PREFIX),
    routine: |name| {
        Some(Routine::Like(match name.strip_prefix(RUNTIME_PREFIX)? {
            "divsi3" => &["__divsi3"],
            "udivsi3" => &["__udivsi3"],
            "modsi3" => &["__modsi3"],
            "umodsi3" => &["__umodsi3"],
            "divdi3" => &["__divdi3"],
            "udivdi3" => &["__udivdi3"],
            "moddi3" => &["__moddi3"],
            "umoddi3" => &["__umoddi3"],
            _ => return None,
        }))
    },
    ..Platform::PLAIN
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hexagon {
    /// On Linux with musl, variadic arguments are passed as others are. Elsewhere they all go on the stack.
    pub is_musl: bool,
}

/// A packet that was decoded keeps its words. Its row is how many there are, and the outcomes of its guards follow them.
fn decoded(inst: &Inst) -> Option<(decode::Words, Vec<bool>)> {
    let (words, outcomes) = inst.args.split_at_checked(inst.row.into())?;
    let words = words.iter().map(|arg| if let Arg::Imm(word) = *arg { Some(word as u32) } else { None });
    Some((words.collect::<Option<_>>()?, outcomes.iter().map(|&it| it == Arg::Imm(1)).collect()))
}

impl Hexagon {
    pub fn packet(inst: &Inst) -> Option<Packet> {
        Packet::from_inst(inst).or_else(|| Some(decode::decode(&decoded(inst)?.0)?.0))
    }
}

impl InstructionSet for Hexagon {
    const BASES: &'static [Self] = &[Self { is_musl: false }];

    fn names(&self) -> &'static [&'static str] {
        &["hexagon"]
    }

    fn on_system(self, system: &str) -> Self {
        Self { is_musl: system.ends_with("musl") }
    }

    fn with(self, features: &str) -> Result<Self, String> {
        let is_version = |name: &str| name.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
        let mut names = features.split(',').map(|feature| feature.trim().trim_start_matches(['+', '-']));
        match names.find(|name| !name.is_empty() && !is_version(name) && !IGNORED_FEATURES.contains(name)) {
            Some(name) => Err(format!("there is no feature `{name}`; only the scalar core is supported")),
            None => Ok(self),
        }
    }

    fn with_all_features(self) -> Self {
        self
    }

    fn feature_list(&self) -> String {
        String::new()
    }

    fn samples(self) -> Vec<Self> {
        vec![self]
    }

    fn meaning<W: Word>(&self, op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
        selectable::meaning(op, operands)
    }

    fn pseudo_meaning<W: Word>(&self, row: u16, arguments: &[W], unknown: &W) -> (Effect<W>, W) {
        intrinsic::meaning(row, arguments, unknown)
    }

    fn claims<W: Word>(&self, fresh: Fresh<'_, W>) -> Vec<Claim<W>> {
        expansion::EXPANSIONS.claims(fresh)
    }

    fn execute<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patch: Option<&Patch<P::Word>>,
    ) -> Result<Control<P::Word>, Stop> {
        self.execute_with_all(processor, pc, inst, patch.map_or(&[], std::slice::from_ref))
    }

    fn execute_with_all<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patches: &[Patch<P::Word>],
    ) -> Result<Control<P::Word>, Stop> {
        let (words, outcomes) = decoded(inst).ok_or(Stop::Illegal)?;
        let (packet, placed) = decode::decode(&words).ok_or(Stop::Illegal)?;
        let operand = |arg: &Arg| match *arg {
            Arg::Reg(number) => Operand::Register(number),
            Arg::Imm(value) => Operand::Number(pc.number(value)),
            Arg::Symbol { .. } => unreachable!("words name no symbol"),
        };
        let bind = |it: &Statement| Bound {
            shape: it.shape(),
            operands: it.operands.iter().map(operand).collect(),
            is_relocated: false,
        };
        let (mut statements, mut unused) = (Vec::from_iter(packet.statements.iter().map(bind)), patches.len());
        for placed in &placed {
            let Some((position, value)) = relocation::patched(placed, patches)? else { continue };
            let first_len = statements[placed.statement].operands.len();
            let (later, position) = position.checked_sub(first_len).map_or((0, position), |position| (1, position));
            let statement = &mut statements[placed.statement + later];
            (statement.operands[position], statement.is_relocated) = (Operand::Number(value), true);
            unused -= 1 + usize::from(placed.extender.is_some());
        }
        if unused > 0 {
            return Err(Stop::Illegal);
        }
        match execute::run(processor, (pc, 4 * words.len()), &statements, packet.ends_loops, &outcomes) {
            Ok(control) => Ok(control),
            Err(Halt::Stop(stop)) => Err(stop),
            Err(Halt::Undecided(condition)) => {
                let with = |outcome| Inst::new(inst.row, &[&inst.args[..], &[Arg::Imm(outcome)]].concat());
                Ok(Control::Either { condition, insts: [with(1), with(0)].into() })
            }
        }
    }

    fn fixup(&self, ty: elf::RelocationType) -> Option<Fixup> {
        relocation::fixup(ty)
    }

    fn is_linkable<W: Word>(&self, address: &W) -> W {
        address.truth(true)
    }

    fn relocate(&self, ty: elf::RelocationType, bytes: &mut [u8], _: u64, value: u64) -> Option<()> {
        relocation::apply(ty, bytes, value)
    }

    fn start_up_code(&self) -> &'static str {
        include_str!("start.s")
    }

    fn qemu_processor(&self) -> String {
        "v67".into()
    }
}

impl Isa for Hexagon {
    fn word_bits(&self) -> u32 {
        32
    }

    fn is_big_endian(&self) -> bool {
        false
    }

    fn code_alignment(&self) -> u64 {
        4
    }

    fn elf_header(&self) -> (Architecture, elf::FileFlags) {
        (Architecture::Hexagon, elf::FileFlags(VERSION))
    }

    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn register_names(&self) -> &'static [&'static str] {
        &register::NAMES
    }

    fn syntax(&self) -> Box<dyn Syntax> {
        Box::<syntax::Parser>::default()
    }

    fn preamble(&self) -> String {
        String::new()
    }

    fn print(&self, inst: &Inst, unit: &Unit) -> String {
        Self::packet(inst).map_or("<unknown>".into(), |packet| packet.print(unit))
    }

    fn encode(&self, inst: &Inst, distance: Option<i64>, min_len: usize) -> Result<Encoded, String> {
        self.encode_with(inst, &|symbol, addend| distance.filter(|_| inst.symbol() == Some((symbol, addend))), min_len)
    }

    fn encode_with(&self, inst: &Inst, distances: Distances<'_>, min_len: usize) -> Result<Encoded, String> {
        match decoded(inst).filter(|_| !inst.may_shrink) {
            Some((words, _)) => Ok(Encoded::of(&Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)))),
            None => encode::encode(&Self::packet(inst).ok_or("this is no packet")?, distances, min_len),
        }
    }

    fn decode(&self, bytes: &[u8]) -> (Option<Inst>, usize) {
        let words = decode::split(bytes);
        let args = Vec::from_iter(words.iter().map(|&word| Arg::Imm(word.into())));
        (
            decode::decode(&words).map(|_| Inst { may_shrink: false, ..Inst::new(words.len() as u16, &args) }),
            4 * words.len().max(1),
        )
    }

    fn padding(&self, len: usize) -> Vec<u8> {
        [vec![0; len % 4], NOP.to_le_bytes().repeat(len / 4)].concat()
    }

    fn data_relocations(&self, value: Expr, len: usize) -> Option<Vec<Relocation>> {
        let symbol = value.plus.filter(|_| len == 4 && value.minus.is_none())?;
        Some(vec![Relocation { offset: 0, ty: elf::R_HEX_32, symbol, addend: value.addend }])
    }

    fn relocation_name(&self, ty: elf::RelocationType) -> String {
        relocation::name(ty)
    }
}
