//! The few C library functions that a program needs to allocate, print and stop.

use super::{
    Concrete, Interpreter, Stop,
    heap::{Cell, Region},
};
use crate::{
    Type,
    semantics::{CallSite, Domain, Fault, Lane, Lanes, Unsupported},
};
use lockstep_bits::{Bits, Word};
use smallvec::smallvec;

const MALLOC_ALIGN: u64 = 16;

impl Interpreter<'_> {
    pub(super) fn call_library(
        &mut self,
        name: &str,
        site: &CallSite<'_, Concrete>,
    ) -> Result<Lanes<Concrete>, Unsupported> {
        let result = &site.call.signature.result;
        let mut arguments: Vec<_> = site.arguments.iter().flatten().cloned().collect();
        self.settle(&mut arguments);
        if arguments.iter().any(|argument| argument.poison.is_true()) {
            self.halt(Stop::Undefined(Fault::NoUndef));
            return self.placeholder(result);
        }
        let number = |index: usize| arguments[index].bits.value.low_u64();
        let printed = match (name, site.argument_types, result) {
            ("malloc", [Type::Int(_)], &Type::Ptr(space)) => return self.allocate_heap(number(0), Cell::Undef, space),
            ("calloc", [Type::Int(_), Type::Int(_)], &Type::Ptr(space)) => {
                return self.allocate_heap(number(0).saturating_mul(number(1)), Cell::Plain(0), space);
            }
            ("free", [Type::Ptr(_)], Type::Void) => self.free(&arguments[0]).map(|()| Vec::new()),
            ("exit", [Type::Int(_)], _) => Err(Stop::Exit(number(0) as i32)),
            ("abort" | "llvm.trap" | "llvm.ubsantrap", ..) => Err(Stop::Abort),
            ("putchar", [Type::Int(_)], Type::Int(_)) => Ok(vec![number(0) as u8]),
            ("puts", [Type::Ptr(_)], Type::Int(_)) => {
                self.string(&arguments[0]).map(|text| [&text[..], b"\n"].concat())
            }
            ("printf", [Type::Ptr(_), ..], Type::Int(_)) => self.format(&arguments),
            _ => return Err(Unsupported(format!("call of @{name}, which has no body"))),
        };
        let write =
            |text: Vec<u8>| self.output.write_all(&text).map(|()| text).map_err(|error| Stop::Output(error.kind()));
        match (printed.and_then(write), result) {
            (Ok(text), &Type::Int(width)) => {
                let status = if name == "putchar" { text[0].into() } else { text.len() as u64 };
                return Ok(smallvec![Lane::plain(Bits::new(width, status).into())]);
            }
            (Ok(_), _) => {}
            (Err(stop), _) => self.halt(stop),
        }
        self.placeholder(result)
    }

    fn allocate_heap(&mut self, size: u64, fill: Cell, space: u32) -> Result<Lanes<Concrete>, Unsupported> {
        let pointer = self.heap.allocate(size, MALLOC_ALIGN, self.module.layout.pointer_width(space), Region::Heap)?;
        self.heap.cells(pointer.provenance(), &pointer.bits).fill(fill);
        Ok(smallvec![pointer])
    }

    fn free(&mut self, pointer: &Lane<Concrete>) -> Result<(), Stop> {
        match self.heap.get_mut(pointer.provenance()) {
            _ if pointer.bits.is_false() => {}
            Some(object) if object.region == Region::Heap && object.start == pointer.bits.value.low_u64() => {
                self.heap.release(pointer.provenance());
            }
            _ => return Err(Stop::Undefined(Fault::BadFree)),
        }
        Ok(())
    }

    fn string(&mut self, pointer: &Lane<Concrete>) -> Result<Vec<u8>, Stop> {
        let mut text = Vec::new();
        for cell in self.heap.cells(pointer.object.as_ref().ok_or(Stop::Undefined(Fault::InCallee))?, &pointer.bits) {
            match *cell {
                Cell::Plain(0) => return Ok(text),
                Cell::Plain(byte) => text.push(byte),
                _ => return Err(Stop::Undefined(Fault::NoUndef)),
            }
        }
        Err(Stop::Undefined(Fault::OutOfBounds))
    }

    /// `printf` with the conversions `d i u x X c s %`, a width, and the flags `0` and `-`.
    fn format(&mut self, arguments: &[Lane<Concrete>]) -> Result<Vec<u8>, Stop> {
        let template = self.string(&arguments[0])?;
        let (mut rest, mut values, mut text) = (&template[..], arguments[1..].iter(), Vec::new());
        while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
            text.extend(&rest[..percent]);
            let options = rest[percent + 1..].iter().take_while(|byte| b"-0123456789lzjt".contains(byte)).count();
            let spec = String::from_utf8_lossy(&rest[percent + 1..percent + 1 + options]);
            let conversion = rest.get(percent + 1 + options).copied().unwrap_or(b' ');
            let unsupported =
                || Stop::Unsupported(Unsupported(format!("printf conversion %{spec}{}", char::from(conversion))));
            let mut next = || values.next().ok_or(Stop::Undefined(Fault::InCallee));
            let (left, zeros) = (spec.starts_with('-'), spec.starts_with('0'));
            let width = spec.trim_matches(|c: char| !c.is_ascii_digit());
            let width: usize =
                if width.is_empty() { 0 } else { width.parse::<u16>().map_err(|_| unsupported())?.into() };
            let zero_width = if zeros { width } else { 0 };
            let item = match conversion {
                b'%' => vec![b'%'],
                b'c' => vec![next()?.bits.value.low_u64() as u8],
                b's' => self.string(next()?)?,
                b'd' | b'i' => format!("{:0zero_width$}", next()?.bits.value).into_bytes(),
                b'u' => format!("{:0zero_width$}", next()?.bits.value.to_unsigned()).into_bytes(),
                b'x' => format!("{:0zero_width$x}", next()?.bits.value).into_bytes(),
                b'X' => format!("{:0zero_width$X}", next()?.bits.value).into_bytes(),
                _ => return Err(unsupported()),
            };
            let padding = vec![b' '; width.saturating_sub(item.len())];
            text.extend(if left { [item, padding] } else { [padding, item] }.concat());
            rest = &rest[percent + options + 2..];
        }
        text.extend(rest);
        Ok(text)
    }
}
