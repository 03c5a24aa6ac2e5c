"""Checks for "Many series"."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from unrolled.checks.draws import normal
from unrolled.checks.exercise import Array
from unrolled.checks.matching import matching


@matching(
    "11.1",
    lambda rng, n: {
        "window": 20 + 5 * normal(rng, 3 * n),
        "target": 25 + 5 * normal(rng, n),
        "season": n,
    },
    returns="window, target",
    leak="Your level or scale includes the target, which a real forecast would not have.",
    whole_level="Your level is the mean of the whole window. Use its last season, so that every "
    "window ends near zero.",
    one_step="Your scale is the typical change over one step. Use the change over one season.",
    repeated="The second argument of np.diff repeats the differencing, and is not a lag. Subtract "
    "two slices.",
    own_level="The window is right, but the target is centred on its own mean, which hides the "
    "growth that the network is meant to predict. Use the window's level.",
)
def normalise(slip: str, window: Array, target: Array, season: int) -> tuple[Array, Array]:
    seen = np.append(window, target) if slip == "leak" else window
    level = seen.mean() if slip == "whole_level" else seen[-season:].mean()
    lag = 1 if slip == "one_step" else season
    scale = np.abs(np.diff(seen, lag) if slip == "repeated" else seen[lag:] - seen[:-lag]).mean()
    centre = target.mean() if slip == "own_level" else level
    return (window - level) / scale, (target - centre) / scale


@matching(
    "11.2",
    lambda rng, n: {
        "series": [10**j * (3 * (j > 0) + 0.001 + normal(rng, 2 * n + 3 + j)) for j in range(3)],
        "p": n,
    },
    joined="You joined the series end to end, so some rows take their lags from one series and "
    "their target from the next. Make each series' table first, and stack the tables.",
    unscaled="The largest series decides your weights almost alone. Divide each series by its own "
    "mean size first.",
    signed="Divide by the mean of the absolute values. A series that crosses zero can have a "
    "mean near 0.",
    averaged="You averaged one fit for each series. Fit once, to all the rows together.",
    oldest_first="Your weights run from the oldest lag to the newest. beta[0] is for lag 1.",
)
def pooled_ar(slip: str, series: list[Array], p: int) -> Array:
    scaled = [y / {"unscaled": 1, "signed": y.mean()}.get(slip, np.abs(y).mean()) for y in series]
    parts = [np.concatenate(scaled)] if slip == "joined" else scaled
    tables = [sliding_window_view(y, p + 1)[:, ::-1] for y in parts]
    groups = tables if slip == "averaged" else [np.vstack(tables)]
    beta = np.mean([np.linalg.lstsq(rows[:, 1:], rows[:, 0])[0] for rows in groups], axis=0)
    return beta[::-1] if slip == "oldest_first" else beta
