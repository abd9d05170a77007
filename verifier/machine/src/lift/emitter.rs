//! A [`Word`] that writes IR, so that running an instruction's meaning on it lifts the instruction.
//!
//! Each word also has a normalised term. That is how the lifter sees that an address is a place in the frame or in a
//! symbol, whatever instructions made it.

use crate::symbols::Origin;
use cranelift_entity::SecondaryMap;
use lockstep_bits::{Bits, Op, Word};
use lockstep_codegen::Referent;
use lockstep_ir::{Block, BlockData, Body, ConstantKind, Instruction, Opcode, Operand, Type, Value};
use lockstep_smt::{Declaration, Graph, Level, Term};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

/// An address that is not known, but stays the same while the function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    /// Area 0 is the stack pointer before the call. The others are buffers of the caller's that hold an argument or the result.
    Area(usize),
    Return,
    Symbol(Origin),
    /// A word of the global offset table.
    Slot(Referent, Origin),
}

#[derive(Clone, Copy)]
pub(crate) struct Datum<'g> {
    pub term: Term<'g>,
    /// `None` for a constant.
    pub value: Option<Value>,
    /// It follows from bases alone, and is computed in the entry block.
    is_fixed: bool,
    emitter: &'g Emitter<'g>,
}

/// A datum as a sum.
#[derive(Clone, Copy)]
pub(crate) struct Located<'g> {
    pub base: Base,
    pub offset: i64,
    /// What else is added.
    pub index: Option<Term<'g>>,
}

pub(crate) struct Emitter<'g> {
    graph: &'g Graph<'g>,
    pub body: RefCell<Body>,
    pub entry: Block,
    pub block: Cell<Block>,
    /// The offset of the machine instruction that is being lifted, and of the one that made each value.
    pub offset: Cell<Option<u64>>,
    pub offsets: RefCell<SecondaryMap<Value, Option<u64>>>,
    bases: RefCell<FxHashMap<Term<'g>, (Base, Value)>>,
    fixed: RefCell<FxHashMap<Term<'g>, Value>>,
    /// Each value that is a base plus a constant.
    pub addresses: RefCell<Vec<(Value, Base, i64)>>,
    /// The variables that are multiples of a power of two.
    alignments: RefCell<FxHashMap<Term<'g>, u64>>,
    /// What the sign extension of a term is known to be.
    extensions: RefCell<FxHashMap<Term<'g>, Datum<'g>>>,
    /// The operation that gives each value. Its operands are available wherever the value is.
    recipes: RefCell<FxHashMap<Value, (Op, Vec<Datum<'g>>)>>,
}

impl<'g> Emitter<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Self {
        let mut body = Body::default();
        let entry = body.blocks.push(BlockData::default());
        body.order.push(entry);
        let (offset, offsets, bases, fixed, addresses, alignments, extensions, recipes) = Default::default();
        Self {
            graph,
            body: body.into(),
            entry,
            block: entry.into(),
            offset,
            offsets,
            bases,
            fixed,
            addresses,
            alignments,
            extensions,
            recipes,
        }
    }

    pub fn new_block(&self) -> Block {
        let mut body = self.body.borrow_mut();
        let block = body.blocks.push(BlockData::default());
        body.order.push(block);
        block
    }

    pub fn push(&self, instruction: Instruction) -> Value {
        self.push_to(self.block.get(), instruction)
    }

    /// It goes before the block's terminator, if that is there already.
    pub fn push_to(&self, block: Block, instruction: Instruction) -> Value {
        let body = &mut *self.body.borrow_mut();
        let (value, code) = (body.values.push(instruction), &mut body.blocks[block].instructions);
        let is_closed = code.last().is_some_and(|&last| body.values[last].opcode.is_terminator());
        code.insert(code.len() - usize::from(is_closed), value);
        self.offsets.borrow_mut()[value] = self.offset.get();
        value
    }

    pub fn constant(&'g self, bits: Bits) -> Datum<'g> {
        Datum { term: self.graph.constant(bits), value: None, is_fixed: true, emitter: self }
    }

    /// An integer of which the lifter knows nothing.
    pub fn opaque(&'g self, value: Value) -> Datum<'g> {
        let Type::Int(width) = self.body.borrow().values[value].ty else { unreachable!("registers hold integers") };
        let term = self.graph.variable(Declaration::new("", width, Level::Input));
        Datum { term, value: Some(value), is_fixed: false, emitter: self }
    }

    pub fn compute(&'g self, opcode: Opcode, width: u32, operands: Vec<Operand>) -> Datum<'g> {
        self.opaque(self.push(Instruction::new(opcode, Type::Int(width), operands)))
    }

    /// Any bits, chosen anew each time that the block runs.
    pub fn junk_in(&'g self, block: Block, width: u32) -> Datum<'g> {
        let ty = Type::Int(width);
        let poison = ConstantKind::Poison.of(&ty).into();
        self.opaque(self.push_to(block, Instruction::new(Opcode::Freeze, ty, vec![poison])))
    }

    pub fn junk(&'g self, width: u32) -> Datum<'g> {
        self.junk_in(self.block.get(), width)
    }

    /// `datum` must be a variable of the entry block.
    pub fn declare_base(&self, base: Base, datum: Datum<'g>, align: u64) -> Datum<'g> {
        let value = datum.value.expect("a variable");
        self.bases.borrow_mut().insert(datum.term, (base, value));
        self.addresses.borrow_mut().push((value, base, 0));
        self.declare_aligned(datum, align);
        self.declare_fixed(datum)
    }

    pub fn declare_fixed(&self, datum: Datum<'g>) -> Datum<'g> {
        self.fixed.borrow_mut().extend(datum.value.map(|value| (datum.term, value)));
        Datum { is_fixed: true, ..datum }
    }

    pub fn declare_aligned(&self, variable: Datum<'g>, align: u64) {
        self.alignments.borrow_mut().insert(variable.term, align);
    }

    /// The low bits of a datum that fits them as a signed number.
    pub fn narrowed(&self, wide: Datum<'g>, width: u32) -> Datum<'g> {
        let narrow = wide.resize(width);
        self.extensions.borrow_mut().insert(narrow.term, wide);
        narrow
    }

    pub fn locate(&self, term: Term<'g>) -> Option<Located<'g>> {
        let (offset, addends) = addends(term);
        let bases = self.bases.borrow();
        let (variable, &(base, _)) = addends.iter().find_map(|addend| Some((addend, bases.get(addend)?)))?;
        let index = (addends.len() > 1).then(|| term.sub(variable).sub(&term.number(offset)));
        Some(Located { base, offset, index })
    }

    /// A mask that only touches the known low bits of an address adds a constant to it.
    fn masked(&self, op: Op, address: Term<'g>, mask: Term<'g>) -> Option<Term<'g>> {
        let (mask, (offset, addends)) = (mask.known()?, addends(address));
        let alignments = self.alignments.borrow();
        let align = addends.iter().map(|addend| alignments.get(addend).copied()).min()??;
        let touched = if op == Op::And { mask.not() } else { mask.clone() };
        let offset = Bits::from_i64(mask.width(), offset);
        if op == Op::And && mask.to_u64().is_some_and(|kept| kept < align) {
            return Some(address.constant(offset.and(mask)));
        }
        (touched.to_u64()? < align).then(|| address.add(&address.constant(op.eval(&[&offset, mask]).sub(&offset))))
    }

    fn recipe(&self, datum: &Datum<'g>) -> Option<(Op, Vec<Datum<'g>>)> {
        self.recipes.borrow().get(&datum.value?).cloned()
    }

    /// A test of two condition flags, as the one comparison that the source has.
    fn at_most(&'g self, less: &Datum<'g>, equal: &Datum<'g>) -> Option<Datum<'g>> {
        let (op @ (Op::Ult | Op::Slt), sides) = self.recipe(less)? else { return None };
        (sides[0].term.equals(&sides[1].term) == equal.term).then(|| self.apply(op, &[&sides[1], &sides[0]]).not())
    }

    fn apply(&'g self, op: Op, operands: &[&Datum<'g>]) -> Datum<'g> {
        let terms: Vec<_> = operands.iter().map(|operand| &operand.term).collect();
        let extended = self.extensions.borrow().get(terms[0]).copied();
        let term = match (op, &terms[..]) {
            (Op::SignExtend { width }, _) if let Some(wide) = extended.filter(|it| it.width() == width) => return wide,
            (Op::And | Op::Or, &[&a, &b]) if let Some(sum) = self.masked(op, a, b) => sum,
            (Op::Or, _) if let Some(comparison) = self.at_most(operands[0], operands[1]) => return comparison,
            // Compilers keep truth values in whole registers, where the source computes on single bits.
            (Op::And | Op::Or | Op::Xor, &[a, b]) if is_flag(*a) && is_flag(*b) => {
                return self.apply(op, &[&operands[0].resize(1), &operands[1].resize(1)]).resize(a.width());
            }
            _ => Term::apply(op, &terms),
        };
        if let Some(bits) = term.known() {
            return self.constant(bits.clone());
        } else if let Some(&value) = self.fixed.borrow().get(&term) {
            return Datum { term, value: Some(value), is_fixed: true, emitter: self };
        } else if let Some(same) = operands.iter().find(|operand| operand.term == term) {
            return **same;
        } else if let Some(undone) =
            operands.iter().flat_map(|it| self.recipe(it)?.1.into_iter().find(|it| it.term == term)).next()
        {
            return undone;
        }
        let primitive = |op, operands| Instruction::new(Opcode::Primitive(op), Type::Int(term.width()), operands);
        let located = self.locate(term).filter(|it| it.index.is_none());
        let is_fixed = located.is_some() || operands.iter().all(|operand| operand.is_fixed);
        let instruction = match located {
            Some(Located { offset, .. }) => {
                let start = self.bases.borrow()[&term.sub(&term.number(offset))].1;
                primitive(Op::Add, vec![start.into(), self.constant(Bits::from_i64(term.width(), offset)).operand()])
            }
            None => primitive(op, operands.iter().map(|operand| operand.operand()).collect()),
        };
        let value = self.push_to(if is_fixed { self.entry } else { self.block.get() }, instruction);
        self.addresses.borrow_mut().extend(located.map(|it| (value, it.base, it.offset)));
        if located.is_none() {
            self.recipes.borrow_mut().insert(value, (op, operands.iter().map(|&&operand| operand).collect()));
        }
        let datum = Datum { term, value: Some(value), is_fixed: false, emitter: self };
        if is_fixed { self.declare_fixed(datum) } else { datum }
    }
}

/// Whether it is a word that is seen to be 0 or 1.
fn is_flag(term: Term<'_>) -> bool {
    term.width() > 1 && term.extract(1, term.width() - 1).is_false()
}

/// The constant of a sum, and its other terms.
fn addends(term: Term<'_>) -> (i64, Vec<Term<'_>>) {
    let (constants, others): (Vec<_>, _) =
        term.args_of(Op::Add).unwrap_or(&[term]).iter().partition(|addend: &&Term<'_>| addend.known().is_some());
    let signed = |constant: &Term<'_>| constant.known().map_or(0, |bits| bits.resize_signed(64).low_u64() as i64);
    (constants.iter().map(signed).fold(0, i64::wrapping_add), others)
}

impl Datum<'_> {
    pub fn operand(&self) -> Operand {
        let constant = || ConstantKind::Bits(self.known().expect("a constant").clone()).of(&Type::Int(self.width()));
        self.value.map_or_else(|| constant().into(), Operand::Local)
    }

    /// Whether the two are one operand, which says more than that they are equal.
    pub fn is(&self, other: &Self) -> bool {
        self.value == other.value && self.term == other.term
    }

    /// The same number, as another value has it.
    pub fn held_by(self, value: Value) -> Self {
        Self { value: Some(value), is_fixed: false, ..self }
    }
}

impl PartialEq for Datum<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.term == other.term
    }
}

impl Word for Datum<'_> {
    fn width(&self) -> u32 {
        self.term.width()
    }

    fn constant(&self, bits: Bits) -> Self {
        self.emitter.constant(bits)
    }

    fn apply(op: Op, operands: &[&Self]) -> Self {
        operands[0].emitter.apply(op, operands)
    }

    fn known(&self) -> Option<&Bits> {
        self.term.known()
    }
}
