"""Checks manychain's posteriors. It exits with status 1 if a run is wrong or fails, or if too many give up."""

from __future__ import annotations

import argparse
import importlib.util
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from calibration.evidence import check_evidence
from calibration.families import FAMILIES
from calibration.ranks import calibrate
from calibration.runs import MOST_GIVING_UP, Manychain, RunError


def check_ranks(manychain: Manychain, seeds: range, work: Path, jobs: int, most_giving_up: float) -> bool:
    print("| family | runs | not converged | worst test, as a share of its limit |\n| --- | --- | --- | --- |")
    passes = True
    with ThreadPoolExecutor(jobs) as pool:
        for family in FAMILIES:
            result = calibrate(manychain, family, seeds, work, pool)
            name, worst = max(result.monitors.items(), key=lambda item: item[1].worst)
            print(f"| {family.name} | {len(seeds)} | {result.not_converged} | {worst.worst:.2f} ({name}) |", flush=True)
            passes &= result.passes(most_giving_up)
    return passes


def check_programs(manychain: Manychain, seeds: range, work: Path, jobs: int, most_giving_up: float) -> bool:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads, or its threads would spin on the jobs' cores
    from calibration.programs import check, report  # ranks needs no NumPy

    with ProcessPoolExecutor(jobs) as pool:
        return report(pool.map(partial(check, manychain, work), seeds), most_giving_up)


def check_executions(manychain: Manychain, seeds: range, work: Path, jobs: int, _most_giving_up: float) -> bool:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from calibration.executions import gives_same_bits

    with ProcessPoolExecutor(jobs) as pool:
        same = sum(pool.map(partial(gives_same_bits, manychain, work), seeds))
    print(f"Of {len(seeds)} programs, {same} give the same result when interpreted and compiled")
    return same == len(seeds)


def main() -> int:
    checks = {"ranks": check_ranks, "programs": check_programs, "executions": check_executions}
    parser = argparse.ArgumentParser(prog="python3 -m calibration", description=__doc__)
    parser.add_argument("check", choices=[*checks, "evidence"], help="see docs/calibration.md")
    parser.add_argument("--count", type=int, default=1000, help="runs of each family, or programs (default: 1000)")
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument("--program", type=Path, default=Path("build/manychain"), help="default: build/manychain")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu", help="default: cpu")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at once (default: one for each core)")
    parser.add_argument("--keep", type=Path, help="a folder to work in, where programs that do not agree stay")
    parser.add_argument("--timeout", type=float, default=Manychain.time_limit, help="seconds a run (default: 120)")
    parser.add_argument(
        "--may-give-up", type=float, default=MOST_GIVING_UP, metavar="SHARE", help="of the runs (default: 0.02)"
    )
    parser.add_argument("--method", action="append", help="for evidence; may be repeated (default: all three)")
    parser.add_argument("--model", action="append", default=[], help="for evidence; may be repeated (default: all)")
    args = parser.parse_args()
    if args.count < 1 or args.jobs < 1:
        parser.error("--count and --jobs must be at least 1")
    if not args.program.is_file():
        parser.error(f"{args.program} is missing; build it with scripts/build manychain_cli")
    if args.check in ("programs", "executions") and not importlib.util.find_spec("scipy"):
        parser.error("SciPy is missing; run scripts/setup --readers, and then build/readers-venv/bin/python")

    manychain = Manychain(args.program.resolve(), args.backend, args.timeout)
    seeds = range(args.first, args.first + args.count)
    with tempfile.TemporaryDirectory() as temporary:
        try:
            work = args.keep or Path(temporary)
            if args.check == "evidence":
                methods = args.method or ["mcmc", "tempering", "smc"]
                return 0 if check_evidence(manychain, seeds, work, args.jobs, methods, args.model) else 1
            return 0 if checks[args.check](manychain, seeds, work, args.jobs, args.may_give_up) else 1
        except RunError as error:
            print(f"error: {error}", file=sys.stderr)
            return 1


if __name__ == "__main__":
    sys.exit(main())
