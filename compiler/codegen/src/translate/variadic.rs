//! What a variadic function saves, and its `va_list`.

use super::{Translator, memory::Pointer};
use crate::{
    Fallible, Home, VaField,
    dag::{Extension, Slot, number},
};
use lockstep_ir::Operand;

impl Translator<'_> {
    pub(super) fn save_variadic_registers(&mut self) {
        let (backend, word_len) = (self.context.backend, self.word_len());
        let positions = self.named.registers..backend.registers().arguments.len();
        let general_len = positions.end as u64 * word_len;
        let area = if let Some(list) = backend.va_list(&self.named) {
            self.outline.saved_vectors = Some((self.outline.objects.len(), general_len));
            self.new_object(general_len + list.vector_len, backend.stack_alignment(), None)
        } else {
            self.outline.variadic_len = positions.len() as u64 * word_len;
            self.stack_argument(Slot::Incoming, backend.platform().save_area as i64 - general_len as i64)
        };
        for position in positions {
            let word = self.receive(Home::Register(position), Extension::Any);
            let pointer = self.advanced(&area, position as u64 * word_len);
            self.store(&pointer, &word);
        }
    }

    pub(super) fn va_start(&mut self, list: &Operand) -> Fallible<()> {
        let fields = self.context.backend.va_list(&self.named).map_or(vec![(0, VaField::Stack)], |list| list.fields);
        for (offset, field) in fields {
            let value = match field {
                VaField::Number(value) => number(32, value.into()),
                VaField::Stack => {
                    let first = self.named.stack_len as i64 - self.outline.variadic_len as i64;
                    self.stack_argument(Slot::Incoming, first).address
                }
                VaField::Saved(within) => {
                    let (area, _) =
                        self.outline.saved_vectors.ok_or("`va_start` in a function that is not variadic")?;
                    self.stack_argument(Slot::Object(area), within as i64).address
                }
            };
            let pointer = self.advanced(&Pointer::plain(list.clone(), self.word_len()), offset);
            self.store(&pointer, &value);
        }
        Ok(())
    }

    pub(super) fn va_copy(&mut self, to: &Operand, from: &Operand) -> Fallible<()> {
        let len = self.context.backend.va_list(&self.named).map_or(self.word_len(), |list| list.len);
        let [to, from] = [to, from].map(|list| Pointer::plain(list.clone(), self.word_len()));
        self.copy_memory("memcpy", &to, &from, &number(self.word_bits, len as i64))
    }
}
