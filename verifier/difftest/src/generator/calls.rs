//! Calls of unknown functions and of new ones, and assumptions.

use super::{
    Builder, Features,
    constants::number,
    memory::{OBJECT_BYTES, OFFSET, POINTER, object_type},
};
use crate::Dialect;
use lockstep_ir::{
    AttributeValue, Attributes, Bundle, Call, Effect, Flags, Function, Instruction, MemoryEffects, Opcode, Operand,
    Type,
};
use std::sync::Arc;

pub(super) fn keywords(names: &[&str]) -> Attributes {
    names.iter().fold(Attributes::default(), |attributes, name| attributes.with(name, AttributeValue::None))
}

fn details(call: &mut Instruction) -> &mut Call {
    let Opcode::Call(details) = &mut call.opcode else { unreachable!("a call") };
    Arc::make_mut(details)
}

/// For a function that always returns.
fn touching_arguments(effect: Effect) -> Attributes {
    let effects = MemoryEffects { argument: effect, ..MemoryEffects::uniform(Effect::empty()) };
    keywords(&["nounwind", "willreturn"]).with("memory", AttributeValue::Memory(effects))
}

impl Builder<'_, '_> {
    pub fn call(&mut self, name: &str, result: &Type, operands: Vec<Operand>) -> Operand {
        let call = self.batch.module.call(&self.body, name, result.clone(), operands);
        self.emit(call)
    }

    /// A call, not yet in the function, of a declaration with these attributes on itself and on its first parameter.
    fn call_of(
        &mut self,
        name: &str,
        result: &Type,
        operands: Vec<Operand>,
        [own, first]: [Attributes; 2],
    ) -> Instruction {
        let call = self.batch.module.call(&self.body, name, result.clone(), operands);
        let id = self.batch.module.global(name).expect("declared");
        let callee = self.batch.module.globals[id].function_mut().expect("a function");
        (callee.attributes, callee.param_attributes[0]) = (own, first);
        call
    }

    /// Gives a value another use, which no pass may remove.
    pub fn observe(&mut self, value: Operand) {
        let suffix = self.type_of(&value).suffix();
        let mut call = self.batch.module.call(&self.body, &format!("use.{suffix}"), Type::Void, vec![value.clone()]);
        let is_number = self.type_of(&value).scalar().number_width().is_some();
        if self.has(Features::CALL_ATTRIBUTES) && is_number && self.dice.one_in(2) {
            details(&mut call).argument_attributes[0] = self.promise(&self.type_of(&value));
            details(&mut call).attributes =
                keywords(self.dice.pick(&[&[][..], &["nounwind"], &["nounwind", "willreturn"]]));
            call.flags = self.dice.pick(&[Flags::empty(), Flags::TAIL]);
        }
        if self.has(Features::INDIRECT) && self.dice.one_in(2) {
            let other = self.batch.module.call(&self.body, &format!("other.{suffix}"), Type::Void, vec![value]);
            let operands = vec![self.condition(&Type::BOOL), call.operands[0].clone(), other.operands[0].clone()];
            call.operands[0] = self.push(Opcode::Select, &POINTER, operands);
        }
        self.emit(call);
    }

    pub fn effectful_call(&mut self) {
        if self.has(Features::MEMORY | Features::CALL_ATTRIBUTES) && self.dice.one_in(2) {
            return self.lend_an_object();
        }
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

    fn not_captured(&self, others: &[&str]) -> Attributes {
        let none = AttributeValue::Text("none".into());
        if self.speaks(Dialect::Captures) { keywords(others).with("captures", none) } else { keywords(others) }
    }

    /// To a callee that promises something about what it does with it.
    fn lend_an_object(&mut self) {
        let (object, none) = (self.address(OBJECT_BYTES, true).0, Attributes::default());
        let (name, attributes) = match self.dice.below(5) {
            0 | 1 if self.speaks(Dialect::MemoryEffects) => {
                ("poke", [touching_arguments(Effect::WRITE), self.not_captured(&["writeonly"])])
            }
            2 => ("inspect", [none, self.not_captured(&["readonly"])]),
            3 => ("take", [none.clone(), none.with("byval", AttributeValue::Type(object_type()))]),
            _ => ("borrow", [none, self.not_captured(&[])]),
        };
        let mut call = self.call_of(name, &Type::Void, vec![object], attributes.clone());
        details(&mut call).argument_attributes[0] = attributes[1].clone();
        self.emit(call);
    }

    pub fn call_for_value(&mut self, ty: &Type) -> Option<Operand> {
        let is_pure = self.speaks(Dialect::MemoryEffects) && self.dice.one_in(2);
        let name = |start: &str| format!("{start}.{}", ty.suffix());
        let mut call = if is_pure && self.has(Features::MEMORY | Features::CALL_ATTRIBUTES) {
            let operands = vec![self.address(OBJECT_BYTES, false).0];
            self.call_of(
                &name("peek"),
                ty,
                operands,
                [touching_arguments(Effect::READ), self.not_captured(&["readonly"])],
            )
        } else if is_pure {
            let operands = vec![self.value(ty)];
            self.call_of(&name("pure"), ty, operands, [touching_arguments(Effect::empty()), Attributes::default()])
        } else if self.has(Features::CALL_ATTRIBUTES) && self.dice.one_in(3) {
            let operands = vec![self.value(ty)];
            self.call_of(&name("same"), ty, operands, [Attributes::default(), keywords(&["returned"])])
        } else {
            self.batch.module.call(&self.body, &name("get"), ty.clone(), Vec::new())
        };
        if self.has(Features::PROMISES) {
            details(&mut call).result_attributes = self.promise(ty);
        }
        Some(self.emit(call))
    }

    /// A call, not yet in the function, of a new function with a result of this type.
    pub fn call_of_a_new_function(&mut self, ty: &Type) -> Instruction {
        let mut features = self.features - Features::TYPED - Features::RULES;
        features.set(Features::DEFINITIONS, self.dice.one_in(4));
        let mut builder = Builder::new(self.generator, self.batch, self.dice, features, Function::new(Type::Void, []));
        (builder.widths, builder.formats, builder.lanes) = (self.widths, self.formats, self.lanes);
        builder.fuel = builder.fuel.min(3);
        builder.body_with_result(ty);
        let callee = builder.finish();
        let mut argument = |ty: &Type| if *ty == POINTER { self.object(true) } else { self.value_or_constant(ty) };
        let operands = callee.signature.params.iter().map(&mut argument).collect();
        let copies =
            callee.param_attributes.iter().map(|it| if it.has("byval") { it.clone() } else { Attributes::default() });
        let (copies, name) = (copies.collect(), format!("callee{}", self.batch.module.globals.len()));
        self.batch.define(&name, callee);
        let mut call = self.batch.module.call(&self.body, &name, ty.clone(), operands);
        details(&mut call).argument_attributes = copies;
        call
    }

    pub fn assume(&mut self) {
        if self.has(Features::MEMORY | Features::BUNDLES) && self.dice.one_in(2) {
            return self.assume_of_a_pointer();
        }
        let condition = self.condition(&Type::BOOL);
        let call = self.intrinsic("assume", &[], &Type::Void, vec![condition]);
        self.emit(call);
    }

    pub fn assume_of_a_pointer(&mut self) {
        let size = self.dice.pick(&[4, 8, 2]);
        let (pointer, align) = self.address(size, false);
        let (tag, amount) =
            self.dice.pick(&[("align", Some(align)), ("dereferenceable", Some(size)), ("nonnull", None)]);
        let mut call = self.intrinsic("assume", &[], &Type::Void, vec![number(&Type::BOOL, 1)]);
        call.operands.extend([pointer].into_iter().chain(amount.map(|amount| number(&OFFSET, amount as i64))));
        let operand_count = call.operands.len() - 2;
        details(&mut call).bundles.push(Bundle { tag: tag.into(), operand_count });
        self.emit(call);
    }
}
