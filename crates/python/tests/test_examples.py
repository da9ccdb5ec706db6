import doctest
import importlib
import pkgutil
import re
from typing import Any

import pytest
from support import ROOT

import garchkit


def test_every_example_runs() -> None:
    parts = pkgutil.iter_modules(garchkit.__path__, "garchkit.")
    modules = [garchkit, *(importlib.import_module(part.name) for part in parts)]
    results = [doctest.testmod(module) for module in modules]
    assert (
        sum(result.failed for result in results) == 0 < sum(result.attempted for result in results)
    )


def test_the_manuals_examples_run(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(ROOT)
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    names: dict[str, Any] = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["enhanced"].shape == names["audio"].shape == names["noisy"].shape
    assert names["result"].converged
