"""Compares manychain with the oracle on generated programs."""

from __future__ import annotations

import json
import math
import shlex
import shutil
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from enum import Enum
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from bench.report import Section
from calibration.exact.moments import Moments
from calibration.exact.quadrature import UnsureError
from calibration.generator.program import LARGEST_KURTOSIS, Program, generate
from calibration.runs import MOST_GIVING_UP, Manychain, RefusalError, RunError, TimeLimitError, write_inputs

ESS = 10_000
LARGEST_SCORE = 6  # Student's t with 128 degrees of freedom passes this once in 50 million
SQUARES_ESS = ESS / 4  # a run promises nothing of the squares, which HMC mixes more slowly than the values
RARE_DRAWS = 30  # a state that is due fewer draws may get none, and then adds nothing to the error bar


class Verdict(str, Enum):
    AGREES = "Agree with the oracle"
    NOT_CONVERGED = "Report that they have not converged"
    UNSURE = "Have no answer that the oracle is sure of"
    WRONG = "Are WRONG"
    REFUSED = "Are REFUSED"
    CRASHED = "CRASH"
    TIMED_OUT = "TIME OUT"
    UNCHECKED = "Meet a FAULT IN THE GENERATOR"


UNDECIDED = (Verdict.NOT_CONVERGED, Verdict.UNSURE)


class Comparison(NamedTuple):
    verdict: Verdict
    detail: str = ""
    scores: Sequence[float] = ()  # the means' differences, in standard errors

    @staticmethod
    def from_plain(fields: Sequence[Any]) -> Comparison:
        return Comparison(Verdict(fields[0]), *fields[1:])


def choose_variant(program: Program, seed: int) -> list[str]:
    """Most programs get the default updates, and the rest reach the others. Metropolis is not made for extremes."""
    variants = [["--sampler", "slice"], ["--scan", "random"]]
    if not program.is_harsh:
        variants += [["--sampler", "metropolis"]] * 2
    random = Random(f"flags {seed}")
    return random.choice(variants) if random.random() < 0.3 else []


def standard_error(mcse: float, exact: Moments) -> float:
    return math.hypot(mcse, exact.mean_error, 1e-14 * exact.mean)


def find_fault(found: Mapping[str, Any], exact: Moments) -> str:
    """What is wrong with one monitor's row of the summary, if anything."""
    mean, sd, mcse = (found.get(key) for key in ("mean", "sd", "mcse"))
    if mean is None or sd is None:
        return "has no mean or sd"
    if not (sd and mcse) and ESS / exact.kurtosis > RARE_DRAWS:
        return f"has sd {sd} and MCSE {mcse}, but varies with sd {exact.sd:.4g}"

    promised = standard_error(exact.sd / math.sqrt(ESS), exact)
    if exact.kurtosis > LARGEST_KURTOSIS:
        reach = max(exact.reach, 1)
        mean_limit = LARGEST_SCORE * promised + RARE_DRAWS * reach / ESS
        sd_limit = math.sqrt(mean_limit * reach)
    else:
        mean_limit = LARGEST_SCORE * min(promised, standard_error(mcse or 0, exact))
        sd_error = math.hypot(exact.sd * math.sqrt(max(exact.kurtosis - 1, 0) / (4 * SQUARES_ESS)), exact.sd_error)
        sd_limit = LARGEST_SCORE * sd_error + exact.sd * LARGEST_SCORE**2 / ESS  # the mean's error, to second order
    if not abs(mean - exact.mean) <= mean_limit:
        return f"has mean {mean:.6g} for {exact.mean:.6g}, off by {abs(mean - exact.mean):.2g} > {mean_limit:.2g}"
    if not abs(sd - exact.sd) <= sd_limit:
        return f"has sd {sd:.4g} for {exact.sd:.4g}"
    return ""


def judge(summary: Mapping[str, Any], expected: Mapping[str, Moments]) -> Comparison:
    found = {each["name"]: each for each in summary["parameters"]}
    faults = [
        f"{name} {fault}" for name, exact in expected.items() if (fault := find_fault(found.get(name, {}), exact))
    ]
    if faults:
        return Comparison(Verdict.WRONG, "; ".join(faults))
    usual = {name: exact for name, exact in expected.items() if exact.kurtosis <= LARGEST_KURTOSIS}
    scores = [(found[name]["mean"] - x.mean) / standard_error(found[name]["mcse"], x) for name, x in usual.items()]
    return Comparison(Verdict.AGREES, scores=scores)


def confirm(program: Program) -> dict[str, Moments]:
    """A finer answer, which must bear out the first."""
    finer = program.recompute()
    for name, first in program.expected.items():
        limit = LARGEST_SCORE * standard_error(finer[name].mean_error, first) + 1e-3 * (first.sd or 1)
        if not abs(finer[name].mean - first.mean) <= limit:
            raise UnsureError(f"two resolutions differ on {name}")
    return finer


def compare(manychain: Manychain, program: Program, seed: int, folder: Path) -> Comparison:
    """Leaves in the folder all that it takes to repeat the run and to judge it."""

    def save(name: str, content: object) -> None:
        (folder / name).write_text(json.dumps(content, indent=1) + "\n")

    def expect(expected: dict[str, Moments]) -> dict[str, Moments]:
        finite = {name: {k: x for k, x in asdict(each).items() if math.isfinite(x)} for name, each in expected.items()}
        save("expected.json", finite)
        return expected

    monitors, flags = list(program.expected), ["--ess", str(ESS), *choose_variant(program, seed)]
    write_inputs(folder, program.text, program.data)
    (folder / "command").write_text(shlex.join(manychain.command(folder, monitors, seed, *flags)) + "\n")
    expect(program.expected)
    try:
        summary = manychain.run(folder, monitors, seed, *flags)
    except RunError as error:
        verdicts = {RefusalError: Verdict.REFUSED, TimeLimitError: Verdict.TIMED_OUT}
        return Comparison(verdicts.get(type(error), Verdict.CRASHED), str(error))
    save("summary.json", summary)
    if not summary["converged"]:
        return Comparison(Verdict.NOT_CONVERGED, " ".join(summary["problems"])[:300])
    result = judge(summary, program.expected)
    return result if result.verdict is Verdict.AGREES else judge(summary, expect(confirm(program)))


def check(manychain: Manychain, work: Path, seed: int) -> Comparison:
    """Only a program that does not agree stays in the work folder, under its seed."""
    folder = work / str(seed)
    shutil.rmtree(folder, ignore_errors=True)
    try:
        result = compare(manychain, generate(seed), seed, folder)
    except UnsureError as error:
        result = Comparison(Verdict.UNSURE, str(error))
    except Exception:  # a fault of this package fails the check, but should not cost the other programs' hour
        result = Comparison(Verdict.UNCHECKED, " ".join(traceback.format_exc(-2).split()))
    if result.verdict is Verdict.AGREES:
        shutil.rmtree(folder)
        return result
    line = f"program {seed}, {result.verdict.name}: {result.detail}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "verdict").write_text(line + "\n")
    print(line, file=sys.stderr, flush=True)
    return result._replace(detail=line)


def tabulate(results: Iterable[Comparison], most_giving_up: float = MOST_GIVING_UP) -> Section:
    """A program that the oracle is unsure of counts with those that give up."""
    results = list(results)
    counts = Counter(result.verdict for result in results)
    caption = f"Each is run to an ESS of {ESS:,}, and compared with its exact answer."
    section = Section("Generated programs", caption, [f"Of {len(results):,} programs", "Outcome"])
    section.rows = [[f"{counts[verdict]:,}", verdict.value] for verdict in Verdict if counts[verdict]]
    if scores := [score for result in results for score in result.scores]:
        size, largest = math.sqrt(sum(score**2 for score in scores) / len(scores)), max(map(abs, scores))
        section.notes.append(
            f"The {len(scores):,} means are off by {size:.3f} standard errors (RMS), and at most by {largest:.1f}."
        )
    undecided = [result.detail for result in results if result.verdict in UNDECIDED]
    section.notes += undecided
    section.faults = [result.detail for result in results if result.verdict not in (Verdict.AGREES, *UNDECIDED)]
    if len(undecided) / len(results) > most_giving_up:
        section.faults.append(f"{len(undecided)} programs are undecided")
    return section
