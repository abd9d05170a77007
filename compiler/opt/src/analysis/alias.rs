//! Which memory an instruction may read and write, and which accesses may overlap.
//!
//! Two locations with one base are compared by their offsets. That holds only while the base keeps its value, so a
//! user that looks across a loop's back edge must see to that.

use super::{
    effects::{Callee, MemoryOp, is_debug_information, is_operation},
    stack::{StackUses, allocated_size, moves_pointer},
};
use crate::{editor::Editor, fold::byte_offset};
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_ir::{Block, Constant, ConstantKind, Effect, GlobalId, Linkage, Opcode, Operand, Type, Value};
use lockstep_rules::has_known_layout;

/// How many `getelementptr`s lie at most between an access and an object that is recognised.
const MAX_STEPS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Object {
    /// A stack object whose address does not escape.
    Private(Value),
    Escaped(Value),
    Global(GlobalId),
    /// What a parameter points to, which is older than any stack object.
    Argument(Value),
    /// Anything but a private object.
    Shared,
    Unknown,
}

#[derive(Clone, PartialEq)]
pub struct Location {
    pub object: Object,
    pub base: Operand,
    pub offset: i64,
    /// `None` for any part of the object.
    pub size: Option<i64>,
}

#[derive(Clone, Default)]
pub enum Region {
    #[default]
    Nothing,
    At(Location),
    /// All but the private objects.
    Shared,
}

#[derive(Default)]
pub struct Footprint {
    pub reads: Region,
    pub writes: Region,
    /// It may unwind, end the program or never finish.
    pub may_leave: bool,
}

impl Object {
    pub fn on_stack(self) -> Option<Value> {
        if let Self::Private(alloca) | Self::Escaped(alloca) = self { Some(alloca) } else { None }
    }

    fn may_be(self, other: Self) -> bool {
        use Object::*;
        match (self, other) {
            (Unknown, _) | (_, Unknown) => true,
            (Private(_), _) | (_, Private(_)) => self == other,
            (Shared, _) | (_, Shared) => true,
            (Escaped(_), _) | (_, Escaped(_)) | (Global(_), Global(_)) => self == other,
            _ => true,
        }
    }
}

impl Location {
    pub fn end(&self) -> Option<i64> {
        Some(self.offset + self.size?)
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.base == other.base
            && self.offset <= other.offset
            && self.end().zip(other.end()).is_some_and(|(end, other_end)| other_end <= end)
    }
}

impl Region {
    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Nothing)
    }

    pub fn may_overlap(&self, other: &Location) -> bool {
        match self {
            Self::Nothing => false,
            Self::Shared => Object::Shared.may_be(other.object),
            Self::At(own) => match own.end().zip(other.end()) {
                Some((end, other_end)) if own.base == other.base => own.offset < other_end && other.offset < end,
                _ => own.object.may_be(other.object),
            },
        }
    }
}

/// It stays true under edits that let no further address escape.
pub struct Aliases {
    private: EntitySet<Value>,
    offsets: SecondaryMap<Value, Option<i64>>,
}

impl Aliases {
    pub fn new(editor: &Editor<'_>) -> Self {
        let mut aliases = Self { private: EntitySet::new(), offsets: SecondaryMap::new() };
        for value in editor.instructions_of(&editor.body.order) {
            let instruction = &editor.body.values[value];
            aliases.private.extend(StackUses::of(editor, value).map(|_| value));
            aliases.offsets[value] = match instruction.opcode {
                Opcode::Cast(_) => Some(0),
                _ => byte_offset(editor.module, instruction).and_then(|bits| bits.to_signed().try_into().ok()),
            };
        }
        aliases
    }

    pub fn locate(&self, editor: &Editor<'_>, pointer: &Operand, size: Option<u64>) -> Location {
        let space = if let Type::Ptr(space) = editor.body.type_of(pointer) { *space } else { 0 };
        // Below this, sums and differences of offsets and sizes do not wrap around the address space.
        let limit = 1_u64 << editor.module.layout.index_width(space).min(62).saturating_sub(2);
        let (mut base, mut offset, mut root, mut object) = (pointer, 0_i64, pointer, Object::Unknown);
        for _ in 0..MAX_STEPS {
            let Some((value, step)) = editor.definition(root).filter(|(_, step)| moves_pointer(step)) else {
                object = self.object(editor, root);
                break;
            };
            let sum = self.offsets[value].and_then(|more| offset.checked_add(more));
            if let Some(sum) = sum.filter(|sum| base == root && sum.unsigned_abs() < limit) {
                (base, offset) = (&step.operands[0], sum);
            }
            root = &step.operands[0];
        }
        let size = size.filter(|&size| size < limit && has_known_layout(editor.module)).map(|size| size as i64);
        Location { object, base: base.clone(), offset, size }
    }

    /// What an access of this type touches.
    pub fn locate_value(&self, editor: &Editor<'_>, pointer: &Operand, ty: &Type) -> Location {
        self.locate(editor, pointer, editor.module.layout.store_size(ty))
    }

    fn object(&self, editor: &Editor<'_>, root: &Operand) -> Object {
        match root {
            &Operand::Local(value) => match editor.body.values[value].opcode {
                Opcode::Alloca { .. } if self.private.contains(value) => Object::Private(value),
                Opcode::Alloca { .. } => Object::Escaped(value),
                Opcode::Param => Object::Argument(value),
                _ => Object::Shared,
            },
            Operand::Constant(constant) => variable_of(editor, constant).map_or(Object::Shared, Object::Global),
            _ => Object::Shared,
        }
    }

    pub fn footprint(&self, editor: &Editor<'_>, value: Value) -> Footprint {
        let instruction = &editor.body.values[value];
        let bytes = |pointer, len| Region::At(self.locate(editor, pointer, len));
        let typed = |pointer, ty| Region::At(self.locate_value(editor, pointer, ty));
        let (reads, writes) = match MemoryOp::of(editor, instruction) {
            Some(MemoryOp::Load { address, ty }) => (typed(address, ty), Region::Nothing),
            Some(MemoryOp::Store { address, value }) => (Region::Nothing, typed(address, editor.body.type_of(value))),
            Some(MemoryOp::Fill { to, len, .. }) => (Region::Nothing, bytes(to, len)),
            Some(MemoryOp::Copy { to, from, len }) => (bytes(from, len), bytes(to, len)),
            Some(MemoryOp::Lifetime { object, .. }) => (Region::Nothing, bytes(object, None)),
            None => return footprint_without_address(editor, value),
        };
        Footprint { reads, writes, may_leave: false }
    }

    /// For each block, its instructions whose footprint passes a test.
    pub fn select(&self, editor: &Editor<'_>, test: fn(&Footprint) -> bool) -> SecondaryMap<Block, Vec<Value>> {
        let mut selected = SecondaryMap::new();
        for &block in &editor.body.order {
            selected[block] =
                editor.instructions(block).filter(|&value| test(&self.footprint(editor, value))).collect();
        }
        selected
    }
}

fn footprint_without_address(editor: &Editor<'_>, value: Value) -> Footprint {
    use Opcode::*;
    let instruction = &editor.body.values[value];
    if matches!(instruction.opcode, Phi | Alloca { .. } | Br | Switch | Ret | Unreachable)
        || is_debug_information(editor.module, instruction)
        || editor.module.called_intrinsic(instruction) == Some("assume")
        || is_operation(editor, instruction)
    {
        return Footprint::default();
    }
    // The attributes of an intrinsic such as `memset` do not show that a call of it is volatile.
    let is_trusted = editor.module.called_intrinsic(instruction).is_none() || instruction.ty != Type::Void;
    let callee = Callee::of(editor.module, instruction).filter(|_| is_trusted);
    let effect = callee.as_ref().map_or(Effect::all(), Callee::effect);
    let region = |kind| if effect.contains(kind) { Region::Shared } else { Region::Nothing };
    let may_leave = !callee.is_some_and(|callee| callee.always_returns());
    Footprint { reads: region(Effect::READ), writes: region(Effect::WRITE), may_leave }
}

fn variable_of(editor: &Editor<'_>, pointer: &Constant) -> Option<GlobalId> {
    match &pointer.kind {
        ConstantKind::Global(id) => editor.module.globals[*id].variable().map(|_| *id),
        ConstantKind::Expr(expr) if matches!(expr.opcode, Opcode::GetElementPtr(_)) => {
            variable_of(editor, &expr.operands[0])
        }
        _ => None,
    }
}

/// Whether a load from here with this alignment is defined wherever its address is available.
pub fn is_always_readable(editor: &Editor<'_>, location: &Location, align: u64) -> bool {
    let extent = || match (location.object, &location.base) {
        (Object::Global(id), Operand::Constant(Constant { kind: ConstantKind::Global(_), .. })) => {
            let global = &editor.module.globals[id];
            let variable = global.variable().filter(|it| !it.thread_local && global.linkage != Linkage::ExternWeak)?;
            Some((editor.module.layout.store_size(&variable.ty)?, global.align))
        }
        (Object::Argument(param), &Operand::Local(base)) if base == param => {
            let position = editor.body.params.iter().position(|&other| other == param)?;
            let attributes = &editor.function().param_attributes[position];
            Some((attributes.int("dereferenceable")?, attributes.int("align")))
        }
        (Object::Private(alloca) | Object::Escaped(alloca), &Operand::Local(base)) if base == alloca => {
            let alloca = &editor.body.values[alloca];
            let Opcode::Alloca { align, .. } = alloca.opcode else { return None };
            // `stackrestore` may free one that is made later.
            let is_static = editor.home(base) == Some(editor.body.entry());
            Some((allocated_size(editor, alloca).filter(|_| is_static)?, align))
        }
        _ => None,
    };
    let (Some((size, known_align)), Some(end), Ok(start)) = (extent(), location.end(), u64::try_from(location.offset))
    else {
        return false;
    };
    end as u64 <= size && known_align.unwrap_or(1) >= align && start.is_multiple_of(align)
}
