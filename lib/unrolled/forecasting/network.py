"""What the forecasters that are trained by gradient descent share."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import Tensor

from unrolled.forecasting.base import Forecaster
from unrolled.options import require_whole
from unrolled.training import mean_squared_error, one_thread, seeded, train

Objective = tuple[Callable[[Any], Tensor], Callable[[], Iterable[Any]]]


def read_out(H: int, outputs: int = 1) -> torch.nn.Linear:
    """μ_t = β_0 + βᵀ h_t, starting at zero: an untrained network forecasts the mean."""
    layer = torch.nn.Linear(H, outputs)
    torch.nn.init.zeros_(layer.weight)
    torch.nn.init.zeros_(layer.bias)
    return layer


@dataclass(kw_only=True, eq=False, repr=False)
class Network(Forecaster):
    """A torch module, fitted by Adam to all but the last `validation` share of the series.

    That last part decides when to stop, and how large future errors will be.
    `NAR` documents the options.
    """

    lags: int = 1
    hidden_size: int = 32
    epochs: int = 300
    learning_rate: float = 0.01
    clip: float | None = 1.0
    validation: float = 0.2
    patience: int | None = 30
    seed: int = 0

    @property
    def _lags(self) -> int:
        return self.lags

    @abstractmethod
    def _build(self, d: int) -> torch.nn.Module:
        """A module from (x, state) to (μ, state)."""

    @abstractmethod
    def _objective(self, x: Tensor, y: Tensor) -> Objective:
        """The loss of a batch, and a function that deals out one epoch's batches."""

    def _check_options(self) -> None:
        require_whole(0, lags=self.lags)
        require_whole(1, hidden_size=self.hidden_size)
        if not isinstance(self.validation, Real) or not 0 <= self.validation < 1:
            raise ValueError(
                f"validation is a share of the series, from 0 to below 1; got {self.validation!r}."
            )

    def _targets_needed(self, d: int) -> int:
        return math.ceil(4 / (1 - self.validation))

    def _held_back(self, targets: int) -> int:
        return math.ceil(self.validation * targets)

    def _fit(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if x.shape[1] == 0:
            raise ValueError("With lags=0 the network has no input: pass X, or raise lags.")
        first = self._reach - 1
        split = len(y) - self._held_back(len(y) - first)
        inputs, targets = (torch.tensor(a, dtype=torch.float32) for a in (x, y))

        @torch.no_grad()
        def predictions() -> Tensor:
            return self.network_(inputs[None], None)[0][0]

        def validation_loss() -> Tensor:
            return mean_squared_error(predictions()[split:], targets[split:])

        with seeded(self.seed), one_thread():
            self.network_ = self._build(x.shape[1]).float()
            self.history_ = train(
                self.network_,
                *self._objective(inputs[:split], targets[:split]),
                epochs=self.epochs,
                learning_rate=self.learning_rate,
                clip=self.clip,
                validation_loss=validation_loss if split < len(y) else None,
                patience=self.patience,
            )
            errors = y - predictions().double().numpy()
        self.n_weights_ = sum(w.numel() for w in self.network_.parameters())

        # Errors on the training part are too small. Keep their shape; take the held-out size.
        size = np.mean(errors[first:] ** 2)
        # Student's t with n degrees of freedom has variance n / (n − 2), so divide by two fewer.
        held_out = np.sum(errors[split:] ** 2) / max(len(y) - split - 2, 1)
        return errors[first:] * (np.sqrt(held_out / size) if held_out > size else 1)
