"""nutpie as a peer, on one core. Each run has a process of its own, which gives its memory."""

import json
import sys
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from bench import process
from bench.estimates import Estimate
from bench.models import ROOT, Model
from bench.sampler import Run

# The settings with the shortest waits. docs/benchmarks.md says which were tried.
CHAINS = 4
SETTINGS: dict[str, Any] = {"chains": CHAINS, "tune": 100, "target_accept": 0.7}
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
    name = "nutpie"
    family = "nutpie"

    def sample_for(self, model: Model, seconds: float) -> Run:
        """All its times are CPU times."""
        request = {"name": model.name, "folder": str(model.folder), "monitors": model.monitors, "seconds": seconds}
        request["settings"] = SETTINGS | EXCEPTIONS.get(model.name, {}) | {"seed": self.seed}
        variables = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "NUMBA", "RAYON")}
        finished = process.run([sys.executable, "-m", "bench.nutpie_nuts", json.dumps(request)], ROOT, variables)
        found = json.loads(finished.stdout)
        found["estimates"] = {name: Estimate(*figures) for name, figures in found["estimates"].items()}
        return Run(self.name, seconds=found["cpu_seconds"], chains=CHAINS, peak_mib=finished.peak_mib, **found)
