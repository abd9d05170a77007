//! Address spaces that are segments, whose base only an access can add, and the thread pointer.

use super::Translator;
use crate::dag::{Kind, as_number, number};
use lockstep_ir::{Operand, Type};
use lockstep_rules::NodeOp;

impl Translator<'_> {
    /// Whether pointers of this address space are words.
    pub(super) fn is_flat_or_segment(&self, space: u32) -> bool {
        space == 0 || self.context.backend.segments().is_some_and(|it| it.address_spaces.iter().any(|it| it.0 == space))
    }

    /// The register with the base that accesses through this type of pointer add.
    pub(super) fn segment_of(&self, pointer: &Type) -> Option<u8> {
        self.context.backend.segments()?.address_spaces.iter().find(|it| *pointer == Type::Ptr(it.0))?.1
    }

    pub(super) fn in_segment(&mut self, offset: Operand, segment: Option<u8>) -> Operand {
        let Some((segments, register)) = self.context.backend.segments().zip(segment) else { return offset };
        let base = self.dag.word(Kind::Segment(register), []).into();
        self.dag.word(Kind::node(NodeOp::Machine(segments.offset_in)), [offset, base]).into()
    }

    pub(super) fn thread_pointer(&mut self) -> Operand {
        let thread = self.context.backend.registers().thread;
        let Some(segments) = self.context.backend.segments() else {
            return self.dag.word(Kind::ReadRegister(thread), []).into();
        };
        let base = self.dag.word(Kind::Segment(thread), []).into();
        self.dag.word(Kind::node(NodeOp::Machine(segments.thread_pointer)), [base]).into()
    }

    /// Whether the ABI keeps the thread pointer in the word at this offset of a segment.
    pub(super) fn holds_thread_pointer(&self, offset: &Operand, segment: Option<u8>) -> bool {
        let (backend, is_at) =
            (self.context.backend, |own| as_number(offset) == as_number(&number(self.word_bits, own)));
        segment == Some(backend.registers().thread) && backend.platform().thread_self.is_some_and(is_at)
    }
}
