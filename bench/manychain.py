"""Runs manychain's command line."""

from __future__ import annotations

import hashlib
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bench import descendants, process
from bench.estimates import Estimate
from bench.models import Model
from bench.process import BenchmarkError
from bench.sampler import Run, lengthen

FIRST_ESS = {"cpu": 20_000, "cuda": 20_000_000}  # where the search for a run's length starts
REFUSED, NOT_CONVERGED = 2, 3  # exit statuses


@dataclass(frozen=True)
class Outcome:
    seconds: float
    cpu_seconds: float  # with that of any compiler
    peak_mib: float | None
    summary: dict[str, Any]  # what --json printed
    messages: str


@dataclass(frozen=True)
class Manychain:
    program: Path
    cache: Path
    backend: str = "cpu"
    threads: int = 1
    seed: int = 1
    launcher: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    time_limit: float = process.TIME_LIMIT_SECONDS
    family = "manychain on one core"

    @property
    def name(self) -> str:
        if self.backend == "cuda":
            return "manychain on the GPU"
        return f"manychain on {self.threads} CPU thread{'s' if self.threads > 1 else ''}"

    def version(self) -> str:
        """With a digest, which tells two builds of one version apart."""
        digest = hashlib.sha256(self.program.read_bytes()).hexdigest()
        return f"{process.run([str(self.program), '--version']).stdout.strip()}, SHA-256 {digest[:12]}"

    def has_nvrtc(self) -> bool:
        lines = process.run([str(self.program), "devices"]).stdout.splitlines()
        return ["NVRTC", "found"] in (line.split() for line in lines)

    def on_cpu(self, threads: int = 1) -> Manychain:
        return replace(self, backend="cpu", threads=threads)

    @contextmanager
    def with_empty_cache(self) -> Iterator[Manychain]:
        with tempfile.TemporaryDirectory(prefix="manychain-cache-") as cache:
            yield replace(self, cache=Path(cache))

    def execute(self, arguments: Sequence[str], folder: Path, statuses: Sequence[int] = (0,)) -> process.Finished:
        """Any command, under the seed."""
        command = [*self.launcher, str(self.program), *arguments, "--seed", str(self.seed)]
        # NVRTC keeps a cache of its own, which would make a cold compile warm.
        variables = {"XDG_CACHE_HOME": str(self.cache), "CUDA_CACHE_PATH": str(self.cache / "cuda")}
        variables |= dict(self.variables)
        finished, cpu_seconds = descendants.timed(
            lambda: process.run(command, folder, variables, statuses, self.time_limit)
        )
        return replace(finished, cpu_seconds=cpu_seconds)

    def run(self, model: Model, *flags: str, must_converge: bool = True) -> Outcome:
        """Raises BenchmarkError if the run fails or does not converge."""
        threads = ["--threads", str(self.threads)] if self.backend == "cpu" else []
        return self.call("run", model, [*flags, *threads], (0,) if must_converge else (0, NOT_CONVERGED))

    def run_cold(self, model: Model, *flags: str, must_converge: bool = True) -> Outcome:
        with self.with_empty_cache() as cold:
            return cold.run(model, *flags, must_converge=must_converge)

    def compile_for(self, model: Model, gpu: str, *flags: str) -> Outcome:
        return self.call("compile", model, ["--gpu", gpu, *flags], (0,))

    def call(self, verb: str, model: Model, flags: Sequence[str], statuses: Sequence[int]) -> Outcome:
        inputs = ["model.bug", "--data", "data.R", "--monitor", ",".join(model.monitors)]
        finished = self.execute([verb, *inputs, "--backend", self.backend, "--json", *flags], model.folder, statuses)
        summary = json.loads(finished.stdout)
        return Outcome(finished.seconds, finished.cpu_seconds, finished.peak_mib, summary, finished.stderr)

    def fill_cache(self, model: Model) -> None:
        self.run(model, "--execute", "compile")  # a short run would only be interpreted

    def run_for(self, model: Model, seconds: float) -> tuple[int, Outcome]:
        """A run of about that length with a warm kernel cache, and the ESS that it was asked for."""
        self.fill_cache(model)
        return lengthen(lambda ess: self.run(model, "--ess", str(ess)), FIRST_ESS[self.backend], seconds)

    def sample_for(self, model: Model, seconds: float) -> Run:
        return self.to_run(self.run_for(model, seconds)[1])

    def to_run(self, outcome: Outcome) -> Run:
        summary = outcome.summary
        if withheld := [row["name"] for row in summary["parameters"] if row["mcse"] is None]:
            raise BenchmarkError(f"seed {self.seed} withholds the error bar of {', '.join(withheld)}")
        estimates = {
            row["name"]: Estimate(row["mean"], row["sd"], row["mcse"], row["ess"]) for row in summary["parameters"]
        }
        times, size = (outcome.seconds, outcome.cpu_seconds), (summary["chains"], summary["draws"])
        return Run(self.name, *times, *size, estimates, outcome.peak_mib, summary["seconds"]["warmup"])
