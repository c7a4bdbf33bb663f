"""The benchmarks. Each is a function from a Setup to a Section, with a row in BENCHMARKS."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import geometric_mean

from bench import machine, metropolis
from bench.estimates import allowed_gap, gaps
from bench.manychain import Manychain
from bench.models import Model
from bench.process import BenchmarkError
from bench.report import Section
from bench.sampler import Sampler


@dataclass(frozen=True)
class Setup:
    subject: Manychain
    peers: Sequence[Sampler]
    models: Sequence[Model]
    seconds: float  # the length of one timed run


def measure_each(models: Sequence[Model], section: Section, measure: Callable[[Model], list[str]]) -> None:
    """Adds a row for each model. One that fails becomes a fault, and does not stop the others."""
    for model in models:
        try:
            section.rows.append([model.name, *measure(model)])
        except BenchmarkError as error:
            section.faults.append(f"{model.name}: {error}")


def speed(setup: Setup) -> Section:
    section = Section(
        f"Effective draws per second: {setup.subject.name}",
        ["model", "manychain", "best peer", "its rate", "ratio", "largest gap (allowed), in standard errors"],
    )
    ratios = []

    def measure(model: Model) -> list[str]:
        ours = setup.subject.sample_for(model, setup.seconds)
        theirs = [peer.sample_for(model, setup.seconds) for peer in setup.peers]
        record = section.measurements[model.name] = {"manychain": asdict(ours), "peers": list(map(asdict, theirs))}

        found = [(gap, name, run) for run in theirs for name, gap in gaps(ours.estimates, run.estimates).items()]
        gap, name, other = max(found, key=lambda entry: entry[0])
        allowed = allowed_gap(len(found))
        if not gap <= allowed:
            raise BenchmarkError(
                f"the mean of {name} is {ours.estimates[name].mean:.6g}, but {other.estimates[name].mean:.6g} "
                f"from {other.sampler}: {gap:.1f} standard errors apart"
            )
        best = max(theirs, key=lambda run: run.rate)
        ratio = ours.rate / best.rate
        ratios.append(ratio)
        section.measurements[model.name] = {**record, "ratio": ratio, "largest_gap": gap}
        return [f"{ours.rate:,.0f}", best.sampler, f"{best.rate:,.0f}", f"{ratio:.1f}x", f"{gap:.1f} ({allowed:.1f})"]

    measure_each(setup.models, section, measure)
    if not section.faults:
        section.notes.append(f"The geometric mean of the ratios is {geometric_mean(ratios):.1f}x.")
    return section


def threads(setup: Setup) -> Section:
    cores = machine.cores()
    section = Section("CPU threads", ["model", "1 thread", f"{cores} threads", "speed-up", "parameters"])
    if cores == 1:
        section.notes.append("Skipped: this machine has one core.")
        return section
    serial = replace(setup.subject, backend="cpu", threads=1)

    def measure(model: Model) -> list[str]:
        ess, one = serial.run_for(model, 2 * setup.seconds)
        many = replace(serial, threads=cores).run(model, "--ess", str(ess))
        section.measurements[model.name] = {"ess": ess, "one_thread": asdict(one), "all_threads": asdict(many)}
        if one.summary["parameters"] != many.summary["parameters"]:
            raise BenchmarkError(f"1 and {cores} threads give different parameters at --ess {ess}")
        return [f"{one.seconds:.2f} s", f"{many.seconds:.2f} s", f"{one.seconds / many.seconds:.2f}x", "identical"]

    measure_each(setup.models, section, measure)
    return section


def compile_time(setup: Setup) -> Section:
    section = Section(
        f"Compiling, and a whole run to the default ESS: {setup.subject.name}",
        ["model", "compile, cold cache", "compile, warm cache", "whole run, cold", "whole run, warm"],
    )

    def measure(model: Model) -> list[str]:
        with tempfile.TemporaryDirectory(prefix="manychain-cold-") as cache:
            subject = replace(setup.subject, cache=Path(cache))
            cold, warm = subject.run(model), subject.run(model)
        section.measurements[model.name] = {"cold": asdict(cold), "warm": asdict(warm)}
        compiles = [outcome.summary["seconds"]["compile"] for outcome in (cold, warm)]
        return [f"{seconds:.3f} s" for seconds in (*compiles, cold.seconds, warm.seconds)]

    measure_each(setup.models, section, measure)
    return section


def library(setup: Setup) -> Section:
    subject = setup.subject
    return metropolis.measure(subject.program.parent / "bench", subject.backend, setup.seconds, subject.seed)


BENCHMARKS: dict[str, Callable[[Setup], Section]] = {
    "library": library,
    "speed": speed,
    "compile": compile_time,
    "threads": threads,
}
