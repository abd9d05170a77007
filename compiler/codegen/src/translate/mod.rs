//! From a function of the IR to a DAG and its blocks. Pointers become integers, and aggregates become their scalars.

mod call;
mod control;
mod inline_assembly;
mod intrinsic;
mod memory;
mod pseudo;
mod segment;
mod value;
mod variadic;

pub(crate) use call::{WIDE_DIVISION, WIDE_DIVISION_PREFIX};
pub(crate) use inline_assembly::{InlineAssembly, Piece};

use crate::{
    Assignment, Backend, Error, Fallible,
    assembly::{SymbolId, Unit},
    dag::{Dag, Place, Profile},
    data::Symbols,
};
use cranelift_entity::SecondaryMap;
use lockstep_ir::{Body, Function, Global, Instruction, Module, Opcode, Operand, Value, cfg::Loops};
use smallvec::{SmallVec, smallvec};

/// The scalars of a value.
type Leaves = SmallVec<[Operand; 1]>;

/// What a function has besides its nodes.
#[derive(Default)]
pub(crate) struct Outline {
    pub blocks: Vec<Block>,
    /// The blocks as they are laid out, the entry first.
    pub order: Vec<usize>,
    /// A node for each argument register that is passed, with its number.
    pub arguments: Vec<(Value, u8)>,
    pub objects: Vec<Object>,
    /// Each table's symbol, and the block of each entry.
    pub tables: Vec<(SymbolId, Vec<usize>)>,
    pub assemblies: Vec<InlineAssembly>,
    pub outgoing_len: u64,
    /// The argument registers that a variadic function stores just below its incoming arguments.
    pub variadic_len: u64,
    /// The object in which one with a [`VaList`](crate::VaList) saves registers, and the offset there of the vectors.
    pub saved_vectors: Option<(usize, u64)>,
    pub moves_stack: bool,
}

/// A block with several successors is the only predecessor of each.
#[derive(Default)]
pub(crate) struct Block {
    pub source: Option<lockstep_ir::Block>,
    /// Each with the phi that it is a word of.
    pub params: Vec<(Value, Value)>,
    pub successors: Vec<usize>,
}

pub(crate) struct Object {
    pub size: u64,
    pub align: u64,
    pub source: Option<Value>,
}

pub(crate) struct Context<'a> {
    pub backend: &'a dyn Backend,
    pub module: &'a Module,
    pub symbols: &'a Symbols,
    pub unit: &'a mut Unit,
}

struct Translator<'a> {
    context: Context<'a>,
    function: &'a Function,
    body: &'a Body,
    dag: Dag,
    outline: Outline,
    word_bits: u32,
    values: SecondaryMap<Value, Leaves>,
    /// The first block that each block of the IR becomes.
    blocks: SecondaryMap<lockstep_ir::Block, usize>,
    /// The block of the IR that is being translated, and the one after it.
    current: (lockstep_ir::Block, Option<lockstep_ir::Block>),
    /// For each value, whether some user extends it with zeros, and whether some user needs its sign.
    extended: SecondaryMap<Value, [bool; 2]>,
    /// Where a result goes that does not fit in registers.
    result_address: Option<Operand>,
    /// The `sret` parameter or the like, if the function must return it.
    returned_address: Option<Operand>,
    /// Where the parameters are.
    named: Assignment,
}

pub(crate) fn translate(context: Context<'_>, profile: Profile, global: &Global) -> Result<(Dag, Outline), Error> {
    let function = global.function().expect("a definition");
    let body = function.body.as_ref().expect("a definition");
    let (outline, values, blocks, result_address, returned_address, named) = Default::default();
    let (word_bits, current, extended) = (profile.word_bits, (body.entry(), None), memory::extensions(body));
    let dag = Dag::new(profile);
    let mut translator = Translator {
        context,
        function,
        body,
        dag,
        outline,
        word_bits,
        values,
        blocks,
        current,
        extended,
        result_address,
        returned_address,
        named,
    };
    let order = Loops::new(body).order;
    for &block in &order {
        translator.blocks[block] = translator.new_block();
        translator.outline.blocks[translator.blocks[block]].source = Some(block);
    }
    for (position, &block) in order.iter().enumerate() {
        translator.current = (block, order.get(position + 1).copied());
        translator.enter(translator.blocks[block]);
        if position == 0 {
            translator
                .parameters(global.linkage.is_local())
                .map_err(|what| Error::unsupported(global.offset, &what))?;
        }
        let mut rest = &body.blocks[block].instructions[..];
        while let [value, later @ ..] = rest {
            let unsupported = |what: String| Error::unsupported(body.values[*value].offset, &what);
            translator.dag.place.position += 1;
            if translator.tail_call(*value, later).map_err(unsupported)? {
                break;
            }
            translator.values[*value] = translator.instruction(*value).map_err(unsupported)?;
            rest = later;
        }
    }
    Ok((translator.dag, translator.outline))
}

impl Error {
    pub(crate) fn unsupported(offset: u32, what: &str) -> Self {
        Self { offset: offset as usize, message: format!("{what} is not supported by this back end") }
    }
}

impl Translator<'_> {
    fn new_block(&mut self) -> usize {
        self.outline.blocks.push(Block::default());
        self.outline.blocks.len() - 1
    }

    fn enter(&mut self, block: usize) {
        let Place { region, position, .. } = self.dag.place;
        self.dag.place = Place { block, region: region + 1, position: position + 1, effects: 0 };
        self.outline.order.push(block);
    }

    fn instruction(&mut self, value: Value) -> Fallible<Leaves> {
        let instruction: &Instruction = &self.body.values[value];
        let (operands, ty) = (&instruction.operands[..], &instruction.ty);
        let widths: SmallVec<[_; 1]> = self.scalars(ty)?.iter().map(|scalar| scalar.width).collect();
        let leaves = match &instruction.opcode {
            Opcode::Phi => self.phi(value, &widths),
            Opcode::Alloca { element, align } => smallvec![self.alloca(value, element, *align)?],
            Opcode::Load(access) => self.load_instruction(value, access)?,
            Opcode::Store(access) => self.store_instruction(instruction, access).map(|()| Leaves::new())?,
            Opcode::Call(call) if let Operand::InlineAsm(text) = &operands[0] => {
                self.inline_assembly(text, instruction, call)?
            }
            Opcode::Call(call) => match self.context.module.called_intrinsic(instruction) {
                Some(name) => self.intrinsic(name, instruction, call, &widths)?,
                None => self.call_instruction(instruction, call)?,
            },
            Opcode::Ret | Opcode::Br | Opcode::Switch | Opcode::Unreachable => {
                self.terminator(instruction).map(|()| Leaves::new())?
            }
            opcode if opcode.is_debug_record() => Leaves::new(),
            opcode => self.operation(opcode, instruction.flags, ty, operands)?,
        };
        let is_well_typed = leaves.iter().map(|leaf| self.dag.width(leaf)).eq(widths);
        if is_well_typed { Ok(leaves) } else { Err("an intrinsic of this type".into()) }
    }
}
