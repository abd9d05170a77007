#!/usr/bin/env python3
"""Compare how many generated functions Lockstep and Alive2 decide in a second, against opt's InstCombine.

Lockstep's time is that of a whole campaign with one job: generating, running opt, validating, running the code and
reducing what fails. Alive2's is that of opt and alive-tv on the saved inputs.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PASSES = "instcombine<no-verify-fixpoint>"


def timed(*commands: list[str]) -> tuple[str, float]:
    start = time.monotonic()
    printed = [subprocess.run(command, capture_output=True, text=True, check=False).stdout for command in commands]
    return printed[-1], time.monotonic() - start


def total(pattern: str, text: str) -> int:
    return sum(int(count) for count in re.findall(pattern, text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lockstep", required=True)
    parser.add_argument("--alive-tv", required=True)
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--functions", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--smt-to", type=int, default=50)
    parser.add_argument("--disable-undef-input", action="store_true")
    args = parser.parse_args()
    flags = [f"--smt-to={args.smt_to}"] + ["--disable-undef-input"] * args.disable_undef_input
    with tempfile.TemporaryDirectory() as folder:
        inputs, output = Path(folder, "inputs"), str(Path(folder, "output.ll"))
        campaign = [f"--functions={args.functions}", f"--seed={args.seed}", f"--out={folder}", "--jobs=1"]
        compiler = [f"--opt={args.opt}", f"--passes={PASSES}"]
        printed, ours = timed([args.lockstep, "fuzz", *campaign, *compiler, *flags, f"--save-inputs={inputs}"])
        functions, we_decide = total(r"(\d+) functions in", printed), total(r"(\d+) decided", printed)
        they_decide, they_reach, theirs, rates = 0, 0, 0.0, []
        for batch in sorted(map(str, inputs.iterdir())):
            # The others are their callees, which a campaign does not judge.
            tested = re.findall(r"^define .*@(f\d+)\(", Path(batch).read_text(), re.MULTILINE)
            printed, seconds = timed(
                [args.opt, f"-passes={PASSES}", "-S", batch, "-o", output],
                [args.alive_tv, batch, output, "--quiet", *flags, *(f"--func={name}" for name in tested)],
            )
            decided = total(r"(\d+) (?:in)?correct transformations", printed)
            they_decide += decided
            rates.append(decided / seconds)
            they_reach += total(r"(\d+) (?:\S+ transformations|Alive2 errors)", printed)
            theirs += seconds
    if they_reach != functions:
        raise SystemExit(f"alive-tv reported on {they_reach} of {functions} functions")
    for tool, decided, seconds in [("Lockstep", we_decide, ours), ("Alive2", they_decide, theirs)]:
        print(f"{tool}: {decided} of {functions} decided in {seconds:.1f} s, {decided / seconds:.1f} a second")
    print(f"ratio: {we_decide / ours / (they_decide / theirs):.1f}")
    # Alive2 now and then spends minutes on one function, outside the solver and its time limit.
    print(f"against Alive2's median batch: {we_decide / ours / statistics.median(rates):.1f}")


if __name__ == "__main__":
    main()
