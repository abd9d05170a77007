//! Scalable vectors, by checking copies of the functions in which `vscale` is a number.

use crate::{Subject, Verdict};
use lockstep_bits::Bits;
use lockstep_ir::{
    AttributeValue, Body, Constant, ConstantKind, DataLayout, Function, FunctionType, Instruction, Module, Opcode,
    Operand, Type,
};
use std::sync::Arc;

/// A `vscale_range` of up to this many values is checked whole. Of any other, only the first two are.
const MAX_INSTANCES: usize = 5;
const MAX_VSCALE: u32 = 1 << 16;

/// The least and, if there is one, the greatest `vscale`.
fn range(function: &Function) -> Option<(u32, Option<u32>)> {
    let Some(AttributeValue::Text(text)) = function.attributes.get("vscale_range") else { return Some((1, None)) };
    let (low, high) = text.split_once(',').unwrap_or((text, text));
    let (low, high): (u32, u32) = (low.trim().parse().ok()?, high.trim().parse().ok()?);
    (low.is_power_of_two() && low <= MAX_VSCALE && (high == 0 || low <= high))
        .then_some((low, (high > 0).then_some(high)))
}

fn fixed(ty: &Type, vscale: u32) -> Type {
    ty.replaced(&|part| match part.vector_shape()? {
        (len, true) => Some(Type::vector(part.scalar().clone(), len.saturating_mul(vscale))),
        _ => Some(part.clone()),
    })
}

fn is_scalable(ty: &Type) -> bool {
    fixed(ty, 1) != *ty
}

fn mentions_vscale(subject: Subject<'_>) -> bool {
    let body = subject.function.body.as_ref();
    let mentions = |instruction: &Instruction| {
        let mut copy = instruction.clone();
        Instance { vscale: 1 }.retype(&mut copy);
        copy != *instruction || subject.module.called_intrinsic(instruction) == Some("vscale")
    };
    body.is_some_and(|body| body.values.values().any(mentions))
}

/// `None` if the functions do not depend on `vscale`.
pub(crate) fn check_instances(
    sides: [Subject<'_>; 2],
    check: &mut dyn FnMut([Subject<'_>; 2]) -> Verdict,
) -> Option<Verdict> {
    if !sides.into_iter().any(mentions_vscale) {
        return None;
    }
    let [Some((low, high)), Some((new_low, new_high))] = sides.map(|side| range(side.function)) else {
        return Some(Verdict::Unsupported("this vscale_range".into()));
    };
    if new_low > low || new_high.unwrap_or(u32::MAX) < high.unwrap_or(u32::MAX) {
        return Some(Verdict::Unknown("the target's vscale_range is narrower than the source's".into()));
    }
    let permitted =
        (0..=MAX_INSTANCES).map(|step| low << step).filter(|&vscale| high.is_none_or(|high| vscale <= high));
    let permitted: Vec<_> = permitted.collect();
    let tried = if permitted.len() > MAX_INSTANCES { &permitted[..2] } else { &permitted };
    let (mut worst, mut covered) = (Verdict::Proved, Vec::new());
    for &vscale in tried {
        let [Some(source), Some(target)] = sides.map(|side| Instance { vscale }.module(side)) else {
            return Some(Verdict::Unsupported("a scalable vector in memory that has padding".into()));
        };
        let subject = |module, Subject { id, .. }| Subject { module, id, function: function_in(module, id) };
        match check([subject(&source, sides[0]), subject(&target, sides[1])]) {
            Verdict::Refuted(mut counterexample) => {
                counterexample.summary.insert_str(0, &format!("with vscale = {vscale}, "));
                return Some(Verdict::Refuted(counterexample));
            }
            holds @ (Verdict::Proved | Verdict::Bounded(_)) => worst = worst.worse(holds),
            Verdict::Timeout if covered.len() >= 2 => break,
            undecided => return Some(undecided),
        }
        covered.push(vscale.to_string());
    }
    let bound = format!("vscale is {}", covered.join(" or "));
    Some(match worst {
        _ if covered.len() == permitted.len() => worst,
        Verdict::Bounded(loops) => Verdict::Bounded(format!("{bound}, and {loops}")),
        _ => Verdict::Bounded(bound),
    })
}

fn function_in(module: &Module, id: lockstep_ir::GlobalId) -> &Function {
    module.globals[id].function().expect("the copy of a function")
}

struct Instance {
    vscale: u32,
}

impl Instance {
    /// `None` if the function under check has no faithful copy. Any other function then stays as it is.
    fn module(&self, subject: Subject<'_>) -> Option<Module> {
        let mut module = subject.module.clone();
        for (id, global) in subject.module.globals.iter() {
            let original = if id == subject.id { Some(subject.function) } else { global.function() };
            match original.map(|function| self.function(&mut module, function)) {
                Some(Some(copy)) => *module.globals[id].function_mut()? = copy,
                Some(None) if id == subject.id => return None,
                _ => {}
            }
        }
        Some(module)
    }

    fn function(&self, module: &mut Module, function: &Function) -> Option<Function> {
        let mut copy = Function { signature: self.signature(&function.signature), ..function.clone() };
        if let (Some(old), Some(new)) = (&function.body, &mut copy.body) {
            for instruction in new.values.values_mut() {
                self.fix_layout(module, old, instruction)?;
                self.fix_intrinsic(module, old, instruction);
                self.retype(instruction);
            }
        }
        Some(copy)
    }

    /// A scalable type is aligned as its shortest form is, and is `vscale` times as large.
    fn fix_layout(&self, module: &Module, body: &Body, instruction: &mut Instruction) -> Option<()> {
        let layout = &module.layout;
        let (ty, align, is_preferred) = match &mut instruction.opcode {
            Opcode::Load(access) => (&instruction.ty, Some(&mut access.align), false),
            Opcode::Store(access) => (body.type_of(&instruction.operands[0]), Some(&mut access.align), false),
            Opcode::Alloca { element, align } => (&*element, Some(align), true),
            Opcode::GetElementPtr(element) => (&*element, None, false),
            _ => (&Type::Void, None, false),
        };
        if let Some(align) = align.filter(|_| is_scalable(ty)) {
            let shortest = fixed(ty, 1);
            align.get_or_insert(if is_preferred {
                layout.preferred_align(&shortest)
            } else {
                layout.abi_align(&shortest)
            });
        }
        let fits = |operand: &Operand| !matches!(operand, Operand::Constant(it) if !self.steps_rightly(layout, it));
        (self.grows_rightly(layout, ty) && instruction.operands.iter().all(fits)).then_some(())
    }

    fn grows_rightly(&self, layout: &DataLayout, ty: &Type) -> bool {
        let (shortest, actual) = (fixed(ty, 1), fixed(ty, self.vscale));
        let grows = |size: fn(&DataLayout, &Type) -> Option<u64>| {
            size(layout, &shortest).and_then(|it| it.checked_mul(self.vscale.into())) == size(layout, &actual)
        };
        shortest == *ty || grows(DataLayout::store_size) && grows(DataLayout::alloc_size)
    }

    /// Whether the types of its `getelementptr` expressions do.
    fn steps_rightly(&self, layout: &DataLayout, constant: &Constant) -> bool {
        let parts: &[_] = match &constant.kind {
            ConstantKind::Aggregate(members) => members,
            ConstantKind::Expr(expr) => match &expr.opcode {
                Opcode::GetElementPtr(element) if !self.grows_rightly(layout, element) => return false,
                _ => &expr.operands,
            },
            _ => &[],
        };
        parts.iter().all(|part| self.steps_rightly(layout, part))
    }

    fn fix_intrinsic(&self, module: &mut Module, body: &Body, call: &mut Instruction) {
        let part = match (
            module.called_intrinsic(call).map(|name| name.trim_start_matches("experimental.")),
            &call.operands[..],
        ) {
            (Some("vector.extract"), [_, _, _]) => &call.ty,
            (Some("vector.insert"), [_, _, part, _]) => body.type_of(part),
            (Some("vscale"), [_]) => return self.give_vscale(module, body, call),
            _ => return,
        };
        if is_scalable(part)
            && let Some(Operand::Constant(Constant { kind: ConstantKind::Bits(index), .. })) = call.operands.last_mut()
        {
            *index = Bits::new(index.width(), index.low_u64().saturating_mul(self.vscale.into()));
        }
    }

    /// The result is still that of a call, which keeps its attributes.
    fn give_vscale(&self, module: &mut Module, body: &Body, instruction: &mut Instruction) {
        let (&Type::Int(width), Opcode::Call(old)) = (&instruction.ty, &instruction.opcode) else { return };
        let fits = self.vscale.ilog2() < width;
        let value = if fits { ConstantKind::Bits(Bits::new(width, self.vscale.into())) } else { ConstantKind::Poison };
        let operands = vec![Operand::Constant(value.of(&instruction.ty))];
        let mut copy = module.call(body, &format!("llvm.ssa.copy.i{width}"), instruction.ty.clone(), operands);
        if let Opcode::Call(call) = &mut copy.opcode {
            Arc::make_mut(call).result_attributes = old.result_attributes.clone();
        }
        (instruction.opcode, instruction.operands) = (copy.opcode, copy.operands);
    }

    fn retype(&self, instruction: &mut Instruction) {
        instruction.ty = fixed(&instruction.ty, self.vscale);
        self.opcode(&mut instruction.opcode);
        for operand in &mut instruction.operands {
            if let Operand::Constant(constant) = operand {
                self.constant(constant);
            }
        }
    }

    fn opcode(&self, opcode: &mut Opcode) {
        match opcode {
            Opcode::GetElementPtr(element) | Opcode::Alloca { element, .. } => *element = fixed(element, self.vscale),
            Opcode::Call(call) | Opcode::Invoke(call) => {
                Arc::make_mut(call).signature = self.signature(&call.signature)
            }
            _ => {}
        }
    }

    fn signature(&self, signature: &FunctionType) -> Arc<FunctionType> {
        let params = signature.params.iter().map(|param| fixed(param, self.vscale)).collect();
        Arc::new(FunctionType { result: fixed(&signature.result, self.vscale), params, variadic: signature.variadic })
    }

    fn constant(&self, constant: &mut Constant) {
        constant.ty = fixed(&constant.ty, self.vscale);
        match &mut constant.kind {
            ConstantKind::Aggregate(members) => {
                Arc::make_mut(members).iter_mut().for_each(|member| self.constant(member))
            }
            ConstantKind::Expr(expr) => {
                let expr = Arc::make_mut(expr);
                self.opcode(&mut expr.opcode);
                expr.operands.iter_mut().for_each(|operand| self.constant(operand));
            }
            _ => {}
        }
    }
}
