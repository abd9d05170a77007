//! From a DAG of instructions to code: their order, their registers, the frame, and the jumps between blocks.

mod allocate;
mod emit;
mod frame;
mod schedule;

pub(crate) use schedule::runtime_name;

use crate::{
    Arg, Backend, Fallible,
    assembly::{Expr, Item, SymbolId, Unit},
    dag::{Dag, Slot},
    translate::Outline,
};
use lockstep_ir::{Global, Value};
use regalloc2::{Block, InstRange, Operand, PReg, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

/// How the code relates to the IR. A validator may start from it, but must not trust it.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Where each block starts. One that only jumps on has the label of its target.
    pub blocks: Vec<(lockstep_ir::Block, SymbolId)>,
    /// Where each word of a phi is at the start of its block, the least significant first. `None` if it is not needed.
    pub phis: Vec<(Value, Option<Location>)>,
    /// Where each fixed `alloca` is.
    pub objects: Vec<(Value, Location)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Location {
    Register(u8),
    /// Bytes from the stack pointer that the function was entered with.
    Stack(i64),
}

/// A function in SSA form, with its blocks in their final order.
#[derive(Default)]
struct Code {
    steps: Vec<Step>,
    blocks: Vec<CodeBlock>,
    register_count: usize,
    /// Asks the allocator where each parameter of a block is.
    queries: Vec<(VReg, regalloc2::Inst, regalloc2::Inst, u32)>,
}

struct CodeBlock {
    steps: InstRange,
    params: Vec<VReg>,
    predecessors: Vec<Block>,
    successors: Vec<Block>,
    /// For the parameters of the only successor.
    arguments: Vec<VReg>,
}

struct Step {
    action: Action,
    args: SmallVec<[Source; 3]>,
    /// What the allocator decides.
    operands: SmallVec<[Operand; 3]>,
    clobbers: PRegSet,
    keeps_flags: bool,
    /// The node whose flags it reads, and the steps that compute them.
    flags: Option<(Value, Box<Step>)>,
}

#[derive(Clone, Copy)]
enum Source {
    /// By its position among the step's operands.
    Allocated(usize),
    Fixed(Arg),
    /// A base, which the next argument is an offset from.
    Slot(Slot),
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    /// Defines the argument registers.
    Enter,
    Machine(u16),
    /// To the first argument from the second.
    Copy,
    Address(Slot),
    StackTop,
    /// Unless the branch of this row is taken, copies to the first argument from the second. The rest are the branch's.
    Choose(u16),
    InlineAssembly(usize),
    Call,
    Trap,
    Jump,
    Branch(u16),
    Indirect,
    Return,
    TailCall,
    Unreachable,
}

fn physical(number: u8) -> PReg {
    PReg::new(number.into(), RegClass::Int)
}

/// Predicates take the allocator's second class.
const PREDICATES: RegClass = RegClass::Float;

fn predicates(backend: &dyn Backend) -> PRegSet {
    backend.predicates().iter().map(|&number| PReg::new(number.into(), PREDICATES)).collect()
}

pub(crate) fn finish(
    backend: &dyn Backend,
    dag: &Dag,
    outline: &Outline,
    (global, symbol): (&Global, SymbolId),
    unit: &mut Unit,
) -> Fallible<Hints> {
    let code = schedule::schedule(backend, dag, outline, unit);
    let allocation = allocate::allocate(&code, backend, outline.moves_stack)?;
    let frame = frame::Frame::new(backend, outline, &code, &allocation)?;

    let section = unit.enter(global.details.section.as_deref().unwrap_or(".text"));
    if !section.is_code() {
        section.flags = "ax".into();
    }
    unit.push(Item::Align(global.align.unwrap_or(1).max(backend.code_alignment())));
    unit.push(Item::Label(symbol));
    let labels = emit::emit(backend, (&code, &outline.assemblies), &allocation, &frame, unit);
    unit.symbols[symbol].size = Some(Expr { plus: Some(unit.here()), minus: Some(symbol), addend: 0 });

    let mut label_of = vec![symbol; outline.blocks.len()];
    outline.order.iter().zip(labels).for_each(|(&block, label)| label_of[block] = label);
    for (table, entries) in &outline.tables {
        let len = backend.jump_table_entry_len();
        unit.enter(".rodata");
        unit.push(Item::Align(len.into()));
        unit.push(Item::Label(*table));
        entries.iter().for_each(|&block| unit.push(Item::Value { len, value: Expr::symbol(label_of[block]) }));
    }

    let params = outline.order.iter().flat_map(|&block| &outline.blocks[block].params);
    let mut phis: Vec<_> = params.map(|&(_, phi)| (phi, None)).collect();
    for &(query, .., place) in &allocation.debug_locations {
        phis[query as usize].1.get_or_insert(frame.location(place));
    }
    let objects = outline.objects.iter().enumerate();
    Ok(Hints {
        blocks: outline.blocks.iter().zip(label_of).filter_map(|(block, label)| Some((block.source?, label))).collect(),
        phis,
        objects: objects.filter_map(|(index, object)| Some((object.source?, frame.object_location(index)))).collect(),
    })
}
