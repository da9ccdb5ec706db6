#!/usr/bin/env python3
"""Time every feature of garchkit through every interface, beside each installed peer.

examples:
  python bench/run.py                          every row, written to results/speed.md too
  python bench/run.py pesq_wb                  one metric
  python bench/run.py 'enhance steered.*Pipe'  one algorithm through one interface
  GARCHKIT_SIMD=avx2 python bench/run.py fit   with garchkit held to AVX2
"""

import argparse
import json
import os
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

from inputs import REPOSITORY, Inputs
from jobs import INTERFACES, NEEDS, Catalogue, Job, Peer, is_installed
from measure import GNU_TIME, Cost, Program, RunError, measure, run_once
from tables import Results, Row

WHOLE_RUN_FILE = REPOSITORY / "results" / "speed.md"


class Runner:
    """Runs the rows whose names match a pattern, and each peer that they need once."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self.pattern = pattern
        self.results = Results(describe_machine())
        self.results.missing = [name for name in NEEDS if not is_installed(name)]
        self.peer_costs: dict[Program, Cost | None] = {}

    def attempt(self, name: str, program: Program) -> Cost | None:
        """Measure a program, or note why it failed."""
        try:
            return measure(program)
        except (RunError, OSError) as error:
            self.results.failures.append(f"{name}: {error}")
            print(f"failed: {name}: {error}", file=sys.stderr)
            return None

    def peer_cost(self, job: Job, peer: Peer) -> Cost | None:
        """Measure a peer on first use."""
        if peer.program not in self.peer_costs:
            self.peer_costs[peer.program] = self.attempt(f"{peer.name} on {job}", peer.program)
        cost = self.peer_costs[peer.program]
        if cost is None:
            return None
        whole = Cost(cost.cpu_s * peer.repeats, cost.peak_mb)
        self.results.add_peer(job, peer, whole)
        return whole

    def run(self, job: Job) -> None:
        """Measure a job through each interface that is wanted."""
        wanted = [each for each in INTERFACES if self.pattern.search(f"{job} {each}")]
        if not wanted:
            return
        contenders = job.contenders()
        for interface in filter(is_installed, wanted):
            name, program = f"{job} {interface}", contenders.ours.get(interface)
            if program and (cost := self.attempt(name, program)):
                rivals = [peer for peer in contenders.peers if peer.meets(interface)]
                costs = [(peer, each) for peer in rivals if (each := self.peer_cost(job, peer))]
                fastest = min(costs, key=lambda pair: pair[1].cpu_s, default=None)
                self.results.rows.append(Row(job, interface, cost, fastest))
                print(f"{name}: {self.results.rows[-1].cell()}", file=sys.stderr)

    def run_live(self, catalogue: Catalogue) -> None:
        """Time each block of an hour's stream."""
        for algorithm in catalogue.main_algorithms:
            if self.pattern.search(f"live {algorithm}"):
                self.results.live[algorithm] = json.loads(run_once(catalogue.live(algorithm))[1])


def describe_machine() -> str:
    """Name the processor and its widest vectors, and say how busy it is."""
    path = Path("/proc/cpuinfo")
    details = path.read_text() if path.exists() else ""
    model = re.search(r"model name\s*: (.*)", details)
    facts = [model[1] if model else platform.machine(), f"{os.cpu_count()} cores"]
    facts += [name for flag, name in (("avx2", "AVX2"), ("avx512f", "AVX-512")) if flag in details]
    if limit := os.environ.get("GARCHKIT_SIMD"):
        facts.append(f"garchkit held to `{limit}`")
    return f"{', '.join(facts)}; load average {os.getloadavg()[0]:.1f} at the start"


def parse_arguments() -> argparse.Namespace:
    """Read the command line, and refuse what cannot work."""
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    rows = "a regular expression for the rows, named 'FAMILY FEATURE INPUT INTERFACE'"
    parser.add_argument("rows", nargs="?", default="", help=rows)
    out = "write the tables here too [default: results/speed.md if every row runs]"
    parser.add_argument("--out", type=Path, metavar="FILE", help=out)
    builds = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target")) / "release"
    parser.add_argument("--builds", type=Path, default=builds, help="the folder of the programs")
    arguments = parser.parse_args()
    try:
        arguments.pattern = re.compile(arguments.rows, re.IGNORECASE)
    except re.error as error:
        parser.error(f"the rows are no regular expression: {error}")
    if not (arguments.builds / "garchkit-bench").exists():
        parser.error(f"{arguments.builds} has no garchkit-bench; `just bench` builds it")
    if not shutil.which(GNU_TIME):
        parser.error(f"peak memory is read by GNU time, and no `{GNU_TIME}` program is installed")
    if arguments.out and not arguments.out.parent.is_dir():
        parser.error(f"there is no folder {arguments.out.parent}")
    return arguments


def main() -> None:
    """Run the benchmark. The exit status is 1 if a program failed, not if a row is slow."""
    arguments = parse_arguments()
    runner = Runner(arguments.pattern)
    with tempfile.TemporaryDirectory() as folder:
        catalogue = Catalogue(arguments.builds.resolve(), Inputs(Path(folder)))
        for job in catalogue.jobs():
            runner.run(job)
        runner.run_live(catalogue)
    results = runner.results
    if not (results.rows or results.live or results.failures):
        sys.exit(f"no row that can run here matches '{arguments.rows}'")
    markdown = results.to_markdown()
    print(markdown, end="")
    if results.failures:
        sys.exit("some programs failed, so no file is written")
    if out := arguments.out or (None if arguments.rows else WHOLE_RUN_FILE):
        out.write_text(markdown, "utf-8")


if __name__ == "__main__":
    main()
