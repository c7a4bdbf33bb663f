"""The wait on models with hidden states: against peers, and as the models grow."""

import inspect

from bench import nimble_peer, wait
from bench.hidden_models import SIMULATORS
from bench.models import Model
from bench.report import Section
from bench.setup import Setup

LONGER = 5  # times the usual timed run. Sampled states mix slowly, and a short chain would misjudge its own error.
GROWTH = 10
SIZES = {
    "recapture": ("birds", "years"),
    "occupancy": ("sites", "years"),
    "abundance": ("sites", "visits"),
    "gauge": ("days",),
}


def against_peers(setup: Setup) -> list[Section]:
    """JAGS and NIMBLE sample the states. NIMBLE also runs a form that has them summed out."""
    forms = (False, True) if nimble_peer.version(setup.rscript) else ()
    nimbles = [nimble_peer.Nimble(setup.rscript, is_summed, setup.subject.seed) for is_summed in forms]
    seconds = LONGER * setup.seconds

    def measure_case(model: Model) -> wait.Case:
        ours, theirs = wait.cold_runs(setup, model), wait.jags_run(setup, model, seconds)
        return wait.Case(ours, theirs | {peer.family: peer.sample_for(model, seconds) for peer in nimbles})

    models = {name: simulate(setup.scratch / name) for name, simulate in SIMULATORS.items() if setup.wants(name)}
    return [wait.tabulate("Hidden states", models, measure_case)]


def by_size(setup: Setup) -> list[Section]:
    caption = f"manychain's wait in CPU seconds, when one size of a model is {GROWTH} times as large."
    section = Section("Hidden states, by size", caption, ["model", "size", "seconds", f"at {GROWTH} times", "ratio"])

    def wait_at(name: str, dimension: str, size: int) -> float:
        model = SIMULATORS[name](setup.scratch / f"{name}-resized", **{dimension: size})
        return wait.median_wait(wait.cold_runs(setup, model))

    for name in filter(setup.wants, SIZES):
        for dimension in SIZES[name]:
            usual = inspect.signature(SIMULATORS[name]).parameters[dimension].default
            with section.recording_faults(label := f"{name}, {dimension}"):
                small, large = wait_at(name, dimension, usual), wait_at(name, dimension, GROWTH * usual)
                section.measurements[label] = [small, large]
                figures = [f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}x"]
                section.rows.append([name, f"{usual} {dimension}", *figures])
    return [section]
