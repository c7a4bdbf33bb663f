"""The progress bar."""

import contextlib
import shutil
import sys


class ProgressBar:
    """One line that is drawn over in a terminal or a notebook. Elsewhere it is a line each time, if it is `wanted`."""

    def __init__(self, wanted: bool | None) -> None:
        # A notebook shows stderr as an alarm.
        in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
        self._stream = sys.stdout if in_notebook else sys.stderr
        on_terminal = False
        with contextlib.suppress(AttributeError, ValueError):  # there may be no stream, or a closed one
            on_terminal = self._stream.isatty()
        self._redraws = in_notebook or on_terminal
        self._shows_bar = self._redraws if wanted is None else wanted
        self._shows_notes = wanted is not False
        # A line that wraps cannot be drawn over.
        self._width = shutil.get_terminal_size().columns - 1 if on_terminal else None
        self._drawn = ""

    def show(self, line: str) -> None:
        line = line[: self._width]
        if not self._shows_bar or line == self._drawn:
            return
        previous, self._drawn = self._drawn, line
        self._write("\r" + line.ljust(len(previous)) if self._redraws else line + "\n")

    def note(self, text: str) -> None:
        if self._shows_notes:
            self.erase()
            self._write(text + "\n")

    def erase(self) -> None:
        if self._redraws and self._drawn:
            self._write("\r" + " " * (len(self._drawn) + len("^C")) + "\r")
        self._drawn = ""

    def _write(self, text: str) -> None:
        # A stream that has gone away is no reason to lose the run.
        with contextlib.suppress(AttributeError, OSError, ValueError):
            self._stream.write(text)
            self._stream.flush()
