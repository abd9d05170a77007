//! Reading alias metadata into claims. Nodes that say the same get the same number on both sides.

use super::claims::{Claim, NodeId, Scope};
use lockstep_ir::{Instruction, Metadata, Module, Operand, Piece, semantics::Plan};
use rustc_hash::FxHashMap;

/// Metadata that is compared, and has no other model.
const KINDS: [&str; 6] = ["tbaa", "tbaa.struct", "alias.scope", "noalias", "noalias.addrspace", "invariant.load"];

/// Numbers the metadata of one side.
pub(super) struct Nodes<'a> {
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
    pub fn new(plan: &Plan<'a>, side: usize, contents: &'a mut FxHashMap<String, NodeId>) -> Self {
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

    pub fn claim(&mut self, instruction: &'a Instruction) -> Claim {
        let (mut claim, module) = (Claim::default(), self.module);
        for attached in instruction.metadata.iter().filter(|attached| KINDS.contains(&&*attached.kind)) {
            match (&*attached.kind, items(module, &attached.node)) {
                ("noalias", scopes) => {
                    claim.made.extend(scopes.iter().map(|scope| format!("noalias {}", self.number(scope))));
                    claim.avoided = self.scopes(scopes);
                }
                ("alias.scope", scopes) => {
                    claim.made.insert(format!("alias.scope {}", self.number(&attached.node)));
                    claim.scopes = self.scopes(scopes);
                }
                // A tag has the enclosing type, the accessed type and an offset. A type has a name and its parent.
                ("tbaa", [base, accessed, offset]) => {
                    claim.types = self.type_path(base, offset).unwrap_or_default();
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

    fn scopes(&mut self, list: &[Metadata]) -> Vec<Scope> {
        let scope = |node: &Metadata| Scope {
            id: self.number(node),
            domain: items(self.module, node).get(1).map_or(0, |domain| self.number(domain)),
            lasts: matches!(node, Metadata::Reference(id) if self.declared_depth.get(id).is_none_or(|&depth| depth == 0)),
        };
        list.iter().map(scope).collect()
    }

    /// From a struct through the fields at an offset down to a scalar, and then through its parents to the root.
    fn type_path(&mut self, base: &'a Metadata, offset: &Metadata) -> Option<Vec<(NodeId, u64)>> {
        let number = |node: &Metadata| match node {
            Metadata::Constant(lockstep_ir::Constant { kind: lockstep_ir::ConstantKind::Bits(bits), .. }) => {
                bits.to_u64()
            }
            _ => None,
        };
        let (mut path, mut ty, mut offset) = (Vec::new(), base, number(offset)?);
        while path.len() <= self.module.metadata.len() {
            path.push((self.number(ty), offset));
            let [Metadata::String(_), fields @ ..] = items(self.module, ty) else { return None };
            let mut fields = fields.chunks(2).map(|field| (&field[0], field.get(1).map_or(Some(0), number)));
            let Some((inner, start)) = fields.rfind(|(_, start)| start.is_none_or(|start| start <= offset)) else {
                return (items(self.module, ty).len() == 1).then_some(path);
            };
            (ty, offset) = (inner, offset - start?);
        }
        None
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
