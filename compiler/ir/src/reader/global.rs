//! Variables, aliases and functions, and the names of globals.

use super::attribute::Position;
use super::body::{Numbering, Param};
use super::lexer::Token;
use super::{Parsed, Parser, fail};
use crate::{AttributeValue, Attributes, FUNCTION_CONSTANTS, Function, FunctionType, Global, GlobalId, GlobalKind};
use crate::{Linkage, Name, Type, Variable, display_name};
use rustc_hash::FxHashMap;
use std::{borrow::Cow, ops::Range, sync::Arc};

#[derive(Default)]
pub(super) struct GlobalTable {
    awaited: FxHashMap<GlobalId, Awaited>,
    numbering: Numbering,
    /// The function and block of each `blockaddress`.
    pub block_addresses: Vec<(GlobalId, Name, Range<usize>)>,
    pub comdat_uses: Vec<(Name, Range<usize>)>,
}

/// A global that is used but not yet defined.
struct Awaited {
    first_use: Range<usize>,
    space: Option<u32>,
    called_as: Option<Arc<FunctionType>>,
}

impl GlobalTable {
    pub fn note_call(&mut self, callee: GlobalId, signature: &Arc<FunctionType>) {
        if let Some(awaited) = self.awaited.get_mut(&callee) {
            awaited.called_as.get_or_insert_with(|| signature.clone());
        }
    }
}

/// A global whose parts are still to be read.
fn blank(name: Name) -> Global {
    let variable = Variable {
        ty: Type::Void,
        constant: false,
        thread_local: false,
        externally_initialized: false,
        initializer: None,
    };
    Global::new(name, GlobalKind::Variable(variable))
}

fn check_space(name: &str, span: Range<usize>, actual: u32, used: Option<u32>) -> Parsed<()> {
    match used.filter(|&used| used != actual).map(Type::Ptr) {
        Some(used) => {
            fail(span, format!("`@{}` has type `{}`, but is used as `{used}`", display_name(name), Type::Ptr(actual)))
        }
        None => Ok(()),
    }
}

impl<'a> Parser<'a> {
    /// Passes the name of a global, which must be in `space` if that is given.
    pub(super) fn use_global(&mut self, space: Option<u32>) -> Parsed<GlobalId> {
        let (span, name) = (self.span(), self.name(Token::Global)?);
        let Some(id) = self.module.global(&name) else {
            let id = self.add_global(blank(name.into()));
            self.globals.awaited.insert(id, Awaited { first_use: span, space, called_as: None });
            return Ok(id);
        };
        let known = match self.globals.awaited.get_mut(&id) {
            Some(awaited) => {
                awaited.space = awaited.space.or(space);
                awaited.space.unwrap_or(0)
            }
            None => self.module.globals[id].address_space,
        };
        check_space(&name, span, known, space).map(|()| id)
    }

    fn add_global(&mut self, global: Global) -> GlobalId {
        self.module.by_name.insert(global.name.clone(), self.module.globals.next_key());
        self.module.globals.push(global)
    }

    fn define_global(&mut self, global: Global, span: Range<usize>) -> Parsed<()> {
        let id = match self.module.global(&global.name) {
            None => self.add_global(global),
            Some(id) => {
                let Some(awaited) = self.globals.awaited.remove(&id) else {
                    return fail(span, format!("`@{}` is defined twice", display_name(&global.name)));
                };
                check_space(&global.name, awaited.first_use, global.address_space, awaited.space)?;
                self.module.globals[id] = global;
                id
            }
        };
        self.module.order.push(id);
        Ok(())
    }

    /// Declares the intrinsics that were only called. Any other global that is still awaited is an error.
    pub(super) fn declare_intrinsics(&mut self) -> Parsed<()> {
        let mut awaited: Vec<_> = self.globals.awaited.drain().collect();
        awaited.sort_by_key(|(id, _)| *id);
        for (id, Awaited { first_use, space, called_as }) in awaited {
            let global = &mut self.module.globals[id];
            let Some(signature) = called_as.filter(|_| global.name.starts_with("llvm.")) else {
                return fail(first_use, format!("`@{}` is not defined", display_name(&global.name)));
            };
            global.kind = GlobalKind::Function(Function {
                param_attributes: vec![Attributes::default(); signature.params.len()],
                signature,
                convention: None,
                attributes: Attributes::default(),
                result_attributes: Attributes::default(),
                body: None,
            });
            global.address_space = space.unwrap_or(0);
            global.offset = first_use.start as u32;
            global.details.implicit = true;
            self.module.order.push(id);
        }
        Ok(())
    }

    fn defined_name(&mut self) -> Parsed<(Name, Range<usize>)> {
        let (span, name) = (self.span(), self.name(Token::Global)?);
        Ok((self.globals.numbering.assign(Some(name), &span)?.into(), span))
    }

    /// From the linkage to the DLL storage class. Returns whether a linkage was written.
    fn linkage(&mut self, global: &mut Global) -> bool {
        let linkage = self.eat_keyword(Linkage::from_keyword);
        global.linkage = linkage.unwrap_or_default();
        global.details.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        if !self.eat_word("default") {
            global.details.visibility = self.eat_one_of(&["hidden", "protected"]);
        }
        global.details.dll_storage = self.eat_one_of(&["dllimport", "dllexport"]);
        linkage.is_some()
    }

    fn unnamed_addr_and_space(&mut self, global: &mut Global, default_space: u32) -> Parsed<()> {
        global.unnamed_addr = self.eat_word("unnamed_addr");
        global.details.local_unnamed_addr = self.eat_word("local_unnamed_addr");
        global.address_space = self.address_space()?.unwrap_or(default_space);
        Ok(())
    }

    /// Reads a clause such as `section "name"`, if one stands here.
    fn global_clause(&mut self, global: &mut Global) -> Parsed<bool> {
        let (start, details) = (self.start(), &mut global.details);
        let text = match self.word() {
            "section" => Some(&mut details.section),
            "partition" => Some(&mut details.partition),
            "code_model" => Some(&mut details.code_model),
            "gc" => Some(&mut details.gc),
            _ => None,
        };
        let sanitizers =
            ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_address_dyninit", "sanitize_memtag"];
        if let Some(slot) = text {
            self.advance();
            *slot = Some(self.string()?);
        } else if self.eat_word("align") {
            global.align = Some(self.number()?);
        } else if self.eat_word("comdat") {
            let written =
                (self.token == Token::OpenParen).then(|| self.parenthesised(|parser| parser.name(Token::Comdat)));
            let name =
                written.transpose()?.filter(|name| *name != *global.name).map_or(global.name.clone(), Name::from);
            self.globals.comdat_uses.push((name.clone(), self.since(start)));
            details.comdat = Some(name);
        } else if let Some(sanitizer) = self.eat_one_of(&sanitizers) {
            details.sanitizers.push(sanitizer);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `@name = ...`
    pub(super) fn variable_or_alias(&mut self) -> Parsed<()> {
        let (name, span) = self.defined_name()?;
        self.expect(Token::Equals)?;
        let mut global = Global { offset: span.start as u32, ..blank(name) };
        let declared = self.linkage(&mut global) && matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
        let start = self.start();
        let thread_local = self.eat_word("thread_local");
        if thread_local {
            if self.token == Token::OpenParen {
                let models = ["localdynamic", "initialexec", "localexec"];
                self.parenthesised(|parser| parser.one_of("a model of thread-local storage", &models))?;
            }
            global.details.thread_local = Some(self.intern(&self.written_since(start)));
        }
        self.unnamed_addr_and_space(&mut global, 0)?;
        let externally_initialized = self.eat_word("externally_initialized");
        let kinds = ["global", "constant", "alias", "ifunc"];
        let kind = self.one_of("`global`, `constant`, `alias` or `ifunc`", &kinds)?;
        global.kind = if let "alias" | "ifunc" = kind {
            let ty = self.type_and_comma()?;
            // An expression stands here without its type.
            let target = self.expression()?.map_or_else(|| self.typed_constant(), Ok)?;
            if let Type::Ptr(space) = target.ty {
                global.address_space = space;
            }
            if kind == "alias" {
                GlobalKind::Alias { ty, aliasee: target }
            } else {
                GlobalKind::IFunc { ty, resolver: target }
            }
        } else {
            let ty = self.value_type()?;
            let initializer = (!declared).then(|| self.constant(ty.clone())).transpose()?;
            let constant = kind == "constant";
            GlobalKind::Variable(Variable { ty, constant, thread_local, externally_initialized, initializer })
        };
        let mut metadata = Vec::new();
        while self.eat(Token::Comma) {
            if self.token == Token::MetadataName {
                metadata.push(self.attachment()?);
            } else if !self.global_clause(&mut global)? {
                return self.expected("a property of a global, such as `align` or `section`");
            }
        }
        global.metadata = metadata.into();
        global.details.attributes = self.attributes(Position::Function)?;
        self.define_global(global, span)
    }

    /// `declare ...` or `define ...`
    pub(super) fn function(&mut self) -> Parsed<()> {
        let mut global = Global { offset: self.start() as u32, ..blank(Name::default()) };
        let defined = self.advance() == "define";
        let mut metadata = Vec::new();
        while !defined && self.token == Token::MetadataName {
            metadata.push(self.attachment()?);
        }
        self.linkage(&mut global);
        let convention = self.convention()?;
        let result_attributes = self.attributes(Position::Value)?;
        let (start, result) = (self.start(), self.ty()?);
        self.check_result_type(&result, start)?;
        let span;
        (global.name, span) = self.defined_name()?;
        let mut param_attributes = Vec::new();
        let (params, variadic) = self.params(|parser| {
            let (start, ty) = (parser.start(), parser.value_type()?);
            param_attributes.push(parser.attributes(Position::Value)?);
            let name: Option<Cow<'a, str>> =
                (parser.token == Token::Local).then(|| parser.name(Token::Local)).transpose()?;
            Ok(Param { ty, name, span: parser.since(start) })
        })?;
        let signature = self.types.function(result, params.iter().map(|param| param.ty.clone()).collect(), variadic);
        self.unnamed_addr_and_space(&mut global, self.module.layout.program_space())?;
        let mut attributes = self.attributes(Position::Function)?;
        global.align = attributes.int("align");
        if global.align.is_some() {
            let rest = attributes.iter().filter(|a| &*a.name != "align" || !matches!(a.value, AttributeValue::Int(_)));
            attributes = Attributes(rest.cloned().collect());
        }
        while self.global_clause(&mut global)? {}
        for keyword in FUNCTION_CONSTANTS {
            if self.eat_word(keyword) {
                global.details.constants.push((keyword, self.typed_constant()?));
            }
        }
        while defined && self.token == Token::MetadataName {
            metadata.push(self.attachment()?);
        }
        global.metadata = metadata.into();
        let body = defined.then(|| self.body(params)).transpose()?;
        let function = Function { signature, convention, attributes, result_attributes, param_attributes, body };
        self.define_global(Global { kind: GlobalKind::Function(function), ..global }, span)
    }
}
