//! The numbers of the registers. Those of the general ones are the processor's own.

use iced_x86::Register;

pub const RAX: u8 = 0;
pub const RCX: u8 = 1;
pub const RDX: u8 = 2;
pub const RBX: u8 = 3;
pub const RSP: u8 = 4;
pub const RBP: u8 = 5;
pub const RSI: u8 = 6;
pub const RDI: u8 = 7;
/// The bases of the two segments that have one.
pub const FS: u8 = 16;
pub const GS: u8 = 17;
pub const CARRY: u8 = 18;
pub const PARITY: u8 = 19;
pub const ADJUST: u8 = 20;
pub const ZERO: u8 = 21;
pub const SIGN: u8 = 22;
pub const OVERFLOW: u8 = 23;
pub const FLAGS: [u8; 6] = [CARRY, PARITY, ADJUST, ZERO, SIGN, OVERFLOW];
/// Each SSE register has two numbers from here on, for its lower and its upper half.
pub const XMM: u8 = 24;
/// Stands for a part that an address does not have.
pub const ABSENT: u8 = u8::MAX;

pub const NAMES: [&str; XMM as usize] = [
    "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "fs",
    "gs", "cf", "pf", "af", "zf", "sf", "of",
];

/// The number of the general register that holds this one, and the bit at which it starts there.
pub(super) fn locate(register: Register) -> (u8, u32) {
    let is_high_byte = (Register::AH..=Register::BH).contains(&register);
    (register.full_register().number() as u8, if is_high_byte { 8 } else { 0 })
}

/// The low bits of a general register.
pub(super) fn sized(number: u8, width: u32) -> Register {
    let first = match width {
        8 if number < RSP => Register::AL,
        8 => Register::AH,
        16 => Register::AX,
        32 => Register::EAX,
        _ => Register::RAX,
    };
    first + u32::from(number)
}
