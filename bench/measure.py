"""Measures the CPU time and peak memory of programs and calls, on one thread."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

# Work is repeated until it has used this much CPU time or run this often, and the least counts.
BUDGET_S = 0.25
MAX_RUNS = 20
# Work that takes less than this runs at least twice, since a first run finds cold caches.
SLOW_S = 2.0
ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("RAYON", "OMP", "OPENBLAS", "MKL")}
GNU_TIME = "gtime" if sys.platform == "darwin" else "time"


class RunError(Exception):
    """A program failed."""


@dataclass(frozen=True)
class Cost:
    """What a contender used. The memory is its whole process's."""

    cpu_s: float
    peak_mb: float


@dataclass(frozen=True)
class Program:
    """A command line, which runs in an empty folder."""

    arguments: tuple[str | Path, ...]
    # Whether it prints the CPU time of a call, which then counts in place of the process's.
    times_itself: bool = False
    # A file that reaches it through a pipe. Its output then leaves through another.
    piped: Path | None = None


def least_of_runs(first_s: float, run: Callable[[], float]) -> float:
    """Return the least of the first run's CPU time and those that `run` returns."""
    times = [first_s]
    while len(times) < MAX_RUNS and sum(times) < (SLOW_S if len(times) == 1 else BUDGET_S):
        times.append(run())
    return min(times)


def time_call(call: Callable[[], object]) -> float:
    """Return the CPU time of a call, at its quickest."""

    def run() -> float:
        start = time.process_time()
        call()
        return time.process_time() - start

    return least_of_runs(run(), run)


def run_once(program: Program, prefix: tuple[str, ...] = ()) -> tuple[float, str]:
    """Return the process's CPU time, and its output unless that is piped."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        output, errors = (stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(2))
        source, sink = None, None
        if program.piped:
            feeder = subprocess.Popen(["cat", program.piped], stdout=subprocess.PIPE)
            drain = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
            source, sink = stack.enter_context(feeder).stdout, stack.enter_context(drain).stdin
        process = subprocess.Popen(
            [*prefix, *program.arguments],
            stdin=source or subprocess.DEVNULL,
            stdout=sink or output,
            stderr=errors,
            cwd=folder,
            env=os.environ | ONE_THREAD,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            last_lines = errors.read().strip().splitlines()[-1:]
            raise RunError("".join(last_lines) or f"exit status {process.returncode}")
        return usage.ru_utime + usage.ru_stime, output.read()


def measure(program: Program) -> Cost:
    """Run a program as often as its speed allows."""
    # A child's peak memory starts at its parent's, so a small parent, GNU time, reads it.
    with tempfile.NamedTemporaryFile("r") as peak:
        cpu_s, output = run_once(program, (GNU_TIME, "--format=%M", f"--output={peak.name}"))
        peak_mb = int(peak.read()) * 1024 / 1e6
    if program.times_itself:
        return Cost(json.loads(output), peak_mb)
    return Cost(least_of_runs(cpu_s, lambda: run_once(program)[0]), peak_mb)
