"""Checks manychain's posteriors. It exits with status 1 if one is wrong."""

from __future__ import annotations

import argparse
import math
import os
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from calibration.families import FAMILIES
from calibration.generator import generate
from calibration.programs import Comparison, Verdict, compare
from calibration.ranks import calibrate
from calibration.runs import Manychain, RunError


def check_ranks(manychain: Manychain, seeds: range, work: Path, pool: Executor) -> bool:
    print("| family | runs | not converged | worst test, as a share of its limit |\n| --- | --- | --- | --- |")
    passes = True
    for family in FAMILIES:
        result = calibrate(manychain, family, seeds, work, pool)
        name, worst = max(result.monitors.items(), key=lambda item: item[1].worst)
        print(f"| {family.name} | {len(seeds)} | {result.not_converged} | {worst.worst:.2f} ({name}) |", flush=True)
        passes &= result.passes
    return passes


def check_programs(manychain: Manychain, seeds: range, work: Path, pool: Executor) -> bool:
    def check(seed: int) -> Comparison:
        folder = work / f"program-{seed}"
        result = compare(manychain, generate(seed), seed, folder)
        if result.verdict == Verdict.AGREES:
            shutil.rmtree(folder)
        else:
            print(f"program {seed}, {result.verdict.name}: {result.detail}", flush=True)
        return result

    if not shutil.which("jags"):
        print("JAGS is missing, so only programs that can be enumerated are checked")
        seeds = seeds[seeds.start % 2 :: 2]
    results = list(pool.map(check, seeds))
    counts = Counter(result.verdict for result in results)
    print(f"Of {len(seeds)} programs, " + ", ".join(f"{counts[each]} {each.value}" for each in Verdict if counts[each]))
    if scores := [score for result in results for score in result.scores]:
        size = math.sqrt(sum(score**2 for score in scores) / len(scores))
        print(f"{len(scores)} means differ by {size:.3f} standard errors, and at most by {max(map(abs, scores)):.1f}")
    return counts[Verdict.AGREES] > 0 and counts[Verdict.WRONG] + counts[Verdict.FAILED] == 0


def main() -> int:
    checks = {"ranks": check_ranks, "programs": check_programs}
    parser = argparse.ArgumentParser(prog="python3 -m calibration", description=__doc__)
    parser.add_argument("check", choices=checks, help="simulation-based calibration, or generated programs")
    parser.add_argument("--count", type=int, default=1000, help="runs of each family, or programs (default: 1000)")
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument("--program", type=Path, default=Path("build/manychain"), help="default: build/manychain")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu", help="default: cpu")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at once (default: one for each core)")
    parser.add_argument("--keep", type=Path, help="a folder to work in, where programs that do not agree stay")
    args = parser.parse_args()
    if args.count < 1 or args.jobs < 1:
        parser.error("--count and --jobs must be at least 1")
    if not args.program.is_file():
        parser.error(f"{args.program} is missing; build it with scripts/build manychain_cli")

    manychain = Manychain(args.program.resolve(), args.backend)
    seeds = range(args.first, args.first + args.count)
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(args.jobs) as pool:
        try:
            return 0 if checks[args.check](manychain, seeds, args.keep or Path(temporary), pool) else 1
        except RunError as error:
            print(f"error: {error}", file=sys.stderr)
            return 1


if __name__ == "__main__":
    sys.exit(main())
