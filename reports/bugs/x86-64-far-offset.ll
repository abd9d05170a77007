@g = dso_local global i8 0
define ptr @f() { ret ptr getelementptr (i8, ptr @g, i64 -2147483648) }
