; Text that does not fit the grammar. Each paragraph is a module; `^` marks its fault.

defne void @f()
;^ expected a function, a global or another top-level definition, found `defne`

define void @f(i32 %x) {
  %r = frobnicate i32 %x
;      ^ expected an instruction, found `frobnicate`
  ret void
}

define void @f(i32 %x) {
  %r = add i32 %x 1
;                 ^ expected `,`, found `1`
  ret void
}

define void @f(i32 %x) {
  %r = icmp oeq i32 %x, 1
;           ^ expected an integer predicate such as `eq`, found `oeq`
  ret void
}

define void @f() {
  fence seq_cst
}
;^ the block before this does not end in a terminator such as `ret` or `br`

@g = global i8
;             ^ expected a value of type `i8`, but the text ends

@g = global [1 x i8] c"a
;                     ^ this string has no closing quote

@g = global i8388609 0
;           ^ an integer type has from 1 to 8388608 bits

@g = external global <0 x i8>
;                     ^ a vector must have at least one element

@g = external global [1 x void]
;                         ^ `void` cannot be the type of a member

@g = external global void*
;                    ^ there are no pointers to `void`; write `ptr`

@g = global float 1.0e99
;                 ^ `1.0e99` is not a value of type `float`

@g = global float 0x7FF0000000000001
;                 ^ `0x7FF0000000000001` is not a value of type `float`

@g = global float 1
;                 ^ expected a value of type `float`, found `1`

@g = global i8 null
;              ^ expected a value of type `i8`, found `null`

@g = global { i8 } <{ i8 1 }>
;                  ^ only one of this constant and its type `{ i8 }` is packed

@g = global i8 ptrtoint (ptr @g to i16)
;              ^ this has type `i16`, but `i8` is expected

target datalayout = "i32:24"
;                   ^ invalid data layout specification `i32:24`: an alignment must be a power of two from 8 to 32768 bits

declare void @f(ptr captures(adress))
;                            ^ expected a part of a pointer, such as `address`, found `adress`

declare void @f(ptr initializes((0, 4), (4, 8)))
;                                       ^ ranges must be pairs of rising offsets, with a gap between them

declare void @f() memory(heap: read)
;                        ^ expected a kind of memory, such as `argmem:`, found `heap:`
