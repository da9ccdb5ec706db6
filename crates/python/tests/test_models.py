import csv
import json
import multiprocessing
import pickle
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image
from support import command

import garchkit


@pytest.fixture
def returns() -> NDArray[np.float64]:
    rng = np.random.default_rng(0)
    return rng.standard_t(6, 2000) * np.repeat(rng.uniform(0.5, 2, 40), 50)


def test_fit_gives_the_commands_results(returns: NDArray[np.float64], tmp_path: Path) -> None:
    table, written = tmp_path / "returns.csv", tmp_path / "variances.csv"
    np.savetxt(table, returns)
    options = ["--innovations=student-t", "--variance-lags=2", "--start=1.5", "--forecast=3"]
    expected = json.loads(command("fit", table, "--json", "--variances", written, *options))
    result = garchkit.fit(returns, innovations="student-t", variance_lags=2, start=1.5)
    assert result.diagnostics() == expected.pop("diagnostics")
    assert result.forecast(3).tolist() == expected.pop("variance_forecast")
    del expected["version"], expected["column"]
    assert {key: getattr(result, key) for key in expected} == expected
    columns = np.loadtxt(written, delimiter=",", skiprows=1).T
    np.testing.assert_array_equal(columns[2:], [result.variances, result.standardized_residuals])
    assert command("fit", table, *options).decode().startswith(str(result))


def test_fit_takes_lists_columns_and_views(returns: NDArray[np.float64]) -> None:
    for form in returns.tolist(), returns[:, None], np.repeat(returns, 2)[::2]:
        assert garchkit.fit(form) == garchkit.fit(returns)


def test_a_fit_can_be_pickled(returns: NDArray[np.float64]) -> None:
    result = garchkit.fit(returns, variance_lags=2, start="backcast")
    restored = pickle.loads(pickle.dumps(result))
    assert restored == result
    np.testing.assert_array_equal(restored.variances, result.variances)


def seabed(seed: int) -> NDArray[np.uint8]:
    image = np.random.default_rng(seed).rayleigh(30, (256, 320)).astype(np.uint8)
    image[90:110, 150:170] = 255
    return image


def test_detect_gives_the_commands_detections(tmp_path: Path) -> None:
    Image.fromarray(seabed(0)).save(tmp_path / "seabed.png")
    command("detect", tmp_path / "seabed.png", "--all-peaks", "--out", tmp_path / "found.csv")
    with open(tmp_path / "found.csv") as file:
        expected = [
            [float(row[key]) for key in ("x", "y", "score")] for row in csv.DictReader(file)
        ]
    found = garchkit.detect(seabed(0), false_alarms_per_megapixel=None)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=0.06)


def test_detect_takes_any_type_and_layout() -> None:
    image = seabed(0)
    for form in image.astype(float), image.astype(">u2"), np.asfortranarray(image), image.tolist():
        assert garchkit.detect(form) == garchkit.detect(image) != []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_detect_works_in_a_forked_process() -> None:
    large = np.tile(seabed(0), (8, 8))
    expected = garchkit.detect(large)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(garchkit.detect, [large]).get(timeout=60) == expected


def test_a_detector_learns_from_examples_and_obeys_a_mask() -> None:
    detector = garchkit.Detector(
        (seabed(seed), np.array([[150, 90, 170, 110]])) for seed in range(4)
    )
    x, y, _ = detector.detect(seabed(9))[0]
    assert np.hypot(x - 160, y - 100) < 10
    mask = np.ones((256, 320), bool)
    mask[60:140, 120:200] = False
    assert all(np.hypot(x - 160, y - 100) > 30 for x, y, _ in detector.detect(seabed(9), mask))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: garchkit.fit([1.0] * 99), ValueError, "constant"),
        (lambda: garchkit.fit([1, 2, 3]), ValueError, "too short"),
        (lambda: garchkit.fit([1, np.nan, 3]), ValueError, "index 1"),
        (lambda: garchkit.fit(np.ma.masked_less(np.arange(99), 5)), ValueError, "masked"),
        (lambda: garchkit.fit(np.ones((99, 2))), ValueError, "shape"),
        (lambda: garchkit.fit(np.ones(99, complex)), TypeError, "real"),
        (lambda: garchkit.fit(range(99), innovations="t"), ValueError, "student-t"),  # type: ignore[arg-type]
        (lambda: garchkit.fit(range(99), variance_lags=-1), ValueError, "variance_lags"),
        (lambda: garchkit.detect(np.zeros((64, 64, 3))), ValueError, "grey"),
        (lambda: garchkit.detect(seabed(0), method="best"), ValueError, "cfar"),
        (lambda: garchkit.detect(seabed(0), np.ones(3)), ValueError, "mask"),
    ],
)
def test_bad_input_is_named(
    call: Callable[[], object], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        call()
