"""The forecasts to beat. They accept covariates, and ignore them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from unrolled.forecasting.base import Forecaster
from unrolled.forecasting.scaling import Scale
from unrolled.options import require_whole


class _Repeat(Forecaster):
    """μ_t is the oldest of the p values in x_t."""

    _linear = True

    def _check_options(self) -> None:
        require_whole(1, season_length=self._lags)

    def _targets_needed(self, d: int) -> int:
        return 1

    def _scale(self, y: np.ndarray) -> Scale:
        return Scale(np.zeros(()), np.ones(()))  # a copied value should come back bit for bit

    def _fit(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return y - x[:, self._lags - 1]

    def _noise(self, n_paths: int, horizon: int, seed: int) -> np.ndarray:
        # A baseline's errors are seldom independent, so replay whole runs of them.
        rng, n = np.random.default_rng(seed), len(self._errors)
        run = min(horizon, max(1, n // 4))
        shape = (n_paths, math.ceil(horizon / run), 1)
        runs = self._errors[rng.integers(n - run + 1, size=shape) + np.arange(run)]
        return (runs * rng.choice([-1, 1], shape)).reshape(n_paths, -1)[:, :horizon]

    def _run(self, x: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        return x[..., self._lags - 1], None


@dataclass(kw_only=True, eq=False, repr=False)
class Naive(_Repeat):
    """μ_t = y_{t-1}: tomorrow will be like today."""

    @property
    def _lags(self) -> int:
        return 1


@dataclass(kw_only=True, eq=False, repr=False)
class SeasonalNaive(_Repeat):
    """μ_t = y_{t-m}, with m = `season_length`: this March will be like last March."""

    season_length: int

    @property
    def _lags(self) -> int:
        return self.season_length
