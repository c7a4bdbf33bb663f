"""What runs the fences of each language. A session keeps its state from one fence of a page to the next."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


class Missing(Exception):
    """The machine lacks a program or a package."""


@dataclass
class Outcome:
    status: int
    output: str


@dataclass
class Place:
    source: Path
    build: Path
    folder: Path  # where the examples run
    private: Path  # for the runner's own files
    environment: dict[str, str]

    def call(self, *command: str | Path) -> Outcome:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, **self.process_options(), check=False)
        return Outcome(done.returncode, done.stdout)

    def process_options(self) -> dict:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "errors": "replace"}
        return {"cwd": self.folder, "env": self.environment, **pipes}

    def save(self, name: str, text: str) -> Path:
        path = self.private / name
        path.write_text(text, encoding="utf-8")
        return path


class Session:
    def __init__(self, place: Place) -> None:
        self.place = place

    def run(self, code: str) -> Outcome:
        raise NotImplementedError

    def close(self) -> None:
        """Ends any process that it keeps."""


class Shell(Session):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.state = place.save("state.sh", "")

    def run(self, code: str) -> Outcome:
        for program in re.findall(r"(?<!\S)(mpirun|manychain-mpi)\b", code):
            if not shutil.which(program, path=self.place.environment["PATH"]):
                raise Missing(program)
        if "build-examples/" in code and not (self.place.folder / "build-examples").exists():
            raise Missing("the programs that the test Package.examples builds")
        return self.place.call("bash", HERE / "session.sh", self.state, self.place.save("fence.sh", code))


class Compiler(Session):
    """Each fence is a whole program."""

    def run(self, code: str) -> Outcome:
        place = self.place
        program = place.private / "program"
        command = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++20", "-Wall", "-Werror"]
        command += [f"-I{place.source / 'include'}", f"-I{place.build / 'internal'}"]
        libraries = shlex.split((place.build / "link-flags.txt").read_text())
        compiled = place.call(*command, place.save("fence.cpp", code), *libraries, "-s", "-o", program)
        return place.call(program) if compiled.status == 0 else Outcome(-1, compiled.output)


class Interpreter(Session):
    """A process that reads the name of a file on each line, runs it, and answers with `END` and a status or a
    package that is missing. The status is 3 after a warning that a run has not converged, and 1 after an error."""

    END = "\x1e"
    process: subprocess.Popen | None = None

    def command(self) -> list[str | Path]:
        raise NotImplementedError

    def run(self, code: str) -> Outcome:
        if not self.process:
            self.process = subprocess.Popen(self.command(), stdin=subprocess.PIPE, **self.place.process_options())
        print(self.place.save("fence", code), file=self.process.stdin, flush=True)
        output = ""
        for line in self.process.stdout:
            text, end, answer = line.partition(self.END)
            output += text
            if end and answer.strip().isdigit():
                return Outcome(int(answer), output)
            if end:
                raise Missing(answer.strip())
        return Outcome(-1, output + "The session has ended.\n")

    def close(self) -> None:
        if self.process:
            self.process.communicate()


class R(Interpreter):
    def command(self) -> list[str | Path]:
        if not shutil.which("Rscript"):
            raise Missing("R")
        return ["Rscript", HERE / "session.R"]


class Python(Interpreter):
    def command(self) -> list[str | Path]:
        # The test Python.package leaves an environment with the package, and the bytecode of its libraries.
        for python in sorted(self.place.build.glob("tests/python/*/venv/bin/python")):
            return [python, "-u", "-X", f"pycache_prefix={python.parents[2] / 'bytecode'}", HERE / "session.py"]
        return [sys.executable, "-u", HERE / "session.py"]


SESSIONS = {"sh": Shell, "cpp": Compiler, "r": R, "python": Python}
