"""The measurements, and their Markdown form."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from jobs import INTERFACES, Job, Peer
from measure import Cost

TARGET_RATIO = 2
LEGEND = (
    "A cell holds CPU time on one thread in milliseconds and, in brackets, how many times as long "
    "the fastest peer takes. Peak memory is the command's. "
    "[docs/speed.md](../docs/speed.md) has the method."
)
LIVE_COLUMNS = {
    "median_s": "Median (µs)",
    "permille_s": "99.9% (µs)",
    "slowest_s": "Slowest (µs)",
    "own_slowest_s": "Own slowest (µs)",
}


@dataclass(frozen=True)
class Row:
    """One job through one interface, beside its fastest peer if it has any."""

    job: Job
    interface: str
    cost: Cost
    peer: tuple[Peer, Cost] | None

    def ratio(self) -> float:
        """Return the peer's time over garchkit's."""
        return self.peer[1].cpu_s / self.cost.cpu_s if self.peer else math.inf

    def cell(self) -> str:
        """Return the time and the ratio, in bold if that falls short."""
        if not self.peer:
            return milliseconds(self.cost)
        # Rounding down keeps a near miss from reading as the target.
        text = f"{milliseconds(self.cost)} ({figure(math.floor(self.ratio() * 10) / 10)}×)"
        return f"**{text}**" if self.ratio() < TARGET_RATIO else text


@dataclass
class Results:
    """All that a run measured."""

    machine: str
    rows: list[Row] = field(default_factory=list)
    # By task, input and peer: the cost as a call (True) and as a process (False).
    peers: dict[tuple[str, str, str], dict[bool, Cost]] = field(default_factory=dict)
    # By algorithm: the figures of LIVE_COLUMNS.
    live: dict[str, dict[str, float]] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add_peer(self, job: Job, peer: Peer, cost: Cost) -> None:
        """Note a peer's cost. All enhancers meet the same peers."""
        task = job.family if job.family == "enhance" else f"{job.family} {job.feature}"
        self.peers.setdefault((task, job.input, peer.name), {})[peer.program.times_itself] = cost

    def to_markdown(self) -> str:
        """Return the page."""
        ratios = [row.ratio() for row in self.rows if row.peer]
        short_count = sum(ratio < TARGET_RATIO for ratio in ratios)
        facts = [
            f"Machine: {self.machine}",
            f"Not installed: {', '.join(self.missing) or 'nothing'}",
            f"Under {TARGET_RATIO}×, and in bold: {short_count} of {len(ratios)} comparisons",
            *(f"Failed: {failure}" for failure in self.failures),
        ]
        parts = ["# Results of `just bench`", LEGEND, "\n".join(f"- {fact}." for fact in facts)]
        for family in dict.fromkeys(row.job.family for row in self.rows):
            rows = [row for row in self.rows if row.job.family == family]
            parts += [f"## {family}", family_table(rows)]
        if self.live:
            parts += ["## An hour's live stream, in blocks of 16 ms", self.live_table()]
        if self.peers:
            parts += ["## Peers", self.peer_table()]
        return "\n\n".join(parts) + "\n"

    def live_table(self) -> str:
        """Return the times of a block."""
        lines = (
            [algorithm, *(figure(1e6 * times[key]) for key in LIVE_COLUMNS)]
            for algorithm, times in self.live.items()
        )
        return table(["Algorithm"], list(LIVE_COLUMNS.values()), lines)

    def peer_table(self) -> str:
        """Return every peer's own figures."""
        lines = []
        for key, forms in self.peers.items():
            times = [milliseconds(forms[each]) if each in forms else "" for each in (True, False)]
            lines.append([*key, *times, figure(min(cost.peak_mb for cost in forms.values()))])
        return table(["Job", "Input", "Peer"], ["Call (ms)", "Process (ms)", "Peak (MB)"], lines)


def figure(value: float) -> str:
    """Return a positive number with about two significant digits, or more before the point."""
    return f"{value:,.{0 if value >= 9.95 else 1 if value >= 0.995 else 2 if value >= 0.1 else 3}f}"


def milliseconds(cost: Cost) -> str:
    """Return a CPU time."""
    return figure(1000 * cost.cpu_s)


def table(labels: Sequence[str], numbers: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table, with columns of labels and then of numbers."""
    rule = ["---"] * len(labels) + ["--:"] * len(numbers)
    return "\n".join(f"| {' | '.join(line)} |" for line in [[*labels, *numbers], rule, *lines])


def family_table(rows: list[Row]) -> str:
    """Return a line for each job, with a column for each interface."""
    interfaces = [name for name in INTERFACES if any(row.interface == name for row in rows)]
    lines = []
    for job in dict.fromkeys(row.job for row in rows):
        own = {row.interface: row for row in rows if row.job == job}
        peers = dict.fromkeys(row.peer[0].name for row in own.values() if row.peer)
        cells = [own[name].cell() if name in own else "" for name in interfaces]
        peak_mb = figure(own["Command"].cost.peak_mb) if "Command" in own else ""
        lines.append([job.feature, job.input, ", ".join(peers), *cells, peak_mb])
    return table(["Feature", "Input", "Fastest peer"], [*interfaces, "Peak (MB)"], lines)
