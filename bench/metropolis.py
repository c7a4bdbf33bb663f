"""The C++ library's Metropolis against the same sampler written by hand. The programs are in programs/."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import agreement, process
from bench.estimates import allowed_gap
from bench.process import BenchmarkError
from bench.report import Section, ratio_text
from bench.sampler import lengthen
from bench.setup import Setup

FIRST_DRAWS = 200
CONTENDERS = ("library", "by-hand")


@dataclass(frozen=True)
class Comparison:
    unit: str
    peer: str
    least_ratio: float


COMPARISONS = {
    "cpu": Comparison("core-second", "a scalar loop with `<random>`", 3),
    "cuda": Comparison("GPU-second", "a CUDA kernel with cuRAND states", 0.8),
}


@dataclass(frozen=True)
class Timing:
    chains: int
    steps: int  # of all chains, warm-up included
    seconds: float
    moments: list[dict[str, float]]

    @property
    def rate(self) -> float:
        return self.steps / self.seconds

    @property
    def largest_gap(self) -> float:
        return max(abs(moment["mean"] - moment["exact"]) / moment["mcse"] for moment in self.moments)


def time_contender(program: Path, contender: str, seconds: float, seed: int) -> Timing:
    def attempt(draws: int) -> Timing:
        output = process.run([str(program), contender, str(draws), str(seed)]).stdout
        try:
            return Timing(**json.loads(output))
        except json.JSONDecodeError as error:
            raise BenchmarkError(f"{contender} gave a figure that is not finite: {output}") from error

    return lengthen(attempt, FIRST_DRAWS, seconds)[1]


def measure(setup: Setup) -> list[Section]:
    backend, comparison = setup.subject.backend, COMPARISONS[setup.subject.backend]
    section = Section(
        "The C++ library",
        f"Metropolis steps in 10 dimensions per {comparison.unit}.",
        ["peer", "manychain", "the peer", "ratio", "goal", agreement.COLUMN],
    )
    program = setup.subject.program.parent / "bench" / f"metropolis_{backend}"
    with section.recording_faults(backend):
        if not program.is_file():
            raise BenchmarkError(f"{program} is missing; build it with scripts/build benchmarks")
        timings = {name: time_contender(program, name, setup.seconds, setup.subject.seed) for name in CONTENDERS}
        section.measurements = {name: asdict(timing) for name, timing in timings.items()}

        allowed = allowed_gap(sum(len(timing.moments) for timing in timings.values()))
        name, worst = max(timings.items(), key=lambda entry: entry[1].largest_gap)
        if not worst.largest_gap <= allowed:
            raise BenchmarkError(f"{name} has a moment {worst.largest_gap:.1f} standard errors from its exact value")
        ours, theirs = (timing.rate for timing in timings.values())
        goal = f"{comparison.least_ratio:g}x, {'met' if ours / theirs >= comparison.least_ratio else 'MISSED'}"
        figures = [f"{ours:,.0f}", f"{theirs:,.0f}", ratio_text(ours / theirs)]
        section.rows.append([comparison.peer, *figures, goal, f"{worst.largest_gap:.1f} ({allowed:.1f})"])
    return [section]
