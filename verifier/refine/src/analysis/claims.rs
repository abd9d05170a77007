//! What an access claims about aliasing: by its metadata, and by the parameter that its pointer comes from.
//!
//! A false claim is undefined behaviour that the model does not see. In the source, ignoring it is sound. In the target
//! it is sound if each access that claims something repeats one of the source's that claims at least as much, since any
//! conflict is then the source's too.

use super::{
    pointers::roots,
    promises::{Origin, Promises, origin},
};
use lockstep_ir::{Instruction, Metadata, Module, Opcode, Operand, Piece, Value, semantics::Plan};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Metadata that is compared, and has no other model.
const KINDS: [&str; 7] =
    ["tbaa", "tbaa.struct", "alias.scope", "noalias", "noalias.addrspace", "invariant.load", "callees"];

/// Equal on both sides for nodes that say the same.
type NodeId = usize;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Claim {
    /// Each is a kind of metadata with a node, or where a pointer comes from.
    pub made: BTreeSet<String>,
    /// Weaker ones that follow: a more general type, for `!tbaa`.
    implied: BTreeSet<String>,
}

impl Claim {
    pub fn follows_from(&self, source: &Claim) -> bool {
        self.made.iter().all(|claim| source.made.contains(claim) || source.implied.contains(claim))
    }

    /// Whether it can be false even if nothing else touches the bytes.
    pub fn stands_alone(&self) -> bool {
        self.made.iter().any(|claim| {
            ["invariant.load", "noalias.addrspace", "immutable"].iter().any(|kind| claim.starts_with(kind))
        })
    }
}

/// For each side, by instruction and by whether the access writes. A call makes its claims as a write.
#[derive(Default)]
pub(crate) struct Claims(pub [FxHashMap<(Value, bool), Claim>; 2]);

impl Claims {
    pub(super) fn new(plans: &[Plan<'_>; 2], promises: &Promises) -> Self {
        let (mut claims, mut contents) = (Self::default(), FxHashMap::default());
        for (side, plan) in plans.iter().enumerate() {
            let mut nodes = Nodes::new(plan, side, &mut contents);
            for (value, instruction) in plan.body.instructions() {
                let by_metadata = nodes.claim(instruction);
                for is_write in [false, true] {
                    let mut claim = by_metadata.clone();
                    if promises.need_same_accesses[usize::from(is_write)] {
                        claim.made.extend(origins(plan, side, value, is_write, promises));
                    }
                    claims.0[side].extend((!claim.made.is_empty()).then_some(((value, is_write), claim)));
                }
            }
        }
        claims
    }
}

/// Where the address comes from, and any pointer that is stored or passed on.
fn origins(plan: &Plan<'_>, side: usize, value: Value, is_write: bool, promises: &Promises) -> Vec<String> {
    let instruction = &plan.body.values[value];
    let is_bulk =
        plan.module.called_intrinsic(instruction).is_some_and(|name| name.starts_with("mem")) && !plan.is_opaque(value);
    let (address, handed_on) = match (&instruction.opcode, is_write) {
        (Opcode::Load(_), false) => (Some(0), 0..0),
        (Opcode::Store(_), true) => (Some(1), 0..1),
        (Opcode::Call(_), _) if is_bulk => (Some(if is_write { 1 } else { 2 }), 0..0),
        (Opcode::Call(_) | Opcode::Invoke(_) | Opcode::Other(_) | Opcode::Load(_), true) => {
            (None, 0..instruction.operands.len())
        }
        _ => return Vec::new(),
    };
    let sources = |position: usize| -> BTreeSet<_> {
        roots(plan.body, &instruction.operands[position]).into_iter().map(|root| origin(plan, root)).collect()
    };
    let is_restricted = |origin: &Origin| matches!(origin, Origin::Param(index) if promises.restricted.contains(index));
    let accessed = address.map(sources).filter(|all| all.iter().any(|origin| *origin != Origin::Private)).map(|all| {
        // Which of several it is can differ between the sides where they are equal, so such a claim matches no other.
        if all.len() > 1 && all.iter().any(is_restricted) {
            format!("undetermined {side}")
        } else {
            format!("through {all:?}")
        }
    });
    let is_pointer =
        |position: &usize| matches!(plan.body.type_of(&instruction.operands[*position]), lockstep_ir::Type::Ptr(_));
    let handed_on = handed_on.filter(is_pointer).flat_map(|position| {
        sources(position)
            .into_iter()
            .filter(is_restricted)
            .map(move |origin| format!("operand {position} from {origin:?}"))
    });
    accessed.into_iter().chain(handed_on).collect()
}

/// Numbers the metadata of one side.
struct Nodes<'a> {
    module: &'a Module,
    side: usize,
    contents: &'a mut FxHashMap<String, NodeId>,
    known: FxHashMap<u32, NodeId>,
    /// How many distinct nodes with each text have been seen.
    twins: FxHashMap<String, usize>,
    /// A scope that is declared in a loop holds for one iteration.
    declared_depth: FxHashMap<u32, usize>,
}

impl<'a> Nodes<'a> {
    fn new(plan: &Plan<'a>, side: usize, contents: &'a mut FxHashMap<String, NodeId>) -> Self {
        let (module, mut declared_depth) = (plan.module, FxHashMap::default());
        for &block in &plan.loops.order {
            let instructions = plan.body.blocks[block].instructions.iter().map(|&value| &plan.body.values[value]);
            for declaration in
                instructions.filter(|call| module.called_intrinsic(call) == Some("experimental.noalias.scope.decl"))
            {
                let Some(Operand::Metadata(template)) = declaration.operands.get(1) else { continue };
                let [Piece::Text(text)] = &template.pieces[..] else { continue };
                let list = text.trim().trim_start_matches('!').parse().map_or(Metadata::Null, Metadata::Reference);
                for scope in items(module, &list) {
                    if let Metadata::Reference(scope) = scope {
                        declared_depth.insert(*scope, plan.loops.depth(block));
                    }
                }
            }
        }
        Self { module, side, contents, known: FxHashMap::default(), twins: FxHashMap::default(), declared_depth }
    }

    fn claim(&mut self, instruction: &Instruction) -> Claim {
        let (mut claim, module) = (Claim::default(), self.module);
        for attached in instruction.metadata.iter().filter(|attached| KINDS.contains(&&*attached.kind)) {
            match (&*attached.kind, items(module, &attached.node)) {
                ("noalias", scopes) => {
                    claim.made.extend(scopes.iter().map(|scope| format!("noalias {}", self.number(scope))))
                }
                // A tag has the enclosing type, the accessed type and an offset. A type has a name and its parent.
                ("tbaa", [base, accessed, offset]) => {
                    let mut tag = |base, accessed, offset: &str| {
                        format!("tbaa {} {} {offset}", self.number(base), self.number(accessed))
                    };
                    let Metadata::Constant(offset) = offset else { continue };
                    claim.made.insert(tag(base, accessed, &module.display_constant(offset).to_string()));
                    let ancestors = std::iter::successors(Some(accessed), |ty| {
                        items(module, ty).get(1).filter(|_| items(module, ty).len() <= 3)
                    });
                    claim.implied.extend(ancestors.take(module.metadata.len()).map(|ty| tag(ty, ty, "0")));
                }
                ("tbaa", _) => {
                    _ = claim.made.insert(format!("immutable, perhaps: tbaa {}", self.number(&attached.node)))
                }
                (kind, _) => _ = claim.made.insert(format!("{kind} {}", self.number(&attached.node))),
            }
        }
        claim
    }

    fn number(&mut self, node: &Metadata) -> NodeId {
        let reference = if let Metadata::Reference(id) = node { Some(*id) } else { None };
        if let Some(id) = reference {
            if let Some(&known) = self.known.get(&id) {
                return known;
            }
            // What a cycle sees of it, which is equal to nothing on the other side.
            let unique = self.intern(format!("side {} node {id}", self.side));
            self.known.insert(id, unique);
        }
        let module = self.module;
        let text = match module.resolve(node) {
            Metadata::Tuple { distinct, items } => {
                let others = items.iter().filter(|item| *item != node);
                let inner: Vec<_> =
                    stacker::maybe_grow(1 << 16, 1 << 20, || others.map(|item| self.number(item)).collect());
                let mut text = format!("{inner:?}");
                if *distinct || inner.len() < items.len() {
                    let rank = *self.twins.entry(text.clone()).and_modify(|count| *count += 1).or_default();
                    text += &format!(" {rank} {}", reference.and_then(|id| self.declared_depth.get(&id)).unwrap_or(&0));
                }
                text
            }
            Metadata::Constant(constant) => format!("{} {}", constant.ty, module.display_constant(constant)),
            other => format!("{other:?}"),
        };
        let number = self.intern(text);
        self.known.extend(reference.map(|id| (id, number)));
        number
    }

    fn intern(&mut self, text: String) -> NodeId {
        let next = self.contents.len();
        *self.contents.entry(text).or_insert(next)
    }
}

fn items<'a>(module: &'a Module, node: &'a Metadata) -> &'a [Metadata] {
    if let Metadata::Tuple { items, .. } = module.resolve(node) { items } else { &[] }
}
