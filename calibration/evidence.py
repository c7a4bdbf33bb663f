"""Checks the evidence, and the posterior that each method gives, against exact values."""

from __future__ import annotations

import math
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bench.report import Section
from calibration.evidence_cases import Case
from calibration.ranks import LARGEST_SCORE, spread_score
from calibration.runs import Manychain, RunError, write_inputs

LARGEST_ERROR, LARGEST_Z = 0.2, 5
METHODS = ["mcmc", "tempering", "smc"]

Outcome = dict[str, Any]


def run_once(manychain: Manychain, case: Case, method: str, work: Path, seed: int) -> Outcome:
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
    return {"error": miss, "z": z, "mean_z": mean_z}


def scores_of(runs: list[Outcome], key: str) -> list[float]:
    return [run[key] for run in runs if "problem" not in run]


def faults_of(runs: list[Outcome]) -> list[str]:
    """Of one model's runs by one method."""
    faults = [run["problem"] for run in runs if "problem" in run][:1]
    if errors := scores_of(runs, "error"):
        if not (worst := max(map(abs, errors))) < LARGEST_ERROR:
            faults.append(f"the evidence is off by {worst:.2f}")
        for key, figure in ("z", "evidence"), ("mean_z", "mean"):
            scores = scores_of(runs, key)
            if not (max(map(abs, scores)) < LARGEST_Z and spread_score(scores) < LARGEST_SCORE):
                faults.append(f"the errors of the {figure} are larger than its error bars allow")
    return faults


def tabulate(by_method: Mapping[str, Mapping[str, list[Outcome]]]) -> Section:
    """Of each method's runs, by model."""
    caption = (
        "z is an error over its MCSE, so its root mean square (RMS) should be near 1. The ranges are over the models."
    )
    columns = ["Method", "Models", "Runs that converge", "Largest error", "RMS z of the evidence", "RMS z of a mean"]
    section = Section("The evidence", caption, columns)
    for method, by_model in by_method.items():
        runs = [run for each in by_model.values() for run in each]
        errors = scores_of(runs, "error")
        figures = [""] * 3
        if errors:
            spans = (span_of_rms([scores_of(each, key) for each in by_model.values()]) for key in ("z", "mean_z"))
            figures = [f"{max(map(abs, errors)):.3f}", *spans]
        section.rows.append([f"`{method}`", str(len(by_model)), f"{len(errors):,} of {len(runs):,}", *figures])
        for model, each in by_model.items():
            section.faults += [f"{model}, by `{method}`: {fault}" for fault in faults_of(each)]
    return section


def span_of_rms(groups: list[list[float]]) -> str:
    sizes = [math.hypot(*scores) / math.sqrt(len(scores)) for scores in groups if scores]
    return f"{min(sizes):.2f} to {max(sizes):.2f}"
