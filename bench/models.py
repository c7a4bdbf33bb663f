"""The models that are measured."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Model:
    name: str
    monitors: tuple[str, ...]

    @property
    def folder(self) -> Path:
        return ROOT / "examples" / "models" / self.name


MODELS = (
    Model("failures", ("fleet_rate", "shape")),
    Model("growth", ("mean_level", "mean_slope", "level_sd", "slope_sd", "noise_sd")),
    Model("trial", ("mean_baseline", "effect", "clinic_sd")),
    Model("survival", ("log_rate", "effect", "shape")),
)
