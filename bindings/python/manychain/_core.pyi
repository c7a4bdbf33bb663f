from collections.abc import Callable

from ._arrays import Doubles
from ._batch import BatchResult, DataSet
from ._request import Request
from ._result import Result
from ._study import Simulation

DEFAULT_ESS: float

def fit(
    request: Request, checkpoint: bytes, on_progress: Callable[[str], bool], on_note: Callable[[str], None], /
) -> Result: ...
def batch(
    request: Request,
    sets: list[DataSet],
    table: str,
    on_progress: Callable[[str], bool],
    on_note: Callable[[str], None],
    /,
) -> BatchResult: ...
def simulate(
    request: Request, simulation: Simulation, /
) -> tuple[list[dict[str, tuple[Doubles, list[int]]]], dict[str, Doubles], list[str]]: ...
def study(
    request: Request,
    simulation: Simulation,
    table: str,
    on_progress: Callable[[str], bool],
    on_note: Callable[[str], None],
    /,
) -> tuple[str, str, list[str]]: ...
def check(request: Request, /) -> list[str]: ...
def explain(request: Request, what: str, /) -> str: ...
def compare(summaries: dict[str, str], /) -> tuple[str, str]: ...
