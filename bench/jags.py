"""Runs JAGS's command line, with one chain."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench import process
from bench.estimates import Estimate, estimate_from_chain
from bench.models import Model
from bench.sampler import Run, lengthen

WARMUP_SWEEPS = 1000  # JAGS adapts during the first half
FIRST_SWEEPS = 2000


def is_installed() -> bool:
    return shutil.which("jags") is not None


def version() -> str:
    banner = re.search(r"JAGS \d[\d.]*", process.run(["jags"]).stdout)
    return banner.group() if banner else "JAGS"


def read_coda(folder: Path) -> dict[str, Estimate]:
    with (folder / "CODAchain1.txt").open() as lines:
        draws = [float(line.split()[1]) for line in lines]
    index = (line.split() for line in (folder / "CODAindex.txt").read_text().splitlines())
    return {name: estimate_from_chain(draws[int(first) - 1 : int(last)]) for name, first, last in index}


@dataclass(frozen=True)
class Jags:
    modules: tuple[str, ...] = ()
    seed: int = 1
    family = "JAGS"

    @property
    def name(self) -> str:
        return " + ".join(["JAGS", *self.modules])

    def sample_for(self, model: Model, seconds: float) -> Run:
        with tempfile.TemporaryDirectory(prefix="manychain-jags-") as name:
            folder = Path(name)
            self.write_inputs(model, folder)
            sweeps, timed = lengthen(lambda count: self.run(model, folder, count), FIRST_SWEEPS, seconds)
            # Writing draws as text is slow and is not sampling, so an untimed run with the same seed does that.
            self.run(model, folder, sweeps, "coda *")
            estimates, warmup = read_coda(folder), self.run(model, folder, 1).seconds
            return Run(self.name, timed.seconds, timed.cpu_seconds, 1, sweeps, estimates, timed.peak_mib, warmup)

    def set_up(self, model: Model) -> process.Finished:
        """All that comes before the first sweep."""
        with tempfile.TemporaryDirectory(prefix="manychain-jags-") as name:
            self.write_inputs(model, Path(name))
            return self.run(model, Path(name), 0)

    def write_inputs(self, model: Model, folder: Path) -> None:
        for name in ("model.bug", "data.R"):
            shutil.copyfile(model.folder / name, folder / name)
        start = model.folder / "jags-inits.R"
        generator = f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {self.seed}\n'
        (folder / "inits.R").write_text(generator + (start.read_text() if start.exists() else ""))

    def run(
        self, model: Model, folder: Path, sweeps: int, *afterwards: str, warmup: int = WARMUP_SWEEPS
    ) -> process.Finished:
        sampling = [f"update {warmup}", *(f"monitor {name}" for name in model.monitors), f"update {sweeps}"]
        script = [
            *(f"load {module}" for module in self.modules),
            'model in "model.bug"',
            'data in "data.R"',
            "compile, nchains(1)",
            'parameters in "inits.R"',
            "initialize",
            *(sampling if sweeps > 0 else []),
            *afterwards,
            "exit",
        ]
        (folder / "script").write_text("\n".join(script) + "\n")
        return process.run(["jags", "script"], folder, process.ONE_THREAD)
