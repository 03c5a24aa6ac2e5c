"""Forecasting a wandering series through its changes, which stay in a familiar range."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from unrolled.forecasting.base import Run
from unrolled.forecasting.scaling import Scale


def wanders(y: np.ndarray) -> bool:
    """Whether y has a trend, or no clear pull back to a resting level.

    This is the augmented Dickey–Fuller regression: the change in y on time, on the level and on
    recent changes, with as many of those as the Bayesian information criterion asks for.
    """
    most = min(24, len(y) // 5)
    rows = sliding_window_view(np.diff(y), most + 1)[:, ::-1]
    n, change = len(rows), rows[:, 0]
    if n < 8:
        return False
    design = np.column_stack([np.ones(n), np.linspace(-1, 1, n), y[most:-1], rows[:, 1:]])
    gram, moments = design.T @ design, design.T @ change
    fits = []
    for k in range(3, design.shape[1] + 1):
        inverse = np.linalg.inv(gram[:k, :k] + 1e-9 * np.eye(k))  # the floors are for exact series
        beta = inverse @ moments[:k]
        v = np.sum((change - design[:, :k] @ beta) ** 2) / (n - k) + 1e-10
        bic = n * np.log(v * (n - k)) + k * np.log(n)
        t_trend, t_level = (beta / np.sqrt(v * inverse.diagonal()))[1:3]
        fits.append((bic, t_trend, t_level))
    _, t_trend, t_level = min(fits)
    return bool(t_level > -3.41 or abs(t_trend) > 2.8)  # −3.41 is the test's 5% point


@dataclass(frozen=True)
class Differences:
    """Translates between a series' levels and a network that sees and predicts changes."""

    lags: int
    y_scale: Scale
    x_scale: Scale

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, lags: int) -> Self:
        return cls(lags, Scale.of(y - x[:, 0]), Scale.of(np.diff(x, axis=0)))

    def targets(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.y_scale.apply(y - x[:, 0])

    def inputs(self, x: np.ndarray, previous: np.ndarray | None) -> np.ndarray:
        """The change in each input of (B, T, d), and the covariates' levels too."""
        changes = np.empty_like(x)
        changes[:, 1:] = x[:, 1:] - x[:, :-1]
        changes[:, 0] = self.x_scale.mean if previous is None else x[:, 0] - previous
        return np.concatenate([self.x_scale.apply(changes), x[..., self.lags :]], axis=-1)

    def around(self, run: Run) -> Run:
        """`run`, made to take and to predict levels."""

        def on_levels(x: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
            previous, inner = state or (None, None)
            change, inner = run(self.inputs(x, previous), inner)
            return x[..., 0] + self.y_scale.undo(change), (x[:, -1].copy(), inner)

        return on_levels
