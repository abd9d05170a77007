//! Each target against LLVM's tools, the linkers and QEMU.

mod riscv;
mod support;
mod x86;
