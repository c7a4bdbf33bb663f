"""One script for rjags with a fixed number of sweeps, on JAGS and after `use_as_rjags()`."""

from pathlib import Path

from bench import process
from bench.models import Model
from bench.report import Section
from bench.setup import Setup, measure_each

SCRIPT = Path(__file__).with_name("rjags_script.R")


def measure(setup: Setup) -> list[Section]:
    columns = ["model", "manychain", "JAGS", "ratio", "manychain's ESS", "JAGS's ESS"]
    section = Section("Scripts for rjags", columns)
    try:
        process.run(["Rscript", "-e", 'loadNamespace("manychain"); loadNamespace("rjags")'])
    except process.BenchmarkError:
        section.notes.append("Skipped: R lacks the package manychain or rjags.")
        return [section]

    def run(engine: str, model: Model) -> list[float]:
        command = ["Rscript", str(SCRIPT), engine, str(model.folder), str(setup.subject.seed), *model.monitors]
        cache = setup.scratch / f"rjags-{model.name}"
        return [float(word) for word in process.run(command, variables={"XDG_CACHE_HOME": str(cache)}).stdout.split()]

    def row(model: Model) -> list[str]:
        (ours, our_ess), (theirs, their_ess) = run("manychain", model), run("jags", model)
        section.measurements[model.name] = {"seconds": [ours, theirs], "ess": [our_ess, their_ess]}
        return [f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}x", f"{our_ess:,.0f}", f"{their_ess:,.0f}"]

    measure_each(setup.models, section, row)
    return [section]
