//! `glob.bool`: a variable with two values becomes an `i1` that says which.

use super::{
    address::integer,
    program::{Program, Site},
    usage::{Kind, Usage},
};
use crate::{Form, Origin};
use lockstep_ir::{Access, CastOp, GlobalId, Instruction, Opcode, Operand, Type};
use rustc_hash::FxHashMap;

pub const BOOL: &str = "glob.bool";

const BYTE: Access = Access { align: Some(1), atomic: None };

pub fn truth(value: bool) -> Operand {
    integer(&Type::BOOL, value.into()).into()
}

impl Program<'_> {
    pub fn load_flag(&mut self, flag: GlobalId, before: Site) -> Operand {
        self.insert(Instruction::new(Opcode::Load(BYTE), Type::BOOL, vec![self.module.address_of(flag)]), before).into()
    }

    pub fn store_flag(&mut self, flag: GlobalId, value: Operand, before: Site) {
        self.insert(
            Instruction::new(Opcode::Store(BYTE), Type::Void, vec![value, self.module.address_of(flag)]),
            before,
        );
    }
}

pub fn shrink(program: &mut Program<'_>, usage: &Usage) -> bool {
    let (first, ty) = (&usage.initializer, &usage.initializer.ty);
    let Some(second) = usage.stored_constant(program) else { return false };
    let is_worth_it = matches!(ty, Type::Int(2..) | Type::Struct(_) | Type::Array(_));
    if !is_worth_it || !usage.is_plain_scalar(program) || !program.take_step(BOOL) {
        return false;
    }
    let loads: Vec<_> =
        usage.of_kind(Kind::Load).map(|load| (load.site, program.load_flag(usage.id, load.site))).collect();
    let bits: FxHashMap<_, _> = loads.iter().cloned().collect();
    for store in usage.writes().map(|store| store.site) {
        let bit = match &program.instruction(store).operands[0] {
            &Operand::Local(copied) => bits[&store.with(copied)].clone(),
            value => truth(*value == second.clone().into()),
        };
        program.store_flag(usage.id, bit, store);
        program.remove(store);
    }
    let is_bit = matches!(ty, Type::Int(_)) && (first, second) == (&integer(ty, 0), &integer(ty, 1));
    for (load, bit) in loads {
        let (opcode, operands) = match is_bit {
            true => (Opcode::Cast(CastOp::ZExt), vec![bit]),
            false => (Opcode::Select, vec![bit, second.clone().into(), first.clone().into()]),
        };
        let name = program.instruction_mut(load).name.take();
        let value = program.insert(Instruction { name, ..Instruction::new(opcode, ty.clone(), operands) }, load);
        program.replace(load, value.into());
    }
    program.set_initializer(usage.id, integer(&Type::BOOL, 0));
    let global = &mut program.module.globals[usage.id];
    (global.align, global.metadata) = Default::default();
    let origin = program.origin(usage.id);
    let form = if origin.form == Form::Bytes { Form::Flag } else { Form::HeapFlag };
    program.set_origin(usage.id, Origin { form, ..origin });
    true
}
