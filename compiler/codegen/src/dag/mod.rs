//! The selection DAG of a function. It keeps the IR's operations and their meanings, so the same matcher runs on it.
//!
//! Shareable nodes are unique by their key. [`Dag::check`] states the invariants.

mod combine;
mod facts;
mod legalise;
mod node;
mod select;

pub use node::*;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    BinaryOp, Flags, Module, Name, Operand, Type, Value,
    semantics::{Folder, Lane, Semantics},
};
use lockstep_opt::transfer::Known;
use lockstep_rules::{Head, NodeOp};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::{cell::RefCell, ops::Index};

#[derive(Default)]
pub struct Dag {
    nodes: PrimaryMap<Value, Node>,
    table: FxHashMap<Key, Value>,
    /// Where new nodes go.
    pub place: Place,
    pub profile: Profile,
    /// How often each rule was applied.
    pub firings: FxHashMap<Name, u64>,
    /// It has no globals, and only gives the operations a context.
    module: Module,
    known: RefCell<FxHashMap<Value, Known<Bits>>>,
}

/// What rules need to know of the target.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub word_bits: u32,
    pub features: Vec<&'static str>,
    pub has_zero_register: bool,
    pub reaches_everywhere: bool,
    pub link_slack: u64,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    kind: Kind,
    width: u32,
    region: u32,
    operands: SmallVec<[Result<Value, Bits>; 3]>,
}

/// The new operand depends on the node itself.
#[derive(Debug, PartialEq)]
pub struct Cycle;

impl Index<Value> for Dag {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value]
    }
}

impl Node {
    fn key_with(&self, operands: &[Operand]) -> Option<Key> {
        let is_leaf = matches!(self.kind, Kind::Global { .. } | Kind::Slot(_) | Kind::Segment(_));
        let part = |operand| as_node(operand).ok_or_else(|| as_number(operand).expect("a node or a number").clone());
        self.kind.is_shareable().then(|| Key {
            kind: self.kind,
            width: self.width(),
            region: if is_leaf { 0 } else { self.place.region },
            operands: operands.iter().map(part).collect(),
        })
    }

    fn key(&self) -> Option<Key> {
        self.key_with(&self.operands)
    }
}

/// Zero stands for undef and poison, which it refines.
fn defined(operand: Operand) -> Operand {
    match &operand {
        Operand::Constant(other) if as_number(&operand).is_none() => {
            number(other.ty.number_width().expect("an integer"), 0)
        }
        _ => operand,
    }
}

impl Dag {
    pub fn new(profile: Profile) -> Self {
        Self { profile, ..Self::default() }
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        self.nodes.keys()
    }

    pub fn width(&self, operand: &Operand) -> u32 {
        as_node(operand)
            .map_or_else(|| as_number(operand).expect("a node or a number").width(), |node| self[node].width())
    }

    /// A new node, or the one that has this key. That then keeps only the flags that both have.
    pub fn add(&mut self, kind: Kind, width: u32, flags: Flags, operands: impl IntoIterator<Item = Operand>) -> Value {
        let (ty, operands, users) = (Type::Int(width), operands.into_iter().map(defined).collect(), SmallVec::new());
        let (node, value) =
            (Node { kind, ty, flags, operands, place: self.place, is_root: false, users }, self.nodes.next_key());
        let existing = node.key().map_or(value, |key| *self.table.entry(key).or_insert(value));
        if existing == value {
            node.inputs().for_each(|input| self.nodes[input].users.push(value));
            self.nodes.push(node);
        }
        self.nodes[existing].flags &= flags;
        existing
    }

    /// A node that is as wide as a register.
    pub fn word(&mut self, kind: Kind, operands: impl IntoIterator<Item = Operand>) -> Value {
        self.add(kind, self.profile.word_bits, Flags::empty(), operands)
    }

    /// As [`Dag::add`], but a number if all operands are.
    pub fn compute(&mut self, head: Head, width: u32, flags: Flags, operands: &[Operand]) -> Operand {
        self.fold(head, width, operands)
            .unwrap_or_else(|| self.add(Kind::Op(head), width, flags, operands.to_vec()).into())
    }

    fn fold(&self, head: Head, width: u32, operands: &[Operand]) -> Option<Operand> {
        let lanes: SmallVec<[_; 3]> =
            operands.iter().map(|operand| as_number(operand).cloned().map(Lane::plain)).collect::<Option<_>>()?;
        if head == Head::Node(NodeOp::AnyExtend) {
            // Small negative numbers stay small, and so does a truth value.
            let bits = &lanes[0].bits;
            return Some(constant(if bits.width() == 1 { bits.resize(width) } else { bits.resize_signed(width) }));
        }
        let operation = Some(head.operation()).filter(|operation| operation.can_fold())?;
        let types: SmallVec<[_; 3]> = lanes.iter().map(|lane| Type::Int(lane.bits.width())).collect();
        let semantics = Semantics { module: &self.module, machine: &mut Folder::default() };
        let types: SmallVec<[_; 3]> = types.iter().collect();
        Some(constant(operation.apply(semantics, Flags::empty(), &Type::Int(width), &types, &lanes).bits))
    }

    pub fn keep(&mut self, value: Value) -> Value {
        self.nodes[value].is_root = true;
        value
    }

    /// Gives a node other operands of the same types, and returns the node to use from now on. If that is another one,
    /// this one is untouched, and the caller must move its users.
    pub fn update(&mut self, value: Value, operands: Operands) -> Result<Value, Cycle> {
        let (mut seen, mut stack) = (EntitySet::new(), vec![value]);
        while let Some(dependent) = stack.pop() {
            stack.extend(self[dependent].users.iter().filter(|&&user| seen.insert(user)));
        }
        let closes_cycle = operands.iter().filter_map(as_node).any(|input| input == value || seen.contains(input));
        if closes_cycle { Err(Cycle) } else { Ok(self.update_acyclic(value, operands)) }
    }

    /// For operands that were made from the old ones, and so cannot depend on the node.
    #[must_use]
    fn update_acyclic(&mut self, value: Value, operands: Operands) -> Value {
        if self[value].operands == operands {
            return value;
        }
        let key = self[value].key_with(&operands);
        if let Some(&existing) = key.as_ref().and_then(|key| self.table.get(key)) {
            self.nodes[existing].flags = self[existing].flags & self[value].flags;
            return existing;
        }
        self.detach(value);
        operands.iter().filter_map(as_node).for_each(|input| self.nodes[input].users.push(value));
        self.nodes[value].operands = operands;
        self.table.extend(key.map(|key| (key, value)));
        value
    }

    /// Takes a node out of the table and away from its operands, which it gives back.
    fn detach(&mut self, value: Value) -> Operands {
        if let Some(key) = self[value].key() {
            self.table.remove(&key);
        }
        let operands = std::mem::take(&mut self.nodes[value].operands);
        for input in operands.iter().filter_map(as_node) {
            let users = &mut self.nodes[input].users;
            users.swap_remove(users.iter().rposition(|&user| user == value).expect("use lists mirror operands"));
        }
        operands
    }

    /// Moves every use of a node to a value that refines it and does not depend on it. Gives the nodes whose operands
    /// or users changed.
    pub fn replace(&mut self, old: Value, new: Operand) -> Vec<Value> {
        let (mut touched, new) = (Vec::new(), defined(new));
        if as_node(&new) == Some(old) {
            return touched;
        }
        // A temporary user keeps the new value alive, and follows it if it is merged into another.
        let handle = self.word(Kind::Trap, [new]);
        // Removing a merged user must not remove this node under our feet.
        let was_root = std::mem::replace(&mut self.nodes[old].is_root, true);
        while let Some(&user) = self[old].users.last() {
            let substitute = |operand: &Operand| {
                if as_node(operand) == Some(old) { &self[handle].operands[0] } else { operand }.clone()
            };
            let updated = self.update_acyclic(user, self[user].operands.iter().map(substitute).collect());
            if updated != user {
                touched.extend(crate::with_stack(|| self.replace(user, updated.into())));
            }
            touched.push(updated);
        }
        self.nodes[old].is_root = false;
        if let Some(new) = as_node(&self[handle].operands[0]).filter(|_| was_root) {
            self.keep(new);
        }
        touched.extend(self.remove_if_dead(old));
        touched.extend(self.remove_if_dead(handle));
        touched
    }

    pub fn is_live(&self, value: Value) -> bool {
        self[value].is_root || !self[value].users.is_empty()
    }

    /// Gives the nodes that lost a user and are still live.
    fn remove_if_dead(&mut self, value: Value) -> Vec<Value> {
        let (mut stack, mut survivors) = (vec![value], Vec::new());
        while let Some(value) = stack.pop() {
            if self.is_live(value) {
                survivors.push(value);
            } else {
                stack.extend(self.detach(value).iter().filter_map(as_node));
                // It is out of the table for good, so it must no longer have a key.
                self.nodes[value].kind = Kind::Trap;
            }
        }
        survivors
    }

    fn remove_dead(&mut self) {
        self.values().rev().for_each(|value| drop(self.remove_if_dead(value)));
    }

    /// Replaces each root by what `convert` makes of it.
    fn convert_roots<E>(&mut self, mut convert: impl FnMut(&mut Self, Value) -> Result<Operand, E>) -> Result<(), E> {
        for root in self.values().filter(|&value| self[value].is_root).collect::<Vec<_>>() {
            let new = as_node(&convert(self, root)?).expect("a root has an effect");
            self.nodes[root].is_root = false;
            self.keep(new);
        }
        self.remove_dead();
        Ok(())
    }

    /// The result registers of a call to the runtime library.
    fn call_runtime(&mut self, op: BinaryOp, width: u32, words: Operands) -> [Operand; 2] {
        let call = self.word(Kind::Call(Callee::Runtime(op, width), None), words);
        [0, 1].map(|index| self.word(Kind::Result(index, Extension::Any), [call.into()]).into())
    }

    /// The first invariant that does not hold.
    pub fn check(&self) -> Result<(), &'static str> {
        let mut users: SecondaryMap<Value, Vec<Value>> = SecondaryMap::new();
        self.nodes.iter().for_each(|(user, node)| node.inputs().for_each(|input| users[input].push(user)));
        let sorted = |node: &Node| {
            let mut users = node.users.to_vec();
            users.sort_unstable();
            users
        };
        let mut waiting: SecondaryMap<Value, usize> = SecondaryMap::new();
        self.nodes.iter().for_each(|(value, node)| waiting[value] = node.inputs().count());
        let (mut ready, mut ordered): (Vec<_>, _) = (self.values().filter(|&value| waiting[value] == 0).collect(), 0);
        while let Some(value) = ready.pop() {
            ordered += 1;
            for &user in &users[value] {
                waiting[user] -= 1;
                ready.extend((waiting[user] == 0).then_some(user));
            }
        }
        let claims = [
            (
                self.table.iter().all(|(key, &value)| self[value].key().as_ref() == Some(key)),
                "an entry has a stale key",
            ),
            (self.nodes.values().filter_map(Node::key).count() == self.table.len(), "two nodes share a key"),
            (
                self.nodes.iter().all(|(value, node)| sorted(node) == users[value]),
                "a use list does not mirror the operands",
            ),
            (ordered == self.nodes.len(), "there is a cycle"),
        ];
        claims.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, fault)| Err(fault))
    }
}
