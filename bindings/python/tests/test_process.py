"""Signals, threads, forks and the progress bar. A hang ends in a timeout, and nothing else is timed."""

import io
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from exact import ENDLESS, NORMAL, SEEN, Y, assert_estimates, posterior

import manychain

PATIENCE = 120  # seconds


class Screen(io.StringIO):
    """A stream that sends a signal when it has shown a word for the second time."""

    def __init__(self, word="sampling", number=signal.SIGINT, is_terminal=True):
        super().__init__()
        self.word, self.number, self.is_terminal = word, number, is_terminal

    def isatty(self):
        return self.is_terminal

    def write(self, text):
        super().write(text)
        if self.word in text and self.getvalue().count(self.word) == 2:
            signal.raise_signal(self.number)


@pytest.fixture(autouse=True)
def ctrl_c():
    """A shell's background jobs ignore it."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def interrupted(monkeypatch, screen, call=manychain.sample, **arguments):
    monkeypatch.setattr(sys, "stderr", screen)
    with pytest.warns(manychain.ConvergenceWarning, match="interrupted"):
        return call(**arguments)


def test_ctrl_c_returns_a_fit_that_goes_on_to_its_goal(monkeypatch):
    """The signal comes from Python code during the run, so this also shows that the GIL is free."""
    first = interrupted(monkeypatch, Screen(), **ENDLESS)
    assert first.interrupted
    assert_estimates(first.summary["mu"], *posterior(SEEN))
    second = interrupted(monkeypatch, Screen(), first.update)
    assert second.info["draws"] > first.info["draws"]


def test_ctrl_c_in_warm_up_gives_a_fit_without_draws(monkeypatch):
    fit = interrupted(monkeypatch, Screen("warming up"), model=NORMAL, data={"y": Y}, warmup=10**9)
    assert "NOT CONVERGED" in repr(fit)
    with pytest.raises(manychain.InputError, match="no draws"):
        fit["mu"]


def test_ctrl_c_before_the_first_sweep_is_raised_at_once(tmp_path):
    os.mkfifo(tmp_path / "data")
    was_raised = threading.Event()

    def supply():
        with (tmp_path / "data").open("w") as pipe:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            in_time = was_raised.wait(PATIENCE)
            pipe.write("y <- c(1, 2)")
        return in_time

    with ThreadPoolExecutor() as pool:
        supplier = pool.submit(supply)
        with pytest.raises(KeyboardInterrupt):
            manychain.sample(NORMAL, tmp_path / "data", ess=1e11)
        was_raised.set()
        assert supplier.result()
    assert_runs_end()


def assert_runs_end():
    for thread in threading.enumerate():
        if thread.name == "manychain":
            thread.join(PATIENCE)
            assert not thread.is_alive()


def test_other_exceptions_of_signal_handlers_end_the_run(monkeypatch):
    previous = signal.signal(signal.SIGUSR1, lambda *_: sys.exit(7))
    monkeypatch.setattr(sys, "stderr", Screen(number=signal.SIGUSR1))
    with pytest.raises(SystemExit, match="7"):
        manychain.sample(**ENDLESS)
    signal.signal(signal.SIGUSR1, previous)
    assert_runs_end()


def test_bar_is_drawn_over_and_erased_on_a_terminal(monkeypatch):
    screen = Screen()
    interrupted(monkeypatch, screen, **ENDLESS)
    *frames, blank, rest = screen.getvalue().split("\r")
    assert "%" in frames[-1]
    assert (blank.strip(), rest) == ("", "")
    assert len(blank) >= len(frames[-1].rstrip())


def test_bar_is_lines_elsewhere_if_it_is_asked_for(monkeypatch):
    screen = Screen(is_terminal=False)
    interrupted(monkeypatch, screen, **ENDLESS, progress=True)
    assert "\r" not in screen.getvalue()
    assert screen.getvalue().splitlines()[-1].startswith("sampling")


def test_bar_is_on_stdout_in_a_notebook(monkeypatch):
    cell = type("OutStream", (Screen,), {"__module__": "ipykernel.iostream"})(is_terminal=False)
    monkeypatch.setattr(sys, "stdout", cell)
    interrupted(monkeypatch, io.StringIO(), **ENDLESS)
    assert "\rsampling" in cell.getvalue()


@pytest.mark.parametrize(("is_terminal", "progress"), [(False, None), (True, False)])
def test_bar_is_otherwise_hidden(monkeypatch, is_terminal, progress):
    monkeypatch.setattr(sys, "stderr", screen := Screen(is_terminal=is_terminal))
    manychain.sample(NORMAL, {"y": Y}, ess=1e7, progress=progress)
    assert screen.getvalue() == ""


def sample_with(seed):
    return manychain.sample(NORMAL, {"y": Y}, seed=seed, threads=2, chains=64, backend="cpu")


def test_forks_after_a_run_and_threads_give_the_same_fits():
    expected = [sample_with(seed)["mu"] for seed in range(3)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        forked = pool.map_async(sample_with, range(3)).get(PATIENCE)
    with ThreadPoolExecutor(3) as threads:
        threaded = list(threads.map(sample_with, range(3)))
    np.testing.assert_array_equal([fit["mu"] for fit in forked], expected)
    np.testing.assert_array_equal([fit["mu"] for fit in threaded], expected)


def test_python_exits_cleanly_during_a_daemons_run_and_imports_no_extras():
    script = """if True:
        import sys, threading, time, manychain
        threading.Thread(target=lambda: manychain.sample("model { x ~ dnorm(0, 1) }", ess=1e11), daemon=True).start()
        while not any(thread.name == "manychain" and thread.is_alive() for thread in threading.enumerate()):
            time.sleep(0.01)
        print(sorted({"arviz", "pandas", "typing_extensions"} & set(sys.modules)))
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout) == (0, "[]\n")
