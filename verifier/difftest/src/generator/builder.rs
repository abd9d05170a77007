//! A function under construction: where the next instruction goes, and which values it may use.

use super::{Batch, Features, Generator};
use crate::{Dialect, Dice, edit};
use lockstep_bits::{Bits, FloatFormat};
use lockstep_ir::{
    AttributeValue, Attributes, Block, Body, Flags, Function, Instruction, Opcode, Operand, Type, Value,
};

/// Makes an instruction with a result of the given type, or declines to.
pub(super) type Production<'a, 'd> = fn(&mut Builder<'a, 'd>, &Type) -> Option<Operand>;

type Statement<'a, 'd> = fn(&mut Builder<'a, 'd>);

const MAX_DEPTH: u32 = 4;

pub(super) struct Builder<'a, 'd> {
    pub generator: &'a Generator,
    pub batch: &'a mut Batch,
    pub dice: &'a mut Dice<'d>,
    pub features: Features,
    pub function: Function,
    pub body: Body,
    pub block: Block,
    pub position: usize,
    /// The instructions that dominate the position.
    pub scope: Vec<Value>,
    /// The integers among the constants so far.
    pub numbers: Vec<Bits>,
    /// The few types that the function keeps to. The first of each is the usual one.
    pub widths: [u32; 2],
    pub formats: [FloatFormat; 2],
    pub lanes: [u32; 2],
    /// How many more expressions may be started.
    pub fuel: u32,
    /// Results of statements, for later expressions to build on.
    pub unused: Vec<Operand>,
    /// Objects that end soon, the newest last.
    pub temporaries: Vec<Operand>,
    /// The parameters that point to one type, and its name.
    pub typed: Vec<(Operand, String)>,
    /// The counter of a loop that walks through memory.
    pub index: Option<Operand>,
    depth: u32,
}

impl<'a, 'd> Builder<'a, 'd> {
    pub fn new(
        generator: &'a Generator,
        batch: &'a mut Batch,
        dice: &'a mut Dice<'d>,
        features: Features,
        mut function: Function,
    ) -> Self {
        let widths: &[u32] = match (features.contains(Features::ODD_WIDTHS), features.contains(Features::WIDE)) {
            (false, false) => &[8, 8, 8, 4, 4, 16],
            (false, true) => &[32, 32, 64, 16, 8],
            (true, false) => &[3, 1, 2, 5, 6, 7, 9],
            (true, true) => &[33, 12, 17, 24, 48, 65, 128],
        };
        let formats: &[_] = match features.contains(Features::WIDE) {
            false => &[FloatFormat::Half, FloatFormat::Half, FloatFormat::Single],
            true => &[FloatFormat::Single, FloatFormat::Double, FloatFormat::BFloat],
        };
        let (width, len) = (dice.pick(widths), dice.pick(&[2, 2, 2, 4, 3, 1]));
        let others = [(width * 2).min(128), (width / 2).max(1), dice.pick(widths)];
        let mut body = function.body.take().unwrap_or_default();
        if body.order.is_empty() {
            body.order.push(body.blocks.push(Default::default()));
        }
        Self {
            widths: [width, dice.pick(&others)],
            formats: [dice.pick(formats), dice.pick(formats)],
            lanes: [len, dice.pick(&[len * 2, 2, 4])],
            fuel: dice.pick(&[2, 2, 3, 3, 3, 4, 5, 7]),
            block: body.entry(),
            position: 0,
            scope: Vec::new(),
            numbers: Vec::new(),
            unused: Vec::new(),
            temporaries: Vec::new(),
            typed: Vec::new(),
            index: None,
            depth: 0,
            generator,
            batch,
            dice,
            features,
            function,
            body,
        }
    }

    pub fn finish(mut self) -> Function {
        self.function.body = Some(self.body);
        edit::update_signature(&mut self.function);
        self.function
    }

    pub fn has(&self, feature: Features) -> bool {
        self.features.contains(feature)
    }

    pub fn speaks(&self, dialect: Dialect) -> bool {
        self.generator.dialect >= dialect
    }

    pub fn whole_body(&mut self) {
        if self.has(Features::RULES) {
            let root = self.plant();
            self.unused.extend(root);
            self.fuel = self.dice.pick(&[0, 0, 1, 2]);
        }
        self.statements();
        let ty = self.unused.last().map(|last| self.type_of(last));
        let ty = ty.filter(|_| self.fuel == 0 || !self.dice.one_in(3)).unwrap_or_else(|| self.any_type());
        self.finish_with(&ty);
    }

    pub fn body_with_result(&mut self, ty: &Type) {
        self.statements();
        self.finish_with(ty);
    }

    fn finish_with(&mut self, ty: &Type) {
        let result = self.expression(ty);
        self.statements();
        for leftover in std::mem::take(&mut self.unused) {
            self.observe(leftover);
        }
        if self.has(Features::PROMISES) && self.dice.one_in(4) {
            self.function.result_attributes = self.promise(ty);
        }
        self.push(Opcode::Ret, &Type::Void, vec![result]);
    }

    /// A few instructions that are there for their effects.
    pub fn statements(&mut self) {
        let most = if self.depth > 0 { u32::from(self.fuel > 0) } else { 2 };
        for _ in 0..self.dice.within(0..=most) {
            let kinds: [(usize, Statement<'a, 'd>); 7] = [
                (2, |_| ()),
                (self.weight(Features::MEMORY, 6), Self::write_memory),
                (self.weight(Features::CALLS, 1), Self::effectful_call),
                (self.weight(Features::PROMISES, 1), Self::assume),
                (self.weight(Features::MEMORY | Features::ORDERED, 1), Self::fence),
                (self.weight(Features::MEMORY | Features::STRINGS, 2), Self::copy_string),
                (self.weight(Features::MEMORY | Features::BUNDLES, 3), Self::assume_of_a_pointer),
            ];
            self.dice.weighted(&kinds).expect("a weight")(self);
        }
    }

    pub fn weight(&self, feature: Features, weight: usize) -> usize {
        if self.has(feature) { weight } else { 0 }
    }

    pub fn any_type(&mut self) -> Type {
        let scalar = match self.dice.below(4) {
            0 | 1 if self.has(Features::FLOATS) => self.float_type(),
            3 => Type::BOOL,
            _ => self.integer_type(),
        };
        if self.has(Features::VECTORS) && !self.dice.one_in(5) { Type::vector(scalar, self.lanes[0]) } else { scalar }
    }

    pub fn integer_type(&mut self) -> Type {
        Type::Int(self.widths[usize::from(self.has(Features::CASTS) && self.dice.one_in(3))])
    }

    pub fn float_type(&mut self) -> Type {
        Type::Float(self.formats[usize::from(self.has(Features::CASTS) && self.dice.one_in(3))])
    }

    pub fn type_of(&self, operand: &Operand) -> Type {
        self.body.type_of(operand).clone()
    }

    /// Anything but a constant.
    pub fn value(&mut self, ty: &Type) -> Operand {
        if self.depth < MAX_DEPTH && self.dice.below(8) >= 2 + self.depth as usize {
            self.expression(ty)
        } else {
            self.leaf(ty)
        }
    }

    pub fn value_or_constant(&mut self, ty: &Type) -> Operand {
        if self.dice.one_in(2) { self.constant(ty).into() } else { self.value(ty) }
    }

    /// Two operands, with a constant more often on the right.
    pub fn pair(&mut self, ty: &Type) -> Vec<Operand> {
        let mut operands = vec![self.value(ty), self.value_or_constant(ty)];
        if self.dice.one_in(5) {
            operands.reverse();
        }
        operands
    }

    /// A new instruction, while there is fuel.
    pub fn expression(&mut self, ty: &Type) -> Operand {
        let Some(fuel) = self.fuel.checked_sub(1) else { return self.leaf(ty) };
        let mut productions: Vec<(usize, Production<'a, 'd>)> = vec![
            (self.weight(Features::SELECTS, 8), Self::select),
            (self.weight(Features::FREEZE, 3), |builder, ty| {
                let operand = builder.value(ty);
                Some(builder.push(Opcode::Freeze, ty, vec![operand]))
            }),
            (5, Self::twin),
            (self.weight(Features::BRANCHES, 10), Self::branches),
            (self.weight(Features::LOOPS, 16), Self::counted_loop),
            (self.weight(Features::MEMORY, 12), Self::load),
            (self.weight(Features::CALLS, 1), Self::call_for_value),
            (self.weight(Features::CALLS | Features::CALL_ATTRIBUTES, 3), Self::call_for_value),
            (self.weight(Features::DEFINITIONS, 16), |builder, ty| {
                let call = builder.call_of_a_new_function(ty);
                Some(builder.emit(call))
            }),
            (self.weight(Features::BRANCHES | Features::EXCEPTIONS, 8), Self::invoke),
            (self.weight(Features::MEMORY | Features::LIFETIMES, 10), Self::with_a_lifetime),
            (self.weight(Features::MEMORY | Features::HEAP, 10), Self::with_a_heap_block),
            (self.weight(Features::MEMORY | Features::ORDERED, 6), Self::atomic_update),
            (self.weight(Features::MEMORY | Features::STRINGS, 14), Self::string_function),
            (self.weight(Features::MEMORY | Features::TYPED, 14), Self::typed_accesses),
            (self.weight(Features::MEMORY | Features::ARRAYS, 12), Self::array_loop),
            (self.weight(Features::MEMORY | Features::SLOTS, 12), Self::slot_loop),
        ];
        match ty.scalar() {
            Type::Int(_) => productions.extend(self.integer_productions(ty)),
            Type::Float(_) => productions.extend(self.float_productions()),
            _ => {}
        }
        productions.extend(self.vector_productions(ty));
        (self.fuel, self.depth) = (fuel, self.depth + 1);
        let made = (0..4).find_map(|_| self.dice.weighted(&productions)?(self, ty));
        self.depth -= 1;
        made.unwrap_or_else(|| self.leaf(ty))
    }

    /// A value that exists, or a new parameter.
    pub fn leaf(&mut self, ty: &Type) -> Operand {
        if let Some(index) = self.unused.iter().rposition(|operand| self.body.type_of(operand) == ty) {
            return self.unused.remove(index);
        }
        let fitting = |values: &[Value]| values.iter().copied().filter(|&v| self.body.values[v].ty == *ty).collect();
        let [params, results]: [Vec<_>; 2] = [fitting(&self.body.params), fitting(&self.scope)];
        if !results.is_empty() && self.dice.one_in(3) {
            self.dice.pick(&results).into()
        } else if params.is_empty() || self.dice.one_in(2 * params.len() * params.len()) {
            self.parameter(ty)
        } else {
            self.dice.pick(&params).into()
        }
    }

    pub fn parameter(&mut self, ty: &Type) -> Operand {
        let promised = self.has(Features::PROMISES) && self.dice.one_in(2);
        let attributes = if promised { self.promise(ty) } else { Attributes::default() };
        self.parameter_with(ty, attributes)
    }

    pub fn well_defined_parameter(&mut self, ty: &Type) -> Operand {
        self.parameter_with(ty, Attributes::default().with("noundef", AttributeValue::None))
    }

    pub fn parameter_with(&mut self, ty: &Type, attributes: Attributes) -> Operand {
        let strict = self.has(Features::WELL_DEFINED).then(|| attributes.with("noundef", AttributeValue::None));
        self.function.param_attributes.push(strict.unwrap_or(attributes));
        edit::add_parameter(&mut self.body, ty).into()
    }

    /// Some of the flags that the instruction can have.
    pub fn random_flags(&mut self, opcode: &Opcode, ty: &Type) -> Flags {
        let odds = if matches!(opcode, Opcode::ICmp(_)) { 6 } else { 3 };
        let possible = self.generator.dialect.flags(opcode, ty);
        possible.iter().filter(|_| self.has(Features::FLAGS) && self.dice.one_in(odds)).collect()
    }

    /// Adds an instruction with random flags.
    pub fn push(&mut self, opcode: Opcode, ty: &Type, operands: Vec<Operand>) -> Operand {
        self.emit_with_flags(Instruction::new(opcode, ty.clone(), operands))
    }

    pub fn emit_with_flags(&mut self, instruction: Instruction) -> Operand {
        let flags = self.random_flags(&instruction.opcode, &instruction.ty);
        self.emit(Instruction { flags, ..instruction })
    }

    pub fn emit(&mut self, instruction: Instruction) -> Operand {
        let value = self.body.values.push(instruction);
        self.body.blocks[self.block].instructions.insert(self.position, value);
        self.position += 1;
        self.scope.push(value);
        value.into()
    }

    /// A call of `llvm.NAME` that is overloaded on these types, not yet in the function.
    pub fn intrinsic(&mut self, name: &str, overloads: &[&Type], ty: &Type, operands: Vec<Operand>) -> Instruction {
        let name = overloads.iter().fold(format!("llvm.{name}"), |name, ty| format!("{name}.{}", ty.suffix()));
        self.batch.module.call(&self.body, &name, ty.clone(), operands)
    }

    pub fn push_intrinsic(&mut self, name: &str, ty: &Type, operands: Vec<Operand>) -> Operand {
        let call = self.intrinsic(name, &[ty], ty, operands);
        self.emit_with_flags(call)
    }

    fn select(&mut self, ty: &Type) -> Option<Operand> {
        let lanewise = !self.dice.one_in(4);
        let condition = self.condition(&if lanewise { ty.with_scalar(Type::BOOL) } else { Type::BOOL });
        let mut operands = self.pair(ty);
        if self.dice.one_in(2) {
            operands.reverse();
        }
        if self.dice.one_in(8) {
            operands = vec![self.constant(ty).into(), self.constant(ty).into()];
        }
        operands.insert(0, condition);
        Some(self.push(Opcode::Select, ty, operands))
    }
}
