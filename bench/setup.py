"""What every benchmark is given."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.manychain import Manychain
from bench.models import Model
from bench.report import Section
from bench.sampler import Sampler


@dataclass(frozen=True)
class Setup:
    subject: Manychain
    peers: Sequence[Sampler]
    models: Sequence[Model]  # those that every peer has
    seconds: float  # the length of one timed run
    most_rows: int
    scratch: Path
    most_sets: int = 5000
    chosen_models: Collection[str] = ()  # by name, or empty for all
    rscript: str = "Rscript"  # of the R that may have NIMBLE
    gpu: str = "sm_90"  # to compile for

    def wants(self, model_name: str) -> bool:
        return not self.chosen_models or model_name in self.chosen_models

    def seeds(self, count: int) -> range:
        return range(self.subject.seed, self.subject.seed + count)


def measure_each(models: Sequence[Model], section: Section, measure: Callable[[Model], list[str]]) -> None:
    """Adds a row or a fault for each model."""
    for model in models:
        with section.recording_faults(model.name):
            section.rows.append([model.name, *measure(model)])
