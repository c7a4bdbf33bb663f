"""A simulation study of an occupancy model, against a loop over rjags on the same data sets."""

import csv
import json
import math
import random
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from bench import rscript
from bench.estimates import estimate_from_chain
from bench.jags import FIRST_SWEEPS, WARMUP_SWEEPS
from bench.manychain import NOT_CONVERGED, REFUSED
from bench.process import BenchmarkError
from bench.report import Section, ratio_text
from bench.setup import Setup

SCRIPT = Path(__file__).with_name("study_script.R")
SETS, SETS_FOR_JAGS = 1000, 40
SITES, VISITS = 100, 4
ESS = 400
LARGEST_Z = 4.5  # of a coverage, and of the mean gap between the two samplers
LEAST_P = 1e-5  # of uniform ranks


@dataclass(frozen=True)
class Design:
    priors: str
    occupancy: str
    detection: str
    monitors: tuple[str, ...]

    @property
    def model(self) -> str:
        visits = f"for (j in 1:visits) {{ y[i, j] ~ dbern(z[i] * {self.detection}) }}"
        return f"model {{ {self.priors}  for (i in 1:sites) {{ z[i] ~ dbern({self.occupancy})  {visits} }} }}"


DESIGNS = {
    "constant": Design("psi ~ dunif(0, 1)  p ~ dunif(0, 1)", "psi", "p", ("psi", "p")),
    "covariates": Design(
        "a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  c ~ dnorm(0, 1)  d ~ dnorm(0, 1)",
        "ilogit(a + b * cover[i])",
        "ilogit(c + d * wind[i, j])",
        ("a", "b", "c", "d"),
    ),
}


def write_design(design: Design, folder: Path) -> None:
    dice = random.Random(1)
    covariates = {
        "cover": [round(dice.gauss(0, 1), 3) for _ in range(SITES)],
        "wind": [[round(dice.gauss(0, 1), 3) for _ in range(VISITS)] for _ in range(SITES)],
    }
    used = {name: values for name, values in covariates.items() if name in design.model}
    folder.mkdir()
    (folder / "model.bug").write_text(design.model)
    (folder / "design.json").write_text(json.dumps({"sites": SITES, "visits": VISITS, **used}))


def loop_over_rjags(design: Design, folder: Path, module: str, seed: int) -> tuple[float, list[float]]:
    """The mean CPU seconds of a data set that stops at its ESS, and each one's gap from manychain's first mean."""
    files = sorted(map(str, folder.glob("sets/*.json")))
    flags = [module, str(seed), str(WARMUP_SWEEPS), str(FIRST_SWEEPS), ",".join(design.monitors)]
    printed = rscript.run_r(str(SCRIPT), "model.bug", *flags, *files, cwd=folder).stdout
    lines = ([float(word) for word in line.split()] for line in re.findall(r"^-?\d.*", printed, re.MULTILINE))
    with (folder / "fits.csv").open() as table:
        ours = {(row["data"], row["variable"]): row for row in csv.DictReader(table)}
    waits, gaps = [], []
    for number in range(1, len(files) + 1):
        warm, sampling = next(lines)
        estimates = {name: estimate_from_chain(next(lines)) for name in design.monitors}
        waits.append(warm + sampling * ESS / min(estimate.ess for estimate in estimates.values()))
        own = ours[str(number), design.monitors[0]]
        if own["mcse"] != "NA":
            theirs = estimates[design.monitors[0]]
            gaps.append((float(own["mean"]) - theirs.mean) / math.hypot(float(own["mcse"]), theirs.mcse))
    return fmean(waits), gaps


def faults_of(study: dict[str, Any], sets: int) -> list[str]:
    faults = [f"{study['refused']} data sets were refused"] if study["refused"] else []
    for row in study["parameters"]:
        for level in (0.5, 0.95):
            share = row[f"coverage{100 * level:.0f}"]
            if abs(share - level) > LARGEST_Z * math.sqrt(level * (1 - level) / sets):
                faults.append(f"the {level:.0%} intervals of {row['name']} cover {share:.1%}")
        if row["ranks_p"] is not None and row["ranks_p"] < LEAST_P:
            faults.append(f"the ranks of {row['name']} are not uniform")
    return faults


def measure_design(setup: Setup, name: str, sets: int, section: Section) -> list[str]:
    design, subject, folder = DESIGNS[name], setup.subject, setup.scratch / f"study-{name}"
    write_design(design, folder)
    inputs = ["model.bug", "--data", "design.json", "--monitor", ",".join(design.monitors)]
    flags = ["--simulate", str(sets), "--ess", str(ESS), "--backend", subject.backend, "--threads", "1"]
    with subject.with_empty_cache() as cold:
        arguments = ["batch", *inputs, *flags, "--table", "fits.csv", "--json"]
        finished = cold.execute(arguments, folder, (0, REFUSED, NOT_CONVERGED))
    if not finished.stdout:
        raise BenchmarkError(finished.stderr)
    study = json.loads(finished.stdout)
    ours = finished.cpu_seconds if subject.backend == "cpu" else finished.seconds
    section.measurements[name] = {"manychain": ours, "study": study}
    if faults := faults_of(study, sets):
        raise BenchmarkError("; ".join(faults))

    peer = ["", ""]
    if rscript.version("rjags") and rscript.version("jsonlite"):
        subject.execute(["simulate", *inputs, "--sets", str(min(sets, SETS_FOR_JAGS)), "--output", "sets"], folder)
        each, gaps = min(loop_over_rjags(design, folder, module, subject.seed) for module in ("none", "glm"))
        theirs = section.measurements[name]["rjags"] = sets * each
        if abs(fmean(gaps)) * math.sqrt(len(gaps)) > LARGEST_Z:
            raise BenchmarkError(f"the means of {design.monitors[0]} differ from those of JAGS")
        peer = [f"{theirs:.0f}", ratio_text(theirs / ours)]

    def span(key: str) -> str:
        shares = [100 * row[key] for row in study["parameters"]]
        return f"{min(shares):.1f} to {max(shares):.1f}"

    p_values = [row["ranks_p"] for row in study["parameters"] if row["ranks_p"] is not None]  # few sets give none
    least_p = f"{min(p_values):.2g}" if p_values else ""
    return [f"{ours:.1f}", *peer, span("coverage50"), span("coverage95"), least_p, str(study["not_converged"])]


def measure(setup: Setup) -> list[Section]:
    sets = min(SETS, setup.most_sets)
    errors = [100 * math.sqrt(level * (1 - level) / sets) for level in (0.5, 0.95)]
    unit = "CPU seconds on one thread" if setup.subject.backend == "cpu" else "Seconds on the clock"
    caption = (
        f"{unit} for {sets:,} occupancy data sets from the prior, with {SITES} sites, {VISITS} "
        f"visits and an ESS of {ESS} in each. Those of rjags are scaled from {min(sets, SETS_FOR_JAGS)} sets. Coverage "
        f"is in percent, with a standard error of {errors[0]:.1f} for the 50% intervals and {errors[1]:.1f} for the "
        "95% ones."
    )
    columns = ["model", "manychain", "rjags", "ratio", "50% cover", "95% cover", "least ranks p", "not converged"]
    section = Section("A simulation study", caption, columns)
    for name in filter(setup.wants, DESIGNS):
        with section.recording_faults(name):
            section.rows.append([name, *measure_design(setup, name, sets, section)])
    return [section]
