"""Checks for "Your own series"."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from unrolled.checks.draws import normal
from unrolled.checks.exercise import Array
from unrolled.checks.matching import Inputs, matching


def _with_gaps(rng: Generator, n: int) -> Inputs:
    """One empty cell, and no row for the same weekday for four weeks running."""
    days = pd.date_range("2024-01-01", periods=38 + n)
    y = pd.Series(rng.integers(10, 99, len(days)), days, dtype=float)
    y.iloc[12] = np.nan
    return {"y": y.drop(days[7 + n % 3 : 35 : 7])}


@matching(
    "12.1",
    _with_gaps,
    observe=lambda y, _: y.sort_index() if isinstance(y, pd.Series) else y,
    no_calendar="Days with no row are still missing, so seven rows back is not always a week back. "
    "Restore the calendar first.",
    absent="Your filling is right, but the days with no row are still missing. Restore them first.",
    yesterday="You repeat the previous day. With a weekly pattern, last week's is better.",
    next_week="You fill from the following week, which leaks the future into a backtest.",
    one_pass="When a weekday is missing for several weeks, only the first is filled. They should "
    "all take its last known value.",
)
def fill_from_last_week(slip: str, y: pd.Series) -> pd.Series:
    if slip == "no_calendar":
        return y.fillna(y.shift(7))
    y = y if slip == "absent" else y.asfreq("D")
    weekdays = y.groupby(pd.DatetimeIndex(y.index).day_of_week)
    wrong = {
        "yesterday": y.ffill(),
        "next_week": weekdays.bfill(),
        "one_pass": y.fillna(y.shift(7)),
    }
    return wrong.get(slip, weekdays.ffill())


@matching(
    "12.2",
    lambda rng, n: {"baseline": 5 + normal(rng, n + 2), "challenger": 4 + normal(rng, n + 2)},
    returns="gain, standard_error",
    sign="The gain should be positive when the challenger's errors are the smaller.",
    unpaired="You measured the spread of each model's errors separately. Both faced the same "
    "windows, so take the differences first, and the hard windows cancel.",
    deviation="That is the standard deviation of one window's gain. Their mean is surer: divide "
    "by √n.",
    ddof="Nearly. With so few windows, estimate the standard deviation with n − 1: ddof=1.",
)
def gain_and_luck(slip: str, baseline: Array, challenger: Array) -> tuple[float, float]:
    gains = challenger - baseline if slip == "sign" else baseline - challenger
    variance = gains.var(ddof=int(slip != "ddof"))
    if slip == "unpaired":
        variance = baseline.var(ddof=1) + challenger.var(ddof=1)
    return gains.mean(), np.sqrt(variance / (1 if slip == "deviation" else len(gains)))
