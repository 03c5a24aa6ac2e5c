"""Autoregressions that are linear in their weights, and so are fitted exactly."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unrolled.forecasting.base import Forecaster
from unrolled.options import require_whole


def hinges(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """(x − κ)₊ for each knot κ, along a new last axis."""
    return np.maximum(x[..., None] - knots, 0)


class LeastSquares(Forecaster):
    """μ_t = β_0 + βᵀ h_t, where the features h_t have no weights of their own to learn."""

    @abstractmethod
    def _features(self, x: np.ndarray, start: int) -> np.ndarray:
        """h_t for inputs (B, T, d), of which the first comes after `start` others."""

    def _fit(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        design = np.column_stack([np.ones(len(y)), self._features(x[None], 0)[0]])
        # The cut-off drops directions that only rounding error tells apart, as on a straight line.
        self._beta, _, rank, _ = np.linalg.lstsq(design, y, rcond=1e-11)
        # Each fitted weight absorbs one error's worth of noise, which new data will not lack.
        return (y - design @ self._beta) * np.sqrt(len(y) / (len(y) - rank))

    def _run(self, x: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        start = state or 0
        return self._beta[0] + self._features(x, start) @ self._beta[1:], start + x.shape[1]


@dataclass(kw_only=True, eq=False, repr=False)
class AR(LeastSquares):
    """μ_t = β_0 + β_1 y_{t-1} + ⋯ + β_p y_{t-p}, plus a weight for each covariate.

    `lags` is p. After `fit`, `intercept_` and `coef_` (lags first, then covariates) are in the
    data's units.
    """

    lags: int = 1
    _linear = True

    @property
    def _lags(self) -> int:
        return self.lags

    def _check_options(self) -> None:
        require_whole(0, lags=self.lags)

    def _targets_needed(self, d: int) -> int:
        return d + 2

    def _features(self, x: np.ndarray, start: int) -> np.ndarray:
        return x

    def _fit(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        errors = super()._fit(x, y)
        y_scale, X_scale = self._y_scale, self._X_scale
        mean = np.append(np.full(self.lags, y_scale.mean), X_scale.mean)
        sd = np.append(np.full(self.lags, y_scale.sd), X_scale.sd)
        self.coef_ = self._beta[1:] * (y_scale.sd / sd)
        self.intercept_ = float(y_scale.undo(self._beta[0]) - self.coef_ @ mean)
        return errors


@dataclass(kw_only=True, eq=False, repr=False)
class AdditiveAR(LeastSquares):
    """μ_t = β_0 + Σ_j a_j(y_{t-j}), and likewise a function for each covariate.

    j runs from 1 to `lags`. Each a_j is a line with `knots` hinges, fixed at evenly spaced
    quantiles of its input. Beyond the range of the training data it continues with AR's slope.
    """

    lags: int = 1
    knots: int = 3

    @property
    def _lags(self) -> int:
        return self.lags

    def component(self, lag: int, values: ArrayLike) -> np.ndarray:
        """a_j(values) for j = `lag`, in y's units, shifted to be zero at the mean of y."""
        self._require_fitted()
        if lag not in range(1, self.lags + 1):
            raise ValueError(f"lag must be between 1 and {self.lags}; got {lag!r}.")
        z = self._y_scale.apply(np.asarray(values, dtype=float))
        x = np.zeros((1, z.size + 1, len(self._knots)))
        x[0, 1:, lag - 1] = z.ravel()
        mu = self._run(x, None)[0][0]
        return (mu[1:] - mu[0]).reshape(z.shape) * self._y_scale.sd

    def _check_options(self) -> None:
        require_whole(0, lags=self.lags, knots=self.knots)

    def _targets_needed(self, d: int) -> int:
        return d * (self.knots + 1) + 2

    def _features(self, x: np.ndarray, start: int) -> np.ndarray:
        bends = hinges(x, self._knots).reshape(*x.shape[:2], self._knots.size)
        return np.concatenate([x, bends], axis=-1)

    def _run(self, x: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        # An end segment's slope rests on few points, and extending it can make forecasts explode.
        inside = x.clip(*self._range)
        mu, state = super()._run(inside, state)
        return mu + (x - inside) @ self._slopes, state

    def _fit(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        self._knots = np.quantile(x, np.linspace(0, 1, self.knots + 2)[1:-1], axis=0).T
        self._range = x.min(axis=0), x.max(axis=0)
        self._slopes = np.linalg.lstsq(x - x.mean(axis=0), y, rcond=1e-11)[0]
        return super()._fit(x, y)
