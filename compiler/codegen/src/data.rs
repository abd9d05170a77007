//! A module's symbols, and the contents of its variables.

use crate::{
    Error, Fallible, Platform,
    assembly::{Binding, Definition, Expr, Item, PRIVATE_PREFIX, SymbolId, SymbolKind, Unit, Visibility},
    dag::Kind,
};
use cranelift_entity::SecondaryMap;
use lockstep_bits::Word;
use lockstep_ir::{
    BinaryOp, CastOp, Constant, ConstantKind, DataLayout, Global, GlobalId, GlobalKind, Linkage, Module, Opcode, Type,
    Variable,
};

const DEFAULT_PRIORITY: u64 = 65535;

pub(crate) fn size_of(layout: &DataLayout, ty: &Type) -> Fallible<u64> {
    layout.alloc_size(ty).ok_or_else(|| format!("the size of `{ty}`"))
}

/// The type of a member of an aggregate, and its offset.
pub(crate) fn member<'a>(layout: &DataLayout, ty: &'a Type, index: i64) -> Fallible<(&'a Type, u64)> {
    let unknown = || format!("the layout of `{ty}`");
    let member = ty.member(index as u64).ok_or_else(unknown)?;
    match ty {
        Type::Struct(structure) => Ok((member, layout.field_offset(structure, index as usize).ok_or_else(unknown)?)),
        Type::Vector(_) if member.number_width().is_some_and(|width| width < 8 || !width.is_power_of_two()) => {
            Err(unknown())
        }
        _ => Ok((member, size_of(layout, member)?.wrapping_mul(index as u64))),
    }
}

pub(crate) struct Symbols {
    by_global: SecondaryMap<GlobalId, Option<SymbolId>>,
    platform: &'static Platform,
}

pub(crate) fn is_emitted(global: &Global) -> bool {
    let is_defined = match &global.kind {
        GlobalKind::Variable(variable) => variable.initializer.is_some(),
        GlobalKind::Function(function) => function.body.is_some(),
        _ => true,
    };
    is_defined && global.linkage != Linkage::AvailableExternally
}

/// A name of the IR keeps its backslashes, and bytes that are not UTF-8, as escapes.
fn symbol_name(global: &Global) -> Fallible<String> {
    if global.name.replace("\\5C", "").contains('\\') {
        return Err("a name that is not UTF-8".into());
    }
    let name = global.name.replace("\\5C", "\\");
    let prefix = match global.linkage {
        Linkage::Private => format!("{PRIVATE_PREFIX}."),
        _ if name.bytes().all(|byte| byte.is_ascii_digit()) => "__unnamed_".into(),
        _ => String::new(),
    };
    Ok(prefix + name.trim_start_matches('\u{1}'))
}

impl Symbols {
    pub fn declare(module: &Module, platform: &'static Platform, unit: &mut Unit) -> Result<Self, Error> {
        let mut symbols = SecondaryMap::new();
        for (id, global) in module.globals.iter().filter(|&(id, _)| module.contains(id)) {
            unit.origin = global.offset as usize;
            let symbol_id = unit.symbol(&symbol_name(global).map_err(|what| Error::unsupported(global.offset, &what))?);
            symbols[id] = Some(symbol_id);
            let (symbol, is_here) =
                (&mut unit.symbols[symbol_id], is_emitted(global) && !global.name.starts_with("llvm."));
            symbol.binding = match global.linkage {
                Linkage::ExternWeak => Binding::Weak,
                _ if global.linkage.is_local() || !is_here => Binding::Unstated,
                Linkage::External | Linkage::Common => Binding::Global,
                _ => Binding::Weak,
            };
            symbol.kind = match global.kind {
                _ if global.details.thread_local.is_some() && platform.thread_copies.is_none() => {
                    SymbolKind::ThreadLocal
                }
                GlobalKind::Function(_) if is_here => SymbolKind::Function,
                GlobalKind::Variable(_) if is_here => SymbolKind::Object,
                _ => SymbolKind::Unstated,
            };
            symbol.visibility = match global.details.visibility.as_deref() {
                Some("hidden") => Visibility::Hidden,
                Some("protected") => Visibility::Protected,
                _ => Visibility::Default,
            };
        }
        Ok(Self { by_global: symbols, platform })
    }

    pub fn of(&self, id: GlobalId) -> SymbolId {
        self.by_global[id].expect("each global has a symbol")
    }

    pub fn node(&self, module: &Module, id: GlobalId) -> Fallible<Kind> {
        let global = &module.globals[id];
        let is_thread_local = global.details.thread_local.is_some() && self.platform.thread_copies.is_none();
        if is_thread_local && !is_emitted(global) && !global.details.dso_local {
            return Err("a thread-local variable that may be in a shared library".into());
        }
        // Linking may put a smaller object, or none, in the place of a weak one. It keeps the largest of common ones.
        let is_certain = !global.linkage.is_interposable() || global.linkage == Linkage::Common;
        let size = global.variable().filter(|_| is_certain).and_then(|variable| module.layout.alloc_size(&variable.ty));
        let sized = global.variable().filter(|variable| module.layout.alloc_size(&variable.ty).is_some());
        let stated = sized.map_or(1, |it| global.align.unwrap_or(module.layout.abi_align(&it.ty)));
        let aligned_bits = global.variable().map_or(0, |_| stated.max(self.platform.variable_alignment).ilog2() as u8);
        Ok(Kind::Global { symbol: self.of(id), size: size.unwrap_or(0), aligned_bits, is_thread_local })
    }
}

pub(crate) struct Writer<'a> {
    pub module: &'a Module,
    pub symbols: &'a Symbols,
    pub unit: &'a mut Unit,
}

impl Writer<'_> {
    /// Anything but a function.
    pub fn define(&mut self, id: GlobalId) -> Fallible<()> {
        let (global, symbol) = (&self.module.globals[id], self.symbols.of(id));
        match (&global.kind, &*global.name) {
            (GlobalKind::Variable(list), "llvm.global_ctors") => self.routines(list, ".init_array"),
            (GlobalKind::Variable(list), "llvm.global_dtors") => self.routines(list, ".fini_array"),
            (_, name) if name.starts_with("llvm.") || global.details.section.as_deref() == Some("llvm.metadata") => {
                Ok(())
            }
            (GlobalKind::Variable(variable), _) => self.variable(global, variable, symbol),
            (GlobalKind::Alias { aliasee, .. }, _) => {
                self.unit.symbols[symbol].definition = Definition::Equal(self.expression(aliasee)?);
                Ok(())
            }
            _ => Err("an `ifunc`".into()),
        }
    }

    fn routines(&mut self, list: &Variable, section: &str) -> Fallible<()> {
        let Some(Constant { kind: ConstantKind::Aggregate(entries), .. }) = &list.initializer else { return Ok(()) };
        for entry in entries.iter() {
            let ConstantKind::Aggregate(fields) = &entry.kind else { continue };
            let [priority, routine, ..] = &fields[..] else { continue };
            let priority = self.expression(priority)?.addend as u64;
            self.unit.enter(&if priority == DEFAULT_PRIORITY {
                section.into()
            } else {
                format!("{section}.{priority}")
            });
            self.unit.push(Item::Align(self.module.layout.abi_align(&routine.ty)));
            self.constant(routine)?;
        }
        Ok(())
    }

    fn variable(&mut self, global: &Global, variable: &Variable, symbol: SymbolId) -> Fallible<()> {
        let (layout, value) = (&self.module.layout, variable.initializer.as_ref().expect("a definition"));
        let (size, align) =
            (size_of(layout, &variable.ty)?, global.align.unwrap_or_else(|| layout.preferred_align(&variable.ty)));
        let platform = self.symbols.platform;
        let copies = platform.thread_copies.filter(|_| variable.thread_local);
        if copies.is_some() && global.align.is_some_and(|align| !size.is_multiple_of(align)) {
            return Err("a thread-local variable whose size is no multiple of its alignment".into());
        }
        let (align, is_thread_local) =
            (align.max(platform.variable_alignment), variable.thread_local && copies.is_none());
        if global.linkage == Linkage::Common && !variable.thread_local {
            self.unit.symbols[symbol].definition = Definition::Common { size: size.max(1), align };
            return Ok(());
        }
        let usual = match (is_thread_local, variable.constant, is_zero(value)) {
            (true, _, true) => ".tbss",
            (true, _, false) => ".tdata",
            (false, true, _) => ".rodata",
            (false, false, true) => ".bss",
            (false, false, false) => ".data",
        };
        let usual = format!("{}{usual}", platform.data_prefix);
        let section = self.unit.enter(global.details.section.as_deref().unwrap_or(&usual));
        for (flag, is_needed) in [('a', true), ('w', !variable.constant), ('T', is_thread_local)] {
            section.flags.extend((is_needed && !section.flags.contains(flag)).then_some(flag));
        }
        self.unit.push(Item::Align(align));
        self.unit.push(Item::Label(symbol));
        self.unit.symbols[symbol].size = Some(Expr::number(size.saturating_mul(copies.unwrap_or(1)) as i64));
        (0..copies.unwrap_or(1)).try_for_each(|_| self.constant(value))?;
        // Two objects never share an address.
        self.pad(u64::from(size == 0));
        Ok(())
    }

    fn pad(&mut self, len: u64) {
        if len > 0 {
            self.unit.push(Item::Fill { len, byte: 0 });
        }
    }

    /// With the padding up to its allocation size.
    fn constant(&mut self, value: &Constant) -> Fallible<()> {
        let (layout, ty) = (&self.module.layout, &value.ty);
        let (size, mut written) = (size_of(layout, ty)?, 0);
        let len = layout.store_size(ty).unwrap_or(size);
        match &value.kind {
            _ if is_zero(value) => {}
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
                for index in 0..ty.member_count().unwrap_or_default() {
                    let (member_type, offset) = member(layout, ty, index as i64)?;
                    self.pad(offset - written);
                    match &value.kind {
                        ConstantKind::Aggregate(members) => self.constant(&members[index as usize])?,
                        ConstantKind::Splat(element) => self.constant(element)?,
                        _ => {}
                    }
                    written = offset + size_of(layout, member_type)?;
                }
            }
            ConstantKind::Bytes(bytes) => {
                self.unit.push(Item::Bytes(bytes.to_vec()));
                written = len;
            }
            ConstantKind::Bits(bits) if bits.width() > 64 || !len.is_power_of_two() => {
                let mut bytes = bits.to_unsigned().to_bytes_le();
                bytes.resize(len as usize, 0);
                if layout.is_big_endian() {
                    bytes.reverse();
                }
                self.unit.push(Item::Bytes(bytes));
                written = len;
            }
            _ if matches!(len, 1 | 2 | 4 | 8) => {
                let mut value = self.expression(value)?;
                if value.as_number().is_some() {
                    value.addend &= (u64::MAX >> (64 - layout.lane_width(ty))) as i64;
                }
                self.unit.push(Item::Value { len: len as u8, value });
                written = len;
            }
            _ => return Err(format!("this constant of type `{ty}`")),
        }
        self.pad(size - written);
        Ok(())
    }

    /// Only its low bits count, as many as its type has.
    fn expression(&self, value: &Constant) -> Fallible<Expr> {
        let (layout, unknown) = (&self.module.layout, || "this constant expression".to_string());
        let expr = match &value.kind {
            ConstantKind::Bits(bits) => return Ok(Expr::number(bits.resize_signed(64).low_u64() as i64)),
            ConstantKind::Global(id) => return Ok(Expr::symbol(self.symbols.of(*id))),
            ConstantKind::Expr(expr) if value.ty.vector_shape().is_none() => expr,
            _ => return is_zero(value).then(Expr::default).ok_or_else(unknown),
        };
        let operands = expr.operands.iter().map(|operand| self.expression(operand)).collect::<Fallible<Vec<_>>>()?;
        let result = match &expr.opcode {
            Opcode::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr | CastOp::Bitcast) => {
                let from = layout.lane_width(expr.operands[0].ty.scalar());
                let widened = operands[0]
                    .as_number()
                    .map(|number| Expr::number(number & (u64::MAX >> (64 - from.min(64))) as i64));
                widened.or((layout.lane_width(&value.ty) <= from).then_some(operands[0]))
            }
            Opcode::Binary(BinaryOp::Add) => operands[0].checked_add(operands[1]),
            Opcode::Binary(BinaryOp::Sub) => operands[0].checked_add(operands[1].negated()),
            Opcode::GetElementPtr(element) => {
                let (mut ty, mut offset) = (element, 0u64);
                for (position, index) in operands[1..].iter().enumerate() {
                    let index = index.as_number().ok_or_else(unknown)?;
                    let step;
                    (ty, step) = if position == 0 {
                        (ty, size_of(layout, ty)?.wrapping_mul(index as u64))
                    } else {
                        member(layout, ty, index)?
                    };
                    offset = offset.wrapping_add(step);
                }
                operands[0].checked_add(Expr::number(offset as i64))
            }
            _ => None,
        };
        result.ok_or_else(unknown)
    }
}

fn is_zero(value: &Constant) -> bool {
    match &value.kind {
        ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => true,
        ConstantKind::Bits(bits) => bits.is_zero(),
        ConstantKind::Aggregate(members) => members.iter().all(is_zero),
        _ => false,
    }
}
