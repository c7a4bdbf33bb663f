"""What can be done with a model and its data."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Literal

from . import _core
from ._errors import ManychainWarning
from ._fit import Fit, make_fit
from ._options import FilePath, Options
from ._request import Monitors, Sources, make_request

if TYPE_CHECKING:
    from typing_extensions import Unpack


def sample(
    model: FilePath,
    data: Sources = None,
    inits: Sources = None,
    *,
    monitor: Monitors = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Fit:
    """Samples the posterior of a BUGS/JAGS model. Ctrl-C returns the fit so far.

    Args:
        model: Its text, or its file.
        data: A dict of numbers, lists, NumPy arrays or pandas objects, a DataFrame, a file, or a list of those.
            None, NaN, NA and masked values are missing. A Categorical is its codes, from 1, and text serves as a
            factor likewise.
        inits: Initial values in the same forms. Groups of chains take the members of a list in turn.
        monitor: What to report, as "a, b[2]" or a list. By default, the scalars and arrays of up to 50 elements.
        progress: Whether to show a bar. By default, in terminals and notebooks.
        **options: The flags of `manychain run`:

            - ess (4000) or draws: when to stop.
            - seed (1), chains, warmup, method, sampler, scan, sum_out: how to sample.
            - backend, threads, execute: where to sample.
            - criteria, summed_criteria, predict, pointwise, evidence: checks of the model.
            - refit, folds, leave_out, separately: cross-validation by fitting again.
            - quantiles: probabilities such as [0.05, 0.95], which the tables then show.
            - summary: a .csv, .md or .tex file to write the table to.
            - thin, keep_chains: which draws are saved.
            - output, coda, report, checkpoint, resume, checkpoint_every: files to write.
            - dialect: whose reading counts where the BUGS dialects differ.
            - array_order: how a `list(...)` in a data file fills its arrays.

    Raises:
        InputError: For a fault in the model, the data or an option.
        MachineError: If the machine fails or lacks something.

    Warns:
        ConvergenceWarning: If the run has not converged.
        CriteriaWarning: If a Pareto k is too high, or a criterion is withheld.
    """
    return make_fit(make_request(model, data, inits, monitor, options), b"", progress)


def check(
    model: FilePath,
    data: Sources = None,
    inits: Sources = None,
    *,
    monitor: Monitors = None,
    **options: Unpack[Options],
) -> None:
    """Raises and warns as `sample` would for a fault in its arguments, without sampling."""
    for text in _core.check(make_request(model, data, inits, monitor, options)):
        warnings.warn(text, ManychainWarning, stacklevel=2)


def explain(
    model: FilePath,
    data: Sources = None,
    inits: Sources = None,
    *,
    monitor: Monitors = None,
    what: Literal["plan", "ir", "source"] = "plan",
    **options: Unpack[Options],
) -> str:
    """Which update each node would get from `sample`, and why. `what` can ask for the program or its C++ instead."""
    return _core.explain(make_request(model, data, inits, monitor, options), str(what))
