import numpy as np
import pytest
import soundfile
from support import ROOT, Audio


@pytest.fixture(scope="session")
def clean() -> Audio:
    return np.asarray(soundfile.read(min((ROOT / "data/timit").glob("*/*.sph")))[0], np.float32)


@pytest.fixture(scope="session")
def noisy(clean: Audio) -> Audio:
    noise = np.random.default_rng(0).normal(0, 0.5 * clean.std(), len(clean))
    return (clean + noise).astype(np.float32)
