#!/usr/bin/env python3
"""Measures `lockstep compile`: code size and time beside llc's, or the checksums of Csmith programs beside clang's."""

import argparse
import contextlib
import platform
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Target:
    triple: str
    features: str
    # Flags for clang, which select the base set, and the command that runs a program.
    clang: list[str]
    runner: list[str]


RISCV_FEATURES = ["", "+m,+c", "+m,+c,+zba,+zbb,+zbs,+zbkb"]
X86_RUNNER = [] if platform.machine() == "x86_64" else ["qemu-x86_64", "-cpu", "max"]
Z196 = "+distinct-ops,+high-word,+interlocked-access1,+load-store-on-cond,+population-count"
Z15 = f"{Z196},+load-store-on-cond-2,+miscellaneous-extensions,+miscellaneous-extensions-2,+miscellaneous-extensions-3"
TARGETS = [
    *(
        Target(f"riscv{xlen}", features, [f"-march=rv{xlen}i"], [f"qemu-riscv{xlen}", "-cpu", f"rv{xlen},zbkb=true"])
        for xlen in (64, 32)
        for features in RISCV_FEATURES
    ),
    Target("aarch64-linux-gnu", "", [], ["qemu-aarch64"]),
    *(Target("x86_64-linux-gnu", features, [], X86_RUNNER) for features in ["", "+bmi,+bmi2,+lzcnt,+popcnt"]),
    *(Target("s390x-linux-gnu", features, ["-march=z196"], ["qemu-s390x"]) for features in (Z196, Z15)),
    Target("hexagon", "", ["-mv67", "-G0"], ["qemu-hexagon"]),
    Target("thumbv7m-none-eabi", "", [], ["qemu-arm", "-cpu", "cortex-a15"]),
]
PROGRAMS = Path(__file__).resolve().parent.parent / "corpora/programs"
# Constant pools and jump tables count as code.
CODE = (".text", ".rodata", ".srodata")
CSMITH = ["csmith", "--no-argc", "--max-funcs", "4", "--max-block-depth", "4"]


def run(*command: object, seconds: float = 120) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True, timeout=seconds).stdout


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare_with_llc(lockstep: str, targets: list[Target], files: list[Path]) -> None:
    print("| Target | Features | Bytes | llc | Ratio | Seconds | llc | Ratio |")
    for target in targets:
        sizes, times = [0, 0], [0.0, 0.0]
        for file in files:
            for side, compiler in enumerate([[lockstep, "compile"], ["llc-22", "-filetype=obj"]]):
                start = cpu_seconds()
                run(*compiler, file, f"--mtriple={target.triple}", f"--mattr={target.features}", "-O2", "-o", "out.o")
                times[side] += cpu_seconds() - start
                sections = [line.split() for line in run("size", "-A", "out.o").splitlines()]
                sizes[side] += sum(int(row[1]) for row in sections if row and row[0].startswith(CODE))
        size = f"{sizes[0]} | {sizes[1]} | {sizes[0] / sizes[1]:.2f}"
        time = f"{times[0]:.2f} | {times[1]:.2f} | {times[0] / times[1]:.2f}"
        print(f"| {target.triple} | {target.features or 'none'} | {size} | {time} |", flush=True)


def try_csmith(lockstep: str, targets: list[Target], seed: int) -> str:
    """Each seed takes the next target. A program is left out if clang's build of it runs for long."""
    target = targets[seed % len(targets)]
    clang = [
        "clang-22",
        f"--target={target.triple}",
        *target.clang,
        "-ffreestanding",
        "-fno-pic",
        "-w",
        f"-I{PROGRAMS}",
    ]
    runtime = Path(f"runtime-{target.triple}.o")
    if not runtime.exists():
        run(*clang, "-O1", "-c", PROGRAMS / "runtime.c", "-o", runtime)

    def checksum(seconds: float) -> str:
        run("ld.lld-22", "program.o", runtime, "-o", "program")
        return run(*target.runner, "./program", seconds=seconds)

    run(*CSMITH, "--seed", seed, "-o", "program.c")
    to_ir = ["-I/usr/include/csmith", "-O0", "-S", "-emit-llvm"]
    # With `optnone`, as in every other round, the back end gets the code as clang wrote it.
    to_ir += ["-Xclang", "-disable-O0-optnone"] if seed // len(targets) % 2 else []
    run(*clang, *to_ir, "program.c", "-o", "program.ll")
    run(*clang, "-O0", "-c", "program.ll", "-o", "program.o")
    try:
        expected = checksum(1)
    except subprocess.TimeoutExpired:
        return "left out"
    try:
        run(lockstep, "compile", "program.ll", f"--mattr={target.features}", "-O2", "-o", "program.o")
        actual = checksum(20)
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        actual = f"{error} {error.stderr!r}"
    if actual == expected and expected.startswith("checksum"):
        return "right"
    print(f"seed {seed}, {target.triple} {target.features}: {actual.strip()}, not {expected.strip()}", flush=True)
    return "wrong"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=lambda name: Path(name).resolve(), help="IR to compare on")
    parser.add_argument("--lockstep", default="lockstep", help="on PATH, or an absolute path")
    parser.add_argument("--csmith", type=int, default=0, metavar="N", help="run this many programs")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--target", default="", metavar="PREFIX", help="only the triples that start so")
    arguments = parser.parse_args()
    targets = [target for target in TARGETS if target.triple.startswith(arguments.target)]
    if not targets:
        parser.error(f"no triple starts with {arguments.target}")
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if arguments.files:
            compare_with_llc(arguments.lockstep, targets, arguments.files)
        while outcomes["right"] + outcomes["wrong"] < arguments.csmith:
            outcomes[try_csmith(arguments.lockstep, targets, arguments.first_seed + outcomes.total())] += 1
    if outcomes:
        print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 1 if outcomes["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
