"""NIMBLE as a peer, with one chain. Each run has an R process of its own, which compiles from cold."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench import rscript
from bench.jags import WARMUP_SWEEPS, read_coda
from bench.models import ROOT, Model
from bench.sampler import Run


def version(program: str) -> str | None:
    """None if that Rscript lacks it."""
    found = rscript.version("nimble", program)
    return found and found.upper()


@dataclass(frozen=True)
class Nimble:
    program: str  # the Rscript
    summed: bool  # the model's form in nimble_models.R, with a block sampler, in place of its text
    seed: int = 1

    @property
    def family(self) -> str:
        return "NIMBLE, summed out" if self.summed else "NIMBLE"

    def sample_for(self, model: Model, seconds: float) -> Run:
        """All its times are CPU times."""
        request = [str(model.folder), model.name if self.summed else "as written", str(self.seed)]
        request += [str(WARMUP_SWEEPS), str(seconds), *model.monitors]
        with tempfile.TemporaryDirectory(prefix="manychain-nimble-") as name:
            folder = Path(name)
            finished = rscript.run_r(str(ROOT / "bench/nimble_mcmc.R"), *request, rscript=self.program, cwd=folder)
            compiling, warmup, sampling, sweeps = map(float, (folder / "times.txt").read_text().split())
            estimates = read_coda(folder)
        total = warmup + sampling
        return Run(self.family, total, total, 1, round(sweeps), estimates, finished.peak_mib, warmup, compiling)
