"""A simulation study of an occupancy model, against a loop over rjags on the same data sets."""

import csv
import json
import math
import random
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from bench import process
from bench.estimates import estimate_from_chain
from bench.jags import FIRST_SWEEPS, WARMUP_SWEEPS
from bench.report import Section
from bench.setup import Setup

SCRIPT = Path(__file__).with_name("study_script.R")
SETS, SETS_FOR_JAGS = 1000, 40
SITES, VISITS = 100, 4
ESS = 400
LARGEST_Z = 4.5  # of a coverage, and of the mean gap between the two samplers
LEAST_P = 1e-5  # of uniform ranks


@dataclass(frozen=True)
class Design:
    name: str
    priors: str
    occupancy: str
    detection: str
    monitors: tuple[str, ...]

    @property
    def model(self) -> str:
        visits = f"for (j in 1:visits) {{ y[i, j] ~ dbern(z[i] * {self.detection}) }}"
        return f"model {{ {self.priors}  for (i in 1:sites) {{ z[i] ~ dbern({self.occupancy})  {visits} }} }}"


DESIGNS = (
    Design("constant", "psi ~ dunif(0, 1)  p ~ dunif(0, 1)", "psi", "p", ("psi", "p")),
    Design(
        "covariates",
        "a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  c ~ dnorm(0, 1)  d ~ dnorm(0, 1)",
        "ilogit(a + b * cover[i])",
        "ilogit(c + d * wind[i, j])",
        ("a", "b", "c", "d"),
    ),
)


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
    """The CPU seconds that all sets would take if each stopped at its ESS, and its gaps from manychain's means."""
    files = sorted(map(str, folder.glob("sets/*.json")))
    flags = [module, str(seed), str(WARMUP_SWEEPS), str(FIRST_SWEEPS), ",".join(design.monitors)]
    command = ["Rscript", str(SCRIPT), "model.bug", *flags, *files]
    printed = process.run(command, folder, {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}).stdout
    lines = ([float(word) for word in line.split()] for line in printed.splitlines() if line[:1] in "-0123456789")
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
    return SETS * fmean(waits), gaps


def faults_of(study: dict[str, Any]) -> list[str]:
    faults = [f"{study['refused']} data sets were refused"] if study["refused"] else []
    for row in study["parameters"]:
        for level in (0.5, 0.95):
            share = row[f"coverage{100 * level:.0f}"]
            if abs(share - level) > LARGEST_Z * math.sqrt(level * (1 - level) / SETS):
                faults.append(f"the {level:.0%} intervals of {row['name']} cover {share:.1%}")
        if row["ranks_p"] < LEAST_P:
            faults.append(f"the ranks of {row['name']} are not uniform")
    return faults


def has_rjags() -> bool:
    try:
        process.run(["Rscript", "-e", 'loadNamespace("rjags"); loadNamespace("jsonlite")'])
    except process.BenchmarkError:
        return False
    return True


def add_row(setup: Setup, design: Design, section: Section) -> None:
    subject, folder = setup.subject, setup.scratch / f"study-{design.name}"
    write_design(design, folder)
    inputs = ["model.bug", "--data", "design.json", "--monitor", ",".join(design.monitors), "--seed", str(subject.seed)]
    flags = ["--simulate", str(SETS), "--ess", str(ESS), "--backend", subject.backend, "--threads", "1"]
    command = [str(subject.program), "batch", *inputs, *flags, "--table", "fits.csv", "--json"]
    finished = process.run(command, folder, {"XDG_CACHE_HOME": str(folder / "cache")}, (0, 2, 3))
    if not finished.stdout:
        raise process.BenchmarkError(finished.stderr)
    study = json.loads(finished.stdout)
    ours = finished.cpu_seconds if subject.backend == "cpu" else finished.seconds
    faults, theirs = faults_of(study), math.nan
    if has_rjags():
        process.run(
            [str(subject.program), "simulate", *inputs, "--sets", str(SETS_FOR_JAGS), "--output", "sets"], folder
        )
        theirs, gaps = min(loop_over_rjags(design, folder, module, subject.seed) for module in ("none", "glm"))
        if abs(fmean(gaps)) * math.sqrt(len(gaps)) > LARGEST_Z:
            faults.append(f"the means of {design.monitors[0]} differ from those of JAGS")

    def span(key: str) -> str:
        shares = [100 * row[key] for row in study["parameters"]]
        return f"{min(shares):.1f} to {max(shares):.1f}"

    peer = ["-", "-"] if math.isnan(theirs) else [f"{theirs:.0f}", f"{theirs / ours:.1f}x"]
    least_p = min(row["ranks_p"] for row in study["parameters"])
    figures = [span("coverage50"), span("coverage95"), f"{least_p:.2g}", str(study["not_converged"])]
    section.rows.append([design.name, f"{ours:.1f}", *peer, *figures])
    section.measurements[design.name] = {"seconds": ours, "rjags": None if math.isnan(theirs) else theirs, **study}
    section.faults += [f"{design.name}: {fault}" for fault in faults]


def measure(setup: Setup) -> list[Section]:
    columns = ["model", "manychain", "rjags", "ratio", "50% cover", "95% cover", "least ranks p", "not converged"]
    section = Section(f"A study of {SETS:,} occupancy data sets", columns)
    section.notes.append(
        f"CPU seconds to an ESS of {ESS} in each. Those of rjags are scaled from {SETS_FOR_JAGS} sets."
    )
    for design in DESIGNS:
        try:
            add_row(setup, design, section)
        except process.BenchmarkError as error:
            section.faults.append(f"{design.name}: {error}")
    return [section]
