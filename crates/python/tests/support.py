"""What the tests share."""

import os
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).parents[3]
Audio = NDArray[np.float32]


def command(*args: object) -> bytes:
    """Run the built command, or the one that GARCHKIT names, and return its standard output."""
    path = os.environ.get("GARCHKIT", ROOT / "target/release/garchkit")
    return subprocess.run([path, *map(str, args)], check=True, stdout=subprocess.PIPE).stdout
