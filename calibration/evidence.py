"""Checks the evidence, and the posterior that each method gives, against exact values."""

from __future__ import annotations

import math
import shutil
import statistics
from pathlib import Path
from typing import Any

from calibration.evidence_cases import Case
from calibration.ranks import LARGEST_SCORE, spread_score
from calibration.runs import Manychain, RunError, write_inputs
from calibration.table import Table

LARGEST_ERROR, LARGEST_Z = 0.2, 5
COLUMNS = ["Model", "Method", "Converged", "Largest error", "RMS z of the evidence", "RMS z of a mean", "Median seconds"]


def run_once(manychain: Manychain, case: Case, method: str, work: Path, seed: int) -> dict[str, Any]:
    """The run's errors, or else its `problem`. Only a run that has one stays in the work folder."""
    folder = work / f"evidence-{case.name}-{method}-{seed}"
    write_inputs(folder, f"model {{\n{case.relations}\n}}\n", case.data)
    try:
        summary = manychain.run(folder, ["a"], seed, "--evidence", "--method", method)
    except RunError as error:
        return {"problem": f"seed {seed}: {error}"}
    if not summary["converged"]:
        return {"problem": f"seed {seed}: {' '.join(summary['problems'])}"}
    a = summary["parameters"][0]
    if not (a["mcse"] and summary.get("log_evidence_mcse")):
        return {"problem": f"seed {seed}: an error bar is missing"}
    shutil.rmtree(folder)
    miss = summary["log_evidence"] - case.log_evidence
    z, mean_z = miss / summary["log_evidence_mcse"], (a["mean"] - case.mean) / a["mcse"]
    return {"error": miss, "z": z, "mean_z": mean_z, "seconds": summary["seconds"]["total"]}


def add_row(table: Table, case: Case, method: str, runs: list[dict[str, Any]]) -> None:
    done = [run for run in runs if "problem" not in run]
    faults = [run["problem"] for run in runs if "problem" in run][:1]
    figures = [""] * 4
    if done:
        worst = max(abs(run["error"]) for run in done)
        scores = [[run[key] for run in done] for key in ("z", "mean_z")]
        sizes = (f"{math.hypot(*each) / math.sqrt(len(each)):.2f}" for each in scores)
        figures = [f"{worst:.3f}", *sizes, f"{statistics.median(run['seconds'] for run in done):.2f}"]
        if not worst < LARGEST_ERROR:
            faults.append(f"the evidence is off by {worst:.2f}")
        if not all(max(map(abs, each)) < LARGEST_Z and spread_score(each) < LARGEST_SCORE for each in scores):
            faults.append("the errors are larger than the error bars allow")
    table.rows.append([case.name, method, f"{len(done)} of {len(runs)}", *figures])
    table.notes += [f"{case.name}, by {method}: {fault}" for fault in faults]
    table.passes &= not faults
