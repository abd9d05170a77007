//! Recognising code that a transformation left alone, which refines itself whatever it contains.

use crate::Subject;
use lockstep_ir::{
    Attachment, Block, Body, Constant, ConstantKind, Function, Global, GlobalId, GlobalKind, Instruction, Metadata,
    Module, Opcode, Operand, Piece, Value, Variable,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Whether the two are the same apart from local names and debug information, and so is all that they name.
pub fn is_unchanged(source: Subject<'_>, target: Subject<'_>) -> bool {
    same_interface(source.function, target.function) && Comparison::functions(source, target, Comparison::bodies)
}

fn same_interface(a: &Function, b: &Function) -> bool {
    (&a.signature, &a.convention, &a.attributes, &a.result_attributes, &a.param_attributes)
        == (&b.signature, &b.convention, &b.attributes, &b.result_attributes, &b.param_attributes)
}

/// `None` for a function that states none.
pub(crate) fn alignment(module: &Module, global: &Global) -> Option<u64> {
    let sized = global.variable().filter(|variable| module.layout.alloc_size(&variable.ty).is_some());
    global.align.or_else(|| sized.map(|variable| module.layout.abi_align(&variable.ty)))
}

/// A member of a constant that is written as one thing for all its members.
fn repeated_member(constant: &Constant, index: u64) -> Option<Constant> {
    match &constant.kind {
        ConstantKind::Splat(lane) => Some((**lane).clone()),
        // Only for vectors, which have no padding that the two spellings could fill differently.
        kind @ (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison) => {
            Some(kind.clone().of(constant.ty.vector_shape().and(constant.ty.member(index))?))
        }
        _ => None,
    }
}

pub(crate) struct Comparison<'a> {
    modules: [&'a Module; 2],
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
    /// Nodes have identity, so each may stand for only one on the other side.
    nodes: [FxHashMap<u32, u32>; 2],
    globals: FxHashSet<GlobalId>,
    pending: Vec<(GlobalId, GlobalId)>,
}

impl<'a> Comparison<'a> {
    pub fn new(source: &'a Module, target: &'a Module) -> Self {
        let (values, blocks, nodes, globals, pending) = Default::default();
        Self { modules: [source, target], values, blocks, nodes, globals, pending }
    }

    /// Whether two bodies are `alike`, and all that they name is the same.
    pub fn functions(source: Subject<'a>, target: Subject<'a>, alike: fn(&mut Self, &Body, &Body) -> bool) -> bool {
        let mut comparison = Self::new(source.module, target.module);
        let (Some(old), Some(new)) = (&source.function.body, &target.function.body) else { return false };
        let [before, after] = [source, target].map(|subject| &subject.module.globals[subject.id].details.constants);
        alike(&mut comparison, old, new)
            && comparison.all(before, after, |it, a, b| a.0 == b.0 && it.constants(&a.1, &b.1))
            && comparison.mentioned_globals_agree()
    }

    pub fn pair_values(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    pub fn all<T>(&mut self, a: &[T], b: &[T], mut same: impl FnMut(&mut Self, &T, &T) -> bool) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(self, a, b))
    }

    fn bodies(&mut self, old: &Body, new: &Body) -> bool {
        let code = |body: &Body| -> Vec<Value> {
            let instructions = body.instructions().filter(|(_, instruction)| !instruction.opcode.is_debug_record());
            body.params.iter().copied().chain(instructions.map(|(value, _)| value)).collect()
        };
        let (before, after) = (code(old), code(new));
        if before.len() != after.len() {
            return false;
        }
        self.values = before.iter().copied().zip(after.iter().copied()).collect();
        self.blocks = old.order.iter().copied().zip(new.order.iter().copied()).collect();
        self.all(&before, &after, |comparison, &a, &b| comparison.instructions(&old.values[a], &new.values[b]))
    }

    pub fn instructions(&mut self, a: &Instruction, b: &Instruction) -> bool {
        // The text of an unmodelled instruction may name metadata or globals that are not among its operands.
        let self_contained = !matches!(&a.opcode, Opcode::Other(other) if other.pieces.iter().any(|piece| matches!(piece, Piece::Text(text) if text.contains(['@', '!', '%', '#']))));
        let meaningful = |instruction: &Instruction| -> Vec<Attachment> {
            instruction
                .metadata
                .iter()
                .filter(|attachment| !matches!(&*attachment.kind, "dbg" | "DIAssignID"))
                .cloned()
                .collect()
        };
        (&a.opcode, a.flags, &a.ty) == (&b.opcode, b.flags, &b.ty)
            && self_contained
            && self.all(&a.blocks, &b.blocks, |comparison, a, b| comparison.blocks.get(a) == Some(b))
            && self.all(&a.operands, &b.operands, Self::operands)
            && self.all(&meaningful(a), &meaningful(b), |comparison, a, b| {
                a.kind == b.kind && comparison.metadata(&a.node, &b.node)
            })
    }

    pub fn operands(&mut self, a: &Operand, b: &Operand) -> bool {
        match (a, b) {
            (Operand::Local(a), Operand::Local(b)) => self.values.get(a) == Some(b),
            (Operand::Constant(a), Operand::Constant(b)) => self.constants(a, b),
            (Operand::InlineAsm(a), Operand::InlineAsm(b)) => a == b,
            (Operand::Metadata(a), Operand::Metadata(b)) => match (&a.pieces[..], &b.pieces[..]) {
                ([Piece::Text(a)], [Piece::Text(b)]) => match [a, b].map(|it| it.strip_prefix('!')?.parse().ok()) {
                    [Some(a), Some(b)] => self.metadata(&Metadata::Reference(a), &Metadata::Reference(b)),
                    _ => a == b && a.starts_with("!\""),
                },
                _ => false,
            },
            _ => false,
        }
    }

    /// Globals count as the same if their names are.
    pub fn constants(&mut self, a: &Constant, b: &Constant) -> bool {
        a.ty == b.ty
            && match (&a.kind, &b.kind) {
                (ConstantKind::Global(a), ConstantKind::Global(b)) => {
                    if self.globals.insert(*a) {
                        self.pending.push((*a, *b));
                    }
                    self.modules[0].globals[*a].name == self.modules[1].globals[*b].name
                }
                (ConstantKind::Aggregate(a), ConstantKind::Aggregate(b)) => self.all(a, b, Self::constants),
                (ConstantKind::Splat(a), ConstantKind::Splat(b)) => self.constants(a, b),
                (ConstantKind::Expr(a), ConstantKind::Expr(b)) => {
                    (&a.opcode, a.flags, &a.in_range) == (&b.opcode, b.flags, &b.in_range)
                        && self.all(&a.operands, &b.operands, Self::constants)
                }
                (ConstantKind::Aggregate(members), _) => (0..).zip(&**members).all(|(index, member)| {
                    repeated_member(b, index).is_some_and(|other| self.constants(member, &other))
                }),
                (_, ConstantKind::Aggregate(members)) => (0..).zip(&**members).all(|(index, member)| {
                    repeated_member(a, index).is_some_and(|other| self.constants(&other, member))
                }),
                (ConstantKind::Bits(bits), ConstantKind::Zero) | (ConstantKind::Zero, ConstantKind::Bits(bits)) => {
                    bits.is_zero()
                }
                (ConstantKind::Other(text), _) if text.contains(['@', '%']) => false,
                (a, b) => a == b,
            }
    }

    pub fn metadata(&mut self, a: &Metadata, b: &Metadata) -> bool {
        let [source, target] = self.modules;
        match (a, b) {
            (Metadata::Reference(x), Metadata::Reference(y)) => {
                match (self.nodes[0].insert(*x, *y), self.nodes[1].insert(*y, *x)) {
                    (None, None) => {
                        stacker::maybe_grow(1 << 16, 1 << 20, || self.metadata(source.resolve(a), target.resolve(b)))
                    }
                    known => known == (Some(*y), Some(*x)),
                }
            }
            (Metadata::Tuple { distinct: x, items: a }, Metadata::Tuple { distinct: y, items: b }) => {
                x == y && self.all(a, b, Self::metadata)
            }
            (Metadata::Constant(a), Metadata::Constant(b)) => self.constants(a, b),
            (Metadata::Specialised(_), Metadata::Specialised(_)) => true,
            _ => a == b,
        }
    }

    fn mentioned_globals_agree(&mut self) -> bool {
        while let Some((a, b)) = self.pending.pop() {
            if !self.globals(&self.modules[0].globals[a], &self.modules[1].globals[b]) {
                return false;
            }
        }
        true
    }

    pub fn initializers(&mut self, a: &Variable, b: &Variable) -> bool {
        self.all(a.initializer.as_slice(), b.initializer.as_slice(), Self::constants)
    }

    /// The same declaration, and for anything but a function the same definition.
    pub fn globals(&mut self, a: &Global, b: &Global) -> bool {
        (a.linkage, a.address_space, a.unnamed_addr) == (b.linkage, b.address_space, b.unnamed_addr)
            && alignment(self.modules[0], a) == alignment(self.modules[1], b)
            && match (&a.kind, &b.kind) {
                (GlobalKind::Function(a), GlobalKind::Function(b)) => same_interface(a, b),
                (GlobalKind::Variable(a), GlobalKind::Variable(b)) => {
                    (&a.ty, a.constant, a.thread_local, a.externally_initialized)
                        == (&b.ty, b.constant, b.thread_local, b.externally_initialized)
                        && self.initializers(a, b)
                }
                (GlobalKind::Alias { aliasee: a, .. }, GlobalKind::Alias { aliasee: b, .. })
                | (GlobalKind::IFunc { resolver: a, .. }, GlobalKind::IFunc { resolver: b, .. }) => {
                    self.constants(a, b)
                }
                _ => false,
            }
    }
}
