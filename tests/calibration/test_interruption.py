"""A calibration that is told to stop does so, with all that it has started."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PATIENCE = 30  # seconds


class InterruptionTest(unittest.TestCase):
    def interrupt(self, number, jobs, count):
        with tempfile.TemporaryDirectory() as folder:
            started, program = Path(folder, "started"), Path(folder, "endless")
            os.mkfifo(started)
            program.write_text('#!/bin/sh\necho > "$STARTED"\nexec sleep 600\n')
            program.chmod(0o755)
            flags = ["--program", str(program), "--jobs", str(jobs), "--count", str(count)]
            with subprocess.Popen(
                [sys.executable, "-m", "calibration", "ranks", *flags],
                env=os.environ | {"STARTED": str(started)},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            ) as run:
                try:
                    started.read_text()
                    os.killpg(run.pid, number)
                    # The pipes stay open for as long as any worker lives.
                    _, errors = run.communicate(timeout=PATIENCE)
                finally:
                    with contextlib.suppress(ProcessLookupError):
                        os.killpg(run.pid, signal.SIGKILL)
        self.assertEqual((run.returncode, errors), (130, "interrupted\n"))

    def test_a_signal_to_the_group_ends_busy_and_idle_workers(self):
        for number in signal.SIGTERM, signal.SIGINT:
            for jobs, count in (1, 10), (3, 1):
                with self.subTest(signal=number.name, jobs=jobs):
                    self.interrupt(number, jobs, count)
