"""Checks the evidence, and the posterior that each method gives, against exact values."""

from __future__ import annotations

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from calibration.evidence_cases import Case, all_cases
from calibration.runs import Manychain, write_inputs

LARGEST_ERROR, LARGEST_Z = 0.2, 5


def run_once(manychain: Manychain, folder: Path, method: str, seed: int) -> dict[str, Any]:
    return manychain.run(folder, ["a"], seed, "--evidence", "--method", method)


def root_mean_square(values: list[float]) -> float:
    return math.sqrt(sum(x * x for x in values) / len(values))


def report(case: Case, method: str, summaries: list[dict[str, Any]]) -> bool:
    done = [summary for summary in summaries if summary["converged"]]
    row = f"| {case.name} | {method} | {len(done)} of {len(summaries)} |"
    if not done:
        print(row, " ".join(summaries[0]["problems"]), "|", flush=True)
        return False
    errors = [summary["log_evidence"] - case.log_evidence for summary in done]
    zs = [error / summary["log_evidence_mcse"] for error, summary in zip(errors, done, strict=False)]
    means = [(a["mean"] - case.mean) / a["mcse"] for a in (summary["parameters"][0] for summary in done)]
    seconds = sorted(summary["seconds"]["total"] for summary in done)[len(done) // 2]
    worst = max(map(abs, errors))
    print(
        f"{row} {worst:.3f} | {root_mean_square(zs):.2f} | {root_mean_square(means):.2f} | {seconds:.2f} |", flush=True
    )
    return len(done) == len(summaries) and worst < LARGEST_ERROR and max(map(abs, zs + means)) < LARGEST_Z


def check_evidence(
    manychain: Manychain, seeds: range, work: Path, jobs: int, methods: list[str], only: list[str]
) -> bool:
    print("| model | method | converged | largest error | RMS z of the evidence | RMS z of a mean | median seconds |")
    print("| --- " * 7 + "|")
    passes = True
    with ThreadPoolExecutor(jobs) as pool:
        for case in all_cases():
            if only and case.name not in only:
                continue
            write_inputs(work / case.name, f"model {{\n{case.relations}\n}}\n", case.data)
            for method in methods:
                summaries = list(pool.map(partial(run_once, manychain, work / case.name, method), seeds))
                passes &= report(case, method, summaries)
    return passes
