#!/usr/bin/env python3
"""Breaks the targets of right pairs of modules in ways that running shows, and counts what `lockstep check` says.

A folder holds NAME.src.ll and NAME.tgt.ll. A mutant has one number of an initialiser changed, or one store dropped.
It counts if lli, under a driver that knows nothing of Lockstep, sees it behave otherwise than the source, in a series
of calls on which the unbroken target agrees with the source. The exit status is 1 if such a mutant is proved.
Running does not notice undefined behaviour, so a proof is listed but not counted where LLVM's lint finds some in the
source.
"""

import argparse
import csv
import io
import itertools
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

VERDICTS = ["proved", "bounded", "unknown", "timeout", "unsupported", "error", "refuted"]
SIMPLE_TYPE = r"(?:void|i\d+|half|float|double|ptr(?: addrspace\(\d+\))?|<\d+ x \w+>)"
HEAD = re.compile(rf"^(define|declare) (.*?)({SIMPLE_TYPE}) (@[-\w.$]+)\((.*)\)[^()\n]*$", re.MULTILINE)
VARIABLE = re.compile(r"^(@[-\w.$]+) = (.*?)(?:global|constant) (.*)$", re.MULTILINE)
FIRST_TYPE = re.compile(r"<?\{.*?\}>?|\[.*?\]+|<.*?>|ptr addrspace\(\d+\)|[^ ,]+")
NUMBER = re.compile(r"\b(i\d+) (-?\d+|true|false)\b|\b(float|double) ([-\d][\w.+-]*)")
HIDDEN = re.compile(r"\b(internal|private|linkonce|linkonce_odr|available_externally|appending)\b")
LIBRARY = re.compile(r"@(llvm\.|_Z[nd]|__gxx|(malloc|calloc|free|strdup|strlen|memset|memcpy|abort|exit)$)")
MAX_LIVES = 48
END = b"end-of-life\n"
NEXT = b"next-life--\n"
SUPPORT = """
@drv.end = constant [12 x i8] c"end-of-life\\0A"
@drv.next = constant [12 x i8] c"next-life--\\0A"
@drv.object = global [256 x i8] zeroinitializer, align 64
declare i64 @write(i32, ptr, i64)
declare i32 @fork()
declare i32 @wait(ptr)
@drv.one_second = constant [2 x i64] [i64 1, i64 1]
declare i32 @setrlimit(i32, ptr)
declare void @_exit(i32)
define void @drv.live(ptr %life) {
  %child = call i32 @fork()
  %is_child = icmp eq i32 %child, 0
  br i1 %is_child, label %live, label %wait
live:
  call i32 @setrlimit(i32 0, ptr @drv.one_second) ; Of processor time.
  call void %life()
  call i64 @write(i32 1, ptr @drv.end, i64 12)
  call void @_exit(i32 0)
  unreachable
wait:
  call i32 @wait(ptr null)
  call i64 @write(i32 1, ptr @drv.next, i64 12)
  ret void
}
"""


@dataclass
class Mutant:
    source: Path
    change: str
    text: str


class Driver:
    """Calls the exported functions of a source in many orders, each in its own process, and prints what it sees."""

    def __init__(self, source: str) -> None:
        self.names = itertools.count()
        source = renamed(source)
        entries = [it for it in HEAD.finditer(source) if it[1] == "define" and not HIDDEN.search(it[2])]
        entries = [it for it in entries if parameters(it) is not None]
        chooser = random.Random(0)
        pairs = [list(pair) for pair in itertools.product(entries, repeat=2)]
        lives = [[], *([it] for it in entries), *chooser.sample(pairs, len(pairs))][: MAX_LIVES - 8]
        lives += [chooser.choices(entries, k=6) for _ in range(8) if entries]
        self.text = SUPPORT
        for number, life in enumerate(lives):
            calls = "".join(self.call(entry, chooser) for entry in life)
            self.text += f"define void @drv.{number}() {{\n{calls}{self.show_variables(source)}ret void\n}}\n"
        calls = "".join(f"call void @drv.live(ptr @drv.{number})\n" for number in range(len(lives)))
        self.text += f"define i32 @main() {{\n{calls}ret i32 0\n}}\n"

    def fresh(self) -> str:
        return f"%drv{next(self.names)}"

    def show_memory(self, address: str, ty: str) -> str:
        size = f"ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i64)"
        return f"call i64 @write(i32 1, ptr {address}, i64 {size})\n"

    def show(self, ty: str, value: str) -> str:
        """Of a pointer, only whether it is null is the same in each run."""
        if ty.startswith("ptr"):
            test = self.fresh()
            return f"{test} = icmp eq {ty} {value}, null\n{self.show('i1', test)}"
        slot = self.fresh()
        return f"{slot} = alloca {ty}\nstore {ty} {value}, ptr {slot}\n{self.show_memory(slot, ty)}"

    def call(self, entry: re.Match[str], chooser: random.Random) -> str:
        def argument(ty: str) -> str:
            numbers = ["0", "1", "5"] if ty != "i1" else ["0", "1"]
            known = {"ptr": "@drv.object", "float": "1.5", "double": "1.5"}
            return f"{ty} {chooser.choice(numbers) if ty[0] == 'i' else known.get(ty, 'zeroinitializer')}"

        convention = " ".join(word for word in entry[2].split() if word.endswith("cc"))
        call = f"call {convention} {entry[3]} {entry[4]}({', '.join(map(argument, parameters(entry) or []))})\n"
        result = self.fresh()
        return call if entry[3] == "void" else f"{result} = {call}{self.show(entry[3], result)}"

    def show_variables(self, source: str) -> str:
        code = self.show_memory("@drv.object", "[256 x i8]")
        for name, kind, rest in VARIABLE.findall(source):
            ty = first_type(rest)
            if not HIDDEN.search(kind) and "addrspace" not in kind and "ptr" not in ty and ty.count("{") < 2:
                code += self.show_memory(name, ty)
        return code

    def stand_in(self, head: re.Match[str]) -> str:
        """A declared function prints its name and its arguments, and returns zero."""
        types = parameters(head)
        if head[1] == "define" or types is None or LIBRARY.match(head[4]):
            return head[0]
        listed = [f"{ty} %p{position}" for position, ty in enumerate(types)] + ["..."] * head[5].endswith("...")
        code = self.show("i32", str(sum(head[4].encode())))
        code += "".join(self.show(ty, f"%p{position}") for position, ty in enumerate(types))
        result = "void" if head[3] == "void" else f"{head[3]} zeroinitializer"
        return f"define {head[3]} {head[4]}({', '.join(listed)}) {{\n{code}ret {result}\n}}"

    def run(self, lli: str, module: str) -> list[bytes]:
        """What each life printed, the constructors included."""

        def define(found: re.Match[str]) -> str:
            kind, count = re.subn(r"\b(external|extern_weak) ", "", found[2])
            return f"{found[1]} = {kind}global {first_type(found[3])} zeroinitializer" if count else found[0]

        module = re.sub(r'^target .*|, section "(?!llvm)[^"]*"', "", renamed(module), flags=re.MULTILINE)
        program = VARIABLE.sub(define, HEAD.sub(self.stand_in, module)) + self.text
        return subprocess.run([lli], input=program.encode(), capture_output=True, check=False).stdout.split(NEXT)


def renamed(module: str) -> str:
    return re.sub(r"@(main|write|wait|__cxa_atexit)\b", r"@\1.own", module)


def first_type(text: str) -> str:
    found = FIRST_TYPE.match(text)
    return found[0] if found else "i8"


def parameters(head: re.Match[str]) -> list[str] | None:
    """Their types, unless one is an aggregate."""
    listed = [it for it in head[5].split(", ") if it not in ("", "...")]
    types = [found[0] for it in listed if (found := re.match(SIMPLE_TYPE, it))]
    return types if len(types) == len(listed) else None


def mutants(source: Path, target: str) -> Iterator[Mutant]:
    lines = target.splitlines()

    def changed(position: int, line: str) -> Mutant:
        change = f"line {position + 1}: {line.strip() or 'without ' + lines[position].strip()}"
        return Mutant(source, change, "\n".join([*lines[:position], line, *lines[position + 1 :], ""]))

    for position, line in enumerate(lines):
        if line.startswith("  store "):
            yield changed(position, "")
        elif VARIABLE.match(line) and "appending" not in line and "getelementptr" not in line:
            numbers = list(NUMBER.finditer(line))
            for found in numbers:
                for other in other_numbers(found)[: 2 if len(numbers) == 1 else 1]:
                    yield changed(position, line[: found.start()] + other + line[found.end() :])


def other_numbers(found: re.Match[str]) -> list[str]:
    if found[3]:
        return [f"{found[3]} 2.5", f"{found[3]} -0.0"]
    if found[1] == "i1":
        return ["i1 true" if found[2] == "false" else "i1 false"]
    return [f"{found[1]} {int(found[2]) ^ bit}" for bit in (1, 1 << int(found[1][1:]) - 2)]


def visible_mutants(lli: str, source: Path) -> Iterator[Mutant]:
    original, target = source.read_text(), Path(str(source).replace(".src.ll", ".tgt.ll")).read_text()
    candidates = list(mutants(source, target))
    if not candidates:
        return
    driver = Driver(original)
    expected = driver.run(lli, original)
    pairs = enumerate(zip(expected, driver.run(lli, target), strict=False))
    agreed = [number for number, (old, new) in pairs if old == new and old.endswith(END)]
    for mutant in candidates if agreed else []:
        actual = driver.run(lli, mutant.text)
        differing = [it for it in agreed if len(actual) == len(expected) and actual[it] != expected[it]]
        again = driver.run(lli, mutant.text) if differing else []
        if any(again[number : number + 1] == [actual[number]] for number in differing):
            yield mutant


def is_undefined(opt: str, source: Path) -> bool:
    linted = subprocess.run(
        [opt, "-passes=lint", "-disable-output", source], capture_output=True, text=True, check=False
    )
    return "Undefined behavior" in linted.stderr


def verdict(lockstep: str, mutant: Mutant, limit: int) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".ll") as file:
        print(mutant.text, file=file, flush=True)
        command = [lockstep, "check", str(mutant.source), file.name, f"--smt-to={limit}", "--jobs=1", "--csv=-"]
        printed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return max((row["verdict"] for row in csv.DictReader(io.StringIO(printed))), key=VERDICTS.index, default="error")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lockstep", default="lockstep")
    parser.add_argument("--lli", default="lli-22")
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--smt-to", type=int, default=2000, metavar="MS")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    sources = set()
    for source in sorted(arguments.folder.glob("*.src.ll")):
        for mutant in visible_mutants(arguments.lli, source):
            found = verdict(arguments.lockstep, mutant, arguments.smt_to)
            if found == "proved" and is_undefined(arguments.opt, source):
                found = "proved, with undefined behaviour in"
            else:
                counts[found] += 1
                sources.add(source)
            if found != "refuted":
                print(f"{found} {source.name}, {mutant.change}", file=sys.stderr)
    tally = ", ".join(f"{counts[name]} {name}" for name in VERDICTS if counts[name])
    print(f"{counts.total()} mutants of {len(sources)} targets: {tally}")
    sys.exit(1 if counts["proved"] or not counts else 0)


if __name__ == "__main__":
    main()
