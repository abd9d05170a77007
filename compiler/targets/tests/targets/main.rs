//! Each target against LLVM's tools, the linkers and QEMU.

mod aarch64;
mod hexagon;
mod riscv;
mod support;
mod systemz;
mod thumb;
mod x86;
mod xcore;
