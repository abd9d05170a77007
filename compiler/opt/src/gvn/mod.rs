//! The `gvn` pass: reuses a value that is computed, loaded or stored on every path to where it is wanted again.

mod clobber;
mod merge;

use crate::{
    Pass,
    analysis::{
        alias::{Aliases, Location},
        effects::{MemoryOp, is_pure},
        order::{Scoped, dominator_preorder},
    },
    cleanup::sole_input,
    editor::Editor,
    fold::commuted,
    steps::{EachFunction, Steps},
};
use clobber::{Version, Writes};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{Block, Constant, ConstantKind, Instruction, Opcode, Operand, Type, Value};
use lockstep_rules::{number, splat};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

pub const PASS: Pass = Pass::of_steps("gvn", &[EXPRESSION, PHI, LOAD, STORE], |_| Box::new(EachFunction(run)));

const EXPRESSION: &str = "gvn.expression";
const PHI: &str = "gvn.phi";
const LOAD: &str = "gvn.load";
const STORE: &str = "gvn.store";

/// How many instructions with the same hash are compared.
const MAX_CANDIDATES: usize = 16;

/// The state of memory, the hash of the base, the offset, and what is loaded.
type LoadKey = (Version, u64, i64, Type);

struct Numbering {
    aliases: Aliases,
    writes: Writes,
    expressions: FxHashMap<u64, Scoped<Value>>,
    loads: FxHashMap<LoadKey, Scoped<(Operand, Value)>>,
}

fn run(editor: &mut Editor<'_>, steps: &mut Steps) {
    let aliases = Aliases::new(editor);
    let writes = Writes::new(editor, &aliases);
    let mut numbering = Numbering { aliases, writes, expressions: FxHashMap::default(), loads: FxHashMap::default() };
    for block in dominator_preorder(editor) {
        let mut writes_before = 0;
        for value in editor.instructions_of(&[block]) {
            let instruction = &editor.body.values[value];
            if numbering.writes.of(block).get(writes_before) == Some(&value) {
                writes_before += 1;
            } else if let Some(MemoryOp::Load { address, ty }) = MemoryOp::of(editor, instruction) {
                let location = numbering.aliases.locate_value(editor, address, ty);
                let version = numbering.writes.version(editor, &numbering.aliases, &location, block, writes_before);
                numbering.load(editor, steps, (block, value), location, version);
            } else if let Some(input) = sole_input(editor, value).filter(|_| steps.take(PHI)) {
                editor.replace(value, &input);
            } else if instruction.opcode == Opcode::Phi || is_pure(editor, instruction) {
                numbering.expression(editor, steps, block, value);
            }
        }
    }
}

impl Numbering {
    fn expression(&mut self, editor: &mut Editor<'_>, steps: &mut Steps, block: Block, value: Value) {
        let instruction = &editor.body.values[value];
        // Phis with the same entries in two blocks may have been evaluated in different iterations.
        let home = (instruction.opcode == Opcode::Phi).then_some(block);
        let earlier = self.expressions.entry(hash(instruction, home)).or_default();
        let forms = [Some(instruction.clone()), commuted(editor.module, instruction)];
        let found = earlier.visible(&editor.dominators, block).take(MAX_CANDIDATES).find_map(|&leader| {
            let form = forms.iter().flatten().find(|form| merge::computes_same(&editor.body.values[leader], form))?;
            home.is_none_or(|home| editor.home(leader) == Some(home)).then_some((leader, form))
        });
        match found {
            Some((leader, form)) if steps.take(EXPRESSION) => {
                merge::weaken(&mut editor.body.values[leader], form);
                editor.replace(value, &leader.into());
            }
            _ => earlier.push(&editor.dominators, block, value),
        }
    }

    fn load(
        &mut self,
        editor: &mut Editor<'_>,
        steps: &mut Steps,
        (block, value): (Block, Value),
        location: Location,
        version: Version,
    ) {
        let load = editor.body.values[value].clone();
        if let Some(stored) = self.written(editor, version, &location, &load.ty).filter(|_| steps.take(STORE)) {
            return editor.replace(value, &stored);
        }
        let key = (version, hash_operand(&location.base), location.offset, load.ty.clone());
        let earlier = self.loads.entry(key).or_default();
        let found = earlier.visible(&editor.dominators, block).next().filter(|(base, _)| *base == location.base);
        match found {
            Some(&(_, leader)) if steps.take(LOAD) => {
                merge::weaken(&mut editor.body.values[leader], &load);
                editor.replace(value, &leader.into());
            }
            _ => earlier.push(&editor.dominators, block, (location.base, value)),
        }
    }

    /// What the write that made this version of memory put at the location.
    fn written(&self, editor: &Editor<'_>, version: Version, location: &Location, ty: &Type) -> Option<Operand> {
        let Version::After(write) = version else { return None };
        match MemoryOp::of(editor, &editor.body.values[write])? {
            MemoryOp::Store { address, value } if editor.body.type_of(value) == ty => {
                (self.aliases.locate_value(editor, address, ty) == *location).then(|| value.clone())
            }
            MemoryOp::Fill { to, byte, len } if self.aliases.locate(editor, to, len).covers(location) => {
                let (Type::Int(_) | Type::Float(_)) = ty.scalar() else { return None };
                let width = ty.scalar().number_width().filter(|width| width.is_multiple_of(8) && *width <= 128)?;
                Some(splat(ty, Bits::join(&vec![number(editor.module, byte)?; width as usize / 8])).into())
            }
            _ => None,
        }
    }
}

/// The same for any order of the operands, and any predicate.
fn hash(instruction: &Instruction, home: Option<Block>) -> u64 {
    let operands = instruction.operands.iter().map(hash_operand).fold(0, u64::wrapping_add);
    let indices = match &instruction.opcode {
        Opcode::ExtractValue(indices) | Opcode::InsertValue(indices) => &indices[..],
        _ => &[],
    };
    FxBuildHasher.hash_one((instruction.opcode.mnemonic(), &instruction.ty, operands, indices, home))
}

fn hash_operand(operand: &Operand) -> u64 {
    let hash = match operand {
        Operand::Local(value) => FxBuildHasher.hash_one(value),
        Operand::Constant(constant) => hash_constant(constant),
        _ => 0,
    };
    // The hash of a number is linear in it, so sums of such hashes would collide.
    hash.wrapping_mul(hash.rotate_left(29) | 1)
}

fn hash_constant(constant: &Constant) -> u64 {
    let combined =
        |parts: &[Constant]| parts.iter().fold(1, |hash, part| FxBuildHasher.hash_one((hash, hash_constant(part))));
    match &constant.kind {
        ConstantKind::Bits(bits) => FxBuildHasher.hash_one(bits),
        ConstantKind::Global(id) => !FxBuildHasher.hash_one(id),
        ConstantKind::Splat(element) => hash_constant(element),
        ConstantKind::Aggregate(members) => combined(members),
        ConstantKind::Expr(expr) => combined(&expr.operands),
        _ => 0,
    }
}
