"""The detector's warnings and ignored boxes, against the command's."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image
from support import command

import garchkit

TARGET = (150, 90, 170, 110)
SLIVER = (0, 20, 8, 60)


def tile(seed: int) -> NDArray[np.uint8]:
    image = np.random.default_rng(seed).rayleigh(30, (200, 250)).astype(np.uint8)
    for left, top, right, bottom in TARGET, SLIVER:
        image[top:bottom, left:right] = 255
    return image


def test_a_small_image_draws_the_commands_warning(
    tmp_path: Path, capfd: pytest.CaptureFixture[str]
) -> None:
    small = tile(0)[:30]
    Image.fromarray(small).save(tmp_path / "small.png")
    command("detect", tmp_path / "small.png")
    said = capfd.readouterr().err
    for detect in garchkit.detect, garchkit.Detector().detect:
        with pytest.warns(RuntimeWarning, match="cannot hold a target") as caught:
            detect(small)
        assert f"small.png: {caught[0].message}\n" in said
        assert caught[0].filename == __file__


def test_ignored_boxes_act_as_an_ignored_class(tmp_path: Path) -> None:
    for name in "images", "labels":
        (tmp_path / name).mkdir()
    for seed in range(6):
        Image.fromarray(tile(seed)).save(tmp_path / f"images/{seed}.png")
        (tmp_path / f"labels/{seed}.txt").write_text("0 .64 .5 .08 .1\n7 .016 .2 .032 .2\n")
    Image.fromarray(tile(9)).save(tmp_path / "new.png")
    listing = command(
        "detect", tmp_path / "new.png", "--examples", tmp_path, "--ignore-class", 7, "--all-peaks"
    )
    rows = csv.DictReader(io.StringIO(listing.decode()))
    expected = [[float(row[key]) for key in ("x", "y", "score")] for row in rows]

    examples = [(tile(seed), [TARGET], [SLIVER]) for seed in range(6)]
    found = garchkit.detect(tile(9), examples=examples, false_alarms_per_megapixel=None)
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)
    unmarked = [example[:2] for example in examples]
    assert garchkit.detect(tile(9), examples=unmarked, false_alarms_per_megapixel=None) != found
