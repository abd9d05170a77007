#!/usr/bin/env python3
"""Check random small pairs of functions with Lockstep and with Alive2, and list where they disagree.

Each target is its source, or what `opt` makes of it, with a few edits. Exits 1 if one tool proves what the other
refutes. The pairs stay in the output folder.
"""

import argparse
import csv
import io
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

BATCH = 50
LIMIT = "--smt-to=2000"
FAST_MATH = ["nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"]
BINARY = {
    **dict.fromkeys(["add", "sub", "mul", "shl"], ("nuw", "nsw")),
    **dict.fromkeys(["udiv", "sdiv", "lshr", "ashr"], ("exact",)),
    **dict.fromkeys(["urem", "srem", "and", "xor"], ()),
    "or": ("disjoint",),
}
FLAGS = {
    **BINARY,
    "trunc": ("nuw", "nsw"),
    "zext": ("nneg",),
    "uitofp": ("nneg",),
    "icmp": ("samesign",),
    "getelementptr": ("inbounds", "nusw", "nuw"),
    **dict.fromkeys(["fadd", "fsub", "fmul", "fneg", "fcmp"], tuple(FAST_MATH)),
}
PREDICATES = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]
TWO_OPERANDS = ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "sshl.sat", "ushl.sat"]
OVERFLOWING = ["sadd", "uadd", "ssub", "usub", "smul", "umul"]
DECLARATIONS = """
declare void @use4(i4)
declare void @use8(i8)
declare i4 @get4()
declare i8 @get8()
!0 = !{}
!1 = !{i8 1, i8 9}
"""


def attributes(rng: random.Random, ty: str, chance: float) -> str:
    options = ["noundef"]
    if ty == "ptr":
        options += ["nonnull", "align 2", "dereferenceable(2)", "dereferenceable_or_null(4)"]
    elif ty == "half":
        options += [f"nofpclass({rng.choice(['nan', 'inf', 'nzero', 'sub norm'])})"]
    elif ty in ("i4", "i8"):
        low, high = rng.sample(range(-8, 8), 2)
        options += [f"range({ty} {low}, {high})"]
    return "".join(f"{option} " for option in options if rng.random() < chance)


class Function:
    """A random body over one narrow integer type."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []
        self.width = rng.choice([4, 8])
        self.ty = f"i{self.width}"
        self.params = [(self.ty, "%x"), (self.ty, "%y"), ("i1", "%c")]
        self.values = list(self.params)
        steps: list[Callable[[], str]] = [self.binary] * 5 + [self.select] * 2 + [self.intrinsic] * 2
        steps += [self.cast, self.freeze, self.vector, self.branch, self.memory, self.call, self.floating]
        for _ in range(rng.randint(1, 3)):
            rng.choice(steps)()

    def text(self, name: str) -> str:
        params = ", ".join(f"{ty} {attributes(self.rng, ty, 0.2)}{value}" for ty, value in self.params)
        result = next(value for ty, value in reversed(self.values) if ty == self.ty)
        head = f"define {attributes(self.rng, self.ty, 0.1)}{self.ty} @{name}({params}) {{"
        return "\n".join([head, "entry:", *self.lines, f"  ret {self.ty} {result}", "}"])

    def emit(self, ty: str, opcode: str, rest: str) -> str:
        name = f"%v{len(self.lines)}"
        flags = "".join(
            f"{flag} " for flag in FLAGS.get(opcode, ()) if self.rng.random() < 0.8 / len(FLAGS[opcode]) / 2
        )
        self.lines.append(f"  {name} = {opcode} {flags}{rest}")
        self.values.append((ty, name))
        return name

    def param(self, ty: str, name: str) -> str:
        if (ty, name) not in self.params:
            self.params.append((ty, name))
        return name

    def operand(self) -> str:
        chance = self.rng.random()
        if chance < 0.04:
            return self.rng.choice(["undef", "poison"])
        if chance < 0.3:
            return str(self.rng.choice([0, 1, -1, 2, 3, 7, -(1 << self.width - 1)]))
        names = [value for ty, value in self.values if ty == self.ty]
        return names[-1] if chance < 0.6 else self.rng.choice(names)

    def operands(self, count: int) -> str:
        return ", ".join(f"{self.ty} {self.operand()}" for _ in range(count))

    def condition(self) -> str:
        if self.rng.random() < 0.3:
            return "%c"
        return self.emit("i1", "icmp", f"{self.rng.choice(PREDICATES)} {self.operands(1)}, {self.operand()}")

    def binary(self) -> str:
        return self.emit(self.ty, self.rng.choice(list(BINARY)), f"{self.operands(1)}, {self.operand()}")

    def select(self) -> str:
        return self.emit(self.ty, "select", f"i1 {self.condition()}, {self.operands(2)}")

    def freeze(self) -> str:
        return self.emit(self.ty, "freeze", self.operands(1))

    def cast(self) -> str:
        narrow = self.emit("i2", "trunc", f"{self.operands(1)} to i2")
        return self.emit(self.ty, self.rng.choice(["zext", "sext"]), f"i2 {narrow} to {self.ty}")

    def intrinsic(self) -> str:
        ty, rng = self.ty, self.rng
        if rng.random() < 0.2:
            pair = f"{{{ty}, i1}}"
            call = f"{pair} @llvm.{rng.choice(OVERFLOWING)}.with.overflow.{ty}({self.operands(2)})"
            both = self.emit(pair, "call", call)
            value = self.emit(ty, "extractvalue", f"{pair} {both}, 0")
            overflows = self.emit("i1", "extractvalue", f"{pair} {both}, 1")
            return self.emit(ty, "select", f"i1 {overflows}, {self.operands(1)}, {ty} {value}")
        name, arguments = rng.choice(
            [
                (rng.choice(TWO_OPERANDS), self.operands(2)),
                (rng.choice(["scmp", "ucmp"]) + f".{ty}", self.operands(2)),
                (rng.choice(["abs", "ctlz", "cttz"]), f"{self.operands(1)}, i1 {rng.choice(['true', 'false'])}"),
                (rng.choice(["ctpop", "bitreverse"]), self.operands(1)),
                (rng.choice(["fshl", "fshr"]), self.operands(3)),
            ]
        )
        return self.emit(ty, "call", f"{attributes(rng, ty, 0.1)}{ty} @llvm.{name}.{ty}({arguments})")

    def vector(self) -> str:
        vector, rng = f"<2 x {self.ty}>", self.rng
        first = self.emit(vector, "insertelement", f"{vector} {self.param(vector, '%w')}, {self.operands(1)}, i32 0")
        mask = ", ".join(f"i32 {rng.choice(['0', '1', '2', '3', 'poison'])}" for _ in range(2))
        mixed = self.emit(vector, "shufflevector", f"{vector} {first}, {vector} %w, <2 x i32> <{mask}>")
        result = self.emit(vector, rng.choice(list(BINARY)), f"{vector} {mixed}, {first}")
        return self.emit(self.ty, "extractelement", f"{vector} {result}, {self.operands(1)}")

    def branch(self) -> str:
        condition, label = self.condition(), f"b{len(self.lines)}"
        switch = f"switch {self.operands(1)}, label %{label}.a [ {self.ty} 1, label %{label}.b ]"
        self.lines.append("  " + self.rng.choice([f"br i1 {condition}, label %{label}.a, label %{label}.b", switch]))
        incoming = []
        for arm in "ab":
            self.lines.append(f"{label}.{arm}:")
            known = len(self.values)
            incoming.append(f"[ {self.rng.choice([self.binary, self.operand, self.call])()}, %{label}.{arm} ]")
            del self.values[known:]
            self.lines.append(f"  br label %{label}")
        self.lines.append(f"{label}:")
        return self.emit(self.ty, "phi", f"{self.ty} {', '.join(incoming)}")

    def call(self) -> str:
        ty, chance = self.ty, self.rng.random()
        if chance < 0.3:
            return self.emit(ty, "call", f"{attributes(self.rng, ty, 0.3)}{ty} @get{self.width}()")
        if chance < 0.6:
            self.lines.append(f"  call void @llvm.assume(i1 {self.condition()})")
        else:
            self.lines.append(f"  call void @use{self.width}({ty} {attributes(self.rng, ty, 0.3)}{self.operand()})")
        return self.operand()

    def memory(self) -> str:
        if self.width != 8:
            return self.binary()
        base, rng = self.param("ptr", "%p"), self.rng
        moved = self.emit("ptr", "getelementptr", f"{rng.choice(['i8', 'i16'])}, ptr {base}, {self.operands(1)}")
        if rng.random() < 0.3:
            same = self.emit("i1", "icmp", f"{rng.choice(PREDICATES)} ptr {moved}, {rng.choice([base, 'null'])}")
            return self.emit("i8", "zext", f"i1 {same} to i8")
        if rng.random() < 0.5:
            self.lines.append(f"  store {self.operands(1)}, ptr {rng.choice([base, moved])}, align 1")
        metadata = rng.choice(["", "", ", !noundef !0", ", !range !1"])
        return self.emit("i8", "load", f"i8, ptr {rng.choice([base, moved])}, align 1{metadata}")

    def floating(self) -> str:
        rng, given = self.rng, self.param("half", "%h")
        other = rng.choice([given, "0xH0000", "0xH8000", "0xH3C00", "0xH7C00"])
        if rng.random() < 0.3:
            other = self.emit("half", rng.choice(["uitofp", "sitofp"]), f"{self.operands(1)} to half")
        opcode = rng.choice(["fadd", "fsub", "fmul", "fneg"])
        result = self.emit("half", opcode, f"half {given}" + ("" if opcode == "fneg" else f", {other}"))
        if rng.random() < 0.5:
            holds = self.emit("i1", "fcmp", f"{rng.choice(['oeq', 'ult', 'ord', 'une', 'oge'])} half {result}, {other}")
            return self.emit(self.ty, "zext", f"i1 {holds} to {self.ty}")
        bits = self.emit("i16", "bitcast", f"half {result} to i16")
        top = self.emit("i16", "lshr", f"i16 {bits}, {16 - self.width}")
        return self.emit(self.ty, "trunc", f"i16 {top} to {self.ty}")


def edit(rng: random.Random, text: str) -> str:
    """One change that keeps the function well-formed, if the function has a place for it."""
    opcode = rng.choice([opcode for opcode in FLAGS if FLAGS[opcode] and f"= {opcode} " in text] or ["add"])
    flag = rng.choice(FLAGS[opcode])
    every_flag = "|".join({flag for flags in FLAGS.values() for flag in flags})
    edits: list[tuple[str, Callable[[re.Match[str]], str]]] = [
        (rf"= {opcode} (?![a-z ]*\b{flag}\b)", lambda found: f"{found[0]}{flag} "),
        (rf"= {opcode} (?![a-z ]*\b{flag}\b)", lambda found: f"{found[0]}{flag} "),
        (rf" ({every_flag}|noundef|nonnull|(range|nofpclass|dereferenceable\w*)\([^)]*\))(?= )", lambda _: ""),
        (r"(?<=[(,]) ?(i\d|ptr|half) (?=%[a-z](,.*|)\) (#\d+ )?\{)", lambda f: f[0] + attributes(rng, f[1], 0.5)),
        (r"(?<=^define )(i\d)|(?<== call )(i\d)", lambda found: attributes(rng, found[0], 0.5) + found[0]),
        (r"(?<=@use\d\()(i\d) (?=%)", lambda found: found[0] + attributes(rng, found[1], 0.5)),
        (r"= load i8, ptr %\w+, align 1$", lambda found: found[0] + rng.choice(["6", ", !noundef !0", ", !range !1"])),
        (r"(?<= )%[xy](?![\w.])(?!.*\{$)", lambda _: rng.choice(["%x", "%y", "undef", "poison", "0"])),
        (r"(?<= )(undef|poison)$", lambda _: rng.choice(["undef", "poison"])),
        (r"(?<=i1 )(true|false)", lambda _: rng.choice(["true", "false"])),
        (rf"(?<= )({'|'.join(PREDICATES)})(?= (i\d|ptr))", lambda _: rng.choice(PREDICATES)),
        (r"= freeze (i\d) (\S+)", lambda found: f"= bitcast {found[1]} {found[2]} to {found[1]}"),
        (r"= (add|mul|and|or|xor|sub) ([a-z ]*i\d) (\S+), (\S+)", lambda f: f"= {f[1]} {f[2]} {f[4]}, {f[3]}"),
        (r"= (?:mul|shl) [a-z ]*(i\d) (\S+), [12]$", lambda found: f"= add {found[1]} {found[2]}, {found[2]}"),
        (r"^  (store|call void) .*$", lambda _: ""),
    ]
    places = [(list(re.finditer(pattern, text, re.MULTILINE)), change) for pattern, change in edits]
    matches, change = rng.choice([place for place in places if place[0]] or [([], str)])
    if not matches:
        return text
    found = rng.choice(matches)
    return text[: found.start()] + change(found) + text[found.end() :]


def output(command: list[str], given: str = "") -> str:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=False).stdout


def write_pairs(rng: random.Random, opt: str, paths: list[Path]) -> None:
    sources = [Function(rng).text(f"f{index}") for index in range(BATCH)]
    paths[0].write_text("\n\n".join(sources) + DECLARATIONS)
    optimised = output([opt, "-S", "-passes=instcombine<no-verify-fixpoint>", str(paths[0])])
    bodies = [found[0] for found in re.finditer(r"^define .*?^}", optimised, re.MULTILINE | re.DOTALL)]
    targets = []
    for source, better in zip(sources, bodies, strict=True):
        target = better if rng.random() < 0.5 and "!" not in better else source
        for _ in range(rng.randint(1, 2)):
            target = edit(rng, target)
        targets.append(target)
    paths[1].write_text("\n\n".join(targets) + DECLARATIONS)


def restate_noundef(path: Path, keep: bool) -> Path:
    """Alive2 rejects a new `noundef` on a parameter without asking the solver, but does consider an equal `assume`."""

    def restate(head: re.Match[str]) -> str:
        params = re.findall(r"(i\d|ptr|half|<2 x i\d>) (?:[a-z_]+(?:\([^)]*\))? |\d+ )*?noundef [^%]*(%\w+)", head[2])
        checks = [f'  call void @llvm.assume(i1 true) [ "noundef"({ty} {name}) ]\n' for ty, name in params]
        return head[1] + (head[2] if keep else head[2].replace("noundef ", "")) + "".join(checks)

    restated = path.with_suffix(".restated.ll")
    restated.write_text(re.sub(r"^(define .*?@f\d+)(\(.*\nentry:\n)", restate, path.read_text(), flags=re.MULTILINE))
    return restated


def peer_verdicts(report: str) -> dict[str, str]:
    verdicts = {}
    for part in report.split("-" * 40):
        if name := re.search(r"^define .*?@(f\d+)\(", part, re.MULTILINE):
            refuted = "Transformation doesn't verify" in part and "ERROR: Timeout" not in part
            fault = "attributes" if "attributes not refined" in part else "refuted"
            verdicts[name[1]] = "proved" if "seems to be correct" in part else fault if refuted else "undecided"
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lockstep", required=True)
    parser.add_argument("--alive-tv", required=True)
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--pairs", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    outcomes: Counter[tuple[str, str]] = Counter()
    restatements = 0
    for batch in range(args.pairs // BATCH):
        paths = [args.out / f"{args.seed}-{batch}.{side}.ll" for side in ("src", "tgt")]
        write_pairs(random.Random(f"{args.seed}-{batch}"), args.opt, paths)
        peer = peer_verdicts(output([args.alive_tv, *map(str, paths), LIMIT]))
        for row in csv.DictReader(io.StringIO(output([args.lockstep, "check", *map(str, paths), LIMIT, "--csv=-"]))):
            name = row["function"]
            outcome = row["verdict"], peer.get(name, "undecided")
            if outcome == ("proved", "attributes"):
                restated = [str(restate_noundef(paths[0], keep=True)), str(restate_noundef(paths[1], keep=False))]
                again = peer_verdicts(output([args.alive_tv, *restated, LIMIT, f"--func={name}"]))
                outcome = "proved", again.get(name, "undecided")
                restatements += 1
            outcome = outcome[0], outcome[1].replace("attributes", "refuted")
            outcomes[outcome] += 1
            if outcome[0] != outcome[1] and outcome[1] != "undecided" or outcome[0] == "error":
                print(paths[0], name, f"lockstep: {outcome[0]}, Alive2: {outcome[1]};", row["reason"], flush=True)
    for (ours, theirs), count in outcomes.most_common():
        print(f"{count:6} lockstep {ours}, Alive2 {theirs}")
    print(f"{restatements:6} of these were asked of Alive2 again, with noundef restated")
    return int(outcomes["proved", "refuted"] + outcomes["refuted", "proved"] > 0)


if __name__ == "__main__":
    sys.exit(main())
