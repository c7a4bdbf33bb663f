"""Tests the program of an unpacked package as a user has it, with nothing on PATH.

    python3 tests/package/test_program.py PROGRAM [--emulator COMMAND] [--native PROGRAM] [TEST]...

COMMAND is such as `wine` or `qemu-aarch64 -L /usr/aarch64-linux-gnu`. Files are exchanged with the native program,
which by default is PROGRAM itself. Wine uses the caller's WINEPREFIX.
"""

import argparse
import csv
import json
import math
import os
import pty
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MODEL = """model {
  p ~ dbeta(2, 3)
  y ~ dbin(p, 20)
  rate ~ dgamma(2, 1)
  for (i in 1:3) { count[i] ~ dpois(rate * i) }
}
"""
DATA = "y <- 7\r\ncount <- c(1, 4, 6)\r\n"
# The means and sds of Beta(9, 16) and Gamma(13, 7).
EXACT = {"p": (9 / 25, math.sqrt(9 * 16 / 26) / 25), "rate": (13 / 7, math.sqrt(13) / 7)}
# No one code page has all these letters, and the last lies beyond 16 bits.
LETTERS = "Zoë's данные 数据 🎲"
MODEL_FILE, DATA_FILE = f"model {LETTERS}.bug", f"data {LETTERS}.R"
RUN = ["run", MODEL_FILE, "--data", DATA_FILE, "--backend", "cpu", "--json"]
MACHINE_FAILURE, BAD_INPUT, NOT_CONVERGED = 1, 2, 3
PATIENCE = 300  # seconds, after which a program is taken to hang
# Makes its input, a terminal, the one whose Ctrl-C reaches it, and becomes the program.
ON_TERMINAL = """import fcntl, os, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
os.execv(sys.argv[1], sys.argv[1:])
"""


@dataclass
class Program:
    file: Path
    emulator: list[str]

    @property
    def is_for_windows(self) -> bool:
        return self.file.suffix == ".exe"

    def command(self, arguments: list[str]) -> list[str]:
        return [*self.emulator, str(self.file), *arguments]

    def absolute(self, file: Path) -> str:
        return "Z:" + str(file).replace("/", "\\") if self.is_for_windows else str(file)


class ProgramTest(unittest.TestCase):
    packaged: Program
    native: Program

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=LETTERS))
        self.addCleanup(shutil.rmtree, self.folder)
        (self.folder / MODEL_FILE).write_bytes(MODEL.encode())
        (self.folder / DATA_FILE).write_bytes(DATA.encode())
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("MANYCHAIN_")}
        self.environment |= {"PATH": "", "LC_ALL": "C.UTF-8", "WINEDEBUG": "-all,err+all",
                             "XDG_CACHE_HOME": f"{self.folder}/cache"}

    def call(self, arguments: list[str], *statuses: int, program: Program | None = None) -> tuple[str, str]:
        """Returns what it printed and what it told. Any status is good if none is given."""
        done = subprocess.run((program or self.packaged).command(arguments), cwd=self.folder, env=self.environment,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE, check=False)
        if statuses:
            self.assertIn(done.returncode, statuses, done.stderr.decode())
        return done.stdout.decode(), done.stderr.decode()

    def fit(self, *flags: str, program: Program | None = None) -> Any:
        return self.without_seconds(self.call([*RUN, *flags], 0, program=program)[0])

    @staticmethod
    def without_seconds(printed: str) -> Any:
        summary = json.loads(printed)
        del summary["seconds"]
        return summary

    def assert_exact(self, summary: Any) -> None:
        """Each limit is 6 standard errors. That of an sd allows for a kurtosis of 5."""
        self.assertEqual([parameter["name"] for parameter in summary["parameters"]], list(EXACT))
        for parameter in summary["parameters"]:
            mean, sd = EXACT[parameter["name"]]
            error = sd / math.sqrt(parameter["ess"])
            self.assertGreater(parameter["ess"], 1000)
            self.assertAlmostEqual(parameter["mean"], mean, delta=6 * error)
            self.assertAlmostEqual(parameter["sd"], sd, delta=6 * error)

    def saved_draws(self, name: str) -> list[dict[str, str]]:
        lines = (self.folder / name).read_bytes().decode().split("\n")
        return list(csv.DictReader(line for line in lines if not line.startswith("#")))

    def both_ways(self) -> list[tuple[Program, Program]]:
        there = (self.packaged, self.native)
        return [there] if self.native == self.packaged else [there, (self.native, self.packaged)]

    def test_fits_and_saves_under_any_name(self) -> None:
        outputs = self.folder / f"out {LETTERS}"
        outputs.mkdir()
        flags = ["--output", f"{outputs.name}/é.csv", "--coda", f"{outputs.name}/é", "--keep-chains", "2", "--resume",
                 "--report", self.packaged.absolute(outputs / "é.html"), "--checkpoint", f"{outputs.name}/é.ckpt"]
        for _ in ("new files", "in place of those"):
            self.assert_exact(self.fit(*flags))
            self.assertCountEqual([file.name for file in outputs.iterdir()], [
                "é" + end for end in (".csv", ".html", ".ckpt", "index.txt", "about.txt", "chain1.txt", "chain2.txt")])
        draws = self.saved_draws(f"{outputs.name}/é.csv")
        self.assertAlmostEqual(sum(float(draw["p"]) for draw in draws) / len(draws), EXACT["p"][0],
                               delta=6 * EXACT["p"][1] / math.sqrt(len(draws)))
        self.assertEqual((outputs / "échain2.txt").read_text().split()[1::2],
                         [draw[name] for name in EXACT for draw in draws if draw[".chain"] == "2"])
        page = (outputs / "é.html").read_bytes().decode()
        self.assertIn("数据 🎲.bug", page)
        self.assertIn("<svg", page)
        self.assertNotIn("\r", page + (outputs / "é.csv").read_bytes().decode())

    def test_messages_keep_the_letters_of_names(self) -> None:
        self.assertIn(f"no {LETTERS}: error: cannot read", self.call(["run", f"no {LETTERS}"], BAD_INPUT)[1])

    def test_a_seed_keeps_all_its_bits(self) -> None:
        self.assertEqual(self.fit("--seed", str(2**64 - 1))["seed"], 2**64 - 1)

    def test_a_script_names_its_files_in_any_letters(self) -> None:
        (self.folder / "script").write_bytes(
            f'model in "{MODEL_FILE}"\ndata in "{DATA_FILE}"\n'
            'compile\nmonitor p\nupdate 500\ncoda *, stem("é")'.encode())
        self.call(["script", "script", "--backend", "cpu"], 0)
        self.assertEqual((self.folder / "éindex.txt").read_text(), "p 1 500\n")

    def test_writes_over_no_input_or_device(self) -> None:
        self.assertIn("would be overwritten", self.call([*RUN, "--report", f"./{DATA_FILE}"], BAD_INPUT)[1])
        for device in ["NUL", "CON"] if self.packaged.is_for_windows else ["/dev/null"]:
            self.assertIn("not a regular file", self.call([*RUN, "--report", device], BAD_INPUT)[1])
        if self.packaged.is_for_windows:
            told = self.call([*RUN, "--output", "é.csv", "--report", "É.CSV"], BAD_INPUT)[1]
            self.assertIn("would be overwritten", told)
        self.assertEqual((self.folder / DATA_FILE).read_bytes(), DATA.encode())

    def test_every_vector_width_is_right_in_worker_threads(self) -> None:
        for width in ("portable", "avx2", "avx512"):
            self.environment["MANYCHAIN_CPU_TARGET"] = width
            with self.subTest(width):
                if width != "portable" and "processor does not have" in self.call(["devices"])[0]:
                    self.skipTest(f"this processor has no {width}")
                for sampler in ("slice", "hmc"):
                    flags = ["--sampler", sampler, "--chains", "64"]
                    shared = self.fit(*flags, "--threads", "4")
                    self.assert_exact(shared)
                    self.assertEqual(shared, self.fit(*flags, "--threads", "1"))

    def test_ctrl_c_gives_the_draws_so_far(self) -> None:
        saving = ["--chains", "16", "--thin", "10", "--output", "draws.csv", "--checkpoint", "run.ckpt", "--resume"]
        terminal, its_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, its_end)
        command = [sys.executable, "-c", ON_TERMINAL, *self.packaged.command([*RUN, *saving, "--draws", "1e8"])]
        with (self.folder / "printed").open("wb") as printed:
            running = subprocess.Popen(command, cwd=self.folder, env=self.environment, stdin=its_end, stdout=printed,
                                       stderr=its_end, start_new_session=True)
        self.addCleanup(running.wait)
        self.addCleanup(running.kill)
        shown = b""
        while b"sampling" not in shown:
            self.assertIsNone(running.poll(), shown)
            if select.select([terminal], [], [], 0.1)[0]:
                shown += os.read(terminal, 4096)
        os.write(terminal, b"\x03")
        self.assertEqual(running.wait(PATIENCE), NOT_CONVERGED)

        stopped = json.loads((self.folder / "printed").read_text())
        self.assertLess(stopped["draws"], 1e8)
        so_far = self.saved_draws("draws.csv")
        self.assertEqual(sum(draw[".chain"] == "1" for draw in so_far), math.ceil(stopped["draws"] / 10))
        self.assert_exact(self.fit(*saving, "--draws", str(stopped["draws"] + 500)))
        self.assertEqual(self.saved_draws("draws.csv")[0], so_far[0])

    def test_resuming_changes_no_result(self) -> None:
        flags = ["--chains", "16", "--checkpoint", "run.ckpt", "--resume"]
        self.fit(*flags, "--draws", "500")
        resumed = self.fit(*flags, "--draws", "1000")
        self.assertEqual(resumed, self.fit(*flags[:-1], "--draws", "1000"))
        self.assertTrue((self.folder / "run.ckpt.previous").exists())

    def test_draws_and_checkpoints_open_on_the_other_system(self) -> None:
        for way, (writer, reader) in enumerate(self.both_ways()):
            flags = ["--chains", "16", "--thin", "1", "--output", "draws.csv", "--coda", "coda",
                     "--checkpoint", f"{way}.ckpt", "--resume"]
            self.fit(*flags, "--draws", "500", program=writer)
            first = [draw for draw in self.saved_draws("draws.csv") if draw[".chain"] == "1"]
            for file in ("draws.csv", "codaindex.txt"):
                own, other = (json.loads(self.call(["summary", file, "--json"], 0, program=program)[0])["parameters"]
                              for program in (writer, reader))
                self.assertEqual([each["name"] for each in other], list(EXACT))
                self.assertAlmostEqual(own[0]["mean"], other[0]["mean"], places=12)
            self.assert_exact(self.fit(*flags, "--draws", "1000", program=reader))
            self.assertEqual(self.saved_draws("draws.csv")[:500], first)

    def test_a_batch_resumes_on_the_other_system(self) -> None:
        names = [f"{LETTERS} {y}.R" for y in range(3)]
        for y, name in enumerate(names):
            (self.folder / name).write_text(DATA.replace("7", str(y)))
        for way, (writer, reader) in enumerate(self.both_ways()):
            batch = ["batch", MODEL_FILE, "--backend", "cpu", "--json", "--threads", "2", "--output", "{}.csv",
                     "--table", "table.csv", "--checkpoint", f"{way}.ckpt"]
            self.call([*batch, names[0]], 0, program=writer)
            earlier = self.call([*batch, *names[:2]], 0, program=writer)[0].splitlines()
            self.assertTrue((self.folder / f"{way}.ckpt.previous").exists())
            printed, told = self.call([*batch, *names, "--resume"], 0, program=reader)
            self.assertIn("which has 2 fits", told)
            self.assertEqual(printed.splitlines()[:2], earlier)
            self.assertEqual([row["data"] for row in self.saved_draws("table.csv")][::2], names)
            self.assertTrue(self.saved_draws(f"{LETTERS} 2.csv"))

    def test_what_is_left_out_says_so(self) -> None:
        devices = {line[:10].strip(): line[10:] for line in self.call(["devices"], 0)[0].splitlines()}
        self.assertIn("missing", devices["Compiler"])
        asking = {"Compiler": ["--execute", "compile"], "GPU": ["--backend", "cuda"],
                  "NetCDF": ["--output", "draws.nc"]}
        for part, flags in asking.items():
            if devices[part].startswith("missing: "):
                told = self.call([*RUN[:4], *flags], MACHINE_FAILURE)[1]
                self.assertIn(devices[part].removeprefix("missing: "), told)

    def test_mpi_says_that_it_is_left_out(self) -> None:
        mpi = Program(self.packaged.file.with_stem("manychain-mpi"), self.packaged.emulator)
        if self.packaged.file.parent.name != "bin":
            self.skipTest("it is not installed, and tests/cli has the tests of a build's MPI")
        self.assertIn("has no MPI support", self.call(RUN, MACHINE_FAILURE, program=mpi)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--emulator", type=shlex.split, default=[])
    parser.add_argument("--native", type=Path)
    given, for_unittest = parser.parse_known_args()
    emulator = [shutil.which(word) or word for word in given.emulator[:1]] + given.emulator[1:]
    ProgramTest.packaged = Program(given.program.absolute(), emulator)
    ProgramTest.native = Program(given.native.absolute(), []) if given.native else ProgramTest.packaged
    unittest.main(argv=[sys.argv[0], *for_unittest], verbosity=2)


if __name__ == "__main__":
    main()
