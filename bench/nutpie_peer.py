"""nutpie as a peer, on one core. Each run has a process of its own, which gives its memory."""

import json
import sys
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any

from bench import process
from bench.estimates import Estimate
from bench.models import ROOT, Model
from bench.sampler import Run

CHAINS = 4
USUAL: dict[str, Any] = {"chains": CHAINS, "tune": 400}  # its default, which is needed to tell draws from tuning
TUNED: dict[str, Any] = {"chains": CHAINS, "tune": 100, "target_accept": 0.7}
EXCEPTIONS: dict[str, dict[str, Any]] = {"growth": {"tune": 200}, "wide": {"low_rank_modified_mass_matrix": True}}


def version() -> str | None:
    """None if it is not installed."""
    try:
        return "nutpie {} with PyMC {} and Numba {}".format(*map(metadata.version, ("nutpie", "pymc", "numba")))
    except metadata.PackageNotFoundError:
        return None


@dataclass(frozen=True)
class Nutpie:
    seed: int = 1
    tuned: bool = False  # with the settings and the form of each model chosen for speed

    @property
    def name(self) -> str:
        return "nutpie, tuned" if self.tuned else "nutpie"

    @property
    def family(self) -> str:
        return self.name

    def sample_for(self, model: Model, seconds: float) -> Run:
        return sample(self, model, seconds)


@cache  # two benchmarks want the same runs, and compiling each takes a quarter of a minute
def sample(peer: Nutpie, model: Model, seconds: float) -> Run:
    """All its times are CPU times."""
    request = {"name": model.name, "folder": str(model.folder), "monitors": model.monitors, "seconds": seconds}
    settings = TUNED | EXCEPTIONS.get(model.name, {}) if peer.tuned else USUAL
    request |= {"tuned": peer.tuned, "settings": settings | {"seed": peer.seed}}
    finished = process.run([sys.executable, "-m", "bench.nutpie_nuts", json.dumps(request)], ROOT, process.ONE_THREAD)
    found = json.loads(finished.stdout)
    found["estimates"] = {name: Estimate(*figures) for name, figures in found["estimates"].items()}
    return Run(peer.name, seconds=found["cpu_seconds"], chains=CHAINS, peak_mib=finished.peak_mib, **found)
