//! Variables, aliases and the heads of functions.

use super::operation::check_type;
use super::{Checked, Extent, Verifier, VerifyError, at, check_align, require};
use crate::{Function, Global, GlobalKind, Linkage, Module, Type, display_name};
use rustc_hash::FxHashMap;

impl Verifier<'_> {
    pub(super) fn global(&mut self, global: &Global) -> Checked {
        use Linkage::*;
        check_align(global.align)?;
        global.details.constants.iter().try_for_each(|(_, constant)| self.constant(constant))?;
        let (what, defined) = match &global.kind {
            GlobalKind::Variable(variable) => {
                let ty = &variable.ty;
                let storable = !matches!(ty, Type::Label | Type::Metadata | Type::Token);
                require!(storable && self.extent(ty) != Extent::Scalable, "a global cannot have type `{ty}`");
                if let Some(initializer) = &variable.initializer {
                    self.check_sized(ty, "a global with an initialiser")?;
                    check_type("the initialiser", &initializer.ty, ty)?;
                    self.constant(initializer)?;
                }
                ("a variable", variable.initializer.is_some())
            }
            GlobalKind::Function(function) => {
                self.function_head(function, global.name.starts_with("llvm."))?;
                ("a function", function.body.is_some())
            }
            GlobalKind::Alias { aliasee: target, .. } | GlobalKind::IFunc { resolver: target, .. } => {
                check_type("the target", &target.ty, &Type::Ptr(global.address_space))?;
                self.constant(target)?;
                ("an alias", true)
            }
        };
        let fits = match global.linkage {
            External => true,
            ExternWeak => !defined,
            Common | Appending => defined && global.variable().is_some(),
            _ => defined,
        };
        let state = if defined { "defined" } else { "only declared" };
        require!(fits, "{what} that is {state} cannot have the linkage `{}`", global.linkage.keyword());
        Ok(())
    }

    fn function_head(&mut self, function: &Function, is_intrinsic: bool) -> Checked {
        let Function { signature, param_attributes, body, .. } = function;
        require!(param_attributes.len() == signature.params.len(), "each parameter needs a list of attributes");
        require!(!signature.params.contains(&Type::Label), "a parameter cannot be a label");
        for ty in signature.params.iter().chain([&signature.result]) {
            require!(
                is_intrinsic || !matches!(ty, Type::Metadata | Type::Token),
                "only an intrinsic can take or return `{ty}`"
            );
        }
        if let Some(body) = body {
            require!(!is_intrinsic, "an intrinsic cannot have a body");
            let types = body.params.iter().map(|&param| body.values.get(param).map(|param| &param.ty));
            require!(types.eq(signature.params.iter().map(Some)), "the parameters differ from the type `{signature}`");
        }
        let params = signature.params.iter().zip(param_attributes);
        self.signature_attributes((&signature.result, &function.result_attributes), params)
    }
}

/// So that following aliases always ends.
pub(super) fn check_alias_cycles(module: &Module) -> Result<(), VerifyError> {
    let mut finished = FxHashMap::default();
    let mut stack = Vec::new();
    for &root in &module.order {
        stack.push((root, false));
        while let Some((id, leaving)) = stack.pop() {
            let Global { kind: GlobalKind::Alias { aliasee, .. }, name, offset, .. } = &module.globals[id] else {
                continue;
            };
            match finished.insert(id, leaving || finished.contains_key(&id)) {
                Some(false) if !leaving => {
                    return Err(at(*offset)(format!("the alias `@{}` refers to itself", display_name(name))));
                }
                Some(_) => {}
                None => {
                    stack.push((id, true));
                    stack.extend(module.globals_in(aliasee).into_iter().map(|target| (target, false)));
                }
            }
        }
    }
    Ok(())
}
