"""`score` gives the command's scores and warnings for signals that differ."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import Audio, command

import garchkit

RATE = 16_000


@pytest.mark.parametrize("flaw", ["late", "early", "changes", "8000 Hz", "channel 2", "no delay"])
def test_scores_and_warnings_are_the_commands(
    clean: Audio, noisy: Audio, flaw: str, tmp_path: Path
) -> None:
    original, processed, processed_rate = {
        "late": (clean, np.pad(noisy, (4_800, 0)), RATE),
        "early": (clean, np.pad(noisy[24_000:], (0, 24_000)), RATE),
        "changes": (clean, np.r_[noisy[:30_000], noisy[29_000:]], RATE),
        "8000 Hz": (clean, noisy[::2], 8_000),
        "channel 2": (np.c_[clean, 0 * clean], noisy, RATE),
        "no delay": (clean, noisy - clean, RATE),
    }[flaw]
    for name, audio, rate in ("a", original, RATE), ("b", processed, processed_rate):
        (tmp_path / name).mkdir()
        soundfile.write(tmp_path / name / "x.wav", audio, rate, subtype="FLOAT")
    expected = json.loads(command("score", tmp_path / "a", tmp_path / "b", "--json"))

    with pytest.warns(RuntimeWarning) as caught:
        scores = garchkit.score(original, processed, RATE, processed_rate=processed_rate)
    messages = [str(warning.message) for warning in caught]
    assert messages == expected["files"][0]["warnings"]
    assert flaw in messages[0]
    assert scores == {key: mean for key, mean in expected["mean"].items() if mean is not None}


def test_a_delay_can_be_kept_and_a_cut_signal_trimmed(clean: Audio) -> None:
    late = np.roll(clean, 4_800)
    assert garchkit.score(clean, late, RATE, "si_sdr", keep_delay=True)["si_sdr"] < -20
    with pytest.raises(ValueError, match="lengths differ"):
        garchkit.score(clean, clean[:30_000], RATE)
    assert garchkit.score(clean, clean[:30_000], RATE, "segsnr", trim=True) == {"segsnr": 35}
