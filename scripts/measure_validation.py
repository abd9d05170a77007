#!/usr/bin/env python3
"""Measures the validation of machine code: how many integer functions are proved, for llc's code and for Lockstep's.

Each verdict other than `proved` goes to standard error.
"""

import argparse
import csv
import io
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

VERDICTS = ["proved", "bounded", "unknown", "timeout", "unsupported", "error", "refuted"]
DEFINITION = re.compile(r"^define [^@]*@([-\w.$]+)\(.*?^}", re.MULTILINE | re.DOTALL)
NOT_INTEGER = re.compile(r"\b(half|float|double|x86_fp80|fp128|asm)\b|<\d+ x ")
HOST = re.compile(r'^target .*|"(target-cpu|target-features|tune-cpu)"="[^"]*"', re.MULTILINE)
PRINTED = re.compile(rf"^({'|'.join(VERDICTS)}) +@([-\w.$]+)( after)?.*", re.MULTILINE)
SPILL = re.compile(
    r"^\s*((c\.)?s[dw](sp)?\s+(?!ra)\w+, -?\d+\(sp\)"  # RISC-V
    r"|st[rp]\s+(?!x29|x30)[wx]\d+,.*\[sp"  # AArch64
    r"|pushq?\s+%r(?!ax)|mov\w?\s+%\w+, -?\w*\(%rsp\))",  # x86-64
    re.MULTILINE,
)


@dataclass
class Setting:
    lockstep: str
    flags: list[str]
    limit: str
    is_ours: bool


def run(*command: object, text: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], input=text, check=check, capture_output=True, text=True)


def integer_functions(file: Path) -> str:
    """The module without its target, and with a declaration for each function that is not all integers."""

    def keep_or_declare(found: re.Match[str]) -> str:
        header = found[0].partition("\n")[0].removesuffix("{")
        return re.sub(r"^define( internal| private)?", "declare", header) if NOT_INTEGER.search(found[0]) else found[0]

    return DEFINITION.sub(keep_or_declare, HOST.sub("", file.read_text()))


def check_llc(setting: Setting, file: Path) -> dict[str, str]:
    command = [setting.lockstep, "check", file, "--llc=llc-22", "--llc-arg=-O2", *setting.flags, setting.limit]
    rows = list(csv.DictReader(io.StringIO(run(*command, "--jobs=1", "--csv=-", check=False).stdout)))
    for row in rows:
        if row["verdict"] != "proved":
            print(f"{row['verdict']} @{row['function']}: {row['reason']}", file=sys.stderr)
    return {row["function"]: row["verdict"] for row in rows}


def check_ours(setting: Setting, file: Path) -> tuple[dict[str, str], dict[str, str]]:
    """The verdicts on the code against the optimised IR, and the worst of those and of the passes."""
    command = [setting.lockstep, "compile", file, "-O2", "--validate", *setting.flags, setting.limit, "--jobs=1"]
    code: dict[str, str] = {}
    whole: dict[str, str] = {}
    for found in PRINTED.finditer(run(*command, "-o", file.with_suffix(".o"), check=False).stderr):
        verdict, function, is_pass = found.groups()
        whole[function] = max(verdict, whole.get(function, verdict), key=VERDICTS.index)
        if not is_pass:
            code[function] = verdict
        if verdict != "proved":
            print(found[0], file=sys.stderr)
    return code, whole


def kinds(setting: Setting, file: Path) -> dict[str, list[str]]:
    """For each function, the rows that it counts in. One spills if its frame holds more than a return address."""
    text = file.read_text()
    compiler = [setting.lockstep, "compile", "-S"] if setting.is_ours else ["llc-22"]
    assembly = run(*compiler, file, "-O2", *setting.flags, "-o", "-", check=False).stdout
    loops = run("opt-22", "-disable-output", "-passes=print<loops>", file).stderr
    looping = re.findall(r"^Loop info for function '(.*)':\nLoop at", loops, re.MULTILINE)
    all_kinds = {}
    for found in DEFINITION.finditer(text):
        name = re.escape(found[1])
        code = re.search(rf"^{name}:.*?^\s*\.(size|type)\s", assembly, re.MULTILINE | re.DOTALL)
        has = {
            "all": True,
            "loop": found[1] in looping,
            "call": re.search(r"\bcall (?!.*@llvm\.)", found[0]) is not None,
            "spill": code is not None and SPILL.search(code[0]) is not None,
        }
        all_kinds[found[1]] = [kind for kind, holds in has.items() if holds]
    return all_kinds


def measure(setting: Setting, files: list[Path]) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for file in files:
        code, whole = check_ours(setting, file) if setting.is_ours else (check_llc(setting, file), {})
        for function, rows in kinds(setting, file).items():
            # A function that was inlined everywhere is deleted.
            if setting.is_ours and code and function not in code:
                continue
            for row in rows:
                counts[row][code.get(function, "error")] += 1
            if setting.is_ours:
                counts["all, with the passes"][whole.get(function, "error")] += 1
    for row, tally in sorted(counts.items()):
        cells = " | ".join(str(tally[verdict]) for verdict in VERDICTS)
        share = tally["proved"] / tally.total()
        print(f"| {' '.join(setting.flags)} | {row} | {tally.total()} | {cells} | {share:.1%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--lockstep", default="lockstep")
    parser.add_argument("--ours", action="store_true", help="measure `compile --validate`, and not llc")
    parser.add_argument("--target", action="append", metavar="TRIPLE:FEATURES", help="[default: riscv64:+m,+c]")
    parser.add_argument("--smt-to", type=int, default=10_000, metavar="MS")
    arguments = parser.parse_args()
    csv.field_size_limit(sys.maxsize)
    print(f"| Target | Functions | Count | {' | '.join(VERDICTS)} | Proved |")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.ll") for number in range(len(arguments.files))]
        for original, copy in zip(arguments.files, files, strict=True):
            copy.write_text(integer_functions(original))
        for target in arguments.target or ["riscv64:+m,+c"]:
            triple, _, features = target.partition(":")
            flags = [f"--mtriple={triple}", f"--mattr={features}"]
            measure(Setting(arguments.lockstep, flags, f"--smt-to={arguments.smt_to}", arguments.ours), files)


if __name__ == "__main__":
    main()
