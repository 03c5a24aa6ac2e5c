"""The forecaster whose state is carried from step to step."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from unrolled.forecasting.base import Run
from unrolled.forecasting.differences import Differences, wanders
from unrolled.forecasting.network import Network, Objective, read_out
from unrolled.nn.layers import CELLS
from unrolled.nn.stack import map_state
from unrolled.options import require_choice, require_whole
from unrolled.training import mean_squared_error


class RecurrentNetwork(torch.nn.Module):
    """A recurrent layer, and a linear read-out of its state at every step."""

    def __init__(self, layer: torch.nn.Module, H: int) -> None:
        super().__init__()
        self.layer = layer
        self.read_out = read_out(H)

    def forward(self, x: Tensor, state: Any) -> tuple[Tensor, Any]:
        h, state = self.layer(x, state)
        return self.read_out(h).squeeze(-1), state


@dataclass(kw_only=True, eq=False, repr=False)
class Recurrent(Network):
    """h_t = F(x_t, h_{t-1}) and μ_t = β_0 + βᵀ h_t, where F is the "rnn", "gru" or "lstm" `cell`.

    Training cuts the series into chunks of at most `truncation` steps and updates the weights
    after each. A chunk starts from the state in which the one before it last ended:
    the state crosses each cut, and the gradient does not. After the first epoch the chunks come
    in random order, so that state may be an epoch old.

    The other options and the fitted attributes are those of `NAR`, less `window` and `batch_size`.

    Args:
        cell: "rnn", "gru" (the book's form) or "lstm".
        num_layers: The number of stacked cells.
        truncation: The most steps in a chunk; None makes no cuts.
        difference: Whether the network sees and predicts changes in y, as a bounded state cannot
            follow a trend. None decides by a test on all of y, the validation part included;
            `difference_` is the outcome.
    """

    cell: str = "lstm"
    num_layers: int = 1
    truncation: int | None = 100
    difference: bool | None = None

    def _check_options(self) -> None:
        super()._check_options()
        require_choice(CELLS, cell=self.cell)
        if self.difference not in (None, True, False) or (self.difference and not self.lags):
            raise ValueError("difference must be None, False or True, and True needs lags ≥ 1.")
        require_whole(1, num_layers=self.num_layers)
        if self.truncation is not None:
            require_whole(1, truncation=self.truncation)

    def _build(self, d: int) -> RecurrentNetwork:
        H = int(self.hidden_size)
        return RecurrentNetwork(CELLS[self.cell](d, H, self.num_layers, batch_first=True), H)

    def _fit(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        chosen = self.difference
        self.difference_ = bool(self.lags and wanders(y) if chosen is None else chosen)
        if not self.difference_:
            return super()._fit(x, y)
        self._changes = changes = Differences.of(x, y, self.lags)
        errors = super()._fit(changes.inputs(x[None], None)[0], changes.targets(x, y))
        return errors * changes.y_scale.sd

    def _run(self, x: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        return self._runner()(x, state)

    def _runner(self) -> Run:
        # For one step at a time, going through torch would cost more than the step itself.
        from unrolled.nn.autograd import as_array, on_arrays

        network: Any = self.network_
        layer = on_arrays(network.layer, network.layer._cell)
        beta, beta_0 = as_array(network.read_out.weight)[0], network.read_out.bias.item()

        def run(x: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
            h, state = layer(np.ascontiguousarray(x.swapaxes(0, 1), np.float32), state)
            return np.vecdot(h, beta).T + beta_0, state

        return self._changes.around(run) if self.difference_ else run

    def _objective(self, x: Tensor, y: Tensor) -> Objective:
        # Equal chunks: a last one of a step or two would give a full update from little evidence.
        count = 1 if self.truncation is None else math.ceil(len(y) / self.truncation)
        inputs, targets = x[None].tensor_split(count, 1), y[None].tensor_split(count, 1)
        starts: dict[int, Any] = {0: None}  # the state in which each chunk was last entered

        def loss(k: int) -> Tensor:
            mu, state = self.network_(inputs[k], starts[k])
            starts[k + 1] = map_state(state, Tensor.detach)
            return mean_squared_error(mu, targets[k])

        def batches() -> Iterable[int]:
            # In time order every epoch would end tuned to the level of the last few chunks.
            first_epoch = len(starts) == 1
            return range(count) if first_epoch else torch.randperm(count).tolist()

        return loss, batches
