"""The models that are measured."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Model:
    name: str
    monitors: tuple[str, ...]
    folder: Path


def example(name: str, *monitors: str) -> Model:
    return Model(name, monitors, ROOT / "examples" / "models" / name)


MODELS = (
    example("failures", "fleet_rate", "shape"),
    example("growth", "mean_level", "mean_slope", "level_sd", "slope_sd", "noise_sd"),
    example("trial", "mean_baseline", "effect", "clinic_sd"),
    example("survival", "log_rate", "effect", "shape"),
)
