"""One script for rjags with a fixed number of sweeps, on JAGS and after `use_as_rjags()`."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import agreement, descendants, machine, rscript
from bench.estimates import Estimate
from bench.models import Model
from bench.report import Section, ratio_text
from bench.setup import Setup, measure_each

SCRIPT = Path(__file__).with_name("rjags_script.R")


@dataclass(frozen=True)
class ScriptRun:
    seconds: float
    estimates: dict[str, Estimate]

    @property
    def least_ess(self) -> float:
        return min(estimate.ess for estimate in self.estimates.values())


def run_script(setup: Setup, engine: str, model: Model) -> ScriptRun:
    arguments = [str(SCRIPT), engine, str(model.folder), str(setup.subject.seed), *model.monitors]
    with setup.subject.with_empty_cache() as cold:
        # manychain heeds OMP_NUM_THREADS, which is 1 in other runs of R.
        variables = {"XDG_CACHE_HOME": str(cold.cache), "OMP_NUM_THREADS": str(machine.cores())}
        # This waits for any compiler, which would otherwise slow the next run.
        finished, _ = descendants.timed(lambda: rscript.run_r(*arguments, variables=variables))
    found = json.loads(finished.stdout)
    estimates = {
        row["name"]: Estimate(row["mean"], row["sd"], row["sd"] / math.sqrt(row["ess"]), row["ess"])
        for row in found["parameters"]
    }
    return ScriptRun(found["seconds"], estimates)


def measure(setup: Setup) -> list[Section]:
    caption = (
        "Seconds on the clock for three chains with 1,000 sweeps of adaptation, 1,000 of burn-in and 10,000 draws. "
        f"manychain starts from an empty cache and may use all {machine.cores()} cores. rjags uses one, and does not "
        "load `glm`. The ESS is coda's, of the worst monitor."
    )
    columns = ["model", "manychain", "JAGS", "ratio", "manychain's ESS", "JAGS's ESS", agreement.COLUMN]
    section = Section("Scripts for rjags", caption, columns)
    if not all(map(rscript.version, ("manychain", "rjags"))):
        section.notes.append("Skipped: it needs the R packages manychain and rjags.")
        return [section]

    def row(model: Model) -> list[str]:
        ours, theirs = run_script(setup, "manychain", model), run_script(setup, "jags", model)
        section.measurements[model.name] = {"manychain": asdict(ours), "jags": asdict(theirs)}
        gap = agreement.require_agreement(ours.estimates, {"JAGS": theirs.estimates})
        times = [f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}", ratio_text(theirs.seconds / ours.seconds)]
        return [*times, f"{ours.least_ess:,.0f}", f"{theirs.least_ess:,.0f}", gap]

    measure_each(setup.models, section, row)
    return [section]
