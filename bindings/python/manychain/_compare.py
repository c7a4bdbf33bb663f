"""Ranking fits by leave-one-out cross-validation and by the evidence."""

import json
import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from . import _core
from ._errors import CriteriaWarning, InputError
from ._fit import Fit


class Rank(NamedTuple):
    """One model, with its difference from the best. Figures that not all models have are NaN."""

    name: str
    elpd_loo: float  # or the `elpd` of `cross_validation`, if all have that
    difference: float
    se_difference: float
    log_evidence: float
    log_evidence_mcse: float
    log_bayes_factor: float
    log_bayes_factor_mcse: float
    probability: float


@dataclass(frozen=True)
class Comparison:
    """What `compare` returns. It prints as a table."""

    models: list[Rank]  # the best first
    table: str

    def __repr__(self) -> str:
        return self.table


def compare(fits: Mapping[str, Fit]) -> Comparison:
    """Ranks named fits of the same observations, which have converged, all with `criteria` or all with `evidence`."""
    if not isinstance(fits, Mapping) or len(fits) < 2 or not all(isinstance(fit, Fit) for fit in fits.values()):
        raise InputError('`compare` takes a dict of two or more fits, as {"small": a, "large": b}')
    for name, fit in fits.items():
        if fit.criteria is None and "observations" not in fit.info:
            raise InputError(f"{name} has no criteria to compare; sample it with `criteria=True` or `evidence=True`")
    text, table = _core.compare({str(name): fit.to_json() for name, fit in fits.items()})
    comparison = json.loads(text)
    for warning in comparison["warnings"]:
        warnings.warn(warning, CriteriaWarning, stacklevel=2)
    keys = [key if key != "elpd_loo" or key in comparison["models"][0] else "elpd_cv" for key in Rank._fields[1:]]
    ranks = [Rank(row["file"], *(row.get(key, math.nan) for key in keys)) for row in comparison["models"]]
    return Comparison(ranks, table.rstrip())
