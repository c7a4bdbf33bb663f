"""Checks manychain's posteriors. It exits with status 1 if a run is wrong or fails, or if too many give up."""

from __future__ import annotations

import argparse
import importlib.util
import math
import os
import signal
import sys
import tempfile
from concurrent.futures import BrokenExecutor
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

from bench import machine
from bench.files import replace_file
from bench.report import Section, markdown, markdown_list
from calibration.checks import Checks
from calibration.evidence import METHODS
from calibration.evidence_cases import all_cases
from calibration.journal import JournalError, open_folder
from calibration.runs import MOST_GIVING_UP, Manychain
from calibration.workers import STOP_SIGNALS, Workers

USUAL_COUNTS = {"ranks": 1000, "programs": 1000, "executions": 200, "evidence": 40}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m calibration", description=__doc__)
    add = parser.add_argument
    add("checks", nargs="+", choices=[*USUAL_COUNTS, "all"], help="see docs/calibration.md")
    counts = ", ".join(f"{count} for {check}" for check, count in USUAL_COUNTS.items())
    add("--count", type=int, help=f"seeds of each model, or programs (default: {counts})")
    add("--first", type=int, default=0, help="the first seed (default: 0)")
    add("--program", type=Path, default=Path("build/manychain"), help="default: build/manychain")
    add("--backend", choices=["cpu", "cuda"], default="cpu", help="default: cpu")
    add("--jobs", type=int, default=machine.cores(), help="runs at once (default: one for each core)")
    add("--keep", type=Path, help="a folder for results.md, the journal, and the inputs of runs that fail")
    add("--resume", action="store_true", help="take the outcomes that the journal has, if there is one yet")
    add("--timeout", type=float, default=Manychain.time_limit, help="seconds a run (default: %(default)s)")
    add("--may-give-up", type=float, default=MOST_GIVING_UP, metavar="SHARE", help="of the runs (default: %(default)s)")
    add("--method", action="append", choices=METHODS, default=[], help="for evidence; may be repeated (default: all)")
    add("--model", action="append", default=[], help="for evidence; may be repeated (default: all)")
    arguments = parser.parse_args()
    arguments.checks = [check for check in USUAL_COUNTS if {check, "all"} & set(arguments.checks)]
    if (arguments.count is not None and arguments.count < 1) or arguments.jobs < 1:
        parser.error("--count and --jobs must be at least 1")
    if arguments.first < 0 or not 0 < arguments.timeout < math.inf or not 0 <= arguments.may_give_up <= 1:
        parser.error("--first must be at least 0, --timeout positive, and --may-give-up from 0 to 1")
    if arguments.model and not set(arguments.model) <= set(names := [case.name for case in all_cases()]):
        parser.error(f"--model takes one of: {', '.join(names)}")
    if arguments.resume and not arguments.keep:
        parser.error("--resume needs --keep")
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is missing; build it with scripts/build manychain_cli")
    if {"programs", "executions"} & set(arguments.checks) and not importlib.util.find_spec("scipy"):
        parser.error("SciPy is missing; run scripts/setup --readers, and then build/readers-venv/bin/python")
    return arguments


def run_checks(arguments: argparse.Namespace, work: Path) -> bool:
    manychain = Manychain(arguments.program.resolve(), arguments.backend, arguments.timeout)
    context = {
        "Program": f"SHA-256 {manychain.digest()}",
        "Processor": machine.processor(),
        "Back end": manychain.backend,
        "Limit on a run": f"{manychain.time_limit:g} s",
    }
    open_folder(work / "journal", context, arguments.resume)
    texts, passes = [markdown_list({"Date": f"{datetime.now(timezone.utc):%Y-%m-%d}", **context})], True
    print(texts[0], flush=True)
    with closing(Workers(arguments.jobs)) as pool:
        checks = Checks(manychain, work, pool, arguments.may_give_up, arguments.method, arguments.model)
        for name in arguments.checks:
            seeds = range(arguments.first, arguments.first + (arguments.count or USUAL_COUNTS[name]))
            section: Section = getattr(checks, name)(seeds)
            section.caption += f" The seeds are {seeds[0]:,} to {seeds[-1]:,}."
            passes &= not section.faults
            texts.append(markdown(section))
            print(texts[-1], flush=True)
            replace_file(work / "results.md", "\n".join(texts))
    return passes


def main() -> int:
    arguments = parse_arguments()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads, or its threads would spin on the jobs' cores
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)  # or the pool's workers would wait for ever
    try:
        with tempfile.TemporaryDirectory() as temporary:
            return 0 if run_checks(arguments, arguments.keep or Path(temporary)) else 1
    except (BrokenExecutor, JournalError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted" + "; --resume goes on from here" * bool(arguments.keep), file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
