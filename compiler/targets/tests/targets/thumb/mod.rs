mod assembler;
mod behaviour;
mod compiling;
mod encodings;
mod operands;
mod two_operands;
