//! Calls of unknown functions, and assumptions.

use super::{Builder, Features};
use crate::Dialect;
use lockstep_ir::{AttributeValue, Attributes, Effect, MemoryEffects, Opcode, Operand, Type};
use std::sync::Arc;

impl Builder<'_, '_> {
    /// Gives a value another use, which no pass may remove.
    pub fn observe(&mut self, value: Operand) {
        let name = format!("use.{}", self.type_of(&value).suffix());
        let call = self.batch.module.call(&self.body, &name, Type::Void, vec![value]);
        self.emit(call);
    }

    pub fn effectful_call(&mut self) {
        let value = if self.has(Features::MEMORY) && self.dice.one_in(2) {
            self.address(1, true).0
        } else {
            let is_number = |value: &&_| self.body.values[**value].ty.scalar().number_width().is_some();
            let known = self.dice.pick_any(self.scope.iter().filter(is_number)).copied();
            known.map(Operand::from).unwrap_or_else(|| {
                let ty = self.any_type();
                self.value(&ty)
            })
        };
        self.observe(value);
    }

    pub fn call_for_value(&mut self, ty: &Type) -> Option<Operand> {
        let is_pure = self.speaks(Dialect::MemoryEffects) && self.dice.one_in(2);
        let name = format!("{}.{}", if is_pure { "pure" } else { "get" }, ty.suffix());
        let operands = if is_pure { vec![self.value(ty)] } else { Vec::new() };
        let mut call = self.batch.module.call(&self.body, &name, ty.clone(), operands);
        if is_pure {
            let memory = AttributeValue::Memory(MemoryEffects::uniform(Effect::empty()));
            let returns =
                Attributes::default().with("nounwind", AttributeValue::None).with("willreturn", AttributeValue::None);
            let callee = self.batch.module.global(&name)?;
            self.batch.module.globals[callee].function_mut()?.attributes = returns.with("memory", memory);
        }
        if let (Opcode::Call(call), true) = (&mut call.opcode, self.has(Features::PROMISES)) {
            Arc::make_mut(call).result_attributes = self.promise(ty);
        }
        Some(self.emit(call))
    }

    pub fn assume(&mut self) {
        let condition = self.condition(&Type::BOOL);
        let call = self.intrinsic("assume", &[], &Type::Void, vec![condition]);
        self.emit(call);
    }
}
