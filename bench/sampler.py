"""What the benchmarks need from a sampler, whether manychain or a peer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from bench.estimates import Estimate
from bench.models import Model


@dataclass(frozen=True)
class Run:
    sampler: str
    seconds: float  # warm-up included
    cpu_seconds: float
    chains: int
    draws: int  # per chain
    estimates: dict[str, Estimate]
    peak_mib: float | None
    warmup_seconds: float
    compile_seconds: float = 0  # apart from `seconds`

    @property
    def least_ess(self) -> float:
        return min(estimate.ess for estimate in self.estimates.values())

    def seconds_to(self, ess: float) -> float:
        """At this run's rate of sampling, with its warm-up and without its compiling."""
        return self.warmup_seconds + (self.seconds - self.warmup_seconds) * ess / self.least_ess


class Sampler(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def family(self) -> str:
        """Of the samplers in one family, the best counts."""

    def sample_for(self, model: Model, seconds: float) -> Run:
        """One run that lasts about that long."""


class Timed(Protocol):
    @property
    def seconds(self) -> float: ...


Result = TypeVar("Result", bound=Timed)


def lengthen(attempt: Callable[[int], Result], effort: int, seconds: float) -> tuple[int, Result]:
    """Repeats an attempt with more effort until it takes about `seconds`. Returns the last effort and its result."""
    while True:
        result = attempt(effort)
        if result.seconds >= 0.75 * seconds:
            return effort, result
        # At least doubling ends the search soon even where a fixed cost hides the effort.
        effort = round(effort * max(2, seconds / result.seconds))
