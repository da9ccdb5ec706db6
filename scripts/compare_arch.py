"""Compare `garchkit fit` with Python's arch: estimates, standard errors, likelihoods and times.

Usage: python scripts/compare_arch.py GARCHKIT DEM2GBP_CSV [--series 1000] [--seed 0]

GARCHKIT is the built command. Needs numpy and arch. Exits non-zero if any check fails.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
import warnings
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from arch import arch_model
from numpy.typing import NDArray

Vector = NDArray[np.float64]

LIKELIHOOD_TOLERANCE = 1e-6
# arch stops its optimiser early and differentiates numerically, which bounds the agreement.
ESTIMATE_TOLERANCE_IN_STANDARD_ERRORS = 0.02
STANDARD_ERROR_TOLERANCE = 0.01
KINDS = ("ordinary", "near-integrated", "short", "outliers", "heavy-tailed", "no clustering")


@dataclass(frozen=True)
class Model:
    """A model that both programs can fit."""

    innovation_lags: int = 1
    variance_lags: int = 1
    innovations: str = "gaussian"
    mean: str = "constant"

    def __str__(self) -> str:
        lags = f"{self.innovation_lags} alpha, {self.variance_lags} beta"
        return f"{lags}, {self.innovations}, {self.mean} mean"

    def fit_with_garchkit(self, command: str, series: Vector) -> Any:
        """Return the command's JSON, with the recursion started as arch starts it."""
        options = [f"--{key.replace('_', '-')}={value}" for key, value in vars(self).items()]
        finished = subprocess.run(
            [command, "fit", "-", "--json", "--start=backcast", *options],
            input="\n".join(map(repr, series.tolist())),
            capture_output=True,
            text=True,
            check=False,
        )
        if not finished.stdout:
            sys.exit(finished.stderr)
        return json.loads(finished.stdout)

    def in_arch(self, series: Vector) -> Any:
        """Return arch's model, whose p counts innovations."""
        return arch_model(
            series,
            mean="constant" if self.mean == "constant" else "zero",
            p=self.innovation_lags,
            q=self.variance_lags,
            dist="t" if self.innovations == "student-t" else "normal",
            rescale=False,
        )

    def in_arch_order(self, values: Any) -> Vector:
        """Flatten one of the JSON's groups of parameters."""
        mean = [values["mu"]] if self.mean == "constant" else []
        tail = [values["nu"]] if "nu" in values else []
        return np.array([*mean, values["omega"], *values["alpha"], *values["beta"], *tail], float)


def simulate(
    rng: np.random.Generator, length: int, alpha: list[float], beta: list[float], nu: float = 1e6
) -> Vector:
    """Draw a series with Student-t innovations, scaled to unit variance as arch prefers."""
    burn_in = 200
    shocks = rng.standard_t(nu, burn_in + length) * np.sqrt(1 - 2 / nu)
    squares, variances, series = [1.0] * len(alpha), [1.0] * len(beta), []
    for shock in shocks.tolist():
        past = zip(alpha + beta, squares + variances, strict=True)
        variance = 0.05 + sum(weight * value for weight, value in past)
        series.append(shock * variance**0.5)
        squares = [series[-1] ** 2, *squares][: len(alpha)]
        variances = [variance, *variances][: len(beta)]
    kept = np.array(series[burn_in:])
    return np.asarray(0.05 + kept / kept.std())


def draw_series(rng: np.random.Generator, kind: str) -> Vector:
    """Draw one series of a kind in KINDS."""
    length = int(rng.integers(40, 150) if kind == "short" else rng.integers(250, 3000))
    persistence = rng.uniform(0.995, 1.0) if kind == "near-integrated" else rng.uniform(0.5, 0.99)
    alpha = 0.0 if kind == "no clustering" else rng.uniform(0.02, 0.3)
    nu = rng.uniform(2.5, 6) if kind == "heavy-tailed" else 1e6
    series = simulate(rng, length, [alpha], [persistence - alpha], nu)
    if kind == "outliers":
        count = rng.integers(1, 6)
        series[rng.integers(0, length, count)] += rng.choice([-1, 1], count) * rng.uniform(
            8, 50, count
        )
    return series


def check_agreement(command: str, benchmark: Vector, rng: np.random.Generator) -> bool:
    """Compare estimates and both kinds of standard error, at optima inside the constraints."""
    cases = [
        (Model(), benchmark),
        (Model(mean="zero"), benchmark),
        (Model(1, 2), benchmark),
        (Model(3, 0), benchmark),
        (Model(2, 0, "student-t"), benchmark),
        (Model(2, 1), simulate(rng, 10_000, [0.1, 0.15], [0.6])),
        (Model(2, 2), simulate(rng, 20_000, [0.1, 0.2], [0.2, 0.4])),
        (Model(1, 1, "student-t"), simulate(rng, 5000, [0.1], [0.8], 6)),
        (Model(2, 1, "student-t"), simulate(rng, 10_000, [0.1, 0.15], [0.6], 6)),
    ]
    print(
        f"{'Largest gap to arch':44}{'estimates/s.e.':>16}{'classical s.e.':>16}{'robust s.e.':>16}"
    )
    passed = True
    for model, series in cases:
        ours = model.fit_with_garchkit(command, series)
        classical, robust = (
            model.in_arch(series).fit(disp="off", cov_type=kind, tol=1e-10)
            for kind in ("classic", "robust")
        )
        gaps = [
            (model.in_arch_order(ours["params"]) - classical.params) / classical.std_err,
            model.in_arch_order(ours["standard_errors"]) / classical.std_err - 1,
            model.in_arch_order(ours["robust_standard_errors"]) / robust.std_err - 1,
        ]
        worst = np.abs(gaps).max(axis=1)
        print(f"{model!s:44}" + "".join(f"{gap:16.1e}" for gap in worst))
        passed &= bool(worst[0] < ESTIMATE_TOLERANCE_IN_STANDARD_ERRORS)
        passed &= bool(worst[1:].max() < STANDARD_ERROR_TOLERANCE)
    return passed


def judge(ours: float, theirs: float) -> str:
    """Say whether our log-likelihood is lower, equal or higher."""
    if abs(ours - theirs) <= LIKELIHOOD_TOLERANCE * abs(theirs):
        return "equal"
    return "higher" if ours > theirs else "lower"


def check_likelihoods(command: str, count: int, rng: np.random.Generator) -> bool:
    """Count the simulated series on which either program finds the higher likelihood."""
    models = [
        Model(),
        Model(),
        Model(1, 1, "student-t"),
        Model(),
        Model(2, 1),
        Model(1, 2),
        Model(3, 0),
    ]
    tally: Counter[str] = Counter({"lower": 0, "equal": 0, "higher": 0, "not converged": 0})
    for case in range(count):
        kind, model = KINDS[case % len(KINDS)], models[case % len(models)]
        series = draw_series(rng, kind)
        ours = model.fit_with_garchkit(command, series)
        in_arch = model.in_arch(series)
        theirs = in_arch.fit(disp="off", show_warning=False)
        verdict = judge(ours["log_likelihood"], theirs.loglikelihood)
        # arch's optimiser may end outside its own constraint, where the likelihood is higher.
        weights = theirs.params.filter(regex="alpha|beta")
        if verdict == "lower" and weights.sum() > 1:
            allowed = theirs.params.copy()
            allowed[weights.index] = weights / weights.sum()
            if judge(ours["log_likelihood"], in_arch.fix(allowed).loglikelihood) != "lower":
                verdict = "lower only while arch's persistence is over 1"
        tally[verdict] += 1
        if verdict.startswith("lower"):
            lead = (ours["log_likelihood"] - theirs.loglikelihood) / abs(theirs.loglikelihood)
            print(
                f"series {case} ({kind}; {model}): {lead:.1e}, at persistence {weights.sum():.6f}"
            )
        tally["not converged"] += not ours["converged"]
    print(f"Our log-likelihood against arch's on {count} series:", dict(tally))
    return tally["lower"] == tally["not converged"] == 0


def print_times(command: str, rng: np.random.Generator) -> None:
    """Time both programs on white noise, whose flat likelihood needs every start."""
    series = rng.normal(size=2000)
    print(f"{'CPU time on white noise':44}{'ours, ms':>16}{'arch, ms':>16}{'our lead, nats':>16}")
    for lags in (1, 1), (2, 2), (5, 5), (10, 10), (20, 0), (1, 20), (20, 20):
        model = Model(*lags)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        ours = model.fit_with_garchkit(command, series)
        our_ms = 1e3 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        before = time.thread_time()
        theirs = model.in_arch(series).fit(disp="off", show_warning=False)
        their_ms = 1e3 * (time.thread_time() - before)
        lead = ours["log_likelihood"] - theirs.loglikelihood
        print(f"{model!s:44}{our_ms:16.0f}{their_ms:16.0f}{lead:16.3f}")


def main() -> None:
    """Run both checks, and print the times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("garchkit")
    parser.add_argument("dem2gbp_csv")
    parser.add_argument("--series", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(args.seed)
    agree = check_agreement(args.garchkit, np.loadtxt(args.dem2gbp_csv, skiprows=1), rng)
    never_lower = check_likelihoods(args.garchkit, args.series, rng)
    print_times(args.garchkit, np.random.default_rng(args.seed))
    sys.exit(0 if agree and never_lower else 1)


if __name__ == "__main__":
    main()
