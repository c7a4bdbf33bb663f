"""Ranking fits by leave-one-out cross-validation."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from . import _core
from ._errors import CriteriaWarning, InputError
from ._fit import Fit


class Rank(NamedTuple):
    """One model, with its difference from the best."""

    name: str
    elpd_loo: float  # or the `elpd` of `cross_validation`, if all have that
    difference: float
    se_difference: float


@dataclass(frozen=True)
class Comparison:
    """What `compare` returns. It prints as a table."""

    models: list[Rank]  # the best first
    table: str

    def __repr__(self) -> str:
        return self.table


def compare(fits: Mapping[str, Fit]) -> Comparison:
    """Ranks named fits by `elpd_loo`. They must have converged, with `criteria=True` and the same observations."""
    if not isinstance(fits, Mapping) or len(fits) < 2 or not all(isinstance(fit, Fit) for fit in fits.values()):
        raise InputError('`compare` takes a dict of two or more fits, as {"small": a, "large": b}')
    for name, fit in fits.items():
        if fit.criteria is None:
            raise InputError(f"{name} has no criteria to compare; sample it with `criteria=True`")
    text, table = _core.compare({str(name): fit.to_json() for name, fit in fits.items()})
    comparison = json.loads(text)
    for warning in comparison["warnings"]:
        warnings.warn(warning, CriteriaWarning, stacklevel=2)
    ranks = [
        Rank(row["file"], row.get("elpd_cv", row.get("elpd_loo")), row["difference"], row["se_difference"])
        for row in comparison["models"]
    ]
    return Comparison(ranks, table.rstrip())
