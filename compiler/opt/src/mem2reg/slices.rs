//! Decides how to cut a stack object so that each access takes whole slices.

use crate::{
    analysis::{
        alias::{Aliases, Object},
        effects::MemoryOp,
        stack::{StackUses, allocated_size},
    },
    editor::Editor,
};
use lockstep_ir::{DataLayout, Operand, Type, Value};
use lockstep_rules::number;
use std::{collections::BTreeSet, ops::Range};

/// An access becomes up to this many.
const MAX_SLICES: usize = 64;

/// A number, a pointer or a vector at some bytes of the object.
#[derive(Clone, PartialEq)]
pub struct Slice {
    pub bytes: Range<u64>,
    pub ty: Type,
}

/// A member of what is loaded or stored, with the indices that lead to it.
pub struct Leaf {
    pub slice: Slice,
    pub path: Vec<u32>,
}

pub enum Use {
    Load(Vec<Leaf>),
    Store(Vec<Leaf>),
    Fill,
    CopyIn,
    CopyOut,
    Start,
    End,
}

pub struct Slices {
    /// In order, and disjoint. One that is accessed in several ways is an integer.
    pub slices: Vec<Slice>,
    pub accesses: Vec<(Value, Use, Range<u64>)>,
    /// A vector is read or written as other types too. Poison would then spread from one lane to the others.
    pub mixes_lanes: bool,
}

impl Slices {
    pub fn of(editor: &Editor<'_>, aliases: &Aliases, object: Value, uses: &StackUses) -> Option<Self> {
        let size = allocated_size(editor, &editor.body.values[object])?;
        let classify = |&access: &Value| classify(editor, aliases, (object, size), access);
        let accesses = uses.accesses.iter().map(classify).collect::<Option<Vec<_>>>()?;
        let mut typed = Vec::<&Slice>::new();
        for (_, kind, _) in &accesses {
            let (Use::Load(leaves) | Use::Store(leaves)) = kind else { continue };
            for leaf in leaves {
                if !typed.contains(&&leaf.slice) {
                    typed.push(&leaf.slice);
                }
            }
            (typed.len() <= MAX_SLICES).then_some(())?;
        }
        let ranges = typed.iter().map(|slice| &slice.bytes).chain(accesses.iter().map(|(_, _, bytes)| bytes));
        let cuts: Vec<_> = ranges.flat_map(|it| [it.start, it.end]).collect::<BTreeSet<_>>().into_iter().collect();
        let mut plan = Self { slices: Vec::new(), accesses: Vec::new(), mixes_lanes: false };
        for bytes in cuts.windows(2).map(|pair| pair[0]..pair[1]) {
            let over: Vec<_> = typed.iter().filter(|slice| slice.bytes.contains(&bytes.start)).collect();
            let ty = match over[..] {
                [] => continue,
                [only] if only.bytes == bytes => only.ty.clone(),
                _ if over.iter().all(|slice| is_plain_bits(&slice.ty)) => {
                    plan.mixes_lanes |= over.iter().any(|slice| slice.ty.vector_shape().is_some());
                    integer_of(&bytes)?
                }
                _ => return None,
            };
            plan.slices.push(Slice { bytes, ty });
        }
        plan.accesses = accesses;
        (plan.slices.len() <= MAX_SLICES && plan.keeps_every_byte(editor)).then_some(plan)
    }

    /// The positions of the slices that lie in these bytes.
    pub fn within(&self, bytes: &Range<u64>) -> Range<usize> {
        let position = |cut| self.slices.partition_point(|slice| slice.bytes.start < cut);
        position(bytes.start)..position(bytes.end)
    }

    /// A typed value cannot carry what bytes can: provenance under another type, poison in a part, or padding.
    fn keeps_every_byte(&self, editor: &Editor<'_>) -> bool {
        let is_copied_into = self.accesses.iter().any(|(_, kind, _)| matches!(kind, Use::CopyIn));
        self.accesses.iter().all(|(access, kind, bytes)| {
            let slices = &self.slices[self.within(bytes)];
            let covered: u64 = slices.iter().map(|slice| len(&slice.bytes)).sum();
            let all_plain = || slices.iter().all(|slice| is_plain_bits(&slice.ty));
            match kind {
                Use::Store(leaves) => covered == leaves.iter().map(|leaf| len(&leaf.slice.bytes)).sum(),
                Use::Fill => {
                    let byte = number(editor.module, &editor.body.values[*access].operands[2]);
                    let has_zero = |ty: &Type| is_plain_bits(ty) || matches!(ty.scalar(), Type::Ptr(0) | Type::Int(_));
                    all_plain() || (byte.is_some_and(|byte| byte.is_zero()) && slices.iter().all(|it| has_zero(&it.ty)))
                }
                Use::CopyIn => !self.mixes_lanes,
                Use::CopyOut => {
                    let is_exact = |ty: &Type| is_plain_bits(ty) || matches!(ty, Type::Ptr(_));
                    !is_copied_into && covered == len(bytes) && slices.iter().all(|slice| is_exact(&slice.ty))
                }
                // Bytes that depend on one undef would be read apart.
                Use::Load(_) => !is_copied_into || slices.len() == 1,
                Use::Start | Use::End => true,
            }
        })
    }
}

pub fn len(bytes: &Range<u64>) -> u64 {
    bytes.end - bytes.start
}

pub fn integer_of(bytes: &Range<u64>) -> Option<Type> {
    u32::try_from(len(bytes)).ok()?.checked_mul(8).map(Type::Int)
}

/// Whether its bytes are those of an integer that it can be cast to, and that the folder handles cheaply.
fn is_plain_bits(ty: &Type) -> bool {
    let lanes = ty.vector_shape().map_or(1, |(lanes, _)| u64::from(lanes));
    matches!(ty.scalar(), Type::Int(_) | Type::Float(_))
        && ty.scalar().number_width().is_some_and(|width| width.is_multiple_of(8) && u64::from(width) * lanes <= 1024)
}

fn classify(
    editor: &Editor<'_>,
    aliases: &Aliases,
    (object, size): (Value, u64),
    access: Value,
) -> Option<(Value, Use, Range<u64>)> {
    let layout = &editor.module.layout;
    let bytes_at = |pointer: &Operand, len: Option<u64>| {
        let location = aliases.locate(editor, pointer, len);
        let bytes = u64::try_from(location.offset).ok()?..u64::try_from(location.end()?).ok()?;
        (location.base == object.into() && bytes.end <= size).then_some(bytes)
    };
    let typed = |pointer, ty, kind: fn(Vec<Leaf>) -> Use| {
        let (bytes, mut leaves) = (bytes_at(pointer, layout.store_size(ty))?, Vec::new());
        collect_leaves(layout, ty, bytes.start, Vec::new(), &mut leaves)?;
        Some((kind(leaves), bytes))
    };
    let is_inside = |pointer| aliases.locate(editor, pointer, None).object.on_stack() == Some(object);
    let (kind, bytes) = match MemoryOp::of(editor, &editor.body.values[access])? {
        MemoryOp::Load { address, ty } => typed(address, ty, Use::Load)?,
        MemoryOp::Store { address, value } => typed(address, editor.body.type_of(value), Use::Store)?,
        MemoryOp::Fill { to, len, .. } => (Use::Fill, bytes_at(to, len)?),
        MemoryOp::Copy { to, from, len } => {
            let is_traced = |pointer| aliases.locate(editor, pointer, None).object != Object::Unknown;
            match (is_inside(to), is_inside(from)) {
                (true, false) if is_traced(from) => (Use::CopyIn, bytes_at(to, len)?),
                (false, true) if is_traced(to) => (Use::CopyOut, bytes_at(from, len)?),
                _ => return None,
            }
        }
        MemoryOp::Lifetime { starts, .. } => (if starts { Use::Start } else { Use::End }, 0..size),
    };
    Some((access, kind, bytes))
}

fn collect_leaves(layout: &DataLayout, ty: &Type, start: u64, path: Vec<u32>, leaves: &mut Vec<Leaf>) -> Option<()> {
    let size = layout.store_size(ty).filter(|&size| size > 0 && leaves.len() < MAX_SLICES)?;
    if !matches!(ty, Type::Struct(_) | Type::Array(_)) {
        leaves.push(Leaf { slice: Slice { bytes: start..start + size, ty: ty.clone() }, path });
        return Some(());
    }
    (0..ty.member_count()?).try_for_each(|index| {
        let member = ty.member(index)?;
        let offset = match ty {
            Type::Struct(structure) => layout.field_offset(structure, index as usize)?,
            _ => index * layout.alloc_size(member)?,
        };
        collect_leaves(layout, member, start + offset, [&path[..], &[index as u32]].concat(), leaves)
    })
}
