//! Variables that never change, and those that nobody reads.

use super::{
    Draft, Private, size,
    usage::{Access, Kind},
    variable, variable_mut,
};
use crate::module::{
    contents::{self, Datum},
    edits::Site,
};
use lockstep_ir::{Constant, GlobalId, Module, Operand};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What a write puts into its bytes.
pub(super) enum Written {
    Bytes(Vec<Datum>),
    /// What this load of the same bytes gave.
    Earlier(Site),
}

/// `None` unless each write is of a constant that is the same in all threads, or puts back what was there.
pub(super) fn writes<'u>(module: &Module, accesses: &[&'u Access]) -> Option<Vec<(&'u Access, Written)>> {
    let loads: FxHashMap<_, _> =
        accesses.iter().filter(|it| it.kind == Kind::Load).map(|it| (it.site, it.span)).collect();
    let written = |access: &'u Access| {
        let (span, operands) = (access.offset().and(access.span)?, &access.site.of(module).operands);
        let written = match (access.kind, &operands[if access.kind == Kind::Store { 0 } else { 2 }]) {
            (Kind::Store, &Operand::Local(value)) => {
                let load = Site { value, ..access.site };
                (loads.get(&load) == Some(&Some(span))).then_some(Written::Earlier(load))?
            }
            (Kind::Store | Kind::Fill, Operand::Constant(value)) if !contents::depends_on_thread(module, value) => {
                let bytes = contents::all_bytes(module, value).filter(|_| span.len <= contents::MAX_BYTES)?;
                Written::Bytes(bytes.into_iter().cycle().take(span.len as usize).collect())
            }
            _ => return None,
        };
        Some((access, written))
    };
    accesses.iter().copied().filter(|access| access.is_write()).map(written).collect()
}

/// What these bytes of a variable can be taken to hold at all times. `accesses` are all that touch them.
pub(super) fn steady_bytes(
    module: &Module,
    id: GlobalId,
    range: Range<u64>,
    accesses: &[&Access],
) -> Option<Vec<Datum>> {
    let initializer =
        variable(module, id).initializer.as_ref().filter(|_| !variable(module, id).externally_initialized)?;
    let (writes, mut data) = (writes(module, accesses)?, contents::bytes(module, initializer, range.clone())?);
    for (access, written) in writes {
        let Written::Bytes(bytes) = written else { continue };
        let start = access.offset()?.checked_sub(range.start)? as usize;
        for (held, new) in data.get_mut(start..start + bytes.len())?.iter_mut().zip(bytes) {
            match (&*held, new) {
                (_, Datum::Poison) => {}
                (Datum::Poison | Datum::Undef, new) => *held = new,
                (_, Datum::Undef) => {}
                (held, new) => (*held == new).then_some(())?,
            }
        }
    }
    Some(data)
}

impl Draft<'_> {
    pub(super) fn drop_unread(&mut self, Private { usage, .. }: Private<'_>) -> Option<()> {
        let is_unread = usage.accesses.iter().all(|access| access.is_write() && access.is_sole);
        (is_unread && !usage.accesses.is_empty())
            .then(|| usage.writes().for_each(|write| self.edits.remove(write.site)))
    }

    pub(super) fn make_constant(&mut self, old @ Private { id, usage }: Private<'_>) -> Option<()> {
        if !old.is_never_written(self.module) {
            let whole = 0..size(self.module, id);
            let data = steady_bytes(self.module, id, whole.clone(), &Vec::from_iter(&usage.accesses))?;
            if contents::bytes(self.module, variable(self.module, id).initializer.as_ref()?, whole)? != data {
                let initializer = contents::initializer(self.module, &data)?;
                contents::set_initializer(self.module, id, initializer);
            }
            usage.writes().for_each(|write| self.edits.remove(write.site));
        }
        variable_mut(self.module, id).constant = true;
        Some(())
    }

    /// Of a constant. The loads may be of pointers to other variables, whose uses then show.
    pub(super) fn fold_loads(&mut self, old @ Private { id, usage }: Private<'_>) -> Option<()> {
        let module = &*self.module;
        let initializer = variable(module, id).initializer.as_ref().filter(|_| old.is_never_written(module))?;
        let fold = |load: &Access| {
            let data = contents::bytes(module, initializer, load.offset().and(load.span)?.bytes())?;
            Some((load.site, contents::value(module, &data, load.ty(module)?)?))
        };
        let folded = usage.reads().filter_map(fold).collect();
        self.replace_all(folded)
    }

    /// `None` if there are none.
    pub(super) fn replace_all(&mut self, values: Vec<(Site, Constant)>) -> Option<()> {
        (!values.is_empty())
            .then(|| values.into_iter().for_each(|(site, value)| self.edits.replace(site, value.into())))
    }
}
