"""Checks manychain's posteriors. It exits with status 1 if a run is wrong or fails, or if too many give up."""

from __future__ import annotations

import argparse
import importlib.util
import os
import signal
import sys
import tempfile
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

from calibration import evidence, ranks
from calibration.evidence_cases import all_cases
from calibration.families import FAMILIES
from calibration.journal import Journal, JournalError, open_folder
from calibration.runs import MOST_GIVING_UP, Manychain
from calibration.table import Table

USUAL_COUNTS = {"ranks": 1000, "programs": 1000, "executions": 200, "evidence": 40}
METHODS = ["mcmc", "tempering", "smc"]


@dataclass(frozen=True)
class Checks:
    arguments: argparse.Namespace
    manychain: Manychain
    work: Path
    pool: Executor

    def journal(self, *names: str) -> Journal:
        return Journal(self.work / "journal" / f"{'-'.join(names)}.jsonl", self.pool)

    def ranks(self, seeds: range) -> Table:
        results = {
            family.name: ranks.calibrate(self.manychain, family, seeds, self.work, self.journal("ranks", family.name))
            for family in FAMILIES
        }
        return ranks.tabulate(results, self.arguments.may_give_up)

    def programs(self, seeds: range) -> Table:
        from calibration import programs  # only this check and the next need NumPy

        saved = self.journal("programs").map(partial(programs.check, self.manychain, self.work), seeds)
        return programs.tabulate(map(programs.Comparison.from_plain, saved), self.arguments.may_give_up)

    def executions(self, seeds: range) -> Table:
        from calibration import executions

        compare = partial(executions.compare, self.manychain, self.work)
        return executions.tabulate(self.journal("executions").map(compare, seeds))

    def evidence(self, seeds: range) -> Table:
        cases = [case for case in all_cases() if not self.arguments.model or case.name in self.arguments.model]
        if unknown := set(self.arguments.model) - {case.name for case in cases}:
            names = ", ".join(case.name for case in all_cases())
            sys.exit(f"error: there is no model {', '.join(sorted(unknown))}; there are: {names}")
        table = Table("The evidence", evidence.COLUMNS)
        for case in cases:
            for method in self.arguments.method or METHODS[:1]:
                run = partial(evidence.run_once, self.manychain, case, method, self.work)
                evidence.add_row(table, case, method, self.journal("evidence", case.name, method).map(run, seeds))
        return table


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m calibration", description=__doc__)
    add = parser.add_argument
    add("checks", nargs="+", choices=[*USUAL_COUNTS, "all"], help="see docs/calibration.md")
    counts = ", ".join(f"{count} for {check}" for check, count in USUAL_COUNTS.items())
    add("--count", type=int, help=f"seeds of each model, or programs (default: {counts})")
    add("--first", type=int, default=0, help="the first seed (default: 0)")
    add("--program", type=Path, default=Path("build/manychain"), help="default: build/manychain")
    add("--backend", choices=["cpu", "cuda"], default="cpu", help="default: cpu")
    add("--jobs", type=int, default=os.cpu_count() or 1, help="runs at once (default: one for each core)")
    add("--keep", type=Path, help="a folder for results.md, the journal, and the inputs of runs that fail")
    add("--resume", action="store_true", help="take the outcomes that the journal has, if there is one yet")
    add("--timeout", type=float, default=Manychain.time_limit, help="seconds a run (default: %(default)s)")
    add("--may-give-up", type=float, default=MOST_GIVING_UP, metavar="SHARE", help="of the runs (default: %(default)s)")
    add("--method", action="append", choices=METHODS, help="for evidence; may be repeated (default: mcmc)")
    add("--model", action="append", default=[], help="for evidence; may be repeated (default: all)")
    arguments = parser.parse_args()
    arguments.checks = [check for check in USUAL_COUNTS if {check, "all"} & set(arguments.checks)]
    if (arguments.count is not None and arguments.count < 1) or arguments.jobs < 1:
        parser.error("--count and --jobs must be at least 1")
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
        "Back end": manychain.backend,
        "Limit on a run": f"{manychain.time_limit:g} s",
    }
    open_folder(work / "journal", context, arguments.resume)
    heading = {"Date": f"{datetime.now(timezone.utc):%Y-%m-%d}", **context}
    texts, passes = ["".join(f"- {label}: {text}\n" for label, text in heading.items())], True
    with ProcessPoolExecutor(arguments.jobs) as pool:
        checks = Checks(arguments, manychain, work, pool)
        for name in arguments.checks:
            seeds = range(arguments.first, arguments.first + (arguments.count or USUAL_COUNTS[name]))
            table: Table = getattr(checks, name)(seeds)
            table.notes.insert(0, f"The seeds are {seeds[0]:,} to {seeds[-1]:,}.")
            passes &= table.passes
            texts.append(table.markdown())
            print(texts[-1], flush=True)
            (work / "results.partial").write_text("\n".join(texts))
            (work / "results.partial").replace(work / "results.md")
    return passes


def main() -> int:
    arguments = parse_arguments()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads, or its threads would spin on the jobs' cores
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # or the pool's workers would wait for ever
    try:
        with tempfile.TemporaryDirectory() as temporary:
            return 0 if run_checks(arguments, arguments.keep or Path(temporary)) else 1
    except (JournalError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted" + "; --resume goes on from here" * bool(arguments.keep), file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
