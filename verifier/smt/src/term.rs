//! The hash-consed term graph. A truth value is a one-bit vector.

use crate::{Budget, Declaration, Exhausted, Level, Symbol, Symbols, normalise};
use lockstep_bits::{Bits, Op, Word};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::{
    cell::{Cell, RefCell},
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
};
use typed_arena::Arena;

/// About a gigabyte.
const MAX_TERMS: usize = 4_000_000;
/// What stands in for the clock when there is no time limit. It is about ten seconds.
const MAX_UNTIMED_WORK: u64 = 100_000_000;
/// Rewrites that call rewrites stop here, which bounds the stack.
const MAX_REWRITE_DEPTH: u32 = 48;
const MAX_CONSTANT_LEAVES: u8 = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Constant(Bits),
    Symbol(Symbol),
    /// `And`, `Or`, `Xor`, `Add`, `Mul` and `Concat` take two or more operands.
    Op(Op),
}

pub struct Node<'g> {
    pub head: Head,
    pub args: Box<[Term<'g>]>,
    id: u32,
    width: u32,
    levels: u8,
    /// The leaves of a small tree of if-then-else over constants; zero for anything else.
    pub(crate) constant_leaves: u8,
    /// A number that it never exceeds, if it is narrow.
    pub(crate) ceiling: Option<u16>,
    graph: &'g Graph<'g>,
}

/// Terms compare by identity, and order after their operands.
#[derive(Clone, Copy)]
pub struct Term<'g>(&'g Node<'g>);

type Key = (Head, SmallVec<[u32; 4]>);

pub struct Graph<'g> {
    nodes: Arena<Node<'g>>,
    /// Holds each node under its own key, and under the key of each request that was rewritten to it.
    table: RefCell<FxHashMap<Key, Term<'g>>>,
    pub symbols: Symbols,
    count: Cell<u32>,
    work: Cell<u64>,
    depth: Cell<u32>,
    normalises: bool,
    budget: Cell<Budget>,
}

impl<'g> Graph<'g> {
    /// Without `normalises`, terms stay as they are built, apart from folding constants.
    pub fn new(budget: Budget, normalises: bool) -> Self {
        let (table, symbols, count, work, depth) = Default::default();
        Self { nodes: Arena::new(), table, symbols, count, work, depth, normalises, budget: budget.into() }
    }

    pub fn budget(&self) -> Budget {
        self.budget.get()
    }

    /// Has `work` run out of time sooner. It must catch that itself.
    pub fn with_time<T>(&self, budget: Budget, work: impl FnOnce() -> T) -> T {
        let whole = self.budget.replace(budget);
        let result = work();
        self.budget.set(whole);
        self.depth.set(0);
        result
    }

    pub fn constant(&'g self, bits: Bits) -> Term<'g> {
        self.intern(Head::Constant(bits), &[])
    }

    pub fn truth(&'g self, value: bool) -> Term<'g> {
        self.constant(Bits::from_bool(value))
    }

    /// A variable, or the application of a function, which always takes operands of the same widths.
    pub fn symbol(&'g self, symbol: Symbol, args: &[Term<'g>]) -> Term<'g> {
        self.intern(Head::Symbol(symbol), args)
    }

    pub fn variable(&'g self, declaration: Declaration) -> Term<'g> {
        self.symbol(self.symbols.declare(declaration), &[])
    }

    pub fn op(&'g self, op: Op, args: &[Term<'g>]) -> Term<'g> {
        if let Some(values) = args.iter().map(Word::known).collect::<Option<SmallVec<[_; 3]>>>() {
            return self.constant(crate::model::apply(op, &values));
        }
        if let Some(shortcut) = normalise::short_circuit(op, args) {
            return shortcut;
        }
        if !self.normalises || self.depth.get() >= MAX_REWRITE_DEPTH {
            return self.intern(Head::Op(op), args);
        }
        let key = key(Head::Op(op), args);
        if let Some(&known) = self.table.borrow().get(&key) {
            return known;
        }
        self.depth.update(|depth| depth + 1);
        let term = normalise::rewrite(op, args);
        self.depth.update(|depth| depth - 1);
        self.table.borrow_mut().insert(key, term);
        term
    }

    pub fn all(&'g self, conditions: &[Term<'g>]) -> Term<'g> {
        self.connect(Op::And, conditions, true)
    }

    pub fn any(&'g self, conditions: &[Term<'g>]) -> Term<'g> {
        self.connect(Op::Or, conditions, false)
    }

    fn connect(&'g self, op: Op, conditions: &[Term<'g>], neutral: bool) -> Term<'g> {
        match conditions {
            [] => self.truth(neutral),
            [only] => *only,
            _ => self.op(op, conditions),
        }
    }

    pub(crate) fn intern(&'g self, head: Head, args: &[Term<'g>]) -> Term<'g> {
        self.tick();
        let key = key(head, args);
        let mut table = self.table.borrow_mut();
        if let Some(&known) = table.get(&key) {
            return known;
        }
        if table.len() >= MAX_TERMS {
            Exhausted::Memory("terms").raise();
        }
        let head = key.0.clone();
        let inherited = args.iter().fold(0, |levels, arg| levels | arg.levels);
        let (width, levels) = match &head {
            Head::Constant(bits) => (bits.width(), 0),
            Head::Symbol(symbol) => {
                let declaration = self.symbols.get(*symbol);
                (declaration.width, inherited | 1 << declaration.level as u8)
            }
            Head::Op(Op::Concat) => (args.iter().map(Word::width).sum(), inherited),
            Head::Op(op) => (op.result_width(args[0].width, args[args.len() - 1].width), inherited),
        };
        let constant_leaves = match (&head, args) {
            (Head::Constant(_), _) => 1,
            (Head::Op(Op::Ite), [_, a, b]) if a.constant_leaves.min(b.constant_leaves) > 0 => {
                Some(a.constant_leaves + b.constant_leaves).filter(|&leaves| leaves <= MAX_CONSTANT_LEAVES).unwrap_or(0)
            }
            _ => 0,
        };
        let most = |term: &Term<'g>| term.ceiling.map_or(0, u32::from);
        let ceiling = (width <= u16::BITS).then(|| match (&head, args) {
            (Head::Constant(bits), _) => bits.low_u64() as u32,
            (Head::Op(Op::Ite), [_, a, b]) => most(a).max(most(b)),
            (Head::Op(Op::Concat), _) => args.iter().fold(0, |high, part| high << part.width | most(part)),
            _ => (1 << width) - 1,
        } as u16);
        let id = self.count.replace(self.count.get() + 1);
        let term = Term(self.nodes.alloc(Node {
            head,
            args: args.into(),
            id,
            width,
            levels,
            constant_leaves,
            ceiling,
            graph: self,
        }));
        table.insert(key, term);
        term
    }

    /// Counts a small piece of work, and now and then looks at the clock.
    pub fn tick(&self) {
        self.work.update(|work| work + 1);
        if self.work.get().is_multiple_of(1024) {
            self.budget().check();
            if self.work.get() > MAX_UNTIMED_WORK && self.budget().time_left().is_none() {
                Exhausted::Work.raise();
            }
        }
    }

    /// The number of terms so far.
    pub fn size(&self) -> u32 {
        self.count.get()
    }
}

fn key(head: Head, args: &[Term<'_>]) -> Key {
    (head, args.iter().map(|arg| arg.id).collect())
}

impl<'g> Term<'g> {
    pub fn id(self) -> u32 {
        self.id
    }

    pub fn graph(self) -> &'g Graph<'g> {
        self.0.graph
    }

    /// Whether a symbol of one of these levels occurs in it.
    pub fn mentions(self, levels: &[Level]) -> bool {
        levels.iter().any(|&level| self.levels & 1 << level as u8 != 0)
    }

    /// The symbol, if this is a variable.
    pub fn as_variable(self) -> Option<Symbol> {
        match self.head {
            Head::Symbol(symbol) if self.args.is_empty() => Some(symbol),
            _ => None,
        }
    }

    pub fn as_op(self) -> Option<(Op, &'g [Term<'g>])> {
        match self.head {
            Head::Op(op) => Some((op, &self.0.args)),
            _ => None,
        }
    }

    /// The operands, if this is an application of `op`.
    pub fn args_of(self, op: Op) -> Option<&'g [Term<'g>]> {
        (self.head == Head::Op(op)).then_some(&self.0.args)
    }

    pub(crate) fn value(self) -> Option<&'g Bits> {
        match &self.0.head {
            Head::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// The same operation on other operands.
    pub fn rebuild(self, args: &[Term<'g>]) -> Self {
        match self.head {
            _ if *args == *self.args => self,
            Head::Op(op) => self.graph.op(op, args),
            _ => self.graph.intern(self.head.clone(), args),
        }
    }
}

impl Word for Term<'_> {
    fn width(&self) -> u32 {
        self.width
    }

    fn constant(&self, bits: Bits) -> Self {
        self.graph.constant(bits)
    }

    fn apply(op: Op, operands: &[&Self]) -> Self {
        operands[0].graph.op(op, &operands.iter().map(|operand| **operand).collect::<SmallVec<[_; 3]>>())
    }

    fn known(&self) -> Option<&Bits> {
        self.value()
    }
}

impl<'g> Deref for Term<'g> {
    type Target = Node<'g>;

    fn deref(&self) -> &Node<'g> {
        self.0
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl PartialOrd for Term<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Term<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id.cmp(&other.id)
    }
}

impl fmt::Debug for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{}", self.id)
    }
}
