"""Compares manychain with an oracle on one generated program."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from calibration.generator import MOST_STATES, Program, count_states
from calibration.oracles import Estimate, by_enumeration, by_jags, by_weighting
from calibration.runs import Manychain, RunError, write_inputs

ESS = 20_000
# Student's t on the 47 degrees of freedom of JAGS's chains passes this once in ten million.
LARGEST_SCORE = 6.3
# A state that rare may never be drawn, and then adds nothing to the error bar.
RARE = 10 / ESS

# Most programs get the default updates, and the rest reach the others.
VARIANTS = [[], [], [], ["--sampler", "metropolis"], [], ["--sampler", "slice"], ["--scan", "random"]]


class Verdict(Enum):
    AGREES = "agree"
    NOT_CONVERGED = "say that they have not converged"
    JAGS_IS_WRONG = "agree with weighted draws where JAGS fails or differs"
    WRONG = "are WRONG"
    FAILED = "FAILED"


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    detail: str = ""
    scores: list[float] = field(default_factory=list)  # the differences, in standard errors


def judge(found: dict[str, Estimate], expected: dict[str, Estimate]) -> Comparison:
    scores, faults = [], []
    for name, wanted in expected.items():
        difference, uncertainty = found[name].mean - wanted.mean, math.hypot(found[name].error, wanted.error)
        if abs(difference) > max(LARGEST_SCORE * uncertainty, RARE):
            faults.append(f"{name} is {found[name].mean:.5f} against {wanted.mean:.5f} +- {uncertainty:.1g}")
        if LARGEST_SCORE * uncertainty > RARE:
            scores.append(difference / uncertainty)
    return Comparison(Verdict.WRONG if faults else Verdict.AGREES, "; ".join(faults), scores)


def compare(manychain: Manychain, program: Program, seed: int, folder: Path, text: str | None = None) -> Comparison:
    """With a `text`, manychain is given that in place of the program."""
    data = program.arrays(program.known)
    write_inputs(folder, text or program.text, data)
    try:
        summary = manychain.run(folder, ["m"], seed, "--ess", str(ESS), *VARIANTS[seed % len(VARIANTS)])
    except RunError as error:
        return Comparison(Verdict.FAILED, str(error))
    if not summary["converged"]:
        return Comparison(Verdict.NOT_CONVERGED, " ".join(summary["problems"])[:200])

    write_inputs(folder, program.text, data)
    found = {each["name"]: Estimate(each["mean"], each["mcse"]) for each in summary["parameters"]}
    if count_states(program) <= MOST_STATES:
        return judge(found, by_enumeration(program))
    try:
        jags = by_jags(program, folder)
    except RunError as error:
        result = judge(found, by_weighting(program))
        return Comparison(Verdict.JAGS_IS_WRONG, str(error)) if result.verdict == Verdict.AGREES else result
    result = judge(found, jags)
    if result.verdict == Verdict.AGREES:
        return result
    # Weights clear manychain only if they are exact enough to show that JAGS is wrong.
    weighted = by_weighting(program)
    if judge(found, weighted).verdict == Verdict.AGREES and judge(jags, weighted).verdict == Verdict.WRONG:
        return Comparison(Verdict.JAGS_IS_WRONG, result.detail)
    return result
