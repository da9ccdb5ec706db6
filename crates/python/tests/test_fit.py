"""What `fit` notes, warns of and refuses, as the command does."""

import json
import pickle
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import command

import garchkit


@pytest.fixture
def returns() -> pd.Series:
    rng = np.random.default_rng(0)
    values = rng.normal(size=600) * np.repeat(rng.uniform(0.5, 2, 20), 30)
    return pd.Series(values, pd.bdate_range("1998-11-02", periods=600))


def test_a_series_in_order_draws_no_warning(returns: pd.Series) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        expected = garchkit.fit(returns.to_numpy())
        assert garchkit.fit(returns) == expected
        # Reversing a newest-first table leaves its row numbers falling.
        assert garchkit.fit(returns.set_axis(np.arange(600)[::-1])) == expected


@pytest.mark.parametrize(
    "relabel",
    [
        lambda days: days,
        lambda days: days.tz_localize("Asia/Tokyo"),
        lambda days: days.to_period("D"),
        lambda days: days.date,
        lambda days: days.strftime("%d.%m.%y"),
        lambda days: days.strftime("%Y%m%d").astype(int),
        lambda days: pd.MultiIndex.from_product([["AAA"], days]),
        lambda days: pd.MultiIndex.from_arrays([days.year, days.month, days.day]),
    ],
)
def test_a_series_is_put_in_the_order_of_its_dates(
    returns: pd.Series, relabel: Callable[[pd.DatetimeIndex], object]
) -> None:
    expected = garchkit.fit(returns)
    labelled = returns.set_axis(relabel(returns.index))
    with pytest.warns(RuntimeWarning, match="new to old"):
        assert garchkit.fit(labelled.iloc[::-1]) == expected
    with pytest.warns(RuntimeWarning, match="sorted by date"):
        assert garchkit.fit(labelled.sample(frac=1, random_state=0).to_frame()) == expected


def test_prices_draw_a_warning_or_give_the_commands_fit(returns: pd.Series, tmp_path: Path) -> None:
    prices = 100 * np.exp(returns.cumsum() / 100)
    with pytest.warns(RuntimeWarning, match="look like prices"):
        garchkit.fit(prices.to_numpy())
    prices.to_csv(tmp_path / "prices.csv")
    expected = json.loads(command("fit", tmp_path / "prices.csv", "--prices", "--json"))
    result = garchkit.fit(prices, prices=True)
    assert result.params == expected["params"]
    assert pickle.loads(pickle.dumps(result)).variances.tolist() == result.variances.tolist()


def test_gaps_totals_and_stale_runs_are_left_out(returns: pd.Series) -> None:
    expected = garchkit.fit(returns)
    values = returns.to_numpy()
    for series, message in [
        (returns.asfreq("D"), "238 rows were left out"),
        (np.append(values, values.sum()), "total"),
        (np.insert(values, 200, np.zeros(40)), "40 zeros, from position 200"),
    ]:
        with pytest.warns(RuntimeWarning, match=message):
            assert garchkit.fit(series) == expected


def test_what_the_command_refuses_is_refused(returns: pd.Series) -> None:
    for series, message in [
        (pd.concat([returns, returns]), r"position 600 \(1998-11-02.*repeats"),
        (np.append(returns, np.zeros(60)), "ends in a run of 60 zeros"),
        (returns.set_axis(returns.index.strftime("%d-%b")), "cannot be told"),
        (returns.set_axis(returns.index.where(returns < 2)), "no date"),
    ]:
        with pytest.raises(ValueError, match=message):
            garchkit.fit(series)
    with pytest.raises(ValueError, match="not positive"):
        garchkit.fit(returns, prices=True)
