//! RISC-V against LLVM's tools, the linkers and QEMU.

mod assembler;
mod behaviour;
mod compiling;
mod encodings;
mod support;
