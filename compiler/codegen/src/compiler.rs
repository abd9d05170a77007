//! A module, function by function.

use crate::{
    Backend, Error, Hints,
    assembly::{Definition, Unit},
    dag::Profile,
    data::{Symbols, Writer, is_emitted},
    machine,
    rule_sets::Rules,
    translate::{Context, WIDE_DIVISION, WIDE_DIVISION_PREFIX, translate},
};
use lockstep_ir::{DataLayout, GlobalId, Module, Name};
use std::collections::BTreeMap;

/// Compiles any number of modules for one target.
pub struct Compiler<'a> {
    backend: &'a dyn Backend,
    rules: Rules,
    /// Whether the combiner and the target's merging rules run.
    pub optimises: bool,
}

#[derive(Default)]
pub struct Compiled {
    pub unit: Unit,
    pub hints: BTreeMap<Name, Hints>,
    /// How often each rule was applied.
    pub firings: BTreeMap<Name, u64>,
}

impl<'a> Compiler<'a> {
    pub fn new(backend: &'a dyn Backend) -> Self {
        Self { backend, rules: Rules::new(backend), optimises: true }
    }

    /// As [`adopt_layout`]. Call it before anything else reads the module.
    pub fn adopt(&self, module: &mut Module) -> Result<(), Error> {
        adopt_layout(self.backend, module)
    }

    /// The module must have been [adopted](Compiler::adopt). An error's offset is in its text.
    pub fn compile(&self, module: &Module) -> Result<Compiled, Error> {
        let mut compiled = Compiled::default();
        self.add(module, &mut compiled)?;
        let mut symbols = compiled.unit.symbols.values();
        if symbols.any(|symbol| symbol.name.starts_with(WIDE_DIVISION_PREFIX) && symbol.definition == Definition::None)
        {
            let mut division = lockstep_ir::read(WIDE_DIVISION).expect("it is well formed");
            self.adopt(&mut division).and_then(|()| self.add(&division, &mut compiled))?;
        }
        compiled.unit.enter(".note.GNU-stack");
        Ok(compiled)
    }

    fn add(&self, module: &Module, compiled: &mut Compiled) -> Result<(), Error> {
        if !module.assembly.is_empty() {
            return Err(Error::unsupported(0, "`module asm`"));
        }
        let symbols = Symbols::declare(module, self.backend.platform(), &mut compiled.unit)?;
        compiled.unit.enter(".text");
        for &id in module.order.iter().filter(|&&id| is_emitted(&module.globals[id])) {
            let global = &module.globals[id];
            compiled.unit.origin = global.offset as usize;
            if compiled.unit.symbols[symbols.of(id)].definition != Definition::None {
                return Err(Error::unsupported(global.offset, "a second symbol of this name"));
            } else if global.function().is_some() {
                self.function(module, id, &symbols, compiled)?;
            } else {
                let mut writer = Writer { module, symbols: &symbols, unit: &mut compiled.unit };
                writer.define(id).map_err(|what| Error::unsupported(global.offset, &what))?;
            }
        }
        Ok(())
    }

    fn function(&self, module: &Module, id: GlobalId, symbols: &Symbols, compiled: &mut Compiled) -> Result<(), Error> {
        let (backend, global) = (self.backend, &module.globals[id]);
        let unsupported = |what: String| Error::unsupported(global.offset, &what);
        if let Some((keyword, _)) = global.details.constants.iter().find(|(keyword, _)| *keyword != "personality") {
            return Err(unsupported(format!("`{keyword}` data")));
        }
        let profile = Profile {
            word_bits: backend.word_bits(),
            features: backend.features(),
            has_zero_register: backend.registers().zero.is_some(),
            link_slack: backend.link_slack(),
            reaches_everywhere: backend.reaches_everywhere(),
        };
        let (mut dag, outline) =
            translate(Context { backend, module, symbols, unit: &mut compiled.unit }, profile, global)?;
        if self.optimises {
            dag.combine(&self.rules.combine);
        }
        dag.legalise(&self.rules);
        dag.select(&self.rules.lower).map_err(unsupported)?;
        if self.optimises {
            dag.merge(&self.rules.merge);
        }
        debug_assert_eq!(dag.check(), Ok(()));
        let hints = machine::finish(backend, &dag, &outline, (global, symbols.of(id)), &mut compiled.unit)
            .map_err(unsupported)?;
        compiled.hints.insert(global.name.clone(), hints);
        dag.firings.into_iter().for_each(|(name, count)| *compiled.firings.entry(name).or_default() += count);
        Ok(())
    }
}

/// Gives a module without a data layout that of the target. Fails if its own does not suit the target.
pub fn adopt_layout(backend: &dyn Backend, module: &mut Module) -> Result<(), Error> {
    let layout: DataLayout = backend.data_layout().parse().expect("a valid layout");
    let essentials = |layout: &DataLayout| (layout.is_big_endian(), layout.pointer_width(0), layout.index_width(0));
    if !module.layout.is_specified() {
        module.layout = layout;
    } else if essentials(&module.layout) != essentials(&layout) {
        let message =
            format!("the module's data layout does not suit this target, which has `{}`", backend.data_layout());
        return Err(Error { offset: 0, message });
    }
    Ok(())
}
