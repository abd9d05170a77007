//! `glob.dead-store` and `glob.root-store`: writes to a variable that is never read.

use super::{
    address::locate,
    program::{Program, Site},
    usage::{Kind, Usage, Use},
};
use lockstep_ir::{Global, Linkage, Opcode, Operand, Type};

pub const DEAD_STORE: &str = "glob.dead-store";
pub const ROOT_STORE: &str = "glob.root-store";

/// A type with more parts than this is taken to hold a pointer.
const MAX_TYPES: usize = 20;

/// Whether a leak checker scans it at exit. A block that only it points to is then no leak, and must not become one.
pub fn is_root(global: &Global) -> bool {
    let variable = global.variable().filter(|_| global.linkage != Linkage::Private);
    let mut pending = Vec::from_iter(variable.map(|variable| &variable.ty));
    for _ in 0..MAX_TYPES {
        match pending.pop().map(Type::scalar) {
            None => return false,
            Some(Type::Ptr(_)) => return true,
            Some(Type::Struct(structure)) if structure.opaque => return true,
            Some(Type::Struct(structure)) => {
                pending.extend(structure.fields.iter().filter(|field| field.scalar().number_width().is_none()))
            }
            Some(Type::Array(array)) => pending.push(&array.element),
            Some(_) => {}
        }
    }
    !pending.is_empty()
}

pub fn delete_stores(program: &mut Program<'_>, usage: &Usage) -> bool {
    let is_root = is_root(&program.module.globals[usage.id]);
    let doomed = |write: &Use| if is_root { with_its_feeders(program, write) } else { Some(vec![write.site]) };
    let doomed: Vec<_> = usage.writes().filter(|write| !write.is_merged).filter_map(doomed).flatten().collect();
    let fires = !doomed.is_empty() && program.take_step(if is_root { ROOT_STORE } else { DEAD_STORE });
    if fires {
        doomed.into_iter().for_each(|site| program.remove(site));
    }
    fires
}

/// A write and all that computes its value, if no allocation outlives them.
fn with_its_feeders(program: &Program<'_>, write: &Use) -> Option<Vec<Site>> {
    let mut chain = vec![write.site];
    if write.kind == Kind::CopyTo {
        let Operand::Constant(from) = &program.instruction(write.site).operands[2] else { return None };
        return program.module.globals[locate(program.module, from)?.0].variable()?.constant.then_some(chain);
    }
    let mut next = program.operand_site(write.site, if write.kind == Kind::Fill { 2 } else { 0 });
    while let Some(site) = next {
        let instruction = program.instruction(site);
        (program.code(site.function).use_count(site.value) == 1).then_some(())?;
        chain.push(site);
        next = match instruction.opcode {
            Opcode::Cast(_) | Opcode::Freeze | Opcode::FNeg | Opcode::ExtractValue(_) => program.operand_site(site, 0),
            Opcode::GetElementPtr(_)
                if instruction.operands[1..].iter().all(|it| matches!(it, Operand::Constant(_))) =>
            {
                program.operand_site(site, 0)
            }
            _ if matches!(program.library_callee(site), Some("malloc" | "calloc")) => None,
            _ => return None,
        };
    }
    Some(chain)
}
