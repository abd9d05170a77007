%t = type { i8, <2 x half> }
@g = global %t { i8 -1, <2 x half> <half 0xH7C01, half 1.0> }, align 4
