//! The few C library functions that a program needs to allocate, measure and print strings, and stop.

use super::{
    Concrete, Interpreter, Stop,
    heap::{Cell, Region},
};
use crate::{
    Type,
    semantics::{CallSite, Domain, Fault, Lane, Lanes, Unsupported},
};
use fish_printf::Arg;
use lockstep_bits::{Bits, Word};
use smallvec::smallvec;
use std::slice::Iter;

const MALLOC_ALIGN: u64 = 16;
/// Bounds the width and the precision of a `printf` field, and so its memory.
const MAX_FIELD_DIGITS: usize = 5;

impl Interpreter<'_> {
    pub fn call_library(&mut self, name: &str, site: &CallSite<'_, Concrete>) -> Result<Lanes<Concrete>, Unsupported> {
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
            ("strlen", [Type::Ptr(_)], &Type::Int(width)) => match self.string(&arguments[0]) {
                Ok(text) => return Ok(smallvec![Lane::plain(Bits::new(width, text.len() as u64).into())]),
                stopped => stopped,
            },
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

    /// `printf`, without `%n`, `*`, wide characters and `long double`.
    fn format(&mut self, arguments: &[Lane<Concrete>]) -> Result<Vec<u8>, Stop> {
        let template = self.string(&arguments[0])?;
        let (mut rest, mut values, mut text) = (&template[..], arguments[1..].iter(), Vec::new());
        while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
            let options = rest[percent + 1..].iter().take_while(|byte| b"-+ #.0123456789hlzjt".contains(byte)).count();
            let end = rest.len().min(percent + options + 2);
            text.extend(&rest[..percent]);
            text.extend(self.convert(&as_characters(&rest[percent..end]), &mut values)?);
            rest = &rest[end..];
        }
        text.extend(rest);
        Ok(text)
    }

    /// One conversion of `printf`, such as `%-4ld`.
    fn convert(&mut self, spec: &str, values: &mut Iter<'_, Lane<Concrete>>) -> Result<Vec<u8>, Stop> {
        let unsupported = || Stop::Unsupported(Unsupported(format!("printf conversion {spec}")));
        if spec == "%%" {
            return Ok(vec![b'%']);
        } else if spec.split(|c: char| !c.is_ascii_digit()).any(|number| number.len() > MAX_FIELD_DIGITS) {
            return Err(unsupported());
        }
        let value = values.next().ok_or(Stop::Undefined(Fault::InCallee))?;
        let bits = &value.bits.value;
        let integer = bits.resize(match spec.matches('h').count() {
            0 => bits.width(),
            1 => 16,
            _ => 8,
        });
        let argument = match spec.chars().last() {
            Some('d' | 'i') => Arg::SInt(integer.resize_signed(64).low_u64() as i64, 64),
            Some('u' | 'o' | 'x' | 'X' | 'p') => Arg::UInt(integer.low_u64()),
            Some('a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G') => Arg::Float(f64::from_bits(bits.low_u64())),
            Some('c') if !spec.contains('l') => Arg::UInt(bits.resize(8).low_u64()),
            Some('s') if !spec.contains('l') => Arg::String(as_characters(&self.string(value)?)),
            _ => return Err(unsupported()),
        };
        let mut text = String::new();
        fish_printf::printf_c_locale(&mut text, spec, &mut [argument]).map_err(|_| unsupported())?;
        Ok(text.chars().map(|character| character as u8).collect())
    }
}

/// A character for each byte, since C counts and copies bytes whatever they spell.
fn as_characters(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}
