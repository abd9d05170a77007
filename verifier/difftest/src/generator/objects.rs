//! Objects that come and go: stack objects with a lifetime, and blocks of the heap.

use super::{
    Builder, Features,
    constants::number,
    memory::{OBJECT_BYTES, OFFSET, POINTER, object_type},
};
use lockstep_ir::{Instruction, Opcode, Operand, Type, Value};

impl Builder<'_, '_> {
    /// In the entry block, wherever the position is. It is not in scope.
    pub fn stack_slot(&mut self, element: Type, align: u64) -> Value {
        let alloca = Instruction::new(Opcode::Alloca { element, align: Some(align) }, POINTER, Vec::new());
        let (slot, entry) = (self.body.values.push(alloca), self.body.entry());
        self.body.blocks[entry].instructions.insert(0, slot);
        self.position += usize::from(self.block == entry);
        slot
    }

    pub fn with_a_lifetime(&mut self, ty: &Type) -> Option<Operand> {
        let object = self.stack_slot(object_type(), OBJECT_BYTES);
        let mark = |builder: &mut Self, name| {
            // LLVM 22 still reads the size that it no longer writes.
            let operands = vec![number(&OFFSET, OBJECT_BYTES as i64), object.into()];
            let call = builder.intrinsic(name, &[&POINTER], &Type::Void, operands);
            builder.emit(call);
        };
        mark(self, "lifetime.start");
        self.initialise(object.into());
        let result = self.using(object.into(), ty);
        mark(self, "lifetime.end");
        Some(result)
    }

    /// The block is not tested for null, so the function is undefined where allocation fails.
    pub fn with_a_heap_block(&mut self, ty: &Type) -> Option<Operand> {
        let size = |bytes: u64| number(&OFFSET, bytes as i64);
        let mut block = match self.dice.below(3) {
            0 => self.call("calloc", &POINTER, vec![size(4), size(OBJECT_BYTES / 4)]),
            _ => {
                let block = self.call("malloc", &POINTER, vec![size(OBJECT_BYTES)]);
                self.initialise(block.clone());
                block
            }
        };
        if self.dice.one_in(4) {
            let early = self.using(block.clone(), ty);
            self.unused.push(early);
            let bytes = self.dice.pick(&[2 * OBJECT_BYTES, OBJECT_BYTES]);
            block = self.call("realloc", &POINTER, vec![block, size(bytes)]);
        }
        let result = self.using(block.clone(), ty);
        if !self.dice.one_in(6) {
            self.call("free", &Type::Void, vec![block]);
        }
        Some(result)
    }

    /// Code whose accesses mostly go to this object.
    fn using(&mut self, object: Operand, ty: &Type) -> Operand {
        self.temporaries.push(object);
        self.write_memory();
        if self.has(Features::CALLS) && self.dice.one_in(2) {
            self.effectful_call();
        }
        let result = if self.dice.one_in(2) { None } else { self.load(ty) };
        let result = result.unwrap_or_else(|| self.expression(ty));
        self.statements();
        self.temporaries.pop();
        result
    }
}
