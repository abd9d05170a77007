//! What an access claims about aliasing: by its metadata, and by the parameter that its pointer comes from.
//!
//! A false claim is undefined behaviour. In the source, it is sound both to ignore that and to rely on it. The target is
//! safe if each access that claims something repeats one of the source's that claims at least as much, since any conflict
//! is then the source's too.

use super::{
    metadata::Nodes,
    pointers::{PointerUses, roots},
    promises::{Origin, Promises, origin},
};
use lockstep_ir::{Effect, Opcode, Operand, Value, semantics::Plan};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Equal on both sides for nodes that say the same.
pub(super) type NodeId = usize;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Scope {
    pub id: NodeId,
    pub domain: NodeId,
    /// It holds for the whole function, and not for one iteration of a loop.
    pub lasts: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Claim {
    /// Each is a kind of metadata with a node, or where a pointer comes from.
    pub made: BTreeSet<String>,
    /// Weaker ones that follow: a more general type, for `!tbaa`.
    pub(super) implied: BTreeSet<String>,
    /// Of `!tbaa`: each type that it is an access to, with its offset in that type, the root last.
    pub(super) types: Vec<(NodeId, u64)>,
    pub(super) scopes: Vec<Scope>,
    pub(super) avoided: Vec<Scope>,
    /// The `noalias` parameter that its pointer is certainly based on.
    restricted: Option<usize>,
    /// The `noalias` parameters that it is certainly not based on.
    unrelated: Vec<usize>,
    /// It is based on a `noalias` parameter that no callee gets.
    is_kept_from_callees: bool,
}

impl Claim {
    pub fn follows_from(&self, source: &Claim) -> bool {
        self.made.iter().all(|claim| source.made.contains(claim) || source.implied.contains(claim))
    }

    /// Whether the two accesses are promised not to overlap, if one of them writes.
    pub fn excludes(&self, other: &Claim) -> bool {
        let one_way = |a: &Claim, b: &Claim| {
            let is_avoided =
                |domain| a.scopes.iter().filter(|it| it.domain == domain).all(|it| it.lasts && b.avoided.contains(it));
            a.scopes.iter().any(|scope| is_avoided(scope.domain))
                || a.restricted.is_some_and(|it| b.unrelated.contains(&it))
        };
        // One may be an access to a part of the other's outermost type, or to one of its more general types.
        let may_contain = |a: &Claim, b: &Claim| a.types.contains(&b.types[0]);
        let have_one_root =
            !self.types.is_empty() && self.types.last().map(|it| it.0) == other.types.last().map(|it| it.0);
        (have_one_root && !may_contain(self, other) && !may_contain(other, self))
            || one_way(self, other)
            || one_way(other, self)
    }

    fn add_basis(&mut self, plan: &Plan<'_>, uses: &PointerUses<'_>, address: &Operand, restricted: &[usize]) {
        let sources: BTreeSet<_> = roots(plan.body, address).into_iter().map(|root| origin(plan, root)).collect();
        for &index in restricted {
            let escapes = uses.escaping.contains(&plan.body.params[index]);
            if sources.iter().eq([&Origin::Param(index)]) {
                (self.restricted, self.is_kept_from_callees) = (Some(index), !escapes);
            } else if !(sources.contains(&Origin::Param(index)) || (escapes && sources.contains(&Origin::Unknown))) {
                self.unrelated.push(index);
            }
        }
    }

    /// Whether no callee may change what it reads.
    pub fn excludes_callees(&self) -> bool {
        self.made.iter().any(|claim| claim.starts_with("invariant.load")) || self.is_kept_from_callees
    }

    /// Whether it says only what type is accessed, so that [`Claim::excludes`] is all that it means.
    pub fn is_only_type(&self) -> bool {
        self.made.len() == 1 && !self.types.is_empty()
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
            let is_restricted = |index: &usize| plan.function.param_attributes[*index].has("noalias");
            let restricted: Vec<_> = promises.restricted.iter().copied().filter(is_restricted).collect();
            let uses = (!restricted.is_empty()).then(|| PointerUses::new(plan));
            let addresses: FxHashMap<_, _> =
                uses.iter().flat_map(|uses| &uses.accesses).map(|it| ((it.0, it.2 == Effect::WRITE), it.1)).collect();
            for (value, instruction) in plan.body.instructions() {
                let by_metadata = nodes.claim(instruction);
                for is_write in [false, true] {
                    let mut claim = by_metadata.clone();
                    if promises.need_same_accesses[usize::from(is_write)] {
                        claim.made.extend(origins(plan, side, value, is_write, promises));
                    }
                    if let (Some(address), Some(uses)) = (addresses.get(&(value, is_write)), &uses) {
                        claim.add_basis(plan, uses, address, &restricted);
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
