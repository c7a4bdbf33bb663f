"""Sample BUGS/JAGS models on many Markov chains at once. Start with `sample`."""

from importlib import metadata as _metadata

from ._batch import Batch, batch
from ._compare import Comparison, Rank, compare
from ._errors import ConvergenceWarning, CriteriaWarning, Error, InputError, MachineError, ManychainWarning
from ._fit import Estimate, Fit
from ._model import check, explain, sample
from ._options import Options
from ._study import Simulated, Study, simulate, study

__all__ = [
    "Batch",
    "Comparison",
    "ConvergenceWarning",
    "CriteriaWarning",
    "Error",
    "Estimate",
    "Fit",
    "InputError",
    "MachineError",
    "ManychainWarning",
    "Options",
    "Rank",
    "Simulated",
    "Study",
    "batch",
    "check",
    "compare",
    "explain",
    "sample",
    "simulate",
    "study",
]
__version__ = _metadata.version(__name__)

# Pickles and tracebacks then name no private module.
for _name in __all__:
    globals()[_name].__module__ = __name__
