"""The outcome of a run."""

from __future__ import annotations

import json
import math
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._arrays import Doubles, Label
from ._draws import Draws, by_variable
from ._errors import ConvergenceWarning, CriteriaWarning, InputError, ManychainWarning
from ._labels import factors_of, shape_from_format_1
from ._options import UpdateOptions, Value, read_options
from ._request import Request
from ._result import FORMAT, Result
from ._run import run

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

_OF_ONE_CALL = {"output", "coda", "report", "summary", "checkpoint", "resume", "checkpoint_every"}


class Estimate(NamedTuple):
    """The posterior of one scalar, from all draws of all chains. What is undefined or withheld is NaN."""

    mean: float
    sd: float
    q2_5: float
    q25: float
    q50: float
    q75: float
    q97_5: float
    mcse: float
    ess: float
    rhat: float


class Fit:
    """What `sample` returns. It never changes, holds no thread or device, and can be pickled.

    `fit["beta"]` is short for `fit.draws["beta"]`.
    """

    __iter__ = None  # or else Python would iterate by calling __getitem__ with numbers

    def __init__(self, request: Request, result: Result) -> None:
        self._request = request
        self._result = result

    @cached_property
    def summary(self) -> dict[str, Estimate]:
        """By monitored element, such as "beta[2]"."""
        return {name: Estimate(*figures) for name, figures in self._result["estimates"].items()}

    @cached_property
    def info(self) -> dict[str, Any]:
        """All that `manychain run --json` prints, such as "chains", "seconds" and "log_evidence"."""
        info: dict[str, Any] = json.loads(self._result["json"])
        return info

    @property
    def converged(self) -> bool:
        return bool(self.info["converged"])

    @property
    def interrupted(self) -> bool:
        return self._result["interrupted"]

    @property
    def problems(self) -> list[str]:
        """Why the run has not converged, and what to try."""
        return list(self.info["problems"])

    @property
    def criteria(self) -> dict[str, Any] | None:
        """DIC, WAIC and leave-one-out cross-validation, after `criteria=True`."""
        return self.info.get("criteria")

    @property
    def cross_validation(self) -> dict[str, Any] | None:
        """The "elpd" with its errors and its parts, after `folds` or `leave_out`."""
        return self.info.get("cross_validation")

    @cached_property
    def draws(self) -> Draws:
        """The saved draws of the monitors, by variable, as (chain, draw, ...)."""
        return Draws(self._result["monitors"], self._result["shapes"])

    @cached_property
    def predictions(self) -> Draws:
        """The same draws of the observations made afresh, after `predict="posterior"` or `predict="prior"`."""
        return Draws(self._result["predictions"], self._result["shapes"])

    @cached_property
    def log_likelihood(self) -> Draws:
        """The same draws of each observation's log likelihood, after `criteria=True`."""
        return Draws(self._result["log_likelihoods"], self._result["shapes"])

    @cached_property
    def labels(self) -> dict[str, list[list[Label] | None]]:
        """For each monitored variable that a Categorical or text indexes, the labels of each axis, or None."""
        shapes = self._result["shapes"]
        names = by_variable(self._result["estimates"])
        factors = {name: factors_of(shapes.get(name, []), self._request["data"]) for name in names}
        return {name: [each.labels if each else None for each in axes] for name, axes in factors.items() if any(axes)}

    def __getitem__(self, name: str) -> Doubles:
        self._require_draws()
        return self.draws[name]

    def __contains__(self, name: str) -> bool:
        return name in self.draws

    def __repr__(self) -> str:
        return self._headline() + self._result["short_table"].rstrip()

    def table(self) -> str:
        """What the fit prints, with every row."""
        return self._headline() + self._result["table"].rstrip()

    def to_json(self) -> str:
        """What `manychain run --json` prints."""
        return self._result["json"]

    def to_pandas(self) -> pandas.DataFrame:
        """The summary, with a row for each monitored element. It has any labels, and any chosen `quantiles` too."""
        import pandas

        table = pandas.DataFrame(list(self.summary.values()), index=list(self.summary))
        rows = self.info["parameters"]
        for key in rows[0]:
            if key.startswith("q") and (column := key.replace(".", "_")) not in table:
                table[column] = pandas.Series([row[key] for row in rows], table.index, float)
        if any("label" in row for row in rows):
            table.insert(0, "label", [row.get("label") for row in rows])
        return table

    def to_arviz(self, *, join_likelihoods: bool = True) -> Any:
        """The saved draws, as an InferenceData for ArviZ 0.x or a DataTree for 1.x.

        The log likelihoods of several observed variables are joined into one, "observations", so that `arviz.loo`
        covers them all. `join_likelihoods=False` keeps them apart.
        """
        self._require_draws()
        from ._arviz import to_arviz

        return to_arviz(self._request, self._result, join_likelihoods)

    def update(self, *, progress: bool | None = None, **options: Unpack[UpdateOptions]) -> Fit:
        """Returns a new fit, in which the same chains have gone on to a larger `ess` or `draws` in all.

        With neither, an interrupted fit goes on to its goal, and a finished one doubles its ESS.
        """
        changes = read_options(options, UpdateOptions)
        if not self._result["checkpoint"]:
            raise InputError("the fit cannot go on, because the state of its chains was not saved")
        kept = {name: value for name, value in self._request["options"].items() if name not in _OF_ONE_CALL}
        if "ess" in changes or "draws" in changes:
            kept = {name: value for name, value in kept.items() if name not in ("ess", "draws")}
        elif not self.interrupted:
            kept |= self._doubled_goal()
        request = self._request.copy()
        request["options"] = kept | changes
        return make_fit(request, self._result["checkpoint"], progress)

    def __getstate__(self) -> dict[str, Any]:
        return {"format": FORMAT, "request": self._request, "result": self._result}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > FORMAT:
            raise InputError(f"this fit has format {state['format']}, and needs a later release of manychain")
        self._request = state["request"]
        self._result = state["result"]
        if state["format"] == 1:
            for arrays in (self._request["data"], *self._request["inits"]):
                for array in arrays.values():
                    array["text"], array["text_shape"] = [], ()
            shapes = state["result"]["shapes"].items()
            self._result["shapes"] = {name: shape_from_format_1(each, self._request["data"]) for name, each in shapes}

    def _doubled_goal(self) -> dict[str, Value]:
        options = self._request["options"]
        if "draws" in options:
            return {"draws": 2.0 * self.info["draws"]}
        # A run may have passed its goal by far.
        reached = min(self._defined("ess").values(), default=0.0)
        goal: Any = options.get("ess", _core.DEFAULT_ESS)
        return {"ess": 2 * max(float(goal), reached)}

    def _defined(self, figure: str) -> dict[str, float]:
        values = {name: getattr(estimate, figure) for name, estimate in self.summary.items()}
        return {name: value for name, value in values.items() if not math.isnan(value)}

    def _headline(self) -> str:
        sentences = []
        if rhats := self._defined("rhat"):
            worst = max(rhats, key=rhats.__getitem__)
            sentences.append(f"Worst R-hat {rhats[worst]:.3f} ({worst}).")
        if sizes := self._defined("ess"):
            least = min(sizes, key=sizes.__getitem__)
            sentences.append(f"Least ESS {sizes[least]:.0f} ({least}).")
        return " ".join(sentences) + "\n\n" if sentences else ""

    def _require_draws(self) -> None:
        if self._request["options"].get("method") in ("importance", "rejection"):
            raise InputError("only MCMC and SMC save draws, since the other methods weigh theirs")
        if not self._result["monitors"]["values"].size:
            raise InputError("the fit has no draws, as when a run ends in warm-up; `fit.update()` goes on")


def _drop_unused_text(request: Request, factors: dict[str, list[str]]) -> None:
    """A fit is pickled and shared, so it must not carry such text as the names of patients."""
    levels = {level for each in factors.values() for level in each}
    for name, array in request["data"].items():
        words = [*array["text"], *map(str, array["labels"])]
        if name != request["options"].get("leave_out") and levels.isdisjoint(words):
            array["text"], array["labels"] = [], []


def make_fit(request: Request, checkpoint: bytes, progress: bool | None) -> Fit:
    """Runs, and warns the caller's caller of all that is amiss."""
    result = run(request, checkpoint, progress)
    fit = Fit(request, result)
    _drop_unused_text(request, fit.info.get("factors", {}))
    remarks = [ManychainWarning(text) for text in result["warnings"]]
    if fit.interrupted:
        remarks.append(ConvergenceWarning("the run was interrupted; `fit.update()` goes on from there"))
    elif not fit.converged:
        verdict = "the run has not converged, so do not rely on its figures"
        remarks.append(ConvergenceWarning("\n  ".join([verdict, *fit.problems])))
    for figures in filter(None, (fit.criteria, fit.cross_validation)):
        remarks += map(CriteriaWarning, figures["warnings"])
    for remark in remarks:
        warnings.warn(remark, stacklevel=3)
    return fit
