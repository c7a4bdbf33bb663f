"""The C++ library's Metropolis against the same sampler written by hand. The programs are in programs/."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import process
from bench.estimates import allowed_gap
from bench.process import BenchmarkError
from bench.report import Section
from bench.sampler import lengthen

FIRST_DRAWS = 200


@dataclass(frozen=True)
class Comparison:
    backend: str
    unit: str
    peer: str
    least_ratio: float


COMPARISONS = (
    Comparison("cpu", "core-second", "a scalar loop with `<random>`", 3),
    Comparison("cuda", "GPU-second", "a CUDA kernel with cuRAND states", 0.8),
)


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


def compare(comparison: Comparison, program: Path, seconds: float, seed: int, section: Section) -> list[str]:
    if not program.is_file():
        raise BenchmarkError(f"{program} is missing; build it with scripts/build benchmarks")
    timings = {name: time_contender(program, name, seconds, seed) for name in ("library", "by-hand")}
    record = section.measurements[comparison.backend] = {name: asdict(timing) for name, timing in timings.items()}

    allowed = allowed_gap(sum(len(timing.moments) for timing in timings.values()))
    name, worst = max(timings.items(), key=lambda entry: entry[1].largest_gap)
    if not worst.largest_gap <= allowed:
        raise BenchmarkError(f"{name} has a moment {worst.largest_gap:.1f} standard errors from its exact value")
    ours, theirs = (timing.rate for timing in timings.values())
    ratio = ours / theirs
    section.measurements[comparison.backend] = {**record, "ratio": ratio, "largest_gap": worst.largest_gap}
    goal = f"{comparison.least_ratio:g}x, {'met' if ratio >= comparison.least_ratio else 'MISSED'}"
    return [f"{ours:,.0f}", f"{theirs:,.0f}", f"{ratio:.2f}x", goal, f"{worst.largest_gap:.1f} ({allowed:.1f})"]


def measure(programs: Path, backend: str, seconds: float, seed: int) -> Section:
    section = Section(
        "The C++ library: Metropolis steps in 10 dimensions",
        ["steps per", "peer", "manychain", "the peer", "ratio", "goal", "largest gap (allowed), in standard errors"],
    )
    for comparison in COMPARISONS:
        if comparison.backend != backend:
            section.notes.append(
                f"Not measured against {comparison.peer}: that needs `--backend {comparison.backend}`."
            )
            continue
        try:
            figures = compare(comparison, programs / f"metropolis_{backend}", seconds, seed, section)
            section.rows.append([comparison.unit, comparison.peer, *figures])
        except BenchmarkError as error:
            section.faults.append(f"{backend}: {error}")
    return section
