"""Checks for "Forecasting"."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from unrolled import reference
from unrolled.checks.draws import normal, weights
from unrolled.checks.exercise import Array, Function
from unrolled.checks.matching import Inputs, matching


def _intervals(rng: Generator, n: int) -> Inputs:
    y = np.append([-3.0, 3.0, 0.0], normal(rng, n - 1))
    lo, hi = rng.uniform(0.5, 1.5, (2, n + 2)).round(2) + 0.005  # no outcome lies on an end
    return {"y": y, "lo": -lo, "hi": hi, "level": [80, 95, 50][n % 3]}


@matching(
    "10.1",
    _intervals,
    returns="coverage, score",
    percent="Return the coverage as a share, from 0 to 1.",
    one_side="You fine only the outcomes above the interval. Those below it miss too.",
    half_fine="Your fine is half of what it should be: it is 2/α times the distance.",
    level="α is the share that is meant to fall outside: 0.2 for an 80% interval.",
    percentage="level is a percentage, so α = 1 − level / 100.",
    no_width="Without the width, an endless interval would be perfect. Add it to the fines.",
)
def interval_scores(slip: str, y: Array, lo: Array, hi: Array, level: int) -> tuple[float, float]:
    below, above = np.maximum(lo - y, 0), np.maximum(y - hi, 0)
    alpha = {"level": level / 100, "half_fine": 2 - level / 50, "percentage": 1 - level}.get(
        slip, 1 - level / 100
    )
    score = (slip != "no_width") * (hi - lo) + 2 / alpha * (above + (slip != "one_side") * below)
    return np.mean(below + above == 0) * (100 if slip == "percent" else 1), score.mean()


@matching(
    "10.2",
    lambda rng, n: {"y": normal(rng, 2 * n + 1), "changes": normal(rng, 2 * n + 1), "season": n},
    ordinary="You added up ordinary differences. These are measured from one season before.",
    one_season="Your first season is right. After that, the value a season before is itself a "
    "forecast, so the changes must accumulate.",
)
def undo_differences(slip: str, y: Array, changes: Array, season: int) -> Array:
    if slip == "one_season":
        return np.resize(y[-season:], len(changes)) + changes
    for change in changes:
        y = np.append(y, y[-1 if slip == "ordinary" else -season] + change)
    return y[-len(changes) :]


@matching(
    "10.3",
    lambda rng, n: {
        "cell": reference.LSTM(**vars(weights(reference.LSTM, rng, 1, n))),
        "beta_0": normal(rng),
        "beta": 2 * normal(rng, n),
        "y": 50 + 10 * normal(rng, n + 2),
        "steps": n + 1,
    },
    cold="You start the forecast from a state of zeros. First run over the data.",
    twice="The last observation goes in twice. Either run over all but the last, or read the first "
    "forecast from the state that has seen them all.",
    skipped="The last observation never goes in, so your forecasts start a step too early.",
    ddof="Nearly. The library standardises with np.std(y), which divides by n, and not n − 1.",
    raw="The cell expects standardised inputs, and you gave it the series as it is.",
    frozen="The state stops changing at the end of the data. Keep carrying h and c.",
    no_cell="The cell state is not carried from one forecast step to the next.",
    not_fed_back="The input stays at the last observation. Each prediction is the next input.",
    standardised="The forecasts are right, but still in standardised units. Convert them back.",
    raw_feedback="You feed back the prediction in the series' own units. The cell expects "
    "standardised inputs: convert only what you return.",
)
def lstm_forecast(
    slip: str, cell: reference.LSTM, beta_0: float, beta: Array, y: Array, steps: int
) -> Array:
    centre, spread = (0, 1) if slip == "raw" else (y.mean(), y.std(ddof=int(slip == "ddof")))
    z = (((y[:-1] if slip == "skipped" else y) - centre) / spread)[:, None]
    h, c = reference.unroll(cell, z if slip == "twice" else z[:-1]).state
    x, h, c, mu = z[-1], h * (slip != "cold"), c * (slip != "cold"), []
    for _ in range(steps):
        step = cell.step(x, h, c)
        h, c = {"no_cell": (step.h, c), "frozen": (h, c)}.get(slip, (step.h, step.c))
        mu.append(beta_0 + beta @ step.h)
        wrong = {"not_fed_back": x, "raw_feedback": centre + spread * np.array(mu[-1:])}
        x = wrong.get(slip, np.array(mu[-1:]))
    return np.array(mu) if slip == "standardised" else centre + spread * np.array(mu)


def _bend(y: Array) -> Array:
    """the function 0.9 |y|"""
    return 0.9 * np.abs(y)


@matching(
    "10.4",
    lambda rng, n: {"m": _bend, "y_T": normal(rng), "noise": normal(rng, n + 1, n)},
    afterwards="You add the noise to a feedback forecast afterwards, so it never passes through m "
    "and the paths do not spread. Feed back the prediction plus its noise.",
    inside="The noise goes in before m. It is added to the prediction: y = m(y) + ε.",
    accumulated="You add up the noise outside the model, as if every series were a random walk. "
    "Let m decide how much of it survives.",
)
def sample_paths(slip: str, m: Function, y_T: float, noise: Array) -> Array:
    outside = {"afterwards": noise, "accumulated": noise.cumsum(axis=0)}
    y, paths = np.full(noise.shape[1], y_T), []
    for epsilon in noise * (slip not in outside):
        y = m(y + epsilon) if slip == "inside" else m(y) + epsilon
        paths.append(y)
    return np.array(paths) + outside.get(slip, 0)


def _recent_mean(history: pd.Series, horizon: int) -> Array:
    """a forecaster that repeats the mean of the last two values"""
    return np.full(horizon, np.mean(np.asarray(history)[-2:]))


@matching(
    "10.5",
    lambda rng, n: {
        "forecaster": _recent_mean,
        "y": pd.Series(normal(rng, 3 * n + 3), range(2000, 2003 + 3 * n)),
        "horizon": n,
        "n_windows": 2,
    },
    both="Both leaks are still there. Print the last year of the history beside the first year "
    "that is scored. And which years set the scale?",
    overlap="The scale is now honest, but .loc includes both ends, so the history holds the first "
    "value to be forecast.",
    whole_scale="The history is now honest, but the scale comes from the whole series. Take it "
    "from each window's own history.",
)
def rolling_mase(
    slip: str, forecaster: Function, y: pd.Series, horizon: int, n_windows: int
) -> float:
    scores = []
    for start in len(y) - horizon * np.arange(1, n_windows + 1):
        history = y.iloc[: start + (slip in ("both", "overlap"))]
        scale = (y if slip in ("both", "whole_scale") else history).diff().abs().mean()
        errors = y.iloc[start : start + horizon] - forecaster(history, horizon)
        scores.append(errors.abs().mean() / scale)
    return float(np.mean(scores))
