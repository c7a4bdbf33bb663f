"""The exceptions and warnings."""


class Error(Exception):
    """The base of manychain's exceptions."""


class InputError(Error, ValueError):
    """A fault in the model, the data or an argument."""

    line: int | None = None
    """That of the model or data file which the message starts with, if any."""


class MachineError(Error, RuntimeError):
    """The machine failed or lacks something, such as a GPU, a compiler or memory."""


class ManychainWarning(UserWarning):
    """The base of manychain's warnings, and a remark on the data or on a file that was not saved."""


class ConvergenceWarning(ManychainWarning):
    """The run has not converged, or was interrupted."""


class CriteriaWarning(ManychainWarning):
    """A Pareto k is too high, or a criterion is withheld or unreliable for another reason."""
