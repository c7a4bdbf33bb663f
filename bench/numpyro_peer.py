"""NumPyro as a peer. Each run has a process of its own, which gives its memory and compiles afresh."""

import json
import sys
from dataclasses import dataclass
from importlib import metadata

from bench import process
from bench.estimates import Estimate
from bench.models import ROOT, Model
from bench.sampler import Run

VECTORISED_CHAINS = {"cpu": 8, "cuda": 4096}


def version() -> str | None:
    """None if it is not installed."""
    try:
        return f"NumPyro {metadata.version('numpyro')} on JAX {metadata.version('jax')}"
    except metadata.PackageNotFoundError:
        return None


@dataclass(frozen=True)
class NumPyro:
    backend: str
    chains: int
    seed: int = 1
    family = "NumPyro"

    @property
    def name(self) -> str:
        return "NumPyro, one chain" if self.chains == 1 else f"NumPyro, {self.chains} vectorised chains"

    def sample_for(self, model: Model, seconds: float) -> Run:
        request = {"name": model.name, "folder": str(model.folder), "monitors": model.monitors}
        effort = {"chains": self.chains, "seconds": seconds, "seed": self.seed}
        variables = {"JAX_PLATFORMS": self.backend, "NPROC": "1", "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false"}
        command = [sys.executable, "-m", "bench.numpyro_nuts", json.dumps(request | effort)]
        finished = process.run(command, ROOT, variables)
        found = json.loads(finished.stdout)
        found["estimates"] = {name: Estimate(*figures) for name, figures in found["estimates"].items()}
        return Run(self.name, chains=self.chains, peak_mib=finished.peak_mib, **found)
