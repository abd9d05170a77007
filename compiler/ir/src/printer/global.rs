//! Variables, aliases and functions.

use super::locals::Label;
use super::name::quoted;
use super::types::write_params;
use super::{Locals, Printer, address_space, display_name, prefixed, when};
use crate::{ConstantKind, Function, Global, GlobalId, GlobalKind, Linkage, Opcode};
use std::fmt::{self, Display, Formatter};

/// From the linkage to the DLL storage class, each after a space.
fn linkage(global: &Global) -> impl Display {
    let declares_variable = global.variable().is_some_and(|variable| variable.initializer.is_none());
    let linkage = (global.linkage != Linkage::External || declares_variable).then(|| global.linkage.keyword());
    let details = &global.details;
    let rest =
        [details.dso_local.then_some("dso_local"), details.visibility.as_deref(), details.dll_storage.as_deref()];
    prefixed(" ", linkage.into_iter().chain(rest.into_iter().flatten()))
}

fn unnamed_addr(global: &Global) -> &'static str {
    if global.unnamed_addr { " unnamed_addr" } else { when(global.details.local_unnamed_addr, " local_unnamed_addr") }
}

/// `section` and the like, each after `prefix`.
fn write_clauses(f: &mut Formatter<'_>, global: &Global, prefix: &str) -> fmt::Result {
    let details = &global.details;
    let text = |f: &mut Formatter<'_>, keyword: &str, text: &Option<_>| {
        text.as_deref().map_or(Ok(()), |text| write!(f, "{prefix}{keyword} {}", quoted(text)))
    };
    text(f, "section", &details.section)?;
    text(f, "partition", &details.partition)?;
    text(f, "code_model", &details.code_model)?;
    prefixed(prefix, &details.sanitizers).fmt(f)?;
    details.comdat.iter().try_for_each(|name| write!(f, "{prefix}comdat(${})", display_name(name)))?;
    global.align.iter().try_for_each(|align| write!(f, "{prefix}align {align}"))?;
    text(f, "gc", &details.gc)
}

impl Printer<'_> {
    pub(super) fn write_global(&self, f: &mut Formatter<'_>, id: GlobalId) -> fmt::Result {
        let global = &self.module.globals[id];
        let (keyword, ty, value) = match &global.kind {
            GlobalKind::Function(function) => return self.write_function(f, id, function),
            GlobalKind::Variable(variable) => {
                (if variable.constant { "constant" } else { "global" }, &variable.ty, variable.initializer.as_ref())
            }
            GlobalKind::Alias { ty, aliasee } => ("alias", ty, Some(aliasee)),
            GlobalKind::IFunc { ty, resolver } => ("ifunc", ty, Some(resolver)),
        };
        let thread_local = match global.variable() {
            Some(variable) => {
                variable.thread_local.then(|| global.details.thread_local.as_deref().unwrap_or("thread_local"))
            }
            None => global.details.thread_local.as_deref(),
        };
        write!(
            f,
            "{} ={}{}{}",
            self.global_name(id),
            linkage(global),
            prefixed(" ", thread_local),
            unnamed_addr(global)
        )?;
        if let Some(variable) = global.variable() {
            let external = when(variable.externally_initialized, " externally_initialized");
            write!(f, "{}{external} {keyword} {ty}", address_space(global.address_space, 0))?;
            prefixed(" ", value.iter().map(|value| self.constant(value))).fmt(f)?;
        } else if let Some(target) = value {
            // LLVM wants these expressions without their type here.
            let untyped = |opcode: &Opcode| matches!(opcode, Opcode::GetElementPtr(_) | Opcode::Cast(_));
            match matches!(&target.kind, ConstantKind::Expr(expr) if untyped(&expr.opcode)) {
                true => write!(f, " {keyword} {ty}, {}", self.constant(target))?,
                false => write!(f, " {keyword} {ty}, {}", self.typed_constant(target))?,
            }
        }
        write_clauses(f, global, ", ")?;
        writeln!(
            f,
            "{}{}",
            self.attachments(", ", &global.metadata),
            self.function_attributes(&global.details.attributes)
        )
    }

    fn write_function(&self, f: &mut Formatter<'_>, id: GlobalId, function: &Function) -> fmt::Result {
        let (global, signature) = (&self.module.globals[id], &function.signature);
        let locals = function.body.as_ref().map(|body| Locals::renumbered(body, signature.variadic));
        let attachments = self.attachments(" ", &global.metadata);
        match locals {
            Some(_) => f.write_str("define")?,
            None => write!(f, "declare{attachments}")?,
        }
        write!(f, "{}{}", linkage(global), prefixed(" ", &function.convention))?;
        write!(
            f,
            "{} {} {}",
            prefixed(" ", function.result_attributes.iter()),
            signature.result,
            self.global_name(id)
        )?;
        let params =
            signature.params.iter().zip(&function.param_attributes).enumerate().map(|(index, (ty, attributes))| {
                let name = locals.as_ref().map(|locals| locals.value(locals.body.params[index]));
                fmt::from_fn(move |f| write!(f, "{ty}{}{}", prefixed(" ", attributes.iter()), prefixed(" ", &name)))
            });
        write_params(f, params, signature.variadic)?;
        let space = address_space(global.address_space, self.module.layout.program_space());
        write!(f, "{}{space}{}", unnamed_addr(global), self.function_attributes(&function.attributes))?;
        write_clauses(f, global, " ")?;
        for (keyword, constant) in &global.details.constants {
            write!(f, " {keyword} {}", self.typed_constant(constant))?;
        }
        if let Some(locals) = &locals {
            writeln!(f, "{attachments} {{")?;
            self.write_blocks(f, locals)?;
            f.write_str("}")?;
        }
        writeln!(f)
    }

    fn write_blocks(&self, f: &mut Formatter<'_>, locals: &Locals) -> fmt::Result {
        let body = locals.body;
        for &block in &body.order {
            match locals.blocks[block] {
                Label::Numbered(_) if block == body.entry() => {}
                label => writeln!(f, "{}{label}:", when(block != body.entry(), "\n"))?,
            }
            for &value in &body.blocks[block].instructions {
                f.write_str("  ")?;
                self.write_instruction(f, locals, value)?;
                writeln!(f, "{}", self.attachments(", ", &body.values[value].metadata))?;
            }
        }
        Ok(())
    }
}
