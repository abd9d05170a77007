//! Making IR without text: for passes, and for generators of tests.

use crate::{
    Attribute, AttributeValue, Attributes, Body, Call, Constant, ConstantKind, Function, FunctionType, Global,
    GlobalId, GlobalKind, Instruction, Module, Opcode, Operand, Type, Value, Variable, VectorType,
};
use lockstep_bits::FloatFormat;
use std::sync::Arc;

impl Module {
    /// Its name must be new.
    pub fn add(&mut self, global: Global) -> GlobalId {
        self.by_name.insert(global.name.clone(), self.globals.next_key());
        let id = self.globals.push(global);
        self.order.push(id);
        id
    }

    /// Nothing may refer to it. It keeps an empty slot, so that other ids stay valid, and stays in the order until
    /// [`Module::tidy_order`].
    pub fn remove(&mut self, id: GlobalId) {
        let name = self.globals[id].name.clone();
        self.by_name.remove(&name);
        self.globals[id] = Global::new(name, GlobalKind::Function(Function::new(Type::Void, [])));
    }

    /// False once it has been removed.
    pub fn contains(&self, id: GlobalId) -> bool {
        self.globals.get(id).is_some_and(|global| self.global(&global.name) == Some(id))
    }

    pub fn tidy_order(&mut self) {
        self.order = self.order.iter().copied().filter(|&id| self.contains(id)).collect();
    }

    /// The global of this name, which is added if there is none.
    pub fn declare(&mut self, name: &str, kind: impl FnOnce() -> GlobalKind) -> GlobalId {
        self.global(name).unwrap_or_else(|| {
            let global = Global::new(name.into(), kind());
            let address_space = if global.function().is_some() { self.layout.program_space() } else { 0 };
            self.add(Global { address_space, ..global })
        })
    }

    pub fn address_of(&self, id: GlobalId) -> Operand {
        ConstantKind::Global(id).of(&Type::Ptr(self.globals[id].address_space)).into()
    }

    /// A call from `body` of the named function, which is declared if need be.
    pub fn call(&mut self, body: &Body, name: &str, result: Type, mut operands: Vec<Operand>) -> Instruction {
        let declared = Function::new(result.clone(), operands.iter().map(|operand| body.type_of(operand).clone()));
        let (convention, attributes, result_attributes, bundles) = Default::default();
        let (signature, argument_attributes) = (declared.signature.clone(), declared.param_attributes.clone());
        let call = Call { signature, convention, attributes, result_attributes, argument_attributes, bundles };
        let callee = self.declare(name, || GlobalKind::Function(declared));
        operands.insert(0, self.address_of(callee));
        Instruction::new(Opcode::Call(call.into()), result, operands)
    }
}

impl Global {
    pub fn variable_mut(&mut self) -> Option<&mut Variable> {
        match &mut self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn function_mut(&mut self) -> Option<&mut Function> {
        match &mut self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }
}

impl Function {
    /// A declaration without attributes.
    pub fn new(result: Type, params: impl IntoIterator<Item = Type>) -> Self {
        let signature = Arc::new(FunctionType { result, params: params.into_iter().collect(), variadic: false });
        let (convention, attributes, result_attributes, body) = Default::default();
        let param_attributes = vec![Attributes::default(); signature.params.len()];
        Self { signature, convention, attributes, result_attributes, param_attributes, body }
    }
}

impl Attributes {
    pub fn with(&self, name: &str, value: AttributeValue) -> Self {
        Self::sorted(self.iter().cloned().chain([Attribute { name: name.into(), value }]))
    }

    pub fn without(&self, name: &str) -> Self {
        Self(self.iter().filter(|attribute| &*attribute.name != name).cloned().collect())
    }
}

impl ConstantKind {
    pub fn of(self, ty: &Type) -> Constant {
        Constant { ty: ty.clone(), kind: self }
    }
}

impl From<Constant> for Operand {
    fn from(constant: Constant) -> Self {
        Operand::Constant(constant)
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Operand::Local(value)
    }
}

impl Type {
    pub fn array(element: Type, len: u64) -> Type {
        Type::Array(crate::ArrayType { element, len }.into())
    }

    pub fn vector(element: Type, len: u32) -> Type {
        Type::Vector(VectorType { element, len, scalable: false }.into())
    }

    /// A type with as many lanes, each of type `element`.
    pub fn with_scalar(&self, element: Type) -> Type {
        match self.vector_shape() {
            Some((len, scalable)) => Type::Vector(VectorType { element, len, scalable }.into()),
            None => element,
        }
    }

    /// How the name of an overloaded intrinsic spells a scalar or a vector.
    pub fn suffix(&self) -> String {
        match self {
            Type::Vector(vector) => {
                format!("{}v{}{}", if vector.scalable { "nx" } else { "" }, vector.len, vector.element.suffix())
            }
            Type::Float(FloatFormat::BFloat) => "bf16".into(),
            Type::Float(format) => format!("f{}", format.width()),
            Type::Ptr(space) => format!("p{space}"),
            _ => self.to_string(),
        }
    }
}
